"""Axioms of calculus in several variables, on which the theory of convex and smooth functions stands."""

from derivations.kernel.axioms.statement import given
from derivations.terms import all_of, apply, call, eq, var
from derivations.terms.binders import function

t, a, b = map(var, "tab")
g = function(t, call("g", t))

AXIOMS = {
    "mean_value": given(
        "the mean value theorem",
        [a < b, apply("forall", t, all_of((a <= t, t <= b)), apply("differentiable_at", g, t))],
        apply(
            "exists",
            t,
            all_of((a < t, t < b)),
            eq(call("g", b) - call("g", a), apply("derivative", g, t) * (b - a)),
        ),
    ),
}
