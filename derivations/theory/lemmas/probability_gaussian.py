"""The entries of a Gaussian vector."""

from derivations.kernel import Goal
from derivations.search.probability.claims import scope_of
from derivations.search.probability.closing import compared
from derivations.search.probability.facts import (
    Fact,
    assumed,
    cited,
    generalised,
    instance,
    supposing,
    unfolded,
)
from derivations.search.probability.normal_form import normal
from derivations.search.probability.rewriting import carried, congruent
from derivations.search.probability.scope import Scope
from derivations.search.prover import Prover
from derivations.terms import TRUE, Term, all_of, apply, eq, index_range, over, total
from derivations.terms.arrays import array, at
from derivations.terms.binders import for_each
from derivations.theory.lemmas.probability_scripts import WORK, X, both, i, j, k, lemma, m, mean, n, v

_X, _M, _V = array(X, n), array(m, n), array(v, n, n)
_PRODUCT = eq(mean(at(_X, i) * at(_X, j)), at(_V, i, j) + at(_M, i) * at(_M, j))


@lemma(
    "gaussian_entries",
    "the definition of a Gaussian vector",
    [apply("gaussian_vector", _X, _M, _V), apply("integer", n)],
    all_of(
        (
            for_each(i, n, apply("gaussian", at(_X, i), at(_M, i), at(_V, i, i))),
            for_each(i, n, for_each(j, n, _PRODUCT)),
        )
    ),
)
def _gaussian_entries(law: Fact, whole: Fact) -> Fact:
    semidefinite, directions = unfolded(law, "gaussian_vector").parts()
    rows, columns = (index_range(index, 1, n) for index in (i, j))

    def given(*facts: Fact) -> Scope:
        known = both(whole, semidefinite, assumed(rows), *facts).claim
        return scope_of(Prover(WORK).search(thorough=True), Goal((), TRUE).assuming(known))

    def along(scope: Scope, *places: Term) -> Fact:
        direction = over("stack", k, 1, n, total(apply("ind", eq(k, place)) for place in places))
        fact = instance(directions, direction)
        return supposing(
            semidefinite,
            carried(fact, congruent(fact.claim, [normal(scope, arg) for arg in fact.claim.args])),
        )

    entries = generalised(i, rows, along(given(), i))
    pair = along(given(assumed(columns)), i, j)
    square = cited("gaussian", pair, **dict(zip("Xmv", pair.claim.args, strict=True))).parts()[-1]
    product = compared(given(assumed(columns), entries, square), _PRODUCT)
    for premise in (square, entries, semidefinite):
        product = supposing(premise, product)
    return both(entries, generalised(i, rows, generalised(j, columns, product)))
