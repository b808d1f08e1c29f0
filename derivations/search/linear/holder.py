"""Hölder's inequality, for the powers of sums that a claim has."""

from contextlib import suppress
from functools import partial
from itertools import combinations

from derivations.kernel import Goal, Proof
from derivations.kernel.bounds import ORDERINGS
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import use
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, is_evident, one_name_each, ring_of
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
                    search.solve,
                    R=partial(range_at, f),
                    a=alpha,
                    b=beta,
                    **bodies,
                )
                return one_name_each(draft).by(search.scalar)
    raise Stuck(goal)
