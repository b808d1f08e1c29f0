"""Trying one exact position: first in balls, then in the kernel."""

from typing import NamedTuple

from flint import arb, ctx, fmpq

from derivations.kernel import Evaluator, Model, Refutation, RuleError
from derivations.kernel.polynomials import TooLarge
from derivations.search.refute.balls import Balls, Number, nearby, rational
from derivations.search.refute.charts import Chart, Position
from derivations.search.refute.roots import plus, times
from derivations.terms import Term, lift

PRECISIONS = (128, 1024, 8192)


class Trial(NamedTuple):
    """What balls show at a position."""

    position: Position
    at: Balls
    #: The claim's truth, or None if it is undefined or a hypothesis fails.
    truth: bool | None

    @property
    def fails(self) -> bool:
        return self.truth is False


def attempt(chart: Chart, position: Position, precisions: tuple[int, ...] = PRECISIONS[:2]) -> Trial:
    """Evaluate at each precision in turn, until nothing rests on a ball around 0."""
    for precision in precisions:
        at, truth = Balls({}), None
        with ctx.workprec(precision):
            try:
                for axis, (ray, distance) in zip(chart.axes, position, strict=True):
                    value = (
                        at(ray.start) + rational(distance) * at(ray.direction) if distance else at(ray.start)
                    )
                    at.found[axis.unknown] = _rounded(value) if axis.whole else value
                if all(map(at, chart.unfolding.given)):
                    truth = at(chart.unfolding.claim)
            except ArithmeticError:
                truth = None
        if not at.unsure:
            break
    return Trial(position, at, truth)


def _rounded(value: Number) -> Number:
    return fmpq(round(nearby(value)))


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
    return chart.unfolding.model(point)


def confirm(chart: Chart, trial: Trial) -> Refutation | None:
    """The kernel's verdict on a trial at which the claim seems to fail."""
    try:
        return Refutation(chart.unfolding.problem, model(chart, trial))
    except (ArithmeticError, RuleError, TooLarge):
        return None
