"""Bounds on the probability that a quantity passes a threshold: Markov's and Cantelli's."""

from collections.abc import Iterator
from itertools import product as pairs

from derivations.search.drafts import arith
from derivations.search.expectation.calculus import isolate
from derivations.search.expectation.envelopes import minus
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import outside, random_parts, sources, unique
from derivations.search.expectation.pointwise import abstractly
from derivations.search.expectation.setting import Setting
from derivations.terms import COMPARISONS, ZERO, Term, any_of, apply, eq, product, total


def _thresholds(indicator: Term) -> list[tuple[Term, Term]]:
    """Each part of the event's sides, with the constant value that puts it on the event's edge."""
    found = []
    for test in indicator.walk():
        if test.op in COMPARISONS and test.is_random:
            side, other = sorted(test.args, key=lambda arg: not arg.is_random)
            if other.is_random:
                side, other = side - other, ZERO
            for part in random_parts(side):
                if (edge := isolate(side, other, part)) is not None and not edge.is_random:
                    found.append((part, edge))
    return unique(found)


def markov(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """A quantity is beyond its value at the edge on one side of it, and within its range on the other."""
    for indicator, g in pairs(setting.events, (*setting.quantities, *setting.squares)):
        if g.op == "ind":
            continue
        edges = _thresholds(indicator)
        levels = [outside(g, {u: value}) for u, edge in edges for value in (edge, -edge)]
        limits = [(side, end) for side in (-1, 1) for end in setting.ends(g, side)]
        for x in sources(g) if len(sources(g)) == 1 else ():
            at_ends = [outside(g, {x: end}) for side in (-1, 1) for end in setting.ends(x, side)]
            limits += pairs((-1, 1), map(setting.tidy, at_ends))
        for level in unique(setting.tidy(level) for level in levels if not level.is_random):
            for side, end in unique(limits):
                for on, off in ((level, end), (end, level)):
                    yield _step(setting, g, "le" if side > 0 else "ge", indicator, on, off)


def _step(setting: Setting, g: Term, op: str, indicator: Term, on: Term, off: Term) -> Fact:
    jump = setting.tidy(minus(on, off))
    return setting.averaged(lambda at: apply(op, at(g), total((off, product((jump, at(indicator)))))))


def cantelli(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """If u - E[u] >= d >= 0 on an event, then (d*(u - E[u]) + Var[u])^2 >= (d^2 + Var[u])^2 on it."""
    for indicator in setting.events:
        for u, edge in _thresholds(indicator):
            centred = u - apply("E", u)
            if u.op != "ind" and setting.integrable(u) and setting.integrable(centred**2):
                for side, inside in pairs((1, -1), (True, False)):
                    yield _cantelli(setting, indicator, inside, u, edge, side)


def _cantelli(setting: Setting, indicator: Term, inside: bool, u: Term, edge: Term, side: int) -> Fact:
    m = apply("E", u)
    square = (u - m) ** 2
    v, d = setting.mean(square), setting.tidy(side * (edge - m))

    def share(x: Term) -> Term:
        return x if inside else 1 - x

    def excess(x: Term) -> Term:
        return x - m if side > 0 else m - x

    beyond = any_of((eq(share(indicator), 0), excess(u) >= d))
    premises = [beyond, share(indicator) <= 1, share(indicator) >= 0, d >= 0, v >= 0]
    fact = setting.averaged(
        lambda at: (
            (d**2 + v) ** 2 * share(at(indicator)) <= d**2 * at(square) + 2 * d * v * excess(at(u)) + v**2
        ),
        (d**2 + v) * share(setting.mean(indicator)) <= v,
        by=abstractly(premises, [indicator, u, d, v], arith),
        where=[d >= 0],
    )
    return Fact(fact.conclusion, fact.tactic, beyond, fact.guard)
