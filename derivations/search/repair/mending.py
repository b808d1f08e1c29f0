"""Screening and proving the proposed repairs."""

from collections.abc import Iterator
from dataclasses import dataclass

from derivations.kernel import Evaluator, Model, Refutation, RuleError, Theorem
from derivations.search.decide import theorem
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.search.refute import find_counterexample, find_example, is_plainly_false
from derivations.search.refute.survey import PARAMETER, Survey
from derivations.search.repair import constants, edits
from derivations.search.repair.constants import Slot
from derivations.search.repair.edits import Edit
from derivations.terms import ONE, Problem, Term, fresh, lift, negate, substitute

#: The prover's budget for all mended problems together, and for showing that a constant is the best.
WORK, SHARPNESS_WORK = 60, 8
#: How many mended problems may be sampled afresh.
MAX_SCREENED = 10


@dataclass(frozen=True)
class Repair:
    """The mended problem with its proof, and what was changed, such as "`<=` in place of `<`"."""

    theorem: Theorem
    description: str
    #: Where a constant is called the least or the greatest: that at one point every better one fails.
    sharpness: Theorem | None = None


def repair(refutation: Refutation) -> Repair | None:
    """A proved problem that is one step away from the refuted one, if one is found."""
    screened, prover = 0, Prover(WORK)
    for edit, constant in _proposals(refutation):
        if _fails_in(edit.problem, refutation.model):
            continue
        if screened == MAX_SCREENED or prover.work < 0:
            break
        screened += 1
        if is_plainly_false(edit.problem, closely=constant is not None) or not _has_room(
            edit, refutation.problem
        ):
            continue
        try:
            proved = theorem(edit.problem, prover)
        except Stuck:
            continue
        if constant is not None and (best := _sharpness(*constant)) is not None:
            return Repair(proved, f"{edit.description}, the {best[0]} constant that works", best[1])
        return Repair(proved, edit.description)
    return None


def _proposals(refutation: Refutation) -> Iterator[tuple[Edit, tuple[Slot, Term] | None]]:
    """Edits, likeliest first. One that changes a constant comes with the slot and the new constant."""
    problem = refutation.problem
    survey, slots = Survey(problem), constants.slots(problem)[:4]

    def refill(chosen: list[Slot]) -> Iterator[tuple[Edit, tuple[Slot, Term]]]:
        for slot in chosen:
            for new in constants.replacements(slot, survey, _push(slot, refutation.model)):
                change = f"a factor of `{new}`" if slot.old is ONE else f"`{new}` in place of `{slot.old}`"
                mended = slot.filled(new)
                yield Edit(mended, change, edits.interior(mended, problem)), (slot, new)

    yield from ((edit, None) for edit in edits.strictness(problem, survey))
    yield from refill([slot for slot in slots if constants.is_rounded(slot)])
    yield from ((edit, None) for edit in edits.positivity(problem, survey))
    yield from ((edit, None) for edit in edits.reversal(problem, survey))
    yield from refill([slot for slot in slots if not constants.is_rounded(slot)])
    yield from refill(constants.missing_factor(problem))
    yield from ((edit, None) for edit in edits.negativity(problem, survey))


def _fails_in(problem: Problem, model: Model) -> bool:
    try:
        Refutation(problem, model)
    except RuleError:
        return False
    return True


def _push(slot: Slot, model: Model) -> int:
    """1 if a slightly larger constant does away with the counterexample, -1 if a smaller one does."""
    larger, smaller = (_fails_in(slot.filled(lift(slot.value * k / 100)), model) for k in (101, 99))
    return smaller - larger


def _has_room(edit: Edit, original: Problem) -> bool:
    """Whether the mended hypotheses can be met, and not only in a degenerate way."""
    if edit.problem.given == original.given:
        return True
    return find_example(Problem(edit.problem.claim, (*edit.problem.given, *edit.room))) is not None


def _sharpness(slot: Slot, new: Term) -> tuple[str, Theorem] | None:
    """The word "least" or "greatest", with the proof that every better constant fails where this is tight."""
    mended = slot.filled(new)
    claim = mended.claim
    if slot.template.given != mended.given or claim.op not in ("le", "ge"):
        return None
    if any(part.op in ("rvar", "call") for part in claim.walk()):
        return None
    rising = Evaluator(Model()).holds(new > slot.old, {})
    c = fresh("c", claim)
    # Points at which the claim is tight whatever the constant is say nothing about the constant.
    telling = (*mended.given, negate(slot.filled(slot.old).claim))
    strict = Term(edits.OTHER_STRICTNESS[claim.op], claim.args)
    tight = find_counterexample(Problem(strict, telling), thorough=False)
    if tight is None:
        return None
    there = substitute(slot.template.claim, {**dict(tight.model.values), PARAMETER: c})
    try:
        proved = theorem(Problem(negate(there), (c < new if rising else c > new,)), Prover(SHARPNESS_WORK))
    except Stuck:
        return None
    return "least" if rising else "greatest", proved
