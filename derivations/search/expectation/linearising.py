"""The claim's own tangent plane at its moments, as one pointwise inequality.

If the claim is F(E[g1], E[g2], ...) >= 0, the gradient of F gives the multipliers of g1, g2, ...
That works where F is concave, so the claim is also tried solved for each of its moments. A hypothesis on
moments comes in with a multiplier of its own.
"""

from collections.abc import Callable, Iterator
from itertools import combinations

from derivations.kernel import Goal, Proof, gap
from derivations.search.drafts import Draft, Tactic
from derivations.search.expectation.calculus import gradient, isolate
from derivations.search.expectation.evidence import Evidence, simplest_factor
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import outer_moments, outside, unique
from derivations.search.expectation.pointwise import first, named
from derivations.search.expectation.setting import Setting
from derivations.terms import ONE, ZERO, Term, apply, integrand, lift, product, total, variables

_ORDERINGS = ("le", "lt", "ge", "gt")
#: The coefficient of each quantity, and of 1.
Plane = dict[Term, Term]


def _forms(claim: Term) -> list[Term]:
    """The claim, and the claim solved for each moment, in either direction."""
    if claim.op == "or":
        return [form for part in claim.args for form in _forms(part)]
    if claim.op not in _ORDERINGS:
        return []
    found = [claim]
    for side, other in (claim.args, claim.args[::-1]):
        for moment in outer_moments(side):
            if side is not moment and (value := isolate(side, other, moment)) is not None:
                found += [moment <= value, moment >= value]
    return found


def _plane(setting: Setting, formula: Term) -> Plane:
    f = gap(formula)[1]
    slopes = gradient(f, outer_moments(f))
    plane = {ONE: setting.tidy(total((f, *(-(c * moment) for moment, c in slopes.items()))))}
    for moment, c in slopes.items():
        plane[integrand(moment)] = setting.tidy(total((plane.get(integrand(moment), ZERO), c)))
    return plane


def _height(plane: Plane, at: Callable[[Term], Term] = lambda g: g) -> Term:
    return total(c if g is ONE else product((c, at(g))) for g, c in plane.items() if c is not ZERO)


def tangent_planes(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    for form in _forms(setting.goal.claim):
        if evidence.ruled_out(form).any():
            yield _fact(setting, evidence, form, _plane(setting, form))


def multipliers(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """A multiplier is a simple number times one of the claim's coefficients or variables."""
    given = [h for h in setting.goal.hypotheses if h.op in (*_ORDERINGS, "eq") and outer_moments(h)]
    for form in _forms(setting.goal.claim):
        if not evidence.ruled_out(form).any():
            continue
        plane = _plane(setting, form)
        means = [apply("eq", m, m) for m in outer_moments(form) if m.op == "E" and not m.args[0].args]
        for hypothesis in (*given, *means):
            if hypothesis in given:
                constraint = _plane(setting, hypothesis)
            else:
                constraint = {ONE: -hypothesis.args[0], integrand(hypothesis.args[0]): ONE}
            constants = variables(form)
            differences = [a - b for a, b in combinations(constants, 2)]
            units = [*plane.values(), *constants, *outer_moments(form), *differences]
            for unit in unique((ONE, *(u for u in units if u.op != "num"))):
                for moved, where in _multiples(setting, evidence, plane, constraint, unit, hypothesis.op):
                    yield _fact(setting, evidence, form, moved, *where)


def _multiples(
    setting: Setting, evidence: Evidence, plane: Plane, constraint: Plane, unit: Term, relation: str
) -> Iterator[tuple[Plane, list[Term]]]:
    """The plane less a multiple of the constraint. The multiplier of an inequality must not be negative."""
    height, sizes = evidence.values(_height(plane)), evidence.values(unit)
    change = sizes * evidence.values(_height(constraint))
    for sign in (0,) if relation == "eq" else (1, -1):
        rows = sign * sizes >= 0
        r = simplest_factor(-height[rows], -change[rows])
        if r and sign * r >= 0:
            less = {g: -r * unit * c for g, c in constraint.items()}
            moved = {g: setting.tidy(plane.get(g, ZERO) + less.get(g, ZERO)) for g in plane | less}
            yield moved, [unit >= 0 if sign > 0 else unit <= 0] if sign else []


def _fact(setting: Setting, evidence: Evidence, form: Term, plane: Plane, *where: Term) -> Fact:
    """The plane's inequality, with the terms whose coefficients look negative on the smaller side."""
    negative = {g for g, c in plane.items() if not (evidence.values(c) > 0).any()}
    low = {g: setting.tidy(lift(-1) * c) for g, c in plane.items() if g in negative}
    high = {g: c for g, c in plane.items() if g not in negative}
    by = _through_region(setting, evidence, form)
    op = gap(form)[0]
    return setting.averaged(
        lambda at: apply(op, _height(low, at), _height(high, at)), form, by=by, where=where
    )


def _through_region(setting: Setting, evidence: Evidence, form: Term) -> Tactic:
    """If the claim holds of the integrands, it is enough that the plane bounds the region where it holds."""

    def tactic(goal: Goal) -> Proof:
        quantities = {moment: integrand(moment) for moment in outer_moments(form)}
        premise = outside(form, quantities)
        if not evidence.measures.meets([premise]).all() or setting.ring.equal(*premise.args):
            return setting.scalar(goal)
        ranges = [fact.pointwise for g in quantities.values() for fact in setting.range_facts(g)]
        kept = [h for h in goal.hypotheses if not h.is_random]

        def in_two_steps(goal: Goal) -> Proof:
            draft = Draft(goal)
            for formula in (premise, *ranges):
                draft = draft.have(formula, setting.scalar)
            return named(draft.keep((*kept, premise, *ranges)), quantities.values()).by(setting.scalar)

        return first(in_two_steps, setting.scalar)(goal)

    return tactic
