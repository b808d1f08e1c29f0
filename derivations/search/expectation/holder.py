"""The inequalities of Cauchy and Schwarz, Hölder and Lyapunov, by Young's with a well-chosen scale."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations

import numpy as np

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.expectation.averaging import average
from derivations.search.expectation.envelopes import minus
from derivations.search.expectation.evidence import Evidence, simplest_factor
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import unique
from derivations.search.expectation.pointwise import abstractly, first, plainly
from derivations.search.expectation.setting import Setting
from derivations.terms import ONE, Term, all_of, apply, conjuncts, eq, fresh, lift, product

_MAX_POOL = 9
_MAX_DEGREE = 7


def holder(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """For each three quantities, the weight w that makes |g| <= a^w * b^(1 - w), if there is one."""
    distances = [
        apply("abs", minus(*g.args))
        for g in setting.quantities
        if g.op in ("max", "min") and len(g.args) == 2
    ]
    pool = unique((ONE, *setting.quantities, *setting.monomials, *distances))[:_MAX_POOL]
    values = {g: evidence.values(g) for g in pool}
    logs = {g: np.log(np.maximum(abs(values[g]), 1e-200)) for g in pool}
    for a, b in combinations([g for g in pool if not (values[g] < -1e-12).any()], 2):
        for g in pool:
            large = abs(values[g]) > 1e-9
            if g is a or g is b or (large & ((values[a] == 0) | (values[b] == 0))).any():
                continue
            excess, unit = (logs[g] - logs[b])[large], (logs[a] - logs[b])[large]
            w = Fraction(1, 2) if (excess <= unit / 2 + 1e-7).all() else simplest_factor(excess, unit)
            if w is not None and 0 < w < 1 and w.denominator <= _MAX_DEGREE:
                yield mean_inequality(setting, g, *((a, b, w) if 2 * w >= 1 else (b, a, 1 - w)))


def _power(base: Term, n: int) -> Term:
    return base if n == 1 or base is ONE else base**n


def mean_inequality(setting: Setting, g: Term, a: Term, b: Term, w: Fraction = Fraction(1, 2)) -> Fact:
    """From |g|^n <= a^p * b^q at each outcome, where w = p/n and q = n - p, the same of the means."""
    n, p = w.denominator, w.numerator

    def bound(x: Term, y: Term, z: Term) -> Term:
        base = apply("abs", x) if n % 2 and not setting.surely(g >= 0) else x
        return _power(base, n) <= product((_power(y, p), _power(z, n - p)))

    def tactic(goal: Goal) -> Proof:
        draft = Draft(goal)
        for side in (a, b):
            if side.is_random and not setting.holds(setting.mean(side) >= 0):
                sign = _nonnegative(setting, side)
                draft = draft.have(sign.statement, sign.prove)
        draft = draft.have(apply("surely", premise), lambda left: step(left, "outcome", by=setting.scalar))
        return draft.by(_Young(setting, g, a, b, p, n - p, premise).prove)

    premise = all_of((bound(g, a, b), *(side >= 0 for side in (a, b) if side.is_random)))
    return Fact(bound(*map(setting.mean, (g, a, b))), tactic, premise)


def _nonnegative(setting: Setting, g: Term) -> Fact:
    return setting.averaged(lambda at: at(g) >= 0)


class _Young:
    """For every s, n*s^p*g <= p*s^n*a + q*b. Average, with s^q = E[g]/E[a], or a large s if E[a] = 0."""

    def __init__(self, setting: Setting, g: Term, a: Term, b: Term, p: int, q: int, premise: Term) -> None:
        self.setting, self.quantities, self.p, self.q, self.premise = setting, (g, a, b), p, q, premise

    def prove(self, goal: Goal) -> Proof:
        g = self.quantities[0]
        if self.p == self.q or self.setting.surely(g >= 0):
            return self._signed(1)(goal)
        return step(goal, "cases", self.setting.mean(g) >= 0, by=[self._signed(1), self._signed(-1)])

    def _signed(self, sign: int) -> Tactic:
        g, a, b = map(self.setting.mean, self.quantities)
        g = g if sign > 0 else -g

        def tactic(goal: Goal) -> Proof:
            usual = self._scaled(sign, g / a if a is not ONE else g, self.q)
            if self.setting.holds(a > 0):
                return usual(goal)

            def vanishing(case: Goal) -> Proof:
                large = self._scaled(sign, (b + 1) / g, self.p)
                return step(case, "cases", eq(g, 0), by=[first(plainly, arith), large])

            return step(goal, "cases", a > 0, by=[usual, vanishing])

        return tactic

    def _scaled(self, sign: int, value: Term, root: int) -> Tactic:
        """The proof with s^root = value."""
        p, q, setting = self.p, self.q, self.setting
        g, a, b = self.quantities

        def tactic(goal: Goal) -> Proof:
            s = fresh("s", goal.claim, *goal.hypotheses)
            draft = Draft(goal).then("let", s, value if root == 1 else value ** Fraction(1, root))
            facts = [eq(_power(s, root), value), *([] if p == q else [s >= 0])]
            for fact in facts:
                draft = draft.have(fact, _hard)
            definition = [h for h in draft.goal.hypotheses if s in h.free and h not in facts]
            draft = draft.keep(h for h in draft.goal.hypotheses if h not in definition)

            def relation(at: Callable[[Term], Term]) -> Term:
                x, y, z = (at(setting.mean(u)) if u.is_random else u for u in (g, a, b))
                right = product((lift(p), s ** (p + q), y)) + product((lift(q), z))
                return product((lift(sign * (p + q)), _power(s, p), x)) <= right

            return average(draft, relation, self._pointwise(s, sign)).by(_hard)

        return tactic

    def _pointwise(self, s: Term, sign: int) -> Tactic:
        premises = [*conjuncts(self.premise), *([] if self.p == self.q else [s >= 0])]
        if self.setting.surely(self.quantities[0] >= 0) and self.quantities[0].is_random:
            premises.append(self.quantities[0] >= 0)
        return abstractly(premises, self.quantities, arith)


def _hard(goal: Goal) -> Proof:
    return arith(goal, 6, (False,))
