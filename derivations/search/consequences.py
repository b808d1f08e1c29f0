"""Consequences of a condition for being defined, in a form that arithmetic can take."""

from collections.abc import Iterator
from typing import TypeAlias

from derivations.kernel.bounds import bounds
from derivations.kernel.intervals import constant_truth
from derivations.terms import (
    COMPARISONS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    conjuncts,
    fresh,
    implies,
    negate,
    substitute,
    variables,
)
from derivations.terms.binders import body_at, index_limits, range_at

Formulas: TypeAlias = tuple[Term, ...]


def instances(formula: Term) -> list[Term]:
    """A `forall` at the ends of its range and at a few simple values. Any other formula as it is."""
    if formula.op != "forall":
        return [formula]
    bound, where, body = formula.args
    if bound not in where.free | body.free:
        return [implies(where, part) for part in instances(body)]
    limits = index_limits(bound, where)
    values = (*limits, limits[0] + 1) if limits else (*ends(formula), -ONE)
    return [
        implies(range_at(formula, value), part)
        for value in dict.fromkeys((*values, ZERO, ONE))
        for part in instances(body_at(formula, value))
    ]


def ends(binder: Term) -> list[Term]:
    return [end.value for end in bounds(conjuncts(binder.args[1]), binder.args[0])]


def without_constants(formula: Term) -> Term:
    """The same formula, without the parts of its `and`s and `or`s that are decided on their face."""
    if formula.op not in ("and", "or"):
        truth = None if formula.free or formula.op not in COMPARISONS else constant_truth(formula)
        return formula if truth is None else TRUE if truth else FALSE
    parts = [without_constants(part) for part in formula.args]
    decisive, join = (FALSE, all_of) if formula.op == "and" else (TRUE, any_of)
    return decisive if decisive in parts else join(parts)


def at_one_outcome(known: Formulas, condition: Term) -> tuple[Formulas, Term, dict[Term, Term]]:
    """Hypotheses and a condition that holds almost surely, with a constant for each random variable.

    The last part says which random variable each constant stands for. Any other condition is left as it is.
    """
    if condition.op != "surely":
        return known, condition, {}
    bodies = [h.args[0] for h in (*known, condition) if h.op == "surely"]
    values: dict[Term, Term] = {}
    for v in variables(*bodies):
        if v.op == "rvar":
            values[v] = fresh(v.name, *known, condition, *values.values())
    *outcome, local = (substitute(body, values) for body in bodies)
    plain = [h for h in known if not any(part.op == "rvar" for part in h.walk())]
    return (*plain, *conjuncts(all_of(outcome))), local, {new: old for old, new in values.items()}


def innermost_last(known: Formulas, condition: Term, *, guards: bool) -> Iterator[tuple[Formulas, Term]]:
    """The condition, then what it asks within each range or under each guard, with those as formulas."""
    within: Formulas = ()
    while True:
        yield within, condition
        if condition.op == "forall":
            bound = condition.args[0]
            taken = any(bound in formula.free for formula in (*known, *within))
            value = fresh(bound.name, condition, *known, *within) if taken else bound
            where, condition = range_at(condition, value), body_at(condition, value)
        elif guards and condition.op == "or" and len(condition.args) == 2:
            where, condition = negate(condition.args[0]), condition.args[1]
        else:
            return
        within = (*within, *conjuncts(where))
