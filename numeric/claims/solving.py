"""Solving an equation for one variable, as far as undoing operations goes.

The solutions only say where to sample, so a spurious one does no harm.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from numeric.claims.expressions import ONE, ZERO, Expr, arguments, dependencies, minus

_TWO: Expr = ("num", Fraction(2))


def _arsinh(y: Expr, shift: Expr = ONE) -> Expr:
    return ("log", ("add", y, ("sqrt", ("add", ("pow", y, _TWO), shift))))


def _both_signs(y: Expr) -> list[Expr]:
    return [y, ("neg", y)]


_INVERSES: Mapping[str, Callable[[Expr], list[Expr]]] = {
    "neg": lambda y: [("neg", y)],
    "abs": _both_signs,
    "sign": lambda y: [y],
    "exp": lambda y: [("log", y)],
    "log": lambda y: [("exp", y)],
    "log2": lambda y: [("pow", _TWO, y)],
    "sqrt": lambda y: [("pow", y, _TWO)],
    "sinh": lambda y: [_arsinh(y)],
    "cosh": lambda y: _both_signs(_arsinh(y, ("neg", ONE))),
    "tanh": lambda y: [("div", ("log", ("div", ("add", ONE, y), minus(ONE, y))), _TWO)],
}


def isolate(variable: Expr, left: Expr, right: Expr) -> list[tuple[Expr, Expr]]:
    """Equations (side, target) with the variable in `side` only. One is solved if `side` is the variable."""
    in_left, in_right = variable in dependencies(left), variable in dependencies(right)
    if in_left and in_right:
        return list(_undo(variable, minus(left, right), ZERO))
    return list(_undo(variable, left, right) if in_left else _undo(variable, right, left))


def _undo(variable: Expr, side: Expr, target: Expr) -> Iterator[tuple[Expr, Expr]]:
    if side[0] in ("var", "rvar"):
        yield side, target
    elif steps := _peel(variable, side, target):
        for inner, value in steps:
            yield from _undo(variable, inner, value)
    elif line := _affine(variable, side):
        slope, intercept = line
        yield variable, ("div", minus(target, intercept), slope)
    else:
        yield side, target


def _peel(variable: Expr, side: Expr, target: Expr) -> list[tuple[Expr, Expr]]:
    """The equations left by undoing the outermost operation, if it can be undone."""
    op = side[0]
    inside, others = _split(variable, side)
    if op in ("min", "max") or (op == "mul" and target == ZERO):
        return [(arg, target) for arg in inside]
    if len(inside) != 1:
        return []
    (inner,) = inside
    first = inner is side[1]
    values: list[Expr] = []
    if op in _INVERSES:
        values = _INVERSES[op](target)
    elif op == "add":
        values = [minus(target, ("add", ZERO, *others))]
    elif op == "mul":
        values = [("div", target, ("mul", ONE, *others))]
    elif op == "div":
        values = [("mul", target, others[0]) if first else ("div", others[0], target)]
    elif op == "pow" and first:
        values = _both_signs(("pow", ("abs", target), ("div", ONE, others[0])))
    elif op == "pow":
        values = [("div", ("log", target), ("log", others[0]))]
    return [(inner, value) for value in values]


def _affine(variable: Expr, expr: Expr) -> tuple[Expr, Expr] | None:
    """The slope and the intercept of an expression that is visibly affine in the variable."""
    if expr == variable:
        return ONE, ZERO
    op = expr[0]
    inside, others = _split(variable, expr)
    scaled = len(inside) == 1 and (op in ("mul", "neg") or (op == "div" and inside[0] is expr[1]))
    if op != "add" and not scaled:
        return None
    lines = [line for arg in inside if (line := _affine(variable, arg))]
    if len(lines) < len(inside):
        return None
    slopes, intercepts = zip(*lines, strict=True)
    return (op, *slopes, *(others if scaled else ())), (op, *intercepts, *others)


def _split(variable: Expr, expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """The arguments that hold the variable, and the others."""
    inside: list[Expr] = []
    others: list[Expr] = []
    for arg in arguments(expr):
        (inside if variable in dependencies(arg) else others).append(arg)
    return inside, others
