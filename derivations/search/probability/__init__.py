"""Independence, conditioning and named laws."""

from derivations.search.strategy import Strategy

STRATEGIES: tuple[Strategy, ...] = ()
