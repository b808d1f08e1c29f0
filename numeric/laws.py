"""A user's distribution, whether it is a name, a `scipy.stats` object or a sampler, behind one interface."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator, default_rng

from numeric.distributions import DISTRIBUTIONS
from numeric.functions import Floats

Sampler: TypeAlias = Callable[[Generator, int], Any]
#: For each probability p, the values that leave at most p below and at most p above.
Quantiles: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]

WHOLE_LINE = (-np.inf, np.inf)
#: The columns that a built-in family of labelled points draws, with their ranges.
LABELLED = {"x1": WHOLE_LINE, "x2": WHOLE_LINE, "eta": (0.0, 1.0), "y": (-1.0, 1.0)}
_TRIAL = 500
_MOST_ATOMS = 10_000  # To find a quantile, SciPy may add up every atom before it.


@dataclass(frozen=True)
class Law:
    """A way to draw, with what is known of the range without drawing."""

    name: str
    sampler: Sampler
    support: tuple[float, float] = WHOLE_LINE
    quantiles: Quantiles | None = None

    def parts(self, rng: Generator, size: int) -> list[Floats]:
        """The arrays that the sampler returns, each with `size` rows of finite numbers."""
        try:
            drawn = self.sampler(rng, size)
        except Exception as error:
            call = "when asked for draws, as in sampler(rng, size)"
            raise ValueError(f"{self.name} raised {type(error).__name__} {call}: {error}") from error
        parts = [numbers(part, self.name) for part in (drawn if isinstance(drawn, tuple) else (drawn,))]
        if not parts or any(part.ndim not in (1, 2) or len(part) != size or not part.size for part in parts):
            shapes = ", ".join(str(part.shape) for part in parts)
            raise ValueError(
                f"{self.name} was asked for {size} draws but returned the shape {shapes or '()'}: "
                "return an array with a row for each draw, or a tuple of such arrays"
            )
        if not all(np.isfinite(part).all() for part in parts):
            raise ValueError(f"{self.name} returned NaN or an infinity")
        return parts

    def columns(self, rng: Generator, size: int) -> Floats:
        """The same as one table, with a column for each coordinate."""
        return np.column_stack(self.parts(rng, size))


def numbers(values: object, source: str) -> Floats:
    """A copy in floats of what a user's function returned."""
    try:
        array = np.array(values)
    except ValueError:
        raise ValueError(f"{source} returned rows of unequal lengths") from None
    if array.dtype.kind not in "biuf":
        what = array.dtype.name if isinstance(values, np.ndarray) else type(values).__name__
        raise ValueError(f"{source} must return real numbers, not {what}")
    return array.astype(float)


def _normal_quantiles(p: Floats) -> tuple[Floats, Floats]:
    low = np.vectorize(NormalDist().inv_cdf)(p)
    return low, -low


_NAMED: Mapping[str, tuple[Sampler, tuple[float, float], Quantiles | None]] = {
    "normal": (lambda rng, size: rng.normal(size=size), WHOLE_LINE, _normal_quantiles),
    "uniform": (lambda rng, size: rng.random(size), (0.0, 1.0), lambda p: (p, 1 - p)),
    "exponential": (lambda rng, size: rng.exponential(size=size), (0.0, np.inf), lambda p: (p, -np.log(p))),
    "rademacher": (lambda rng, size: rng.choice((-1.0, 1.0), size), (-1.0, 1.0), None),
}


def is_labelled(distribution: object) -> bool:
    """Whether this names a built-in family of labelled points."""
    return isinstance(distribution, str) and distribution in DISTRIBUTIONS


def read_law(distribution: Any, seed: int) -> Law:
    """Raises ValueError or TypeError if it is no distribution, or if its draws could not be trusted."""
    if is_labelled(distribution):
        member = DISTRIBUTIONS[distribution](default_rng(seed))
        return Law(f"the {distribution!r} family", member)
    if isinstance(distribution, str):
        if distribution not in _NAMED:
            known = ", ".join(map(repr, [*_NAMED, *DISTRIBUTIONS]))
            raise ValueError(f"there is no built-in family {distribution!r}: the families are {known}")
        return Law(f"the {distribution} distribution", *_NAMED[distribution])
    if hasattr(distribution, "rvs") or (hasattr(distribution, "sample") and hasattr(distribution, "iccdf")):
        return _from_scipy(distribution)
    if not callable(distribution):
        raise TypeError(
            "a distribution is the name of a built-in family, a scipy.stats distribution or a "
            f"sampler(rng, size), not {type(distribution).__name__}"
        )
    name = getattr(distribution, "__name__", "")
    return _tried(Law(f"the sampler {name}" if name.isidentifier() else "the sampler", distribution))


def _from_scipy(source: Any) -> Law:
    classic = hasattr(source, "rvs")

    def draw(rng: Generator, size: int) -> Any:
        # A multivariate distribution drops the first axis of a single draw.
        count = max(size, 2)
        return (source.rvs(size=count, random_state=rng) if classic else source.sample(count, rng=rng))[:size]

    def quantiles(p: Floats) -> tuple[Floats, Floats]:
        below, above = (source.ppf, source.isf) if classic else (source.icdf, source.iccdf)
        # A classic law has a density or a mass function. One of the newer kind may have both.
        discrete = hasattr(source, "pmf") and (classic or bool(source.pmf(source.median()) > 0))
        return -_follow(lambda q: -below(q), p, discrete), _follow(above, p, discrete)

    family = getattr(getattr(source, "dist", source), "name", None) or type(source).__name__
    law = _tried(Law(f"the {family.removesuffix('_frozen')} distribution", draw))
    if not hasattr(source, "support") or np.ndim(source.support()[0]):
        return law
    low, high = source.support()
    return Law(law.name, draw, (float(low), float(high)), quantiles)


def _follow(quantile: Callable[[float], Any], chances: Floats, discrete: bool) -> Floats:
    """Upper quantiles as far out as SciPy can be believed, and infinity from there on."""
    found: list[float] = []
    with warnings.catch_warnings(action="ignore"):
        for p in chances:
            try:
                value = float(quantile(p))
            except (ArithmeticError, RuntimeError, ValueError):  # Its root finder gave up.
                break
            if not np.isfinite(value) or (found and not discrete and value <= found[-1]):
                break
            found.append(value)
            if discrete and value - found[0] > _MOST_ATOMS:
                break
    # Once 1 - p rounds to 1, the quantiles stand still, which would pass for the end of the tail.
    while len(found) > 1 and found[-1] == found[-2]:
        found.pop()
    return np.array(found + [np.inf] * (len(chances) - len(found)))


def _tried(law: Law) -> Law:
    """Refuse a sampler that a seed does not govern, or that gives the same draws again."""
    rng = default_rng(0)
    first, second, again = (law.columns(source, _TRIAL) for source in (rng, rng, default_rng(0)))
    if not np.array_equal(first, again):
        raise ValueError(
            f"{law.name} gave different draws for the same seed, so that no check could be repeated: "
            "take all randomness from its argument rng"
        )
    # A column that is nearly constant can repeat by chance.
    varied = (first != np.median(first, axis=0)).sum(axis=0) >= 20
    if first.shape == second.shape and (varied & (first == second).all(axis=0)).any():
        raise ValueError(
            f"{law.name} gave the same values twice, so its draws are not independent: "
            "draw every column from its argument rng, and set no seed inside it"
        )
    return law
