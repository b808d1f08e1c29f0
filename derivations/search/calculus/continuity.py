"""Continuity on a range, from that of a formula's parts."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.calculus.nearby import arbitrary
from derivations.search.calculus.work import Work, law, ring
from derivations.search.drafts import Draft, Stuck
from derivations.search.structures.atoms import evident, operators
from derivations.search.structures.instances import opened
from derivations.terms import TRUE, Term, all_of, apply, domain, exp, lift, log, ne, substitute
from derivations.terms.binders import body_at, function, range_at
from derivations.terms.binding import alike

JOINS = ("add", "mul", "min", "max")
_REGULAR = ("continuous", "differentiable", "smooth", "lipschitz")


def continuous(x: Term, where: Term, body: Term) -> Term:
    return apply("continuous", function(x, body, where))


def as_join(body: Term) -> Term | None:
    """A sum, product, minimum or maximum of two terms that equals the body everywhere."""
    match body:
        case Term(op, (first, second, *rest)) if op in JOINS:
            return apply(op, first, apply(op, second, *rest) if rest else second)
        case Term("neg", (u,)):
            return apply("mul", -1, u)
        case Term("abs", (u,)):
            return apply("max", u, -u)
        case Term("div", (u, v)) if u is not lift(1):
            return apply("mul", u, 1 / v)
    return None


def as_composition(goal: Goal, x: Term, body: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The body as an outer function in x, with a range on which that may be continuous, and an inner one."""
    varying = [k for k, arg in enumerate(body.args) if x in arg.free]
    if body.op == "pow" and 1 in varying:
        if x in body.args[0].free or ring(goal).is_positive(body.args[0], strict=True):
            yield exp(x), TRUE, body.args[1] * log(body.args[0])
    elif len(varying) == 1 and body.is_number and not body.operator.binds and body.args[varying[0]].is_number:
        (k,) = varying
        outer = body.rebuild(*body.args[:k], x, *body.args[k + 1 :])
        if body.op in ("call", "derivative"):
            ranges = [*_stated_ranges(goal, x, outer), TRUE]
        elif body.op == "pow" and body.args[1].op != "num":
            ranges = [x > 0, x >= 0, TRUE, ne(x, 0)]
        else:
            ranges = [all_of(c for c in domain(outer) if x in c.free and "integrable" not in operators(c))]
        yield from ((outer, where, body.args[k]) for where in dict.fromkeys(ranges))


def _stated_ranges(goal: Goal, x: Term, body: Term) -> Iterator[Term]:
    for h in goal.hypotheses:
        if h.op in _REGULAR and h.args[0].sort.shape is None and alike(body_at(h.args[0], x), body):
            yield range_at(h.args[0], x)
        elif h.op == "forall" and opened(h).body.op == "differentiable_at" and len(opened(h).holes) == 1:
            yield range_at(h, x)


def _composed(work: Work, draft: Draft, x: Term, where: Term, body: Term, *parts: Term) -> Proof:
    outer, on, inner = parts
    each = [work.show] * 3
    draft = law(draft, "analysis.continuous_composition", each, x, D=where, R=on, f=inner, h=outer, g=body)
    return draft.by(evident)


def _recalled(work: Work, draft: Draft, x: Term, where: Term, body: Term) -> Proof:
    for h in draft.goal.hypotheses:
        if h.op in ("continuous", "lipschitz") and h.args[0].sort.shape is None:
            on, found = range_at(h.args[0], x), draft
            if alike(body_at(h.args[0], x), body) and work.holds(draft.goal.assuming(where), on):
                if h.op == "lipschitz":
                    found = law(draft, "calculus.lipschitz_continuous", evident, x, D=on, f=body, L=h.args[1])
                return _composed(work, found, x, where, body, body, on, x)
    raise Stuck(draft.goal)


def _smooth(work: Work, draft: Draft, x: Term, where: Term, body: Term) -> Proof:
    if not operators(body).isdisjoint(("abs", "min", "max")):
        raise Stuck(draft.goal)
    return law(draft, "analysis.differentiable_continuous", work.show, x, D=where, f=body).by(evident)


def _by_formula(work: Work, draft: Draft, x: Term, where: Term, body: Term) -> Proof:
    draft, value = work.throughout(draft, x, where, body, kinks=body.op in ("piecewise", "ind", "sign"))
    if value is body:
        raise Stuck(draft.goal)
    return _composed(work, draft, x, where, body, value, where, x)


def _by_parts(work: Work, draft: Draft, x: Term, where: Term, body: Term) -> Proof:
    if (join := as_join(body)) is not None:
        f, g = join.args
        draft = law(draft, "analysis.algebra_of_continuity", work.show, x, D=where, f=f, g=g)
        return work.restated(draft, continuous(x, where, join), continuous(x, where, body)).by(evident)
    for outer, on, inner in as_composition(draft.goal, x, body):
        with suppress(Stuck):
            if inner is not x and work.holds(draft.goal.assuming(where), substitute(on, {x: inner})):
                return _composed(work, draft, x, where, body, outer, on, inner)
    if body.op in ("sqrt", "pow") and body.args[0] is x:
        p = lift(Fraction(1, 2)) if body.op == "sqrt" else body.args[1]
        if x not in p.free:
            draft = law(draft, "analysis.continuous_power", work.show, x, p=p)
            return _composed(work, draft, x, where, body, x**p, x >= 0, x)
    raise Stuck(draft.goal)


def prove_continuous(work: Work, goal: Goal) -> Proof:
    f = goal.claim.args[0]
    if f.sort.shape is not None or not f.args[2].is_number:
        raise Stuck(goal)
    work.search.spend(goal, 1)
    x = arbitrary(goal)
    for method in (_recalled, _smooth, _by_formula, _by_parts):
        with suppress(Stuck):
            return partial(method, work, Draft(goal))(x, range_at(f, x), body_at(f, x))
    raise Stuck(goal)
