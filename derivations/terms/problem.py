"""A claim with its hypotheses, as the user stated it."""

from dataclasses import dataclass

from derivations.terms.tree import Term


@dataclass(frozen=True)
class Problem:
    """The claim holds wherever the hypotheses do.

    An integer variable n is the hypothesis `integer(n)`. A hypothesis or a claim with a random
    variable outside E, P and Var is meant almost surely.
    """

    claim: Term
    given: tuple[Term, ...] = ()
