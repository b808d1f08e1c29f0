"""The facts in force at a point of the text.

A fact lives as long as its frame: a clause, a block, a section. After that it lingers: no proof may use it,
but a counterexample must still meet it, until its symbol is introduced anew.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from types import UnionType

from derivations.notes.context.facts import Definition, Doubt, Fact, Hypothesis, Kind, Opaque, Property
from derivations.notes.context.names import names_in, plain_name, references, unbold
from derivations.notes.documents.model import Position
from derivations.syntax.formulas.tree import Node

#: How far back the history of one name is read, and how many facts one step may have.
MAX_HISTORY, MAX_FACTS = 60, 60
#: Properties that say what a symbol is, and put no bound on it.
DESCRIPTIVE = ("role", "constant role", "real", "label", "unexplained", "any sort")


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
    #: A definition that is only supposed, as in "suppose y = 2x", ends as a hypothesis does.
    supposed: bool = False
    #: How many entries came before it.
    serial: int = 0
    withdrawn: bool = False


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
            return fact.names if fact.word in DESCRIPTIVE else (*fact.names, *names_in(*fact.arguments))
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
        self._opaque: dict[str, list[Entry]] = defaultdict(list)
        self._count = 0
        #: The entries before these numbers no longer serve proofs: all hypotheses, those on a name, and the
        #: definitions that use a name.
        self._retracted = 0
        self._retracted_on: dict[str, int] = {}
        self._redefined: dict[str, int] = {}
        #: The entries since a case began.
        self._case: list[Entry] | None = None

    def retract(self, names: Iterable[str] | None = None) -> None:
        """The hypotheses so far, on these names or on all, may have been taken back."""
        if names is None:
            self._retracted = self._count
        self._retracted_on |= dict.fromkeys(names or (), self._count)

    def undefine(self, name: str) -> None:
        """The name may stand for something else from here on, so what was defined by it is in doubt too."""
        for entry in self.about(name, Definition):
            entry.withdrawn = True
            self._redefined[name] = self._count

    def begin_case(self, *, ending: bool) -> None:
        """What is defined within a case does not serve the next."""
        if ending:
            self.end_case()
        if self._case is None:
            self._case = []

    def end_case(self) -> None:
        """All that was laid down since the case began ends with it."""
        for entry in self._case or ():
            entry.withdrawn = True
        self._case = None

    def _stands(self, entry: Entry) -> bool:
        fact = entry.fact
        if (
            _is_sort(fact)
            or isinstance(fact, Doubt)
            or (isinstance(fact, Property) and fact.word in DESCRIPTIVE)
        ):
            return True
        if entry.withdrawn:
            return False
        if isinstance(fact, Definition):
            if any(self._redefined.get(name, 0) > entry.serial for name in mentioned(fact)):
                return False
            if not entry.supposed:
                return True
        return entry.serial >= max(
            [self._retracted, *(self._retracted_on.get(name, 0) for name in fact.names)]
        ) or any(entry in self._pinned.get(name, ()) for name in fact.names)

    def introduce(self, name: str, freshness: Freshness, frame: Frame, *, indexed: bool) -> None:
        self._history[name].append(_Introduction(freshness, frame, indexed, self.section))
        if self.in_comment and freshness == Freshness.NEW:
            self._pinned.pop(name, None)

    def add(self, entry: Entry) -> None:
        entry.serial, self._count = self._count, self._count + 1
        if isinstance(entry.fact, Opaque):
            standing = [e for e in self._opaque[entry.fact.notation] if e.frame.alive]
            self._opaque[entry.fact.notation] = standing + [entry] * all(
                e.frame is not entry.frame for e in standing
            )
        elif not entry.fact.names:
            self._ambient = [*(e for e in self._ambient[-MAX_HISTORY:] if e.frame.alive), entry]
        if isinstance(entry.fact, Definition):
            self._ever_defined.add(entry.fact.name)
        if self._case is not None and not self.in_comment:
            self._case.append(entry)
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
            found[entry] = entry.frame.alive and "unsure" not in effects and self._stands(entry)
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
        return "" if _is_sort(entry.fact) or (lasting and not alike) else "unsure"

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
        ambient = (*(entry for own in self._opaque.values() for entry in own), *self._ambient)
        found = {entry: entry.fact for entry in ambient if entry.frame.alive}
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


def _is_sort(fact: Fact) -> bool:
    """That a number is whole is a hypothesis like any other."""
    return isinstance(fact, Kind) and fact.sort != "integer"


def _own(definition: Definition) -> tuple[str, ...]:
    return names_in(*definition.subscripts)
