"""Whether a refutation turns on a guess of which variables are random.

A proof does not: what holds for every random T holds for a constant one.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from derivations.errors import InputError
from derivations.kernel import Refutation
from derivations.search.decide import decide
from derivations.terms import MOMENTS, Problem, Term, var, variables
from derivations.terms.build import OUTCOME

#: These can be said of a constant as well.
_SILENT = (*MOMENTS, "surely", "finite", "mean")


def require_same_under_other_guesses(refutation: Refutation) -> None:
    """Raises InputError unless the claim is also refuted if some of its random variables are constants."""
    for constant, random in _other_guesses(refutation.problem):
        if not _is_refuted_with(constant, refutation):
            held, rest = ([v.name for v in names] for names in (constant, random))
            options = (f"`--random {','.join(names)}`" for names in (rest, rest + held))
            raise InputError(
                f"the verdict turns on what is random: the claim is false for random {' and '.join(held)}\n"
                f"  help: name the random variables, with {' or '.join(options)}"
            )


def _is_refuted_with(constant: tuple[Term, ...], refutation: Refutation) -> bool:
    problem, atoms = refutation.problem, refutation.model.atoms
    if all(len({dict(row).get(v) for _, row in atoms}) == 1 for v in constant):
        return True
    claim, *given = (_held(formula, constant) for formula in (problem.claim, *problem.given))
    with suppress(InputError):  # Then this is no way to read the claim.
        return isinstance(decide(Problem(claim, tuple(given))), Refutation)
    return True


def _other_guesses(problem: Problem) -> Iterator[tuple[tuple[Term, ...], list[Term]]]:
    """The largest sets of variables that can be constant while each moment has a random one, and the rest."""
    parts = [part for formula in (problem.claim, *problem.given) for part in formula.walk()]
    everything = variables(*(part for part in parts if part.op == "rvar"))
    groups = [{p for p in part.walk() if p.op == "rvar"} for part in parts if part.op in (*MOMENTS, "mean")]
    # Whatever has a law, is independent, is an event or is conditioned on is random by no guess.
    telling = (p for p in parts if p.op == "event" or (p.operator.averages and p.op not in _SILENT))
    declared = {OUTCOME, *(v for part in telling for arg in part.args for v in arg.free)}
    unsure = [v for v in everything if v not in declared and {v} not in groups]
    found: list[set[Term]] = []
    for count in range(len(unsure), 0, -1):
        for chosen in combinations(unsure, count):
            constant = set(chosen)
            if not any(group <= constant for group in groups) and not any(constant <= s for s in found):
                found.append(constant)
                yield chosen, [v for v in everything if v not in constant]


def _held(term: Term, constant: tuple[Term, ...]) -> Term:
    return var(term.name) if term in constant else term.rebuild(*(_held(arg, constant) for arg in term.args))
