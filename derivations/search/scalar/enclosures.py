"""Claims with room to spare: cut the domain into boxes until Arb decides each."""

from collections.abc import Iterator
from fractions import Fraction
from math import isqrt

from flint import ctx

from derivations.kernel import Goal, Proof, intervals
from derivations.kernel.analysis import halves, holds_on, whole_box
from derivations.kernel.intervals import Box, Enclosure, Interval, fraction
from derivations.search.scalar.task import Plan, Task
from derivations.terms import TRUE, Term, all_of

PRECISION = 128
MAX_DEPTH = 110


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The number with the fewest decimal digits strictly between two others."""
    if low < 0 < high:
        return Fraction(0)
    unit = Fraction(10) ** (
        len(str(int(max(abs(low), abs(high))))) if max(abs(low), abs(high)) < 10**300 else 0
    )
    while True:
        candidate = round((low + high) / 2 / unit) * unit
        if low < candidate < high:
            return candidate
        unit /= 10


def _middle(interval: Interval) -> Fraction | None:
    """Where to cut: geometrically on a long or an endless range, else near the middle."""
    low, high = map(fraction, interval)
    if (low is None or low < 0) and (high is None or high > 0) and (low is None or high is None):
        return Fraction(0)
    if high is not None and high <= 0 and (low is None or low < 0):
        mirrored = _middle(intervals.neg(interval))
        return None if mirrored is None else -mirrored
    if low is None or (high is not None and high <= low):
        return None
    if high is None:
        return None if low > 10**60 else max(Fraction(1), 4 * low, Fraction(int(low) ** 2 // 4))
    if low >= 0 and high > 64 * max(low, Fraction(1)):
        return Fraction(isqrt(int(high * max(low, Fraction(1)))))
    return simplest_between((5 * low + 4 * high) / 9, (4 * low + 5 * high) / 9)


def subdivide(goal: Goal, limit: int) -> tuple[Proof | None, int]:
    """A proof by boxes, if there is one with at most about `limit` of them, and the number tried."""
    cuts: list[Term] = []
    with ctx.workprec(PRECISION):
        parts: list[tuple[Box, tuple[Term, ...]]] = [(whole_box(goal), ())]
        while parts:
            box, path = parts.pop()
            if holds_on(goal, box):
                cuts.append(TRUE)
                continue
            choices = [(x, at) for x in box if (at := _middle(box[x])) is not None]
            if not choices or len(cuts) >= limit or len(path) > MAX_DEPTH or _fails_at(goal, choices, box):
                return None, len(cuts) + 1
            x, at = min(choices, key=lambda choice: path.count(choice[0]))
            cuts.append(x <= at)
            parts += [(half, (*path, x)) for half in reversed(halves(box, x, intervals.point(at)))]
    return Proof("boxes", (tuple(cuts), PRECISION)), len(cuts)


def _fails_at(goal: Goal, centre: list[tuple[Term, Fraction]], box: Box) -> bool:
    at = Enclosure({**box, **{x: intervals.point(value) for x, value in centre}})
    return at.truth(goal.claim) is False and at.truth(all_of(goal.hypotheses)) is True


def _touches(task: Task) -> bool:
    """Whether the two sides meet at some sample, where no box can part them."""
    return any(value.is_finite() and value.contains(0) for value in task.samples.values(task.f))


def is_compact(goal: Goal) -> bool:
    return all(end.is_finite() for ends in whole_box(goal).values() for end in ends)


def _attempt(task: Task, limit: int) -> Iterator[Plan]:
    proof, tried = subdivide(task.goal, limit)
    task.spend(tried * (1 + task.goal.claim.size / 30) / 15)
    if proof is not None:
        yield lambda _: proof


def few_boxes(task: Task) -> Iterator[Plan]:
    """A quick try, for claims with much room."""
    yield from _attempt(task, 1 if _touches(task) else 24)


def many_boxes(task: Task) -> Iterator[Plan]:
    """A longer try, on bounded domains."""
    if not _touches(task) and (is_compact(task.goal) or task.slack):
        single = len(task.variables) == 1
        yield from _attempt(task, (400 if single else 60) * 4 ** min(task.slack, 2))
