"""Checking a claim on sampled points or finite distributions that meet its hypotheses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.random import Generator

from numeric.claims.depth import unless_too_deep
from numeric.claims.exact import Finding, Point, judge
from numeric.claims.expressions import WEIGHTS, Expr, dependencies, read_problem
from numeric.claims.floats import BLURRED, FALSE, TIED, TRUE, Screen
from numeric.claims.implications import tests_of
from numeric.claims.plan import Step, make_plan
from numeric.claims.reals import Arithmetic, Undecided, Undefined
from numeric.claims.rebuild import draw_point, rebuild
from numeric.claims.sampler import draw_rows
from numeric.outcome import CrossCheck
from numeric.settings import chunks, require_sampling

_CHUNK = 300
_ENOUGH = 8  # With fewer usable samples than this, the search tries harder.
_SUSPECTS = 24  # How many rows of a batch that fail in floats are examined exactly.
_SPOT_CHECKS = 2  # The same for rows that floats cannot settle, when enough others are usable.
_MOST_UNBUILT = 4  # Failing to solve equations exactly is slow, and tends to recur.
_BITS, _MORE_BITS = 512, 4_096
_UNBUILT = Finding("undecided", detail="no exact point could be built")


@unless_too_deep
def check_claim(
    claim: Expr, given: Iterable[Expr] = (), *, samples: int = _CHUNK, seed: int = 0
) -> CrossCheck:
    """Check the claim at `samples` drawn points, or finite distributions, that meet the hypotheses.

    It disagrees only where exact or interval arithmetic proves the hypotheses true and the claim false.
    The premises of an implication count as hypotheses.
    """
    require_sampling(samples, seed)
    hypotheses, _ = read_problem(claim, given)
    checks = []
    for part, premises in tests_of(claim):
        checks.append(_check(part, (*hypotheses, *premises), samples, seed))
        if checks[-1].agrees is False:
            return checks[-1]
    return CrossCheck.combine(checks)


def _check(claim: Expr, given: Iterable[Expr], samples: int, seed: int) -> CrossCheck:
    hypotheses, variables = read_problem(claim, given)
    random = [variable for variable in variables if variable[0] == "rvar"]
    constants = [variable for variable in variables if variable[0] == "var"]
    search = _Search(claim, hypotheses, np.random.default_rng(seed))
    # No plan enforces a hypothesis that has no variable.
    closed = [hypothesis for hypothesis in hypotheses if not dependencies(hypothesis)]
    if not variables:
        used = int(search.examine(lambda _: Point([Fraction(1)]), patient=True).outcome == "holds")
    elif judge(("true",), closed, Point([Fraction(1)]), Arithmetic(_BITS, True)).outcome == "holds":
        with np.errstate(all="ignore"):
            used = search.run(constants, random, samples)
    else:
        used = 0
    drawn = "finite distributions" if random else "points"
    method = f"sampled {drawn} that meet the hypotheses, in floats and, where in doubt, in exact intervals"
    if search.failure:
        return CrossCheck(False, used + 1, method, search.failure)
    if search.doubt or not used:
        nothing = f"found no {drawn} that meet the hypotheses and at which the claim can be evaluated"
        return CrossCheck(None, used, method, search.doubt or nothing)
    return CrossCheck(True, used, method)


@dataclass
class _Search:
    """One check under way. `failure` describes a proved counterexample, and `doubt` an apparent one."""

    claim: Expr
    given: Sequence[Expr]
    rng: Generator
    failure: str = ""
    doubt: str = ""

    def run(self, constants: list[Expr], random: list[Expr], samples: int) -> int:
        """The number of usable samples at which the claim held."""
        variables, used, enough = constants + random, 0, min(_ENOUGH, samples)
        plan = make_plan(self.claim, self.given, variables, thorough=False)
        for size in chunks(samples, _CHUNK):
            for count, atoms in [(size - size // 2, 2), (size // 2, 4)] if random else [(size, 1)]:
                if count and not self.failure:
                    used += self.batch(plan, count, atoms)
        # Further attempts may well draw the same few points again, so their counts are not added up.
        for atoms in (3, 2, 6) if random else (1, 1, 1):
            if self.failure or used >= enough:
                break
            plan = make_plan(self.claim, self.given, variables, thorough=True)
            used = max(used, self.batch(plan, _CHUNK, atoms))
            enough = 1
            variables = [variables[i] for i in self.rng.permutation(len(variables))]
        if not (used or self.failure):
            findings = (
                self.examine(partial(draw_point, self.rng, plan), patient=True) for _ in range(_ENOUGH)
            )
            used = sum(finding.outcome == "holds" for finding in findings)
        return used

    def batch(self, plan: Sequence[Step], count: int, atoms: int) -> int:
        """Draw rows, screen them in floats, examine the doubtful ones, and count those that held."""
        rows = draw_rows(self.rng, plan, count, atoms)
        if not rows.count:
            return 0
        grades = np.broadcast_to(Screen(rows.columns).grade(self.claim), (rows.count, atoms)).min(axis=1)
        held = grades >= TIED
        scarce = int(held.sum()) < _ENOUGH
        # A row with no grade is undefined, or else it overflowed: worth a look only if little else is usable.
        unsettled = np.flatnonzero((grades != FALSE) & (grades != TRUE) & (scarce | ~np.isnan(grades)))
        suspects = np.flatnonzero(grades == FALSE)[:_SUSPECTS]
        # At round numbers a tie is often exact, which refutes a strict inequality.
        table = np.hstack([column for variable, column in rows.columns.items() if variable != WEIGHTS])
        ties = np.flatnonzero((grades == BLURRED) & ((4 * table % 1 == 0) & (abs(table) <= 4)).all(axis=1))
        doubtful = [
            *suspects,
            *ties[: 2 * _SPOT_CHECKS],
            *unsettled[: 2 * _ENOUGH if scarce else _SPOT_CHECKS],
        ]
        credible, unbuilt = False, 0
        for position, row in enumerate([*doubtful, *np.flatnonzero(held)[:_ENOUGH]]):
            # Past the doubtful rows, one that holds shows that rounding alone did not meet the hypotheses.
            if credible and position >= len(doubtful):
                break
            build = partial(rebuild, plan, rows, int(row))
            finding = self.examine(build, patient=scarce or position < len(suspects))
            if self.failure:
                self.examine(partial(build, digits=2))  # A shorter counterexample, if this is one too.
                return int(held.sum()) - int(held[row])
            if position < len(suspects) and (finding == _UNBUILT or finding.outcome == "fails"):
                self.doubt = "the claim seems to fail at a sample, but that cannot be confirmed exactly"
            held[row] = finding.outcome == "holds" or (held[row] and finding.outcome == "undecided")
            credible |= bool(held[row])
            unbuilt += finding == _UNBUILT
            if unbuilt == _MOST_UNBUILT:
                break
        return int(held.sum()) if credible else 0

    def examine(self, build: Callable[[int], Point], patient: bool = False) -> Finding:
        """Decide the claim at the point that `build` makes for a precision, and note it if it fails."""
        for bits in (_BITS, _MORE_BITS) if patient else (_BITS,):
            try:
                point = build(bits)
            except Undefined:
                return Finding("undefined")
            except Undecided:
                return _UNBUILT
            finding = judge(self.claim, self.given, point, Arithmetic(bits, assume_ties=True))
            if finding.outcome == "fails" and finding.rigorous:
                self.failure = f"{finding.detail} at {point}"
            if finding.outcome != "undecided":
                break
        return finding
