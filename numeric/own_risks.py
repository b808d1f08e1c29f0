"""A formula for a risk, against errors counted on draws from one distribution.

The formula may hold for this distribution alone, so the noise of drawing x counts as well as the labels'.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from numeric.concentration import FALSE_ALARM, hoeffding
from numeric.definitions import predict
from numeric.distributions import DIMENSION, Sample, draw_labels
from numeric.functions import Floats, Formula, Vectorised, vectorise
from numeric.hypotheses import HYPOTHESES, Hypothesis
from numeric.laws import Law, is_labelled, numbers, read_law
from numeric.means import PILOT, SAMPLES, Floor, estimate, repeat, show
from numeric.outcome import CrossCheck
from numeric.relations import ROUNDING, Relation, require_relation
from numeric.risks import _COUNTS, Quantity
from numeric.settings import chunks, require_choice, require_sampling

_USEFUL = 0.1  # The widest interval for a difference of risks that can still count as agreement.


def check_risk_on(
    distribution: object,
    integrand: Formula,
    relation: Relation,
    quantity: Quantity,
    *,
    eta: Callable[[Floats], Any] | None = None,
    score: Callable[[Floats], Any] | None = None,
    samples: int = SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that E[integrand(eta, h)] `relation` the quantity, for this distribution and h = score(x).

    The distribution is the name of a built-in family, a `scipy.stats` distribution of x, or a
    `sampler(rng, size)` that returns x or the pair (x, y). `eta(x)` is P(y = +1 | x). With no `score`, one of
    each built-in family of scores is tried.
    """
    require_relation(relation)
    require_choice("quantity", quantity, _COUNTS)
    require_sampling(samples, seed)
    source = _Source(read_law(distribution, seed), is_labelled(distribution), eta)
    if source.built_in and eta is not None:
        raise ValueError(f"{source.law.name} has its own eta")
    rng = np.random.default_rng([seed, 1])
    claimed = vectorise(integrand, ("eta", "h"))
    if not source.built_in and eta is None:
        grid = _on_a_grid(claimed)
        needs = {
            f"the quantity {quantity!r} needs": quantity != "risk",
            "without score=, the built-in scores need": score is None,
            "the formula needs": not all(np.array_equal(row, grid[0], equal_nan=True) for row in grid),
        }
        if who := next(filter(needs.get, needs), None):
            raise ValueError(f"{who} eta=, the probability of y = +1 as a function of x")
        known, claimed = claimed, vectorise(lambda _, h: known(np.array(0.5), h), ("eta", "h"))
    scores = _scores(score, rng)
    comparison = _Comparison(source, claimed, relation, quantity, samples, FALSE_ALARM / len(scores))
    method = f"errors counted on draws from {source.law.name}"
    checks: list[CrossCheck] = []
    for name, hypothesis in scores.items():
        with np.errstate(all="ignore"):
            agrees, detail = comparison.run(hypothesis, rng)
        detail = f"with the {name!r} score, {detail}" if name else detail
        if agrees is False:
            return CrossCheck(
                False, samples * (len(checks) + 1), method, f"{detail}; {repeat(samples, seed)}"
            )
        checks.append(CrossCheck(agrees, samples, method, detail))
    shown = next((check for check in checks if not check), checks[0])
    return CrossCheck(shown.agrees, samples * len(checks), method, shown.detail)


def _scores(score: Callable[[Floats], Any] | None, rng: Generator) -> Mapping[str, Hypothesis]:
    if score is not None:
        return {"": lambda x, eta: _call("score", score, x)}

    def on_any_features(hypothesis: Hypothesis) -> Hypothesis:
        return lambda x, eta: hypothesis(np.tile(x.reshape(len(x), -1), DIMENSION)[:, :DIMENSION], eta)

    return {name: on_any_features(choose(rng)) for name, choose in HYPOTHESES.items()}


def _call(name: str, function: Callable[[Floats], Any], x: Floats) -> Floats:
    try:
        returned = function(x.copy())
    except Exception as error:
        raise ValueError(
            f"{name} raised {type(error).__name__} on an x of shape {x.shape}: {error}"
        ) from error
    values = numbers(returned, name)
    if values.shape not in ((), (len(x),), (len(x), 1)):
        raise ValueError(f"{name} must give a number for each row of x: it maps {x.shape} to {values.shape}")
    if np.isnan(values).any():
        raise ValueError(f"{name} returned NaN")
    return np.broadcast_to(values.reshape(-1), len(x))


@dataclass(frozen=True)
class _Source:
    law: Law
    built_in: bool
    eta: Callable[[Floats], Any] | None

    def draw(self, rng: Generator, size: int) -> Sample:
        """Labelled points. An eta that is not known is NaN."""
        x, *rest = self.law.parts(rng, size)
        if self.built_in:
            return Sample(x, *rest)
        if len(rest) > 1 or (rest and rest[0].ndim != 1):
            raise ValueError(f"{self.law.name} must return x, or the pair (x, y) with one label for each row")
        if rest and not np.isin(rest[0], (-1, 1)).all():
            raise ValueError(f"{self.law.name} must give the labels -1 and +1: for 0 and 1, return 2 * y - 1")
        if self.eta is None:
            if not rest:
                raise ValueError(
                    f"{self.law.name} draws no labels: give eta=, the probability of y = +1 at x"
                )
            return Sample(x, np.full(size, np.nan), rest[0])
        eta = _call("eta", self.eta, x)
        if (outside := (eta < 0) | (eta > 1)).any():
            raise ValueError(f"eta must lie in [0, 1], but it returned {eta[outside][0]:.6g}")
        return Sample(x, eta, rest[0] if rest else draw_labels(rng, eta))


@dataclass(frozen=True)
class _Comparison:
    source: _Source
    claimed: Vectorised
    relation: Relation
    quantity: Quantity
    samples: int
    risk: float

    def run(self, score: Hypothesis, rng: Generator) -> tuple[bool | None, str]:
        totals, surprises, seen = np.zeros(2), np.zeros(3), [math.inf, -math.inf]

        def differences(sizes: Iterator[int], tally: bool) -> Iterator[tuple[Floats, Floats]]:
            for size in sizes:
                x, eta, y = self.source.draw(rng, size)
                h = score(x, eta)
                values, counted = self.claimed(eta, h), _COUNTS[self.quantity](eta, h, y)
                seen[:] = np.minimum(seen[0], values.min()), np.maximum(seen[1], values.max())
                if tally:
                    totals[:] += values.sum(), counted.sum()
                    surprises[:] += np.stack([np.ones(size), predict(eta - 0.5), predict(h)]) @ (
                        (y > 0) - eta
                    )
                yield values - counted, values - counted

        least, most = _range(self.claimed)
        floors = Floor.at(least - 1), Floor.at(-most - (self.quantity == "excess_risk"))
        pilot = next(differences(iter([PILOT]), False))
        gap = estimate(pilot, differences(chunks(self.samples), True), floors, self.samples, self.risk)
        if not np.isfinite(seen).all():
            return None, "the formula is undefined or infinite at some draws"
        if (np.abs(surprises) / self.samples > hoeffding(self.samples, self.samples, 3)).any():
            return None, "the sampler's labels do not follow eta"
        low = gap.low if seen[0] >= least else -math.inf
        high = gap.high if seen[1] <= most else math.inf
        formula, counted = totals / self.samples
        name = self.quantity.replace("_", " ").replace("bayes", "Bayes")
        detail = (
            f"the formula averages {formula:.4g} and the counted {name} is {counted:.4g}: "
            f"the true difference is {show(low, high)}"
        )
        above, below = low > ROUNDING, high < -ROUNDING
        if (above and self.relation != ">=") or (below and self.relation != "<="):
            return False, detail
        if above or below or high - low <= _USEFUL:
            return True, detail
        bounded = math.isfinite(high - low)
        return None, f"{detail}, and {'these samples are too few' if bounded else 'the formula is unbounded'}"


def _on_a_grid(claimed: Vectorised) -> Floats:
    """The formula at scores of every size, with a row for each eta."""
    small = 10.0 ** -np.array([3, 6, 9, 12, 15, 30, 100, 300.0])
    etas = np.concatenate([np.linspace(0, 1, 41), small, 1 - small, 0.5 + small, 0.5 - small])
    sizes = np.concatenate([np.linspace(0, 10, 101), np.geomspace(10, 1e6, 50), small, 1 / small])
    eta, h = np.meshgrid(etas, np.concatenate([sizes, -sizes]), indexing="ij")
    return claimed(eta.ravel(), h.ravel()).reshape(h.shape)


def _range(claimed: Vectorised) -> tuple[float, float]:
    """Bounds on the formula, with room to spare for what lies between the points of the grid."""
    values = _on_a_grid(claimed)
    if np.isnan(values).all():
        return -math.inf, math.inf
    least, most = float(np.nanmin(values)), float(np.nanmax(values))
    room = min(1.0, most - least) / 10 if math.isfinite(most - least) else 0.1
    return (least - room if least > -1e9 else -math.inf), (most + room if most < 1e9 else math.inf)
