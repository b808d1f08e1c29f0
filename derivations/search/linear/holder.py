"""Hölder's inequality, for the powers of sums that a claim has."""

from contextlib import suppress
from functools import partial
from itertools import combinations

from derivations.kernel import Goal, Proof
from derivations.kernel.bounds import ORDERINGS
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.lemmas import use
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    evident,
    is_evident,
    new,
    one_name_each,
    ring_of,
)
from derivations.search.structures.instances import instantiated
from derivations.search.structures.linearity import span, with_body
from derivations.terms import ONE, all_of
from derivations.terms.binders import body_at, range_at


def by_holder(search: Search, goal: Goal) -> Proof:
    """A sum is at most a product of two powers of sums, one of which may be a count."""
    claim = goal.claim
    powers = [p.args for p in atoms(["pow"], claim) if p.args[0].op == "sum"] if claim.op in ORDERINGS else []
    roots = [(s, e) for s, e in powers if not (e.op == "num" and e.value >= 1)]
    roots = [(s, e) for s, e in roots if is_evident(goal, all_of((e > 0, e < 1)))]
    pairs = [(a, b) for a, b in combinations(roots, 2) if span(a[0]) == span(b[0])]
    pairs += [((s, e), (with_body(s, s.args[0], ONE), ring_of(goal).simplify(1 - e))) for s, e in roots]
    for (f, alpha), (g, beta) in pairs:
        for h in (s for s in atoms(["sum"], claim) if s not in (f, g) and span(s) == span(f)):
            search.spend(goal, 5)
            bodies = {name: partial(body_at, s) for name, s in zip("fgh", (f, g, h), strict=True)}
            with suppress(Stuck):
                draft = use(
                    Draft(goal),
                    "linear.holder_powers",
                    partial(_termwise, search),
                    R=partial(range_at, f),
                    a=alpha,
                    b=beta,
                    **bodies,
                )
                return one_name_each(draft).by(search.scalar)
    raise Stuck(goal)


def _termwise(search: Search, goal: Goal) -> Proof:
    """A hypothesis of the lemma, once each root of a power has been cancelled."""
    if goal.claim.op == "forall":
        return step(goal, "fix", new("i", goal), by=partial(_termwise, search))
    if goal.claim.op == "and":
        return step(goal, "split", by=partial(_termwise, search))
    draft = instantiated(Draft(goal))
    for root in (p for p in atoms(["pow"], goal.claim) if p.args[0].op == "pow"):
        (base, power), inverse = root.args[0].args, root.args[1]
        with suppress(Stuck):
            known = use(draft, "linear.root_of_power", by_algebra, u=base, p=power, c=inverse)
            draft = known.then("rewrite", root, base, by=evident)
    with suppress(Stuck):
        return draft.by(by_algebra)
    if not search.thorough:
        raise Stuck(goal)
    return draft.by(search.scalar)
