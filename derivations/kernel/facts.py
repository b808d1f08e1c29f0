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
)
from derivations.terms.operators.functions import same_order, touching

#: The functions whose laws the normal form of `algebra` knows.
NORMALISED = {"exp", "log", "log2", "sqrt", "abs", "sign", "cosh", "sinh", "tanh", "atan"}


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
    "exp_order": lambda a, b: same_order(a, b, exp(a), exp(b)),
    "exp_tangent": lambda a, b: touching(exp(b) * (1 + a - b), exp(a), a, b),
    "log_order": lambda a, b: implies(all_of((a > 0, b > 0)), same_order(a, b, log(a), log(b))),
    "log_tangent": lambda a, b: implies(all_of((a > 0, b > 0)), touching(log(a), log(b) + a / b - 1, a, b)),
    "atan_order": lambda a, b: same_order(a, b, apply("atan", a), apply("atan", b)),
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
        case Term("sqrt", (u,)):
            known = all_of((term >= 0, eq(term**2, u))) if roots else same_order(u, ZERO, term, ZERO)
            return [implies(u >= 0, known)]
        case Term("pow", (u, v)):
            return _power_facts(term, u, v, roots)
    return term.operator.facts(term, *term.args) if term.operator.facts else []


def _power_facts(power: Term, base: Term, exponent: Term, roots: bool) -> list[Term]:
    facts = [implies(base > 0, power > 0), implies(all_of((eq(base, 0), exponent > 0)), eq(power, 0))]
    if exponent.op == "num":
        top, bottom = exponent.value.as_integer_ratio()
        if roots and bottom > 1 and max(abs(top), bottom) <= 16:
            root = eq(power**bottom, base**top) if top > 0 else eq(power**bottom * base**-top, 1)
            return [*facts, implies(base > 0, root)]
    return [
        *facts,
        implies(base > 0, same_order((base - 1) * exponent, ZERO, power, ONE)),
        implies(eq(exponent, 1), eq(power, base)),
    ]
