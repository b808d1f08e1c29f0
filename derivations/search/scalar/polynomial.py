"""Handing a goal to Z3, when that is likely to end soon. Z3 may overrun its limit of work without bound."""

from collections.abc import Iterator

from derivations.kernel import Goal, Proof
from derivations.kernel.context import opaque_parts, radicals
from derivations.search.drafts import Stuck, arith
from derivations.search.scalar.forms import transcendental
from derivations.search.scalar.task import Plan, Task
from derivations.terms import Term

MAX_DEGREE = 30


def degree(term: Term) -> int:
    """Roughly the degree of the polynomials that Z3 would see."""
    match term:
        case Term("pow", (u, Term("num") as n)):
            return max(abs(n.value.numerator) * degree(u), n.value.denominator if u.free else 0)
        case Term("mul" | "div", args):
            return sum(map(degree, args))
        case Term("var" | "rvar" | "exp" | "log" | "atan" | "e" | "pi"):
            return 1
    return max(map(degree, term.args), default=0)


def _load(goal: Goal) -> int:
    """The degree, doubled by each root, irrational constant or transcendental term after the first."""
    formulas = (goal.claim, *goal.hypotheses)
    parts = {part for formula in formulas for part in formula.walk()}
    roots = frozenset().union(*map(radicals, formulas))
    constants = {part for part in parts if not part.free and part.op in ("pi", "e", "log", "exp", "atan")}
    irrational = len(roots) + min(len(constants), 2) + any(map(transcendental, formulas))
    highest = max(map(degree, formulas))
    return highest * 2**irrational + (goal.claim.size // 4 if irrational > 1 else 0) if highest > 1 else 1


def as_it_stands(goal: Goal) -> Proof | None:
    """A first, cheap try, before the goal is prepared."""
    hard = any(part.op in ("exp", "log", "atan", "pow") and part.free for part in opaque_parts(goal.claim))
    if hard and goal.claim.size > 12 and not any(map(transcendental, goal.hypotheses)):
        return None
    load = _load(goal)
    if load > MAX_DEGREE / (1 + hard):
        return None
    return _attempt(goal, 1 if hard else 5 if load == 1 else 3, False)


def _attempt(goal: Goal, effort: int, normalise: bool) -> Proof | None:
    try:
        return arith(goal, effort, (normalise,))
    except Stuck:
        return None


def _plans(task: Task, effort: int) -> Iterator[Plan]:
    task.spend(effort**2 / 2)
    proof = _attempt(task.goal, effort, True)
    if proof is not None:
        yield lambda _: proof


def light_arithmetic(task: Task) -> Iterator[Plan]:
    if not task.f.free or _load(task.goal) <= MAX_DEGREE:
        linked = any(map(transcendental, task.goal.hypotheses))
        more = 0 if opaque_parts(task.f) else min(task.slack, 2)
        yield from _plans(task, 4 + more if task.difficulty < 1 else 2 if linked else 1)


def heavy_arithmetic(task: Task) -> Iterator[Plan]:
    """The last resort for an algebraic claim."""
    if task.slack and task.difficulty < 1 and MAX_DEGREE < _load(task.goal) <= 4 * MAX_DEGREE:
        yield from _plans(task, 4)
