"""Claims about norms that are not squared: arithmetic, with the inequalities that link the arrays in view."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, combinations, islice, pairwise, permutations

import numpy as np

from derivations.kernel import Goal, Proof
from derivations.kernel.words import Combination
from derivations.search.drafts import Draft, Stuck, arith
from derivations.search.lemmas import conclusion, use
from derivations.search.linear.parameters import Field, Points, leaves
from derivations.search.linear.preparation import sizes
from derivations.search.linear.relations import Relations, gram_atoms, relations_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    evident,
    exposed,
    ground,
    is_evident,
    one_name_each,
    ring_of,
)
from derivations.terms import COMPARISONS, ONE, ZERO, Term, apply, eq, lift
from derivations.terms.arrays import inner, matmul, norm, plus, scale, transpose

NORMS = ("norm", "pnorm", "maxnorm", "opnorm")
MAX_ARRAYS, MAX_CIRCUITS, MAX_TERMS, MAX_ATOMS = 12, 14, 5, 10
MAX_UNKNOWNS = 18


def kind_of(size: Term) -> str:
    """The norm's name among the lemmas."""
    return "l1" if size.op == "pnorm" and size.args[1] is ONE else size.op


def like(size: Term, a: Term) -> Term:
    """The same norm of another array."""
    return size.rebuild(a, *size.args[1:])


def _values(size: Term) -> dict[str, Term]:
    extra = {"p": size.args[1]} if kind_of(size) == "pnorm" else {}
    return sizes(size.args[0], "nk" if size.op in ("norm", "opnorm") else "n") | extra


def numerical(goal: Goal) -> list[Term]:
    """The hypotheses about numbers that are linked to the claim by what they speak of."""
    stated = [h for h in ground(goal) if h.op in (*COMPARISONS, "or", "integer")]
    reached = set(goal.claim.free)
    for _ in stated:
        reached = reached.union(*(h.free for h in stated if h.free & reached))
    return [h for h in stated if h.free & reached or not (h.free and reached)]


def by_arithmetic(search: Search, goal: Goal) -> Proof:
    draft = _with_rates(Draft(goal).keep(numerical(goal)))
    search.spend(goal, 2 + len(draft.goal.hypotheses) / 4)
    stated = (goal.claim, *draft.goal.hypotheses)
    unknowns = len({leaf for f in stated for leaf in leaves(f)})
    with suppress(Stuck):
        # Cylindrical decomposition gets nowhere with many unknowns, so they get only the first stages.
        return draft.by(partial(arith, effort=4 if unknowns <= MAX_UNKNOWNS else 2, modes=(False,)))
    curved = any(_is_transcendental(part) for f in stated for part in exposed(f))
    with suppress(Stuck):
        if curved:
            return draft.by(partial(arith, effort=2, modes=(True,)))
    if not (search.thorough and curved and unknowns <= MAX_ATOMS):
        raise Stuck(goal)
    return draft.by(search.scalar)


def _with_rates(draft: Draft) -> Draft:
    """Write a power of a rate by the one before it, as a step of an induction needs."""
    goal = draft.goal
    powers = [p for p in atoms(["pow"], goal.claim, *goal.hypotheses) if p.args[1].op != "num"]
    for a, b in permutations(powers[:MAX_TERMS], 2):
        if a.args[0] is b.args[0] and ring_of(goal).equal(a, a.args[0] * b):
            draft = draft.then("rewrite", a, a.args[0] * b, by=partial(arith, modes=(True,)))
    return draft


def _is_transcendental(term: Term) -> bool:
    """Z3 knows too little of it."""
    if term.op == "pow":
        return term.args[1].op != "num"
    return term.operator.real is not None and term.op not in ("abs", "sign", "sqrt")


def with_inequalities(draft: Draft) -> Draft:
    """Add Cauchy-Schwarz and Hölder, the bounds by operator norms, and triangle inequalities."""
    goal = draft.goal
    relations = relations_of(goal)
    stated = (goal.claim, *numerical(goal))
    pool = atoms(NORMS, *stated)
    for term in gram_atoms(*stated):
        draft = with_value(draft, relations, term)
    for u, v in _pairs(relations, stated, pool):
        draft = _with_duals(draft, relations, u, v, pool)
    stated = (goal.claim, *numerical(draft.goal))
    pool = atoms(NORMS, *stated)
    draft, pool = _with_products(draft, relations, pool)
    draft = _with_comparisons(draft, pool, atoms(["at"], *stated))
    pool = list(dict.fromkeys((*pool, *atoms(NORMS, *numerical(draft.goal)))))
    kinds: dict[tuple[object, ...], list[Term]] = {}
    for size in pool:
        kinds.setdefault((size.op, size.args[0].shape, *size.args[1:]), []).append(size)
    for alike in kinds.values():
        draft = _with_triangles(draft, relations, alike)
    return draft


def _pairs(relations: Relations, stated: tuple[Term, ...], pool: list[Term]) -> list[tuple[Term, Term]]:
    """The arrays whose inner product is written, or can be put together from what is written."""
    written = gram_atoms(*stated)
    pairs = [(a.args[0], a.args[1]) for a in written if a.op == "inner"]
    products = [a.args[0].args for a in written if a.op == "trace" and a.args[0].op == "matmul"]
    pairs += [(a.args[0] if a.op == "transpose" else transpose(a), b) for a, b in products]
    known = set(gram_atoms(*map(relations.value, written)))
    arrays = list(dict.fromkeys(size.args[0] for size in pool if size.op != "opnorm"))[:MAX_ARRAYS]
    for u, v in combinations(arrays, 2) if known else ():
        if (
            u.shape == v.shape
            and (v, u) not in pairs
            and known.issuperset(gram_atoms(relations.value(inner(u, v))))
        ):
            pairs.append((u, v))
    return list(dict.fromkeys(pairs))[:MAX_ARRAYS]


def _with_duals(draft: Draft, relations: Relations, u: Term, v: Term, pool: list[Term]) -> Draft:
    draft = with_value(draft, relations, inner(u, v))
    if u is v:
        return draft.have(eq(norm(u) ** 2, inner(u, u)), evident)
    vectors = [size for size in pool if size.args[0].shape == u.shape]
    kinds = set(map(kind_of, vectors))
    if "norm" in kinds or not kinds - {"opnorm"}:
        draft = use(draft, "linear.cauchy_schwarz", x=u, y=v, **sizes(u))
    exponents = list(dict.fromkeys(size.args[1] for size in vectors if kind_of(size) == "pnorm"))
    for x, y in ((u, v), (v, u)):
        with suppress(Stuck):
            if kinds & {"l1", "maxnorm"}:
                draft = use(draft, "linear.holder_l1", x=x, y=y, n=u.shape[0])
        for p, q in combinations(exponents, 2):
            with suppress(Stuck):
                draft = use(draft, "linear.holder", arith, x=x, y=y, n=u.shape[0], p=p, q=q)
                if any(power.args[0].op == "pnorm" for power in atoms(["pow"], draft.goal.claim)):
                    a, b = apply("pnorm", x, p), apply("pnorm", y, q)
                    for vector, power in ((x, p), (y, q)):
                        draft = use(draft, "linear.pnorm_sign", x=vector, n=u.shape[0], p=power)
                    draft = use(draft, "linear.young", arith, u=a, v=b, p=p, q=q)
    return draft


def _with_comparisons(draft: Draft, pool: list[Term], entries: list[Term]) -> Draft:
    """How the different norms of one vector compare, with each other and with its entries."""
    vectors = [size for size in pool if size.op != "opnorm" and size.args[0].shape[1] is ONE]
    places = dict.fromkeys((entry.args[0].shape, entry.args[1]) for entry in entries)
    for x in list(dict.fromkeys(size.args[0] for size in vectors if size.op != "norm"))[:MAX_TERMS]:
        for index in (index for shape, index in places if shape == x.shape):
            with suppress(Stuck):
                draft = use(draft, "linear.entry_below_maxnorm", x=x, k=index, n=x.shape[0])
                draft = draft.then(
                    "unfold", "at", (conclusion("linear.entry_below_maxnorm", x=x, k=index, n=x.shape[0]),)
                )
                vectors.append(apply("maxnorm", x))
    for x in list(dict.fromkeys(size.args[0] for size in vectors))[:MAX_TERMS]:
        own = list(dict.fromkeys(like(size, x) for size in vectors if size.args[0].shape == x.shape))
        for first, second in permutations(own, 2):
            with suppress(Stuck):
                draft = _with_comparison(draft, first, second)
        if {"l1", "norm", "maxnorm"} <= set(map(kind_of, own)):
            with suppress(Stuck):
                draft = use(draft, "linear.holder_l1", x=x, y=x, n=x.shape[0])
    return draft


def _with_comparison(draft: Draft, first: Term, second: Term) -> Draft:
    kinds, values = (kind_of(first), kind_of(second)), _values(first) | {"x": first.args[0]}
    values.pop("k", None)
    if kinds in (("l1", "norm"), ("l1", "maxnorm"), ("norm", "maxnorm"), ("pnorm", "maxnorm")):
        return use(draft, f"linear.{kinds[0]}_{kinds[1]}", **values)
    if "pnorm" not in kinds or "maxnorm" in kinds:
        return draft
    p, q = (size.args[1] if size.op == "pnorm" else lift(2) for size in (first, second))
    draft = use(draft, "linear.pnorm_falls", **values | {"p": p, "q": q})
    with suppress(Stuck):
        draft = use(draft, "linear.pnorm_mean", **values | {"p": p, "q": q})
    return use(draft, "linear.pnorm_two", x=values["x"], n=values["n"]) if "norm" in kinds else draft


def with_value(draft: Draft, relations: Relations, term: Term) -> Draft:
    value = relations.value(term)
    return draft if value is term else draft.have(eq(term, value), relations.identity)


def _with_products(draft: Draft, relations: Relations, pool: list[Term]) -> tuple[Draft, list[Term]]:
    """Bound each product in view by the operator norm of its first factor."""
    for size in list(pool):
        a = size.args[0]
        if size.op == "norm" and a.shape[1] is not ONE:
            draft = use(draft, "linear.opnorm_below_frobenius", A=a, **sizes(a))
            pool = list(dict.fromkeys((*pool, apply("opnorm", a))))
    stated = [size.args[0] for size in pool if size.op == "opnorm"][:MAX_TERMS]
    letters = {x for size in pool for word in relations.combination(size.args[0]) for x in word}
    for a in stated:
        turned = relations.combination(transpose(a))
        if turned != relations.combination(a) and all(letters.issuperset(word) for word in turned):
            draft = use(draft, "linear.opnorm_transpose", A=a, **sizes(a))
            pool = list(dict.fromkeys((*pool, apply("opnorm", transpose(a)))))
    matrices = [size.args[0] for size in pool if size.op == "opnorm"]
    wanted = [size for size in pool if size.op in ("norm", "opnorm")] if matrices else []
    written_norms = set(wanted)
    parts = {(s.op, w) for s in wanted for w in relations.remainder(s.args[0])[0]}
    words = {(op, w[k:]) for op, w in parts for k in range(len(w) + (op == "opnorm"))}
    written = (like(s, s.args[0].args[1]) for s in wanted if s.args[0].op == "matmul")
    wanted = list(dict.fromkeys((*wanted, *written)))
    # The last factor but one may give an array that is not in view, as in the inverses' A (A - B) B.
    chains = [(a,) for a in matrices] + list(permutations(stated, 2))
    done: set[Term] = set()
    for size in islice(wanted, 2 * MAX_ARRAYS):  # it grows with the products that are found
        for chain in chains:
            factors = (*chain, size.args[0])
            if any(a.shape[1] is not b.shape[0] for a, b in pairwise(factors)):
                continue
            steps = list(accumulate(reversed(factors), lambda x, a: matmul(a, x)))
            found = relations.remainder(steps[-1])[0]
            seen = [(size.op, word) in words for word in found]
            # A product with a difference may bring in a word that another such product cancels.
            is_link = len(chain) == 1 and size in written_norms and len(found) == 2 and any(seen)
            if steps[-1] not in done and (all(seen) or is_link):
                done.add(steps[-1])
                for a, x in zip(reversed(chain), steps, strict=False):
                    draft = use(draft, f"linear.{size.op}_of_product", A=a, X=x, m=a.shape[0], **sizes(x))
                wanted.append(like(size, steps[-1]))
                if () in found:
                    draft = use(draft, "linear.opnorm_identity", n=steps[-1].shape[0])
                    pool.append(like(size, apply("identity", steps[-1].shape[0])))
    return draft, list(dict.fromkeys((*pool, *wanted)))


def _with_triangles(draft: Draft, relations: Relations, pool: list[Term]) -> Draft:
    """The triangle inequality, for each array that is a combination of a few others."""
    size = pool[0]
    if kind_of(size) == "pnorm" and not is_evident(draft.goal, size.args[1] >= 1):
        return draft
    parts = {a: relations.remainder(a)[0] for a in (s.args[0] for s in pool[:MAX_ARRAYS])}
    for a in [a for a in parts if a.op == "plus"]:
        for term in a.args if _is_alone(a, parts) else ():
            term = term.args[1] if term.op == "scale" else term
            parts.setdefault(term, relations.remainder(term)[0])
    arrays, ring = list(parts)[:MAX_ARRAYS], Field(ground(draft.goal))
    for a in arrays if size.op not in ("norm", "opnorm") else ():
        with suppress(Stuck):
            draft = use(draft, f"linear.{kind_of(size)}_sign", x=a, **_values(size))
    for a in arrays if kind_of(size) == "l1" and any(h.op == "forall" for h in draft.goal.hypotheses) else ():
        with suppress(Stuck):
            draft = one_name_each(use(draft, "linear.l1_of_weights", x=a, n=a.shape[0]))
    for circuit in islice(_circuits([parts[a] for a in arrays]), MAX_CIRCUITS):
        for k in circuit[: 1 if len(circuit) < 3 else None]:
            others = [arrays[j] for j in circuit if j != k]
            weights = ring.weights([parts[a] for a in others], parts[arrays[k]])
            for whole, terms in _either_way(
                arrays[k], list(zip(weights, others, strict=True)), ring, relations
            ):
                with suppress(Stuck):
                    draft = _with_triangle(draft, relations, like(size, whole), terms)
                    break
    return draft


def _either_way(
    whole: Term, terms: list[tuple[Term, Term]], ring: Field, relations: Relations
) -> Iterator[tuple[Term, list[tuple[Term, Term]]]]:
    """Of two arrays that are parallel, one may be a multiple of the other without a division."""
    yield whole, terms or [(ZERO, whole)]
    if len(terms) == 1:
        yield terms[0][1], [(ring.simplify(1 / terms[0][0]), whole)]


def _is_alone(a: Term, parts: dict[Term, Combination]) -> bool:
    return not all(any(word in parts[b] for b in parts if b is not a) for word in parts[a])


def _circuits(columns: list[Combination]) -> Iterator[tuple[int, ...]]:
    """The smallest sets of arrays that are linearly dependent, with the coefficients in general position."""
    words = list(dict.fromkeys(word for column in columns for word in column))
    unknown = {leaf for column in columns for c in column.values() for leaf in leaves(c)}
    points = Points(unknown, [leaf > 0 for leaf in sorted(unknown, key=lambda leaf: leaf.order)])
    if not points.size:
        return
    table = np.nan_to_num(
        [[points.values(column.get(word, ZERO))[0] for word in words] or [0.0] for column in columns]
    )
    found: list[set[int]] = []
    for count in range(1, min(MAX_TERMS, len(words) + 1) + 1):
        subsets = [s for s in combinations(range(len(columns)), count) if not any(c <= set(s) for c in found)]
        ranks = np.linalg.matrix_rank(table[np.array(subsets)], tol=1e-9) if subsets else []
        for subset in (s for s, rank in zip(subsets, ranks, strict=True) if rank < count):
            found.append(set(subset))
            yield subset


def _with_triangle(draft: Draft, relations: Relations, size: Term, terms: list[tuple[Term, Term]]) -> Draft:
    (a, x), *rest = terms
    name, values, by = f"linear.{kind_of(size)}", _values(size), relations.condition
    if not rest:
        return use(draft, f"{name}_multiple", by, z=size.args[0], a=a, x=x, **values)
    b, y = rest[0] if len(rest) == 1 else (ONE, plus(*(scale(*term) for term in rest)))
    draft = use(draft, f"{name}_triangle", by, z=size.args[0], a=a, x=x, b=b, y=y, **values)
    return draft if len(rest) == 1 else _with_triangle(draft, relations, like(size, y), rest)
