"""A counterexample, and the questions about it that only a proof can answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from derivations.kernel.constants import Undecided, Undefined
from derivations.kernel.goals import Goal, Proof, goal_of
from derivations.terms import (
    FALSE,
    MOMENTS,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    domain,
    eq,
    integrand,
    substitute,
    total,
)
from derivations.terms.binding import instantiate, is_process, unknown_sets
from derivations.terms.build import OUTCOME
from derivations.terms.definitions import unfold

Values = tuple[tuple[Term, Term], ...]


class Fact(NamedTuple):
    """The answer to a `Question`: a constant, or `true` or `false`."""

    term: Term
    answer: Term
    proof: Proof


@dataclass(frozen=True)
class Model:
    """Values for everything that a claim leaves open. Each is a constant: a number, an array or a set."""

    values: Values = ()
    #: The outcomes of a finite distribution: a probability, and the random variables' values.
    atoms: tuple[tuple[Fraction, Values], ...] = ()
    #: Each unknown function as a call on distinct variables, with a term in those variables.
    functions: Values = ()
    #: In place of atoms: the laws of independent random variables, each standard Gaussian, uniform between
    #: 0 and 1, or Rademacher;
    sources: tuple[Term, ...] = ()
    #: and each random variable or family of the claim, as a term in those.
    random: Values = ()
    facts: tuple[Fact, ...] = ()

    def laws(self) -> tuple[Term, ...]:
        """What is known of the sources. Some distribution has it all."""
        names = [law.args[0] for law in self.sources if law.args]
        standard = (("gaussian", (ZERO, ONE)), ("uniform", (ZERO, ONE)), ("rademacher", ()))
        if not all((law.op, law.args[1:]) in standard for law in self.sources):
            raise Undefined("a source does not have a standard law")
        if len(set(names)) < len(names) or any(name.op != "rvar" or name is OUTCOME for name in names):
            raise Undefined("the sources are not distinct random variables")
        if (self.sources and self.atoms) or (self.random and not self.sources):
            raise Undefined("a distribution is given by atoms or by sources")
        for head, body in self.random:
            if not (head.op == "rvar" or is_process(head)) or head is OUTCOME:
                raise Undefined(f"{head} is not random")
            require_definition(head.args[:-1], body, frozenset(names))
        return (*self.sources, *([apply("independent", *names)] if len(names) > 1 else ()))

    def question(self, term: Term, at: Mapping[Term, Term]) -> "Question":
        """The term with the model's values in it, and those of its variables at this point."""
        definitions = dict((*self.functions, *self.random))
        here = {variable: value for variable, value in at.items() if variable in term.free}
        typed = (self._on_atoms(substitute(part, here)) for part in (term, *domain(term)))
        parts = [instantiate(part, definitions) for part in typed]
        closed = parts[0]
        # A function may ignore its argument, which must be defined all the same.
        conditions = tuple(dict.fromkeys((*parts[1:], *domain(closed))))
        known = {law.args[0] for law in self.sources}
        for part in substitute(term, here).walk():
            if part.op == "rvar" and self.sources and part is not OUTCOME and part not in definitions:
                raise Undefined(f"{part} has no value")
        for part in closed.walk():
            if part.op in ("call", "holds") or (part.op == "rvar" and part not in known):
                raise Undecided(f"{term} cannot be worked out, as it speaks of {part}")
        if closed.free:
            raise Undefined(f"a variable of {term} has no value")
        if unknown_sets(closed):  # else a set could be built that no number stands for, such as Russell's
            raise Undecided(f"{term} cannot be worked out, as a number stands for a set in it")
        return Question(closed, conditions, self.laws())

    def _on_atoms(self, term: Term) -> Term:
        """The term with each E, P, Var and `surely` written out over the outcomes."""
        if not self.atoms:
            return term
        if term.operator.averages and term.operator.definition:
            return self._on_atoms(unfold(term, (term.op,)))
        if term.op not in (*MOMENTS, "surely", "finite"):
            return term if term.operator.averages else term.rebuild(*map(self._on_atoms, term.args))
        body = self._on_atoms(integrand(term) if term.op in MOMENTS else term.args[0])
        each = [(p, substitute(body, dict(values))) for p, values in self.atoms]
        if term.op in MOMENTS:
            return total(apply("mul", p, value) for p, value in each)
        return all_of(value for _, value in each if term.op == "surely")


def require_definition(
    parameters: tuple[Term, ...], body: Term, others: frozenset[Term] = frozenset()
) -> None:
    """The body must be a value that depends on distinct variables, and on nothing else."""
    unknown = any(part.op in ("call", "holds") or part.operator.averages for part in body.walk())
    if (
        unknown
        or body.is_formula
        or body.free - {*parameters, *others}
        or any(v.op != "var" for v in parameters)
    ):
        raise Undefined(f"{body} does not define a function")
    if len(set(parameters)) < len(parameters):
        raise Undefined(f"the definition by {body} repeats a variable, so it does not define a function")


class Question(NamedTuple):
    """A term with nothing unknown in it that cannot be worked out, such as an integral or a `forall`."""

    term: Term
    conditions: tuple[Term, ...]
    hypotheses: tuple[Term, ...]

    def goal(self, answer: Term) -> Goal:
        """That the term is defined and has this value."""
        if not self.term.is_formula:
            statement = eq(self.term, answer)
        elif answer in (TRUE, FALSE):
            statement = self.term if answer is TRUE else apply("not", self.term)
        else:
            raise Undefined("a statement is true or false")
        return goal_of(self.hypotheses, all_of((*self.conditions, statement)))


class Unanswered(Undecided):
    """The model has no fact that answers a question."""

    def __init__(self, question: Question) -> None:
        super().__init__(f"`{question.term.op}` cannot be evaluated")
        self.question = question
