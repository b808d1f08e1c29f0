"""A tactic for an inequality in u on 0 < u < U whose sides touch at 0 and are apart everywhere else."""

from functools import partial
from typing import Any

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import bounds
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.scalar.enclosures import subdivide
from derivations.search.scalar.sampling import Samples
from derivations.terms import ONE, ZERO, Term, derivative
from derivations.theory.losses.findings import u

_BOXES = 1500
_LARGEST = 60_000


def by_taylor(routine: Tactic, goal: Goal) -> Proof:
    """Near 0, the first derivative that does not vanish there is positive. Further out, boxes do."""
    ends = bounds(goal.hypotheses, u)
    if goal.claim.free != {u} or ZERO not in (end.value for end in ends) or len(ends) < 2:
        raise Stuck(goal)
    f, order = gap(goal.claim)[1], 0
    while (value := _at(f, ZERO)).is_finite() and value.contains(0) and order < 6 and f.size < _LARGEST:
        f, order = derivative(f, u), order + 1
    if not value > 0:
        raise Stuck(goal)
    for reach in (ONE / 4, ONE / 32, ONE / 1000):
        if all(_at(f, reach * k / 4) > value / 4 for k in (1, 2, 4)):
            return step(goal, "cases", u <= reach, by=[partial(_near, routine, order), _boxes])
    raise Stuck(goal)


def _at(f: Term, place: Term) -> Any:
    return Samples({u: Samples({}, 1).values(place)}, 1).values(f)[0]


def _boxes(goal: Goal) -> Proof:
    plain = Draft(goal).keep(h for h in goal.hypotheses if bounds([h], u))
    proof = subdivide(plain.goal, _BOXES)[0]
    if proof is None:
        raise Stuck(goal)
    return plain.by(lambda _: proof)


def _near(routine: Tactic, order: int, goal: Goal) -> Proof:
    if order == 0:
        return _boxes(goal)
    anchor = partial(arith, effort=1, modes=(True,))
    return step(
        goal,
        "slope",
        u,
        ZERO,
        1,
        False,
        by=[routine, routine, routine, partial(_near, routine, order - 1), anchor],
    )
