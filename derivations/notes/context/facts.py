"""What the text says about its symbols. None of it holds a position, so it can key a cache."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from derivations.syntax.formulas.tree import Node

Sort: TypeAlias = Literal["scalar", "integer", "vector", "matrix", "function", "set"]

#: Why a relation stands in the text. Only an "asserted" or a "cited" one can be refuted.
Role: TypeAlias = Literal["asserted", "defined", "supposed", "sought", "event", "cited", "discussed"]


@dataclass(frozen=True, kw_only=True)
class Fact:
    #: The names that it bears on, sorted.
    names: tuple[str, ...]
    #: As the reader would quote it.
    text: str
    #: A proof may use a firm fact. One whose scope has ended, or that is only likely, is not firm. A
    #: counterexample must meet both sorts.
    firm: bool = True
    #: It comes from an earlier section, so its letters may mean something else by now.
    distant: bool = False


@dataclass(frozen=True, kw_only=True)
class Kind(Fact):
    """What `name` is when it carries so many subscripts: `g_t` may be a vector where `g` is not."""

    name: str
    indices: int = 0
    sort: Sort = "scalar"
    #: Of a vector or a matrix, or of a function's argument. None is a dimension that is not named.
    dimensions: tuple[Node | None, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Definition(Fact):
    """`name_subscripts(parameters) = body`."""

    name: str
    subscripts: tuple[Node, ...]
    parameters: tuple[Node, ...] | None
    body: Node
    #: What its parameters must meet, as in "for x > 0".
    conditions: tuple[Node, ...] = ()
    #: The ranges of its indices.
    ranges: tuple[Node, ...] = ()
    #: It was written with a sign such as `:=`.
    marked: bool = False


@dataclass(frozen=True, kw_only=True)
class Hypothesis(Fact):
    """A Chain or a Logic that is taken to hold."""

    formula: Node
    #: Variables for all of whose values it is said to hold, with their ranges.
    every: tuple[str, ...] = ()
    ranges: tuple[Node, ...] = ()
    #: Its indices were singled out, so it speaks of one member of a family.
    pinned: bool = False
    #: An earlier step, which may be false. It is never firm.
    claimed: bool = False
    #: That step gave a reason which was not understood, so it is not to be called false.
    excused: bool = False
    #: It is an aim, such as an equation to be solved.
    sought: bool = False


@dataclass(frozen=True, kw_only=True)
class Property(Fact):
    """A word that was understood, such as "symmetric", "Lipschitz" with its constant, or "random".

    The word "each" says that its argument, a formula with a slot, holds of every value and every entry.
    """

    name: str
    word: str
    indices: int = 0
    arguments: tuple[Node, ...] = ()
    #: The letters of its indices, and the ranges of those letters in which it holds.
    letters: tuple[str, ...] = ()
    ranges: tuple[Node, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Opaque(Fact):
    """The text may have given this notation, such as "log" or "norm", a meaning of its own."""

    notation: str


@dataclass(frozen=True, kw_only=True)
class Doubt(Fact):
    """Something that may be a hypothesis and was not understood. With no names, it bears on every symbol."""

    #: If set, it bears only on steps with an unknown "function", something "random", an "array", a symbol
    #: that could have the wrong "sign", one that is "undeclared", or inequalities and "lopsided" equations,
    #: whose sides have different symbols. A doubt about the "base" bears even on plain
    #: numbers, one about "kind" stops proofs too, and nothing overrules one about what is "described".
    topic: str = ""
    #: It only recalls this property, and so is no doubt where the property is known.
    unless: str = ""
    #: It describes its symbols, so it cannot change what a defined one is.
    verbal: bool = False
    #: The words may well be mere comment. They do not excuse a step that is one slip away from an identity.
    faint: bool = False


@dataclass(frozen=True)
class Question:
    """One relation, with all that its verdict depends on. Its `repr` is the same in every run."""

    left: Node
    relation: str
    right: Node
    role: Role = "asserted"
    facts: tuple[Fact, ...] = ()
