"""Small steps about points and functions, for numbers and arrays alike."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from derivations.kernel import Goal, Proof
from derivations.kernel.words import words_of
from derivations.library import lemma
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import Value, use
from derivations.search.structures.atoms import atoms, by_algebra, evident, exposed, ground, new
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, eq, lift, substitute
from derivations.terms.arrays import array, inner, matmul, norm, plus, scale
from derivations.terms.binders import body_at, bound_shape, function, like_bound, restriction_at
from derivations.terms.binding import alike, skeleton
from derivations.terms.definitions import unfold
from derivations.terms.operators.analysis import slope
from derivations.terms.tree import Operand

SLOPES = ("gradient", "derivative")
DERIVATIVES = (*SLOPES, "hessian")


def mix(t: Operand, u: Term, v: Term) -> Term:
    """The point that is v at t = 0 and u at t = 1."""
    return plus(scale(t, u), scale(1 - lift(t), v))


def is_share(t: Term) -> Term:
    return all_of((ZERO <= t, t <= ONE))  # noqa: SIM300


def square(a: Term) -> Term:
    return norm(a) ** 2 if a.is_array else a**2


def origin(like: Term) -> Term:
    return apply("zeros", *like.shape) if like.is_array else ZERO


def point_like(like: Term, stem: str, goal: Goal, *others: Term) -> Term:
    """A fresh variable of the same sort as a point."""
    name = new(stem, goal, like, *others)
    return array(name, *like.shape) if like.is_array else name


def name_of(point: Term) -> Term:
    """The variable that a fresh point is made of."""
    return point.args[0] if point.op == "array" else point


def slope_of(f: Term) -> Term:
    """The derivative of a function of a number, as a function."""
    u = like_bound(f, "u")
    return function(u, slope(f, u))


def twice_differentiable(f: Term, x: Term) -> Term:
    return (
        apply("twice_differentiable_at", f, x) if x.is_array else apply("differentiable_at", slope_of(f), x)
    )


def bent(f: Term, x: Term, h: Term) -> Term:
    """The Hessian, or the second derivative, times a step."""
    return matmul(apply("hessian", f, x), h) if x.is_array else slope(slope_of(f), x) * h


def curvature(f: Term, x: Term, h: Term) -> Term:
    return inner(h, bent(f, x, h))


def last(draft: Draft) -> Term:
    return draft.goal.hypotheses[-1]


def fixed(draft: Draft, count: int) -> tuple[Draft, list[Term]]:
    """Go under some quantifiers of the claim, and return the points or numbers that they are fixed at."""
    points: list[Term] = []
    for _ in range(count):
        bound, where, _ = draft.goal.claim.args
        name, shape = new(bound.name, draft.goal, *points), bound_shape(bound, where)
        points.append(name if shape is None else array(name, *shape))
        draft = draft.then("fix", name)
    return draft, points


def plainly(goal: Goal) -> Proof:
    """As `evident`, and a point is in its space."""
    if goal.claim.op == "and" and goal.claim not in goal.hypotheses:
        return step(goal, "split", by=plainly)
    is_space = goal.claim.op == "member" and goal.claim.args[1].op == "space" and goal.claim.args[0].is_array
    return Draft(goal).keep(()).by(evident) if is_space else evident(goal)


def instance(draft: Draft, formula: Term, *values: Term, by: Tactic = plainly) -> Draft:
    """Go on with a `forall` hypothesis at these values."""
    for value in values:
        draft, formula = draft.then("instance", formula, value, by=by), body_at(formula, value)
    return draft


def unfolded(draft: Draft, formula: Term, names: str = "") -> tuple[Draft, Term]:
    """Unfold the claim or a hypothesis, by default its own operator; and what it has become."""
    names = names or formula.op
    return draft.then("unfold", names, (formula,)), unfold(formula, names.split())


def defined_at(draft: Draft, formula: Term, *values: Term, by: Tactic = plainly) -> Draft:
    """Go on with what a property's definition says at these values."""
    draft, meaning = unfolded(draft, formula)
    return instance(draft, meaning.args[-1] if meaning.op == "and" else meaning, *values, by=by)


def renamed(goal: Goal) -> Proof:
    return step(goal, "rename", goal.claim)


def rewritten(draft: Draft, old: Term, value: Term, by: Tactic = evident) -> Draft:
    if old is value:
        return draft
    draft = draft.then("rewrite", old, value, by=by)
    return draft.keep(h for h in draft.goal.hypotheses if h is not eq(value, value))


def derivatives_in(*formulas: Term) -> list[Term]:
    """The gradients, derivatives and Hessians that are under no binder, the smallest first."""
    found = dict.fromkeys(part for f in formulas for part in exposed(f) if part.op in DERIVATIVES)
    return sorted(found, key=lambda term: term.size)


def one_spelling(draft: Draft) -> Draft:
    """Write the derivatives that differ only in the names of bound variables in one way."""
    first: dict[object, Term] = {}
    for term in derivatives_in(draft.goal.claim, *ground(draft.goal)):
        f, x = term.args
        if (kept := first.setdefault(skeleton(f), f)) is not f:
            return one_spelling(rewritten(draft, term, term.rebuild(kept, x), renamed))
    return draft


def multiplied(draft: Draft) -> Draft:
    """The claim and the hypotheses that are not quantified in normal form, and no others."""
    goal = (draft := one_spelling(draft.keep(ground(draft.goal)))).goal
    words = words_of(goal)
    changed = tuple(f for f in (goal.claim, *goal.hypotheses) if words.normal(f) is not f)
    draft = draft.then("multiply_out", changed) if changed else draft
    return draft.keep(h for h in draft.goal.hypotheses if h not in changed)


def by_expansion(goal: Goal) -> Proof:
    return multiplied(Draft(goal)).by(by_algebra)


def identity(goal: Goal) -> Proof:
    """An equation whose sides have the same normal form."""
    if alike(*goal.claim.args):
        return renamed(goal)
    if goal.claim.args[0].is_array:
        return step(goal, "coefficients", (), (), by=lambda left: arith(left, 1, (True,)))
    words = words_of(goal)
    draft = (
        Draft(goal)
        if words.normal(goal.claim) is goal.claim
        else Draft(goal).then("multiply_out", (goal.claim,))
    )
    return draft.by(lambda left: arith(left, 1, (True,)))


def stated(goal: Goal) -> Proof:
    """As `plainly`, for a property of a function whose range a hypothesis may write in another way."""
    claim = goal.claim
    with suppress(Stuck):
        if not (claim.args and claim.args[0].op == "lambda") or any(alike(claim, h) for h in goal.hypotheses):
            return plainly(goal)
    for h in goal.hypotheses:
        if (h.op, h.args[1:]) == (claim.op, claim.args[1:]) and h.args and h.args[0].op == "lambda":
            with suppress(Stuck):
                if same_formula(h.args[0], claim.args[0]):
                    return Draft(goal).keep([h]).then("extensionality", h, claim, by=_by_logic).by(evident)
    raise Stuck(goal)


def same_formula(f: Term, g: Term) -> bool:
    u = like_bound(f, "u", g)
    return f.sort == g.sort and alike(body_at(f, u), body_at(g, u))


def _by_logic(goal: Goal) -> Proof:
    if goal.claim.op == "and":
        return step(goal, "split", by=_by_logic)
    return fixed(Draft(goal), 1)[0].by(evident)


def invoke(
    draft: Draft, key: str, like: Term, by: Tactic | Sequence[Tactic] = stated, /, **values: Value
) -> Draft:
    """Use a lemma of this subject, in its form for points like this one."""
    name = f"convexity.{key}" if like.is_array else f"convexity.{key}_on_line"
    values |= dict(zip("mn", like.shape, strict=True)) if like.is_array else {}
    return use(draft, name, by, **{k: v for k, v in values.items() if k in lemma(name).unknowns})


def as_unknowns(f: Term) -> dict[str, Value]:
    """The values that make a lemma's function, which is `f` on the range `D`, this one."""
    return {"f": lambda u: body_at(f, u), "D": lambda u: restriction_at(f, u)}


def is_whole(f: Term) -> bool:
    return restriction_at(f, like_bound(f, "u")) is TRUE


def only(draft: Draft, facts: Iterable[Term], by: Tactic = by_expansion) -> Proof:
    return draft.keep(facts).by(by)


def is_unknown(f: Term) -> bool:
    """Whether a function is an unknown one of its variable, or the derivative of one."""
    bound, _, body = f.args
    varying = [arg for arg in body.args if bound in arg.free]
    plain = len(varying) == 1 and name_of(varying[0]) is bound
    return plain and (body.op == "call" or (body.op == "derivative" and is_unknown(body.args[0])))


def at_point(term: Term, x: Term, point: Term) -> Term:
    """A term in the fresh point x, at another point."""
    return substitute(term, {name_of(x): point})


def without_moduli(draft: Draft) -> Draft:
    """Write the square of a number's size as the number's square."""
    for term in atoms(["pow"], draft.goal.claim, *ground(draft.goal)):
        if term.args[0].op == "abs" and term.args[1] is lift(2):
            draft = rewritten(draft, term, term.args[0].args[0] ** 2, lambda goal: Draft(goal).keep(()).by())
    return draft


def differentiated_twice(term: Term) -> Term | None:
    """The function of which a term is the Hessian or the second derivative."""
    if term.op == "derivative" and term.args[0].args[2].op == "derivative":
        return term.args[0].args[2].args[0]
    return term.args[0] if term.op == "hessian" else None
