"""Chords and parabolas that lie above or below a function, over the range of its argument.

Chords give the bounds of Hoeffding, Popoviciu, Bhatia and Davis, and Kantorovich; parabolas give those
of Bennett and Bernstein.
"""

from collections.abc import Callable, Iterator
from itertools import product as pairs

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.expectation.calculus import Curve
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import outer_moments, outside, unique
from derivations.search.expectation.pointwise import first, named
from derivations.search.expectation.setting import Setting
from derivations.terms import ZERO, Term, all_of, apply, eq, product, total


def minus(a: Term, b: Term) -> Term:
    return a if b is ZERO else a + -b if b.op != "neg" else a + b.args[0]


def chords(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    for g in (*setting.quantities, *setting.monomials, *setting.squares):
        yield from chords_of(setting, g)


def chords_of(setting: Setting, g: Term, relations: tuple[str, ...] = ("le", "ge")) -> Iterator[Fact]:
    for f in setting.curves(g):
        for a, b, op in pairs(setting.ends(f.argument, -1), setting.ends(f.argument, 1), relations):
            yield _chord(setting, f, a, b, op)


def _chord(setting: Setting, f: Curve, a: Term, b: Term, op: str) -> Fact:
    u, left = f.argument, setting.tidy(f(a))
    is_parabola = f.derived.derived.derived.quantity is ZERO and f.derived.derived.quantity is not ZERO
    slope = setting.tidy(f.derived((a + b) / 2) if is_parabola else (setting.tidy(f(b)) - left) / minus(b, a))

    def relation(at: Callable[[Term], Term]) -> Term:
        return apply(op, at(f.quantity), total((left, _times(slope, minus(at(u), a)))))

    def at_end(end: Term) -> Tactic:
        return lambda goal: Draft(goal).then("rewrite", u, end).by(first(arith, setting.scalar))

    def pointwise(goal: Goal) -> Proof:
        if op == "eq":
            return step(goal, "cases", eq(u, a), by=[at_end(a), at_end(b)])
        return step(goal, "cases", a < b, by=[setting.scalar, at_end(a)])

    if is_parabola or setting.holds(a < b):
        return setting.averaged(relation, by=pointwise if op == "eq" else None)
    return setting.averaged(relation, by=pointwise, split=a < b)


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
            reaches = [minus(end, c) for end in ends]
            if c is not ZERO and len(ends) == 2:
                reaches += [minus(*ends), minus(*ends[::-1])]
            through = [(f(c + d) - f(c) - f.derived(c) * d) / d**2 for d in map(setting.tidy, reaches)]
            for curvature in unique(map(setting.tidy, (*(bend(x) / 2 for x in (c, *ends)), *through))):
                yield from (_parabola(setting, f, c, square, curvature, op) for op in ("le", "ge"))


def _parabola(setting: Setting, f: Curve, c: Term, square: Term, curvature: Term, op: str) -> Fact:
    height, slope = setting.tidy(f(c)), setting.tidy(f.derived(c))
    u, offset = f.argument, minus(f.argument, c)

    def in_the_offset(goal: Goal) -> Proof:
        """A function of u - c alone needs only that u - c is within the width of u's range."""
        widths = [setting.tidy(b - a) for a, b in pairs(setting.ends(u, -1), setting.ends(u, 1))]
        if c is ZERO or not widths or outside(goal.claim, {offset: ZERO}).is_random:
            raise Stuck(goal)
        limits = [offset <= widths[0], offset >= setting.tidy(-widths[0])]
        kept = [h for h in goal.hypotheses if not h.is_random and not outer_moments(h)]
        return named(Draft(goal).have(all_of(limits)).keep((*kept, *limits)), [offset]).by(setting.scalar)

    def relation(at: Callable[[Term], Term]) -> Term:
        parts = (height, _times(slope, minus(at(u), c)), _times(curvature, at(square)))
        return apply(op, at(f.quantity), total(parts))

    return setting.averaged(relation, by=first(in_the_offset, setting.scalar))
