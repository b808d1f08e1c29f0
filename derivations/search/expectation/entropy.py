"""The log-sum inequality, of which those of Gibbs and of Donsker and Varadhan are cases; and Pinsker's."""

from collections.abc import Iterator
from itertools import permutations

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, arith
from derivations.search.expectation.envelopes import minus
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.holder import mean_inequality
from derivations.search.expectation.moments import sources, unique
from derivations.search.expectation.pointwise import abstractly
from derivations.search.expectation.setting import Setting
from derivations.search.expectation.span import Span
from derivations.terms import ONE, Term, apply, log, product, sqrt


def _has_logs(setting: Setting) -> bool:
    return any(p.op in ("log", "log2", "exp") and p.is_random for g in setting.quantities for p in g.walk())


def _over(a: Term, b: Term) -> Term:
    return a if b is ONE else a / b


def log_sum(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """E[w*log(h/w)] <= E[w]*log(E[h]/E[w]) for positive w and h, by the tangent of log."""
    if not _has_logs(setting):
        return
    variables = [x for x in sources(*setting.quantities) if setting.integrable(x)]
    positive = [g for g in unique((*setting.quantities, *variables)) if setting.surely(g > 0)]
    span = Span(setting.ring, (*setting.quantities, *variables))
    roots = [(w, sqrt(w)) for w in variables if w in positive]
    for w, h in (*permutations((ONE, *positive), 2), *roots):
        if span.express(product((w, log(_over(h, w))))) is not None:
            yield _log_sum(setting, w, h)


def _log_sum(setting: Setting, w: Term, h: Term) -> Fact:
    ratio, c = _over(h, w), _over(setting.value(h), setting.value(w))
    quantity = product((w, log(ratio)))

    def tangent(goal: Goal) -> Proof:
        premises = [log(ratio) <= log(c) + ratio / c - 1, w > 0, c > 0]
        draft = Draft(goal).then("fact", "log_tangent", (ratio, c))
        return draft.by(abstractly(premises, [log(ratio), log(c), c, w, h], arith))

    fact = setting.averaged(
        lambda at: at(quantity) <= at(w) * (log(c) - 1) + at(h) / c,
        setting.mean(quantity) <= product((setting.value(w), log(c))),
        by=tangent,
    )

    def tactic(goal: Goal) -> Proof:
        draft = Draft(goal)
        for sign in (sign for g in (w, h) if g.is_random for sign in setting.range_facts(g)):
            draft = draft.have(sign.statement, sign.prove)
        return draft.by(fact.tactic)

    return Fact(fact.conclusion, tactic)


def remainders(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """Where f(u) exceeds its tangent at the mean c by at least (u - c)^2/w, with w linear in u, the
    inequality of Cauchy and Schwarz bounds E[|u - c|]. Padé's approximation of the excess gives w."""
    for f in (f for g in setting.quantities for f in setting.curves(g)) if _has_logs(setting) else ():
        u, c, bend = f.argument, setting.value(f.argument), f.derived.derived
        height, slope = setting.tidy(f(c)), setting.tidy(f.derived(c))
        tilt = setting.tidy(-2 * bend.derived(c) / (3 * bend(c) ** 2))
        weight = setting.tidy(2 / bend(c)) + tilt * minus(u, c)
        excess = minus(f.quantity, height) - product((slope, minus(u, c)))
        for g in setting.quantities:
            if any(part.op in ("abs", "max", "min", "ind") for part in g.walk()):
                distance = apply("abs", minus(u, c))
                yield mean_inequality(setting, distance, weight, excess)
