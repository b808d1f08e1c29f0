"""Replace an exp or a log by a tangent to it, where sampling shows that the claim survives that."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.scalar.forms import difficulty
from derivations.search.scalar.task import Plan, Task
from derivations.terms import EULER, ONE, ZERO, Term, exp, log, substitute

MAX_ATOMS = 5


class Tangent(NamedTuple):
    """The fact's instance at these arguments compares the atom with the line."""

    atom: Term
    line: Term
    fact: str
    args: tuple[Term, Term]
    above: bool


def _tangents(atom: Term, others: list[Term]) -> Iterator[Tangent]:
    u = atom.args[0]
    elsewhere = [other.args[0] for other in others if other.op == atom.op and other is not atom]
    if atom.op == "exp":
        yield Tangent(atom, 1 + u, "exp_tangent", (u, ZERO), above=False)
        yield Tangent(atom, 1 / (1 - u), "exp_tangent", (ZERO, u), above=True)
        for v in elsewhere:
            yield Tangent(atom, exp(v) * (1 + u - v), "exp_tangent", (u, v), above=False)
        return
    yield Tangent(atom, u - 1, "log_tangent", (u, ONE), above=True)
    yield Tangent(atom, 1 - 1 / u, "log_tangent", (ONE, u), above=False)
    yield Tangent(atom, u / EULER, "log_tangent", (u, EULER), above=True)
    for v in elsewhere:
        yield Tangent(atom, log(v) + u / v - 1, "log_tangent", (u, v), above=True)
        yield Tangent(atom, log(v) + 1 - v / u, "log_tangent", (v, u), above=False)


def tangents(task: Task) -> Iterator[Plan]:
    """Only the easiest result is offered."""
    f, samples = task.f, task.samples
    atoms = [part for part in f.walk() if part.op in ("exp", "log") and part.free]
    if not atoms or len(atoms) > MAX_ATOMS:
        return
    task.spend(len(atoms) * (1 + f.size / 30) / 2)
    found: list[tuple[float, int, Tangent, Term]] = []
    for tangent in (tangent for atom in atoms for tangent in _tangents(atom, atoms)):
        weaker = substitute(f, {tangent.atom: tangent.line})
        tests = (task.positive(weaker), weaker <= f, _comparison(tangent))
        if all(map(samples.allows, tests)) and samples.defined(weaker):
            found.append((difficulty(task.ring, task.ring.normal(weaker)), len(found), tangent, weaker))
    if found and min(found)[0] < task.difficulty:
        yield partial(_plan, task, *min(found)[2:])


def _comparison(tangent: Tangent) -> Term:
    return tangent.atom <= tangent.line if tangent.above else tangent.atom >= tangent.line


def _plan(task: Task, tangent: Tangent, weaker: Term, tactic: Tactic) -> Proof:
    def by_fact(goal: Goal) -> Proof:
        return Draft(goal).then("fact", tangent.fact, tangent.args).by(partial(arith, effort=4))

    def replacing(goal: Goal) -> Proof:
        return Draft(goal).have(_comparison(tangent), by_fact).by(tactic)

    whole = Draft(task.goal)
    if task.goal.claim is not task.positive(task.f):
        whole = whole.then("factor", task.positive(task.f), ONE)
    return whole.by(lambda goal: step(goal, "chain", weaker, goal.claim.op, "le", by=[tactic, replacing]))
