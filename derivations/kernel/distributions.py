"""Finite distributions. A random quantity is its list of values, one for each outcome's weight."""

from collections.abc import Iterable
from fractions import Fraction
from math import prod

from derivations.kernel.constants import Undefined, operate, same, sign
from derivations.terms import ONE, Term, lift

Weights = list[Fraction]


def distinct(values: Iterable[Term]) -> list[Term]:
    kept: list[Term] = []
    for value in dict.fromkeys(values):
        if not any(same(value, other) for other in kept):
            kept.append(value)
    return kept


def _where(values: list[Term], value: Term) -> list[int]:
    return [k for k, other in enumerate(values) if same(other, value)]


def _chance(weights: Weights, outcomes: Iterable[int]) -> Fraction:
    return sum((weights[k] for k in outcomes), Fraction(0))


def mean(weights: Weights, values: list[Term]) -> Term:
    return operate("add", [operate("mul", [lift(p), x]) for p, x in zip(weights, values, strict=True)])


def mean_given(weights: Weights, values: list[Term], given: list[Term], point: Term) -> Term:
    if not (outcomes := _where(given, point)):
        raise Undefined("what is given has probability 0")
    return mean([weights[k] / _chance(weights, outcomes) for k in outcomes], [values[k] for k in outcomes])


def is_label(weights: Weights, labels: list[Term], chances: list[Term], points: list[Term]) -> bool:
    if not all(same(label, ONE) or same(label, -ONE) for label in labels):
        return False
    positive = [lift(int(sign(label) > 0)) for label in labels]
    return all(
        same(p, mean_given(weights, positive, points, x)) for p, x in zip(chances, points, strict=True)
    )


def is_determined(values: list[Term], given: list[Term]) -> bool:
    return all(same(value, values[_where(given, y)[0]]) for value, y in zip(values, given, strict=True))


def same_law(weights: Weights, xs: list[Term], ys: list[Term]) -> bool:
    return all(_chance(weights, _where(xs, x)) == _chance(weights, _where(ys, x)) for x in xs)


def are_independent(weights: Weights, quantities: list[list[Term]]) -> bool:
    """Each combination that occurs has the product of its chances. Those add up to 1, so no other has any."""
    for k in range(len(weights)):
        events = [set(_where(values, values[k])) for values in quantities]
        together = set(range(len(weights))).intersection(*events)
        if _chance(weights, together) != prod(_chance(weights, event) for event in events):
            return False
    return True
