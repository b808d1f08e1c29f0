"""Making a counterexample easy to check by hand: simpler numbers, one at a time, while it stays one."""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from derivations.search.refute.balls import nearby
from derivations.search.refute.charts import LINE, Chart, Position, moved
from derivations.search.refute.numbers import cost, simpler
from derivations.search.refute.trials import PRECISIONS, Trial, attempt

#: The cost of an irrational value, on top of that of its distance along its ray.
IRRATIONAL = 40
MAX_TRIALS = 500


def _costs(chart: Chart, trial: Trial) -> list[float]:
    values = (trial.at(axis.unknown) for axis in chart.axes)
    return [
        IRRATIONAL + cost(distance) if isinstance(value, arb) else cost(nearby(value))
        for value, (_, distance) in zip(values, trial.position, strict=True)
    ]


def clumsiness(chart: Chart, trial: Trial) -> float:
    """The cost of the trial's most awkward value."""
    return max(_costs(chart, trial), default=0)


def _frozen(chart: Chart, trial: Trial) -> Position:
    """The same point, with each free rational value no longer following the earlier ones."""
    return tuple(
        place
        if axis.solved or isinstance(trial.at(axis.unknown), arb)
        else (LINE, nearby(trial.at(axis.unknown)))
        for axis, place in zip(chart.axes, trial.position, strict=True)
    )


def _moves(chart: Chart, trial: Trial, k: int) -> Iterator[Position]:
    """Positions with a simpler k-th value. The later values follow it along their rays, or stay."""
    axis, (ray, distance), limit = chart.axes[k], trial.position[k], _costs(chart, trial)[k]
    try:
        value = nearby(trial.at(axis.unknown))
    except OverflowError:
        return
    places = [(LINE, v) for v in simpler(value) if cost(v) < limit and (v.denominator == 1 or not axis.whole)]
    if distance and distance != value and limit > cost(Fraction(1, 10)):
        places += [(ray, d) for d in simpler(distance) if cost(d) < cost(distance)]
    frozen = _frozen(chart, trial)
    for place in places:
        yield moved(trial.position, k, *place)
        if any(r.start.free or r.direction.free for r, _ in trial.position[k + 1 :]):
            yield moved(frozen, k, *place)


def _rescaled(chart: Chart, trial: Trial) -> Iterator[Position]:
    """Positions with all values but the probabilities scaled alike, as a homogeneous claim allows."""
    frozen = _frozen(chart, trial)
    fixed = chart.unfolding.weights
    sizes = {
        k: value
        for k, (axis, (ray, value)) in enumerate(zip(chart.axes, frozen, strict=True))
        if ray is LINE and value and axis.unknown not in fixed and not axis.whole
    }
    for unit in sorted(set(map(abs, sizes.values())) - {1}) if len(sizes) > 1 else ():
        yield tuple((LINE, sizes[k] / unit) if k in sizes else place for k, place in enumerate(frozen))


def shrink(chart: Chart, trial: Trial) -> list[Trial]:
    """Ever simpler trials at which the claim fails, after this one."""
    found, seen = [trial], {trial.position}
    free = [k for k, axis in enumerate(chart.axes) if not axis.solved]
    most = MAX_TRIALS // 10 if chart.unfolding.is_estimated else MAX_TRIALS
    for _ in range(6):
        before = len(found)
        for k in (None, *free):
            best = sum(_costs(chart, found[-1]))
            for position in _rescaled(chart, found[-1]) if k is None else _moves(chart, found[-1], k):
                if position in seen or len(seen) > most:
                    continue
                seen.add(position)
                new = attempt(chart, position, PRECISIONS if best > 15 else PRECISIONS[:2])
                if new.fails and new.at.unsure <= found[-1].at.unsure and sum(_costs(chart, new)) < best:
                    found.append(new)
                    break
        if len(found) == before:
            break
    return found[1:]
