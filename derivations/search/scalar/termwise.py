"""Split a sum into two parts that are each non-negative, and each easier than the whole."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.scalar.forms import summands, transcendental
from derivations.search.scalar.task import Plan, Task
from derivations.terms import ONE, ZERO, Term, apply, total

MAX_SUMMANDS = 8


def algebraic_termwise(task: Task) -> Iterator[Plan]:
    """With roots, this is worth a try before squaring."""
    return iter(()) if transcendental(task.f) else termwise(task)


def termwise(task: Task) -> Iterator[Plan]:
    terms = summands(task.f)
    if not 2 <= len(terms) <= MAX_SUMMANDS:
        return
    task.spend(2 ** len(terms) / 32)
    # A handful of points rules out nearly every split, at little cost.
    few = task.samples.where(k % 12 == 5 for k in range(task.samples.size))
    for size in range(len(terms) // 2, 0, -1):
        for chosen in combinations(range(len(terms)), size):
            first = total(terms[k] for k in chosen)
            second = total(term for k, term in enumerate(terms) if k not in chosen)
            if all(points.sign(part) > 0 for points in (few, task.samples) for part in (first, second)):
                if not task.samples.allows(task.positive(first)):
                    first, second = second, first
                yield partial(_plan, task, first, second)
                return


def _plan(task: Task, first: Term, second: Term, tactic: Tactic) -> Proof:
    def the_rest(goal: Goal) -> Proof:
        return Draft(goal).then("factor", apply("le", ZERO, second), ONE).by(tactic)

    whole = Draft(task.goal).then("factor", task.positive(total((first, second))), ONE)
    return whole.by(lambda goal: step(goal, "chain", first, goal.claim.op, "le", by=[tactic, the_rest]))
