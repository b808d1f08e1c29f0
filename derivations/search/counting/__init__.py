"""Finite sets, sums over them, factorials and rounding."""

from derivations.search.strategy import Strategy

STRATEGIES: tuple[Strategy, ...] = ()
