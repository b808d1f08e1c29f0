"""The symbols that one translation meets, their names as terms, and what was in doubt on the way."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

from derivations.notes.context.facts import Fact
from derivations.notes.context.names import RAISED, letter
from derivations.notes.meaning.setting import Setting
from derivations.syntax.formulas import tree as t
from derivations.syntax.vocabulary import ALWAYS_APPLIED, CONSTANTS, KEYWORDS, OPERATOR_NAMES, is_letter
from derivations.terms.sequences import DIMENSION

_FONTS = ("bold", "vec", "cal", "bb", "frak", "sans")
_ACCENTS = ("hat", "bar", "tilde", "dot", "ddot", "check", "under", "var")
_RESERVED = {*ALWAYS_APPLIED, *CONSTANTS, *KEYWORDS, "E", "P", DIMENSION.name}


class Unsupported(Exception):
    """The reader gives this no meaning."""


class Entity(NamedTuple):
    """A free variable, a family or an unknown function."""

    #: As `notes.context` has it, and as the terms have it.
    name: str
    identifier: str
    #: How many subscripts it is written with, and how many of those are indices, not part of the identifier.
    subscripts: int = 0
    indices: int = 0
    #: Of a function.
    arity: int | None = None

    def member(self, *indices: t.Node) -> t.Node:
        return subscripted(t.Symbol(self.identifier), indices)


def subscripted(base: t.Node, indices: tuple[t.Node, ...]) -> t.Node:
    """A word as a subscript would become part of the name, unless it has a sign."""
    signed = (
        t.Add(("+",), (i,)) if isinstance(i, t.Symbol) and not is_letter(i.name) else i for i in indices
    )
    return t.Script(base, tuple(signed)) if indices else base


def _spellings(name: str, labels: tuple[str, ...]) -> Iterator[str]:
    """`hat bold w*` is `w_hat_star`, or `w_hat_star_bold` if that is taken."""
    bare = name.replace("'", "")
    *styles, last = bare.removesuffix(RAISED).split(" ")
    words = [style for style in styles if style not in (*_FONTS, *_ACCENTS)]
    parts = "_".join((*words, last, *(style for style in reversed(styles) if style in _ACCENTS), *labels))
    stem = re.sub(r"[^A-Za-z0-9]+", "_", parts.replace("*", "_star").replace("+", "plus")).strip("_")
    stem, primes = stem if stem[:1].isalpha() else f"v{stem}", "'" * (len(name) - len(bare))
    yield stem + primes
    yield from (f"{stem}_{style}{primes}" for style in styles if style in _FONTS)
    yield from (f"{stem}{k}{primes}" for k in count(1))


@dataclass
class Symbols:
    setting: Setting
    identifiers: dict[object, str] = field(default_factory=dict)
    #: The name in the notes of each identifier, bound ones too.
    owners: dict[str, str] = field(default_factory=dict)
    entities: dict[Entity, None] = field(default_factory=dict)
    #: The identifiers of the bound variables, of what is random, and of what must be a vector.
    bound: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)
    vectors: set[str] = field(default_factory=set)
    #: The families whose members are transposed, and so are no entries.
    transposed: set[str] = field(default_factory=set)
    #: The undefined names met as quantities, and those met as limits or indices.
    met: set[str] = field(default_factory=set)
    limits: set[str] = field(default_factory=set)
    distributions: set[str] = field(default_factory=set)
    #: The sets that binders range over, and the variables of derivatives.
    sets: set[str] = field(default_factory=set)
    varied: set[str] = field(default_factory=set)
    #: The indices at which a recurrence was left standing.
    recurrent: set[str] = field(default_factory=set)
    #: The definitions that were unfolded, and what must hold for those to apply.
    used: list[Fact] = field(default_factory=list)
    guards: list[t.Node] = field(default_factory=list)
    #: Why a counterexample to this translation may be none to the step, and why a proof may be none.
    unsure: list[str] = field(default_factory=list)
    unprovable: list[str] = field(default_factory=list)
    #: Which reading of ambiguous notation to take, and how many there are.
    reading: int = 0
    readings: int = 1
    _chosen: dict[object, int] = field(default_factory=dict)
    _in_limit: bool = False

    def identifier(self, name: str, labels: tuple[str, ...] = (), use: object = None) -> str:
        """One for each name with its labels, and for each `use` of it that is another thing."""
        if (name, labels, use) not in self.identifiers:
            taken = {*self.owners, *_RESERVED, *(OPERATOR_NAMES.keys() - {letter(name)} if use else ())}
            found = next(spelt for spelt in _spellings(name, labels) if spelt not in taken)
            self.identifiers[name, labels, use], self.owners[found] = found, name
        return self.identifiers[name, labels, use]

    def note(self, entity: Entity) -> None:
        self.entities[entity] = None
        (self.limits if self._in_limit else self.met).add(entity.name)

    @contextmanager
    def as_limit(self) -> Iterator[None]:
        before, self._in_limit = self._in_limit, True
        try:
            yield
        finally:
            self._in_limit = before

    def choose(self, notation: object, options: int) -> int:
        """Which of so many readings of a piece of notation this translation takes."""
        if notation not in self._chosen:
            self._chosen[notation] = self.reading // self.readings % options
            self.readings *= options
        return self._chosen[notation]

    def doubt(self, reason: str) -> None:
        """Neither verdict can be trusted."""
        self.unsure.append(reason)
        self.unprovable.append(reason)

    @property
    def functions(self) -> set[str]:
        return {entity.name for entity in self.entities if entity.arity is not None}

    @property
    def indexed(self) -> set[str]:
        return {entity.name for entity in self.entities if entity.subscripts}

    @cached_property
    def ambient(self) -> t.Node | None:
        """The dimension that undeclared vectors are taken to have."""
        sized = [k for k in self.setting.kinds.values() if k.dimensions and k.dimensions[-1] is not None]
        return min(sized, key=lambda kind: kind.sort != "vector").dimensions[-1] if sized else None
