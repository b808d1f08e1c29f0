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
    from numeric.claims.distributed import check_claim_on
    from numeric.claims.sampled import check_claim
    from numeric.complexity import check_contraction, check_label_absorption, check_linear_class, check_slack
    from numeric.coverage import check_coverage
    from numeric.excess_risks import check_calibration_theorem, check_conditional_risk, check_psi_bound
    from numeric.lipschitz import check_lipschitz
    from numeric.margins import check_empirical_margin_loss
    from numeric.outcome import CrossCheck
    from numeric.own_risks import check_risk_on
    from numeric.pointwise import check_pieces, check_pointwise
    from numeric.properties import check_property
    from numeric.rademacher import Average, rademacher_finite, rademacher_kernel, rademacher_linear
    from numeric.risks import check_bayes_optimal, check_refutation, check_risk
    from numeric.settings import DEFAULT_SAMPLES
    from numeric.surrogate_risks import check_margin_risk, check_surrogate_bound, check_surrogate_risk
    from numeric.transforms import check_excess_bound, check_transform

__all__ = [
    "DEFAULT_SAMPLES",
    "Average",
    "CrossCheck",
    "check_bayes_optimal",
    "check_calibration",
    "check_calibration_theorem",
    "check_claim",
    "check_claim_on",
    "check_conditional_risk",
    "check_contraction",
    "check_counterexample",
    "check_coverage",
    "check_empirical_margin_loss",
    "check_excess_bound",
    "check_label_absorption",
    "check_linear_class",
    "check_lipschitz",
    "check_margin_risk",
    "check_minimiser",
    "check_pieces",
    "check_pointwise",
    "check_property",
    "check_psi_bound",
    "check_refutation",
    "check_risk",
    "check_risk_on",
    "check_slack",
    "check_surrogate_bound",
    "check_surrogate_risk",
    "check_transform",
    "definitions",
    "rademacher_finite",
    "rademacher_kernel",
    "rademacher_linear",
]

_HOMES = {
    "Average": "rademacher",
    "CrossCheck": "outcome",
    "DEFAULT_SAMPLES": "settings",
    "check_bayes_optimal": "risks",
    "check_calibration": "calibration",
    "check_calibration_theorem": "excess_risks",
    "check_claim": "claims.sampled",
    "check_claim_on": "claims.distributed",
    "check_conditional_risk": "excess_risks",
    "check_contraction": "complexity",
    "check_counterexample": "claims.counterexample",
    "check_coverage": "coverage",
    "check_empirical_margin_loss": "margins",
    "check_label_absorption": "complexity",
    "check_linear_class": "complexity",
    "check_excess_bound": "transforms",
    "check_transform": "transforms",
    "check_lipschitz": "lipschitz",
    "check_margin_risk": "surrogate_risks",
    "check_minimiser": "calibration",
    "check_pieces": "pointwise",
    "check_pointwise": "pointwise",
    "check_property": "properties",
    "check_psi_bound": "excess_risks",
    "check_refutation": "risks",
    "check_risk": "risks",
    "check_risk_on": "own_risks",
    "check_slack": "complexity",
    "check_surrogate_bound": "surrogate_risks",
    "check_surrogate_risk": "surrogate_risks",
    "rademacher_finite": "rademacher",
    "rademacher_kernel": "rademacher",
    "rademacher_linear": "rademacher",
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
