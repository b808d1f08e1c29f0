"""Lemmas about the norms that are defined by entries: Hölder, Minkowski, and how the norms compare."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.lemmas import Value, use
from derivations.search.linear.combining import generally
from derivations.search.prover import Prover
from derivations.search.structures.atoms import atoms, by_algebra, evident, ground, one_name_each
from derivations.search.structures.linearity import averaged
from derivations.terms import ONE, Term, all_of, apply, call, eq, index_range, lift, log, over, sqrt, var
from derivations.terms.arrays import array, at, inner, norm, plus, scale
from derivations.terms.binders import body_at, range_at
from derivations.terms.build import holds
from derivations.terms.definitions import unfold
from derivations.theory.lemmas.linear import (
    SOME,
    at_value,
    by_triangle,
    extreme,
    size,
    term_of_sum,
    unfolding,
    z3,
)
from derivations.theory.lemmas.scripts import proves

i, j, n, a, b, c, p, q, r, s, t, u, v, w = map(var, "ijnabcpqrstuvw")
x, y, z = (array(name, n) for name in "xyz")
COMBINED = eq(z, plus(scale(a, x), scale(b, y)))
_COUNT = over("sum", i, 1, n, 1)
_COMPARISON, _TRIANGLE, _HOLDER = "the comparison of norms", "the triangle inequality", "Hölder's inequality"


def l1(vector: Term) -> Term:
    return apply("pnorm", vector, 1)


def lp(vector: Term, power: Term = p) -> Term:
    return apply("pnorm", vector, power)


def top(vector: Term) -> Term:
    return apply("maxnorm", vector)


def scalar(goal: Goal) -> Proof:
    return Prover().scalar(goal)


def as_sums(draft: Draft, *terms: Term) -> tuple[Draft, list[Term]]:
    """Say what sums these norms and inner products are."""
    meanings = [unfold(term, ("pnorm", "inner", "at")) for term in terms]
    for stated in map(eq, terms, meanings):
        draft = draft.have(
            stated, lambda goal: unfolding(Draft(goal), goal.claim, "pnorm inner at").by(evident)
        )
    return draft, meanings


def at_each(goal: Goal, index: Term = j) -> Proof:
    """A claim about one entry, from all that is known of every entry."""
    draft = Draft(goal)
    for h in (h for h in goal.hypotheses if h.op == "forall"):
        draft = draft.then("instance", h, index, by=evident)
    return draft.by(z3)


def _norm(kind: str, of: Callable[[Term], Term], given: tuple[Term, ...]) -> None:
    claim = eq(of(z), size(a) * of(x))

    def script(goal: Goal) -> Proof:
        return use(Draft(goal), f"linear.{kind}_sign", x=z).by(partial(by_triangle, kind))

    proves(f"linear.{kind}_multiple", "the homogeneity of a norm", [*given, eq(z, scale(a, x))], claim)(
        script
    )


# The norms of orders 1 and infinity


@proves("linear.l1_sign", "the sign of a norm", [], l1(x) >= 0)
def _(goal: Goal) -> Proof:
    draft, sums = as_sums(Draft(goal), l1(x))
    return averaged(draft, sums, lambda whole: whole >= 0, z3).by(z3)


@proves(
    "linear.l1_of_weights",
    "the definition of a norm",
    [over("forall", i, 1, n, at(x, i) >= 0)],
    eq(l1(x), over("sum", i, 1, n, at(x, i))),
)
def _(goal: Goal) -> Proof:
    draft, (whole,) = as_sums(Draft(goal), l1(x))
    return averaged(draft, [whole, goal.claim.args[1]], eq, at_each, j).by(z3)


@proves("linear.l1_triangle", _TRIANGLE, [COMBINED], l1(z) <= size(a) * l1(x) + size(b) * l1(y))
def _(goal: Goal) -> Proof:
    draft, sums = as_sums(Draft(goal).then("rewrite", *COMBINED.args), l1(COMBINED.args[1]), l1(x), l1(y))
    return averaged(draft, sums, lambda e, f, g: e <= size(a) * f + size(b) * g, at_each, j).by(z3)


_norm("l1", l1, ())


def _entries_below(vector: Term, bound: Term) -> Term:
    return over("forall", i, 1, n, size(at(vector, i)) <= bound)


def fixing(tactic: Tactic) -> Tactic:
    return lambda goal: step(goal, "fix", j, by=tactic) if goal.claim.op == "forall" else z3(goal)


@proves("linear.maxnorm_bound", "the definition of the largest entry", SOME, _entries_below(x, top(x)))
def _(goal: Goal) -> Proof:
    whole = unfold(l1(x), ["pnorm"])
    by = [evident, fixing(lambda one: term_of_sum(Draft(one), whole, j).by(z3))]
    return extreme(Draft(goal), top(x), whole, ONE, by).by(fixing(at_each))


@proves(
    "linear.maxnorm_best", "the definition of the largest entry", [*SOME, _entries_below(x, c)], top(x) <= c
)
def _(goal: Goal) -> Proof:
    return extreme(Draft(goal), top(x), c, ONE, [evident, fixing(at_each)]).by(z3)


def bounded(draft: Draft, vector: Term) -> Draft:
    return use(draft, "linear.maxnorm_bound", x=vector)


@proves("linear.maxnorm_sign", "the sign of a norm", SOME, top(x) >= 0)
def _(goal: Goal) -> Proof:
    return at_value(bounded(Draft(goal), x), ONE).by(z3)


@proves(
    "linear.maxnorm_triangle", _TRIANGLE, [*SOME, COMBINED], top(z) <= size(a) * top(x) + size(b) * top(y)
)
def _(goal: Goal) -> Proof:
    draft = bounded(bounded(Draft(goal).then("rewrite", *COMBINED.args), x), y)
    by = fixing(lambda one: unfolding(Draft(one), one.claim, "at").by(at_each))
    return use(draft, "linear.maxnorm_best", by, x=COMBINED.args[1], c=goal.claim.args[1]).by(evident)


_norm("maxnorm", top, SOME)


@proves("linear.holder_l1", _HOLDER, SOME, size(inner(x, y)) <= l1(x) * top(y))
def _(goal: Goal) -> Proof:
    draft, sums = as_sums(bounded(Draft(goal), y), inner(x, y), l1(x))
    for sign in (1, -1):
        draft = averaged(draft, sums, lambda f, g, sign=sign: sign * f <= g * top(y), at_each, j)
    return draft.by(z3)


@proves("linear.l1_maxnorm", _COMPARISON, SOME, all_of((top(x) <= l1(x), l1(x) <= n * top(x))))
def _(goal: Goal) -> Proof:
    draft, (whole,) = as_sums(bounded(Draft(goal), x), l1(x))
    draft = averaged(draft, [whole, _COUNT], lambda f, count: f <= count * top(x), at_each, j)
    by = fixing(lambda one: term_of_sum(Draft(one), whole, j).by(z3))
    return use(draft, "linear.maxnorm_best", by, c=l1(x)).by(z3)


@proves("linear.norm_maxnorm", _COMPARISON, SOME, all_of((top(x) <= norm(x), norm(x) <= sqrt(n) * top(x))))
def _(goal: Goal) -> Proof:
    by = fixing(lambda one: use(Draft(one), "linear.entry_square", a=j, b=1, k=1).by(z3))
    draft = use(use(Draft(goal), "linear.maxnorm_best", by, c=norm(x)), "linear.maxnorm_sign")
    draft, (whole,) = as_sums(bounded(draft, x), inner(x, x))
    return averaged(draft, [whole, _COUNT], lambda f, count: f <= count * top(x) ** 2, at_each, j).by(z3)


@proves("linear.l1_norm", _COMPARISON, SOME, all_of((norm(x) <= l1(x), l1(x) <= sqrt(n) * norm(x))))
def _(goal: Goal) -> Proof:
    draft = use(use(use(Draft(goal), "linear.holder_l1", y=x), "linear.l1_maxnorm"), "linear.l1_sign")
    draft = draft.have(norm(x) <= l1(x), z3).keep([*SOME, norm(x) <= l1(x)])
    draft, sums = as_sums(draft, l1(x), inner(x, x))
    mean = l1(x) / n
    draft = averaged(
        draft, [*sums, _COUNT], lambda f, g, count: 2 * mean * f <= g + mean**2 * count, at_each, j
    )
    return draft.by(z3)


# Powers

_POWERS = "the laws of powers"
CONJUGATE = (p > 1, q > 1, eq(1 / p + 1 / q, 1))


def by_zeros(goal: Goal, bases: list[Term], positive: Tactic = scalar) -> Proof:
    """Each base is 0, which arithmetic knows the powers of, or all are positive."""
    if not bases:
        return positive(goal)
    return step(
        goal, "cases", bases[0] > 0, by=[partial(by_zeros, bases=bases[1:], positive=positive), _at_zero]
    )


def _at_zero(goal: Goal) -> Proof:
    draft = Draft(goal)
    for power in atoms(["pow"], goal.claim, *ground(goal)):
        draft = draft.have(power >= 0, z3)
    return draft.by(z3)


@proves("linear.power_of_quotient", _POWERS, [u >= 0, s > 0, p > 0], eq((u / s) ** p, u**p / s**p))
def _(goal: Goal) -> Proof:
    return by_zeros(goal, [u])


@proves("linear.root_of_power", _POWERS, [u >= 0, p > 0, eq(p * c, 1)], eq((u**p) ** c, u))
def _(goal: Goal) -> Proof:
    return Draft(goal).then("rewrite", c, 1 / p).by(partial(by_zeros, bases=[u]))


@proves("linear.above_root", _POWERS, [u >= 0, p > 0, u ** (1 / p) < s], all_of((s > 0, u < s**p)))
def _(goal: Goal) -> Proof:
    return Draft(goal).have(s > 0, z3).by(partial(by_zeros, bases=[u]))


@proves("linear.root_below", _POWERS, [u >= 0, p > 0, s > 0, u <= s**p], u ** (1 / p) <= s)
def _(goal: Goal) -> Proof:
    return by_zeros(goal, [u])


def _by_tangent(goal: Goal, pair: tuple[Term, Term]) -> Proof:
    return step(goal, "fact", "exp_tangent", pair, by=by_algebra)


@proves("linear.young", "Young's inequality", [u >= 0, v >= 0, *CONJUGATE], u * v <= u**p / p + v**q / q)
def _(goal: Goal) -> Proof:
    def tangents(case: Goal) -> Proof:
        draft, known = Draft(case), []
        for base, power in ((u, p), (v, q)):
            known.append(u * v * (1 + power * log(base) - log(u) - log(v)) <= base**power)
            touching = (power * log(base), log(u) + log(v))
            draft = draft.have(known[-1], partial(_by_tangent, pair=touching))
        return draft.keep([*known, *CONJUGATE]).by(z3)

    return by_zeros(goal, [u, v], tangents)


@proves(
    "linear.power_tangent",
    "Bernoulli's inequality",
    [u >= 0, w > 0, p >= 1],
    w**p * (1 + p * (u / w - 1)) <= u**p,
)
def _(goal: Goal) -> Proof:
    draft = use(Draft(goal), "linear.power_of_quotient", s=w)
    bernoulli: Tactic = partial(by_zeros, bases=[t])
    given, claim = (t >= 0, p >= 1), 1 + p * (t - 1) <= t**p
    return draft.then("lemma", given, claim, (t,), (u / w,), by=[bernoulli, z3, z3]).by(z3)


@proves(
    "linear.convex_power",
    "the convexity of a power",
    [u >= 0, v >= 0, w >= 0, a >= 0, b >= 0, a + b <= 1, p >= 1, w <= a * u + b * v],
    w**p <= a * u**p + b * v**p,
)
def _(goal: Goal) -> Proof:
    def tangents(case: Goal) -> Proof:
        draft = use(use(Draft(case), "linear.power_tangent"), "linear.power_tangent", u=v)
        rises = a * (1 + p * (u / w - 1)) + b * (1 + p * (v / w - 1)) >= 1
        draft = draft.have(rises, lambda left: Draft(left).keep(case.hypotheses).by(z3))
        e, f, g, h, m = map(var, "efghm")
        given = [a >= 0, b >= 0, m >= 0, m * e <= g, m * f <= h, a * e + b * f >= 1]
        values = {e: 1 + p * (u / w - 1), f: 1 + p * (v / w - 1), g: u**p, h: v**p, m: w**p}
        return generally(draft, given, m <= a * g + b * h, values, evident).by(evident)

    return by_zeros(goal, [w], tangents)


# Hölder and Minkowski

_F, _G = size(call("f", i)), size(call("g", i))


def _sum(body: Term) -> Term:
    return apply("sum", i, holds("R", i), body)


def _signed(draft: Draft, whole: Term) -> Draft:
    return averaged(
        draft,
        [whole],
        lambda value: value >= 0,
        lambda one: Draft(one).keep(h for h in one.hypotheses if h.size < 4).by(z3),
    )


def by_equations(goal: Goal) -> Proof:
    """A hypothesis, once a norm is written as a sum or back. Z3 is spared the powers in the others."""
    with suppress(Stuck):
        return evident(goal)
    draft = Draft(goal)
    for h in (h for h in goal.hypotheses if h.op == "eq" and h.args[0].op == "pnorm"):
        draft = draft.then("rewrite", *h.args, by=evident)
    return draft.by(evident)


def _exceeding(draft: Draft, whole: Term, power: Term, bound: Term) -> Draft:
    """A bound that exceeds a root of a sum is positive, and its power exceeds the sum."""
    return use(_signed(draft, whole), "linear.above_root", by_equations, u=whole, p=power, s=bound)


def _quotient(draft: Draft, base: Term, divisor: Term, power: Term) -> Draft:
    draft = use(draft, "linear.power_of_quotient", u=base, s=divisor, p=power)
    return draft.then("rewrite", *draft.goal.hypotheses[-1].args, by=evident)


_ROOTS = (_sum(_F**p) ** (1 / p), _sum(_G**q) ** (1 / q))
_PRODUCTS = _sum(size(call("f", i) * call("g", i)))


@proves("linear.holder_bounds", _HOLDER, [*CONJUGATE, _ROOTS[0] < s, _ROOTS[1] < t], _PRODUCTS <= s * t)
def _(goal: Goal) -> Proof:
    draft = _exceeding(_exceeding(Draft(goal), _sum(_F**p), p, s), _sum(_G**q), q, t)

    def termwise(one: Goal) -> Proof:
        f, g = size(call("f", j)), size(call("g", j))
        inside = use(Draft(one).keep([*CONJUGATE, s > 0, t > 0]), "linear.young", u=f / s, v=g / t)
        inside = _quotient(_quotient(inside, f, s, p), g, t, q)
        return inside.then("rewrite", size(call("f", j) * call("g", j)), f * g).by(
            partial(_by_hypothesis, op="le")
        )

    relation = lambda e, f, g: e / (s * t) <= f / s**p / p + g / t**q / q  # noqa: E731
    draft = averaged(draft, [_PRODUCTS, _sum(_F**p), _sum(_G**q)], relation, termwise, j)
    given = [*CONJUGATE, s > 0, t > 0, a > 0, b > 0, u < a, v < b, w / (s * t) <= u / a / p + v / b / q]
    values = {a: s**p, b: t**q, u: _sum(_F**p), v: _sum(_G**q), w: _PRODUCTS}
    steps = [z3, *(evident for _ in given)]
    return draft.then("lemma", tuple(given), w <= s * t, tuple(values), tuple(values.values()), by=steps).by(
        evident
    )


def _by_hypothesis(goal: Goal, op: str) -> Proof:
    """The claim is the last such hypothesis, written in another way."""
    last = [h for h in goal.hypotheses if h.op == op][-1]
    draft = Draft(goal).then("factor", last, ONE)
    return draft.by(evident)


@proves("linear.holder_sums", _HOLDER, CONJUGATE, _PRODUCTS <= _ROOTS[0] * _ROOTS[1])
def _(goal: Goal) -> Proof:
    """Otherwise bounds a little above the roots would contradict the last lemma."""
    draft = _signed(_signed(Draft(goal), _sum(_F**p)), _sum(_G**q))
    low = draft.goal.claim.args[0]
    every = apply("forall", s, _ROOTS[0] < s, apply("forall", t, _ROOTS[1] < t, low <= s * t))
    draft = draft.have(
        every, lambda goal: use(Draft(goal).then("fix", s).then("fix", t), "linear.holder_bounds").by(evident)
    )

    def limit(goal: Goal) -> Proof:
        excess = w - u * v
        inside = Draft(goal).then("contradiction")
        inside = inside.then("let", c, excess / (excess + u + v + 2))
        inside = inside.have(all_of((c > 0, (u + c) * (v + c) < w)), z3)
        return at_value(at_value(inside, u + c), v + c).by(evident)

    given = (u >= 0, v >= 0, apply("forall", s, u < s, apply("forall", t, v < t, w <= s * t)))
    by = [limit, z3, z3, evident]
    return draft.then("lemma", given, w <= u * v, (u, v, w), (*_ROOTS, low), by=by).by(evident)


@proves("linear.pnorm_sign", "the sign of a norm", [p > 0], lp(x) >= 0)
def _(goal: Goal) -> Proof:
    draft, (root,) = as_sums(Draft(goal), lp(x))
    return _signed(draft, root.args[0]).by(z3)


@proves("linear.holder", _HOLDER, CONJUGATE, size(inner(x, y)) <= lp(x) * lp(y, q))
def _(goal: Goal) -> Proof:
    draft, (whole, *_) = as_sums(Draft(goal), inner(x, y), lp(x), lp(y, q))
    ranged = {"R": lambda index: over("sum", index, 1, n, 1).args[1]}
    draft = use(draft, "linear.holder_sums", f=partial(at, x), g=partial(at, y), **ranged)
    products = draft.goal.hypotheses[-1].args[0]
    for sign in (1, -1):
        draft = averaged(draft, [whole, products], lambda f, g, sign=sign: sign * f <= g, at_each, j)
    return one_name_each(draft).by(z3)


@proves(
    "linear.pnorm_bounds",
    "Minkowski's inequality",
    [p >= 1, lp(x) < s, lp(y) < t, r > 0, size(a) * s + size(b) * t <= r],
    lp(COMBINED.args[1]) <= r,
)
def _(goal: Goal) -> Proof:
    draft, roots = as_sums(Draft(goal), goal.claim.args[0], lp(x), lp(y))
    whole, first, second = (root.args[0] for root in roots)
    draft = _signed(_exceeding(_exceeding(draft, first, p, s), second, p, t), whole)
    shares = (size(a) * s / r, size(b) * t / r)
    plain = [h for h in draft.goal.hypotheses if n not in h.free]

    def termwise(one: Goal) -> Proof:
        e, f, g = (body_at(part, j).args[0] for part in (whole, first, second))
        inside = use(
            Draft(one).keep(plain),
            "linear.convex_power",
            z3,
            u=f / s,
            v=g / t,
            w=e / r,
            a=shares[0],
            b=shares[1],
        )
        return _quotient(_quotient(_quotient(inside, e, r, p), f, s, p), g, t, p).by(evident)

    relation = lambda e, f, g: e / r**p <= shares[0] * (f / s**p) + shares[1] * (g / t**p)  # noqa: E731
    draft = averaged(draft, [whole, first, second], relation, termwise, j)
    e, f, g = map(var, "efg")
    given = (
        a >= 0,
        b >= 0,
        a + b <= 1,
        e > 0,
        f > 0,
        g > 0,
        u < f,
        v < g,
        w / e <= a * (u / f) + b * (v / g),
    )
    values = (*shares, r**p, s**p, t**p, first, second, whole)
    side: Tactic = lambda left: evident(left) if n in left.claim.free else Draft(left).keep(plain).by(z3)  # noqa: E731
    draft = draft.then(
        "lemma", given, w <= e, (a, b, e, f, g, u, v, w), values, by=[z3, *(side for _ in given)]
    )
    return use(draft, "linear.root_below", u=whole, s=r).by(by_equations)


@proves(
    "linear.pnorm_triangle",
    "Minkowski's inequality",
    [p >= 1, COMBINED],
    lp(z) <= size(a) * lp(x) + size(b) * lp(y),
)
def _(goal: Goal) -> Proof:
    draft = Draft(goal).then("rewrite", *COMBINED.args).keep([p >= 1]).then("contradiction")
    draft = use(use(draft, "linear.pnorm_sign"), "linear.pnorm_sign", x=y)
    low, high = draft.goal.hypotheses[1].args
    draft = draft.then("let", c, (low - high) / (size(a) + size(b) + 2)).have(c > 0, z3)
    return use(draft, "linear.pnorm_bounds", z3, s=lp(x) + c, t=lp(y) + c, r=low - c).by(z3)


_norm("pnorm", lp, (p >= 1,))


@proves("linear.pnorm_two", "the definition of the Euclidean norm", [], eq(lp(x, lift(2)), norm(x)))
def _(goal: Goal) -> Proof:
    draft, (root, whole) = as_sums(Draft(goal), goal.claim.args[0], inner(x, x))
    return averaged(draft, [root.args[0], whole], eq, at_each, j).by(z3)


@proves(
    "linear.pnorm_maxnorm",
    _COMPARISON,
    [*SOME, p > 0],
    all_of((top(x) <= lp(x), lp(x) <= n ** (1 / p) * top(x))),
)
def _(goal: Goal) -> Proof:
    draft, (root,) = as_sums(Draft(goal), lp(x))
    whole = root.args[0]
    draft = _signed(draft, whole)

    def fact(inside: Draft, given: tuple[Term, ...], claim: Term, values: tuple[Term, Term]) -> Draft:
        by: list[Tactic] = [partial(by_zeros, bases=[u, v]), *(evident for _ in given)]
        return inside.then("lemma", given, claim, (u, v), values, by=by)

    def entry(one: Goal) -> Proof:
        given = (u >= 0, v >= 0, p > 0, u**p <= v)
        return fact(term_of_sum(Draft(one), whole, j), given, u <= v ** (1 / p), (size(at(x, j)), whole)).by(
            by_equations
        )

    def power(one: Goal) -> Proof:
        inside = at_value(Draft(one), j)
        return fact(inside, (u >= 0, u <= v, p > 0), u**p <= v**p, (size(at(x, j)), top(x))).by(evident)

    draft = use(use(draft, "linear.maxnorm_best", fixing(entry), c=lp(x)), "linear.maxnorm_sign")
    draft = averaged(bounded(draft, x), [whole, _COUNT], lambda f, count: f <= count * top(x) ** p, power, j)
    draft = draft.have(whole <= n * top(x) ** p, z3)
    given = (u >= 0, v >= 0, p > 0, n >= 1, u <= n * v**p)
    return fact(draft, given, u ** (1 / p) <= n ** (1 / p) * v, (whole, top(x))).by(
        lambda both: step(both, "split", by=by_equations)
    )


@proves("linear.pnorm_falls", _COMPARISON, [*SOME, p > 0, p <= q], lp(x, q) <= lp(x))
def _(goal: Goal) -> Proof:
    """Otherwise some s lies between them, and the entries over s are at most 1."""
    draft = Draft(goal).then("contradiction").then("let", s, (lp(x) + lp(x, q)) / 2)
    draft, roots = as_sums(bounded(use(draft, "linear.pnorm_maxnorm"), x), lp(x), lp(x, q))
    first, second = (root.args[0] for root in roots)
    draft = _signed(
        _exceeding(draft.have(roots[0] < s, z3).have(q > 0).have(top(x) <= s, z3), first, p, s), second
    )

    def termwise(one: Goal) -> Proof:
        e = size(at(x, j))
        inside = at_value(Draft(one), j).keep([e <= top(x), top(x) <= s, s > 0, p > 0, q > 0, p <= q])
        given = (u >= 0, u <= 1, p > 0, p <= q)
        inside = inside.then(
            "lemma", given, u**q <= u**p, (u,), (e / s,), by=[partial(by_zeros, bases=[u]), *[z3] * 4]
        )
        return _quotient(_quotient(inside, e, s, p), e, s, q).by(evident)

    draft = averaged(draft, [first, second], lambda f, g: g / s**q <= f / s**p, termwise, j)
    given = [a > 0, b > 0, u < a, v / b <= u / a]
    draft = generally(draft, given, v <= b, {a: s**p, b: s**q, u: first, v: second}, evident)
    return use(draft, "linear.root_below", u=second, p=q).by(z3)


@proves(
    "linear.entry_below_maxnorm",
    "the definition of the largest entry",
    [*SOME, index_range(var("k"), ONE, n)],
    size(at(x, var("k"))) <= top(x),
)
def _(goal: Goal) -> Proof:
    return at_value(bounded(Draft(goal), x), var("k")).by(evident)


_f, _g, _h = (call(name, i) for name in "fgh")
_BELOW = all_of((_f >= 0, _g >= 0, _h <= _f**a * _g**b))


@proves(
    "linear.holder_powers",
    _HOLDER,
    [a > 0, b > 0, eq(a + b, 1), apply("forall", i, holds("R", i), _BELOW)],
    _sum(_h) <= _sum(_f) ** a * _sum(_g) ** b,
)
def _(goal: Goal) -> Proof:
    def undone(one: Goal, name: str, power: Term) -> Proof:
        given, claim = (u >= 0, c > 0), eq(size(u**c) ** (1 / c), u)
        by: list[Tactic] = [partial(by_zeros, bases=[u]), evident, evident]
        return (
            at_value(Draft(one), j)
            .then("lemma", given, claim, (u, c), (call(name, j), power), by=by)
            .by(evident)
        )

    roots = {"f": lambda index: call("f", index) ** a, "g": lambda index: call("g", index) ** b}
    draft = use(Draft(goal), "linear.holder_sums", z3, p=1 / a, q=1 / b, **roots)
    products, bound = draft.goal.hypotheses[-1].args
    draft = averaged(draft, [_sum(_h), products], lambda e, f: e <= f, at_each, j)
    for root, name, power in zip(bound.args, "fg", (a, b), strict=True):
        draft = averaged(
            draft, [root.args[0], _sum(call(name, i))], eq, partial(undone, name=name, power=power), j
        )
        draft = draft.then("rewrite", root.args[0], _sum(call(name, i)), by=evident)
        draft = draft.then("rewrite", root.args[1], power, by=by_algebra)
    return draft.by(evident)


@proves("linear.pnorm_mean", _COMPARISON, [*SOME, p > 0, p < q], lp(x) <= n ** (1 / p - 1 / q) * lp(x, q))
def _(goal: Goal) -> Proof:
    """Hölder's inequality, with 1 as one of the two factors."""
    draft, (low, high) = as_sums(Draft(goal), lp(x), lp(x, q))
    first, second = low.args[0], high.args[0]
    plain = (n >= 1, p > 0, p < q)

    def fact(inside: Draft, given: tuple[Term, ...], claim: Term, values: tuple[Term, Term]) -> Draft:
        by: list[Tactic] = [partial(by_zeros, bases=[u, v][: 1 + (v in claim.free)]), *[evident] * len(given)]
        return inside.then("lemma", given, claim, (u, v), values, by=by)

    def termwise(one: Goal) -> Proof:
        claim = all_of((u**q >= 0, ONE >= 0, u**p <= (u**q) ** (p / q) * ONE ** (1 - p / q)))
        return fact(Draft(one).keep(plain), (u >= 0, *plain[1:]), claim, (size(at(x, j)), v)).by(evident)

    bodies: dict[str, Value] = {
        "f": partial(body_at, second),
        "g": lambda _: ONE,
        "h": partial(body_at, first),
    }
    draft = _signed(_signed(draft, first), second)
    draft = use(
        draft,
        "linear.holder_powers",
        fixing(termwise),
        R=partial(range_at, first),
        a=p / q,
        b=1 - p / q,
        **bodies,
    )
    draft = one_name_each(draft)
    draft = draft.then("rewrite", draft.goal.hypotheses[-1].args[1].args[1].args[0], n, by=z3)
    given = (u >= 0, v >= 0, *plain, u <= v ** (p / q) * n ** (1 - p / q))
    return fact(draft, given, u ** (1 / p) <= n ** (1 / p - 1 / q) * v ** (1 / q), (first, second)).by(
        by_equations
    )
