"""Sums against integrals: each term is compared with the integral over an interval of length one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from derivations.search.calculus.ranges import ends
from derivations.search.calculus.totals import opened
from derivations.search.calculus.work import Work, law, tidy
from derivations.search.drafts import Draft, Stuck
from derivations.search.structures.atoms import atoms, indexed
from derivations.terms import ONE, ZERO, lift
from derivations.terms.binders import body_at, limits


def with_staircases(work: Work, draft: Draft) -> Iterator[Draft]:
    goal = draft.goal
    for steps, whole in product(indexed(["sum"], goal.claim), atoms(["integral"], goal.claim)):
        (first, last), (low, high) = limits(steps), ends(goal, whole)
        if low is None or high is None:
            continue
        x, _, body = opened(goal, whole, steps)
        term, spare = body_at(steps, x), tidy(goal, last - first + 1 - (high - low))
        # With one term too many, the first or the last stands aside.
        spans = {ZERO: [(first, last)], ONE: [(first + 1, last), (first, last - 1)]}.get(spare, [])
        for (a, b), side in product(spans, (1, -1)):
            with suppress(Stuck):
                values = {"f": body, "g": term, "a": a, "b": b, "c": low, "d": high, "s": lift(side)}
                found = law(draft, "calculus.staircase", work.show, x, **values)
                if a is not first:
                    found = law(found, "calculus.first_of_sum", work.show, x, f=term, a=first, b=last)
                yield found if b is last else found.then("last_term", steps, by=work.show)
