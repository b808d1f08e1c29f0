"""Claims in one variable whose derivative changes sign: cut off each contact point and each hard end.

Near such a point the derivative has one sign, and what is left between them has room for boxes.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import ctx

from derivations.kernel.bounds import bounds
from derivations.kernel.intervals import fraction
from derivations.search.scalar.anchors import turning_points
from derivations.search.scalar.derivatives import Form, forms, promising_forms
from derivations.search.scalar.enclosures import simplest_between
from derivations.search.scalar.sampling import PRECISION, Samples
from derivations.search.scalar.task import Plan, Task, by_cases
from derivations.terms import ONE, Term, exp, lift, log, sqrt, substitute


def localise(task: Task) -> Iterator[Plan]:
    if len(task.variables) != 1 or len(task.samples.variables) != 1:
        return
    (x,) = task.variables
    for contact in _contacts(task, x):
        if task.samples.varies(x - contact):
            yield by_cases(task.goal, x <= contact)
            return
    for side in (1, -1):
        if _is_hard_end(task, x, side):
            cuts = (_cut(task, form, side) for form in promising_forms(task))
            for cut in dict.fromkeys(cut for cut in cuts if cut is not None):
                yield by_cases(task.goal, x <= cut if side > 0 else x >= cut)


def _is_hard_end(task: Task, x: Term, side: int) -> bool:
    """Whether boxes cannot reach the end that x is on this side of: it is infinite, singular or tight."""
    ends = [bound.value for bound in bounds(task.goal.hypotheses, x) if bound.side == -side]
    return not ends or not all(task.samples.signs(substitute(task.f, {x: ends[0]})))


def _cut(task: Task, form: Form, side: int) -> Fraction | None:
    """A simple number, such that between it and the end the divisor and the derivative keep their signs."""
    samples = task.samples
    rows = list(
        zip(samples.values(form.x), samples.signs(form.divisor), samples.signs(form.slope), strict=True)
    )
    clear = [(fraction(at.mid()), (a, b)) for at, a, b in rows[::side] if a and b]
    change = next((k for k, (_, signs) in enumerate(clear) if signs != clear[0][1]), None)
    if change is None:
        return None
    near, far = clear[max(change - 3, 0)][0], clear[change - 1][0]
    if near is None or far is None or near == far:
        return far
    return simplest_between(min(near, far), max(near, far))


def _contacts(task: Task, x: Term) -> Iterator[Term]:
    """Exact points at which the two sides are equal."""
    plain = [form for form in forms(task.goal, x, task.cleared) if form.divisor is ONE and not form.concave]
    for form in plain:
        for point in (*turning_points(task, form), *_recognised_minima(task, form)):
            value = task.samples.values(substitute(task.f, {x: point}))[0]
            if value.is_finite() and value.contains(0):
                yield point


def _recognised_minima(task: Task, form: Form) -> Iterator[Term]:
    """Guesses at closed forms of the local minima that sampling brackets."""
    rows = [
        row for row in zip(task.samples.values(form.x), task.samples.signs(form.slope), strict=True) if row[1]
    ]
    for (low, before), (high, after) in pairwise(rows):
        if before < 0 < after:
            with ctx.workprec(PRECISION):
                for _ in range(5):
                    grid = [(low + (high - low) * k / 16).mid() for k in range(17)]
                    signs = Samples({form.x: grid}, len(grid)).signs(form.slope)
                    k = next((k for k in range(1, 17) if signs[k] >= 0), 16)
                    low, high = grid[k - 1], grid[k]
                yield from [*_closed_forms(high, high - low)]


def _closed_forms(value: Any, error: Any) -> Iterator[Term]:
    side = 1 if value > 0 else -1
    images = (value, value.exp(), value.log(), value * value)
    inverses: tuple[Callable[[Fraction], Term], ...] = (lift, log, exp, lambda r: side * sqrt(r))
    for image, inverse in zip(images, inverses, strict=True):
        exact = fraction(image.mid()) if image.is_finite() else None
        if exact is not None:
            simple = exact.limit_denominator(100)
            if abs(simple - exact) <= 4 * (1 + abs(exact)) * (fraction(error.mid()) or 0):
                yield inverse(simple)
