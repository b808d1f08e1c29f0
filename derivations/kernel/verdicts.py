"""The only two places where a problem becomes proved or refuted."""

from collections.abc import Iterable
from dataclasses import dataclass

from derivations.kernel.citations import cited
from derivations.kernel.constants import Undecided, Undefined
from derivations.kernel.evaluation import Evaluator
from derivations.kernel.goals import Goal, Proof, RuleError, goal_of, require
from derivations.kernel.models import Model
from derivations.kernel.replay import check
from derivations.terms import TRUE, Problem, Term, conjuncts, domain, surely


def _as_hypotheses(formulas: Iterable[Term]) -> list[Term]:
    return [surely(part) for formula in formulas for part in conjuncts(formula)]


def suppositions(problem: Problem) -> tuple[list[Goal], Goal]:
    """The hypotheses' conditions that are to be proved or listed, in order, and a goal with every hypothesis.

    A hypothesis that is met is defined, so its conditions are hypotheses too. But `exists(x, log(x) = 0)`
    is not meant to say that every x is positive. So a condition from under a quantifier or an extremum
    is a goal, and neither its hypothesis nor a later one of that kind may help to prove it.
    """
    require(all(f.is_formula for f in (problem.claim, *problem.given)), "a problem is made of statements")
    goal, conditions, waiting = goal_of((), TRUE), [], []
    for h in problem.given:
        parts = _as_hypotheses((*domain(h), h))
        granted = set(_as_hypotheses((*domain(h, quantified=False), h)))
        if granted.issuperset(parts):
            goal = goal.assuming(*parts)
        else:
            waiting += [(part, part in granted) for part in parts]
    for part, is_granted in waiting:
        if not is_granted and part not in goal.hypotheses:
            conditions.append(goal.showing(part))
        goal = goal.assuming(part)
    return conditions, goal


def granted_conditions(problem: Problem) -> list[Goal]:
    """The hypotheses' conditions that come with them and need no proof, as `x > 0` with `log(x) < 1`.

    A verdict lists them unless they follow. Each is a goal under the hypotheses that do not rest on it.
    """
    parts = [part for h in problem.given for part in conjuncts(h)]
    goal, conditions = goal_of(_as_hypotheses(part for part in parts if not domain(part)), TRUE), []
    for part in parts:
        for condition in _as_hypotheses(domain(part, quantified=False)):
            if condition not in goal.hypotheses:
                conditions.append(goal.showing(condition))
                goal = goal.assuming(condition)
        goal = goal.assuming(surely(part))
    return conditions


def obligations(problem: Problem) -> tuple[list[Goal], Goal]:
    """The goals of a problem: its conditions for being defined, in order, and the claim.

    Those of `suppositions` come first, then the claim's own. Each is a hypothesis of the later goals.
    """
    conditions, goal = suppositions(problem)
    for condition in map(surely, domain(problem.claim)):
        if condition not in goal.hypotheses:
            conditions.append(goal.showing(condition))
            goal = goal.assuming(condition)
    return conditions, goal.showing(surely(problem.claim))


@dataclass(frozen=True)
class Theorem:
    """A problem with its proof. Making one replays the proof, and raises RuleError unless it checks."""

    problem: Problem
    proof: Proof
    #: For each of the problem's conditions for being defined, its proof, or None to assume it.
    conditions: tuple[Proof | None, ...]

    def __post_init__(self) -> None:
        goals, main = obligations(self.problem)
        require(
            len(goals) == len(self.conditions), f"the claim has {len(goals)} conditions for being defined"
        )
        for goal, proof in zip(goals, self.conditions, strict=True):
            if proof is not None:
                check(goal, proof)
        check(main, self.proof)

    @property
    def assumes(self) -> tuple[Term, ...]:
        goals = obligations(self.problem)[0]
        return tuple(goal.claim for goal, proof in zip(goals, self.conditions, strict=True) if proof is None)

    @property
    def cites(self) -> tuple[str, ...]:
        """The theorems that the proof takes on trust."""
        return cited(self.proof, *(proof for proof in self.conditions if proof is not None))


@dataclass(frozen=True)
class Refutation:
    """A problem with a counterexample. Making one evaluates it, and raises RuleError unless it is one."""

    problem: Problem
    model: Model

    def __post_init__(self) -> None:
        try:
            evaluator = Evaluator(self.model)
            for hypothesis in self.problem.given:
                require(evaluator.holds(surely(hypothesis), evaluator.constants), f"{hypothesis} fails there")
            require(
                not evaluator.holds(surely(self.problem.claim), evaluator.constants), "the claim holds there"
            )
        except (Undefined, Undecided) as error:
            raise RuleError(f"not a counterexample: {error}") from None
        except RecursionError:
            raise RuleError("not a counterexample: the terms are nested too deeply") from None
