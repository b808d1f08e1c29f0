"""Vectors and matrices."""

from derivations.search.strategy import Strategy

STRATEGIES: tuple[Strategy, ...] = ()
