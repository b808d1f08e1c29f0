"""Hands a claim or a counterexample to `numeric`, in the nested tuples that it takes."""

from dataclasses import replace
from itertools import islice
from typing import Any

from derivations.kernel import Model, Refutation
from derivations.search.refute.unfolding import Unsupported
from derivations.search.structures import finite
from derivations.terms import Problem, Term
from derivations.terms.binders import is_indexed, limits
from numeric import CrossCheck
from numeric.claims.counterexample import check_counterexample
from numeric.claims.sampled import check_claim
from numeric.settings import DEFAULT_SAMPLES

#: How many finite cases of a general claim are sampled, and how many samples one draw of each counts as.
_SETTINGS, _COST = 8, 160


def sample(problem: Problem, *, samples: int = DEFAULT_SAMPLES, seed: int = 0) -> CrossCheck:
    """Whether the claim holds at sampled points, or on sampled distributions, that meet the hypotheses."""
    if not finite.needs_writing_out(problem):
        return _sample(problem, 300, seed)
    settings = (setting for setting in finite.settings(problem) if not setting.is_vacuous)
    checks = [_sample(setting.written, 1 + samples // _COST, seed) for setting in islice(settings, _SETTINGS)]
    if not (usable := [check for check in checks if check.agrees is not None]):
        return not_checked("no case with short sums, small sets and particular functions could be sampled")
    return _written_out(CrossCheck.combine(usable))


def _written_out(check: CrossCheck) -> CrossCheck:
    return replace(check, method=f"{check.method}, with sums, sets, vectors and functions written out")


def _sample(problem: Problem, samples: int, seed: int) -> CrossCheck:
    try:
        return check_claim(_nested(problem.claim), map(_nested, problem.given), samples=samples, seed=seed)
    except ValueError as error:
        return not_checked(f"the sampler does not cover this claim: {error}")


def confirm(refutation: Refutation) -> CrossCheck:
    """Whether the counterexample is one, by an evaluation that shares no code with the kernel's."""
    if not finite.needs_writing_out(refutation.problem):
        return _confirm(refutation.problem, refutation.model)
    try:
        return _written_out(_confirm(*finite.at_counterexample(refutation)))
    except Unsupported:
        return not_checked("the claim cannot be written out at this counterexample")


def _confirm(problem: Problem, model: Model) -> CrossCheck:
    values = {x.name: _nested(value) for x, value in model.values}
    atoms = [(p, {x.name: _nested(value) for x, value in atom}) for p, atom in model.atoms]
    try:
        return check_counterexample(_nested(problem.claim), map(_nested, problem.given), values, atoms)
    except ValueError as error:
        return not_checked(f"the second evaluator does not cover this claim: {error}")


def not_checked(why: str) -> CrossCheck:
    return CrossCheck(None, 0, "no check", why)


def _nested(term: Term) -> tuple[Any, ...]:
    if term.op in ("sum", "prod") and is_indexed(term):
        return (term.op, *map(_nested, (term.args[0], *limits(term), term.args[2])))
    return (term.op, *(() if term.data is None else (term.data,)), *map(_nested, term.args))
