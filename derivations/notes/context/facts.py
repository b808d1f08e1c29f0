"""What the text says about its symbols. None of it holds a position, so it can key a cache."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from derivations.notes.formulas.tree import Node

Sort: TypeAlias = Literal["scalar", "integer", "vector", "matrix", "function", "set"]

#: Why a relation stands in the text. Only an "asserted" one can be refuted.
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
    #: It was made in an earlier section, so the letter may mean something else by now.
    distant: bool = False


@dataclass(frozen=True, kw_only=True)
class Hypothesis(Fact):
    """A Chain or a Logic that is taken to hold."""

    formula: Node
    #: Variables for all of whose values it is said to hold, with their ranges.
    every: tuple[str, ...] = ()
    ranges: tuple[Node, ...] = ()
    #: An earlier step, which may be false. It is never firm.
    claimed: bool = False


@dataclass(frozen=True, kw_only=True)
class Property(Fact):
    """A word that was understood, such as "symmetric", "Lipschitz" with its constant, or "random"."""

    name: str
    word: str
    arguments: tuple[Node, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Doubt(Fact):
    """Something that may be a hypothesis and was not understood. With no names, it bears on every symbol."""

    #: A step that only repeats this understood property raises no doubt.
    unless: str = ""


@dataclass(frozen=True)
class Question:
    """One relation, with all that its verdict depends on. Its `repr` is the same in every run."""

    left: Node
    relation: str
    right: Node
    role: Role = "asserted"
    facts: tuple[Fact, ...] = ()
