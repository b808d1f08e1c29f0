"""Local minimisation of the claim's slack in floats, from many starting points at once."""

from collections.abc import Iterator

import numpy as np

from derivations.search.refute.charts import Position
from derivations.search.refute.clouds import Cloud, draw
from derivations.search.refute.floats import Array

WALKERS, TRIES = 48, 10


class Descent:
    """Walkers that each try a few random steps a round, and take the best.

    Steps scale distances along rays, so they keep ties and can close in on an endpoint. Some walkers
    hold one coordinate still, which keeps them from sliding into a tangency where the claim is true.
    """

    def __init__(self, cloud: Cloud, rng: np.random.Generator) -> None:
        self._chart, self._rng = cloud.chart, rng
        self._free = [k for k, axis in enumerate(cloud.chart.axes) if not axis.solved]
        self._yardsticks = np.arange(WALKERS) % 3
        # Half start at the best of a share of the cloud, and half at the best of a mere handful.
        shares = rng.permutation(cloud.count)[: cloud.count // WALKERS * WALKERS].reshape(WALKERS, -1)
        yardsticks = np.zeros(cloud.count, int)
        yardsticks[shares] = self._yardsticks[:, None]
        slack = cloud.slack(yardsticks)[shares]
        picks = np.where(np.arange(WALKERS) % 2, slack.argmin(axis=1), (slack < 2).argmax(axis=1))
        columns = shares[np.arange(WALKERS), picks]
        self._slack = slack[np.arange(WALKERS), picks]
        self._rays, self._distances = cloud.rays[:, columns], cloud.distances[:, columns]
        self._reach = np.full(WALKERS, 0.5)
        self._drift = np.zeros_like(self._distances)
        self._moving = np.ones(self._distances.shape, bool)
        if len(self._free) > 1:
            held = np.arange(WALKERS * 2 // 3, WALKERS)
            self._moving[rng.choice(self._free, held.size), held] = False

    def step(self) -> Cloud:
        """Go one round, and return the positions that were tried."""
        rng, shape = self._rng, (len(self._chart.axes), WALKERS, TRIES)
        reach = self._reach[:, None] * np.exp(1.2 * rng.standard_normal(shape[1:]))
        steps = reach * rng.standard_normal(shape)
        steps[..., 5:] *= rng.random((*shape[:2], TRIES - 5)) < 0.5
        steps[..., 0], steps[..., 1] = 2 * self._drift, self._drift + 0.3 * steps[..., 1]
        steps *= self._moving[..., None]
        rays = np.repeat(self._rays[..., None], TRIES, axis=2)
        distances = self._distances[..., None] * np.exp(steps)
        self._jump(rays, distances)
        cloud = Cloud(self._chart, rays.reshape(shape[0], -1), distances.reshape(shape[0], -1))
        slack = cloud.slack(np.repeat(self._yardsticks, TRIES)).reshape(shape[1:])
        everyone, best = np.arange(WALKERS), slack.argmin(axis=1)
        better = slack[everyone, best] < self._slack
        self._slack = np.minimum(self._slack, slack[everyone, best])
        self._rays = np.where(better, rays[:, everyone, best], self._rays)
        self._distances = np.where(better, distances[:, everyone, best], self._distances)
        self._drift = 0.6 * self._drift + 0.5 * better * steps[:, everyone, best]
        self._reach = np.where(better, np.sqrt(self._reach * reach[everyone, best]), 0.5 * self._reach)
        self._reach = np.where(better & (best == TRIES - 1), 0.3, np.minimum(self._reach, 3))
        return cloud

    def _jump(self, rays: Array, distances: Array) -> None:
        """Make each walker's last try a fresh draw of one coordinate."""
        chosen = self._rng.integers(len(self._chart.axes), size=WALKERS)
        for k, axis in enumerate(self._chart.axes):
            mine = (chosen == k) & self._moving[k]
            rays[k, mine, -1], distances[k, mine, -1] = draw(axis, self._rng, int(mine.sum()))

    def failures(self, rounds: int) -> Iterator[Position]:
        """Go so many rounds, and propose positions at which the claim fails by more than rounding."""
        for _ in range(rounds):
            self.step()
            if self._slack.min() < 0:
                # The deeper the failure, the more room there is to round it.
                for _ in range(10):
                    self.step()
                cloud = Cloud(self._chart, self._rays, self._distances)
                yield from cloud.simplest(self._slack < 0, 3)
                yield cloud.position(int(cloud.slack(np.ones(WALKERS)).argmin()))
                return

    def lowest(self, count: int) -> list[Position]:
        """Where the walkers have got to: the lowest of those places that differ."""
        cloud = Cloud(self._chart, self._rays, self._distances)
        slack = cloud.slack(np.ones(WALKERS))
        distinct: dict[tuple[str, ...], int] = {}
        for column in np.argsort(slack, kind="stable"):
            values = cloud.values[:, column]
            if slack[column] < 2 and np.all((values == 0) | (abs(np.log10(abs(values))) < 3)):
                distinct.setdefault(tuple(f"{value:.2g}" for value in values), column)
        return [cloud.position(column) for column in list(distinct.values())[:count]]
