"""What is tried for an unknown function that needs a formula, and for a set that need not be finite."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from derivations.search.refute.unfolding.values import entrywise, folded, numbers_in
from derivations.terms import ONE, Term, all_of, apply, exp, lift, log, product, sqrt, total

#: From a number k, an unknown number that belongs to the candidate.
Parameters: TypeAlias = Callable[[int], Term]
#: From the numbers in the last argument, and the sum of those in the others, the function's value.
Formula: TypeAlias = Callable[[list[Term], Term, Parameters], Term]


def _each(g: Callable[[Term], Term]) -> Formula:
    return lambda xs, _, __: total(map(g, xs))


def _quadratic(xs: list[Term], _: Term, c: Parameters) -> Term:
    return total((*(c(2 * k + 1) * x**2 / 2 + c(2 * k + 2) * x for k, x in enumerate(xs)), c(0)))


#: The likeliest to break a claim come first. Curvatures and slopes are 1, which makes usual constants tight.
FORMULAS: tuple[Formula, ...] = (
    _each(lambda x: x**2 / 2),
    _each(lambda x: x),
    lambda xs, s, c: ONE,
    _each(lambda x: -(x**2) / 2),
    _quadratic,
    _each(lambda x: apply("abs", x)),
    _each(lambda x: x**4),
    _each(lambda x: apply("ind", x > 0)),
    _each(lambda x: -x),
    lambda xs, s, c: total((x - s) ** 2 / 2 for x in xs),
    lambda xs, s, c: total((c(0) * s + c(1)) * x for x in xs) + c(2),
    lambda xs, s, c: xs[0] ** 2 / 2,
    _each(lambda x: x**3),
    _each(lambda x: apply("max", x, 0)),
    _each(lambda x: -apply("cos", x)),
    _each(lambda x: lift(2) ** -x),
    _each(exp),
    lambda xs, s, c: c(0),
    _each(lambda x: -apply("abs", x)),
    _each(lambda x: exp(-x)),
    _each(lambda x: 1 / x),
    lambda xs, s, c: product(xs),
    _each(lambda x: apply("min", apply("max", x, 0), 1)),
    _each(lambda x: 1 / (1 + x**2)),
    _each(lambda x: apply("min", x, 0)),
    _each(lambda x: apply("sin", x)),
    _each(lambda x: apply("ind", apply("eq", x, 0))),
    _each(lambda x: lift(-1) ** x),
    _each(sqrt),
    _each(log),
)


class Region(NamedTuple):
    """A closed convex set."""

    #: From the numbers in a point, that it is a member.
    holds: Callable[[list[Term], Parameters], Term]
    #: From a point, the member that is nearest to it.
    nearest: Callable[[Term, Parameters], Term]


def _onto_half_space(x: Term, c: Parameters) -> Term:
    first, *rest = numbers_in(x)
    return x.rebuild(*x.args[:2], apply("max", first, c(0)), *rest)


def _onto_ball(x: Term, _: Parameters) -> Term:
    length = apply("max", sqrt(total(u**2 for u in numbers_in(x))), ONE)
    return entrywise(lambda u: folded("div", u, length), x)


REGIONS = (
    Region(
        lambda xs, c: all_of(side for x in xs for side in (c(0) <= x, x <= c(1))),
        lambda x, c: entrywise(lambda u: apply("min", apply("max", u, c(0)), c(1)), x),
    ),
    Region(lambda xs, c: c(0) <= xs[0], _onto_half_space),
    Region(lambda xs, _: total(x**2 for x in xs) <= 1, _onto_ball),
)
