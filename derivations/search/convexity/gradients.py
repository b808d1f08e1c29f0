"""The gradients and Hessians of functions that are given by a formula, and where they have them."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel.words import words_of
from derivations.search.convexity.adjoints import adjoint, matrix_of
from derivations.search.convexity.definitions import by_congruence
from derivations.search.convexity.properties import in_range, stated_of
from derivations.search.convexity.steps import (
    SLOPES,
    defined_at,
    derivatives_in,
    fixed,
    identity,
    invoke,
    is_unknown,
    last,
    one_spelling,
    plainly,
    point_like,
    rewritten,
    unfolded,
)
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.lemmas import Value, use
from derivations.search.strategy import Search
from derivations.search.structures.atoms import evident, ground
from derivations.terms import ONE, NotDifferentiable, Term, apply, eq, substitute
from derivations.terms.arrays import inner, matmul
from derivations.terms.binders import body_at, function, like_bound
from derivations.terms.calculus import differential
from derivations.terms.operators.analysis import slope


def along(f: Term, x: Term, h: Term) -> Term:
    """The derivative at a point along a step, as the rule `differentiate` writes it."""
    u = like_bound(f, "x", x, h)
    return substitute(differential(body_at(f, u), u, h)[0], {u: x})


def differentiated(search: Search, draft: Draft, f: Term, x: Term, h: Term) -> Draft:
    search.spend(draft.goal, 1 + f.size / 20)
    return draft.then("differentiate", f, x, h, by=partial(_condition, search))


def _condition(search: Search, goal: Goal) -> Proof:
    with suppress(Stuck):
        return plainly(goal)
    if goal.claim.op == "forall":
        return fixed(Draft(goal), 1)[0].by(partial(_condition, search))
    return by_regularity(search, goal) if goal.claim.op in REGULAR else search.solve(goal)


def _same_number(search: Search, goal: Goal) -> Proof:
    """An equation that holds for all values."""
    with suppress(Stuck):
        return identity(goal)
    return Draft(goal).keep(h for h in ground(goal) if not derivatives_in(h)).by(search.solve)


def _by_both_ways(search: Search, draft: Draft, value: Term) -> Proof:
    """The claim's left side is this value by the last steps, and its right side is so by algebra."""
    left = draft.goal.claim.args[0]
    draft = draft.have(eq(left, value), lambda goal: one_spelling(Draft(goal)).by(evident))
    return rewritten(draft, left, value).by(partial(_same_number, search))


def _tested(draft: Draft, a: Term, b: Term, by: Tactic) -> Draft:
    """Go on with a = b, from the inner products of both with any array."""
    sizes = dict(zip("nk", a.shape, strict=True))
    return use(draft, "linear.tested", [evident, evident, by], x=a, y=b, **sizes)


def with_slope(search: Search, draft: Draft, term: Term) -> tuple[Draft, Term]:
    """The formula for a gradient or a derivative, and the draft that knows their equation."""
    f, x = term.args
    if not x.is_array:
        value = along(f, x, ONE)
        return draft.have(
            eq(term, value), lambda goal: differentiated(search, Draft(goal), f, x, ONE).by(evident)
        ), value
    h = point_like(x, "h", draft.goal, term)
    value = words_of(draft.goal).normal(adjoint(along(f, x, h), h))

    def each(goal: Goal) -> Proof:
        inside, (k,) = fixed(Draft(goal), 1)
        return _by_both_ways(search, differentiated(search, inside, f, x, k), along(f, x, k))

    return _tested(draft, term, value, each), value


def _slope_function(search: Search, draft: Draft, f: Term, h: Term, use_of: Term) -> tuple[Draft, Term, Term]:
    """Write the formula for f's derivative along h in a term about the function that takes u to that."""
    old = use_of.args[0]
    u = like_bound(old, "u", h, f)
    formula = function(u, along(f, u, h))

    def leaf(goal: Goal, part: Term) -> Proof:
        point = next(p.args[1] for p in part.walk() if p.op in SLOPES)
        return one_spelling(differentiated(search, Draft(goal), f, point, h)).by(evident)

    changed = use_of.rebuild(formula, *use_of.args[1:])
    return (
        draft.then("extensionality", use_of, changed, by=partial(by_congruence, leaf=leaf)),
        formula,
        changed,
    )


def _outer(f: Term, h: Term) -> Term:
    """The function that takes a point to the derivative of f there along h."""
    u = like_bound(f, "u", h)
    return function(u, inner(slope(f, u), h))


def with_curvature(search: Search, draft: Draft, f: Term, x: Term, h: Term, k: Term) -> tuple[Draft, Term]:
    """The formula for the inner product of Hk with h, where H is the Hessian; and the draft that knows it."""
    value = along(function(u := like_bound(f, "u", h), along(f, u, h)), x, k)

    def both(goal: Goal) -> Proof:
        inside = differentiated(search, Draft(goal), _outer(f, h), x, k)
        inside, formula, _ = _slope_function(search, inside, f, h, slope(_outer(f, h), x))
        inside = rewritten(inside, slope(_outer(f, h), x), slope(formula, x))
        inside = one_spelling(differentiated(search, inside, formula, x, k))
        return rewritten(inside, last(inside).args[0], inside.goal.claim.args[0]).by(evident)

    return draft.have(eq(inner(matmul(apply("hessian", f, x), k), h), value), both), value


def with_hessian(search: Search, draft: Draft, term: Term) -> tuple[Draft, Term]:
    f, x = term.args
    h = point_like(x, "h", draft.goal, term)
    k, u = point_like(x, "k", draft.goal, term), like_bound(f, "u", h)
    value = words_of(draft.goal).normal(matrix_of(adjoint(along(function(u, along(f, u, h)), x, k), h), k))
    draft = draft.have(apply("twice_differentiable_at", f, x), partial(by_regularity, search))

    def column(goal: Goal) -> Proof:
        inside, (right,) = fixed(Draft(goal), 1)

        def each(one: Goal) -> Proof:
            within, (left,) = fixed(Draft(one), 1)
            return _by_both_ways(search, *with_curvature(search, within, f, x, left, right))

        return _tested(inside, matmul(term, right), matmul(value, right), each).by(evident)

    return use(draft, "convexity.same_action", [evident, column], A=term, B=value, m=x.shape[0]), value


def worked_out(search: Search, draft: Draft) -> Draft:
    """Put its formula for each derivative in view that has one, and for which the conditions hold."""
    failed: set[Term] = set()
    while True:
        draft = one_spelling(draft)
        found = derivatives_in(draft.goal.claim, *ground(draft.goal))
        term = next((term for term in found if term not in failed and not is_unknown(term.args[0])), None)
        if term is None:
            return draft
        failed.add(term)
        with suppress(Stuck, NotDifferentiable):
            draft = _with_formula(search, draft, term)


def _with_formula(search: Search, draft: Draft, term: Term) -> Draft:
    if term.args[0].args[2].op == "derivative":
        draft, formula = _second_on_line(search, draft, term)
        return rewritten(draft, term, formula)
    draft, value = (with_hessian if term.op == "hessian" else with_slope)(search, draft, term)
    return rewritten(draft, term, value)


def _second_on_line(search: Search, draft: Draft, term: Term) -> tuple[Draft, Term]:
    """Write out the inner derivative in a term about the derivative of a formula."""
    draft, _, changed = _slope_function(search, draft, term.args[0].args[2].args[0], ONE, term)
    return draft, changed


def by_derivatives(search: Search, goal: Goal) -> Proof:
    """With the derivatives of formulas worked out. Those of one number alone belong to `calculus`."""
    if all(is_unknown(term.args[0]) for term in derivatives_in(goal.claim, *ground(goal))):
        raise Stuck(goal)
    if goal.claim.op == "psd" and goal.claim.args[0].op == "hessian":
        f, x = goal.claim.args[0].args
        with suppress(Stuck):
            return invoke(Draft(goal), "hessian", x, search.solve, f=partial(body_at, f), x=x).by(evident)
    draft = worked_out(search, Draft(goal))
    if derivatives_in(draft.goal.claim, *ground(draft.goal)) == derivatives_in(goal.claim, *ground(goal)):
        raise Stuck(goal)
    return draft.by(search.again)


REGULAR = ("differentiable", "differentiable_at", "twice_differentiable_at")


def by_regularity(search: Search, goal: Goal) -> Proof:
    """A function is differentiable, once or twice: by a hypothesis, or by the chain rule."""
    claim = goal.claim
    if claim.op not in REGULAR:
        raise Stuck(goal)
    with suppress(Stuck):
        return evident(goal)
    if claim.op == "differentiable":
        return fixed(unfolded(Draft(goal), claim)[0], 1)[0].by(partial(by_regularity, search))
    f, x = claim.args
    for draft, known in stated_of(goal, f, x):
        with suppress(Stuck):
            return _from_hypothesis(search, draft, known, x).by(evident)
    if is_unknown(f):
        raise Stuck(goal)
    try:
        if claim.op == "twice_differentiable_at":
            by = [partial(by_regularity, search), partial(_each_direction, search, f)]
            values: dict[str, Value] = {"f": partial(body_at, f), "x": x, "n": x.shape[0]}
            return use(Draft(goal), "convexity.twice_differentiable", by, **values).by(evident)
        if f.args[2].op == "derivative":
            draft, changed = _second_on_line(search, Draft(goal), claim)
            return differentiated(search, draft, changed.args[0], x, ONE).by(evident)
        return differentiated(search, Draft(goal), f, x, x if x.is_array else ONE).by(evident)
    except NotDifferentiable:
        raise Stuck(goal) from None


def _each_direction(search: Search, f: Term, goal: Goal) -> Proof:
    draft, (h,) = fixed(Draft(goal), 1)
    draft, formula, changed = _slope_function(search, draft, f, h, draft.goal.claim)
    return differentiated(search, draft, formula, changed.args[1], h).by(evident)


def _from_hypothesis(search: Search, draft: Draft, known: Term, x: Term) -> Draft:
    if known.op == draft.goal.claim.op:
        return draft
    if draft.goal.claim.op != "differentiable_at" or known.op not in ("smooth", *REGULAR):
        raise Stuck(draft.goal)
    if known.op == "twice_differentiable_at":
        return use(draft, "convexity.symmetric_hessian", f=partial(body_at, known.args[0]), x=x, n=x.shape[0])
    if known.op == "smooth":
        draft, known = unfolded(draft, known)[0], apply("differentiable", known.args[0])
    return defined_at(draft, known, x, by=partial(in_range, search))
