"""What bounds on first and second derivatives say of a function, and the other way round."""

from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.convexity.steps import (
    bent,
    curvature,
    defined_at,
    fixed,
    identity,
    instance,
    invoke,
    last,
    mix,
    one_spelling,
    origin,
    rewritten,
    square,
    twice_differentiable,
    unfolded,
)
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.structures.atoms import by_algebra, evident
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, eq, lift, var
from derivations.terms.arrays import array, inner, matmul, minus, norm, plus, scale
from derivations.terms.binders import bind, body_at, function
from derivations.terms.operators.analysis import slope
from derivations.theory.lemmas.convexity import (
    ARRAYS,
    LINE,
    VECTORS,
    D,
    L,
    Space,
    a,
    above_tangent,
    by_numbers,
    c,
    cauchy_schwarz,
    differentiable_at,
    f,
    has_slope,
    mean_value,
    mu,
    near_start,
    on_segment,
    s,
    t,
)


def for_pairs(space: Space, body: Term) -> Term:
    """For all x and y in the range."""
    x, y = space.points("xy")
    return bind("forall", x, D(x), bind("forall", y, D(y), body))


def convex_range(space: Space) -> Term:
    x, y = space.points("xy")
    return for_pairs(space, on_segment(D(mix(t, y, x))))


def _opened(goal: Goal, count: int) -> tuple[Draft, list[Term]]:
    return fixed(unfolded(Draft(goal), goal.claim)[0], count)


def _by_signs(goal: Goal) -> Proof:
    return step(goal, "split", by=_by_signs) if goal.claim.op == "and" else arith(goal, 7, (False,))


def _lipschitz(space: Space) -> None:
    (x, g), (partly, whole) = space.points("xg"), space.functions

    def bounded(v: Term) -> Term:
        return all_of((square(v) <= L**2, norm(v) <= norm(L)))

    def rises_at_most(draft: Draft, known: Term, v: Term, size: Term) -> Draft:
        """From x, by a step of that size along v."""
        point = mix(size, plus(x, v), x)
        draft = rewritten(defined_at(draft, known, point, x), minus(point, x), scale(size, v), identity)
        length = eq(norm(scale(size, v)), size * norm(v))
        if not space.shape:
            return draft.have(length)
        squares = eq(inner(scale(size, v), scale(size, v)), size**2 * inner(v, v))
        return draft.have(squares, identity).have(
            length,
            lambda left: (
                Draft(left).keep([squares, *(h for h in left.hypotheses if h.free == {size})]).by(_by_signs)
            ),
        )

    @space.proves(
        "bounded_gradient",
        "the bound on the gradient of a Lipschitz function",
        [apply("lipschitz", whole, L), has_slope(whole, x)],
        bounded(slope(whole, x)),
    )
    def bounded_gradient(goal: Goal) -> Proof:
        v = slope(whole, x)

        def each(left: Goal) -> Proof:
            draft, (size,) = fixed(Draft(left), 1)
            return rises_at_most(draft, goal.hypotheses[0], v, size).by(by_algebra)

        values = {"y": plus(x, v), "a": -L * norm(v), "b": ZERO, "s": lift(-1)}
        draft = invoke(Draft(goal), "slope_from_values", x, [evident, each], **values)
        fact = inner(v, v) <= L * norm(v)
        return draft.have(fact, by_numbers).keep([fact]).by(_by_signs)

    @space.proves(
        "bounded_subgradient",
        "the bound on the subgradients of a Lipschitz function",
        [apply("lipschitz", whole, L), apply("subgradient", whole, x, g)],
        bounded(g),
    )
    def bounded_subgradient(goal: Goal) -> Proof:
        draft = defined_at(Draft(goal), goal.hypotheses[0], plus(x, g), x)
        draft = defined_at(draft, goal.hypotheses[1], plus(x, g))
        fact = inner(g, g) <= L * norm(g)
        return draft.have(fact, by_numbers).keep([fact]).by(_by_signs)

    slopes = bind("forall", x, D(x), all_of((has_slope(whole, x), norm(slope(whole, x)) <= L)))

    @space.proves(
        "lipschitz_by_slopes",
        "the mean value inequality",
        [convex_range(space), slopes],
        apply("lipschitz", partly, L),
    )
    def lipschitz_by_slopes(goal: Goal) -> Proof:
        draft, (u, v) = _opened(goal, 2)

        def each(left: Goal) -> Proof:
            inside, (share,) = fixed(Draft(left), 1)
            point = mix(share, u, v)
            inside = instance(instance(inside, goal.hypotheses[0], v, u, share), slopes, point)
            facts = [last(inside)]
            if space.shape:
                inside = cauchy_schwarz(inside, slope(whole, point), minus(u, v))
                facts.append(last(inside))
            return inside.by(
                lambda both: step(
                    both, "split", by=[evident, lambda one: Draft(one).keep(facts).by(_by_signs)]
                )
            )

        for sign in (ONE, -ONE):
            draft = invoke(
                draft, "values_from_slopes", x, each, x=v, y=u, a=L * norm(minus(u, v)), b=ZERO, s=sign
            )
        return draft.keep(draft.goal.hypotheses[-2:]).by()


def _convex_by_slopes(space: Space) -> None:
    (x, y), (partly, whole) = space.points("xy"), space.functions
    towards, strongly = minus(y, x), apply("strongly_convex", partly, mu)
    tangents = for_pairs(space, above_tangent(whole, x, y) >= mu / 2 * square(towards))

    @space.proves("convex_if_strongly", "strong convexity", [strongly, mu >= 0], apply("convex", partly))
    def convex_if_strongly(goal: Goal) -> Proof:
        draft, (u, v, share) = _opened(goal, 3)
        return defined_at(draft, strongly, u, v, share).by(_by_signs)

    @space.proves(
        "convex_by_tangents",
        "the first-order condition for convexity",
        [convex_range(space), tangents],
        strongly,
    )
    def convex_by_tangents(goal: Goal) -> Proof:
        draft, (u, v, share) = _opened(goal, 3)
        draft = instance(draft, goal.hypotheses[0], v, u, share)
        facts = []
        for weight, end in ((share, u), (1 - share, v)):
            draft = instance(draft, tangents, mix(share, u, v), end)
            high, low = last(draft).args
            facts.append(weight * (high - low) >= 0)
            draft = draft.have(facts[-1], partial(_weighted, share=share))
        return draft.keep(facts).by(by_numbers)

    change = minus(slope(whole, y), slope(whole, x))
    rising = for_pairs(space, inner(change, towards) >= mu * square(towards))

    @space.proves(
        "convex_by_slopes",
        "the monotonicity of the gradient",
        [convex_range(space), apply("differentiable", partly), rising],
        strongly,
    )
    def convex_by_slopes(goal: Goal) -> Proof:
        def tangent(left: Goal) -> Proof:
            draft, (u, v) = fixed(Draft(left), 2)

            def each(one: Goal) -> Proof:
                inside, (share,) = fixed(Draft(one), 1)
                point = mix(share, v, u)
                inside = instance(inside, goal.hypotheses[0], u, v, share)
                inside = instance(differentiable_at(inside, goal.hypotheses[1], point), rising, u, point)
                fact = last(inside)
                cases: list[Tactic] = [
                    lambda case: rewritten(Draft(case), share, ZERO).keep(()).by(by_numbers),
                    lambda case: Draft(case).have(share > 0).keep([share > 0, fact]).by(by_numbers),
                ]
                return inside.by(
                    lambda both: step(
                        both, "split", by=[evident, lambda g: step(g, "cases", eq(share, 0), by=cases)]
                    )
                )

            values = {"a": -inner(slope(whole, u), minus(v, u)), "b": -mu * square(minus(v, u)), "s": -ONE}
            draft = invoke(draft, "values_from_slopes", x, each, x=u, y=v, **values)
            return draft.keep([last(draft)]).by(by_numbers)

        return invoke(Draft(goal), "convex_by_tangents", x, [evident, tangent]).by(evident)


def _weighted(goal: Goal, share: Term) -> Proof:
    return (
        Draft(goal)
        .keep([*(h for h in goal.hypotheses if h.free == {share}), goal.hypotheses[-1]])
        .by(_by_signs)
    )


def _second_order(space: Space) -> None:
    (x, y, w, u), (partly, whole) = space.points("xywu"), space.functions
    towards, between = minus(y, x), mix(t, y, x)
    twice, along = twice_differentiable(whole, x), function(u, inner(slope(whole, u), w))

    @space.proves(
        "slope_of_slope",
        "the chain rule",
        [twice],
        all_of((has_slope(along, x), eq(inner(slope(along, x), y), inner(bent(whole, x, y), w)))),
    )
    def slope_of_slope(goal: Goal) -> Proof:
        draft = Draft(goal).then("differentiate", along, x, y, by=evident)
        return draft.by(lambda both: step(both, "split", by=[evident, by_numbers]))

    grows = near_start(a * t <= s * inner(minus(slope(whole, between), slope(whole, x)), w))

    @space.proves(
        "curvature_from_slopes",
        "the second derivative as a limit of difference quotients",
        [twice, grows],
        a <= s * inner(bent(whole, x, towards), w),
    )
    def curvature_from_slopes(goal: Goal) -> Proof:
        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            return instance(draft, grows, share).by(by_numbers)

        draft = invoke(Draft(goal), "slope_of_slope", x, y=towards)
        return invoke(draft, "slope_from_values", x, [evident, each], f=partial(body_at, along), b=ZERO).by(
            by_numbers
        )

    bends = on_segment(
        all_of(
            (
                has_slope(whole, between),
                twice_differentiable(whole, between),
                s * curvature(whole, between, towards) <= c,
            )
        )
    )

    @space.proves("taylor", "Taylor's theorem", [bends], s * above_tangent(whole, x, y) <= c / 2)
    def taylor(goal: Goal) -> Proof:
        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)

            def later(case: Goal) -> Proof:
                rate = s * inner(slope(whole, between), towards)
                done = mean_value(Draft(case).have(share > 0), rate, share, bends)
                return rewritten(done, mix(0, y, x), x, identity).by(by_numbers)

            cases: list[Tactic] = [
                lambda case: rewritten(Draft(case), share, ZERO).keep(()).by(by_numbers),
                later,
            ]
            by: list[Tactic] = [evident, lambda one: step(one, "cases", eq(share, 0), by=cases)]
            return instance(draft, bends, share).by(lambda both: step(both, "split", by=by))

        values = {"a": s * inner(slope(whole, x), towards), "b": c}
        return invoke(Draft(goal), "values_from_slopes", x, each, **values).by(by_numbers)

    upwards = bind("forall", w, TRUE, curvature(whole, x, w) >= mu * square(w))
    curved = bind("forall", x, D(x), all_of((has_slope(whole, x), twice, upwards)))

    @space.proves(
        "convex_by_curvature",
        "the second-order condition for convexity",
        [convex_range(space), curved],
        apply("strongly_convex", partly, mu),
    )
    def convex_by_curvature(goal: Goal) -> Proof:
        def tangent(left: Goal) -> Proof:
            draft, (first, second) = fixed(Draft(left), 2)

            def each(one: Goal) -> Proof:
                inside, (share,) = fixed(Draft(one), 1)
                inside = instance(inside, goal.hypotheses[0], first, second, share)
                inside = instance(inside, curved, mix(share, second, first))
                return instance(inside, last(inside), minus(second, first)).by(evident)

            values = {"c": -mu * square(minus(second, first)), "s": -ONE}
            draft = invoke(draft, "taylor", x, each, x=first, y=second, **values)
            return draft.keep([last(draft)]).by(by_numbers)

        return invoke(Draft(goal), "convex_by_tangents", x, [evident, tangent]).by(evident)

    def least_curvature(goal: Goal, modulus: Term) -> Proof:
        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            point = mix(share, plus(x, w), x)
            for start, end in ((x, point), (point, x)):
                draft = differentiable_at(draft, goal.hypotheses[1], start)
                key = "tangent" if modulus is ZERO else "strong_tangent"
                draft = invoke(draft, key, x, x=start, y=end, D=lambda _: TRUE)
            return draft.by(by_numbers)

        values = {"y": plus(x, w), "a": modulus * square(w), "s": ONE}
        return invoke(Draft(goal), "curvature_from_slopes", x, [evident, each], **values).by(by_numbers)

    regular = [apply("differentiable", whole), twice]
    space.proves(
        "curvature",
        "the second-order condition for convexity",
        [apply("convex", whole), *regular],
        curvature(whole, x, w) >= 0,
    )(partial(least_curvature, modulus=ZERO))
    space.proves(
        "strong_curvature",
        "the second-order condition for strong convexity",
        [apply("strongly_convex", whole, mu), *regular],
        curvature(whole, x, w) >= mu * square(w),
    )(partial(least_curvature, modulus=mu))

    @space.proves(
        "bounded_curvature",
        "the bound on the Hessian of a smooth function",
        [apply("smooth", whole, L), twice],
        all_of(sign * curvature(whole, x, w) <= L * square(w) for sign in (ONE, -ONE)),
    )
    def _(goal: Goal) -> Proof:
        def each(left: Goal) -> Proof:
            draft, (share,) = fixed(Draft(left), 1)
            point = mix(share, plus(x, w), x)
            draft = one_spelling(defined_at(draft, goal.hypotheses[0], point, x))
            draft = invoke(draft, "shorter", x, g=last(draft).args[0].args[0], x=minus(point, x), c=L)
            return draft.keep([share > 0, *draft.goal.hypotheses[-3:-1]]).by(by_numbers)

        def side(left: Goal) -> Proof:
            values = {"y": plus(x, w), "a": -L * square(w), "s": -left.claim.args[0].args[0]}
            return invoke(Draft(left), "curvature_from_slopes", x, [evident, each], **values).by(by_numbers)

        return step(goal, "split", by=side)

    least = bind("forall", u, TRUE, f(x) <= f(u))

    @space.proves(
        "least_curvature",
        "the second-order condition for a minimum",
        [least, *regular, *space.whole_sizes],
        curvature(whole, x, w) >= 0,
    )
    def least_curvature_at_minimum(goal: Goal) -> Proof:
        """Otherwise the slope along w is negative for a while, and the function falls."""
        point, bend, small = mix(t, plus(x, w), x), var("bend"), var("small")
        rate, start = function(t, inner(slope(whole, point), w)), mix(0, plus(x, w), x)
        draft = invoke(differentiable_at(Draft(goal), regular[0], x), "fermat", x)
        flat = last(draft := one_spelling(draft))
        draft = draft.then("let", bend, curvature(whole, x, w)).then("contradiction").have(bend < 0)
        draft = draft.then(
            "differentiate", rate, ZERO, ONE, by=lambda g: rewritten(Draft(g), start, x, identity).by(evident)
        )
        draft = draft.have(
            eq(slope(rate, ZERO), bend), lambda g: rewritten(Draft(g), start, x, identity).by(by_numbers)
        )
        draft = use(draft, "convexity.linear_approximation", g=partial(body_at, rate), a=0, epsilon=-bend / 2)
        draft = draft.then("obtain", last(draft), var("r"))
        close = last(draft)
        draft = draft.then("let", small, var("r") / 2).have(small > 0)
        known = apply("forall", t, all_of((ZERO <= t, t <= small)), has_slope(whole, point))

        def everywhere(left: Goal) -> Proof:
            inside, (share,) = fixed(Draft(left), 1)
            return differentiable_at(inside, regular[0], mix(share, plus(x, w), x)).by(evident)

        draft = mean_value(draft.have(known, everywhere), f(point), small, known)
        draft = instance(instance(draft, close, var("inside"), by=arith), least, mix(small, plus(x, w), x))
        draft = one_spelling(rewritten(one_spelling(draft), slope(rate, ZERO), bend))
        draft = rewritten(draft, start, x, identity)
        return rewritten(draft, flat.args[0], flat.args[1]).by(by_numbers)

    stretches = bind("forall", w, TRUE, square(bent(whole, x, w)) <= L**2 * square(w))
    gentle = bind("forall", x, D(x), all_of((twice, stretches)))

    @space.proves(
        "smooth_by_curvature",
        "the mean value inequality",
        [convex_range(space), apply("differentiable", partly), gentle, L >= 0],
        apply("smooth", partly, L),
    )
    def smooth_by_curvature(goal: Goal) -> Proof:
        def apart(left: Goal) -> Proof:
            draft, (second, first) = fixed(Draft(left), 2)
            change, way = minus(slope(whole, second), slope(whole, first)), minus(second, first)
            most = (L**2 * square(way) + square(change)) / 2

            def each(one: Goal) -> Proof:
                inside, (share,) = fixed(Draft(one), 1)
                point = mix(share, second, first)
                inside = instance(instance(inside, goal.hypotheses[0], first, second, share), gentle, point)
                inside = instance(inside, last(inside), way)
                error = minus(bent(whole, point, way), change)
                inside = invoke(inside, "slope_of_slope", x, x=point, y=way, w=change)
                inside = inside.have(inner(error, error) >= 0, lambda g: Draft(g).keep(()).by())
                return inside.by(lambda both: step(both, "split", by=[evident, by_numbers]))

            values = {"a": most, "b": ZERO, "s": ONE, "x": first, "y": second}
            draft = invoke(
                draft,
                "values_from_slopes",
                x,
                each,
                f=lambda p: inner(slope(whole, _as(p, x)), change),
                **values,
            )
            fact = square(change) <= L**2 * square(way)
            draft = draft.have(fact, lambda g: Draft(g).keep([g.hypotheses[-1]]).by(by_numbers))
            return one_spelling(draft.keep([fact, L >= 0])).by(_by_signs)

        return unfolded(Draft(goal), goal.claim)[0].by(lambda both: step(both, "split", by=[evident, apart]))


def _as(name: Term, like: Term) -> Term:
    return apply("array", name, *like.shape) if like.is_array else name


_x, _y, _z = LINE.points("xyz")
_secants = for_pairs(
    LINE,
    apply(
        "forall", _z, all_of((_x < _z, _z < _y)), (_y - _x) * f(_z) <= (_y - _z) * f(_x) + (_z - _x) * f(_y)
    ),
)


@LINE.proves(
    "convex_by_secants", "the definition of convexity", [_secants], apply("convex", LINE.functions[0])
)
def _by_secants(goal: Goal) -> Proof:
    draft, (u, v, share) = _opened(goal, 3)
    draft = draft.then("let", var("z"), mix(share, u, v))

    def ordered(low: Term, high: Term) -> Tactic:
        return lambda case: instance(Draft(case), _secants, low, high, _z, by=_by_signs).by(_by_signs)

    def inside(case: Goal) -> Proof:
        return step(case, "cases", u < v, by=[ordered(u, v), ordered(v, u)])

    ends = apply("or", eq(u, v), eq(share, 0), eq(share, 1))
    return draft.by(lambda left: step(left, "cases", ends, by=[_by_signs, inside]))


def _hessians() -> None:
    """The second-order conditions in the semidefinite order."""
    (x, w), (_, whole), (m, _) = VECTORS.points("xw"), VECTORS.functions, VECTORS.shape
    twice, hessian, one = twice_differentiable(whole, x), apply("hessian", whole, x), apply("identity", m)

    def script(key: str, goal: Goal) -> Proof:
        if goal.claim.op == "and":
            return step(goal, "split", by=partial(script, key))

        def form(left: Goal) -> Proof:
            draft, (point,) = fixed(Draft(left), 1)
            return invoke(draft, key, x, w=point).by(by_numbers)

        draft = one_spelling(use(Draft(goal), "convexity.symmetric_hessian", x=x, n=m))
        return unfolded(draft, draft.goal.claim)[0].by(lambda both: step(both, "split", by=[identity, form]))

    regular, title = [apply("differentiable", whole), twice], "the second-order condition for convexity"
    for prefix, name, given, matrices in (
        ("", title, [apply("convex", whole), *regular], [hessian]),
        ("strong_", title, [apply("strongly_convex", whole, mu), *regular], [minus(hessian, scale(mu, one))]),
        (
            "least_",
            "the second-order condition for a minimum",
            [bind("forall", w, TRUE, f(x) <= f(w)), *regular, *VECTORS.whole_sizes],
            [hessian],
        ),
        (
            "bounded_",
            "the bound on the Hessian of a smooth function",
            [apply("smooth", whole, L), twice],
            [minus(scale(L, one), hessian), plus(scale(L, one), hessian)],
        ),
    ):
        claim = all_of(apply("psd", matrix) for matrix in matrices)
        VECTORS.proves(f"{prefix}hessian", name, given, claim)(partial(script, f"{prefix}curvature"))

    first, second = array("A", m, m), array("B", m, m)
    alike = bind("forall", w, TRUE, eq(matmul(first, w), matmul(second, w)))

    @VECTORS.proves(
        "same_action", "comparing products with every vector", [apply("integer", m), alike], eq(first, second)
    )
    def same_action(goal: Goal) -> Proof:
        difference = minus(first, second)

        def vanishes(left: Goal) -> Proof:
            draft, (point,) = fixed(Draft(left), 1)
            draft = instance(draft, alike, point)
            image, known = matmul(difference, point), last(draft)
            draft = rewritten(
                draft,
                image,
                origin(point),
                lambda g: step(g, "coefficients", (known,), (ONE,), by=by_algebra),
            )
            return draft.have(eq(inner(origin(point), origin(point)), 0), identity).by()

        draft = use(Draft(goal), "linear.opnorm_best", [evident, vanishes], A=difference, c=0, n=m, k=m)
        draft = use(draft, "linear.norm_of_product", A=difference, X=one, m=m, n=m, k=m)
        draft = rewritten(draft, matmul(difference, one), difference, identity)
        return use(draft, "linear.no_distance", arith, x=first, y=second, n=m, k=m).by(evident)


for _space in (LINE, ARRAYS):
    _lipschitz(_space)
    _convex_by_slopes(_space)
for _space in (LINE, VECTORS):
    _second_order(_space)
_hessians()
