"""Hands every value that is reported about a loss to `numeric`, with the parameters at their example."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from derivations.kernel import Model, Refutation
from derivations.report.losses.values import Attained
from derivations.terms import Term, lift, substitute
from derivations.theory.claim_checks import confirm
from derivations.theory.losses.estimates import Estimator
from derivations.theory.losses.findings import (
    TENTHS,
    Findings,
    Formula,
    Optimum,
    Table,
    eta,
    noise_constants,
    theta,
)
from derivations.theory.losses.guarantees import Delta
from derivations.theory.witness import sampled
from numeric import CrossCheck, check_calibration, check_lipschitz, check_property, transforms
from numeric.functions import vectorise
from numeric.properties import Property
from numeric.transforms import check_excess_bound, check_transform

_SAMPLES = 4000
_PROPERTIES: tuple[Property, ...] = ("convex", "nondecreasing", "dominates_01")
_CHANCES = tuple(lift(k) / 100 for k in (51, 58, 66, 74, 83, 91, 98))
#: Values for the symbols of the further bounds.
_MARGIN, _EXPONENT, _BOUNDS = lift(1) / 4, lift(1) / 2, (lift(2) / 5, lift(5) / 3)


class Witness:
    def __init__(self, found: Findings) -> None:
        self.found, self.setting = found, dict(found.example)
        self.estimate = Estimator(found.example)
        self.number = self.estimate.number
        self.phi = self.function(found.request.formula)

    def function(self, term: Term) -> Callable[..., Any]:
        return vectorise(sampled(substitute(term, self.setting)), (None,))

    def check(self) -> CrossCheck:
        parts = (self._shape, self._tables, self._constants, self._pair, self._transform)
        return CrossCheck.combine([check for part in parts for check in part()])

    def attained(self) -> Attained | None:
        """For the bound by (s, c), or else for that by psi."""
        found = self.found
        if found.bounds:
            best, ratio = transforms.tightest(self.phi, self.function(found.bounds[0].right))
        elif found.curves is not None and found.calibrated.holds and found.bounded_below.holds:
            inverse = partial(np.interp, xp=found.curves.psi, fp=found.curves.thetas)
            best, ratio = transforms.tightest(self.phi, inverse, nearest=found.curves.thetas[1] / 2)
        else:
            return None
        return Attained(best.eta.item(), best.h.item(), best.risk.item(), best.surrogate.item(), ratio)

    def _shape(self) -> Iterator[CrossCheck]:
        found = self.found
        if found.pieces is not None and found.pieces.exact is not found.request.formula:
            yield self._same(self.function(found.pieces.exact))
        for name in _PROPERTIES:
            verdict = getattr(found, name)
            if verdict.holds:
                yield check_property(self.phi, name, samples=_SAMPLES)
            elif verdict.broken is not None:
                yield confirm(Refutation(verdict.broken, Model(verdict.counterexample)))
        if found.rescaling is not None:
            scaled = self.function(found.rescaling.exact * found.request.formula)
            yield check_property(scaled, "dominates_01", samples=_SAMPLES)
        if found.lipschitz is not None:
            low, high = found.request.scores or (None, None)
            on = self.estimate.end(low, -1), self.estimate.end(high, 1)
            yield check_lipschitz(self.phi, found.lipschitz.value, on=on, samples=_SAMPLES)
        if found.calibrated.holds is not None:
            witness = dict(found.calibrated.counterexample).get(eta)
            yield transforms.check_calibrated(
                self.phi, fails_at=None if witness is None else self.number(witness)
            )

    def _same(self, pieces: Callable[..., Any]) -> CrossCheck:
        points = np.concatenate([np.arange(-40, 41) / 8, np.random.default_rng(0).normal(size=200) * 3])
        typed, cut = self.phi(points), pieces(points)
        usable = np.isfinite(typed) & np.isfinite(cut)
        wrong = usable & ~np.isclose(typed, cut, rtol=1e-6, atol=1e-8)
        detail = f"the pieces differ from the loss at u = {points[wrong.argmax()]:.6g}" if wrong.any() else ""
        return CrossCheck(
            not wrong.any() if usable.any() else None,
            int(usable.sum()),
            "the pieces at sampled points",
            detail,
        )

    def _against(
        self, name: Literal["H", "psi", "minimiser"], table: Table | None, formula: Formula | None, x: Term
    ) -> Iterator[CrossCheck]:
        values = {} if table is None else dict(zip(map(float, TENTHS), table.values, strict=True))
        if formula is not None:
            between = (lift(k) / 100 for k in (3, 25, 47, 56, 75, 96))
            values |= {float(p.value): self.number(substitute(formula.exact, {x: p})) for p in between}
        if values:
            yield check_transform(self.phi, name, values)
        if table is not None and table.enclosures:
            ends = zip(table.values, table.enclosures, strict=True)
            nearest = [min(max(value, float(low)), float(high)) for value, (low, high) in ends]
            if not np.allclose(nearest, table.values, rtol=1e-9, atol=1e-9):
                yield check_transform(self.phi, name, dict(zip(map(float, TENTHS), nearest, strict=True)))

    def _tables(self) -> Iterator[CrossCheck]:
        found = self.found
        yield from self._against("H", found.H_at, found.H, eta)
        yield from self._against("psi", found.psi_at, found.psi, theta)
        yield from self._against("minimiser", found.minimiser_at, None, eta)
        for scores in (dict(self._best_scores(last=False)), dict(self._best_scores(last=True))):
            if scores:
                yield check_transform(self.phi, "minimiser", scores)

    def _best_scores(self, *, last: bool) -> Iterator[tuple[float, float]]:
        """Some eta for each row of the table, with its best score, or with the last one that ties."""
        for row in (row for row in self.found.optima if row.ties or not last):
            if row.condition is not None:
                low, high = self.estimate.end(row.among[0], -1), self.estimate.end(row.among[1], 1)
                places = low + min(high - low, 2) * np.array([0.1, 0.5, 0.9])
                for chance, place in zip(self.estimate.values(row.condition, places), places, strict=True):
                    if 0.5 < chance < 0.999:
                        yield float(chance), float(place)
                continue
            score = row.ties[0] if last else row.score
            for chance in [row.where.args[1]] if row.where.op == "eq" else _CHANCES:
                if self.number(chance) < 1 and self._applies(row, chance):
                    place = math.inf if score is None else self.number(substitute(score, {eta: chance}))
                    yield self.number(chance), place

    def _applies(self, row: Optimum, chance: Term) -> bool:
        return row.where.op == "eq" or self.number(Term("ind", (substitute(row.where, {eta: chance}),))) == 1

    def _constants(self) -> Iterator[CrossCheck]:
        found, phi = self.found, self.phi
        if found.s is not None and found.c is not None:
            yield check_calibration(phi, found.s.value, found.c.value, samples=_SAMPLES // 4)
        gamma, C, alpha = noise_constants(found.request)
        setting = {x: value for x, value in ((gamma, _MARGIN), (alpha, _EXPONENT)) if x.free} | self.setting
        margin, exponent = (self.number(substitute(x, setting)) for x in (gamma, alpha))
        for bound in found.bounds:
            right = sampled(substitute(bound.right, setting))
            if bound.name == "tsybakov":
                formula = vectorise(right, (Delta.name, C.name))
                yield check_excess_bound(phi, formula, tsybakov=exponent, samples=_SAMPLES)
            else:
                least = margin if bound.name == "massart" else 0
                yield check_excess_bound(phi, vectorise(right, (None,)), massart=least, samples=_SAMPLES)
        if not found.bounds and found.curves and found.calibrated.holds and found.bounded_below.holds:
            # psi rises, so it stays above its value at the grid point before.
            above = np.append(found.curves.thetas[1:], 1)
            yield check_excess_bound(phi, partial(np.interp, xp=found.curves.psi, fp=above), samples=_SAMPLES)

    def _pair(self) -> Iterator[CrossCheck]:
        found, pair = self.found, self.found.pair
        if pair is None or found.request.pair is None or pair.verdict == "unknown":
            return
        there = Witness(replace(found, example=pair.setting or found.example))
        s, c = map(there.number, found.request.pair)
        if pair.fails_at is not None:
            yield transforms.check_pair_fails(there.phi, s, c, float(pair.fails_at))
        elif found.convex.holds and found.calibrated.holds:
            yield check_calibration(self.phi, s, c, least=False, samples=_SAMPLES // 4)
        else:
            yield transforms.check_pair_holds(self.phi, s, c)

    def _transform(self) -> Iterator[CrossCheck]:
        found, B = self.found, self.found.request.bound
        if B is None:
            return
        if found.transform_at is not None:
            values = dict(zip(map(float, TENTHS), found.transform_at.values, strict=True))
            yield check_transform(self.phi, "psi", values, bound=self.number(B))
        if found.transform is not None:
            for setting in [{B: size} for size in _BOUNDS] if found.transform_at is None else [{}]:
                T = substitute(found.transform.exact, setting)
                values = {float(p): self.number(substitute(T, {theta: lift(p)})) for p in TENTHS}
                yield check_transform(self.phi, "psi", values, bound=self.number(substitute(B, setting)))
