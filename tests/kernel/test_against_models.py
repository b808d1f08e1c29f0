"""Substitution and the rules of binders, compared with evaluation in finite models.

The random terms use few names, among them those that the kernel picks, so that captures are likely.
"""

from contextlib import suppress
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.kernel import Evaluator, Model, RuleError, Undecided, Undefined, goal_of, subgoals
from derivations.terms import (
    ONE,
    TRUE,
    CaptureError,
    apply,
    call,
    index_range,
    lift,
    over,
    rvar,
    substitute,
    var,
)
from derivations.terms.binding import instantiate
from derivations.terms.sequences import entry, over_signs

NAMES = [var(name) for name in ("i", "i1", "index", "t")]
S, X = var("s"), rvar("X")
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)
RANDOMS = st.randoms(use_true_random=True)
COIN = ((Fraction(1, 3), ((X, lift(2)),)), (Fraction(2, 3), ((X, lift(-1)),)))


def term(rng, depth, operators=("add", "mul", "sum", "sup", "E", "Esign", "entry", "call")):
    def part():
        return term(rng, depth - 1, operators)

    if depth == 0:
        return rng.choice([*NAMES, *NAMES, X, ONE])
    bound, limit = rng.choice(NAMES), apply("min", term(rng, 0), 2)
    match op := rng.choice(operators):
        case "sum":
            return over(op, bound, 1, limit, part())
        case "sup":
            return apply(op, bound, index_range(bound, lift(-1), limit), part())
        case "Esign":
            return over_signs(S, 2, part())
        case "entry":
            return entry(S, term(rng, 0)) * part()
        case "call":
            return call("h", part())
    return apply(op, part()) if op == "E" else apply(op, part(), part())


def point(rng):
    return {v: lift(rng.randint(-1, 2)) for v in (*NAMES, X)} | {S: apply("vector", 3, 5)}


def evaluator(h=NAMES[0] ** 2 + 1):
    return Evaluator(Model(atoms=COIN, functions=((call("h", NAMES[0]), h),)))


@SEEDED
@given(RANDOMS)
def test_putting_terms_for_variables_is_evaluating_at_their_values(rng):
    whole, at = term(rng, 3), point(rng)
    values = {v: term(rng, 1) for v in rng.sample(NAMES, 2)}
    for put in (substitute, instantiate):
        with suppress(CaptureError, Undecided, Undefined):
            moved = at | {v: evaluator().value(value, at) for v, value in values.items()}
            assert evaluator().value(put(whole, values), at) is evaluator().value(whole, moved)


@SEEDED
@given(RANDOMS)
def test_putting_a_term_for_a_function_is_evaluating_with_that_function(rng):
    whole, at = term(rng, 3), point(rng)
    body = term(rng, 2, ("add", "mul", "sum", "sup"))
    closed = substitute(body, {v: value for v, value in at.items() if v is not NAMES[0]})
    with suppress(CaptureError, Undecided, Undefined):
        found = evaluator().value(instantiate(whole, {call("h", NAMES[0]): body}), at)
        assert found is evaluator(closed).value(whole, at)


@SEEDED
@given(RANDOMS)
def test_what_a_rule_adds_holds_where_its_conditions_do(rng):
    body, index, value, at = term(rng, 2), rng.choice(NAMES), term(rng, 0), point(rng)
    family = apply(rng.choice(("sup", "inf")), index, index_range(index, ONE, term(rng, 0)), body)
    for step in (
        ("one_sign", over_signs(S, 2, body), value),
        ("last_term", over(rng.choice(("sum", "prod")), index, term(rng, 0), value, body)),
        ("extremum", family, term(rng, 0), value),
    ):
        with suppress(RuleError, Undecided, Undefined):
            *conditions, rest = subgoals(goal_of([], TRUE), *step)
            if all(evaluator().holds(condition.claim, at) for condition in conditions):
                assert all(evaluator().holds(added, at) for added in rest.hypotheses)
