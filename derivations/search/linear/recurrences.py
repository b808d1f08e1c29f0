"""What holds of each term of a family, summed: the hypotheses, and the differences that telescope."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import formula, use
from derivations.search.linear.bilinearity import summing
from derivations.search.linear.comparisons import compare
from derivations.search.linear.preparation import in_view, sizes, tidy_indices
from derivations.search.linear.squaring import with_squares
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, ground, is_evident, new, operators, ring_of
from derivations.search.structures.linearity import averaged, span
from derivations.search.structures.sums import induct
from derivations.terms import ONE, Term, over, substitute
from derivations.terms.arrays import norm
from derivations.terms.binders import body_at, is_indexed, limits, range_at

MAX_SUMMED = 8
_SIZES = ("inner", "norm", "trace")


def _shifted(index: Term, term: Term) -> list[Term]:
    """The members of families, such as w(t), that the term has at the next index too."""
    members = [a for a in atoms(("array", "call"), term) if index in a.free]
    codes = {a.args[0] for a in members if a.op == "array"}
    known = {_plain(a) for a in members}
    return [a for a in members if a not in codes and _plain(substitute(a, {index: index + 1})) in known]


def _plain(member: Term) -> Term:
    return algebra(()).simplify(member.args[0] if member.op == "array" else member)


def is_recurrence(h: Term) -> bool:
    return h.op == "forall" and bool(_shifted(h.args[0], h.args[2]))


def by_induction(search: Search, goal: Goal) -> Proof:
    """A claim about one member of a recurrence, whose step needs no search."""
    has_sums = atoms(("sum", "sums"), goal.claim)
    if has_sums or not atoms(_SIZES, goal.claim) or not any(map(is_recurrence, goal.hypotheses)):
        raise Stuck(goal)
    return induct(goal, partial(compare, search))


def _ranges(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """The limits of the sums in view; and those of a recurrence, up to the member that the claim is about."""
    yield from (limits(s) for s in in_view(("sum", "sums"), goal) if is_indexed(s))
    if any(power.args[1].op != "num" for power in atoms(["pow"], goal.claim)):
        return  # a geometric rate comes from induction, and not from a sum
    for h in filter(is_recurrence, goal.hypotheses):
        if (
            is_indexed(h)
            and not atoms(["call"], goal.claim)
            and not limits(h)[1].free.isdisjoint(goal.claim.free)
        ):
            yield limits(h)
        starts = [part.args[0] for part in h.args[1].args if part.op == "le" and part.args[1] is h.args[0]]
        for member in _shifted(h.args[0], h.args[2]):
            code = member.args[0] if member.op == "array" else member
            for other in atoms(["call"], goal.claim) if len(code.args) == 1 and starts else ():
                if other.data == code.data and len(other.args) == 1 and other.args[0].is_number:
                    last = ring_of(goal).simplify(other.args[0] - 1 - code.args[0] + h.args[0])
                    yield from [(starts[0], last)] if last.free else []


def _covers(goal: Goal, h: Term, like: Term, index: Term) -> bool:
    return h.op == "forall" and is_evident(goal.assuming(range_at(like, index)), range_at(h, index))


def with_telescopes(draft: Draft, *, squares: bool) -> Draft:
    """For each family of arrays that is shifted, the sums of its differences and of those of its squares."""
    goal, index = draft.goal, new("t", draft.goal)
    steps = [h for h in goal.hypotheses if is_recurrence(h)]
    shifting = [s for s in in_view(("sum", "sums"), goal) if _shifted(s.args[0], s.args[2])]
    for first, last in list(dict.fromkeys(_ranges(goal)))[: 2 * bool(steps or shifting)]:
        like = over("sum", index, first, last, ONE)
        stated = [h for h in steps if _covers(goal, h, like, index)] + [
            s for s in shifting if span(s) == span(like)
        ]
        members = dict.fromkeys(a for h in stated for a in _shifted(index, body_at(h, index)))
        for a in members if any(a.is_array for a in members) else ():
            with suppress(Stuck):
                if a.is_array:
                    draft = use(
                        draft, "linear.telescope_arrays", F=formula(a, index), a=first, b=last, **sizes(a)
                    )
                if squares:
                    size = formula(norm(a) ** 2 if a.is_array else a, index)
                    draft = use(draft, "linear.telescope", f=size, a=first, b=last)
    return tidy_indices(draft) if draft.steps else draft


def with_summed_hypotheses(draft: Draft) -> Draft:
    """The sum of each comparison that holds throughout the range of a sum in view, squared if need be."""
    goal, index = draft.goal, new("t", draft.goal)
    for like in list({span(s): s for s in in_view(("sum", "sums"), goal)}.values())[:2]:
        for h in [h for h in goal.hypotheses if _covers(goal, h, like, index)][:MAX_SUMMED]:
            body = body_at(h, index)
            if operators(body).isdisjoint(_SIZES) or body.op not in (
                "le",
                "ge",
                "eq",
                "and",
            ):
                continue
            facts = _at_index(Draft(goal.assuming(range_at(like, index))), h, index).goal.hypotheses
            for fact in (
                f for f in facts if f.op in ("le", "ge", "eq") and index in f.free and atoms(_SIZES, f)
            ):
                sums = [summing(like, index, side) for side in fact.args]
                name = new("t", draft.goal, *sums)
                by = partial(_by_instance, h=h, index=name)
                with suppress(Stuck):
                    draft = averaged(draft, sums, fact.rebuild, by, name)
    return draft


def _at_index(draft: Draft, h: Term, index: Term) -> Draft:
    plain = (
        f
        for f in draft.goal.hypotheses
        if f is h or (f in ground(draft.goal) and not atoms(("sum", "sums"), f))
    )
    return with_squares(draft.keep(plain).then("instance", h, index, by=evident))


def _by_instance(goal: Goal, h: Term, index: Term) -> Proof:
    return _at_index(Draft(goal), h, index).by(evident)
