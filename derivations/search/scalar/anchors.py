"""Claims that are tight at a point or in a limit: prove them at an anchor, and the derivative's sign."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import takewhile
from math import inf

from derivations.kernel import Goal, Proof
from derivations.kernel.bounds import bounds
from derivations.search.drafts import Stuck, Tactic
from derivations.search.scalar.derivatives import Form, divided, promising_forms
from derivations.search.scalar.forms import difficulty, transcendental
from derivations.search.scalar.roots import roots
from derivations.search.scalar.task import Plan, Task, by_cases, deferred, split_for_sign, viable
from derivations.terms import ONE, ZERO, Term, lift, substitute

#: A plan with its cost, and a plan with the anchors at which it proves the claim.
Ranked = tuple[float, Plan]
Anchored = tuple[list[Term], Plan]


def simple_slopes(task: Task) -> Iterator[Plan]:
    """Only where what is left to prove is nearly algebraic: these proofs are short and read well."""
    return (plan for cost, plan in takewhile(lambda ranked: ranked[0] < 1, _ranked(task, 1)))


def slopes(task: Task) -> Iterator[Plan]:
    return (plan for cost, plan in _ranked(task, inf) if cost >= 1)


def slopes_by_cases(task: Task) -> Iterator[Plan]:
    """Split where a divisor or a derivative changes sign, so that each part may have an anchor."""
    samples, found = task.samples, []
    for form in promising_forms(task):
        x = form.x
        if not samples.allows(form.divisor > 0):
            found.append(split_for_sign(task, form.divisor))
        elif not samples.sign(form.slope):
            factors = task.ring.factors(task.ring.normal(form.slope))[1]
            found += [f >= 0 for f, e in factors.items() if e % 2 and x not in f.free and samples.varies(f)]
            crossed = (point for point in turning_points(task, form) if samples.varies(x - point))
            found += [x <= p for p in crossed if not any(samples.signs(substitute(form.slope, {x: p})))]
        else:
            ends = [b.value for b in bounds(task.goal.hypotheses, x) if b.side == -samples.sign(form.slope)]
            found += [ends[0] <= ends[1]] if len(ends) > 1 and samples.varies(ends[0] - ends[1]) else []
    return (by_cases(task.goal, test) for test in dict.fromkeys(found) if test is not None)


def _ranked(task: Task, limit: float) -> Iterator[Ranked]:
    """Plans by the difficulty of the derivative and of the anchors. Forms are opened only when due."""
    waiting: list[Ranked] = []
    for form in promising_forms(task):
        while waiting and waiting[0][0] <= form.difficulty:
            yield waiting.pop(0)
        if form.difficulty >= limit:
            break
        if form not in task.opened:
            task.opened[form] = list(_opened(task, form))
        waiting = sorted((*waiting, *task.opened[form]), key=lambda ranked: ranked[0])
    yield from waiting


def _opened(task: Task, form: Form) -> Iterator[Ranked]:
    if form.divisor is ONE or task.samples.allows(form.divisor > 0):
        try:
            goal = divided(task, form, deferred).goal
        except Stuck:
            return
        for anchors, rest in _plans(task, goal, form):
            at_anchors = sum(_at_anchor(task, form, anchor) for anchor in anchors)
            yield form.difficulty + at_anchors, partial(_after_dividing, task, form, rest)


def _at_anchor(task: Task, form: Form, anchor: Term) -> float:
    """The claim at an anchor has a variable less, and with one variable left it is seldom hard."""
    value = substitute(form.g, {form.x: anchor})
    if not value.free or not task.samples.defined(value) or not any(task.samples.signs(value)):
        return 0
    weight = 0.15 if len(value.free) == 1 else 0.7
    return weight * difficulty(task.ring, task.ring.normal(value)) + transcendental(anchor) * anchor.size / 30


def _after_dividing(task: Task, form: Form, rest: Plan, tactic: Tactic) -> Proof:
    return divided(task, form, tactic).by(lambda _: rest(tactic))


def _plans(task: Task, goal: Goal, form: Form) -> Iterator[Anchored]:
    x, samples = form.x, task.samples
    signs = samples.signs(form.slope)
    if form.concave:
        yield from _concave(task, goal, form)
        return
    for side in (1, -1):
        if -side not in signs:
            yield from _from_end(task, goal, form, side)
    for anchor in turning_points(task, form) if samples.varies(form.slope) else []:
        if all(s * offset >= 0 for s, offset in zip(signs, samples.signs(x - anchor), strict=True)):
            strictly = _strictness(task, x, anchor)[0]
            right = viable(task, goal.assuming(x >= anchor), "slope", x, anchor, 1, strictly)
            left = right and viable(task, goal.assuming(x < anchor), "slope", x, anchor, -1, strictly)
            if right and left:
                yield [anchor], partial(_on_both_sides, x >= anchor, right, left)
                return


def _on_both_sides(test: Term, right: Plan, left: Plan, tactic: Tactic) -> Proof:
    return Proof("cases", (test,), (right(tactic), left(tactic)))


def turning_points(task: Task, form: Form) -> list[Term]:
    """Exact points at which the derivative may vanish."""
    x = form.x
    others = [y for y in task.variables if y is not x]
    guesses = [
        ZERO,
        ONE,
        lift(Fraction(1, 2)),
        -ONE,
        *others,
        *(-y for y in others),
        *(1 - y for y in others),
    ]
    inner = [p.args[0] if p.op == "exp" else p.args[0] - 1 for p in task.f.walk() if p.op in ("exp", "log")]
    found = [*roots(task.ring, form.slope, x), *guesses]
    found += [root for u in inner if x in u.free for root in roots(task.ring, u, x)]
    return [point for point in dict.fromkeys(found) if task.samples.defined(point)]


def _strictness(task: Task, x: Term, anchor: Term) -> list[bool]:
    """Whether to ask for a strict slope, the likelier choice first."""
    if not task.strict:
        return [False]
    return [False, True] if all(task.samples.signs(substitute(task.f, {x: anchor}))) else [True, False]


def _from_end(task: Task, goal: Goal, form: Form, side: int) -> Iterator[Anchored]:
    """The derivative has one sign: start from the end at which the claim is tightest."""
    x = form.x
    ends = [bound for bound in bounds(goal.hypotheses, x) if bound.side == -side]
    for end in sorted(ends, key=lambda bound: -bound.value.size):
        regular = task.samples.defined(substitute(form.g, {x: end.value}))
        if regular or end.strict:
            rule, anchor = ("slope", end.value) if regular else ("slope_from_limit", (end.value,))
            choices = (s for s in _strictness(task, x, end.value) if end.strict or not s)
            yield from _first([end.value], (viable(task, goal, rule, x, anchor, side, s) for s in choices))
    if not ends:
        choices = (strictly for strictly in (True, False) if task.strict or not strictly)
        yield from _first([], (viable(task, goal, "slope_from_limit", x, (), side, s) for s in choices))


def _first(anchors: list[Term], plans: Iterator[Plan | None]) -> list[Anchored]:
    return next(([(anchors, plan)] for plan in plans if plan is not None), [])


def _concave(task: Task, goal: Goal, form: Form) -> Iterator[Anchored]:
    x = form.x
    ends = bounds(goal.hypotheses, x)
    for low, high in ((a, b) for a in ends for b in ends if a.side < b.side):
        inside = low.strict and high.strict
        regular = all(task.samples.defined(substitute(form.g, {x: end.value})) for end in (low, high))
        if regular or inside:
            plan = viable(
                task, goal, "concave", x, low.value, high.value, task.strict and inside, not regular
            )
            yield from [([low.value, high.value], plan)] if plan else []
