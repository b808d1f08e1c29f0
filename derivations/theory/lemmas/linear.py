"""Lemmas about inner products, semidefinite matrices, inverses, operator norms and extreme eigenvalues.

The scripts name each lemma that they use, as the search would answer a lemma with its stored self.
"""

from collections.abc import Callable
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.linear.gram import Metric, by_multipliers
from derivations.search.linear.preparation import sizes
from derivations.search.linear.relations import by_normal_form, relations_of
from derivations.search.structures.atoms import evident, ground, new, one_name_each
from derivations.search.structures.linearity import averaged
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, call, eq, index_range, over, var
from derivations.terms.arrays import array, at, inner, matmul, minus, norm, plus, scale, transpose
from derivations.terms.binders import bind, body_at
from derivations.terms.definitions import unfold
from derivations.theory.lemmas.scripts import proves

i, j, k, m, n, a, b, c = map(var, "ijkmnabc")
x, y, z = (array(name, n, k) for name in "xyz")
X, Y = array("X", n, k), array("Y", n, k)
A, B = array("A", n, n), array("B", n, n)
v, I_n = array("v", n), apply("identity", n)
psd, pd, invertible, inverse, opnorm, size = (
    partial(apply, op) for op in ("psd", "pd", "invertible", "inverse", "opnorm", "abs")
)
SOME = (apply("integer", n), n >= 1)
SYMMETRIC = eq(transpose(A), A)


def z3(goal: Goal) -> Proof:
    return Draft(goal).keep(ground(goal)).by(partial(arith, effort=7))


def same(goal: Goal) -> Proof:
    """An equation by the rules that the hypotheses give; anything else by a little arithmetic."""
    return relations_of(goal).identity(goal) if goal.claim.op in ("eq", "equal") else evident(goal)


class _Arithmetic:
    """A search that has no strategies."""

    thorough, depth = False, 0
    solve = again = scalar = moments = staticmethod(z3)

    def spend(self, goal: Goal, work: float) -> None:
        pass


gram: Tactic = partial(by_multipliers, _Arithmetic())


def each(script: Callable[[Draft, Term], Proof], rows: Term = n, columns: Term = ONE) -> Tactic:
    """A `forall` over arrays, by a script about any one."""

    def tactic(goal: Goal) -> Proof:
        name = new("u", goal)
        return script(Draft(goal).then("fix", name), array(name, rows, columns))

    return tactic


def unfolding(draft: Draft, formula: Term, names: str = "") -> Draft:
    return draft.then("unfold", names or formula.op, (formula,))


def at_value(draft: Draft, value: Term, by: Tactic = evident) -> Draft:
    """The last `forall` hypothesis, at a value."""
    return draft.then("instance", [h for h in draft.goal.hypotheses if h.op == "forall"][-1], value, by=by)


def by_form(script: Callable[[Draft, Term], Proof]) -> Tactic:
    """A `psd` or a `pd`, by a script about its quadratic form."""

    def tactic(goal: Goal) -> Proof:
        by = [same, each(script, goal.claim.args[0].shape[0])]
        return unfolding(Draft(goal), goal.claim).by(lambda both: step(both, "split", by=by))

    return tactic


def expanded(draft: Draft, *terms: Term) -> Draft:
    for term in terms:
        draft = draft.have(eq(term, relations_of(draft.goal).value(term)), same)
    return draft


def extreme(draft: Draft, term: Term, bound: Term, member: Term, by: list[Tactic]) -> Draft:
    """The rule `extremum`, for an operator that is defined as one."""
    meaning = unfold(term, [term.op])
    draft = draft.have(
        eq(term, meaning), lambda goal: unfolding(Draft(goal), goal.claim, term.op).by(evident)
    )
    return draft.then("extremum", meaning, bound, member, by=by)


# Semidefinite matrices, and the Cauchy-Schwarz inequality


def with_root(draft: Draft, matrix: Term) -> tuple[Draft, Term]:
    """Put the square of its root for a semidefinite matrix."""
    draft = use(draft, "algebra.square_root", A=matrix, n=matrix.shape[0])
    name = new("S", draft.goal)
    draft, root = draft.then("obtain", draft.goal.hypotheses[-1], name), array(name, *matrix.shape)
    return draft.then("rewrite", matrix, matmul(root, root), by=evident), root


def _as_square(draft: Draft, root: Term) -> Proof:
    return draft.have(eq(draft.goal.claim.args[0], inner(root, root)), by_normal_form).by(evident)


@proves("linear.semidefinite_form", "semidefiniteness", [psd(A)], inner(X, matmul(A, X)) >= 0)
def _(goal: Goal) -> Proof:
    draft, root = with_root(Draft(goal), A)
    return _as_square(draft, matmul(root, X))


_RIGHT = array("B", k, k)


@proves(
    "linear.semidefinite_forms",
    "semidefiniteness",
    [psd(A), psd(_RIGHT)],
    inner(X, matmul(A, X, _RIGHT)) >= 0,
)
def _(goal: Goal) -> Proof:
    draft, left = with_root(Draft(goal), A)
    draft, right = with_root(draft, _RIGHT)
    return _as_square(draft, matmul(left, X, right))


def _cauchy_schwarz(metric: Metric, goal: Goal) -> Proof:
    draft, xx, yy, xy = Draft(goal), metric(x, x), metric(y, y), metric(x, y)
    squares = []
    for p, q in ((xy, -xx), (yy, -xy), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE)):
        w, value = plus(scale(p, x), scale(q, y)), p * p * xx + q * q * yy + 2 * p * q * xy
        squares.append(value >= 0)

        def square(left: Goal, w: Term = w, value: Term = value) -> Proof:
            inside = Draft(left).then("rewrite", value, metric(w, w), by=by_normal_form)
            return inside.by(partial(metric.by_definition, a=w))

        draft = draft.have(value >= 0, square)
    return draft.keep(squares).by(z3)


_TITLE = "the Cauchy-Schwarz inequality"
for _name, _metric in (("squared", Metric()), ("form", Metric(A))):
    proves(
        f"linear.cauchy_schwarz_{_name}",
        _TITLE,
        [] if _metric.left is None else [psd(A)],
        _metric(x, y) ** 2 <= _metric(x, x) * _metric(y, y),
    )(partial(_cauchy_schwarz, _metric))


@proves("linear.cauchy_schwarz", _TITLE, [], size(inner(x, y)) <= norm(x) * norm(y))
def _(goal: Goal) -> Proof:
    return use(Draft(goal), "linear.cauchy_schwarz_squared").by(z3)


def schwarz(draft: Draft, u: Term, w: Term) -> Draft:
    return use(draft, "linear.cauchy_schwarz", x=u, y=w, **sizes(u))


def multiple(draft: Draft, factor: Term, u: Term, whole: Term | None = None) -> Draft:
    whole = scale(factor, u) if whole is None else whole
    return use(draft, "linear.norm_multiple", same, z=whole, a=factor, x=u, **sizes(u))


@proves(
    "linear.norm_multiple", "the homogeneity of a norm", [eq(z, scale(a, x))], eq(norm(z), size(a) * norm(x))
)
def _(goal: Goal) -> Proof:
    return Draft(goal).have(eq(inner(z, z), a**2 * inner(x, x)), same).by(z3)


@proves(
    "linear.norm_triangle",
    "the triangle inequality",
    [eq(z, plus(scale(a, x), scale(b, y)))],
    norm(z) <= size(a) * norm(x) + size(b) * norm(y),
)
def _(goal: Goal) -> Proof:
    u, w = scale(a, x), scale(b, y)
    draft = schwarz(
        Draft(goal).have(eq(inner(z, z), inner(u, u) + 2 * inner(u, w) + inner(w, w)), same), u, w
    )
    draft = draft.have(norm(z) <= norm(u) + norm(w), z3).keep([norm(z) <= norm(u) + norm(w)])
    return multiple(multiple(draft, a, x), b, y).by(z3)


# Arrays that are equal

_TERM = call("f", i)


@proves(
    "linear.term_of_sum",
    "leaving out terms that are not negative",
    [apply("integer", a), apply("integer", b), index_range(k, a, b), over("forall", i, a, b, _TERM >= 0)],
    call("f", k) <= over("sum", i, a, b, _TERM),
)
def _(goal: Goal) -> Proof:
    draft = use(Draft(goal), "means.one_index")
    parts = (draft.goal.hypotheses[-1].args[0], goal.claim.args[1])
    termwise: Tactic = lambda one: at_value(Draft(one), j).by(z3)  # noqa: E731
    return averaged(draft, parts, lambda count, whole: call("f", k) * count <= whole, termwise, j).by(z3)


def term_of_sum(draft: Draft, whole: Term, place: Term, sign: Tactic = z3) -> Draft:
    """A term of a sum from 1 is at most the sum. `sign` shows that any term is not negative."""

    def by(goal: Goal) -> Proof:
        return step(goal, "fix", new("t", goal), by=sign) if goal.claim.op == "forall" else evident(goal)

    last = whole.args[1].args[2].args[1]
    return one_name_each(
        use(draft, "linear.term_of_sum", by, f=partial(body_at, whole), a=1, b=last, k=place)
    )


def sum_of_nonnegatives(goal: Goal) -> Proof:
    return averaged(Draft(goal), [goal.claim.args[0]], lambda whole: whole >= 0, z3).by(evident)


_WHOLE = (apply("integer", n), apply("integer", k))


@proves(
    "linear.entry_square",
    "leaving out the other entries",
    [*_WHOLE, index_range(a, ONE, n), index_range(b, ONE, k)],
    at(x, a, b) ** 2 <= inner(x, x),
)
def _(goal: Goal) -> Proof:
    draft = unfolding(Draft(goal), goal.claim, "inner")
    rows = draft.goal.claim.args[1]
    return term_of_sum(term_of_sum(draft, rows, a, sum_of_nonnegatives), body_at(rows, a), b).by(z3)


@proves(
    "linear.no_distance",
    "the definiteness of a norm",
    [*_WHOLE, inner(minus(x, y), minus(x, y)) <= 0],
    eq(x, y),
)
def _(goal: Goal) -> Proof:
    draft = unfolding(Draft(goal), goal.claim).then("fix", a).then("fix", b)
    draft = use(draft, "linear.entry_square", x=minus(x, y))
    return unfolding(draft, draft.goal.hypotheses[-1], "at").by(z3)


@proves(
    "linear.tested",
    "comparing inner products with every array",
    [*_WHOLE, bind("forall", z, TRUE, eq(inner(x, z), inner(y, z)))],
    eq(x, y),
)
def _(goal: Goal) -> Proof:
    draft = at_value(Draft(goal), minus(x, y))
    return use(draft, "linear.no_distance", [evident, evident, gram]).by(evident)


@proves(
    "linear.distinct", "the definiteness of a norm", [*_WHOLE, apply("not", eq(x, y))], norm(minus(x, y)) > 0
)
def _(goal: Goal) -> Proof:
    return use(Draft(goal).then("contradiction"), "linear.no_distance", z3).by(evident)


# Inverses and definite matrices


def _cancel(side: str, factor: Term, times: Callable[[Term, Term], Term]) -> None:
    given = [invertible(factor), eq(times(factor, X), times(factor, Y))]
    script: Tactic = lambda goal: unfolding(Draft(goal), given[0]).by(same)  # noqa: E731
    proves(f"linear.cancel_{side}", "cancelling an invertible matrix", given, eq(X, Y))(script)


_cancel("left", A, matmul)
_cancel("right", array("A", k, k), lambda factor, other: matmul(other, factor))


@proves(
    "linear.coercive",
    "the rank-nullity theorem",
    [bind("forall", v, norm(v) > 0, inner(v, matmul(A, v)) > 0)],
    invertible(A),
)
def _(goal: Goal) -> Proof:
    by = each(lambda draft, u: schwarz(at_value(draft, u), u, matmul(A, u)).by(z3))
    return use(Draft(goal), "algebra.injective", by).by(evident)


@proves("linear.definite_form", "definiteness", [pd(A), norm(v) > 0], inner(v, matmul(A, v)) > 0)
def _(goal: Goal) -> Proof:
    return at_value(unfolding(Draft(goal), pd(A)), v).by(evident)


@proves("linear.definite", "definiteness", [pd(A)], psd(A))
def _(goal: Goal) -> Proof:
    def form(draft: Draft, u: Term) -> Proof:
        by = [
            lambda case: at_value(Draft(case), u).by(z3),
            lambda case: schwarz(Draft(case), u, matmul(A, u)).by(z3),
        ]
        return draft.by(lambda left: step(left, "cases", norm(u) > 0, by=by))

    return unfolding(Draft(goal), pd(A)).by(by_form(form))


@proves("linear.semidefinite_invertible", "definiteness", [psd(A), invertible(A)], pd(A))
def _(goal: Goal) -> Proof:
    def form(draft: Draft, u: Term) -> Proof:
        w = matmul(inverse(A), u)
        draft = use(
            use(draft, "linear.cauchy_schwarz_form", x=u, y=w, k=1), "linear.semidefinite_form", X=u, k=1
        )
        return expanded(draft, inner(u, matmul(A, w))).by(z3)

    return unfolding(Draft(goal), invertible(A)).by(by_form(form))


@proves("linear.definite_inverse", "definiteness", [pd(A)], all_of((invertible(A), psd(inverse(A)))))
def _(goal: Goal) -> Proof:
    draft = use(use(unfolding(Draft(goal), pd(A)), "linear.coercive"), "linear.definite")
    return (
        unfolding(draft, invertible(A)).have(psd(inverse(A)), by_form(lambda inside, _: inside.by(gram))).by()
    )


@proves(
    "linear.complements",
    "the product of commuting semidefinite matrices",
    [*SOME, psd(A), psd(B), eq(plus(A, B), scale(c, I_n))],
    all_of((c >= 0, psd(matmul(A, B)))),
)
def _(goal: Goal) -> Proof:
    draft = Draft(goal)
    for matrix in (A, B):
        draft = use(draft, "linear.semidefinite_form", A=matrix, X=I_n, k=n)
    draft = draft.have(eq(inner(I_n, matmul(A, I_n)) + inner(I_n, matmul(B, I_n)), c * n), same).have(
        c >= 0, z3
    )

    def form(inside: Draft, u: Term) -> Proof:
        w = matmul(A, u)
        inside = use(inside, "linear.cauchy_schwarz_form", x=u, y=w, k=1)
        for matrix, vector in ((A, u), (B, w)):
            inside = use(inside, "linear.semidefinite_form", A=matrix, X=vector, k=1)
        forms = (inner(p, matmul(matrix, q)) for matrix, p, q in ((A, u, u), (A, u, w), (A, w, w), (B, w, w)))
        return expanded(inside, *forms, inner(w, w), inside.goal.claim.args[0]).by(z3)

    return draft.have(psd(matmul(A, B)), by_form(form)).by(evident)


# Operator norms

M, w_k = array("A", n, k), array("w", k)
_ORIGIN = apply("zeros", k, 1)


def _within_ball(goal: Goal) -> Proof:
    return multiple(Draft(goal), ZERO, _ORIGIN, _ORIGIN).by(evident)


@proves("linear.frobenius_image", _TITLE, [], norm(matmul(M, w_k)) <= norm(M) * norm(w_k))
def _(goal: Goal) -> Proof:
    image = matmul(M, w_k)
    outer = matmul(image, transpose(w_k))
    draft = Draft(goal).have(eq(inner(outer, outer), inner(image, image) * inner(w_k, w_k)), same)
    draft = draft.have(eq(norm(outer), norm(image) * norm(w_k)), z3).keep(
        [eq(norm(outer), norm(image) * norm(w_k))]
    )
    return schwarz(draft.have(eq(inner(M, outer), norm(image) ** 2), same), M, outer).by(z3)


_BY_FROBENIUS = [_within_ball, each(lambda draft, u: use(draft, "linear.frobenius_image", w=u).by(z3), k)]


@proves("linear.opnorm_below_frobenius", "the comparison of norms", [], opnorm(M) <= norm(M))
def _(goal: Goal) -> Proof:
    return extreme(Draft(goal), opnorm(M), norm(M), _ORIGIN, _BY_FROBENIUS).by(evident)


_OPERATOR = "the definition of the operator norm"


@proves("linear.opnorm_image", _OPERATOR, [], norm(matmul(M, w_k)) <= opnorm(M) * norm(w_k))
def _(goal: Goal) -> Proof:
    def scaled(case: Goal) -> Proof:
        unit = scale(1 / norm(w_k), w_k)
        draft = multiple(extreme(Draft(case), opnorm(M), norm(M), _ORIGIN, _BY_FROBENIUS), 1 / norm(w_k), w_k)
        return multiple(at_value(draft, unit, z3), norm(w_k), matmul(M, unit), matmul(M, w_k)).by(z3)

    by = [scaled, lambda case: use(Draft(case), "linear.frobenius_image").by(z3)]
    return step(goal, "cases", norm(w_k) > 0, by=by)


def image(draft: Draft, matrix: Term, u: Term) -> Draft:
    return use(draft, "linear.opnorm_image", A=matrix, w=u, **sizes(matrix))


@proves(
    "linear.opnorm_best",
    _OPERATOR,
    [c >= 0, bind("forall", w_k, TRUE, norm(matmul(M, w_k)) <= c * norm(w_k))],
    opnorm(M) <= c,
)
def _(goal: Goal) -> Proof:
    by = [_within_ball, each(lambda draft, u: at_value(draft, u).by(z3), k)]
    return extreme(Draft(goal), opnorm(M), c, _ORIGIN, by).by(evident)


def at_most(draft: Draft, matrix: Term, bound: Term, script: Callable[[Draft, Term], Proof]) -> Draft:
    by = [z3, each(script, matrix.shape[1])]
    return use(draft, "linear.opnorm_best", by, A=matrix, c=bound, **sizes(matrix))


@proves("linear.opnorm_transpose", _OPERATOR, [], eq(opnorm(transpose(M)), opnorm(M)))
def _(goal: Goal) -> Proof:
    def bounded(draft: Draft, matrix: Term, turned: Term) -> Draft:
        def script(inside: Draft, u: Term) -> Proof:
            w = matmul(turned, u)
            inside = inside.keep(()).have(eq(norm(w) ** 2, inner(u, matmul(matrix, w))), same)
            return schwarz(image(inside, matrix, w), u, matmul(matrix, w)).by(z3)

        return at_most(draft, turned, opnorm(matrix), script)

    return bounded(bounded(Draft(goal), M, transpose(M)), transpose(M), M).by(z3)


def _below_norm(matrix: Term) -> Term:
    identity = apply("identity", matrix.shape[1])
    return psd(minus(scale(opnorm(M) ** 2, identity), matmul(transpose(matrix), matrix)))


@proves("linear.opnorm_bounds", _OPERATOR, [], all_of((_below_norm(M), _below_norm(transpose(M)))))
def _(goal: Goal) -> Proof:
    def form(matrix: Term, draft: Draft, u: Term) -> Proof:
        value = opnorm(M) ** 2 * norm(u) ** 2 - norm(matmul(matrix, u)) ** 2
        return image(draft, matrix, u).then("rewrite", draft.goal.claim.args[0], value, by=same).by(z3)

    by = [by_form(partial(form, matrix)) for matrix in (M, transpose(M))]
    return use(Draft(goal), "linear.opnorm_transpose").by(lambda both: step(both, "split", by=by))


_FIRST = array("A", m, n)


@proves("linear.norm_of_product", _OPERATOR, [], norm(matmul(_FIRST, X)) <= opnorm(_FIRST) * norm(X))
def _(goal: Goal) -> Proof:
    squares = norm(matmul(_FIRST, X)) ** 2 <= opnorm(_FIRST) ** 2 * norm(X) ** 2
    return use(Draft(goal), "linear.opnorm_bounds", n=m, k=n).have(squares, gram).keep([squares]).by(z3)


@proves("linear.opnorm_of_product", _OPERATOR, [], opnorm(matmul(_FIRST, X)) <= opnorm(_FIRST) * opnorm(X))
def _(goal: Goal) -> Proof:
    def script(draft: Draft, u: Term) -> Proof:
        draft = draft.then("rewrite", matmul(_FIRST, X, u), matmul(_FIRST, matmul(X, u)), by=same)
        return image(image(draft, X, u), _FIRST, matmul(X, u)).by(z3)

    return at_most(Draft(goal), matmul(_FIRST, X), goal.claim.args[1], script).by(evident)


@proves(
    "linear.opnorm_triangle",
    "the triangle inequality",
    [eq(z, plus(scale(a, x), scale(b, y)))],
    opnorm(z) <= size(a) * opnorm(x) + size(b) * opnorm(y),
)
def _(goal: Goal) -> Proof:
    def script(draft: Draft, u: Term) -> Proof:
        draft = use(draft, "linear.norm_triangle", same, x=matmul(x, u), y=matmul(y, u), z=matmul(z, u), k=1)
        for factor, matrix in ((a, x), (b, y)):
            bound = size(factor) * norm(matmul(matrix, u)) <= size(factor) * opnorm(matrix) * norm(u)
            draft = image(draft, matrix, u).have(bound, z3)
        return draft.by(z3)

    return at_most(Draft(goal), z, goal.claim.args[1], script).by(evident)


def by_triangle(kind: str, goal: Goal) -> Proof:
    """Homogeneity, from the triangle inequality each way round."""
    (whole,), (part,) = goal.claim.args[0].args[:1], goal.claim.args[1].args[1].args[:1]
    draft = use(Draft(goal), f"linear.{kind}_triangle", same, y=part, b=0)

    def back(case: Goal) -> Proof:
        return use(Draft(case), f"linear.{kind}_triangle", same, z=part, a=1 / a, x=whole, y=whole, b=0).by(
            z3
        )

    return draft.by(lambda left: step(left, "cases", eq(a, 0), by=[z3, back]))


proves(
    "linear.opnorm_multiple",
    "the homogeneity of a norm",
    [eq(z, scale(a, x))],
    eq(opnorm(z), size(a) * opnorm(x)),
)(partial(by_triangle, "opnorm"))


def _between(bound: Term) -> list[Term]:
    return [psd(minus(scale(bound, I_n), A)), psd(plus(scale(bound, I_n), A))]


def _by_size_of_form(draft: Draft, u: Term) -> Draft:
    return schwarz(image(draft, A, u), u, matmul(A, u))


@proves("linear.opnorm_symmetric", _OPERATOR, [SYMMETRIC], all_of(_between(opnorm(A))))
def _(goal: Goal) -> Proof:
    def form(draft: Draft, u: Term) -> Proof:
        return expanded(_by_size_of_form(draft, u), draft.goal.claim.args[0]).by(z3)

    return step(goal, "split", by=by_form(form))


@proves("linear.opnorm_symmetric_best", _OPERATOR, [*SOME, SYMMETRIC, *_between(c)], opnorm(A) <= c)
def _(goal: Goal) -> Proof:
    low, high = (bound.args[0] for bound in _between(c))
    draft = use(Draft(goal), "linear.complements", same, A=low, B=high, c=2 * c)

    def script(inside: Draft, u: Term) -> Proof:
        squares = norm(matmul(A, u)) ** 2 <= c**2 * norm(u) ** 2
        return inside.have(squares, gram).keep([squares, 2 * c >= 0]).by(z3)

    return at_most(draft, A, c, script).by(evident)


# Extreme eigenvalues

_ONES = apply("ones", n, 1)
_UNIT = scale(1 / norm(_ONES), _ONES)


@proves("linear.ones", "counting entries", SOME, eq(inner(_ONES, _ONES), n))
def _(goal: Goal) -> Proof:
    draft = unfolding(Draft(goal), goal.claim, "inner at")
    return averaged(draft, [draft.goal.claim.args[0], over("sum", i, 1, n, 1)], eq, z3).by(z3)


def _has_length_one(goal: Goal) -> Proof:
    return multiple(use(Draft(goal), "linear.ones"), 1 / norm(_ONES), _ONES).by(z3)


def _eigenvalue(op: str, sign: int) -> None:
    value, title = apply(op, A), "the Rayleigh quotient"

    def beyond(bound: Term) -> Term:
        return psd(minus(scale(bound, I_n), A) if sign > 0 else minus(A, scale(bound, I_n)))

    @proves(f"linear.{op}_bound", title, [*SOME, SYMMETRIC], beyond(value))
    def _(goal: Goal) -> Proof:
        def scaled(u: Term, case: Goal) -> Proof:
            by = [_has_length_one, each(lambda inside, w: _by_size_of_form(inside, w).by(z3))]
            draft, unit = extreme(Draft(case), value, sign * opnorm(A), _UNIT, by), scale(1 / norm(u), u)
            draft = at_value(multiple(draft, 1 / norm(u), u), unit, z3)
            form = eq(inner(u, matmul(A, u)), norm(u) ** 2 * inner(unit, matmul(A, unit)))
            return draft.have(
                form, lambda left: Draft(left).then("rewrite", norm(u) ** 2, norm(u) * norm(u)).by(same)
            ).by(z3)

        def form(draft: Draft, u: Term) -> Proof:
            by: list[Tactic] = [partial(scaled, u), lambda case: _by_size_of_form(Draft(case), u).by(z3)]
            return expanded(draft, draft.goal.claim.args[0]).by(
                lambda left: step(left, "cases", norm(u) > 0, by=by)
            )

        return by_form(form)(goal)

    @proves(f"linear.{op}_best", title, [*SOME, beyond(c)], value <= c if sign > 0 else value >= c)
    def _(goal: Goal) -> Proof:
        def script(draft: Draft, u: Term) -> Proof:
            draft = use(draft, "linear.semidefinite_form", A=beyond(c).args[0], X=u, k=1)
            return expanded(draft, draft.goal.hypotheses[-1].args[0], inner(u, matmul(A, u))).by(z3)

        return extreme(Draft(goal), value, c, _UNIT, [_has_length_one, each(script)]).by(evident)


_eigenvalue("eigmax", 1)
_eigenvalue("eigmin", -1)
