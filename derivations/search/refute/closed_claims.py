"""Proofs of claims in which nothing is unknown: by witnesses, by entries, or else by the prover."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from derivations.kernel import Goal, Model, Proof, Question
from derivations.kernel.entries import written_out
from derivations.search.drafts import Draft, Stuck, arith, step
from derivations.search.lemmas import use
from derivations.search.refute.guesses import guesses
from derivations.search.refute.unfolding.values import numbers_in
from derivations.terms import (
    ONE,
    TRUE,
    ZERO,
    Problem,
    Term,
    all_of,
    apply,
    conjuncts,
    eq,
    fresh,
    negate,
    substitute,
)
from derivations.terms.binders import body_at, range_at
from derivations.terms.definitions import unfold
from derivations.terms.operators.sets import inhabited

#: Finds a proof of a goal, if it can.
Prove: TypeAlias = Callable[[Goal], Proof | None]
#: Finds a model of a problem's hypotheses, if it can.
Example: TypeAlias = Callable[[Problem], Model | None]
MAX_DEPTH = 8


def _plainly(goal: Goal) -> Proof:
    if goal.claim.op == "forall":
        return step(goal, "fix", fresh("v", goal.claim, *goal.hypotheses), by=_plainly)
    return step(goal, "split", by=_plainly) if goal.claim.op == "and" else arith(goal, 2)


def chosen_in(term: Term) -> Term:
    """The `choice` that a projection or a choice is."""
    return next(part for part in unfold(term, ("projection",)).walk() if part.op == "choice")


class ClosedClaims:
    """Each method that returns a proof raises Stuck if it finds none."""

    def __init__(self, prove: Prove | None, example: Example) -> None:
        self._prove, self._example, self._depth = prove, example, 0

    def value(self, goal: Goal, term: Term, answer: Term) -> Proof:
        """For a goal which says that the term is defined, and is the answer."""
        with suppress(Stuck):
            if term.op in ("sup", "inf"):
                return self._attained(goal, term, answer).then("rewrite", term, answer).by(self._settle)
            if term.op in ("choice", "projection"):
                unique = Draft(goal).have(eq(term, answer), by=lambda side: self._only(side, term, answer))
                return unique.by(self._settle)
        return self._settle(goal)

    def _attained(self, goal: Goal, extremum: Term, value: Term) -> Draft:
        bound, where, body = extremum.args
        (best,) = self._point(goal, apply("exists", bound, where, eq(body, value)))
        draft = Draft(goal).have(eq(body_at(extremum, best), value), by=self._settle)
        draft = draft.then("extremum", extremum, value, best, by=self._settle)
        return draft.then("instance", draft.goal.hypotheses[-1], best, by=self._settle)

    def _only(self, goal: Goal, term: Term, best: Term) -> Proof:
        """The chosen minimiser does as well as this one, which no other point does."""
        collection = chosen_in(term).args[0]
        draft = Draft(goal).then("unfold", "projection", (goal.claim,))
        draft = use(draft.have(inhabited(collection), by=self._settle), "counting.choice", A=collection)
        known = draft.goal.hypotheses
        draft = draft.then("entries", (known[-1], draft.goal.claim))
        for formula in [h for h in draft.goal.hypotheses if h.op == "forall" and h not in known]:
            draft = self._at(draft, formula, numbers_in(best))[0]
        return draft.by()

    def _at(self, draft: Draft, formula: Term, values: list[Term]) -> tuple[Draft, Term]:
        """Nested `forall`s that are supposed, at some values; and what they say there."""
        for value in values:
            draft, formula = draft.then("instance", formula, value, by=self._settle), body_at(formula, value)
        return draft, formula

    def _settle(self, goal: Goal) -> Proof:
        self._depth += 1
        try:
            return self._by_any_means(goal)
        finally:
            self._depth -= 1

    def _by_any_means(self, goal: Goal) -> Proof:
        if self._depth > MAX_DEPTH:
            raise Stuck(goal)
        if goal.claim in goal.hypotheses:
            return arith(goal)
        if goal.claim.op == "and":
            return self._in_turn(goal)
        with suppress(Stuck):
            return step(goal, "entries", (goal.claim,), by=_plainly)
        # The prover has theorems about functions as wholes, which their definitions would hide.
        ways = (self._by_prover, self._by_entries)[
            :: 1 if any(p.op == "lambda" for p in goal.claim.walk()) else -1
        ]
        for tactic in (self._by_witness, self._by_counterexample, *ways, self._by_definition):
            with suppress(Stuck):
                return tactic(goal)
        raise Stuck(goal)

    def _in_turn(self, goal: Goal) -> Proof:
        draft = Draft(goal)
        for part in conjuncts(goal.claim):
            draft = draft.have(part, by=self._settle)
        return draft.by()

    def _by_prover(self, goal: Goal) -> Proof:
        if self._prove is None or (proof := self._prove(goal)) is None:
            raise Stuck(goal)
        return proof

    def _by_entries(self, goal: Goal) -> Proof:
        if written_out(goal.claim) is goal.claim:
            raise Stuck(goal)
        return step(goal, "entries", (goal.claim,), by=self._settle)

    def _by_definition(self, goal: Goal) -> Proof:
        """For a named law, which `entries` leaves as it is."""
        law = goal.claim.args[0] if goal.claim.op == "not" else goal.claim
        if not (law.operator.averages and law.operator.definition):
            raise Stuck(goal)
        return step(goal, "unfold", law.op, (goal.claim,), by=self._settle)

    def _point(self, goal: Goal, quantifier: Term) -> list[Term]:
        """For each layer of an `exists` or a `forall`, a value at which the body holds, or fails."""
        names, wanted, body = list[Term](), list[Term](), quantifier
        while body.op == quantifier.op:
            names.append(fresh("v", quantifier, *names))
            wanted, body = [*wanted, range_at(body, names[-1])], body_at(body, names[-1])
        target = body if quantifier.op == "exists" else negate(body)
        if any(part.op == "rvar" for part in quantifier.walk()):  # an example would have a law of its own
            for value in (ONE, -ONE, ZERO) if len(names) == 1 else ():
                there = substitute(all_of((*wanted, target)), {names[0]: value})
                if next(guesses(Question(there, (), goal.hypotheses))) is TRUE:
                    return [value]
            raise Stuck(goal)
        found = self._example(Problem(TRUE, (*wanted, target)))
        if found is None:
            raise Stuck(goal)
        return [dict(found.values).get(name, ZERO) for name in names]

    def _by_witness(self, goal: Goal) -> Proof:
        if goal.claim.op != "exists":
            raise Stuck(goal)
        draft = Draft(goal)
        for value in self._point(goal, goal.claim):
            draft = draft.then("witness", value, by=self._settle)
        return draft.by(self._settle)

    def _by_counterexample(self, goal: Goal) -> Proof:
        """For a claim that denies one or more `forall`s."""
        denied = negate(goal.claim)
        if goal.claim.op != "not":
            raise Stuck(goal)
        if denied.op != "forall" and any(part.op == "forall" for part in conjuncts(written_out(denied))):
            return self._by_entries(goal)
        for formula in (part for part in conjuncts(denied) if part.op == "forall"):
            with suppress(Stuck):
                draft, there = self._at(
                    Draft(goal).then("contradiction"), formula, self._point(goal, formula)
                )
                return draft.have(negate(there), by=lambda side: self._settle_apart(side, goal)).by()
        raise Stuck(goal)

    def _settle_apart(self, side: Goal, goal: Goal) -> Proof:
        """A proof that does without what was supposed for the sake of a contradiction."""
        return Draft(side).keep(goal.hypotheses).by(self._settle)
