"""Z3's models, which find the thin and the isolated solutions of piecewise polynomial problems."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf, prod
from typing import Any

from flint import ctx, fmpq, fmpq_poly

from derivations.kernel import smt
from derivations.search.refute.balls import nearby
from derivations.search.refute.charts import LINE, Chart, Position, Ray
from derivations.search.refute.numbers import rounded
from derivations.terms import ZERO, Term, domain, lift, sqrt

#: Z3 does not keep to its limit on work past these.
MAX_DEGREE, MAX_UNKNOWNS, MAX_SIZE = 10, 10, 500
_ALGEBRAIC = ("abs", "sign", "sqrt", "floor", "ceil")


def _degree(term: Term) -> float:
    """A rough degree, which is infinite for what is not algebraic."""
    if not term.free:
        return 0
    if term.op == "pow":
        base, n = term.args
        return _degree(base) * _height(n.value) if n.op == "num" else inf
    if term.operator.real and term.op not in _ALGEBRAIC:
        return inf
    degrees = [_degree(arg) for arg in term.args] or [1]
    return sum(degrees) if term.op in ("mul", "div") else max(degrees)


def _height(value: Fraction) -> int:
    return min(max(abs(value.numerator), value.denominator), MAX_DEGREE + 1)


def _read(tokens: Iterator[str]) -> list[Any]:
    """The nested lists of an S-expression, up to its closing bracket."""
    items: list[Any] = []
    for token in tokens:
        if token == ")":
            break
        items.append(_read(tokens) if token == "(" else token)
    return items


def _polynomial(tree: Any) -> Any:
    match tree:
        case "x":
            return fmpq_poly([0, 1])
        case str():
            return fmpq_poly([fmpq(tree.removesuffix(".0"))])
        case ["-", a]:
            return -_polynomial(a)
        case ["+", *parts]:
            return sum(map(_polynomial, parts))
        case ["*", *parts]:
            return prod(map(_polynomial, parts))
        case ["/", a, b]:
            return _polynomial(a) / _polynomial(b)[0]
        case ["^", a, n]:
            return _polynomial(a) ** int(n)
    raise ValueError(f"Z3 gave the value {tree}")


def _value(tree: Any) -> tuple[Fraction, Term | None]:
    """One of Z3's numbers: a rational at or near it, and its closed form if it is a quadratic surd."""
    if tree[0] != "root-obj":
        return nearby(_polynomial(tree)[0]), None
    polynomial, index = _polynomial(tree[1]), int(tree[2])
    with ctx.workprec(200):
        roots = sorted(nearby(z.real) for z, _ in polynomial.complex_roots() if z.imag.is_zero())
    near = rounded(roots[index - 1], 30)
    if polynomial.degree() != 2:
        return near, None
    c, b, a = map(nearby, polynomial.coeffs())
    middle = -b / (2 * a)
    surd = sqrt(middle**2 - c / a) if index == 2 else -sqrt(middle**2 - c / a)
    return near, lift(middle) + surd if middle else surd


def models(chart: Chart, wanted: Term, stages: Sequence[int]) -> Iterator[Position]:
    """Where Z3 finds that the hypotheses and the wanted formula hold, and that the claim is defined."""
    unfolding = chart.unfolding
    stated = (*unfolding.given, wanted)
    if not 0 < len(chart.axes) <= MAX_UNKNOWNS or sum(formula.size for formula in stated) > MAX_SIZE:
        return
    if unfolding.is_estimated or max(map(_degree, (*unfolding.given, wanted))) > MAX_DEGREE:
        return
    formulas = (*(c for formula in (*unfolding.given, unfolding.claim) for c in domain(formula)), *stated)
    for stage in stages:
        encoding = smt.Encoding(formulas, integers=smt.STAGES[stage][0] == "smt")
        names = [encoding.names[axis.unknown] for axis in chart.axes if axis.unknown in encoding.names]
        if not names or (answer := smt.run(encoding.script, stage)) == "unsat":
            return
        if answer == "sat":
            answer = smt.run(encoding.script, stage, f"(get-value ({' '.join(names)}))")
            yield from _positions(chart, encoding, answer)


def _positions(chart: Chart, encoding: smt.Encoding, answer: str) -> Iterator[Position]:
    tokens = iter(re.findall(r"[()]|[^\s()]+", answer))
    try:
        _, pairs = _read(tokens)
        named = {name: _value(tree) for name, tree in pairs}
    except (ValueError, ArithmeticError):
        return
    values = [named.get(encoding.names.get(axis.unknown), (Fraction(0), None)) for axis in chart.axes]
    rational = tuple((LINE, near) for near, _ in values)
    exact = tuple((LINE, near) if form is None else (Ray(form, ZERO), Fraction(0)) for near, form in values)
    for position in dict.fromkeys((rational, exact)):
        following = zip(chart.axes, position, strict=True)
        yield tuple((a.rays[0], Fraction(0)) if a.solved and len(a.rays) == 1 else p for a, p in following)
