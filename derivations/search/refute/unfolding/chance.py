"""Expectations and statements about laws, written out over the outcomes of a finite space."""

from collections.abc import Iterable, Sequence
from functools import partial

from derivations.search.refute.unfolding.analysis import AnalysisWriter
from derivations.search.refute.unfolding.dependence import Dependence, is_symbol, symbol_at
from derivations.search.refute.unfolding.layouts import CONTINUOUS_LAWS, Layout, has_continuous_laws
from derivations.search.refute.unfolding.sources import Sources
from derivations.search.refute.unfolding.spaces import Space
from derivations.search.refute.unfolding.unknowns import Form, Unknowns, bare, key_of
from derivations.search.refute.unfolding.values import Unsupported, entrywise, folded, joined, same, weighted
from derivations.search.refute.unfolding.writing import Point
from derivations.terms import MOMENTS, ONE, TRUE, ZERO, Term, all_of, apply, eq, integrand, lift, product
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME

#: A quantity's value at each outcome.
Column = list[Term]


class ChanceWriter(AnalysisWriter):
    """Each probability, and each value of a random variable, is an unknown number too."""

    def __init__(self, unknowns: Unknowns, layout: Layout) -> None:
        super().__init__(unknowns, layout)
        #: Moments whose values the hypotheses give.
        self.known: dict[Term, Term] = {}
        self.symbols: dict[Term, None] = {}
        self.dependence = Dependence(self)
        self.sources: Sources | None = None
        self.space = Space(self, self.dependence, layout.chance)
        if has_continuous_laws(unknowns):
            self.given.clear()
            self.sources = Sources(self, self.dependence, layout.chance)
        # A variable that is only ever an argument of tables merely names its cell.
        formulas = {*layout.formulas, *unknowns.definitions}
        naming = ["call", "label", "independent", "same_law", "lambda"]
        naming += ("determined", "regression", "value") if layout.chance.apart else ()
        measuring = (p for p in unknowns.parts if p.op not in naming or key_of(p) in formulas)
        self._measured = {key_of(arg) for part in measuring for arg in part.args}
        self._measured |= {key_of(part.args[0]) for part in unknowns.parts if part.op == "regression"}
        #: For each outcome: its cell in the space, its probability under each factor, and its labels.
        self.outcomes: list[tuple[int, list[Term], dict[Term, Term]]] = [
            (k, [factor[level] for factor, level in zip(self.space.factors, levels, strict=True)], {})
            for k, levels in enumerate(self.space.outcomes)
        ]
        for label in (h for h in unknowns.given if h.op == "label"):
            self._split(*label.args[:2])

    def _split(self, label: Term, chance: Term) -> None:
        chances, split = self._across(chance, {}), []
        for (cell, weights, labels), p in zip(self.outcomes, chances, strict=True):
            self.given += [p > 0, p < 1] if self.layout.chance.noisy else [p >= 0, p <= 1]
            split += [(cell, [*weights, w], {**labels, label: y}) for w, y in ((p, ONE), (1 - p, -ONE))]
        self.outcomes = split
        self._done.clear()

    def note_moment(self, hypothesis: Term) -> None:
        """After `E[X] = 0`, write 0 for E[X]: that keeps Var[X] linear in the probabilities."""
        if hypothesis.op == "eq":
            moment, value = hypothesis.args
            if moment.op in MOMENTS and not moment.free and not value.is_random:
                self.known[moment] = self.write(value, {})
                self._done.clear()

    def symbol_value(self, symbol: Term, outcome: int) -> Term:
        self.symbols[symbol] = None
        cell, _, labels = self.outcomes[outcome]
        if symbol in labels:
            return labels[symbol]
        owner, number = self.space.cell(symbol, cell)
        if fixed := self.space.fixed.get(symbol) or self.space.fixed.get(owner):
            return fixed[number]
        if self._measured.isdisjoint((key_of(symbol), key_of(owner))):
            return lift(number)
        return self.unknown(
            f"{owner!r}{owner.name}#{number}", self.unknowns.forms.get(key_of(symbol), Form())
        )

    def _across(self, term: Term, at: Point) -> Column:
        return [self.write(term, {**at, OUTCOME: lift(k)}) for k in range(len(self.outcomes))]

    def _rewrite(self, term: Term, at: Point) -> Term:
        if term.op == "rvar" or is_process(term):
            if self.sources is not None:
                return (
                    term
                    if term in self.sources.sources.values()
                    else self.sources.value(symbol_at(self, term, at))
                )
            if OUTCOME not in at or term is OUTCOME:
                raise Unsupported
            return self.symbol_value(symbol_at(self, term, at), int(at[OUTCOME].value))
        if term.op == "value" and term.args[0].op == "regression" and self.sources is None:
            g, given = term.args[0].args
            return self._regression(g, given, self.write(term.args[1], at), at)
        if not term.operator.averages:
            return super()._rewrite(term, at)
        if OUTCOME in at:
            return self.write(term, {name: value for name, value in at.items() if name is not OUTCOME})
        if term in self.known:
            return self.known[term]
        if term.op in ("finite", "label"):
            return TRUE
        found = self._on_outcomes(term, at) if self.sources is None else self._on_sources(term, at)
        if found is not None:
            return found
        if (definition := term.operator.definition) is None or (meaning := definition(*term.args)) is None:
            raise Unsupported
        return self.write(meaning, at)

    def _quantities(self, term: Term, at: Point) -> list[tuple[Term, Point]]:
        """What a statement of independence is about."""
        if term.op == "independent":
            return [(arg, at) for arg in term.args]
        members = self.members(family := term.args[0], at)
        if members is None or any(test is not TRUE for _, test in members):
            raise Unsupported
        return [(family.args[2], {**at, family.args[0]: x}) for x, _ in members]

    def _on_outcomes(self, term: Term, at: Point) -> Term | None:
        match term:
            case Term(op) if op in MOMENTS:
                return self._mean(self._across(integrand(term), at))
            case Term("mean", (a,)):
                return entrywise(lambda *column: self._mean(column), *self._across(a, at))
            case Term("surely", (body,)):
                return joined("and", self._across(body, at))
            case Term("determined", (x, given)):
                pairs = list(dict.fromkeys(zip(self._across(x, at), self._across(given, at), strict=True)))
                apart = (
                    (same(a, b), folded("not", same(g, h)))
                    for k, (a, g) in enumerate(pairs)
                    for b, h in pairs[:k]
                )
                return joined("and", (joined("or", either) for either in apart))
            case Term("same_law", (x, y)):
                xs, ys = self._across(x, at), self._across(y, at)
                if self._law(xs) == self._law(ys):
                    return TRUE
                return joined(
                    "and", (same(self._chance([xs], [v]), self._chance([ys], [v])) for v in self._law(xs))
                )
            case Term("independent" | "independent_family"):
                return self._independent([self._across(*item) for item in self._quantities(term, at)])
            case Term("bernoulli" | "rademacher", (x, *_)) if self._is_built_in(term, x, at):
                return (
                    None
                    if self.layout.chance.parities or symbol_at(self, x, at) not in self.space.fixed
                    else TRUE
                )
        return None

    def _is_built_in(self, law: Term, x: Term, at: Point) -> bool:
        return (
            is_symbol(bare(x)) and self.dependence.laws.get(symbol_at(self, bare(x), at), (None,))[0] is law
        )

    def _factors_of(self, column: Sequence[Term]) -> list[int]:
        """The factors whose levels a quantity depends on."""
        every = range(len(self.outcomes[0][1]))
        if len(every) == 1 or self.outcomes[0][2]:
            return list(every)
        value = dict(zip(self.space.outcomes, column, strict=True))
        return [k for k in every if any(x is not value[(*o[:k], 0, *o[k + 1 :])] for o, x in value.items())]

    def _marginal(self, column: Sequence[Term]) -> Iterable[tuple[Term, Term]]:
        """Probabilities with values, for each choice of levels of the factors that matter."""
        kept = self._factors_of(column)
        for (cell, weights, _), x in zip(self.outcomes, column, strict=True):
            if not any(level for k, level in enumerate(self.space.outcomes[cell]) if k not in kept):
                yield product(weights[k] for k in kept), x

    def _mean(self, column: Sequence[Term]) -> Term:
        return column[0] if len(set(column)) == 1 else weighted(self._marginal(column))

    def _law(self, column: Column) -> dict[Term, list[Term]]:
        found: dict[Term, list[Term]] = {}
        for weight, x in self._marginal(column):
            found.setdefault(x, []).append(weight)
        return found

    def _chance(self, columns: list[Column], values: Sequence[Term]) -> Term:
        """The probability that some quantities have these values."""
        rows = zip(*columns, strict=True)
        return self._mean([folded("ind", joined("and", map(same, row, values))) for row in rows])

    def _independent(self, columns: list[Column]) -> Term:
        columns = [column for column in columns if len(set(column)) > 1]
        factors = [k for column in columns for k in self._factors_of(column)]
        if len(set(factors)) == len(factors):
            return TRUE
        rows = dict.fromkeys(zip(*columns, strict=True))
        apart = (
            [self._chance([column], [x]) for column, x in zip(columns, row, strict=True)] for row in rows
        )
        return joined("and", map(same, map(partial(self._chance, columns), rows), map(product, apart)))

    def _regression(self, g: Term, given: Term, point: Term, at: Point) -> Term:
        inside = [folded("ind", same(y, point)) for y in self._across(given, at)]
        parts = [folded("mul", x, y) for x, y in zip(self._across(g, at), inside, strict=True)]
        return folded("div", self._mean(parts), self._mean(inside))

    def _on_sources(self, term: Term, at: Point) -> Term | None:
        """An expectation stays, and is over the sources."""

        def mean(number: Term) -> Term:
            return apply("E", number) if number.is_random else number

        match term:
            case Term(op) if op in MOMENTS:
                return mean(self.write(integrand(term), at))
            case Term("mean", (a,)):
                return entrywise(mean, self.write(a, at))
            case Term("surely", (body,)):
                return same(mean(folded("ind", folded("not", self.write(body, at)))), ZERO)
            case Term("same_law", (x, y)) if is_symbol(bare(x)) and is_symbol(bare(y)):
                first, second = (self.dependence.original(symbol_at(self, bare(z), at)) for z in (x, y))
                return TRUE if first is second else None
            case Term("independent" | "independent_family"):
                values = [self.write(*item) for item in self._quantities(term, at)]
                used = [v for value in values for v in value.free if v.op == "rvar"]
                return TRUE if len(set(used)) == len(used) else None
            case Term(op, (x, *_)) if op in ("bernoulli", "rademacher", *CONTINUOUS_LAWS):
                if self._is_built_in(term, x, at):
                    self.write(x, at)
                    return TRUE
                if op == "gaussian":  # a few moments cost less than its definition, and seldom miss
                    _, centre, variance = term.args
                    wanted = enumerate((ZERO, variance, ZERO, 3 * variance**2), 1)
                    return self.write(all_of(eq(apply("E", (x - centre) ** k), m) for k, m in wanted), at)
        return None
