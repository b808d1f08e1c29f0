"""Exact evaluation of a claim as it was typed, at a point or under a finite distribution."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product as tuples

from derivations.kernel import constants, distributions
from derivations.kernel.constants import (
    Undecided,
    Undefined,
    compare,
    is_integer,
    matrix,
    operate,
    rows_of,
    same,
)
from derivations.kernel.entries import written_out
from derivations.kernel.intervals import SIGNS
from derivations.kernel.models import Model, Unanswered, Values, require_definition
from derivations.kernel.replay import check
from derivations.kernel.smt import contradictory
from derivations.terms import (
    COMPARISONS,
    FALSE,
    MOMENTS,
    ONE,
    TRUE,
    ZERO,
    Term,
    TermError,
    all_of,
    apply,
    conjuncts,
    domain,
    fresh,
    integrand,
    is_chain,
    lift,
    negate,
    sqrt,
)  # fmt: skip
from derivations.terms.arrays import at as entry_at
from derivations.terms.arrays import matmul, scale, transpose
from derivations.terms.binders import body_at, bound_shape, index_limits, range_at
from derivations.terms.operators.sets import member
from derivations.terms.sequences import entry, sign_count
from derivations.terms.sorts import SET
from derivations.terms.tree import letters

MAX_TERMS = 10_000
MAX_STEPS = 200_000
Point = Mapping[Term, Term]
#: `operate` knows where these are defined.
_PLAIN = (
    "add",
    "mul",
    "neg",
    "div",
    "pow",
    "min",
    "max",
    "sqrt",
    "log",
    "log2",
    "pi",
    "e",
    "entry",
    "vector",
)


class _Unlisted(Exception):
    """A range or a set is not known to be finite."""


class Evaluator:
    """Evaluates terms to constants, and formulas to truth values, in one model.

    An operator with no case here is evaluated by its definition; failing that, by a fact of the model.
    """

    def __init__(self, model: Model) -> None:
        self._steps, self._model = 0, Model()
        self._functions: dict[tuple[str, int], tuple[tuple[Term, ...], Term]] = {}
        self._atoms: list[tuple[Fraction, Point]] = []
        self.constants = self._read(model.values, "var")
        atoms = [(p, self._read(values, "rvar")) for p, values in model.atoms] or [(Fraction(1), {})]
        if not all(isinstance(p, Fraction) and p > 0 for p, _ in atoms) or sum(p for p, _ in atoms) != 1:
            raise Undefined("the probabilities must be positive and add up to 1")
        for head, body in model.functions:
            if head.op != "call":
                raise Undefined(f"{head} = {body} does not define a function")
            require_definition(head.args, body)
            self._functions[head.name, len(head.args)] = head.args, body
        heads = [(head.data, len(head.args)) for head, _ in (*model.functions, *model.random)]
        if len(set(heads)) < len(heads):
            raise Undefined("a name has two values")
        model.laws()
        self._atoms, self._model = list(atoms), model

    def _read(self, values: Values, kind: str) -> dict[Term, Term]:
        if any(variable.op != kind for variable, _ in values):
            raise Undefined("a constant must not be random, nor a random variable constant")
        return {variable: self.value(value, {}) for variable, value in values}

    def _outcomes(self, at: Point) -> list[tuple[Fraction, Point]]:
        if not self._atoms:
            raise Undefined("a value must be a constant")
        fixed = {variable: value for variable, value in at.items() if variable.op == "var"}
        return [(p, {**fixed, **values}) for p, values in self._atoms]

    def holds(self, formula: Term, at: Point) -> bool:
        return self.value(formula, at) is TRUE

    def value(self, term: Term, at: Point) -> Term:
        """A number, a `matrix` or a `vector` of values, `true` or `false`, or a set with no variable."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Undecided("there are too many terms to work out")
        try:
            if term.operator.averages and self._model.sources:
                return self._answer(term, at)
            found = self._value(term, at)
        except TermError as error:
            raise Undecided(str(error)) from None
        except _Unlisted:
            raise Undecided("only a finite range can be gone through") from None
        return (TRUE if found else FALSE) if isinstance(found, bool) else found

    def _value(self, term: Term, at: Point) -> Term | bool:
        match term:
            case Term("num" | "true" | "false"):
                return term
            case Term("var" | "rvar"):
                if term not in at:
                    raise Undefined(f"{term} has no value")
                return at[term]
            case _ if term.sort is SET:
                with suppress(_Unlisted):
                    members = self._elements(term, at)
                    return apply("set", *members) if members else apply("empty")
                return self._checked_set(term, at)
            case Term(op, (a, b)) if op in COMPARISONS:
                left, right = self.value(a, at), self.value(b, at)
                return (
                    same(left, right) == (op == "eq")
                    if op in ("eq", "ne")
                    else compare(left, right) in SIGNS[op]
                )
            case Term("and", parts) if is_chain(term):
                links = [self.holds(part, at) for part in parts]  # every member of a chain must be defined
                return all(links)
            case Term("and" | "or" as op, parts):
                return (all if op == "and" else any)(self.holds(part, at) for part in parts)
            case Term("not", (inner,)):
                return not self.holds(inner, at)
            case Term("ind", (test,)):
                return ONE if self.holds(test, at) else ZERO
            case Term("piecewise", args):
                for branch, test in zip(args[::2], args[1::2], strict=True):
                    if self.holds(test, at):
                        return self.value(branch, at)
                raise Undefined("no case applies")
            case Term("call", args):
                if (term.name, len(args)) not in self._functions:
                    raise Undefined(f"the function {term.name} is not given")
                parameters, body = self._functions[term.name, len(args)]
                return self.value(body, {v: self.value(a, at) for v, a in zip(parameters, args, strict=True)})
        if term.operator.binds:
            return self._binder(term, at)
        if term.operator.averages or (term.op == "value" and term.args[0].op == "regression"):
            return self._average(term, at)
        if any(arg.op == "lambda" for arg in term.args):
            return self._by_definition(term, at)
        return self._operation(term, [self.value(arg, at) for arg in term.args])

    def _operation(self, term: Term, args: list[Term]) -> Term | bool:
        """An operator applied to values."""
        match term.op, args:
            case "array", [a, *shape]:
                if a.op != "matrix" or list(a.shape) != shape:
                    raise Undecided(f"{term.args[0]} is not given as an array of its shape")
                return a
            case "equal", [a, b]:
                return same(a, b)
            case "integer", [x]:
                return is_integer(x)
            case "member", [x, Term("set", members)]:
                return any(same(x, other) for other in members)
            case "finite_set", [Term("set" | "empty")]:
                return True
            case "choice", [Term("set", (only,))]:
                return only
            case op, _ if op in _PLAIN:
                return operate(op, args)
        applied = term.rebuild(*args)
        if any(
            arg.is_number and letter == "s"
            for arg, letter in zip(args, letters(term.operator, len(args)), strict=True)
        ):
            raise Undecided("a number is given for a set")
        self._require_defined(applied, {})
        match applied:
            case Term("matrix"):
                return applied
            case Term("at", (a, i, j)):
                return rows_of(a)[int(i.value) - 1][int(j.value) - 1]
            case Term("inverse", (a,)):
                return constants.inverse(rows_of(a))
            case Term("det", (a,)):
                return constants.determinant(rows_of(a))
            case Term("invertible", (a,)):
                return constants.sign(constants.determinant(rows_of(a))) != 0
            case Term("psd" | "pd" as op, (a,)):
                return constants.is_definite(rows_of(a), strictly=op == "pd")
            case Term("eigmax" | "eigmin" as op, (a,)):
                return constants.extreme_eigenvalue(rows_of(a), op[3:])
            case Term("opnorm", (a,)):
                thin = a if a.shape[1].value <= a.shape[0].value else transpose(a)
                return self.value(sqrt(apply("eigmax", matmul(transpose(thin), thin))), {})
            case Term(op) if applied.operator.real:
                return operate(op, args)
            case _ if applied.is_array and not applied.operator.definition:
                return self._by_entries(applied, {})
        return self._by_definition(applied, {})

    def _require_defined(self, term: Term, at: Point) -> None:
        for condition in term.operator.domain(*term.args) if term.operator.domain else ():
            if not self.holds(condition, at):
                raise Undefined(f"{term} needs {condition}")

    def _by_entries(self, a: Term, at: Point) -> Term:
        rows, columns = (self._integers(ONE, size, at) for size in a.shape)
        if not (rows and columns):
            raise Undecided("an array has no entries")
        cells = [[entry_at(a, i, j) for j in columns] for i in rows]
        return matrix([[self.value(self._meaning(cell), at) for cell in row] for row in cells])

    def _meaning(self, term: Term) -> Term:
        definition = term.operator.definition
        meaning = definition(*term.args) if definition else None
        if meaning is None:
            raise Undecided(f"`{term.op}` cannot be evaluated")
        return meaning

    def _by_definition(self, term: Term, at: Point) -> Term:
        """A fact about the whole is asked for, where its definition cannot be worked out."""
        with suppress(Undecided):
            meaning = self._meaning(term)
            if not term.operator.locally:
                self._require_defined(term, at)
                return self.value(meaning, at)
        return self._answer(term, at)

    def _answer(self, term: Term, at: Point) -> Term:
        question = self._model.question(term, at)
        for fact in self._model.facts:
            if fact.term is question.term:
                answer = Evaluator(Model()).value(fact.answer, {})
                check(question.goal(fact.answer), fact.proof)
                return answer
        if not question.hypotheses and all(_plainly_valid(written_out(c)) for c in question.conditions):
            plain = written_out(question.term)
            if plain.is_formula and _plainly_valid(plain):
                return TRUE
            if plain is not question.term and not any(part.operator.binds for part in plain.walk()):
                return self.value(plain, {})
        raise Unanswered(question)

    def _binder(self, term: Term, at: Point) -> Term | bool:
        (bound, _, body), op = term.args, term.op
        if op in ("integral", "integrable", "series"):
            return self._answer(term, at)
        try:
            members = self._members(term, at)
        except _Unlisted:
            return self._answer(term, at)
        values = [self.value(body, {**at, bound: x}) for x in members]
        if op == "sums":
            return self.value(apply("plus", self.value(apply("zeros", *term.shape), at), *values), {})
        if op in ("forall", "exists"):
            return (all if op == "forall" else any)(value is TRUE for value in values)
        if op in ("sum", "prod"):
            return operate("add" if op == "sum" else "mul", values)
        if not members:
            raise Undefined("the range is empty")
        if op in ("sup", "inf"):
            return operate("max" if op == "sup" else "min", values)
        if op == "stack":
            return matrix([list(value.args[2:]) if body.is_array else [value] for value in values])
        if op == "Esign" and sign_count(term) is not None:
            return operate("mul", [ONE / len(values), operate("add", values)])
        if op == "sequence" and members == [lift(k + 1) for k in range(len(members))]:
            return apply("vector", *values)
        raise Undecided(f"`{op}` cannot be evaluated")

    def _integers(self, first: Term, last: Term, at: Point, most: int = MAX_TERMS) -> list[Term]:
        first, last = self.value(first, at), self.value(last, at)
        if not (is_integer(first) and is_integer(last) and last.value - first.value < most):
            raise Undecided("the range is not a short one of integers")
        return [lift(k) for k in range(int(first.value), int(last.value) + 1)]

    def _members(self, binder: Term, at: Point) -> list[Term]:
        """The values in a range that lies in some integers, in a finite set or in all choices of signs."""
        bound, where, _ = binder.args
        if (count := sign_count(binder)) is not None:
            places = self._integers(ONE, count, at, MAX_TERMS.bit_length() - 1)
            return [apply("vector", *(signs or (0,))) for signs in tuples((1, -1), repeat=len(places))]
        parts = conjuncts(where)
        if (ends := index_limits(bound, all_of(parts[:3]))) is not None:
            rest = all_of(parts[3:])
            return [k for k in self._integers(*ends, at) if self.holds(rest, {**at, bound: k})]
        shape = bound_shape(bound, where)
        names = (bound,) if shape is None else (bound, apply("array", bound, *shape))
        for part in parts:
            if part.op == "member" and part.args[0] in names and bound not in part.args[1].free:
                listed = self.value(part.args[1], at)
                if listed.op in ("set", "empty"):
                    return [x for x in listed.args if self.holds(where, {**at, bound: x})]
        raise _Unlisted

    def _elements(self, collection: Term, at: Point) -> list[Term]:
        """The members of a set that is built of finite ones, each once."""

        def listed(part: Term, here: Point) -> tuple[Term, ...]:
            value = self.value(part, here)
            if value.op not in ("set", "empty"):
                raise _Unlisted
            return value.args

        found: Iterable[Term]
        match collection:
            case Term("set" | "empty", members):
                found = [self.value(x, at) for x in members]
            case Term("union", parts):
                found = [x for part in parts for x in listed(part, at)]
            case Term("intersection" | "difference" as op, (first, *rest)):
                others = [self.value(part, at) for part in rest]
                inside = op == "intersection"
                found = [
                    x
                    for x in listed(first, at)
                    if all(self.holds(member(x, s), {}) == inside for s in others)
                ]
            case Term("setof", (bound, _, body)):
                found = [self.value(body, {**at, bound: x}) for x in self._members(collection, at)]
            case Term("unions", (bound, _, body)):
                found = [y for x in self._members(collection, at) for y in listed(body, {**at, bound: x})]
            case Term("argmin" | "argmax" as op, (bound, _, body)):
                values = {x: self.value(body, {**at, bound: x}) for x in self._members(collection, at)}
                found = [x for x, value in values.items() if same(value, operate(op[3:], [*values.values()]))]
            case _:
                raise _Unlisted
        return distributions.distinct(found)

    def _checked_set(self, collection: Term, at: Point) -> Term:
        """A set that cannot be listed stays a term, once it is known to be defined."""
        for condition in domain(collection):
            if not self.holds(condition, at):
                raise Undefined(f"{collection} needs {condition}")
        return self._model.question(collection, at).term

    def _average(self, term: Term, at: Point) -> Term | bool:
        outcomes = self._outcomes(at)
        weights = [p for p, _ in outcomes]

        def across(part: Term, extra: Point | None = None) -> list[Term]:
            return [self.value(part, {**here, **(extra or {})}) for _, here in outcomes]

        match term:
            case Term(op) if op in MOMENTS:
                return distributions.mean(weights, across(integrand(term)))
            case Term("mean", (a,)):
                parts = (scale(p, value) for p, value in zip(weights, across(a), strict=True))
                return self.value(apply("plus", *parts), {})
            case Term("surely", (body,)):
                return all(value is TRUE for value in across(body))
            case Term("finite", (body,)):
                return bool(across(body))  # on finitely many outcomes, defined means finite
            case Term("value", (Term("regression", (g, given)), point)):
                return distributions.mean_given(weights, across(g), across(given), self.value(point, at))
            case Term("label", args):
                return distributions.is_label(weights, *map(across, args))
            case Term("determined", (x, given)):
                return distributions.is_determined(across(x), across(given))
            case Term("same_law", (x, y)):
                return distributions.same_law(weights, across(x), across(y))
            case Term("independent", args):
                return distributions.are_independent(weights, [*map(across, args)])
            case Term("independent_family", (family,)):
                index, _, body = family.args
                family_values = [across(body, {index: k}) for k in self._members(family, at)]
                return distributions.are_independent(weights, family_values)
            case Term("sample", (count, xs, x, ys, y)) if not count.is_random:
                pairs = [
                    across(apply("vector", entry(xs, k), entry(ys, k)))
                    for k in self._integers(ONE, count, at)
                ]
                alike = (
                    distributions.same_law(weights, pair, across(apply("vector", x, y))) for pair in pairs
                )
                return all(alike) and distributions.are_independent(weights, pairs)
        self._require_defined(term, at)
        return self.value(self._meaning(term), at)


def _plainly_valid(claim: Term, guards: tuple[Term, ...] = ()) -> bool:
    """Whether Z3 shows that a formula holds, once each `and` and `forall` at its head is opened."""
    if claim.op == "and":
        return all(_plainly_valid(part, guards) for part in claim.args)
    if claim.op == "forall":
        variable = fresh("v", claim, *guards)
        return _plainly_valid(body_at(claim, variable), (*guards, *conjuncts(range_at(claim, variable))))
    return claim is TRUE or contradictory((*guards, negate(claim)), effort=4)
