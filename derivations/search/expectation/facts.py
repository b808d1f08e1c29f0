"""Facts about moments that a strategy offers, each with the way to prove it."""

from dataclasses import dataclass

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.expectation.pointwise import plainly
from derivations.terms import TRUE, Term, implies


@dataclass(frozen=True)
class Fact:
    """A conclusion that holds where a guard does."""

    conclusion: Term
    tactic: Tactic
    #: What the tactic has to show at each outcome. Samples test it before any proof is tried.
    pointwise: Term = TRUE
    guard: Term = TRUE
    #: `a < b` for a range that may be a single point. Whoever uses the fact should treat that case apart.
    split: Term = TRUE

    @property
    def statement(self) -> Term:
        return self.conclusion if self.guard is TRUE else implies(self.guard, self.conclusion)

    def prove(self, goal: Goal) -> Proof:
        """The tactic for the statement."""
        if self.guard is TRUE:
            return self.tactic(goal)

        def guarded(case: Goal) -> Proof:
            return Draft(case).have(self.conclusion, self.tactic).by(plainly)

        return step(goal, "cases", self.guard, by=[guarded, plainly])
