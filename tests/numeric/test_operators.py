"""Every operator of the terms' table goes through the kernel's evaluator and through numeric's."""

from contextlib import suppress
from fractions import Fraction

import pytest

from derivations.kernel import Evaluator, Model
from derivations.kernel.constants import Undecided
from derivations.terms import FALSE, PI, TRUE, all_of, apply, call, eq, exp, lift, log, rvar, sqrt, var
from derivations.terms.arrays import array, at, inner, matmul, minus, norm
from derivations.terms.binders import bind, function, over
from derivations.terms.build import holds
from derivations.terms.operators.chance import conditional
from derivations.terms.sequences import entry, over_signs
from derivations.terms.tree import OPERATORS
from derivations.theory.claim_checks import counterexample_of, nested
from numeric.instances.counterexample import check_refutation

HALF = lift(Fraction(1, 2))
a, b, i, n, s, x = map(var, "abinsx")
X, Y, Z, U, V, ETA, G, W = map(rvar, ["X", "Y", "Z", "U", "V", "eta", "G", "W"])
A, S, N = array("A", 2, 2), array("S", 2, 2), array("N", 2, 2)
u, v, w = array("u", 2), array("v", 2), array("w", 2)
H, K = var("H"), var("K")


def op(name, *args):
    return apply(name, *args)


def matrix(rows, *entries):
    return op("matrix", rows, len(entries) // rows, *entries)


def on_line(body, where=TRUE):
    return function(x, body, where)


VALUES = {
    a: 3 * HALF,
    b: lift(-2),
    n: lift(3),
    var("A"): matrix(2, 1, 2, -3, 4),
    var("S"): matrix(2, 2, 1, 1, 2),
    var("N"): matrix(2, 1, 2, 2, 4),
    var("u"): matrix(2, 3, -4),
    var("v"): matrix(2, 1, 2),
    H: op("set", 1, 2, 5),
    K: op("set", 2, 3),
}
#: X and Y are independent signs, Z is their product, and U and V are sequences of two of them.
ATOMS = tuple(
    (
        Fraction(1, 4),
        (
            *((X, lift(p)), (Y, lift(q)), (Z, lift(p * q)), (ETA, HALF)),
            *((U, op("vector", p, q)), (V, op("vector", q, p)), (W, matrix(2, p + 2, p * q))),
        ),
    )
    for p in (-1, 1)
    for q in (-1, 1)
)
FINITE = Model(tuple(VALUES.items()), ATOMS, ((call("f", x), x**2 - 1),))
NORMAL = Model(sources=(op("gaussian", G, 0, 1),), random=((X, 2 * G + 1),))
EVEN = Model(sources=(op("uniform", U, 0, 1),), random=((Y, 3 * U),))
PAIR = Model(sources=(*NORMAL.sources, op("gaussian", Z, 0, 1)), random=((W, matrix(2, G, G + Z)),))
MIXED = Model(
    sources=(*NORMAL.sources, *EVEN.sources, op("rademacher", Z)),
    random=(*NORMAL.random, *EVEN.random, (V, Z)),
)

BALL = bind("setof", w, norm(w) <= 1, w)
SQUARE = function(w, inner(w, matmul(S, w)))
FIRST_FEW = all_of((op("integer", i), lift(1) <= i, i <= n))
UPWARDS = all_of((op("integer", i), lift(1) <= i))
INSIDE = all_of((x > 0, x < 2))

#: The kernel works these out, and numeric must find the same.
COMPUTED = [
    *(op(name, arg) for name, o in OPERATORS.items() if o.real and o.takes == "n" for arg in (n, n + 2)),
    *(op(name, -a) for name in ("abs", "sign", "floor", "ceil", "sin", "cos", "atan", "neg")),
    *(op("binomial", 5, k) for k in (-1, 0, 2, 6)),
    *(op(name, a, b) for name in ("add", "mul", "div", "pow", "min", "max")),
    *(op(name, a, other) for name in ("lt", "le", "gt", "ge", "eq", "ne") for other in (a, b, n)),
    *(op(name, a > b, other) for name in ("and", "or") for other in (TRUE, FALSE)),
    *(
        op("not", a > b),
        op("ind", a > b),
        op("piecewise", a, a < b, b, TRUE),
        op("integer", a),
        op("integer", b),
    ),
    *(
        PI,
        op("e"),
        b**n,
        a**HALF,
        call("f", a),
    ),
    *(over(name, i, 1, n, i**2 - a) for name in ("sum", "prod", "sup", "inf")),
    *(over(name, i, 2, 1, i) for name in ("sum", "prod")),
    *(over(name, i, 1, n, i > k) for name in ("forall", "exists") for k in (0, 2, 3)),
    *(entry(op("vector", a, b), k) for k in (0, 2, 3)),
    entry(op("sequence", i, FIRST_FEW, i**2), 2),
    over_signs(s, n, op("abs", over("sum", i, 1, n, entry(s, i)))),
    *(op(name, 2, 3) for name in ("zeros", "ones")),
    *(op("identity", 2), op("diag", u), op("transpose", A), op("inverse", A), op("scale", a, A), at(A, 2, 1)),
    *(op(name, A, S) for name in ("plus", "hadamard", "matmul", "inner")),
    *(over("stack", i, 1, 3, body) for body in (i**2, op("scale", i, u))),
    *(over("sums", i, 1, n, op("scale", i, u)), op("pnorm", u, 3), op("pnorm", u, 1), op("maxnorm", u)),
    *(op(name, A) for name in ("trace", "det", "norm", "opnorm")),
    *(op(name, S) for name in ("eigmax", "eigmin")),
    *(op(name, m) for name in ("psd", "pd", "invertible") for m in (A, S, N)),
    *(eq(A, S), eq(op("transpose", S), S)),
    *(op("member", k, H) for k in (2, 3)),
    *(op(name, H, K) for name in ("union", "intersection", "difference", "subset", "same_set")),
    *(op("subset", op("empty"), K), op("card", op("set", 1, a, 1)), op("finite_set", H)),
    *(op("setof", i, op("member", i, H), (i - 3) ** 2), op("unions", i, FIRST_FEW, op("set", i, 2 * i))),
    *(op(name, i, FIRST_FEW, (i - 2) ** 2) for name in ("argmin", "argmax")),
    *(op("member", k, op("intersections", i, FIRST_FEW, op("set", i, 7))) for k in (1, 7)),
    *(op("member", u, op("space", 2, 1)), op("choice", op("set", a))),
    *(op("E", exp(X + Y)), op("P", X + Y > 0), op("Var", X + 2 * Z), op("Cov", X + Y, X), op("finite", X)),
    *(op("mean", array(W, 2)), op("Pgiven", X > 0, X + Y >= 0), op("Egiven", X, X + Y >= 0)),
    *(op("surely", k < X**2) for k in (0, 1)),
    *(op("P", op("event", X + Y)), op("E", conditional(X, X + Y) ** 2)),
    *(op("determined", Z, given) for given in (X, op("vector", X, Y))),
    *(op("independent", X, Y), op("independent", X, Y, Z), op("same_law", X, Z), op("same_law", X, X + Y)),
    *(op("independent_family", over("lambda", i, 1, k, entry(op("vector", X, Y, Z), i))) for k in (2, 3)),
    *(op("bernoulli", (X + 1) / 2, p) for p in (HALF, HALF / 2)),
    *(op("rademacher", X), op("rademacher", X + Y), op("label", Y, ETA, X), op("label", Y, ETA, Y)),
    *(op("sample", k, U, X, V, Y) for k in (1, 2)),
]

#: The kernel needs a proof for these, so each comes with its value.
KNOWN = [
    (op("value", on_line(x**3), a), a**3),
    *((op("signs", op("vector", 1, k), 2), truth) for k, truth in ((-1, TRUE), (0, FALSE))),
    (op("derivative", on_line(op("sin", x)), a), op("cos", a)),
    (op("gradient", SQUARE, u), matrix(2, 4, -10)),
    (op("hessian", SQUARE, u), matrix(2, 4, 2, 2, 4)),
    *((op("differentiable_at", on_line(op("abs", x)), k), truth) for k, truth in ((1, TRUE), (0, FALSE))),
    (op("twice_differentiable_at", SQUARE, u), TRUE),
    (op("twice_differentiable_at", function(w, norm(w)), op("zeros", 2, 1)), FALSE),
    *((op("differentiable", on_line(f)), truth) for f, truth in ((x**3, TRUE), (op("abs", x), FALSE))),
    *((op("continuous", on_line(op(f, x))), truth) for f, truth in (("abs", TRUE), ("sign", FALSE))),
    *((op("convex", on_line(x**3, where)), truth) for where, truth in ((x >= 0, TRUE), (TRUE, FALSE))),
    *((op("strongly_convex", SQUARE, k), truth) for k, truth in ((2, TRUE), (3, FALSE))),
    *((op("smooth", SQUARE, k), truth) for k, truth in ((6, TRUE), (5, FALSE))),
    *((op("lipschitz", on_line(op("sin", 2 * x)), k), truth) for k, truth in ((2, TRUE), (a, FALSE))),
    *((op("subgradient", on_line(op("abs", x)), 0, k), truth) for k, truth in ((HALF, TRUE), (a, FALSE))),
    *((op("tends", on_line(op("sin", x) / x), 0, k), truth) for k, truth in ((1, TRUE), (0, FALSE))),
    *((op("tends_up", on_line(op("atan", x)), k), truth) for k, truth in ((PI / 2, TRUE), (1, FALSE))),
    (op("limit", on_line((1 - op("cos", x)) / x**2), 0), HALF),
    (op("limit_up", function(i, (1 + a / i) ** i, op("integer", i))), exp(a)),
    (op("series", i, UPWARDS, 1 / i**2), PI**2 / 6),
    (op("series", i, UPWARDS, (-1) ** i / i), -log(2)),
    (op("integral", x, TRUE, exp(-(x**2))), sqrt(PI)),
    (op("integral", x, INSIDE, 1 / sqrt(x)), sqrt(8)),
    *((op("integrable", x, x > 1, 1 / x**k), truth) for k, truth in ((2, TRUE), (1, FALSE))),
    (op("oriented", on_line(x**2), 3, 0), lift(-9)),
    (bind("sup", w, norm(w) <= 1, inner(w, u)), lift(5)),
    (op("inf", x, x > 0, x + 4 / x), lift(4)),
    *((op("member", k, op("argmin", x, TRUE, (x - 1) ** 2)), truth) for k, truth in ((1, TRUE), (a, FALSE))),
    *((op(name, BALL, 2), TRUE) for name in ("convex_set", "closed_set")),
    (op("convex_set", bind("setof", w, norm(w) >= 1, w), 2), FALSE),
    (op("closed_set", bind("setof", w, norm(w) < 1, w), 2), FALSE),
    (op("projection", u, BALL), op("scale", HALF * 2 / 5, u)),
    (op("finite_set", BALL), FALSE),
]
OF_SOURCES = [
    *((op("gaussian", X, 1, k), truth, NORMAL) for k, truth in ((4, TRUE), (2, FALSE))),
    *((op("uniform", Y, 0, k), truth, EVEN) for k, truth in ((3, TRUE), (2, FALSE))),
    *(
        (op("gaussian_vector", array(W, 2), op("zeros", 2, 1), matrix(2, 1, k, k, 2)), truth, PAIR)
        for k, truth in ((1, TRUE), (0, FALSE))
    ),
    (op("E", X**4 * Y + V), lift(Fraction(219, 2)), MIXED),
]
EXAMPLES = [*((*pair, FINITE) for pair in KNOWN), *OF_SOURCES]


def numeric_finds(term, value, model=FINITE):
    """Whether numeric finds that the term has the value: it confirms that the opposite claim fails."""
    if term.is_formula:
        found = term if value is TRUE else op("not", term)
    elif term.is_array:
        found = norm(minus(term, value)) <= lift(Fraction(1, 10**5))
    else:
        found = eq(term, value)
    return check_refutation(nested(op("not", found)), (), counterexample_of(model)).agrees


def kernel_value(term):
    evaluator = Evaluator(FINITE)
    return evaluator.value(term, evaluator.constants)


def wrong(term, value):
    """Another value of the same sort."""
    if term.is_formula:
        return FALSE if value is TRUE else TRUE
    if term.is_array:
        return op("plus", value, op("ones", *value.shape))
    return value + lift(Fraction(1, 100)) if term.is_number else op("union", value, op("set", 99))


def test_every_operator_has_an_example():
    terms = [*COMPUTED, *(term for term, _, _ in EXAMPLES)]
    # No counterexample gives an unknown predicate a meaning. The axioms' test samples them.
    assert {part.op for term in (*terms, holds("R", x)) for part in term.walk()} == set(OPERATORS)


@pytest.mark.parametrize("term", COMPUTED, ids=lambda term: term.op)
def test_the_kernel_and_numeric_find_the_same_value(term):
    value = kernel_value(term)
    assert numeric_finds(term, value)
    assert not numeric_finds(term, wrong(term, value))


@pytest.mark.parametrize(("term", "value", "model"), EXAMPLES, ids=[term.op for term, _, _ in EXAMPLES])
def test_numeric_finds_the_known_value_and_the_kernel_no_other(term, value, model):
    assert numeric_finds(term, value, model)
    assert not numeric_finds(term, wrong(term, value), model)
    if model is FINITE:
        with suppress(Undecided):
            assert numeric_finds(term, kernel_value(term))


#: numeric leaves the inverse of a singular matrix undefined, and no probe lies on the edge of the ball.
BEYOND_DEFINITION = (op("invertible", N), op("closed_set", bind("setof", w, norm(w) < 1, w), 2))


def _stated_in_the_table():
    """Each example with the definition, facts, domain and derivative in its operator's entry."""
    for term, _, model in (*((term, None, FINITE) for term in COMPUTED), *EXAMPLES):
        row = term.operator
        meaning = row.definition(*term.args) if row.definition and term not in BEYOND_DEFINITION else None
        if meaning is not None:
            yield pytest.param(term, meaning, model, id=f"definition of {term.op}")
        for fact in row.facts(term, *term.args) if row.facts else ():
            yield pytest.param(fact, TRUE, model, id=f"fact of {term.op}")
        for condition in row.domain(*term.args) if row.domain else ():
            yield pytest.param(condition, TRUE, model, id=f"domain of {term.op}")
        if row.real and row.real.derivative:
            slope = op("derivative", on_line(op(term.op, x)), *term.args)
            yield pytest.param(slope, row.real.derivative(*term.args), model, id=f"slope of {term.op}")


@pytest.mark.parametrize(("term", "meaning", "model"), list(_stated_in_the_table()))
def test_the_table_says_what_numeric_finds(term, meaning, model):
    if term.is_formula:
        assert numeric_finds(meaning, TRUE if numeric_finds(term, TRUE, model) else FALSE, model)
        assert meaning is not TRUE or numeric_finds(term, TRUE, model)
    else:
        assert numeric_finds(term, meaning, model)
