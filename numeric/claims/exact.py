"""Deciding a claim at one point, or on one finite distribution, in exact and interval arithmetic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Literal, NamedTuple

from numeric.claims.expressions import COMPARISONS, Expr, is_random
from numeric.claims.reals import Arithmetic, Real, Undecided, Undefined, extremity, length, show


@dataclass
class Point:
    """The atoms' weights, and for each variable its value at each atom, or its one constant value.

    `ties` holds the (left, right, atom) that are equal by construction, which intervals cannot show.
    """

    weights: list[Real]
    values: dict[Expr, list[Real]] = field(default_factory=dict)
    ties: set[tuple[Expr, Expr, int]] = field(default_factory=set)

    def __str__(self) -> str:
        def listing(tag: str, atom: int) -> list[str]:
            return [f"{v[1]} = {show(xs[atom])}" for v, xs in sorted(self.values.items()) if v[0] == tag]

        parts = listing("var", 0)
        if listing("rvar", 0):
            for atom, weight in enumerate(self.weights):
                parts.append(f"({', '.join(listing('rvar', atom))}) with probability {show(weight)}")
        return ", ".join(parts) or "the only point"


class Evaluator:
    """Values and truth at one point. Raises Undefined or Undecided where it has no answer."""

    def __init__(self, point: Point, arithmetic: Arithmetic) -> None:
        self.point = point
        self.arithmetic = arithmetic
        self._moments: dict[Expr, Real] = {}

    def surely(self, condition: Expr) -> bool:
        """Whether the condition holds at every atom. It must be defined at all of them."""
        atoms = range(len(self.point.weights) if is_random(condition) else 1)
        return {self.holds(condition, atom) for atom in atoms} == {True}

    def holds(self, condition: Expr, atom: int) -> bool:
        op, *args = condition
        if op in COMPARISONS:
            left, right = args
            difference = self.arithmetic.sub(self.value(left, atom), self.value(right, atom))
            sign = self.arithmetic.sign(difference, lambda: self._tied(left, right, atom))
            return sign in COMPARISONS[op]
        if op in ("and", "or"):
            return (all if op == "and" else any)(self.holds(part, atom) for part in args)
        if op == "not":
            return not self.holds(args[0], atom)
        if op == "integer":
            return self.arithmetic.whole(self.value(args[0], atom)) is not None
        return bool(op == "true")

    def value(self, expr: Expr, atom: int = 0) -> Real:
        result = self._compute(expr, atom)
        if isinstance(result, Fraction) and expr[0] in ("num", "var", "rvar"):
            self.arithmetic.note(length(result))  # A long literal can be extremely near a short one.
        else:
            self.arithmetic.note(extremity(result))
        return result

    def _compute(self, expr: Expr, atom: int) -> Real:
        op, *args = expr
        match op:
            case "num":
                return Fraction(args[0])
            case "var" | "rvar":
                return self.point.values[expr][atom if op == "rvar" else 0]
            case "ind":
                return Fraction(self.holds(args[0], atom))
            case "sign":
                return Fraction(self.arithmetic.sign(self.value(args[0], atom)))
            case "piecewise":
                for value, condition in zip(args[::2], args[1::2], strict=True):
                    if self.holds(condition, atom):
                        return self.value(value, atom)
                raise Undefined
            case "E" | "P" | "Var":
                if expr not in self._moments:
                    self._moments[expr] = self._moment(op, args[0])
                return self._moments[expr]
        operation, values = getattr(self.arithmetic, op), [self.value(arg, atom) for arg in args]
        result: Real = reduce(operation, values) if op in ("add", "mul", "min", "max") else operation(*values)
        return result

    def _moment(self, op: str, inner: Expr) -> Real:
        inner = ("ind", inner) if op == "P" else inner
        values = [self.value(inner, atom) for atom in range(len(self.point.weights))]
        mean = self._mean(values)
        if op != "Var":
            return mean
        return self._mean(self.arithmetic.pow(self.arithmetic.sub(x, mean), Fraction(2)) for x in values)

    def _mean(self, values: Iterable[Real]) -> Real:
        return reduce(self.arithmetic.add, map(self.arithmetic.mul, self.point.weights, values))

    def _tied(self, left: Expr, right: Expr, atom: int) -> bool:
        return left == right or not self.point.ties.isdisjoint({(left, right, atom), (right, left, atom)})


class Finding(NamedTuple):
    """What became of a claim at a point. It is `rigorous` unless it rests on an assumed tie."""

    outcome: Literal["holds", "fails", "outside", "undefined", "undecided"]
    rigorous: bool = False
    detail: str = ""


def judge(claim: Expr, given: Sequence[Expr], point: Point, arithmetic: Arithmetic) -> Finding:
    """Decide the hypotheses in order, and then the claim."""
    evaluator, part = Evaluator(point, arithmetic), "the claim"
    try:
        for number, hypothesis in enumerate(given, 1):
            part = f"hypothesis {number}"
            if not evaluator.surely(hypothesis):
                return Finding("outside", not arithmetic.assumed_tie, f"{part} is false")
        part = "the claim"
        if evaluator.surely(claim):
            return Finding("holds", not arithmetic.assumed_tie, "the claim holds")
        sides = ""
        if claim[0] in COMPARISONS and not is_random(claim):
            sides = f", with sides {show(evaluator.value(claim[1]))} and {show(evaluator.value(claim[2]))},"
        return Finding("fails", not arithmetic.assumed_tie, f"the claim is false{sides}")
    except Undefined:
        return Finding("undefined", not arithmetic.assumed_tie, f"{part} is undefined")
    except Undecided:
        return Finding("undecided", False, f"{arithmetic.bits} bits cannot decide {part}")
