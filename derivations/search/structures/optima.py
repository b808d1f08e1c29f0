"""Instances of a `forall` over numbers that no term suggests: where it is tight, or at its best."""

from collections.abc import Iterator
from contextlib import suppress

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import ORDERINGS
from derivations.search.drafts import Draft, Stuck
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, ground, linear_in, new, ring_of
from derivations.search.structures.instances import TRIGGERS, with_instance
from derivations.terms import ZERO, NotDifferentiable, Term, apply, conjuncts, derivative
from derivations.terms.binders import body_at, range_at

_INVERSES = {"pow": "sqrt", "exp": "log", "log": "exp"}


def zeros(goal: Goal, term: Term, x: Term) -> Iterator[Term]:
    """Where a factor of the term is 0, if it is linear in x, its square, its exponential or its logarithm."""
    ring = ring_of(goal)
    for factor, power in ring.factors(ring.normal(term))[1].items():
        for unknown in (x, x**2, *atoms(("exp", "log"), factor)) if power > 0 and x in factor.free else ():
            found = linear_in(goal, factor, [unknown]) if unknown is x or unknown.args[0] is x else None
            if found and found[1][0] is not ZERO and not any(x in c.free for c in (found[0], *found[1])):
                value = ring.simplify(-found[0] / found[1][0])
                yield value if unknown is x else apply(_INVERSES[unknown.op], value)
                break


def _critical(goal: Goal, universal: Term) -> Iterator[Term]:
    x = new(universal.args[0].name, goal)
    inside = goal.assuming(range_at(universal, x))
    if apply("integer", x) in inside.hypotheses:
        return
    for body in conjuncts(body_at(universal, x)):
        if body.op not in ORDERINGS or any(x in part.free for part in atoms(TRIGGERS, body)):
            continue
        with suppress(NotDifferentiable):
            yield from zeros(inside, derivative(gap(body)[1], x), x)
        for tight in zeros(inside, gap(body)[1], x):
            yield from (tight, tight / 2, 2 * tight)


def at_optimum(search: Search, goal: Goal) -> Proof:
    """Such as Chernoff's bound at the best rate, or a <= b + epsilon at half of a - b."""
    draft = Draft(goal)
    for universal in (h for h in goal.hypotheses if h.op == "forall" and not h.is_random):
        for value in dict.fromkeys(_critical(goal, universal)):
            search.spend(goal, 2)
            draft = with_instance(draft, universal, value)
    if not draft.steps:
        raise Stuck(goal)
    return draft.keep(ground(draft.goal)).by(search.scalar)
