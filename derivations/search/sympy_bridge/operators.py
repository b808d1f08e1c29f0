"""The SymPy class of each operator, with inert classes for those that SymPy lacks."""

from functools import cache
from typing import Any, TypeAlias

import sympy as sp
from sympy.logic.boolalg import Boolean

from derivations.errors import InputError
from derivations.terms import (
    BINDERS,
    EULER,
    FALSE,
    PI,
    RANDOM_BINDERS,
    TRUE,
    to_latex,
)
from derivations.terms.tree import OPERATORS

#: Any SymPy object. SymPy has no type annotations.
Expr: TypeAlias = Any


class ConversionError(InputError):
    """An object has no counterpart on the other side."""


class RandomVariable(sp.Symbol):  # type: ignore[misc]
    """A symbol that is random."""

    __slots__ = ()


class _Inert:
    """An operator that SymPy lacks. It never evaluates, and substitution leaves its bound symbols alone."""

    op: str
    args: tuple[Expr, ...]

    def __new__(cls, *args: Expr) -> Expr:
        return sp.Basic.__new__(cls, *(sp.sympify(arg, strict=True) for arg in args))

    def _bound(self) -> set[Expr]:
        if self.op in RANDOM_BINDERS:
            return {symbol for arg in self.args for symbol in arg.atoms(RandomVariable)}
        return {self.args[0]} if self.op in BINDERS else set()

    @property
    def free_symbols(self) -> set[Expr]:
        return {symbol for arg in self.args for symbol in arg.free_symbols} - self._bound()

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        if old.free_symbols & self._bound():
            return self
        if self.op in BINDERS and self.args[0] in new.free_symbols:
            renamed = {self.args[0]: sp.Dummy(self.args[0].name, real=True)}
            return type(self)(*(arg.xreplace(renamed)._subs(old, new) for arg in self.args))
        return None

    def _latex(self, printer: object) -> str:
        from derivations.search.sympy_bridge.reading import from_sympy  # which needs these classes

        return (
            rf"\left({to_latex(from_sympy(self))}\right)"
            if self.op in BINDERS
            else to_latex(from_sympy(self))
        )


class InertNumber(_Inert, sp.Expr):  # type: ignore[misc]
    is_commutative = is_real = True
    is_number = False


class InertFormula(_Inert, Boolean):  # type: ignore[misc]
    @property
    def binary_symbols(self) -> set[Expr]:
        return set()


class Expectation(InertNumber):
    op = "E"


class Probability(InertNumber):
    op = "P"


class Variance(InertNumber):
    op = "Var"


class Supremum(InertNumber):
    op = "sup"


class Infimum(InertNumber):
    op = "inf"


class Cases(InertNumber):
    """Value, condition, value, ... under a binder, through which SymPy would fold a `Piecewise`."""

    op = "piecewise"


class ForAll(InertFormula):
    op = "forall"


class Exists(InertFormula):
    op = "exists"


class Surely(InertFormula):
    op = "surely"


class Finite(InertFormula):
    op = "finite"


class Label(InertFormula):
    op = "label"


INERT = {kind.op: kind for kind in (*InertNumber.__subclasses__(), *InertFormula.__subclasses__())}
CONSTANTS = {PI: sp.pi, EULER: sp.E, TRUE: sp.true, FALSE: sp.false}
EVALUATED = {
    **{
        name: getattr(sp, operator.real.sympy)
        for name, operator in OPERATORS.items()
        if operator.real and operator.real.sympy and name not in ("sqrt", "abs", "sign")
    },
    "add": sp.Add,
    "mul": sp.Mul,
    "pow": sp.Pow,
}
UNEVALUATED = {
    "abs": sp.Abs,
    "sign": sp.sign,
    "min": sp.Min,
    "max": sp.Max,
    "lt": sp.Lt,
    "le": sp.Le,
    "gt": sp.Gt,
    "ge": sp.Ge,
    "eq": sp.Eq,
    "ne": sp.Ne,
    "and": sp.And,
    "or": sp.Or,
    "not": sp.Not,
}


@cache
def inert(op: str, is_formula: bool) -> Any:
    """The class of an operator that SymPy lacks."""

    def reduced(self: Any, _: int) -> tuple[Any, ...]:
        return _rebuilt, (op, is_formula, self.args)

    base = InertFormula if is_formula else InertNumber
    return INERT.get(op) or type(op.title().replace("_", ""), (base,), {"op": op, "__reduce_ex__": reduced})


def _rebuilt(op: str, is_formula: bool, args: tuple[Expr, ...]) -> Expr:
    return inert(op, is_formula)(*args)
