"""Vectors and matrices. Each operator is defined by its entries.

An array with m rows and n columns has a real number at each pair of integers i, j with 1 <= i <= m and
1 <= j <= n, and 0 everywhere else. Each array is a number as well, in the way that a sequence is; so an
array can be a variable's value, a function's argument or a member of a set. A shape is part of a term, and
two shapes are the same only if they are written alike.
"""

from collections.abc import Callable

from derivations.terms.arrays import array, at, inner, matmul, norm, transpose
from derivations.terms.binders import bind, body_at, index_limits, index_range, over, range_at
from derivations.terms.build import ONE, TRUE, ZERO, all_of, apply, eq, fresh, sqrt, total
from derivations.terms.operators.core import finite_range
from derivations.terms.sorts import FORMULA, NUMBER, Kind, Sort, SortError
from derivations.terms.tree import Operator, Term, define, lift


def shaped(rows: Term, columns: Term = ONE) -> Sort:
    return Sort(Kind.ARRAY, (rows, columns))


def alike(*arrays: Term) -> Sort:
    for other in arrays[1:]:
        if other.sort != arrays[0].sort:
            raise SortError(f"`{arrays[0]}` is {arrays[0].sort}, but `{other}` is {other.sort}")
    return arrays[0].sort


def square(a: Term) -> Sort:
    if a.shape[0] is not a.shape[1]:
        raise SortError(f"`{a}` is {a.sort}, but a square matrix is needed")
    return a.sort


def column(a: Term) -> Sort:
    if a.shape[1] is not ONE:
        raise SortError(f"`{a}` is {a.sort}, but a vector is needed")
    return a.sort


def giving(sort: Sort, check: Callable[..., Sort]) -> Callable[..., Sort]:
    """The rule of an operator that has one sort, once its arguments pass a check."""
    return lambda *args: check(*args) and sort


def _product_sort(a: Term, b: Term) -> Sort:
    if a.shape[1] is not b.shape[0]:
        raise SortError(f"`{a}` is {a.sort} and `{b}` is {b.sort}, so they cannot be multiplied")
    return shaped(a.shape[0], b.shape[1])


def _literal_sort(rows: Term, columns: Term, *entries: Term) -> Sort:
    whole = all(
        size.op == "num" and size.value.denominator == 1 and size.value > 0 for size in (rows, columns)
    )
    if not whole or rows.value * columns.value != len(entries):
        raise SortError(f"{len(entries)} entries do not fill {rows} rows and {columns} columns")
    return shaped(rows, columns)


def _stack_sort(index: Term, where: Term, body: Term) -> Sort:
    ends = index_limits(index, where)
    if ends is None or ends[0] is not ONE or ends[1].is_random:
        raise SortError("the rows of an array are numbered from 1 to a number that is not random")
    return shaped(ends[1], column(body) and body.shape[0] if body.is_array else ONE)


def _equal_sort(a: Term, b: Term) -> Sort:
    if a.is_array and b.is_array:
        alike(a, b)
    elif (number := b if a.is_array else a).op not in ("var", "rvar", "call", "entry", "choice", "value"):
        raise SortError(
            f"`{number}` is a number, but `{a if a.is_array else b}` is {(a if a.is_array else b).sort}"
        )
    return FORMULA


def inside(a: Term, i: Term, j: Term) -> Term:
    """That the array has an entry there."""
    pairs = ((k, size) for k, size in zip((i, j), a.shape, strict=True) if not k is size is ONE)
    return all_of(part for k, size in pairs for part in index_range(k, ONE, size).args)


def over_entries(op: str, a: Term, body: Callable[[Term, Term], Term], *others: Term) -> Term:
    """A binder over each index of an array. A single row or column needs none."""
    rows, columns = a.shape
    i = ONE if rows is ONE else fresh("i", a, *others)
    j = ONE if columns is ONE else fresh("j", a, *others)
    term = body(i, j)
    for index, size in ((j, columns), (i, rows)):
        term = term if index is ONE else over(op, index, 1, size, term)
    return term


def _entry(a: Term, i: Term, j: Term) -> Term | None:
    def within(value: Term) -> Term:
        where = inside(a, i, j)
        return value if where is TRUE else apply("piecewise", value, where, ZERO, TRUE)

    match a:
        case Term("plus", parts):
            return total(at(part, i, j) for part in parts)
        case Term("scale", (factor, b)):
            return apply("mul", factor, at(b, i, j))
        case Term("hadamard", (b, c)):
            return at(b, i, j) * at(c, i, j)
        case Term("transpose", (b,)):
            return at(b, j, i)
        case Term("matmul", (b, c)) if b.shape[1] is ONE:
            return at(b, i, ONE) * at(c, ONE, j)
        case Term("matmul", (b, c)):
            k = fresh("k", a, i, j)
            return over("sum", k, 1, b.shape[1], at(b, i, k) * at(c, k, j))
        case Term("sums"):
            k = fresh(a.args[0].name, a, i, j)
            return apply("sum", k, range_at(a, k), at(body_at(a, k), i, j))
        case Term("mean", (b,)) if not (i.is_random or j.is_random):
            return apply("E", at(b, i, j))
        case Term("array", (b, _, _)) if b.is_array:
            return within(at(b, i, j))
        case Term("zeros"):
            return ZERO
        case Term("ones"):
            return within(ONE)
        case Term("identity"):
            return within(apply("ind", eq(i, j)))
        case Term("diag", (x,)):
            return apply("ind", eq(i, j)) * at(x, i)
        case Term("stack", (_, _, body)):
            return within(at(body_at(a, i), j) if body.is_array else body_at(a, i))
        case Term("matrix", (_, columns, *entries)):
            places = (divmod(k, int(columns.value)) for k in range(len(entries)))
            cells = {(lift(r + 1), lift(c + 1)): e for (r, c), e in zip(places, entries, strict=True)}
            if i.op == j.op == "num":
                return cells.get((i, j), ZERO)
            cases = (part for (r, c), e in cells.items() for part in (e, all_of((eq(i, r), eq(j, c)))))
            return apply("piecewise", *cases, ZERO, TRUE)
    return None


def _entry_domain(a: Term, i: Term, j: Term) -> list[Term]:
    where = inside(a, i, j)
    return [] if where is TRUE else [c for c in where.args if c not in (apply("integer", ONE), ONE <= ONE)]


def _same_entries(a: Term, b: Term) -> Term | None:
    if not (a.is_array and b.is_array):
        return None
    return over_entries("forall", a, lambda i, j: eq(at(a, i, j), at(b, i, j)), b)


def _trace(a: Term) -> Term:
    return over("sum", i := fresh("i", a), 1, a.shape[0], at(a, i, i))


def _power_norm(a: Term, p: Term) -> Term:
    if p is ONE:
        return over_entries("sum", a, lambda i, j: apply("abs", at(a, i, j)))
    return over_entries("sum", a, lambda i, j: apply("abs", at(a, i, j)) ** p, p) ** (1 / p)


def _any_vector(a: Term) -> Term:
    return array(fresh("x", a), a.shape[1])


def _operator_norm(a: Term) -> Term:
    x = _any_vector(a)
    return bind("sup", x, norm(x) <= 1, norm(matmul(a, x)))


def _rayleigh(op: str) -> Callable[[Term], Term]:
    def extreme(a: Term) -> Term:
        x = _any_vector(a)
        return bind(op, x, eq(norm(x), 1), inner(x, matmul(a, x)))

    return extreme


def _symmetric(a: Term) -> list[Term]:
    return [eq(transpose(a), a)]


def _semidefinite(a: Term) -> Term:
    x = _any_vector(a)
    return all_of((*_symmetric(a), bind("forall", x, TRUE, inner(x, matmul(a, x)) >= 0)))


def _definite(a: Term) -> Term:
    x = _any_vector(a)
    return all_of((*_symmetric(a), bind("forall", x, norm(x) > 0, inner(x, matmul(a, x)) > 0)))


def _invertible(a: Term) -> Term:
    b, one = apply("inverse", a), apply("identity", a.shape[0])
    return all_of((eq(matmul(a, b), one), eq(matmul(b, a), one)))


def _norm_facts(term: Term, a: Term) -> list[Term]:
    return [term >= 0, eq(term**2, inner(a, a))]


define(
    # The array that a number stands for, cut or filled with zeros to this shape.
    Operator("array", "occ", lambda _, rows, columns: shaped(rows, columns)),
    # The numbers of rows and of columns, then the entries row by row.
    Operator("matrix", "cc*n", _literal_sort),
    # The vector with the body as entry i, or the matrix with the body as row i.
    Operator("stack", "vfo", _stack_sort, variant=lambda _, __, body: body.is_array),
    Operator("zeros", "cc", shaped),
    Operator("ones", "cc", shaped),
    Operator("identity", "c", lambda n: shaped(n, n)),
    Operator("diag", "a", lambda x: column(x) and shaped(x.shape[0], x.shape[0])),
    Operator("plus", "+a", alike),
    Operator("sums", "vfa", lambda _, __, body: body.sort, domain=finite_range),
    Operator("scale", "na", lambda _, a: a.sort),
    Operator("hadamard", "aa", alike),
    Operator("matmul", "aa", _product_sort),
    Operator("transpose", "a", lambda a: shaped(*reversed(a.shape))),
    # Where there is no inverse, this is the matrix of zeros.
    Operator("inverse", "a", square, domain=lambda a: [apply("invertible", a)]),
    Operator("at", "ann", domain=_entry_domain, definition=_entry),
    Operator(
        "inner",
        "aa",
        giving(NUMBER, alike),
        definition=lambda a, b: over_entries("sum", a, lambda i, j: at(a, i, j) * at(b, i, j), b),
        facts=lambda term, a, b: [term >= 0] if a is b else [],
    ),
    Operator("trace", "a", giving(NUMBER, square), definition=_trace),
    Operator("det", "a", giving(NUMBER, square)),
    # Euclidean for a vector, and Frobenius for a matrix.
    Operator("norm", "a", definition=lambda a: sqrt(inner(a, a)), facts=_norm_facts),
    Operator(
        "pnorm", "an", lambda a, _: column(a) and NUMBER, domain=lambda _, p: [p > 0], definition=_power_norm
    ),
    Operator(
        "maxnorm",
        "a",
        giving(NUMBER, column),
        definition=lambda a: over_entries("sup", a, lambda i, j: apply("abs", at(a, i, j))),
    ),
    Operator("opnorm", "a", definition=_operator_norm, facts=lambda term, _: [term >= 0]),
    # The largest and the least eigenvalue of a symmetric matrix.
    Operator("eigmax", "a", giving(NUMBER, square), domain=_symmetric, definition=_rayleigh("sup")),
    Operator("eigmin", "a", giving(NUMBER, square), domain=_symmetric, definition=_rayleigh("inf")),
    Operator("equal", "oo", _equal_sort, definition=_same_entries),
    # Symmetric, and positive semidefinite or definite.
    Operator("psd", "a", giving(FORMULA, square), definition=_semidefinite),
    Operator("pd", "a", giving(FORMULA, square), definition=_definite),
    Operator("invertible", "a", giving(FORMULA, square), definition=_invertible),
)
