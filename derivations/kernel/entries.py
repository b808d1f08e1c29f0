"""Arrays and ranges whose sizes are numerals, written out in numbers. The value stays the same everywhere."""

from contextlib import suppress
from functools import lru_cache
from itertools import product as tuples

from derivations.kernel import constants
from derivations.kernel.goals import Goal
from derivations.kernel.intervals import SIGNS, constant_truth
from derivations.kernel.meanings import rewritten
from derivations.terms import (
    COMPARISONS,
    FALSE,
    TRUE,
    ZERO,
    NotDifferentiable,
    Term,
    all_of,
    any_of,
    apply,
    conjuncts,
    continuous,
    derivative,
    fresh,
    implies,
    lift,
    product,
    smooth,
    substitute,
    total,
)
from derivations.terms.arrays import at
from derivations.terms.binders import body_at, bound_shape, index_limits, is_indexed, limits, range_at
from derivations.terms.sorts import Shape

#: The most entries of an array, and the most members of a range, that are written out.
MAX_PARTS = 100
#: The definitions of these are no nearer to arithmetic.
_KEPT = ("continuous", "closed_set", "series", "projection", "card", "opnorm", "eigmax", "eigmin")
#: How often each of these differentiates.
_ORDERS = {"derivative": 1, "gradient": 1, "differentiable_at": 1, "hessian": 2, "twice_differentiable_at": 2}


def entries(goal: Goal, formulas: tuple[Term, ...]) -> list[Goal]:
    """Write out the claim or some hypotheses, as far as their sizes are numerals."""
    return rewritten(goal, {formula: written_out(formula) for formula in formulas})


@lru_cache(maxsize=20_000)
def written_out(term: Term) -> Term:
    if term.op == "pow" and term.args[0].op == "norm" and term.args[1] is lift(2):
        return written_out(apply("inner", *term.args[0].args * 2))
    term = _binder(term) if term.operator.binds else term.rebuild(*map(written_out, term.args))
    operator = term.operator
    if term.op in _ORDERS:
        return _differentiated(term)
    if term.op == "independent_family" and is_indexed(f := term.args[0]) and (ks := _integers(*limits(f))):
        return written_out(apply("independent", *(body_at(f, lift(k)) for k in ks)))
    if term.op in ("continuous", "closed_set") and _is_so_on_its_face(term):
        return TRUE
    if term.is_array and term.op != "matrix" and (places := _places(term.shape)):
        cells = [meaning for place in places if (meaning := _meaning(at(term, *place))) is not None]
        return apply("matrix", *term.shape, *map(written_out, cells)) if cells else _folded(term)
    opaque = operator.real or operator.averages or operator.locally or term.op in _KEPT
    return _folded(term) if opaque or (meaning := _meaning(term)) is None else written_out(meaning)


def _meaning(term: Term) -> Term | None:
    return term.operator.definition(*term.args) if term.operator.definition else None


def _integers(first: Term, last: Term) -> range | None:
    ends = [end.value for end in map(written_out, (first, last)) if end.op == "num"]
    short = len(ends) == 2 and all(end.denominator == 1 for end in ends) and ends[1] - ends[0] < MAX_PARTS
    return range(int(ends[0]), int(ends[1]) + 1) if short else None


def _places(shape: Shape) -> list[tuple[int, ...]]:
    """The indices of an array, row by row; none unless there are a few."""
    found = list(tuples(*((size.op == "num" and _integers(lift(1), size)) or () for size in shape)))
    return found if len(found) <= MAX_PARTS else []


def _generic(shape: Shape | None, *others: Term) -> tuple[Term, list[Term]] | None:
    """A number, or any array of a shape, made of fresh variables; and those."""
    names: list[Term] = []
    for _ in [()] if shape is None else _places(shape):
        names.append(fresh("u", *others, *names))
    return (names[0] if shape is None else apply("matrix", *shape, *names), names) if names else None


def _binder(term: Term) -> Term:
    (bound, where, body), op = term.args, term.op
    if (shape := bound_shape(bound, where)) is not None:
        if op == "setof" and body is apply("array", bound, *shape):
            return term.rebuild(bound, where, bound)
        if op not in ("forall", "exists") or (generic := _generic(shape, term)) is None:
            return term
        value, names = generic
        where, body = written_out(range_at(term, value)), written_out(body_at(term, value))
        for name in reversed(names):
            where, body = TRUE, apply(op, name, where, body)
        return body
    parts = conjuncts(where)
    ends = index_limits(bound, all_of(parts[:3]))
    if ends and (ks := _integers(*ends)) is not None:
        each = [[substitute(part, {bound: lift(k)}) for part in (all_of(parts[3:]), body)] for k in ks]
        match op:
            case "forall":
                return written_out(all_of(implies(*pair) for pair in each))
            case "exists":
                return written_out(any_of(map(all_of, each)))
            case "sum" | "prod":
                join, neutral = (total, 0) if op == "sum" else (product, 1)
                return written_out(join(apply("piecewise", x, test, neutral, TRUE) for test, x in each))
            case "sup" | "inf" if each and not parts[3:]:
                return written_out(apply("max" if op == "sup" else "min", *(x for _, x in each)))
    return term.rebuild(bound, written_out(where), written_out(body))


def _folded(term: Term) -> Term:
    """The term, with the arithmetic of numerals and the logic of `true` and `false` done."""
    match term:
        case Term("and" | "or" as op, parts):
            decisive, join = (FALSE, all_of) if op == "and" else (TRUE, any_of)
            return decisive if decisive in parts else join(parts)
        case Term("not", (Term("true" | "false") as inner,)):
            return FALSE if inner is TRUE else TRUE
        case Term("forall", (_, _, Term("true"))):
            return TRUE
        case Term("piecewise", (value, Term("true" | "false") as test, *rest)):
            return value if test is TRUE else _folded(apply("piecewise", *rest)) if rest else ZERO
        case Term("integer", (Term("num") as n,)):
            return TRUE if constants.is_integer(n) else FALSE
        case Term(op, (Term("num") as a, Term("num") as b)) if op in COMPARISONS:
            return TRUE if constants.compare(a, b) in SIGNS[op] else FALSE
        case Term(op) if op in COMPARISONS and not term.free and (truth := constant_truth(term)) is not None:
            return TRUE if truth else FALSE
        case Term("add" | "mul" | "pow" as op, args) if all(arg.op == "num" for arg in args):
            with suppress(ArithmeticError):
                return constants.operate(op, list(args))
        case Term("inverse", (Term("matrix", args) as a,)) if all(arg.op == "num" for arg in args):
            with suppress(ArithmeticError):
                return constants.inverse(constants.rows_of(a))
    return term


def _differentiated(term: Term) -> Term:
    """An elementary function has derivatives of every order where each of its parts has."""
    f, point = term.args
    if (generic := _generic(f.sort.shape, term)) is None:
        return term
    value, names = generic
    partials = [written_out(body_at(f, value))]
    needed = all_of(condition for name in names for condition in smooth(partials[0], name))
    try:
        for _ in range(_ORDERS[term.op]):
            partials = [derivative(partial, name) for partial in partials for name in names]
    except NotDifferentiable:
        return term
    needed = TRUE if constant_truth(needed) else needed
    there = [at(point, *place) for place in _places(point.shape)] if point.is_array else [point]
    needed, *partials = (
        written_out(substitute(part, dict(zip(names, there, strict=True)))) for part in (needed, *partials)
    )
    if term.is_formula:
        return _folded(apply("or", needed, term))
    unknown = [at(term, *place) for place in _places(term.shape)] if term.is_array else [term]
    if len(unknown) != len(partials):
        return term
    cells = [_folded(apply("piecewise", a, needed, b, TRUE)) for a, b in zip(partials, unknown, strict=True)]
    return apply("matrix", *term.shape, *cells) if term.is_array else cells[0]


def _is_so_on_its_face(term: Term) -> bool:
    """A function made of continuous ones is continuous; a set that those bound, ends included, is closed."""
    subject, is_set = term.args[0], term.op == "closed_set"
    if (generic := _generic((term.args[1], lift(1)) if is_set else subject.sort.shape, term)) is None:
        return False
    value, names = generic

    def closed(part: Term) -> bool:
        if part.op in ("true", "false", "and", "or", "le", "ge", "eq", "matrix"):
            return all(map(closed, part.args))
        needed = all_of(condition for name in names for condition in continuous(part, name))
        return part.is_number and bool(constant_truth(needed))

    return closed(written_out(apply("member", value, subject) if is_set else body_at(subject, value)))
