"""Slopes and inverses, to propose tangents with. Nothing here has to be right: the kernel checks."""

from collections.abc import Iterable
from dataclasses import dataclass

from derivations.search.expectation.moments import outside
from derivations.terms import (
    ZERO,
    NotDifferentiable,
    Term,
    all_of,
    apply,
    derivative,
    exp,
    fresh,
    log,
    product,
    sqrt,
    substitute,
    total,
)

_KINKED = ("abs", "min", "max", "ind", "sign", "piecewise")


def slope(term: Term, x: Term) -> Term:
    """The derivative in x; at a kink, a value between the slopes on its two sides."""
    kink = next((part for part in term.walk() if part.op in _KINKED and x in part.free), None)
    if kink is None:
        try:
            return derivative(term, x)
        except NotDifferentiable:
            return ZERO
    name = fresh("kink", term)
    smooth = substitute(term, {kink: name})
    inner = _kink_slope(kink, x)
    through = ZERO if inner is ZERO else product((slope(smooth, name), inner))
    return substitute(total((slope(smooth, x), through)), {name: kink})


def _kink_slope(kink: Term, x: Term) -> Term:
    match kink:
        case Term("abs", (u,)):
            return product((apply("sign", u), slope(u, x)))
        case Term("min" | "max" as op, args):
            better = "lt" if op == "min" else "gt"
            beats = [
                all_of(
                    apply(better if j < k else better[0] + "e", a, b) for j, b in enumerate(args) if j != k
                )
                for k, a in enumerate(args)
            ]
            varying = ((a, test) for a, test in zip(args, beats, strict=True) if x in a.free)
            return total(product((apply("ind", test), slope(a, x))) for a, test in varying)
        case Term("piecewise", args):
            return kink.rebuild(*(arg if arg.is_formula else slope(arg, x) for arg in args))
    return ZERO


def gradient(term: Term, parts: Iterable[Term]) -> dict[Term, Term]:
    """The slope in each of the parts, taking them as independent variables."""
    names: dict[Term, Term] = {}
    for part in parts:
        names[part] = fresh("part", term, *names.values())
    abstract, back = outside(term, names), {name: part for part, name in names.items()}
    return {part: substitute(slope(abstract, name), back) for part, name in names.items()}


@dataclass(frozen=True)
class Curve:
    """A quantity as a function of one of its parts."""

    quantity: Term
    argument: Term

    def __call__(self, value: Term) -> Term:
        return outside(self.quantity, {self.argument: value})

    @property
    def derived(self) -> "Curve":
        return Curve(gradient(self.quantity, [self.argument])[self.argument], self.argument)


def isolate(side: Term, other: Term, part: Term) -> Term | None:
    """A value of the part that makes the side equal to the other, if the part occurs there only once."""
    mark = fresh("part", side, other)
    side = outside(side, {part: mark})
    while side is not mark:
        places = [k for k, arg in enumerate(side.args) if mark in arg.free]
        if len(places) != 1 or (undone := _undo(side, places[0], other)) is None:
            return None
        side, other = side.args[places[0]], undone
    return other if outside(other, {part: mark}) is other else None


def _undo(term: Term, k: int, value: Term) -> Term | None:
    """The k-th argument of a term that has this value."""
    rest = (*term.args[:k], *term.args[k + 1 :])
    match term.op:
        case "add":
            return total((value, *(arg.args[0] if arg.op == "neg" else -arg for arg in rest)))
        case "mul":
            return value / product(rest)
        case "div":
            return product((value, rest[0])) if k == 0 else rest[0] / value
        case "neg":
            return -value
        case "abs":
            return value
        case "sqrt":
            return value**2
        case "exp":
            return log(value)
        case "log":
            return exp(value)
        case "log2":
            return exp(value * log(2))
        case "pow" if k == 0:
            return sqrt(value) if rest[0].data == 2 else value ** (1 / rest[0])
    return None
