"""Checking a claim on sampled instances that meet its hypotheses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from itertools import cycle

import numpy as np
from numpy.random import Generator

from numeric.claims.depth import unless_too_deep
from numeric.instances.instance import Instance
from numeric.instances.plan import Plan
from numeric.instances.scalars import draw_scalars
from numeric.instances.solver import redraw, solve, sweep
from numeric.instances.statement import Rule, Statement, statements, with_finite_ranges
from numeric.meanings.evaluator import APPROXIMATED, Budget, Evaluator
from numeric.meanings.nodes import BINDERS, Expr, Node, Reader
from numeric.meanings.ranges import range_of
from numeric.meanings.residuals import negation
from numeric.meanings.values import SPOTTED, TIED, TRUE, OutOfReach
from numeric.outcome import CrossCheck
from numeric.settings import DEFAULT_SAMPLES, require_sampling

METHOD = "sampled instances that meet the hypotheses, evaluated in floats from the meanings"
#: An instance counts as this many samples, and a sample pays for this many steps of work.
_COST, _STEPS = 400, 0.6
#: With fewer usable instances than this, the search may work that many times as hard.
_ENOUGH, _HARDER = 3, 12
_STEPS_EACH = 40_000
_COSTLY = frozenset({"gaussian", "gaussian_vector", "uniform", "integral", "oriented", "series"})
_INEXACT = APPROXIMATED | _COSTLY | {"argmin"}


class Finding(Enum):
    HOLDS = auto()
    #: The hypotheses are not met, or the claim is undefined or says nothing.
    UNUSABLE = auto()
    #: The claim fails, but by too little or by too weak a search to mean much in one instance.
    UNCLEAR = auto()
    #: The claim clearly fails, but a hypothesis was only spot-checked or a value was only searched for.
    SUSPECT = auto()
    FAILS = auto()


_FAILURES = (Finding.SUSPECT, Finding.FAILS)


@unless_too_deep
def check_statement(
    claim: Expr, given: Iterable[Expr] = (), *, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check the claim on small instances that meet the hypotheses, one for every 400 `samples`.

    It disagrees only where the claim fails by a wide margin, every hypothesis was checked in full or holds by
    construction, and a more careful evaluation finds the same.
    """
    require_sampling(samples, seed)
    (read, *hypotheses), checks = map(Reader().read, with_finite_ranges([claim, *given])), []
    with np.errstate(all="ignore"):
        for statement in statements(read, hypotheses):
            checks.append(_Search(statement, np.random.default_rng(seed)).run(samples))
            if checks[-1].agrees is False:
                return checks[-1]
    return CrossCheck.combine(checks)


def grade_of(ev: Evaluator, formula: Node) -> float:
    return float(np.min(ev.value(formula, {})))


class _Search:
    def __init__(self, statement: Statement, rng: Generator) -> None:
        self.rng, self.plan = rng, Plan(statement)
        self.loose = [rule.formula for rule in self.plan.rules if rule not in self.plan.built]
        ranges = (node for node in statement.claim.walk() if node.op in BINDERS and node.op != "exists")
        #: The ranges that are empty in some instances, where the claim then goes untested.
        self.ranges = {node for node in ranges if node.args[1].free - {node.args[0].name}}
        self.obstacle = ""
        # An approximation can be fooled by one odd instance, so then it takes several to disagree.
        self._witnesses = _ENOUGH if self.plan.names and self.plan.ops & _INEXACT else 1
        # The solver cannot steer by a probability, so a claim about one is tried at many thresholds.
        self._sweeps = "P" in statement.claim.ops and not self.plan.ops & _COSTLY

    def run(self, samples: int) -> CrossCheck:
        wanted, effort = max(_ENOUGH, samples // _COST), max(samples, DEFAULT_SAMPLES // 4) * _STEPS
        found: Counter[Finding] = Counter()
        spent, suspicion = 0.0, ""
        try:
            first = Instance(self.rng, self.plan, {}, Budget(_STEPS_EACH))
            rows = draw_scalars(self.rng, self.plan, Evaluator(first))
        except OutOfReach as reason:
            return CrossCheck(None, 0, METHOD, str(reason))
        for row in cycle(rows):
            instance = Instance(self.rng, self.plan, row, Budget(_STEPS_EACH))
            found[finding := self.examine(instance, hostile=found.total() % 4 == 3)] += 1
            spent, held = spent + instance.budget.spent + 20, found[Finding.HOLDS]
            if found[Finding.FAILS] == self._witnesses:
                return CrossCheck(
                    False, held + self._witnesses, METHOD, f"the claim is false {self.place(instance)}"
                )
            if finding in _FAILURES:
                suspicion = f"the claim seems to fail {self.place(instance)}, but that cannot be confirmed"
            settled = held >= _ENOUGH and not suspicion and 4 * found[Finding.UNCLEAR] <= held
            hopeless = found[Finding.SUSPECT] >= 2 * self._witnesses + 1 or not self.plan.names
            if hopeless or (settled and held >= wanted) or spent > effort * (1 if settled else _HARDER):
                break
        if (failures := sum(found[kind] for kind in _FAILURES)) < self._witnesses and 20 * failures < held:
            suspicion = ""
        if suspicion or not held or 3 * found[Finding.UNCLEAR] > held:
            nothing = "found no instance that meets the hypotheses and at which the claim can be evaluated"
            unclear = "the claim is too close to call" if found[Finding.UNCLEAR] else ""
            return CrossCheck(None, held, METHOD, suspicion or unclear or nothing + self.obstacle)
        return CrossCheck(True, held, METHOD)

    def examine(self, instance: Instance, *, hostile: bool) -> Finding:
        """Bring the instance onto the hypotheses and evaluate the claim. A hostile one aims to break it."""
        try:
            if hostile and self.plan.claim.op in ("le", "lt", "ge", "gt", "psd"):
                solve(instance, [*self.loose, negation(self.plan.claim)], 0)
            if (ev := self._meet_hypotheses(instance)) is None:
                return Finding.UNUSABLE
            grade = self._grade_claim(instance, ev)
            if (
                grade > 0
                and self._sweeps
                and sweep(instance, ev)
                and (found := self._look_again(instance, -TRUE)) in _FAILURES
            ):
                return found
            if grade > 0:
                tested = all(ev.inhabited.get(binder, True) for binder in self.ranges)
                return Finding.HOLDS if tested else Finding.UNUSABLE
            if grade == -SPOTTED and self.plan.claim.op == "exists":
                return Finding.UNCLEAR
            return self._look_again(instance, grade) if grade < 0 else Finding.UNUSABLE
        except (OutOfReach, np.linalg.LinAlgError) as reason:
            self.obstacle = f" ({reason})"
            return Finding.UNUSABLE

    def _meet_hypotheses(self, instance: Instance) -> Evaluator | None:
        """An evaluator that has found every hypothesis true, at other points than the solver aimed at."""
        solved: list[Rule] = []
        for salt in range(5):
            ev = Evaluator(instance, salt=salt)
            broken = next((rule for rule in self.plan.rules if not grade_of(ev, rule.formula) > 0), None)
            if broken is None:
                return ev
            if broken in self.plan.built or solved.count(broken) > bool(broken.formula.nesting):
                break
            if not redraw(instance, broken.formula):
                solve(instance, self.loose, salt)
                solved.append(broken)
        return None

    def _grade_claim(self, instance: Instance, ev: Evaluator) -> float:
        """Where probes find no witness of an `exists`, the solver looks for one."""
        claim = self.plan.claim
        if (grade := grade_of(ev, claim)) != -SPOTTED or claim.op != "exists":
            return grade
        parts: list[Node] = []
        witnesses = set()
        while claim.op == "exists" and not range_of(claim).whole:
            witnesses.add(claim.args[0].name)
            parts, claim = [*parts, claim.args[1]], claim.args[2]
        blocks, formula = instance.parameters.blocks, Node("and", *parts, claim)
        for _ in range(4):
            for name in witnesses:
                blocks.pop((name, ()), None)
            solve(instance, [formula], 0, lambda b: any(blocks.get((name, ())) is b for name in witnesses))
            if grade_of(Evaluator(instance, salt=1), formula) > 0:
                return SPOTTED
        return grade

    def _look_again(self, instance: Instance, first: float) -> Finding:
        """What an apparent failure comes to, at many more points and with rounding errors measured."""
        instance.budget.limit += 10 * _STEPS_EACH
        sure = True
        for salt in (5, 6):
            ev = Evaluator(instance, careful=True, salt=salt)
            for rule in self.plan.rules:
                if not (grade := grade_of(ev, rule.formula)) > 0:
                    return Finding.UNUSABLE
                sure &= grade >= TIED or rule in self.plan.built
            if not (grade := grade_of(ev, self.plan.claim)) < 0:
                return Finding.HOLDS if grade > 0 and first > -TRUE else Finding.UNUSABLE
            if max(grade, first) > -TRUE or "tie" in ev.doubts:
                # An instance that is solved for or spot-checked may just miss a hypothesis, and so the claim.
                exact = sure and not instance.parameters.columns
                return Finding.UNCLEAR if exact or grade == -SPOTTED else Finding.UNUSABLE
            for formula in (self.plan.claim, *self.loose):
                ev.note_scales(formula)
            sure &= not ev.doubts
        if sure:
            return Finding.FAILS
        worst_cases = (rule.at_its_worst() for rule in self.plan.rules if rule not in self.plan.built)
        broken = any(grade_of(Evaluator(instance), formula) < 0 for formula in worst_cases if formula)
        return Finding.UNUSABLE if broken else Finding.SUSPECT

    def place(self, instance: Instance) -> str:
        """The values of the variables and of the first members of families."""
        shown = [
            f"{name.partition('#')[0].partition('(')[0]}{[*places] or ''} = {_short(block.values)}"
            for key, block in instance.parameters.blocks.items()
            if isinstance(key, tuple) and isinstance(key[0], str)
            for name, places in [key]
        ]
        more = " and so on" if len(shown) > 12 or self.plan.functions or self.plan.random else ""
        return f"at {', '.join(shown[:12])}{more}" if shown else "in an instance"


def _short(values: np.ndarray) -> str:
    numbers = ", ".join(f"{x:.6g}" for x in values.flat[:9]) + (", ..." if values.size > 9 else "")
    return numbers if values.size == 1 else f"({numbers})"
