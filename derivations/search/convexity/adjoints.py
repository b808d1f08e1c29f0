"""Reading a gradient or a Hessian off a derivative along a step. The kernel checks what is proposed here."""

from derivations.terms import (
    ONE,
    ZERO,
    NotDifferentiable,
    Term,
    apply,
    eq,
    fresh,
    lift,
    over,
    product,
    substitute,
)
from derivations.terms.arrays import at, inner, matmul, plus, scale, transpose
from derivations.terms.binders import body_at, index_limits, range_at


def _has(term: Term, step: Term) -> bool:
    return step.args[0] in term.free


def _joined(parts: list[Term], step: Term) -> Term:
    return plus(*parts) if parts else apply("zeros", *step.shape)


def _times(weight: Term, a: Term) -> Term:
    return a if weight is ONE else scale(weight, a)


def adjoint(term: Term, step: Term, weight: Term = ONE) -> Term:
    """The array whose inner product with the step is that of the weight with a term linear in the step."""

    def back(part: Term, by: Term) -> Term:
        return adjoint(part, step, by)

    if term is step:
        return weight
    if not _has(term, step):
        return _joined([], step)
    match term:
        case Term("add" | "plus", parts):
            return _joined([back(part, weight) for part in parts if _has(part, step)], step)
        case Term("neg", (a,)):
            return back(a, -weight)
        case Term("mul", parts):
            (varying,) = (part for part in parts if _has(part, step))
            return back(varying, product((weight, *(part for part in parts if part is not varying))))
        case Term("div", (a, b)):
            return back(a, weight / b)
        case Term("sum" | "sums"):
            return _of_sum(term, step, weight)
        case Term("inner", (a, b)):
            return back(a, _times(weight, b)) if _has(a, step) else back(b, _times(weight, a))
        case Term("trace", (a,)):
            return back(a, _times(weight, apply("identity", a.shape[0])))
        case Term("at", (a, i, j)):
            return back(a, _times(weight, _unit(a, i, j)))
        case Term("scale", (c, a)):
            return back(c, inner(weight, a)) if _has(c, step) else back(a, scale(c, weight))
        case Term("matmul", (a, b)):
            return (
                back(a, matmul(weight, transpose(b)))
                if _has(a, step)
                else back(b, matmul(transpose(a), weight))
            )
        case Term("transpose", (a,)):
            return back(a, transpose(weight))
        case Term("hadamard", (a, b)):
            varying, other = (a, b) if _has(a, step) else (b, a)
            return back(varying, apply("hadamard", other, weight))
    raise NotDifferentiable(f"{term.op} has no adjoint")


def _unit(a: Term, i: Term, j: Term) -> Term:
    """The array of this shape that is 1 at one place."""
    if (*a.shape, i, j) == (ONE,) * 4:
        return apply("identity", ONE)
    if all(size.op == "num" for size in (*a.shape, i, j)):
        rows, columns = (range(1, int(size.value) + 1) for size in a.shape)
        entries = (lift(int(r == i.value and c == j.value)) for r in rows for c in columns)
        return apply("matrix", *a.shape, *entries)
    k = fresh("k", a, i, j)
    down, across = (
        over("stack", k, 1, size, apply("ind", eq(k, place)))
        for size, place in zip(a.shape, (i, j), strict=True)
    )
    return down if a.shape[1] is ONE else matmul(down, transpose(across))


def _of_sum(term: Term, step: Term, weight: Term) -> Term:
    """A sum over all the entries of vectors gives a vector by its entries."""
    index = fresh(term.args[0].name, term, step, weight)
    body, ends = body_at(term, index), index_limits(*term.args[:2])
    entries = [part for part in body.walk() if part.op == "at" and _has(part, step)]
    plain = all(
        part.args[1:] == (index, ONE)
        and index not in part.args[0].free
        and ends == (ONE, part.args[0].shape[0])
        for part in entries
    )
    none = dict.fromkeys(entries, ZERO)
    if term.op == "sum" and ends and plain and not _has(substitute(body, none), step):
        columns = (over("stack", index, *ends, _coefficient(body, part)) for part in entries)
        return _joined(
            [adjoint(e.args[0], step, _times(weight, c)) for e, c in zip(entries, columns, strict=True)], step
        )
    if term.op == "sum":
        return _times(weight, apply("sums", index, range_at(term, index), adjoint(body, step)))
    return apply("sums", index, range_at(term, index), adjoint(body, step, weight))


def _coefficient(term: Term, part: Term) -> Term:
    """The factor of one part in a number that is linear in it."""
    if term is part:
        return ONE
    varying = [arg for arg in term.args if part in arg.walk()]
    if term.op == "add":
        return plus(*(_coefficient(arg, part) for arg in varying))
    if term.op == "mul":
        return product(_coefficient(arg, part) if arg in varying else arg for arg in term.args)
    return term.rebuild(*(_coefficient(arg, part) if arg in varying else arg for arg in term.args))


def matrix_of(vector: Term, step: Term) -> Term:
    """The matrix whose product with the step is a vector that is linear in the step."""
    if vector is step:
        return apply("identity", step.shape[0])
    if not _has(vector, step):
        return apply("zeros", vector.shape[0], step.shape[0])
    match vector:
        case Term("plus", parts):
            return plus(*(matrix_of(part, step) for part in parts if _has(part, step)))
        case Term("scale", (c, a)):
            return matmul(a, transpose(adjoint(c, step))) if _has(c, step) else scale(c, matrix_of(a, step))
        case Term("matmul", (a, b)) if not _has(a, step):
            return matmul(a, matrix_of(b, step))
        case Term("sums", (index, where, body)):
            return apply("sums", index, where, matrix_of(body, step))
        case Term("stack", (index, where, body)):
            entry = at(step, index)
            if not _has(substitute(body, {entry: ZERO}), step):
                return apply("diag", vector.rebuild(index, where, _coefficient(body, entry)))
            return vector.rebuild(index, where, adjoint(body, step))
    raise NotDifferentiable(f"{vector.op} has no matrix")
