"""Claims that are tight at a point or in a limit: prove them at an anchor, and the derivative's sign."""

from collections.abc import Iterator
from fractions import Fraction

from derivations.kernel import Proof
from derivations.kernel.analysis import bounds
from derivations.search.drafts import Draft, Stuck, arith
from derivations.search.scalar.derivatives import Form, divided, forms
from derivations.search.scalar.forms import difficulty, transcendental
from derivations.search.scalar.roots import roots
from derivations.search.scalar.task import Plan, Task, by_cases, planned
from derivations.terms import ONE, ZERO, Term, derivative, eq, lift, ne, substitute


def promising_forms(task: Task) -> list[Form]:
    """Forms in every variable, the most promising first; more of them when there is slack."""
    found = [form for x in task.variables for form in forms(task.goal, x)[: 3 + task.slack]]
    task.spend(len(found) / 2)
    limit = difficulty(task.ring, task.ratio) + 0.35 + task.slack
    return sorted((form for form in found if form.difficulty <= limit), key=lambda form: form.difficulty)


def simple_slopes(task: Task) -> Iterator[Plan]:
    """Only where the derivative is algebraic: these proofs are short and read well."""
    for form in promising_forms(task):
        if form.difficulty < 1:
            yield from _plans(task, form)


def slopes(task: Task) -> Iterator[Plan]:
    for form in promising_forms(task):
        if form.difficulty >= 1:
            yield from _plans(task, form)


def _ready(task: Task, form: Form) -> Draft | None:
    if form.divisor is not ONE and not task.samples.allows(form.divisor > 0):
        return None
    try:
        return divided(task, form, arith)
    except Stuck:
        return None


def _plans(task: Task, form: Form) -> Iterator[Plan]:
    x, samples = form.x, task.samples
    draft = _ready(task, form)
    if draft is None:
        yield from _split_at_divisor(task, form)
        return
    direction = samples.sign(form.slope)
    if direction or not any(samples.signs(form.slope)):
        for side in (direction,) if direction else (1, -1):
            yield from _from_end(task, draft, form, side)
        return
    signs = samples.signs(form.slope)
    for anchor in turning_points(task, form):
        offsets = samples.signs(x - anchor)
        if all(s * offset >= 0 for s, offset in zip(signs, offsets, strict=True)):
            if (plan := _both_sides(task, draft, x, anchor)) is not None:
                yield plan
                return
    yield from _concave(task, draft, form)
    for anchor in turning_points(task, form) if len(task.variables) > 1 or task.slack else []:
        if len({s for s in samples.signs(x - anchor) if s}) == 2 and _is_root(task, form.slope, x, anchor):
            yield by_cases(task.goal, x <= anchor)
    for factor, e in task.ring.factors(task.ring.normal(form.slope))[1].items():
        if e % 2 and x not in factor.free and not samples.sign(factor) and factor.free:
            yield by_cases(task.goal, factor >= 0)


def _is_root(task: Task, f: Term, x: Term, value: Term) -> bool:
    return not any(task.samples.signs(substitute(f, {x: value})))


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
    inner = [arg for part in task.f.walk() if part.op == "exp" for arg in part.args if x in arg.free]
    found = [*roots(task.ring, form.slope, x), *guesses, *(r for u in inner for r in roots(task.ring, u, x))]
    return [point for point in dict.fromkeys(found) if task.samples.defined(point)]


def _strictness(task: Task, x: Term, anchor: Term) -> list[bool]:
    """Whether to ask for a strict slope: only when a strict claim is not strict at the anchor."""
    if not task.strict:
        return [False]
    at_anchor = task.samples.signs(substitute(task.f, {x: anchor}))
    return [False, True] if all(at_anchor) else [True, False]


def _from_end(task: Task, draft: Draft, form: Form, side: int) -> Iterator[Plan]:
    """The derivative has one sign: start from the end at which the claim is tightest."""
    x = form.x
    ends = [bound for bound in bounds(draft.goal.hypotheses, x) if bound.side == -side]
    for end in sorted(ends, key=lambda bound: -bound.value.size):
        regular = task.samples.defined(substitute(form.g, {x: end.value}))
        for strictly in _strictness(task, x, end.value):
            if strictly and not end.strict:
                continue
            if regular:
                plan = planned(draft, "slope", x, end.value, side, strictly)
            else:
                plan = (
                    planned(draft, "slope_from_limit", x, (end.value,), side, strictly)
                    if end.strict
                    else None
                )
            if plan is not None:
                yield plan
                break
    if len(ends) == 2 and not task.ring.holds(ends[0].value <= ends[1].value):
        if not task.ring.holds(ends[0].value >= ends[1].value):
            yield by_cases(task.goal, ends[0].value <= ends[1].value)
    if not ends:
        for strictly in (True, False) if task.strict else (False,):
            if (plan := planned(draft, "slope_from_limit", x, (), side, strictly)) is not None:
                yield plan
                break


def _both_sides(task: Task, draft: Draft, x: Term, anchor: Term) -> Plan | None:
    """The least value is at the anchor: rise from it on either side."""
    strictly = _strictness(task, x, anchor)[0]
    plans = []
    for side, where in ((1, x >= anchor), (-1, x < anchor)):
        case = Draft(draft.goal.assuming(where))
        plan = planned(case, "slope", x, anchor, side, strictly)
        if plan is None:
            return None
        plans.append(plan)
    return lambda tactic: draft.by(
        lambda goal: Proof("cases", (x >= anchor,), tuple(plan(tactic) for plan in plans))
    )


def _concave(task: Task, draft: Draft, form: Form) -> Iterator[Plan]:
    x = form.x
    if task.samples.sign(derivative(form.slope, x)) >= 0:
        return
    ends = bounds(draft.goal.hypotheses, x)
    for low, high in ((a, b) for a in ends for b in ends if a.side < b.side):
        inside = low.strict and high.strict
        regular = all(task.samples.defined(substitute(form.g, {x: end.value})) for end in (low, high))
        if regular or inside:
            plan = planned(draft, "concave", x, low.value, high.value, task.strict and inside, not regular)
            if plan is not None:
                yield plan


def _split_at_divisor(task: Task, form: Form) -> Iterator[Plan]:
    """The divisor is zero somewhere: take the sides of that point, and the point, apart."""
    x = form.x
    if transcendental(form.divisor, x) and task.samples.allows(form.divisor > 0):
        yield lambda tactic: Draft(task.goal).have(form.divisor > 0, tactic).by(tactic)
    elif len(task.variables) > 1 or task.slack:
        for root in roots(task.ring, form.divisor, x)[:1]:
            if task.samples.defined(root) and not task.samples.sign(x - root):
                yield by_cases(task.goal, x <= root)
            elif task.samples.defined(root) and not task.ring.holds(ne(x, root)):
                yield by_cases(task.goal, eq(x, root))
