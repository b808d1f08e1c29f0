"""Upper bounds on the means that have no normal form: of exponentials, moduli, norms and maxima."""

from contextlib import suppress

from derivations.search.lemmas import formula
from derivations.search.probability.closing import compared
from derivations.search.probability.extrema import finite_range, inhabited, range_of
from derivations.search.probability.facts import Fact, averaged, cited, generalised, supposing, whatever
from derivations.search.probability.generating import INEQUALITIES, cumulant, cumulant_of, hoeffding, restated
from derivations.search.probability.integrability import finite
from derivations.search.probability.monomials import coefficients, is_random
from derivations.search.probability.normal_form import in_normal_form, normal
from derivations.search.probability.rewriting import Same, by_definition, inside
from derivations.search.probability.scope import FAILURES, Scope, first_of
from derivations.search.probability.suprema import below_dual_norm
from derivations.search.probability.tails import quadratic
from derivations.terms import ONE, ZERO, Term, all_of, apply, log


def small_mean(scope: Scope, g: Term, limit: Term) -> Fact:
    """E[g] <= limit"""
    return first_of(scope, (_of_exponential, _over_ball, _of_maximum, _by_second_moment), g, limit)


def _of_exponential(scope: Scope, g: Term, limit: Term) -> Fact:
    for inequality in INEQUALITIES if g.op == "exp" else ():
        with suppress(*FAILURES):
            bound = cumulant(scope, g.args[0], inequality)
            p, positive = cumulant_of(bound), compared(scope, limit > 0)
            enough = compared(scope, p <= log(limit))
            return cited("exponential_below", bound, positive, enough, x=apply("E", g), p=p, d=limit)
    raise scope.stuck(g)


def _by_second_moment(scope: Scope, g: Term, limit: Term) -> Fact:
    if not any(part.op in ("abs", "norm", "sqrt") for part in coefficients(scope.ring, g, is_random)):
        raise scope.stuck(g)
    enough = compared(scope, all_of((limit >= 0, apply("E", g**2) <= limit**2)))
    square = cited("mean_square", finite(scope, g**2), X=g)
    return whatever([limit], apply("E", g) <= limit, square, enough)


def _over_ball(scope: Scope, g: Term, limit: Term) -> Fact:
    ((top, weight), *others) = coefficients(scope.ring, g, is_random).items()
    if others or top.op != "sup":
        raise scope.stuck(g)
    below = below_dual_norm(scope, top)
    larger, same = apply("mul", weight, below.claim.args[1]), scope.identity(g, apply("mul", weight, top))
    pointwise = whatever(
        [g, weight, below.claim.args[1]], g <= larger, below, same.fact, scope.arithmetic(weight >= 0)
    )
    means = [apply("E", g), apply("E", larger)]
    bound = averaged(lambda x, y: x <= y, means, pointwise, finite(scope, g), finite(scope, larger))
    return whatever([limit], means[0] <= limit, bound, small_mean(scope, larger, limit))


def _quadratic(c: Term, m: Term, v: Term, rate: Term) -> Term:
    return apply("add", c, apply("mul", m, rate), apply("mul", v, rate**2) / 2)


def _of_maximum(scope: Scope, g: Term, limit: Term) -> Fact:
    """The exponential of a maximum is at most the sum of those of its members."""
    if (meaning := by_definition(g, "maxnorm")).evidence is not None:
        bound = _of_maximum(scope, meaning.new, limit)
        return whatever([limit], apply("E", g) <= limit, bound, inside(apply("E", g), meaning).fact)
    ((top, weight), *others) = coefficients(scope.ring, g, is_random).items()
    if others or top.op != "sup":
        raise scope.stuck(g)
    rate = scope.fresh
    rated = scope.with_fresh(rate > 0)
    within, index, where, body = rated.opened(top)
    scale, count = apply("mul", rate, weight), log(apply("sum", index, where, ONE))
    u = apply("mul", scale, body)
    bound = cumulant(within, u, hoeffding)
    c, m, v = quadratic(within, cumulant_of(bound), rate)
    m = ZERO if index in m.free else m
    if index in v.free:
        entropy = normal(scope, c + count).new
        v = scope.assuming(entropy > 0).ring.simplify(normal(scope, (limit - m) ** 2).new / (2 * entropy))
    p = _quadratic(c, m, v, rate)
    each = generalised(index, where, restated(within, bound, Same(u, u), ceiling=p))
    facts = (each, finite_range(scope, top), inhabited(scope, top))
    soft = cited("cumulant_of_maximum", *facts, c=scale, p=p, W=formula(body, index), R=range_of(top))
    whole, entropy = apply("mul", rate, g), apply("add", c, count)
    same = rated.identity(whole, apply("mul", scale, top))
    every = generalised(rate, rate > 0, restated(rated, soft, same, ceiling=_quadratic(entropy, m, v, rate)))
    sign = cited("entropy_of_range", finite_range(scope, top), inhabited(scope, top), R=range_of(top))
    sign = in_normal_form(scope, sign.parts()[0])
    wanted = all_of((entropy >= 0, m <= limit, apply("mul", 2, v, entropy) <= (limit - m) ** 2))
    enough = supposing(sign, compared(scope.assuming(sign.claim), wanted))
    return cited("mean_by_cumulant", every, finite(scope, g), enough, X=g, c=entropy, m=m, v=v, d=limit)
