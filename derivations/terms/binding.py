"""Bound variables: terms that differ in their names alone, and putting terms for unknown functions."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from derivations.terms.build import fresh
from derivations.terms.substitution import CaptureError, substitute
from derivations.terms.tree import BINDERS, RANDOM_BINDERS, Term

#: The operators whose meaning is left open: unknown functions, and membership of unknown sets.
UNKNOWN = ("call", "member")


def outside_scope(binder: Term) -> int:
    """How many of the arguments after the bound variable lie outside its scope."""
    return 2 if binder.op in ("sum", "prod") else 0


@lru_cache(maxsize=20_000)
def skeleton(term: Term, bound: tuple[Term, ...] = ()) -> Any:
    """The term with each bound variable as the distance to its binder. `bound` is innermost first."""
    if term in bound:
        return bound.index(term)
    if term.op not in BINDERS:
        return (term.op, term.data, *(skeleton(arg, bound) for arg in term.args))
    variable, *rest = term.args
    inside, cut = (variable, *bound), outside_scope(term)
    return (term.op, None, *(skeleton(arg, bound if k < cut else inside) for k, arg in enumerate(rest)))


def alike(a: Term, b: Term) -> bool:
    """Whether the terms differ at most in the names of their bound variables."""
    return a is b or (a.size == b.size and a.op == b.op and skeleton(a) == skeleton(b))


def instantiate(term: Term, values: Mapping[Term, Term]) -> Term:
    """Put values for variables and for unknown functions, all at once and without capture.

    A key is a variable, or an unknown function or a membership applied to distinct variables, which are
    its value's parameters.
    """
    functions = {(key.op, key.data, len(key.args)): (key.args, v) for key, v in values.items() if key.args}
    brought = frozenset().union(*(value.free - set(key.args) for key, value in values.items()))
    if any(v.op == "rvar" for v in brought) and any(part.op in RANDOM_BINDERS for part in term.walk()):
        raise CaptureError("a random quantity cannot be put into a statement about a distribution")

    def visit(part: Term, scope: Mapping[Term, Term]) -> Term:
        if not part.args:
            return scope.get(part, part)
        if part.op in BINDERS:
            old, *rest = part.args
            new = fresh(old.name, term, *values, *values.values(), *scope.values()) if old in brought else old
            inside, cut = {**scope, old: new}, outside_scope(part)
            return part.rebuild(
                new, *(visit(arg, scope if k < cut else inside) for k, arg in enumerate(rest))
            )
        args = [visit(arg, scope) for arg in part.args]
        if (part.op, part.data, len(args)) not in functions:
            return part.rebuild(*args)
        parameters, body = functions[part.op, part.data, len(args)]
        return substitute(body, {p: arg for p, arg in zip(parameters, args, strict=True) if p is not arg})

    return visit(term, {key: value for key, value in values.items() if not key.args})
