"""Lipschitz constants, against the steepest chord that a search can find."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from numeric.domains import Domain, contains, describe, ends, spread
from numeric.functions import Floats, Formula, vectorise
from numeric.outcome import CrossCheck
from numeric.settings import DEFAULT_SAMPLES, chunks, require_sampling

_METHOD = "steepest chord, by sampling and then zooming in"
_SETTINGS = 5  # Values tried for the parameters.
_NOISE = 1e-13  # The relative error allowed in an argument or a value.
_SLACK = 0.01  # A least constant must be approached this closely.
_UNBOUNDED = 1e9  # A chord this steep stands for "steeper than any constant".
_GROWTH = 1.5  # So does this much growth from the square root of the range searched to all of it.


@dataclass(frozen=True, order=True)
class _Chord:
    slope: float  # Less all that rounding could have added.
    a: float
    b: float


def check_lipschitz(
    function: Formula,
    constant: Formula,
    *,
    least: bool = True,
    on: Domain = "real",
    parameters: Mapping[str, Domain] | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that function(x, *parameters) is constant(*parameters)-Lipschitz in x and, if `least`, no less.

    A constant of `math.inf` claims that no constant works.
    """
    require_sampling(samples, seed)
    parameters = parameters or {}
    f, claimed = vectorise(function, (None, *parameters)), vectorise(constant, tuple(parameters))
    rng = np.random.default_rng(seed)
    settings = _SETTINGS if parameters else 1
    columns = [spread(rng, domain, settings) for domain in parameters.values()]

    def check(index: int) -> CrossCheck:
        values = [column[index] for column in columns]
        place = f" with {describe(parameters, columns, index)}" if parameters else ""
        bound = float(claimed(*values))
        if not bound >= 0:
            raise ValueError(f"constant={bound}{place} must not be negative or undefined")
        grids = _grids(rng, on, math.ceil(samples / settings))
        return _judge(lambda x: f(x, *values), bound, least, grids, place)

    checks = [check(index) for index in range(settings)]
    combined = CrossCheck.combine(checks)
    example = next(part for part in checks if part.agrees is combined.agrees)
    return CrossCheck(combined.agrees, combined.samples, _METHOD, example.detail)


def _judge(
    f: Callable[[Floats], Floats], bound: float, least: bool, grids: Iterator[Floats], place: str
) -> CrossCheck:
    used, best, modest, central = 0, _Chord(-math.inf, math.nan, math.nan), 0.0, 0.0
    for x in grids:
        values = f(x)
        x, values = x[np.isfinite(values)], values[np.isfinite(values)]
        if len(x) > 1:
            used += len(x)
            slopes = _slopes(x, values)
            best = max(best, _zoom(f, _steepest(x, slopes)))
            modest = max(modest, slopes[(np.abs(x[1:]) < 1e6) & (np.diff(x) > 1e-6)].max(initial=0))
            nearer = (np.abs(x[1:]) < 1 + np.abs(x).clip(1)[[0, -1]].min() ** 0.5) & (np.diff(x) > 1e-6)
            central = max(central, slopes[nearer].max(initial=0))
    if not used:
        return CrossCheck(None, 0, _METHOD, f"the function is undefined at the sampled points{place}")
    seen = f"slope {max(best.slope, 0):.6g} between {best.a:.9g} and {best.b:.9g}{place}"
    if best.slope > bound * (1 + 1e-9):
        return CrossCheck(False, used, _METHOD, f"{bound:.6g} is too small: there is a chord of {seen}")
    if not least or max(best.slope, 0) >= (_UNBOUNDED if math.isinf(bound) else bound * (1 - _SLACK)):
        return CrossCheck(True, used, _METHOD, f"the steepest chord has {seen}")
    if math.isinf(bound) and best.slope > _GROWTH * central > 0:
        return CrossCheck(True, used, _METHOD, f"chords steepen as far as the search goes: {seen}")
    if best.slope > modest * (1 + _SLACK):
        return CrossCheck(None, used, _METHOD, f"chords still steepen at the limits of the search: {seen}")
    return CrossCheck(False, used, _METHOD, f"{bound:.6g} is not the least: the steepest chord has {seen}")


def _grids(rng: Generator, on: Domain, samples: int) -> Iterator[Floats]:
    """Sorted points. Each chunk holds a fixed grid as well, so that no seed or sample size misses a slope."""
    low, high = ends(on)
    scales = np.geomspace(1e-12, 1e12, 481)
    fixed = np.concatenate([-scales, [0.0, low, high], scales, np.arange(-10, 10, 1 / 16)])
    if math.isfinite(high - low):
        fixed = np.concatenate([fixed, np.linspace(low, high, 257)])
    fixed = fixed[np.isfinite(fixed) & contains(on, fixed)]
    return (np.unique(np.concatenate([fixed, spread(rng, on, size)])) for size in chunks(samples, 2_000))


def _slopes(x: Floats, values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        reach = np.abs(x[1:]) + np.abs(x[:-1])
        rise = np.abs(np.diff(values)) - _NOISE * (1 + reach + np.abs(values[1:]) + np.abs(values[:-1]))
        return np.asarray(np.nan_to_num(rise / (np.diff(x) + _NOISE * reach), nan=-np.inf))


def _steepest(x: Floats, slopes: Floats) -> _Chord:
    i = int(slopes.argmax())
    return _Chord(float(slopes[i]), float(x[i]), float(x[i + 1]))


def _zoom(f: Callable[[Floats], Floats], chord: _Chord) -> _Chord:
    """Some part of a chord is at least as steep as the whole: subdivide while that gains anything."""
    for _ in range(12):
        x = np.linspace(chord.a, chord.b, 33)
        part = _steepest(x, _slopes(x, f(x)))
        if part.slope <= chord.slope:
            break
        chord = part
    return chord
