"""Bounds on a mean from bounds on the probabilities of its tails."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from derivations.kernel import Goal, Proof
from derivations.search.calculus.antiderivatives import rate
from derivations.search.calculus.comparison import bounded
from derivations.search.calculus.layers import by_layers, exceeding
from derivations.search.calculus.nearby import arbitrary
from derivations.search.calculus.ranges import between
from derivations.search.calculus.totals import exists, ordered
from derivations.search.calculus.work import Work, learnt, tidy
from derivations.search.drafts import Draft, Stuck
from derivations.search.structures.atoms import atoms, one_name_each, operators, replaced
from derivations.search.structures.instances import universals
from derivations.terms import (
    ONE,
    ZERO,
    NotDifferentiable,
    Term,
    all_of,
    apply,
    eq,
    integrand,
    product,
    substitute,
)


def _weights(goal: Goal, x: Term, quantity: Term) -> Iterator[Term]:
    """The derivatives of the functions of the quantity whose means are asked for."""
    means = [goal.claim.args[0]] if goal.claim.op == "finite" else map(integrand, atoms(["E"], goal.claim))
    inner = {quantity: x, **({quantity.args[0]: x} if quantity.op == "abs" else {})}
    for g in (replaced(mean, inner) for mean in means):
        if x in g.free and not g.is_random:
            with suppress(NotDifferentiable):
                yield tidy(goal.assuming(x > 0), rate(goal.assuming(x > 0), g, x))
    yield ONE


def from_tails(work: Work, goal: Goal) -> Proof:
    if goal.claim.op != "finite" and not atoms(["E"], goal.claim):
        raise Stuck(goal)
    x = arbitrary(goal)
    for universal in (u for u in universals(goal) if len(u.holes) == 1):
        for chance in (substitute(p, {universal.holes[0]: x}) for p in atoms(["P"], universal.body)):
            if x not in chance.free:
                continue
            for weight in dict.fromkeys(_weights(goal, x, exceeding(goal, chance.args[0], x)[1])):
                with suppress(Stuck):
                    return _integrated(work, goal, between(x, ZERO, None, product((weight, chance))))
        chances = [substitute(p, {universal.holes[0]: x}) for p in atoms(["P"], universal.body)]
        if len(chances) > 1 and goal.claim.op != "finite":
            with suppress(Stuck):
                return _compared(work, goal, [between(x, ZERO, None, chance) for chance in chances])
    raise Stuck(goal)


def _integrated(work: Work, goal: Goal, whole: Term) -> Proof:
    start = Draft(goal).have(exists(whole), work.show)
    inner, mean = by_layers(work, Draft(start.goal), whole)
    draft = learnt(start, inner, all_of((apply("finite", mean.args[0]), eq(whole, mean))), work.show)
    for informed in [draft] if goal.claim.op == "finite" else bounded(work, draft, whole):
        named = one_name_each(informed).then("rewrite", whole, mean, by=work.show)
        kept = (
            h for h in named.goal.hypotheses if operators(h).isdisjoint(("forall", "integral", "integrable"))
        )
        with suppress(Stuck):
            return named.keep(kept).by(work.search.solve)
    raise Stuck(goal)


def _compared(work: Work, goal: Goal, wholes: list[Term]) -> Proof:
    """A hypothesis that compares two tails compares the means."""
    draft = Draft(goal)
    for whole in wholes:
        inner, mean = by_layers(work, Draft(draft.goal), whole)
        draft = learnt(draft, inner, all_of((exists(whole), eq(whole, mean))), work.show)
    for low, high in permutations(wholes, 2):
        with suppress(Stuck):
            return work.closed(ordered(work, draft, low, high))
    raise Stuck(goal)
