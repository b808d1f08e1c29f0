from fractions import Fraction

import pytest

from numeric.claims.counterexample import check_counterexample

HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("claim", "given", "x", "agrees"),
    [
        ("x > 1/3", "3*x >= 1", "1/3", True),
        ("abs(exp(x) - 3) > 0", "0 <= x <= 2", "log(3)", True),
        ("x > 2", "x**2 == 2", "sqrt(2)", True),
        ("log(x) >= x**(1/100)", "x >= 3", "10**400", True),
        ("(1 - 1/x)**x <= 0.367879", "integer(x)", "10**30", True),
        ("log(1 + x) >= x", "x > 0", "10**-400", True),
        ("exp(x) <= x", "true", "10**400", True),
        ("x > 0 and log(x) > 0", "true", "-1", True),
        ("x > 0", "integer(x)", "-sqrt(2)**2", True),
        ("x > 0", "true", "1", False),
        ("x > 0", "x > -1", "-1", False),
        ("x > 0", "integer(x)", "-sqrt(2)", False),
        ("1/x > 0", "true", "0", False),
        ("x > 0", "true", "log(0)", False),
        ("tanh(x) < 1", "true", "200", False),
        ("1 + exp(-x) > 1", "true", "2000", False),
        ("1 + exp(-x) > 1", "true", "10**6", None),
        ("exp(x) <= 3", "true", "log(3)", None),
        ("exp(exp(x)) < 0", "true", "10**9", None),
    ],
)
def test_point(read, claim, given, x, agrees):
    check = check_counterexample(read(claim), [read(given)], {"x": read(x)})
    assert check.agrees is agrees, check


def test_distribution(read):
    markov, signs = read("P[X >= t] <= E[X]/t"), [(HALF, {"X": -1}), (HALF, {"X": 1})]
    assert "sides 1/2 and 0" in check_counterexample(markov, [read("E[X] == 0")], {"t": 1}, signs).detail
    outside = check_counterexample(markov, [read("t > 0"), read("X >= 0")], {"t": 1}, signs)
    assert outside.agrees is False
    assert "hypothesis 2" in outside.detail


def test_atom_without_weight_is_ignored(read):
    atoms = [(0, {"X": -1}), (HALF, {"X": 1}), (HALF, {"X": read("e")})]
    assert check_counterexample(read("E[log(X)] >= log(E[X])"), [read("X > 0")], atoms=atoms).agrees is True


@pytest.mark.parametrize(
    ("values", "atoms", "message"),
    [
        ({}, [(1, {"X": 0})], "no value for 't'"),
        ({"t": 1}, [], "no value for 'X'"),
        ({"t": 1}, [(HALF, {"X": 0})], "add up to 1"),
        ({"t": 1}, [(1.0, {"X": 0})], "fractions"),
        ({"t": ("var", "t")}, [(1, {"X": 0})], "must be a constant"),
        ({"t": 0.5}, [(1, {"X": 0})], "expected a tuple"),
    ],
)
def test_malformed_counterexample_is_refused(read, values, atoms, message):
    with pytest.raises(ValueError, match=message):
        check_counterexample(read("E[X] > t"), [], values, atoms)
