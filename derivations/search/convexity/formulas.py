"""How a formula depends on a point: its degree, its constant factor, and its outer functions."""

from collections.abc import Iterator

from derivations.kernel import Goal, Proof
from derivations.kernel.words import words_of
from derivations.search.convexity.steps import (
    name_of,
    point_like,
    unfolded,
)
from derivations.search.drafts import Draft, arith
from derivations.search.structures.atoms import exposed
from derivations.terms import (
    ONE,
    Term,
    lift,
    product,
    substitute,
)
from derivations.terms.binders import function

_LINEAR = ("add", "plus", "neg", "transpose", "trace", "at", "diag")
_PRODUCTS = ("mul", "scale", "matmul", "inner")
_CURVED = 3


def degree(term: Term, name: Term) -> int:
    """As a polynomial in a variable's entries; above 2 if it is none."""
    if name not in term.free:
        return 0
    match term:
        case Term("var") | Term("array", (Term("var"), _, _)):
            return 1
        case Term(op, args) if op in _LINEAR:
            return max(degree(arg, name) for arg in args)
        case Term(op, args) if op in _PRODUCTS:
            return sum(degree(arg, name) for arg in args)
        case Term("div", (a, b)) if name not in b.free:
            return degree(a, name)
        case Term("pow", (a, power)) if power is lift(2):
            return 2 * degree(a.args[0] if a.op in ("norm", "abs") else a, name)
    return _CURVED


def compositions(term: Term, x: Term, goal: Goal) -> Iterator[tuple[Term, Term]]:
    """The ways to write a formula in x as a function of one of its parts, the smallest part first."""
    name = name_of(x)
    parts = [
        p
        for p in exposed(term)
        if p.is_object and name in p.free and p is not term and (p is x or p is not name)
    ]
    for part in sorted(parts, key=lambda part: part.size):
        z = point_like(part, "z", goal, term)
        if name not in (outer := substitute(term, {part: z})).free:
            yield part, function(z, outer)


def polynomial(goal: Goal) -> Proof:
    """A comparison that is an identity, once the arrays are multiplied out and their entries taken."""
    draft = Draft(goal).keep(
        h for h in goal.hypotheses if h.op in ("lt", "gt", "ne", "le", "ge") and h.size < 10
    )
    draft = (
        draft.then("multiply_out", (goal.claim,))
        if words_of(draft.goal).normal(goal.claim) is not goal.claim
        else draft
    )
    if any(part.op == "at" for part in draft.goal.claim.walk()):
        draft = unfolded(draft, draft.goal.claim, "at")[0]
    return draft.by(lambda left: arith(left, 3, (True, False)))


def leading(term: Term, x: Term) -> Term:
    """A polynomial's part of the highest degree."""
    name = name_of(x)
    if name not in term.free or term is x:
        return term
    if term.op in ("add", "plus"):
        parts = [leading(arg, x) for arg in term.args if degree(arg, name) == degree(term, name)]
        return parts[0] if len(parts) == 1 else term.rebuild(*parts)
    return term.rebuild(*(leading(arg, x) for arg in term.args))


def split(term: Term, x: Term) -> tuple[Term, Term]:
    """The term as a constant times the rest."""
    name = name_of(x)
    match term:
        case Term("neg", (a,)):
            factor, core = split(a, x)
            return times(-ONE, factor), core
        case Term("div", (a, b)) if name not in b.free:
            factor, core = split(a, x)
            return factor / b, core
        case Term("div", (a, b)) if name not in a.free and a is not ONE:
            return a, 1 / b
        case Term("mul", parts) if len(varying := [p for p in parts if name in p.free]) == 1:
            factor, core = split(varying[0], x)
            return times(factor, product(p for p in parts if name not in p.free)), core
    return ONE, term


def times(factor: Term, term: Term) -> Term:
    if factor is -ONE:
        return term.args[0] if term.op == "neg" else -term
    return term if factor is ONE else factor if term is ONE else factor * term
