"""Everything that the kernel computes, compared with mpmath on random terms at sampled points."""

import operator
from contextlib import suppress
from fractions import Fraction
from inspect import signature
from itertools import product
from random import Random

import mpmath as mp
import pytest
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.kernel import Evaluator, Model, RuleError, Undecided, Undefined, goal_of, intervals
from derivations.kernel.algebra import Algebra
from derivations.kernel.analysis import holds_on, whole_box
from derivations.kernel.arithmetic import polynomial_forms, settles
from derivations.kernel.context import follows
from derivations.kernel.facts import FACTS, basic_facts
from derivations.kernel.limits import limit
from derivations.kernel.polynomials import TooLarge
from derivations.syntax import parse
from derivations.terms import COMPARISONS, EULER, FUNCTIONS, PI, TRUE, apply, lift, var

x, y = var("x"), var("y")
HALF = Fraction(1, 2)
VALUES = [Fraction(v) for v in (-3, -1, -HALF, 0, Fraction(1, 4), 1, 2, 3)]
POINTS = [{x: a, y: b} for a, b in product(VALUES, repeat=2)]
LEAVES = [x, y] * 5 + [PI, EULER, *map(lift, (0, 1, 1, 2, -1, HALF, 6))]
#: Floats cannot tell on which side of a jump they are, so the tests of the table have these.
CONTINUOUS = [op for op in FUNCTIONS if op not in ("floor", "ceil", "factorial")]
OPERATORS = [*CONTINUOUS, "neg", "min", "max", "ind", "piecewise", *("add", "mul", "div", "pow") * 4]
OPERATORS += ["exp", "log", "sqrt"]
SMOOTH = [op for op in OPERATORS if op not in ("abs", "sign", "min", "max", "ind", "piecewise")]
EXPONENTS = [2, 2, 3, -1, -2, 0, HALF, -HALF, 3 * HALF, Fraction(1, 3)]
RANGES = ["true", "{} > 0", "{} >= 0", "{} < 0", "{} <= 0", "{} != 0", "{} > 1", "0 <= {} <= 1", "{} >= -1"]
UNARY = {name: getattr(mp, name) for name in ("exp", "log", "sqrt", "sign", "cosh", "sinh", "tanh", "atan")}
UNARY |= {name: getattr(mp, name) for name in ("sin", "cos")}
UNARY |= {"abs": abs, "neg": operator.neg, "log2": lambda u: mp.log(u, 2)}
TINY = mp.mpf(10) ** -60


class Unclear(Exception):
    """The term is undefined at the point, or floating point cannot be trusted there."""


def seeded(examples):
    """Run a test on this many seeds."""
    fixed = settings(max_examples=examples, deadline=None, derandomize=True, database=None)
    return lambda test: fixed(given(seed=st.integers(0, 2**32))(test))


@pytest.fixture(autouse=True)
def _precise():
    with mp.workdps(120):
        yield


def term(rng, depth, operators=OPERATORS, leaves=LEAVES):
    def part():
        return term(rng, depth - 1, operators, leaves)

    if depth == 0 or rng.random() < 0.15:
        return rng.choice(leaves)
    match op := rng.choice(operators):
        case "pow":
            return part() ** (rng.choice(EXPONENTS) if rng.random() < 0.7 else part())
        case "ind":
            return apply(op, comparison(rng, depth - 1))
        case "piecewise":
            return apply(op, part(), comparison(rng, 1), part(), rng.choice((TRUE, comparison(rng, 0))))
    return apply(op, part()) if op in UNARY else apply(op, part(), part())


def comparison(rng, depth):
    return apply(rng.choice(COMPARISONS), term(rng, depth), term(rng, rng.randint(0, depth)))


def region(rng):
    """Random hypotheses, with sample points that meet them."""
    texts = [rng.choice(RANGES).format(name) for name in "xy"] + rng.choice(([], [], ["x < y"], ["x*y > 0"]))
    hypotheses = goal_of(map(parse, texts), TRUE).hypotheses
    points = [at for at in POINTS if all(holds(h, at) for h in hypotheses)]
    return hypotheses, rng.sample(points, min(10, len(points)))


def value(t, at):
    """The value as a fraction while that is exact, and then as a float of 120 digits."""
    match t.op:
        case "num":
            return t.value
        case "var":
            return at[t]
        case "pi" | "e":
            return +getattr(mp, t.op)
        case "ind":
            return Fraction(holds(t.args[0], at))
        case "piecewise":
            for branch, test in zip(t.args[::2], t.args[1::2], strict=True):
                if holds(test, at):
                    return value(branch, at)
            raise Unclear
    args = [value(arg, at) for arg in t.args]
    whole = t.op == "pow" and isinstance(args[1], Fraction) and args[1].denominator == 1
    if t.op in ("div", "pow", "log", "log2", "sqrt", "sign"):
        side = sign(args[t.op == "div"])
        if t.op == "sign":
            return Fraction(side)
        if side == 0 and (t.op == "sqrt" or (t.op == "pow" and sign(args[1]) > 0)):
            return Fraction(0)
        if side == 0 or (side < 0 and t.op != "div" and not whole):
            raise Unclear
    if t.op in ("pow", "exp", "cosh", "sinh", "tanh") and abs(args[-1]) > 40:
        raise Unclear
    if not (whole or t.op in ("add", "mul", "div", "neg", "abs", "min", "max")) or mp.mpf in map(type, args):
        args = [real(arg) for arg in args]
    match t.op:
        case "add" | "min" | "max":
            result = {"add": sum, "min": min, "max": max}[t.op](args)
        case "mul":
            result = 1
            for arg in args:
                result *= arg
        case "div" | "pow":
            result = args[0] / args[1] if t.op == "div" else args[0] ** args[1]
        case _:
            result = UNARY[t.op](*args)
    if abs(result) > 10**20:
        raise Unclear
    return result


def real(number):
    return mp.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else number


def sign(number):
    if not isinstance(number, Fraction) and abs(number) < TINY:
        raise Unclear
    return (number > 0) - (number < 0)


def holds(formula, at):
    match formula.op:
        case "true" | "false":
            return formula is TRUE
        case "and" | "or":
            return (all if formula.op == "and" else any)(holds(part, at) for part in formula.args)
        case "not":
            return not holds(formula.args[0], at)
        case "integer":
            if not isinstance(number := value(formula.args[0], at), Fraction):
                raise Unclear
            return number.denominator == 1
    a, b = formula.args
    return getattr(operator, formula.op)(sign(value(apply("add", a, -b), at)), 0)


def close(a, b):
    return abs(real(a) - real(b)) < TINY * (1 + abs(real(a)))


def never_fails(formula, points):
    """No sample violates the formula, not even an equation, which floats cannot confirm."""
    for at in points:
        with suppress(Unclear):
            assert holds(formula, at), f"{formula} at {at}"


@seeded(50)
def test_exact_evaluation_agrees(seed):
    rng = Random(seed)
    t, formula = term(rng, 3), comparison(rng, 2)
    for at in rng.sample(POINTS, 6):
        evaluator = Evaluator(Model(tuple((v, lift(number)) for v, number in at.items())))
        with suppress(Unclear, Undecided):
            expected = value(t, at)  # where this is defined, Undefined fails the test
            assert close(value(evaluator.value(t, evaluator.constants), {}), expected), f"{t} at {at}"
        with suppress(Unclear, Undecided):
            assert holds(formula, at) == evaluator.holds(formula, evaluator.constants), f"{formula} at {at}"


@seeded(40)
def test_what_exact_evaluation_calls_undefined_has_no_value(seed):
    rng = Random(seed)
    t, at = term(rng, 3), rng.choice(POINTS)
    try:
        Evaluator(Model()).value(t, {v: lift(number) for v, number in at.items()})
    except Undefined:
        with pytest.raises(Unclear):
            value(t, at)
    except Undecided:
        pass


@seeded(50)
def test_enclosures_contain_the_value(seed):
    rng = Random(seed)
    t, (hypotheses, points) = term(rng, 3), region(rng)
    with ctx.workprec(rng.choice((16, 64))):
        whole = whole_box(goal_of(hypotheses, x + y > 0))
        for at in points:
            near = {
                v: (intervals.point(n - rng.randint(0, 2))[0], intervals.point(n)[1]) for v, n in at.items()
            }
            for box in (whole, near):
                low, high = map(
                    intervals.fraction, intervals.Enclosure(box, lambda f: follows(hypotheses, f))(t)
                )
                with suppress(Unclear):
                    found = real(value(t, at))
                    assert low is None or real(low) <= found + TINY, f"{t} at {at}"
                    assert high is None or found - TINY <= real(high), f"{t} at {at}"


@seeded(50)
def test_no_box_shows_a_bound_that_a_point_in_it_breaks(seed):
    rng = Random(seed)
    t, at = term(rng, 3, SMOOTH), rng.choice(POINTS)
    sides = [
        (lift(n - Fraction(rng.randint(0, 2), 16)), v, n + Fraction(rng.randint(0, 2), 16))
        for v, n in at.items()
    ]
    hypotheses = [bound for low, v, high in sides for bound in (low <= v, v <= high)]
    with suppress(Unclear), ctx.workprec(64):
        found = Fraction(int(real(value(t, at)) * 10**9), 10**9)
        for claim in (t >= found + Fraction(2, 10**9), t <= found - Fraction(2, 10**9)):
            goal = goal_of(hypotheses, claim)
            assert not holds_on(goal, whole_box(goal)), f"{claim} at {at}"


@seeded(70)
def test_a_normal_form_equals_its_term(seed):
    rng = Random(seed)
    t, (hypotheses, points) = term(rng, 3), region(rng)
    with suppress(TooLarge):
        simple = Algebra(hypotheses).simplify(t)
        for at in points:
            with suppress(Unclear):
                assert close(value(t, at), value(simple, at)), f"{t} is not {simple} at {at}"


@seeded(40)
def test_a_polynomial_form_is_equivalent(seed):
    rng = Random(seed)
    formula, (hypotheses, points) = comparison(rng, 3), region(rng)
    with suppress(TooLarge):
        (form,) = polynomial_forms(Algebra(hypotheses), [formula])
        for at in points:
            with suppress(Unclear):
                assert holds(formula, at) == holds(form, at), f"{formula} is not {form} at {at}"


@seeded(40)
def test_arithmetic_accepts_nothing_that_a_point_violates(seed):
    rng = Random(seed)
    claim, (hypotheses, points) = comparison(rng, 2), region(rng)
    with suppress(TooLarge):
        if settles(goal_of(hypotheses, claim), False, 2) or settles(goal_of(hypotheses, claim), True, 2):
            never_fails(claim, points)


@seeded(40)
def test_a_term_called_positive_is_positive(seed):
    rng = Random(seed)
    t, (hypotheses, points) = term(rng, 2), region(rng)
    for strict, claim in ((True, t > 0), (False, t >= 0)):
        if Algebra(hypotheses).is_positive(t, strict=strict):
            never_fails(claim, points)


@pytest.mark.parametrize("name", sorted(FACTS.keys() - {"sign_entry"}))  # that one is a definition
def test_a_tabled_fact_holds(name):
    arity = len(signature(FACTS[name]).parameters)
    for rest in product(map(lift, (1, 2, 4, 9)), repeat=max(0, arity - 2)):
        never_fails(FACTS[name](*(x, y, *rest)[:arity]), POINTS)


@pytest.mark.parametrize(
    "t",
    [apply(op, x) for op in CONTINUOUS]
    + [x**n for n in (*EXPONENTS, y)]
    + [apply("integer", t) for t in (x + y, x * y, -x, x**y, apply("min", x, y), apply("abs", x))],
    ids=str,
)
def test_the_basic_facts_hold(t):
    for formula in basic_facts(t):
        never_fails(formula, POINTS)


@seeded(70)
def test_a_limit_is_approached(seed):
    rng = Random(seed)
    f, side = term(rng, 3, SMOOTH, [x] * 5 + [lift(1), lift(2), lift(-1)]), rng.choice((1, -1))
    end = rng.choice((None, 0, 1))
    near = () if end is None else (x > end if side > 0 else x < end,)
    with suppress(RuleError, TooLarge, Unclear):
        found = real(value(limit(goal_of(near, TRUE), f, x, None if end is None else lift(end), side), {}))
        steps = (
            (Fraction(1, 10**3), Fraction(1, 10**18))
            if end is not None
            else (Fraction(1, 5), Fraction(1, 20))
        )
        far, nearer = (
            abs(real(value(f, {x: -side / h if end is None else end + side * h})) - found) for h in steps
        )
        assert nearer < TINY or nearer < (0.98 if end is None else 0.9) * far, f"{f} at {end}, {side}"
