"""Where a refuted claim about all values fails, so that a reader can check it by hand."""

from dataclasses import replace

from derivations.kernel import Refutation
from derivations.search.decide import counterexample
from derivations.terms import Problem, Term, conjuncts, fresh
from derivations.terms.binders import body_at, bound_shape, restriction_at
from derivations.terms.build import apply


def failing_instance(refutation: Refutation) -> Refutation:
    """A refutation that has values for the claim's outer `forall`s too; failing that, the one given."""
    problem = opened = refutation.problem
    while opened.claim.op == "forall":
        opened = _opened(opened)
    if opened is problem:
        return refutation
    return counterexample(opened, thorough=False) or counterexample(opened, thorough=True) or refutation


def _opened(problem: Problem) -> Problem:
    binder = problem.claim
    bound, where, _ = binder.args
    taken = any(v.name == bound.name for formula in (binder, *problem.given) for v in formula.free)
    value: Term = fresh(bound.name, binder, *problem.given) if taken else bound
    if (shape := bound_shape(bound, where)) is not None:
        value = apply("array", value, *shape)
    given = (*problem.given, *conjuncts(restriction_at(binder, value)))
    return replace(problem, claim=body_at(binder, value), given=given)
