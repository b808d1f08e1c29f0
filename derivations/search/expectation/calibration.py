"""The pointwise step of a calibration bound: a score of the wrong sign does no better than the score 0."""

from contextlib import suppress

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.algebra import algebra
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.expectation.calculus import Curve
from derivations.search.expectation.moments import outside, random_parts, sources
from derivations.search.expectation.pointwise import first, from_only, named, plainly
from derivations.terms import ONE, ZERO, Term, all_of


def _losses(term: Term, score: Term) -> list[Term]:
    """The largest parts that are transcendental functions of the score alone."""
    if score not in sources(term):
        return []
    if term.op in ("exp", "log", "log2", "cosh") and term.free == score.free and sources(term) == [score]:
        return [term]
    return list(dict.fromkeys(loss for arg in term.args for loss in _losses(arg, score)))


def _indicators(term: Term) -> list[Term]:
    return [part for part in random_parts(term) if part.op == "ind"]


def by_sign_of_score(goal: Goal, by: Tactic) -> Proof:
    """For a claim with indicators that test a score, and with convex losses of it weighted at random."""
    if goal.claim.op in ("le", "ge") and len(sources(goal.claim)) > 1:
        for score in sources(*_indicators(goal.claim)):
            if _losses(goal.claim, score):
                return _by_cases(goal, score, by)
    raise Stuck(goal)


def _by_cases(goal: Goal, score: Term, by: Tactic) -> Proof:
    for indicator in _indicators(goal.claim):

        def where(value: Term, indicator: Term = indicator) -> Tactic:
            def tactic(case: Goal) -> Proof:
                draft = Draft(case).then("rewrite", indicator, value, by=plainly)
                return draft.by(first(plainly, lambda left: _by_cases(left, score, by)))

            return tactic

        return step(goal, "cases", indicator.args[0], by=[where(ONE), where(ZERO)])
    ring = algebra(goal.hypotheses)
    rate = ring.simplify(Curve(gap(goal.claim)[1], score).derived(ZERO))

    def without_score(left: Goal) -> Proof:
        """All that the hypotheses on the score may tell of the other variables is the sign of the rate."""
        signs = [sign for sign in (rate >= 0, rate <= 0) if algebra(left.hypotheses).holds(sign)]
        draft = Draft(left).have(all_of(signs))
        return draft.keep(h for h in draft.goal.hypotheses if score not in sources(h)).by(by)

    def wrong_sign(case: Goal) -> Proof:
        draft = Draft(case).have(outside(case.claim, {score: ZERO}), without_score)
        return _by_tangents_at_zero(draft, score, by)

    with suppress(Stuck):
        return without_score(goal)
    if ring.holds(rate * score >= 0):
        return Draft(goal).have(rate * score >= 0).by(wrong_sign)
    return step(goal, "cases", rate * score >= 0, by=[wrong_sign, without_score])


def _by_tangents_at_zero(draft: Draft, score: Term, by: Tactic) -> Proof:
    losses = _losses(draft.goal.claim, score)
    for loss in losses:
        f = Curve(loss, score)
        tangent = algebra(()).simplify(f(ZERO) + f.derived(ZERO) * score)
        draft = draft.have(loss >= tangent, from_only(by=by))
    return named(draft, losses).by(lambda left: arith(left, 4))
