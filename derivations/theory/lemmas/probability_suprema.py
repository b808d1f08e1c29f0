"""Inner products with the members of a ball."""

from derivations.search.probability.facts import Fact, derived
from derivations.search.prover import Prover
from derivations.terms import Term, all_of, apply, eq
from derivations.terms.arrays import array, inner, norm
from derivations.theory.lemmas.probability_scripts import WORK, c, lemma, n, v, x

_SIZE = [apply("integer", n), n >= 1]
_X, _V, _CENTRE = array(x, n), array(v, n), apply("zeros", n, 1)


def _by_linear_algebra(key: str, title: str, given: list[Term], claim: Term) -> None:
    @lemma(key, title, given, claim)
    def script(*facts: Fact) -> Fact:
        return derived(claim, *facts, by=Prover(WORK).solve)


_by_linear_algebra(
    "ball_of_norm", "the Cauchy-Schwarz inequality", [*_SIZE, norm(_X) <= c], inner(_X, _V) <= c * norm(_V)
)
_by_linear_algebra(
    "ball_of_maxnorm",
    "Hölder's inequality",
    [*_SIZE, apply("pnorm", _X, 1) <= c],
    inner(_X, _V) <= c * apply("maxnorm", _V),
)
_by_linear_algebra(
    "centre_of_ball",
    "the definition of a norm",
    _SIZE,
    all_of((eq(norm(_CENTRE), 0), eq(apply("pnorm", _CENTRE, 1), 0))),
)
