"""What the grammar makes of a sentence. A place is the number of a token in it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypeAlias

from derivations.notes.context.grammar.lexicon import Phrase


class Shape(StrEnum):
    """What the grammar sees of a formula. Words are in lower case, so these stand out among them."""

    SYMBOLS = "S"  # x, y
    RANGE = "R"  # x > 0
    RELATION = "F"  # x^2 + y^2 = 1
    EXPRESSION = "X"  # 2x


#: "let" outlasts its sentence. "if" and "for" do not, and "for" also binds its symbols. "some" says that
#: there are such values. "is" states something in words, and "with" goes with the claim beside it.
Mood: TypeAlias = Literal["let", "if", "for", "some", "is", "with"]


@dataclass(frozen=True)
class Declaration:
    """Words that describe the symbols of the formula at `place`."""

    place: int
    span: range
    #: Each phrase, with the places of its arguments.
    phrases: tuple[tuple[Phrase, tuple[int, ...]], ...] = ()
    #: The words of a name that the lexicon lacks, such as "hat matrix", and the places of formulas in it.
    name: tuple[str, ...] = ()
    related: tuple[int, ...] = ()
    #: In "let a > 0 and b be integers" the words may or may not be meant for a.
    sure: bool = True
    #: They speak of one thing, as "a weight" does.
    singular: bool = False


@dataclass
class Supposition:
    """An opening word, with all that it governs."""

    mood: Mood
    span: range
    formulas: list[int] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    #: The tokens that the lexicon accounts for.
    explained: set[int] = field(default_factory=set)
    #: It opens with "assume" or "suppose", as a case may.
    assumes: bool = False
    #: It ends where a clause can end.
    complete: bool = True


@dataclass
class Reading:
    suppositions: list[Supposition] = field(default_factory=list)
    #: The relations that no supposition governs.
    claims: list[int] = field(default_factory=list)
    #: The tokens that no rule consumed.
    left_over: list[int] = field(default_factory=list)
    #: It opens with a phrase such as "in the limit".
    circumstantial: bool = False
    #: A clause with no formula says something, such as "the matrices commute", and may say it of any symbol.
    states: bool = False
    #: The clauses that were read to the end. Only a colon before them, or a remark after, may part them
    #: from the rest of the sentence.
    read: range = range(0)
    #: Words left over may take back what was supposed before, or start another case.
    retracts: bool = False
    #: They may give their symbols another meaning, or leave one case for the next.
    redeclares: bool = False
    begins_case: bool = False
    #: The notation that the words may give another meaning.
    notation: frozenset[str] = frozenset()

    def is_read(self, place: int) -> bool:
        return place in self.read

    @property
    def is_whole(self) -> bool:
        return not self.left_over and all(found.complete for found in self.suppositions)

    def governing(self, place: int) -> Supposition | None:
        return next((found for found in self.suppositions if place in found.formulas), None)
