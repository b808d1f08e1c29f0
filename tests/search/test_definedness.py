"""The conditions for being defined must leave a real claim."""

import re

import pytest

from derivations import Derivation, InputError, prove
from derivations.api.replay import replay
from derivations.kernel.certificates import to_certificate
from derivations.search import definedness
from derivations.search.decide import Open, decide, theorem
from derivations.search.definedness import assumptions, find_defect
from derivations.search.prover import Prover
from derivations.syntax import read_problem
from derivations.terms import var


def problem(text):
    claim, *given = text.split(";")
    return read_problem(claim, given, [n for n in "nT" if f"{n} >=" in text or f", {n}," in text], [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sum(t, 0, T - 1, 1/sqrt(t)) <= sqrt(T)/100; T >= 0", "is empty.* at T = 1"),
        ("sum(t, 1, T, 1/(T - t)) <= 0", "is empty.* at T = 1"),
        ("sum(t, 1, T, 1/(t - 2)) <= 0; T >= 1", "single values of T.* at T = 2"),
        ("prod(t, 0, T, 1/t) <= 1; T >= 0", "nowhere defined"),
        ("sqrt(2*log(d)/m) <= 1/m^5; 0 < d <= 1 and m >= 1", "single values of d.* at d = 1/2, m = 1"),
        ("sum(i, 1, n, sqrt(log(d))) <= 0; 0 < d <= 1; n >= 1", "single values of d"),
        ("sqrt(-(x^2 - 1)^2) = 0", "single values of x.* at x = 0"),
        ("sqrt(x - y) + sqrt(y - x) = 0", "single values"),
        ("sqrt(-x) = 0; x + y = 1; x >= 0", "single values of x"),
        ("1/ind(x = 0) = 1", "single values of x"),
        ("abs((-1)^x) = 1", r"needs integer\(x\), which fails at x = 1/2"),
        ("log(2 - n) = 0; n >= 1", "single values of n.* at n = 2"),
        ("E[sqrt(-X)] = 0; X >= 0", "single values of X.* at X = 1"),
        ("sqrt(-Var[X]) = 0", "case of equality"),
        ("sqrt(-norm(x)^2) = 0", "case of equality"),
        ("d = 1; 0 < d <= 1; sqrt(log(d)) <= 2", "a hypothesis is defined only at single values of d"),
        ("sqrt(-x*y) = 0; x >= 0; y >= 0", "case of equality.* at x = 1, y = 1"),
        ("x > 0 implies log(-x) = 7", "where x > 0, the claim is nowhere defined"),
        ("piecewise((0, x <= 0), (log(-x), true)) = 0", "where x > 0"),
        ("y > 0 implies sqrt(-x^2) = 0", "single values of x"),
        ("sum(i, 1, n, sum(j, 1, T, log(j - 1))) <= 0; n >= 1", "is empty"),
        ("forall(x, 0 < x < a, log(-x) = 0)", "nowhere defined"),
        ("sup(x, x != 1, 1/(x - 1)^2) >= 0", "is infinite"),
        ("sup(x, x^2 < 2, 1/(2 - x^2)) >= 0", "is infinite"),
        ("sup(x, x*E[X^2 + 1]) >= 0", r"is infinite at E\[X"),
        ("sup(x, x^2) >= 0", "is infinite$"),
        ("sup(x, a*x) >= 0", "is infinite at a = "),
        ("inf(x, x > 0, log(x)) <= 0", "is infinite"),
        ("sup(x, 0 < x < 1, 1/(1 - x)) >= 0", "is infinite"),
        ("sup(x, x > 3, log(log(x))) >= 0", "is infinite"),
        ("sup(x, sup(y, x + y)) >= 0", "is infinite"),
        ("sup(w, inner(w, x)) >= 0", "is infinite"),
        ("E[sup(t, t^2 + X)] >= E[X]", "is infinite at X = "),
    ],
)
def test_a_claim_that_is_hardly_defined_is_an_error(text, words):
    defect = find_defect(problem(text))
    assert defect.certain
    assert re.search(words, defect.message)


@pytest.mark.parametrize(
    "text",
    [
        "log(x*y) = log(x) + log(y)",
        "sqrt(x - abs(x)) = 0",
        "sqrt(x) = 0; x = 0",
        "log(x) + log(y) <= 0; x + y = 1",
        "sqrt(1/10^20 - (x - 1)^2) >= 0",
        "sqrt(5 - n) >= 0; n >= 1",
        "x^y >= 0",
        "piecewise((0, p = 0), (p*log(p), true)) >= -1",
        "piecewise((1, x > 0), (0, x = 0)) >= 0",
        "sup(x, x*E[X]) = 0; E[X] = 0",
        "sum(i, 1, n, log(a_i)) <= sum(i, 1, n, a_i)",
        "E[log(X)] <= log(E[X])",
        "x/norm(y)*norm(y) = x",
        "sup(x, x*y - abs(x)) = 0",
        "sup(x, x*y - log(1 + exp(x))) <= 0",
        "sup(x, exp(1000)*tanh(x)) >= 0",
        "sup(x, x > 2, -1000/log(x)) <= 0",
        "sup(w, inner(w, x) - norm(w)^2) >= 0",
    ],
)
def test_a_claim_with_room_has_no_defect(text):
    assert find_defect(problem(text)) is None


def test_what_seems_to_be_a_defect_is_not_proved():
    found = decide(problem("sqrt(abs(x) + 1 - exp(abs(x))) >= 0"))
    assert isinstance(found, Open)
    assert "seems to be defined only at single values of x" in found.reason


@pytest.mark.parametrize(
    ("text", "stated", "is_cut"),
    [
        ("log(x*y) = log(x) + log(y)", "xy", True),
        ("log(x*y) = log(x) + log(y)", "", False),
        ("sqrt(1 - x)^2 = 1 - x; 0 <= x <= 2", "x", True),
        ("log(x) < x; x >= 0", "x", False),
        ("x*y/(x*y) = 1", "xy", False),
        ("log(x + y) < x + y; 0 <= x <= 1", "x", False),
    ],
)
def test_no_interval_may_be_cut_out_of_a_stated_range(text, stated, is_cut):
    defect = find_defect(problem(text), whole_range=[*map(var, stated)])
    assert (defect is not None and "stated range" in defect.message) == is_cut


def test_a_claim_that_assumes_nothing_starts_no_search(monkeypatch):
    monkeypatch.delattr(definedness, "_confinement")
    assert find_defect(problem("log(x) <= x - 1; x > 1")) is None
    assert find_defect(problem("log(1 + exp(x) - x) <= 1"), assumed=()) is None


@pytest.mark.parametrize(
    ("text", "assumed"),
    [
        ("x > 0; log(x) < 1", ["x > 0"]),
        ("x > 0; log(x) < 1; x > 1", []),
        ("P[X <= 0] = 0; P[log(X) > 1] <= 1/2", ["surely(X > 0)"]),
        ("P[X >= 0] > 0; E[X] = 1; 1 <= X <= 2", []),
    ],
)
def test_the_conditions_of_hypotheses_are_listed(text, assumed):
    assert [*map(str, assumptions(decide(problem(text))))] == assumed


def test_prove_derivation_and_replay_refuse_alike():
    claim, given = "sqrt(log(d)) <= 0", "0 < d <= 1"
    certificate = to_certificate(theorem(read_problem(claim, [given], [], []), Prover()))
    for use in (
        lambda: prove(claim, given),
        lambda: Derivation(claim, given),
        lambda: replay(certificate, 60, explain=False),
    ):
        with pytest.raises(InputError, match="which fails at d = 1/2"):
            use()
    with pytest.raises(InputError, match="is infinite"):
        Derivation("sup(x, x^2) <= 0")


def test_a_certificate_with_contradictory_hypotheses_is_refused():
    certificate = to_certificate(theorem(problem("x = 42; x > 1; x < 0"), Prover()))
    with pytest.raises(InputError, match="contradict"):
        replay(certificate, 60, explain=False)
