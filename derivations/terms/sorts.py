"""What a term can stand for, and the errors of building one wrongly."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from derivations.terms.tree import Term

#: The numbers of rows and of columns. A vector is an array with one column.
Shape: TypeAlias = tuple["Term", "Term"]


class TermError(ValueError):
    """The term that was asked for does not exist."""


class SortError(TermError):
    """An operator was given arguments of sorts that it does not take."""


class CaptureError(TermError):
    """A random quantity would end up inside an expectation that stood outside it."""


class Kind(Enum):
    """A variable stands for a number, and a number can stand for a point, a hypothesis or an array.

    No variable stands for a formula, a set or a function, so nothing quantifies over those.
    """

    NUMBER = "number"
    ARRAY = "array"
    SET = "set"
    FUNCTION = "function"
    FORMULA = "statement"


class Sort(NamedTuple):
    kind: Kind
    #: Of an array, or of a function's argument if that is an array.
    shape: Shape | None = None

    def __str__(self) -> str:
        if self.kind is not Kind.ARRAY or self.shape is None:
            return f"a {self.kind.value}"
        rows, columns = map(str, self.shape)
        return f"a vector of length {rows}" if columns == "1" else f"a {rows} by {columns} matrix"


NUMBER, SET, FORMULA = Sort(Kind.NUMBER), Sort(Kind.SET), Sort(Kind.FORMULA)
