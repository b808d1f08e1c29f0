"""Claims that rest on a hypothesis with exp or log: suppose the claim fails, and refute the hypothesis."""

from collections.abc import Iterator

from derivations.kernel import Goal, Proof
from derivations.kernel.bounds import ORDERINGS
from derivations.search.drafts import Draft, Tactic
from derivations.search.scalar.forms import transcendental
from derivations.search.scalar.preparation import prepare
from derivations.search.scalar.sampling import samples_of
from derivations.search.scalar.task import Plan, Task, plausible
from derivations.terms import FALSE, Term, negate


def needed_hypotheses(task: Task) -> Iterator[Plan]:
    """Contrapose first where an exp or log hypothesis is needed, and is harder than the claim."""
    return iter(()) if transcendental(task.f) else contrapose(task)


def contrapose(task: Task) -> Iterator[Plan]:
    """Each hypothesis without which sampling finds the claim false, the largest first."""
    goal = task.goal
    hopeless = goal.claim is FALSE or not task.samples.size
    candidates = [
        h for h in goal.hypotheses if h.op in (*ORDERINGS, "eq") and (hopeless or transcendental(h))
    ]
    for hypothesis in sorted(candidates, key=lambda h: -h.size):
        others = Goal(tuple(h for h in goal.hypotheses if h is not hypothesis), goal.claim)
        task.spend(2)
        if not task.samples.size or not plausible(others):
            swapped = others.showing(negate(hypothesis)).assuming(negate(goal.claim))
            if plausible(swapped) and samples_of(prepare(swapped).goal).size:
                yield _plan(goal, swapped, hypothesis)


def _plan(goal: Goal, swapped: Goal, hypothesis: Term) -> Plan:
    def plan(tactic: Tactic) -> Proof:
        draft = Draft(goal) if goal.claim is FALSE else Draft(goal).then("contradiction")
        return draft.have(swapped.claim, lambda g: Draft(g).keep(swapped.hypotheses).by(tactic)).by()

    return plan
