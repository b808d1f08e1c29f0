"""Axioms of finite sets, and of sums over them."""

from derivations.kernel.axioms.statement import given
from derivations.terms import apply, var
from derivations.terms.operators.sets import inhabited, member

A, B = var("A"), var("B")

AXIOMS = {
    "choice": given("the choice of a member", [inhabited(A)], member(apply("choice", A), A)),
    "finite_subset": given(
        "the finiteness of subsets", [apply("finite_set", B), apply("subset", A, B)], apply("finite_set", A)
    ),
}
