"""Projections onto convex sets, and the steps by which a formula is seen to be convex."""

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
    one_spelling,
    square,
    unfolded,
)
from derivations.search.drafts import Draft, arith, step
from derivations.search.lemmas import use
from derivations.search.structures.atoms import by_algebra, evident
from derivations.terms import ONE, TRUE, Term, all_of, apply, eq, exp, index_range, lift, log, var
from derivations.terms.arrays import array, at, inner, minus, norm
from derivations.terms.binders import bind
from derivations.terms.definitions import unfold
from derivations.terms.operators.analysis import slope
from derivations.terms.operators.sets import member
from derivations.theory.lemmas.convexity import (
    ARRAYS,
    VECTORS,
    D,
    a,
    b,
    by_numbers,
    c,
    cauchy_schwarz,
    f,
    has_slope,
    on_segment,
    t,
)
from derivations.theory.lemmas.scripts import proves

x, y, z, p = VECTORS.points("xyzp")
m, C = var("m"), var("C")
nearest = on_segment(norm(minus(p, x)) <= norm(minus(mix(t, z, p), x)))


@VECTORS.proves(
    "obtuse",
    "the obtuse angle at a nearest point",
    [nearest],
    square(minus(p, x)) + square(minus(z, p)) <= square(minus(z, x)),
)
def _obtuse(goal: Goal) -> Proof:
    def each(left: Goal) -> Proof:
        draft, (share,) = fixed(Draft(left), 1)
        draft = instance(draft, nearest, share)
        squared = last(draft).rebuild(*(side**2 for side in last(draft).args))
        return draft.have(squared).keep([share > 0, squared]).by(by_numbers)

    values = {"a": -2 * inner(minus(x, p), minus(z, p)), "b": square(minus(z, p))}
    return use(Draft(goal), "convexity.limit", each, **values).by(by_numbers)


projected = apply("projection", x, C)
closed, filled = apply("closed_set", C, m), bind("exists", y, member(y, C), TRUE)


@VECTORS.proves(
    "projection",
    "the definition of the projection",
    [closed, filled],
    all_of(
        (
            member(projected, C),
            bind("forall", z, member(z, C), norm(minus(projected, x)) <= norm(minus(z, x))),
        )
    ),
)
def _projection(goal: Goal) -> Proof:
    chosen = unfold(projected, ["projection"]).args[0]
    best = chosen.args[0]

    def is_best(left: Goal) -> Proof:
        return unfolded(Draft(left), left.claim)[0].by(lambda parts: step(parts, "split", by=by_instance))

    def by_instance(left: Goal) -> Proof:
        if left.claim.op == "and":
            return step(left, "split", by=by_instance)
        if left.claim.op != "forall":
            return evident(left)
        draft, (other,) = fixed(Draft(left), 1)
        return instance(draft, [h for h in left.hypotheses if h.op == "forall"][-1], other).by(evident)

    def inhabited(left: Goal) -> Proof:
        draft = use(Draft(left), "convexity.nearest_point", x=x, n=m)
        draft = draft.then("obtain", last(draft), var("best"))
        return draft.by(lambda one: step(one, "witness", array("best", m), by=[is_best, evident]))

    draft = use(Draft(goal), "counting.choice", inhabited, A=best)
    draft = unfolded(unfolded(draft, last(draft))[0], goal.claim, "projection")[0]
    return draft.by(by_instance)


@VECTORS.proves(
    "projection_obtuse",
    "the obtuse angle at a projection",
    [closed, apply("convex_set", C, m), member(z, C)],
    inner(minus(x, projected), minus(z, projected)) <= 0,
)
def _projection_obtuse(goal: Goal) -> Proof:
    draft = invoke(Draft(goal), "projection", x, [evident, lambda left: step(left, "witness", z, by=evident)])
    least = last(draft)

    def each(left: Goal) -> Proof:
        inside, (share,) = fixed(Draft(left), 1)
        inside = defined_at(inside, goal.hypotheses[1], z, projected, share)
        return instance(inside, least, mix(share, z, projected)).by(evident)

    return invoke(draft, "obtuse", x, each, p=projected).by(by_numbers)


u, v = ARRAYS.points("xy")


@ARRAYS.proves(
    "norm_chord",
    "the triangle inequality",
    [is_share(t)],
    norm(mix(t, u, v)) <= t * norm(u) + (1 - t) * norm(v),
)
def _norm_chord(goal: Goal) -> Proof:
    point, cross = mix(t, u, v), inner(u, v)
    expanded = eq(
        inner(point, point), t**2 * inner(u, u) + 2 * t * (1 - t) * cross + (1 - t) ** 2 * inner(v, v)
    )
    draft = cauchy_schwarz(Draft(goal), u, v).have(expanded, identity)
    draft = draft.have(t * (1 - t) * (norm(u) * norm(v) - cross) >= 0, lambda left: arith(left, 7))
    return draft.then("transform", "pow", lift(2)).by(lambda left: arith(left, 9))


B, K = var("B"), var("K")
level = t * log(B) + (1 - t) * log(C)


@proves(
    "convexity.exp_chord",
    "the convexity of the exponential",
    [is_share(t), B > 0, C > 0, a <= t * b + (1 - t) * c],
    exp(a) <= exp(level) * t / B * exp(b) + exp(level) * (1 - t) / C * exp(c),
)
def _exp_chord(goal: Goal) -> Proof:
    first, second = b - log(B), c - log(C)
    middle = t * first + (1 - t) * second
    draft = Draft(goal)
    for end in (first, second):
        draft = draft.then("fact", "exp_tangent", (end, middle))
    draft = draft.have(
        exp(middle) <= t * exp(first) + (1 - t) * exp(second), lambda left: arith(left, 7, (False,))
    )
    chord = last(draft)
    draft = draft.then("fact", "exp_order", (a, level + middle)).have(exp(a) <= exp(level + middle))
    facts = [last(draft), exp(level) * chord.args[0] <= exp(level) * chord.args[1]]
    draft = draft.have(facts[1], lambda left: Draft(left).keep([chord]).by())
    return draft.keep([B > 0, C > 0, *facts]).by(lambda left: arith(left, 7, (True,)))


A = var("A")


@proves(
    "convexity.log_chord",
    "taking logarithms",
    [A > 0, B > 0, C > 0, A <= exp(level) * t / B * B + exp(level) * (1 - t) / C * C],
    log(A) <= level,
)
def _log_chord(goal: Goal) -> Proof:
    draft = Draft(goal).have(A <= exp(level), by_algebra).keep([A > 0, A <= exp(level)])
    draft = draft.then("fact", "exp_order", (log(A), level))
    return draft.have(eq(exp(log(A)), A), by_algebra).by()


r, distance = var("r"), norm(minus(x, y))
approached = apply("forall", r, r > 0, bind("exists", y, D(y), distance < r))


def _close_by(draft: Draft, radius: Term) -> tuple[Draft, Term]:
    """Name a point of the range that is within a radius of x."""
    draft = instance(draft.then("let", var("rho"), radius), approached, var("rho"), by=arith)
    return draft.then("obtain", last(draft), var("near")), array("near", m)


_within = bind("forall", y, D(y), a <= K * distance)


@VECTORS.proves("limit_point", "passing to the limit", [approached, _within], a <= 0)
def _limit_point(goal: Goal) -> Proof:
    draft, near = _close_by(Draft(goal).then("contradiction"), a / (norm(K) + 1))
    return instance(draft, _within, near).by(lambda left: arith(left, 7))


_whole = VECTORS.functions[1]
_below = bind("forall", y, D(y), f(y) <= 0)


@VECTORS.proves(
    "continuity",
    "the continuity of a differentiable function",
    [approached, has_slope(_whole, x), _below],
    f(x) <= 0,
)
def _continuity(goal: Goal) -> Proof:
    draft = use(Draft(goal).then("contradiction"), "convexity.gradient", x=x, n=m, epsilon=1)
    draft = draft.then("obtain", last(draft), var("radius"))
    close, steep = last(draft), slope(_whole, x)
    draft, near = _close_by(draft, apply("min", var("radius"), f(x) / (norm(steep) + 1)))
    draft = cauchy_schwarz(
        instance(instance(draft, close, near, by=arith), _below, near), steep, minus(x, near)
    )
    draft = one_spelling(draft).have(
        eq(inner(steep, minus(near, x)), -inner(steep, minus(x, near))), identity
    )
    return draft.by(lambda left: arith(left, 9, (False,)))


_place = [index_range(a, ONE, m), index_range(b, ONE, var("n"))]


@ARRAYS.proves(
    "entries_apart",
    "leaving out the other entries",
    [*ARRAYS.whole_sizes, *_place],
    norm(at(u, a, b) - at(v, a, b)) <= norm(minus(u, v)),
)
def _entries_apart(goal: Goal) -> Proof:
    draft = use(Draft(goal), "linear.entry_square", x=minus(u, v), n=m, k=var("n"))
    return unfolded(draft, last(draft), "at")[0].by()
