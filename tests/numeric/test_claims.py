import tracemalloc

import pytest

from numeric.claims.sampled import check_claim

# Hypotheses, a claim that follows from them, and one that does not.
CASES = [
    ("", "exp(x) >= 1 + x", "exp(x) >= 1 + 1.05*x"),
    ("", "tanh(x) < 1", "x*x > 0"),
    ("", "log(cosh(x)) <= abs(x)", "log(cosh(x)) <= 0.49*x**2"),
    ("", "sinh(log(6) - log(2) - log(3)) >= 0", "log(1 + exp(-100)) <= 0"),
    ("", "x/x == 1", "sqrt(x**2) == x"),
    ("", "x <= 0 or log(x) < x", "x > 0 and log(x) < x"),
    ("", "piecewise(log(x), x > 1, 0, true) >= 0", "piecewise(log(x), x > 0, 0, true) >= 0"),
    ("", "log(x - 10**9) < x", "log(x - 10**9) < 1"),
    ("", "not sign(x)*x < 0", "ind(x > 0) + ind(x < 0) == 1"),
    ("x != 0", "exp(x) > 1 + x", "atan(x) + atan(1/x) == pi/2"),
    ("a >= 0; b >= 0", "sqrt(a + b) <= sqrt(a) + sqrt(b)", "sqrt(a + b) < sqrt(a) + sqrt(b)"),
    ("r > 0", "ind(3*u <= r) == ind(u <= r/3)", "ind(3*u < r) == ind(u <= r/3)"),
    ("x >= 10**16", "sqrt(x + 1) - sqrt(x) > 0", "sqrt(x + 1) - sqrt(x) <= 0"),
    ("0 <= x <= 1e-15", "log(1 + x) <= x", "log(1 + x) >= x"),
    ("x >= 10**400", "log(x) > 900", "log(x) < 900"),
    ("1 < x < 1 + 10**-40", "log(x) > 0", "log(x) >= x - 1"),
    ("x >= 1000", "exp(-x) > 0", "exp(x) <= x"),
    ("0 < x < y < z < 10**-30", "x*x < y*z", "2*x < z"),
    ("a > 1000; a < x < a + 1/a", "x - a < 0.001", "x - a < 1/(2*a)"),
    ("abs(x**3 - x - 5) < 1e-6", "1.9 < x < 1.91", "x < 1.9"),
    ("integer(n); n >= 1; integer(m); m >= 1", "abs(n**2 - 2*m**2) >= 1", "n != 2*m"),
    ("integer(n)", "(-1)**(2*n) == 1", "(-1)**n == 1"),
    ("integer(n); integer(k); n == 2*k + 1", "not integer(n/2)", "n != 3"),
    ("y == 1 or y == -1", "y*y == 1", "y == 1"),
    ("a > 0; b > 0; p > 1; q == p/(p - 1)", "a*b <= a**p/p + b**q/q", "a*b <= a**p/q + b**q/p"),
    ("0 < p < 1; f == log(p/(1 - p))", "1/(1 + exp(-f)) == p", "1/(1 + exp(f)) == p"),
    ("s >= 0; s**2 == 1 + x", "s <= 1 + x/2", "s <= 1 + x/3"),
    ("x**2 + y**2 == 1", "x + y <= sqrt(2)", "x + y <= 1.3"),
    ("x*exp(x) == 3", "x + log(x) == log(3)", "x > 1.05"),
    ("x + y == 1; x - y == 1/3", "x == 2/3", "x == y"),
    ("x + y + z == 0; x**2 + y**2 + z**2 == 6", "x*y*z <= 2", "x*y*z <= 1"),
    ("X >= 0; t > 0", "P[X >= t] <= E[X]/t", "P[X >= t] <= E[X]/(2*t)"),
    ("", "E[X*Y]**2 <= E[X**2]*E[Y**2]", "Var[X + Y] == Var[X] + Var[Y]"),
    ("0 <= X <= 1", "X**2 <= X", "X <= E[X]"),
    (
        "a <= X <= b; E[X] == 0",
        "E[exp(t*X)] <= exp(t**2*(b - a)**2/8)",
        "E[exp(t*X)] <= exp(t**2*(b - a)**2/16)",
    ),
    ("W > 0; E[W] == 1", "E[W*log(W)] >= 0", "E[log(W)] >= 0"),
    ("E[X] == 0; Var[X] == 1", "E[X**4] >= 1", "E[X**4] <= 3"),
    ("E[exp(X)] == 2", "E[X] <= log(2)", "E[X] >= 0"),
    ("E[X] == 1000", "E[X**2] >= 10**6", "Var[X] <= 1"),
    ("E[X] == m; Var[X] <= v", "E[X**2] <= v + m**2", "E[X**2] <= v"),
    ("Y == X - E[X]", "E[Y**2] == Var[X]", "E[Y**3] == 0"),
    ("S == 1 or S == -1; P[S == 1] == 1/2", "E[exp(t*S)] == cosh(t)", "E[exp(t*S)] <= 1 + t**2/2"),
    ("integer(N); N >= 0", "P[N > 0] <= E[N]", "P[N > 0] >= E[N]"),
]


@pytest.mark.parametrize(("given", "true", "false"), CASES, ids=[case[1] for case in CASES])
def test_true_claim_agrees_and_false_one_is_caught(read, given, true, false):
    hypotheses = [read(part) for part in given.split(";") if part]
    for seed in range(3):
        check = check_claim(read(true), hypotheses, seed=seed)
        assert check.agrees is True, check
        assert check.samples > 0
        assert check_claim(read(false), hypotheses, seed=seed).agrees is False
    assert check_claim(read(true), hypotheses, samples=1).agrees is not False


def test_disagreement_names_the_point_and_the_sides(read):
    assert check_claim(read("x > 1/3"), [read("3*x >= 1")]).detail.endswith("sides 1/3 and 1/3, at x = 1/3")
    assert "with probability" in check_claim(read("Var[X] == 0")).detail


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x == 42", "x > 1 and x < 0"),
        ("x == 1", "x == 1 and x == 1 + 10**-30"),
        ("x < x", "1 < 0"),
        ("x < 0", "integer(x) and 0 < x < 1"),
        ("E[X] < 0", "X > 0 and E[X] == 0"),
        ("log(-x**2) > 0", "true"),
        ("x**x == 7", "x == 0"),
        ("x**(1/3) > 0", "x < 0"),
        ("0*(1/(x - x)) == 1", "true"),
        ("ind(log(x) > 0) == 2", "x <= 0"),
        ("piecewise(1, x > 0) == 0", "x < 0"),
        ("E[1/X] == 7", "P[X == 0] > 0"),
        ("x < 0", "1/(x**2 - 2) + x**3 - x**3 == 0"),
    ],
)
def test_no_usable_sample_is_not_checked(read, claim, given):
    check = check_claim(read(claim), [read(given)])
    assert (check.agrees, check.samples) == (None, 0)


def test_more_samples_are_used_in_the_same_memory(read):
    def run(samples):
        tracemalloc.start()
        try:
            return check_claim(read("x*y <= x*x + y*y"), samples=samples), tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    (few, small), (many, large) = run(300), run(3000)
    assert many.samples > 9 * few.samples
    assert large < 1.25 * small


def test_very_deep_claim_is_not_checked():
    side = ("var", "x")
    for _ in range(5000):
        side = ("abs", side)
    assert check_claim(("ge", side, ("var", "x"))).agrees is None


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("x > 0", "expected a tuple"),
        (("var", "x"), "expected a condition"),
        (("lt", ("sin", ("pi",)), ("e",)), "unknown operation 'sin'"),
        (("lt", ("pi",)), "cannot take 1"),
        (("lt", ("num", 0.5), ("pi",)), "must hold a Fraction"),
        (("lt", ("piecewise", ("pi",)), ("pi",)), "cannot take 1"),
        (("lt", ("var", "x"), ("E", ("rvar", "x"))), "both as a constant"),
    ],
)
def test_malformed_claim_is_refused(claim, message):
    with pytest.raises(ValueError, match=message):
        check_claim(claim)
