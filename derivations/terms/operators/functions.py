"""Functions from numbers to numbers. A new one is an entry here, and one in `numeric`."""

import math
from collections.abc import Callable
from fractions import Fraction

from derivations.terms.binders import over
from derivations.terms.build import ONE, PI, TRUE, ZERO, all_of, apply, eq, fresh, implies, log, ne
from derivations.terms.tree import Operator, RealFunction, Term, define, lift

#: The largest n whose factorial is worked out.
MAX_FACTORIAL = 2000


def same_order(a: Term, b: Term, c: Term, d: Term) -> Term:
    """c compares with d as a does with b."""
    return all_of((implies(a < b, c < d), implies(eq(a, b), eq(c, d)), implies(a > b, c > d)))


def touching(low: Term, high: Term, a: Term, b: Term) -> Term:
    """low <= high, with equality exactly where a = b."""
    return all_of((implies(eq(a, b), eq(low, high)), implies(ne(a, b), low < high)))


def _only(point: int, value: int) -> Callable[[Fraction], int | None]:
    return lambda x: value if x == point else None


def _binary_logarithm(x: Fraction) -> int | None:
    power = x.numerator.bit_length() - x.denominator.bit_length()
    return power if x == Fraction(2) ** power else None


def _natural(n: Term) -> list[Term]:
    return [apply("integer", n), n >= 0]


def _is_small_natural(n: Fraction) -> bool:
    return n.denominator == 1 and 0 <= n <= MAX_FACTORIAL


def _binomial(n: Fraction, k: Fraction) -> int | None:
    if not _is_small_natural(n) or k.denominator != 1:
        return None
    return math.comb(int(n), int(k)) if k >= 0 else 0


def _by_factorials(n: Term, k: Term) -> Term:
    ratio = apply("factorial", n) / (apply("factorial", k) * apply("factorial", n - k))
    return apply("piecewise", ratio, all_of((ZERO <= k, k <= n)), ZERO, TRUE)  # noqa: SIM300


def _binomial_facts(term: Term, n: Term, k: Term) -> list[Term]:
    values = (
        apply("integer", term),
        implies(all_of((k >= 0, k <= n)), term >= 1),
        *(implies(outside, eq(term, 0)) for outside in (k < 0, k > n)),
        *(implies(eq(k, end), eq(term, 1)) for end in (ZERO, n)),
    )
    return [implies(all_of((*_natural(n), apply("integer", k))), all_of(values))]


def _rounding(name: str, exact: Callable[[Fraction], int], latex: str, sympy: str, side: int) -> Operator:
    """`side` is 1 if the result lies above the argument, and -1 if below."""

    def facts(term: Term, u: Term) -> list[Term]:
        excess = side * (term - u)
        return [apply("integer", term), excess >= 0, excess < 1, implies(apply("integer", u), eq(term, u))]

    real = RealFunction(
        latex,
        exact,
        lambda x: getattr(x, name)(),
        lambda np, x: getattr(np, name)(x),
        rising=True,
        sympy=sympy,
    )
    return Operator(name, "n", facts=facts, real=real)


def _sigmoid_facts(limit: Term) -> Callable[[Term, Term], list[Term]]:
    return lambda term, u: [same_order(u, ZERO, term, ZERO), -limit < term, term < limit]


def _logarithm_facts(term: Term, u: Term) -> list[Term]:
    return [implies(u > 0, same_order(u, ONE, term, ZERO))]


def _sine_facts(term: Term, u: Term) -> list[Term]:
    on_the_circle = eq(term**2 + apply("cos", u) ** 2, 1)
    near_zero = implies(all_of((u > -PI, u < PI)), same_order(u, ZERO, term, ZERO))
    values = (implies(eq(u, at), eq(term, value)) for at, value in ((PI / 2, 1), (PI, 0), (-PI, 0)))
    return [term >= -1, term <= 1, on_the_circle, near_zero, *values]


def _cosine_facts(term: Term, u: Term) -> list[Term]:
    near_zero = implies(all_of((u >= -PI, u <= PI)), same_order(apply("abs", u), PI / 2, ZERO, term))
    values = (implies(eq(u, at), eq(term, value)) for at, value in ((ZERO, 1), (PI, -1)))
    return [term >= -1, term <= 1, near_zero, *values]


define(
    Operator(
        "exp",
        "n",
        facts=lambda term, u: [term > 0, same_order(u, ZERO, term, ONE)],
        real=RealFunction(
            r"\exp",
            _only(0, 1),
            lambda x: x.exp(),
            lambda np, x: np.exp(x),
            rising=True,
            image=lambda: (0, None),
            derivative=lambda u: apply("exp", u),
            sympy="exp",
        ),
    ),
    Operator(
        "log",
        "n",
        domain=lambda u: [u > 0],
        facts=_logarithm_facts,
        real=RealFunction(
            r"\log",
            _only(1, 0),
            lambda x: x.log(),
            lambda np, x: np.log(x),
            rising=True,
            derivative=lambda u: 1 / u,
            sympy="log",
        ),
    ),
    Operator(
        "log2",
        "n",
        domain=lambda u: [u > 0],
        facts=_logarithm_facts,
        real=RealFunction(
            r"\log_2",
            _binary_logarithm,
            lambda x: x.log() / x.const_log2(),
            lambda np, x: np.log2(x),
            rising=True,
            derivative=lambda u: 1 / (u * log(2)),
        ),
    ),
    Operator(
        "sqrt",
        "n",
        domain=lambda u: [u >= 0],
        real=RealFunction(
            r"\sqrt{{{0}}}",
            _only(0, 0),
            lambda x: x.sqrt(),
            lambda np, x: np.sqrt(x),
            rising=True,
            image=lambda: (0, None),
            derivative=lambda u: 1 / (lift(2) * apply("sqrt", u)),
            smooth=lambda u: [u > 0],
            sympy="sqrt",
        ),
    ),
    Operator(
        "abs",
        "n",
        real=RealFunction(
            r"\lvert {0} \rvert",
            abs,
            abs,
            lambda np, x: np.abs(x),
            image=lambda: (0, None),
            continuous=True,
            sympy="Abs",
        ),
    ),
    Operator(
        "sign",
        "n",
        real=RealFunction(
            r"\operatorname{sign}",
            lambda x: (x > 0) - (x < 0),
            lambda x: x.sgn(),
            lambda np, x: np.sign(x),
            rising=True,
            image=lambda: (-1, 1),
            sympy="sign",
        ),
    ),
    Operator(
        "cosh",
        "n",
        facts=lambda term, u: [touching(ONE, term, u, ZERO)],
        real=RealFunction(
            r"\cosh",
            _only(0, 1),
            lambda x: x.cosh(),
            lambda np, x: np.cosh(x),
            image=lambda: (1, None),
            derivative=lambda u: apply("sinh", u),
            sympy="cosh",
        ),
    ),
    Operator(
        "sinh",
        "n",
        facts=lambda term, u: [same_order(u, ZERO, term, ZERO)],
        real=RealFunction(
            r"\sinh",
            _only(0, 0),
            lambda x: x.sinh(),
            lambda np, x: np.sinh(x),
            rising=True,
            derivative=lambda u: apply("cosh", u),
            sympy="sinh",
        ),
    ),
    Operator(
        "tanh",
        "n",
        facts=_sigmoid_facts(ONE),
        real=RealFunction(
            r"\tanh",
            _only(0, 0),
            lambda x: x.tanh(),
            lambda np, x: np.tanh(x),
            rising=True,
            image=lambda: (-1, 1),
            derivative=lambda u: 1 - apply("tanh", u) ** 2,
            sympy="tanh",
        ),
    ),
    Operator(
        "atan",
        "n",
        facts=_sigmoid_facts(PI / 2),
        real=RealFunction(
            r"\arctan",
            _only(0, 0),
            lambda x: x.atan(),
            lambda np, x: np.arctan(x),
            rising=True,
            image=lambda: (-PI / 2, PI / 2),
            derivative=lambda u: 1 / (1 + u**2),
            sympy="atan",
        ),
    ),
    Operator(
        "sin",
        "n",
        facts=_sine_facts,
        real=RealFunction(
            r"\sin",
            _only(0, 0),
            lambda x: x.sin(),
            lambda np, x: np.sin(x),
            image=lambda: (-1, 1),
            derivative=lambda u: apply("cos", u),
            sympy="sin",
        ),
    ),
    Operator(
        "cos",
        "n",
        facts=_cosine_facts,
        real=RealFunction(
            r"\cos",
            _only(0, 1),
            lambda x: x.cos(),
            lambda np, x: np.cos(x),
            image=lambda: (-1, 1),
            derivative=lambda u: -apply("sin", u),
            sympy="cos",
        ),
    ),
    _rounding("floor", math.floor, r"\lfloor {0} \rfloor", "floor", -1),
    _rounding("ceil", math.ceil, r"\lceil {0} \rceil", "ceiling", 1),
    Operator(
        "factorial",
        "n",
        domain=_natural,
        definition=lambda n: over("prod", k := fresh("k", n), 1, n, k),
        facts=lambda term, n: [term >= 1, apply("integer", term), implies(n < 2, eq(term, 1))],
        real=RealFunction(
            "{0}!", lambda n: math.factorial(int(n)) if _is_small_natural(n) else None, sympy="factorial"
        ),
    ),
    Operator(
        "binomial",
        "nn",
        domain=lambda n, k: [*_natural(n), apply("integer", k)],
        definition=_by_factorials,
        facts=_binomial_facts,
        real=RealFunction(
            r"\binom{{{0}}}{{{1}}}", _binomial, sympy="binomial", spellings=("binom", "choose")
        ),
    ),
)
