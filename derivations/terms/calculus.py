"""Derivatives, and the conditions under which they are derivatives."""

from collections.abc import Callable

from derivations.terms.arrays import array, inner, matmul, plus, scale
from derivations.terms.binders import body_at, function, range_at
from derivations.terms.build import (
    FALSE,
    ONE,
    ZERO,
    all_of,
    any_of,
    apply,
    fresh,
    log,
    ne,
    product,
    total,
)  # fmt: skip
from derivations.terms.operators.analysis import slope
from derivations.terms.tree import Term

_ARITHMETIC = ("var", "rvar", "add", "mul", "neg", "div", "pow")
#: Linear in each argument that varies, so the product rule holds.
_MULTILINEAR = ("scale", "matmul", "hadamard", "inner", "transpose", "trace", "diag")


class NotDifferentiable(ValueError):
    """The variable occurs under an operator that has no derivative rule."""


def derivative(term: Term, x: Term) -> Term:
    """The derivative in x of an elementary function, valid at the points that meet `smooth(term, x)`."""
    for part in term.walk():
        real = part.operator.real
        if x in part.free and part.op not in _ARITHMETIC and not (real and real.derivative):
            raise NotDifferentiable(f"{part.op} has no derivative")
    return differential(term, x, ONE, any_base=False)[0]


def differential(term: Term, x: Term, step: Term, *, any_base: bool = True) -> tuple[Term, list[Term]]:
    """The derivative of a number or an array along a step of x, by the chain rule; and conditions for it.

    x is a variable and the step a number, or x is `array(variable, ...)` and the step an array of its shape.
    Where the conditions hold, the term is differentiable in x in Fréchet's sense. With `any_base`, the base
    of a power whose exponent is a fixed integer need not be positive.
    """
    name, needed = x.args[0] if x.op == "array" else x, list[Term]()

    def d(part: Term) -> Term:
        if part is x:
            return step
        if name not in part.free:
            return apply("zeros", *part.shape) if part.is_array else ZERO
        if part.is_array and any(name in size.free for size in part.shape):
            raise NotDifferentiable("the size of an array has no derivative")
        if part.op in ("sum", "sums"):
            index = fresh(part.args[0].name, part, x, step)
            where = range_at(part, index)
            if name in where.free:
                raise NotDifferentiable("the range of a sum has no derivative")
            each, conditions = differential(body_at(part, index), x, step)
            needed.extend(apply("forall", index, where, condition) for condition in conditions)
            return apply(part.op, index, where, each)
        varying = [k for k, arg in enumerate(part.args) if name in arg.free]
        if any_base and part.op == "pow" and varying == [0] and part.args[1].op != "num":
            u, n = part.args
            needed.append(any_of((u > 0, all_of((apply("integer", n), any_of((n >= 1, ne(u, 0))))))))
            return n * u ** (n - 1) * d(u)
        result, conditions = _chain_rule(part, varying, d)
        needed.extend(conditions)
        return result

    return d(term), list(dict.fromkeys(needed))


def _chain_rule(term: Term, varying: list[int], d: Callable[[Term], Term]) -> tuple[Term, list[Term]]:
    args, real = term.args, term.operator.real

    def varied(k: int) -> tuple[Term, ...]:
        return (*args[:k], d(args[k]), *args[k + 1 :])

    match term:
        case Term("add"):
            return total(map(d, args)), []
        case Term("plus"):
            return plus(*(d(args[k]) for k in varying)), []
        case Term("mul"):
            return total(product(varied(k)) for k in varying), []
        case Term(op) if op in _MULTILINEAR or (op == "at" and varying == [0]):
            return plus(*(term.rebuild(*varied(k)) for k in varying)), []
        case Term("neg", (u,)):
            return -d(u), []
        case Term("div", (u, v)):
            return (d(u) / v if varying == [0] else (d(u) - term * d(v)) / v), [ne(v, 0)]
        case Term("pow", (Term("norm" | "abs", (a,)), Term("num") as n)) if n.value == 2:
            return 2 * inner(a, d(a)), []
        case Term("pow", (u, Term("num") as n)):
            change, whole = d(u), n.value.denominator == 1
            conditions = [] if whole and n.value >= 0 else [ne(u, 0) if whole else u > 0]
            if n.value in (0, 1):
                return (change if n.value else ZERO), conditions
            return product((n, u if n.value == 2 else u ** (n.value - 1), change)), conditions
        case Term("pow", (u, v)):
            return term * d(v * log(u)), [u > 0]
        case Term("abs", (u,)):
            return apply("sign", u) * d(u), [ne(u, 0)]
        case Term(_, (u,)) if real and real.derivative:
            return product((real.derivative(u), d(u))), _own_smoothness(term)
        case Term("norm", (a,)):
            return inner(a, d(a)) / term, [term > 0]
        case Term("inverse", (a,)):
            return scale(-1, matmul(term, d(a), term)), [apply("invertible", a)]
        case Term("gradient", (f, point)) if varying == [1]:
            return matmul(apply("hessian", f, point), d(point)), [apply("twice_differentiable_at", f, point)]
        case Term("call" | "derivative" | "oriented") if len(varying) == 1 and args[varying[0]].is_object:
            (k,), variable = varying, fresh("u", term)
            u = array(variable, *args[k].shape) if args[k].is_array else variable
            outer = function(u, term.rebuild(*args[:k], u, *args[k + 1 :]))
            return inner(slope(outer, args[k]), d(args[k])), [apply("differentiable_at", outer, args[k])]
    raise NotDifferentiable(f"{term.op} has no derivative")


def _own_smoothness(term: Term) -> list[Term]:
    real, domain = term.operator.real, term.operator.domain
    conditions = (real.smooth if real else None) or domain
    return conditions(*term.args) if conditions else []


def smooth(term: Term, x: Term) -> list[Term]:
    """Formulas under which the term has derivatives of every order in x, near the point."""
    return list(dict.fromkeys(_regular(term, x, edges=False)))


def continuous(term: Term, x: Term) -> list[Term]:
    """Formulas that make the term continuous in x on any interval where they hold throughout."""
    return list(dict.fromkeys(_regular(term, x, edges=True)))


def _regular(term: Term, x: Term, *, edges: bool) -> list[Term]:
    if x not in term.free:
        return []
    inside = [condition for arg in term.args for condition in _regular(arg, x, edges=edges)]
    real, domain = term.operator.real, term.operator.domain
    match term:
        case Term("var" | "rvar" | "add" | "mul" | "neg"):
            return inside
        case Term("min" | "max") if edges:
            return inside
        case Term("div", (_, v)):
            return [*inside, ne(v, 0)]
        case Term("pow", (u, Term("num") as n)) if n.value.denominator == 1:
            return inside if n.value >= 0 else [*inside, ne(u, 0)]
        case Term("pow", (u, v)):
            return [*inside, any_of((u > 0, all_of((u >= 0, v > 0)))) if edges else u > 0]
        case _ if real and edges and (real.derivative or real.continuous):
            return [*inside, *(domain(*term.args) if domain else ())]
        case _ if real and real.derivative:
            return [*inside, *_own_smoothness(term)]
    return [FALSE]
