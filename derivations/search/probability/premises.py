"""What the hypotheses that name a law, a sample or a list of independent variables say at once."""

from collections.abc import Iterator
from contextlib import suppress

from derivations.search.lemmas import formula
from derivations.search.probability.extrema import all_below
from derivations.search.probability.facts import (
    Fact,
    assumed,
    by_cases,
    cited,
    derived,
    generalised,
    instance,
    unfolded,
)
from derivations.search.probability.normal_form import normal
from derivations.search.probability.rewriting import carried
from derivations.search.probability.scope import FAILURES, Scope
from derivations.search.structures.atoms import operators
from derivations.terms import ZERO, Term, apply, eq, implies, index_range, ne
from derivations.terms.arrays import at
from derivations.terms.binders import body_at
from derivations.terms.binding import alike

_TELLING = frozenset(
    (
        "bernoulli",
        "rademacher",
        "uniform",
        "gaussian",
        "gaussian_vector",
        "sample",
        "independent",
        "equal",
        "psd",
        "pd",
        "subset",
        "maxnorm",
    )
)


def consequences(scope: Scope, fact: Fact) -> list[Fact]:
    claim, found = fact.claim, []
    if not _TELLING.isdisjoint(operators(claim)):
        with suppress(*FAILURES):
            for each in _consequences(scope, fact):
                found.append(each)
    return found


def _consequences(scope: Scope, fact: Fact) -> Iterator[Fact]:
    match fact.claim:
        case Term("forall"):
            within, index, where, _ = scope.opened(fact.claim)
            for each in consequences(within, instance(fact, index, assumed(where))):
                yield generalised(index, where, each)
        case Term("and"):
            yield from (each for part in fact.parts() for each in consequences(scope, part))
        case Term("bernoulli" | "rademacher" | "subset" as op):
            yield unfolded(fact, op)
        case Term("equal" | "surely") if "equal" in operators(fact.claim):
            yield unfolded(fact, "equal at")
        case Term("le", (Term("maxnorm"), _)):
            whole = unfolded(fact, "maxnorm")
            yield carried(whole, all_below(scope, whole.claim))
        case Term("psd" | "pd" as op):
            yield unfolded(fact, op).parts()[0]
        case Term("uniform", (x, a, b)):
            yield unfolded(fact, "uniform").parts()[0]
            yield from cited("uniform", fact, X=x, a=a, b=b, s=a).parts()[:2]
        case Term("gaussian", (x, m, v)):
            yield cited("gaussian", fact, X=x, m=m, v=v).parts()[0]
        case Term("gaussian_vector"):
            yield from _of_gaussian_vector(scope, fact)
        case Term("independent", parts) if len(parts) > 2:
            if len(parts) <= _LONGEST_LIST:
                yield cited(f"list_of_{len(parts)}", fact, **{f"X{k}": x for k, x in enumerate(parts, 1)})
        case Term("independent", (Term("sequence"), Term("sequence"))):
            yield from _of_two_families(scope, fact)
        case Term("sample", parts):
            yield from cited("sample", fact, **dict(zip("nUXVY", parts, strict=True))).parts()


_LONGEST_LIST = 6


def _of_two_families(scope: Scope, apart: Fact) -> Iterator[Fact]:
    """Independent families that are independent of each other are one family of pairs."""
    first, second = apart.claim.args
    families = [apply("independent_family", Term("lambda", part.args)) for part in (first, second)]
    known = [fact for fact in scope.setting.facts if any(alike(fact.claim, family) for family in families)]
    within, index, where, _ = scope.opened(first)
    whole = generalised(index, where, within.arithmetic(apply("integer", index)))
    members = {"W": lambda k: body_at(first, k), "T": lambda k: body_at(second, k)}
    yield cited("pairs", apart, whole, *known, R=formula(where, index), **members)


def _of_gaussian_vector(scope: Scope, fact: Fact) -> Iterator[Fact]:
    x, m, covariance = fact.claim.args
    n = x.shape[0]
    yield unfolded(unfolded(fact, "gaussian_vector").parts()[0], "psd").parts()[0]
    values = {"X": x, "m": m, "v": covariance, "n": n}
    yield from cited("gaussian_entries", fact, scope.arithmetic(apply("integer", n)), **values).parts()
    i = scope.fresh
    rows = scope.with_fresh(index_range(i, 1, n))
    j = rows.fresh
    entry = normal(rows.with_fresh(index_range(j, 1, n)).assuming(ne(i, j)), at(covariance, i, j))
    claim = implies(ne(i, j), eq(entry.old, 0))
    if entry.new is ZERO:
        zero = by_cases(ne(i, j), derived(claim, entry.fact), derived(claim, assumed(eq(i, j))))
        diagonal = generalised(i, index_range(i, 1, n), generalised(j, index_range(j, 1, n), zero))
        yield cited("gaussian_coordinates", fact, diagonal, **values)
