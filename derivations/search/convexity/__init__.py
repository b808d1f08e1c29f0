"""Convex and smooth functions, their gradients and their minimisers."""

from derivations.search.strategy import Strategy

STRATEGIES: tuple[Strategy, ...] = ()
