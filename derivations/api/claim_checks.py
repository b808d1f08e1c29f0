"""Hands a claim or a counterexample to `numeric`, in the nested tuples that it takes."""

from typing import Any

from derivations.kernel import Refutation
from derivations.terms import Problem, Term
from numeric import CrossCheck, check_claim, check_counterexample


def sample(problem: Problem) -> CrossCheck:
    """Whether the claim holds at sampled points, or on sampled distributions, that meet the hypotheses."""
    try:
        return check_claim(_nested(problem.claim), map(_nested, problem.given))
    except ValueError as error:
        return not_checked(f"the sampler does not cover this claim: {error}")


def confirm(refutation: Refutation) -> CrossCheck:
    """Whether the counterexample is one, by an evaluation that shares no code with the kernel's."""
    problem, model = refutation.problem, refutation.model
    values = {x.name: _nested(value) for x, value in model.values}
    atoms = [(p, {x.name: _nested(value) for x, value in atom}) for p, atom in model.atoms]
    try:
        return check_counterexample(_nested(problem.claim), map(_nested, problem.given), values, atoms)
    except ValueError as error:
        return not_checked(f"the second evaluator does not cover this claim: {error}")


def not_checked(why: str) -> CrossCheck:
    return CrossCheck(None, 0, "no check", why)


def _nested(term: Term) -> tuple[Any, ...]:
    return (term.op, *(() if term.data is None else (term.data,)), *map(_nested, term.args))
