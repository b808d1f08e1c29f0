"""Entering what a clause lays down into the scope: descriptions, definitions, hypotheses."""

from dataclasses import replace

from derivations.notes.context.clauses import Clause
from derivations.notes.context.declarations import COMPARISONS, defined, supposed
from derivations.notes.context.descriptions import described
from derivations.notes.context.facts import Definition, Doubt, Fact, Hypothesis, Kind, Property
from derivations.notes.context.names import (
    Head,
    head,
    is_constant,
    is_number_set,
    listed,
    names_in,
    references,
)
from derivations.notes.context.passages import Passages
from derivations.notes.context.sayings import Saying
from derivations.notes.context.scope import DESCRIPTIVE, Entry, Frame, Freshness, Scope
from derivations.notes.context.warrants import Warrant, Warrants
from derivations.notes.documents.model import Position
from derivations.syntax.formulas import show
from derivations.syntax.formulas.tree import Bracket, Chain, Listing, Mark, Node, Script, Symbol


class Ledger:
    def __init__(self) -> None:
        self.scope, self.passages = Scope(), Passages()

    def enter(
        self, fact: Fact, frame: Frame, position: Position, chain: object = None, *, supposed: bool = False
    ) -> None:
        """A hypothesis on a defined symbol bears on the symbols of its definition too."""
        indexed: set[str] = set()
        match fact:
            case Kind() | Property() if fact.indices:
                indexed = {fact.name}
            case Definition() if fact.subscripts:
                indexed = {fact.name}
            case Hypothesis():
                indexed = {name for name, subscripts in references(fact.formula) if subscripts}
        describes = isinstance(fact, Property) and fact.word in DESCRIPTIVE
        if not (isinstance(fact, Kind | Definition) or describes):
            fact = replace(fact, names=self.scope.unfolded(fact.names))
            if len(fact.names) > 1 and "e" in fact.names and not self.scope.is_defined("e"):
                fact = replace(fact, names=tuple(name for name in fact.names if name != "e"))
            indexed |= {name for name in fact.names if isinstance(fact, Doubt) and self.scope.is_family(name)}
        self.scope.add(Entry(fact, frame, position, self.scope.section, frozenset(indexed), chain, supposed))

    def frame_for(self, cue: str, clause: Frame) -> Frame:
        if cue in ("local", "every", "since"):
            return clause
        if self.scope.in_comment:
            return self.passages.chapter
        return self.passages.assumed if cue in ("assume", "where") else self.passages.declared

    # Words

    def describe(
        self, clause: Clause, said: list[Saying], frame: Frame, *, tentatively: bool = False
    ) -> None:
        defining = {subject.name for s in said if self._kept_by(s, said) for subject in subjects_of(s.body)}
        warrants = Warrants(clause, said)
        for declaration in clause.declarations:
            own = [s for s in said if s.place == declaration.place - clause.start]
            saying = min(own, key=lambda s: s.aside)
            cue, warrant = clause.cue(saying.place), warrants.of(saying)
            for fact in described(declaration, clause.sentence):
                lasting = cue not in ("local", "every", "since") or not defining.isdisjoint(fact.names)
                home = self.frame_for("assume" if cue == "assume" else "let", frame) if lasting else frame
                if isinstance(fact, Kind) and fact.sort != "integer":
                    home = self.passages.defined if lasting else home
                    fact = replace(fact, firm=not tentatively and clause.reading.is_read(declaration.place))
                elif tentatively or cue == "assert":
                    fact = replace(fact, firm=False)
                else:
                    home = self.passages.defined if lasting and isinstance(fact, Kind) else home
                    fact, home = self._warranted(fact, warrant), frame if warrant.conditional else home
                self.enter(fact, home, saying.math.source.position)

    def _warranted(self, fact: Fact, warrant: Warrant) -> Fact:
        """The fact, as far as its sentence vouches for it."""
        if isinstance(fact, Doubt) or (isinstance(fact, Kind) and fact.sort != "integer"):
            return fact
        firm = fact.firm and warrant.firm
        if isinstance(fact, Hypothesis) and warrant.every:
            free = tuple(name for name in fact.names if name not in warrant.every)
            ranges = (*fact.ranges, *warrant.ranges)
            return replace(fact, firm=firm, every=warrant.every, ranges=ranges, names=free or fact.names)
        if isinstance(fact, Property) and fact.word not in DESCRIPTIVE:
            # What is said of x_j for one particular j is not said of the family.
            single = [name for name in fact.letters if name not in warrant.every and not fact.ranges]
            firm &= not any(warrant.is_condition or self._is_fixed(name) for name in single)
            firm &= not warrant.ranges or set(warrant.every) <= set(fact.letters)
            return replace(fact, firm=firm, ranges=(*fact.ranges, *warrant.ranges))
        if isinstance(fact, Hypothesis):
            indices = (name for _, own in references(fact.formula) for name in names_in(*own))
            return replace(fact, firm=firm, pinned=any(map(self._is_fixed, indices)))
        return replace(fact, firm=firm)

    def _is_fixed(self, name: str) -> bool:
        return any(isinstance(f, Property) and f.word == "fixed" for f in self.scope.facts(name, Property))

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

    # Formulas

    def define(
        self, saying: Saying, subject: Head, body: Node, said: list[Saying], frame: Frame, warrant: Warrant
    ) -> None:
        fact = defined(subject, body, f"{show(_left(saying))} = {show(body)}")
        if not warrant.firm:
            self.scope.undefine(subject.name)
            self.scope.retract((subject.name,))
            self.enter(
                Doubt(names=(subject.name,), text=fact.text),
                self.passages.declared,
                saying.math.source.position,
            )
            return
        if isinstance(fact, Definition):
            own = set(names_in(*subject.parameters or (), *subject.subscripts))
            conditions = tuple(
                other.body
                for other in said
                if other is not saying
                and other.is_simple
                and other.supposes
                and other.cue in ("local", "every", "where")
                if isinstance(other.body, Chain)
                and not own.isdisjoint(names_in(other.body.members[0], *other.body.members[:2]))
                if _restricts(other.body)
            )
            counted = set(names_in(*subject.subscripts))
            conditions += tuple(
                r
                for r in warrant.ranges
                if isinstance(r, Chain)
                and _restricts(r)
                and counted.isdisjoint(names_in(r))
                and r not in conditions
            )
            ranges = tuple(
                r for r in warrant.ranges if not counted.isdisjoint(names_in(r)) and r not in conditions
            )
            fact = replace(fact, conditions=conditions, ranges=ranges, marked=_is_marked(saying))
        if warrant.conditional:
            home = frame
        elif saying.cue in ("local", "every", "since"):
            alone = subject.parameters and all(
                other.supposes or not isinstance(other.body, Chain) for other in said
            )
            home = self.passages.paragraph if alone else frame  # "Newton's method for f(x) = ... is this."
        elif self.scope.in_comment:
            home = self.passages.chapter
            self.scope.introduce(subject.name, Freshness.NEW, home, indexed=bool(subject.subscripts))
        elif saying.cue == "assume" or (is_constant(body) and not subject.subscripts):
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
        if home is not frame and not indexed and saying.cue != "assume":
            before = [e for e in self.scope.about(subject.name) if e.position != saying.math.source.position]
            if any(isinstance(e.fact, Definition) for e in before):
                self.scope.undefine(subject.name)
                self.scope.retract((subject.name,))
            elif saying.cue == "let" and any(isinstance(e.fact, Hypothesis) for e in before):
                self.scope.retract((subject.name,))
        supposed = saying.cue == "assume" or (
            is_constant(body) and saying.cue != "let" and not _is_marked(saying)
        )
        self.enter(fact, home, saying.math.source.position, supposed=supposed)

    def suppose(self, saying: Saying, said: list[Saying], frame: Frame, warrant: Warrant) -> None:
        lasting = saying.cue in ("local", "every") and self._kept_by(saying, said) is not None
        home = self.passages.declared if lasting else self.frame_for(saying.cue, frame)
        if saying.cue == "where" and any(
            s.cue in ("local", "every") and s.place < saying.place for s in said
        ):
            home = frame
        for fact in supposed(saying.body, show(saying.body)):
            own = self.passages.defined if isinstance(fact, Kind) and home is not frame else home
            position = saying.math.source.position
            self.enter(self._warranted(fact, warrant), frame if warrant.conditional else own, position)


def _is_marked(saying: Saying) -> bool:
    return isinstance(saying.body, Chain) and saying.body.relations[0].kind != "eq"


def subjects_of(body: Node) -> list[Head]:
    if isinstance(body, Chain):
        members = [member for member in body.members[:2] if all(map(head, listed(member)))]
        body = members[0] if members else body
    return [subject for item in listed(body) if (subject := head(item))]


def _left(saying: Saying) -> Node:
    assert isinstance(saying.body, Chain)
    return saying.body.members[saying.body.relations[0].kind == "defines"]


def _restricts(chain: Chain) -> bool:
    """Whether a range narrows the numbers. Ranges of indices and whole spaces do not."""
    last = chain.members[-1]
    if chain.relations[0].kind == "in":
        base = last.base if isinstance(last, Script) and (last.sub or last.sup == Mark("plus")) else last
        if is_number_set(base):
            return last != Symbol("R", "bb")
        return isinstance(last, Bracket) and len(last.items) == 2 and Mark("dots") not in last.items
    return all(sign.kind in COMPARISONS for sign in chain.relations) and not isinstance(last, Listing)
