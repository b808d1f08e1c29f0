"""The VC bound for hyperplanes in dimension D, with an intercept. It needs m >= D + 1."""

import math

from derivations.terms import EULER, Term, log, sqrt, var

_ERROR, _D, _M, _DELTA = map(var, ("E_hat", "D", "m", "delta"))

VC_FORMULAS: dict[str, Term] = {
    "training_error": _ERROR,
    "complexity": sqrt(2 * (_D + 1) * log(EULER * _M / (_D + 1)) / _M),
    "confidence": sqrt(log(1 / _DELTA) / (2 * _M)),
}


def vc_terms(error: float, dimension: int, m: int, delta: float) -> dict[str, float]:
    return {
        "training_error": error,
        "complexity": math.sqrt(2 * (dimension + 1) * math.log(math.e * m / (dimension + 1)) / m),
        "confidence": math.sqrt(-math.log(delta) / (2 * m)),
    }
