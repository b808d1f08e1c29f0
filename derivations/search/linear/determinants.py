"""Determinants of products, transposes, multiples, inverses, updates of low rank, and small matrices."""

from contextlib import suppress
from functools import partial
from itertools import combinations

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import use
from derivations.search.linear.matrices import directly, outer_products
from derivations.search.linear.preparation import defined, in_view
from derivations.search.linear.relations import factors_of, is_array_equation, relations_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident
from derivations.terms import COMPARISONS, ONE, Term, apply
from derivations.terms.arrays import matmul, minus, plus, scale

MAX_DETERMINANTS, MAX_SIZE = 16, 4
det = partial(apply, "det")


def by_determinants(search: Search, goal: Goal) -> Proof:
    """Add what the laws of determinants say of those in view, and go on."""
    if goal.claim.op not in (*COMPARISONS, "or") or not atoms(["det"], goal.claim):
        raise Stuck(goal)
    draft = defined(goal)
    for h in filter(is_array_equation, goal.hypotheses):
        if h in draft.goal.hypotheses and h.args[0].shape[0] is h.args[0].shape[1]:
            draft = _with_equal(draft, *h.args)
    done: set[Term] = set()
    while (
        a := next((d.args[0] for d in in_view(["det"], draft.goal) if d.args[0] not in done), None)
    ) is not None:
        if len(done) >= MAX_DETERMINANTS:
            break
        done.add(a)
        search.spend(goal, 3)
        for law in (_with_factors, _with_sign):
            with suppress(Stuck):
                draft = law(search, draft, a)
    for a, b in combinations([d.args[0] for d in in_view(["det"], draft.goal)], 2):
        if a.shape == b.shape and not relations_of(draft.goal).remainder(minus(a, b))[0]:
            with suppress(Stuck):
                draft = _with_equal(draft, a, b)
    draft = _with_bounds(search, draft, [d.args[0] for d in atoms(["det"], draft.goal.claim)])
    stated = (draft.goal.claim, *(h for h in draft.goal.hypotheses if h.op in COMPARISONS))
    draft = draft.then("multiply_out", stated)
    with suppress(Stuck):
        return draft.by(search.scalar)
    return draft.by(search.solve)


def _with_bounds(search: Search, draft: Draft, matrices: list[Term]) -> Draft:
    """Determinants rise with the semidefinite order, and are bounded by traces."""
    by = partial(directly, search)
    for a in matrices if draft.goal.claim.op != "eq" else ():
        n = a.shape[0]
        for b in (b for b in matrices if b is not a and b.shape == a.shape):
            with suppress(Stuck):
                if atoms(["trace"], draft.goal.claim):
                    draft = use(draft, "linear.det_tangent", by, A=a, B=b, n=n)
                else:
                    draft = use(draft, "linear.det_rises", by, A=a, B=b, n=n)
        for name in ("det_below_exp", "det_below_mean") if in_view(["trace"], draft.goal) else ():
            with suppress(Stuck):
                is_wanted = bool(atoms(("log", "exp"), draft.goal.claim)) == (name == "det_below_exp")
                draft = use(draft, f"linear.{name}", by, A=a, n=n) if is_wanted else draft
    return draft


def _with_equal(draft: Draft, a: Term, b: Term) -> Draft:
    return (
        draft
        if a is b
        else draft.then("extensionality", det(a), det(b), by=relations_of(draft.goal).identity)
    )


def _with_factors(search: Search, draft: Draft, a: Term) -> Draft:
    n, relations = a.shape[0], relations_of(draft.goal)
    if n.op == "num" and n.value in range(1, MAX_SIZE + 1):
        draft = use(draft, f"algebra.det_{n.value}", A=a)
    match a:
        case Term("matmul", (b, c)) if b.shape == c.shape:
            return use(draft, "algebra.det_product", A=b, B=c, n=n)
        case Term("transpose", (b,)):
            return use(draft, "algebra.det_transpose", A=b, n=n)
        case Term("scale", (c, b)):
            return use(draft, "linear.det_multiple", A=b, c=c, n=n)
        case Term("inverse", (b,)):
            return use(draft, "linear.det_inverse", partial(directly, search), A=b, n=n)
        case Term("identity"):
            return use(draft, "linear.det_identity", n=n)
    by = partial(directly, search)
    for rest, u, v in outer_products(draft.goal, a):
        with suppress(Stuck):
            return use(draft, "linear.det_update", by, M=a, A=rest, u=u, v=v, n=n)
    parts = relations.combination(a)
    if len(parts) == 2 and parts.get(()) is ONE:
        word, c = list(parts.items())[1]
        for k in range(1, len(word)):
            u, v = scale(c, matmul(*factors_of(word[:k]))), matmul(*factors_of(word[k:]))
            turned = plus(apply("identity", v.shape[0]), matmul(v, u))
            others = (d.args[0] for d in in_view(["det"], draft.goal) if d.args[0].shape == turned.shape)
            if any(b is not a and not relations.combination(minus(b, turned)) for b in others):
                return use(draft, "algebra.det_commuted", U=u, V=v, n=n, k=v.shape[0])
    return draft


def _with_sign(search: Search, draft: Draft, a: Term) -> Draft:
    """Only a determinant that is not taken apart, and only by what is quick to show."""
    for name in ("det_definite", "det_semidefinite", "det_invertible"):
        with suppress(Stuck):
            by = partial(directly, search) if a.op in ("plus", "matmul") else evident
            return use(draft, f"linear.{name}", by, A=a, n=a.shape[0])
    return draft
