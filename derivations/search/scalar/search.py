"""Goals about numbers: the plans for an inequality, tried in order.

The order is a good guess, so the search first follows the first plan at every step, then allows one
departure from that along any path, then two, and so on. That number is the slack.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel.bounds import ORDERINGS
from derivations.kernel.polynomials import TooLarge
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.scalar import (
    anchors,
    contraposition,
    enclosures,
    integers,
    localisation,
    polynomial,
    shaping,
    sides,
    substitutions,
    tangents,
    taylor,
    termwise,
)
from derivations.search.scalar.preparation import prepare
from derivations.search.scalar.task import Plan, Strategy, Task, in_one_variable, in_several_variables
from derivations.search.strategy import Budget
from derivations.terms import ONE, TRUE, product

MAX_NESTING = 70

#: Steps that leave nothing to choose. The first that applies is taken.
SHAPING = (
    shaping.alternatives,
    shaping.connectives,
    shaping.extremes,
    shaping.kinks,
    integers.negative_base,
    shaping.singularities,
    shaping.equation,
)
#: Strategies for an inequality, each yielding its plans best first. Each looks at the claim as it came
#: (CAME), with its factors of known sign divided out (REDUCED), or at both.
CAME, REDUCED, BOTH = (False,), (True,), (False, True)
STRATEGIES: tuple[tuple[Strategy, tuple[bool, ...]], ...] = (
    (polynomial.light_arithmetic, REDUCED),
    (substitutions.spectators, REDUCED),
    (substitutions.combine, CAME),
    (contraposition.needed_hypotheses, REDUCED),
    (in_several_variables(termwise.algebraic_termwise), CAME),
    (sides.powers, REDUCED),
    (sides.easy_logarithms, REDUCED),
    (anchors.simple_slopes, REDUCED),
    (enclosures.few_boxes, BOTH),
    (in_several_variables(termwise.termwise), CAME),
    (in_several_variables(tangents.tangents), CAME),
    (taylor.tangled_contacts, CAME),
    (anchors.slopes, REDUCED),
    (localisation.localise, REDUCED),
    (taylor.contacts, CAME),
    (enclosures.many_boxes, BOTH),
    (in_one_variable(termwise.termwise), CAME),
    (in_one_variable(tangents.tangents), CAME),
    (anchors.slopes_by_cases, REDUCED),
    (sides.other_logarithms, REDUCED),
    (sides.exponentials, REDUCED),
    (contraposition.contrapose, REDUCED),
    (polynomial.heavy_arithmetic, REDUCED),
)


class ScalarSearch:
    """Proofs that take expectations, sums and unknown functions as opaque numbers."""

    def __init__(self, budget: Budget) -> None:
        self._spend = budget.spend
        #: The first goal on which every plan failed though sampling had nothing against it.
        self.left_open: Goal | None = None
        self._proved: dict[Goal, Proof] = {}
        self._failed: dict[Goal, tuple[int, int]] = {}
        self._active: set[Goal] = set()

    def forget_failures(self) -> None:
        self.left_open = None
        self._failed.clear()

    def solve(self, goal: Goal, depth: int = 6) -> Proof:
        """A smaller depth allows shorter chains of choices and less slack."""
        for slack in range(depth // 2):
            with suppress(Stuck):
                return self._search(goal, 3 * depth, slack)
        return self._search(goal, 3 * depth, depth // 2)

    def _search(self, goal: Goal, depth: int, slack: int) -> Proof:
        if goal.claim is TRUE or goal.claim in goal.hypotheses:
            return arith(goal)
        if goal not in self._proved:
            tried = self._failed.get(goal, (-1, -1))
            if (
                (depth <= tried[0] and slack <= tried[1])
                or goal in self._active
                or len(self._active) > MAX_NESTING
            ):
                raise Stuck(goal)
            self._active.add(goal)
            try:
                self._proved[goal] = self._attack(goal, depth, slack)
            except (Stuck, TooLarge) as failure:
                self._failed[goal] = depth, slack
                raise Stuck(goal) from failure
            finally:
                self._active.discard(goal)
        return self._proved[goal]

    def _attack(self, goal: Goal, depth: int, slack: int) -> Proof:
        self._spend(goal, 1 + goal.claim.size / 40)
        onward = partial(self._search, depth=depth, slack=slack)
        if (proof := polynomial.as_it_stands(goal)) is not None:
            return proof
        if goal.claim.op == "and":
            return step(goal, "split", by=onward)
        with suppress(Stuck):
            if (general := substitutions.generalise(goal)) is not None:
                return general.by(onward)
        draft = prepare(goal)
        return draft.by(partial(self._prepared, depth=depth, slack=slack))

    def _prepared(self, goal: Goal, depth: int, slack: int) -> Proof:
        task = Task(goal, partial(self._spend, goal), slack)
        onward = partial(self._search, depth=depth, slack=slack)
        if not task.samples.allows(goal.claim):
            raise Stuck(goal)
        if goal.claim.op == "eq" or not task.samples.size:
            with suppress(Stuck):
                return arith(goal, 3, (True,))
        if not task.samples.size:
            if (forced := shaping.alternatives(task)) is not None:
                return forced(onward)
            return self._choose(goal, contraposition.contrapose(task), depth, slack)
        for plan in integers.gaps(task):
            return plan(onward)
        for shape in SHAPING:
            if (forced := shape(task)) is not None:
                return forced(onward)
        if (relaxed := integers.as_reals(task)) is not None:
            return relaxed(onward)
        if integers.integer_variables(goal):
            return self._choose(goal, integers.first_values(task), depth, slack)
        if goal.claim.op not in ORDERINGS:
            return self._choose(goal, contraposition.contrapose(task), depth, slack)
        reduced = shaping.reduce(task)
        if not isinstance(reduced, Draft):
            return reduced(onward)
        return self._choose(goal, self._plans(task, reduced), depth, slack)

    def _plans(self, task: Task, reduced: Draft) -> Iterator[Plan]:
        def after_reducing(plan: Plan) -> Plan:
            return lambda tactic: reduced.by(lambda _: plan(tactic))

        below = (
            factor**-e
            for factor, e in task.ring.factors(task.ratio)[1].items()
            if e < 0 and factor.op != "exp"
        )
        small = Task(reduced.goal, task.spend, task.slack, product(below) if reduced.steps else ONE)
        for strategy, views in STRATEGIES:
            for after in views if reduced.steps else REDUCED:
                yield from map(after_reducing, strategy(small)) if after else strategy(task)

    def _choose(self, goal: Goal, plans: Iterator[Plan], depth: int, slack: int) -> Proof:
        """The first plan keeps all the slack. With some left, each later plan gets one less."""
        for number, plan in enumerate(plans if depth > 0 else ()):
            tactic: Tactic = partial(self._search, depth=depth - 1, slack=slack - (number > 0))
            with suppress(Stuck, TooLarge):
                return plan(tactic)
            self._spend(goal, 1)
            if slack == 0:
                break
        self.left_open = self.left_open or goal
        raise Stuck(goal)
