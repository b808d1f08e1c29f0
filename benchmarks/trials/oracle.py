"""Evaluates claims at sampled models, with Python's parser, fractions and mpmath.

It shares no code with the product. The claims are
written in the part of the claim syntax that is also Python's.
"""

import ast
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, reduce
from random import Random
from typing import Any

import mpmath

mp = mpmath.mp.clone()
mp.dps = 80
#: Inexact values that are closer than this cannot be compared.
_BLUR = mp.mpf(10) ** -50
VALUES = [*map(Fraction, (0, 0, 0, 1, 1, -1, -1, 2, -2, 3, 7, 12, "1/2", "-1/2", "1/3", "-5/2", "-1/100"))]

Number = Any
Point = dict[str, Number]


class Unsure(ArithmeticError):
    """The claim is undefined at this model, or too close to call."""


@dataclass(frozen=True)
class Claim:
    claim: str
    given: tuple[str, ...] = ()
    integer: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()

    def variables(self) -> list[str]:
        """The free variables, other than the random ones."""
        free = set().union(*(_free(tree(text)) for text in (self.claim, *self.given)))
        return sorted(free - {*self.random, *self.functions, "H"})


@lru_cache(maxsize=2000)  # With no bound, collecting garbage would stall a long run for seconds.
def tree(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _free(node: ast.AST) -> set[str]:
    match node:
        case ast.Name(name):
            return {name}
        case ast.Call(ast.Name("sum" | "sup" | "inf" | "forall"), [ast.Name(bound), *rest]):
            return set().union(*map(_free, rest)) - {bound}
        case ast.Call(_, args):
            return set().union(*map(_free, args))
        case ast.Subscript(_, body):
            return _free(body)
    return set().union(*map(_free, ast.iter_child_nodes(node)))


def inexact(value: Number) -> Number:
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def sign(value: Number) -> int:
    if not isinstance(value, Fraction) and abs(value) < _BLUR:
        raise Unsure
    return int(value > 0) - int(value < 0)


def _combine(function: Any, a: Number, b: Number) -> Number:
    exact = isinstance(a, Fraction) and isinstance(b, Fraction)
    value = function(a, b) if exact else function(inexact(a), inexact(b))
    if abs(value) > 10**20:
        raise Unsure
    return value


def _total(values: Iterator[Number]) -> Number:
    return reduce(lambda a, b: _combine(operator.add, a, b), values, Fraction(0))


def _elementary(name: str, x: Number) -> Number:
    if (name == "log" and sign(x) <= 0) or (name == "sqrt" and sign(x) < 0) or (name == "exp" and x > 40):
        raise Unsure
    if isinstance(x, Fraction) and x == (name == "log"):
        return Fraction(name in ("exp", "cosh"))
    return getattr(mp, name)(inexact(x))


_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = {ast.Lt: {-1}, ast.LtE: {-1, 0}, ast.Gt: {1}, ast.GtE: {0, 1}, ast.Eq: {0}, ast.NotEq: {-1, 1}}


@dataclass
class Model:
    """Values of the variables, a finite distribution, a finite set H, and functions drawn on demand."""

    rng: Random
    point: Point
    atoms: list[tuple[Fraction, Point]]
    members: list[Fraction]
    table: dict[tuple[str, Fraction], Fraction] = field(default_factory=dict)

    def holds(self, text: str) -> bool:
        """Almost surely. Raises Unsure."""
        return all([self.value(tree(text), self.point | atom) for _, atom in self.atoms])  # noqa: C419

    def values(self, node: ast.expr) -> list[Number]:
        return [self.value(node, self.point | atom) for _, atom in self.atoms]

    def value(self, node: ast.expr, at: Point) -> Number:
        match node:
            case ast.Constant(int(number)):
                return Fraction(number)
            case ast.Name(name):
                return at[name]
            case ast.UnaryOp(ast.USub(), operand):
                return -self.value(operand, at)
            case ast.BinOp(base, ast.Pow(), ast.Constant(int(power))):
                return self.value(base, at) ** power
            case ast.BinOp(left, op, right):
                a, b = self.value(left, at), self.value(right, at)
                if isinstance(op, ast.Div) and not sign(b):
                    raise Unsure
                return _combine(_ARITHMETIC[type(op)], a, b)
            case ast.Compare(left, [op], [right]):
                gap = _combine(operator.sub, self.value(left, at), self.value(right, at))
                return sign(gap) in _SIGNS[type(op)]
            case ast.Subscript(ast.Name(moment), body):
                return self._moment(moment, body, at)
            case ast.Call(ast.Name("sum"), [ast.Name(index), first, last, body]):
                span = range(int(self.value(first, at)), int(self.value(last, at)) + 1)
                return _total(self.value(body, at | {index: Fraction(k)}) for k in span)
            case ast.Call(ast.Name("sup" | "inf" as name), [ast.Name(index), _, body]):
                values = [self.value(body, at | {index: member}) for member in self.members]
                return (max if name == "sup" else min)(values, key=inexact)
            case ast.Call(ast.Name(name), args):
                return self._call(name, [self.value(arg, at) for arg in args])
        raise ValueError(f"cannot evaluate {ast.unparse(node)}")

    def _moment(self, moment: str, body: ast.expr, at: Point) -> Number:
        values = [self.value(body, at | atom) for _, atom in self.atoms]
        values = [Fraction(v) if isinstance(v, bool) else v for v in values]

        def mean(terms: list[Number]) -> Number:
            return _total(_combine(operator.mul, p, v) for (p, _), v in zip(self.atoms, terms, strict=True))

        if moment != "Var":
            return mean(values)
        return mean([_combine(operator.sub, v, mean(values)) ** 2 for v in values])

    def _call(self, name: str, args: list[Number]) -> Number:
        if name in ("min", "max"):
            return (min if name == "min" else max)(args, key=inexact)
        (x,) = args
        if name in ("exp", "log", "sqrt", "cosh", "tanh", "atan"):
            return _elementary(name, x)
        if name in ("abs", "sign", "ind"):
            return abs(x) if name == "abs" else Fraction(sign(x) if name == "sign" else x)
        if not isinstance(x, Fraction):
            raise Unsure
        return self.table.setdefault((name, x), self.rng.choice(VALUES))


def models(claim: Claim, rng: Random, tries: int) -> Iterator[Model]:
    """Sampled models that meet the hypotheses."""
    names = claim.variables()
    for _ in range(tries):
        point = {x: Fraction(rng.randint(-1, 4)) if x in claim.integer else rng.choice(VALUES) for x in names}
        weights = [rng.choice((1, 1, 2, 9)) for _ in range(rng.randint(1, 3) if claim.random else 1)]
        atoms = [(Fraction(w, sum(weights)), {x: rng.choice(VALUES) for x in claim.random}) for w in weights]
        model = Model(rng, point, atoms, [Fraction(k) for k in range(rng.randint(1, 3))])
        try:
            if all(map(model.holds, claim.given)):
                yield model
        except Unsure:
            continue


def outcomes(claim: Claim, rng: Random, tries: int = 40) -> Iterator[bool]:
    """Whether the claim holds, at each sampled model where that can be told."""
    for model in models(claim, rng, tries):
        try:
            yield model.holds(claim.claim)
        except Unsure:
            continue
