"""The log-sum inequality, of which those of Gibbs and of Donsker and Varadhan are cases; and Pinsker's."""

from collections.abc import Iterator
from itertools import permutations
from itertools import product as pairs

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, arith
from derivations.search.expectation.calculus import Curve
from derivations.search.expectation.envelopes import minus
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.holder import mean_inequality
from derivations.search.expectation.moments import random_parts, sources, unique
from derivations.search.expectation.pointwise import abstractly
from derivations.search.expectation.setting import Setting
from derivations.search.expectation.span import Span
from derivations.terms import ONE, ZERO, Term, apply, log, product, sqrt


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
    for w, h in permutations((ONE, *positive), 2):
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


def _compared(setting: Setting) -> list[tuple[Term, Term]]:
    """The pairs of non-negative terms whose distance, or whose smaller one, is among the quantities."""
    found = []
    for part in (part for g in setting.quantities for part in random_parts(g)):
        match part:
            case Term("abs", (Term("add", (u, v)),)) if v.op in ("neg", "num"):
                found.append((u, v.args[0] if v.args else -v))
            case Term("min", (u, v)):
                found.append((u, v))
    return [(u, v) for u, v in unique(found) if setting.surely(u >= 0) and setting.surely(v >= 0)]


def affinities(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """Le Cam's step: E[sqrt(u*v)]^2 <= E[min(u, v)]*E[max(u, v)]."""
    for u, v in _compared(setting):
        root = sqrt(product((u, v)))
        yield mean_inequality(setting, root, apply("min", u, v), apply("max", u, v))
        for w in (u, v) if _has_logs(setting) else ():
            if setting.span.express(product((w, log(_over(root, w))))) is not None:
                yield _log_sum(setting, w, root)


def remainders(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """Pinsker's argument. If f(u) exceeds its tangent at v by (u - v)^2/w at least, with w linear in u,
    Cauchy and Schwarz bound E[|u - v|]. Padé's approximation of the excess gives w."""
    tidy = setting.ring.simplify
    for pair, g in pairs(_compared(setting), setting.quantities) if _has_logs(setting) else ():
        for u, v in (pair, pair[::-1]):
            f = Curve(g, u)
            if (evidence.values(f.derived.derived.quantity) < 0).any():
                f = Curve(-g, u)
            bend = f.derived.derived
            if u.is_random and bend.derived.quantity is not ZERO:
                weight = tidy(2 / bend(v) - 2 * bend.derived(v) / (3 * bend(v) ** 2) * (u - v))
                excess = minus(f.quantity, tidy(f(v) + f.derived(v) * (u - v)))
                yield mean_inequality(setting, apply("abs", minus(*pair)), weight, excess)
