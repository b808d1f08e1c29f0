"""Equations between arrays, invertibility, the semidefinite order, and bounds on spectra."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.words import written
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.lemmas import conclusion, use
from derivations.search.linear.comparisons import compare
from derivations.search.linear.preparation import in_view, prepared, sizes
from derivations.search.linear.relations import factors_of, is_array_equation, relations_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, linear_in, new, operators, ring_of
from derivations.search.structures.instances import instantiated
from derivations.terms import ONE, Term, apply
from derivations.terms.arrays import matmul, minus, scale, transpose

SPECTRAL = ("opnorm", "eigmax", "eigmin")
MAX_CLEARED = 2
_FOREIGN = ("sums", "sum", "at", "matrix", "diag", "stack", "hadamard", "ones", "det", "mean", "lambda")


def inverse(a: Term) -> Term:
    return apply("inverse", a)


def directly(search: Search, goal: Goal) -> Proof:
    """A part of an argument about arrays, with sums and entries taken as they are."""
    claim = goal.claim
    if claim in goal.hypotheses or claim.op == "integer":
        return evident(goal)
    if claim.op == "forall":
        return step(goal, "fix", new(claim.args[0].name, goal), by=partial(directly, search))
    with suppress(Stuck):
        return evident(goal)
    if operators(claim).isdisjoint(("inner", "norm", "trace", "equal", "psd", "pd", "invertible", *SPECTRAL)):
        with suppress(Stuck):
            return instantiated(Draft(goal)).by(search.scalar)
    tactics = {"equal": equation, "psd": definite, "pd": definite, "invertible": invertible}
    return tactics.get(claim.op, compare)(search, goal)


def _onward(search: Search, goal: Goal) -> Proof:
    """As `directly`; and then by the other strategies, if there are sums, entries or functions for them."""
    if goal.claim.op == "forall":
        return step(goal, "fix", new(goal.claim.args[0].name, goal), by=partial(_onward, search))
    spoken = frozenset().union(*map(operators, (goal.claim, *goal.hypotheses)))
    if spoken.isdisjoint(_FOREIGN):
        return directly(search, goal)
    return search.solve(goal)


def equation(search: Search, goal: Goal) -> Proof:
    """Two arrays are equal: by rewriting, by clearing inverses, or as their difference has no length."""
    if not is_array_equation(goal.claim):
        raise Stuck(goal)
    search.spend(goal, 1)

    def attempt(left: Goal) -> Proof:
        with suppress(Stuck):
            return _cleared(search, left, MAX_CLEARED)
        difference, values = minus(*left.claim.args), dict(zip("xy", left.claim.args, strict=True))
        by_all = "sums" in operators(difference) or any(h.op == "forall" for h in left.hypotheses)
        for name in ("tested", "no_distance")[not by_all : 1 + ("sums" not in operators(difference))]:
            with suppress(Stuck):
                by = partial(_onward, search)
                return use(Draft(left), f"linear.{name}", by, **values, **sizes(difference)).by(evident)
        raise Stuck(left)

    return prepared(goal).by(attempt)


def _cleared(search: Search, goal: Goal, depth: int) -> Proof:
    relations = relations_of(goal)
    with suppress(Stuck):
        return relations.identity(goal)
    search.spend(goal, 2)
    difference = minus(*goal.claim.args)
    letters = {letter.atom for word in relations.combination(difference) for letter in word[:1] + word[-1:]}
    inverted = sorted((a.args[0] for a in letters if a.op == "inverse"), key=lambda a: a.order, reverse=True)
    known = [h.args[0] for h in goal.hypotheses if h.op == "invertible"]
    for a in [*inverted, *(a for a in known if a not in inverted)][: 3 * (depth > 0)]:
        for side, size in zip(("left", "right"), difference.shape, strict=True):
            if size is a.shape[0]:
                by = [partial(_by_inverse, search), partial(_cleared, search, depth=depth - 1)]
                values = dict(zip("XY", goal.claim.args, strict=True))
                with suppress(Stuck):
                    return use(
                        Draft(goal), f"linear.cancel_{side}", by, A=a, **values, **sizes(difference)
                    ).by(evident)
    raise Stuck(goal)


def _by_inverse(search: Search, goal: Goal) -> Proof:
    """The matrix is invertible, as a hypothesis says in other words."""
    if goal.claim in goal.hypotheses:
        return evident(goal)
    return step(
        goal,
        "unfold",
        "invertible",
        (goal.claim,),
        by=lambda both: step(both, "split", by=relations_of(goal).identity),
    )


def invertible(search: Search, goal: Goal) -> Proof:
    """By an inverse that is put together from known ones, or as no vector is taken to 0."""
    if goal.claim.op != "invertible":
        raise Stuck(goal)
    search.spend(goal, 2)

    def attempt(left: Goal) -> Proof:
        if (
            left.claim is not goal.claim and left.claim.op == "and"
        ):  # it was found, and unfolded with the rest
            return evident(left)
        a, onward = left.claim.args[0], partial(_onward, search)
        for candidate in _inverses(left, a):
            with suppress(Stuck):
                by = relations_of(left).identity
                return use(Draft(left), "algebra.one_sided_inverse", by, A=a, B=candidate, n=a.shape[0]).by(
                    evident
                )
        for name in (
            "linear.coercive",
            "algebra.injective",
            *(["algebra.det_nonzero"] if in_view(("det", "matrix"), left) else []),
        ):
            with suppress(Stuck):
                return use(Draft(left), name, onward, A=a, n=a.shape[0]).by(evident)
        raise Stuck(left)

    return prepared(goal).by(attempt)


def _inverses(goal: Goal, a: Term) -> Iterator[Term]:
    parts = relations_of(goal).combination(a)
    for word, c in parts.items() if len(parts) == 1 else ():
        if word and all(letter.atom.shape == a.shape for letter in word):
            undone = (f.args[0] if f.op == "inverse" else inverse(f) for f in reversed(factors_of(word)))
            yield scale(1 / c, matmul(*undone))
        elif not word:
            yield scale(1 / c, apply("identity", a.shape[0]))
    yield from a.args[:1] if a.op == "inverse" else ()
    yield transpose(a)
    for lead in relations_of(goal).rules:
        yield from (f for f in factors_of(lead) if f.shape == a.shape)


def outer_products(goal: Goal, a: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The ways to write a matrix as another, plus a column times a transposed column."""
    parts = relations_of(goal).combination(a)
    for word, c in parts.items() if len(parts) > 1 else ():
        for k in (k for k in range(1, len(word)) if word[k].term.shape[0] is ONE):
            rest = written({w: weight for w, weight in parts.items() if w != word}, *a.shape)
            yield rest, scale(c, matmul(*factors_of(word[:k]))), transpose(matmul(*factors_of(word[k:])))


def updated(search: Search, goal: Goal) -> Proof:
    """Write the inverse of an update of rank one by the Sherman-Morrison formula."""
    draft = prepared(goal)
    for a in (term.args[0] for term in atoms(["inverse"], draft.goal.claim)):
        for rest, u, v in outer_products(draft.goal, a):
            values = {"M": a, "A": rest, "u": u, "v": v, "n": a.shape[0]}
            with suppress(Stuck):
                known = use(draft, "linear.sherman_morrison", partial(_onward, search), **values)
                equality = conclusion("linear.sherman_morrison", **values).args[1]
                return known.then("rewrite", *equality.args, by=evident).by(search.solve)
    raise Stuck(goal)


def definite(search: Search, goal: Goal) -> Proof:
    """A matrix is symmetric, and its quadratic form has a sign."""
    if goal.claim.op not in ("psd", "pd"):
        raise Stuck(goal)
    onward, a = partial(_onward, search), goal.claim.args[0]
    with suppress(Stuck):
        return step(
            goal, "unfold", goal.claim.op, (goal.claim,), by=lambda both: step(both, "split", by=onward)
        )
    if goal.claim.op == "psd":
        raise Stuck(goal)
    return use(Draft(goal), "linear.semidefinite_invertible", onward, A=a, n=a.shape[0]).by(evident)


def spectrum(search: Search, goal: Goal) -> Proof:
    """An upper bound on a supremum, such as an operator norm, or a lower bound on a least eigenvalue."""
    claim, onward = goal.claim, partial(_onward, search)
    found = atoms((*SPECTRAL, "maxnorm"), claim)
    if found and claim.op == "eq":
        both = Draft(goal).have(claim.args[0] <= claim.args[1], search.solve)
        return both.have(claim.args[0] >= claim.args[1], search.solve).by(evident)
    for term in sorted(found, key=lambda term: term.order, reverse=True) if claim.op in ("le", "ge") else ():
        if (bound := _bound(goal, term)) is None:
            continue
        a = term.args[0]
        names = [f"{term.op}_best"] if term.op != "opnorm" else ["opnorm_symmetric_best", "opnorm_best"]
        for name in names[term.op == "opnorm" and a.shape[0] is not a.shape[1] :]:
            search.spend(goal, 2)
            shape = sizes(a, "nk" if name == "opnorm_best" else "n") | {
                "x" if term.op == "maxnorm" else "A": a
            }
            with suppress(Stuck):
                return use(Draft(goal), f"linear.{name}", onward, c=bound, **shape).by(search.scalar)
    raise Stuck(goal)


def _bound(goal: Goal, term: Term) -> Term | None:
    """What the claim asks the term to be at most or, for a least eigenvalue, at least."""
    ring, wanted = ring_of(goal), gap(goal.claim)[1]
    for part in (term, term**2) if term.op == "opnorm" else (term,):
        if (found := linear_in(goal, wanted, [part])) is not None and term not in atoms([term.op], found[0]):
            constant, (weight,) = found
            if ring.holds(weight > 0 if term.op == "eigmin" else weight < 0):
                bound = ring.simplify(-constant / weight)
                return bound if part is term else ring.simplify(apply("sqrt", bound))
    return None
