"""Claims that hold for integers but not for all reals."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal
from derivations.kernel import polynomials as poly
from derivations.kernel.bounds import bounds
from derivations.kernel.context import follows
from derivations.search.drafts import Draft, Stuck, arith
from derivations.search.scalar.task import Plan, Task, by_cases, plausible
from derivations.terms import ZERO, Term, apply, lift


def integer_variables(goal: Goal) -> list[Term]:
    return [h.args[0] for h in goal.hypotheses if h.op == "integer" and h.args[0].op in ("var", "rvar")]


def as_reals(task: Task) -> Plan | None:
    """Forget that variables are integers where that does no harm; else take the first value apart."""
    goal = task.goal
    if not any(h.op == "integer" for h in goal.hypotheses):
        return None
    relaxed = goal.keeping(lambda h: h.op != "integer")
    if plausible(relaxed):
        return lambda tactic: Draft(goal).keep(relaxed.hypotheses).by(tactic)
    return None


def first_values(task: Task) -> Iterator[Plan]:
    for n in integer_variables(task.goal):
        ends = bounds(task.goal.hypotheses, n)
        if not ends:
            yield by_cases(task.goal, n >= 0)
        for end in sorted(ends, key=lambda end: (end.side, end.value.order))[:1]:
            yield by_cases(task.goal, n <= end.value if end.side < 0 else n >= end.value)


def gaps(task: Task) -> Iterator[Plan]:
    """An integer that is not 0 is at least 1 in size, and a^n - k*b^n is 0 only if k is an n-th power."""
    draft = Draft(task.goal)
    for part in task.goal.claim.walk():
        if part.op == "add" and follows(task.goal.hypotheses, apply("integer", part)):
            draft = draft.then("fact", "integer_gap", (part, ZERO)).then("fact", "integer_gap", (ZERO, part))
            terms = [(poly.powers_of(term), c) for term, c in task.ring.normal(part).top.items()]
            if len(terms) == 2 and all(len(powers) == 1 for powers, _ in terms):
                for ([(a, n)], c), ([(b, _)], d) in (terms, terms[::-1]):
                    k = poly.to_fraction(-d * c ** (int(n) - 1))
                    scaled = lift(poly.to_fraction(c)) * a
                    draft = draft.then("fact", "irrational_root", (scaled, b, lift(k), lift(n)))
    if draft.steps:
        with suppress(Stuck):
            proof = draft.by(partial(arith, effort=4, modes=(False,)))
            yield lambda _: proof
