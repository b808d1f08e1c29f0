"""Confirming a given counterexample at high precision."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Rational
from typing import TypeAlias

from numeric.claims.depth import unless_too_deep
from numeric.claims.exact import Evaluator, Finding, Point, judge
from numeric.claims.expressions import Expr, dependencies, read_problem, validate
from numeric.claims.reals import Arithmetic, Undecided, Undefined
from numeric.outcome import CrossCheck

Values: TypeAlias = Mapping[str, Expr | Fraction | int]

_PRECISIONS = (1_024, 8_192, 32_768)


@unless_too_deep
def check_counterexample(
    claim: Expr,
    given: Iterable[Expr] = (),
    values: Values | None = None,
    atoms: Iterable[tuple[Fraction | int, Values]] = (),
) -> CrossCheck:
    """Check that the hypotheses hold and the claim fails at `values`, with the random variables on `atoms`.

    Each atom is a rational probability with the random variables' values. Two sides that agree to hundreds of
    digits count as equal; that can confirm a counterexample, and never rejects one.
    """
    given = tuple(given)
    _, variables = read_problem(claim, given)
    weights, table = _read_atoms(atoms)
    columns = {
        v: [_constant(v, row) for row in (table if v[0] == "rvar" else [values or {}])] for v in variables
    }
    for bits in _PRECISIONS:
        finding, place = _examine(claim, given, weights, columns, Arithmetic(bits, assume_ties=True))
        if finding.outcome == "fails" or finding.rigorous:
            break
    method = f"the counterexample evaluated afresh, in fractions and {bits}-bit intervals"
    if finding.outcome == "fails":
        caveat = "" if finding.rigorous else f", counting values within 2^-{bits // 4} as equal"
        return CrossCheck(True, 1, method, f"{finding.detail} at {place}{caveat}")
    if finding.rigorous:
        return CrossCheck(False, 1, method, f"{finding.detail} at {place}")
    reason = finding.detail if finding.outcome == "undecided" else "two sides are too close to tell apart"
    return CrossCheck(None, 0, method, f"{reason} at {place}")


def _examine(
    claim: Expr,
    given: tuple[Expr, ...],
    weights: list[Fraction],
    columns: Mapping[Expr, list[Expr]],
    arithmetic: Arithmetic,
) -> tuple[Finding, str]:
    point = Point(list(weights))
    evaluator = Evaluator(point, arithmetic)
    for variable, column in columns.items():
        try:
            point.values[variable] = [evaluator.value(value) for value in column]
        except Undefined:
            return Finding("undefined", not arithmetic.assumed_tie, "a value is undefined"), variable[1]
        except Undecided:
            return Finding("undecided", False, "a value cannot be computed"), variable[1]
    return judge(claim, given, point, arithmetic), str(point)


def _read_atoms(atoms: Iterable[tuple[Fraction | int, Values]]) -> tuple[list[Fraction], list[Values]]:
    """The atoms that have any weight. No atoms at all stand for one that gives no values."""
    pairs = list(atoms) or [(1, {})]
    weights = [weight for weight, _ in pairs]
    if not all(isinstance(weight, Rational) and weight >= 0 for weight in weights) or sum(weights) != 1:
        listed = ", ".join(map(str, weights))
        raise ValueError(f"the probabilities {listed} must be non-negative fractions that add up to 1")
    return [Fraction(weight) for weight in weights if weight], [row for weight, row in pairs if weight]


def _constant(variable: Expr, values: Values) -> Expr:
    tag, name = variable
    if name not in values:
        raise ValueError(
            f"{'an atom' if tag == 'rvar' else 'the counterexample'} gives no value for {name!r}"
        )
    value = values[name]
    expr = ("num", value) if isinstance(value, Fraction | int) else value
    validate(expr, "number")
    if dependencies(expr):
        raise ValueError(f"the value of {name!r} must be a constant, not {expr!r}")
    return expr
