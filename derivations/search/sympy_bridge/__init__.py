"""Terms to SymPy and back, node by node and never through strings.

SymPy simplifies arithmetic as it builds it (x/x is 1) and reorders `and` and `or`, so take a term's
domain conditions before converting it. It is not allowed to decide anything on the way in: relations,
min, max, abs, sign and cases are built unevaluated.
"""

from derivations.search.sympy_bridge.meaning import require_same_meaning
from derivations.search.sympy_bridge.operators import ConversionError, Expr
from derivations.search.sympy_bridge.reading import (
    assumptions,
    from_sympy,
    from_sympy_together,
    problem_from_sympy,
)
from derivations.search.sympy_bridge.writing import to_sympy

__all__ = [
    "ConversionError",
    "Expr",
    "assumptions",
    "from_sympy",
    "from_sympy_together",
    "problem_from_sympy",
    "require_same_meaning",
    "to_sympy",
]
