"""Repairs that put the best constant that works in place of one that does not."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from derivations.search.refute.balls import Balls, nearby
from derivations.search.refute.numbers import cost, exponent
from derivations.search.refute.survey import PARAMETER, Survey
from derivations.terms import EULER, ONE, PI, Problem, Term, lift, log, product, sqrt, substitute
from derivations.terms.tree import letters

#: Multiples of a constant among which the first that works is looked for, nearest first.
_STEPS = (1 + 1e-6, 1.001, 1.02, 1.15, 1.5, 2.05, 4.1, 8.2, 17)
#: A number that costs more bits than this was likely rounded, and so is the first suspect.
ROUNDED = 8


class Slot(NamedTuple):
    """A place in a problem for a constant: `template` has PARAMETER where the problem has `old`."""

    template: Problem
    old: Term
    value: Fraction

    def filled(self, new: Term) -> Problem:
        claim, *given = (_fill(formula, new) for formula in (self.template.claim, *self.template.given))
        return Problem(claim, tuple(given))


def _fill(term: Term, new: Term) -> Term:
    """The term with the new constant in it, and without a factor or a divisor of 1."""
    if PARAMETER not in term.free:
        return term
    if new is ONE and term.op == "mul" and PARAMETER in term.args:
        return product(_fill(arg, new) for arg in term.args if arg is not PARAMETER)
    if new is ONE and term.op == "div" and term.args[1] is PARAMETER:
        return _fill(term.args[0], new)
    return new if term is PARAMETER else term.rebuild(*(_fill(arg, new) for arg in term.args))


def _is_constant(term: Term) -> bool:
    return not term.is_formula and not any(part.op in ("var", "rvar", "call") for part in term.walk())


def _holes(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each constant in the term, with the term that has PARAMETER in that one place."""
    if _is_constant(term):
        negative = term.op == "num" and term.value < 0
        yield (-term, -PARAMETER) if negative else (term, PARAMETER)
        return
    kinds = letters(term.operator, len(term.args))
    for k, arg in enumerate(term.args):
        if (kinds[k] == "c" and not term.operator.averages) or (term.op in ("at", "matrix") and k):
            continue  # a size or a place
        degree = term.op == "pow" and k == 1 and arg.op == "num" and arg.value.denominator == 1
        if not degree and (term.op not in ("sum", "prod", "sums", "stack", "series") or k == 2):
            for old, hole in _holes(arg):
                yield old, term.rebuild(*term.args[:k], hole, *term.args[k + 1 :])


def _places(problem: Problem) -> Iterator[tuple[Term, Problem]]:
    claim, given = problem.claim, problem.given
    holes = list(_holes(claim))
    for old in dict.fromkeys(old for old, _ in holes):
        alike = [hole for other, hole in holes if other is old]
        if len(alike) > 1 and old.op == "num" and cost(old.value) > ROUNDED:
            alike = [substitute(claim, {old: PARAMETER, -old: -PARAMETER})]
        yield from ((old, Problem(hole, given)) for hole in reversed(alike) if len(alike) <= 2)
    for k, hypothesis in enumerate(given):
        if not any(part.op in ("eq", "label") for part in hypothesis.walk()):
            yield from (
                (old, Problem(claim, (*given[:k], h, *given[k + 1 :]))) for old, h in _holes(hypothesis)
            )


def _is_shift(claim: Term) -> bool:
    """Whether PARAMETER is added inside a larger term, as in (x - 3)^2: that is no constant of a bound."""
    sums = (part for part in claim.walk() if part.op == "add" and part not in claim.args)
    return any(PARAMETER in part.args or -PARAMETER in part.args for part in sums)


def slots(problem: Problem) -> list[Slot]:
    """The constants other than 0 and 1, the least round first."""
    found = []
    for old, template in _places(problem):
        try:
            value = nearby(Balls({})(old))
        except ArithmeticError:
            continue
        slot = Slot(template, old, value)
        if 1e-100 < value < 1e100 and value != 1 and (is_rounded(slot) or not _is_shift(template.claim)):
            found.append(slot)
    return sorted(found, key=lambda slot: (not is_rounded(slot), PARAMETER not in slot.template.claim.free))


def is_rounded(slot: Slot) -> bool:
    rational = all(part.op in ("num", "add", "mul", "div", "pow", "neg") for part in slot.old.walk())
    return rational and cost(slot.value) > ROUNDED


def missing_factor(problem: Problem) -> list[Slot]:
    """The place for a factor on the right side of an inequality that has none."""
    if problem.claim.op not in ("lt", "le", "gt", "ge"):
        return []
    left, right = problem.claim.args
    factors = right.args if right.op == "mul" else (right,)
    if any(map(_is_constant, factors)) or (right.op == "div" and any(map(_is_constant, right.args))):
        return []
    claim = problem.claim.rebuild(left, product((PARAMETER, *factors)))
    return [Slot(Problem(claim, problem.given), ONE, Fraction(1))]


@cache
def _familiar() -> list[tuple[float, Term]]:
    """Constants that often turn out to be the best ones, simplest first."""
    fractions = {Fraction(p, q) for q in (1, 2, 3, 4, 5, 6, 8, 9, 12, 16, 27) for p in range(1, 33)}
    ranked = [(cost(q), lift(q)) for q in sorted(fractions) if cost(q) < 7.5]
    for c in (EULER, PI, log(2), sqrt(2), sqrt(3), log(3), log(4)):
        ranked += [(6, c), (7, 1 / c), (8, c / 2), (8, 2 * c), (9, 2 / c), (9, c / 4)]
    ranked += [(9, c) for c in (EULER - 1, EULER - 2, 1 - 1 / EULER, sqrt(5), sqrt(6))]
    return [(float(nearby(Balls({})(c))), c) for _, c in sorted(ranked, key=lambda pair: pair[0])]


def _threshold(slot: Slot, survey: Survey) -> tuple[float, int] | None:
    """Roughly the nearest value that sampling allows, and whether that is up (1) or down (-1)."""
    start = float(slot.value)
    values = [start * step**side for step in _STEPS for side in (1, -1)]
    allowed = survey.allowed_values(slot.template, values)
    if not any(allowed):
        return None
    k = allowed.index(True)
    if k % 2 == 0 and allowed[k + 1]:
        return start, 0  # the failure is too slight for this sample to show
    bad, good = values[k - 2] if k > 1 else start, values[k]
    while abs(good - bad) > 2e-4 * good:
        values = list(np.linspace(bad, good, 12)[1:])
        j = [*survey.allowed_values(slot.template, values[:-1]), True].index(True)
        bad, good = values[j - 1] if j else bad, values[j]
    return good, -1 if k % 2 else 1


def replacements(slot: Slot, survey: Survey, side: int) -> list[Term]:
    """Constants that may work in the slot, best first, given which way the counterexample pushes it."""
    found = _threshold(slot, survey)
    if found is None or not (side := found[1] or side):
        return []
    edge = found[0]
    beyond = [(side * (value / edge - 1), c) for value, c in _familiar() if side * (value - slot.value) >= 0]
    exact = [c for gap, c in beyond if -3e-4 < gap < 4e-4][:1]
    # Sampling falls short of a bound that is only approached.
    exact += [c for gap, c in beyond if 0 < gap < 2e-2 and c.op == "num" and cost(c.value) < 5][:1]
    unit = Fraction(10) ** exponent(Fraction(edge))
    outward = ceil if side > 0 else floor
    safe = (
        lift(outward(Fraction(edge * (1 + side * margin)) / step) * step)
        for margin, step in ((1e-3, unit / 100), (2e-2, unit / 10))
    )
    return [c for c in dict.fromkeys((*exact, *safe)) if c is not slot.old]
