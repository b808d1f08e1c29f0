import re
import subprocess
import sys

import pytest

from derivations.errors import InputError
from derivations.syntax import read_problem
from derivations.terms import apply, rvar, var


def random_names(problem):
    return {
        part.name for term in (problem.claim, *problem.given) for part in term.walk() if part.op == "rvar"
    }


@pytest.mark.parametrize("integer", ["n,m", "n, m", ["n", "m"], ("n,m", "n")])
def test_integers_lead_the_hypotheses(integer):
    problem = read_problem("n <= m^2", ["n <= m"], integer)
    assert list(map(str, problem.given)) == ["integer(n)", "integer(m)", "n <= m"]


def test_capitals_inside_an_expectation_are_random_everywhere():
    problem = read_problem("P[X_1 >= t] <= M*E[X_1]/t", "X_1 >= 0")
    assert random_names(problem) == {"X_1"}
    assert problem.given == (rvar("X_1") >= 0,)


def test_a_declaration_replaces_the_capitals():
    assert random_names(read_problem("E[C*eta] <= C", random="η")) == {"eta"}


def test_a_random_variable_may_be_an_integer():
    assert read_problem("P[N > 0] <= E[N^2]", integer="N").given == (apply("integer", rvar("N")),)


def test_a_hypothesis_shows_that_a_name_is_a_factor():
    assert read_problem("t(x + 1) > 0", ["t > 0"]).claim is (var("t") * (var("x") + 1) > 0)


def test_long_names_that_are_no_products_are_kept():
    assert str(read_problem("eta*lam*loss > e*t*a*l*m").claim) == "eta*lam*loss > e*t*a*l*m"


@pytest.mark.parametrize(
    ("claim", "options", "reason"),
    [
        ("x + 1", {}, "the claim must be a statement"),
        ("x > 0", {"given": ["x"]}, "a hypothesis must be a statement"),
        ("E[x] > 0", {}, "--random x"),
        ("E[X] > E[Y]", {"random": "X"}, "nothing is random in `E[Y]`"),
        ("n > 0", {"integer": "N"}, "did you mean `n`?"),
        ("E[X] > 0", {"random": "X,Z"}, "the variables are X"),
        ("x > 0", {"integer": "2n"}, "not a name"),
        ("x > 0", {"random": "e"}, "reserved"),
        ("x > 0", {"given": [1]}, "not int"),
        ("x > 0", {"integer": 3}, "not int"),
        (None, {}, "must be text"),
        ("f(X) > 0", {"random": "f", "functions": "f"}, "both"),
        ("label(y, p, X)", {"random": "X"}, "not random"),
        ("2xy <= x^2 + y^2", {}, "write `x*y`"),
        ("(1 + x)^n >= 1 + nx", {}, "write `n*x`"),
        ("x_1x_2 > 0", {}, "write `x_1*x_2`"),
        ("logx <= x", {}, "write `log(x)`"),
        ("x1 <= x_1", {}, "one spelling"),
        (r"\lambda \ge 0", {"given": ["lam > 0"]}, "one spelling"),
    ],
)
def test_a_bad_problem(claim, options, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        read_problem(claim, **options)


def test_reading_and_printing_do_not_import_sympy():
    code = "import sys, derivations.syntax, derivations.terms; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
