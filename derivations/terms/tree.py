"""The one tree that holds every expression and formula. It never simplifies itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from derivations.terms.sorts import FORMULA, NUMBER, SET, Kind, Sort, SortError

COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
#: These hold a name. The last two are an unknown function and an unknown predicate.
NAMED = ("var", "rvar", "call", "holds")

Operand: TypeAlias = "Term | int | Fraction"


@dataclass(frozen=True)
class Operator:
    """All that is known of one operator. Each function here takes the operator's arguments."""

    name: str
    #: A letter of `ARGUMENTS` for each argument. A leading "+" repeats them all, once or more; a "*" before
    #: the last lets that occur any number of times.
    takes: str
    #: The sort of the result, or a function that finds it and raises SortError if the arguments do not fit.
    gives: Sort | Callable[..., Sort] = NUMBER
    #: It speaks of the distribution as a whole, so it binds every random variable.
    averages: bool = False
    #: The conditions under which it is defined, given that its arguments are.
    domain: Callable[..., list[Term]] | None = None
    #: Where its function must be defined, if not everywhere: from a condition on the function's variable,
    #: followed by the arguments, the formula that says so.
    locally: Callable[..., Term] | None = None
    #: A term that has the same value everywhere, defined or not; None if these arguments give none.
    definition: Callable[..., Term | None] | None = None
    #: Formulas that always hold, which arithmetic is told. They take the term itself first.
    facts: Callable[..., list[Term]] | None = None
    #: Which of its meanings the arguments select, if it reads an array otherwise than a number. A variable
    #: can stand for either, so putting a term for one must not change this.
    variant: Callable[..., object] | None = None
    real: RealFunction | None = None

    @property
    def binds(self) -> bool:
        """Every binder takes a variable, a formula that is its range, and a body. It binds in both."""
        return self.takes.startswith("v")


@dataclass(frozen=True)
class RealFunction:
    """How to compute with a function from numbers to numbers, where it is defined."""

    #: A LaTeX command that goes before the argument, or a pattern with `{0}` and `{1}` for the arguments.
    latex: str
    #: Its value at rationals, if that is rational and not too long.
    exact: Callable[..., Fraction | int | None]
    #: An Arb ball that holds its values on balls.
    ball: Callable[..., Any] | None = None
    #: Its values on arrays of floats. It takes NumPy first.
    floats: Callable[..., Any] | None = None
    rising: bool = False
    #: Constants between which its values lie; None where there is no bound.
    image: Callable[[], tuple[Operand | None, Operand | None]] = lambda: (None, None)
    derivative: Callable[[Term], Term] | None = None
    #: The conditions under which it has derivatives of every order; by default its domain.
    smooth: Callable[[Term], list[Term]] | None = None
    #: Whether it is continuous on its domain, though it has no derivative.
    continuous: bool = False
    #: The name of its class in SymPy.
    sympy: str = ""
    #: Other ways to type it.
    spellings: tuple[str, ...] = ()


def _is_whole_function(term: Term) -> bool:
    return term.op == "lambda" and (
        term.args[1].op == "true" or (term.args[1].op == "member" and bool(term.sort.shape))
    )


#: What each letter of a signature admits, with its description.
ARGUMENTS: dict[str, tuple[str, Callable[[Term], bool]]] = {
    "n": ("a number", lambda t: t.sort is NUMBER),
    "c": ("a number that is not random", lambda t: t.sort is NUMBER and not t.is_random),
    "f": ("a statement", lambda t: t.sort is FORMULA),
    "v": ("a variable", lambda t: t.op == "var"),
    "r": ("a random variable", lambda t: t.op == "rvar"),
    "a": ("a vector or a matrix", lambda t: t.is_array),
    "o": ("a number, a vector or a matrix", lambda t: t.is_object),
    "s": ("a set", lambda t: t.sort.kind is Kind.SET or t.op in ("var", "rvar", "call", "entry")),
    "F": ("a function", lambda t: t.sort.kind is Kind.FUNCTION),
    "l": ("a function with a formula", lambda t: t.op == "lambda"),
    "w": ("a function on all numbers, or on all arrays of one shape", _is_whole_function),
}

#: The table of operators, which the package `operators` fills.
OPERATORS: dict[str, Operator] = {}


def define(*operators: Operator) -> None:
    OPERATORS.update((operator.name, operator) for operator in operators)


define(*(Operator(name, "") for name in ("num", "var", "rvar", "pi", "e")))
define(*(Operator(name, "", FORMULA) for name in ("true", "false")))


class Term:
    """An operator with its arguments. Equal terms are one object, so `==` means "the same tree".

    `+ - * / **` and `< <= > >=` build terms; equations are built by `eq` and `ne`.
    """

    __slots__ = ("__weakref__", "args", "data", "free", "op", "order", "size", "sort")
    __match_args__ = ("op", "args")

    op: str
    args: tuple[Term, ...]
    data: Fraction | str | None
    #: The variables that occur free, random ones included.
    free: frozenset[Term]
    sort: Sort
    size: int
    #: A sort key that depends on the tree alone. Sort by it wherever a set of terms is iterated.
    order: tuple[Any, ...]

    def __new__(cls, op: str, args: tuple[Term, ...] = (), data: Fraction | str | None = None) -> Term:
        key = (op, args, data.as_integer_ratio() if isinstance(data, Fraction) else data)
        term = _interned.get(key)
        if term is not None:
            return term
        if (spelt := _respelt(op, args)) is not None:
            return spelt
        sort = _sort(op, args, data)
        term = object.__new__(cls)
        size = 1 + sum(arg.size for arg in args) - _range_overhead(op, args)
        order = (size, op, data, *(arg.order for arg in args))
        for name, value in zip(_FIELDS, (op, args, data, sort, size, order), strict=True):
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
    def operator(self) -> Operator:
        return OPERATORS[self.op]

    @property
    def is_formula(self) -> bool:
        return self.sort is FORMULA

    @property
    def is_number(self) -> bool:
        return self.sort is NUMBER

    @property
    def is_array(self) -> bool:
        return self.sort.kind is Kind.ARRAY

    @property
    def is_object(self) -> bool:
        """Whether a variable can stand for it."""
        return self.sort is NUMBER or self.sort.kind is Kind.ARRAY

    @property
    def shape(self) -> tuple[Term, Term]:
        """The numbers of rows and of columns of an array, or of a function's argument."""
        if self.sort.shape is None:
            raise SortError(f"`{self}` is {self.sort}, but a vector or a matrix is needed")
        return self.sort.shape

    @property
    def is_random(self) -> bool:
        """Whether a random variable occurs outside every E, P and Var."""
        return any(variable.op == "rvar" for variable in self.free)

    def rebuild(self, *args: Term) -> Term:
        """The same operator, with the same meaning, over other arguments."""
        if args == self.args:
            return self
        term, variant = Term(self.op, args, self.data), self.operator.variant
        if variant and variant(*args) != variant(*self.args):
            raise SortError(f"`{self.op}` has another meaning for arrays than for numbers")
        return term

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


_FIELDS = ("op", "args", "data", "sort", "size", "order")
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


def _respelt(op: str, args: tuple[Term, ...]) -> Term | None:
    """The one tree of what could be built in two ways, such as -3, 1/2 or an equation between arrays."""
    match op, args:
        case "neg", (Term("num") as a,):
            return Term("num", (), -a.value)
        case "div", (Term("num") as a, Term("num") as b) if b.value:
            return Term("num", (), a.value / b.value)
        case "eq" | "ne", (a, b) if a.is_array or b.is_array or SET in (a.sort, b.sort):
            equation = Term("same_set" if SET in (a.sort, b.sort) else "equal", args)
            return equation if op == "eq" else Term("not", (equation,))
        case "equal", (a, b) if a.is_number and b.is_number:
            return Term("eq", args)
        case "array", (a, rows, columns) if a.is_array and a.shape == (rows, columns):
            return a
    return None


def _range_overhead(op: str, args: tuple[Term, ...]) -> int:
    """The range of a sum or a product from one limit to another is as large as those limits."""
    counted = op in ("sum", "prod") and [part.op for part in args[1].args] == ["integer", "le", "le"]
    return 7 if counted else 0


def letters(operator: Operator, count: int) -> str:
    """The signature's letter for each of that many arguments, if it takes that many."""
    takes = operator.takes
    if takes.startswith("+"):
        return takes[1:] * max(1, count // (len(takes) - 1))
    fixed, _, repeated = takes.partition("*")
    return fixed + repeated * (count - len(fixed))


def _sort(op: str, args: tuple[Term, ...], data: object) -> Sort:
    if op not in OPERATORS:
        raise SortError(f"there is no operator named {op!r}")
    operator = OPERATORS[op]
    wanted = letters(operator, len(args))
    holds = Fraction if op == "num" else str if op in NAMED else type(None)
    if len(wanted) != len(args) or not isinstance(data, holds):
        raise SortError(f"{op} does not take {args!r} and {data!r}")
    for letter, arg in zip(wanted, args, strict=True):
        description, admits = ARGUMENTS[letter]
        if not admits(arg):
            raise SortError(f"`{arg}` is {arg.sort}, but `{op}` needs {description} there")
    sort = operator.gives if isinstance(operator.gives, Sort) else operator.gives(*args)
    if operator.binds and sort.shape and any(args[0] in size.free for size in sort.shape):
        raise SortError(f"the size of an array must not depend on the bound variable {args[0]}")
    return sort


def _free(term: Term) -> frozenset[Term]:
    if term.op in ("var", "rvar"):
        return frozenset((term,))
    free = frozenset().union(*(arg.free for arg in term.args))
    if term.operator.binds:
        return free - {term.args[0]}
    if term.operator.averages:
        return frozenset(variable for variable in free if variable.op != "rvar")
    return free
