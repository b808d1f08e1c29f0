"""A finite sample space in which what is supposed to be independent is so by construction.

A symbol is a random variable, or a member of a family at numerals. Each depends on some of the space's
factors, and has one value in each cell that those mark out.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, count
from itertools import product as tuples
from math import prod

from derivations.search.refute.unfolding.layouts import CONTINUOUS_LAWS, Chance
from derivations.search.refute.unfolding.unknowns import bare
from derivations.search.refute.unfolding.values import Unsupported
from derivations.search.refute.unfolding.writing import Point, Writer
from derivations.terms import ONE, TRUE, Term, conjuncts, lift, var
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME

MAX_OUTCOMES = 32
_LAWS = {"bernoulli", "rademacher", *CONTINUOUS_LAWS}
_STRUCTURAL = {"independent", "independent_family", "same_law", "determined", "regression", *_LAWS}


def is_symbol(term: Term) -> bool:
    return (term.op == "rvar" and term is not OUTCOME) or is_process(term)


def symbol_at(writer: Writer, term: Term, at: Point) -> Term:
    return term.rebuild(*(lift(writer.whole(i, at)) for i in term.args[:-1]), OUTCOME) if term.args else term


class Dependence:
    """What the hypotheses say of how the symbols are related."""

    def __init__(self, writer: Writer) -> None:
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


class Space:
    def __init__(self, writer: Writer, dependence: Dependence, chance: Chance) -> None:
        self._writer, self._dependence, self._chance = writer, dependence, chance
        #: For each factor, the probability of each level.
        self.factors: list[list[Term]] = []
        #: Each unknown probability, with its value if all levels are equally likely.
        self.weights: dict[Term, Fraction] = {}
        #: The factors of a symbol, if not all; whose values it shares; and the values that its law fixes.
        self._depends: dict[Term, list[int]] = {}
        self._shares: dict[Term, Term] = {}
        self.fixed: dict[Term, tuple[Term, Term]] = {}
        if chance.parities:
            self._by_parities()
        else:
            self._by_colours()
        if chance.apart:
            self._by_conditions()
        unplaced = chance.spare and not all(symbol in self._depends for symbol in dependence.symbols())
        if unplaced or not self.factors:
            self.factors.append(self._new_factor())
        if prod(map(len, self.factors)) > MAX_OUTCOMES:
            raise Unsupported
        self.outcomes = list(tuples(*(range(len(factor)) for factor in self.factors)))

    def _new_factor(self) -> list[Term]:
        rest, levels = ONE, []
        for _ in range(1, self._chance.levels):
            weight = var(f"#p{len(self.weights) + 1}")
            self.weights[weight] = Fraction(1, self._chance.levels)
            self._writer.given += [weight > 0, weight < rest]
            rest, levels = rest - weight, [*levels, weight]
        return [*levels, rest]

    def _by_colours(self) -> None:
        dependence, firsts = self._dependence, dict[Term, Term]()
        for symbol, colour in dependence.colours.items():
            self._depends[symbol], law = [colour], dependence.law(symbol)
            first = firsts.setdefault(dependence.original(symbol), symbol)
            (source,) = self._depends[first]
            if colour == len(self.factors):
                if law is not None and law[0].op in ("bernoulli", "rademacher"):
                    self.factors.append(self._two_points(symbol, *law))
                else:
                    self.factors.append(self._new_factor() if first is symbol else self.factors[source])
            if source != colour and self.factors[source] == self.factors[colour]:
                self._shares[symbol] = first

    def _two_points(self, symbol: Term, law: Term, at: Point) -> list[Term]:
        self.fixed[symbol] = ONE, lift(0 if law.op == "bernoulli" else -1)
        p = self._writer.write(law.args[1], at) if law.op == "bernoulli" else ONE / 2
        self._writer.given += [p > 0, p < 1] if p.free else []
        return [p, 1 - p if p.op != "num" else lift(1 - p.value)]

    def _by_parities(self) -> None:
        dependence = self._dependence
        colours = max(dependence.colours.values(), default=0) + 1
        if colours < 3 or not dependence.pairs_only:
            raise Unsupported
        self.factors = [[ONE / 2] * 2] * colours.bit_length()
        for symbol, colour in dependence.colours.items():
            self._depends[symbol] = [k for k in range(len(self.factors)) if (colour + 1) >> k & 1]
            self._shares[symbol] = dependence.original(symbol)
            if (law := dependence.law(symbol)) and law[0].op in ("bernoulli", "rademacher"):
                self.fixed[symbol] = ONE, lift(0 if law[0].op == "bernoulli" else -1)

    def _by_conditions(self) -> None:
        """What is conditioned on sees a factor of its own and all that it determines, and nothing else."""
        dependence = self._dependence
        for symbol in dependence.conditions:
            if symbol not in self._depends:
                self._depends[symbol] = [len(self.factors)]
                self.factors.append(self._new_factor())
        for _, (symbol, givens) in tuples(dependence.determined, repeat=2):
            if symbol in dependence.conditions or symbol in dependence.colours:
                for given in (given for given in givens[:1] if given not in dependence.colours):
                    self._depends[given] = sorted({*self._depends[given], *self._depends[symbol]})
        for symbol, givens in dependence.determined:
            self._depends.setdefault(symbol, sorted({k for given in givens for k in self._depends[given]}))

    def cell(self, symbol: Term, outcome: int) -> tuple[Term, int]:
        """The symbol whose values this one takes, and which of them it takes at an outcome."""
        levels, number = self.outcomes[outcome], 0
        for k in self._depends.get(symbol, range(len(levels))):
            number = number * len(self.factors[k]) + levels[k]
        is_parity = self._chance.parities and symbol in self._depends
        return self._shares.get(symbol, symbol), number.bit_count() % 2 if is_parity else number
