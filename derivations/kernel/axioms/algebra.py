"""Axioms of linear algebra.

A size that is not a positive integer counts the integers from 1 up to it. With none of those all matrices are
equal, and the determinant is 1.
"""

from itertools import combinations, permutations

from derivations.kernel.axioms.statement import Axiom, given
from derivations.terms import ONE, Term, all_of, apply, eq, ne, over, product, total, var
from derivations.terms.arrays import array, at, matmul, norm, plus, scale, transpose
from derivations.terms.binders import bind

i, n, k, c = map(var, "inkc")
A, B, x = array("A", n, n), array("B", n, n), array("x", n)
U, V = array("U", n, k), array("V", k, n)
I_n, I_k = apply("identity", n), apply("identity", k)


def det(a: Term) -> Term:
    return apply("det", a)


def _leibniz(size: int) -> Axiom:
    a, terms = array("A", size, size), []
    for columns in permutations(range(1, size + 1)):
        term = product(at(a, row, column) for row, column in enumerate(columns, 1))
        terms.append(-term if sum(i > j for i, j in combinations(columns, 2)) % 2 else term)
    return given("the formula for a determinant", [], eq(det(a), total(terms)))


AXIOMS = {
    "one_sided_inverse": given(
        "the uniqueness of the inverse",
        [eq(matmul(A, B), I_n)],
        apply("and", apply("invertible", A), eq(apply("inverse", A), B)),
    ),
    "injective": given(
        "the rank-nullity theorem",
        [bind("forall", x, norm(x) > 0, norm(matmul(A, x)) > 0)],
        apply("invertible", A),
    ),
    "square_root": given(
        "the spectral theorem", [apply("psd", A)], bind("exists", B, apply("psd", B), eq(matmul(B, B), A))
    ),
    "eigenvalues": given(
        "the spectral theorem",
        [apply("integer", n), n >= ONE, apply("psd", A)],
        bind(
            "exists",
            x,
            over("forall", i, 1, n, at(x, i) >= 0),
            all_of(
                (
                    eq(det(A), over("prod", i, 1, n, at(x, i))),
                    eq(apply("trace", A), over("sum", i, 1, n, at(x, i))),
                )
            ),
        ),
    ),
    "det_product": given("the determinant of a product", [], eq(det(matmul(A, B)), det(A) * det(B))),
    "det_transpose": given("the determinant of a transpose", [], eq(det(transpose(A)), det(A))),
    "det_scalar": given(
        "the determinant of a multiple of the identity",
        [apply("integer", n), n >= ONE],
        eq(det(scale(c, I_n)), c**n),
    ),
    "det_nonzero": given("Cramer's rule", [ne(det(A), 0)], apply("invertible", A)),
    "det_commuted": given(
        "Sylvester's determinant identity",
        [],
        eq(det(plus(I_n, matmul(U, V))), det(plus(I_k, matmul(V, U)))),
    ),
    **{f"det_{size}": _leibniz(size) for size in (1, 2, 3, 4)},
}
