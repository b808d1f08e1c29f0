"""A counterexample to a step, from a small instance, and whether it can be trusted."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from derivations.kernel import Refutation, RuleError
from derivations.notes.context.facts import Hypothesis
from derivations.notes.meaning.problems import Translation
from derivations.notes.meaning.workspace import AMBIENT
from derivations.notes.steps import caution
from derivations.notes.steps.instances import Instances, counterexample
from derivations.notes.steps.near_misses import is_slip
from derivations.notes.steps.rounding import within_rounding
from derivations.syntax.formulas.tree import Cases, Indicator
from derivations.terms import Problem, Term, all_of, apply, conjuncts

MAX_READINGS = 9


@dataclass(frozen=True)
class Failure:
    """A kernel refutation of an instance, and the reason, if any, why the step may be true all the same."""

    translation: Translation
    refutation: Refutation
    objection: str | None


def _to_refute(found: Translation) -> Term:
    """A little weaker than the claim, where a strict sign may be careless or a number may be rounded."""
    tr, links = found.translator, []
    exact = all(
        tr.setting.has(name, "every") for name in found.names[0] | found.names[1] if name not in tr.limits
    )
    for link in conjuncts(found.claim):
        if link.op == "eq":
            link = within_rounding(found, link)
        elif link.op in ("lt", "gt") and not exact:
            link = apply("le" if link.op == "lt" else "ge", *link.args)
        links.append(link)
    return all_of(links)


def _distinct_indices(found: Translation) -> bool:
    """Two free indices may be meant to differ, unless the step itself tells the cases apart."""
    tr = found.translator
    values = [
        k for name, k in (tr.sizes or {}).items() if name in ("i", "j", "k", "l") and name not in tr.counters
    ]
    told = "delta" in tr.setting.unfolded(*tr.setting.sides) or any(
        isinstance(p, Indicator | Cases) for p in tr.setting.parts
    )
    return told or len(set(values)) == len(values) or tr.setting.has("j", "every") is not None


def _lengths_agree(found: Translation) -> bool:
    """A sum over the entries of a vector whose dimension is not named may well run over all of them."""
    tr = found.translator
    sizes = tr.sizes or {}
    return AMBIENT not in sizes or all(
        sizes.get(name, sizes[AMBIENT]) == sizes[AMBIENT] for name in tr.counters
    )


def _may_be_sufficient(found: Translation, problem: Problem) -> bool:
    """Whether the step gives one solution of an equation, or a condition that suffices for the aim."""
    claim = found.claim
    solved = {side for side in claim.args if side.op == "var"} if claim.op == "eq" else set()
    for formula, fact in found.given:
        if isinstance(fact, Hypothesis) and (fact.sought or (formula.op == "eq" and solved & formula.free)):
            others = tuple(other for other in problem.given if other is not formula)
            if counterexample(Problem(formula, (*others, claim)), thorough=False) is None:
                return True
    return False


def _failure(found: Translation, *, thorough: bool) -> Failure | None:
    if not _distinct_indices(found) or not _lengths_agree(found):
        return None
    problem = replace(found.problem(), claim=_to_refute(found))
    refutation = counterexample(problem, thorough=thorough)
    if refutation is None:
        return None
    objection = next(caution.objections(found), None)
    reservation = next(caution.reservations(found), None)
    if objection is None and reservation is not None:
        exact = found.translator.setting.question.relation == "eq"
        weighed = caution.is_comparable(found) and (exact or not caution.is_worded(found))
        excused = weighed and is_slip(found, refutation, telling=True)
        objection = None if excused else reservation
    if objection is None:
        cases = [
            counterexample(replace(problem, given=(*problem.given, *more)), thorough=None)
            if more
            else refutation
            for more in caution.regimes(found)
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


def refute(instances: Instances, *, thorough: bool, most: int | None = None) -> Failure | None:
    """The first failure with no objection, or else the first. Every reading of the step must fail."""
    first = None
    for found in islice(instances, most):
        if (first is not None or thorough) and not caution.is_clear(found):
            break
        failure = _failure(found, thorough=thorough)
        if failure is not None and failure.objection is None:
            return _in_every_reading(instances, failure)
        if failure is not None and failure.objection in {*caution.hints(found), caution.stranded(found)}:
            return failure
        first = first or failure
    return first


def _in_every_reading(instances: Instances, failure: Failure) -> Failure:
    readings = failure.translation.translator.readings
    for reading in range(1, readings) if not instances.reading else ():
        other = Instances(instances.setting, instances.shapes, reading)
        found = refute(other, thorough=False) if readings <= MAX_READINGS else None
        if found is None or found.objection is not None:
            return replace(failure, objection="its notation has another reading")
    return failure
