"""One-step repairs of false claims. A repair is reported only once the kernel has proved it."""

from dataclasses import dataclass

from derivations.kernel import Refutation, Theorem, obligations
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.search.refute import find_counterexample
from derivations.terms import Problem, Term


@dataclass(frozen=True)
class Repair:
    """The mended problem with its proof, and what was changed, such as "`<=` in place of `<`"."""

    theorem: Theorem
    description: str


def repair(refutation: Refutation) -> Repair | None:
    """A proved problem that is one step away from the refuted one, if one is found."""
    claim = refutation.problem.claim
    if claim.op not in ("lt", "gt"):
        return None
    op, sign = ("le", "<") if claim.op == "lt" else ("ge", ">")
    mended = Problem(Term(op, claim.args), refutation.problem.given)
    if find_counterexample(mended, thorough=False):
        return None
    conditions, goal = obligations(mended)
    try:
        theorem = Theorem(mended, Prover(300).solve(goal), (None,) * len(conditions))
    except Stuck:
        return None
    return Repair(theorem, f"`{sign}=` in place of `{sign}`")
