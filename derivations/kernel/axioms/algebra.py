"""Axioms of linear algebra."""

from derivations.kernel.axioms.statement import given
from derivations.terms import apply, eq, var
from derivations.terms.arrays import array, matmul

n = var("n")
A, B = array("A", n, n), array("B", n, n)

AXIOMS = {
    "one_sided_inverse": given(
        "the uniqueness of the inverse",
        [eq(matmul(A, B), apply("identity", n))],
        apply("and", apply("invertible", A), eq(apply("inverse", A), B)),
    ),
}
