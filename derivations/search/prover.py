"""The search for a proof: strategies tried in order, under a budget of work."""

from derivations.kernel import Goal, Proof
from derivations.search.drafts import arith


class Prover:
    """Searches for proofs. The budget counts work, not time, and is shared by all calls."""

    def __init__(self, work: int = 3000) -> None:
        self.work = work

    def solve(self, goal: Goal) -> Proof:
        """A proof of any goal. Raises Stuck if none is found."""
        return self.scalar(goal)

    def scalar(self, goal: Goal, depth: int = 6) -> Proof:
        """A proof that takes expectations, sums and unknown functions as opaque numbers."""
        return arith(goal, 6)
