"""Choosing, among the facts on offer, a few that imply the claim.

A set of facts is worth a try if each sampled measure that breaks the claim breaks one of them too.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import TypeAlias

import numpy as np

from derivations.kernel import Goal, Proof
from derivations.kernel.context import follows
from derivations.search.drafts import Draft, Stuck
from derivations.search.expectation.closing import conclude
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.identities import identities
from derivations.search.expectation.moments import all_moments, outer_moments
from derivations.search.expectation.pointwise import plainly
from derivations.search.expectation.setting import Setting
from derivations.search.expectation.trimming import assembled
from derivations.terms import TRUE, Term, eq, integrand, negate

Strategy: TypeAlias = Callable[[Setting, Evidence], Iterable[Fact]]

_ATTEMPTS = 12
_ATTEMPTS_EACH = 3
_LARGEST_SET = 5


class Selection:
    def __init__(self, setting: Setting, evidence: Evidence) -> None:
        self._setting, self._evidence = setting, evidence
        #: Each useful fact, with a bit for each measure that it rules out.
        self._pool: dict[Fact, int] = {}
        self._spared = 0
        self._seen: set[Term] = set()
        self._tried: set[frozenset[Fact]] = set()

    def prove(self, stages: Iterable[Iterable[Strategy]]) -> Proof:
        """Gather each strategy's facts in turn. One fact is tried at once, several at the end of a stage."""
        if not self._evidence.rivals.any():
            return self._attempt(())
        for facts in self._choices(stages):
            with suppress(Stuck):
                return self._attempt(facts)
            if len(self._tried) >= _ATTEMPTS:
                break
        raise Stuck(self._setting.goal)

    def _choices(self, stages: Iterable[Iterable[Strategy]]) -> Iterator[tuple[Fact, ...]]:
        for stage in stages:
            for strategy in stage:
                for fact in strategy(self._setting, self._evidence):
                    self._consider(fact)
                yield from islice(self._untried(largest=1), _ATTEMPTS_EACH)
            yield from islice(self._untried(_LARGEST_SET), _ATTEMPTS_EACH)
        # Rounding can leave a few rivals that no fact seems to rule out.
        self._spared = int(self._evidence.rivals.sum()) // 25
        yield from islice(self._untried(_LARGEST_SET), _ATTEMPTS_EACH)

    def _consider(self, fact: Fact) -> None:
        statement, setting = fact.statement, self._setting
        if statement in self._seen:
            return
        ruled_out = self._evidence.ruled_out(statement)
        usable = ruled_out.any() and self._evidence.supports(fact)
        if usable and all(setting.integrable(integrand(moment)) for moment in all_moments(statement)):
            self._seen.add(statement)
            for limit in self._extra_ranges([statement]):
                ruled_out |= self._evidence.ruled_out(limit.statement)
            self._pool[fact] = int.from_bytes(np.packbits(ruled_out).tobytes())

    def _untried(self, largest: int) -> Iterator[tuple[Fact, ...]]:
        while facts := next((c for c in self._covers(largest) if frozenset(c) not in self._tried), None):
            self._tried.add(frozenset(facts))
            yield facts

    def _covers(self, largest: int) -> Iterator[tuple[Fact, ...]]:
        """Sets of facts that leave no rival, and have no fact to spare; the smallest first."""
        count = int(self._evidence.rivals.sum())

        def covers(facts: Iterable[Fact]) -> bool:
            union = 0
            for fact in facts:
                union |= self._pool[fact]
            return union.bit_count() >= count - self._spared

        if not covers(self._pool):
            return
        strongest = sorted(self._pool, key=lambda fact: -self._pool[fact].bit_count())
        for size, among in ((1, None), (2, 80), (3, 24))[:largest]:
            found = [c for c in combinations(strongest[:among], size) if covers(c)]
            found = [c for c in found if not any(map(covers, combinations(c, size - 1)))]
            yield from sorted(found, key=lambda facts: sum(fact.statement.size for fact in facts))
        needed = strongest if largest > 1 else []
        for fact in reversed(strongest):
            if covers(others := [other for other in needed if other is not fact]):
                needed = others
        if 0 < len(needed) <= largest:
            yield tuple(needed)

    def _extra_ranges(self, statements: Iterable[Term]) -> list[Fact]:
        """The signs and ranges of the moments that the goal does not have."""
        setting = self._setting
        extra = [g for g in map(integrand, all_moments(*statements)) if g not in setting.quantities]
        return [fact for g in extra for fact in setting.range_facts(g)]

    def _attempt(self, facts: tuple[Fact, ...]) -> Proof:
        setting, goal = self._setting, self._setting.goal
        statements = [fact.statement for fact in facts]
        ranges = [*setting.ranges, *self._extra_ranges(statements)]
        equations = list(identities(setting, self._evidence, [goal.claim, *goal.hypotheses, *statements]))
        lemmas = [(fact, goal) for fact in (*ranges, *equations)]
        context = goal.assuming(*(fact.statement for fact, _ in lemmas))
        lemmas = [pair for pair in lemmas if pair[0].statement not in goal.hypotheses]
        lemmas += [(fact, context) for fact in facts]
        last = self._conclude(context.assuming(*statements), facts)
        return assembled(goal, [(fact.statement, self._lemma(fact, at)) for fact, at in lemmas], last)

    def _conclude(self, goal: Goal, facts: tuple[Fact, ...]) -> Proof:
        """Treat the degenerate cases of the facts apart, first, as these fail soonest."""
        if not facts:
            return conclude(goal, self._setting.scalar)
        fact, others = facts[0], facts[1:]
        test = fact.split if fact.guard is TRUE else fact.guard
        if test is TRUE:
            return self._conclude(goal, others)
        degenerate, usual = Draft(goal.assuming(negate(test))), Draft(goal.assuming(test))
        if fact.guard is not TRUE:
            usual = usual.have(fact.conclusion, plainly)
            usual, degenerate = (
                draft.keep(h for h in draft.goal.hypotheses if h is not fact.statement)
                for draft in (usual, degenerate)
            )
        else:
            for moment in outer_moments(fact.conclusion):
                if follows(degenerate.goal.hypotheses, pinned := eq(moment, test.args[0])):
                    degenerate = degenerate.have(pinned, plainly)
        try:
            apart = degenerate.by(lambda left: self._conclude(left, others))
        except Stuck:
            self._pool.pop(fact, None)
            raise
        return Proof("cases", (test,), (usual.by(lambda left: self._conclude(left, others)), apart))

    def _lemma(self, fact: Fact, context: Goal) -> Proof:
        try:
            return fact.prove(context.showing(fact.statement))
        except Stuck:
            self._pool.pop(fact, None)
            raise
