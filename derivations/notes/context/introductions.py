"""Where a symbol is introduced anew, and how much of its past that cuts off."""

from collections.abc import Iterable

from derivations.notes.context import vocabulary
from derivations.notes.context.clauses import Clause
from derivations.notes.context.facts import Hypothesis, Property
from derivations.notes.context.ledger import Ledger, subjects_of
from derivations.notes.context.names import INDEX_LETTERS, head, names_in
from derivations.notes.context.sayings import Saying
from derivations.notes.context.scope import Frame, Freshness
from derivations.syntax.formulas import show
from derivations.syntax.formulas.tree import Bracket, Chain, Node, Number

_INTRODUCING = (("random",), ("role",), ("label",), ("arbitrary",), ("constant",), ("event",))


class Introductions:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._scope, self._passages = ledger, ledger.scope, ledger.passages

    def read(self, clause: Clause, said: list[Saying], frame: Frame) -> None:
        arguments = {k - clause.start for d in clause.declarations for _, places in d.phrases for k in places}
        new = {
            d.place - clause.start
            for d in clause.declarations
            if d.name or any(phrase.sort or phrase.words[:1] in _INTRODUCING for phrase, _ in d.phrases)
        }
        singled = {
            d.place - clause.start
            for d in clause.declarations
            if d.span.start < d.place and (d.singular or (d.name and not d.name[-1].endswith("s")))
        }
        for saying in said:
            if saying.place in singled and saying.cue != "every":  # "a weight w_i"
                self._fix(names_in(*(k for own in subjects_of(saying.body) for k in own.subscripts)), saying)
            if saying.place not in arguments or isinstance(saying.body, Chain):
                self._introduce(saying, clause, frame, described=saying.place in new and not saying.aside)

    def _introduce(self, saying: Saying, clause: Clause, frame: Frame, *, described: bool) -> None:
        body, cue = saying.body, saying.cue
        owner = clause.reading.governing(clause.start + saying.place)
        mood = "" if owner is None else owner.mood
        if cue == "local" and (saying.is_simple or head(body)) and {"at", "on"}.isdisjoint(saying.opener):
            for subject in subjects_of(body):
                fact = Property(names=(subject.name,), text="", name=subject.name, word="quantified")
                self._ledger.enter(fact, frame, saying.math.source.position)
        kinds = [sign.kind for sign in body.relations] if isinstance(body, Chain) else []
        if (kinds and not (saying.is_simple and saying.supposes)) or kinds[:1] in (["eq"], ["define"]):
            return
        spaced = kinds[:1] in (["in"], ["colon"], ["sim"])
        if cue in ("let", "every") and (spaced or described):
            freshness = Freshness.NEW
        elif (mood == "for" and not saying.aside) or (
            described and cue != "assert" and mood in ("let", "is")
        ):
            freshness = Freshness.RANGE
        elif (
            cue in ("let", "every")
            or (described and kinds and cue == "neutral")
            or (cue == "assume" and spaced)
        ):
            freshness = Freshness.RANGE if kinds else Freshness.CONDITION
        elif cue in ("local", "assume") and kinds:
            freshness = Freshness.CONDITION
        else:
            return
        if kinds[:1] == ["in"] and cue == "every" and not _is_space(body):
            freshness = Freshness.RANGE
        if not kinds and not described and cue != "every":
            if cue == "let":
                self._fix(_unindexed(saying), saying)
            return
        for subject in subjects_of(body):
            counted = any(isinstance(index, Number) for index in subject.subscripts)
            home = frame if cue in ("local", "every") else self._passages.declared
            if cue == "assume" and self._supposes_afresh(subject.name, clause):
                self._scope.retract((subject.name,))
            level = Freshness.CONDITION if counted else freshness
            self._scope.introduce(subject.name, level, home, indexed=bool(subject.subscripts))
            if not counted and cue == "every":
                fact = Property(names=(subject.name,), text="", name=subject.name, word="every")
                self._ledger.enter(fact, home, saying.math.source.position)
        if cue != "every" and mood != "for" and not saying.aside:
            self._fix(_unindexed(saying), saying)

    def _supposes_afresh(self, name: str, clause: Clause) -> bool:
        """A new assumption on a symbol, after steps about it or a turn, may take the place of the old."""
        if not {"also", "further", "moreover", "furthermore", "addition"}.isdisjoint(clause.spoken):
            return False
        worked = any(isinstance(e.fact, Hypothesis) and e.fact.claimed for e in self._scope.about(name))
        return worked or vocabulary.TURNING.match(clause.text) is not None

    def _fix(self, names: Iterable[str], saying: Saying) -> None:
        """An index that the text singles out does not run over its family."""
        for name in names:
            if name in INDEX_LETTERS:
                fact = Property(names=(name,), text="", name=name, word="fixed")
                self._ledger.enter(fact, self._passages.declared, saying.math.source.position)


def _unindexed(saying: Saying) -> list[str]:
    return [subject.name for subject in subjects_of(saying.body) if not subject.subscripts]


def _is_space(body: Node) -> bool:
    """Whether a membership is in a set of numbers, which says all about the member."""
    return isinstance(body, Chain) and (
        isinstance(body.members[1], Bracket) or "R" in show(body.members[1]) or "ℝ" in show(body.members[1])
    )
