"""Written values: a number, a `matrix` or a `vector` of values, each number a term in the unknowns."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from derivations.kernel.constants import MAX_ORDER, Rows, compare, determinant, matrix, operate, rows_of
from derivations.kernel.intervals import SIGNS
from derivations.terms import FALSE, ONE, TRUE, ZERO, Term, all_of, any_of, apply, lift, ne, negate, sqrt

ARITHMETIC = {"add", "mul", "neg", "div", "pow", "min", "max", "ind", "not", "integer", *SIGNS}
#: The operators on matrices whose definitions are no way to work them out.
SPECTRAL = ("det", "inverse", "invertible", "psd", "pd", "eigmax", "eigmin", "opnorm")


class Unsupported(Exception):
    """The problem has no finite unfolding of this layout."""


@lru_cache(maxsize=20_000)
def is_plain(term: Term) -> bool:
    """Whether the term is arithmetic and logic on numbers that are not random."""
    known = term.op in ARITHMETIC or term.op in ("and", "or", "piecewise") or term.operator.real
    return all(map(is_plain, term.args)) and bool(known) if term.args else term.op not in ("rvar", "empty")


def truth(holds: bool) -> Term:
    return TRUE if holds else FALSE


def joined(op: str, formulas: Iterable[Term]) -> Term:
    """An `and` or an `or`. No formula after one that decides it is looked at."""
    decisive, kept = truth(op == "or"), dict[Term, None]()
    for formula in formulas:
        if formula is decisive:
            return decisive
        kept[formula] = None
    return any_of(kept) if op == "or" else all_of(kept)


def folded(op: str, *args: Term) -> Term:
    """An operator on numbers or formulas, with what is known on its face worked out."""
    numerals = all(arg.op == "num" for arg in args)
    match op, args:
        case "add" | "mul", _:
            return operate(op, list(args))
        case "not", (formula,):
            return negate(formula)
        case "ind", (Term("true" | "false") as test,):
            return ONE if test is TRUE else ZERO
        case "min" | "max", _ if len(set(args)) == 1:
            return args[0]
        case "div", (a, b) if b is ONE:
            return a
        case "integer", (x,) if numerals:
            return truth(x.value.denominator == 1)
        case _, (a, b) if op in SIGNS and (numerals or a is b):
            return truth(compare(a, b) in SIGNS[op])
    term = Term(op, args)
    if numerals and (op in ("pow", "min", "max") or term.operator.real):
        with suppress(ArithmeticError):
            value = operate(op, list(args))
            return value if value.op == "num" else term
    return term


def numbers_in(value: Term) -> list[Term]:
    if value.op == "vector":
        return [number for part in value.args for number in numbers_in(part)]
    return list(value.args[2:]) if value.op == "matrix" else [value]


def entrywise(join: Callable[..., Term], *values: Term) -> Term:
    """The value whose numbers are made from those at the same place in several values of one form."""
    first = values[0]
    if len({(v.op, v.sort, len(v.args)) if v.op in ("matrix", "vector") else None for v in values}) > 1:
        raise Unsupported
    if first.op not in ("matrix", "vector"):
        return join(*values)
    sizes = first.args[:2] if first.op == "matrix" else ()
    places = zip(*(value.args[len(sizes) :] for value in values), strict=True)
    return first.rebuild(*sizes, *(entrywise(join, *place) for place in places))


def same(a: Term, b: Term) -> Term:
    """The formula which says that two values are equal."""
    xs, ys = numbers_in(a), numbers_in(b)
    if len(xs) != len(ys):
        raise Unsupported
    return joined("and", (folded("eq", x, y) for x, y in zip(xs, ys, strict=True)))


def by_cases(cases: Sequence[tuple[Term, Term]]) -> Term:
    """The first value whose test holds."""
    live = [(value, test) for value, test in cases if test is not FALSE]
    if not live:
        raise Unsupported
    values, tests = zip(*live, strict=True)
    end = tests.index(TRUE) + 1 if TRUE in tests else len(tests)

    def pick(*numbers: Term) -> Term:
        if tests[end - 1] is TRUE and len(set(numbers)) == 1:
            return numbers[0]
        return apply("piecewise", *(part for case in zip(numbers, tests[:end], strict=True) for part in case))

    return entrywise(pick, *values[:end])


def weighted(terms: Iterable[tuple[Term, Term]]) -> Term:
    """The sum of weights times numbers."""
    return folded("add", *(folded("mul", weight, x) for weight, x in terms))


def spectral(op: str, a: Term, given: list[Term]) -> Term:
    """One of the operators in SPECTRAL. It may add to `given` that a larger matrix is diagonal."""
    rows = rows_of(a)
    places = range(len(rows))
    if op in ("opnorm", "eigmax", "eigmin") and min(len(rows), len(rows[0])) > 2:
        given += [same(x, ZERO) for i, row in enumerate(rows) for j, x in enumerate(row) if i != j]
        diagonal = [row[k] for k, row in enumerate(rows[: len(rows[0])])]
        return (
            folded(op[3:], *diagonal)
            if op != "opnorm"
            else folded("max", *(apply("abs", x) for x in diagonal))
        )
    if op == "opnorm":
        lines: Sequence[Sequence[Term]] = min(rows, list(zip(*rows, strict=True)), key=len)
        return sqrt(_eigenvalue([[weighted(zip(u, v, strict=True)) for v in lines] for u in lines], 1))
    if op in ("eigmax", "eigmin"):
        return _eigenvalue(rows, 1 if op == "eigmax" else -1)
    if len(rows) > MAX_ORDER // 2:
        raise Unsupported

    def minor(kept_rows: Iterable[int], columns: Sequence[int]) -> Term:
        return determinant([[rows[i][j] for j in columns] for i in kept_rows])

    if op in ("psd", "pd"):
        symmetric = (same(rows[j][i], rows[i][j]) for i, j in combinations(places, 2))
        subsets = (chosen for size in places for chosen in combinations(places, size + 1))
        signs = (folded("ge" if op == "psd" else "gt", minor(s, s), ZERO) for s in subsets)
        return joined("and", (*symmetric, *signs))
    whole = determinant(rows)
    if op != "inverse":
        return whole if op == "det" else ne(whole, 0)
    without = [[k for k in places if k != i] for i in places]
    signed = [
        [folded("mul", lift((-1) ** (i + j)), minor(without[j], without[i])) for j in places] for i in places
    ]
    return matrix([[cofactor / whole for cofactor in row] for row in signed])


def _eigenvalue(rows: Rows, side: int) -> Term:
    """The largest or the least, of a symmetric matrix with one or two rows."""
    if len(rows) == 1:
        return rows[0][0]
    (a, b), (below, c) = rows
    value = (a + c + side * sqrt((a - c) ** 2 + 4 * b**2)) / 2
    return by_cases([(value, same(b, below))])
