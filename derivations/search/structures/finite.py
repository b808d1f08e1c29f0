"""A problem written out for short sums, small sets, few dimensions and particular functions.

What is left is a problem about finitely many numbers, which the search for counterexamples and the
sampler can take. A counterexample to it is carried back, and the kernel confirms it on the problem itself.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from itertools import product as tuples

from derivations.kernel import Evaluator, Model, Refutation, RuleError
from derivations.search.refute import find_counterexample
from derivations.search.refute.unfolding import Unsupported
from derivations.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Problem,
    Term,
    all_of,
    any_of,
    apply,
    conjuncts,
    eq,
    implies,
    lift,
    product,
    total,
    var,
    variables,
)
from derivations.terms.binders import index_limits
from derivations.terms.sequences import sign_count

MAX_SETTINGS, MAX_TERMS, MAX_SIZE = 36, 100, 5_000
_X = var("x")
#: What is tried for a function of which a property is supposed, in its last argument.
_TRIALS = (
    _X,
    _X**2,
    -_X,
    apply("abs", _X),
    -(_X**2),
    ONE,
    -apply("abs", _X),
    apply("max", _X, 0),
    apply("min", _X, 0),
    -ONE,
    _X / 2 + 1,
)
#: Where a hypothesis about all real numbers is written out.
_GRID = (lift(-2), ONE / 2, lift(3))


def tabulated(name: str, arity: int, rows: Mapping[tuple[Term, ...], Term]) -> tuple[Term, Term]:
    """A function with the given values, and the last of them everywhere else."""
    parameters = (var("x"),) if arity == 1 else tuple(var(f"x{k + 1}") for k in range(arity))
    default = list(rows.values())[-1]
    cases = [
        part
        for args, v in rows.items()
        if v is not default
        for part in (v, all_of(map(eq, parameters, args)))
    ]
    return Term("call", parameters, name), apply("piecewise", *cases, default, TRUE) if cases else default


def needs_writing_out(problem: Problem) -> bool:
    """Whether the problem speaks of more than finitely many numbers."""
    parts = (part for formula in (problem.claim, *problem.given) for part in formula.walk())
    return any(part.op in (*BINDERS, "entry", "member", "call") for part in parts)


def _is_finite(binder: Term) -> bool:
    bound, where = binder.args[:2]
    listed = where.op == "member" and where.args[0] is bound
    return listed or (index_limits(bound, where), sign_count(binder)) != (None, None)


def _number(term: Term) -> Term:
    """The term's value, if it is a rational constant."""
    with suppress(ArithmeticError):
        if not term.free and (value := Evaluator(Model()).value(term, {})).op == "num":
            return value
    return term


class Setting:
    """The problem with some variables and functions given. Each other function is a table of unknowns."""

    def __init__(
        self, problem: Problem, values: Mapping[Term, Term], functions: Mapping[Term, Term], size: int
    ) -> None:
        self.problem, self._values, self._size = problem, dict(values), size
        self._functions = {(head.name, len(head.args)): (head, body) for head, body in functions.items()}
        self._tables: dict[tuple[str, int], dict[tuple[Term, ...], Term]] = {}
        self._count = 0
        self._has_terms: dict[Term, bool] = {}
        given = [self._write(part, {}, supposed=True) for h in problem.given for part in conjuncts(h)]
        self._has_terms.clear()
        self.written = Problem(self._write(problem.claim, {}), tuple(h for h in given if h is not TRUE))
        #: Whether a range of the claim that depends on a size is empty here, so that its body goes untested.
        self.is_vacuous = not all(self._has_terms.values())

    def _unknown(self, stem: str, op: str = "var") -> Term:
        self._count += 1
        return Term(op, (), f"{stem}[{self._count}]")

    def _write(self, term: Term, at: Mapping[Term, Term], *, supposed: bool = False, depth: int = 0) -> Term:
        """`depth` is the number of entries that are about to be taken of the term."""
        written = self._rewrite(term, at, supposed, depth)
        if written.size > MAX_SIZE:
            raise Unsupported
        return written

    def _sequence(self, stem: str, op: str, depth: int) -> Term:
        if not depth:
            return self._unknown(stem, op)
        return apply("vector", *(self._sequence(stem, op, depth - 1) for _ in range(self._size)))

    def _rewrite(self, term: Term, at: Mapping[Term, Term], supposed: bool, depth: int) -> Term:
        match term:
            case Term("var" | "rvar" as op):
                if depth and term not in at and term not in self._values:
                    self._values[term] = self._sequence(term.name, op, depth)
                return at.get(term, self._values.get(term, term))
            case Term("entry", (sequence, index)):
                return _entry(self._write(sequence, at, depth=depth + 1), _number(self._write(index, at)))
            case Term("member", (x, collection)):
                return any_of(eq(self._write(x, at), element) for element in self._elements(collection))
            case Term("call", args):
                return self._call(term, tuple(_number(self._write(arg, at)) for arg in args), depth)
            case Term("integer", (x,)) if (value := _number(self._write(x, at))).op == "num":
                return TRUE if value.value.denominator == 1 else FALSE
            case Term("signs" | "sample"):
                raise Unsupported
            case Term(op) if op in BINDERS:
                return self._binder(term, at, supposed)
        parts = [
            self._write(arg, at, depth=depth if term.op == "piecewise" and not arg.is_formula else 0)
            for arg in term.args
        ]
        return term.rebuild(*parts)

    def _elements(self, collection: Term) -> tuple[Term, ...]:
        value = self._values.get(collection, collection)
        if value.op != "set":
            raise Unsupported
        return value.args

    def _call(self, term: Term, args: tuple[Term, ...], depth: int) -> Term:
        key = term.name, len(args)
        if any(arg.op == "vector" for arg in args):
            raise Unsupported
        if key in self._functions:
            head, body = self._functions[key]
            return self._write(body, dict(zip(head.args, args, strict=True)), depth=depth)
        if any(arg.is_random for arg in args):
            raise Unsupported
        table = self._tables.setdefault(key, {})
        if args not in table:
            table[args] = self._sequence(term.name, "var", depth)
        cases: list[Term] = []
        for earlier in list(table)[: list(table).index(args)]:
            if not any(a.op == b.op == "num" and a is not b for a, b in zip(earlier, args, strict=True)):
                cases += [table[earlier], all_of(map(eq, earlier, args))]
        return apply("piecewise", *cases, table[args], TRUE) if cases else table[args]

    def _integers(self, first: Term, last: Term, at: Mapping[Term, Term]) -> list[Term]:
        ends = [_number(self._write(end, at)) for end in (first, last)]
        if (
            any(end.op != "num" or end.value.denominator != 1 for end in ends)
            or ends[1].value - ends[0].value > MAX_TERMS
        ):
            raise Unsupported
        return [lift(k) for k in range(int(ends[0].value), int(ends[1].value) + 1)]

    def _binder(self, term: Term, at: Mapping[Term, Term], supposed: bool) -> Term:
        bound, where, body = term.args[0], term.args[1], term.args[-1]
        limits = index_limits(bound, where)
        if not _is_finite(term):
            if not (supposed and term.op == "forall"):
                raise Unsupported
            points = ({**at, bound: point} for point in _GRID)
            return all_of(implies(self._write(where, p), self._write(body, p, supposed=True)) for p in points)
        if limits is not None:
            members = self._integers(limits[0], limits[1], at)
            if limits[0].free or limits[1].free:
                self._has_terms[term] = self._has_terms.get(term, False) or bool(members)
        elif where.op == "member":
            members = list(self._elements(where.args[1]))
        elif len(positions := self._integers(ONE, where.args[1], at)) <= 6:
            members = [apply("vector", *(signs or (0,))) for signs in tuples((1, -1), repeat=len(positions))]
        else:
            raise Unsupported
        each = [
            self._write(body, {**at, bound: m}, supposed=supposed and term.op == "forall") for m in members
        ]
        if term.op in ("sup", "inf", "Esign") and not each:
            raise Unsupported
        if term.op in ("sup", "inf"):
            return apply("max" if term.op == "sup" else "min", *each)
        joined = {"prod": product, "forall": all_of, "exists": any_of}.get(term.op, total)(each)
        return joined / len(each) if term.op == "Esign" else joined

    def carry_back(self, model: Model) -> Model:
        """The model of the problem that one of its written form stands for."""
        evaluator = Evaluator(model)

        def value(term: Term, outcome: Mapping[Term, Term] | None = None) -> Term:
            return evaluator.value(
                term, {**dict.fromkeys(term.free, ZERO), **evaluator.constants, **(outcome or {})}
            )

        parts = [part for formula in (self.problem.claim, *self.problem.given) for part in formula.walk()]
        constants = [v for v in variables(self.problem.claim, *self.problem.given) if v.op == "var"]
        randoms = variables(*(part for part in parts if part.op == "rvar"))
        functions = list(self._functions.values())
        for (name, arity), table in self._tables.items():
            rows = {tuple(map(value, args)): value(v) for args, v in reversed(table.items())}
            functions.append(tabulated(name, arity, dict(reversed(rows.items()))))
        atoms = [
            (p, tuple((v, value(self._values.get(v, v), dict(row))) for v in randoms))
            for p, row in model.atoms
        ]
        return Model(
            tuple((v, value(self._values.get(v, v))) for v in constants), tuple(atoms), tuple(functions)
        )


def _entry(sequence: Term, index: Term) -> Term:
    if sequence.op == "piecewise":
        return sequence.rebuild(*(arg if arg.is_formula else _entry(arg, index) for arg in sequence.args))
    if sequence.op != "vector":
        raise Unsupported
    if index.op == "num":
        inside = index.value.denominator == 1 and 1 <= index.value <= len(sequence.args)
        return sequence.args[int(index.value) - 1] if inside else ZERO
    return apply(
        "piecewise", *(p for k, v in enumerate(sequence.args, 1) for p in (v, eq(index, k))), ZERO, TRUE
    )


def _size_that_fills(binders: list[Term]) -> int:
    """A size at which ranges such as that from 5 to n - 2 have terms."""
    ranges = (b.args[1:3] if b.op in ("sum", "prod") else index_limits(*b.args[:2]) or () for b in binders)
    offsets = ([abs(p.value) for end in ends for p in end.walk() if p.op == "num"] for ends in ranges)
    return int(max(map(sum, offsets), default=0)) + 1


def settings(problem: Problem) -> Iterator[Setting]:
    """Settings in which the hypotheses about all real numbers hold, small ones first."""
    given = [part for h in problem.given for part in conjuncts(h)]
    parts = [part for formula in (problem.claim, *given) for part in formula.walk()]
    binders = [part for part in parts if part.op in BINDERS]
    free = variables(problem.claim, *given)
    ends = {
        v
        for b in binders
        if _is_finite(b)
        if b.args[1].op != "member"
        for v in b.args[1].free - ({b.args[0]} if b.op in ("sum", "prod") else set())
    }
    sizes = [v for v in free if v in ends]
    sets = [v for v in free if any(part.op == "member" and part.args[1] is v for part in parts)]
    infinite = [h for h in given if any(part.op in BINDERS and not _is_finite(part) for part in h.walk())]
    calls = [part for h in infinite for part in h.walk() if part.op == "call"]
    calls += [part for part in parts if part.op == "call" and any(arg.is_random for arg in part.args)]
    heads = list(
        {
            (c.name, len(c.args)): c.rebuild(*(var(f"x{k + 1}") for k in range(len(c.args) - 1)), _X)
            for c in calls
        }.values()
    )
    constants = [v for v in variables(*infinite) if v not in (*sizes, *sets)]
    # The members of a set are numbered, unless something is computed with them.
    measured = {arg for part in parts if part.op not in ("call", "member", *BINDERS) for arg in part.args}
    measured |= {b.args[-1] for b in binders}
    numbered = not any(part.op == "member" and part.args[0] in measured for part in parts)
    shapes = sorted(tuples((1, 2, 3), repeat=min(len(sizes), 2) + bool(sets)), key=sum)
    if sizes and (far := _size_that_fills(binders)) > 3:
        longer = tuples((1, far), repeat=min(len(sizes), 2))
        shapes += [shape + (2,) * bool(sets) for shape in longer if far in shape]
    choices = tuples(shapes, tuples(_TRIALS, repeat=len(heads)), (ONE, lift(2))[: 1 + bool(constants)])
    for shape, trials, constant in islice(choices, 20 * MAX_SETTINGS):
        values = {v: lift(shape[min(k, 1)]) for k, v in enumerate(sizes)} | dict.fromkeys(constants, constant)
        for name in sets:
            elements = (lift(k) if numbered else var(f"{name.name}({k})") for k in range(1, shape[-1] + 1))
            values[name] = apply("set", *elements)
        functions = dict(zip(heads, trials, strict=True))
        with suppress(Unsupported, ArithmeticError):
            evaluator = Evaluator(
                Model(tuple(p for p in values.items() if not p[1].free), (), tuple(functions.items()))
            )
            if all(evaluator.holds(h, evaluator.constants) for h in infinite):
                yield Setting(problem, values, functions, max(shape[: len(sizes)], default=2))


def counterexample(problem: Problem, *, thorough: bool) -> Refutation | None:
    """One with at most three terms, members or dimensions."""
    for setting in islice(settings(problem), 6 if thorough else MAX_SETTINGS):
        if (found := find_counterexample(setting.written, thorough=thorough)) is not None:
            with suppress(RuleError, ArithmeticError):
                return Refutation(problem, setting.carry_back(found.model))
    return None


def at_counterexample(refutation: Refutation) -> tuple[Problem, Model]:
    """The refuted problem, written out for its counterexample, in which only numbers are left."""
    model, values = refutation.model, {}
    outcomes: list[dict[Term, Term]] = [{} for _ in model.atoms]

    def split(name: Term, across: list[Term]) -> Term:
        """A random vector as a vector of random numbers."""
        if across[0].op == "vector" and len({(v.op, len(v.args)) for v in across}) == 1:
            columns = zip(*(v.args for v in across), strict=True)
            return apply(
                "vector", *(split(Term("rvar", (), f"{name.name}[{k}]"), [*c]) for k, c in enumerate(columns))
            )
        for outcome, value in zip(outcomes, across, strict=True):
            outcome[name] = value
        return name

    for name, _ in model.atoms[0][1] if model.atoms else ():
        values[name] = split(name, [dict(row)[name] for _, row in model.atoms])
    setting = Setting(refutation.problem, {**dict(model.values), **values}, dict(model.functions), 0)
    atoms = tuple((p, tuple(outcome.items())) for (p, _), outcome in zip(model.atoms, outcomes, strict=True))
    return setting.written, Model((), atoms)
