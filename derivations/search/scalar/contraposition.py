"""Claims that rest on a hypothesis with exp or log: suppose the claim fails, and refute the hypothesis."""

from collections.abc import Iterator

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic
from derivations.search.scalar.forms import transcendental
from derivations.search.scalar.preparation import ORDERINGS
from derivations.search.scalar.task import Plan, Task, plausible
from derivations.terms import FALSE, Term, negate


def needed_hypotheses(task: Task) -> Iterator[Plan]:
    """Contrapose first if sampling shows that the claim fails without its exp and log hypotheses."""
    plain = task.goal.keeping(lambda h: not transcendental(h))
    return contrapose(task) if plain != task.goal and not plausible(plain) else iter(())


def contrapose(task: Task) -> Iterator[Plan]:
    goal = task.goal
    candidates = [h for h in goal.hypotheses if h.op in (*ORDERINGS, "eq") and transcendental(h)]
    if goal.claim is FALSE or not task.samples.size:
        candidates += [h for h in goal.hypotheses if h.op in ORDERINGS and h not in candidates]
    for hypothesis in sorted(candidates, key=lambda h: -h.size):
        if hypothesis.size > goal.claim.size / 2 or not transcendental(goal.claim):
            others = Goal(tuple(h for h in goal.hypotheses if h is not hypothesis), negate(hypothesis))
            swapped = others.assuming(negate(goal.claim))
            if plausible(swapped):
                yield _plan(goal, swapped, hypothesis)


def _plan(goal: Goal, swapped: Goal, hypothesis: Term) -> Plan:
    def plan(tactic: Tactic) -> Proof:
        draft = Draft(goal) if goal.claim is FALSE else Draft(goal).then("contradiction")
        return draft.have(swapped.claim, lambda g: Draft(g).keep(swapped.hypotheses).by(tactic)).by()

    return plan
