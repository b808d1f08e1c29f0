"""Sums of arrays, and sums of their inner products."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import ORDERINGS
from derivations.kernel.words import written
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.lemmas import formula, use
from derivations.search.linear.bilinearity import family, flattened, summing
from derivations.search.linear.comparisons import compare
from derivations.search.linear.matrices import definite
from derivations.search.linear.parameters import Field
from derivations.search.linear.preparation import in_view, prepared, sizes
from derivations.search.linear.relations import is_array_equation, relations_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    evident,
    ground,
    linear_in,
    new,
    one_name_each,
    operators,
    replaced,
    ring_of,
)
from derivations.search.structures.instances import instantiated
from derivations.search.structures.linearity import averaged, span
from derivations.terms import COMPARISONS, ONE, Term, apply, substitute
from derivations.terms.arrays import plus, scale
from derivations.terms.binders import body_at, is_indexed, limits, range_at
from derivations.terms.binding import alike

MAX_SUMS = 6


def _has_families(*terms: Term) -> bool:
    return any(
        s.op == "sums" or not operators(s).isdisjoint(("inner", "norm", "trace"))
        for s in atoms(("sum", "sums"), *terms)
    )


def _each(search: Search, goal: Goal) -> Proof:
    """A claim about any one term, by what needs no search among sums."""
    if goal.claim.op == "forall":
        return step(goal, "fix", new("i", goal), by=partial(_each, search))
    with suppress(Stuck):
        return evident(goal)
    if goal.claim.op == "psd":
        return definite(search, goal)
    if goal.claim.op in COMPARISONS and not operators(goal.claim).isdisjoint(("inner", "norm", "trace")):
        return compare(search, goal)
    return instantiated(Draft(goal)).by(evident)


def folded(search: Search, goal: Goal) -> Proof:
    """With each sum of arrays as one array."""
    if not (goal.claim.op in COMPARISONS or is_array_equation(goal.claim)):
        raise Stuck(goal)
    start = prepared(goal)
    if not _has_families(start.goal.claim, *ground(start.goal)):
        raise Stuck(goal)
    search.spend(goal, 4 * len(in_view(("sum", "sums"), start.goal)))
    draft = flattened(start, fold=True)
    with suppress(Stuck):
        return draft.by(_by_rules)
    if goal.claim.op == "equal":
        raise Stuck(goal)
    draft = _with_semidefinite_sums(search, draft)
    if goal.claim.op == "eq" or draft.goal != start.goal:
        with suppress(Stuck):
            return draft.by(partial(compare, search))
    if goal.claim.op == "eq":
        raise Stuck(goal)
    search.spend(goal, 8 * len(in_view(("sum", "sums"), draft.goal)))
    draft = _with_inequalities(search, flattened(_with_inequalities(search, start), fold=True))
    return _with_semidefinite_sums(search, one_name_each(draft)).by(partial(compare, search))


def _by_rules(goal: Goal) -> Proof:
    draft = prepared(goal)
    relations = relations_of(draft.goal)
    return draft.by(relations.identity if goal.claim.op == "equal" else relations.equality)


def _with_semidefinite_sums(search: Search, draft: Draft) -> Draft:
    for whole in in_view(["sums"], draft.goal)[:MAX_SUMS]:
        if whole.shape[0] is whole.shape[1] and apply("psd", whole) not in draft.goal.hypotheses:
            values = {key: value for key, value in family(whole).items() if key != "k"}
            by = lambda goal, values=values: use(
                Draft(goal), "linear.semidefinite_sum", partial(_each, search), **values
            ).by(evident)
            with suppress(Stuck):
                draft = draft.have(apply("psd", whole), by)
    return draft


def _with_inequalities(search: Search, draft: Draft) -> Draft:
    """The signs of the sums of numbers, and the Cauchy-Schwarz inequalities for the sums in view."""
    goal, each = draft.goal, partial(_each, search)
    numbers = in_view(["sum"], goal)[:MAX_SUMS]
    for whole in numbers:
        with suppress(Stuck):
            draft = (
                draft if (whole >= 0) in goal.hypotheses else averaged(draft, [whole], lambda s: s >= 0, each)
            )
    index = new("i", goal)
    for whole in in_view(["sums"], goal)[:MAX_SUMS]:
        body = body_at(whole, index)
        weight, a = body.args if body.op == "scale" else (ONE, body)
        if whole.shape[1] is ONE or atoms(["norm"], goal.claim):
            for name in ("weighted_squares", "combination_squares")[: 1 + (weight is not ONE)]:
                with suppress(Stuck):
                    draft = _with_bound(search, draft, name, whole, index, weight, a)
                    draft = draft.then("rewrite", *_same_sum(whole, index, weight, a), by=_by_rules_in_sums)
    for whole in (
        s for s in numbers if s.args[2].op == "inner" and s.args[2].args[0] is not s.args[2].args[1]
    ):
        x, y = (formula(a, index) for a in body_at(whole, index).args)
        with suppress(Stuck):
            shape = sizes(whole.args[2].args[0])
            draft = use(
                draft, "linear.cauchy_schwarz_families", R=partial(range_at, whole), F=x, G=y, **shape
            )
    return one_name_each(draft)


def _same_sum(whole: Term, index: Term, weight: Term, a: Term) -> tuple[Term, Term]:
    return summing(whole, index, scale(weight, a)), whole


def _by_rules_in_sums(goal: Goal) -> Proof:
    with suppress(Stuck):
        return step(goal, "rename", goal.claim)
    return flattened(prepared(goal), fold=True).by(_by_rules)


def _with_bound(
    search: Search, draft: Draft, name: str, like: Term, index: Term, weight: Term, a: Term
) -> Draft:
    values = {"R": partial(range_at, like), "F": formula(a, index), "p": formula(weight, index), **sizes(a)}
    draft = use(draft, f"linear.{name}", partial(_each, search), **values)
    return one_name_each(draft)


def bounded(search: Search, goal: Goal) -> Proof:
    """Put for the norm of a sum a bound from its terms: by the triangle inequality, or by convexity."""
    if goal.claim.op not in ORDERINGS:
        raise Stuck(goal)
    start = prepared(goal)
    claim = start.goal.claim
    for size in (s for s in atoms(("norm", "opnorm"), claim) if atoms(["sums"], s)):
        term = size**2 if size**2 in atoms(["pow"], claim) and size.op == "norm" else size
        found = linear_in(start.goal, gap(claim)[1], [term])
        if found is None or not ring_of(start.goal).holds(found[1][0] <= 0):
            continue
        for whole, index, weight, a in _as_one_sum(start.goal, size.args[0]):
            search.spend(goal, 6)
            with suppress(Stuck):
                name = f"{size.op}_of_sum" if term is size else "weighted_squares"
                values = {
                    "R": partial(range_at, whole),
                    "F": formula(a, index),
                    "p": formula(weight, index),
                    **sizes(a),
                }
                known = use(Draft(start.goal), f"linear.{name}", partial(_each, search), **values)
                low, high = known.goal.hypotheses[-1].args
                combined = atoms(["sums"], low)[0]
                known = known.then("rewrite", combined, size.args[0], by=_by_rules_in_sums)
                high = _with_total(known, high)
                known = known.have(term <= high, lambda left: one_name_each(Draft(left)).by(search.scalar))
                weaker = replaced(claim, {term: high})
                known = known.have(
                    weaker, lambda left: Draft(left).keep(start.goal.hypotheses).by(search.solve)
                )
                return start.by(
                    lambda _, known=known: known.keep([*ground(start.goal), term <= high, weaker]).by(
                        search.scalar
                    )
                )
    raise Stuck(goal)


def _with_total(draft: Draft, bound: Term) -> Term:
    """The bound with the total of its weights worked out, where that is known."""
    for whole in atoms(["sum"], bound):
        stated = [h.args[1] for h in draft.goal.hypotheses if h.op == "eq" and alike(h.args[0], whole)]
        if is_indexed(whole) and whole.args[0] not in whole.args[2].free:
            first, last = limits(whole)
            stated.append(ring_of(draft.goal).simplify((last - first + 1) * whole.args[2]))
        bound = replaced(bound, {whole: stated[0]}) if stated else bound
    return bound


def _as_one_sum(goal: Goal, a: Term) -> Iterator[tuple[Term, Term, Term, Term]]:
    """Ways to write an array as a sum of weights times arrays: a sum with its range, an index, and those two."""
    relations, ring, index = relations_of(goal), Field(ground(goal)), new("i", goal)
    parts = relations.combination(a)
    counts = {word: [letter.atom for letter in word if letter.atom.op == "sums"] for word in parts}
    sums = [s for found in counts.values() for s in found]
    if not sums or any(len(found) > 1 for found in counts.values()) or len(set(map(span, sums))) > 1:
        return
    rest = written({word: c for word, c in parts.items() if not counts[word]}, *a.shape)
    varying = written({word: c for word, c in parts.items() if counts[word]}, *a.shape)
    term = substitute(varying, {s: body_at(s, index) for s in sums})
    totals = [h.args for h in goal.hypotheses if h.op == "eq" and h.args[0].op == "sum"]
    shares = [body_at(s, index) / value for s, value in totals if span(s) == span(sums[0])]
    if len(own := relations.combination(term)) == 1 and rest.op == "zeros":
        shares += [c for c in own.values() if index in c.free]
    shares += [
        1 / (limits(sums[0])[1] - limits(sums[0])[0] + 1)
        if is_indexed(sums[0]) and rest.op != "zeros"
        else ONE
    ]
    for share in dict.fromkeys(map(ring.simplify, shares)):
        scaled = {
            w: ring.simplify(c / share)
            for w, c in relations.combination(plus(term, scale(share, rest))).items()
        }
        yield sums[0], index, share, written(scaled, *a.shape)


def opened(search: Search, goal: Goal) -> Proof:
    """With sums of numbers for the inner products of sums, as the other strategies need them."""
    start = prepared(goal)
    if goal.claim.op not in COMPARISONS or not atoms(["sums"], start.goal.claim, *ground(start.goal)):
        raise Stuck(goal)
    search.spend(goal, 4 * len(in_view(("sum", "sums"), start.goal)))
    draft = flattened(start, fold=False)
    if draft.goal.claim is goal.claim and not in_view(["sum"], draft.goal):
        raise Stuck(goal)
    return draft.by(search.solve)
