"""Near a contact at an end: the first derivatives vanish there, and boxes give the sign of the next."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import Bound, bounds
from derivations.kernel.intervals import fraction
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.scalar.enclosures import simplest_between, subdivide
from derivations.search.scalar.task import Plan, Task
from derivations.terms import FALSE, Term, derivative, lift, negate, smooth, substitute

MAX_ORDER = 8
MAX_PARTS = 900
#: From this difficulty on, differentiating is unlikely to end in an algebraic claim.
TANGLED = 5


def tangled_contacts(task: Task) -> Iterator[Plan]:
    return contacts(task) if task.difficulty >= TANGLED else iter(())


def contacts(task: Task) -> Iterator[Plan]:
    if len(task.samples.variables) != 1 or not task.variables or FALSE in smooth(task.f, task.variables[0]):
        return
    (x,) = task.variables
    for end in bounds(task.goal.hypotheses, x):
        order, leading = _order_of_contact(task, x, end.value)
        if order and (end.strict or not task.strict):
            for cut in _cuts(task, x, end, leading):
                near = Bound(cut, -end.side, False).on(x)
                with suppress(Stuck):
                    proof = _descend(task, x, end, order, task.goal.assuming(near))
                    yield partial(_plan, task.goal, near, proof)
                    break


def _plan(goal: Goal, near: Term, proof: Proof, tactic: Tactic) -> Proof:
    return Proof("cases", (near,), (proof, tactic(goal.assuming(negate(near)))))


def _order_of_contact(task: Task, x: Term, at: Term) -> tuple[int, Term]:
    """The first derivative that is clearly not 0 at the point, with its order; order 0 if there is none."""
    g, point = task.f, task.samples.where(k == 0 for k in range(task.samples.size))
    for order in range(MAX_ORDER + 1):
        value = point.values(substitute(g, {x: at}))[0]
        if not value.is_finite() or sum(1 for _ in g.walk()) > MAX_PARTS:
            break
        if not value.contains(0):
            return order, g
        g = derivative(g, x)
    return 0, g


def _cuts(task: Task, x: Term, end: Bound, leading: Term) -> Iterator[Term]:
    """Points ever nearer to the end, up to which the leading derivative keeps its sign."""
    rows = list(zip(task.samples.values(x), task.samples.signs(leading), strict=True))[:: -end.side]
    kept = next((k for k, (_, sign) in enumerate(rows) if sign != rows[0][1]), len(rows)) - 1
    start, far = (fraction(value.mid()) for value in (task.samples.values(end.value)[0], rows[kept][0]))
    if start is not None and far is not None and start != far:
        reach = max(Fraction(-1), min(Fraction(1), far - start))
        for share in (2, 16):
            yield lift(simplest_between(*sorted((start + reach / share, start + reach / (2 * share)))))


def _descend(task: Task, x: Term, end: Bound, order: int, goal: Goal) -> Proof:
    if order == 0:
        proof, tried = subdivide(goal, 60)
        task.spend(tried * sum(1 for _ in goal.claim.walk()) / 200)
        if proof is None:
            raise Stuck(goal)
        return proof

    def side_condition(goal: Goal) -> Proof:
        proof = subdivide(goal, 8)[0]
        return proof or arith(goal, 1)

    def at_the_end(goal: Goal) -> Proof:
        return Draft(goal).keep(()).by(partial(arith, effort=1, modes=(True,)))

    task.spend(3)
    strictly = gap(goal.claim)[0] == "lt"
    lower = partial(_descend, task, x, end, order - 1)
    by: list[Tactic] = [arith, side_condition, side_condition, lower, at_the_end]
    return step(goal, "slope", x, end.value, -end.side, strictly, by=by)
