"""The order in which the strategies for sums, extrema and quantifiers are tried."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from derivations.kernel import Goal, Proof
from derivations.kernel.polynomials import TooLarge
from derivations.search import calculus, convexity, counting, expectation, probability
from derivations.search import linear as vectors
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.expectation.averaging import linear
from derivations.search.expectation.closing import scalar
from derivations.search.strategy import Strategy
from derivations.search.structures import equations, estimates, expansion, extrema, signs, sums
from derivations.search.structures.atoms import (
    QUANTIFIERS,
    atoms,
    by_algebra,
    evident,
    ground,
    new,
    one_name_each,
    operators,
)
from derivations.search.structures.instances import (
    instantiated,
    match,
    members,
    specialise,
    universals,
    with_discrete_facts,
)
from derivations.search.structures.jensen import by_supporting_line, jensen
from derivations.terms import BINDERS, MOMENTS, Term, TermError, apply, negate

if TYPE_CHECKING:
    from derivations.search.prover import Prover

DEPTH = 7
SUBJECTS = (probability, calculus, convexity, counting, vectors)
STRATEGIES = tuple(strategy for subject in SUBJECTS for strategy in subject.STRATEGIES)


def strategies_for(goal: Goal) -> list[Strategy]:
    spoken = frozenset().union(*map(operators, (goal.claim, *goal.hypotheses)))
    return [strategy for strategy in STRATEGIES if not spoken.isdisjoint(strategy.operators)]


@dataclass(frozen=True)
class _Level:
    solver: Solver
    depth: int

    @property
    def thorough(self) -> bool:
        return self.solver._thorough

    def solve(self, goal: Goal) -> Proof:
        return self.solver.solve(goal, self.depth - 1)

    def scalar(self, goal: Goal) -> Proof:
        with suppress(Stuck):
            return by_algebra(goal)
        return Draft(goal).keep(ground(goal)).by(scalar(self.solver._prover))

    def spend(self, goal: Goal, work: float) -> None:
        self.solver._spend(goal, work)


def applies(goal: Goal) -> bool:
    """Whether the goal has anything for these strategies to work on."""
    return any(
        part.op in (*BINDERS, "signs")
        for formula in (goal.claim, *goal.hypotheses)
        for part in formula.walk()
    )


def solve(prover: Prover, goal: Goal) -> Proof:
    """First with Z3 alone at the leaves, and then with the whole search for scalar proofs."""
    with suppress(Stuck):
        return Solver(prover, thorough=False).solve(goal)
    return Solver(prover, thorough=True).solve(goal)


def _denies_existence(formula: Term) -> bool:
    return formula.op == "not" and formula.args[0].op == "exists"


def _opposite(exists: Term) -> Term:
    return Term("forall", (*exists.args[:2], negate(exists.args[2])))


def _by_de_morgan(goal: Goal, denied: Term) -> Proof:
    """If no value has a property, each value lacks it."""
    value = new(denied.args[0].name, goal)
    draft = Draft(goal).then("fix", value).then("contradiction")
    return draft.have(denied, lambda left: step(left, "witness", value, by=evident)).by(evident)


def _by_normal_form(goal: Goal) -> Proof:
    return arith(goal, 1, (True,))


def _plainly(goal: Goal) -> Proof:
    """Arithmetic on the hypotheses that are not quantified, before any instance is added to them."""
    return Draft(goal).keep(ground(goal)).by(lambda left: arith(left, 3, (False,)))


def _recalled(goal: Goal) -> Proof:
    """What the hypotheses say of the claim's sums and extrema may be all that is needed."""
    if not atoms(BINDERS, goal.claim):
        raise Stuck(goal)
    return one_name_each(instantiated(Draft(goal), guessing=False)).by(evident)


class Solver:
    def __init__(self, prover: Prover, *, thorough: bool) -> None:
        self._prover, self._thorough = prover, thorough
        self._failed: dict[Goal, int] = {}
        self._busy: set[str] = set()

    def solve(self, goal: Goal, depth: int = DEPTH) -> Proof:
        self._spend(goal, 1)
        if depth <= self._failed.get(goal, -1):
            raise Stuck(goal)
        try:
            return self._logically(goal, depth)
        except (Stuck, TooLarge, TermError):
            self._failed[goal] = depth
            raise Stuck(goal) from None

    def _spend(self, goal: Goal, work: float) -> None:
        self._prover.work -= work
        if self._prover.work < 0:
            raise Stuck(goal)

    def _logically(self, goal: Goal, depth: int) -> Proof:
        claim, again = goal.claim, partial(self.solve, depth=depth)
        if claim.op == "and":
            return step(goal, "split", by=again)
        with suppress(Stuck):
            return evident(goal)
        if claim.op == "forall":
            return step(goal, "fix", new(claim.args[0].name, goal), by=again)
        if claim.op in ("surely", "finite", "exists"):
            for strategy in strategies_for(goal) if depth > 0 else ():
                with suppress(Stuck, TooLarge, TermError):
                    return self._once(
                        str(id(strategy)) + claim.op, partial(strategy.attempt, _Level(self, depth)), goal
                    )
        if claim.op == "surely":
            return step(goal, "outcome", by=again)
        if claim.op == "finite":
            return self._finite(goal, again)
        if (provided := next((h for h in goal.hypotheses if h.op == "exists"), None)) is not None:
            draft = Draft(goal).then("obtain", provided, new(provided.args[0].name, goal))
            return draft.keep(h for h in draft.goal.hypotheses if h is not provided).by(again)
        if (draft := signs.without_idle_signs(Draft(goal))).steps:
            return draft.by(again)
        if (denied := next((h for h in goal.hypotheses if _denies_existence(h)), None)) is not None:
            draft = Draft(goal).have(_opposite(denied.args[0]), partial(_by_de_morgan, denied=denied.args[0]))
            return draft.keep(h for h in draft.goal.hypotheses if h is not denied).by(again)
        if claim.op == "exists":
            return self._witnessed(goal, again)
        if claim.op == "or" and atoms((*BINDERS, "surely", "finite"), claim):
            return self._alternatives(goal, again)
        return one_name_each(Draft(goal)).by(partial(self._strategically, depth=depth))

    def _finite(self, goal: Goal, onward: Tactic) -> Proof:
        for hypothesis in goal.hypotheses:
            match hypothesis:
                case Term("surely", (Term("le", (Term("abs"), bound)),)) if not bound.is_random:
                    with suppress(Stuck):
                        return step(goal, "dominated", bound, (), (), by=onward)
        with suppress(Stuck):
            return expectation.solve(self._prover, goal)
        draft = Draft(goal)
        for label in (h for h in goal.hypotheses if h.op == "label"):
            for known in (h for h in goal.hypotheses if h.op == "finite" and label.args[0] in h.args[0].free):
                draft = draft.then("condition", label, known.args[0], by=evident)
        if not draft.steps:
            raise Stuck(goal)
        return draft.by(partial(expectation.solve, self._prover))

    def _witnessed(self, goal: Goal, onward: Tactic) -> Proof:
        for value in (extrema.inhabitant(goal, goal.claim), *members(goal, *goal.claim.args[:2])):
            with suppress(Stuck):
                return step(goal, "witness", value, by=onward)
        raise Stuck(goal)

    def _alternatives(self, goal: Goal, onward: Tactic) -> Proof:
        """Prove one part of an `or` where the others that have no quantifier fail."""
        for wanted in reversed(goal.claim.args):
            draft = Draft(goal)
            for other in goal.claim.args:
                if other is not wanted and not atoms(QUANTIFIERS, other):
                    draft = draft.then("cases", other, by=evident)
            with suppress(Stuck):
                return draft.have(wanted, onward).by(evident)
        raise Stuck(goal)

    def _strategically(self, goal: Goal, depth: int) -> Proof:
        for plan in self._plans(goal, depth):
            self._spend(goal, 1 / 4)
            with suppress(Stuck, TooLarge, TermError):
                return plan(goal)
        raise Stuck(goal)

    def _plans(self, goal: Goal, depth: int) -> Iterator[Tactic]:
        claim = goal.claim
        onward, brief = partial(self.solve, depth=depth - 1), partial(self._briefly, depth=depth - 1)
        is_top = depth >= DEPTH - 1 and not self._busy
        induct = partial(self._once, "induct", partial(sums.induct, onward=onward))
        yield _by_normal_form
        for strategy in strategies_for(goal) if depth > 0 else ():
            attempt = partial(strategy.attempt, _Level(self, depth))
            yield attempt if strategy.repeats else partial(self._once, str(id(strategy)), attempt)
        yield equations.by_substitution
        yield _plainly
        yield _recalled
        if depth > 0:
            yield partial(extrema.at_zero, onward=onward)
            yield partial(equations.congruent, onward=onward)
            yield partial(extrema.isolate, onward=onward)
            yield partial(sums.by_index, onward=partial(self.solve, depth=depth))
        yield partial(self._informed, onward=onward, closing=by_algebra)
        if depth > 0:
            yield partial(sums.shorten, onward=onward)
            yield partial(sums.shorten_under_signs, onward=onward)
            yield partial(estimates.with_signs_of_products, onward=onward)
            yield partial(equations.descend, onward=onward, closing=self._closing)
            yield partial(equations.identify, onward=onward, brief=brief)
            yield partial(self._moments, onward=onward)
            if sums.nest_alike(claim):
                yield partial(sums.termwise, onward=onward)
            yield partial(self._once, "reorder", partial(sums.reorder, onward=onward, alike=False))
            means, one_sign = atoms(["Esign"], claim), partial(signs.by_one_sign, onward=onward)
            if len(means) == 1 and claim.op == "eq":
                yield partial(self._once, "sign", one_sign)
            yield partial(sums.with_stated_sums, onward=onward)
            if len(means) == 1:
                yield partial(signs.term_by_term, onward=onward)
            if is_top and means and all(atoms(["sum"], mean.args[2]) for mean in means):
                yield induct
            yield partial(sums.termwise, onward=onward)
            yield partial(self._once, "sign", one_sign)
            yield partial(equations.two_sided, onward=onward)
            yield partial(self._once, "reorder", partial(sums.reorder, onward=onward, alike=True))
            yield partial(self._once, "jensen", partial(jensen, onward=onward, closing=self._expanded))
            yield partial(self._once, "expand", self._expanded)
        if is_top and self._thorough:
            yield partial(
                self._once, "estimate", partial(estimates.estimated, onward=onward, closing=self._closing)
            )
        if is_top and (self._thorough or atoms(("sum", "prod"), claim)):
            yield induct
        if self._thorough:
            yield partial(self._informed, onward=onward, closing=self._closing)
            yield by_supporting_line
            yield self._boldly
        if self._thorough and depth > 0:
            yield partial(extrema.at_one_member, onward=onward)
            yield partial(self._once, "closed", partial(estimates.in_closed_form, onward=onward))
            yield partial(extrema.at_stationary, onward=self._closing)
            yield partial(
                self._once, "tail", partial(estimates.with_tail, onward=onward, closing=self._closing)
            )

    def _once(self, name: str, plan: Tactic, goal: Goal) -> Proof:
        """A costly strategy is not tried again inside itself."""
        if name in self._busy:
            raise Stuck(goal)
        self._busy.add(name)
        try:
            return plan(goal)
        finally:
            self._busy.discard(name)

    def _briefly(self, goal: Goal, depth: int) -> Proof:
        """An equation, by comparing its sides part by part and no more."""
        self._spend(goal, 1)
        again = partial(self._briefly, depth=depth - 1)
        plans: list[Tactic] = [partial(equations.congruent, onward=again)] if depth > 0 else []
        plans += [
            partial(sums.by_index, onward=again),
            partial(self._informed, onward=evident, closing=by_algebra),
        ]
        plans += [partial(equations.identify, onward=by_algebra, brief=again)] if depth > 0 else []
        draft = one_name_each(Draft(goal))
        for plan in (evident, _by_normal_form, *plans):
            with suppress(Stuck, TooLarge):
                return draft.by(plan)
        raise Stuck(goal)

    def _informed(self, goal: Goal, onward: Tactic, closing: Tactic) -> Proof:
        """With the instances that bear on the claim, and then with those that bear on these."""
        self._spend(goal, 1 + len(goal.hypotheses) / 4)
        draft = with_discrete_facts(instantiated(extrema.with_finiteness(Draft(goal), onward)))
        draft = one_name_each(draft)
        with suppress(Stuck):
            return draft.by(closing)
        wider = one_name_each(instantiated(draft, widely=True))
        if wider.goal == draft.goal:
            raise Stuck(goal)
        return wider.by(closing)

    def _boldly(self, goal: Goal) -> Proof:
        if not atoms(["call"], goal.claim):
            raise Stuck(goal)
        self._spend(goal, 2 + len(goal.hypotheses))
        draft = instantiated(Draft(goal), boldly=True)
        with suppress(Stuck):
            return draft.by(by_algebra)
        return instantiated(draft, widely=True).by(by_algebra)

    def _expanded(self, goal: Goal) -> Proof:
        if atoms(MOMENTS, goal.claim):
            return self._closing(goal)
        draft = one_name_each(instantiated(Draft(goal)))
        return draft.by(partial(expansion.expand, closing=self._closing, spend=partial(self._spend, goal)))

    def _moments(self, goal: Goal, onward: Tactic) -> Proof:
        """A claim that is linear in its expectations, of which a hypothesis may say that all are finite."""
        draft = Draft(goal)
        for universal in (u for u in universals(goal) if u.body.op == "finite"):
            for mean in atoms(["E"], goal.claim):
                found = match(universal.body.args[0], mean.args[0], {})
                if found is not None and len(found) == len(universal.holes):
                    values = tuple(found[hole] for hole in universal.holes)
                    with suppress(Stuck):
                        by = partial(specialise, formula=universal.formula, values=values)
                        draft = draft.have(apply("finite", mean.args[0]), by)
        return draft.by(partial(linear, pointwise=onward))

    def _closing(self, goal: Goal) -> Proof:
        with suppress(Stuck):
            return by_algebra(goal)
        moments = bool(atoms(MOMENTS, goal.claim))
        if not (self._thorough or moments):
            raise Stuck(goal)
        draft = Draft(goal).keep(h for h in goal.hypotheses if h.op not in QUANTIFIERS)
        return draft.by(partial(expectation.solve, self._prover) if moments else scalar(self._prover))
