"""Jensen's inequality for conditional expectations, by the tangent at the conditional mean."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derivations.search.lemmas import formula
from derivations.search.probability.bounds import is_conditional
from derivations.search.probability.copies import known_of
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    assumed,
    at_outcome,
    cited,
    derived,
)
from derivations.search.probability.hypotheses import of_kind
from derivations.search.probability.integrability import finite
from derivations.search.probability.measurability import function_of
from derivations.search.probability.scope import FAILURES, Scope, remembered
from derivations.search.structures.atoms import by_algebra, exposed
from derivations.terms import ONE, ZERO, NotDifferentiable, Term, apply, derivative, substitute, var
from derivations.terms.build import OUTCOME
from derivations.terms.operators.chance import conditional

#: The variable of a function of one number.
POINT = var("!x")
_CURVED = ("abs", "max", "min", "exp", "log", "sqrt", "pow", "call", "div")


def conditioned(
    weights: Sequence[Term],
    parts: Sequence[Fact],
    rest: Term,
    given: Term,
    *facts: Fact,
    known: Sequence[Fact] = (),
) -> Fact:
    """A combination of up to three finite quantities that is not negative is so with their conditional means.

    The weights and the rest are functions of what is given, or of the `known` quantities.
    """
    quantities, weights = ([part.claim.args[0] for part in parts] * 3)[:3], [*weights, ZERO, ZERO][:3]
    terms = [apply("mul", w, z) for w, z in zip(weights, quantities, strict=True)]
    sign = almost_surely(derived(apply("add", *terms, rest) >= 0, *facts, by=by_algebra))
    measurable = [function_of(w, given, list(known)) for w in (*weights, rest)]
    values = dict(zip("XYZABCD", (*quantities, *weights, rest), strict=True))
    return at_outcome(cited("conditional_average", *parts, *measurable, sign, F=given, **values))


def _slope(curve: Term) -> Term:
    match curve:
        case Term("abs", (u,)):
            return apply("sign", u) * _slope(u)
        case Term("max" | "min" as op, (u, v)):
            first = apply("ind", u >= v if op == "max" else u <= v)
            return first * _slope(u) + (1 - first) * _slope(v)
    return derivative(curve, POINT)


@remembered
def jensen(scope: Scope, curve: Term, x: Term, given: Term) -> Fact:
    """A comparison of the curve at E[x | given] with the conditional mean of the curve at x."""
    centre = conditional(x, given)
    at_x, at_centre = (substitute(curve, {POINT: place}) for place in (x, centre))
    parts = [finite(scope, at_x), finite(scope, x)]
    if curve.op == "call" and curve.args == (POINT,):
        return at_outcome(
            cited(
                "conditional_jensen", *of_kind(scope, "convex"), *parts, X=x, F=given, f=formula(curve, POINT)
            )
        )
    try:
        slope = substitute(_slope(curve), {POINT: centre})
    except NotDifferentiable:
        raise scope.stuck(curve) from None
    here = [*known_of(scope, x), *known_of(scope, centre), *map(assumed, scope.numeric)]
    for side, op in ((ONE, "le"), (-ONE, "ge")):
        with suppress(*FAILURES):
            tangent = apply(op, at_centre + slope * (x - centre), at_x)
            below = derived(tangent, *here, by=scope.setting.search.scalar)
            mean = conditioned(
                [side, -side * slope], parts, side * (slope * centre - at_centre), given, below
            )
            return derived(apply(op, at_centre, conditional(at_x, given)), mean, by=by_algebra)
    raise scope.stuck(curve)


def _curves(term: Term) -> Iterator[tuple[Term, Term]]:
    """The ways to see a part of a term as a function that is not linear, and its one random argument."""
    for part in exposed(term):
        inner = [arg for arg in part.args if arg.is_random]
        if part.op in _CURVED and len(inner) == 1 and inner[0].is_number and inner[0] is not OUTCOME:
            yield part.rebuild(*(POINT if arg is inner[0] else arg for arg in part.args)), inner[0]


def by_convexity(scope: Scope, claim: Term) -> Iterator[Fact]:
    """The instances that speak of a claim's conditional expectations, or of independent parts of a sum."""
    terms = [claim, *(part.args[0] for part in exposed(claim) if part.op == "E")]
    found = [part for term in terms for part in exposed(term) if is_conditional(part)]
    wanted = []
    for curve, u in dict.fromkeys(pair for term in terms for pair in _curves(term)):
        if is_conditional(u):
            g, given = u.args[0].args
            finer = (other for other in found if other is not u and other.args[0].args[0] is g)
            wanted += [(curve, x, given) for x in (g, *finer)]
        elif u.op == "add" and curve.op != "pow":
            wanted += [(curve, u, x) for fact in of_kind(scope, "independent", u) for x in fact.claim.args]
    for curve, x, given in dict.fromkeys(wanted):
        with suppress(*FAILURES):
            yield jensen(scope, curve, x, given)
    for product in (
        part for part in found if len(part.args[0].args[0].args) == 2 and part.args[0].args[0].op == "mul"
    ):
        with suppress(*FAILURES):
            (x, y), given = product.args[0].args[0].args, product.args[1]
            squares = (finite(scope, x**2), finite(scope, y**2))
            yield at_outcome(cited("conditional_cauchy_schwarz", *squares, X=x, Y=y, F=given))
