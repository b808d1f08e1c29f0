"""Putting a function's formula for its name, where a hypothesis says `forall(u, ..., f(u) = ...)`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.search.convexity.steps import instance, name_of, renamed
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.strategy import Search
from derivations.search.structures.atoms import evident, new
from derivations.search.structures.instances import universals
from derivations.terms import TRUE, Term, conjuncts, eq, substitute
from derivations.terms.binding import alike


class Definition(NamedTuple):
    formula: Term
    #: The placeholders, in the order of the quantifiers.
    holes: tuple[Term, ...]
    head: Term
    body: Term

    def values(self, call: Term) -> dict[Term, Term] | None:
        """The placeholders' values at which the head is this term."""
        if (call.op, call.data, len(call.args)) != ("call", self.head.data, len(self.head.args)):
            return None
        pairs = list(zip(self.head.args, call.args, strict=True))
        fits = all(p.sort == a.sort if name_of(p) in self.holes else p is a for p, a in pairs)
        return {name_of(p): a for p, a in pairs if name_of(p) in self.holes} if fits else None


def definitions(goal: Goal) -> Iterator[Definition]:
    """The hypotheses that give a function of a point by a formula, everywhere."""
    for formula, holes, ranges, body in universals(goal):
        everywhere = all(r is TRUE or (r.op == "member" and r.args[1].op == "space") for r in ranges)
        for head, value in (body.args, body.args[::-1]) if everywhere and body.op == "eq" else ():
            named = [name_of(arg) for arg in head.args if not arg.free.isdisjoint(holes)]
            plain = head.op == "call" and len(named) == len(holes) and set(named) == set(holes)
            if plain and all(part.data != head.data for part in value.walk()):
                yield Definition(formula, holes, head, value)
                break


def expanded(term: Term, definition: Definition) -> Term:
    term = term.rebuild(*(expanded(arg, definition) for arg in term.args))
    values = definition.values(term)
    return term if values is None else substitute(definition.body, values)


def by_congruence(goal: Goal, leaf: Callable[[Goal, Term], Proof]) -> Proof:
    """Two terms or formulas are the same, as they differ only in parts that `leaf` shows to be so."""
    claim, again = goal.claim, partial(by_congruence, leaf=leaf)
    if claim.op == "forall":
        return step(goal, "fix", new(claim.args[0].name, goal), by=again)
    if claim.op == "surely":
        return step(goal, "outcome", by=again)
    if claim.op == "and" and claim.args[0].op == "forall":
        return step(goal, "split", by=again)
    if claim is TRUE:
        return evident(goal)
    old, value = (claim.args[1].args[1], claim.args[0].args[1]) if claim.op == "and" else claim.args
    with suppress(Stuck):
        return leaf(goal, old)
    return Draft(goal).then("extensionality", old, value, by=again).by(evident)


def _by_definition(goal: Goal, old: Term, definition: Definition) -> Proof:
    inner = old.rebuild(*(expanded(arg, definition) for arg in old.args))
    if (values := definition.values(inner)) is None:
        raise Stuck(goal)
    draft = Draft(goal)
    if inner is not old:
        by = partial(by_congruence, leaf=partial(_by_definition, definition=definition))
        draft = draft.then("extensionality", old, inner, by=by)
    draft = instance(draft, definition.formula, *(values[hole] for hole in definition.holes))
    stated, wanted = substitute(definition.body, values), goal.claim.args[1]
    found = [side for side in draft.goal.hypotheses[-1].args if side is not wanted and alike(side, stated)]
    return (draft.have(eq(found[0], wanted), renamed) if found else draft).by(evident)


def _mentions(term: Term, definition: Definition) -> bool:
    return any(part.op == "call" and part.data == definition.head.data for part in term.walk())


def _from_equivalent(goal: Goal, old: Term, by: Callable[[Goal], Proof], definition: Definition) -> Proof:
    draft = Draft(goal).keep([old, definition.formula])
    return draft.then("extensionality", old, goal.claim, by=by).by(evident)


def by_formulas(search: Search, goal: Goal) -> Proof:
    """Write out a function whose gradient, minimiser or shape is spoken of."""
    formulas = (goal.claim, *goal.hypotheses)
    within = [part for f in formulas for part in f.walk() if part.op in ("lambda", "argmin", "argmax")]
    definition = next((d for d in definitions(goal) if any(_mentions(part, d) for part in within)), None)
    if definition is None:
        raise Stuck(goal)
    by = partial(by_congruence, leaf=partial(_by_definition, definition=definition))
    draft, kept = Draft(goal), list[Term]()
    for h in (h for h in goal.hypotheses if h is not definition.formula):
        kept.append(expanded(h, definition))
        if kept[-1] is not h:
            search.spend(goal, 1 + h.size / 20)
            draft = draft.have(kept[-1], partial(_from_equivalent, old=h, by=by, definition=definition))
    claim = expanded(goal.claim, definition)
    draft = draft.have(
        claim, lambda left: Draft(left).keep(p for h in kept for p in conjuncts(h)).by(search.again)
    )
    if claim is goal.claim:
        return draft.by(evident)
    return (
        draft.keep([*conjuncts(claim), definition.formula])
        .then("extensionality", goal.claim, claim, by=by)
        .by(evident)
    )
