"""The help that every peer gets: definitions substituted, and its counterexamples rounded and checked."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import TypeAlias

from derivations.kernel import Model, Refutation, RuleError
from derivations.terms import BINDERS, RANDOM_BINDERS, Problem, Term, conjuncts, lift, substitute

#: Takes "proved" or "refuted". A peer that has no verdict does not call it.
Report: TypeAlias = Callable[[str], None]


def can_be_stated(problem: Problem) -> bool:
    """No peer has expectations under an arbitrary distribution."""
    parts = (part for formula in (problem.claim, *problem.given) for part in formula.walk())
    return not any(part.op in ("rvar", "call", *BINDERS, *RANDOM_BINDERS) for part in parts)


def without_definitions(problem: Problem) -> Problem:
    """The problem with each hypothesis `name = expression` substituted away."""
    given = [part for hypothesis in problem.given for part in conjuncts(hypothesis)]
    for equation in (h for h in given if h.op == "eq"):
        for name, value in (equation.args, equation.args[::-1]):
            if name.op == "var" and name not in value.free and Term("integer", (name,)) not in given:
                rest = (substitute(h, {name: value}) for h in given if h is not equation)
                return without_definitions(Problem(substitute(problem.claim, {name: value}), tuple(rest)))
    return Problem(problem.claim, tuple(given))


def integers(problem: Problem) -> set[Term]:
    return {h.args[0] for h in problem.given if h.op == "integer" and h.args[0].op == "var"}


def refutes(problem: Problem, point: Mapping[Term, Fraction]) -> bool:
    """Whether the point, or a rounding of it, is a counterexample."""
    whole = integers(problem)
    for denominator in (10**40, 10**6, 1000, 10):
        values = (
            (x, lift(at.limit_denominator(1 if x in whole else denominator))) for x, at in point.items()
        )
        with suppress(RuleError):
            Refutation(problem, Model(tuple(values)))
            return True
    return False
