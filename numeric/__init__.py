"""An independent numerical witness for results in learning theory.

Each check is handed the result under test, works out the other side from the definitions and returns a
`CrossCheck`. Names are imported on first use, so `import numeric` alone does not load NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numeric import definitions
    from numeric.calibration import check_calibration, check_minimiser
    from numeric.claims.counterexample import check_counterexample
    from numeric.claims.sampled import check_claim
    from numeric.lipschitz import check_lipschitz
    from numeric.margins import check_empirical_margin_loss
    from numeric.outcome import CrossCheck
    from numeric.pointwise import check_pieces, check_pointwise
    from numeric.properties import check_property
    from numeric.risks import check_bayes_optimal, check_refutation, check_risk
    from numeric.settings import DEFAULT_SAMPLES

__all__ = [
    "DEFAULT_SAMPLES",
    "CrossCheck",
    "check_bayes_optimal",
    "check_calibration",
    "check_claim",
    "check_counterexample",
    "check_empirical_margin_loss",
    "check_lipschitz",
    "check_minimiser",
    "check_pieces",
    "check_pointwise",
    "check_property",
    "check_refutation",
    "check_risk",
    "definitions",
]

_HOMES = {
    "DEFAULT_SAMPLES": "settings",
    "CrossCheck": "outcome",
    "check_bayes_optimal": "risks",
    "check_calibration": "calibration",
    "check_claim": "claims.sampled",
    "check_counterexample": "claims.counterexample",
    "check_empirical_margin_loss": "margins",
    "check_lipschitz": "lipschitz",
    "check_minimiser": "calibration",
    "check_pieces": "pointwise",
    "check_pointwise": "pointwise",
    "check_property": "properties",
    "check_refutation": "risks",
    "check_risk": "risks",
}

if not TYPE_CHECKING:  # Hidden from type checkers, which would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f"numeric.{_HOMES[name]}"), name)
        if name in __all__:
            return import_module(f"numeric.{name}")
        raise AttributeError(f"module 'numeric' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
