import pickle

import pytest
import sympy as sp

from derivations.search.sympy_bridge import (
    ConversionError,
    assumptions,
    from_sympy,
    problem_from_sympy,
    to_sympy,
)
from derivations.search.sympy_bridge.operators import Expectation, RandomVariable
from derivations.syntax import parse
from derivations.terms import lift

x, y, i, t = sp.symbols("x y i t", real=True)
X = RandomVariable("X", real=True)


def read(text):
    return parse(text, random="X,Y", functions="f")


@pytest.mark.parametrize(
    "text",
    [
        *(
            "1 - x",
            "-x/(2*y)",
            "1/sqrt(x)",
            "x^(1/3)",
            "2^x",
            "exp(-x)",
            "pi*atan(x)",
            "e",
            "10^400",
            "f(x, y)",
        ),
        *(
            "max(0, x + 1)",
            "min(1, 2)",
            "abs(x^2)",
            "sign(2)",
            "x <= x",
            "x = x",
            "not (x < 1)",
            "integer(x)",
        ),
        *("x > 0 and x < 0", "ind(x > 0)", "piecewise((0, x = 0), (x/y, true))", "ind(ind(x > 0) > y)"),
        *("E[X] <= Var[X]", "P[X > t]", "E[ind(X > 0)]", "sum(i, 1, n, i*x)", "prod(i, 1, n, i)"),
        *("sum(i, 0, 12, ind(i > 7))", "sup(x, x > 0, -x)", "inf(x, f(x))", "forall(x, exists(y, y > x))"),
        *("surely(X > 0)", "finite(X)", "label(Y, eta, X)", "ind(forall(x, x > y))", "max(x, E[X])"),
    ],
)
def test_there_and_back(text):
    expr = to_sympy(read(text))
    assert from_sympy(expr) is read(text)
    assert sp.latex(expr)


@pytest.mark.parametrize(
    "text", ["log(exp(-22) + 1) <= 0", "ind(log(exp(-30) + 1) > 0)", "max(exp(-31), log(exp(-30) + 1))"]
)
def test_sympy_decides_nothing_on_the_way_in(text):
    assert from_sympy(to_sympy(read(text))) is read(text)


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (sp.log(x, 2), "log(x)/log(2)"),
        (sp.log(x, 2, evaluate=False), "log2(x)"),
        (sp.Mul(x, sp.Pow(x, -1), evaluate=False), "x/x"),
        (sp.Heaviside(x), "piecewise((0, x < 0), (1/2, x = 0), (1, true))"),
        (sp.atanh(x), "log((1 + x)/(1 - x))/2"),
        (sp.Implies(x > 0, y > 0), "x <= 0 or y > 0"),
        (sp.Contains(x, sp.Interval.Lopen(0, 1)), "0 < x <= 1"),
        (sp.Symbol("η") + sp.Symbol(r"\rho"), "rho + eta"),
        (sp.Dummy("x") / x, "x'/x"),
        (3, "3"),
    ],
)
def test_from_sympy(expr, text):
    assert from_sympy(expr) is read(text)


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (x + 0.1, "0.1 is a float"),
        (0.5, "0.5 is a float"),
        ("x + 1", "not str"),
        (sp.erf(x), "`erf` has no counterpart"),
        (x + sp.oo, "`Infinity` has no counterpart"),
        (x + sp.Symbol("x"), "two different symbols"),
        (sp.Symbol("e"), "the constant"),
        (sp.Symbol("z", imaginary=True), "not a real number"),
        (sp.Sum(i, (i, 5, 1)), "backwards"),
        (sp.And(sp.Symbol("p"), x > 0), "needs a statement"),
    ],
)
def test_what_has_no_term_is_refused(expr, message):
    with pytest.raises(ConversionError, match=message):
        from_sympy(expr)


@pytest.mark.parametrize("text", ["1/0", "log(0)", "max(x, sqrt(-1))", "max(x, (-1)^(1/3))"])
def test_an_undefined_term_is_refused(text):
    with pytest.raises(ConversionError, match="undefined"):
        to_sympy(read(text))


def test_chosen_symbols_are_used():
    rho = sp.Symbol("rho", positive=True)
    assert to_sympy(read("sqrt(rho^2)"), {"rho": rho}) == rho


def test_assumptions_become_hypotheses():
    n, k = sp.Symbol("n", integer=True, positive=True), sp.Symbol("k", odd=True)
    mean = Expectation(RandomVariable("W", nonnegative=True))
    found = [str(fact) for fact in assumptions(n * k + x, mean)]
    assert found == ["integer(k)", "integer((k + 1)/2)", "integer(n)", "W >= 0", "k != 0", "n > 0"]


def test_an_assumption_that_cannot_be_stated_is_not_dropped():
    with pytest.raises(ConversionError, match="cannot be stated"):
        assumptions(sp.Symbol("p", prime=True))


def test_binders_keep_their_variables():
    assert (X - Expectation(t * X)).subs({X: 1, t: 2}) == 1 - Expectation(2 * X)
    assert from_sympy(to_sympy(read("sup(x, x < y, x)")).subs(y, x)) is read("sup(x', x' < x, x')")
    assert Expectation(t * X).free_symbols == {t}
    mean = to_sympy(read("E[ind(X > 0)]"))
    assert sp.piecewise_fold(mean) == sp.simplify(mean) == pickle.loads(pickle.dumps(mean)) == mean


def test_a_problem():
    a = sp.Symbol("a", positive=True)
    problem = problem_from_sympy(Expectation(y) <= a * i, [y <= 0], integer="i", random="y")
    assert str(problem.claim) == "E[y] <= a*i"
    assert list(map(str, problem.given)) == ["integer(i)", "a > 0", "y <= 0"]
    assert problem.given[2].is_random


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        (sp.log(1 + sp.exp(-22)) <= 0, {}, "already"),
        (x == y, {}, "already"),
        (x + 1, {}, "not a statement"),
        (x**1_000_000 > y, {}, "exponent"),
        (Expectation(x) > 0, {}, "nothing is random"),
        (x > 0, {"integer": "n"}, "no variable"),
    ],
)
def test_a_bad_problem(claim, options, message):
    with pytest.raises(ConversionError, match=message):
        problem_from_sympy(claim, **options)


def test_huge_numbers_pass_without_strings():
    assert from_sympy(to_sympy(lift(7**6000))) is lift(7**6000)
