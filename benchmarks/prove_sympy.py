"""The adapter for SymPy, which has no one function for the job: it tries what a practised user would.

These are the assumption system, with each variable given its sign or mapped onto its range; `simplify`; and
in one variable `solveset` and `minimum`. Each attempt gets a share of the time, where there is SIGALRM.
"""

import signal
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sympy as sp
from sympy.calculus.util import minimum

from benchmarks.prove_peers import Report, can_be_stated, integers, without_definitions
from derivations.kernel import gap
from derivations.search.sympy_bridge import Expr, to_sympy
from derivations.terms import COMPARISONS, Problem, Term, conjuncts, negate, variables

_SHARE = 0.3
_QUESTIONS = {"lt": "is_positive", "le": "is_nonnegative", "eq": "is_zero", "ne": "is_nonzero"}
_QUICK = (lambda f: f, sp.expand, sp.factor)
_SLOW = (
    sp.simplify,
    lambda f: sp.simplify(sp.expand_log(f.rewrite(sp.exp), factor=True)),
    lambda f: sp.simplify(sp.logcombine(f)),
    lambda f: sp.simplify(f.rewrite(sp.Piecewise)),
)


class _Overrun(BaseException):
    """SymPy catches ordinary exceptions."""


def _interrupt(*_: object) -> None:
    raise _Overrun


def _within(seconds: float, attempt: Callable[[], Any]) -> Any:
    """The attempt's result, or None if it fails or overruns."""
    timed = hasattr(signal, "setitimer")
    try:
        try:
            if timed:
                signal.signal(signal.SIGALRM, _interrupt)
                signal.setitimer(signal.ITIMER_REAL, seconds)
            return attempt()
        finally:
            if timed:
                signal.setitimer(signal.ITIMER_REAL, 0)
    except (_Overrun, Exception):
        return None


def _evaluated(term: Term, symbols: dict[str, Expr] | None = None) -> Expr:
    return to_sympy(term, symbols).doit()


class _Session:
    def __init__(self, problem: Problem, seconds: float) -> None:
        self.seconds, whole = _SHARE * seconds, integers(problem)
        given = [h for h in problem.given if h.op != "integer"]
        #: Whether the ranges say all that the hypotheses do, so that a failure within them refutes.
        self.faithful = not whole and all(len(h.free) == 1 for h in given)
        self.ranges: dict[Term, Expr] = {}
        self.signed: dict[str, Expr] = {}
        self.mapped: dict[str, Expr] = {}
        for x in variables(problem.claim, *given):
            sets = [
                _within(self.seconds / 2, lambda h=h: _evaluated(h).as_set()) for h in given if h.free == {x}
            ]
            self.faithful &= all(found is not None for found in sets)
            self.ranges[x] = sp.Intersection(sp.Reals, *(found for found in sets if found is not None))
            self.signed[x.name] = self.mapped[x.name] = sp.Symbol(x.name, real=True)
            _within(self.seconds / 2, partial(self._describe, x, x in whole))

    def _describe(self, x: Term, whole: bool) -> None:
        span = self.ranges[x]
        low, high = span.inf, span.sup
        facts = {"nonnegative": low >= 0, "nonpositive": high <= 0, "nonzero": ~span.contains(0)}
        known = {fact: True for fact, holds in facts.items() if holds is sp.true}
        symbol = sp.Symbol(x.name, real=True, integer=whole or None, **known)
        self.signed[x.name] = self.mapped[x.name] = symbol
        if (start := low if low.is_finite else high).is_finite:
            t = sp.Symbol(x.name, **{"positive" if span.contains(start) is sp.false else "nonnegative": True})
            if low.is_finite and high.is_finite and span.contains(high) is sp.false:
                self.mapped[x.name] = low + (high - low) * t / (1 + t)
            else:
                self.mapped[x.name] = low + t if low.is_finite else high - t

    def truth(self, formula: Term) -> bool | None:
        if formula.op == "or":
            return True if any(map(self.truth, formula.args)) else None
        if formula.op not in COMPARISONS:
            return None
        answers = (_within(self.seconds, attempt) for attempt in self._attempts(formula))
        return next((bool(answer) for answer in answers if answer is not None), None)

    def _attempts(self, formula: Term) -> Iterator[Callable[[], bool | None]]:
        relation, f = gap(formula)

        def by_sign(symbols: dict[str, Expr], rewrites: tuple[Callable[[Expr], Expr], ...]) -> bool | None:
            answers = (getattr(way(_evaluated(f, symbols)), _QUESTIONS[relation]) for way in rewrites)
            return next((answer for answer in answers if answer is not None), None)

        yield partial(by_sign, self.signed, _QUICK)
        yield partial(by_sign, self.mapped, _QUICK)
        if relation != "eq" and len(self.ranges) == 1:
            yield partial(self._by_solveset, formula)
            yield partial(self._by_minimum, relation, f)
        yield partial(by_sign, self.signed, _SLOW)
        yield partial(by_sign, self.mapped, _SLOW)
        if relation == "eq" and self.faithful and all(span == sp.Reals for span in self.ranges.values()):
            yield lambda: _evaluated(f).equals(0)

    def _by_solveset(self, formula: Term) -> bool | None:
        ((x, span),) = self.ranges.items()
        failures = sp.solveset(_evaluated(negate(formula)), to_sympy(x), span)
        if failures.has(sp.ConditionSet) or failures.is_empty is None:
            return None
        return True if failures.is_empty else False if self.faithful else None

    def _by_minimum(self, relation: str, f: Term) -> bool | None:
        ((x, span),) = self.ranges.items()
        least = minimum(_evaluated(f), to_sympy(x), span)
        if least.is_extended_positive or (relation == "le" and least.is_zero):
            return True
        return False if self.faithful and relation != "ne" and least.is_extended_negative else None


def decide(report: Report, problem: Problem, seconds: float) -> None:
    if not can_be_stated(problem):
        return
    problem = without_definitions(problem)
    session, proved = _Session(problem, seconds), True
    for part in conjuncts(problem.claim):
        truth = session.truth(part)
        if truth is False:
            return report("refuted")
        proved = proved and bool(truth)
    if proved:
        report("proved")


# SymPy imports much of itself on first use, which is start-up and not a claim's time.
_x = sp.Symbol("x", real=True)
sp.solveset(sp.simplify(sp.cosh(_x) ** 2 - sp.sinh(_x) ** 2) * _x**2 < 2, _x, sp.Reals)
