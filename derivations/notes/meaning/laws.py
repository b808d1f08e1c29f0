"""Expectations worked out from named distributions, and from independence."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product as tuples
from math import factorial
from typing import NamedTuple

from derivations.kernel.algebra import algebra
from derivations.notes.meaning.slopes import slope
from derivations.notes.meaning.values import Unsupported, add, both, folded, times
from derivations.terms import MOMENTS, ZERO, Term, apply, exp, integrand, lift, variables

MAX_DEGREE, MAX_OUTCOMES = 8, 64


class Law(NamedTuple):
    """Pairs of a probability and a value ("finite"), a mean and a variance ("gaussian"), or two ends."""

    kind: str
    parameters: tuple[Term, ...]

    @property
    def outcomes(self) -> list[tuple[Term, Term]]:
        if self.kind != "finite":
            raise Unsupported("a condition on a continuous distribution")
        return list(zip(self.parameters[::2], self.parameters[1::2], strict=True))


def _mean(body: Term, x: Term, law: Law) -> Term:
    if law.kind == "finite":
        return add(times(p, folded(body, {x: value})) for p, value in law.outcomes)
    a, b = law.parameters
    if law.kind == "gaussian" and body.op == "exp" and x not in (rate := slope(body.args[0], x)[0]).free:
        return exp(folded(body.args[0], {x: a}) + rate**2 * b / 2)
    # Taylor's formula about the mean is exact for a polynomial, and the odd moments vanish.
    centre, parts = a if law.kind == "gaussian" else (a + b) / 2, []
    for order in range(MAX_DEGREE + 1):
        if order % 2 == 0:
            k = order // 2
            gaussian = times(lift(Fraction(1, 2**k * factorial(k))), *[b] * k)
            uniform = times(lift(Fraction(1, factorial(order + 1))), *[(b - a) / 2] * order)
            parts.append(times(gaussian if law.kind == "gaussian" else uniform, folded(body, {x: centre})))
        body, kinks = slope(body, x)
        if kinks:
            break
        body = algebra(()).simplify(body)
        if body is ZERO:
            return add(parts)
    raise Unsupported("an expectation under a continuous distribution")


def worked_out(term: Term, laws: Mapping[Term, Law], *, independent: bool) -> Term:
    """Work out each expectation whose random variables all have laws, and are independent or alone."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            if part.op in MOMENTS and all(v in laws for v in part.args[0].free if v.op == "rvar"):
                body = visit(integrand(part))
                randoms = [v for v in variables(body) if v.op == "rvar"]
                if 2 ** len(randoms) > MAX_OUTCOMES:
                    raise Unsupported("too large to write out")
                if independent or len(randoms) <= 1:
                    for x in randoms:
                        body = _mean(body, x, laws[x])
                    done[part] = body
                    return body
            done[part] = part.rebuild(*map(visit, part.args))
        return done[part]

    return visit(term)


def at_every_outcome(formula: Term, laws: Mapping[Term, Law]) -> Term:
    randoms = [v for v in variables(formula) if v.op == "rvar"]
    choices = tuples(*([value for _, value in laws[x].outcomes] for x in randoms))
    return both(folded(formula, dict(zip(randoms, values, strict=True))) for values in choices)


def two_points(p: Term, a: Term, b: Term) -> tuple[Law, Term]:
    """A law with two outcomes, and the condition that makes it one."""
    return Law("finite", (p, a, 1 - p, b)), apply("and", p > 0, p < 1)
