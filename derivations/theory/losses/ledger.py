"""The record of one derivation: words for the reader, and the claims that the kernel has proved."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache

from derivations.kernel import Goal, Proof, Theorem, obligations
from derivations.kernel.algebra import algebra
from derivations.kernel.polynomials import TooLarge
from derivations.report import document as doc
from derivations.search.drafts import Stuck, arith, step
from derivations.search.prover import Prover
from derivations.search.scalar.enclosures import subdivide
from derivations.terms import TRUE, Problem, Term, all_of, conjuncts, eq
from derivations.theory.losses.contacts import by_taylor
from derivations.theory.losses.findings import Checked, Cited, Derivation, eta, theta, u, with_symbols
from derivations.theory.writing import StepError

#: Budgets of work: for a claim that decides a field, and for one that has an alternative.
FULL, BRIEF = 900, 150
_FIRST = 75
_BOXES = 600


@lru_cache(maxsize=1024)
def _checked(problem: Problem, work: float, roomy: bool) -> Checked | None:
    prover = Prover(min(work, _FIRST))

    def tactic(goal: Goal) -> Proof:
        if goal.claim.op == "and":
            return step(goal, "split", by=tactic)
        if goal.claim.op == "eq":
            with suppress(Stuck):
                return arith(goal, 1, (True,))
        if (roomy or not goal.claim.free) and (proof := subdivide(goal, _BOXES)[0]) is not None:
            return proof
        try:
            return prover.solve(goal)
        except Stuck:
            if work <= _FIRST:
                raise
        with suppress(Stuck):
            return by_taylor(Prover(BRIEF).solve, goal)
        prover.resume(work)
        return prover.solve(goal)

    conditions, main = obligations(problem)
    try:
        return Checked(problem, pickle.dumps(Theorem(problem, tactic(main), tuple(map(tactic, conditions)))))
    except Stuck:
        return None


class Ledger:
    """Every claim is proved under the hypotheses on the parameters, and is shown to be defined."""

    def __init__(self, given: tuple[Term, ...]) -> None:
        self._given = given
        self.lines: Derivation = ()

    def say(self, *words: doc.Inline) -> None:
        self.lines += (doc.Paragraph(with_symbols(*words)),)

    def cite(self, *names: str) -> None:
        self.lines += tuple(map(Cited, names))

    def include(self, lines: Derivation | None) -> None:
        """Take over another derivation. Raises StepError if there is none."""
        if lines is None:
            raise StepError("a limit could not be proved")
        self.lines += tuple(line for line in lines if line not in self.lines)

    def prove(
        self, claim: Term, *where: Term, work: float = FULL, shown: Term | None = None, roomy: bool = False
    ) -> None:
        """Raises StepError if no proof is found. If the sides never meet (`roomy`), boxes are tried first."""
        if claim is TRUE or (shown is None and claim.op in ("eq", "le", "ge") and _is_trivial(claim)):
            return
        hypotheses = (*self._given, *conjuncts(all_of(where)))
        found = _checked(Problem(claim, hypotheses), work, roomy)
        if found is None:
            place = f" for {all_of(where)}" if all_of(where) is not TRUE else ""
            raise StepError(f"no proof was found of {claim}{place}")
        routine = claim.op == "eq" or not claim.free & {u, eta, theta}
        self.include((replace(found, shown=shown if shown is not None or routine else claim),))

    def proves(self, claim: Term, *where: Term, work: float = BRIEF) -> bool:
        with suppress(StepError):
            self.prove(claim, *where, work=work)
            return True
        return False

    def respelt(self, term: Term, spelling: Term, *where: Term) -> Term:
        """The other spelling if the kernel's normal forms show that it is equal, and else the term."""
        ring = algebra((*self._given, *conjuncts(all_of(where))))
        with suppress(TooLarge):
            if (
                spelling is not term
                and ring.equal(term, spelling)
                and self.proves(eq(term, spelling), *where, work=_FIRST)
            ):
                return spelling
        return term

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If a step inside fails, forget what was written there and go on after the block."""
        before = self.lines
        try:
            yield
        except StepError:
            self.lines = before


def _is_trivial(claim: Term) -> bool:
    return claim.args[0] is claim.args[1] and claim.args[0].op in ("num", "var")
