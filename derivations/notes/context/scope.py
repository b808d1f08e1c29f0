"""The facts in force at a point of the text.

A fact lives as long as its frame: a clause, a block, a section. After that it lingers: no proof may use it,
but a counterexample must still meet it, until its symbol is introduced anew.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from types import UnionType

from derivations.notes.context.facts import Definition, Doubt, Fact, Hypothesis, Kind, Property
from derivations.notes.context.names import names_in, plain_name, references, unbold
from derivations.notes.documents.model import Position
from derivations.syntax.formulas.tree import Node

#: How far back the history of one name is read, and how many facts one step may have.
MAX_HISTORY, MAX_FACTS = 60, 60


@dataclass(eq=False)
class Frame:
    #: A clause or a block is local. What is said in it does not outlast it.
    local: bool
    alive: bool = True
    lingers: bool = True


class Freshness(IntEnum):
    """How much of a symbol's past an introduction cuts off."""

    CONDITION = 0  # "if x > 0": only what was local and has ended
    RANGE = 1  # "let x > 0": all that has ended; what has not may or may not still hold
    NEW = 2  # "let x be a real number": everything


@dataclass(eq=False)
class Entry:
    fact: Fact
    frame: Frame
    position: Position
    section: int
    #: The names that carry subscripts in it.
    indexed: frozenset[str] = frozenset()
    #: The formula that it comes from, if it is an earlier step.
    chain: object = None


@dataclass(eq=False)
class _Introduction:
    freshness: Freshness
    frame: Frame
    indexed: bool
    section: int


def mentioned(fact: Fact) -> tuple[str, ...]:
    """The names that must be looked up to make sense of a fact."""
    match fact:
        case Definition():
            own = {plain_name(parameter) for parameter in fact.parameters or ()}
            return tuple(name for name in names_in(fact.body) if name not in own)
        case Kind():
            return names_in(*(size for size in fact.dimensions if size is not None))
        case Property():
            return (*fact.names, *names_in(*fact.arguments))
        case Hypothesis():
            found = names_in(fact.formula, *fact.ranges, subscripts=False)
            return tuple(name for name in found if name not in fact.every)
    return ()


class Scope:
    def __init__(self) -> None:
        self.section = 0
        #: Whether a comment to the checker is being read.
        self.in_comment = False
        self._pinned: dict[str, list[Entry]] = defaultdict(list)
        self._bold: dict[str, set[str]] = defaultdict(set)
        self._history: dict[str, list[Entry | _Introduction]] = defaultdict(list)
        self._ambient: list[Entry] = []
        self._ever_defined: set[str] = set()
        self._ever_indexed: set[str] = set()

    def introduce(self, name: str, freshness: Freshness, frame: Frame, *, indexed: bool) -> None:
        self._history[name].append(_Introduction(freshness, frame, indexed, self.section))
        if self.in_comment and freshness == Freshness.NEW:
            self._pinned.pop(name, None)

    def add(self, entry: Entry) -> None:
        if not entry.fact.names:
            self._ambient = [*(e for e in self._ambient[-MAX_HISTORY:] if e.frame.alive), entry]
        if isinstance(entry.fact, Definition):
            self._ever_defined.add(entry.fact.name)
        self._ever_indexed |= entry.indexed
        for name in entry.fact.names:
            self._history[name].append(entry)
            self._bold[unbold(name)].add(name)
            if self.in_comment and not entry.frame.local:
                self._pinned[name].append(entry)

    def about(self, name: str, sorts: type[Fact] | UnionType = Fact) -> dict[Entry, bool]:
        """The entries that bear on a name, newest first, each with whether it is surely still in force."""
        found: dict[Entry, bool] = {}
        cuts: dict[tuple[object, ...], _Introduction] = {}
        defined = set()
        for entry in reversed(self._history.get(name, [])[-MAX_HISTORY:]):
            if isinstance(entry, _Introduction):
                ended = entry.frame.local and not entry.frame.alive
                cuts.setdefault((entry.freshness, entry.indexed, ended), entry)
                continue
            if not (entry.frame.alive or entry.frame.lingers) or not isinstance(entry.fact, sorts):
                continue
            effects = {self._effect(cut, entry, name) for cut in cuts.values()} if cuts else ()
            if "hidden" in effects:
                continue
            if isinstance(fact := entry.fact, Definition):
                if (form := (fact.subscripts, fact.parameters is None)) in defined:
                    continue
                if entry.frame.alive:
                    defined.add(form)
            found[entry] = entry.frame.alive and "unsure" not in effects
        # What a comment assumes outlasts any introduction, though no proof may then rely on it.
        for entry in reversed(self._pinned.get(name, ())):
            replaced = isinstance(entry.fact, Kind) or (isinstance(entry.fact, Definition) and defined)
            if isinstance(entry.fact, sorts) and not replaced:
                found.setdefault(entry, False)
        return found

    def twins(self, *nodes: Node) -> list[str]:
        """The bold letters of which the formulas hold entries, and the entries of their bold letters."""
        found = []
        for name, subscripts in (named for node in nodes for named in references(node)):
            plain = unbold(name)
            if plain == name and subscripts:
                found += sorted(self._bold.get(name, set()) - {name})
            elif plain != name and any(plain in entry.indexed for entry in self.about(plain)):
                found.append(plain)
        return found

    @staticmethod
    def _effect(cut: _Introduction, entry: Entry, name: str) -> str:
        alike = cut.indexed == (name in entry.indexed) or entry.section < cut.section
        lasting = isinstance(entry.fact, Kind | Definition)
        if not entry.frame.alive:
            return "hidden" if alike and (entry.frame.local or cut.freshness > Freshness.CONDITION) else ""
        if cut.freshness == Freshness.CONDITION or (not cut.frame.alive and cut.frame.local):
            return ""
        if alike and (cut.freshness == Freshness.NEW or (lasting and entry.section < cut.section)):
            return "hidden"
        return "" if isinstance(entry.fact, Kind) or (lasting and not alike) else "unsure"

    def facts(self, name: str, sorts: type[Fact] | UnionType = Fact) -> list[Fact]:
        return [entry.fact for entry, sure in self.about(name, sorts).items() if sure]

    def is_family(self, name: str) -> bool:
        known = self.facts(name, Kind | Property) if name in self._ever_indexed else ()
        return any(isinstance(fact, Kind | Property) and fact.indices for fact in known)

    def definitions(self, name: str) -> list[Definition]:
        known = self.facts(name, Definition) if name in self._ever_defined else ()
        return [fact for fact in known if isinstance(fact, Definition)]

    def is_defined(self, name: str) -> bool:
        return bool(self.definitions(name))

    def unfolded(self, names: Iterable[str]) -> tuple[str, ...]:
        """The names, with those that their definitions use."""
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                definitions = self.definitions(name)
                pending += [
                    used for fact in definitions for used in mentioned(fact) if used not in _own(fact)
                ]
        return tuple(sorted(found))

    def relevant(self, names: Iterable[str], chains: set[object]) -> list[tuple[Fact, Position]]:
        """All that bears on the names, directly or through other facts. Links of the same chain do not."""
        queue = list(dict.fromkeys(names))
        views = {name: self.about(name) for name in queue}
        found = {entry: entry.fact for entry in self._ambient if entry.frame.alive}
        for name in queue:
            for entry in views[name]:
                if entry in found or entry.chain in chains:
                    continue
                if len(found) >= MAX_FACTS:
                    found[entry] = Doubt(names=(), text="more hypotheses than can be weighed")
                    return [(fact, entry.position) for entry, fact in found.items()]
                for other in (*entry.fact.names, *mentioned(entry.fact)):
                    if other not in views:
                        views[other] = self.about(other)
                found[entry] = self._as_it_stands(entry, all(views[n].get(entry) for n in entry.fact.names))
                queue += [other for other in mentioned(found[entry]) if other not in queue]
        return [(fact, entry.position) for entry, fact in found.items()]

    def _as_it_stands(self, entry: Entry, sure: bool) -> Fact:
        fact = entry.fact
        if not isinstance(fact, Definition):
            distant = entry.section < self.section
            return (
                fact
                if (sure and not distant) or isinstance(fact, Doubt)
                else replace(fact, firm=fact.firm and sure, distant=distant)
            )
        if not sure:
            return Doubt(names=fact.names, text=f"{fact.text}, which may no longer hold")
        return replace(fact, distant=True) if entry.section < self.section - 1 else fact


def _own(definition: Definition) -> tuple[str, ...]:
    return names_in(*definition.subscripts)
