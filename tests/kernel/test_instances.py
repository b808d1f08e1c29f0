"""Putting a term for a variable or a function never changes what the operators around it mean."""

import pytest

from derivations.kernel import (
    Model,
    Proof,
    Refutation,
    RuleError,
    Theorem,
    Undecided,
    Undefined,
    goal_of,
    subgoals,
)
from derivations.kernel.models import Fact
from derivations.terms import FALSE, TRUE, Problem, apply, call, eq, negate, over, rvar, var
from derivations.terms.arrays import array, at
from derivations.terms.binders import function
from derivations.terms.build import OUTCOME, holds, process
from derivations.terms.definitions import unfold
from derivations.terms.operators.sets import member
from derivations.terms.shorthand import declarations

i, u, x, z, S, T = map(var, "iuxzST")
ARITH = Proof("arith", (False,))
ORIGIN, ABOVE = (apply("matrix", 2, 1, 0, last) for last in (0, 1))
PLANE = apply("space", 2, 1)
RUSSELL = apply("setof", u, negate(member(u, u)), u)


def first(row):
    return at(over("stack", i, 1, 1, row), 1)


def test_an_entry_does_not_become_a_row():
    """Else two vectors with one first entry would be equal."""
    same = eq(first(x), first(z))
    general = Proof("entries", ((same,),), (ARITH,))
    special = Proof("entries", ((eq(first(ORIGIN), first(ABOVE)),),), (ARITH,))
    proof = Proof("lemma", ((same,), eq(x, z), (x, z), (ORIGIN, ABOVE)), (general, special, ARITH))
    with pytest.raises(RuleError, match="another meaning"):
        Theorem(Problem(eq(ORIGIN, ABOVE)), proof, ())


ALL_X = apply("forall", x, TRUE, first(x) > 0)
ON_R, ON_S = (function(u, call("f", u), where) for where in (holds("R", u), member(u, S)))
PROPERTIES = [
    lambda f: apply("convex", f),
    lambda f: apply("continuous", f),
    lambda f: apply("differentiable", f),
    lambda f: apply("strongly_convex", f, 1),
    lambda f: apply("lipschitz", f, 1),
    lambda f: apply("smooth", f, 1),
]


@pytest.mark.parametrize(
    "step",
    [
        ("instance", ALL_X, ORIGIN),
        ("witness", ORIGIN),
        ("rewrite", z, ORIGIN),
        ("lemma", (), apply("lipschitz", ON_R, 1), (call("f", u),), (array(u, 2),)),
        ("lemma", (), apply("continuous", ON_R), (call("f", u),), (array(u, 2),)),
        (
            "lemma",
            (),
            apply("subgradient", ON_R, x, z),
            (holds("R", u), x, z),
            (member(u, PLANE), *[ORIGIN] * 2),
        ),
    ],
)
def test_an_array_is_not_put_where_a_number_has_another_meaning(step):
    goal = goal_of([ALL_X, first(z) > 0], apply("exists", x, TRUE, first(x) > 0))
    with pytest.raises(RuleError, match="another meaning"):
        subgoals(goal, *step)


@pytest.mark.parametrize("has", PROPERTIES)
def test_a_function_of_a_number_does_not_become_one_of_a_vector(has):
    hidden = has(function(u, call("f", u), member(u, apply("intersection", PLANE, S))))
    plain = has(function(array(u, 2), call("f", u), member(u, S)))
    for step in [
        ("lemma", (), has(ON_R), (holds("R", u),), (member(u, PLANE),)),
        ("lemma", (), has(ON_S), (S,), (PLANE,)),
        ("unfold", "member", (hidden,)),
        ("entries", (hidden,)),
        ("extensionality", hidden, plain),
    ]:
        with pytest.raises(RuleError, match="another meaning"):
            subgoals(goal_of([hidden], FALSE), *step)


def test_a_column_is_not_compared_with_rows_by_extensionality():
    with pytest.raises(RuleError, match="another meaning"):
        subgoals(goal_of([], FALSE), "extensionality", *(over("stack", i, 1, 2, r) for r in (x, array(x, 1))))


def test_a_family_of_numbers_can_become_one_of_vectors():
    def family(body):
        return apply("independent_family", over("lambda", i, 1, 2, body))

    vectors = array(process("X", i), 2)
    *_, rest = subgoals(
        goal_of([], TRUE), "lemma", (), family(process("W", i)), (process("W", i),), (vectors,)
    )
    assert rest.hypotheses == (family(vectors),)


def paradox(named):
    """`false`, from a hypothesis that some T has the members of Russell's set."""
    same = apply("same_set", T, RUSSELL)
    halves = unfold(same, ("same_set", "member")).args
    proof = Proof("instance", (halves[1], T), (ARITH, ARITH))
    others = Proof("instance", (halves[0], T), (ARITH, ARITH))
    proof = Proof("cases", (member(T, T),), (others, proof))
    return Proof("obtain", (named, T), (Proof("unfold", ("same_set member", (same,)), (proof,)),))


NAMED = apply("exists", z, TRUE, eq(z, S))
NAMES_RUSSELL = apply("exists", z, TRUE, eq(z, RUSSELL))


def test_a_set_is_not_put_for_a_variable_that_is_also_a_number():
    general = Proof("witness", (S,), (ARITH, ARITH))
    proof = Proof("lemma", ((), NAMED, (S,), (RUSSELL,)), (general, paradox(NAMES_RUSSELL)))
    with pytest.raises(RuleError, match="only as a set"):
        Theorem(Problem(FALSE), proof, ())


def test_a_set_does_not_reach_a_predicate():
    some = apply("exists", z, TRUE, holds("P", z))
    values = (RUSSELL, apply("same_set", u, RUSSELL))
    with pytest.raises(RuleError, match="only as a set"):
        subgoals(goal_of([], FALSE), "lemma", (holds("P", S),), some, (S, holds("P", u)), values)


def test_a_counterexample_has_no_set_that_no_number_can_stand_for():
    """Some z is S, whatever S is."""
    denial = Proof("contradiction", (), (paradox(NAMES_RUSSELL),))
    model = Model(((S, RUSSELL),), facts=(Fact(NAMES_RUSSELL, FALSE, denial),))
    with pytest.raises(RuleError, match="stands for a set"):
        Refutation(Problem(NAMED), model)


def test_a_counterexample_makes_a_function_random_only_at_the_outcome():
    """f(1, 3) is a constant, whatever the family f is."""
    law = apply("rademacher", rvar("Z"))
    model = Model(sources=(law,), random=((process("f", i), rvar("Z")),), facts=(Fact(law, TRUE, ARITH),))
    Refutation(Problem(negate(apply("rademacher", process("f", 1)))), model)
    with pytest.raises(RuleError, match="not taken at the outcome"):
        Refutation(Problem(negate(apply("rademacher", call("f", 1, 3)))), model)


@pytest.mark.parametrize("name", [x, call("w", i)])
def test_a_name_that_is_taken_at_two_shapes_is_shown_with_both(name):
    shown = declarations(apply("norm", array(name, 2)) <= apply("norm", array(name, 3)))
    assert [part.args[0].value for d in shown for part in d.walk() if part.op == "space"] == [2, 3]


W, V = process("W", i), process("V", i)


@pytest.mark.parametrize(
    ("statement", "others", "complaint"),
    [
        (apply("determined", W, OUTCOME), (), "in view"),
        (apply("determined", W, process("V", OUTCOME)), (), "in view"),
        (apply("determined", W, V), (OUTCOME,), "in view"),
        (apply("determined", W + V, call("V", i, rvar("X"))), (x,), "not taken at the outcome"),
        (eq(apply("Var", call("W", i, 0)), 0), (), "not taken at the outcome"),
    ],
)
def test_a_family_is_replaced_only_where_nothing_else_sees_the_outcome(statement, others, complaint):
    """Every family is a function of the outcome, but the random variable that replaces it need not be."""
    values = (rvar("Y"), *(z for _ in others))
    with pytest.raises(RuleError, match=complaint):
        subgoals(goal_of([], FALSE), "lemma", (), statement, (W, *others), values)


def test_a_plain_function_may_stand_beside_a_family_and_the_outcome_in_view_of_a_variable():
    beside = apply("determined", W, call("f", i, x))
    *_, rest = subgoals(goal_of([], TRUE), "lemma", (), beside, (W,), (rvar("Y"),))
    assert rest.hypotheses == (apply("determined", rvar("Y"), call("f", i, x)),)
    *_, rest = subgoals(goal_of([], TRUE), "lemma", (), apply("determined", x, OUTCOME), (x,), (z,))
    assert rest.hypotheses == (apply("determined", z, OUTCOME),)


def test_only_an_unknown_set_is_given_other_members():
    statement = apply("or", member(x, S), member(x, apply("empty")))
    *_, rest = subgoals(goal_of([], TRUE), "lemma", (), statement, (member(u, T),), (u > 0,))
    assert rest.hypotheses == (apply("or", x > 0, member(x, apply("empty"))),)


def test_each_formula_that_is_unfolded_must_be_in_the_goal():
    with pytest.raises(RuleError, match="not in the goal"):
        subgoals(goal_of([], x > 0), "unfold", "member", (x > 0, member(x, PLANE)))


def test_sets_are_compared_by_their_members_and_other_numbers_by_value():
    for a, b, needed in [
        (apply("card", S), apply("card", T), apply("same_set", S, T)),
        (call("f", S), call("f", T), eq(S, T)),
    ]:
        assert subgoals(goal_of([], TRUE), "extensionality", a, b)[0].claim is needed


def test_extensionality_captures_no_variable_of_either_side():
    a, b = apply("sum", i, member(i, S), i), apply("sum", u, member(u, S), var("i1"))
    assert var("i1") in subgoals(goal_of([], TRUE), "extensionality", a, b)[0].claim.free


@pytest.mark.parametrize(
    ("body", "error"), [(call("f", u), Undecided), (holds("R", u), Undecided), (x, Undefined)]
)
def test_a_question_leaves_nothing_open(body, error):
    with pytest.raises(error):
        Model().question(apply("forall", u, TRUE, body if body.is_formula else body > 0), {})
