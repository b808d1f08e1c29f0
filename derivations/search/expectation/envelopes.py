"""Chords and parabolas that lie above or below a function, over the range of its argument.

Chords give the bounds of Hoeffding, Popoviciu, Bhatia and Davis, and Kantorovich; parabolas give those
of Bennett and Bernstein.
"""

from collections.abc import Iterator
from itertools import product as pairs

from derivations.search.expectation.calculus import Curve
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import unique
from derivations.search.expectation.setting import Setting
from derivations.terms import ZERO, Term, apply, product, total


def minus(a: Term, b: Term) -> Term:
    return a if b is ZERO else a + -b if b.op != "neg" else a + b.args[0]


def chords(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    for g in (*setting.quantities, *setting.monomials):
        yield from chords_of(setting, g)


def chords_of(setting: Setting, g: Term) -> Iterator[Fact]:
    for f in setting.curves(g):
        for a, b, op in pairs(setting.ends(f.argument, -1), setting.ends(f.argument, 1), ("le", "ge")):
            yield _chord(setting, f, a, b, op)


def _chord(setting: Setting, f: Curve, a: Term, b: Term, op: str) -> Fact:
    u, width = f.argument, setting.tidy(b - a)
    left, right = setting.tidy(f(a)), setting.tidy(f(b))
    slope = setting.tidy((right - left) / width)
    if f.derived.derived.derived.quantity is ZERO:
        slope = setting.tidy(f.derived((a + b) / 2))  # the same for a parabola, and defined where a = b
    return setting.averaged(
        lambda at: apply(op, at(f.quantity), total((left, _times(slope, minus(at(u), a))))),
    )


def _times(c: Term, term: Term) -> Term:
    return ZERO if c is ZERO else product((c, term))


def parabolas(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """Each touches the function at 0 or at the mean, and is compared with a second moment of the goal."""
    for f in (f for g in setting.quantities for f in setting.curves(g)):
        u, bend = f.argument, f.derived.derived
        if bend.derived.quantity is ZERO and bend.quantity is not ZERO:
            continue
        ends = [*setting.ends(u, -1), *setting.ends(u, 1)]
        for c in unique((ZERO, setting.value(u), setting.mean(u))):
            square = minus(u, c) ** 2
            if setting.span.express(square) is None:
                continue
            through = [(f(end) - f(c) - f.derived(c) * (end - c)) / (end - c) ** 2 for end in ends]
            for curvature in unique(map(setting.tidy, (*(bend(x) / 2 for x in (c, *ends)), *through))):
                yield from (_parabola(setting, f, c, square, curvature, op) for op in ("le", "ge"))


def _parabola(setting: Setting, f: Curve, c: Term, square: Term, curvature: Term, op: str) -> Fact:
    height, slope = setting.tidy(f(c)), setting.tidy(f.derived(c))
    return setting.averaged(
        lambda at: apply(
            op,
            at(f.quantity),
            total((height, _times(slope, minus(at(f.argument), c)), _times(curvature, at(square)))),
        )
    )
