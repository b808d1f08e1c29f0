"""The way back from values of the unknown numbers to a model of the problem."""

from collections.abc import Callable
from fractions import Fraction

from derivations.kernel import Evaluator, Model, Undecided
from derivations.kernel.constants import sign
from derivations.search.refute.continuum import SOURCES
from derivations.search.refute.unfolding.chance import ChanceWriter
from derivations.search.refute.unfolding.functions import parameters_of, tabulated
from derivations.search.refute.unfolding.ranges import UNIVERSE
from derivations.search.refute.unfolding.unknowns import Form, Key, key_of
from derivations.search.refute.unfolding.values import entrywise, numbers_in
from derivations.search.refute.unfolding.writing import Point
from derivations.terms import (
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    eq,
    fresh,
    lift,
    product,
    rvar,
    substitute,
    var,
)
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME
from derivations.terms.operators.sets import member

Values = tuple[tuple[Term, Term], ...]


class Reading:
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
        values = tuple((v, self._constant(v)) for v in unknowns.constants)
        if writer.sources is not None:
            return Model(values, (), functions, *self._by_sources())
        atoms, families = self._by_atoms()
        return Model(values, atoms, functions + families)

    def _family(self, key: Key, parameters: tuple[Term, ...]) -> Term:
        table, x = self._writer.tables.get(key), var("a")
        rows = table.rows if table else {}
        held = (args for args in rows if sign(self._exact(self._writer.call(key, args))) > 0)
        cases = (all_of(map(eq, (*parameters, x), map(self._exact, args))) for args in held)
        return apply("setof", x, all_of((member(x, apply("set", *UNIVERSE)), any_of(cases))), x)

    def _constant(self, name: Term) -> Term:
        if name not in self._writer.unknowns.sets:
            return self._value(self._writer.write(name, {}))
        collection = self._writer.set_named(name)
        there = substitute(collection, {v: self._point.get(v, ZERO) for v in collection.free})
        return there if there.op == "setof" else self._exact(there)

    def _zero(self, key: Key) -> Term:
        return self._writer.filled(self._writer.unknowns.forms.get(key, Form()), lambda: ZERO)

    def _function(self, key: Key, call: Term) -> tuple[Term, Term]:
        writer, parameters = self._writer, parameters_of(len(call.args))
        if key in writer.unknowns.set_families:
            return call.rebuild(*parameters), self._family(key, parameters)
        definition = writer.unknowns.definitions.get(key)
        if definition and not any(p.op == "call" or p.operator.averages for p in definition.body.walk()):
            given = {v: self._constant(v) for v in definition.body.free - {*definition.parameters}}
            return call.rebuild(*definition.parameters), substitute(definition.body, given)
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
        for key, one in families.items():
            cells = ((k, *pair) for k, row in enumerate(atoms, 1) for pair in zip(symbols, row, strict=True))
            rows = {(*s.args[:-1], lift(k)): value for k, s, value in cells if key_of(s) == key}
            parameters = parameters_of(len(one.args))
            functions.append((one.rebuild(*parameters), tabulated(parameters, rows, self._zero(key))))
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
        for key, one in families.items():
            parameters = parameters_of(len(one.args) - 1)
            rows = {symbol.args[:-1]: body for symbol, body in bodies.items() if key_of(symbol) == key}
            random.append((one.rebuild(*parameters, OUTCOME), tabulated(parameters, rows, self._zero(key))))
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
