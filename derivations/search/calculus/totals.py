"""What integrals and series have in common: each is linear in its body and rises with it, where it exists."""

from collections.abc import Sequence
from contextlib import suppress

from derivations.kernel import Goal
from derivations.search.calculus.nearby import arbitrary
from derivations.search.calculus.work import Found, Work, law, ring
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.scalar.forms import summands
from derivations.terms import ONE, ZERO, Term, all_of, apply, eq, product
from derivations.terms.approach import converges
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import alike
from derivations.terms.operators.analysis import first_index

TOTALS = ("integral", "series")


def exists(whole: Term) -> Term:
    return converges(whole) if whole.op == "series" else apply("integrable", *whole.args)


def existing(goal: Goal, op: str) -> list[Term]:
    """The integrals, or the series, that the hypotheses say exist."""
    if op == "integral":
        return [apply(op, *h.args) for h in goal.hypotheses if h.op == "integrable"]
    limits = (h for h in goal.hypotheses if h.op == "tends_up" and h.args[1].op == op)
    return [h.args[1] for h in limits if alike(h, converges(h.args[1]))]


def has_value(whole: Term, value: Term) -> Term:
    return all_of((exists(whole), eq(whole, value)))


def opened(goal: Goal, whole: Term, *others: Term) -> tuple[Term, Term, Term]:
    """An arbitrary point, the formula which says that it is in the range, and the body there."""
    x = arbitrary(goal, whole, *others)
    return x, range_at(whole, x), body_at(whole, x)


def with_body(whole: Term, x: Term, body: Term) -> Term:
    return whole.rebuild(x, range_at(whole, x), body)


def _law(
    work: Work, draft: Draft, name: str, whole: Term, x: Term, by: Tactic | None, **values: Term
) -> Draft:
    where = {"a": first_index(*whole.args[:2])} if whole.op == "series" else {"D": range_at(whole, x)}
    return law(draft, f"calculus.{name}_{whole.op}", by or work.show, x, **where, **values)


def combined(
    work: Work, draft: Draft, whole: Term, parts: Sequence[tuple[Term, Term]], by: Tactic | None = None
) -> Draft:
    """Show that a total exists and is this combination of others, each a weight with a total."""
    x, _, body = opened(draft.goal, whole, *(term for part in parts for term in part))
    (c, first), *rest = parts
    d, second = rest[0] if rest else (ZERO, first)
    if len(rest) > 1:
        d, second = ONE, with_body(whole, x, apply("add", *(w * body_at(part, x) for w, part in rest)))
        draft = combined(work, draft, second, rest)
    values = {"f": body_at(first, x), "g": body_at(second, x), "h": body, "c": c, "d": d}
    return _law(work, draft, "linear", whole, x, by, **values)


def ordered(work: Work, draft: Draft, low: Term, high: Term) -> Draft:
    x, _, body = opened(draft.goal, low, high)
    return _law(work, draft, "order", low, x, None, f=body, g=body_at(high, x))


def factor_out(x: Term, term: Term) -> tuple[Term, Term]:
    """The term as a factor that is free of x, and the rest."""
    match term:
        case _ if x not in term.free:
            return term, ONE
        case Term("neg", (u,)):
            c, rest = factor_out(x, u)
            return -c, rest
        case Term("mul", parts):
            pairs = [factor_out(x, part) for part in parts]
            return product(c for c, _ in pairs), product(rest for _, rest in pairs)
        case Term("div", (u, v)) if x not in v.free:
            c, rest = factor_out(x, u)
            return c / v, rest
    return ONE, term


def written_parts(whole: Term, x: Term) -> list[tuple[Term, Term]]:
    """The total as a combination of simpler ones, going by how its body is written. Empty if it is none."""
    body = body_at(whole, x)
    c, rest = factor_out(x, body)
    parts = [(product((c, d)), each) for d, each in (factor_out(x, term) for term in summands(rest))]
    return (
        [] if [each for _, each in parts] == [body] else [(d, with_body(whole, x, each)) for d, each in parts]
    )


def by_linearity(work: Work, draft: Draft, whole: Term) -> Found:
    """The value of a total from those of its parts."""
    parts, values = written_parts(whole, arbitrary(draft.goal, whole)), []
    if not parts:
        raise Stuck(draft.goal)
    for weight, part in parts:
        draft, value = work.value_of(draft, part)
        values.append(weight * value)
    return combined(work, draft, whole, parts), apply("add", *values) if values[1:] else values[0]


def by_formula(work: Work, draft: Draft, whole: Term) -> Found:
    """The value of a total whose body has a simpler formula."""
    x, where, body = opened(draft.goal, whole)
    draft, formula = work.throughout(draft, x, where, body, kinks=True)
    if formula is body:
        raise Stuck(draft.goal)
    other = with_body(whole, x, formula)
    draft, value = work.value_of(draft, other)
    return combined(work, draft, whole, [(ONE, other)]), value


def exists_by_parts(work: Work, draft: Draft, whole: Term) -> Draft:
    x, where, body = opened(draft.goal, whole)
    algebra = ring(draft.goal.assuming(where))
    for known in existing(draft.goal, whole.op):
        if range_at(known, x) is where and algebra.equal(body_at(known, x), body):
            return combined(work, draft, whole, [(ONE, known)])
    with suppress(Stuck):
        if parts := written_parts(whole, x):
            return combined(work, draft, whole, parts)
    draft, formula = work.throughout(draft, x, where, body, kinks=True)
    if formula is body:
        raise Stuck(draft.goal)
    return combined(work, draft, whole, [(ONE, with_body(whole, x, formula))])
