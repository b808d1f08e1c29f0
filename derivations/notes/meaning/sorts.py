"""Hands resolved formulas to the elaborator, with the declared sorts as its environment."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from derivations.notes.context.names import letter
from derivations.notes.meaning import customs
from derivations.notes.meaning.families import INDICES, VALUE
from derivations.notes.meaning.resolver import Resolver
from derivations.notes.meaning.scopes import Scope
from derivations.notes.meaning.symbols import Entity, Unsupported
from derivations.syntax.elaboration import Declaration, Domain, Environment, Role, Source, elaborate
from derivations.syntax.errors import ParseError
from derivations.syntax.formulas import show
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, Term, var
from derivations.terms.build import OUTCOME
from derivations.terms.sorts import Shape

_SQUARE = ("square", "symmetric", "invertible", "orthogonal", "identity")


def source(node: t.Node, *, hypothesis: bool = False) -> Source:
    """The node with its printed form as its text, and its parts placed in that."""
    text = show(node)

    def placed(part: t.Node, start: int, end: int) -> t.Node:
        cursor = start

        def visit(value: Any) -> Any:
            nonlocal cursor
            if not isinstance(value, t.Node):
                return tuple(map(visit, value)) if isinstance(value, tuple) else value
            own = show(value)
            at = next((k for since in (cursor, start) if (k := text.find(own, since, end)) >= 0), None)
            if at is None:
                return placed(value, start, end)
            cursor = at + len(own)
            return placed(value, at, cursor)

        return replace(
            part, **{slot: visit(v) for slot, v in vars(part).items()} | {"start": start, "end": end}
        )

    return Source(placed(node, 0, len(text)), text.replace(" * ", " · "), hypothesis=hypothesis)


class Sorts:
    """The environment for what a resolver has met."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.symbols, self.setting = resolver, resolver.symbols, resolver.setting
        #: The identifiers of the matrices that are square only because nothing gives their sizes.
        self.squared: set[str] = set()
        #: With something listed as random, the elaborator guesses no more.
        self.environment = Environment(random={OUTCOME.name}, arrays=True)
        self.environment.integers = {index.name for index in INDICES}
        self.environment.names[VALUE.name] = Declaration(stated=True)
        self._declared: set[Entity] = set()

    def declare(self) -> None:
        symbols, env = self.symbols, self.environment
        bound = [Entity(symbols.owners[identifier], identifier) for identifier in sorted(symbols.bound)]
        vectors = [Entity(symbols.owners[identifier], identifier) for identifier in sorted(symbols.vectors)]
        while new := [e for e in (*bound, *vectors, *symbols.entities) if e not in self._declared]:
            for entity in new:
                self._declared.add(entity)
                found = self._declaration(entity)
                if entity in bound and entity not in symbols.entities and not found.is_array:
                    continue
                (env.families if entity.indices and entity.arity is None else env.names)[
                    entity.identifier
                ] = found

        self.members_like_wholes(symbols.transposed)

    def _size(self, node: t.Node | None) -> Term:
        with self.symbols.as_limit():
            size = self.resolver.size(node, Scope())
        if isinstance(size, t.Symbol):
            return var(size.name)
        try:
            return elaborate([source(size)], Environment()).terms[0]
        except ParseError:
            raise Unsupported("a dimension that is no number") from None

    def _shape(self, rank: int, sizes: Sequence[t.Node | None] = ()) -> Shape:
        rows, columns = (*sizes, None, None)[:2] if len(sizes) == rank else (None, None)
        return self._size(rows), self._size(columns) if rank == 2 else ONE

    def _declaration(self, entity: Entity) -> Declaration:
        setting, name = self.setting, entity.name
        kind, random = setting.kinds.get((name, entity.subscripts)), entity.identifier in self.symbols.random
        if entity.arity is not None:
            valued = setting.has(name, "vector valued")
            shape = self._shape(max(len(valued.arguments), 1), valued.arguments) if valued else None
            sizes = kind.dimensions if kind and kind.sort == "function" and entity.arity == 1 else ()
            domains = (Domain(self._shape(len(sizes), sizes)),) if sizes and not random else None
            stated = bool(valued or setting.has(name, "real"))
            return Declaration(function=True, shape=shape, arguments=domains, stated=stated)
        if setting.has(name, "event"):
            return Declaration(Role.EVENT, random=True)
        if name in self.symbols.sets or (kind and kind.sort == "set" and self._is_counted(name)):
            return Declaration(Role.SET)
        rank = setting.rank(name, entity.subscripts)
        scalar = (kind and kind.sort in ("scalar", "integer")) or customs.is_compared(setting, name)
        if not (rank or scalar or entity.indices) and entity.identifier in self.symbols.vectors:
            rank = 2 if letter(name).isupper() else 1
        if not rank:
            return Declaration(random=random, stated=bool(scalar))
        sizes = kind.dimensions if kind else ()
        if rank == 2 and len(sizes) < 2 and not setting.has(name, *_SQUARE):
            self.squared.add(entity.identifier)
        return Declaration(shape=self._shape(rank, sizes), random=random, stated=True)

    def _is_counted(self, name: str) -> bool:
        bars = (p.items for p in self.setting.parts if isinstance(p, t.Bracket) and p.shape == "||")
        return any(show(item) == name or getattr(item, "name", "") == letter(name) for (item,) in bars)

    def members_like_wholes(self, among: Collection[str] | None = None) -> bool:
        """Take w_t for a vector like w, and not for an entry of it. Says whether there is such a family."""
        env = self.environment
        wholes = {
            name: whole
            for name, found in env.families.items()
            if (whole := env.names.get(name)) and whole.is_array and not (found.stated or found.shape)
            if whole.shape and whole.shape[1] is ONE and (among is None or name in among)
        }
        env.families |= wholes
        return bool(wholes)

    def guess_matrices(self, node: t.Node) -> bool:
        """Take the undeclared capitals in it for square matrices. Says whether there is one."""
        found = list(self._open_capitals(node))
        for table, identifier in found:
            table[identifier] = table[identifier]._replace(
                shape=self._shape(1 if table[identifier].random else 2)
            )
            self.squared.add(identifier)
        return bool(found)

    def _open_capitals(self, node: t.Node) -> Iterator[tuple[dict[str, Declaration], str]]:
        capitals = {p.name for p in t.walk(node) if isinstance(p, t.Symbol) and p.name[0].isupper()}
        for table in (self.environment.names, self.environment.families):
            for name in sorted(capitals & table.keys()):
                if table[name]._replace(random=False) == Declaration() and name not in self.symbols.limits:
                    yield table, name
