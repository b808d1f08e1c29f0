"""A counterexample to a step, from a small instance: short sums, vectors of few entries, sets of two."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from derivations.kernel import Evaluator, Refutation, RuleError
from derivations.kernel.polynomials import TooLarge
from derivations.notes.context.facts import Hypothesis, Question
from derivations.notes.formulas.tree import Cases, Indicator
from derivations.notes.meaning.problems import Plan, Translation, at_sizes, instance
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.shapes import Shapes
from derivations.notes.meaning.values import Unsupported
from derivations.notes.meaning.workspace import NeedsSize
from derivations.notes.steps import caution
from derivations.notes.steps.near_misses import near_misses
from derivations.search.refute import find_counterexample
from derivations.terms import Problem, Term, all_of, apply, conjuncts, lift, surely

MAX_SIZE, MAX_READINGS, MAX_EDITS = 2500, 9, 400
#: The sizes in order of appearance, then the free indices. The last number of each repeats.
_PLANS = (
    ((1,), (1,)),
    ((2,), (1, 2)),
    ((2,), (2, 1)),
    ((2,), (1,)),
    ((1, 2), (1,)),
    ((2, 1), (1,)),
    ((3,), (2, 3, 1)),
    ((3, 2), (3, 1)),
)


@dataclass(frozen=True)
class Failure:
    """A kernel refutation of an instance, and the reason, if any, why the step may be true all the same."""

    translation: Translation
    refutation: Refutation
    objection: str | None


def _number(sizes: tuple[int, ...], indices: tuple[int, ...], index: bool, taken: int) -> int:
    numbers = indices if index else sizes
    return numbers[min(taken, len(numbers) - 1)]


class Instances:
    """The instances of one question, translated when they are first needed."""

    def __init__(self, setting: Setting, shapes: Shapes, reading: int = 0) -> None:
        self.setting, self.shapes, self.reading = setting, shapes, reading
        self._made: dict[int, Translation | None] = {}

    def __iter__(self) -> Iterator[Translation]:
        seen = set()
        for k, numbers in enumerate(_PLANS):
            if k not in self._made:
                self._made[k] = self._make(partial(_number, *numbers))
            found = self._made[k]
            if found is None:
                if self._hopeless:
                    return
                continue
            sizes = found.translator.sizes or {}
            if tuple(sizes.items()) not in seen and not found.is_empty and found.claim.size <= MAX_SIZE:
                seen.add(tuple(sizes.items()))
                yield found
            if not sizes:
                return

    _hopeless = False

    def _make(self, plan: Plan) -> Translation | None:
        try:
            return instance(self.setting, self.shapes, plan, self.reading)
        except (Unsupported, TooLarge) as fault:
            self._hopeless = not any(word in str(fault) for word in ("range", "fit", "nothing", "large"))
            return None


def _counterexample(problem: Problem, *, thorough: bool | None) -> Refutation | None:
    with suppress(TooLarge, ArithmeticError):
        return find_counterexample(problem, thorough=thorough)
    return None


def _to_refute(found: Translation) -> Term:
    """A little weaker than the claim, where a strict sign may be careless or a number may be rounded."""
    tr, links = found.translator, []
    exact = all(
        tr.setting.has(name, "every") for name in found.names[0] | found.names[1] if name not in tr.limits
    )
    for link in conjuncts(found.claim):
        large = not link.free and any(p.op == "num" and abs(p.value) >= 100 for p in link.args)
        if link.op == "eq" and (tr.rounded or large):
            a, b = link.args
            link = apply("abs", a - b) <= apply("abs", a) / 20 + apply("abs", b) / 20 + lift(1) / 100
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


def _may_be_sufficient(found: Translation, problem: Problem) -> bool:
    """Whether the step gives one solution of an equation, or a condition that suffices for the aim."""
    claim = found.claim
    solved = {side for side in claim.args if side.op == "var"} if claim.op == "eq" else set()
    for formula, fact in found.given:
        if isinstance(fact, Hypothesis) and (fact.sought or (formula.op == "eq" and solved & formula.free)):
            others = tuple(other for other in problem.given if other is not formula)
            if _counterexample(Problem(formula, (*others, claim)), thorough=False) is None:
                return True
    return False


def _failure(found: Translation, *, thorough: bool) -> Failure | None:
    if not _distinct_indices(found):
        return None
    problem = replace(found.problem(), claim=_to_refute(found))
    objection = next(caution.objections(found), None)
    refutation = _counterexample(problem, thorough=thorough)
    if refutation is None:
        return None
    if objection is None:
        cases = [
            _counterexample(replace(problem, given=(*problem.given, *more)), thorough=None)
            if more
            else refutation
            for more in caution.regimes(found)
        ]
        if cases[0] is None or None in cases:
            objection = "it holds in a range that the text may take for granted"
        elif _may_be_sufficient(found, problem):
            objection = "it may give one solution, or a sufficient condition"
        else:
            refutation = cases[0]
    with suppress(RuleError):
        return Failure(found, Refutation(found.problem(), refutation.model), objection)
    return None


def refute(instances: Instances, *, thorough: bool, most: int = len(_PLANS)) -> Failure | None:
    """The first failure with no objection, or else the first. Every reading of the step must fail."""
    first = None
    for _, found in zip(range(most), instances, strict=False):
        if (first is not None or thorough) and next(caution.objections(found), None):
            break
        failure = _failure(found, thorough=thorough)
        if failure is not None and failure.objection is None:
            hint = next(caution.hints(found), None)
            if hint is not None and not _is_slip(instances.setting.question, failure):
                return replace(failure, objection=hint)
            return _in_every_reading(instances, failure)
        first = first or failure
    return first


def _is_slip(question: Question, failure: Failure) -> bool:
    """Whether one small edit leaves the step with no counterexample."""
    tr, evaluator = failure.translation.translator, Evaluator(failure.refutation.model)
    for edited in islice(near_misses(question), MAX_EDITS):
        setting = Setting(edited)
        with suppress(Unsupported, NeedsSize, TooLarge, ArithmeticError):
            found = at_sizes(setting, tr.shapes, tr.sizes or {})
            trivial = found.sides[0] == found.sides[1] and not (setting.differentiates or tr.used or tr.sizes)
            if not trivial and evaluator.holds(surely(found.claim), evaluator.constants):
                others = islice(Instances(setting, tr.shapes), 4)
                if all(_counterexample(other.problem(), thorough=False) is None for other in others):
                    return True
    return False


def _in_every_reading(instances: Instances, failure: Failure) -> Failure:
    readings = failure.translation.translator.readings
    for reading in range(1, readings) if not instances.reading else ():
        other = Instances(instances.setting, instances.shapes, reading)
        found = refute(other, thorough=False) if readings <= MAX_READINGS else None
        if found is None or found.objection is not None:
            return replace(failure, objection="its notation has another reading")
    return failure
