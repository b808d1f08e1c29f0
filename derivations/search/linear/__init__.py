"""Vectors and matrices."""

from derivations.search.linear import comparisons, entries, families, matrices
from derivations.search.strategy import Strategy

STRATEGIES: tuple[Strategy, ...] = (
    Strategy(matrices.equation, ("equal",), repeats=True),
    Strategy(matrices.invertible, ("invertible",)),
    Strategy(matrices.definite, ("psd", "pd")),
    Strategy(
        comparisons.compare, ("inner", "trace", "norm", "pnorm", "maxnorm", *matrices.SPECTRAL), repeats=True
    ),
    Strategy(matrices.spectrum, matrices.SPECTRAL, repeats=True),
    Strategy(families.folded, ("sums", "inner", "norm", "trace"), repeats=True),
    Strategy(families.bounded, ["sums"]),
    Strategy(families.opened, ["sums"]),
    Strategy(entries.by_entries, entries.ENTRYWISE),
)
