"""Lemmas about series."""

from collections.abc import Callable
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.calculus.limits import limit
from derivations.search.calculus.nearby import eventually, near, reaching
from derivations.search.calculus.totals import has_value
from derivations.search.calculus.work import law
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.lemmas import use
from derivations.search.structures.atoms import by_algebra, evident
from derivations.search.structures.instances import specialise
from derivations.search.structures.linearity import averaged
from derivations.terms import (
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    call,
    eq,
    substitute,
    var,
)
from derivations.terms.approach import Approach, converges, series
from derivations.theory.lemmas.calculus_limits import hard
from derivations.theory.lemmas.calculus_tactics import (
    by_induction,
    integers,
    new_work,
    same_sums,
    show,
    sum_of,
    with_last_terms,
)
from derivations.theory.lemmas.scripts import proves

x, y, j, k, a, b, c, d, L, S = map(var, "xyjkabcdLS")
f, g, h, F = (call(name, x) for name in "fghF")


def _series(name: str, first: Term = a) -> Term:
    return series(k, first, call(name, k))


def _later(claim: Term, first: Term = a) -> Term:
    return apply("forall", x, all_of((*integers(x), first <= x)), claim)


_COUNTING = Approach(x, apply("integer", x), None)


@proves(
    "calculus.series_value",
    "the definition of a series",
    [converges(_series("f"), L)],
    has_value(_series("f"), L),
)
def _series_value(goal: Goal) -> Proof:
    draft = law(Draft(goal), "analysis.limit_up", evident, x, D=_COUNTING.where, f=sum_of(a, x))
    value = eq(_series("f"), L)
    draft = draft.have(value, lambda left: Draft(left).then("unfold", "series", (value,)).by(evident))
    return draft.then("rewrite", _series("f"), L).by(evident)


def _by_partial_sums(
    goal: Goal, name: str, formula: Term, by: Tactic, first: Term = a, since: Term = a
) -> Draft:
    """The sum of a series, whose partial sums have a formula since an index. `by` shows that at y."""
    work, partial_sum = new_work(), sum_of(first, x, name)
    from_first = _later(eq(partial_sum, formula), since)
    draft = Draft(goal).have(from_first, lambda left: step(left, "fix", y, by=by))
    draft, value = limit(work, draft, _COUNTING, formula)
    draft = eventually(work, draft, _COUNTING, since <= x)

    def each(goal: Goal) -> Proof:
        if goal.claim.op != "forall":
            return evident(goal)
        return Draft(goal).then("fix", y).then("instance", from_first, y).by(show)

    between = all_of((_COUNTING.where, formula <= partial_sum, partial_sum <= formula))
    draft = law(draft, "calculus.weaken_up", each, x, D=_COUNTING.where, R=since <= x, S=between)
    values = {"D": _COUNTING.where, "R": _COUNTING.where, "f": formula, "g": formula, "h": partial_sum}
    draft = law(reaching(work, draft, _COUNTING), "calculus.squeeze_up", evident, x, L=value, **values)
    return law(draft, "calculus.series_value", evident, x, f=call(name, x), a=first, L=value)


def _termwise(each: Term, relation: Callable[..., Term], *names: str) -> Tactic:
    """A linear relation between the partial sums up to y, from one hypothesis about the terms."""

    def tactic(goal: Goal) -> Proof:
        sums = [sum_of(a, y, name) for name in names]
        return averaged(Draft(goal), sums, relation, lambda term: specialise(term, each, (j,)), j).by(show)

    return tactic


_FALLS = _later(eq(f, F - call("F", x + 1)))


@proves(
    "calculus.telescoping",
    "telescoping",
    [*integers(a), _FALLS, _COUNTING.tends(F, L)],
    has_value(_series("f"), call("F", a) - L),
)
def _telescoping(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return with_last_terms(Draft(case).then("instance", _FALLS, a), sum_of(a, a), sum_of(a, a - 1)).by(
            hard
        )

    def onward(case: Goal) -> Proof:
        return with_last_terms(Draft(case).then("instance", _FALLS, j), sum_of(a, j)).by(hard)

    each = partial(by_induction, variable=y, first=a, base=base, onward=onward)
    return _by_partial_sums(goal, "f", call("F", a) - call("F", x + 1), each).by(show)


_BOTH = [*integers(a), converges(_series("f")), converges(_series("g"))]
_COMBINED, _SMALLER = _later(eq(h, c * f + d * g)), _later(f <= g)


@proves(
    "calculus.linear_series",
    "the linearity of series",
    [*_BOTH, _COMBINED],
    has_value(_series("h"), c * _series("f") + d * _series("g")),
)
def _linear_series(goal: Goal) -> Proof:
    each = _termwise(_COMBINED, lambda u, v, w: eq(u, c * v + d * w), *"hfg")
    return _by_partial_sums(goal, "h", c * sum_of(a, x) + d * sum_of(a, x, "g"), each).by(show)


@proves(
    "calculus.order_series", "comparing series term by term", [*_BOTH, _SMALLER], _series("f") <= _series("g")
)
def _order_series(goal: Goal) -> Proof:
    difference = sum_of(a, x, "g") - sum_of(a, x)
    draft, value = limit(new_work(), Draft(goal), _COUNTING, difference)
    draft = law(draft, "calculus.start_up", evident, x, D=_COUNTING.where)
    by = [evident, lambda left: step(left, "fix", y, by=_termwise(_SMALLER, lambda u, v: u <= v, *"fg"))]
    draft = law(draft, "calculus.weaken_up", by, x, D=_COUNTING.where, R=x > 1, S=difference >= 0)
    return law(draft, "calculus.order_up", evident, x, D=_COUNTING.where, f=difference, L=value).by(show)


_MOVED = _later(eq(f, call("g", x + b - a)))


@proves(
    "calculus.shifted_series",
    "shifting the index",
    [*integers(a, b), _MOVED, converges(_series("g", b))],
    has_value(_series("f"), _series("g", b)),
)
def _shifted_series(goal: Goal) -> Proof:
    def moved(last: Term) -> Term:
        return substitute(sum_of(b, x + b - a, "g"), {x: last})

    def shorter(last: Term) -> Term:
        return sum_of(b, last + b - a - 1, "g")

    def base(case: Goal) -> Proof:
        draft = Draft(case).then("instance", _MOVED, a)
        return with_last_terms(draft, sum_of(a, a), sum_of(a, a - 1), moved(a), shorter(a)).by(hard)

    def onward(case: Goal) -> Proof:
        draft = with_last_terms(Draft(case).then("instance", _MOVED, j), sum_of(a, j), moved(j))
        return same_sums(draft, shorter(j), moved(j - 1)).by(hard)

    each = partial(by_induction, variable=y, first=a, base=base, onward=onward)
    return _by_partial_sums(goal, "f", moved(x), each).by(show)


_EITHER = any_of((converges(_series("f")), converges(_series("f", b))))


@proves(
    "calculus.first_terms",
    "taking off the first terms",
    [*integers(a, b), a <= b, eq(c, b - 1), _EITHER],
    all_of((*_EITHER.args, eq(_series("f"), sum_of(a, c) + _series("f", b)))),
)
def _first_terms(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return same_sums(with_last_terms(Draft(case), sum_of(b, b - 1)), sum_of(a, b - 1), sum_of(a, c)).by(
            hard
        )

    def onward(case: Goal) -> Proof:
        return with_last_terms(Draft(case), sum_of(a, j), sum_of(b, j)).by(hard)

    parts = apply("forall", x, all_of((*integers(x), b <= x)), eq(sum_of(a, x), sum_of(a, c) + sum_of(b, x)))
    each = partial(by_induction, variable=y, first=b - 1, base=base, onward=onward)
    draft = Draft(goal).have(parts, lambda left: step(left, "fix", y, by=each))

    def ending(first: Term, formula: Term, case: Goal) -> Proof:
        return _by_partial_sums(case, "f", formula, show, first, b).by(show)

    by: list[Tactic] = [
        partial(ending, b, sum_of(a, x) - sum_of(a, c)),
        lambda case: Draft(case).have(_EITHER.args[1]).by(partial(ending, a, sum_of(a, c) + sum_of(b, x))),
    ]
    return draft.by(lambda left: step(left, "cases", _EITHER.args[0], by=by))


@proves(
    "calculus.first_term",
    "taking off the first term",
    [*integers(a, b), eq(b, a + 1), _EITHER],
    all_of((*_EITHER.args, eq(_series("f"), call("f", a) + _series("f", b)))),
)
def _first_term(goal: Goal) -> Proof:
    draft = use(Draft(goal), "calculus.first_terms", by_algebra, c=a)
    return with_last_terms(draft, sum_of(a, a), sum_of(a, a - 1)).by(show)


@proves(
    "calculus.vanishing_terms",
    "the terms of a convergent series",
    [*integers(a), converges(_series("f"))],
    _COUNTING.tends(f, ZERO),
)
def _vanishing_terms(goal: Goal) -> Proof:
    work, step_up = new_work(), sum_of(a, x) - sum_of(a, x - 1)
    draft, value = limit(work, Draft(goal), _COUNTING, step_up)

    def argue(inside: Draft) -> tuple[Draft, Term, None]:
        inside = with_last_terms(work.have_all(inside, [a <= x]), sum_of(a, x))
        between = apply("and", _COUNTING.where, step_up <= f, f <= step_up)
        return inside.have(between, hard), between, None

    draft = reaching(work, near(work, draft, _COUNTING, argue)[0], _COUNTING)
    values = {"D": _COUNTING.where, "R": _COUNTING.where, "f": step_up, "g": step_up, "h": f, "L": value}
    return law(draft, "calculus.squeeze_up", evident, x, **values).by(evident)
