"""The supremum of a linear function over a ball, which is at most the radius times the dual norm."""

from derivations.kernel import Goal, Proof
from derivations.search.drafts import step
from derivations.search.probability.facts import (
    Fact,
    assumed,
    cited,
    derived,
    generalised,
    recalled,
    whatever,
)
from derivations.search.probability.normal_form import normal
from derivations.search.probability.scope import Scope
from derivations.terms import ONE, Term, all_of, apply, eq, index_range, over, var
from derivations.terms.arrays import array, inner
from derivations.terms.binders import body_at, bound_shape


def below_dual_norm(scope: Scope, top: Term) -> Fact:
    """top <= radius*norm(v), or maxnorm(v) for a ball of the 1-norm, where the body is inner(w, v)."""
    within, w, where, body = scope.opened(top)
    shape, ball = bound_shape(w, where), where.args[-1] if where.op == "and" else where
    if shape is None or shape[1] is not ONE or ball.op != "le" or ball.args[0].op not in ("norm", "pnorm"):
        raise scope.stuck(top)
    n, radius, k = shape[0], ball.args[1], within.fresh
    unit = over("stack", var("!k"), 1, n, apply("ind", eq(var("!k"), k)))
    coefficient = normal(within.with_fresh(index_range(k, 1, n)), body_at(top, unit)).new
    v = scope.named(over("stack", k, 1, n, coefficient)).new
    own, product = normal(within, body), normal(within, inner(array(w, n), v))
    same = own.then(within.identity(own.new, product.new)).then(product.backwards())
    is_round = ball.args[0].op == "norm"
    size = apply("norm" if is_round else "maxnorm", v)
    known = scope.arithmetic(all_of((apply("integer", n), n >= 1, radius >= 0)))
    holder = cited("ball_of_" + size.op, assumed(ball), known, x=array(w, n), v=v, n=n, c=radius)
    each = generalised(w, where, whatever([body], radius * size >= body, same.fact, holder))
    centre = cited("centre_of_ball", known, n=n)

    def tactic(goal: Goal) -> Proof:
        return step(goal, "extremum", top, radius * size, apply("zeros", n, 1), by=recalled)

    return derived(top <= radius * size, each, centre, known, by=tactic)
