"""A verdict is about what the user meant, or there is none."""

import pytest
import sympy as sp

from derivations import Derivation, InputError, StepError, prove
from derivations.api.loss_input import read_request

z, w = sp.symbols("z w")
x, y = sp.symbols("x y", real=True)
i, j, n = sp.symbols("i j n", integer=True)
m = sp.Symbol("m", integer=True, positive=True)
f, g = sp.Function("f", positive=True), sp.Function("g")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x > 0", "log(x) < 1 or x <= 0"),
        ("x != 0", "1/x > 1 or x = 0"),
        ("x > 0", "not (log(x) >= 1 and x > 0)"),
        ("x > 0", "log(x) < 1 or log(-x) < 1"),
        ("x > 0", "log(x) < 1 or y > 0"),
        ("(log(x) < 1 or x <= 0) implies x > 0", ()),
        ("P[X <= 0] = 0", "P[log(X) > 1 or X <= 0] >= 1/2"),
    ],
)
def test_one_true_part_makes_an_or_true_though_another_is_undefined(claim, given):
    result = prove(claim, given)
    assert (result.verdict, result.crosscheck.agrees) == ("refuted", True)


def test_a_guard_works_wherever_it_stands():
    assert prove("x < 3", "log(x) < 1 or x <= 0").assumes == ()
    assert prove("log(x) < x or x <= 0").assumes == ()
    assert prove("log(x) < x and x + 1 > 0").assumes == ("x > 0",)
    with pytest.raises(StepError, match="fails for x = "):
        Derivation("x > 0", "log(x) < 1 or x <= 0").qed()


@pytest.mark.parametrize(
    ("claim", "options", "verdict"),
    [
        (r"\sqrt[3]{x^3} = \lvert x \rvert", {}, "refuted"),
        (r"\sqrt[3]{x^3} = x", {}, "proved"),
        (r"\sqrt[5]{-32} = -2", {}, "proved"),
        (r"\sqrt[3]{x} \ge 0", {}, "refuted"),
        (r"\sqrt[3]{x} \le (x + 2)/3", {"given": "x > 0"}, "proved"),
        (r"\sqrt[4]{x^4} = \lvert x \rvert", {}, "proved"),
        (r"\sqrt[n]{x} \ge 0", {"integer": "n", "given": "n >= 2"}, "refuted"),
        (r"\sqrt[n]{x} \ge 1", {"integer": "n", "given": ["n >= 2", "x >= 1"]}, "proved"),
    ],
)
def test_an_odd_root_is_real(claim, options, verdict):
    assert prove(claim, **options).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "given", "words"),
    [
        ("norm(x) >= 1", "x2 = 1", "entry of `x`"),
        ("f(x) <= f(t) + norm(x)", ["convex(f)", r"t \in \mathbb{R}"], "`t` is a number"),
        ("f(a) <= f(0) + norm(a)", "nondecreasing(f)", "function of a number"),
    ],
)
def test_a_vector_is_not_mixed_up_with_a_number(claim, given, words):
    with pytest.raises(InputError, match=words):
        prove(claim, given)


def test_subscripted_vectors_stand_beside_a_vector():
    assert prove("norm(x - x_1) = norm(x_1 - x)")


@pytest.mark.parametrize(
    ("claim", "given", "words"),
    [
        (sp.Eq(sp.Abs(z) ** 2, z**2), (), "real=True"),
        (sp.Eq(sp.Abs(z) ** 2, z**2), "a > 0", "real=True"),
        (sp.Eq(sp.Abs(g(x)) ** 2, g(x) ** 2), (), "real=True"),
        (sp.Ne(z**2, -1), (), "real=True"),
        (sp.Eq(z, 0), sp.Eq(z**2 + w**2, 0), "real=True"),
        (sp.Abs(z**2 + 1) >= 1, (), "real=True"),
        (sp.Symbol("c", complex=True) ** 2 >= 0, (), "real=True"),
        (sp.Symbol("c", extended_positive=True) > 1, (), "real=True"),
        (sp.Symbol("c", positive=False) < 1, (), "cannot be stated"),
        (sp.Symbol("c", integer=True, prime=False) < 1, (), "cannot be stated"),
        (sp.Ge(sp.Sum(i**2, (i, 1, n)), 0, evaluate=False), (), "backwards"),
        (sp.Ge(sp.Sum(i**2, (i, 1, n)), 0, evaluate=False), "n < 5", "backwards"),
        (sp.Ge(sp.Product(2, (i, 1, n)), 1, evaluate=False), (), "backwards"),
        (sp.Ge(sp.Sum(j**2, (j, 3, i), (i, 1, m)), 0, evaluate=False), (), "backwards"),
        (sp.Ge(sp.Sum(f(i), (i, 1, m)), 0, evaluate=False), (), "under a sum"),
        (sp.Eq(f(x), sp.Function("f")(x)), (), "two different functions"),
        (x**2 > 0, x != 0, "use `Eq` and `Ne`"),
    ],
)
def test_what_sympy_would_understand_otherwise_is_refused(claim, given, words):
    with pytest.raises(InputError, match=words):
        prove(claim, given)


def test_a_derivation_refuses_it_too():
    with pytest.raises(InputError, match="real=True"):
        Derivation(sp.Eq(sp.Abs(z) ** 2, z**2))


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (sp.exp(z) >= 1 + z, ()),
        (sp.Abs(z + w) <= sp.Abs(z) + sp.Abs(w), ()),
        (sp.Eq((z + w) ** 2, z**2 + 2 * z * w + w**2), ()),
        (sp.Eq(z**2, (1 - w) ** 2), sp.Eq(z + w, 1)),
        (sp.Eq(sp.sqrt(z**2), z), "z > 0"),
        (sp.Ge(sp.Sum(i**2, (i, 1, n)), 0, evaluate=False), n >= 0),
        (sp.Ge(sp.Sum(j**2, (j, 1, i), (i, 1, m)), 0, evaluate=False), ()),
        (sp.Gt(f(x), 0, evaluate=False), ()),
        (f(x) + y > 0, "y > 0"),
        (sp.Dummy("d", positive=True) > -y, ["y > 0", sp.Dummy("d", negative=True) < -1]),
    ],
)
def test_what_sympy_understands_alike_is_proved(claim, given):
    assert prove(claim, given).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "option"),
    [
        ("P[X >= T] <= E[X]/T", ["X >= 0", "T > 0"], "`--random X` or `--random X,T`"),
        ("E[A*X + B] = A*E[X] + B", [], "`--random X` or"),
        ("Var[X + C] = Var[X]", [], "`--random X` or"),
    ],
)
def test_a_verdict_that_turns_on_what_is_random_asks(claim, given, option):
    with pytest.raises(InputError, match=option):
        prove(claim, given)
    assert prove(claim, given, random="X").verdict == "proved"


def test_a_verdict_that_does_not_turn_on_it_stands():
    assert prove("P[X >= T] <= E[X]/T", ["X >= 0", "T > 0"], random="X,T").verdict == "refuted"
    assert prove("P[X >= T] <= E[X]/(2*T)", ["X >= 0", "T > 0"]).verdict == "refuted"
    assert prove("E[X*Y] = E[X]*E[Y]").verdict == "refuted"


@pytest.mark.parametrize(("typed", "in_u"), [("-5,0", ["0", "5"]), ("-inf,-b", ["b", "None"])])
def test_a_range_is_of_the_variable_as_typed(typed, in_u):
    assert [*map(str, read_request("exp(-u)", "b > 0", margin=True, scores=typed).scores)] == in_u
