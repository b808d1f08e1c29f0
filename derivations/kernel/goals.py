"""Goals and proofs, and what a goal means.

A goal is valid if its claim is true wherever its hypotheses are: for all real values of its free variables,
all unknown functions and predicates, all meanings of `member` for the sets that numbers stand for, and all
joint distributions of its random variables.

- Every term has a real value everywhere. An undefined operation, such as log(0), the mean of what is not
  integrable or the supremum of an empty or unbounded family, has one that nothing may rely on; so each rule
  and fact carries its own side conditions. That value depends only on the values of the operands, or on a
  binder's range and its body there. Where a shortcut fixes it, all parts of the kernel agree: 1/0 = 0,
  a/b = a*(1/b), a^0 = 1, a^-n = (1/a)^n, and a `piecewise` with no case left is 0.
- E, P, `surely` and the other operators that average bind every random variable, and depend on the joint
  law of their arguments alone. Outside them a random variable is just a real variable, which has nothing to
  do with the distribution. Inside them every other variable is a constant, even one that is said to equal a
  random variable.
- P[A] is E[ind(A)], and Var[g] is E[(g - E[g])^2]. Every function and event is taken to be measurable.
- A sum or a product runs over the values in its range. Over none, or over infinitely many, it is 0 or 1.
- Real numbers stand for real sequences, one to one, and nothing else is known of which stands for which.
  So finitely many s, and at least one, have `signs(s, m)`. In the same way they stand for arrays.
- An operator that has a `definition` in the table means just that. The table's comments give the rest.

A rule takes a goal to subgoals, whose validity implies its own. It never searches.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from derivations.terms import Term, conjuncts


class RuleError(ValueError):
    """A step of a proof does not check."""


def require(condition: object, complaint: str, *terms: Term) -> None:
    """Any terms fill the complaint's `{}`, which spares printing them when all is well."""
    if not condition:
        raise RuleError(complaint.format(*terms) if terms else complaint)


@dataclass(frozen=True)
class Goal:
    hypotheses: tuple[Term, ...]
    claim: Term

    def assuming(self, *formulas: Term) -> Goal:
        added = (part for formula in formulas for part in conjuncts(formula))
        return Goal(tuple(dict.fromkeys((*self.hypotheses, *added))), self.claim)

    def showing(self, claim: Term) -> Goal:
        return Goal(self.hypotheses, claim)

    def keeping(self, keep: Callable[[Term], bool]) -> Goal:
        return Goal(tuple(filter(keep, self.hypotheses)), self.claim)

    def require_fresh(self, variable: Term, *others: Term) -> None:
        used = (variable in term.free for term in (*self.hypotheses, self.claim, *others))
        require(variable.op == "var" and not any(used), "{} is not a fresh variable", variable)


def goal_of(hypotheses: Iterable[Term], claim: Term) -> Goal:
    return Goal((), claim).assuming(*hypotheses)


@dataclass(frozen=True)
class Proof:
    """A rule, its arguments, and a proof of each subgoal that it leaves."""

    rule: str
    args: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()


def gap(formula: Term) -> tuple[str, Term]:
    """A comparison as `0 < f`, `0 <= f`, `0 = f` or `0 != f`: its relation and its f."""
    match formula:
        case Term("gt" | "ge" as op, (high, low)):
            relation = "lt" if op == "gt" else "le"
        case Term("lt" | "le" | "eq" | "ne" as relation, (low, high)):
            pass
        case _:
            raise RuleError(f"{formula} is not a comparison")
    return relation, high if low.op == "num" and low.value == 0 else high - low
