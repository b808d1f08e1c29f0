"""Random terms over every operator."""

from fractions import Fraction

import pytest
from hypothesis import strategies as st

from derivations.terms import (
    COMPARISONS,
    EULER,
    FALSE,
    FUNCTIONS,
    PI,
    TRUE,
    Term,
    all_of,
    apply,
    lift,
    over,
    rvar,
    var,
)
from derivations.terms.tree import OPERATORS as TABLE

NUMBERS = [0, 1, 2, 3, 10, 12, -1, -2, 10**12, 3 * 10**15, -(10**20)]
NUMBERS += [Fraction(text) for text in ("1/2", "-3/4", "0.684", "-1.005", "1e-30", "7e-30", "1e30")]
VARIABLES = [var(name) for name in ("x", "y", "eta", "lambda", "h_1", "x'", "N", "E", "loss")]
RANDOM = [rvar("X"), rvar("Y")]
LEAVES = {
    "n": [*VARIABLES, *RANDOM, PI, EULER, *map(lift, NUMBERS)],
    "f": [var("x") > 0, rvar("X") <= var("y"), TRUE, FALSE],
    "v": [var("x"), var("i")],
    "r": RANDOM,
}
#: Those of numbers and of statements about numbers.
OPERATORS = {
    "n": [*FUNCTIONS, "add", "mul", "min", "max", "div", "pow", "neg", "E", "Var", "P", "ind", "piecewise"],
    "f": [*COMPARISONS, "and", "or", "not", "integer", "forall", "exists", "surely", "finite", "label"],
}
OPERATORS["n"] = [op for op in OPERATORS["n"] if op not in ("sin", "cos", "floor", "ceil", "factorial")]
OPERATORS["n"] += ["call", "sum", "prod", "sup", "inf"]
OPERATORS["n"] += ["add", "mul", "div", "neg", "pow"] * 5
OPERATORS["f"] += ["chain"] * 2


def grow(pick, sort, depth, op=None):
    if op is None and (sort in "vr" or depth == 0 or pick(range(6)) == 0):
        return pick(LEAVES[sort])
    op = op or pick(OPERATORS[sort])
    if op == "chain":
        a, b, c = (grow(pick, "n", depth - 1) for _ in range(3))
        return all_of((a < b, b <= c))
    if op in ("sum", "prod"):
        return over(op, *(grow(pick, inner, depth - 1) for inner in "vnnn"))
    sorts = TABLE[op].takes.replace("o", "n")
    if sorts.startswith("+"):
        sorts = sorts[1:] * pick((2, 3))
    args = [grow(pick, inner, depth - 1) for inner in sorts]
    if op == "pow" and not args[1].free:  # stay within the reader's limits
        return apply(op, args[0], pick((2, -1, 12, Fraction(1, 3))))
    return Term(op, tuple(args), "f" if op == "call" else None)


@pytest.fixture(scope="session")
def terms():
    """A strategy for a term with each operator at its root. X and Y are random, and f is a function."""
    return st.randoms(use_true_random=True).map(
        lambda rng: [grow(rng.choice, sort, 3, op) for sort in "nf" for op in OPERATORS[sort]]
    )
