"""Ranges of random quantities, read off the hypotheses."""

from functools import lru_cache

from derivations.kernel.algebra import algebra
from derivations.kernel.bounds import bounds
from derivations.kernel.context import follows
from derivations.search.expectation.moments import unique
from derivations.terms import ONE, ZERO, Term, apply, exp, lift, log, product, total


def absolute(term: Term) -> Term:
    if term.op == "num":
        return lift(abs(term.value))
    return term if term.op in ("abs", "exp") else apply("abs", term)


@lru_cache(maxsize=2048)
def ends(hypotheses: tuple[Term, ...], quantity: Term, side: int) -> tuple[Term, ...]:
    """Values that are not random and that bound the quantity from below (side = -1) or from above."""
    stated = [b.value for b in bounds(hypotheses, quantity) if b.side == side and not b.value.is_random]
    if stated:
        return tuple(stated)
    guesses = []
    for part in (part for h in hypotheses if h.is_random for part in h.walk()):
        if part.op in ("lt", "le", "gt", "ge", "eq") and not part.free.isdisjoint(quantity.free):
            constants = [arg for arg in part.args if not arg.is_random]
            centres = [t for t in part.walk() if t.op == "add" and quantity in t.args and len(t.args) == 2]
            shifts = [ZERO, *(arg for t in centres for arg in t.args if not arg.is_random)]
            guesses += [sign * c - shift for c in constants for shift in shifts for sign in (side, -side)]
    found: list[Term] = []
    for guess in unique([*map(algebra(hypotheses).simplify, guesses), ZERO, lift(side)]):
        if follows(hypotheses, quantity <= guess if side > 0 else quantity >= guess):
            found = [v for v in found if not follows(hypotheses, side * guess <= side * v)]
            if not any(follows(hypotheses, side * v <= side * guess) for v in found):
                found.append(guess)
    return tuple(found)


def magnitude(hypotheses: tuple[Term, ...], quantity: Term) -> Term | None:
    """A likely bound on the quantity's absolute value that is not random."""
    if not quantity.is_random:
        return absolute(quantity)
    if quantity.op in ("ind", "sign", "tanh", "atan"):
        return lift(2) if quantity.op == "atan" else ONE
    sizes = [] if quantity.op == "call" else [magnitude(hypotheses, arg) for arg in _numbers(quantity)]
    known = [size for size in sizes if size is not None]
    if known and len(known) == len(sizes) and (built := _built(hypotheses, quantity, known)) is not None:
        return built
    if quantity.op in ("mul", "neg", "pow") or (quantity.op == "add" and not bounds(hypotheses, quantity)):
        return None
    if not any(h.is_random for h in hypotheses) and quantity.op not in ("min", "max", "div", "exp"):
        return None
    low, high = ends(hypotheses, quantity, -1), ends(hypotheses, quantity, 1)
    if not (low and high):
        return None
    if low[0].op == high[0].op == "num":
        return lift(max(abs(low[0].value), abs(high[0].value)))
    return total(unique((absolute(low[0]), absolute(high[0]))))


def _numbers(term: Term) -> list[Term]:
    return [arg for arg in term.args if arg.is_number]


def _built(hypotheses: tuple[Term, ...], quantity: Term, sizes: list[Term]) -> Term | None:
    """The bound that follows from bounds on the arguments."""
    match quantity:
        case Term("add" | "neg" | "abs" | "min" | "max" | "piecewise"):
            return total(sizes)
        case Term("mul"):
            return product(sizes)
        case Term("pow", (_, Term("num") as n)) if n.value > 0:
            return sizes[0] ** n if n.value.denominator == 1 else (1 + sizes[0]) ** (int(n.value) + 1)
        case Term("sqrt"):
            return 1 + sizes[0]
        case Term("exp"):
            return exp(sizes[0])
        case Term("div", (_, below)) if not below.is_random:
            return sizes[0] / sizes[1]
        case Term("div", (_, u)) | Term("log", (u,)):
            for low in ends(hypotheses, u, -1):
                if follows(hypotheses, low > 0):
                    return sizes[0] / low if quantity.op == "div" else sizes[0] + absolute(log(low))
    return None
