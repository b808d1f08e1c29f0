"""Hands every value that is reported about a loss to `numeric`, with the parameters at their example."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np

import numeric
from derivations.kernel import Model, Refutation
from derivations.report.losses.values import Attained
from derivations.terms import Term, lift, substitute
from derivations.theory.claim_checks import confirm
from derivations.theory.losses.estimates import Estimator
from derivations.theory.losses.findings import TENTHS, Findings, Formula, Table, eta, theta, u
from derivations.theory.losses.guarantees import Delta
from derivations.theory.witness import sampled
from numeric import CrossCheck, transforms
from numeric.functions import vectorise
from numeric.properties import Property

_SAMPLES = 4000
_PROPERTIES: tuple[Property, ...] = ("convex", "nondecreasing", "dominates_01")
#: Values for the symbols of the further bounds.
_MARGIN, _EXPONENT, _BOUNDS = lift(1) / 4, lift(1) / 2, (lift(2) / 5, lift(5) / 3)


class Witness:
    def __init__(self, found: Findings) -> None:
        self.found, self.setting = found, dict(found.example)
        self.number = Estimator(found.example).number
        self.phi = self.function(found.request.formula)

    def function(self, term: Term) -> Callable[..., Any]:
        return vectorise(sampled(substitute(term, self.setting)), (None,))

    def check(self) -> CrossCheck:
        return CrossCheck.combine((*self._shape(), *self._tables(), *self._constants(), *self._transform()))

    def attained(self) -> Attained | None:
        if not self.found.bounds:
            return None
        best, ratio = transforms.tightest(self.phi, self.function(self.found.bounds[0].right))
        return Attained(float(best.eta[0, 0]), float(best.risk[0]), float(best.surrogate[0]), ratio)

    def _shape(self) -> Iterator[CrossCheck]:
        found = self.found
        if found.pieces is not None and found.pieces.exact is not found.request.formula:
            yield self._same(self.function(found.pieces.exact))
        for name in _PROPERTIES:
            verdict = getattr(found, name)
            if verdict.holds:
                yield numeric.check_property(self.phi, name, samples=_SAMPLES)
            elif verdict.broken is not None:
                yield confirm(Refutation(verdict.broken, Model(verdict.counterexample)))
        if found.rescaling is not None:
            scaled = self.function(found.rescaling.exact * found.request.formula)
            yield numeric.check_property(scaled, "dominates_01", samples=_SAMPLES)
        if found.lipschitz is not None:
            scores = found.request.scores
            on = (self.number(scores[0]), self.number(scores[1])) if scores else (-math.inf, math.inf)
            yield numeric.check_lipschitz(self.phi, found.lipschitz.value, on=on, samples=_SAMPLES)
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
            yield numeric.check_transform(self.phi, name, values)

    def _tables(self) -> Iterator[CrossCheck]:
        found = self.found
        yield from self._against("H", found.H_at, found.H, eta)
        yield from self._against("psi", found.psi_at, found.psi, theta)
        yield from self._against("minimiser", found.minimiser_at, None, eta)
        scores = {}
        for chance in (lift(k) / 100 for k in (51, 58, 66, 74, 83, 91, 98)):
            for row in found.optima:
                if row.score is not u and self.number(_indicator(substitute(row.where, {eta: chance}))) == 1:
                    place = (
                        math.inf if row.score is None else self.number(substitute(row.score, {eta: chance}))
                    )
                    scores[float(chance.value)] = place
        if scores:
            yield numeric.check_transform(self.phi, "minimiser", scores)

    def _constants(self) -> Iterator[CrossCheck]:
        found, phi = self.found, self.phi
        if found.s is not None and found.c is not None:
            yield numeric.check_calibration(phi, found.s.value, found.c.value, samples=_SAMPLES // 4)
        for bound in found.bounds:
            if bound.name == "tsybakov":
                C, alpha = bound.constants
                value = _EXPONENT if alpha.free else alpha
                right = substitute(
                    bound.right,
                    {C: Term("var", (), "C")} | ({alpha: value} if alpha.free else {}) | self.setting,
                )
                formula = vectorise(sampled(right), (Delta.name, "C"))
                yield numeric.check_excess_bound(phi, formula, tsybakov=self.number(value), samples=_SAMPLES)
            else:
                setting = {gamma: _MARGIN for gamma in bound.constants if gamma.free}
                margin = max(
                    (self.number(substitute(gamma, setting)) for gamma in bound.constants), default=0
                )
                formula = self.function(substitute(bound.right, setting))
                yield numeric.check_excess_bound(phi, formula, massart=margin, samples=_SAMPLES)
        if found.pair is not None and found.request.pair is not None:
            s, c = map(self.number, found.request.pair)
            if found.pair.fails_at is not None:
                yield transforms.check_pair_fails(phi, s, c, float(found.pair.fails_at))
            elif found.pair.verdict != "unknown":
                yield numeric.check_calibration(phi, s, c, least=False, samples=_SAMPLES // 4)

    def _transform(self) -> Iterator[CrossCheck]:
        found, B = self.found, self.found.request.bound
        if B is None:
            return
        if found.transform_at is not None:
            values = dict(zip(map(float, TENTHS), found.transform_at.values, strict=True))
            yield numeric.check_transform(self.phi, "psi", values, bound=self.number(B))
        if found.transform is not None:
            for setting in [{B: size} for size in _BOUNDS] if found.transform_at is None else [{}]:
                T = substitute(found.transform.exact, setting)
                values = {float(p): self.number(substitute(T, {theta: lift(p)})) for p in TENTHS}
                yield numeric.check_transform(
                    self.phi, "psi", values, bound=self.number(substitute(B, setting))
                )


def _indicator(formula: Term) -> Term:
    return Term("ind", (formula,))
