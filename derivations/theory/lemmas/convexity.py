"""Convex, smooth and Lipschitz functions: what their definitions say of gradients and subgradients.

Each lemma is stated twice: for arrays, and with `_on_line` after its name for numbers.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.search.convexity.steps import (
    defined_at,
    fixed,
    identity,
    instance,
    invoke,
    is_share,
    last,
    mix,
    multiplied,
    one_spelling,
    origin,
    rewritten,
    square,
    stated,
    unfolded,
)
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.linear.preparation import sizes
from derivations.search.structures.atoms import by_algebra, evident
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, call, eq, lift, substitute, var
from derivations.terms.arrays import array, inner, minus, norm, plus, scale
from derivations.terms.binders import bind, body_at, function
from derivations.terms.build import holds
from derivations.terms.operators.analysis import slope
from derivations.theory.lemmas.scripts import proves

a, b, c, q, r, s, t, L, mu = map(var, ("a", "b", "c", "q", "r", "s", "t", "L", "mu"))
f, h, D = partial(call, "f"), partial(call, "h"), partial(holds, "D")


class Space(NamedTuple):
    """Where a lemma's points lie."""

    #: The shape of the arrays, or nothing for numbers.
    shape: tuple[Term, ...]

    def points(self, names: str) -> list[Term]:
        return [array(name, *self.shape) if self.shape else var(name) for name in names]

    @property
    def functions(self) -> tuple[Term, Term]:
        """f on the range D, and f everywhere."""
        (u,) = self.points("u")
        return function(u, f(u), D(u)), function(u, f(u))

    @property
    def whole_sizes(self) -> list[Term]:
        return [apply("integer", size) for size in self.shape]

    def proves(self, key: str, title: str, given: Iterable[Term], claim: Term) -> Callable[[Tactic], Tactic]:
        return proves(f"convexity.{key}" if self.shape else f"convexity.{key}_on_line", title, given, claim)


LINE, VECTORS, ARRAYS = Space(()), Space((var("m"), ONE)), Space((var("m"), var("n")))


def near_start(body: Term) -> Term:
    return apply("forall", t, all_of((t > 0, t <= 1)), body)


def on_segment(body: Term) -> Term:
    return apply("forall", t, is_share(t), body)


def has_slope(whole: Term, x: Term) -> Term:
    return apply("differentiable_at", whole, x)


def above_tangent(whole: Term, x: Term, y: Term) -> Term:
    """How far f at y is above its tangent at x."""
    return f(y) - f(x) - inner(slope(whole, x), minus(y, x))


def with_square(draft: Draft, v: Term) -> Draft:
    return draft.have(inner(v, v) >= 0, lambda goal: Draft(goal).keep(()).by())


def differentiable_at(draft: Draft, known: Term, x: Term) -> Draft:
    """Go on knowing that a smooth or differentiable function is so at a point."""
    if known.op == "smooth":
        draft, known = unfolded(draft, known)[0], apply("differentiable", known.args[0])
    return defined_at(draft, known, x)


def by_numbers(goal: Goal) -> Proof:
    """Multiply out, forget what is no comparison of numbers, and let Z3 work."""
    draft = multiplied(Draft(goal))
    kept = (h for h in draft.goal.hypotheses if h.op in ("le", "lt", "ge", "gt", "eq", "ne", "or"))
    return draft.keep(kept).by(lambda left: arith(left, 7, (True, False)))


@proves("convexity.limit", "letting the step tend to 0", [near_start(a + b * t >= 0)], a >= 0)
def _limit(goal: Goal) -> Proof:
    draft = Draft(goal).then("contradiction").then("let", s, -a / (norm(b) - a))
    return instance(draft, goal.hypotheses[0], s, by=arith).by()


def _along_segments(space: Space) -> None:
    """The two links between a function's values on a segment and its slopes there. s is mostly 1 or -1."""
    (x, y), (_, whole) = space.points("xy"), space.functions
    between, towards = mix(t, y, x), minus(y, x)
    chords = near_start(a * t + b * t**2 <= s * (f(between) - f(x)))

    @space.proves(
        "slope_from_values",
        "the derivative as a limit of difference quotients",
        [has_slope(whole, x), chords],
        a <= s * inner(slope(whole, x), towards),
    )
    def slope_from_values(goal: Goal) -> Proof:
        along, rate, gap = function(t, s * f(between)), var("rate"), var("gap")
        start = Draft(goal).have(eq(mix(0, y, x), x), identity)
        draft = start.then("differentiate", along, ZERO, ONE, by=_moved(mix(0, y, x), x))
        draft = one_spelling(rewritten(draft, mix(0, y, x), x))
        draft = draft.have(eq(slope(along, ZERO), goal.claim.args[1]), by_numbers)
        draft = draft.then("let", rate, slope(along, ZERO)).then("let", gap, (a - rate) / 2)
        facts = draft.goal.hypotheses[-3:]
        draft = draft.then("contradiction")
        draft = draft.have(gap > 0, lambda left: Draft(left).keep([*facts, left.hypotheses[-1]]).by())
        draft = use(draft, "convexity.linear_approximation", g=partial(body_at, along), a=0, epsilon=gap)
        draft = draft.then("obtain", last(draft), r)
        close, small = last(draft), var("small")
        draft = draft.then("let", small, apply("min", 1, r / 2, gap / (norm(b) + 1)))
        bounds = all_of((small > 0, small <= 1, small < r, norm(b) * small < gap))
        draft = draft.have(bounds, lambda g: Draft(g).keep([r > 0, gap > 0, last(draft)]).by())
        draft = instance(instance(draft, close, small), chords, small)
        draft = one_spelling(rewritten(draft, mix(0, y, x), x, identity))
        draft = rewritten(draft, slope(along, ZERO), rate)
        return draft.keep([*bounds.args, eq(gap, (a - rate) / 2), *draft.goal.hypotheses[-2:]]).by(
            lambda left: arith(left, 7)
        )

    slopes = on_segment(
        all_of((has_slope(whole, between), s * inner(slope(whole, between), towards) <= a + b * t))
    )

    @space.proves("values_from_slopes", "the mean value theorem", [slopes], s * (f(y) - f(x)) <= a + b / 2)
    def values_from_slopes(goal: Goal) -> Proof:
        draft = mean_value(Draft(goal), s * f(between) - b * t**2 / 2, ONE, slopes)
        for end, point in ((0, x), (1, y)):
            draft = rewritten(draft, mix(end, y, x), point, identity)
        return draft.by(by_numbers)


def _moved(old: Term, point: Term) -> Tactic:
    return lambda goal: rewritten(Draft(goal), old, point, identity).by(evident)


def mean_value(draft: Draft, body: Term, end: Term, known: Term) -> Draft:
    """The theorem for a formula in t on [0, end]. `known` says what holds at each t, and is used at c."""
    along = function(t, body)

    def differentiated(before: Draft, at: Term) -> Draft:
        return instance(before, known, at).then("differentiate", along, at, ONE, by=evident)

    def everywhere(goal: Goal) -> Proof:
        inside, (at,) = fixed(Draft(goal), 1)
        return differentiated(inside, at).by(evident)

    draft = use(draft, "convexity.mean_value", [evident, everywhere], g=partial(body_at, along), a=0, b=end)
    return differentiated(draft.then("obtain", last(draft), var("inside")), var("inside"))


def _first_order(space: Space) -> None:
    (x, y, g), (partly, whole) = space.points("xyg"), space.functions
    towards = minus(y, x)

    def tangent(goal: Goal, modulus: Term) -> Proof:
        def chord(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            return defined_at(draft, goal.hypotheses[0], y, x, share).by(by_numbers)

        bend = modulus / 2 * square(towards)
        values = {"a": f(x) - f(y) + bend, "b": -bend, "s": lift(-1)}
        return invoke(Draft(goal), "slope_from_values", x, [evident, chord], **values).by(by_numbers)

    inside = [D(x), D(y), has_slope(whole, x)]
    space.proves(
        "tangent",
        "the first-order condition for convexity",
        [apply("convex", partly), *inside],
        above_tangent(whole, x, y) >= 0,
    )(partial(tangent, modulus=ZERO))
    space.proves(
        "strong_tangent",
        "the first-order condition for strong convexity",
        [apply("strongly_convex", partly, mu), *inside],
        above_tangent(whole, x, y) >= mu / 2 * square(towards),
    )(partial(tangent, modulus=mu))

    segment, below = on_segment(D(mix(t, y, x))), apply("subgradient", partly, x, g)
    room = f(y) - f(x) - inner(g, towards)

    @space.proves(
        "strong_subgradient",
        "the subgradient inequality of a strongly convex function",
        [apply("strongly_convex", partly, mu), below, D(x), D(y), segment],
        room >= mu / 2 * square(towards),
    )
    def _(goal: Goal) -> Proof:
        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            draft = defined_at(instance(draft, segment, share), goal.hypotheses[0], y, x, share)
            return defined_at(draft, below, mix(share, y, x)).by(by_numbers)

        bend = mu / 2 * square(towards)
        return use(Draft(goal), "convexity.limit", each, a=room - bend, b=bend).by(by_algebra)

    @space.proves(
        "only_subgradient",
        "the uniqueness of the subgradient of a differentiable function",
        [apply("subgradient", whole, x, g), has_slope(whole, x), *space.whole_sizes],
        eq(slope(whole, x), g),
    )
    def only_subgradient(goal: Goal) -> Proof:
        error = minus(g, slope(whole, x))

        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            return defined_at(draft, goal.hypotheses[0], mix(share, plus(x, error), x)).by(by_numbers)

        values = {"y": plus(x, error), "a": inner(g, error), "b": ZERO, "s": ONE}
        draft = invoke(Draft(goal), "slope_from_values", x, [evident, each], **values)
        return same_point(draft, *goal.claim.args)

    (z,) = space.points("z")
    least = bind("forall", z, TRUE, f(x) <= f(z))

    @space.proves(
        "fermat",
        "Fermat's rule",
        [least, has_slope(whole, x), *space.whole_sizes],
        eq(slope(whole, x), origin(x)),
    )
    def fermat(goal: Goal) -> Proof:
        def flat(left: Goal) -> Proof:
            draft, (point,) = fixed(unfolded(Draft(left), left.claim)[0], 1)
            return instance(draft, least, point).by(by_numbers)

        return one_spelling(
            invoke(
                Draft(goal), "only_subgradient", x, [flat, *[evident] * (1 + len(space.shape))], g=origin(x)
            )
        ).by(evident)

    between = mix(t, y, x)
    chord = h(between) <= t * h(y) + (1 - t) * h(x) - t * (1 - t) * q
    best = on_segment(all_of((f(x) + h(x) <= f(between) + h(between), chord)))

    @space.proves(
        "optimality",
        "the first-order condition for a minimum",
        [has_slope(whole, x), best],
        h(x) + q <= h(y) + inner(slope(whole, x), towards),
    )
    def optimality(goal: Goal) -> Proof:
        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            return instance(draft, best, share).by(by_algebra)

        values = {"a": h(x) - h(y) + q, "b": -q, "s": ONE}
        return invoke(Draft(goal), "slope_from_values", x, [evident, each], **values).by(by_numbers)


def same_point(draft: Draft, first: Term, second: Term) -> Proof:
    """Two points are equal, as what is known makes the square of their distance at most 0."""
    if not first.is_array:
        return draft.by(by_numbers)
    by = [evident, evident, by_numbers]
    return use(draft, "linear.no_distance", by, x=first, y=second, **sizes(first)).by(evident)


def _smooth(space: Space) -> None:
    (x, y, g), (partly, whole) = space.points("xyg"), space.functions
    towards, change = minus(y, x), minus(slope(whole, y), slope(whole, x))
    segment = on_segment(D(mix(t, y, x)))

    @space.proves(
        "shorter",
        "the Cauchy-Schwarz inequality",
        [norm(g) <= c * norm(x)],
        all_of((inner(g, x) <= c * square(x), -inner(g, x) <= c * square(x), square(g) <= c**2 * square(x))),
    )
    def shorter(goal: Goal) -> Proof:
        draft = cauchy_schwarz(Draft(goal), g, x) if space.shape else Draft(goal)
        return draft.by(lambda left: step(left, "split", by=lambda part: arith(part, 7, (False,))))

    def slopes_apart(draft: Draft, known: Term, point: Term, share: Term) -> Draft:
        """The gradient at a share of the way differs from that at x by at most L times the distance."""
        draft = one_spelling(defined_at(draft, known, point, x))
        sides = last(draft).args
        values = {"g": sides[0].args[0], "x": minus(point, x), "c": L}
        return invoke(draft, "shorter", x, **values)

    @space.proves(
        "descent",
        "the descent lemma",
        [apply("smooth", partly, L), D(x), segment],
        all_of(sign * above_tangent(whole, x, y) <= L / 2 * square(towards) for sign in (ONE, -ONE)),
    )
    def descent(goal: Goal) -> Proof:
        known = goal.hypotheses[0]

        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            point = mix(share, y, x)
            draft = differentiable_at(instance(draft, segment, share), known, point)
            return slopes_apart(draft, known, point, share).by(
                lambda both: step(both, "split", by=[evident, partial(bounded, share=share)])
            )

        def bounded(left: Goal, share: Term) -> Proof:
            def at_start(case: Goal) -> Proof:
                return rewritten(Draft(case), share, ZERO).keep(()).by(by_numbers)

            def later(case: Goal) -> Proof:
                facts = [h for h in case.hypotheses if h.op == "le" and L in h.free][-3:-1]
                return Draft(case).have(share > 0).keep([share > 0, *facts]).by(by_numbers)

            return step(left, "cases", eq(share, 0), by=[at_start, later])

        def side(left: Goal) -> Proof:
            sign = left.claim.args[0].args[0]
            values = {"a": sign * inner(slope(whole, x), towards), "b": L * square(towards), "s": sign}
            return invoke(Draft(left), "values_from_slopes", x, each, **values).by(by_numbers)

        return step(goal, "split", by=side)

    def interpolation(goal: Goal, modulus: Term) -> Proof:
        """Compare the tangent at x with the descent lemma from y, at a step along the excess."""
        known = goal.hypotheses[1]
        excess, spare = minus(change, scale(modulus, towards)), L - modulus
        room = above_tangent(whole, x, y) - modulus / 2 * square(towards)

        def compared(draft: Draft, start: Term, z: Term) -> Draft:
            key = "tangent" if modulus is ZERO else "strong_tangent"
            draft = invoke(differentiable_at(draft, known, x), key, x, y=z, D=lambda _: TRUE)
            return invoke(draft, "descent", x, _anywhere, x=start, y=z, D=lambda _: TRUE)

        def each(left: Goal) -> Proof:
            draft, (size,) = fixed(Draft(left), 1)
            return compared(draft, y, minus(y, scale(size, excess))).by(by_numbers)

        steps = apply("forall", s, TRUE, room >= (s - spare / 2 * s**2) * square(excess))
        draft = Draft(goal).have(steps, each)
        flat = all_of((room >= 0, room <= spare / 2 * square(towards)))
        draft = draft.have(flat, lambda left: compared(Draft(left), x, y).by(by_numbers))
        given = [
            substitute(part, {room: a, square(excess): b, square(towards): c}) for part in (steps, *flat.args)
        ]
        values = (a, b, c), (room, square(excess), square(towards))

        def general(left: Goal) -> Proof:
            def case(size: Term) -> Tactic:
                return lambda one: instance(Draft(one), given[0], size).by(
                    lambda end: arith(end, 7, (True, False))
                )

            def no_spare(one: Goal) -> Proof:
                return step(one, "cases", b > 0, by=[case((a + 1) / b), arith])

            return step(left, "cases", spare > 0, by=[case(1 / spare), no_spare])

        by = [general, *[evident] * 4]
        return draft.then("lemma", (*given, c >= 0), b <= 2 * spare * a, *values, by=by).by(by_numbers)

    space.proves(
        "cocoercive",
        "the co-coercivity of the gradient",
        [apply("convex", whole), apply("smooth", whole, L)],
        square(change) <= 2 * L * above_tangent(whole, x, y),
    )(partial(interpolation, modulus=ZERO))
    space.proves(
        "interpolation",
        "the interpolation inequality",
        [apply("strongly_convex", whole, mu), apply("smooth", whole, L)],
        square(minus(change, scale(mu, towards)))
        <= 2 * (L - mu) * (above_tangent(whole, x, y) - mu / 2 * square(towards)),
    )(partial(interpolation, modulus=mu))


def _anywhere(goal: Goal) -> Proof:
    return fixed(Draft(goal), 1)[0].by(evident) if goal.claim.op == "forall" else stated(goal)


def cauchy_schwarz(draft: Draft, x: Term, y: Term) -> Draft:
    return use(draft, "linear.cauchy_schwarz", x=x, y=y, **sizes(x))


_x, _y, _g = LINE.points("xyg")
_ON_LINE = LINE.functions[1]


@LINE.proves(
    "supporting_hyperplane",
    "the supporting line of a convex function",
    [apply("convex", _ON_LINE)],
    apply("exists", _g, TRUE, apply("subgradient", _ON_LINE, _x, _g)),
)
def _supporting_line(goal: Goal) -> Proof:
    draft = use(unfolded(Draft(goal), goal.hypotheses[0])[0], "means.supporting_line", a=_x)
    draft = draft.then("obtain", last(draft), _g)
    below = last(draft)

    def supports(left: Goal) -> Proof:
        inside, (point,) = fixed(unfolded(Draft(left), left.claim)[0], 1)
        return instance(inside, below, point).by(evident)

    return draft.by(lambda left: step(left, "witness", _g, by=[evident, supports]))


for _space in (LINE, ARRAYS):
    _along_segments(_space)
    _first_order(_space)
    _smooth(_space)
