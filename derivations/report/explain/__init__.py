"""A kernel proof as a person would write it, in blocks of the document model.

`outline` pairs each step with its goal and tells which steps are routine, and `prose` sets sentences.
`logic`, `calculus`, `averages`, `binders` and `meanings` hold the wording of each rule.
"""

from collections.abc import Iterable

from derivations.kernel import Goal, Proof, Theorem, obligations
from derivations.report.document import Block
from derivations.report.explain import averages, binders, calculus, logic, meanings
from derivations.report.explain.outline import Node
from derivations.report.explain.prose import Prose, Wording

__all__ = ["WORDINGS", "explain", "explain_theorem"]

WORDINGS: dict[str, Wording] = (
    logic.WORDINGS | calculus.WORDINGS | averages.WORDINGS | binders.WORDINGS | meanings.WORDINGS
)


def explain(goal: Goal, proof: Proof, *, taken: Iterable[str] = ()) -> tuple[Block, ...]:
    """The argument for a goal that the reader has just seen. It gives none of the `taken` names a meaning."""
    root = Node(goal, proof)
    prose = Prose(WORDINGS, {*taken, *root.names()})
    prose.argue(root)
    return prose.blocks()


def explain_theorem(theorem: Theorem) -> tuple[Block, ...]:
    return explain(obligations(theorem.problem)[1], theorem.proof)
