"""Confirming a counterexample in the whole language, from the meanings and in floats."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from numeric.claims.depth import unless_too_deep
from numeric.instances.sampled import grade_of
from numeric.instances.sources import sources
from numeric.meanings.evaluator import Budget, Evaluator
from numeric.meanings.nodes import OMEGA, OUTCOME, Expr, Node, Reader, surely
from numeric.meanings.sorts import Sorts
from numeric.meanings.values import TIED, TRUE, Numbers, OutOfReach, Value, coordinates, pick
from numeric.outcome import CrossCheck

METHOD = "the counterexample evaluated afresh, in floats from the meanings"
Pairs = Sequence[tuple[Expr, Expr]]


class Counterexample(NamedTuple):
    #: Variables, and functions or random variables applied to their parameters, each with its formula.
    definitions: Pairs = ()
    #: The outcomes of a finite distribution: a probability, and the values of the random variables.
    atoms: Sequence[tuple[Fraction, Pairs]] = ()
    #: Or the standard laws of independent random variables, of which the others are functions.
    sources: Sequence[Expr] = ()


@unless_too_deep
def check_refutation(claim: Expr, given: Iterable[Expr], counterexample: Counterexample) -> CrossCheck:
    """Check that the hypotheses hold and the claim fails. It disagrees only where it is sure."""
    reader = Reader()
    formulas = [*(surely(reader.read(formula)) for formula in given), Node("not", surely(reader.read(claim)))]
    parts = [*(f"hypothesis {k}" for k in range(1, len(formulas))), "the failure of the claim"]
    try:
        with np.errstate(all="ignore"):
            world = _Given(reader, formulas, counterexample)
            findings = [_examine(world, formula) for formula in formulas]
    except (OutOfReach, np.linalg.LinAlgError) as reason:
        return CrossCheck(None, 0, METHOD, str(reason))
    for part, (grade, sure) in zip(parts, findings, strict=True):
        if grade == -TRUE and sure:
            return CrossCheck(False, 1, METHOD, f"{part} does not hold at the counterexample")
    for part, (grade, _) in zip(parts, findings, strict=True):
        if not grade > 0:
            return CrossCheck(None, 0, METHOD, f"floats cannot confirm {part}")
    spot = ", as far as spot checks show" if min(grade for grade, _ in findings) < TIED else ""
    return CrossCheck(True, 1, METHOD, f"the hypotheses hold and the claim is false{spot}")


def _examine(world: _Given, formula: Node) -> tuple[float, bool]:
    """The formula's grade, and whether no doubtful decision led to it. Care resolves smaller differences."""
    if (grade := grade_of(Evaluator(world), formula)) >= TIED:
        return grade, False
    ev = Evaluator(world, careful=True, salt=1)
    with suppress(OutOfReach):
        if not np.isnan(again := grade_of(ev, formula)):
            ev.note_scales(formula)
            return again, again == grade and not ev.doubts
    return grade, False


class _Given:
    """The world of a counterexample."""

    def __init__(self, reader: Reader, formulas: list[Node], example: Counterexample) -> None:
        pairs = [(reader.read(head), reader.read(body)) for head, body in example.definitions]
        self._definitions = {head.name: (head.args, body) for head, body in pairs}
        self._atoms = [
            {reader.read(x).name: reader.read(v) for x, v in values} for _, values in example.atoms
        ]
        bodies = [body for _, body in pairs] + [value for atom in self._atoms for value in atom.values()]
        self.sorts, self.budget = Sorts([*formulas, *bodies]), Budget(3_000_000)
        self.computed = frozenset(name for name, (_, body) in self._definitions.items() if body.op != "num")
        lengths = [len(node.args) for body in bodies for node in body.walk() if node.op == "vector"]
        dimension = self._definitions["dim"][1].number if "dim" in self._definitions else 0
        self.length = int(dimension or max(lengths, default=2))
        laws = {reader.read(law[1]).name: law[0] for law in example.sources}
        signs = [name for name, law in laws.items() if law == "rademacher"]
        continuous = [name for name in laws if name not in signs]
        if len(signs) > 12:
            raise OutOfReach("there are too many choices of signs")
        grid = sources(tuple(laws[name] for name in continuous), 16_000 >> len(signs))
        *bits, node = np.indices((*(2 for _ in signs), len(grid.nodes))).reshape(len(signs) + 1, -1)
        self._sources = {name: 2.0 * bit - 1 for name, bit in zip(signs, bits, strict=True)}
        self._sources |= dict(zip(continuous, grid.nodes[node].T, strict=True))
        chances = np.array([[float(p)] for p, _ in example.atoms])
        self._weights, self.mesh = (
            (chances if self._atoms else grid.weights[node] / 2 ** len(signs))[:, None],
            grid.mesh,
        )
        self._points: list[Numbers] = []
        for parameters, body in self._definitions.values():
            if not (parameters or body.free) and body.op in ("num", "matrix", "vector"):
                self._points.append(np.ravel(coordinates(Evaluator(self).value(body, {}))))

    def weights(self, ev: Evaluator) -> Numbers:
        return self._weights

    def landmarks(self, size: int) -> list[Numbers]:
        constants = [np.array([c]) for c in sorted(self.sorts.constants)]
        return [point for point in (*self._points, *constants) if len(point) == size]

    def unknown(self, ev: Evaluator, name: str, args: list[Value], outcome: Numbers) -> Value:
        if name in self._sources:
            return self._sources[name][outcome]
        if name in self._definitions:
            parameters, body = self._definitions[name]
            if len(parameters) > len(args):
                args = [*args, self.unknown(ev, OMEGA, [], outcome)]
            scope = {parameter.name: arg for parameter, arg in zip(parameters, args, strict=True)}
            return ev.value(body, scope if outcome is None else {**scope, OUTCOME: outcome})
        if outcome is not None and self._atoms and all(name in atom for atom in self._atoms):
            return pick(outcome, [ev.value(atom[name], {}) for atom in self._atoms])
        raise OutOfReach(f"the counterexample gives no value for {name}")
