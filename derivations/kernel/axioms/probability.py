"""Axioms of independence and of conditional expectation."""

from derivations.kernel.axioms.statement import given
from derivations.terms import all_of, apply, eq, rvar
from derivations.terms.operators.chance import conditional

X, Y = rvar("X"), rvar("Y")

AXIOMS = {
    "product": given(
        "independence",
        [apply("independent", X, Y), apply("finite", X), apply("finite", Y)],
        all_of((apply("finite", X * Y), eq(apply("E", X * Y), apply("E", X) * apply("E", Y)))),
    ),
    "total_expectation": given(
        "the tower property",
        [apply("finite", X)],
        all_of((apply("finite", conditional(X, Y)), eq(apply("E", conditional(X, Y)), apply("E", X)))),
    ),
}
