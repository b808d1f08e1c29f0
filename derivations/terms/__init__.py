"""One immutable tree for expressions and formulas, with substitution, derivatives and domains."""

from derivations.terms.binders import index_range, over
from derivations.terms.build import (
    EULER,
    FALSE,
    ONE,
    PI,
    TRUE,
    ZERO,
    all_of,
    any_of,
    apply,
    call,
    conjuncts,
    eq,
    exp,
    fresh,
    implies,
    integrand,
    is_chain,
    log,
    ne,
    negate,
    product,
    rvar,
    sqrt,
    surely,
    total,
    var,
    variables,
)
from derivations.terms.calculus import NotDifferentiable, continuous, derivative, smooth
from derivations.terms.domain import domain
from derivations.terms.latex import to_latex
from derivations.terms.lines import latex_lines
from derivations.terms.operators import BINDERS, FUNCTIONS, MOMENTS, RANDOM_BINDERS
from derivations.terms.problem import Problem
from derivations.terms.sorts import CaptureError, SortError, TermError
from derivations.terms.substitution import substitute
from derivations.terms.text import to_text
from derivations.terms.tree import COMPARISONS, Term, lift
from derivations.terms.width import latex_width

__all__ = [
    "BINDERS",
    "COMPARISONS",
    "EULER",
    "FALSE",
    "FUNCTIONS",
    "MOMENTS",
    "ONE",
    "PI",
    "RANDOM_BINDERS",
    "TRUE",
    "ZERO",
    "CaptureError",
    "NotDifferentiable",
    "Problem",
    "SortError",
    "Term",
    "TermError",
    "all_of",
    "any_of",
    "apply",
    "call",
    "conjuncts",
    "continuous",
    "derivative",
    "domain",
    "eq",
    "exp",
    "fresh",
    "implies",
    "index_range",
    "integrand",
    "is_chain",
    "latex_lines",
    "latex_width",
    "lift",
    "log",
    "ne",
    "negate",
    "over",
    "product",
    "rvar",
    "smooth",
    "sqrt",
    "substitute",
    "surely",
    "to_latex",
    "to_text",
    "total",
    "var",
    "variables",
]
