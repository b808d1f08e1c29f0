"""Nested tuples `(op, *args)` as nodes that know what occurs in them.

A name comes first in `("var", name)`, `("rvar", name)`, `("call", name, *args)` and `("holds", name, *args)`.
A binder is `(op, ("var", name), range, body)`. Each of the four becomes a `name` node with its arguments.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

Expr: TypeAlias = tuple[Any, ...]

#: A call that ends with this random variable is a member of a family of random variables.
OMEGA = "omega_"
#: What a scope calls the number of the outcome.
OUTCOME = "#outcome"
BINDERS = frozenset(
    {"forall", "exists", "sum", "sums", "prod", "sup", "inf", "Esign", "stack", "sequence", "lambda"}
    | {"setof", "unions", "intersections", "argmin", "argmax", "series", "integral", "integrable"}
)
LAWS = frozenset({"bernoulli", "rademacher", "uniform", "gaussian", "gaussian_vector"})
#: These speak of the distribution as a whole.
AVERAGING = LAWS | frozenset(
    {"E", "P", "Var", "Cov", "mean", "surely", "finite", "Pgiven", "Egiven", "regression", "determined"}
    | {"independent", "independent_family", "same_law", "label", "sample"}
)


class Node:
    """An operator with its arguments. Nodes are compared by identity."""

    __slots__ = ("args", "free", "name", "nesting", "number", "op", "ops", "random_name")
    __match_args__ = ("op", "args")

    def __init__(self, op: str, *args: Node, name: str = "", number: float = 0.0, random: bool = False):
        self.op, self.args, self.name, self.number, self.random_name = op, args, name, number, random
        free = frozenset[str]().union(*(arg.free for arg in args), [name] if name else [])
        if op in BINDERS:
            free -= {args[0].name}
        #: The names that occur free, with OUTCOME if the value is random.
        self.free: frozenset[str] = (
            free - {OUTCOME} if op in AVERAGING else free | {OUTCOME} if random else free
        )
        self.ops: frozenset[str] = frozenset([op]).union(*(arg.ops for arg in args))
        #: How deeply quantifiers nest in it.
        self.nesting: int = max((arg.nesting for arg in args), default=0) + (op in ("forall", "exists"))

    @property
    def is_random(self) -> bool:
        return OUTCOME in self.free

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()


def constant(number: float) -> Node:
    return Node("num", number=float(number))


def conjuncts(formula: Node) -> list[Node]:
    if formula.op == "and":
        return [part for arg in formula.args for part in conjuncts(arg)]
    return [] if formula.op == "true" else [formula]


def surely(formula: Node) -> Node:
    """A formula with a random variable outside every average is meant almost surely."""
    return Node("surely", formula) if formula.is_random else formula


def bare(node: Node) -> Node:
    """What an array is made of."""
    return node.args[0] if node.op == "array" else node


def called(name: str, count: int) -> str:
    """The name of a function of that many arguments, which no variable has."""
    return f"{name}({',' * (count - 1)})"


class Reader:
    """Makes one node of equal tuples, and gives the variable of each binder a name of its own."""

    def __init__(self) -> None:
        self._nodes: dict[Any, Node] = {}
        self._binders: dict[Expr, int] = {}

    def read(self, expr: Expr, bound: Mapping[str, str] | None = None) -> Node:
        bound = bound or {}
        match expr:
            case ("num", Fraction() | int() as value):
                return self._node("num", (), number=_float(value))
            case ("var", str(name)):
                return self._node("name", (), bound.get(name, name))
            case ("rvar", str(name)):
                return self._node("name", (), name, random=True)
            case ("call" | "holds" as op, str(name), *args):
                random = args[-1:] == [("rvar", OMEGA)]
                parts = tuple(self.read(arg, bound) for arg in args[: len(args) - random])
                name = called(name if op == "call" else f"{name}?", len(args))
                applied = self._node("name", parts, name, random=random)
                return applied if op == "call" else self._node("event", (applied,))
            case (str(op), ("var", str(name)), _, _) if op in BINDERS:
                bound = {**bound, name: f"{name}#{self._binders.setdefault(expr, len(self._binders))}"}
            case (str(op), *_) if op not in BINDERS and op not in ("num", "var", "rvar", "call", "holds"):
                pass
            case _:
                raise ValueError(f"expected a tuple (op, *args), not {expr!r}")
        return self._node(op, tuple(self.read(arg, bound) for arg in expr[1:]))

    def _node(
        self, op: str, args: tuple[Node, ...], name: str = "", number: float = 0.0, random: bool = False
    ) -> Node:
        key = op, args, name, number, random
        if key not in self._nodes:
            self._nodes[key] = Node(op, *args, name=name, number=number, random=random)
        return self._nodes[key]


def _float(value: Fraction | int) -> float:
    return float(value) if not value or 1e-300 < max(value, -value) < 1e300 else float("nan")
