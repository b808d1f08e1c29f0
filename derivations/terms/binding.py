"""Bound variables: terms that differ in their names alone, and putting terms for unknown functions."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from derivations.terms.build import OUTCOME, fresh
from derivations.terms.sorts import CaptureError
from derivations.terms.substitution import substitute
from derivations.terms.tree import Term, letters

#: The operators whose meaning is left open: unknown functions and predicates, and membership of unknown sets.
UNKNOWN = ("call", "holds", "member")


@lru_cache(maxsize=20_000)
def skeleton(term: Term, bound: tuple[Term, ...] = ()) -> Any:
    """The term with each bound variable as the distance to its binder. `bound` is innermost first."""
    if term in bound:
        return bound.index(term)
    if not term.operator.binds:
        return (term.op, term.data, *(skeleton(arg, bound) for arg in term.args))
    variable, *rest = term.args
    return (term.op, None, *(skeleton(arg, (variable, *bound)) for arg in rest))


def alike(a: Term, b: Term) -> bool:
    """Whether the terms differ at most in the names of their bound variables."""
    return a is b or (a.size == b.size and a.op == b.op and skeleton(a) == skeleton(b))


def is_process(term: Term) -> bool:
    """Whether the term is a member of a family of random variables."""
    return term.op == "call" and term.args[-1] is OUTCOME


def unknown_sets(term: Term) -> list[tuple[str, Term]]:
    """Each number that stands for a set in the term, after the operator that takes it for one."""
    return [
        (part.op, arg)
        for part in term.walk()
        for letter, arg in zip(letters(part.operator, len(part.args)), part.args, strict=True)
        if letter == "s" and arg.is_number
    ]


def instantiate(term: Term, values: Mapping[Term, Term]) -> Term:
    """Put values for variables and for unknown functions, all at once and without capture.

    A key is a variable, or an unknown function, predicate or membership applied to distinct variables, which
    are its value's parameters. Unlike `substitute`, it replaces a random variable under E and P as well.
    """
    functions = {(key.op, key.data, len(key.args)): (key.args, v) for key, v in values.items() if key.args}
    brought = frozenset().union(*(value.free - set(key.args) for key, value in values.items()))
    constant = [value.free - set(key.args) for key, value in values.items() if not key.is_random]
    if any(v.op == "rvar" for free in constant for v in free) and any(
        part.operator.averages for part in term.walk()
    ):
        raise CaptureError("a random quantity cannot be put into a statement about a distribution")

    def visit(part: Term, scope: Mapping[Term, Term]) -> Term:
        if not part.args:
            return scope.get(part, part)
        if part.operator.binds:
            old, *rest = part.args
            new = fresh(old.name, term, *values, *values.values(), *scope.values()) if old in brought else old
            return part.rebuild(new, *(visit(arg, {**scope, old: new}) for arg in rest))
        args = [visit(arg, scope) for arg in part.args]
        built = part.op == "member" and not part.args[1].is_number  # only an unknown set has unknown members
        if built or (part.op, part.data, len(args)) not in functions:
            return part.rebuild(*args)
        parameters, body = functions[part.op, part.data, len(args)]
        if parameters[-1] is OUTCOME and not is_process(part):
            raise CaptureError(f"{part} is not taken at the outcome, so it cannot be made random")
        return substitute(body, {p: arg for p, arg in zip(parameters, args, strict=True) if p is not arg})

    return visit(term, {key: value for key, value in values.items() if not key.args})
