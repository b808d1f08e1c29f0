"""Factorials, binomial coefficients and rounding."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, arith, step
from derivations.search.expectation.pointwise import named
from derivations.search.lemmas import use
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    evident,
    ground,
    indexed,
    is_evident,
    new,
    put,
    ring_of,
)
from derivations.search.structures.linearity import averaged
from derivations.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    Term,
    all_of,
    apply,
    conjuncts,
    eq,
    lift,
    negate,
    product,
    substitute,
    total,
)
from derivations.terms.binders import body_at, limits, range_at
from derivations.terms.definitions import unfold

_MOST_FACTORS = 4


def whole_numbers(goal: Goal) -> Proof:
    """Arithmetic that knows which numbers are integers."""
    with suppress(Stuck):
        return evident(goal)
    return arith(goal, 5, (False,))


def by_rounding(search: Search, goal: Goal) -> Proof:
    """A floor or a ceiling is an integer within 1 of its argument, and nothing more is to be known of it."""
    terms = atoms(("floor", "ceil"), goal.claim, *ground(goal))
    if not terms:
        raise Stuck(goal)
    draft = Draft(goal)
    for term in terms:
        u = term.args[0]
        near = (u - 1 < term, term <= u) if term.op == "floor" else (u <= term, term < u + 1)
        draft = draft.have(all_of((apply("integer", term), *near)), evident)
    near_only = draft
    sides = goal.claim.args if goal.claim.op in COMPARISONS else ()
    for pair in (
        *permutations(sides, 2),
        *((term, ZERO) for term in terms),
        *((ZERO, term) for term in terms),
    ):
        draft = draft.then("fact", "integer_gap", pair)
    with suppress(Stuck):
        return draft.by(whole_numbers)
    return named(near_only, terms).by(search.solve)


def _as_factorials(search: Search, goal: Goal) -> Proof:
    """Take the cases in which a binomial coefficient is 0, and write the others with factorials."""
    for term in atoms(["binomial"], goal.claim):
        ratio, inside, _, _ = unfold(term, ["binomial"]).args
        for test in conjuncts(inside):
            if not is_evident(goal, test) and not is_evident(goal, negate(inside)):
                return step(goal, "cases", test, by=partial(_as_factorials, search))
        value = ratio if is_evident(goal, inside) else ZERO

        def by_definition(same: Goal) -> Proof:
            return step(same, "unfold", "binomial", (same.claim,), by=by_algebra)

        draft = put(Draft(goal).have(eq(term, value), by_definition), term, value)
        return draft.by(partial(_as_factorials, search))
    search.spend(goal, 3)
    return _reduced(Draft(goal)).by(search.scalar)


def _reduced(draft: Draft) -> Draft:
    """Write each factorial by the smallest one whose argument is a little less."""
    for _ in range(4 * _MOST_FACTORS):
        goal = draft.goal
        ring, terms = ring_of(goal), atoms(["factorial"], goal.claim, *ground(goal))
        for high, low in permutations(terms, 2):
            gap = ring.simplify(high.args[0] - low.args[0])
            if gap.op == "num" and gap.value.denominator == 1 and 1 <= gap.value <= _MOST_FACTORS:
                n = high.args[0]
                lower = low.args[0] if gap is ONE else ring.simplify(n - 1)
                with suppress(Stuck):
                    draft = use(draft, "counting.factorial_step", whole_numbers, n=n, m=lower)
                    draft = put(draft, *draft.goal.hypotheses[-1].args)
                    break
        else:
            break
    return draft


def by_factorials(search: Search, goal: Goal) -> Proof:
    terms = atoms(("factorial", "binomial"), goal.claim)
    if len(atoms(("factorial", "binomial"), goal.claim, *ground(goal))) < 2 and not any(
        term.op == "binomial" and term.args[1].op == "num" for term in terms
    ):
        raise Stuck(goal)
    return _as_factorials(search, goal)


def _weights(goal: Goal, term: Term) -> Iterator[tuple[Term, Term]]:
    """An x and a y for which the sum's term may be a polynomial times binomial(n, k)*x^k*y^(n - k)."""
    k, (_, n) = new("k", goal), limits(term)
    ring, x, y = ring_of(goal.assuming(range_at(term, k))), ONE, ONE
    for power in atoms(("pow", "exp"), body_at(term, k)):
        exponent = power.args[-1]
        slope = ring.simplify(substitute(exponent, {k: k + 1}) - exponent)
        if k in power.free and k not in slope.free:
            if power.op == "pow" and ring.equal(exponent, n - k):
                y = power.args[0] if y is ONE else y * power.args[0]
            else:
                base = (
                    power.args[0]
                    if power.op == "pow" and slope is ONE
                    else power.rebuild(*power.args[:-1], slope)
                )
                x = base if x is ONE else x * base
    yield x, y
    yield ring.simplify(1 / x), y


def by_binomial_theorem(search: Search, goal: Goal) -> Proof:
    """A sum of binomial terms times a polynomial of degree 2 or less, by the theorem and its derivatives."""
    draft = Draft(goal)
    for term in indexed(["sum"], goal.claim):
        if atoms(["binomial"], term.args[2]) and limits(term)[0] is ZERO:
            search.spend(goal, 10)
            for x, y in _weights(goal, term):
                with suppress(Stuck):
                    draft = _summed(draft, term, x, y)
                    break
    if not draft.steps:
        raise Stuck(goal)
    return draft.by(search.solve)


def _summed(draft: Draft, term: Term, x: Term, y: Term) -> Draft:
    k, n = new("k", draft.goal), limits(term)[1]
    body = body_at(term, k)
    fixed = {
        part: ONE
        for part in atoms(("binomial", "pow", "exp"), body)
        if part.op == "binomial" or k in part.args[-1].free
    }
    ring = ring_of(draft.goal.assuming(range_at(term, k)))
    weight = apply("binomial", n, k) * x**k * y ** (n - k)
    factor = min(ring.simplify(body / weight), ring.simplify(substitute(body, fixed)), key=lambda t: t.size)
    values = [ring.simplify(substitute(factor, {k: lift(at)})) for at in range(3)]
    differences = (values[0], values[1] - values[0], (values[2] - 2 * values[1] + values[0]) / 2)
    parts, shares = [], []
    for name, difference in zip(("theorem", "mean", "second_moment"), differences, strict=True):
        if (share := ring.simplify(difference)) is not ZERO:
            draft = use(draft, f"counting.binomial_{name}", whole_numbers, n=n, x=x, y=y)
            parts.append(draft.goal.hypotheses[-1].args)
            shares.append(share)

    def combination(whole: Term, *slots: Term) -> Term:
        return eq(whole, total(product(pair) for pair in zip(shares, slots, strict=True)))

    draft = averaged(draft, [term, *(whole for whole, _ in parts)], combination, by_algebra)
    value = combination(term, *(closed for _, closed in parts))
    return put(draft.have(value, by_algebra), *value.args)
