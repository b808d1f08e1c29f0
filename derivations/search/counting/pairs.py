"""Sums over a part of a range, such as j != i or i < j, as sums over all of it."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.counting.finiteness import finite
from derivations.search.counting.ranges import equated, lies_in, replace, widened
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import Value, formula, use
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    evident,
    is_evident,
    new,
    one_name_each,
    put,
    ring_of,
)
from derivations.search.structures.linearity import span, with_body
from derivations.terms import Term, all_of, apply, conjuncts, eq, ne, substitute
from derivations.terms.binders import body_at, index_limits, is_indexed, range_at


def _whole_range(goal: Goal, term: Term, x: Term, around: Term | None) -> Term | None:
    """The plain range of which the sum's is a part. `around` is that of an enclosing sum, at x."""
    parts = conjuncts(range_at(term, x))
    if around is not None and lies_in(goal, x, all_of(parts), around):
        return around
    if is_indexed(term):
        return None
    if index_limits(x, all_of(parts[:3])):
        return all_of(parts[:3])
    return parts[0] if len(parts) > 1 and parts[0].op == "member" and parts[0].args[1].op != "space" else None


def _left_out(goal: Goal, term: Term, x: Term, whole: Term) -> Term | None:
    """The one member of the whole range that the sum's lacks, if there is such a one."""
    for part in conjuncts(range_at(term, x)):
        if part.op == "ne" and x in part.args and x not in (point := part.args[part.args[0] is x]).free:
            same = is_evident(goal.assuming(whole, ne(x, point)), range_at(term, x))
            return point if same and is_evident(goal, substitute(whole, {x: point})) else None
    return None


def _completed(goal: Goal, outer: Term | None = None, index: Term | None = None) -> Draft:
    """The goal with each such sum of its claim over the whole range, inside other sums too."""
    draft = Draft(goal)
    for term in atoms(["sum"], goal.claim):
        x = new("j", draft.goal)
        around = range_at(outer, x) if outer is not None and index in term.args[1].free else None
        if (whole := _whole_range(goal, term, x, around)) is None:
            continue
        if (point := _left_out(goal, term, x, whole)) is None:
            draft = replace(widened(draft, term, x, whole), term)
        else:
            values: dict[str, Value] = {
                "R": formula(whole, x),
                "Q": partial(range_at, term),
                "f": partial(body_at, term),
            }
            draft = replace(use(draft, "counting.all_but_one", _side_condition, a=point, **values), term)
    for term in atoms(["sum"], draft.goal.claim):
        i = new(term.args[0].name, draft.goal)
        inside = draft.goal.assuming(range_at(term, i))
        inner = _completed(inside.showing(eq(body_at(term, i), new("y", inside))), term, i)
        if inner.steps:
            value = with_body(term, i, inner.goal.claim.args[0])
            bodies = partial(_by_completing, outer=term, index=i)
            draft = put(draft.have(eq(term, value), partial(_termwise, i, bodies)), term, value)
    return draft


def _side_condition(goal: Goal) -> Proof:
    if goal.claim.op == "forall":
        return step(goal, "fix", new("x", goal), by=evident)
    return finite(goal) if goal.claim.op == "finite_set" else evident(goal)


def _by_completing(goal: Goal, outer: Term, index: Term) -> Proof:
    return one_name_each(_completed(goal, outer, index)).by(evident)


def _termwise(index: Term, bodies: Tactic, goal: Goal) -> Proof:
    return step(goal, "congruence", index, by=[evident, evident, bodies])


def _same_terms(goal: Goal) -> Proof:
    """Two sums, or double sums, whose terms agree case by case."""
    if all(side.op == "sum" for side in goal.claim.args):
        return _termwise(new("k", goal), _same_terms, goal)
    tests = [part.args[0] for part in atoms(["ind"], goal.claim)]
    with suppress(Stuck):
        return arith(goal, 1, (True,))
    for test in (t for t in tests if not is_evident(goal, t) and not is_evident(goal, apply("not", t))):
        return step(goal, "cases", test, by=_same_terms)
    return arith(goal, 5, (False,))


def _by_symmetry(draft: Draft, term: Term) -> Draft:
    """A double sum is that over i < j of two mirrored terms, with the diagonal.

    If those two add up to something symmetric, that is half its sum over all pairs, but for the diagonal.
    """
    goal = draft.goal
    i = new("i", goal)
    j, inner = new("j", goal, i), body_at(term, i)
    if inner.op != "sum" or span(inner) != span(term) or not atoms(["ind"], body := body_at(inner, j)):
        return draft
    both = goal.assuming(range_at(term, i), range_at(term, j))

    def at(order: Term, a: Term, b: Term) -> Term:
        """The term, with the indicators that an order of the integers i and j settles."""
        value, case = substitute(body, {i: a, j: b}), both.assuming(order)
        return ring_of(case).simplify(value)

    pair = at(i + 1 <= j, i, j) + at(i + 1 <= j, j, i)
    half = ring_of(goal).simplify(pair / 2)
    if atoms(["ind"], half) or not ring_of(goal).equal(half, substitute(half, {i: j, j: i})):
        return draft
    square = with_body(term, i, with_body(term, j, half))
    diagonal = with_body(term, i, ring_of(both).simplify(substitute(body - half, {j: i})))
    values: dict[str, Value] = {
        "R": partial(range_at, term),
        "f": formula(body, i, j),
        "g": formula(half, i, j),
    }
    draft = use(draft, "counting.symmetric_part", [finite, _mirrored], **values)
    draft, value = equated(draft, term)
    tidy = square + diagonal
    for old, better in zip(value.args, tidy.args, strict=True):
        draft = draft.have(eq(old, better), _same_terms)
    return put(draft.have(eq(term, tidy), evident), term, tidy)


def _mirrored(goal: Goal) -> Proof:
    """For i < j in the range."""
    if goal.claim.op == "forall":
        return step(goal, "fix", new("k", goal), by=_mirrored)
    a, b = next(h.args for h in reversed(goal.hypotheses) if h.op == "lt")
    return Draft(goal).then("fact", "integer_gap", (b, a)).by(_same_terms)


def over_whole_ranges(search: Search, goal: Goal) -> Proof:
    def is_cut(term: Term) -> bool:
        inner = (part for part in term.args[2].walk() if part.op == "sum")
        return not is_indexed(term) or any(not is_indexed(p) or term.args[0] in p.args[1].free for p in inner)

    if not any(map(is_cut, atoms(["sum"], goal.claim))):
        raise Stuck(goal)
    search.spend(goal, 10)
    draft = _completed(goal)
    for term in atoms(["sum"], draft.goal.claim):
        with suppress(Stuck):
            draft = _by_symmetry(draft, term)
    if not draft.steps:
        raise Stuck(goal)
    return one_name_each(draft).by(search.solve)
