"""The steps of a document, and the verdict on each. Finding them is quick; `judge` searches."""

from derivations.notes.steps.finding import steps_of
from derivations.notes.steps.model import Judgement, Step, Verdict

__all__ = ["Judgement", "Step", "Verdict", "judge", "steps_of"]


def judge(step: Step) -> Judgement:
    """The verdict on a step. It depends on `step.key` alone."""
    if step.question is None:
        return step.settled or Judgement("skipped", "not read")
    from derivations.notes.steps.judging import answer  # this loads the kernel and the search

    return answer(step.question)
