"""What is derived about a loss, against values that are known by hand or from the literature."""

import json
import math
from fractions import Fraction
from pathlib import Path

import pytest
from pytest import approx

LINES = (Path(__file__).parents[2] / "benchmarks/losses").glob("*.jsonl")
REFERENCE = {case["phi"]: case for path in LINES for case in map(json.loads, path.read_text().splitlines())}


def encloses(ends, number):
    return Fraction(ends[0]) - 1e-10 <= number <= Fraction(ends[1]) + 1e-10


@pytest.mark.parametrize(
    "phi",
    [
        "max(0,1+u)",  # s = 1
        "(1+u)^2",  # not monotone
        "max(0,1+u)^(3/2)",  # the worst eta is 1
        "piecewise((exp(u), u<=0), (1+u, true))",  # it lies inside, and c has no closed form
        "1+u+u^4",  # s = 4/3
        "1+u+abs(u)^(3/2)",  # s = 3
        "exp(u)+exp(u/3)",  # the minimiser has no closed form
        "max(0,1+u,1+2*u)",  # a kink at 0
        "exp(-u)",
        "1+u",
        "min(exp(u),3/2)",  # psi is a chord
        "min(3,exp(2*u))",  # not convex, and H has several formulas
    ],
)
def test_every_field_is_proved_and_meets_the_reference(derived, phi):
    want, got = REFERENCE[phi], derived(phi).to_json()
    for name in ("convex", "nondecreasing", "dominates_01", "calibrated"):
        assert got[name] is want[name] or (name == "calibrated" and want["H"] is None)
    for name in ("lipschitz", "s", "c"):
        if want[name] is None:
            assert got[name] is None and got["reasons"][name]
            continue
        assert got[name]["status"] == "proved"
        assert (got[name]["value"] or math.inf) == approx(float(want[name]))
        assert got[name]["exact"] or encloses(got[name]["enclosure"], want[name])
    for name in ("H", "psi") if want["H"] else ():
        assert got[name]["status"] == "proved"
        for place, number in want[name].items():
            assert got[name]["at"][place] == approx(number, abs=1e-8)
            assert got[name]["exact"] or encloses(got[name]["enclosures"][place], number)


def test_a_loss_that_is_not_calibrated_has_a_witness_and_no_bound(derived):
    found = derived("exp(-u)").to_json()
    eta, score = (Fraction(found["counterexamples"]["calibrated"][name]) for name in ("eta", "u"))
    assert eta > 1 / 2 and score <= 0
    assert found["bounds"] == {}


@pytest.mark.parametrize(
    ("phi", "calibrated"),
    [
        ("ind(u >= 0)", True),
        ("ind(u > 0)", False),  # the score 0 costs nothing
        ("min(1, max(0, 2 + u))", True),  # constant near 0
        ("min(1, max(0, u - 1))", False),
        ("max(0, 1 + u) + ind(u = 2)", True),
        ("sign(u)*abs(u)^(1/3) + abs(u)", True),
    ],
)
def test_calibration_without_convexity(derived, phi, calibrated):
    assert (derived(phi).convex, derived(phi).calibrated) == (False, calibrated)


def test_the_lack_of_an_exponent_is_proved(derived):
    found = derived(
        "1 + u + piecewise((0, u <= 0), (u/(1 - log(u)), u <= 1), (2*u - 1, true)) + u^2"
    ).to_json()
    assert found["calibrated"] and found["s"] is None
    assert found["reasons"]["s"].startswith("no s exists")


def test_best_scores_have_their_ties_and_infinities(derived):
    def rows(phi):
        return [
            (r["where"], r["score"], r["ties_up_to"]) for r in derived(phi).to_json()["minimiser"]["cases"]
        ]

    assert rows("max(0,1+u)") == [
        ("eta = 1/2", "-1", "1"),
        ("1/2 < eta < 1", "1", None),
        ("eta = 1", "1", "inf"),
    ]
    assert rows("exp(u)+exp(u/3)")[-1] == ("eta = 1", "inf", None)
    assert rows("min(1, max(0, 2 + u))") == [("1/2 < eta < 1", "2", "inf")]


def test_the_best_scores_of_a_non_convex_loss_are_enclosed(derived):
    for eta, ends in derived("tangent").to_json()["minimiser"]["enclosures"].items():
        assert encloses(ends, math.tan(float(eta) - 1 / 2))


def test_a_constant_at_a_joint_with_no_closed_form_is_only_enclosed(derived):
    joint = 1.1461932206205827  # exp(u) = 2 + u
    steepest = derived("min(exp(u), 2 + max(0, u))").to_json()["lipschitz"]
    assert steepest["exact"] is None and encloses(steepest["enclosure"], 2 + joint)
    convex = derived("max(exp(u), 2 + u)")
    assert convex.convex and convex.nondecreasing
    assert encloses(convex.to_json()["c"]["enclosure"], 1 / (2 * joint))


def test_parameters_stay_symbolic(derived, value):
    found = derived("log(1 + exp(u/T))", "T > 0").to_json()
    assert (found["lipschitz"]["exact"], found["c"]["exact"]) == ("1/T", "1/sqrt(2)")
    assert value(found["rescaling"]) == approx(1 / math.log(2))
    smoothed = "piecewise((0, u <= -1 - h), ((1 + h + u)^2/(4*h), u <= h - 1), (1 + u, true))"
    assert value(derived(smoothed, "0 < h < 1").to_json()["c"]["exact"], h=0.2) == approx(1 / 1.6)
    unsure = derived(smoothed, "h > 0").to_json()
    assert unsure["calibrated"] is None and "add `h - 1 < 0`" in unsure["reasons"]["calibrated"]
    assert unsure["H"]["status"] == "numeric"


def test_a_symbolic_exponent(derived):
    found = derived("max(0, 1 + u)^p", "1 < p <= 2").to_json()
    assert found["convex"]
    assert [found[name]["exact"] for name in ("lipschitz", "s", "c")] == ["inf", "2", "1/2"]


@pytest.mark.parametrize(
    ("phi", "scores", "B", "steepest"),
    [
        ("exp(u)", "-inf,0", 1, 1),
        ("1 + tanh(u)", "1,2", 1, 1 / math.cosh(1) ** 2),
        ("modified-huber", "-B,B", 0.5, 3),
        ("modified-huber", "-B,B", 5, 4),
    ],
)
def test_lipschitz_on_a_range(derived, value, phi, scores, B, steepest):
    assert value(derived(phi, "B > 0", scores=scores).to_json()["lipschitz"]["exact"], B=B) == approx(
        steepest
    )


@pytest.mark.parametrize(
    ("phi", "pair", "verdict"),
    [
        ("exp(u)", "2,1/sqrt(2)", "least"),
        ("exp(u)", "3,0.6", "valid"),
        ("exp(u)", "2,0.7", "false"),
        ("exp(u)", "3/2,3", "false"),
        ("exp(-u)", "2,1/sqrt(2)", "valid"),
        ("1 + tanh(u)", "1,1/2", "valid"),
        ("1 + tanh(u)", "1,0.49", "false"),
    ],
)
def test_the_users_pair(derived, value, phi, pair, verdict):
    found = derived(phi, pair=pair).to_json()
    assert found["pair"]["verdict"] == verdict
    if verdict == "false":
        (s, c), eta = map(value, pair.split(",")), value(found["pair"]["eta"])
        assert (eta - 0.5) ** s > c**s * (1 - value(found["H"]["exact"], eta=eta))


def test_a_pair_may_fail_for_some_parameters_only(derived):
    pair = derived("b*exp(u)", "b > 0", pair="2,1").to_json()["pair"]
    assert pair["verdict"] == "false" and Fraction(pair["parameters"]["b"]) < 1 / 2


def logistic_transform(t, B):
    if t <= math.tanh(B / 2):
        return ((1 + t) * math.log2(1 + t) + (1 - t) * math.log2(1 - t)) / 2
    return 1 - (1 + t) / 2 * math.log2(1 + math.exp(-B)) - (1 - t) / 2 * math.log2(1 + math.exp(B))


def exponential_transform(t, B):
    return 1 - math.sqrt(1 - t * t) if t <= math.tanh(B) else 1 - math.cosh(B) + t * math.sinh(B)


@pytest.mark.parametrize(
    ("phi", "transform"),
    [
        ("hinge", lambda t, B: min(B, 1) * t),
        ("logistic", logistic_transform),
        ("exponential", exponential_transform),
        ("squared-hinge", lambda t, B: t * t if t <= B else 2 * B * t - B * B),
        ("1 + tanh(k*u)", lambda t, B: math.tanh(2 * B) * t),
        ("min(1, max(0, 1 + u/k))", lambda t, B: min(B, 2) * t / 2),
    ],
)
def test_the_transform_for_bounded_scores(derived, value, phi, transform):
    exact = derived(phi, "k > 0", bound="B").to_json()["transform"]["exact"]
    for t, B in ((0.1, 0.5), (0.8, 0.5), (0.3, 1.5), (0.95, 1.5), (0.5, 3)):
        assert value(exact, theta=t, B=B, k=2) == approx(transform(t, B))


def test_bounds_under_low_noise(derived, value):
    bounds = derived("1+u+u^4").to_json()["bounds"]
    s, c, there = 4 / 3, (16 / 27) ** (1 / 4), {"Delta": 0.1, "gamma": 0.2, "C": 3, "alpha": 0.5}
    assert value(bounds["excess_risk"], **there) == approx(2 * c * 0.1 ** (1 / s))
    assert value(bounds["massart"], **there) == approx((2 * c) ** s * 0.2 ** (1 - s) * 0.1)
    tsybakov = ((2 * c) ** s * 3 ** (s - 1) * 0.1) ** (1 / (s - (s - 1) / 2))
    assert value(bounds["tsybakov"], **there) == approx(tsybakov)
    assert derived("squared", massart=0.2, tsybakov="1/2").to_json()["bounds"]["massart"] == "5*Delta"


@pytest.mark.parametrize(
    "phi", ["piecewise((exp(u), u<=0), (1+u, true))", "min(exp(u),3/2)", "min(3,exp(2*u))"]
)
def test_a_distribution_nearly_attains_the_bound(derived, phi):
    assert derived(phi).to_json()["crosscheck"]["tightest"]["ratio"] == approx(1, abs=1e-3)
