"""Arrays by their entries: norms and inner products become sums, and small sums are written out."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import combinations_with_replacement

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, arith
from derivations.search.lemmas import conclusion, use
from derivations.search.linear.comparisons import compare
from derivations.search.linear.preparation import in_view, prepared
from derivations.search.linear.relations import relations_of
from derivations.search.linear.spectra import with_spectral_bounds
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, new, one_name_each
from derivations.search.structures.linearity import averaged, peeled
from derivations.terms import COMPARISONS, ONE, Term, lift
from derivations.terms.binders import is_indexed, limits
from derivations.terms.definitions import unfold

#: The operators that speak of entries, and those that are unfolded along with them.
ENTRYWISE = ("at", "pnorm", "maxnorm", "matrix", "stack", "diag", "hadamard", "ones")
_DEFINED = ("inner", "trace", "norm", "pnorm", "at", "equal")
MAX_WRITTEN, MAX_PEELED, MAX_ENTRIES = 4, 400, 4


def by_entries(search: Search, goal: Goal) -> Proof:
    search.spend(goal, 2)
    if goal.claim.op in ("psd", "pd", "invertible"):
        raise Stuck(goal)
    if not _is_linked(goal):
        raise Stuck(goal)
    draft = prepared(goal) if any(h.op == "equal" for h in goal.hypotheses) else Draft(goal)
    for size in in_view(["maxnorm"], draft.goal):
        with suppress(Stuck):
            draft = use(draft, "linear.maxnorm_bound", x=size.args[0], n=size.args[0].shape[0])
            draft = use(draft, "linear.maxnorm_sign", x=size.args[0], n=size.args[0].shape[0])
    draft = _with_minors(draft)
    unfolded = in_entries(draft)
    if unfolded.goal == draft.goal:
        raise Stuck(goal)
    return written_out(unfolded).by(search.solve)


def _with_minors(draft: Draft) -> Draft:
    """What small semidefinite matrices, and so the bounds on small spectra, say of entries."""
    if not any(_is_small(a) for a in in_view(("matrix", "array"), draft.goal)):
        return draft
    draft = with_spectral_bounds(draft, _by_written_entries)
    for a in (h.args[0] for h in draft.goal.hypotheses if h.op == "psd" and _is_small(h.args[0])):
        size = int(a.shape[0].value)
        for i, j in combinations_with_replacement(range(1, size + 1), 2):
            draft = use(draft, "linear.semidefinite_entries", A=a, a=i, b=j, n=size)
        if size > 2:
            draft = use(use(draft, "linear.det_semidefinite", A=a, n=size), f"algebra.det_{size}", A=a)
    return draft


def _by_written_entries(goal: Goal) -> Proof:
    with suppress(Stuck):
        return relations_of(goal).condition(goal)
    return _each_entry(in_entries(Draft(goal)))


def _each_entry(draft: Draft) -> Proof:
    while draft.goal.claim.op == "forall":
        draft = draft.then("fix", new("i", draft.goal))
    return written_out(draft).by(partial(arith, effort=5))


def _is_small(a: Term) -> bool:
    return all(size.op == "num" and size.value in range(1, MAX_WRITTEN + 1) for size in a.shape)


def by_unit_vectors(search: Search, goal: Goal) -> Proof:
    """A few entries, as inner products with the vectors of the standard basis."""
    entries = [e for e in in_view(["at"], goal) if e.args[0].shape != (ONE, ONE)]
    if (
        goal.claim.op not in COMPARISONS
        or not 0 < len(entries) <= MAX_ENTRIES
        or not atoms(["at"], goal.claim)
    ):
        raise Stuck(goal)
    if not in_view(("inner", "norm", "opnorm", "psd", "pd", "eigmax", "eigmin"), goal):
        raise Stuck(goal)
    draft, places = Draft(goal), dict[tuple[Term, Term], None]()
    for a, i, j in (entry.args for entry in entries):
        name, values = "linear.entry_of_vector", {"x": a, "a": i, "n": a.shape[0]}
        if a.shape[1] is not ONE:
            name, values = "linear.entry_of_matrix", values | {"b": j, "k": a.shape[1]}
        draft = use(draft, name, **values).then("rewrite", *conclusion(name, **values).args, by=evident)
        places |= dict.fromkeys(place for place in zip((i, j), a.shape, strict=True) if place[1] is not ONE)
    for (i, n), (j, m) in combinations_with_replacement(places, 2):
        with suppress(Stuck):
            name = "linear.unit_length" if i is j else "linear.units_orthogonal"
            draft = use(draft, name, **{"a": i, "n": n} | ({} if i is j else {"b": j})) if n is m else draft
    return draft.by(partial(compare, search))


def _is_linked(goal: Goal) -> bool:
    """Whether an array that is to be unfolded has a size in common with one whose entries are spoken of."""
    parts = [part for formula in (goal.claim, *goal.hypotheses) for part in formula.walk()]

    def sizes(terms: Iterable[Term]) -> set[Term]:
        return {size for t in terms for a in (t, *t.args) if a.is_array for size in a.shape} - {ONE}

    unfolded = (
        t
        for t in parts
        if t.op in (*_DEFINED, "psd", "opnorm", "eigmax", "eigmin")
        and (t.op != "at" or t.args[0].op != "array")
    )
    return not sizes(t for t in parts if t.op in ENTRYWISE).isdisjoint(sizes(unfolded))


def in_entries(draft: Draft) -> Draft:
    """Unfold the goal, and forget the hypotheses as they were. A square of a norm needs no root."""
    goal = draft.goal
    stated = [f for f in (goal.claim, *goal.hypotheses) if unfold(f, _DEFINED) is not f]
    if not stated:
        return draft
    draft = draft.then("unfold", " ".join(_DEFINED), tuple(stated))
    draft = one_name_each(draft.keep(h for h in draft.goal.hypotheses if h not in stated))
    for root in in_view(["sqrt"], draft.goal):
        with suppress(Stuck):
            draft = draft.have(root.args[0] >= 0, _sum_of_squares)
    return draft


def _sum_of_squares(goal: Goal) -> Proof:
    if goal.claim.args[0].op != "sum":
        return Draft(goal).keep(()).by()
    return averaged(Draft(goal).keep(()), [goal.claim.args[0]], lambda s: s >= 0, _sum_of_squares).by(evident)


def _is_short(binder: Term) -> bool:
    return is_indexed(binder) and all(
        end.op == "num" and abs(end.value) <= MAX_WRITTEN for end in limits(binder)
    )


def written_out(draft: Draft) -> Draft:
    """Write out the short sums, and take each short `forall` hypothesis at all its indices."""
    for _ in range(MAX_PEELED):
        goal = draft.goal
        if short := [s for s in in_view(["sum"], goal) if _is_short(s)]:
            draft = peeled(draft, short[0])
        elif each := [h for h in goal.hypotheses if h.op == "forall" and _is_short(h)]:
            first, last = (int(end.value) for end in limits(each[0]))
            for index in range(first, last + 1):
                draft = draft.then("instance", each[0], lift(index), by=evident)
            draft = draft.keep(h for h in draft.goal.hypotheses if h is not each[0])
        else:
            break
    stated = [f for f in (draft.goal.claim, *draft.goal.hypotheses) if unfold(f, ["at"]) is not f]
    return draft.then("unfold", "at", tuple(stated)) if stated else draft
