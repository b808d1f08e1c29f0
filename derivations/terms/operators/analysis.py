"""Functions: their derivatives, limits and integrals, and what it is to be convex, smooth or Lipschitz.

A function is `lambda(x, range, body)`. Its argument is an array if the range gives x a shape (see `bind`).
A derivative is Fréchet's, and an integral is Lebesgue's.
"""

from collections.abc import Callable

from derivations.terms.arrays import inner, minus, norm, plus, scale
from derivations.terms.binders import bind, body_at, bound_shape, like_bound, over, range_at, restriction_at
from derivations.terms.build import ONE, TRUE, ZERO, all_of, apply, conjuncts, fresh, ne
from derivations.terms.operators.linear import column, giving, shaped
from derivations.terms.sorts import FORMULA, NUMBER, Kind, Sort, SortError
from derivations.terms.substitution import substitute
from derivations.terms.tree import Operator, Term, define


def _valued(f: Term, *_: Term) -> Sort:
    if not f.args[2].is_number:
        raise SortError(f"`{f.args[2]}` is {f.args[2].sort}, but a function with real values is needed")
    return NUMBER


def _on_numbers(f: Term, *_: Term) -> Sort:
    if f.sort.shape is not None:
        raise SortError(f"`{f}` is a function of {shaped(*f.shape)}, but one of a number is needed")
    return _valued(f)


def _takes(f: Term, *points: Term) -> Sort:
    """The sort of the function's argument, which the points must have."""
    _valued(f)
    wanted = NUMBER if f.sort.shape is None else shaped(*f.shape)
    for point in points:
        if point.sort != wanted:
            raise SortError(f"`{point}` is {point.sort}, but the function takes {wanted}")
    return wanted


def _hessian_sort(f: Term, x: Term) -> Sort:
    _takes(f, x), column(x)
    return shaped(x.shape[0], x.shape[0])


def slope(f: Term, x: Term) -> Term:
    """The derivative of a function of a number, or the gradient of a function of an array."""
    return apply("gradient" if x.is_array else "derivative", f, x)


def _at_the_point(condition: Term, f: Term, point: Term, *_: Term) -> Term:
    return substitute(condition, {f.args[0]: point})


def _applied(f: Term, x: Term) -> Term | None:
    """A function's formula gives its value also outside its range."""
    return body_at(f, x) if f.op == "lambda" and f.args[2].is_number else None


def _for_points(f: Term, stems: str, body: Callable[..., Term], *others: Term) -> Term:
    points = [like_bound(f, stem, *others) for stem in stems]
    formula = body(*points)
    for point in reversed(points):
        formula = bind("forall", point, restriction_at(f, point), formula)
    return formula


def whole(f: Term) -> Term:
    """The function with the same formula, on all numbers or on all arrays of its shape."""
    x = like_bound(f, "x")
    is_whole = f.args[1].op != "and" and restriction_at(f, x) is TRUE
    return f if is_whole else bind("lambda", x, TRUE, body_at(f, x))


def _convex(f: Term, modulus: Term = ZERO) -> Term:
    t = fresh("t", f, modulus)

    def chord(u: Term, v: Term) -> Term:
        above = t * body_at(f, u) + (1 - t) * body_at(f, v)
        if modulus is not ZERO:
            above = above - modulus / 2 * t * (1 - t) * norm(minus(u, v)) ** 2
        below = body_at(f, plus(scale(t, u), scale(1 - t, v)))
        return apply("forall", t, all_of((ZERO <= t, t <= ONE)), below <= above)  # noqa: SIM300

    return _for_points(f, "uv", chord, modulus)


def _lipschitz(f: Term, constant: Term) -> Term:
    def bounded(u: Term, v: Term) -> Term:
        return norm(minus(body_at(f, u), body_at(f, v))) <= constant * norm(minus(u, v))

    return _for_points(f, "uv", bounded, constant)


def _smooth(f: Term, constant: Term) -> Term:
    def bounded(u: Term, v: Term) -> Term:
        return norm(minus(slope(whole(f), u), slope(whole(f), v))) <= constant * norm(minus(u, v))

    return all_of((apply("differentiable", f), _for_points(f, "uv", bounded, constant)))


def _differentiable(f: Term) -> Term:
    return _for_points(f, "u", lambda u: apply("differentiable_at", whole(f), u))


def _subgradient(f: Term, x: Term, g: Term) -> Term:
    return _for_points(f, "u", lambda u: body_at(f, x) + inner(g, minus(u, x)) <= body_at(f, u), x, g)


def _continuous(f: Term) -> Term:
    e, r = (fresh(stem, f) for stem in ("epsilon", "r"))

    def there(u: Term) -> Term:
        v = like_bound(f, "v")
        near = all_of((restriction_at(f, v), norm(minus(v, u)) < r))
        close = bind("forall", v, near, norm(minus(body_at(f, v), body_at(f, u))) < e)
        return apply("forall", e, e > 0, apply("exists", r, r > 0, close))

    return _for_points(f, "u", there)


def _near(f: Term, point: Term | None, x: Term, r: Term) -> Term:
    """x is in the range, and within r of the point but off it; or beyond 1/r, if the point is infinite."""
    close = (x > 1 / r,) if point is None else (ne(x, point), apply("abs", x - point) < r)
    return all_of((*conjuncts(range_at(f, x)), *close))


def _eventually(condition: Term, f: Term, point: Term | None = None, *_: Term) -> Term:
    """The condition on the function's variable holds at all points of its range near enough to this one."""
    x, r = (fresh(stem, f, condition, *(() if point is None else (point,))) for stem in "xr")
    there = substitute(condition, {f.args[0]: x})
    return apply("exists", r, r > 0, apply("forall", x, _near(f, point, x, r), there))


def _tends(f: Term, point: Term | None, value: Term) -> Term:
    others = (value,) if point is None else (value, point)
    x, r, e = (fresh(stem, f, *others) for stem in ("x", "r", "epsilon"))
    reached = apply("forall", r, r > 0, apply("exists", x, _near(f, point, x, r), TRUE))
    close = apply("forall", x, _near(f, point, x, r), apply("abs", body_at(f, x) - value) < e)
    return all_of((reached, apply("forall", e, e > 0, apply("exists", r, r > 0, close))))


def first_index(index: Term, where: Term) -> Term:
    """Where a series starts."""
    match conjuncts(where):
        case [Term("integer", (k,)), Term("le", (first, same))] if k is same is index not in first.free:
            return first
    raise SortError("a series runs over the integers from one on")


def partial_sums(index: Term, where: Term, body: Term) -> Term:
    n = fresh("n", index, where, body)
    return apply("lambda", n, apply("integer", n), over("sum", index, first_index(index, where), n, body))


def _series_domain(*args: Term) -> list[Term]:
    return [
        apply("integer", first_index(*args[:2])),
        apply("tends_up", partial_sums(*args), apply("series", *args)),
    ]


def _both_ways(op: str, f: Term, a: Term, b: Term) -> list[Term]:
    x = fresh(f.args[0].name, f, a, b)
    return [apply(op, x, all_of((low < x, x < high)), body_at(f, x)) for low, high in ((a, b), (b, a))]


def _oriented(f: Term, a: Term, b: Term) -> Term:
    forwards, backwards = _both_ways("integral", f, a, b)
    return forwards - backwards


def _between(condition: Term, f: Term, a: Term, b: Term) -> Term:
    x = fresh(f.args[0].name, f, a, b, condition)
    inside = all_of((apply("min", a, b) < x, x < apply("max", a, b)))
    return apply("forall", x, inside, substitute(condition, {f.args[0]: x}))


def _has_slope(f: Term, x: Term) -> list[Term]:
    return [apply("differentiable_at", f, x)]


def _spaces(f: Term, *_: Term) -> tuple[bool, bool]:
    """Whether the function takes arrays, and whether it gives them. Sums and distances go by that."""
    return f.sort.shape is not None, f.args[2].is_array


_PROPERTY = giving(FORMULA, _valued)
_AT_A_POINT = giving(FORMULA, _takes)

define(
    Operator("lambda", "vfo", lambda x, where, _: Sort(Kind.FUNCTION, bound_shape(x, where))),
    Operator("value", "Fo", definition=_applied, locally=_at_the_point),
    Operator("derivative", "wn", _takes, domain=_has_slope, locally=_at_the_point),
    Operator("gradient", "wa", _takes, domain=_has_slope, locally=_at_the_point),
    Operator(
        "hessian",
        "wa",
        _hessian_sort,
        domain=lambda f, x: [apply("twice_differentiable_at", f, x)],
        locally=_at_the_point,
    ),
    Operator("differentiable_at", "wo", _AT_A_POINT, locally=_at_the_point),
    # It is differentiable near the point, and its gradient is so at the point.
    Operator("twice_differentiable_at", "wa", _AT_A_POINT, locally=_at_the_point),
    # Each of these is said of the points of the function's range.
    Operator("differentiable", "l", _PROPERTY, definition=_differentiable, variant=_spaces),
    Operator("continuous", "l", FORMULA, definition=_continuous, variant=_spaces),
    Operator("convex", "l", _PROPERTY, definition=_convex, variant=_spaces),
    Operator("strongly_convex", "ln", _PROPERTY, definition=_convex, variant=_spaces),
    Operator("lipschitz", "ln", FORMULA, definition=_lipschitz, variant=_spaces),
    # Its gradient is Lipschitz.
    Operator("smooth", "ln", _PROPERTY, definition=_smooth, variant=_spaces),
    # subgradient(f, x, g): g is one of f at x.
    Operator("subgradient", "loo", _AT_A_POINT, definition=_subgradient, variant=_spaces),
    # tends(f, a, L): f(x) tends to L as x tends to a within the range, of which a is a limit point.
    Operator("tends", "lnn", giving(FORMULA, _on_numbers), definition=_tends, locally=_eventually),
    Operator(
        "limit",
        "ln",
        _on_numbers,
        domain=lambda f, a: [apply("tends", f, a, apply("limit", f, a))],
        locally=_eventually,
    ),
    # The same, as x grows without bound.
    Operator(
        "tends_up",
        "ln",
        giving(FORMULA, _on_numbers),
        definition=lambda f, value: _tends(f, None, value),
        locally=lambda condition, f, _: _eventually(condition, f),
    ),
    Operator(
        "limit_up",
        "l",
        _on_numbers,
        domain=lambda f: [apply("tends_up", f, apply("limit_up", f))],
        locally=_eventually,
    ),
    Operator(
        "series",
        "vfn",
        lambda index, where, _: first_index(index, where).sort,
        domain=_series_domain,
        definition=lambda *args: apply("limit_up", partial_sums(*args)),
    ),
    Operator("integral", "vfn", domain=lambda *args: [apply("integrable", *args)]),
    Operator("integrable", "vfn", FORMULA),
    # The integral from one number to another, which changes sign with their order.
    Operator(
        "oriented",
        "wnn",
        _on_numbers,
        domain=lambda *args: _both_ways("integrable", *args),
        definition=_oriented,
        locally=_between,
    ),
)
