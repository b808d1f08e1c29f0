"""Independent standard Gaussian and uniform variables, as the nodes of a fine and a coarse rule."""

from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss

from numeric.meanings.values import Numbers, OutOfReach

_MOST_SOURCES, _MOST_NODES, _MANY_NODES = 7, 2_000, 60


class Sources(NamedTuple):
    #: A row for each node and a column for each source; and each node's weight in the two rules.
    nodes: Numbers
    weights: Numbers
    #: About how much a jump in one source can put a probability out.
    mesh: float


def _rule(law: str, count: int, reach: float) -> tuple[Numbers, Numbers]:
    """Gauss's rule; or, with many nodes, an even one, which does better at jumps."""
    if count < _MANY_NODES:
        nodes, weights = hermegauss(count) if law == "gaussian" else leggauss(count)
        nodes = nodes if law == "gaussian" else (nodes + 1) / 2
    elif law == "gaussian":
        nodes = np.linspace(-reach, reach, count - count % 2)
        weights = np.exp(-(nodes**2) / 2)
    else:
        t = (np.arange(count) + 0.5) / count  # The nodes crowd to the ends, where there may be a pole.
        nodes, weights = t**4 * (35 - 84 * t + 70 * t**2 - 20 * t**3), (t * (1 - t)) ** 3
        nodes = np.minimum(nodes, 1 - 1e-15)
    return nodes, weights / weights.sum()


@lru_cache(maxsize=32)
def sources(laws: tuple[str, ...], most: int) -> Sources:
    """The product rules with about `most` nodes."""
    if not laws:
        return Sources(np.zeros((1, 0)), np.ones((1, 1)), 0.0)
    if len(laws) > _MOST_SOURCES:
        raise OutOfReach("there are too many continuous random variables")
    count = max(4, min(_MOST_NODES, int(most ** (1 / len(laws)))))
    fine = [_rule(law, count, 12 if count > 500 else 9) for law in laws]
    coarse = [_rule(law, count * 3 // 4, 10 if count > 500 else 8) for law in laws]
    nodes = [
        np.stack(np.meshgrid(*(x for x, _ in r), indexing="ij"), -1).reshape(-1, len(laws))
        for r in (fine, coarse)
    ]
    a, b = (reduce(np.multiply.outer, (w for _, w in rules)).ravel() for rules in (fine, coarse))
    weights = np.stack([np.concatenate([a, 0 * b]), np.concatenate([0 * a, b])], axis=1)
    # A Gaussian's heaviest nodes lie only where a jump also gives a large deviation.
    mesh = max(
        float(w.max()) / (2 if law == "gaussian" else 1) for law, (_, w) in zip(laws, fine, strict=True)
    )
    return Sources(np.concatenate(nodes), weights, mesh)
