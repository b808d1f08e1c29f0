"""Axioms of calculus on the line: limits, series and integrals."""

from derivations.kernel.axioms.statement import given
from derivations.terms import apply, call, eq, var
from derivations.terms.binders import function
from derivations.terms.build import holds

x, a, L = map(var, ("x", "a", "L"))
partial = function(x, call("f", x), holds("D", x))

AXIOMS = {
    "limit": given(
        "the definition of a limit", [apply("tends", partial, a, L)], eq(apply("limit", partial, a), L)
    ),
    "limit_up": given(
        "the definition of a limit", [apply("tends_up", partial, L)], eq(apply("limit_up", partial), L)
    ),
}
