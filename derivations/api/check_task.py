"""What a worker does with one step of the notes."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import derivations.notes.steps.judging  # noqa: F401  Loaded now, it is not charged to the first step.
from derivations.kernel import Refutation, Theorem
from derivations.notes.steps import Step, judge
from derivations.theory.claim_checks import confirm, sample

_EVIDENCE = {"proved": Theorem, "refuted": Refutation}


def settle(report: Callable[[dict[str, Any]], None], step: Step) -> None:
    """Report the verdict as plain data, and then its cross-check."""
    judgement = judge(step)
    evidence = judgement.evidence
    if not isinstance(evidence, _EVIDENCE.get(judgement.verdict, object)):
        raise TypeError(f"the verdict `{judgement.verdict}` did not come from the kernel")
    report({name: value for name, value in vars(judgement).items() if name != "evidence"})
    if judgement.verdict == "refuted" and isinstance(evidence, Refutation):
        report({"crosscheck": asdict(confirm(evidence))})
    elif judgement.verdict == "proved" and isinstance(evidence, Theorem):
        report({"crosscheck": asdict(sample(evidence.problem))})
