"""Choosing what to differentiate: the claim, divided by whatever makes its derivative simplest."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derivations.kernel import Goal, gap
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import algebra
from derivations.kernel.bounds import bounds
from derivations.kernel.polynomials import Poly
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.scalar.forms import by_atom, difficulty, factored, groups, present, transcendental
from derivations.search.scalar.preparation import isolate, meet_bounds
from derivations.search.scalar.sampling import samples_of
from derivations.search.scalar.task import Task
from derivations.terms import FALSE, ONE, Term, derivative, ne, smooth


class Form(NamedTuple):
    """The claim's f is divisor * g. `slope` is the derivative of g in x."""

    x: Term
    divisor: Term
    g: Term
    slope: Term
    difficulty: float
    #: Whether g is concave, and `difficulty` is that of its second derivative.
    concave: bool = False


@lru_cache(maxsize=512)
def forms(goal: Goal, x: Term, cleared: Term) -> list[Form]:
    """The ways to differentiate in x, the most promising first."""
    f = gap(goal.claim)[1]
    if FALSE in smooth(f, x):
        return []
    found, samples, sides = [], samples_of(goal), {bound.side for bound in bounds(goal.hypotheses, x)}
    # Away from the ends of its range, x is in general position: divisors there are not zero.
    inside = goal.assuming(*(b._replace(strict=True).on(x) for b in bounds(goal.hypotheses, x)))
    for divisor in dict.fromkeys(_divisors(inside, x, cleared)):
        ring = algebra((inside if divisor is ONE else inside.assuming(ne(divisor, 0))).hypotheses)
        g = f if divisor is ONE else present(ring, ring.cancelled(ring.normal(f / divisor)))
        ring = algebra(Goal(ring.hypotheses, f).assuming(*smooth(g, x)).hypotheses)
        slope = ring.cancelled(ring.normal(derivative(g, x)))
        score = difficulty(ring, slope) + (divisor is not ONE) / 100
        found.append(Form(x, divisor, g, ring.term(slope), score))
        if len(sides) == 2 and samples.varies(found[-1].slope):
            bend = derivative(found[-1].slope, x)
            if samples.sign(bend) < 0:
                score = min(score, difficulty(ring, ring.cancelled(ring.normal(bend))) + 0.02)
                found.append(found[-1]._replace(difficulty=score, concave=True))
    return sorted(found, key=lambda form: form.difficulty)


def promising_forms(task: Task) -> list[Form]:
    """Forms in every variable, the most promising first; more of them when there is slack."""
    if not task.opened:
        task.opened[None] = []
        task.spend(len(task.variables) * (2 + task.f.size / 6))
    found = [form for x in task.variables for form in forms(task.goal, x, task.cleared)[: 4 + task.slack]]
    limit = task.difficulty + (0.35 + task.slack if transcendental(task.f) else -0.001)
    return sorted((form for form in found if form.difficulty <= limit), key=lambda form: form.difficulty)


def _divisors(goal: Goal, x: Term, cleared: Term) -> Iterator[Term]:
    """1, and the coefficients whose removal lets differentiation remove a logarithm or a whole term."""
    ring, samples = algebra(goal.hypotheses), samples_of(goal)
    top = ring.cancelled(ring.normal(gap(goal.claim)[1])).top
    yield ONE
    coefficients: list[Poly] = [ring.normal(cleared).top] if transcendental(goal.claim, x) else []
    for atom in poly.atoms(top):
        if atom.op in ("log", "atan") and x in atom.free:
            by_power = by_atom(top, atom)
            coefficients.append(by_power[max(by_power, key=lambda key: dict(key).get(atom, 0))])
    growing = groups(top, lambda atom, _: atom.op == "exp" and x in atom.free)
    if len(growing) > 1:
        if len(by_power := by_atom(top, x)) > 1:  # among exponentials, x itself is a logarithm
            coefficients.append(by_power[max(by_power, key=lambda key: dict(key).get(x, 0))])
        for key, rest in growing.items() if len(growing) <= 3 else []:
            coefficients.append(poly.shift(rest, dict(key)))
        coefficients += [poly.shift(poly.constant(1), dict(key)) for key in growing][-4:]
    for coefficient in coefficients:
        factors = ring.factors(ring.normal(poly.to_term(coefficient)))[1]
        moving = {factor: e for factor, e in factors.items() if x in factor.free}
        if moving:
            side = samples.sign(factored(ring, Fraction(1), moving)) or 1
            yield factored(ring, Fraction(side), moving)


def divided(task: Task, form: Form, tactic: Tactic) -> Draft:
    """The goal with the claim divided as the form says, and every bound on x stated as one."""
    draft = bounded(Draft(task.goal), form.x)
    if form.divisor is ONE:
        return draft
    if not task.ring.is_positive(form.divisor, strict=True):
        draft = draft.have(form.divisor > 0, tactic)
    return draft.then("factor", task.positive(form.g), form.divisor)


def bounded(draft: Draft, x: Term) -> Draft:
    """State each hypothesis as a bound on x, and keep what the bounds say about the other variables."""
    for hypothesis in draft.goal.hypotheses:
        if x in hypothesis.free and len(hypothesis.free) > 1 and not transcendental(hypothesis, x):
            draft = isolate(draft, hypothesis, x)
    with suppress(Stuck):
        return meet_bounds(draft, x)
    return draft
