"""Claims that hold for integers but not for all reals."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel import polynomials as poly
from derivations.kernel.bounds import bounds
from derivations.kernel.context import follows
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.scalar.task import Plan, Task, by_cases, plausible
from derivations.terms import ZERO, Term, apply, lift


def integer_variables(goal: Goal) -> list[Term]:
    return [h.args[0] for h in goal.hypotheses if h.op == "integer" and h.args[0].op in ("var", "rvar")]


def as_reals(task: Task) -> Plan | None:
    """Forget that variables are integers where that does no harm; else take the first value apart."""
    goal = task.goal
    relaxed = goal.keeping(lambda h: all(part.op != "integer" for part in h.walk()))
    if relaxed != goal and plausible(relaxed):
        return lambda tactic: Draft(goal).keep(relaxed.hypotheses).by(tactic)
    return None


def negative_base(task: Task) -> Plan | None:
    """Cases for the parity of a whole exponent on a negative number."""
    goal = task.goal
    for power in goal.claim.walk():
        if power.op == "pow" and power.args[1].free and task.ring.holds(apply("integer", power.args[1])):
            base, n = power.args
            if task.ring.holds(base < 0):
                return partial(_by_parity, goal, base, n)
            if -1 in task.samples.signs(base):
                return by_cases(goal, base < 0)
    return None


def _by_parity(goal: Goal, base: Term, n: Term, tactic: Tactic) -> Proof:
    def by_fact(equation: Goal) -> Proof:
        return Draft(equation).then("fact", "negative_base", (base, n)).by()

    def case(value: Term) -> Tactic:
        return lambda here: Draft(here).then("rewrite", base**n, value, by=by_fact).by(tactic)

    return step(goal, "cases", apply("integer", n / 2), by=[case((-base) ** n), case(-((-base) ** n))])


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
