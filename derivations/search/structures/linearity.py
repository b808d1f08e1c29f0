"""The two steps that every argument about sums is made of: summing a relation, and taking off a term."""

from collections.abc import Callable, Sequence

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.structures.atoms import by_algebra, evident, is_evident, new, put, ring_of
from derivations.terms import MOMENTS, Term, apply, eq, lift, over, var
from derivations.terms.binders import body_at, is_indexed, limits, range_at
from derivations.terms.sequences import sign_count


def span(binder: Term) -> tuple[Term | None, ...]:
    """What sums, or means over signs, must share to be taken term by term together."""
    if binder.op == "Esign":
        return (sign_count(binder),)
    return limits(binder) if is_indexed(binder) else (range_at(binder, var("?")),)


def with_body(binder: Term, index: Term, body: Term) -> Term:
    """The sum or mean of another body, over the same range."""
    if is_indexed(binder):
        return over(binder.op, index, *limits(binder), body)
    return binder.rebuild(index, range_at(binder, index), body)


def averaged(
    draft: Draft, parts: Sequence[Term], relation: Callable[..., Term], by: Tactic, index: Term | None = None
) -> Draft:
    """Prove a linear relation of the parts' bodies, and go on knowing it of the parts."""
    slots: list[Term] = []
    stated = relation(*parts)
    for _ in parts:
        slots.append(new("slot", draft.goal, stated, *slots))
    stem = (relation(*slots), tuple(slots), tuple(parts))
    if parts[0].op in MOMENTS:
        return draft.then(
            "average", *stem, by=[*(evident for _ in parts), lambda goal: step(goal, "outcome", by=by)]
        )
    index = new(parts[0].args[0].name, draft.goal, stated, *parts) if index is None else index
    integrable = [evident for part in parts if part.op == "integral"]
    return draft.then(
        "over_signs" if parts[0].op == "Esign" else "summation", *stem, index, by=[*integrable, by]
    )


def range_values(binder: Term, first: str, last: str) -> dict[str, Term]:
    """The values that give a lemma's sum or mean, which has these limits, the range of this one."""
    if binder.op == "Esign":
        return {last: binder.args[1].args[1]}
    return dict(zip((first, last), limits(binder), strict=True))


def peeled(draft: Draft, term: Term) -> Draft:
    """Write a sum or a product as a shorter one and its last term, or as what it is when it is empty."""
    (index, _, body), (first, last) = term.args, limits(term)
    if is_evident(draft.goal, last < first):
        value = lift(1 if term.op == "prod" else 0)
        return put(
            draft.have(eq(term, value), lambda goal: step(goal, "last_term", term, by=evident)), term, value
        )
    if not is_evident(draft.goal, first <= last):
        raise Stuck(draft.goal)
    shorter, tidy = (
        over(term.op, index, first, end, body) for end in (last - 1, ring_of(draft.goal).simplify(last - 1))
    )
    if tidy.size >= shorter.size:
        tidy = shorter
    value = apply("add" if term.op == "sum" else "mul", tidy, body_at(term, last))

    def by_definition(goal: Goal) -> Proof:
        inner = Draft(goal).then("last_term", term, by=evident)
        if tidy is not shorter:
            inner = inner.have(
                eq(shorter, tidy), lambda same: step(same, "congruence", new("i", same), by=evident)
            )
        return inner.by(by_algebra)

    return put(draft.have(eq(term, value), by_definition), term, value)
