"""What a strategy is, and what it may ask of the search."""

from collections.abc import Callable, Collection
from typing import NamedTuple, Protocol

from derivations.kernel import Goal, Proof


class Search(Protocol):
    """The engine, as a strategy sees it. Each method that returns a proof raises Stuck if it finds none."""

    @property
    def thorough(self) -> bool:
        """The quick strategies have all been tried, so costly ones are worth their work."""

    def solve(self, goal: Goal) -> Proof:
        """Any goal, by every strategy, one level deeper."""

    def scalar(self, goal: Goal) -> Proof:
        """A goal about numbers, in which sums, norms, expectations and the like are opaque."""

    def spend(self, goal: Goal, work: float) -> None:
        """Count work, of which a unit takes about a millisecond or two."""


class Strategy(NamedTuple):
    """One way to prove a goal, whose claim is no `and` or `forall`. It fails by raising Stuck."""

    attempt: Callable[[Search, Goal], Proof]
    #: It is tried where the claim or a hypothesis has one of these operators.
    operators: Collection[str]
    #: Whether it is tried again on the goals that it leaves.
    repeats: bool = False
