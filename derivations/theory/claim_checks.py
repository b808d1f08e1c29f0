"""Hands a claim or a counterexample to `numeric`, as it was stated, in the nested tuples that it takes."""

from typing import TYPE_CHECKING, Any

from derivations.kernel import Model, Refutation
from derivations.kernel.models import Values
from derivations.terms import Problem, Term
from numeric import CrossCheck
from numeric.claims.counterexample import check_counterexample
from numeric.claims.expressions import is_scalar
from numeric.claims.sampled import check_claim
from numeric.settings import DEFAULT_SAMPLES

if TYPE_CHECKING:
    from numeric.instances.counterexample import Counterexample

Expr = tuple[Any, ...]

_SCALAR_SAMPLES = 300


def sample(problem: Problem, *, samples: int = DEFAULT_SAMPLES, seed: int = 0) -> CrossCheck:
    """Whether the claim holds on sampled instances that meet the hypotheses."""
    claim, *given = map(nested, (problem.claim, *problem.given))
    try:
        if is_scalar(claim, *given):
            return check_claim(claim, given, samples=_SCALAR_SAMPLES, seed=seed)
        from numeric.instances.sampled import check_statement  # a scalar claim does not wait for it to load

        return check_statement(claim, given, samples=samples, seed=seed)
    except ValueError as error:
        return not_checked(f"the sampler does not cover this claim: {error}")


def confirm(refutation: Refutation) -> CrossCheck:
    """Whether the counterexample is one, by an evaluation that shares no code with the kernel's."""
    problem, model = refutation.problem, refutation.model
    claim, *given = map(nested, (problem.claim, *problem.given))
    values, atoms = _pairs(model.values), [(p, _pairs(atom)) for p, atom in model.atoms]
    constants = (value for pairs in (values, *(atom for _, atom in atoms)) for _, value in pairs)
    try:
        if not model.sources and is_scalar(claim, *given, *constants):
            return check_counterexample(
                claim, given, _named(values), [(p, _named(atom)) for p, atom in atoms]
            )
        from numeric.instances.counterexample import check_refutation

        return check_refutation(claim, given, counterexample_of(model))
    except ValueError as error:
        return not_checked(f"the second evaluator does not cover this claim: {error}")


def counterexample_of(model: Model) -> "Counterexample":
    """All of the model but its facts, which numeric works out for itself."""
    from numeric.instances.counterexample import Counterexample

    definitions = _pairs((*model.values, *model.functions, *model.random))
    atoms = [(p, _pairs(atom)) for p, atom in model.atoms]
    return Counterexample(definitions, atoms, [nested(law) for law in model.sources])


def not_checked(why: str) -> CrossCheck:
    return CrossCheck(None, 0, "no check", why)


def nested(term: Term) -> Expr:
    return (term.op, *(() if term.data is None else (term.data,)), *map(nested, term.args))


def _pairs(values: Values) -> list[tuple[Expr, Expr]]:
    return [(nested(head), nested(value)) for head, value in values]


def _named(pairs: list[tuple[Expr, Expr]]) -> dict[str, Expr]:
    return {name: value for (_, name), value in pairs}
