"""The state of one translation: bound variables, the sizes of an instance, and what was met on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from itertools import product as tuples
from typing import NamedTuple

from derivations.notes.context.facts import Fact
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.shapes import Shapes
from derivations.notes.meaning.values import Tensor, Unsupported, Value, add, both, fit, mapped, times, whole
from derivations.terms import ONE, Term, apply, index_range, lift, var

MAX_UNROLLED, MAX_WORK = 12, 40_000
#: The dimension of every vector whose dimension is not named.
AMBIENT = "dim"
#: An arbitrary coordinate. A function of a vector is written as a function of this entry of it.
PROBE = (var("#row"), var("#column"))


class NeedsSize(Exception):
    """An instance must give this symbol a number before the translation can go on."""

    def __init__(self, name: str, *, index: bool) -> None:
        super().__init__(name)
        self.name, self.index = name, index


class Alias(NamedTuple):
    """A bound letter that stands for another symbol, or for a member of a set, of whatever kind."""

    name: str
    #: The variable that ranges over the set; in an instance, the number of the member.
    member: Term | None = None


class Nudge(NamedTuple):
    """The entry of a symbol at these indices has `amount` added, so that one can differentiate in it."""

    at: tuple[Term, ...]
    amount: Term


@dataclass(frozen=True)
class Env:
    bound: Mapping[str, Value | Alias] = field(default_factory=dict)
    nudges: Mapping[str, tuple[Nudge, ...]] = field(default_factory=dict)
    #: The variables that the enclosing expectations draw, with the name of their distribution.
    drawn: Mapping[str, str] = field(default_factory=dict)
    averaged: bool = False
    #: The definitions being unfolded.
    unfolding: tuple[str, ...] = ()

    def binding(self, name: str, value: Value | Alias) -> Env:
        nudges = {other: nudge for other, nudge in self.nudges.items() if other != name}
        return replace(self, bound={**self.bound, name: value}, nudges=nudges)

    def nudging(self, name: str, nudge: Nudge) -> Env:
        return replace(self, nudges={**self.nudges, name: (*self.nudges.get(name, ()), nudge)})


class Use(NamedTuple):
    """A value that a symbol took, under the binders that were open then."""

    name: str
    indices: tuple[Term, ...]
    value: Value
    binders: tuple[tuple[Term, Term], ...]


class Atom(NamedTuple):
    """An unknown of an instance: the symbol as the author writes it, and which entry of it."""

    symbol: str
    shape: tuple[int, ...] = ()
    at: tuple[int, ...] = ()


class Workspace:
    """With `sizes`, sums are written out and each entry is a variable. Without, they stay general."""

    def __init__(
        self, setting: Setting, shapes: Shapes, sizes: Mapping[str, int] | None, reading: int = 0
    ) -> None:
        self.setting, self.shapes, self.sizes = setting, shapes, sizes
        #: Which reading of ambiguous notation to take, and how many there are.
        self.reading, self.readings = reading, 1
        self._chosen: dict[object, int] = {}
        self.uses: list[Use] = []
        self.atoms: dict[Term, Atom] = {}
        self.owners: dict[Term, str] = {}
        #: The undefined symbols met, those of them that are functions, and those that only bound a sum.
        self.met: set[str] = set()
        self.functions: set[str] = set()
        self.limits: set[str] = set()
        self.distributions: set[str] = set()
        #: The variables of derivatives.
        self.varied: set[str] = set()
        #: The terms whose kind is a guess, each with its symbol.
        self.vague: dict[Term, str] = {}
        #: Why a counterexample to this translation may be none to the step, and why a proof may be none.
        self.unsure: list[str] = []
        self.unprovable: list[str] = []
        #: What must hold for the translation to be right, and what holds by the meaning of the notation.
        self.guards: list[Term] = []
        self.given: list[Term] = []
        self.used: list[Fact] = []
        self.symmetric: set[str] = set()
        #: The formula that stands for each unknown function that an instance makes concrete.
        self.templates: dict[str, tuple[str, Term]] = {}
        self.binders: list[tuple[Term, Term]] = []
        self._numbers, self._work = count(1), 0

    @property
    def concrete(self) -> bool:
        return self.sizes is not None

    def spend(self) -> None:
        self._work += 1
        if self._work > MAX_WORK:
            raise Unsupported("too large to write out")

    def choose(self, notation: object, count: int) -> int:
        """Which of so many readings of a piece of notation this translation takes."""
        if notation not in self._chosen:
            self._chosen[notation] = self.reading // self.readings % count
            self.readings *= count
        return self._chosen[notation]

    def fresh(self, stem: str) -> Term:
        return var(f"{stem}#{next(self._numbers)}")

    def guard(self, condition: Term) -> None:
        self.guards.append(self.closed(condition, tuple(self.binders)))

    @staticmethod
    def closed(formula: Term, binders: tuple[tuple[Term, Term], ...]) -> Term:
        for variable, where in reversed(binders):
            if variable in formula.free:
                formula = apply("forall", variable, where, formula)
        return formula

    @contextmanager
    def under(self, variable: Term, where: Term) -> Iterator[None]:
        self.binders.append((variable, where))
        try:
            yield
        finally:
            self.binders.pop()

    def size(self, term: Term | None, *, index: bool = False) -> Term:
        """A dimension or a limit. In an instance it is a number."""
        if term is None:
            term = (
                var(AMBIENT) if self.sizes is None or AMBIENT not in self.sizes else lift(self.sizes[AMBIENT])
            )
        free = sorted(v.name for v in term.free if "#" not in v.name)
        if self.sizes is None:
            self.given += [apply("integer", var(name)) for name in free if var(name) in term.free]
            self.given += [term >= 1] if term.op == "var" and free and not index else []
        elif whole(term) is None:
            if not free or free[0] in self.sizes or var(free[0]) not in term.free:
                raise Unsupported("a range that is not one of whole numbers")
            raise NeedsSize(free[0], index=index)
        return term

    def over(self, op: str, first: Term, last: Term | None, body: Callable[[Term], Term]) -> Term:
        """A sum, a product, a maximum ("sup"), a minimum ("inf") or a "forall" over whole numbers."""
        first, last = self.size(first, index=True), self.size(last)
        low, high = whole(first), whole(last)
        if low is not None and high is not None and high - low < MAX_UNROLLED:
            return combine(op, [body(lift(k)) for k in range(low, high + 1)])
        if self.concrete:
            raise Unsupported("too large to write out")
        index = self.fresh("i")
        where = index_range(index, first, last)
        with self.under(index, where):
            inner = body(index)
        return apply(op, index, where, inner)

    def over_entries(self, op: str, tensor: Tensor, body: Callable[[Term], Term]) -> Term:
        def nested(at: tuple[Term, ...]) -> Term:
            if len(at) == len(tensor.shape):
                return body(tensor.entry(*at))
            return self.over(op, ONE, tensor.shape[len(at)], lambda k: nested((*at, k)))

        return nested(())

    def entries(self, value: Value) -> list[Term]:
        """All the entries in an instance; in general, one at an arbitrary place."""
        if isinstance(value, Term):
            return [value]
        sizes = [whole(self.size(size)) for size in value.shape]
        if None in sizes:
            return [value.entry(*PROBE[: len(sizes)])]
        return [value.entry(*map(lift, at)) for at in tuples(*(range(1, (n or 0) + 1) for n in sizes))]

    def multiply(self, a: Value, b: Value) -> Value:
        if isinstance(a, Term):
            return mapped(lambda x: times(a, x), b)
        if isinstance(b, Term):
            return mapped(lambda x: times(x, b), a)
        if len(a.shape) == 1 and not a.row:
            if len(b.shape) != 1 or not b.row:
                raise Unsupported("a product of vectors with no transpose")
            return Tensor((*a.shape, *b.shape), lambda i, j: times(a.entry(i), b.entry(j)))
        if b.row:
            raise Unsupported("dimensions that do not fit")
        inner, split = fit(a.shape[-1], b.shape[0]), len(a.shape) - 1
        shape = (*a.shape[:-1], *b.shape[1:])
        if a.shape == (None, None) or b.shape == (None, None):
            shape = tuple(inner if size is None else size for size in shape)

        def entry(*at: Term) -> Term:
            self.spend()
            return self.over(
                "sum", ONE, inner, lambda k: times(a.entry(*at[:split], k), b.entry(k, *at[split:]))
            )

        return Tensor(shape, entry, a.row) if shape else entry()


def combine(op: str, parts: list[Term]) -> Term:
    if op in ("sum", "prod"):
        return add(parts) if op == "sum" else times(*parts)
    if op == "forall":
        return both(parts)
    if not parts:
        raise Unsupported("a maximum of nothing")
    return parts[0] if len(parts) == 1 else apply("max" if op == "sup" else "min", *parts)
