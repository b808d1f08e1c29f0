"""The best prediction at a point, from the definition of a risk."""

from typing import NamedTuple

import sympy as sp

from derivations.terms import ZERO, Term, apply, lift, substitute, var
from derivations.theory.procedures.pieces import pieces
from derivations.theory.procedures.symbolic import Underivable, Workspace


class Decision(NamedTuple):
    """The expected loss at x of a negative score and of any other. Their difference is factor*score."""

    below: Term
    above: Term
    factor: Term
    score: Term

    def risk(self, score: Term) -> Term:
        return self.below * apply("ind", score < 0) + self.above * apply("ind", score >= 0)


def given_label(loss: Term, distribution: Term) -> Term:
    """The mean of a loss over the label alone, under the hypothesis label(y, eta, x)."""
    y, eta, _ = distribution.args
    return eta * substitute(loss, {y: lift(1)}) + (1 - eta) * substitute(loss, {y: lift(-1)})


def best_decision(loss: Term, score: Term, distribution: Term) -> Decision:
    """For a loss of the label and the sign of a score: the Bayes score, scaled to rise like eta."""
    eta, chance, value = distribution.args[1], var("chance"), var("value")
    space = Workspace()
    mean = substitute(given_label(loss, distribution), {eta: chance, score: value})
    parts = pieces(mean, value)
    if len(parts) != 2 or parts[1].low is not ZERO or not parts[1].has_low:
        raise Underivable(f"`{loss}` is not a function of the label and of whether {score} >= 0")
    below, above = (space.resolve(piece.value) for piece in parts)
    gain = space.expr(below - above)
    factor = sp.diff(gain, space.expr(chance))
    if not factor.is_positive:
        raise Underivable(f"`{loss}` does not favour a positive score where the label is likely to be 1")
    found = (below, above, space.term(factor), space.term(sp.expand(gain / factor)))
    return Decision(*(substitute(term, {chance: eta}) for term in found))
