"""Exact evaluation of a claim as it was typed, at a point or under a finite distribution."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import product as tuples

from flint import fmpz

from derivations.kernel.algebra import MAX_BITS, algebra
from derivations.kernel.intervals import SIGNS, constant_truth
from derivations.kernel.polynomials import TooLarge
from derivations.kernel.smt import contradictory
from derivations.terms import (
    COMPARISONS,
    MOMENTS,
    ONE,
    RANDOM_BINDERS,
    ZERO,
    Term,
    apply,
    domain,
    fresh,
    integrand,
    is_chain,
    lift,
    negate,
    product,
    total,
)
from derivations.terms.binding import instantiate
from derivations.terms.sequences import body_at, index_limits, range_at, sign_count

MAX_TERMS = 10_000
MAX_STEPS = 200_000
Values = tuple[tuple[Term, Term], ...]


class Undefined(ArithmeticError):
    """The term has no value here."""


class Undecided(ArithmeticError):
    """Exact evaluation cannot tell."""


@dataclass(frozen=True)
class Model:
    """Values for everything that a claim leaves open. Each value is a constant term."""

    values: Values = ()
    #: The outcomes of a finite distribution: a probability, and the random variables' values.
    atoms: tuple[tuple[Fraction, Values], ...] = ()
    #: Each unknown function as a call on distinct variables, with a term in those variables.
    functions: Values = ()


def sign(constant: Term) -> int:
    """The sign of a constant that is defined."""
    if constant.op == "num":
        return (constant.value > 0) - (constant.value < 0)
    for precisions in ((64, 256), (1024, 4096, 16384)):
        for side in (1, -1):
            if constant_truth(side * constant > 0, precisions):
                return side
        try:
            if algebra(()).equal(constant, ZERO):
                return 0
        except TooLarge:
            pass
    raise Undecided("a value is too close to 0 to tell its sign")


def _compare(a: Term, b: Term) -> int:
    return 0 if a is b else sign(lift(a.value - b.value) if a.op == b.op == "num" else a - b)


def _is_integer(constant: Term) -> bool:
    if constant.op != "num":
        raise Undecided("only a rational value is tested for being an integer")
    return constant.value.denominator == 1


def _power(base: Term, exponent: Term) -> Term:
    if sign(base) == 0:
        if sign(exponent) <= 0:
            raise Undefined("0 to a power that is not positive")
        return ZERO
    if sign(base) < 0 and not _is_integer(exponent):
        raise Undefined("a negative number to a fractional power")
    if base is ONE or exponent is ZERO:
        return ONE
    if base.op == exponent.op == "num":
        (top, bottom), parts = exponent.value.as_integer_ratio(), base.value.as_integer_ratio()
        if bottom <= 1000 and abs(top) * max(part.bit_length() for part in parts) <= MAX_BITS * bottom:
            root = base.value if bottom == 1 else Fraction(*(int(fmpz(n).root(bottom)) for n in parts))
            if root**bottom == base.value:
                return lift(root**top)
    return apply("sqrt", base) if exponent is lift(Fraction(1, 2)) else base**exponent


def _short(number: Fraction) -> Fraction:
    if max(part.bit_length() for part in number.as_integer_ratio()) > 4 * MAX_BITS:
        raise Undecided("a number is too long to work out")
    return number


def _operate(op: str, args: list[Term]) -> Term:
    """An operator applied to constants, with rational arithmetic done."""
    numbers = [arg.value for arg in args if arg.op == "num"]
    others = [arg for arg in args if arg.op != "num"]
    match op, args:
        case "add", _:
            return total((lift(reduce(lambda a, b: _short(a + b), numbers, Fraction(0))), *others))
        case "mul", _:
            if ZERO in args:
                return ZERO
            return product((lift(reduce(lambda a, b: _short(a * b), numbers, Fraction(1))), *others))
        case "div", [a, b]:
            if sign(b) == 0:
                raise Undefined("division by 0")
            return a if a is ZERO or b is ONE else a / b
        case "pow", [a, b]:
            return _power(a, b)
        case "sqrt", [a]:
            return _power(a, lift(Fraction(1, 2)))
        case "log" | "log2", [a]:
            if sign(a) <= 0:
                raise Undefined("the logarithm of a number that is not positive")
            return ZERO if a is ONE else apply(op, a)
        case "abs", [a]:
            return -a if sign(a) < 0 else a
        case "sign", [a]:
            return lift(sign(a))
        case "min" | "max", _:
            return (min if op == "min" else max)(args, key=cmp_to_key(_compare))
        case "exp" | "cosh" | "sinh" | "tanh" | "atan", [a] if a is ZERO:
            return ONE if op in ("exp", "cosh") else ZERO
        case "entry", [Term("vector", terms), Term("num") as i]:
            return terms[int(i.value) - 1] if _is_integer(i) and 1 <= i.value <= len(terms) else ZERO
        case "vector" | "set", _:
            return apply(op, *args)  # some number stands for it, of which nothing else is known
        case "pi" | "e" | "neg" | "exp" | "cosh" | "sinh" | "tanh" | "atan", _:
            return apply(op, *args)
    raise Undecided(f"`{op}` cannot be evaluated")


class Evaluator:
    """Evaluates terms to constants, and formulas to truth values, in one model."""

    def __init__(self, model: Model) -> None:
        self._steps = 0
        self._functions: dict[tuple[str, int], tuple[tuple[Term, ...], Term]] = {}
        self._atoms: list[tuple[Fraction, Mapping[Term, Term]]] = []
        self.constants = self._read(model.values, "var")
        atoms = [(p, self._read(values, "rvar")) for p, values in model.atoms] or [(Fraction(1), {})]
        if not all(isinstance(p, Fraction) and p > 0 for p, _ in atoms) or sum(p for p, _ in atoms) != 1:
            raise Undefined("the probabilities must be positive and add up to 1")
        self._atoms = list(atoms)
        for head, body in model.functions:
            unknown = any(part.op in ("call", *RANDOM_BINDERS) for part in body.walk())
            plain = head.op == "call" and all(v.op == "var" for v in head.args)
            if not plain or unknown or body.is_formula or body.free - head.free:
                raise Undefined(f"{head} = {body} does not define a function")
            if len(set(head.args)) < len(head.args):
                raise Undefined(f"{head} repeats a variable, so it does not define a function")
            self._functions[head.name, len(head.args)] = head.args, body

    def _read(self, values: Values, kind: str) -> dict[Term, Term]:
        if any(variable.op != kind for variable, _ in values):
            raise Undefined("a constant must not be random, nor a random variable constant")
        return {variable: self.value(value, {}) for variable, value in values}

    def _outcomes(self, at: Mapping[Term, Term]) -> list[tuple[Fraction, Mapping[Term, Term]]]:
        if not self._atoms:
            raise Undefined("a value must be a constant")
        constants = {variable: value for variable, value in at.items() if variable.op == "var"}
        return [(p, {**constants, **values}) for p, values in self._atoms]

    def value(self, term: Term, at: Mapping[Term, Term]) -> Term:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Undecided("there are too many terms to work out")
        match term:
            case Term("num"):
                return term
            case Term("var" | "rvar"):
                if term not in at:
                    raise Undefined(f"{term} has no value")
                return at[term]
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
            case Term(op) if op in MOMENTS:
                weighted = ([lift(p), self.value(integrand(term), here)] for p, here in self._outcomes(at))
                return _operate("add", [_operate("mul", pair) for pair in weighted])
            case Term("sum" | "prod" as op, (index, *limits, body)):
                first, last = (self.value(limit, at) for limit in limits)
                if not (_is_integer(first) and _is_integer(last) and last.value - first.value < MAX_TERMS):
                    raise Undecided("the range is not a short one of integers")
                indices = range(int(first.value), int(last.value) + 1)
                terms = [self.value(body, {**at, index: lift(k)}) for k in indices]
                return _operate("add" if op == "sum" else "mul", terms)
            case Term("sup" | "inf" | "Esign" as op, (bound, _, body)):
                members = self._members(term, at)
                if members is None or (op == "Esign" and sign_count(term) is None):
                    raise Undecided("only a finite range can be gone through")
                if not members:
                    raise Undefined("the range is empty")
                values = [self.value(body, {**at, bound: member}) for member in members]
                if op == "Esign":
                    return _operate("mul", [ONE / len(values), _operate("add", values)])
                return _operate("max" if op == "sup" else "min", values)
        return _operate(term.op, [self.value(arg, at) for arg in term.args])

    def holds(self, formula: Term, at: Mapping[Term, Term]) -> bool:
        match formula:
            case Term("true" | "false"):
                return formula.op == "true"
            case Term(op, (a, b)) if op in COMPARISONS:
                return _compare(self.value(a, at), self.value(b, at)) in SIGNS[op]
            case Term("and", parts) if is_chain(formula):
                links = [self.holds(part, at) for part in parts]  # every member of a chain must be defined
                return all(links)
            case Term("and" | "or" as op, parts):
                return (all if op == "and" else any)(self.holds(part, at) for part in parts)
            case Term("not", (inner,)):
                return not self.holds(inner, at)
            case Term("integer", (x,)):
                return _is_integer(self.value(x, at))
            case Term("surely", (body,)):
                outcomes = [self.holds(body, here) for _, here in self._outcomes(at)]
                return all(outcomes)
            case Term("finite", (body,)):
                self.value(apply("E", body), at)  # on finitely many outcomes, defined means finite
                return True
            case Term("label", (y, p, x)):
                return self._is_label(y, p, x, at)
            case Term("member", (x, collection)):
                member = self.value(x, at)
                return any(_compare(member, other) == 0 for other in self._elements(collection, at))
            case Term("forall" | "exists" as op, (bound, _, body)):
                members = self._members(formula, at)
                if members is not None:
                    found = [self.holds(body, {**at, bound: member}) for member in members]
                    return all(found) if op == "forall" else any(found)
                if op == "forall" and self._is_valid(formula, at):
                    return True
        raise Undecided(f"`{formula.op}` cannot be evaluated")

    def _elements(self, collection: Term, at: Mapping[Term, Term]) -> tuple[Term, ...]:
        value = self.value(collection, at)
        if value.op != "set":
            raise Undecided(f"{collection} is not given as a set")
        return value.args

    def _members(self, binder: Term, at: Mapping[Term, Term]) -> list[Term] | None:
        """The values in a binder's range, if it is a given set, some integers or all choices of signs."""
        bound, where, _ = binder.args
        if where.op == "member" and where.args[0] is bound and bound not in where.args[1].free:
            return list(self._elements(where.args[1], at))
        count = sign_count(binder)
        limits = index_limits(bound, where) if count is None else (ONE, count)
        if limits is None:
            return None
        first, last = (self.value(limit, at) for limit in limits)
        most = MAX_TERMS if count is None else MAX_TERMS.bit_length() - 1
        if not (_is_integer(first) and _is_integer(last) and last.value - first.value < most):
            raise Undecided("the range is not a short one of integers")
        indices = range(int(first.value), int(last.value) + 1)
        if count is None:
            return [lift(k) for k in indices]
        return [apply("vector", *(signs or (0,))) for signs in tuples((1, -1), repeat=len(indices))]

    def _is_valid(self, formula: Term, at: Mapping[Term, Term]) -> bool:
        """Whether Z3 shows that a `forall` over the reals is defined and true, with the model's values."""
        values = {variable: value for variable, value in at.items() if variable.op == "var"}
        for (name, _), (parameters, body) in self._functions.items():
            values[Term("call", parameters, name)] = body
        closed = instantiate(formula, values)
        # A function may ignore its argument, which must be defined all the same.
        as_typed = (instantiate(condition, values) for condition in domain(formula))
        for claim in dict.fromkeys((*as_typed, *domain(closed), closed)):
            guards: list[Term] = []
            while claim.op == "forall":
                variable = fresh("v", claim, *guards)
                guards, claim = [*guards, range_at(claim, variable)], body_at(claim, variable)
            if not contradictory((*guards, negate(claim)), effort=4):
                return False
        return True

    def _is_label(self, y: Term, p: Term, x: Term, at: Mapping[Term, Term]) -> bool:
        rows = [(w, self.value(y, o), self.value(p, o), self.value(x, o)) for w, o in self._outcomes(at)]
        if any(_compare(label, ONE) and _compare(label, -ONE) for _, label, _, _ in rows):
            return False
        for _, _, chance, here in rows:
            alike = [(w, label) for w, label, _, there in rows if _compare(here, there) == 0]
            positive = sum((w for w, label in alike if sign(label) > 0), Fraction(0))
            if _compare(chance, lift(positive / sum(w for w, _ in alike))):
                return False
        return True
