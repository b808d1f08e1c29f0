"""Whether the conditions for being defined leave a real claim.

A verdict may assume what its claim and its hypotheses need in order to be defined: `x > 0` for `log(x)`, a
finite mean, a bounded family. `assumptions` lists those. `find_defect` finds whether one of them

- can never hold,
- confines a sum to the empty one, or a variable to single points, where the hypotheses allow more, or
- cuts an interval out of the range of some given variables.

Each condition is looked at under the hypotheses and the conditions before it. A claim that assumes nothing
costs nothing. For a theorem the call is `find_defect(theorem.problem, theorem.assumes)`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from derivations.errors import InputError
from derivations.kernel import Goal, Model, Proof, Theorem, check, obligations, suppositions
from derivations.kernel.context import follows
from derivations.kernel.polynomials import TooLarge
from derivations.kernel.verdicts import granted_conditions
from derivations.search.consequences import (
    Formulas,
    at_one_outcome,
    instances,
    without_constants,
)
from derivations.search.drafts import Stuck, arith
from derivations.search.prover import WORK, attempt
from derivations.search.refute import find_counterexample, find_example
from derivations.search.structures import finite
from derivations.search.unbounded import extremum_of, unbounded_at
from derivations.terms import (
    FALSE,
    MOMENTS,
    TRUE,
    Problem,
    Term,
    all_of,
    apply,
    fresh,
    substitute,
    variables,
)
from derivations.terms.binding import UNKNOWN
from derivations.terms.sequences import DIMENSION, body_at, index_limits, range_at

#: The budget for each side question.
_WORK = WORK / 25
#: Real values of which no two are closer than this count as single points.
_NEAR = Fraction(1, 1000)

_NOWHERE = "nowhere defined"

#: What a condition must allow if the hypotheses do: words for its loss, the formulas that describe it, and
#: those together with consequences of the condition.
Room: TypeAlias = tuple[str, Formulas, Formulas]


@dataclass(frozen=True)
class Defect:
    """A condition for being defined that takes too much away."""

    condition: Term
    #: What is wrong, as a whole message that names the condition and the point.
    message: str
    #: Where the hypotheses hold and the condition fails, if such a point was found.
    point: Model | None
    #: False if the search found no room for the claim, but could not prove that there is none.
    certain: bool = True

    def error(self, problem: Problem) -> InputError:
        return InputError(self.message + _given(problem))


def assumptions(theorem: Theorem) -> tuple[Term, ...]:
    """All that a theorem assumes in order to be defined: for its hypotheses, then for its claim."""
    granted = (goal.claim for goal in granted_conditions(theorem.problem) if not _holds(goal))
    return tuple(dict.fromkeys((*granted, *theorem.assumes)))


def find_defect(
    problem: Problem, assumed: Collection[Term] | None = None, *, whole_range: Collection[Term] = ()
) -> Defect | None:
    """The first condition that leaves no real claim, with a certain defect before a doubtful one.

    `assumed` is a theorem's `assumes`; without it, every condition that does not plainly follow is looked at.
    `whole_range` holds variables whose range, as the hypotheses give it, is stated to be the claim's. A
    condition on those alone may take single points out of it, as `x != 0` does, but no interval.
    """
    supposed = len(suppositions(problem)[0])
    goals = [("a hypothesis", goal) for goal in granted_conditions(problem)]
    for k, goal in enumerate(obligations(problem)[0]):
        if assumed is None or goal.claim in assumed:
            goals.append(("a hypothesis" if k < supposed else "the claim", goal))
    doubt = None
    for subject, goal in goals:
        if _is_customary(goal.claim) or follows(goal.hypotheses, goal.claim):
            continue
        found = _confinement(subject, goal) or _cut(subject, goal, whole_range)
        if found and found.certain:
            return found
        doubt = doubt or found
    return doubt


def require_defined(problem: Problem, assumed: Collection[Term] | None = None) -> None:
    """Raises InputError if there is a defect, even a doubtful one."""
    if defect := find_defect(problem, assumed):
        raise defect.error(problem)


def require_consistent(problem: Problem, work: float = WORK / 5) -> None:
    """Raises InputError if no point meets the hypotheses and has the claim defined."""
    if find_example(problem) is not None:
        return
    (supposed, given), (conditions, main) = suppositions(problem), obligations(problem)
    contradict = "the hypotheses contradict each other"
    questions = [(supposed[0], contradict)] if supposed else []
    for goal in supposed:
        complaint = f"a hypothesis is not defined on the whole of its range: it needs {goal.claim}"
        questions.append((goal.assuming(goal.claim), complaint))
    questions.append((given, contradict))
    if own := [goal.claim for goal in conditions[len(supposed) :]]:
        questions.append((main, f"the claim is nowhere defined: it needs {', '.join(map(str, own))}"))
    for goal, complaint in questions:
        if _is_absurd(goal.hypotheses, work):
            require_defined(problem)  # which can show a point
            raise InputError(complaint + _given(problem))


def _given(problem: Problem) -> str:
    return f" (given {'; '.join(map(str, problem.given))})" if problem.given else ""


def _is_customary(condition: Term) -> bool:
    """Whether it says only that a mean is finite, a sum's limit is whole, or an unknown set has members."""
    if condition.op in ("forall", "surely"):
        return _is_customary(condition.args[-1])
    return condition.op in ("finite", "integer") or (
        condition.op == "exists" and condition.args[1].op == "member"
    )


def _has(term: Term, *ops: str) -> bool:
    return any(part.op in ops for part in term.walk())


def _confinement(subject: str, goal: Goal) -> Defect | None:
    condition, known = without_constants(goal.claim), goal.hypotheses
    if condition is FALSE:
        return Defect(goal.claim, f"{subject} is {_NOWHERE}: it needs {goal.claim}", None)
    here, local, names = at_one_outcome(known, condition)
    if (family := extremum_of(here, local)) is not None:
        if (point := unbounded_at(*family)) is None:
            return None
        where = ", ".join(f"{names.get(v, v)} = {value}" for v, value in point.values)
        tried = f" at {where}, and at all other typical values that were tried" if where else ""
        message = f"{subject} is not defined: {substitute(family[1], names)} is infinite{tried}"
        return Defect(goal.claim, message, point)
    found = (_NOWHERE, True) if _fails_outright(local) else _loss(_rooms(here, local, names), local)
    if found is None:
        return None
    (extent, certain), point = found, _failure(known, condition)
    message = f"{subject} {'is' if certain else 'seems to be'} {extent}: it needs {condition}"
    return Defect(goal.claim, message + _at(point, condition), point, certain) if certain or point else None


def _loss(rooms: Iterable[Room], condition: Term) -> tuple[str, bool] | None:
    """Words for the little that the condition leaves, and whether that is proved."""
    doubt = None
    for extent, room, left in rooms:
        if _example(left) is not None:
            continue
        allowed = _example(room) is not None
        if _is_absurd(left, _WORK) and (allowed or not _is_absurd(room, _WORK)):
            return extent, True
        if allowed and not _has(condition, *UNKNOWN, "exists"):
            doubt = doubt or (extent, False)
    return doubt


def _rooms(known: Formulas, condition: Term, names: Mapping[Term, Term]) -> Iterator[Room]:
    needs = tuple(instances(condition))
    yield _NOWHERE, known, (*known, *needs)
    if condition.op == "forall" and (limits := index_limits(*condition.args[:2])):
        known = (*known, limits[0] <= limits[1])
        yield "defined only where its sum or product is empty", known, (*known, *needs)
    if not _has(condition, *MOMENTS, *UNKNOWN, "entry"):
        yield from _pairs(known, needs, variables(condition), names)
    elif (strict := _with_ties(condition, holding=False)) is not condition and _failure(known, condition):
        yield "defined only in a case of equality", known, (*known, *instances(strict))


def _pairs(
    known: Formulas, needs: Formulas, among: Iterable[Term], names: Mapping[Term, Term]
) -> Iterator[Room]:
    """Two points close together that differ in a variable: in that alone, or else in others too."""
    everything = tuple(v for v in variables(*known, *needs) if v.op == "var")
    for x in (v for v in among if v in everything):
        for moved in dict.fromkeys(((x,), everything)):
            copy: dict[Term, Term] = {}
            for v in moved:
                copy[v] = fresh(v.name, *known, *needs, *copy.values())
            near = () if apply("integer", x) in known else (copy[x] < x + _NEAR,)
            pair = (*known, *(substitute(h, copy) for h in known), x < copy[x], *near)
            both = (*pair, *needs, *(substitute(formula, copy) for formula in needs))
            if _example(both) is not None:
                break
            yield f"defined only at single values of {names.get(x, x)}", pair, both


def _cut(subject: str, goal: Goal, whole_range: Collection[Term]) -> Defect | None:
    condition = goal.claim
    unknowns = {p for p in condition.walk() if p.op == "rvar"} | condition.free - {DIMENSION}
    opaque = _has(condition, *UNKNOWN, "sup", "inf")
    if opaque or not unknowns or not all(v in whole_range for v in unknowns):
        return None
    point = _failure(goal.hypotheses, _with_ties(condition, holding=True))
    if point is None:
        return None
    message = f"{subject} is not defined on all of the stated range: it needs {condition}"
    return Defect(condition, message + _at(point, condition), point)


def _with_ties(formula: Term, *, holding: bool) -> Term:
    """The formula with each comparison made to hold, or to fail, where its sides are equal."""
    changes = {"gt": "ge", "lt": "le"} if holding else {"ge": "gt", "le": "lt"}
    match formula:
        case Term("and" | "or" | "surely", parts):
            return formula.rebuild(*(_with_ties(part, holding=holding) for part in parts))
        case Term("forall", (bound, where, body)):
            return formula.rebuild(bound, where, _with_ties(body, holding=holding))
        case Term("ne") if holding:
            return TRUE
        case Term(op, sides) if op in changes:
            return Term(changes[op], sides)
    return formula


def _at(point: Model | None, condition: Term) -> str:
    if point is None:
        return ""
    shown = [f"{v} = {value}" for v, value in point.values if v in condition.free]
    if _has(condition, "rvar"):
        rows = ((p, " and ".join(f"{v} = {value}" for v, value in row)) for p, row in point.atoms)
        shown += [f"{row} with probability {p}" for p, row in rows]
    return f", which fails at {', '.join(shown)}" if shown else ""


def _failure(known: Iterable[Term], formula: Term) -> Model | None:
    """A simple point at which the hypotheses hold and the formula fails."""
    problem = Problem(formula, tuple(known))
    found = find_counterexample(problem, thorough=False)
    if found is None and finite.needs_writing_out(problem):
        found = finite.counterexample(problem, thorough=False)
    return found.model if found else None


@lru_cache(maxsize=256)
def _example(formulas: Formulas) -> Model | None:
    problem = Problem(TRUE, tuple(dict.fromkeys(formulas)))
    if _by_arithmetic(Goal((), FALSE).assuming(*formulas)) is not None:
        return None
    return find_example(problem) or (_failure(formulas, FALSE) if finite.needs_writing_out(problem) else None)


def _by_arithmetic(goal: Goal) -> Proof | None:
    with suppress(Stuck, TooLarge):
        return arith(goal, 2, (False,))
    return None


@lru_cache(maxsize=256)
def _holds(goal: Goal, work: float = _WORK) -> bool:
    proof = _by_arithmetic(goal) or attempt(goal, work)
    if proof is not None:
        check(goal, proof)
    return proof is not None


def _is_absurd(formulas: Formulas, work: float) -> bool:
    return bool(formulas) and _holds(Goal((), FALSE).assuming(all_of(formulas)), work)


def _fails_outright(condition: Term) -> bool:
    """Whether the condition is a `forall` that leaves nothing open, and fails at some value."""
    if condition.op != "forall" or condition.free or _has(condition, *UNKNOWN, "rvar"):
        return False
    ranges: list[Term] = []
    while condition.op == "forall":
        value = fresh("v", condition, *ranges)
        ranges, condition = [*ranges, range_at(condition, value)], body_at(condition, value)
    return find_counterexample(Problem(condition, tuple(ranges)), thorough=False) is not None
