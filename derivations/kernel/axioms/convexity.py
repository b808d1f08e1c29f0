"""Axioms of calculus in several variables, on which the theory of convex and smooth functions stands."""

from derivations.kernel.axioms.statement import given
from derivations.terms import TRUE, all_of, apply, call, eq, var
from derivations.terms.arrays import array, inner, minus, norm, transpose
from derivations.terms.binders import bind, function
from derivations.terms.operators.sets import member

t, a, b, r, epsilon, m, n, C = map(var, ("t", "a", "b", "r", "epsilon", "m", "n", "C"))
g = function(t, call("g", t))
remainder = call("g", t) - call("g", a) - apply("derivative", g, a) * (t - a)

x, y, u, h, p = (array(name, n) for name in "xyuhp")
f = function(u, call("f", u))
twice, hessian = apply("twice_differentiable_at", f, x), apply("hessian", f, x)
distance = norm(minus(x, y))
above_tangent = call("f", y) - call("f", x) - inner(apply("gradient", f, x), minus(y, x))

X, G, U = (array(name, m, n) for name in "xgu")
on_matrices = function(U, call("f", U))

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
    "linear_approximation": given(
        "the definition of the derivative",
        [apply("differentiable_at", g, a), epsilon > 0],
        apply(
            "exists", r, r > 0, apply("forall", t, norm(t - a) < r, norm(remainder) <= epsilon * norm(t - a))
        ),
    ),
    "gradient": given(
        "the definition of the gradient",
        [apply("differentiable_at", f, x), epsilon > 0],
        apply("exists", r, r > 0, bind("forall", y, distance < r, norm(above_tangent) <= epsilon * distance)),
    ),
    "twice_differentiable": given(
        "the definition of the Hessian",
        [
            apply("differentiable", f),
            bind(
                "forall",
                h,
                TRUE,
                apply("differentiable_at", function(y, inner(apply("gradient", f, y), h)), x),
            ),
        ],
        twice,
    ),
    "symmetric_hessian": given(
        "the symmetry of second derivatives",
        [twice],
        all_of((apply("differentiable_at", f, x), eq(transpose(hessian), hessian))),
    ),
    "nearest_point": given(
        "the existence of a nearest point in a closed set",
        [apply("closed_set", C, n), bind("exists", y, member(y, C), TRUE)],
        bind(
            "exists", p, member(p, C), bind("forall", y, member(y, C), norm(minus(p, x)) <= norm(minus(y, x)))
        ),
    ),
    "supporting_hyperplane": given(
        "the supporting hyperplane theorem",
        [apply("convex", on_matrices)],
        bind("exists", G, TRUE, apply("subgradient", on_matrices, X, G)),
    ),
}
