"""The one tree that holds every expression and formula. It never simplifies itself."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

FUNCTIONS = ("exp", "log", "log2", "sqrt", "abs", "sign", "cosh", "sinh", "tanh", "atan")
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
#: These bind their first argument in the last one; all but sums and products also in the middle one.
BINDERS = ("sum", "prod", "sup", "inf", "forall", "exists", "Esign")
MOMENTS = ("E", "P", "Var")
#: These speak of a distribution as a whole, so they bind every random variable.
RANDOM_BINDERS = (*MOMENTS, "surely", "finite", "label", "sample")

#: The sorts of each operator's arguments, then of its result: "n" is a number, "f" a formula, "v" a
#: variable that is not random and "r" one that is. A leading "+" repeats the arguments, once or more.
SIGNATURES: dict[str, tuple[str, str]] = {
    **dict.fromkeys(("num", "var", "rvar", "pi", "e"), ("", "n")),
    **dict.fromkeys(("add", "mul", "min", "max"), ("+n", "n")),
    **dict.fromkeys(("div", "pow"), ("nn", "n")),
    **dict.fromkeys(("neg", *FUNCTIONS, "E", "Var"), ("n", "n")),
    **dict.fromkeys(("ind", "P"), ("f", "n")),
    "piecewise": ("+nf", "n"),  # value, condition, value, condition, ...: the first that holds
    "call": ("+n", "n"),  # an unknown function, such as h(x)
    **dict.fromkeys(("sum", "prod"), ("vnnn", "n")),  # index, first, last, body
    **dict.fromkeys(("sup", "inf"), ("vfn", "n")),  # variable, its range, body
    **dict.fromkeys(("true", "false"), ("", "f")),
    **dict.fromkeys(COMPARISONS, ("nn", "f")),
    **dict.fromkeys(("and", "or"), ("+f", "f")),
    "not": ("f", "f"),
    "integer": ("n", "f"),
    **dict.fromkeys(("forall", "exists"), ("vff", "f")),  # variable, its range, body
    "surely": ("f", "f"),  # the formula holds almost surely
    "finite": ("n", "f"),  # the expectation of its absolute value is finite
    "label": ("rnr", "f"),  # label(y, p, x): y is +1 or -1, and P(y = +1 | x) = p
    "entry": ("nn", "n"),  # entry(s, i): term i of the sequence that s stands for; 0 unless i is an integer
    "vector": ("+n", "n"),  # the sequence with these terms at 1, 2, ..., and 0 elsewhere
    "signs": ("nn", "f"),  # signs(s, m): s has 1 or -1 at 1, ..., m, and 0 elsewhere
    "Esign": ("vfn", "n"),  # s, signs(s, m), body: the mean over all those s
    "member": ("nn", "f"),  # member(h, H): h is in the unknown set H
    "set": ("+n", "n"),  # a finite set, as the value of an unknown one in a counterexample
    "sample": ("nrrrr", "f"),  # sample(m, X, x, Y, y): the (X_i, Y_i) are m independent copies of (x, y)
}

Operand: TypeAlias = "Term | int | Fraction"


class Term:
    """An operator with its arguments. Equal terms are one object, so `==` means "the same tree".

    `+ - * / **` and `< <= > >=` build terms; equations are built by `eq` and `ne`.
    """

    __slots__ = ("__weakref__", "args", "data", "free", "op", "order", "size")
    __match_args__ = ("op", "args")

    op: str
    args: tuple[Term, ...]
    data: Fraction | str | None
    #: The variables that occur free, random ones included.
    free: frozenset[Term]
    size: int
    #: A sort key that depends on the tree alone. Sort by it wherever a set of terms is iterated.
    order: tuple[Any, ...]

    def __new__(cls, op: str, args: tuple[Term, ...] = (), data: Fraction | str | None = None) -> Term:
        key = (op, args, data.as_integer_ratio() if isinstance(data, Fraction) else data)
        term = _interned.get(key)
        if term is not None:
            return term
        _check_sorts(op, args, data)
        literal = _literal(op, args)
        if literal is not None:
            return Term("num", (), literal)
        term = object.__new__(cls)
        size = 1 + sum(arg.size for arg in args)
        order = (size, op, data, *(arg.order for arg in args))
        for name, value in (("op", op), ("args", args), ("data", data), ("size", size), ("order", order)):
            object.__setattr__(term, name, value)
        object.__setattr__(term, "free", _free(term))
        return _interned.setdefault(key, term)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        head = self.op if self.data is None else str(self.data)
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def __str__(self) -> str:
        from derivations.terms.text import to_text  # the printer is built on this module

        return to_text(self)

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value: only the kernel decides")

    @property
    def value(self) -> Fraction:
        """The value of a number."""
        if not isinstance(self.data, Fraction):
            raise TypeError(f"{self!r} is not a number")
        return self.data

    @property
    def name(self) -> str:
        """The name of a variable or an unknown function."""
        if not isinstance(self.data, str):
            raise TypeError(f"{self!r} has no name")
        return self.data

    @property
    def is_formula(self) -> bool:
        return SIGNATURES[self.op][1] == "f"

    @property
    def is_random(self) -> bool:
        """Whether a random variable occurs outside every E, P and Var."""
        return any(variable.op == "rvar" for variable in self.free)

    def rebuild(self, *args: Term) -> Term:
        """The same operator over other arguments."""
        return self if args == self.args else Term(self.op, args, self.data)

    def walk(self) -> Iterator[Term]:
        """Each distinct subterm once, parents first, left to right. It goes under binders too."""
        seen, stack = set(), [self]
        while stack:
            term = stack.pop()
            if term not in seen:
                seen.add(term)
                yield term
                stack.extend(reversed(term.args))

    def __add__(self, other: Operand) -> Term:
        return Term("add", (*(self.args if self.op == "add" else (self,)), lift(other)))

    def __radd__(self, other: Operand) -> Term:
        return lift(other) + self

    def __sub__(self, other: Operand) -> Term:
        return self + -lift(other)

    def __rsub__(self, other: Operand) -> Term:
        return lift(other) - self

    def __mul__(self, other: Operand) -> Term:
        return Term("mul", (*(self.args if self.op == "mul" else (self,)), lift(other)))

    def __rmul__(self, other: Operand) -> Term:
        return lift(other) * self

    def __truediv__(self, other: Operand) -> Term:
        return Term("div", (self, lift(other)))

    def __rtruediv__(self, other: Operand) -> Term:
        return lift(other) / self

    def __pow__(self, other: Operand) -> Term:
        return Term("pow", (self, lift(other)))

    def __rpow__(self, other: Operand) -> Term:
        return lift(other) ** self

    def __neg__(self) -> Term:
        return Term("neg", (self,))

    def __lt__(self, other: Operand) -> Term:
        return Term("lt", (self, lift(other)))

    def __le__(self, other: Operand) -> Term:
        return Term("le", (self, lift(other)))

    def __gt__(self, other: Operand) -> Term:
        return Term("gt", (self, lift(other)))

    def __ge__(self, other: Operand) -> Term:
        return Term("ge", (self, lift(other)))


_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def lift(value: Operand) -> Term:
    """A term as it is, or an exact number as a term. Floats are refused."""
    if isinstance(value, Term):
        return value
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        raise TypeError(f"expected a term or an exact number, got {value!r}")
    return _number(value.numerator, value.denominator)


@lru_cache(maxsize=4096)
def _number(numerator: int, denominator: int) -> Term:
    return Term("num", (), Fraction(numerator, denominator))


def _literal(op: str, args: tuple[Term, ...]) -> Fraction | None:
    """-3 and 1/2 are numbers, however they are built, so that each number has one tree."""
    if op == "neg" and args[0].op == "num":
        return -args[0].value
    if op == "div" and args[0].op == args[1].op == "num" and args[1].value != 0:
        return args[0].value / args[1].value
    return None


def _check_sorts(op: str, args: tuple[Term, ...], data: object) -> None:
    if op not in SIGNATURES:
        raise TypeError(f"unknown operator {op!r}")
    sorts = SIGNATURES[op][0]
    if sorts.startswith("+"):
        sorts = sorts[1:] * max(1, len(args) // (len(sorts) - 1))
    holds = Fraction if op == "num" else str if op in ("var", "rvar", "call") else type(None)
    if len(sorts) != len(args) or not isinstance(data, holds):
        raise TypeError(f"{op} does not take {args!r} and {data!r}")
    for sort, arg in zip(sorts, args, strict=True):
        if sort != SIGNATURES[arg.op][1] and (sort, arg.op) not in (("v", "var"), ("r", "rvar")):
            raise TypeError(f"{arg!r} is of the wrong sort for an argument of {op}")


def _free(term: Term) -> frozenset[Term]:
    if term.op in ("var", "rvar"):
        return frozenset((term,))
    if term.op in ("sum", "prod"):
        index, first, last, body = term.args
        return first.free | last.free | (body.free - {index})
    free = frozenset().union(*(arg.free for arg in term.args))
    if term.op in BINDERS:
        return free - {term.args[0]}
    if term.op in RANDOM_BINDERS:
        return frozenset(variable for variable in free if variable.op != "rvar")
    return free
