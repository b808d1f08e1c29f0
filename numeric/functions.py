"""The result under test, however it was given, as a function of float arrays."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Vectorised: TypeAlias = Callable[..., Floats]


@runtime_checkable
class Symbolic(Protocol):
    """A SymPy expression, recognised without importing SymPy."""

    @property
    def free_symbols(self) -> Any: ...


Formula: TypeAlias = Callable[..., Any] | Symbolic | float


def vectorise(formula: Formula, names: Sequence[str | None]) -> Vectorised:
    """A function of one array for each name, which returns floats of the arrays' common shape.

    A callable takes the arrays in order. The symbols of a SymPy expression are matched by name, and None
    stands for the one symbol that is not named. Where the formula is undefined the value is NaN.
    """
    function = _callable(formula, names)

    def evaluate(*arrays: Floats) -> Floats:
        arguments = np.broadcast_arrays(*(np.asarray(array, dtype=float) for array in arrays))
        with np.errstate(all="ignore"):
            values = np.asarray(function(*arguments))
        if np.iscomplexobj(values):
            values = np.where(values.imag == 0, values.real, np.nan)
        shape = arguments[0].shape if arguments else ()
        if values.shape not in (shape, ()):
            raise ValueError(f"the formula must be vectorised: it maps shape {shape} to {values.shape}")
        return np.broadcast_to(values.astype(float, copy=False), shape)

    return evaluate


def _callable(formula: object, names: Sequence[str | None]) -> Callable[..., Any]:
    if isinstance(formula, Symbolic):
        return _lambdify(formula, names)
    if isinstance(formula, Real):
        return lambda *_: float(formula)
    if callable(formula):
        return formula
    raise TypeError(f"expected a vectorised callable, a SymPy expression or a number, not {formula!r}")


def _lambdify(expression: Symbolic, names: Sequence[str | None]) -> Callable[..., Any]:
    import sympy  # Already loaded by whoever built the expression.

    symbols: dict[str | None, Any] = {str(symbol): symbol for symbol in expression.free_symbols}
    strays = sorted(str(name) for name in symbols if name not in names)
    if len(strays) > (None in names):
        expected = ", ".join(name or "one variable" for name in names) or "no variable"
        raise ValueError(f"{expression} has the symbols {', '.join(strays)}; expected only: {expected}")
    if strays:
        symbols[None] = symbols[strays[0]]
    arguments = [symbols.get(name, sympy.Dummy()) for name in names]
    function: Callable[..., Any] = sympy.lambdify(arguments, expression, "numpy")
    return function
