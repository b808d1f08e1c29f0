"""How a problem relates its symbols: its random variables, and the members of its families at numerals."""

from collections.abc import Iterator
from itertools import combinations, count
from itertools import product as tuples

from derivations.search.refute.unfolding.layouts import CONTINUOUS_LAWS
from derivations.search.refute.unfolding.ranges import RangeWriter
from derivations.search.refute.unfolding.unknowns import bare
from derivations.search.refute.unfolding.writing import Point, Writer
from derivations.terms import TRUE, Term, conjuncts, lift
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME

_LAWS = {"bernoulli", "rademacher", *CONTINUOUS_LAWS}
_STRUCTURAL = {"independent", "independent_family", "same_law", "determined", "regression", *_LAWS}


def is_symbol(term: Term) -> bool:
    return (term.op == "rvar" and term is not OUTCOME) or is_process(term)


def symbol_at(writer: Writer, term: Term, at: Point) -> Term:
    return term.rebuild(*(lift(writer.whole(i, at)) for i in term.args[:-1]), OUTCOME) if term.args else term


class Dependence:
    """What the hypotheses say of how the symbols are related."""

    def __init__(self, writer: RangeWriter) -> None:
        self._writer = writer
        #: For each symbol, those of which it is independent.
        self._rivals: dict[Term, set[Term]] = {}
        #: Symbols that have the law of an earlier one.
        self.copies: dict[Term, Term] = {}
        #: Each symbol with a named law: the hypothesis, and where it stands.
        self.laws: dict[Term, tuple[Term, Point]] = {}
        #: What is conditioned on, in order; and each symbol that others determine, with those.
        self.conditions: list[Term] = []
        self.determined: list[tuple[Term, list[Term]]] = []
        self.pairs_only = True
        unknowns = writer.unknowns
        if unknowns.ops & _STRUCTURAL:
            for hypothesis in unknowns.given:
                self._note(hypothesis, {})
        if unknowns.ops & {"regression", "determined"}:
            for formula in (*unknowns.given, unknowns.problem.claim):
                found = (
                    item for item in self._parts(formula, {}) if item[0].op in ("regression", "determined")
                )
                self.conditions += [s for part, at in found for s in self._symbols(part.args[1], at)]
        #: The symbols of one colour share a factor, and no two of them are independent.
        self.colours: dict[Term, int] = {}
        for symbol in (*self._rivals, *self.laws):
            taken = {self.colours.get(rival) for rival in self._rivals.get(symbol, ())}
            self.colours.setdefault(symbol, next(k for k in count() if k not in taken))

    def _instances(self, binder: Term, at: Point) -> list[Point]:
        members = self._writer.members(binder, at) if not binder.args[1].is_random else None
        return [{**at, binder.args[0]: x} for x, test in members or () if test is TRUE]

    def _parts(self, term: Term, at: Point) -> Iterator[tuple[Term, Point]]:
        yield term, at
        if term.operator.binds:
            finite = self._writer.unknowns.is_finite(term)
            for inner in self._instances(term, at) if finite else [at]:
                yield from self._parts(term.args[2], inner)
        else:
            for arg in term.args:
                yield from self._parts(arg, at)

    def _symbols(self, term: Term, at: Point) -> list[Term]:
        found = (
            symbol_at(self._writer, part, here) for part, here in self._parts(term, at) if is_symbol(part)
        )
        return list(dict.fromkeys(found))

    def _note(self, hypothesis: Term, at: Point) -> None:
        match hypothesis:
            case Term("forall", (_, _, body)) if any(part.op in _STRUCTURAL for part in body.walk()):
                for inner, part in tuples(self._instances(hypothesis, at), conjuncts(body)):
                    self._note(part, inner)
            case Term("independent", args):
                self._separate([self._symbols(arg, at) for arg in args])
            case Term("independent_family", (family,)):
                self._separate(
                    [self._symbols(family.args[2], inner) for inner in self._instances(family, at)]
                )
            case Term("same_law", (a, b)):
                for x, y in zip(self._symbols(a, at), self._symbols(b, at), strict=False):
                    if (first := self.original(y)) is not self.original(x):
                        self.copies[self.original(x)] = first
            case Term("determined", (a, b)):
                self.determined += [(symbol, self._symbols(b, at)) for symbol in self._symbols(a, at)]
            case Term(op, (x, *_)) if op in _LAWS and is_symbol(bare(x)):
                self.laws.setdefault(symbol_at(self._writer, bare(x), at), (hypothesis, at))

    def _separate(self, groups: list[list[Term]]) -> None:
        self.pairs_only &= len(groups) <= 2
        for symbol in (symbol for group in groups for symbol in group):
            self._rivals.setdefault(symbol, set())
        for first, second in combinations(groups, 2):
            for x, y in tuples(first, second):
                self._rivals[x].add(y)
                self._rivals[y].add(x)

    def symbols(self) -> list[Term]:
        unknowns = self._writer.unknowns
        return [
            s for formula in (*unknowns.given, unknowns.problem.claim) for s in self._symbols(formula, {})
        ]

    def original(self, symbol: Term) -> Term:
        return self.original(self.copies[symbol]) if symbol in self.copies else symbol

    def law(self, symbol: Term) -> tuple[Term, Point] | None:
        """Its named law, or that of a symbol which has the same."""
        alike = (other for other in (symbol, *self.laws) if self.original(other) is self.original(symbol))
        return next((self.laws[other] for other in alike if other in self.laws), None)
