"""Closed forms for where a term vanishes. They are only places to look, so some may be spurious."""

from fractions import Fraction
from functools import reduce
from itertools import zip_longest

from derivations.terms import COMPARISONS, ONE, ZERO, Term, apply, exp, fresh, lift, log, sqrt, substitute

#: Coefficients, the constant one first.
Polynomial = list[Term]
MAX_DEGREE = 2


def plus(a: Term, b: Term) -> Term:
    if a.op == b.op == "num":
        return lift(a.value + b.value)
    return a if b is ZERO else b if a is ZERO else a + b


def opposite(a: Term) -> Term:
    return a.args[0] if a.op == "neg" else -a


def minus(a: Term, b: Term) -> Term:
    return ZERO if a is b else plus(a, opposite(b))


def times(a: Term, b: Term) -> Term:
    if a.op == b.op == "num":
        return lift(a.value * b.value)
    return ZERO if ZERO in (a, b) else a if b is ONE else b if a is ONE else a * b


def over(a: Term, b: Term) -> Term:
    return a if b is ONE or a is ZERO else opposite(a) if b.op == "num" and b.value == -1 else a / b


def _sum(p: Polynomial, q: Polynomial) -> Polynomial:
    found = [plus(a, b) for a, b in zip_longest(p, q, fillvalue=ZERO)]
    while len(found) > 1 and found[-1] is ZERO:
        found.pop()
    return found


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    return reduce(_sum, ([ZERO] * k + [times(a, b) for b in q] for k, a in enumerate(p)))


def as_ratio(term: Term, x: Term) -> tuple[Polynomial, Polynomial] | None:
    """The term as a ratio of polynomials in x of low degree, if it is written as one."""
    if x not in term.free:
        return [term], [ONE]
    if term is x:
        return [ZERO, ONE], [ONE]
    op, args = term.op, term.args
    if op == "pow" and args[1] is lift(2):
        op, args = "mul", (args[0], args[0])
    if op not in ("add", "mul", "neg", "div") or (first := as_ratio(args[0], x)) is None:
        return None
    top, bottom = first
    for arg in args[1:]:
        if (ratio := as_ratio(arg, x)) is None:
            return None
        above, below = ratio[::-1] if op == "div" else ratio
        if op == "div" and x not in arg.free:
            top = [over(c, arg) for c in top]
        elif op != "add":
            top, bottom = _product(top, above), _product(bottom, below)
        elif bottom == below:
            top = _sum(top, above)
        else:
            top, bottom = _sum(_product(top, below), _product(above, bottom)), _product(bottom, below)
        if max(len(top), len(bottom)) > MAX_DEGREE + 1:
            return None
    return ([opposite(c) for c in top] if op == "neg" else top), bottom


def solve(term: Term, x: Term, target: Term = ZERO) -> list[Term]:
    """Terms free of x, at which the term may equal the target."""
    if term is x:
        return [target]
    holding = [k for k, arg in enumerate(term.args) if x in arg.free]
    if len(holding) == 1:
        return [root for t in _undo(term, holding[0], target) for root in solve(term.args[holding[0]], x, t)]
    if target is ZERO and term.op in ("mul", "div"):
        factors = term.args if term.op == "mul" else term.args[:1]
        return [root for factor in factors for root in solve(factor, x)]
    match as_ratio(minus(term, target), x):
        case [c, b], _:
            return [over(opposite(c), b)]
        case [c, b, a], _ if c is ZERO:
            return [ZERO, over(opposite(b), a)]
        case [c, b, a], _:
            root = sqrt(minus(times(b, b), times(lift(4), times(a, c))))
            return [over(minus(r, b), times(lift(2), a)) for r in (root, -root)]
    return _solve_through(minus(term, target), x)


def _solve_through(term: Term, x: Term) -> list[Term]:
    """Solve first for the one function of x, such as exp(x), through which the term depends on x."""
    inner = next((p for p in term.walk() if x in p.free and p.op in ("exp", "log", "sqrt", "abs")), None)
    if inner is None:
        return []
    y = fresh("#y", term)
    reciprocal = {exp(opposite(inner.args[0])): 1 / y} if inner.op == "exp" else {}
    outer = substitute(term, {inner: y, **reciprocal})
    return [] if x in outer.free else [root for t in solve(outer, y) for root in solve(inner, x, t)]


def _undo(term: Term, k: int, t: Term) -> list[Term]:
    """The values of the k-th argument that give the term the value t."""
    others = [arg for j, arg in enumerate(term.args) if j != k]
    match term.op:
        case "add":
            return [reduce(minus, others, t)]
        case "mul":
            return [over(t, reduce(times, others, ONE))]
        case "neg":
            return [opposite(t)]
        case "div":
            return [times(t, others[0])] if k == 0 else [] if t is ZERO else [over(others[0], t)]
        case "pow" if k == 1:
            return [] if t is ZERO else [log(t) / log(others[0])]
        case "pow":
            root = t if t in (ZERO, ONE) else sqrt(t) if others[0] is lift(2) else t ** (1 / others[0])
            even = others[0].op == "num" and others[0].value % 2 == 0
            return [root, -root] if even and t is not ZERO else [root]
        case "sqrt":
            return [times(t, t)]
        case "exp":
            return [] if t is ZERO else [ZERO if t is ONE else log(t)]
        case "log" | "log2":
            return [ONE if t is ZERO else exp(t) if term.op == "log" else 2**t]
        case "abs":
            return [t] if t is ZERO else [t, opposite(t)]
        case "min" | "max":
            return [t]
        case "sinh" | "tanh" | "atan" | "sign" if t is ZERO:
            return [t]
        case "sinh":
            return [log(t + sqrt(t**2 + 1))]
        case "cosh":
            return [log(t + sqrt(t**2 - 1)), -log(t + sqrt(t**2 - 1))]
        case "tanh":
            return [log((1 + t) / (1 - t)) * Fraction(1, 2)]
    return []


def edges(formula: Term) -> list[Term]:
    """Terms that vanish where the formula has a tie, a kink or an end of its domain."""
    found: list[Term] = []
    for part in formula.walk():
        match part:
            case Term(op, (a, b)) if op in COMPARISONS:
                found.append(minus(a, b))
            case Term("min" | "max", args):
                found += [minus(a, b) for k, a in enumerate(args[:4]) for b in args[:k]]
            case Term("abs" | "sign" | "sqrt" | "log" | "log2", (a,)) | Term("div", (_, a)):
                found.append(a)
            case Term("pow", (a, _)):
                found.append(a)
    return [term for term in dict.fromkeys(found) if term.free]


def rational_points(formula: Term) -> list[Term]:
    """Terms that vanish where an exp, a log or the like is rational: bounds are often tight there."""
    found = [part.args[0] for part in formula.walk() if part.op in ("exp", "cosh", "sinh", "tanh", "atan")]
    found += [minus(part.args[0], ONE) for part in formula.walk() if part.op in ("log", "log2")]
    return [term for term in found if len(term.free) == 1]


def extreme(op: str, terms: list[Term]) -> Term | None:
    """The `min` or `max` of the terms, if there are any."""
    return None if not terms else terms[0] if len(terms) == 1 else apply(op, *terms)
