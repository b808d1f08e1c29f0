"""That a formula with a kink is not smooth: no one slope keeps it within the descent lemma on both sides."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.convexity.steps import as_unknowns, fixed, invoke, one_spelling, stated
from derivations.search.drafts import Draft, Stuck
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, by_algebra, ground, linear_in, ring_of
from derivations.terms import Term, apply


def _kinks(goal: Goal, f: Term) -> list[Term]:
    """Where the linear argument of a modulus is 0, or those of a maximum or a minimum meet."""
    z, _, body = f.args
    tests = (
        t.args[0] if t.op == "abs" else t.args[0] - t.args[-1] for t in atoms(("abs", "max", "min"), body)
    )
    lines = (found for test in tests if (found := linear_in(goal, test, [z])) is not None)
    return [ring_of(goal).simplify(-constant / slope) for constant, (slope,) in lines]


def not_smooth(search: Search, goal: Goal) -> Proof:
    match goal.claim:
        case Term("not", (Term("smooth", (f, constant)),)) if f.sort.shape is None:
            for kink in _kinks(goal, f):
                for divisor in (2, 200):
                    with suppress(Stuck):
                        return _around(search, goal, f, kink, 1 / (divisor * (apply("abs", constant) + 1)))
    raise Stuck(goal)


def _around(search: Search, goal: Goal, f: Term, kink: Term, distance: Term) -> Proof:
    def by(left: Goal) -> Proof:
        return fixed(Draft(left), 1)[0].by(by_algebra) if left.claim.op == "forall" else stated(left)

    search.spend(goal, 3)
    draft = Draft(goal).then("contradiction")
    descent = partial(invoke, L=goal.claim.args[0].args[1], x=kink, **as_unknowns(f))
    for y in (kink + distance, kink - distance):
        draft = descent(draft, "descent", kink, by, y=y)
    return one_spelling(draft.keep(ground(draft.goal))).by(by_algebra)
