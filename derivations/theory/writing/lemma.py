"""A settled statement, and its place in the catalogue."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal, Protocol

from derivations.kernel import Refutation, Theorem
from derivations.report.document import Block, Reference, Text
from derivations.terms import Problem, Term
from derivations.theory.writing.notation import Notation

if TYPE_CHECKING:
    from numeric import CrossCheck


class Check(Protocol):
    """Has `numeric` test a result against its own definitions."""

    def __call__(self, *, samples: int, seed: int) -> CrossCheck: ...


@dataclass(frozen=True)
class Lemma:
    """A statement as it is shown, with the kernel's verdict on exactly that statement."""

    statement: Problem
    notation: Notation
    verdict: Theorem | Refutation
    #: The checked steps of the proof, or the counterexample, for a reader.
    argument: tuple[Block, ...]
    check: Check
    #: What was derived on the way, by name.
    constants: tuple[tuple[str, Term], ...] = ()
    #: The statement again, in plain words.
    gloss: Text = ()
    #: A counterexample in a few equations, if it is that short.
    fails_at: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        if self.verdict.problem != self.notation.unfold_problem(self.statement):
            raise ValueError("the verdict is about another statement than the one shown")


@dataclass(frozen=True)
class Entry:
    """A line of the catalogue. Calling it does the work, once."""

    id: str
    title: str
    group: str
    topic: str
    derive: Callable[[], Lemma]
    #: For a misstatement, the id of the statement that repairs it.
    repair: str | None = None
    kind: str = "Lemma"
    #: How the statement or its proof often goes wrong, or falls short, in print.
    erratum: Text = ()

    def __call__(self) -> Lemma:
        return self.derive()

    @property
    def expected(self) -> Literal["proved", "refuted"]:
        return "refuted" if self.repair else "proved"

    @property
    def reference(self) -> Reference:
        return Reference(self.id)


@dataclass(frozen=True)
class Topic:
    """A section of the handout. Its entries stand in the order in which they are written."""

    title: str
    entries: list[Entry] = field(default_factory=list)

    def entry(
        self,
        name: str,
        title: str,
        *,
        group: str = "core",
        repair: Entry | None = None,
        kind: str = "Lemma",
        erratum: Text = (),
    ) -> Callable[[Callable[[], Lemma]], Entry]:
        def add(derive: Callable[[], Lemma]) -> Entry:
            mended = None if repair is None else repair.id
            self.entries.append(Entry(name, title, group, self.title, cache(derive), mended, kind, erratum))
            return self.entries[-1]

        return add
