"""A counterexample to a step, and whether it can be trusted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derivations.kernel import Refutation, RuleError
from derivations.notes.context.facts import Hypothesis
from derivations.notes.meaning.problems import Translation, translate
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.symbols import Unsupported
from derivations.notes.steps import caution
from derivations.notes.steps.counterexamples import counterexample
from derivations.notes.steps.near_misses import is_slip
from derivations.notes.steps.rounding import within_rounding
from derivations.notes.steps.usual_ranges import regimes, usual_sizes
from derivations.terms import Problem, Term, all_of, apply, conjuncts

MAX_READINGS = 9


@dataclass(frozen=True)
class Failure:
    """A kernel refutation of a translation, and the reason, if any, why the step may be true all the same."""

    translation: Translation
    refutation: Refutation
    objection: str | None


def _to_refute(found: Translation) -> Term:
    """A little weaker than the claim, where a strict sign may be careless or a number may be rounded."""
    symbols, links = found.symbols, []
    exact = all(
        found.setting.has(name, "every")
        for name in found.names[0] | found.names[1]
        if name not in symbols.limits
    )
    for link in conjuncts(found.step):
        if link.op == "eq":
            link = within_rounding(found, link)
        elif link.op in ("lt", "gt") and not exact:
            link = apply("le" if link.op == "lt" else "ge", *link.args)
        links.append(link)
    return all_of(links)


def _may_be_sufficient(found: Translation, problem: Problem) -> bool:
    """Whether the step gives one solution of an equation, or a condition that suffices for the aim."""
    claim = found.step
    solved = {side for side in claim.args if side.op == "var"} if claim.op == "eq" else set()
    for formula, fact in found.given:
        if isinstance(fact, Hypothesis) and (fact.sought or (formula.op == "eq" and solved & formula.free)):
            others = tuple(other for other in problem.given if other is not formula)
            if counterexample(Problem(formula, (*others, claim)), thorough=False) is None:
                return True
    return False


def _failure(found: Translation, *, thorough: bool) -> Failure | None:
    problem = replace(found.problem(*usual_sizes(found)), claim=_to_refute(found))
    refutation = counterexample(problem, thorough=thorough)
    if refutation is None:
        return None
    objection = next(caution.objections(found), None)
    reservation = next(caution.reservations(found), None)
    if objection is None and reservation is not None:
        exact = found.setting.question.relation == "eq"
        weighed = caution.is_comparable(found) and (exact or not caution.is_worded(found))
        excused = weighed and is_slip(found, refutation, telling=True)
        objection = None if excused else reservation
    if objection is None:
        cases = [
            counterexample(replace(problem, given=(*problem.given, *more)), thorough=None)
            if more
            else refutation
            for more in regimes(found)
        ]
        hint = next(caution.hints(found), None) if reservation is None else None
        if cases[0] is None or None in cases:
            objection = "it holds in a range that the text may take for granted"
        elif _may_be_sufficient(found, problem):
            objection = "it may give one solution, or a sufficient condition"
        elif hint is not None and not is_slip(found, refutation, telling=False):
            objection = hint
        elif (lone := caution.stranded(found)) and not is_slip(found, refutation, telling=False):
            objection = lone
        else:
            refutation = cases[0]
    with suppress(RuleError):
        return Failure(found, Refutation(found.problem(), refutation.model), objection)
    return None


def translations(setting: Setting, reading: int = 0) -> list[Translation]:
    """One with all the facts, if the step has no atoms. A recurrence is run for one, two and three steps."""
    try:
        found = translate(setting, firmly=False, reading=reading)
    except Unsupported:
        return []
    unrolled = []
    for steps in (1, 2, 3) if found.symbols.recurrent else ():
        with suppress(Unsupported):
            values = dict.fromkeys(sorted(found.symbols.recurrent), steps)
            unrolled.append(translate(setting, firmly=False, reading=reading, values=values))
    return [one for one in unrolled or [found] if not one.atoms]


def refute(options: Sequence[Translation], *, thorough: bool) -> Failure | None:
    """The first failure with no objection, or else the first. Every reading of the step must fail."""
    first = None
    for found in options:
        failure = _failure(found, thorough=thorough)
        if failure is not None and failure.objection is None:
            return failure if found.symbols.reading else _in_every_reading(failure)
        first = first or failure
    return first


def _in_every_reading(failure: Failure) -> Failure:
    symbols = failure.translation.symbols
    for reading in range(1, symbols.readings):
        others = translations(symbols.setting, reading) if symbols.readings <= MAX_READINGS else []
        found = refute(others, thorough=False)
        if found is None or found.objection is not None:
            return replace(failure, objection="its notation has another reading")
    return failure
