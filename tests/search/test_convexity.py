"""Convex and smooth functions. `benchmarks/claims/convexity.jsonl` has many more claims."""

import json
from pathlib import Path

import pytest

from derivations.kernel import RuleError, check, goal_of, obligations, subgoals
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.syntax import read_problem
from derivations.terms import ONE, TRUE, all_of, apply, call, var
from derivations.terms.arrays import array, at, inner, norm
from derivations.terms.binders import bind, function
from derivations.terms.definitions import unfold

FILE = Path(__file__).parents[2] / "benchmarks/claims/convexity.jsonl"
CASES = {case["id"]: case for case in map(json.loads, FILE.read_text().splitlines())}
x, y = array("x", 2), array("y", 2)


def goals(name):
    case = CASES[name]
    return obligations(read_problem(case["claim"], case["given"], case["integer"], case["random"]))


def points_where(condition):
    return bind("setof", x, condition, var("x"))


@pytest.mark.parametrize(
    "name",
    [
        *("1-error-bound", "1-smooth-midpoint", "1-subgradients-monotone", "1-concave-below-tangent"),
        *("1-projected-step-descends", "1-proximal-gradient-step", "2-frank-wolfe-gap"),
        *("1-online-gradient-regret", "1-last-iterate-rate", "1-weighted-jensen", "2-jensen-on-convex-set"),
        *("1-hessian-between-moduli", "1-taylor-from-hessian-bound", "2-explicit-lipschitz-gradient"),
        *("1-ridge-hessian", "1-logistic-risk-gradient", "1-normal-equations", "2-chain-rule-affine"),
        *("1-svm-objective-strongly-convex", "1-smoothness-gap-convex", "2-monotone-composition-convex"),
        *("1-composition-smooth", "2-empirical-risk-lipschitz", "2-gradient-norm-decreases"),
        *("2-gradient-step-minimises-model", "3-average-stays-in-set", "3-combination-stays-in-set"),
        *("3-sublevel-set-convex", "3-logistic-gradient-lipschitz", "3-hessian-at-minimiser"),
        *("4-regularised-norm-bound", "4-strongly-convex-regret", "4-monotone-gradient-gives-convex"),
    ],
)
def test_a_true_claim_is_proved_with_its_conditions(name):
    conditions, main = goals(name)
    for goal in (*conditions, main):
        check(goal, Prover().solve(goal))


@pytest.mark.parametrize("name", ["3-jensen-random-vector", "3-stochastic-descent", "3-conjugate-of-square"])
def test_a_claim_is_proved_where_its_means_and_suprema_are_finite(name):
    check(goal := goals(name)[1], Prover().solve(goal))


def test_a_formula_with_a_kink_is_not_smooth():
    u = var("u")
    goal = goal_of((), apply("not", apply("smooth", function(u, apply("max", 1 - u, 0)), 5)))
    check(goal, Prover().solve(goal))


def test_a_finite_set_is_closed():
    goal = goal_of((), apply("closed_set", apply("set", x, y), 2))
    check(goal, Prover().solve(goal))


@pytest.mark.parametrize(
    "name", ["1-cocoercive-without-convexity", "1-minimum-of-convex-is-convex", "2-constrained-pl-reversed"]
)
def test_a_false_claim_is_not_proved(name):
    with pytest.raises(Stuck):
        Prover(100).solve(goals(name)[1])


@pytest.mark.parametrize("op", ["closed_set", "convex_set"])
@pytest.mark.parametrize(
    "condition", [all_of((at(x, 1) >= 0, at(x, 2) <= 1)), at(x, 1) ** 2 + at(x, 2) ** 2 <= 1, norm(x) <= 3]
)
def test_boxes_and_balls_are_closed_and_convex(op, condition):
    goal = goal_of((), apply(op, points_where(condition), 2))
    check(goal, Prover().solve(goal))


@pytest.mark.parametrize(("op", "condition"), [("closed_set", norm(x) < 1), ("convex_set", norm(x) >= 1)])
def test_an_open_ball_is_not_proved_closed_nor_its_outside_convex(op, condition):
    with pytest.raises(Stuck):
        Prover(60).solve(goal_of((), apply(op, points_where(condition), 2)))


def test_a_norm_needs_a_condition_to_be_differentiated_but_its_square_does_not():
    goal = goal_of((), TRUE)
    assert len(subgoals(goal, "differentiate", function(x, norm(x) ** 2), y, y)) == 1
    assert subgoals(goal, "differentiate", function(x, norm(x) ** 3), y, y)[0].claim is (norm(y) > 0)
    with pytest.raises(RuleError):
        subgoals(goal, "differentiate", function(x, apply("max", norm(x), ONE) ** 2), y, y)


def test_an_argmin_with_a_gradient_in_it_can_be_unfolded():
    steepest = apply("gradient", function(x, call("f", x)), y)
    best = bind("argmin", x, TRUE, inner(steepest, x))
    assert steepest in set(unfold(apply("member", y, best), ["member"]).walk())
