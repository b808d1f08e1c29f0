"""An independent numerical witness for results in learning theory.

Each check is handed the result under test, works out the other side from the definitions and returns a
`CrossCheck`. Names are imported on first use, so `import numeric` alone does not load NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numeric import definitions
    from numeric.calibration import check_calibration, check_minimiser
    from numeric.complexity import check_contraction
    from numeric.coverage import check_coverage
    from numeric.lipschitz import check_lipschitz
    from numeric.outcome import CrossCheck
    from numeric.own_risks import check_risk_on
    from numeric.pointwise import check_pointwise
    from numeric.properties import check_property
    from numeric.rademacher import Average, rademacher_finite, rademacher_kernel, rademacher_linear
    from numeric.risks import check_risk

__all__ = [
    "Average",
    "CrossCheck",
    "check_calibration",
    "check_contraction",
    "check_coverage",
    "check_lipschitz",
    "check_minimiser",
    "check_pointwise",
    "check_property",
    "check_risk",
    "check_risk_on",
    "definitions",
    "rademacher_finite",
    "rademacher_kernel",
    "rademacher_linear",
]

_HOMES = {
    "Average": "rademacher",
    "CrossCheck": "outcome",
    "check_calibration": "calibration",
    "check_contraction": "complexity",
    "check_coverage": "coverage",
    "check_lipschitz": "lipschitz",
    "check_minimiser": "calibration",
    "check_pointwise": "pointwise",
    "check_property": "properties",
    "check_risk": "risks",
    "check_risk_on": "own_risks",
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
