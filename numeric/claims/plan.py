"""The order in which to draw the variables, and for each the places worth drawing it at or near.

A hypothesis is enforced when its last variable is drawn. So each equality needs a variable of its own to come
last, and to be solved for.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple, TypeAlias

from numeric.claims.expressions import (
    COMPARISONS,
    WEIGHTS,
    ZERO,
    Expr,
    arguments,
    dependencies,
    is_averaged,
    is_random,
    substitute,
    walk,
)
from numeric.claims.solving import isolate

Equation: TypeAlias = tuple[Expr, Expr]

_MOST_ANCHORS = 12


class Anchor(NamedTuple):
    """The value of a variable at which `side` equals `target`, given the earlier variables.

    It is `target` itself if `side` is the variable. There the two sides of `source` are expected to be equal.
    """

    side: Expr
    target: Expr
    source: Equation


@dataclass(frozen=True)
class Step:
    """How to draw one variable, or the WEIGHTS.

    `hypotheses` can be decided once it is drawn, and `equations` determine it. The first `bounds` of the
    anchors come from hypotheses; the rest are kinks and ties.
    """

    variable: Expr
    integer: bool
    hypotheses: tuple[Expr, ...]
    equations: tuple[Equation, ...]
    anchors: tuple[Anchor, ...] = ()
    bounds: int = 0


def make_plan(claim: Expr, given: Sequence[Expr], variables: Sequence[Expr], thorough: bool) -> list[Step]:
    """A step for each variable, keeping their order where it is free.

    A `thorough` plan also has bounds that take a numerical search to find, or that belong to other variables.
    """
    needs = [(hypothesis, dependencies(hypothesis)) for hypothesis in given]
    integers = {hypothesis[1] for hypothesis in given if hypothesis[0] == "integer"}
    order, equations = _arrange([*variables, WEIGHTS], [h[1:] for h in given if h[0] == "eq"], integers)
    edges = [edge for hypothesis in given for edge in _edges(_without_means(hypothesis))]
    edges += [edge for h, used in needs if WEIGHTS in used for edge in _edges(h)]
    bounds, kinks = _indexed(edges), _indexed(islice(_edges(claim), 4 * _MOST_ANCHORS))
    steps = []
    for position, variable in enumerate(order):
        known = set(order[: position + 1])
        due = tuple(h for h, used in needs if variable in used and used <= known)
        own = [e for e, used in _indexed(equations) if variable in used and used <= known]
        own = [equation for equation in own if _can_determine(variable, equation)]
        if variable == WEIGHTS:
            steps.append(Step(variable, False, due, tuple(own)))
            continue
        if own:
            anchors, extras = _anchors(variable, _indexed(own[:1]), known, True), []
        else:
            anchors = _anchors(variable, bounds, known, thorough)
            anchors += _borrowed_anchors(variable, bounds) if thorough else []
            ties = [(variable, other) for other in order[:position] if other != WEIGHTS]
            extras = _anchors(variable, kinks + _indexed(ties), known, False)
        steps.append(Step(variable, variable in integers, due, tuple(own), (*anchors, *extras), len(anchors)))
    return steps


def _arrange(
    variables: list[Expr], equations: list[Equation], integers: set[Expr]
) -> tuple[list[Expr], list[Equation]]:
    """An order of the variables, chosen from the back, and equivalent equations that suit it."""
    free, last, settled = list(variables), list[Expr](), list[Equation]()
    while equations:
        indexed = _indexed(equations)
        options = []
        for number, (equation, used) in enumerate(indexed):
            for position, variable in enumerate(free):
                if variable not in used or not _can_determine(variable, equation):
                    continue
                if variable == WEIGHTS:  # The weights can meet several equations at once.
                    options.append(((False, True, False, False), -position, number))
                    continue
                roots = isolate(variable, *equation)
                solved = all(side == variable for side, _ in roots)
                shared = sum(variable in others for _, others in indexed) > 1
                if solved or not shared:
                    options.append(
                        ((shared, not solved, variable in integers, len(roots) > 1), -position, number)
                    )
        if not options:
            break
        _, place, number = min(options)
        variable = free.pop(-place)
        last.append(variable)
        if variable == WEIGHTS:
            settled += [equation for equation, used in indexed if WEIGHTS in used]
            equations = [equation for equation, used in indexed if WEIGHTS not in used]
        else:
            settled.append(equations.pop(number))
            _, root = isolate(variable, *settled[-1])[0]
            equations = [(substitute(a, variable, root), substitute(b, variable, root)) for a, b in equations]
    return free + last[::-1], settled + equations


def _can_determine(variable: Expr, equation: Equation) -> bool:
    """A random variable is solved for atom by atom; nothing else can meet an equation at every atom."""
    whole = ("eq", *equation)
    return not is_averaged(variable, whole) if variable[0] == "rvar" else not is_random(whole)


def _indexed(equations: Iterable[Equation]) -> list[tuple[Equation, set[Expr]]]:
    return [(equation, dependencies(("eq", *equation))) for equation in equations]


def _anchors(
    variable: Expr, edges: list[tuple[Equation, set[Expr]]], known: set[Expr], search: bool
) -> list[Anchor]:
    anchors: list[Anchor] = []
    for edge, used in edges:
        if variable in used and used <= known and _can_determine(variable, edge):
            for side, target in isolate(variable, *edge):
                if (search or side == variable) and not any(old[:2] == (side, target) for old in anchors):
                    anchors.append(Anchor(side, target, edge))
    return anchors[:_MOST_ANCHORS]


def _borrowed_anchors(variable: Expr, edges: list[tuple[Equation, set[Expr]]]) -> list[Anchor]:
    """The constant bounds of the other variables, which pass to x in 0 < x < y < 1e-30."""
    others = {other for _, used in edges if len(used) == 1 for other in used} - {variable, WEIGHTS}
    targets = [anchor.target for other in sorted(others) for anchor in _anchors(other, edges, {other}, False)]
    return [Anchor(variable, target, (variable, target)) for target in targets[:_MOST_ANCHORS]]


def _edges(expr: Expr) -> Iterator[Equation]:
    """The equations at which a comparison turns, a function has a kink, or a domain ends."""
    for op, *args in walk(expr):
        if op in COMPARISONS or op in ("min", "max"):
            yield from pairwise(args)
        elif op in ("abs", "sign", "log", "log2", "sqrt"):
            yield args[0], ZERO
        elif op == "div" and args[1][0] != "num":
            yield args[1], ZERO


def _without_means(expr: Expr) -> Expr:
    """E[X] = 1000 needs values of X around 1000."""
    if expr[0] == "E":
        return _without_means(expr[1])
    return (expr[0], *map(_without_means, expr[1:])) if arguments(expr) else expr
