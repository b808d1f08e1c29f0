"""What the names in a problem stand for, and where each was seen."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from derivations.syntax.errors import ParseError
from derivations.syntax.tokens import Token
from derivations.terms import Term

_CAPITAL = re.compile(r"[A-Z][0-9]*(_\w+)?'*")


@dataclass
class Scope:
    """Shared by a claim and its hypotheses, since each helps to read the others."""

    random: frozenset[str]
    functions: frozenset[str]
    #: The names that are said to be in a set, as in `h in H`. Each may be applied to a point.
    members: frozenset[str] = frozenset()
    #: The stems of the names whose subscript is a bound variable, and which are not yet known as functions.
    indexed: set[str] = field(default_factory=set)
    #: The variables that stand for sequences, so that `s_i` is an entry.
    sequences: frozenset[str] = frozenset()
    #: Each name that stands as a free variable, with its first place.
    seen: dict[str, tuple[str, Token]] = field(default_factory=dict)
    #: The names that occur other than in front of a bracket, and so are no functions.
    plain: set[str] = field(default_factory=set)
    #: Names read as a factor in front of a bracket, with the error that stands unless they are plain.
    doubts: dict[str, Callable[[], ParseError]] = field(default_factory=dict)
    #: Each E, P and Var, with its place.
    moments: dict[Term, tuple[str, Token]] = field(default_factory=dict)
    #: The names that a `label` speaks of.
    labelled: set[str] = field(default_factory=set)
    #: The free names that stand inside an E, a P or a Var.
    averaged: set[str] = field(default_factory=set)
    #: The names that stand after an `in`.
    sets: set[str] = field(default_factory=set)

    def evidently_random(self) -> frozenset[str]:
        """The names that are random when none is declared so."""
        return frozenset(filter(_CAPITAL.fullmatch, self.averaged - self.sets)) | self.labelled
