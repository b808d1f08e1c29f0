"""Bounds on factorials, binomial coefficients, entropy and products."""

from collections.abc import Callable
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.counting.integers import whole_numbers
from derivations.search.counting.ranges import widened
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.prover import Prover
from derivations.search.structures.atoms import atoms, by_algebra, evident, one_name_each, put
from derivations.search.structures.instances import specialise
from derivations.search.structures.linearity import averaged, peeled
from derivations.terms import (
    EULER,
    ONE,
    ZERO,
    Term,
    apply,
    call,
    eq,
    exp,
    index_range,
    log,
    over,
    substitute,
    var,
)
from derivations.theory.lemmas.scripts import proves

i, j, k, m, n, x = map(var, "ijkmnx")
_WHOLE = [apply("integer", n), apply("integer", k)]
_BINOMIAL, _FACTORIAL = apply("binomial", n, k), apply("factorial", n)


def _numbers(*kept: Term) -> Tactic:
    """The search for a proof about numbers, from these hypotheses alone."""
    return lambda goal: Draft(goal).keep(kept).by(Prover(20_000).scalar)


_ROW = over("sum", i, 0, k, apply("binomial", n, i))


@proves(
    "counting.partial_row",
    "the binomial theorem",
    [*_WHOLE, k >= 1, k <= n],
    _ROW <= (EULER * n / k) ** k,
    _ROW,
)
def _partial_row(goal: Goal) -> Proof:
    """With x = k/n, each term times x^k is at most the term of the expansion of (x + 1)^n."""
    draft = Draft(goal).then("let", x, k / n).have(apply("and", x > 0, x <= 1))
    draft = use(draft, "counting.binomial_theorem", y=ONE)
    whole = draft.goal.hypotheses[-1].args[0]
    draft = widened(draft, _ROW, j, index_range(j, 0, n))
    wide = draft.goal.hypotheses[-1].args[1]

    def each(case: Goal) -> Proof:
        falls = apply("or", j > k, x**k <= x**j)
        known = Draft(case).have(falls, _numbers(x > 0, x <= 1)).have(eq(ONE ** (n - j), 1), by_algebra)
        known = known.have(apply("binomial", n, j) >= 0, whole_numbers)
        return known.keep((*known.goal.hypotheses[-3:], x > 0)).by(lambda left: arith(left, 5, (False,)))

    draft = averaged(draft, (wide, whole), lambda p, q: p * x**k <= q, each, j)
    draft = one_name_each(draft).have(_ROW * x**k <= (x + 1) ** n)
    draft = draft.have(log(x + 1) <= x, _numbers(x > 0)).have(n * log(x + 1) <= k)
    draft = draft.then("fact", "exp_order", (n * log(x + 1), k))
    draft = draft.have(eq((x + 1) ** n, exp(n * log(x + 1))), by_algebra)
    draft = draft.have(
        eq((EULER * n / k) ** k * x**k, exp(k)), lambda g: put(Draft(g), x, k / n).by(by_algebra)
    )
    return draft.by(lambda left: arith(left, 5, (False,)))


def _one_of(whole: Term, goal: Goal) -> Proof:
    """The binomial coefficient is a term of a sum whose terms are not negative."""
    last = whole.args[1].args[2].args[1]
    draft = use(Draft(goal), "means.one_index", a=0, b=last)
    count = draft.goal.hypotheses[-1].args[0]

    def each(case: Goal) -> Proof:
        return Draft(case).have(apply("binomial", n, j) >= 0, whole_numbers).by(by_algebra)

    return averaged(draft, (count, whole), lambda p, q: p * _BINOMIAL <= q, each, j).by()


@proves(
    "counting.binomial_bound",
    "the binomial theorem",
    [*_WHOLE, k >= 1, k <= n],
    _BINOMIAL <= (EULER * n / k) ** k,
    _BINOMIAL,
)
def _binomial_bound(goal: Goal) -> Proof:
    return use(Draft(goal), "counting.partial_row").by(partial(_one_of, _ROW))


@proves(
    "counting.binomial_share", "the binomial theorem", [*_WHOLE, k >= 0, k <= n], _BINOMIAL <= 2**n, _BINOMIAL
)
def _binomial_share(goal: Goal) -> Proof:
    row = over("sum", i, 0, n, apply("binomial", n, i))
    return Draft(goal).have(eq(row, 2**n), Prover().solve).by(partial(_one_of, row))


def _by_induction(relation: str, bound: Callable[[Term], Term], goal: Goal) -> Proof:
    """A bound on n!, from the ratio of one bound to the one before."""

    def later(case: Goal) -> Proof:
        draft = use(Draft(case), "counting.factorial_step", n=m, m=m - 1).have(m >= 2)
        draft = draft.have(apply(relation, m * bound(m - 1), bound(m)), _numbers(m >= 2))
        return draft.by(lambda left: arith(left, 5, (False,)))

    statement = over("forall", m, 1, n, substitute(goal.claim, {n: m}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", m, by=[evident, by_algebra, later])
    )
    return draft.by(partial(specialise, formula=statement, values=(n,)))


_POSITIVE = [apply("integer", n), n >= 1]
proves("counting.factorial_above", "Stirling's bound", _POSITIVE, _FACTORIAL >= (n / EULER) ** n, _FACTORIAL)(
    partial(_by_induction, "ge", lambda at: (at / EULER) ** at)
)
proves(
    "counting.factorial_below", "the definition of a factorial", _POSITIVE, _FACTORIAL <= n**n, _FACTORIAL
)(partial(_by_induction, "le", lambda at: at**at))


def _entropy(name: str, term: Callable[[Term], Term], sign: int) -> None:
    """Each term is bounded by the tangent at 1/n."""
    p = call("p", i)
    whole, mass = over("sum", i, 1, n, term(p)), over("sum", i, 1, n, p)
    positive = over("forall", i, 1, n, p > 0)

    @proves(name, "Gibbs' inequality", [*_POSITIVE, eq(mass, 1), positive], sign * whole <= log(n), whole)
    def _(goal: Goal) -> Proof:
        def each(case: Goal) -> Proof:
            draft = Draft(case).then("instance", positive, j).keep((n >= 1, call("p", j) > 0))
            return draft.by(Prover().scalar)

        def tangent(terms: Term, weights: Term, count: Term) -> Term:
            return sign * terms <= (log(n) - 1) * weights + count / n

        return averaged(Draft(goal), (whole, mass, over("sum", i, 1, n, 1)), tangent, each, j).by(by_algebra)


_entropy("counting.entropy", lambda p: p * log(p), -1)
_entropy("counting.entropy_of_reciprocals", lambda p: p * log(1 / p), 1)


_LOW, _HIGH = (over("prod", i, 1, n, call(name, i)) for name in "fg")
_ORDERED = over("forall", i, 1, n, apply("and", call("f", i) >= 0, call("f", i) <= call("g", i)))


@proves(
    "counting.product_order",
    "induction on the number of factors",
    [apply("integer", n), n >= 0, _ORDERED],
    apply("and", _LOW >= 0, _LOW <= _HIGH),
)
def _product_order(goal: Goal) -> Proof:
    def each(case: Goal) -> Proof:
        draft = Draft(case)
        if m in case.claim.free:
            draft = draft.then("fact", "integer_gap", (m, ZERO)).then("instance", _ORDERED, m)
        for term in atoms(["prod"], case.claim):
            draft = peeled(draft, term)
        return draft.by(lambda left: step(left, "split"))

    statement = over("forall", m, 0, n, substitute(goal.claim, {n: m}))
    draft = Draft(goal).have(statement, lambda whole: step(whole, "induction", m, by=[evident, each, each]))
    return draft.by(partial(specialise, formula=statement, values=(n,)))


_TERMS = over("forall", i, 1, n, call("f", i) > 0)
_LOGARITHMS, _MEAN = over("sum", i, 1, n, log(call("f", i))), over("sum", i, 1, n, call("f", i)) / n


@proves(
    "counting.geometric_mean",
    "the inequality of the means",
    [*_POSITIVE, _TERMS],
    _LOW ** (1 / n) <= _MEAN,
    _LOW ** (1 / n),
)
def _geometric_mean(goal: Goal) -> Proof:
    """Each logarithm lies below the tangent at the arithmetic mean x."""
    whole = _MEAN.args[0]
    draft = use(Draft(goal), "means.positive_product", a=1, b=n)
    draft = draft.have(eq(log(_LOW), _LOGARITHMS), Prover().solve).have(call("f", 1) <= whole, Prover().solve)
    draft = draft.then("instance", _TERMS, ONE).then("let", x, _MEAN).have(x > 0)

    def each(case: Goal) -> Proof:
        return Draft(case).then("instance", _TERMS, j).then("fact", "log_tangent", (call("f", j), x)).by()

    parts = (_LOGARITHMS, whole, over("sum", i, 1, n, 1))
    draft = averaged(draft, parts, lambda p, q, r: p <= (log(x) - 1) * r + q / x, each, j)
    draft = one_name_each(draft).have(log(_LOW) / n <= log(x), lambda left: arith(left, 6, (False,)))
    draft = draft.then("fact", "exp_order", (log(_LOW) / n, log(x)))
    draft = draft.have(eq(_LOW ** (1 / n), exp(log(_LOW) / n)), by_algebra).have(
        eq(exp(log(x)), x), by_algebra
    )
    return draft.by()
