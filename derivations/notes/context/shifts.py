"""What a sentence that was not read may change: it may end hypotheses, begin another case, describe a symbol
or redefine notation. Each possibility is taken to be so, for proofs and for counterexamples."""

from collections import deque
from dataclasses import replace

from derivations.notes.context.clauses import Clause, is_simple
from derivations.notes.context.descriptions import subjects, unexplained
from derivations.notes.context.facts import Definition, Doubt, Kind, Opaque
from derivations.notes.context.ledger import Ledger
from derivations.notes.context.names import head, names_in
from derivations.notes.context.notation import redefined
from derivations.notes.context.sayings import sayings
from derivations.notes.context.scope import Frame
from derivations.notes.context.sentences import Math
from derivations.notes.documents.model import BlockKind, Position
from derivations.syntax.formulas.tree import Chain

#: How many of the symbols last named a statement in words may be about.
_IN_VIEW = 20
_PRONOUNS = ("it", "they", "both", "this", "these")


def _unread(clause: Clause) -> list[Math]:
    """The formulas that name symbols among words that were not read."""
    reading = clause.reading
    declared = {k for found in reading.suppositions if found.complete for k in found.span}
    return [
        math
        for k, math in clause.formulas
        if (place := clause.start + k) not in declared and place not in reading.claims
        if not (reading.is_whole or reading.is_read(place)) and is_simple(math)
    ]


class Shifts:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._scope, self._passages = ledger, ledger.scope, ledger.passages
        #: The symbols that the last sentence named, and the latest that the section has.
        self._last_named: list[str] = []
        self._in_view: deque[str] = deque(maxlen=_IN_VIEW)
        #: Whether the last sentence was read, and whether the items of each open list may be alternatives.
        self._was_read = True
        self._alternatives: list[bool] = []

    def heading(self, title: Clause, position: Position) -> None:
        self._in_view.clear()
        self._was_read = True
        self.obscure(title, self._passages.declared, position)
        if title.reading.begins_case:
            self._scope.begin_case(ending=True)

    def begin(self, kind: BlockKind) -> None:
        if kind == "list":
            self._alternatives.append(not self._was_read)
        elif kind == "item" and self._alternatives[-1:] == [True]:
            self._scope.begin_case(ending=True)

    def end(self, kind: BlockKind) -> None:
        if kind == "list":
            del self._alternatives[-1:]
        elif kind == "item" and self._alternatives[-1:] == [True]:
            self._scope.end_case()

    def before(self, sentence: Clause, position: Position) -> None:
        reading, scope = sentence.reading, self._scope
        self.obscure(
            sentence, self._passages.declared if reading.claims else self._passages.chapter, position
        )
        if reading.retracts and (reading.begins_case or not reading.is_read(0)):
            scope.retract()
        named = [subject.name for math in _unread(sentence) for subject in subjects(math)]
        scope.retract(named)
        for name in named if reading.redeclares else ():
            scope.undefine(name)
        if reading.begins_case or any(found.mood == "if" or found.assumes for found in reading.suppositions):
            scope.begin_case(ending=reading.begins_case)
        if reading.states:
            self._doubt_all(sentence, position)

    def after(self, sentence: Clause) -> None:
        if sentence.reading.retracts and sentence.reading.left_over and sentence.reading.is_read(0):
            self._scope.retract()  # by a remark that follows its claim
        inline = (math for _, math in sentence.formulas if not math.source.display)
        self._last_named = [subject.name for math in inline for subject in subjects(math)]
        self._in_view += self._last_named
        self._was_read = sentence.reading.is_whole

    def obscure(self, sentence: Clause, frame: Frame, position: Position) -> None:
        for notation in sorted({*sentence.reading.notation, *redefined(sentence, list(sayings(sentence)))}):
            self._ledger.enter(Opaque(names=(), text=sentence.quoted, notation=notation), frame, position)

    def _doubt_all(self, sentence: Clause, position: Position) -> None:
        """A statement in words may be about any symbol that is in view, above all the last ones named."""
        doubt, declared = Doubt(names=(), text=sentence.quoted, topic="stated"), self._passages.declared
        self._ledger.enter(doubt, self._passages.paragraph, position)
        if self._in_view:
            self._ledger.enter(replace(doubt, names=tuple(sorted(set(self._in_view)))), declared, position)
        if sentence.spoken[0] in _PRONOUNS:
            for fact in unexplained(self._last_named, sentence.quoted, (), sort_known=sentence.is_plain):
                self._ledger.enter(fact, declared, position)

    def describe_unread(self, clause: Clause) -> None:
        beside = [math for _, math in clause.formulas if not math.source.display]
        for math in _unread(clause):
            # Only what is said to be something can be said to be no number.
            place = clause.tokens.index(math)
            owner, verb = clause.reading.governing(clause.start + place), clause.spoken[place + 1 : place + 2]
            said = owner is not None or verb in (["be"], ["is"], ["are"], ["as"], ["to"], ["denotes"])
            plain = not said or (clause.is_plain and clause.spoken[place + 1 : place + 3] == ["is", "the"])
            ranged = any(isinstance(statement.body, Chain) for statement in math.tree.statements)
            for name, _, _ in subjects(math):
                known = ranged or plain or bool(self._scope.facts(name, Kind | Definition))
                for fact in unexplained((name,), clause.quoted, beside, sort_known=known):
                    self._ledger.enter(fact, self._passages.declared, math.source.position)

    def break_circle(self, chain: Chain) -> None:
        """To set R in terms of a, when a was set in terms of R, is to begin another case."""
        subject = head(chain.members[0])
        if subject is not None and not subject.subscripts and chain.relations[0].kind in ("eq", "define"):
            for name in names_in(chain.members[1]):
                if name != subject.name and subject.name in self._scope.unfolded((name,)):
                    self._scope.undefine(name)
