"""Terms as a person would write them. A normal form is shown only if the kernel's algebra finds it equal."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction

from derivations.kernel import Goal
from derivations.kernel.algebra import algebra
from derivations.kernel.context import opaque_parts
from derivations.kernel.polynomials import TooLarge
from derivations.search.scalar.forms import factored, present
from derivations.terms import COMPARISONS, ONE, TRUE, ZERO, Term, apply, exp, lift, product, total
from derivations.terms.numerals import decimal

_MIRROR = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
#: How much longer than the shortest form one may be that shows its sign, or that the proof goes on with.
_FAVOUR = 1.6


def are_equal(goal: Goal, a: Term, b: Term) -> bool:
    try:
        return algebra(goal.hypotheses).equal(a, b)
    except TooLarge:
        return False


def is_positive(goal: Goal, term: Term) -> bool:
    try:
        return algebra(goal.hypotheses).is_positive(term, strict=True)
    except TooLarge:
        return False


def simplest(goal: Goal, term: Term, *favoured: Term) -> Term:
    """The best form of the term under the goal's hypotheses."""
    ring, forms, favourites = algebra(goal.hypotheses), [term], list(favoured)
    with suppress(TooLarge):
        ratio = ring.cancelled(ring.normal(term))
        number, factors = ring.factors(ratio)
        forms += [present(ring, ratio), ring.term(ratio)]
        revealing = len(factors) > 1 and not any(f.op == "add" and opaque_parts(f) for f in factors)
        (favourites if revealing else forms).append(factored(ring, number, factors))
    ranked = [(form.size / _FAVOUR, form) for form in map(neat, favourites)]
    ranked += [(form.size, form) for form in map(neat, forms)]
    return next((f for _, f in sorted(ranked, key=lambda pair: pair[0]) if are_equal(goal, f, term)), term)


def neat(term: Term) -> Term:
    """Without the zeros, ones, double signs and stacked fractions that a mechanical step leaves."""
    if not term.args:
        return term
    if term.op in ("mul", "div"):
        return times(
            term.rebuild(*(-neat(arg.args[0]) if arg.op == "neg" else neat(arg) for arg in term.args))
        )
    args = [neat(arg) for arg in term.args]
    match term.op:
        case "neg":
            return minus(args[0])
        case "add":
            return _sum([part for arg in args for part in (arg.args if arg.op == "add" else (arg,))])
    return term.rebuild(*args)


def _is_negative(term: Term) -> bool:
    if term.op in ("mul", "div"):
        return _is_negative(term.args[0])
    return term.op == "neg" or (term.op == "num" and term.value < 0)


def _sum(parts: list[Term]) -> Term:
    kept = [part for part in parts if part is not ZERO]
    if sum(part.op == "num" for part in kept) > 1:
        number = lift(sum(part.value for part in kept if part.op == "num"))
        return _sum([number, *(part for part in kept if part.op != "num")])
    if len(kept) == 2 and _is_negative(kept[0]) and not _is_negative(kept[1]):
        kept.reverse()
    first = [minus(part.args[0]) if part.op == "neg" else part for part in kept[:1]]
    if first and first[0].op == "add":
        first = kept[:1]
    return total((*first, *(-minus(part) if _is_negative(part) else part for part in kept[1:])))


def minus(term: Term) -> Term:
    """The sign goes on the first factor, where it needs no brackets."""
    if term.op == "add":
        return _sum([minus(part) for part in term.args])
    if term.op in ("mul", "div"):
        head = term.args[0]
        return term.rebuild(-head if head.op == "add" else minus(head), *term.args[1:])
    return term.args[0] if term.op == "neg" else -term


def times(*factors: Term) -> Term:
    """The product as one fraction, with its sign and its number in front and like factors together."""
    number, powers = Fraction(1), Counter[Term]()
    pending = [(factor, 1) for factor in reversed(factors)]
    while pending:
        factor, power = pending.pop()
        if factor.op == "num" and (factor.value or power > 0):
            number *= factor.value**power
        elif factor.op in ("mul", "neg"):
            number *= -1 if factor.op == "neg" else 1
            pending += [(part, power) for part in reversed(factor.args)]
        elif factor.op == "div":
            pending += [(factor.args[1], -power), (factor.args[0], power)]
        elif factor.op == "pow" and factor.args[0] is lift(10) and _is_whole(factor.args[1], signed=True):
            number *= Fraction(10) ** (power * int(factor.args[1].value))
        elif factor.op == "pow" and factor.args[0].op != "num" and _is_whole(factor.args[1]):
            powers[factor.args[0]] += power * int(factor.args[1].value)
        else:
            powers[factor] += power
    if number == 0:
        return ZERO
    growing = [factor for factor in powers if factor.op == "exp"]
    if len(growing) > 1:
        exponent = neat(total(lift(powers.pop(factor)) * factor.args[0] for factor in growing))
        exponent = simplest(Goal((), TRUE), exponent)
        powers[exp(exponent)] += exponent is not ZERO
    ordered = sorted(powers.items(), key=lambda item: item[0].op in ("exp", "log", "call"))
    above = [f if k == 1 else f**k for f, k in ordered if k > 0]
    below = [f if k == -1 else f**-k for f, k in ordered if k < 0]
    as_decimal = number.denominator > 100 and decimal(abs(number))
    first, second = (abs(number), 1) if as_decimal else (abs(number.numerator), number.denominator)
    top, bottom = product((lift(first), *above)), product((lift(second), *below))
    if number < 0:
        top = minus(top) if top.op != "add" else -top
    return top if bottom is ONE else top / bottom


def _is_whole(exponent: Term, *, signed: bool = False) -> bool:
    whole = exponent.op == "num" and exponent.value.denominator == 1
    return whole and (abs(exponent.value) <= 40 if signed else exponent.value > 0)


def oriented(formula: Term) -> Term:
    """`f >= 0` rather than `0 <= f`, and `p = 1` rather than `p - 1 = 0`."""
    if formula.op not in COMPARISONS:
        return formula
    if formula.args[0].op == "num" and formula.args[1].op != "num":
        formula = apply(_MIRROR[formula.op], *reversed(formula.args))
    match formula.args:
        case Term("add", (Term("var" | "rvar") as x, other)), zero if zero is ZERO and _is_negative(other):
            return formula.rebuild(x, minus(other)) if other.size <= 2 else formula
    return formula


def signed(term: Term, sign: Fraction | int, *, strict: bool) -> Term:
    return apply(("gt" if strict else "ge") if sign > 0 else ("lt" if strict else "le"), term, ZERO)
