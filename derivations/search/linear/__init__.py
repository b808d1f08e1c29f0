"""Vectors and matrices."""

from derivations.search.linear import (
    comparisons,
    determinants,
    entries,
    families,
    holder,
    matrices,
    recurrences,
)
from derivations.search.strategy import Strategy

_SIZES = ("inner", "trace", "norm", "pnorm", "maxnorm", *matrices.SPECTRAL)

STRATEGIES: tuple[Strategy, ...] = (
    Strategy(comparisons.compare, _SIZES, repeats=True),
    Strategy(recurrences.by_induction, ("inner", "norm"), outermost=True),
    Strategy(families.orthogonal, ["inner"]),
    Strategy(families.folded, ("sums", "inner", "norm", "trace", "equal"), repeats=True),
    Strategy(matrices.equation, ["equal"], repeats=True),
    Strategy(matrices.invertible, ["invertible"]),
    Strategy(matrices.definite, ("psd", "pd")),
    Strategy(families.bounded, ("norm", "opnorm")),
    Strategy(matrices.spectrum, (*matrices.SPECTRAL, "maxnorm"), repeats=True),
    Strategy(matrices.updated, ["inverse"], repeats=True),
    Strategy(determinants.by_determinants, ["det"]),
    Strategy(families.opened, ["sums"]),
    Strategy(entries.by_unit_vectors, ["at"]),
    Strategy(entries.by_entries, entries.ENTRYWISE),
    Strategy(holder.by_holder, ["sum"]),
)
