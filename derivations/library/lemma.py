"""A lemma: a general statement, with a proof that is loaded and replayed when it is first used."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from derivations.kernel import Goal, Proof, check
from derivations.terms import Term, var
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME


@dataclass(frozen=True, eq=False)
class Lemma:
    #: `topic.key`
    name: str
    #: What a reader calls it, as in "by the Cauchy-Schwarz inequality".
    title: str
    goal: Goal
    load: Callable[[], Proof]
    #: The parts of its statement at whose instances the search uses it unasked. All of one group must occur.
    triggers: tuple[tuple[Term, ...], ...] = ()

    @cached_property
    def proof(self) -> Proof:
        proof = self.load()
        check(self.goal, proof)  # the kernel remembers it, and does not replay it at each use
        return proof

    @cached_property
    def unknowns(self) -> dict[str, Term]:
        """What values can be given, by name. A function is a call on the variables `?0`, `?1` and so on."""
        statement = Term("and", (*self.goal.hypotheses, self.goal.claim))
        found = {v.name: v for v in sorted(statement.free, key=lambda v: v.order)}
        for part in statement.walk():
            if part.op == "rvar":
                found[part.name] = part
            elif part.op in ("call", "holds"):
                parameters = [var(f"?{k}") for k in range(len(part.args))]
                found[part.name] = part.rebuild(
                    *parameters[:-1], OUTCOME if is_process(part) else parameters[-1]
                )
        found.pop(OUTCOME.name, None)
        return found
