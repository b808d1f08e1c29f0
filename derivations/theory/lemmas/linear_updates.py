"""Lemmas about determinants, updates of rank one, traces and single entries."""

from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, arith, step
from derivations.search.lemmas import use
from derivations.search.structures.atoms import atoms, evident, ground, one_name_each
from derivations.search.structures.linearity import averaged, peeled
from derivations.terms import ONE, ZERO, Term, all_of, apply, eq, exp, index_range, ne, over, var
from derivations.terms.arrays import array, at, inner, matmul, minus, norm, plus, scale, transpose
from derivations.theory.lemmas.linear import (
    SOME,
    A,
    I_n,
    at_most,
    by_form,
    expanded,
    gram,
    image,
    inverse,
    invertible,
    multiple,
    opnorm,
    pd,
    psd,
    same,
    schwarz,
    unfolding,
    with_root,
    z3,
)
from derivations.theory.lemmas.scripts import proves

i, j, n, k, a, b, c = map(var, "ijnkabc")
M, u, v = array("M", n, n), array("u", n), array("v", n)
det, trace = partial(apply, "det"), partial(apply, "trace")
_LAWS = "the laws of determinants"


def _equal_det(draft: Draft, first: Term, second: Term) -> Draft:
    return draft.then("extensionality", det(first), det(second), by=same)


@proves("linear.det_identity", _LAWS, SOME, eq(det(I_n), 1))
def _(goal: Goal) -> Proof:
    return _equal_det(use(Draft(goal), "algebra.det_scalar", c=1), I_n, scale(1, I_n)).by(z3)


@proves("linear.det_multiple", _LAWS, SOME, eq(det(scale(c, A)), c**n * det(A)))
def _(goal: Goal) -> Proof:
    draft = use(use(Draft(goal), "algebra.det_scalar"), "algebra.det_product", A=scale(c, I_n), B=A)
    return _equal_det(draft, scale(c, A), matmul(scale(c, I_n), A)).by(z3)


@proves("linear.det_inverse", _LAWS, [*SOME, invertible(A)], eq(det(A) * det(inverse(A)), 1))
def _(goal: Goal) -> Proof:
    draft = use(
        use(unfolding(Draft(goal), invertible(A)), "linear.det_identity"), "algebra.det_product", B=inverse(A)
    )
    return _equal_det(draft, matmul(A, inverse(A)), I_n).by(z3)


@proves("linear.det_invertible", _LAWS, [*SOME, invertible(A)], ne(det(A), 0))
def _(goal: Goal) -> Proof:
    return use(Draft(goal), "linear.det_inverse").by(z3)


@proves("linear.det_semidefinite", _LAWS, [psd(A)], det(A) >= 0)
def _(goal: Goal) -> Proof:
    draft, root = with_root(Draft(goal), A)
    return use(draft, "algebra.det_product", A=root, B=root).by(z3)


@proves("linear.det_definite", _LAWS, [*SOME, pd(A)], det(A) > 0)
def _(goal: Goal) -> Proof:
    draft = Draft(goal)
    for name in ("definite", "definite_inverse", "det_semidefinite", "det_invertible"):
        draft = use(draft, f"linear.{name}")
    return draft.by(z3)


_UPDATE = eq(M, plus(A, matmul(u, transpose(v))))
_SOLVED = matmul(inverse(A), u)
_FACTOR = 1 + inner(v, _SOLVED)


@proves(
    "linear.det_update",
    "the matrix determinant lemma",
    [invertible(A), _UPDATE],
    eq(det(M), det(A) * _FACTOR),
)
def _(goal: Goal) -> Proof:
    large = plus(I_n, matmul(_SOLVED, transpose(v)))
    small = plus(apply("identity", 1), matmul(transpose(v), _SOLVED))
    draft = unfolding(Draft(goal).then("rewrite", *_UPDATE.args), invertible(A))
    draft = _equal_det(use(draft, "algebra.det_product", B=large), _UPDATE.args[1], matmul(A, large))
    draft = use(use(draft, "algebra.det_commuted", U=_SOLVED, V=transpose(v), k=1), "algebra.det_1", A=small)
    return draft.have(eq(at(small, 1, 1), _FACTOR), same).by(z3)


_INVERSE = minus(inverse(A), scale(1 / _FACTOR, matmul(_SOLVED, transpose(v), inverse(A))))


@proves(
    "linear.sherman_morrison",
    "the Sherman-Morrison formula",
    [*SOME, invertible(M), invertible(A), _UPDATE],
    all_of((ne(_FACTOR, 0), eq(inverse(M), _INVERSE))),
)
def _(goal: Goal) -> Proof:
    draft = use(use(Draft(goal), "linear.det_update"), "linear.det_invertible", A=M).have(ne(_FACTOR, 0), z3)
    draft = draft.keep([invertible(A), _UPDATE, ne(_FACTOR, 0)]).then("rewrite", *_UPDATE.args)
    draft = unfolding(draft, invertible(A)).then("multiply_out", (ne(_FACTOR, 0),))
    return use(draft, "algebra.one_sided_inverse", same, A=_UPDATE.args[1], B=_INVERSE).by(evident)


@proves(
    "linear.below_trace",
    "the trace of a semidefinite matrix",
    [psd(A)],
    all_of((norm(A) <= trace(A), psd(minus(scale(trace(A), I_n), A)))),
)
def _(goal: Goal) -> Proof:
    def by_root(left: Goal) -> Proof:
        draft, root = with_root(Draft(left), A)
        draft = use(draft, "linear.norm_of_product", A=root, X=root, m=n, k=n)
        draft = use(draft, "linear.opnorm_below_frobenius", A=root, k=n)
        return draft.have(eq(trace(matmul(root, root)), norm(root) ** 2), same).by(z3)

    def form(draft: Draft, w: Term) -> Proof:
        draft = schwarz(use(draft, "linear.frobenius_image", w=w, k=n), w, matmul(A, w))
        value = trace(A) * norm(w) ** 2 - inner(w, matmul(A, w))
        return draft.then("rewrite", draft.goal.claim.args[0], value, by=same).by(z3)

    return Draft(goal).have(goal.claim.args[0], by_root).have(goal.claim.args[1], by_form(form)).by(evident)


@proves("linear.opnorm_identity", "the definition of the operator norm", [], opnorm(I_n) <= 1)
def _(goal: Goal) -> Proof:
    return at_most(
        Draft(goal), I_n, ONE, lambda draft, w: multiple(draft, ONE, w, matmul(I_n, w)).by(z3)
    ).by()


_LEAST = apply("eigmin", A)


@proves(
    "linear.least_eigenvalue",
    "the eigenvalues of an inverse",
    [*SOME, pd(A)],
    all_of((_LEAST > 0, eq(_LEAST * opnorm(inverse(A)), 1))),
)
def _(goal: Goal) -> Proof:
    size, ones = opnorm(inverse(A)), apply("ones", n, 1)
    by_gram = by_form(lambda inside, _: inside.by(gram))
    draft = unfolding(use(use(Draft(goal), "linear.definite"), "linear.definite_inverse"), invertible(A))

    def positive(left: Goal) -> Proof:
        inside = image(use(Draft(left), "linear.ones"), inverse(A), matmul(A, ones))
        return multiple(inside, ONE, ones, matmul(inverse(A), matmul(A, ones))).by(z3)

    def below(left: Goal) -> Proof:
        inside = use(Draft(left), "linear.opnorm_symmetric", same, A=inverse(A))
        return use(inside, "linear.eigmin_best", [evident, evident, by_gram], c=1 / size).by(evident)

    def above(left: Goal) -> Proof:
        inside = use(Draft(left), "linear.eigmin_bound", same)
        by = [evident, evident, same, by_gram, by_gram]
        return use(inside, "linear.opnorm_symmetric_best", by, A=inverse(A), c=1 / _LEAST).by(evident)

    draft = draft.have(size > 0, positive).have(_LEAST >= 1 / size, below).have(_LEAST > 0, z3)
    return draft.have(size <= 1 / _LEAST, above).by(z3)


@proves("linear.definite_trace", "the trace of a definite matrix", [*SOME, pd(A)], trace(A) > 0)
def _(goal: Goal) -> Proof:
    draft = use(
        use(use(Draft(goal), "linear.least_eigenvalue"), "linear.eigmin_bound", same), "linear.definite"
    )
    draft = use(draft, "linear.semidefinite_form", A=minus(A, scale(_LEAST, I_n)), X=I_n, k=n)
    return expanded(draft, draft.goal.hypotheses[-1].args[0]).by(z3)


# Determinants and traces

_MEANS = "the inequality of the means for eigenvalues"


@proves("linear.det_below_exp", _MEANS, [*SOME, psd(A)], det(A) <= exp(trace(A) - n))
def _(goal: Goal) -> Proof:
    draft = use(Draft(goal), "algebra.eigenvalues")
    draft = draft.then("obtain", draft.goal.hypotheses[-1], u.args[0])
    signs = next(h for h in draft.goal.hypotheses if h.op == "forall")
    whole, total = (over(op, i, 1, j, at(u, i)) for op in ("prod", "sum"))
    statement = over("forall", j, 0, n, all_of((whole >= 0, whole <= exp(total - j))))

    def closing(case: Goal) -> Proof:
        inside = Draft(case)
        if k in case.claim.free:
            inside = inside.then("fact", "integer_gap", (ZERO, k)).then("instance", signs, k)
            inside = inside.then("fact", "exp_tangent", (at(u, k) - 1, ZERO))
        for term in atoms(("prod", "sum"), case.claim):
            inside = peeled(inside, term)
        return inside.keep(h for h in ground(inside.goal) if A not in h.walk()).by(
            partial(arith, effort=7, modes=(True,))
        )

    draft = draft.have(statement, lambda left: step(left, "induction", k, by=[evident, closing, closing]))
    draft = one_name_each(draft.then("instance", statement, n))
    for h in [h for h in draft.goal.hypotheses if h.op == "eq"]:
        draft = draft.then("rewrite", *h.args, by=evident)
    return draft.by(evident)


B = array("B", n, n)


@proves(
    "linear.det_tangent",
    _MEANS,
    [*SOME, pd(A), psd(B)],
    det(B) <= det(A) * exp(trace(matmul(inverse(A), B)) - n),
)
def _(goal: Goal) -> Proof:
    draft = use(use(use(Draft(goal), "linear.definite_inverse"), "linear.det_inverse"), "linear.det_definite")
    draft, root = with_root(draft, inverse(A))
    middle = matmul(root, B, root)
    draft = draft.keep(h for h in draft.goal.hypotheses if h.op not in ("equal", "pd", "invertible"))
    draft = use(
        draft, "linear.det_below_exp", [evident, evident, by_form(partial(_congruent, root=root))], A=middle
    )
    for first, second in ((root, root), (root, B), (matmul(root, B), root)):
        draft = use(draft, "algebra.det_product", A=first, B=second)
    return draft.then("rewrite", trace(matmul(root, root, B)), trace(middle), by=same).by(z3)


def _congruent(draft: Draft, w: Term, root: Term) -> Proof:
    image = matmul(root, w)
    draft = draft.then("rewrite", draft.goal.claim.args[0], inner(image, matmul(B, image)), by=same)
    return use(draft, "linear.semidefinite_form", A=B, X=image, k=1).by(evident)


@proves("linear.det_rises", _MEANS, [*SOME, psd(minus(A, B)), pd(A), psd(B)], det(B) <= det(A))
def _(goal: Goal) -> Proof:
    draft = use(use(use(Draft(goal), "linear.det_tangent"), "linear.det_definite"), "linear.definite_inverse")
    draft = use(
        use(draft, "linear.definite"), "linear.semidefinite_forms", A=inverse(A), B=minus(A, B), X=I_n, k=n
    )
    room = draft.goal.hypotheses[-1].args[0]
    return unfolding(draft, invertible(A)).have(eq(room, n - trace(matmul(inverse(A), B))), same).by(z3)


@proves("linear.det_below_mean", _MEANS, [*SOME, psd(A), trace(A) > 0], det(A) <= (trace(A) / n) ** n)
def _(goal: Goal) -> Proof:
    mean = trace(A) / n
    scaled = scale(1 / mean, A)

    def form(draft: Draft, w: Term) -> Proof:
        draft = use(draft, "linear.semidefinite_form", X=w, k=1)
        return draft.then("rewrite", draft.goal.claim.args[0], inner(w, matmul(A, w)) / mean, by=same).by(z3)

    draft = use(Draft(goal), "linear.det_below_exp", [evident, evident, by_form(form)], A=scaled)
    draft = use(draft, "linear.det_multiple", c=1 / mean).have(eq(trace(scaled), n), same)
    return draft.then("rewrite", trace(scaled), n).by(partial(arith, effort=7, modes=(True,)))


# The standard basis

_BASIS = "the standard basis"
_PLACE = (apply("integer", n), index_range(a, ONE, n))


def unit(place: Term, size: Term = n) -> Term:
    return over("stack", i, 1, size, apply("ind", eq(i, place)))


@proves("linear.entry_of_vector", _BASIS, _PLACE, eq(at(array("x", n), a), inner(unit(a), array("x", n))))
def _(goal: Goal) -> Proof:
    draft = use(unfolding(Draft(goal), goal.claim, "inner at"), "means.one_index", a=1, b=n, k=a)
    sums = [draft.goal.claim.args[1], draft.goal.hypotheses[-1].args[0]]
    return averaged(draft, sums, lambda whole, count: eq(whole, goal.claim.args[0] * count), z3).by(z3)


_X = array("x", n, k)


@proves(
    "linear.entry_of_matrix",
    _BASIS,
    [*_PLACE, apply("integer", k), index_range(b, ONE, k)],
    eq(at(_X, a, b), inner(unit(a), matmul(_X, unit(b, k)))),
)
def _(goal: Goal) -> Proof:
    draft = use(Draft(goal), "linear.entry_of_vector", x=matmul(_X, unit(b, k)))
    draft = use(unfolding(draft, draft.goal.hypotheses[-1], "at"), "means.one_index", a=1, b=k, k=b)
    sums = [hypothesis.args[0] for hypothesis in draft.goal.hypotheses[-2:]]
    return averaged(draft, sums, lambda whole, count: eq(whole, at(_X, a, b) * count), z3).by(z3)


def _by_entry(goal: Goal) -> Proof:
    draft = use(Draft(goal), "linear.entry_of_vector", x=goal.claim.args[0].args[1])
    return unfolding(draft, draft.goal.hypotheses[-1], "at").by(z3)


_OTHER = index_range(b, ONE, n)
proves("linear.unit_length", _BASIS, _PLACE, eq(inner(unit(a), unit(a)), 1))(_by_entry)
proves("linear.units_orthogonal", _BASIS, [*_PLACE, ne(a, b)], eq(inner(unit(a), unit(b)), 0))(_by_entry)


@proves(
    "linear.semidefinite_entries",
    "the minors of a semidefinite matrix",
    [*_PLACE, _OTHER, psd(A)],
    all_of((at(A, a, a) >= 0, eq(at(A, a, b), at(A, b, a)), at(A, a, b) ** 2 <= at(A, a, a) * at(A, b, b))),
)
def _(goal: Goal) -> Proof:
    draft = use(Draft(goal), "linear.cauchy_schwarz_form", x=unit(a), y=unit(b), k=1)
    draft = use(draft, "linear.semidefinite_form", X=unit(a), k=1)
    for row, column in ((a, a), (a, b), (b, a), (b, b)):
        draft = use(draft, "linear.entry_of_matrix", x=A, a=row, b=column, k=n)
    swapped = eq(inner(unit(a), matmul(A, unit(b))), inner(unit(b), matmul(A, unit(a))))
    return one_name_each(draft).have(swapped, same).by(z3)
