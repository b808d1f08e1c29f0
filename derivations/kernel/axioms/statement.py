"""The form in which an axiom is stated."""

from collections.abc import Iterable
from typing import NamedTuple

from derivations.kernel.goals import Goal, goal_of
from derivations.terms import Term


class Axiom(NamedTuple):
    #: What a reader calls it, as in "by the tower property".
    title: str
    goal: Goal
    #: For the search alone: the groups of parts of the statement at whose instances it uses the axiom.
    triggers: tuple[tuple[Term, ...], ...]


def given(title: str, hypotheses: Iterable[Term], claim: Term, *triggers: Term | tuple[Term, ...]) -> Axiom:
    return Axiom(
        title, goal_of(hypotheses, claim), tuple(t if isinstance(t, tuple) else (t,) for t in triggers)
    )
