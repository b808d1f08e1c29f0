"""Checking a claim on one distribution, with a confidence interval for each E, P and Var."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple, SupportsFloat

import numpy as np
from numpy.random import Generator

from numeric.claims.depth import unless_too_deep
from numeric.claims.expressions import COMPARISONS, MOMENTS, Expr, is_random, read_problem, walk
from numeric.claims.joint import Joint, copy_of
from numeric.claims.ranges import SHAPED, Range, enclose
from numeric.concentration import FALSE_ALARM
from numeric.functions import Floats, Mask
from numeric.means import PILOT, SAMPLES, Estimate, estimate, repeat, show
from numeric.outcome import CrossCheck
from numeric.settings import chunks, require_sampling

_UNBOUNDED = (
    "a quantity is unbounded or heavy-tailed, so rare values could change its mean by any amount; "
    "if a variable is bounded, say so in a hypothesis"
)


@unless_too_deep
def check_claim_on(
    distribution: object,
    claim: Expr,
    given: Iterable[Expr] = (),
    *,
    constants: Mapping[str, SupportsFloat] | None = None,
    samples: int = SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check a claim whose random variables have this distribution, and whose other variables these values.

    A distribution is the name of a built-in family, a `scipy.stats` distribution or a `sampler(rng, size)`;
    or a mapping from names such as "X" and "Y,Z" to those, which are then independent.
    """
    require_sampling(samples, seed)
    hypotheses, variables = read_problem(claim, given, SHAPED)
    names = [name for tag, name in variables if tag == "rvar"]
    if not names:
        raise ValueError("the claim has no random variable, so there is nothing to draw")
    joint = Joint(distribution, names, seed)
    values = _read_constants({} if constants is None else constants, variables)
    moments = {node for node in walk(("and", claim, *hypotheses)) if node[0] in MOMENTS}
    run = _Run(joint, values, np.random.default_rng([seed, 1]), samples, FALSE_ALARM / max(1, len(moments)))
    with np.errstate(all="ignore"):
        agrees, detail = run.check(claim, hypotheses)
    detail = f"{detail}; {repeat(samples, seed)}" if agrees is False else detail
    return CrossCheck(agrees, run.drawn, f"draws from {joint.name}", detail)


def _read_constants(constants: Mapping[str, SupportsFloat], variables: list[Expr]) -> dict[Expr, Range]:
    values: dict[Expr, Range] = {}
    for variable in variables:
        if variable[0] == "var":
            if (name := variable[1]) not in constants:
                raise ValueError(f"{name} has neither a distribution nor a value in `constants`")
            try:
                value = np.float64(float(constants[name]))
            except (TypeError, ValueError, OverflowError):
                value = np.float64(np.nan)
            if not np.isfinite(value):
                raise ValueError(f"the constant {name} must be a finite number, not {constants[name]!r}")
            values[variable] = value, value
    return values


class _Reading(NamedTuple):
    """What the draws say of a condition. It is `tied` if it holds to within a small noise."""

    outcome: Literal["holds", "tied", "fails", "open"]
    detail: str


class _Undefined(Exception):
    pass


class _Run:
    def __init__(self, joint: Joint, known: dict[Expr, Range], rng: Generator, samples: int, risk: float):
        self.joint, self.known, self.rng, self.samples, self.risk = joint, known, rng, samples, risk
        self.estimates: dict[Expr, Estimate] = {}
        self.drawn = 0

    def check(self, claim: Expr, hypotheses: Iterable[Expr]) -> tuple[bool | None, str]:
        doubt = ""
        # Those without a moment come first: they may bound the variables.
        for hypothesis in sorted(hypotheses, key=lambda h: bool(_moments(h))):
            outcome, detail = self.read(hypothesis)
            if outcome != "fails" and (far := self.far_failure(hypothesis)):
                outcome, detail = "fails", far
            if outcome == "fails":
                return None, f"a hypothesis does not hold for this distribution: {detail}"
            if outcome == "open":
                return None, f"the draws cannot tell whether a hypothesis holds: {detail}"
            doubt = doubt or (detail if outcome == "tied" else "")
            self.joint.confine(hypothesis, self.known)
        outcome, detail = self.read(claim)
        if outcome == "fails" and doubt:
            return None, (
                f"the claim fails ({detail}), but so may a hypothesis, by less than the noise ({doubt}); "
                "leave that hypothesis out if you know that it holds"
            )
        return {"fails": False, "open": None}.get(outcome, True), detail

    def read(self, condition: Expr) -> _Reading:
        try:
            for moment in reversed(_moments(condition)):  # The inner ones first.
                if moment not in self.estimates:
                    found = self.estimates[moment] = self.measure(moment)
                    self.known[moment] = np.float64(found.low), np.float64(found.high)
            return self.at_draws(condition) if is_random(condition) else self.compare(condition)
        except _Undefined as error:
            return _Reading("open", f"it is undefined at the draw {error}")

    def measure(self, moment: Expr) -> Estimate:
        """Each moment has its own draws, so that an inner one is a constant to the outer."""
        op, integrand = moment
        if op == "Var":  # Half the mean squared difference between two independent draws.
            difference = ("add", integrand, ("neg", copy_of(integrand)))
            integrand = ("div", ("pow", difference, ("num", Fraction(2))), ("num", Fraction(2)))
        pilot, floors = self.values(integrand, PILOT)[1], self.joint.floors(integrand, self.known)
        draws = (self.values(integrand, size)[1] for size in chunks(self.samples))
        found = estimate(pilot, draws, floors, self.samples, self.risk)
        self.drawn += self.samples
        return found

    def values(self, expr: Expr, size: int) -> tuple[dict[Expr, Range], tuple[Floats, Floats]]:
        point = self.joint.draw(expr, self.rng, size)
        low, high = (np.broadcast_to(end, size) for end in enclose(expr, self.known | point))
        if (undefined := np.isnan(low) | np.isnan(high)).any():
            raise _Undefined(_where(point, undefined))
        return point, (low, high)

    def at_draws(self, condition: Expr) -> _Reading:
        """A condition that is meant almost surely."""
        blurred = False
        for size in chunks(self.samples):
            point, (sure, possible) = self.values(condition, size)
            self.drawn += size
            if (possible == 0).any():
                return _Reading("fails", f"it is false at the draw {_where(point, possible == 0)}")
            if (sure == 0).any():
                blurred |= bool(_moments(condition)) or not _is_rounding(
                    condition, self.known | point, sure == 0
                )
        if blurred:
            return _Reading("open", "at some draws the two sides are too close, or too large, to compare")
        rare = -math.log(FALSE_ALARM) / self.samples
        if rare > 0.1:
            return _Reading("open", "there are too few samples")
        return _Reading("holds", f"it holds at every draw, which would miss a failure rarer than {rare:.1g}")

    def far_failure(self, hypothesis: Expr) -> str:
        point = self.joint.far_points(hypothesis)
        if not point or _moments(hypothesis):
            return ""
        false = enclose(hypothesis, self.known | point)[1] == 0
        return f"it is false at {_where(point, false)}" if false.any() else ""

    def compare(self, condition: Expr) -> _Reading:
        sure, possible = enclose(condition, self.known)
        if np.isnan(sure):
            return _Reading("open", "it is undefined")
        if condition[0] in ("and", "or"):
            parts = [self.compare(part) for part in condition[1:]]
            order = ["fails", "open", "tied", "holds"][:: 1 if condition[0] == "and" else -1]
            number, part = min(enumerate(parts, 1), key=lambda entry: order.index(entry[1].outcome))
            return _Reading(part.outcome, f"in comparison {number}, {part.detail}")
        sides = [tuple(map(float, enclose(side, self.known))) for side in condition[1:]]
        detail = "it is false" if possible == 0 else "it is true" if sure == 1 else "it may be true or false"
        if condition[0] in COMPARISONS:
            detail = f"the left side is {show(*sides[0])}, and the right side is {show(*sides[1])}"
        if sure == possible:
            return _Reading("holds" if sure else "fails", detail)
        estimates = [self.estimates[moment] for moment in _moments(condition)]
        if any(math.isinf(found.high - found.low) for found in estimates):
            return _Reading("open", f"{detail}: {_UNBOUNDED}")
        if condition[0] in ("le", "ge", "eq") and all(found.resolved for found in estimates):
            width = sum(high - low for low, high in sides)
            size = sum(abs(low) + abs(high) for low, high in sides) + sum(e.size for e in estimates)
            if width <= size / 4 + 1e-12:
                return _Reading("tied" if estimates else "holds", detail)
        return _Reading("open", f"{detail}: these samples are too few to tell")


def _is_rounding(condition: Expr, known: Mapping[Expr, Range], where: Mask) -> bool:
    """Whether the condition holds at these draws once sides that share nine digits count as equal."""

    def holds(part: Expr) -> Mask:
        sure = np.asarray(enclose(part, known)[0] == 1)
        if part[0] in ("and", "or"):
            merge = np.logical_and if part[0] == "and" else np.logical_or
            return np.asarray(merge.reduce(np.broadcast_arrays(*map(holds, part[1:]))))
        if part[0] not in ("le", "ge", "eq"):
            return sure
        (a, b), (c, d) = (enclose(side, known) for side in part[1:])
        return np.asarray(sure | (np.maximum(d - a, b - c) < 1e-9 * (1 + np.minimum(abs(a), abs(c)))))

    return bool(np.broadcast_to(holds(condition), where.shape)[where].all())


def _moments(expr: Expr) -> list[Expr]:
    return [node for node in walk(expr) if node[0] in MOMENTS]


def _where(point: Mapping[Expr, Range], mask: Mask) -> str:
    row = int(np.argmax(mask))
    return ", ".join(f"{x[1]} = {ends[0][row]:.6g}" for x, ends in point.items()) or "of any value"
