"""Entering what a clause lays down into the scope: introductions, descriptions, definitions, hypotheses."""

from dataclasses import replace

from derivations.notes.context.clauses import Clause
from derivations.notes.context.declarations import COMPARISONS, defined, supposed
from derivations.notes.context.descriptions import Description, Reader
from derivations.notes.context.facts import Definition, Doubt, Fact, Hypothesis, Kind, Property
from derivations.notes.context.names import Head, head, is_constant, listed, names_in, references
from derivations.notes.context.passages import Passages
from derivations.notes.context.sayings import Saying
from derivations.notes.context.scope import Entry, Frame, Freshness, Scope
from derivations.notes.documents.model import Position
from derivations.syntax.formulas import show
from derivations.syntax.formulas.tree import Bracket, Chain, Listing, Mark, Node, Number


class Ledger:
    def __init__(self) -> None:
        self.scope, self.passages = Scope(), Passages()

    def enter(self, fact: Fact, frame: Frame, position: Position, chain: object = None) -> None:
        """A hypothesis on a defined symbol bears on the symbols of its definition too."""
        indexed: set[str] = set()
        match fact:
            case Kind() | Property() if fact.indices:
                indexed = {fact.name}
            case Definition() if fact.subscripts:
                indexed = {fact.name}
            case Hypothesis():
                indexed = {name for name, subscripts in references(fact.formula) if subscripts}
        describes = isinstance(fact, Property) and fact.word in ("role", "derived", "real", "label")
        if not (isinstance(fact, Kind | Definition) or describes):
            fact = replace(fact, names=self.scope.unfolded(fact.names))
            if len(fact.names) > 1 and "e" in fact.names and not self.scope.is_defined("e"):
                fact = replace(fact, names=tuple(name for name in fact.names if name != "e"))
            indexed |= {name for name in fact.names if isinstance(fact, Doubt) and self.scope.is_family(name)}
        self.scope.add(Entry(fact, frame, position, self.scope.section, frozenset(indexed), chain))

    def frame_for(self, cue: str, clause: Frame) -> Frame:
        if cue in ("local", "every", "since"):
            return clause
        if self.scope.in_comment:
            return self.passages.chapter
        return self.passages.assumed if cue in ("assume", "where") else self.passages.declared

    # Words

    def describe(
        self, clause: Clause, said: list[Saying], frame: Frame, *, tentatively: bool = False
    ) -> Reader:
        reader = Reader(clause)
        descriptions = reader.descriptions()
        defining = {subject.name for s in said if self._kept_by(s, said) for subject in subjects_of(s.body)}
        if not tentatively:
            for saying in said:
                if saying.place not in reader.arguments:
                    self._introduce(saying, None if saying.aside else descriptions.get(saying.place), frame)
        for place, description in descriptions.items():
            cue, math = clause.cue(place), dict(clause.formulas)[place]
            for fact in description.facts:
                lasting = cue not in ("local", "every", "since") or not defining.isdisjoint(fact.names)
                home = self.frame_for("assume" if cue == "assume" else "let", frame) if lasting else frame
                if isinstance(fact, Kind) and lasting:
                    home = self.passages.defined
                weak = tentatively or (cue == "assert" and not isinstance(fact, Kind | Doubt))
                self.enter(replace(fact, firm=False) if weak else fact, home, math.source.position)
        return reader

    @staticmethod
    def _kept_by(saying: Saying, said: list[Saying]) -> str | None:
        """The symbol of a condition that outlasts its clause, as in "for r > 0 let f(t) = t/r"."""
        own = subjects_of(saying.body)
        for other in said:
            subject = head(other.body.members[0]) if isinstance(other.body, Chain) else None
            if (
                subject
                and other is not saying
                and isinstance(other.body, Chain)
                and not other.is_simple
                and own
            ):
                kind = other.body.relations[0].kind
                defines = kind == "define" or (kind == "eq" and other.cue in ("let", "neutral"))
                outside = own[0].name not in names_in(*subject.parameters or ())
                leading = saying.cue == "local" and (
                    saying.place < other.place or (other.place > 1 and saying.closes)
                )
                if (
                    defines
                    and own[0].name in names_in(other.body)
                    and (outside or leading)
                    and "if" not in saying.opener
                ):
                    return own[0].name
        return None

    def _introduce(self, saying: Saying, description: Description | None, frame: Frame) -> None:
        body, cue = saying.body, saying.cue
        if cue == "local" and (saying.is_simple or head(body)) and {"at", "on"}.isdisjoint(saying.opener):
            for subject in subjects_of(body):
                fact = Property(names=(subject.name,), text="", name=subject.name, word="quantified")
                self.enter(fact, frame, saying.math.source.position)
        kinds = [sign.kind for sign in body.relations] if isinstance(body, Chain) else []
        if (kinds and not (saying.is_simple and saying.supposes)) or kinds[:1] in (["eq"], ["define"]):
            return
        described = description is not None and description.introduces
        spaced = kinds[:1] in (["in"], ["colon"], ["sim"])
        if cue in ("let", "every") and (spaced or described):
            freshness = Freshness.NEW
        elif cue in ("let", "every") or (described and kinds and cue == "neutral"):
            freshness = Freshness.RANGE if kinds else Freshness.CONDITION
        elif cue in ("local", "assume") and kinds:
            freshness = Freshness.CONDITION
        else:
            return
        if kinds[:1] == ["in"] and cue == "every" and not _is_space(body):
            freshness = Freshness.RANGE
        if not kinds and not described and cue != "every":
            return
        for subject in subjects_of(body):
            counted = any(isinstance(index, Number) for index in subject.subscripts)
            home = frame if cue in ("local", "every") else self.passages.declared
            level = Freshness.CONDITION if counted else freshness
            self.scope.introduce(subject.name, level, home, indexed=bool(subject.subscripts))
            if not counted and (cue == "every" or subject.name in ("i", "j")):
                word = "every" if cue == "every" else "fixed"
                fact = Property(names=(subject.name,), text="", name=subject.name, word=word)
                self.enter(fact, home, saying.math.source.position)

    # Formulas

    def define(self, saying: Saying, subject: Head, body: Node, said: list[Saying], frame: Frame) -> None:
        fact = defined(subject, body, f"{show(_left(saying))} = {show(body)}")
        if isinstance(fact, Definition):
            own = set(names_in(*subject.parameters or (), *subject.subscripts))
            conditions = tuple(
                other.body
                for other in said
                if other is not saying
                and other.is_simple
                and other.supposes
                and other.cue in ("local", "every")
                if isinstance(other.body, Chain)
                and not own.isdisjoint(names_in(other.body.members[0], *other.body.members[:2]))
                if _restricts(other.body)
            )
            marked = isinstance(saying.body, Chain) and saying.body.relations[0].kind != "eq"
            fact = replace(fact, conditions=conditions, marked=marked)
        if saying.cue in ("local", "every", "since"):
            alone = subject.parameters and all(
                other.supposes or not isinstance(other.body, Chain) for other in said
            )
            home = self.passages.paragraph if alone else frame  # "Newton's method for f(x) = ... is this."
        elif self.scope.in_comment:
            home = self.passages.chapter
            self.scope.introduce(subject.name, Freshness.NEW, home, indexed=bool(subject.subscripts))
        elif is_constant(body) and not subject.subscripts:
            home = self.passages.assumed if saying.cue in ("let", "assume") else self.passages.paragraph
        else:
            home = self.passages.defined
        indexed = bool(subject.subscripts)
        earlier = [e for e in self.scope.about(subject.name) if e.section < self.scope.section]
        if (
            earlier
            and not indexed
            and home is not frame
            and len(earlier) == len(self.scope.about(subject.name))
        ):
            self.scope.introduce(subject.name, Freshness.NEW, home, indexed=indexed)
        self.enter(fact, home, saying.math.source.position)

    def suppose(self, saying: Saying, said: list[Saying], frame: Frame, *, firm: bool = True) -> None:
        lasting = saying.cue in ("local", "every") and self._kept_by(saying, said) is not None
        home = self.passages.declared if lasting else self.frame_for(saying.cue, frame)
        if saying.cue == "where" and any(
            s.cue in ("local", "every") and s.place < saying.place for s in said
        ):
            home = frame
        every = self._universal(saying, said)
        for fact in supposed(saying.body, show(saying.body)):
            if isinstance(fact, Hypothesis) and every:
                names = tuple(
                    sorted({subject.name for other in every for subject in subjects_of(other.body)})
                )
                ranges = tuple(other.body for other in every if isinstance(other.body, Chain))
                free = tuple(name for name in fact.names if name not in names)
                fact = replace(fact, every=names, ranges=ranges, names=free or fact.names)
            kept = isinstance(fact, Kind) and home is not frame
            fact = fact if firm else replace(fact, firm=False)
            self.enter(fact, self.passages.defined if kept else home, saying.math.source.position)

    @staticmethod
    def _universal(saying: Saying, said: list[Saying]) -> list[Saying]:
        """The "for all" that belongs to a hypothesis, and not to a claim beside it."""
        if saying.cue == "every" or (saying.is_simple and not any(s.aside for s in said)):
            return []
        claims = any(not other.supposes and isinstance(other.body, Chain) for other in said)
        used = set(names_in(saying.body))
        return [
            other
            for other in said
            if other.cue == "every" and not used.isdisjoint(s.name for s in subjects_of(other.body))
            if not claims or 0 <= other.place - saying.place <= 4
        ]


def subjects_of(body: Node) -> list[Head]:
    if isinstance(body, Chain):
        members = [member for member in body.members[:2] if all(map(head, listed(member)))]
        body = members[0] if members else body
    return [subject for item in listed(body) if (subject := head(item))]


def _left(saying: Saying) -> Node:
    assert isinstance(saying.body, Chain)
    return saying.body.members[saying.body.relations[0].kind == "defines"]


def _is_space(body: Node) -> bool:
    """Whether a membership is in a set of numbers, which says all about the member."""
    return isinstance(body, Chain) and (
        isinstance(body.members[1], Bracket) or "R" in show(body.members[1]) or "ℝ" in show(body.members[1])
    )


def _restricts(chain: Chain) -> bool:
    """Whether a range narrows the numbers. Ranges of indices and whole spaces do not."""
    last = chain.members[-1]
    if chain.relations[0].kind == "in":
        return isinstance(last, Bracket) and len(last.items) == 2 and Mark("dots") not in last.items
    return all(sign.kind in COMPARISONS for sign in chain.relations) and not isinstance(last, Listing)
