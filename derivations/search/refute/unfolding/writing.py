"""Terms written out in unknown numbers, by their operators' definitions. Chance is left to a subclass."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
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
    bound_form,
    containers,
    key_of,
    range_limits,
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
    truth,
)
from derivations.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    NotDifferentiable,
    Term,
    all_of,
    apply,
    conjuncts,
    continuous,
    lift,
    negate,
    var,
)
from derivations.terms.binders import bind, bound_shape
from derivations.terms.build import OUTCOME
from derivations.terms.calculus import differential
from derivations.terms.operators.sets import member
from derivations.terms.sequences import sign_count
from derivations.terms.sorts import Sort

#: The values of bound variables. That of OUTCOME is the number of the outcome in view.
Point = Mapping[Term, Term]
#: Values that may be members, each with the formula which says that it is.
Members = list[tuple[Term, Term]]
MAX_STEPS, MAX_SIZE, MAX_SIGNS = 6_000, 20_000, 6
#: The most numbers in a variable that runs over infinitely many values.
MAX_RUNNING = 3

_ORDERS = {"derivative": 1, "gradient": 1, "differentiable_at": 1, "hessian": 2, "twice_differentiable_at": 2}
_ROW, _COLUMN, _CANDIDATE = var("#i"), var("#j"), var("#member")


def _meaning(term: Term) -> Term:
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
    return term, _meaning(apply("at", term, _ROW, _COLUMN) if term.is_array else term)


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
            case _ if term.operator.binds:
                return self._binder(term, at)
            case Term(_, (Term("lambda"), *_)):
                return self._about_function(term, at)
            case _ if "s" in term.operator.takes:
                return self._about_sets(term, at)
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
                    return by_cases([(x, TRUE) for x, r, c in cells if (r, c) == (i.value, j.value)])
                return by_cases(
                    [(x, joined("and", (same(i, lift(r)), same(j, lift(c))))) for x, r, c in cells]
                )
            case "entry", [Term("vector", terms), i]:
                cases = [(value, same(i, lift(k))) for k, value in enumerate(terms, 1)]
                return by_cases([*cases, (entrywise(lambda _: ZERO, terms[0]), TRUE)])
            case op, [a] if op in SPECTRAL:
                return spectral(op, a)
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

    def members(self, binder: Term, at: Point) -> Members | None:
        """What the binder runs over, if that is finite. A member of a set may come more than once."""
        bound, where, _ = binder.args
        if (signs := sign_count(binder)) is not None:
            if (length := self.whole(signs, at)) > MAX_SIGNS:
                raise Unsupported
            return [(apply("vector", *(row or (0,))), TRUE) for row in tuples((1, -1), repeat=max(length, 0))]
        found: Members | None = None
        if (ends := range_limits(binder)) is not None and not any(self.write(end, at).free for end in ends):
            first, last = (self.whole(end, at) for end in ends)
            if last - first > MAX_TERMS:
                raise Unsupported
            found, where = [(lift(k), TRUE) for k in range(first, last + 1)], all_of(conjuncts(where)[3:])
        for container in containers(binder):
            found = self._listed(container, at) if found is None else found
        if found is None:
            return None
        tested = ((x, joined("and", (test, self.write(where, {**at, bound: x})))) for x, test in found)
        return [(x, test) for x, test in tested if test is not FALSE]

    def _binder(self, term: Term, at: Point) -> Term:
        (bound, _, body), op = term.args, term.op
        members = None if op in ("integral", "integrable", "series") else self.members(term, at)
        if members is None:
            return self._left_open(term, at)
        values, tests = [self.write(body, {**at, bound: x}) for x, _ in members], [t for _, t in members]
        pairs = list(zip(values, tests, strict=True))
        if op == "forall":
            return joined("and", (joined("or", (negate(test), value)) for value, test in pairs))
        if op == "exists":
            return joined("or", (joined("and", (test, value)) for value, test in pairs))
        if op in ("sum", "sums", "prod"):
            join, unit = ("mul", ONE) if op == "prod" else ("add", ZERO)
            neutral = self.filled(Form(0, body.sort.shape), lambda: unit, at)
            once = zip(values, _first_times(members) if containers(term) else tests, strict=True)
            parts = (by_cases([(value, test), (neutral, TRUE)]) for value, test in once)
            return entrywise(partial(folded, join), neutral, *parts)
        if not values:
            raise Unsupported
        match op:
            case "sup" | "inf":
                some = by_cases(pairs)
                return folded(
                    "max" if op == "sup" else "min", *(by_cases([pair, (some, TRUE)]) for pair in pairs)
                )
            case "Esign":
                return folded("add", *values) / len(values)
            case "stack":
                return matrix(list(map(numbers_in, values)))
            case "sequence" if members == [(lift(k + 1), TRUE) for k in range(len(members))]:
                return apply("vector", *values)
        raise Unsupported

    def _opened(self, binder: Term, at: Point) -> tuple[list[Term], Term, Term]:
        """New variables for the numbers in a binder's variable, with its range and its body in those."""
        sets = (self.unknowns.sets.get(container, Form()) for container in containers(binder))
        value = self.generic(next((form for form in sets if form != Form()), bound_form(binder)), at)
        where, body = (self.write(part, {**at, binder.args[0]: value}) for part in binder.args[1:])
        return numbers_in(value), where, body

    def _left_open(self, term: Term, at: Point) -> Term:
        """A binder over infinitely many values stays, with one layer for each number in its variable."""
        if term.op not in ("forall", "exists", "sup", "inf", "integral", "integrable", "series"):
            raise Unsupported
        names, where, body = self._opened(term, at)
        if len(names) > MAX_RUNNING:
            raise Unsupported
        if term.op == "integrable":
            return apply("integral", names[0], where, apply("abs", body)) >= 0
        return _layers(term.op, names, where, body)

    def _about_function(self, term: Term, at: Point) -> Term:
        f, *others = term.args
        if term.op in _ORDERS:
            return self._differentiated(term, at)
        if term.op == "continuous":
            names, where, body = self._opened(f, at)
            needed = (c for number in numbers_in(body) for name in names for c in continuous(number, name))
            return _layers("forall", names, where, joined("and", needed))
        if term.op in ("limit", "limit_up", "tends", "tends_up"):
            (name,), where, body = self._opened(f, at)
            point = [] if term.op.endswith("_up") else [self.write(others[0], at)]
            limit = apply("limit" if point else "limit_up", apply("lambda", name, where, body), *point)
            return same(limit, self.write(others[-1], at)) if term.is_formula else limit
        return self.write(_meaning(term), at)

    def _differentiated(self, term: Term, at: Point) -> Term:
        (names, _, body), needed = self._opened(term.args[0], at), list[Term]()
        there, partials = dict(zip(names, numbers_in(self.write(term.args[1], at)), strict=True)), [body]
        try:
            for _ in range(_ORDERS[term.op]):
                found = [differential(part, name, ONE) for part in partials for name in names]
                partials = [value for value, _ in found]
                needed += [condition for _, conditions in found for condition in conditions]
        except NotDifferentiable:
            raise Unsupported from None
        exists = joined("and", (self.write(condition, there) for condition in needed))
        if term.is_formula:
            return exists
        numbers = (by_cases([(self.write(part, there), exists)]) for part in partials)
        return self.filled(Form(0, term.sort.shape), partial(next, numbers), at)

    def set_named(self, name: Term) -> Term:
        """An unknown set, as a list of values or as a range."""
        if name not in self.unknowns.sets:
            raise Unsupported
        if name not in self.values:
            form, places = self.unknowns.sets[name], range(1, self.layout.members[name] + 1)
            if region := self.layout.regions.get(name):
                x = var("x")
                shape = [lift(self.whole(size, {})) for size in form.shape or ()]
                point = apply("array", x, *shape) if shape else x
                cells = tuples(*(range(1, int(size.value) + 1) for size in shape))
                xs = [apply("at", point, *cell) for cell in cells] if shape else [x]
                self.values[name] = bind(
                    "setof", point, region.holds(xs, partial(self._parameter, name.name)), x
                )
            else:
                measured = name in self.unknowns.measured_sets
                elements = [self.unknown(f"{name.name}#{k}", form) if measured else lift(k) for k in places]
                self.values[name] = apply("set", *elements) if elements else apply("empty")
        return self.values[name]

    def _listed(self, collection: Term, at: Point) -> Members | None:
        def tested(found: Members | None) -> Members | None:
            inside = partial(self.write, member(_CANDIDATE, collection))
            return found and [(x, joined("and", (test, inside({**at, _CANDIDATE: x})))) for x, test in found]

        match collection:
            case Term("var"):
                return self._listed(self.set_named(collection), {})
            case Term("set" | "empty", elements):
                return [(self.write(x, at), TRUE) for x in elements]
            case Term("union", parts):
                lists = [self._listed(part, at) for part in parts]
                return None if None in lists else [pair for found in lists for pair in found or ()]
            case Term("intersection" | "difference", (first, *_)):
                return tested(self._listed(first, at))
            case Term("argmin" | "argmax"):
                return tested(self.members(collection, at))
            case Term("setof", (bound, _, body)):
                found = self.members(collection, at)
                return found and [(self.write(body, {**at, bound: x}), test) for x, test in found]
        return None

    def _about_sets(self, term: Term, at: Point) -> Term:
        match term:
            case Term("member", (x, Term("space", shape))):
                value = self.write(x, at)
                return truth(value.is_array and value.shape == tuple(self.write(size, at) for size in shape))
            case Term("member", (x, Term("var") as name)):
                return self.write(member(_CANDIDATE, self.set_named(name)), {_CANDIDATE: self.write(x, at)})
            case Term("member", (x, Term("argmin" | "argmax") as best)):
                return joined("and", (self._stationary(x, best, at), self.write(_meaning(term), at)))
            case Term("finite_set", (collection,)):
                return truth(self._listed(collection, at) is not None)
            case Term("closed_set"):
                return TRUE  # as every candidate is; the kernel has the last word on any other set
            case Term("projection", (x, name)) if region := self.layout.regions.get(name):
                return region.nearest(self.write(x, at), partial(self._parameter, name.name))
            case Term("choice", (collection,)):
                if (listed := self._listed(collection, at)) is not None:
                    return by_cases(listed)
                form = bound_form(collection) if collection.operator.binds else Form()
                chosen = self.unknown(f"choice#{next(self._serial)}", form)
                self.given += conjuncts(
                    self.write(member(_CANDIDATE, collection), {**at, _CANDIDATE: chosen})
                )
                return chosen
        return self.write(_meaning(term), at)

    def _stationary(self, x: Term, best: Term, at: Point) -> Term:
        """The gradient vanishes at an extremum of a function that is smooth on the whole space."""
        bound, where, body = best.args
        if len(conjuncts(where)) == (bound_shape(bound, where) is not None):
            with suppress(Unsupported):
                f, value = apply("lambda", bound, where, body), self.write(x, at)
                point = apply("array", x, *f.shape) if f.sort.shape else x
                if self.write(apply("differentiable_at", f, point), at) is TRUE:
                    slope = self.write(apply("gradient" if value.is_array else "derivative", f, point), at)
                    return joined("and", (same(number, ZERO) for number in numbers_in(slope)))
        return TRUE


def _first_times(members: Members) -> Iterator[Term]:
    """For each value, that it is a member and has not come before."""
    for k, (x, test) in enumerate(members):
        repeats = (joined("and", (earlier, same(y, x))) for y, earlier in members[:k])
        yield joined("and", (test, *map(negate, repeats)))


def _layers(op: str, names: list[Term], where: Term, body: Term) -> Term:
    if op == "forall" and (body is TRUE or where is FALSE):
        return TRUE
    for name in reversed(names):
        where, body = TRUE, apply(op, name, where, body)
    return body
