"""Replacing subterms without capturing a variable."""

from collections.abc import Mapping

from derivations.terms.build import fresh
from derivations.terms.sorts import CaptureError
from derivations.terms.tree import Term


def substitute(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace each key by its value, all at once, wherever the key's variables are free.

    Keys are variables or whole subterms. Bound variables are renamed where they would capture.
    """
    done = dict(replacements)

    def visit(part: Term) -> Term:
        if part not in done:
            if part.operator.binds:
                done[part] = _under_binder(part, replacements)
            elif part.operator.averages:
                done[part] = _under_expectation(part, replacements)
            else:
                done[part] = part.rebuild(*map(visit, part.args))
        return done[part]

    return visit(term)


def _under_binder(term: Term, replacements: Mapping[Term, Term]) -> Term:
    bound, *scope = term.args
    inner = {old: new for old, new in replacements.items() if bound not in old.free}
    if any(bound in new.free for new in inner.values()):
        renamed = fresh(bound.name, term, *inner, *inner.values())
        scope = [substitute(part, {bound: renamed}) for part in scope]
        bound = renamed
    return term.rebuild(bound, *(substitute(part, inner) for part in scope))


def _under_expectation(term: Term, replacements: Mapping[Term, Term]) -> Term:
    inner = {old: new for old, new in replacements.items() if not old.is_random}
    for part in term.walk():
        if part in inner and inner[part].is_random:
            raise CaptureError(f"{inner[part]!r} is random, and cannot replace {part!r} in {term!r}")
    return term.rebuild(*(substitute(arg, inner) for arg in term.args))
