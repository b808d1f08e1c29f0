"""A problem in one layout, and the way back from values of its unknowns to a model of the problem."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import islice
from itertools import product as tuples

from derivations.kernel import Evaluator, Model, Undecided
from derivations.search.refute.continuum import SOURCES, closed_truth, is_estimated, layers
from derivations.search.refute.unfolding.chance import ChanceWriter
from derivations.search.refute.unfolding.functions import parameters_of, tabulated
from derivations.search.refute.unfolding.layouts import layouts
from derivations.search.refute.unfolding.unknowns import Form, Key, Unknowns, key_of
from derivations.search.refute.unfolding.values import Unsupported, entrywise, numbers_in
from derivations.search.refute.unfolding.writing import Point
from derivations.terms import (
    FALSE,
    TRUE,
    ZERO,
    Problem,
    Term,
    TermError,
    apply,
    conjuncts,
    fresh,
    implies,
    lift,
    product,
    rvar,
    substitute,
    surely,
)
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME

MAX_INSTANCES = 25
#: A unit of work is the writing of one node. Trying a layout takes a hundred more.
WORK = 2_000
Values = tuple[tuple[Term, Term], ...]


class Unmet(Unsupported):
    """A hypothesis fails in this layout, whatever the unknowns are."""

    def __init__(self, hypothesis: Term) -> None:
        super().__init__()
        self.hypothesis = hypothesis


class Unfolding:
    """`given` and `claim` are formulas in the problem's `constants` and unknown `weights` and `values`."""

    def __init__(self, writer: ChanceWriter) -> None:
        unknowns, layout = writer.unknowns, writer.layout
        self.problem, self.writer = unknowns.problem, writer
        built_in = {definition.hypothesis for definition in unknowns.definitions.values()}
        built_in |= set(writer.sources.equations.values() if writer.sources else ())
        tables = unknowns.everywhere.keys() - layout.formulas.keys() - unknowns.definitions.keys()
        # What is said of a table at all points comes last, when it has its rows.
        late = [h for h in unknowns.given if tables and _is_about(h, tables) and _is_infinite(unknowns, h)]
        for hypothesis in (h for h in unknowns.given if h not in built_in and h not in late):
            self._suppose(hypothesis)
        claim = self.unfold(self.problem.claim)
        for hypothesis in (h for h in late if h not in built_in):
            self._suppose(hypothesis)
        for general in [h for h in writer.given if h.op == "forall"] if late else ():
            writer.given += self._at_rows(general)
        while claim.op == "forall":  # where it fails is one more unknown
            writer.given += conjuncts(claim.args[1])
            claim = claim.args[2]
        self.claim, self.given = claim, [h for h in dict.fromkeys(writer.given) if h is not TRUE]
        #: Each probability, with its value where outcomes are equally likely.
        self.even = {} if writer.sources else writer.space.weights
        self.weights = list(self.even)
        self.is_product = len(writer.space.factors) > 1
        formulas = (*self.given, claim)
        free = frozenset().union(*(formula.free for formula in formulas))
        found = [v for v in dict.fromkeys(p for f in formulas for p in f.walk()) if v in free]
        self.constants = [v for v in found if not v.name.startswith("#")]
        self.values = [v for v in found if v.name.startswith("#") and v not in self.even]

    def _suppose(self, hypothesis: Term) -> None:
        pending = conjuncts(self.unfold(hypothesis))
        while pending:
            part = pending.pop(0)
            if part.op == "exists":  # its witness is one more unknown
                pending += conjuncts(part.args[1]) + conjuncts(part.args[2])
            elif part is FALSE or (not part.free and is_estimated(part) and closed_truth(part) is not True):
                raise Unmet(hypothesis)
            elif part.free or not is_estimated(part):
                self.writer.given.append(part)
        self.writer.note_moment(hypothesis)

    def _at_rows(self, general: Term) -> list[Term]:
        """Instances where the tables have rows, and next to those. They bound or fix the tables' values."""
        names, where, body = layers(general)
        rows = (row for table in self.writer.tables.values() for row in table.rows)
        numerals = {x.value for row in rows for arg in row for x in numbers_in(arg) if x.op == "num"}
        beside = (min(numerals, default=0) - 1, *(max(numerals, default=0) + k for k in (1, 2)))
        points = islice(tuples(map(lift, sorted({*numerals, *beside})), repeat=len(names)), MAX_INSTANCES)
        found = (
            self.writer.write(implies(where, body), dict(zip(names, point, strict=True))) for point in points
        )
        return [part for formula in found for part in conjuncts(formula) if part.free or part is FALSE]

    def unfold(self, term: Term) -> Term:
        """Another term about the problem's variables, in the same unknowns."""
        try:
            return self.writer.write(surely(term) if term.is_formula else term, {})
        except (TermError, ArithmeticError, RecursionError):
            raise Unsupported from None

    @cached_property
    def is_estimated(self) -> bool:
        """Whether it has an integral, a limit, or another binder over infinitely many values."""
        return any(map(is_estimated, (self.claim, *self.given)))

    def model(self, point: Point, tidy: Callable[[Term], Term]) -> Model:
        """The model that a value for each unknown stands for. Raises ArithmeticError if there is none."""
        try:
            return _Reading(self.writer, point, tidy).model()
        except (Unsupported, TermError):
            raise Undecided("a value cannot be written down") from None


class _Reading:
    """The values of a layout's arrays, sets, functions and random variables at a point."""

    def __init__(self, writer: ChanceWriter, point: Point, tidy: Callable[[Term], Term]) -> None:
        self._writer, self._point, self._tidy = writer, point, tidy
        self._evaluator = Evaluator(Model())

    def _exact(self, term: Term) -> Term:
        return self._evaluator.value(term, {v: self._point.get(v, ZERO) for v in term.free})

    def _value(self, term: Term) -> Term:
        return entrywise(self._tidy, self._exact(term))

    def _closed(self, term: Term, kept: Point) -> Term:
        """A written term with the unknowns' values in it, and with other terms for some of its variables."""
        values = {v: self._point.get(v, ZERO) for v in term.free if v.op == "var" and v not in kept}
        return substitute(self._writer.write(term, values), kept)

    def model(self) -> Model:
        writer, unknowns = self._writer, self._writer.unknowns
        # A definition may take a table at points that nothing else does.
        calls = sorted(unknowns.calls.items(), key=lambda item: item[0] not in unknowns.definitions)
        functions = tuple(self._function(key, call) for key, call in calls)
        values = tuple(
            (v, self._set(writer.set_named(v)) if v in unknowns.sets else self._value(writer.write(v, {})))
            for v in unknowns.constants
        )
        if writer.sources is not None:
            return Model(values, (), functions, *self._by_sources())
        atoms, families = self._by_atoms()
        return Model(values, atoms, functions + families)

    def _set(self, collection: Term) -> Term:
        there = substitute(collection, {v: self._point.get(v, ZERO) for v in collection.free})
        return there if there.op == "setof" else self._exact(there)

    def _zero(self, key: Key) -> Term:
        return self._writer.filled(self._writer.unknowns.forms.get(key, Form()), lambda: ZERO)

    def _function(self, key: Key, call: Term) -> tuple[Term, Term]:
        writer, parameters = self._writer, parameters_of(len(call.args))
        if key in writer.layout.formulas or key in writer.unknowns.definitions:
            args = tuple(writer.generic(Form(0, arg.sort.shape), {}) for arg in call.args)
            names = {}
            for x, arg in zip(parameters, args, strict=True):
                columns, array = (
                    (int(arg.shape[1].value), apply("array", x, *arg.shape)) if arg.is_array else (0, x)
                )
                for k, number in enumerate(numbers_in(arg)):
                    names[number] = apply("at", array, k // columns + 1, k % columns + 1) if columns else x
            return call.rebuild(*parameters), _renamed(self._closed(writer.call(key, args), names))
        table, rows = writer.tables.get(key), dict[tuple[Term, ...], Term]()
        for args, value in table.rows.items() if table else ():
            rows.setdefault(tuple(map(self._exact, args)), self._exact(value))
        elsewhere = [self._exact(table.elsewhere)] if table and table.elsewhere is not None else []
        return call.rebuild(*parameters), tabulated(
            parameters, rows, [self._zero(key), *rows.values(), *elsewhere][-1]
        )

    def _heads(self) -> tuple[list[Term], dict[Key, Term]]:
        """The random variables, and a member of each family."""
        parts = self._writer.unknowns.parts
        names = sorted((p for p in parts if p.op == "rvar" and p is not OUTCOME), key=lambda v: v.order)
        return names, {key_of(part): part for part in parts if is_process(part)}

    def _by_atoms(self) -> tuple[tuple[tuple[Fraction, Values], ...], Values]:
        writer, (names, families) = self._writer, self._heads()
        symbols = [*names, *(symbol for symbol in writer.symbols if symbol.args)]
        atoms: dict[tuple[Term, ...], Fraction] = {}
        for k, (_, weights, _) in enumerate(writer.outcomes if names or families else ()):
            if (p := self._exact(product(weights))).op != "num":
                raise Undecided("a probability is not rational")
            row = tuple(self._value(writer.symbol_value(symbol, k)) for symbol in symbols)
            if p.value:
                atoms[row] = atoms.get(row, Fraction(0)) + p.value
        functions = []
        for key, member in families.items():
            cells = ((k, *pair) for k, row in enumerate(atoms, 1) for pair in zip(symbols, row, strict=True))
            rows = {(*s.args[:-1], lift(k)): value for k, s, value in cells if key_of(s) == key}
            parameters = parameters_of(len(member.args))
            functions.append((member.rebuild(*parameters), tabulated(parameters, rows, self._zero(key))))
        numbered = (
            (p, (*zip(names, row, strict=False), *([(OUTCOME, lift(k))] if families else ())))
            for k, (row, p) in enumerate(atoms.items(), 1)
        )
        return tuple(numbered), tuple(functions)

    def _by_sources(self) -> tuple[tuple[Term, ...], Values]:
        sources, (names, families) = self._writer.sources, self._heads()
        assert sources is not None
        formulas = {symbol: sources.value(symbol) for symbol in (*names, *sources.formulas)}
        shown: dict[Term, Term] = {}
        for source in sources.sources.values():
            stem = SOURCES[source][0].upper()
            shown[source] = rvar(fresh(stem, *self._writer.unknowns.parts[:1], *shown.values()).name)
        bodies = {symbol: self._closed(formula, shown) for symbol, formula in formulas.items()}
        random = [(name, bodies[name]) for name in names]
        for key, member in families.items():
            parameters = parameters_of(len(member.args) - 1)
            rows = {symbol.args[:-1]: body for symbol, body in bodies.items() if key_of(symbol) == key}
            random.append(
                (member.rebuild(*parameters, OUTCOME), tabulated(parameters, rows, self._zero(key)))
            )
        laws = (
            apply(SOURCES[s], name, *(() if SOURCES[s] == "rademacher" else (0, 1)))
            for s, name in shown.items()
        )
        return tuple(laws), tuple(random)


def _renamed(term: Term) -> Term:
    """The term with bound variables that can be shown."""
    if not term.operator.binds:
        return term.rebuild(*map(_renamed, term.args))
    name = fresh("t", term)
    return term.rebuild(name, *(_renamed(substitute(part, {term.args[0]: name})) for part in term.args[1:]))


def _is_about(formula: Term, functions: set[Key]) -> bool:
    return any(part.op == "call" and key_of(part) in functions for part in formula.walk())


def _is_infinite(unknowns: Unknowns, formula: Term) -> bool:
    return any(part.operator.binds and not unknowns.is_finite(part) for part in formula.walk())


def unfoldings(problem: Problem, most: int, work: int = WORK) -> Iterator[Unfolding]:
    """The problem's unfoldings with up to `most` levels to a factor, likeliest first, while work lasts."""
    unknowns = Unknowns(problem)
    seen: set[tuple[Term, ...]] = set()
    unmet: list[tuple[dict[Term, int], dict[Key, object]]] = []
    for layout in layouts(unknowns, most):
        work -= 1
        if work < 0:
            return
        if any(
            sizes.items() <= layout.sizes.items() and formulas.items() <= layout.formulas.items()
            for sizes, formulas in unmet
        ):
            continue
        writer = None
        try:
            unfolding = Unfolding(writer := ChanceWriter(unknowns, layout))
        except Unmet as failure:
            hypothesis = failure.hypothesis
            used = {key_of(part) for part in hypothesis.walk() if part.op in ("call", "rvar")}
            if used <= layout.formulas.keys() and hypothesis.free.isdisjoint(unknowns.sets):
                sizes = {v: n for v, n in layout.sizes.items() if v in hypothesis.free}
                unmet.append((sizes, {key: layout.formulas[key] for key in used}))
            continue
        except (Unsupported, TermError, ArithmeticError):
            continue
        finally:
            work -= 100 + (writer.steps if writer else 0)
        if (formulas := (unfolding.claim, *unfolding.given)) not in seen and FALSE not in unfolding.given:
            seen.add(formulas)
            yield unfolding
