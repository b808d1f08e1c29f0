"""Sums of arrays, and sums of their inner products."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import ORDERINGS
from derivations.kernel.words import written
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.lemmas import Value, conclusion, formula, use
from derivations.search.linear.bilinearity import family, flattened
from derivations.search.linear.comparisons import compare
from derivations.search.linear.matrices import directly
from derivations.search.linear.norms import by_arithmetic
from derivations.search.linear.parameters import Field
from derivations.search.linear.preparation import defined, in_view, prepared, sizes
from derivations.search.linear.recurrences import is_recurrence, with_summed_hypotheses, with_telescopes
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
from derivations.search.structures.linearity import averaged, range_values, span
from derivations.terms import COMPARISONS, ONE, Term, apply, lift, substitute
from derivations.terms.arrays import plus, scale
from derivations.terms.binders import body_at, is_indexed, limits, range_at
from derivations.terms.binding import alike

MAX_SUMS = 6


def _has_families(*terms: Term) -> bool:
    return any(
        s.op == "sums" or not operators(s).isdisjoint(("inner", "norm", "trace"))
        for s in atoms(("sum", "sums"), *terms)
    )


def folded(search: Search, goal: Goal) -> Proof:
    """With each sum of arrays as one array: by identities alone, and then with what is known of the sums."""
    if not (goal.claim.op in COMPARISONS or is_array_equation(goal.claim)):
        raise Stuck(goal)
    telescoped = with_telescopes(Draft(goal), squares=goal.claim.op != "equal")
    if not _has_families(goal.claim, *ground(telescoped.goal)):
        raise Stuck(goal)
    search.spend(goal, 6 * len(in_view(("sum", "sums"), telescoped.goal)))
    return telescoped.by(lambda left: defined(left).by(partial(_folded, search)))


def _folded(search: Search, goal: Goal) -> Proof:
    def closing(left: Goal) -> Proof:
        draft = Draft(left).keep(h for h in left.hypotheses if not is_recurrence(h))
        with suppress(Stuck):
            return draft.by(_by_rules)
        if left.claim.op == "equal":
            raise Stuck(left)
        with suppress(Stuck):
            return _with_semidefinite_sums(search, draft).by(partial(compare, search))
        return draft.by(partial(by_arithmetic, search))

    draft = flattened(Draft(goal), fold=True)
    with suppress(Stuck):
        return draft.by(closing)
    if goal.claim.op == "equal":
        raise Stuck(goal)
    search.spend(goal, 10 * len(in_view(("sum", "sums"), draft.goal)))
    draft = with_summed_hypotheses(Draft(goal))
    if goal.claim.op != "eq":
        draft = _with_inequalities(search, flattened(_with_inequalities(search, draft), fold=True))
    if not draft.steps:
        raise Stuck(goal)
    return flattened(draft, fold=True).by(closing)


def _by_rules(goal: Goal) -> Proof:
    draft = prepared(goal)
    relations = relations_of(draft.goal)
    return draft.by(relations.identity if goal.claim.op == "equal" else relations.equality)


def _termwise(search: Search, goal: Goal) -> Proof:
    """A claim about any one term, which needs nothing that is known of sums."""
    plain = (h for h in goal.hypotheses if not atoms(("sum", "sums"), h))
    return Draft(goal).keep(plain).by(partial(directly, search))


def _with_semidefinite_sums(search: Search, draft: Draft) -> Draft:
    def by_lemma(goal: Goal) -> Proof:
        values = {key: value for key, value in family(goal.claim.args[0]).items() if key != "k"}
        return use(Draft(goal), "linear.semidefinite_sum", partial(_termwise, search), **values).by(evident)

    for whole in in_view(["sums"], draft.goal)[:MAX_SUMS]:
        with suppress(Stuck):
            draft = draft.have(apply("psd", whole), by_lemma) if whole.shape[0] is whole.shape[1] else draft
    return draft


def _with_inequalities(search: Search, draft: Draft) -> Draft:
    """The signs of the claim's sums of numbers, and the Cauchy-Schwarz inequalities for its sums."""
    goal, index = draft.goal, new("i", draft.goal)
    numbers = in_view(["sum"], goal)[:MAX_SUMS]
    for whole in (s for s in numbers if (s >= 0) not in goal.hypotheses and _has_sign(s.args[2])):
        with suppress(Stuck):
            draft = averaged(draft, [whole], lambda s: s >= 0, partial(_termwise, search))
    for whole in atoms(["sums"], goal.claim)[:MAX_SUMS]:
        body = body_at(whole, index)
        weight, a = body.args if body.op == "scale" else (ONE, body)
        if whole.shape[1] is ONE or atoms(["norm"], goal.claim):
            for name in ("weighted_squares", "combination_squares")[: 1 + (weight is not ONE)]:
                with suppress(Stuck):
                    draft = _with_bound(search, draft, name, whole, index, weight, a, whole)[0]
    for whole in (
        s for s in atoms(["sum"], goal.claim) if s.args[2].op == "inner" and not _has_sign(s.args[2])
    ):
        x, y = (formula(a, index) for a in body_at(whole, index).args)
        shape = sizes(whole.args[2].args[0])
        draft = use(draft, "linear.cauchy_schwarz_families", R=partial(range_at, whole), F=x, G=y, **shape)
    return one_name_each(draft)


def _has_sign(term: Term) -> bool:
    """Whether it is worth asking for the sign of a term."""
    if term.op in ("mul", "div"):
        return all(map(_has_sign, term.args))
    return term.op != "inner" or term.args[0] in term.args[1].walk()


def _by_rules_in_sums(goal: Goal) -> Proof:
    with suppress(Stuck):
        return step(goal, "rename", goal.claim)
    return flattened(Draft(goal), fold=True).by(_by_rules)


def _with_bound(
    search: Search, draft: Draft, name: str, like: Term, index: Term, weight: Term, a: Term, whole: Term
) -> tuple[Draft, Term]:
    """A lemma's bound on a norm of an array that is a sum of weights times arrays, and that bound."""
    values: dict[str, Value] = {
        "R": partial(range_at, like),
        "F": formula(a, index),
        "p": formula(weight, index),
    }
    low, high = conclusion(f"linear.{name}", **values, **sizes(a)).args
    combined = atoms(["sums"], low)[0]

    def by_lemma(goal: Goal) -> Proof:
        known = use(Draft(goal), f"linear.{name}", partial(_termwise, search), **values, **sizes(a))
        return known.then("rewrite", combined, whole, by=_by_rules_in_sums).by(evident)

    return draft.have(replaced(low, {combined: whole}) <= high, by_lemma), high


def bounded(search: Search, goal: Goal) -> Proof:
    """Put for the norm of a sum a bound from its terms: by the triangle inequality, or by convexity."""
    if goal.claim.op not in ORDERINGS:
        raise Stuck(goal)
    is_path = [s.op for s in atoms(("sum", "sums"), goal.claim)] == ["sum"]
    draft = with_telescopes(Draft(goal), squares=False) if is_path else Draft(goal)
    if not in_view(["sums"], draft.goal):
        raise Stuck(goal)
    return draft.by(lambda left: defined(left).by(partial(_bounded, search)))


def _bounded(search: Search, goal: Goal) -> Proof:
    claim = goal.claim
    for size in (s for s in atoms(("norm", "opnorm"), claim) if atoms(["sums"], s)):
        term = size**2 if size**2 in atoms(["pow"], claim) and size.op == "norm" else size
        found = linear_in(goal, gap(claim)[1], [term])
        if found is None or not ring_of(goal).holds(found[1][0] <= 0):
            continue
        name = f"{size.op}_of_sum" if term is size else "weighted_squares"
        for way in _as_one_sum(goal, size.args[0]):
            search.spend(goal, 10)
            with suppress(Stuck):
                draft, high = _with_bound(search, Draft(goal), name, *way, size.args[0])
                bound = term <= _with_total(goal, high)
                draft = draft.have(bound, lambda left: one_name_each(Draft(left)).by(search.scalar))
                weaker = replaced(claim, {term: bound.args[1]})
                draft = draft.have(weaker, lambda left: Draft(left).keep(goal.hypotheses).by(search.solve))
                return draft.keep([*ground(goal), bound, weaker]).by(search.scalar)
    raise Stuck(goal)


def _with_total(goal: Goal, bound: Term) -> Term:
    """The bound with the total of its weights worked out, where that is known."""
    for whole in atoms(["sum"], bound):
        stated = [h.args[1] for h in goal.hypotheses if h.op == "eq" and alike(h.args[0], whole)]
        if is_indexed(whole) and whole.args[0] not in whole.args[2].free:
            first, last = limits(whole)
            stated.append(ring_of(goal).simplify((last - first + 1) * whole.args[2]))
        bound = replaced(bound, {whole: stated[0]}) if stated else bound
    return bound


def _as_one_sum(goal: Goal, a: Term) -> Iterator[tuple[Term, Term, Term, Term]]:
    """Ways to write an array as a sum: one with its range, an index, and the weight and the array there."""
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
    if is_indexed(sums[0]) and rest.op != "zeros":
        shares.append(1 / (limits(sums[0])[1] - limits(sums[0])[0] + 1))
    for share in dict.fromkeys(map(ring.simplify, shares + [ONE] * (rest.op == "zeros"))):
        whole = relations.combination(plus(term, scale(share, rest)))
        yield (
            sums[0],
            index,
            share,
            written({w: ring.simplify(c / share) for w, c in whole.items()}, *a.shape),
        )


def orthogonal(search: Search, goal: Goal) -> Proof:
    """Pythagoras' theorem for a sum of arrays that are orthogonal in pairs, and Bessel's inequality."""
    pairs = (h for h in goal.hypotheses if h.op == "forall" and h.args[2].op == "forall")
    if goal.claim.op not in COMPARISONS or not any("inner" in operators(h) for h in pairs):
        raise Stuck(goal)
    draft, by = Draft(goal), partial(_termwise, search)
    for size in (p for p in atoms(["pow"], goal.claim) if p.args[0].op == "norm" and p.args[1] is lift(2)):
        if (whole := size.args[0].args[0]).op == "sums" and is_indexed(whole):
            values: dict[str, Value] = {
                "F": partial(body_at, whole),
                **range_values(whole, "a", "b"),
                **sizes(whole),
            }
            with suppress(Stuck):
                known = one_name_each(use(draft, "linear.pythagoras", by, **values))
                draft = known.then("rewrite", *known.goal.hypotheses[-1].args, by=evident)
    for whole in filter(is_indexed, atoms(["sum"], goal.claim)):
        match whole.args[2]:
            case Term("pow", (Term("inner", sides), power)) if power is lift(2):
                x, member = sorted(sides, key=lambda side: whole.args[0] in side.free)
                values = {"F": formula(member, whole.args[0]), **range_values(whole, "a", "b"), **sizes(x)}
                with suppress(Stuck):
                    draft = (
                        draft if whole.args[0] in x.free else use(draft, "linear.bessel", by, Y=x, **values)
                    )
    if not draft.steps:
        raise Stuck(goal)
    return draft.by(search.solve)


def opened(search: Search, goal: Goal) -> Proof:
    """With sums of numbers for the inner products of sums, as the other strategies need them."""
    if goal.claim.op not in COMPARISONS:
        raise Stuck(goal)
    start = defined(goal)
    if not any(atoms(["sums"], term) for term in in_view(("inner", "trace", "pow"), start.goal)):
        raise Stuck(goal)
    search.spend(goal, 6 * len(in_view(("sum", "sums"), start.goal)))
    return flattened(start, fold=False).by(search.solve)
