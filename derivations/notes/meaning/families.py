"""A hypothesis on each member of a family, or each value of a function, at those that a problem mentions."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from derivations.notes.meaning.symbols import Entity
from derivations.terms import (
    ONE,
    TRUE,
    Term,
    all_of,
    apply,
    conjuncts,
    fresh,
    implies,
    index_range,
    substitute,
    var,
)
from derivations.terms.arrays import at
from derivations.terms.build import OUTCOME

#: What stands in such a hypothesis for the indices, and for the value or each of its entries.
INDICES, VALUE = (var("i_1_"), var("i_2_"), var("i_3_")), var("v_0_")

Binders: TypeAlias = tuple[tuple[Term, Term], ...]


class Occurrence(NamedTuple):
    identifier: str
    arguments: tuple[Term, ...]
    value: Term
    binders: Binders


class Schema(NamedTuple):
    subjects: tuple[Entity, ...]
    #: The letters that the text has for the indices.
    letters: tuple[str, ...]
    where: Term
    body: Term

    def for_all(self) -> Term | None:
        """The whole hypothesis, if each of its indices has limits."""
        formula = self.body
        for index in reversed(INDICES[: len(self.letters)]):
            own = [part for part in conjuncts(self.where) if index in part.free and part.op != "integer"]
            if len(own) < 2 or any(len(part.free & {*INDICES}) > 1 for part in own):
                return None
            name = fresh("i", formula, self.where)
            where, body = all_of((apply("integer", index), *own)), formula
            formula = apply("forall", name, *(substitute(part, {index: name}) for part in (where, body)))
        return None if VALUE in formula.free else formula


def occurrences(term: Term, binders: Binders = ()) -> Iterator[Occurrence]:
    """Of free variables, members of families and values of functions."""
    code = term.args[0] if term.op in ("array", "event") else term
    if code.op in ("var", "rvar", "call") and all(code is not bound for bound, _ in binders):
        yield Occurrence(code.name, tuple(arg for arg in code.args if arg is not OUTCOME), term, binders)
    parts = (*code.args, *term.args[1:]) if code is not term else term.args
    if term.operator.binds:
        parts, binders = parts[1:], (*binders, (term.args[0], term.args[1]))
    for part in parts:
        yield from occurrences(part, binders)


def instances(
    schema: Schema, found: Iterable[Occurrence], runs_freely: Callable[[Term, str], bool]
) -> Iterator[Term]:
    count = len(schema.letters)
    for identifier, arguments, value, binders in found:
        sizes = [size for size in value.shape if size is not ONE] if value.is_array else []
        if not any(
            entity.identifier == identifier
            and entity.indices + (entity.arity or 0) in (len(arguments), len(arguments) or len(sizes))
            for entity in schema.subjects
        ):
            continue
        if sizes and (VALUE in schema.body.free or count > len(arguments)):
            others = (value, schema.body, *(bound for bound, _ in binders))
            entry = [fresh(stem, *others) for stem in "ij"[: len(sizes)]]
            binders = (*binders, *((i, index_range(i, ONE, n)) for i, n in zip(entry, sizes, strict=True)))
            value = at(value, *entry) if value.shape[0] is not ONE else at(value, ONE, *entry)
            arguments = (*arguments, *entry)
        if len(arguments) < count or not (value.is_number or VALUE not in schema.body.free):
            continue
        values = dict(zip(INDICES[:count], arguments, strict=False))
        bound = {variable for variable, _ in binders}
        if not bound.isdisjoint(schema.body.free | schema.where.free):
            continue  # a symbol of the hypothesis has another meaning here
        known = {part for _, where in binders for part in conjuncts(where)}
        free = {
            place
            for place, name in zip(values, schema.letters, strict=True)
            if values[place] not in bound and runs_freely(values[place], name)
        }
        parts = (part for part in conjuncts(schema.where) if free.isdisjoint(part.free))
        needed = [p for part in parts if (p := substitute(part, values)) not in known and not _is_plain(p)]
        body = substitute(schema.body, values | ({VALUE: value} if value.is_number else {}))
        yield _closed(implies(all_of(needed), body) if needed else body, binders)


def _is_plain(condition: Term) -> bool:
    """A letter or a numeral that stands as an index is whole."""
    return condition is TRUE or (condition.op == "integer" and condition.args[0].op == "var")


def _closed(formula: Term, binders: Binders) -> Term:
    for variable, where in reversed(binders):
        if variable in formula.free:
            formula = apply("forall", variable, where, formula)
    return formula
