"""Short names for building vectors and matrices."""

from functools import reduce

from derivations.terms.build import ONE, apply, var
from derivations.terms.tree import Operand, Term


def array(code: Term | str, rows: Operand, columns: Operand = ONE) -> Term:
    """A variable, or the value of an unknown function, as a vector or a matrix."""
    return apply("array", var(code) if isinstance(code, str) else code, rows, columns)


def at(a: Term, row: Operand, column: Operand = ONE) -> Term:
    return apply("at", a, row, column)


def plus(*parts: Term) -> Term:
    """A sum of numbers or of arrays."""
    return parts[0] if len(parts) == 1 else apply("plus" if parts[0].is_array else "add", *parts)


def scale(factor: Operand, a: Term) -> Term:
    """A multiple of a number or of an array."""
    return apply("scale" if a.is_array else "mul", factor, a)


def minus(a: Term, b: Term) -> Term:
    return plus(a, scale(-1, b)) if a.is_array else a - b


def matmul(*factors: Term) -> Term:
    return reduce(lambda a, b: apply("matmul", a, b), factors)


def transpose(a: Term) -> Term:
    return apply("transpose", a)


def inner(a: Term, b: Term) -> Term:
    """The inner product of two arrays, or the product of two numbers."""
    return apply("inner" if a.is_array else "mul", a, b)


def norm(a: Term) -> Term:
    """The Euclidean or Frobenius norm of an array, or the size of a number."""
    return apply("norm" if a.is_array else "abs", a)
