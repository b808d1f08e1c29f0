"""Derivatives, and the conditions under which they are derivatives."""

from derivations.terms.build import FALSE, ONE, ZERO, all_of, any_of, apply, log, ne, product, total
from derivations.terms.tree import Term, lift

_SMOOTH_EVERYWHERE = ("var", "rvar", "add", "mul", "neg", "exp", "cosh", "sinh", "tanh", "atan")
_KINKED = ("abs", "min", "max")


class NotDifferentiable(ValueError):
    """The variable occurs under an operator that has no derivative rule."""


def derivative(term: Term, x: Term) -> Term:
    """The derivative in x, valid at the points that meet `smooth(term, x)`."""
    if x not in term.free:
        return ZERO
    match term:
        case Term("var" | "rvar"):
            return ONE
        case Term("add", parts):
            return total(derivative(part, x) for part in parts)
        case Term("mul", parts):
            varying = (k for k, part in enumerate(parts) if x in part.free)
            return total(product((*parts[:k], derivative(parts[k], x), *parts[k + 1 :])) for k in varying)
        case Term("neg", (u,)):
            return -derivative(u, x)
        case Term("div", (u, v)):
            if x not in v.free:
                return derivative(u, x) / v
            return (derivative(u, x) - term * derivative(v, x)) / v
        case Term("pow", (u, Term("num") as n)):
            if n.value in (0, 1):
                return derivative(u, x) if n.value else ZERO
            return product((n, u if n.value == 2 else u ** (n.value - 1), derivative(u, x)))
        case Term("pow", (u, v)):
            return term * derivative(v * log(u), x)
    return product((_outer_derivative(term), derivative(term.args[0], x)))


def _outer_derivative(term: Term) -> Term:
    u = term.args[0]
    match term.op:
        case "exp":
            return term
        case "log":
            return 1 / u
        case "log2":
            return 1 / (u * log(2))
        case "sqrt":
            return 1 / (lift(2) * term)
        case "cosh":
            return apply("sinh", u)
        case "sinh":
            return apply("cosh", u)
        case "tanh":
            return 1 - term**2
        case "atan":
            return 1 / (1 + u**2)
    raise NotDifferentiable(f"{term.op} has no derivative")


def smooth(term: Term, x: Term) -> list[Term]:
    """Formulas under which the term has derivatives of every order in x, near the point."""
    return list(dict.fromkeys(_regular(term, x, edges=False)))


def continuous(term: Term, x: Term) -> list[Term]:
    """Formulas that make the term continuous in x on any interval where they hold throughout."""
    return list(dict.fromkeys(_regular(term, x, edges=True)))


def _regular(term: Term, x: Term, *, edges: bool) -> list[Term]:
    if x not in term.free:
        return []
    inner = [condition for arg in term.args for condition in _regular(arg, x, edges=edges)]
    match term:
        case Term(op) if op in _SMOOTH_EVERYWHERE or (edges and op in _KINKED):
            return inner
        case Term("div", (_, v)):
            return [*inner, ne(v, 0)]
        case Term("log" | "log2", (u,)):
            return [*inner, u > 0]
        case Term("sqrt", (u,)):
            return [*inner, u >= 0 if edges else u > 0]
        case Term("pow", (u, Term("num") as n)) if n.value.denominator == 1:
            return inner if n.value >= 0 else [*inner, ne(u, 0)]
        case Term("pow", (u, v)):
            return [*inner, any_of((u > 0, all_of((u >= 0, v > 0)))) if edges else u > 0]
    return [FALSE]
