"""Derivatives, integrals, series and limits."""

from derivations.search.strategy import Strategy

STRATEGIES: tuple[Strategy, ...] = ()
