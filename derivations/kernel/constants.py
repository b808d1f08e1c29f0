"""Exact arithmetic on values: constant numbers, matrices of them, and finite sequences."""

from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import combinations

from flint import ctx, fmpz

from derivations.kernel.algebra import MAX_BITS, algebra
from derivations.kernel.intervals import Enclosure, constant_truth, fraction
from derivations.kernel.polynomials import TooLarge
from derivations.terms import ONE, ZERO, Term, apply, lift, product, total
from derivations.terms.tree import OPERATORS

#: The most rows of a matrix whose determinant is worked out.
MAX_ORDER = 6
Rows = list[list[Term]]


class Undefined(ArithmeticError):
    """The term has no value here."""


class Undecided(ArithmeticError):
    """Exact evaluation cannot tell."""


def sign(constant: Term) -> int:
    """The sign of a constant that is defined."""
    if constant.op == "num":
        return (constant.value > 0) - (constant.value < 0)
    for precisions in ((64, 256), (1024, 4096, 16384)):
        for side in (1, -1):
            if constant_truth(side * constant > 0, precisions):
                return side
        try:
            if algebra(()).equal(constant, ZERO):
                return 0
        except TooLarge:
            pass
    raise Undecided("a value is too close to 0 to tell its sign")


def compare(a: Term, b: Term) -> int:
    return 0 if a is b else sign(lift(a.value - b.value) if a.op == b.op == "num" else a - b)


def is_integer(constant: Term) -> bool:
    if constant.op != "num":
        raise Undecided("only a rational value is tested for being an integer")
    return constant.value.denominator == 1


def _power(base: Term, exponent: Term) -> Term:
    if sign(base) == 0:
        if sign(exponent) <= 0:
            raise Undefined("0 to a power that is not positive")
        return ZERO
    if sign(base) < 0 and not is_integer(exponent):
        raise Undefined("a negative number to a fractional power")
    if base is ONE or exponent is ZERO:
        return ONE
    if base.op == exponent.op == "num":
        (top, bottom), parts = exponent.value.as_integer_ratio(), base.value.as_integer_ratio()
        if bottom <= 1000 and abs(top) * max(part.bit_length() for part in parts) <= MAX_BITS * bottom:
            root = base.value if bottom == 1 else Fraction(*(int(fmpz(n).root(bottom)) for n in parts))
            if root**bottom == base.value:
                return lift(root**top)
    return apply("sqrt", base) if exponent is lift(Fraction(1, 2)) else base**exponent


def _short(number: Fraction) -> Fraction:
    if max(part.bit_length() for part in number.as_integer_ratio()) > 4 * MAX_BITS:
        raise Undecided("a number is too long to work out")
    return number


def _pinned(constant: Term) -> Term:
    """The constant, as a rational if its enclosure is one point."""
    with ctx.workprec(64):
        low, high = map(fraction, Enclosure({})(constant))
    return lift(low) if low is not None and low == high else constant


def operate(op: str, args: list[Term]) -> Term:
    """An operator applied to constants, with rational arithmetic done."""
    numbers = [arg.value for arg in args if arg.op == "num"]
    others = [arg for arg in args if arg.op != "num"]
    match op, args:
        case "add", _:
            return total((lift(reduce(lambda a, b: _short(a + b), numbers, Fraction(0))), *others))
        case "mul", _:
            if ZERO in args:
                return ZERO
            return product((lift(reduce(lambda a, b: _short(a * b), numbers, Fraction(1))), *others))
        case "div", [a, b]:
            if sign(b) == 0:
                raise Undefined("division by 0")
            return a if a is ZERO or b is ONE else a / b
        case "pow", [a, b]:
            return _power(a, b)
        case "sqrt", [a]:
            return _power(a, lift(Fraction(1, 2)))
        case "log" | "log2", [a]:
            if sign(a) <= 0:
                raise Undefined("the logarithm of a number that is not positive")
        case "abs", [a]:
            return -a if sign(a) < 0 else a
        case "sign", [a]:
            return lift(sign(a))
        case "min" | "max", _:
            return (min if op == "min" else max)(args, key=cmp_to_key(compare))
        case "entry", [Term("vector", terms), Term("num") as i]:
            return terms[int(i.value) - 1] if is_integer(i) and 1 <= i.value <= len(terms) else ZERO
        case "vector", _:
            return apply(op, *args)  # some number stands for it, of which nothing else is known
        case "pi" | "e" | "neg", _:
            return apply(op, *args)
    if real := OPERATORS[op].real:
        if not others and (value := real.exact(*numbers)) is not None:
            return lift(value)
        if real.ball:
            return _pinned(apply(op, *args))
    raise Undecided(f"`{op}` cannot be evaluated")


def same(a: Term, b: Term) -> bool:
    """Whether two values are equal. Which number stands for an array or a sequence is not known."""
    if {a.op, b.op} & {"matrix", "vector"}:
        if (a.op, a.sort, len(a.args)) != (b.op, b.sort, len(b.args)):
            raise Undecided("values of different sorts are compared")
        return all(map(same, a.args, b.args))
    return compare(a, b) == 0


def matrix(rows: Rows) -> Term:
    return apply("matrix", len(rows), len(rows[0]), *(entry for row in rows for entry in row))


def rows_of(a: Term) -> Rows:
    width = int(a.shape[1].value)
    return [list(a.args[k : k + width]) for k in range(2, len(a.args), width)]


def _minor(rows: Rows, i: int, j: int) -> Term:
    rest = [row[:j] + row[j + 1 :] for k, row in enumerate(rows) if k != i]
    return operate("mul", [lift((-1) ** (i + j)), determinant(rest)])


def determinant(rows: Rows) -> Term:
    if len(rows) > MAX_ORDER:
        raise Undecided("a matrix is too large to work out")
    if not rows:
        return ONE
    return operate("add", [operate("mul", [entry, _minor(rows, 0, j)]) for j, entry in enumerate(rows[0])])


def inverse(rows: Rows) -> Term:
    whole, places = determinant(rows), range(len(rows))
    return matrix([[operate("div", [_minor(rows, j, i), whole]) for j in places] for i in places])


def is_definite(rows: Rows, *, strictly: bool) -> bool:
    """Sylvester's criterion: the matrix is symmetric, and each principal minor has that sign."""
    places = range(len(rows))
    if not all(same(rows[i][j], rows[j][i]) for i, j in combinations(places, 2)):
        return False
    subsets = (chosen for size in reversed(places) for chosen in combinations(places, size + 1))
    return all(sign(determinant([[rows[i][j] for j in s] for i in s])) >= strictly for s in subsets)


def extreme_eigenvalue(rows: Rows, op: str) -> Term:
    """The `max` or the `min` of the eigenvalues of a symmetric matrix that is diagonal or has two rows."""
    if all(sign(rows[i][j]) == 0 for i, j in combinations(range(len(rows)), 2)):
        return operate(op, [row[k] for k, row in enumerate(rows)])
    if len(rows) > 2:
        raise Undecided("the eigenvalues have no simple form")
    (a, b), (_, c) = rows
    half, two = ONE / 2, lift(2)
    spread = [operate("pow", [operate("add", [a, -c]), two]), operate("mul", [lift(4), b, b])]
    radius = operate("sqrt", [operate("add", spread)])
    return operate("mul", [half, operate("add", [a, c, radius if op == "max" else -radius])])
