"""Steps that the proofs of the lemmas of calculus share."""

from derivations.kernel import Goal, Proof
from derivations.search.calculus import METHODS
from derivations.search.calculus.work import Work
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.prover import Prover
from derivations.search.structures.atoms import by_algebra
from derivations.terms import (
    Term,
    apply,
    call,
    eq,
    index_range,
    over,
    substitute,
    var,
)

j, k, t = map(var, "jkt")


def new_work() -> Work:
    return Work(Prover(20_000).search(thorough=True), METHODS)


def show(goal: Goal) -> Proof:
    return new_work().show(goal)


def integers(*terms: Term) -> list[Term]:
    return [apply("integer", term) for term in terms]


def by_induction(goal: Goal, variable: Term, first: Term, base: Tactic, onward: Tactic) -> Proof:
    """The claim, by induction on one of its variables, which is called j in the step."""
    statement = apply("forall", j, index_range(j, first, variable), substitute(goal.claim, {variable: j}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", j, by=[by_algebra, base, onward])
    )
    return draft.then("instance", statement, variable, by=by_algebra).by(show)


def sum_of(first: Term, last: Term, name: str = "f") -> Term:
    return over("sum", k, first, last, call(name, k))


def with_last_terms(draft: Draft, *sums: Term) -> Draft:
    for each in sums:
        draft = draft.then("last_term", each, by=by_algebra)
    return draft


def same_sums(draft: Draft, first: Term, second: Term) -> Draft:
    return draft.have(eq(first, second), lambda goal: step(goal, "congruence", t, by=by_algebra))
