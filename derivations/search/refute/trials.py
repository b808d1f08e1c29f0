"""Trying one exact position: first in balls, then in the kernel."""

from contextlib import suppress
from typing import NamedTuple

from flint import arb, ctx, fmpq

from derivations.kernel import Evaluator, Model, Refutation, RuleError
from derivations.kernel.algebra import algebra
from derivations.kernel.polynomials import TooLarge
from derivations.search.refute.answers import Answers
from derivations.search.refute.balls import Balls, nearby, rational
from derivations.search.refute.charts import Chart, Position
from derivations.search.refute.numbers import cost
from derivations.search.refute.roots import plus, times
from derivations.terms import Term, lift

PRECISIONS = (128, 1024, 8192)
_LARGE = fmpq(10**60)


class Trial(NamedTuple):
    """What balls show at a position."""

    position: Position
    at: Balls
    #: The claim's truth, or None if it is undefined or a hypothesis fails.
    truth: bool | None

    @property
    def fails(self) -> bool:
        return self.truth is False

    @property
    def is_extreme(self) -> bool:
        """Whether a number on the way was so large or so small that a tie is likely an illusion."""
        sizes = (abs(value) for value in self.at.found.values() if not isinstance(value, bool))
        return any(size > _LARGE or 0 < size < 1 / _LARGE for size in sizes)


def place(chart: Chart, position: Position, at: Balls) -> None:
    """Give each unknown its value."""
    for axis, (ray, distance) in zip(chart.axes, position, strict=True):
        value = at(ray.start) + rational(distance) * at(ray.direction) if distance else at(ray.start)
        at.found[axis.unknown] = fmpq(round(nearby(value))) if axis.whole else value


def _meets(at: Balls, hypothesis: Term) -> bool:
    """Whether a hypothesis holds. In an equation a tie is what is expected, so it raises no doubt."""
    unsure = at.unsure
    holds = bool(at(hypothesis))
    if hypothesis.op == "eq":
        at.unsure = unsure
    return holds


def attempt(chart: Chart, position: Position, precisions: tuple[int, ...] = PRECISIONS[:2]) -> Trial:
    """Evaluate at each precision in turn, until nothing rests on a ball around 0."""
    for precision in precisions[:1] if chart.unfolding.is_estimated else precisions:
        at, truth = Balls({}), None
        with ctx.workprec(precision):
            try:
                place(chart, position, at)
                if all(_meets(at, hypothesis) for hypothesis in chart.unfolding.given):
                    truth = at(chart.unfolding.claim)
            except ArithmeticError:
                truth = None
        if not at.unsure:
            break
    return Trial(position, at, truth)


def model(chart: Chart, trial: Trial) -> Model:
    """The trial as a model, with closed forms for irrational values. May raise ArithmeticError."""
    evaluator, point = Evaluator(Model()), dict[Term, Term]()
    for axis, (ray, distance) in zip(chart.axes, trial.position, strict=True):
        value = trial.at(axis.unknown)
        if isinstance(value, arb):
            point[axis.unknown] = evaluator.value(
                plus(ray.start, times(lift(distance), ray.direction)), point
            )
        else:
            point[axis.unknown] = lift(nearby(value))
    return chart.unfolding.model(point, _tidy)


def _tidy(value: Term) -> Term:
    """A shorter way to write a constant: in normal form, or as 1 - 1/10^40 in place of forty nines."""
    if value.op == "num":
        near = value.value.limit_denominator(100)
        rest = value.value - near
        if not near or not rest or cost(rest) + 30 > cost(value.value):
            return value
        return lift(near) + rest if rest > 0 else lift(near) - lift(-rest)
    try:
        return min(value, algebra(()).simplify(value), key=lambda term: term.size)
    except TooLarge:
        return value


def confirm(chart: Chart, trial: Trial, answers: Answers) -> Refutation | None:
    """The kernel's verdict on a trial at which the claim seems to fail."""
    problem = chart.unfolding.problem
    try:
        found = model(chart, trial)
        with suppress(RuleError):
            return Refutation(problem, found)
        found, truth = answers.completed(problem, found)
        return Refutation(problem, found) if truth is False else None
    except (ArithmeticError, RuleError, TooLarge):
        return None
