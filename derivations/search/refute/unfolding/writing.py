"""Numbers, arrays and the values of functions, in unknown numbers, by the operators' definitions."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import count
from itertools import product as tuples

from derivations.kernel.constants import matrix, rows_of
from derivations.search.refute.unfolding.functions import Table
from derivations.search.refute.unfolding.layouts import MAX_TERMS, Layout
from derivations.search.refute.unfolding.unknowns import (
    Form,
    Key,
    Unknowns,
    key_of,
)
from derivations.search.refute.unfolding.values import (
    ARITHMETIC,
    SPECTRAL,
    Unsupported,
    by_cases,
    entrywise,
    folded,
    is_plain,
    joined,
    numbers_in,
    same,
    spectral,
)
from derivations.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    lift,
    negate,
    var,
)
from derivations.terms.build import OUTCOME
from derivations.terms.sorts import Sort

#: The values of bound variables. That of OUTCOME is the number of the outcome in view.
Point = Mapping[Term, Term]
MAX_STEPS, MAX_SIZE = 6_000, 20_000

_ROW, _COLUMN = var("#i"), var("#j")


def meaning_of(term: Term) -> Term:
    meaning = term.operator.definition(*term.args) if term.operator.definition else None
    if meaning is None:
        raise Unsupported
    return meaning


@lru_cache(maxsize=1024)
def _pattern(op: str, kinds: tuple[Sort | Term, ...]) -> tuple[Term, Term]:
    """An operator on variables of these sorts, or on these numerals; and what it or any entry of it means."""
    names = (kind if isinstance(kind, Term) else var(f"#{k}") for k, kind in enumerate(kinds))
    shapes = (None if isinstance(kind, Term) else kind.shape for kind in kinds)
    term = Term(op, tuple(apply("array", x, *s) if s else x for x, s in zip(names, shapes, strict=True)))
    return term, meaning_of(apply("at", term, _ROW, _COLUMN) if term.is_array else term)


class Writer:
    """Each variable, each entry of an array and each value of a table is an unknown number."""

    def __init__(self, unknowns: Unknowns, layout: Layout) -> None:
        self.unknowns, self.layout = unknowns, layout
        self.values = {name: lift(size) for name, size in layout.sizes.items()}
        self.tables: dict[Key, Table] = {}
        #: What the unknowns that were made along the way must meet.
        self.given: list[Term] = []
        self.steps = 0
        self._done: dict[tuple[Term, tuple[tuple[Term, Term], ...]], Term] = {}
        self._serial = count()
        #: The variables of the binders that are left.
        self._running: set[Term] = set()
        self._special = {*layout.sizes, *unknowns.forms}

    def write(self, term: Term, at: Point) -> Term:
        if term.op == "var":
            return at[term] if term in at else self._variable(term)
        if is_plain(term) and term.free.isdisjoint(at) and term.free.isdisjoint(self._special):
            return term
        key = term, tuple(item for item in at.items() if item[0] in term.free or item[0] is OUTCOME)
        if key not in self._done:
            self.steps += 1
            self._done[key] = self._rewrite(term, at)
            if self.steps > MAX_STEPS or self._done[key].size > MAX_SIZE:
                raise Unsupported
        return self._done[key]

    def whole(self, term: Term, at: Point) -> int:
        value = self.write(term, at)
        if value.op != "num" or value.value.denominator != 1:
            raise Unsupported
        return int(value.value)

    def filled(self, form: Form, number: Callable[[], Term], at: Point | None = None) -> Term:
        """A value of this form, with a new number at each place."""
        if form.depth:
            length = max((*self.layout.sizes.values(), 1) if self.layout.sizes else (2,))
            return apply(
                "vector", *(self.filled(Form(form.depth - 1, form.shape), number) for _ in range(length))
            )
        if form.shape is None:
            return number()
        rows, columns = (self.whole(size, at or {}) for size in form.shape)
        if not (rows > 0 and 0 < rows * columns <= MAX_TERMS):
            raise Unsupported
        return matrix([[number() for _ in range(columns)] for _ in range(rows)])

    def unknown(self, name: str, form: Form) -> Term:
        places = count(1)
        return self.filled(form, lambda: var(f"#{name}#{next(places)}"))

    def generic(self, form: Form, at: Point) -> Term:
        """A value that is to run over all those of its form."""
        value = self.filled(form, lambda: var(f"#bound#{next(self._serial)}"), at)
        self._running.update(numbers_in(value))
        return value

    def _variable(self, name: Term) -> Term:
        if name not in self.values and name in self.unknowns.forms:
            self.values[name] = self.unknown(name.name, self.unknowns.forms[name])
        return self.values.get(name, name)

    def _parameter(self, owner: str, k: int) -> Term:
        return var(f"#{owner}#parameter#{k}")

    def _rewrite(self, term: Term, at: Point) -> Term:
        match term:
            case Term("and" | "or" as op, parts):
                return joined(op, (self.write(part, at) for part in parts))
            case Term("piecewise"):
                return by_cases(list(self._cases(term, at)))
            case Term("pow", (Term("norm", (a,)), Term("num") as n)) if n.value % 2 == 0:
                square = self.write(apply("inner", a, a), at)
                return square if n.value == 2 else folded("pow", square, n / 2)
            case Term("call", args):
                return self.call(key_of(term), tuple(self.write(arg, at) for arg in args))
        return self._operation(term, [self.write(arg, at) for arg in term.args])

    def _cases(self, piecewise: Term, at: Point) -> Iterator[tuple[Term, Term]]:
        for branch, test in zip(piecewise.args[::2], piecewise.args[1::2], strict=True):
            if (written := self.write(test, at)) is not FALSE:
                yield self.write(branch, at), written
            if written is TRUE:
                return

    def _operation(self, term: Term, args: list[Term]) -> Term:
        """An operator applied to written values."""
        match term.op, args:
            case "eq" | "equal", [a, b]:
                return same(a, b)
            case "ne", [a, b]:
                return negate(same(a, b))
            case op, _ if op in ARITHMETIC or term.operator.real:
                return folded(op, *args)
            case "matrix" | "vector", _:
                return term.rebuild(*args)
            case "array", [a, *shape]:
                if a.op != "matrix" or list(a.shape) != shape:
                    raise Unsupported
                return a
            case "at", [a, i, j]:
                cells = ((x, r, c) for r, row in enumerate(rows_of(a), 1) for c, x in enumerate(row, 1))
                if i.op == j.op == "num":
                    return by_cases([(x, TRUE) for x, r, c in cells if i.value == r and j.value == c])
                return by_cases(
                    [(x, joined("and", (same(i, lift(r)), same(j, lift(c))))) for x, r, c in cells]
                )
            case "entry", [Term("vector", terms), i]:
                cases = [(value, same(i, lift(k))) for k, value in enumerate(terms, 1)]
                return by_cases([*cases, (entrywise(lambda _: ZERO, terms[0]), TRUE)])
            case op, [a] if op in SPECTRAL:
                return spectral(op, a, self.given)
        sizes = term.op in ("zeros", "ones", "identity")
        applied, meaning = _pattern(term.op, tuple(arg if sizes or arg is ONE else arg.sort for arg in args))
        at = {var(f"#{k}"): arg for k, arg in enumerate(args)}
        if not applied.is_array:
            return self.write(meaning, at)
        rows, columns = (map(lift, range(1, self.whole(size, {}) + 1)) for size in applied.shape)
        places = tuples(rows, columns)
        return apply(
            "matrix", *applied.shape, *(self.write(meaning, {**at, _ROW: i, _COLUMN: j}) for i, j in places)
        )

    def call(self, key: Key, args: tuple[Term, ...]) -> Term:
        form, name = self.unknowns.forms.get(key, Form()), str(key)
        if key in self.unknowns.definitions:
            _, parameters, body = self.unknowns.definitions[key]
            return self.write(body, dict(zip(parameters, args, strict=True)))
        if key in self.layout.formulas:
            xs, others = (
                numbers_in(args[-1]),
                folded("add", *(x for arg in args[:-1] for x in numbers_in(arg))),
            )
            places = count()

            def number() -> Term:
                """A function with array values acts on each entry of its argument in turn."""
                place = next(places)
                inputs = xs if form == Form() else [xs[place % len(xs)]]
                names = {var(f"#{k}"): x for k, x in enumerate((others, *inputs))}
                s, *ys = names
                formula = self.layout.formulas[key](ys, s, partial(self._parameter, f"{name}{place}"))
                return self.write(formula, names)

            return self.filled(form, number)
        table = self.tables.setdefault(key, Table(lambda row: self.unknown(f"{name}#{row}", form)))
        running = any(not arg.free.isdisjoint(self._running) for arg in args)
        return table.anywhere(args) if running else table.at_point(args)
