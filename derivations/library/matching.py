"""Finding the values of a statement's unknowns at which a part of it is a given term."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TypeAlias

from derivations.terms import Term, TermError, fresh, substitute
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import alike, instantiate, is_process
from derivations.terms.sorts import SET

#: Values for some unknowns, each of which is a variable or a call on its parameters.
Binding: TypeAlias = Mapping[Term, Term]


def match(
    pattern: Term, term: Term, unknowns: Mapping[str, Term], found: Binding | None = None
) -> Binding | None:
    """More values, which make the pattern the term but for the names of bound variables; or None.

    An unknown function gets its value where it is applied to distinct bound variables. Elsewhere it must
    have one already, or the term must be a call too.
    """
    values = dict(found or {})
    with suppress(TermError):
        return values if _Matcher(unknowns, values, term).match(pattern, term, ()) else None
    return None


class _Matcher:
    def __init__(self, unknowns: Mapping[str, Term], values: dict[Term, Term], whole: Term) -> None:
        self._unknowns, self._values, self._whole = unknowns, values, whole

    def match(self, pattern: Term, term: Term, bound: tuple[Term, ...]) -> bool:
        if pattern in bound:
            return pattern is term
        unknown = self._unknowns.get(pattern.name) if isinstance(pattern.data, str) else None
        if unknown is not None and unknown.op == pattern.op:
            return self._unknown(unknown, pattern, term, bound)
        if pattern.op == "array" and term.is_array and pattern.args[0] not in bound:
            # An unknown can stand for the whole array. Failing that, the two must be alike inside.
            pairs, before = zip(pattern.args, (term, *term.shape), strict=True), dict(self._values)
            if all(self.match(p, t, bound) for p, t in reversed(list(pairs))):
                return True
            self._values.clear()
            self._values.update(before)
        if (pattern.op, pattern.data, len(pattern.args)) != (term.op, term.data, len(term.args)):
            return False
        if pattern.operator.binds:
            shared = fresh("!", *bound, self._whole)
            return all(
                self.match(at(pattern, shared), at(term, shared), (*bound, shared))
                for at in (range_at, body_at)
            )
        return all(self.match(p, t, bound) for p, t in zip(pattern.args, term.args, strict=True))

    def _unknown(self, unknown: Term, pattern: Term, term: Term, bound: tuple[Term, ...]) -> bool:
        if unknown in self._values:
            # The bound variables in its arguments stay; the other unknowns there must have their values.
            known = instantiate(pattern, self._values)
            if alike(known, term) or (term.op == "array" and alike(known, term.args[0])):
                return True
            value = self._values[unknown]
            return bool(pattern.args) and value.op == "call" and self._as_call(unknown, pattern, term, bound)
        fits = (
            term.is_formula
            if pattern.is_formula
            else term.is_object or (term.sort is SET and not pattern.args)
        )
        if not fits:
            return False
        arguments = pattern.args[:-1] if is_process(pattern) else pattern.args
        names = [a.args[0] if a.op == "array" else a for a in arguments]
        if not all(name in bound for name in names) or len(set(names)) < len(names):
            return self._as_call(unknown, pattern, term, bound)
        if not term.free.isdisjoint(set(bound) - set(names)):
            return False
        self._values[unknown] = substitute(term, dict(zip(names, unknown.args, strict=False)))
        return True

    def _as_call(self, unknown: Term, pattern: Term, term: Term, bound: tuple[Term, ...]) -> bool:
        """One unknown function for another."""
        if (term.op, len(term.args), is_process(term)) != (
            pattern.op,
            len(pattern.args),
            is_process(pattern),
        ):
            return False
        value = term.rebuild(*unknown.args)
        if self._values.setdefault(unknown, value) is not value:
            return False
        return all(self.match(p, t, bound) for p, t in zip(pattern.args, term.args, strict=True))
