"""The sums of series, and their convergence."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise

from derivations.errors import InputError
from derivations.kernel import Goal, Proof
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Ratio
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus.antiderivatives import antiderivatives, quotient, rate
from derivations.search.calculus.derivatives import prove_slopes
from derivations.search.calculus.estimates import guesses
from derivations.search.calculus.limits import limit, prove_tends
from derivations.search.calculus.nearby import arbitrary
from derivations.search.calculus.totals import (
    by_formula,
    by_linearity,
    combined,
    existing,
    exists_by_parts,
    has_value,
    opened,
    ordered,
    with_body,
)
from derivations.search.calculus.work import (
    Found,
    Work,
    for_all,
    law,
    learnt,
    proof_of,
    ring,
    simplified,
    tidy,
)
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import use
from derivations.search.scalar.forms import groups, summands
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    evident,
    is_evident,
    new,
    operators,
    replaced,
)
from derivations.terms import (
    ONE,
    PI,
    ZERO,
    NotDifferentiable,
    Term,
    apply,
    exp,
    lift,
    log,
    over,
    product,
    substitute,
    total,
)
from derivations.terms.approach import Approach, converges, series
from derivations.terms.binders import body_at
from derivations.terms.binding import alike
from derivations.terms.operators.analysis import first_index

_MAX_DEGREE = 5
_MOST_TERMS = 12


def start(whole: Term) -> Term:
    return first_index(*whole.args[:2])


def _next(k: Term, term: Term) -> Term:
    return substitute(term, {k: k + 1})


def _geometric_parts(goal: Goal, k: Term, body: Term) -> list[tuple[Term, Term, Term]]:
    """The body as a sum of weights times geometric terms: each weight, term, and ratio of the term."""
    powers = [p for p in atoms(("pow", "exp"), body) if k in p.args[-1].free]
    slots, ratios = dict[Term, Term](), dict[Term, Term]()
    for power in powers:
        slot = slots[power] = new("slot", goal, body, *slots.values())
        ratios[slot] = tidy(goal, power.rebuild(*power.args[:-1], rate(goal, power.args[-1], k)))
    if any(k in ratio.free for ratio in ratios.values()):
        raise Stuck(goal)
    algebra = ring(goal.assuming(*(slot > 0 for slot in ratios)))
    top, bottom = algebra.cancelled(algebra.normal(replaced(body, slots)))
    back = {slot: power for power, slot in slots.items()}
    return [
        (
            algebra.term(Ratio(rest, bottom)),
            substitute(poly.monomial_term(key), back),
            tidy(goal, substitute(poly.monomial_term(key), ratios)),
        )
        for key, rest in groups(top, lambda atom, _: atom in ratios).items()
    ]


def _geometric_tail(goal: Goal, k: Term, body: Term) -> Iterator[Term]:
    """The tail of w(k) r^k is r^k times the sum of (D^j w)(k) r^j / (1 - r)^(j + 1)."""
    tails = []
    for weight, term, ratio in _geometric_parts(goal, k, body):
        parts, left = [], weight
        for j in range(_MAX_DEGREE):
            parts.append(left * ratio**j / (1 - ratio) ** (j + 1) if j else left / (1 - ratio))
            if (left := simplified(goal, _next(k, left) - left)) is ZERO:
                break
        if left is not ZERO or term is ONE:
            return
        tails.append(product((simplified(goal, total(parts)), term)))
    yield total(tails)


def _tails(goal: Goal, k: Term, body: Term) -> Iterator[Term]:
    """Guesses at a term that falls by the body from one index to the next."""
    with suppress(Stuck, NotDifferentiable):
        yield from _geometric_tail(goal, k, body)
    parts = summands(body)
    shapes = [*parts, *(substitute(part, {k: k - 1}) for part in parts)] if len(parts) > 1 else []
    below = [f for f, e in ring(goal).factors(ring(goal).normal(body))[1].items() if e < 0 and k in f.free]
    for shape in (*shapes, *(tidy(goal, body * factor) for factor in below)):
        fall = simplified(goal, shape - _next(k, shape))
        if fall is not ZERO and k not in (c := quotient(goal, body, fall)).free:
            yield product((c, shape))
    if len(below) > 1 and operators(body) <= {"num", "var", "add", "mul", "neg", "div", "pow"}:
        yield from _by_sympy(k, body)


def _by_sympy(k: Term, body: Term) -> Iterator[Term]:
    from sympy import PolynomialError, Symbol
    from sympy.concrete.gosper import gosper_term

    from derivations.search.sympy_bridge import from_sympy, to_sympy

    symbols = {v.name: Symbol(v.name, positive=True) for v in body.free}
    with suppress(InputError, NotImplementedError, ValueError, TypeError, PolynomialError):
        term = to_sympy(body, symbols)
        if (factor := gosper_term(term, symbols[k.name])) is not None:
            yield from_sympy((-factor * term).factor())


def _by_tail(work: Work, draft: Draft, whole: Term, k: Term, tail: Term) -> Found:
    draft, value = limit(work, draft, Approach(k, apply("integer", k), None), tail)
    values = {"f": body_at(whole, k), "F": tail, "a": start(whole), "L": value}
    return law(draft, "calculus.telescoping", work.show, k, **values), substitute(
        tail, {k: start(whole)}
    ) - value


def _telescoping(work: Work, draft: Draft, whole: Term) -> Found:
    k, where, body = opened(draft.goal, whole)
    for tail in _tails(draft.goal.assuming(where), k, body):
        with suppress(Stuck):
            return _by_tail(work, draft, whole, k, tail)
    raise Stuck(draft.goal)


def _telescopes(work: Work, draft: Draft, whole: Term) -> Iterator[tuple[Draft, Term, bool]]:
    """As in the integral test: series with known sums whose terms bound this one's, from above or not."""
    k, where, body = opened(draft.goal, whole)
    inside = draft.goal.assuming(where)
    if "call" in operators(body):
        return
    for primitive in islice(antiderivatives(inside.assuming(k > 0), body, k), 1):
        for first, above in ((k - 1, True), (k, False)):
            tail = -substitute(primitive, {k: first})
            other = with_body(whole, k, tail - _next(k, tail))
            low, high = (body, other.args[2]) if above else (other.args[2], body)
            with suppress(Stuck):
                # The mean value theorem, for the antiderivative less a line with the term for its slope.
                t, side = arbitrary(inside, whole), 1 if above else -1
                f, g = (
                    side * (substitute(primitive, {k: t}) - t * body),
                    side * (substitute(body, {k: t}) - body),
                )
                each = law(
                    Draft(inside),
                    "calculus.rising",
                    partial(prove_slopes, work),
                    t,
                    f=f,
                    g=g,
                    a=first,
                    b=first + 1,
                )
                found = for_all(draft, k, where, low <= high, proof_of(each, low <= high, by_algebra))
                found = limit(work, found, Approach(k, apply("integer", k), None), -primitive)[0]
                yield _by_tail(work, found, other, k, tail)[0], other, above


def with_telescopes(work: Work, draft: Draft) -> Iterator[Draft]:
    """Bounds on the claim's series, which are closer when the first terms are taken as they are."""
    for whole, count in itertools.product(atoms(["series"], draft.goal.claim), (0, 1, 4, 10)):
        first = tidy(draft.goal, start(whole) + count) if count else start(whole)
        later = series(whole.args[0], first, whole.args[2])
        found = split(work, draft, whole, first)[0] if count else draft
        for more, other, above in _telescopes(work, found, later):
            yield ordered(work, more, *((later, other) if above else (other, later)))


def _by_integral_test(work: Work, draft: Draft, whole: Term) -> Draft:
    k, _, body = opened(draft.goal, whole)
    later = series(k, tidy(draft.goal, start(whole) + 1), body)
    for found, other, above in _telescopes(work, draft, later):
        if above:
            values = {"f": body, "g": body_at(other, k), "a": start(later)}
            return split(
                work, law(found, "analysis.series_dominated", work.show, k, **values), whole, start(later)
            )[0]
    raise Stuck(draft.goal)


def shifted(work: Work, draft: Draft, known: Term, wanted: Term) -> Draft:
    """Two series with the same terms in the same order are equal."""
    k, _, body = opened(draft.goal, wanted, known)
    values = {"f": body, "g": body_at(known, k), "a": start(wanted), "b": start(known)}
    return law(draft, "calculus.shifted_series", work.show, k, **values)


def split(work: Work, draft: Draft, whole: Term, at: Term) -> Found:
    """A series is its terms before an index, plus the series from there. Either may be known to converge."""
    k, _, body = opened(draft.goal, whole, at)
    first, count = start(whole), tidy(draft.goal, at - start(whole))
    if count.op == "num" and 0 < count.value <= _MOST_TERMS:
        indices = [tidy(draft.goal, first + j) for j in range(int(count.value) + 1)]
        steps = list(pairwise(indices))
        forwards = any(alike(h, converges(whole)) for h in draft.goal.hypotheses)
        for a, b in steps if forwards else reversed(steps):
            draft = law(draft, "calculus.first_term", work.show, k, f=body, a=a, b=b)
        return draft, total(substitute(body, {k: index}) for index in indices[:-1])
    last = tidy(draft.goal, at - 1)
    draft = law(draft, "calculus.first_terms", work.show, k, f=body, a=first, b=at, c=last)
    return draft, over("sum", k, first, last, body)


def _from_known(work: Work, draft: Draft, whole: Term, known: Term, value: Term, offset: Term) -> Found:
    """The terms of `whole` are those of a known series at the index plus an offset."""
    k = opened(draft.goal, whole, known)[0]
    first = tidy(draft.goal, start(whole) + offset)
    later = series(k, first, body_at(known, k))
    if first is not start(known):
        draft, head = split(work, draft, known, first)
        value -= head
    return shifted(work, draft, later, whole), value


def _exponential_moment(
    work: Work, draft: Draft, k: Term, weight: Term, ratio: Term
) -> tuple[Draft, Term, Term]:
    """The series of weight * ratio^k / k! from 0 and its sum, for a polynomial weight."""
    term = ratio**k / apply("factorial", k)
    basic, whole = series(k, 0, term), series(k, 0, apply("mul", weight, term))
    draft = use(draft, "analysis.exponential_series", c=ratio)
    draft = law(draft, "calculus.series_value", evident, k, f=term, a=ZERO, L=exp(ratio))
    constant = simplified(draft.goal, substitute(weight, {k: ZERO}))
    parts, value = [(constant, basic)], constant * exp(ratio)
    if k in weight.free:
        lower = quotient(draft.goal, ratio * (_next(k, weight) - constant), k + 1)
        if lower.size > 40 * weight.size or not operators(lower).isdisjoint(("call", "log", "sqrt")):
            raise Stuck(draft.goal)
        work.search.spend(draft.goal, 20)
        draft, known, rest = _exponential_moment(work, draft, k, lower, ratio)
        vanishing = series(k, 0, (weight - constant) * term)
        draft = shifted(work, draft, known, series(k, 1, vanishing.args[2]))
        draft = split(work, draft, vanishing, ONE)[0]
        parts, value = [*parts, (ONE, vanishing)], value + rest
    inner = combined(work, draft, whole, parts)
    return inner.have(has_value(whole, value), work.show), whole, value


def _exponential(work: Work, draft: Draft, whole: Term) -> Found:
    k, where, body = opened(draft.goal, whole)
    factorials = [f for f in atoms(["factorial"], body) if k in f.free]
    if len(factorials) != 1 or k in (offset := tidy(draft.goal, factorials[0].args[0] - k)).free:
        raise Stuck(draft.goal)
    inside = draft.goal.assuming(where)
    parts = _geometric_parts(inside, k, replaced(body, {factorials[0]: ONE}))
    if len(parts) != 1 or any(k in d.args[1].free for d in atoms(["div"], parts[0][0])):
        raise Stuck(draft.goal)
    (weight, term, ratio), back = parts[0], {k: k - offset}
    weight = simplified(draft.goal, substitute(weight, back) * substitute(term, {k: -offset}))
    draft, known, value = _exponential_moment(work, draft, k, weight, ratio)
    return _from_known(work, draft, whole, known, value, offset)


def _over_power_of_index(work: Work, draft: Draft, whole: Term) -> Found:
    """The series of 1/k^2, and that of the logarithm."""
    k, where, body = opened(draft.goal, whole)
    inside = draft.goal.assuming(where)
    (weight, term, ratio), *others = _geometric_parts(inside, k, body) or [(ZERO, ONE, ONE)]
    moving = [(f, e) for f, e in ring(inside).factors(ring(inside).normal(weight))[1].items() if k in f.free]
    if others or len(moving) != 1 or k in (offset := tidy(inside, moving[0][0] - k)).free:
        raise Stuck(draft.goal)
    if tidy(draft.goal, start(whole) + offset).op != "num":
        raise Stuck(draft.goal)  # the sum would be no simpler than the series
    if (moving[0][1], term) == (-2, ONE):
        draft, basic, value = use(draft, "analysis.basel"), 1 / k**2, PI**2 / 6
    elif moving[0][1] == -1:
        draft, basic, value = (
            use(draft, "analysis.logarithmic_series", work.show, c=ratio),
            ratio**k / k,
            -log(1 - ratio),
        )
    else:
        raise Stuck(draft.goal)
    c = simplified(inside, weight * moving[0][0] ** -moving[0][1] * substitute(term, {k: -offset}))
    draft, known = (
        law(draft, "calculus.series_value", evident, k, f=basic, a=ONE, L=value),
        series(k, 1, c * basic),
    )
    draft = combined(work, draft, known, [(c, series(k, 1, basic))])
    return _from_known(work, draft, whole, known, c * value, offset)


def series_value(work: Work, draft: Draft, whole: Term) -> Found:
    """Show that a series converges, and what its sum is."""
    work.search.spend(draft.goal, 1)
    for method in (by_formula, _exponential, _over_power_of_index, _telescoping, by_linearity):
        with suppress(Stuck, TooLarge, NotDifferentiable):
            inner, value = method(work, Draft(draft.goal), whole)
            value = tidy(draft.goal, value)
            return learnt(draft, inner, has_value(whole, value), work.show), value
    raise Stuck(draft.goal)


def _by_comparison(work: Work, draft: Draft, whole: Term) -> Draft:
    k, where, body = opened(draft.goal, whole)
    inside = draft.goal.assuming(where)
    known = existing(draft.goal, "series")
    bodies = [body_at(other, k) for other in known if start(other) is start(whole)]
    found = [*bodies, *([total(bodies)] if bodies[1:] else []), *guesses(work, inside, k, body)]
    found += [lift(100) / k**2] if "call" not in operators(body) and start(whole).op == "num" else []
    for bound in found:
        if work.holds(inside, apply("abs", body) <= bound):
            with suppress(Stuck):
                return law(draft, "analysis.series_dominated", work.show, k, f=body, g=bound, a=start(whole))
    raise Stuck(draft.goal)


def _by_another_start(work: Work, draft: Draft, whole: Term) -> Draft:
    """A hypothesis has the same terms from another index on, or under other indices."""
    k, _, body = opened(draft.goal, whole)
    for h in draft.goal.hypotheses:
        if h.op == "tends_up" and (known := h.args[-1]).op == "series" and start(known) is not start(whole):
            with suppress(Stuck):
                if not alike(body_at(known, k), body):
                    return shifted(work, draft, known, whole)
                first, second = (
                    (known, whole) if is_evident(draft.goal, start(known) <= start(whole)) else (whole, known)
                )
                return split(work, draft, first, start(second))[0]
    raise Stuck(draft.goal)


def prove_convergent(work: Work, goal: Goal) -> Proof:
    """A claim that a function tends to a value at infinity, which may say that a series converges."""
    whole = goal.claim.args[1]
    if whole.op != "series" or not alike(converges(whole), goal.claim):
        return prove_tends(work, goal)
    valued = lambda work, draft, whole: series_value(work, draft, whole)[0]  # noqa: E731
    with work.once(goal, goal.claim):
        for method in (_by_another_start, valued, exists_by_parts, _by_comparison, _by_integral_test):
            with suppress(Stuck, TooLarge):
                return method(work, Draft(goal), whole).by(evident)
        raise Stuck(goal)
