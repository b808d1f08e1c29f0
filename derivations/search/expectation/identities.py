"""Linear equations between moments, and the bounds that tie an event to its parts."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

import numpy as np

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft
from derivations.search.expectation.averaging import average
from derivations.search.expectation.envelopes import chords_of
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import all_moments, outer_moments, unique
from derivations.search.expectation.pointwise import first, plainly
from derivations.search.expectation.setting import Setting, tails_of
from derivations.search.expectation.span import Span
from derivations.terms import ONE, Term, eq, integrand, lift, product, total


def identities(setting: Setting, evidence: Evidence, formulas: Iterable[Term]) -> Iterator[Fact]:
    """For each moment of the formulas that is a combination of simpler ones, the equation that says so.

    Most come of multiplying out. The rest hold through kinks, or because a variable takes two values.
    """
    moments = [m for m in all_moments(*formulas) if setting.integrable(integrand(m))]
    moments = unique((*moments, *map(setting.mean, _under_kinks(setting, moments))))
    span, basis = Span(setting.ring), [ONE]
    for moment in sorted(moments, key=lambda m: (integrand(m).size, m is not setting.mean(integrand(m)))):
        g = integrand(moment)
        if (found := span.add(g)) is not None:
            yield _identity(setting, moment, *found)
            basis += [g] if any(c.op != "num" for c in found[1].values()) else []
        elif (coefficients := _fitted(evidence, g, basis)) is not None:
            yield _identity(setting, moment, ONE, coefficients)
        elif (chord := _exact_chord(setting, evidence, g)) is not None:
            yield chord
        else:
            basis.append(g)
    for g in map(integrand, moments):
        if g.op == "ind" and (parts := tails_of(g)) and all(setting.mean(part) in moments for part in parts):
            yield _union_bound(setting, g, parts)


def _under_kinks(setting: Setting, moments: list[Term]) -> list[Term]:
    """The u of each |u|, if there is also a max or a min that it may tie to it."""
    kinked = [g for g in map(integrand, moments) if g.op in ("abs", "max", "min")]
    if all(g.op == "abs" for g in kinked):
        return []
    return [g.args[0] for g in kinked if g.op == "abs" and setting.integrable(g.args[0])]


def _union_bound(setting: Setting, g: Term, parts: list[Term]) -> Fact:
    """What ties an event to its tails: that it is their union, or their intersection."""
    if g.args[0].op in ("or", "ge", "gt"):
        return setting.averaged(lambda at: at(g) <= total(map(at, parts)))
    return setting.averaged(lambda at: at(g) >= total(map(at, parts)) - (len(parts) - 1))


def _fitted(evidence: Evidence, g: Term, basis: list[Term]) -> dict[Term, Term] | None:
    """Simple numbers that make g a combination of the basis at every sampled outcome."""
    table = np.stack([evidence.values(term) for term in (g, *basis)], 1)
    table = table[(abs(table) < 1e3).all(1)]
    if len(table) < 100 or np.ptp(table[:, 0]) == 0:
        return None
    fit = np.linalg.lstsq(table[:, 1:], table[:, 0])[0]
    numbers = [Fraction(c).limit_denominator(12) for c in fit]
    if abs(table[:, 1:] @ np.array(numbers, float) - table[:, 0]).max() > 1e-9:
        return None
    return {term: lift(c) for term, c in zip(basis, numbers, strict=True) if c}


def _exact_chord(setting: Setting, evidence: Evidence, g: Term) -> Fact | None:
    if g.op == "ind" or not any(h.op in ("or", "integer", "eq") and h.is_random for h in setting.outcome):
        return None
    chords = chords_of(setting, g, ("eq",))
    return next((f for f in chords if evidence.supports(f) and len(outer_moments(f.statement)) > 1), None)


def _identity(setting: Setting, moment: Term, scale: Term, coefficients: dict[Term, Term]) -> Fact:
    def relation(at: Callable[[Term], Term]) -> Term:
        parts = (c if g is ONE else product((c, at(setting.mean(g)))) for g, c in coefficients.items())
        return eq(product((scale, at(moment))), total(parts))

    def tactic(goal: Goal) -> Proof:
        return average(Draft(goal), relation, first(plainly, setting.scalar)).by(plainly)

    left, right = relation(lambda m: m).args
    return Fact(eq(left, setting.ring.simplify(right)), tactic)
