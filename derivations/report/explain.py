"""A kernel proof in words."""

from derivations.kernel import Theorem
from derivations.report.document import Block, paragraph


def explain_theorem(theorem: Theorem) -> tuple[Block, ...]:
    return (paragraph("The kernel has replayed the proof."),)
