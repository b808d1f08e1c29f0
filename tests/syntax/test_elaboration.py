"""The elaborator as a caller uses it, and its tie to the table of operators."""

import subprocess
import sys

import pytest

from derivations.syntax import parse
from derivations.syntax.elaboration import Declaration, Domain, Environment, Role, Source, elaborate
from derivations.syntax.errors import Mismatch
from derivations.syntax.formulas import read_formula
from derivations.terms import ONE, apply, call, rvar, var
from derivations.terms.arrays import array, inner, matmul
from derivations.terms.build import process
from derivations.terms.tree import NAMED, OPERATORS

d, n = var("d"), var("n")
KNOWN = Environment(
    names={
        "A": Declaration(shape=(d, d), stated=True),
        "x": Declaration(shape=(d, ONE), stated=True),
        "f": Declaration(function=True, arguments=(Domain((d, ONE)),)),
        "B": Declaration(Role.EVENT, random=True),
    },
    families={"Z": Declaration(random=True, limits=(ONE, n))},
    arrays=True,
)


def of_notes(latex, hypothesis=False):
    return Source(read_formula(latex).statements[0].body, latex, hypothesis=hypothesis)


def test_a_formula_of_notes_is_read_with_the_declarations_given():
    x, a = array("x", d), array("A", d, d)
    (term,) = elaborate([of_notes(r"x^\top A x + f(x) \le \mathbb{E}[Z_1] \Pr(B)")], KNOWN).terms
    chance = apply("E", process("Z", 1)) * apply("P", apply("event", rvar("B")))
    assert term is (inner(x, matmul(a, x)) + call("f", x) <= chance)


def test_hypotheses_add_to_a_copy_of_the_environment():
    read = elaborate([of_notes("y = A x", hypothesis=True)], KNOWN)
    assert read.environment.names["y"].shape == (d, ONE)
    assert "y" not in KNOWN.names
    assert list(map(str, read.implied)) == ["integer(d)", "d >= 1"]


def test_an_error_has_a_kind_and_a_place():
    with pytest.raises(Mismatch) as caught:
        elaborate([of_notes("1 + f(A) > 0")], KNOWN)
    assert (caught.value.start, caught.value.end) == (6, 7)
    assert caught.value.message == "`A` is a d by d matrix, but a vector of length d is needed"


#: An argument for each letter of a signature, and the operators that ask more of theirs.
ARGUMENTS = {"n": "p", "c": "d", "f": "p > 0", "v": "k", "r": "X", "a": "array(x, d, 1)", "o": "X", "s": "H"}
ARGUMENTS |= dict.fromkeys("Flw", "lambda(u, true, u^2)")
SQUARE, ON_VECTORS = "array(A, d, d)", "lambda(u, u in R^d, norm(u)), array(x, d, 1)"
SPECIAL = {
    **dict.fromkeys(("inverse", "trace", "det", "eigmax", "eigmin", "psd", "pd", "invertible"), SQUARE),
    **dict.fromkeys(("gradient", "hessian", "twice_differentiable_at"), ON_VECTORS),
    "matmul": f"{SQUARE}, array(x, d, 1)",
    "equal": f"{SQUARE}, {SQUARE}",
    "gaussian_vector": f"array(X, d, 1), zeros(d, 1), {SQUARE}",
    "matrix": "1, 2, p, d",
    "piecewise": "(p, p > 0)",
    "stack": "k, 1, d, k",
    "series": "k, integer(k) and 0 <= k, p^k",
}


@pytest.mark.parametrize(
    "op", [op for op, found in OPERATORS.items() if found.takes and op not in (*NAMED, "and", "or")]
)
def test_every_operator_can_be_typed(op):
    arguments = SPECIAL.get(op) or ", ".join(ARGUMENTS[letter] for letter in OPERATORS[op].takes.lstrip("+"))
    assert parse(f"{op}({arguments})", random="X").op == op


def test_a_function_that_is_added_to_the_table_is_read():
    code = r"""
from derivations.terms import operators, tree
tree.define(tree.Operator("erf", "n", real=tree.RealFunction(r"\erf", lambda x: None, spellings=("Erf",))))
import derivations.terms
derivations.terms.FUNCTIONS = (*operators.FUNCTIONS, "erf")
from derivations.syntax import parse
print({parse(text).op for text in ("erf(x)", "erf x", "Erf(x)", r"\erf x", r"\operatorname{erf}(x)")})
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'erf'}\n"
