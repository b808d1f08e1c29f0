"""Fewer variables: name a product, a ratio or a difference, or keep only the range of those that matter."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.kernel.bounds import bounds
from derivations.kernel.context import follows
from derivations.kernel.intervals import fraction
from derivations.search.drafts import Draft, Stuck, Tactic, arith
from derivations.search.scalar.forms import transcendental
from derivations.search.scalar.roots import linear
from derivations.search.scalar.task import Plan, Task, by_cases, plausible, split_for_sign
from derivations.terms import Term, all_of, eq, fresh, lift, ne, substitute, variables

MAX_CANDIDATES = 8


def _combinations(task: Task) -> list[Term]:
    inner = [p.args[0] for p in task.f.walk() if p.op in ("exp", "log", "atan") and len(p.free) > 1]
    inner = [u for u in inner if not transcendental(u)]
    pairs = list(permutations(task.variables, 2)) if len(task.variables) <= 3 else []
    ratios = [x / y for x, y in pairs if task.samples.sign(y) and x.order < y.order]
    differences = [x - y for x, y in pairs if x.order < y.order and any(p.op == "exp" for p in task.f.walk())]
    return list(dict.fromkeys((*sorted(inner, key=lambda u: u.order), *ratios, *differences)))[
        :MAX_CANDIDATES
    ]


def combine(task: Task) -> Iterator[Plan]:
    """Where the claim depends on some variables only through one combination t of them."""
    if len(task.variables) < 2 or not transcendental(task.f):
        return
    goal = task.goal
    t = fresh("t", goal.claim, *goal.hypotheses)
    for u in _combinations(task):
        for x in variables(u):
            top = task.ring.term(task.ring.normal(u - t)._replace(bottom={}))
            line = linear(task.ring, top, x)
            if line is None or t in line[0].free:
                continue
            task.spend(1 + task.f.size / 30)
            value = algebra((ne(line[0], 0), *goal.hypotheses)).simplify(line[1])
            there = [substitute(h, {x: value}) for h in goal.hypotheses]
            ring = algebra((*there, ne(line[0], 0)))
            factors = ring.factors(ring.normal(substitute(task.f, {x: value})))[1]
            left = variables(*(f for f in factors if transcendental(f) and f.op != "exp"))
            if len(left) < len(variables(*_hard_factors(task))) and t in left:
                if task.ring.holds(ne(line[0], 0)):
                    yield partial(_named, goal, t, u, x, value)
                elif (test := split_for_sign(task, line[0])) is not None:
                    yield by_cases(goal, test)
                return
            break


def _hard_factors(task: Task) -> list[Term]:
    return [f for f in task.ring.factors(task.ratio)[1] if transcendental(f) and f.op != "exp"]


def _named(goal: Goal, t: Term, u: Term, x: Term, value: Term, tactic: Tactic) -> Proof:
    draft = Draft(goal).then("let", t, u).then("rewrite", x, value)
    definition = substitute(eq(t, u), {x: value})
    return draft.keep(h for h in draft.goal.hypotheses if h is not definition).by(tactic)


def generalise(goal: Goal) -> Draft | None:
    """Name a repeated subterm, where the claim mentions its variables nowhere else."""
    if not transcendental(goal.claim):
        return None
    t = fresh("t", goal.claim, *goal.hypotheses)
    uses = Counter(arg for part in goal.claim.walk() for arg in part.args if arg.free and arg.size > 2)
    for u in sorted((u for u, count in uses.items() if count > 1 and u.is_number), key=lambda u: -u.size):
        if not u.is_random and substitute(goal.claim, {u: t}).free.isdisjoint(u.free):
            signs = [sign for sign in (u > 0, u >= 0, u < 0, u <= 0) if follows(goal.hypotheses, sign)]
            draft = Draft(goal).have(all_of(signs[:1])).then("let", t, u).then("rewrite", u, t)
            draft = draft.keep(
                h for h in draft.goal.hypotheses if h.free.isdisjoint(u.free) and h is not eq(t, t)
            )
            return draft if plausible(draft.goal) else None
    return None


def spectators(task: Task) -> Iterator[Plan]:
    """Drop the variables that only the hypotheses mention, keeping the ranges that they imply."""
    goal, own = task.goal, set(task.variables)
    if all(h.free <= own for h in goal.hypotheses):
        return
    draft = Draft(goal)
    for guesses in (iter(()), _ranges(task)):
        for sequence in guesses:
            for bound in sequence:
                with suppress(Stuck):
                    task.spend(1)
                    draft = draft.have(bound, partial(arith, effort=3, modes=(False,)))
                    break
        slim = draft.keep(h for h in draft.goal.hypotheses if h.free <= own)
        if plausible(slim.goal):
            yield slim.by
            return


def _ranges(task: Task) -> Iterator[list[Term]]:
    """For each end of each variable's range, simple bounds that the samples meet, the tightest first."""
    for x in task.variables:
        values = [v for value in task.samples.values(x) if (v := fraction(value.mid())) is not None]
        for side in (-1, 1) if values else ():
            seen = max(side * value for value in values)
            if abs(seen) < 10**4 and not any(
                b.side == side and not b.value.free for b in bounds(task.goal.hypotheses, x)
            ):
                slack = Fraction(1, 10**30)
                ends = sorted({-((slack - seen) * k // 1) / Fraction(k) for k in (1, 2, 4, 10)})
                yield [
                    Term(op, (x, lift(side * end)) if side > 0 else (lift(side * end), x))
                    for end in ends
                    for op in ("lt", "le")
                ]
