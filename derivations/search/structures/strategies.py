"""The strategies for sums, extrema and quantified hypotheses, in the order in which they are tried."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Stuck, Tactic
from derivations.search.strategy import Search, Strategy
from derivations.search.structures import (
    closing,
    equations,
    estimates,
    expansion,
    extrema,
    optima,
    signs,
    sums,
)
from derivations.search.structures.atoms import EXTREMA, LINEAR, atoms, by_algebra, indices
from derivations.search.structures.jensen import by_supporting_line, jensen
from derivations.terms import BINDERS, MOMENTS, RANDOM_BINDERS, Term

Attempt = Callable[[Search, Goal], Proof]


def _alone(tactic: Tactic) -> Attempt:
    return lambda _, goal: tactic(goal)


def _onward(tactic: Callable[..., Proof], **options: bool) -> Attempt:
    return lambda search, goal: tactic(goal, onward=search.solve, **options)


def _then_closing(tactic: Callable[..., Proof], last: Attempt = closing.close) -> Attempt:
    return lambda search, goal: tactic(goal, onward=search.solve, closing=partial(last, search))


def _where(test: Callable[[Term], object], attempt: Attempt) -> Attempt:
    """The attempt, for the claims that pass a test."""

    def guarded(search: Search, goal: Goal) -> Proof:
        if not test(goal.claim):
            raise Stuck(goal)
        return attempt(search, goal)

    return guarded


def _identify(search: Search, goal: Goal) -> Proof:
    return equations.identify(
        goal, search.solve, partial(closing.part_by_part, search, depth=search.depth - 1)
    )


def _informed(last: Attempt) -> Attempt:
    return lambda search, goal: closing.informed(search, goal, search.solve, partial(last, search))


def _is_pointwise(claim: Term) -> bool:
    """Whether it is about exp or log of a few numbers. Sampling soon tells the search if it is false."""
    return bool(atoms(("exp", "log"), claim)) and not atoms((*BINDERS, *RANDOM_BINDERS), claim)


def _has_sum_inside(claim: Term) -> bool:
    """Whether it has a logarithm of a sum, or divides by one."""
    return any(part.args[-1].op == "sum" for part in atoms(("log", "div"), claim))


def _numbers(search: Search, goal: Goal) -> Proof:
    return search.scalar(goal)


def _compares_two_sums(claim: Term) -> bool:
    return claim.op in ("le", "ge") and all(side.op == "sum" for side in claim.args)


def _one_mean(claim: Term) -> bool:
    return len(atoms(["Esign"], claim)) == 1


def _means_of_sums(claim: Term) -> bool:
    means = atoms(["Esign"], claim)
    return bool(means) and all(atoms(["sum"], mean.args[2]) for mean in means)


def _induct(search: Search, goal: Goal) -> Proof:
    """Without a sum in the claim, a sequence there needs a recurrence."""
    if not atoms(("sum", "prod", "sums", "Esign"), goal.claim):
        sequences = {part.data for part in atoms(["call"], goal.claim)}
        if not search.thorough or (sequences and not any(_recurs(h, sequences) for h in goal.hypotheses)):
            raise Stuck(goal)
    return sums.induct(goal, search.solve)


def _recurs(hypothesis: Term, sequences: set[Any]) -> bool:
    uses = Counter(part.data for part in hypothesis.walk() if part.op == "call")
    return atoms(["forall", "surely"], hypothesis) != [] and any(uses[name] > 1 for name in sequences)


def _expand(search: Search, goal: Goal) -> Proof:
    """A term of a sum, on its own, seldom gains by what is known of whole sums."""
    if indices(goal.claim) and not atoms((*LINEAR, *MOMENTS), goal.claim) and not search.thorough:
        raise Stuck(goal)
    return closing.expanded(search, goal)


_COUNTED, _SIGNS = ("sum", "prod"), ("Esign",)
_termwise, _by_one_sign = _onward(sums.termwise), _onward(signs.by_one_sign)

#: Those that come before the strategies of the subjects, those that come after, and so on in turn.
BEFORE = (
    Strategy(_alone(closing.by_normal_form), closes=True),
    Strategy(_where(_compares_two_sums, _onward(sums.termwise)), ["gradient"]),
)
AFTER = (
    Strategy(_alone(equations.by_substitution), closes=True),
    Strategy(_alone(closing.plainly), closes=True),
    Strategy(_alone(closing.recalled), closes=True),
    Strategy(_onward(extrema.at_zero), ["vector"], repeats=True),
    Strategy(_onward(equations.congruent), repeats=True),
    Strategy(_onward(extrema.isolate), EXTREMA, repeats=True),
    Strategy(lambda search, goal: sums.by_index(goal, search.again), ("ind", "piecewise"), repeats=True),
    Strategy(_informed(_alone(by_algebra)), repeats=True, closes=True),
    Strategy(_onward(sums.shorten), _COUNTED, repeats=True),
    Strategy(_onward(sums.shorten_under_signs), _SIGNS, repeats=True),
    Strategy(_onward(estimates.with_signs_of_products), ["prod"], repeats=True),
    Strategy(_alone(expansion.identity), ["sum"], closes=True),
    Strategy(
        _where(_is_pointwise, _informed(_numbers)),
        ("exp", "log"),
        closes=True,
    ),
    Strategy(_then_closing(equations.descend), repeats=True),
    Strategy(_where(_has_sum_inside, _then_closing(estimates.estimated, _numbers)), ["sum"]),
)
LAST = (
    Strategy(_identify, repeats=True),
    Strategy(closing.linear_in_moments, MOMENTS, repeats=True),
    Strategy(_where(sums.nest_alike, _termwise), LINEAR, repeats=True),
    Strategy(_onward(sums.reorder, alike=False), LINEAR),
    Strategy(_where(lambda claim: claim.op == "eq" and _one_mean(claim), _by_one_sign), _SIGNS),
    Strategy(_onward(sums.with_stated_sums), LINEAR, repeats=True),
    Strategy(_where(_one_mean, _onward(signs.term_by_term)), _SIGNS, repeats=True),
    Strategy(_where(_means_of_sums, _induct), _SIGNS, outermost=True),
    Strategy(_termwise, LINEAR, repeats=True),
    Strategy(_by_one_sign, _SIGNS),
    Strategy(_onward(equations.two_sided), repeats=True),
    Strategy(_onward(sums.reorder, alike=True), LINEAR),
)
COSTLY = (
    Strategy(_then_closing(jensen, closing.expanded), (*LINEAR, "E")),
    Strategy(_expand),
    Strategy(_then_closing(estimates.estimated), ["sum"], costly=True, outermost=True),
    Strategy(_induct, outermost=True),
    Strategy(optima.at_optimum, ["forall"], closes=True),
    Strategy(_informed(closing.close), repeats=True, costly=True, closes=True),
    Strategy(_alone(by_supporting_line), ["call"], costly=True, closes=True),
    Strategy(closing.with_guessed_instances, ["call"], costly=True, closes=True),
    Strategy(_onward(extrema.at_one_member), _SIGNS, repeats=True, costly=True),
    Strategy(_onward(estimates.in_closed_form), ["sum"], costly=True),
    Strategy(lambda s, goal: extrema.at_stationary(goal, partial(closing.close, s)), EXTREMA, costly=True),
    Strategy(_then_closing(estimates.with_tail), ["sum"], costly=True),
)
