"""The table of facts about exp, log and the rest. Each holds for all real values of its arguments."""

from collections.abc import Callable

from flint import fmpz

from derivations.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    eq,
    exp,
    implies,
    index_range,
    log,
    ne,
)


def _same_order(a: Term, b: Term, c: Term, d: Term) -> Term:
    """c compares with d as a does with b."""
    return all_of((implies(a < b, c < d), implies(eq(a, b), eq(c, d)), implies(a > b, c > d)))


def _touching(low: Term, high: Term, a: Term, b: Term) -> Term:
    """low <= high, with equality exactly where a = b."""
    return all_of((implies(eq(a, b), eq(low, high)), implies(ne(a, b), low < high)))


def _integers(*terms: Term) -> Term:
    return all_of(apply("integer", term) for term in terms)


def _negative_base(a: Term, n: Term) -> Term:
    """A whole power of a negative number is that of its size, with a sign that goes by parity."""
    by_parity = apply("piecewise", (-a) ** n, _integers(n / 2), -((-a) ** n), TRUE)
    return implies(all_of((a < 0, _integers(n))), eq(a**n, by_parity))


def _irrational_root(a: Term, b: Term, k: Term, n: Term) -> Term:
    """Integers with a^n = k*b^n have b = 0, unless the natural number k is an n-th power."""
    if any(x.op != "num" or x.value.denominator != 1 or x.value < 1 for x in (k, n)) or n.value > 64:
        return TRUE
    if fmpz(int(k.value)).root(int(n.value)) ** int(n.value) == int(k.value):
        return TRUE
    return implies(all_of((_integers(a, b), eq(a**n, k * b**n))), eq(b, 0))


#: Facts that a proof asks for by name.
FACTS: dict[str, Callable[..., Term]] = {
    "exp_order": lambda a, b: _same_order(a, b, exp(a), exp(b)),
    "exp_tangent": lambda a, b: _touching(exp(b) * (1 + a - b), exp(a), a, b),
    "log_order": lambda a, b: implies(all_of((a > 0, b > 0)), _same_order(a, b, log(a), log(b))),
    "log_tangent": lambda a, b: implies(all_of((a > 0, b > 0)), _touching(log(a), log(b) + a / b - 1, a, b)),
    "atan_order": lambda a, b: _same_order(a, b, apply("atan", a), apply("atan", b)),
    "atan_reciprocal": lambda a: implies(a > 0, eq(apply("atan", a), PI / 2 - apply("atan", 1 / a))),
    "negative_base": _negative_base,
    "square_root": lambda s, t: implies(all_of((s >= 0, eq(s**2, t))), eq(s, apply("sqrt", t))),
    "integer_gap": lambda a, b: implies(_integers(a, b), any_of((a <= b, a >= b + 1))),
    "irrational_root": _irrational_root,
    "sign_entry": lambda s, m, i: implies(
        all_of((apply("signs", s, m), index_range(i, ONE, m))),
        any_of(eq(apply("entry", s, i), sign) for sign in (1, -1)),
    ),
}


def basic_facts(term: Term, *, roots: bool = True) -> list[Term]:
    """What is always known about a term that polynomial arithmetic cannot look into.

    Without `roots`, a root has only its sign: its equation is what makes Z3 slow.
    """
    match term:
        case Term("exp", (u,)):
            return [term > 0, _same_order(u, ZERO, term, ONE)]
        case Term("log" | "log2", (u,)):
            return [implies(u > 0, _same_order(u, ONE, term, ZERO))]
        case Term("sqrt", (u,)):
            known = all_of((term >= 0, eq(term**2, u))) if roots else _same_order(u, ZERO, term, ZERO)
            return [implies(u >= 0, known)]
        case Term("cosh", (u,)):
            return [_touching(ONE, term, u, ZERO)]
        case Term("sinh", (u,)):
            return [_same_order(u, ZERO, term, ZERO)]
        case Term("tanh" | "atan" as op, (u,)):
            limit = ONE if op == "tanh" else PI / 2
            return [_same_order(u, ZERO, term, ZERO), -limit < term, term < limit]
        case Term("pow", (u, v)):
            return _power_facts(term, u, v, roots)
        case Term("entry", (Term("vector", terms), i)):
            cases = (part for k, value in enumerate(terms, 1) for part in (value, eq(i, k)))
            return [eq(term, apply("piecewise", *cases, ZERO, TRUE))]
        case Term("P"):
            return [term >= 0, term <= 1]
        case Term("sum", (index, first, last, body)) if index not in body.free:
            counted = all_of((_integers(first, last), first <= last + 1))
            return [implies(counted, eq(term, (last - first + 1) * body))]
        case Term("integer", (Term("add" | "mul" | "neg" | "abs" | "min" | "max", parts),)):
            return [implies(_integers(*parts), term)]
        case Term("integer", (Term("pow", (u, n)),)):
            return [implies(all_of((_integers(u, n), n > 0)), term)]
    return []


def _power_facts(power: Term, base: Term, exponent: Term, roots: bool) -> list[Term]:
    facts = [implies(base > 0, power > 0), implies(all_of((eq(base, 0), exponent > 0)), eq(power, 0))]
    if exponent.op == "num":
        top, bottom = exponent.value.as_integer_ratio()
        if roots and bottom > 1 and max(abs(top), bottom) <= 16:
            root = eq(power**bottom, base**top) if top > 0 else eq(power**bottom * base**-top, 1)
            return [*facts, implies(base > 0, root)]
    return [
        *facts,
        implies(base > 0, _same_order((base - 1) * exponent, ZERO, power, ONE)),
        implies(eq(exponent, 1), eq(power, base)),
    ]
