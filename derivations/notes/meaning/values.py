"""Numbers, vectors and matrices as terms. Arithmetic on plain numbers is done at once, and nothing else."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from operator import eq as equal
from operator import ge, gt, le, lt, ne
from typing import TypeAlias

from derivations.terms import (
    EULER,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    exp,
    lift,
    product,
    total,
)

_TESTS = {"eq": equal, "ne": ne, "lt": lt, "le": le, "gt": gt, "ge": ge}
MAX_EXACT_POWER = 64


class Unsupported(Exception):
    """The reader gives this no meaning. The message is short, and the same for all faults of a kind."""


@dataclass(frozen=True)
class Tensor:
    """A vector or a matrix. A dimension of None fits any other, as those of an identity matrix do."""

    shape: tuple[Term | None, ...]
    entry: Callable[..., Term]
    row: bool = False


Value: TypeAlias = Term | Tensor


def scalar(value: Value) -> Term:
    if isinstance(value, Tensor):
        raise Unsupported("a vector or a matrix where a number is needed")
    return value


def whole(term: Term | None) -> int | None:
    return int(term.value) if term is not None and term.op == "num" and term.value.denominator == 1 else None


def add(terms: Iterable[Term]) -> Term:
    parts = list(terms)
    if all(part.op == "num" for part in parts):
        return lift(sum((part.value for part in parts), Fraction(0)))
    return total(parts)


def times(*factors: Term) -> Term:
    if all(factor.op == "num" for factor in factors):
        return lift(prod((factor.value for factor in factors), start=Fraction(1)))
    return ZERO if ZERO in factors else product(factors)


def is_sum_of_squares(term: Term) -> bool:
    if term.op in ("sum", "add"):
        return all(map(is_sum_of_squares, term.args[2:] if term.op == "sum" else term.args))
    return term.op == "pow" and whole(term.args[1]) == 2


def power(base: Term, exponent: Term) -> Term:
    count = whole(exponent)
    if base is EULER:
        return exp(exponent)
    if count in (2, 4) and base.op == "sqrt" and is_sum_of_squares(base.args[0]):
        return power(base.args[0], lift(count // 2))
    if count in (0, 1):  # as in a polynomial or a series, x^0 is 1 even at 0
        return base if count else ONE
    if (
        base.op == "num"
        and base.value
        and count is not None
        and abs(count) <= MAX_EXACT_POWER
        and max(abs(base.value.numerator), base.value.denominator).bit_length() <= 4096
    ):
        return lift(base.value**count)
    return base**exponent


def compare(kind: str, left: Term, right: Term) -> Term:
    if left.op == right.op == "num":
        return TRUE if _TESTS[kind](left.value, right.value) else FALSE
    return apply(kind, left, right)


def both(formulas: Iterable[Term]) -> Term:
    parts = list(dict.fromkeys(formulas))
    return FALSE if FALSE in parts else all_of(parts)


def either(formulas: Iterable[Term]) -> Term:
    parts = list(dict.fromkeys(formulas))
    return TRUE if TRUE in parts else any_of(parts)


def indicator(test: Term) -> Term:
    return ONE if test is TRUE else ZERO if test is FALSE else apply("ind", test)


def delta(a: Term, b: Term) -> Term:
    return ONE if a is b else indicator(compare("eq", a, b))


def folded(term: Term, replacements: dict[Term, Term]) -> Term:
    """The term with the replacements made, and the zeros and numbers that they bring worked out.

    No value may hold a variable that the term binds.
    """
    done = dict(replacements)

    def visit(part: Term) -> Term:
        if part not in done:
            args = [visit(arg) for arg in part.args]
            if tuple(args) == part.args:
                done[part] = part
            elif part.op in ("add", "mul"):
                done[part] = add(args) if part.op == "add" else times(*args)
            elif part.op in ("sum", "E") and args[-1] is ZERO:
                done[part] = ZERO
            else:
                done[part] = part.rebuild(*args)
        return done[part]

    return visit(term)


def mapped(function: Callable[[Term], Term], value: Value) -> Value:
    if isinstance(value, Term):
        return function(value)
    return Tensor(value.shape, lambda *at: function(value.entry(*at)), value.row)


def fit(a: Term | None, b: Term | None) -> Term | None:
    if a is not None and b is not None and a is not b:
        raise Unsupported("dimensions that do not fit")
    return b if a is None else a


def zipped(function: Callable[[Term, Term], Term], a: Value, b: Value) -> Value:
    """Entry by entry. The only number that mixes with a vector is 0."""
    if isinstance(a, Term) and isinstance(b, Term):
        return function(a, b)
    if a is ZERO or b is ZERO:
        return mapped(lambda x: function(ZERO, x), b) if a is ZERO else mapped(lambda x: function(x, ZERO), a)
    if isinstance(a, Term) or isinstance(b, Term) or len(a.shape) != len(b.shape):
        raise Unsupported("numbers, vectors and matrices mixed")
    shape = tuple(map(fit, a.shape, b.shape))
    return Tensor(shape, lambda *at: function(a.entry(*at), b.entry(*at)), a.row)


def transposed(value: Value) -> Value:
    if isinstance(value, Term):
        return value
    if len(value.shape) == 1:
        return Tensor(value.shape, value.entry, not value.row)
    return Tensor(value.shape[::-1], lambda i, j: value.entry(j, i))


def determinant(rows: list[list[Term]]) -> Term:
    if not rows:
        return ONE
    return add(times(first, cofactor(rows, 0, j)) for j, first in enumerate(rows[0]))


def cofactor(rows: list[list[Term]], i: int, j: int) -> Term:
    minor = determinant([row[:j] + row[j + 1 :] for k, row in enumerate(rows) if k != i])
    return -minor if (i + j) % 2 else minor
