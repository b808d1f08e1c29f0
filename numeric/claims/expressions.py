"""Expressions as nested tuples `(op, *args)`: their grammar, and what can be read off their shape.

The leaves are `("num", Fraction)`, `("var", name)`, and `("rvar", name)` for a random variable. Cases are
`("piecewise", value, condition, ...)`. An integer variable is the hypothesis `("integer", variable)`.

Division by zero, the log of a non-positive number, 0⁰, a negative base with a non-integer exponent and a
`piecewise` with no true condition are undefined. `and` and `or` read left to right, and `piecewise` needs
only its chosen branch. A condition on a random variable outside `E`, `P` and `Var` must hold at every atom.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from fractions import Fraction
from numbers import Rational
from typing import Any, Literal, TypeAlias

Expr: TypeAlias = tuple[Any, ...]
Kind: TypeAlias = Literal["number", "condition"]

ZERO: Expr = ("num", Fraction(0))
ONE: Expr = ("num", Fraction(1))
# The weights of the atoms, as one more variable. Everything under E, P or Var depends on it.
WEIGHTS: Expr = ("weights",)

# The signs of left - right that make each comparison true.
COMPARISONS = {"lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1), "eq": (0,), "ne": (-1, 1)}
MOMENTS = ("E", "P", "Var")
_LEAVES = ("num", "var", "rvar")
_FUNCTIONS = ("neg", "exp", "log", "log2", "sqrt", "abs", "sign", "cosh", "sinh", "tanh", "atan")

# The kind of the result, the kind of the arguments, and their number (None for one or more).
_SIGNATURES: Mapping[str, tuple[Kind, Kind, int | None]] = {
    **dict.fromkeys(("pi", "e"), ("number", "number", 0)),
    **dict.fromkeys((*_FUNCTIONS, "E", "Var"), ("number", "number", 1)),
    **dict.fromkeys(("div", "pow"), ("number", "number", 2)),
    **dict.fromkeys(("add", "mul", "min", "max", "piecewise"), ("number", "number", None)),
    **dict.fromkeys(("ind", "P"), ("number", "condition", 1)),
    **dict.fromkeys(("true", "false"), ("condition", "condition", 0)),
    **dict.fromkeys(("and", "or"), ("condition", "condition", None)),
    **dict.fromkeys(COMPARISONS, ("condition", "number", 2)),
    "not": ("condition", "condition", 1),
    "integer": ("condition", "number", 1),
}


def validate(expr: object, kind: Kind, more: Container[str] = ()) -> None:
    """Raise ValueError, naming the smallest bad part, unless `expr` is an expression of this kind.

    `more` names further functions of one number.
    """
    if not (isinstance(expr, tuple) and expr and isinstance(expr[0], str)):
        raise ValueError(f"expected a tuple (op, *args), not {expr!r}")
    op, *args = expr
    if op not in _LEAVES and op not in _SIGNATURES and op not in more:
        raise ValueError(f"unknown operation {op!r}")
    result, takes, count = _SIGNATURES.get(op, ("number", "number", 1))
    if result != kind:
        raise ValueError(f"expected a {kind}, but {op!r} gives a {result}")
    if (not args if count is None else len(args) != count) or (op == "piecewise" and len(args) % 2):
        raise ValueError(f"{op!r} cannot take {len(args)} argument(s)")
    if op in _LEAVES:
        if not isinstance(args[0], Rational if op == "num" else str):
            raise ValueError(f"{expr!r} must hold {'a Fraction' if op == 'num' else 'a name'}")
        return
    for index, arg in enumerate(args):
        validate(arg, "condition" if op == "piecewise" and index % 2 else takes, more)


def is_scalar(*exprs: Expr) -> bool:
    """Whether all their operations are of this grammar, which speaks of finitely many numbers."""
    return all(node[0] in _LEAVES or node[0] in _SIGNATURES for expr in exprs for node in walk(expr))


def read_problem(
    claim: Expr, given: Iterable[Expr], more: Container[str] = ()
) -> tuple[tuple[Expr, ...], list[Expr]]:
    """Validate a claim and its hypotheses; return the hypotheses' conjuncts, and all variables by name."""
    given = tuple(given)
    for condition in (claim, *given):
        validate(condition, "condition", more)
    found = sorted(dependencies(("and", claim, *given)) - {WEIGHTS})
    for tag, name in found:
        if tag == "var" and ("rvar", name) in found:
            raise ValueError(f"{name!r} is used both as a constant and as a random variable")
    return tuple(_conjuncts(("and", *given))), sorted(found, key=lambda variable: variable[1])


def arguments(expr: Expr) -> tuple[Expr, ...]:
    return () if expr[0] in _LEAVES else expr[1:]


def walk(expr: Expr) -> Iterator[Expr]:
    """Every subexpression, parents first."""
    stack = [expr]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(arguments(node)))


def dependencies(expr: Expr) -> set[Expr]:
    """The variables of an expression, and WEIGHTS if it has a moment."""
    nodes = (node for node in walk(expr) if node[0] in ("var", "rvar", *MOMENTS))
    return {WEIGHTS if node[0] in MOMENTS else node for node in nodes}


def is_random(expr: Expr) -> bool:
    """Whether a random variable stands outside E, P and Var, so that the value differs between atoms."""
    return expr[0] == "rvar" or (expr[0] not in MOMENTS and any(map(is_random, arguments(expr))))


def is_averaged(variable: Expr, expr: Expr) -> bool:
    """Whether `variable` is random and stands inside E, P or Var, so that its atoms interact."""
    moments = (node for node in walk(expr) if node[0] in MOMENTS)
    return variable[0] == "rvar" and any(variable in dependencies(node) for node in moments)


def substitute(expr: Expr, variable: Expr, value: Expr) -> Expr:
    if expr[0] in _LEAVES:
        return value if expr == variable else expr
    return (expr[0], *(substitute(arg, variable, value) for arg in expr[1:]))


def minus(left: Expr, right: Expr) -> Expr:
    return ("add", left, ("neg", right))


def _conjuncts(condition: Expr) -> Iterator[Expr]:
    if condition[0] == "and":
        for part in condition[1:]:
            yield from _conjuncts(part)
    else:
        yield condition
