"""Axioms of calculus on the line: limits, continuity, derivatives, integrals and series.

A law of limits is stated twice: at a point, and with the suffix `_up` at infinity.
"""

from itertools import product

from derivations.kernel.axioms.statement import Axiom, given
from derivations.terms import PI, TRUE, ZERO, Term, all_of, any_of, apply, call, eq, exp, implies, ne, negate
from derivations.terms.approach import Approach, converges, has_slope, interval, series
from derivations.terms.binders import function
from derivations.terms.build import holds, rvar, sqrt, var

x, y, k, a, b, c, d, p, A, B, L = map(var, "xykabcdpABL")
f, g, h, F = (call(name, x) for name in "fghF")
D, R, S = (holds(name, x) for name in "DRS")
X = rvar("X")
_JOINS = ("add", "mul", "min", "max")


def _each(where: Term, *claims: Term) -> Term:
    return apply("forall", x, where, all_of(claims))


def _continuous(where: Term, body: Term) -> Term:
    return apply("continuous", function(x, body, where))


def _has_slope(body: Term, at: Term, value: Term) -> Term:
    return has_slope(function(x, body), at, value)


def _integrable(where: Term, body: Term) -> Term:
    return apply("integrable", x, where, body)


def _integral(where: Term, body: Term) -> Term:
    return apply("integral", x, where, body)


def _has_integral(where: Term, body: Term, value: Term) -> Term:
    return all_of((_integrable(where, body), eq(_integral(where, body), value)))


def _laws_of_limits(way: Approach) -> dict[str, Axiom]:
    inner = call("h", f)
    return {
        f"limit{way.suffix}": given("the definition of a limit", [way.tends(f, L)], eq(way.limit(f), L)),
        f"algebra_of_limits{way.suffix}": given(
            "the algebra of limits",
            [way.tends(f, A), way.tends(g, B)],
            all_of(way.tends(apply(op, f, g), apply(op, A, B)) for op in _JOINS),
        ),
        f"continuous_limit{way.suffix}": given(
            "continuity",
            [way.tends(f, A), _continuous(R, h), holds("R", A), way.eventually(holds("R", f))],
            way.tends(inner, call("h", A)),
        ),
    }


_AT, _AROUND, _FAR = Approach(x, D, a), Approach(x, TRUE, a), Approach(x, x > 0, None)
_BETWEEN = any_of((all_of((a < y, y < x)), all_of((x < y, y < a))))
_LIMITS = {
    **_laws_of_limits(_AT),
    **_laws_of_limits(Approach(x, D, None)),
    "differentiable_limit": given(
        "the continuity of a differentiable function",
        [_AT.reached(), apply("differentiable_at", function(x, f), a)],
        _AT.tends(f, call("f", a)),
    ),
    "derivative_limit": given(
        "the definition of a derivative",
        [_AT.reached(), _has_slope(f, a, L), eq(call("f", a), 0)],
        _AT.tends(f / (x - a), L),
    ),
    "lhopital": given(
        "L'Hôpital's rule",
        [
            _each(D, apply("forall", y, _BETWEEN, holds("D", y))),
            _AT.tends(f, ZERO),
            _AT.tends(g, ZERO),
            _AT.eventually(all_of((_has_slope(f, x, h * F), _has_slope(g, x, F), ne(F, 0)))),
            _AT.tends(h, L),
        ],
        _AT.tends(f / g, L),
    ),
}

_CONTINUITY = {
    "differentiable_continuous": given(
        "the continuity of a differentiable function",
        [_each(D, apply("differentiable_at", function(x, f), x))],
        _continuous(D, f),
    ),
    "algebra_of_continuity": given(
        "the continuity of sums, products and extremes",
        [_continuous(D, f), _continuous(D, g)],
        all_of(_continuous(D, apply(op, f, g)) for op in _JOINS),
    ),
    "continuous_composition": given(
        "the continuity of a composition",
        [_continuous(D, f), _continuous(R, h), _each(D, holds("R", f), eq(g, call("h", f)))],
        _continuous(D, g),
    ),
    "continuous_power": given("the continuity of powers", [p > 0], _continuous(x >= 0, x**p)),
    # Near the point, f is made of pieces of two functions that touch there.
    "local_derivative": given(
        "the derivative of a function in pieces",
        [
            _has_slope(g, a, L),
            _has_slope(h, a, L),
            all_of(eq(call("f", a), call(name, a)) for name in "gh"),
            _AROUND.eventually(any_of((eq(f, g), eq(f, h)))),
        ],
        _has_slope(f, a, L),
    ),
}

_FUNDAMENTAL = "the fundamental theorem of calculus"


def _improper(low: Term | None, high: Term | None) -> Axiom:
    """A derivative of one sign is integrable if the function has limits at the ends."""
    where = interval(x, low, high)
    start = _FAR.tends(call("F", -x), A) if low is None else Approach(x, low < x, low).tends(F, A)
    end = _FAR.tends(F, B) if high is None else Approach(x, x < high, high).tends(F, B)
    tame = any_of((_integrable(where, f), _each(where, f >= 0), _each(where, f <= 0)))
    ordered = [] if low is None or high is None else [low < high]
    hypotheses = [*ordered, start, end, _each(where, _has_slope(F, x, f)), tame]
    return given(_FUNDAMENTAL, hypotheses, _has_integral(where, f, B - A))


def _decay(closed: Term, where: Term, at: Term) -> Axiom:
    hypotheses = [_continuous(closed, f), p > 1, _FAR.tends(x**p * call("f", at), L)]
    return given("comparison with a power", hypotheses, _integrable(where, f))


def _layers(relation: str) -> Axiom:
    """Tonelli's theorem, for F(X) as the integral of f from 0 to X."""
    value, layer = call("F", X), f * apply("P", apply(relation, X, x))
    hypotheses = [
        apply("surely", X >= 0),
        _continuous(x >= 0, F),
        eq(call("F", 0), 0),
        _each(x > 0, _has_slope(F, x, f), f >= 0),
        any_of((apply("finite", value), _integrable(ZERO < x, layer))),  # noqa: SIM300
    ]
    claim = all_of((apply("finite", value), _has_integral(ZERO < x, layer, apply("E", value))))  # noqa: SIM300
    return given("integrating the tail", hypotheses, claim)


_CLOSED, _OPEN = all_of((a <= x, x <= b)), interval(x, a, b)
_PARTED = (implies(D, any_of((R, S))), implies(R, D), implies(S, D), negate(all_of((R, S))))
_INTEGRALS = {
    "null_integral": given("the integral of zero", [_each(D, eq(f, 0))], _has_integral(D, f, ZERO)),
    "integrable_continuous": given(
        "the integrability of a continuous function", [_continuous(_CLOSED, f)], _integrable(_OPEN, f)
    ),
    "integrable_dominated": given(
        "comparison with integrable functions",
        [
            _integrable(R, f),
            _integrable(R, g),
            _each(D, R, apply("abs", h) <= c * apply("abs", f) + d * apply("abs", g)),
        ],
        _integrable(D, h),
    ),
    # But for one point, D is the disjoint union of R and S.
    "split_integral": given(
        "splitting the range of an integral",
        [_integrable(R, f), _integrable(S, f), _each(ne(x, c), *_PARTED)],
        _has_integral(D, f, _integral(R, f) + _integral(S, f)),
    ),
    "fundamental": given(
        _FUNDAMENTAL,
        [a <= b, _continuous(_CLOSED, F), _each(_OPEN, _has_slope(F, x, f)), _integrable(_OPEN, f)],
        eq(_integral(_OPEN, f), call("F", b) - call("F", a)),
    ),
    **{
        f"fundamental_{'a' if low is not None else 'inf'}_{'b' if high is not None else 'inf'}": _improper(
            low, high
        )
        for low, high in product((a, None), (b, None))
    },
    "primitive": given(
        _FUNDAMENTAL,
        [
            _integrable(interval(x, c, a), f),
            _integrable(interval(x, a, c), f),
            _continuous(R, f),
            holds("R", a),
            _AROUND.eventually(R),
        ],
        _has_slope(apply("oriented", function(x, f), c, x), a, call("f", a)),
    ),
    "decay_right": _decay(a <= x, a < x, x),
    "decay_left": _decay(x <= a, x < a, -x),
    "affine_substitution": given(
        "a linear change of variable",
        [ne(c, 0), _integrable(R, f)],
        _has_integral(holds("R", c * x + d), call("f", c * x + d), _integral(R, f) / apply("abs", c)),
    ),
    "gaussian_integral": given("the Gaussian integral", [], _has_integral(TRUE, exp(-(x**2)), sqrt(PI))),
    "layers_gt": _layers("gt"),
    "layers_ge": _layers("ge"),
}

_TERMS, _MAJORANT = (series(k, a, call(name, k)) for name in "fg")
_SERIES = {
    "series_dominated": given(
        "the comparison test",
        [
            apply("integer", a),
            converges(_MAJORANT),
            apply("forall", k, _TERMS.args[1], apply("abs", call("f", k)) <= call("g", k)),
        ],
        converges(_TERMS),
    ),
    "exponential_series": given(
        "the exponential series", [], converges(series(k, ZERO, c**k / apply("factorial", k)), exp(c))
    ),
    "logarithmic_series": given(
        "the series of the logarithm",
        [c >= -1, c < 1],
        converges(series(k, 1, c**k / k), -apply("log", 1 - c)),
    ),
    "basel": given("Euler's sum of inverse squares", [], converges(series(k, 1, 1 / k**2), PI**2 / 6)),
}


def _sin(angle: Term) -> Term:
    return apply("sin", angle)


def _cos(angle: Term) -> Term:
    return apply("cos", angle)


_TRIGONOMETRY = {
    "angle_sum": given(
        "the addition formulas",
        [],
        all_of(
            (
                eq(_sin(a + b), _sin(a) * _cos(b) + _cos(a) * _sin(b)),
                eq(_cos(a + b), _cos(a) * _cos(b) - _sin(a) * _sin(b)),
            )
        ),
    ),
}

AXIOMS = _LIMITS | _CONTINUITY | _INTEGRALS | _SERIES | _TRIGONOMETRY
