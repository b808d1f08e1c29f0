"""Jensen's inequality: a convex function lies above its tangent at the mean."""

from collections.abc import Iterator

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import branches
from derivations.search.drafts import Draft, arith, step
from derivations.search.expectation.calculus import Curve, gradient
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import outside, sources, unique
from derivations.search.expectation.pointwise import abstractly, first, named
from derivations.search.expectation.setting import Setting
from derivations.terms import Term, apply, product, total


def tangents(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    for g in (*setting.quantities, *setting.monomials):
        choices: list[tuple[Term, ...]] = [(curve.argument,) for curve in setting.curves(g)]
        others = tuple(u for u in setting.quantities if u is not g and u in g.walk())
        choices += [parts for parts in (others, tuple(sources(g))) if len(parts) > 1]
        for parts in unique(choices):
            if not outside(g, {u: setting.mean(u) for u in parts}).is_random:
                yield from (_tangent(setting, g, parts, op) for op in ("le", "ge"))


def maxima(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """The maximal inequality: f(E[max(u, v)]) <= E[f(max(u, v))] <= E[f(u)] + E[f(v)], and so for |u|."""
    for g in (g for g in setting.quantities if g.op in ("max", "abs")):
        for h in setting.quantities:
            alike = [other for other in setting.quantities if other.op == h.op]
            if h.op in ("exp", "pow", "cosh") and len(sources(h)) == 1:
                yield _maximum(setting, Curve(h, sources(h)[0]), g, alike)


def _maximum(setting: Setting, f: Curve, g: Term, alike: list[Term]) -> Fact:
    m = setting.mean(g)
    tangent = f(m) + f.derived(m) * (g - m)

    def pointwise(goal: Goal) -> Proof:
        draft = Draft(goal).have(tangent <= f(g), lambda left: named(Draft(left), [g]).by(setting.scalar))
        draft = draft.have(f(g) <= total(alike), first(lambda left: _by_branches(left, g), setting.scalar))
        return draft.by(abstractly([tangent <= f(g), f(g) <= total(alike)], [f(g), g], arith))

    return setting.averaged(
        lambda at: f(m) + f.derived(m) * (at(g) - m) <= total(map(at, alike)),
        f(m) <= total(map(setting.mean, alike)),
        by=pointwise,
    )


def _by_branches(goal: Goal, g: Term, skipped: int = 0) -> Proof:
    """Put for a kinked term each of the values that it can take."""
    (test, value), *later = branches(g)[skipped:]

    def here(case: Goal) -> Proof:
        return Draft(case).then("rewrite", g, value).by(arith)

    if not later:
        return here(goal)
    return step(goal, "cases", test, by=[here, lambda case: _by_branches(case, g, skipped + 1)])


def _tangent(setting: Setting, g: Term, parts: tuple[Term, ...], op: str) -> Fact:
    centre = {u: setting.value(u) for u in parts}
    height = setting.tidy(outside(g, centre))
    slopes = {u: setting.tidy(outside(slope, centre)) for u, slope in gradient(g, parts).items()}
    return setting.averaged(
        lambda at: apply(
            op, total((height, *(product((c, at(u) - centre[u])) for u, c in slopes.items()))), at(g)
        ),
        apply(op, height, setting.mean(g)),
    )
