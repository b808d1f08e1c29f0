"""Constants that bound a random quantity almost surely."""

from collections.abc import Callable
from contextlib import suppress

from derivations.search.expectation.bounded import absolute, ends
from derivations.search.probability.copies import known_of
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    at_outcome,
    cited,
    generalised,
    summed,
    whatever,
)
from derivations.search.probability.monomials import as_power, power
from derivations.search.probability.normal_form import normal
from derivations.search.probability.rewriting import Same
from derivations.search.probability.scope import FAILURES, Scope, first_of, remembered
from derivations.terms import ONE, Term, all_of, apply, conjuncts, index_range, product, total
from derivations.terms.arrays import inner, norm


def size(term: Term) -> Term:
    return apply("abs", term)


def is_conditional(term: Term) -> bool:
    return term.op == "value" and term.args[0].op == "regression" and term.args[0].args[1] is term.args[1]


@remembered
def end(scope: Scope, term: Term, side: int) -> Fact:
    """term >= a constant, if the side is -1, or term <= a constant: one that the hypotheses suggest."""
    known = known_of(scope, term)
    hypotheses = (*scope.numeric, *(part for fact in known for part in conjuncts(fact.claim)))
    for value in ends(hypotheses, term, side):
        return scope.arithmetic(term <= value if side > 0 else term >= value, *known)
    raise scope.stuck(term)


@remembered
def bounded(scope: Scope, term: Term) -> Fact:
    """abs(term) <= a constant"""
    if not term.is_random:
        return whatever([term], size(term) <= size(term))
    return first_of(scope, (_by_parts, _between_ends), term)


def is_bounded(scope: Scope, term: Term) -> bool:
    with suppress(*FAILURES):
        return bool(bounded(scope, term))
    return False


def _bound(fact: Fact) -> Term:
    return fact.claim.args[1]


def _from_parts(term: Term, bound: Term, *parts: Fact) -> Fact:
    hidden = [fact.claim.args[0].args[0] for fact in parts]
    hidden += [_bound(fact) for fact in parts if fact.claim.is_random]
    return whatever(hidden, size(term) <= bound, *parts)


def _equal(scope: Scope, same: Same) -> Fact:
    known = bounded(scope, same.new)
    return whatever([*same[:2], _bound(known)], size(same.old) <= _bound(known), known, same.fact)


def _between_ends(scope: Scope, term: Term) -> Fact:
    low, high = end(scope, term, -1), end(scope, term, 1)
    limits = [_bound(low), _bound(high)]
    return whatever([term, *limits], size(term) <= total(map(absolute, limits)), low, high)


def _by_parts(scope: Scope, term: Term) -> Fact:
    base, exponent = as_power(term)
    match term:
        case Term("ind" | "sign"):
            return whatever(term.args, size(term) <= ONE)
        case Term("add" | "neg" | "abs" | "min" | "max" | "piecewise", args):
            parts = [bounded(scope, arg) for arg in args if arg.is_number]
            return _from_parts(term, total(map(_bound, parts)), *parts)
        case Term("mul", (a, b)):
            parts = [bounded(scope, a), bounded(scope, b)]
            return _from_parts(term, apply("mul", *map(_bound, parts)), *parts)
        case Term("mul", (a, *rest)):
            return _equal(scope, scope.identity(term, apply("mul", a, product(rest))))
        case Term("pow") if exponent > 1:
            return _equal(scope, scope.identity(term, apply("mul", base, power(base, exponent - 1))))
        case Term("div", (a, b)) if a is not ONE:
            return _equal(scope, scope.identity(term, apply("mul", a, 1 / b)))
        case Term("exp", (u,)):
            known = bounded(scope, u)
            return cited("bounded_exponential", known, x=u, c=_bound(known))
        case Term("sum"):
            return _of_sum(scope, term)
        case Term("at", (a, i, j)) if a.is_random and not (i.is_random or j.is_random):
            whole = _between_ends(scope, norm(a))
            return whatever(
                [_bound(whole)], size(term) <= _bound(whole), whole, entry_below_norm(scope, term)
            )
        case Term("norm", (a,)):
            square = _equal(scope, normal(scope, inner(a, a)))
            return whatever([_bound(square)], size(term) <= 1 + _bound(square), square)
        case Term("value", (Term("regression", (g, given)), _)) if is_conditional(term):
            known = bounded(scope, g)
            return at_outcome(
                cited("bounded_conditional", almost_surely(known), X=g, F=given, c=_bound(known))
            )
    raise scope.stuck(term)


def _of_sum(scope: Scope, term: Term) -> Fact:
    within, index, where, body = scope.opened(term)
    known = bounded(within, body)
    limit, hidden = apply("sum", index, where, _bound(known)), [body, _bound(known)]
    relations: list[Callable[[Term, Term], Term]] = [lambda x, c: x <= c, lambda x, c: -c <= x]
    sides = [
        summed(relation, [term, limit], generalised(index, where, whatever(hidden, relation(*hidden), known)))
        for relation in relations
    ]
    return whatever([], size(term) <= limit, *sides)


def entry_below_norm(scope: Scope, term: Term) -> Fact:
    (x, i, j), (rows, columns) = term.args, term.args[0].shape
    whole = (apply("integer", count) for count in x.shape)
    known = scope.arithmetic(all_of((*whole, index_range(i, ONE, rows), index_range(j, ONE, columns))))
    square = cited("linear.entry_square", known, x=x, a=i, b=j, n=rows, k=columns)
    return whatever([term], size(term) <= norm(x), square)
