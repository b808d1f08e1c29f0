"""Terms as a person would write them. A rewritten term is used only if the kernel's algebra finds it equal."""

from fractions import Fraction

from derivations.kernel import Goal
from derivations.kernel.algebra import algebra
from derivations.kernel.polynomials import TooLarge
from derivations.search.scalar.forms import factored, present
from derivations.terms import COMPARISONS, ONE, ZERO, Term, apply, lift, product, total

_MIRROR = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}


def are_equal(goal: Goal, a: Term, b: Term) -> bool:
    try:
        return algebra(goal.hypotheses).equal(a, b)
    except TooLarge:
        return False


def simplest(goal: Goal, term: Term, *preferred: Term) -> Term:
    """The shortest form of the term under the goal's hypotheses; a preferred one unless it is much longer."""
    ring, forms = algebra(goal.hypotheses), [neat(term)]
    try:
        ratio = ring.cancelled(ring.normal(term))
        forms += [present(ring, ratio), factored(ring, *ring.factors(ratio)), ring.term(ratio)]
    except TooLarge:
        pass
    ranked = [(form.size / 1.5, form) for form in map(neat, preferred)]
    ranked += [(form.size, form) for form in map(neat, forms)]
    return next((f for _, f in sorted(ranked, key=lambda pair: pair[0]) if are_equal(goal, f, term)), term)


def neat(term: Term) -> Term:
    """Without the zeros, ones and double signs that a mechanical step leaves."""
    if not term.args:
        return term
    args = [neat(arg) for arg in term.args]
    match term.op:
        case "neg":
            return minus(args[0])
        case "add":
            return _sum([part for arg in args for part in (arg.args if arg.op == "add" else (arg,))])
        case "mul":
            return times(*args)
        case "div" if args[1] is ONE:
            return args[0]
    return term.rebuild(*args)


def _sum(parts: list[Term]) -> Term:
    kept = [part for part in parts if part is not ZERO]
    lead = next((part for part in kept if not _is_negative(part)), None)
    if lead is not None and len(kept) == 2 and kept[0] is not lead:
        kept.reverse()
    return total(kept)


def _is_negative(term: Term) -> bool:
    return term.op == "neg" or (term.op == "num" and term.value < 0)


def minus(term: Term) -> Term:
    if term.op == "add":
        return _sum([minus(part) for part in term.args])
    return term.args[0] if term.op == "neg" else -term


def times(*factors: Term) -> Term:
    """The product as one fraction, with its sign and its number in front."""
    number, above, below = Fraction(1), list[Term](), list[Term]()
    pending = [(factor, 1) for factor in reversed(factors)]
    while pending:
        factor, power = pending.pop()
        if factor.op == "num" and (factor.value or power > 0):
            number *= factor.value**power
        elif factor.op in ("mul", "neg"):
            number *= -1 if factor.op == "neg" else 1
            pending += [(part, power) for part in reversed(factor.args)]
        elif factor.op == "div" and power > 0:
            pending += [(factor.args[1], -1), (factor.args[0], 1)]
        else:
            (above if power > 0 else below).append(factor)
    if number == 0:
        return ZERO
    top, bottom = product((lift(abs(number.numerator)), *above)), product((lift(number.denominator), *below))
    size = top if bottom is ONE else top / bottom
    return size if number > 0 else minus(size)


def oriented(formula: Term) -> Term:
    """`f >= 0` rather than `0 <= f`."""
    if formula.op in COMPARISONS and formula.args[0].op == "num" and formula.args[1].op != "num":
        return apply(_MIRROR[formula.op], *reversed(formula.args))
    return formula


def signed(term: Term, sign: int, *, strict: bool) -> Term:
    return apply(("gt" if strict else "ge") if sign > 0 else ("lt" if strict else "le"), term, ZERO)
