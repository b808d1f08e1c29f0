"""What the names stand for. A caller may fill it in, and the formulas that are read add to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from derivations.terms import TRUE, Term, apply, substitute, var
from derivations.terms.sorts import Shape

_POINT = var("_point")


class Role(Enum):
    VALUE = "a number, a vector or a matrix"
    SET = "a set"
    EVENT = "an event"
    FIELD = "a σ-algebra"
    IDENTITY = "the identity matrix"
    ONES = "the vector of ones"


class Domain(NamedTuple):
    """What one argument of a function ranges over."""

    shape: Shape | None = None
    #: What is asked of `point`.
    condition: Term = TRUE

    @property
    def point(self) -> Term:
        return _POINT if self.shape is None else apply("array", _POINT, *self.shape)

    def contains(self, x: Term) -> Term:
        return substitute(self.condition, {self.point: x})


class Declaration(NamedTuple):
    """Of a variable, of each member of a family, or of the values of a function."""

    role: Role = Role.VALUE
    #: Of an array, or of the members of a set. A number has none.
    shape: Shape | None = None
    random: bool = False
    #: Whether the text says its sort, which no inference may then change.
    stated: bool = False
    function: bool = False
    #: Of a function, if they are known.
    arguments: tuple[Domain, ...] | None = None
    #: The first and the last index of a family. An infinite one has no last.
    limits: tuple[Term, Term | None] | None = None
    #: Whether a family has its index above, as in `w^{(t)}`.
    raised: bool = False

    @property
    def is_array(self) -> bool:
        return self.role is Role.VALUE and self.shape is not None


#: What a name is until something says otherwise.
NUMBER = Declaration()


@dataclass
class Environment:
    """Variables and families have separate names: x may stand beside x_1, ..., x_n."""

    names: dict[str, Declaration] = field(default_factory=dict)
    families: dict[str, Declaration] = field(default_factory=dict)
    integers: set[str] = field(default_factory=set)
    #: The variables and families that are random without a formula's saying so.
    random: set[str] = field(default_factory=set)
    #: The names that a hypothesis compares with something, so that they are numbers unless stated otherwise.
    compared: set[str] = field(default_factory=set)
    #: The names that occur other than in front of a bracket, and so are no functions.
    plain: set[str] = field(default_factory=set)
    #: The names that are said to be in an unknown set, as in `h in H`. Each may be applied to a point.
    members: set[str] = field(default_factory=set)
    #: The variables that stand for sequences, so that `s_i` is `entry(s, i)`.
    sequences: set[str] = field(default_factory=set)
    #: The names that are vectors of a length that nothing gives.
    vectors: set[str] = field(default_factory=set)
    #: Whether vectors are arrays. If not, norms and inner products are left for `syntax.vectors`.
    arrays: bool = False

    def copy(self) -> Environment:
        return Environment(
            **{name: value if name == "arrays" else value.copy() for name, value in vars(self).items()}
        )

    def is_random(self, name: str) -> bool:
        return name in self.random or any(
            table.get(name, NUMBER).random for table in (self.names, self.families)
        )

    def declarations(self) -> Iterator[Declaration]:
        yield from self.names.values()
        yield from self.families.values()

    def sizes(self) -> list[Term]:
        """The lengths, and the numbers of rows and of columns, of all that is declared."""
        shapes = [found.shape for found in self.declarations()]
        shapes += [domain.shape for found in self.declarations() for domain in found.arguments or ()]
        return list(dict.fromkeys(size for shape in shapes for size in shape or () if size.free))

    def parameters(self) -> set[str]:
        """The variables in sizes and in the limits of families."""
        ends = (end for found in self.families.values() for end in found.limits or () if end is not None)
        return {variable.name for term in (*self.sizes(), *ends) for variable in term.free}
