"""Proofs that a random quantity is a function of what is given."""

from collections.abc import Iterator
from contextlib import suppress

from derivations.kernel import Goal
from derivations.search.drafts import Stuck, Tactic, step
from derivations.search.lemmas import formula
from derivations.search.probability.facts import Fact, cited, derived, generalised, recalled
from derivations.search.probability.hypotheses import matched, of_kind
from derivations.search.probability.normal_form import tidied
from derivations.search.probability.rewriting import (
    Same,
    by_definition,
    carried,
    carried_back,
    congruent,
    equation,
    under_binder,
)
from derivations.search.probability.scope import FAILURES, Scope, first_of, remembered
from derivations.terms import Term, all_of, apply, eq, lift, substitute, var
from derivations.terms.arrays import array, at
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import alike, is_process
from derivations.terms.sequences import entry

#: The most arguments of the lemmas `function_of_k`.
MOST_ARGUMENTS = 6
_HOLE = var("?0")


def _known(term: Term, given: Term) -> Term:
    return apply("determined", term, given)


@remembered
def determined(scope: Scope, term: Term, given: Term) -> Fact:
    """determined(term, given)"""
    with suppress(*FAILURES):
        return _directly(scope, term, given)
    parts = _known_parts(scope, term, given)
    return function_of(term, given, parts)


def is_determined(scope: Scope, term: Term, given: Term) -> bool:
    with suppress(*FAILURES):
        return bool(determined(scope, term, given))
    return False


def as_function(term: Term, parts: list[Term]) -> tuple[Term, list[Term]]:
    """The term with a parameter for each of these parts of it, and the parameters."""
    names = [var(f"!{k}") for k in range(len(parts))]
    values = {
        part: array(x, *part.shape) if part.is_array else x for part, x in zip(parts, names, strict=True)
    }
    return substitute(term, values), names


def function_of(term: Term, given: Term, parts: list[Fact]) -> Fact:
    """A term is determined if the parts are that it is made of."""
    unique = {fact.claim.args[0]: fact for fact in parts} or {given: cited("itself", F=given)}
    body, names = as_function(term, list(unique))
    values = {f"X{k}": part for k, part in enumerate(unique, 1)}
    if len(unique) > MOST_ARGUMENTS:
        raise Stuck(Goal((), _known(term, given)))
    fact = cited(f"function_of_{len(unique)}", *unique.values(), F=given, f=formula(body, *names), **values)
    return fact.stated(_known(term, given))


def _known_parts(scope: Scope, term: Term, given: Term) -> list[Fact]:
    if not term.is_random:
        return []
    if term.is_object:
        with suppress(*FAILURES):
            return [_directly(scope, term, given)]
    if term.op == "rvar" or is_process(term) or term.operator.binds:
        raise scope.stuck(_known(term, given) if term.is_object else given)
    return [fact for arg in term.args for fact in _known_parts(scope, arg, given)]


@remembered
def _directly(scope: Scope, term: Term, given: Term) -> Fact:
    if alike(term, given):
        return cited("itself", F=given).stated(_known(term, given))
    return first_of(scope, (_as_component, _by_hypothesis, _earlier, _term_by_term), term, given)


def _through(first: Fact, second: Fact) -> Fact:
    (term, middle), given = first.claim.args, second.claim.args[1]
    return second if term is middle else cited("transitive", first, second, X=term, G=middle, F=given)


def _as_component(scope: Scope, term: Term, given: Term) -> Fact:
    for part, place in _components(given, term):
        with suppress(*FAILURES):
            return _through(_directly(scope, term, part), _component(scope, given, part, place))
    raise scope.stuck(given)


def components(whole: Term) -> list[Term]:
    return [part for arg in whole.args for part in components(arg)] if whole.op == "vector" else [whole]


def places(family: Term, term: Term) -> Iterator[Term]:
    """The indices at which a family's member, or a component of it, may be this very term."""
    member = body_at(family, _HOLE)
    if member.op == "entry" and member.args[0].op == "vector":
        yield from (lift(k) for k, part in enumerate(member.args[0].args, 1) if term in components(part))
    for pattern in components(member):
        if pattern.op == "array" and not term.is_array:
            pattern = pattern.args[0]
        if _HOLE in pattern.free and (found := matched(pattern, term, {}, shifting=True)):
            yield found[_HOLE]


def _components(given: Term, term: Term) -> Iterator[tuple[Term, Term]]:
    if given.op == "vector":
        yield from ((part, lift(k)) for k, part in enumerate(given.args, 1))
    elif given.op in ("sequence", "stack"):
        yield from ((member_at(given, place), place) for place in places(given, term))


def member_at(family: Term, place: Term) -> Term:
    member = body_at(family, place)
    listed = member.op == "entry" and member.args[0].op == "vector" and place.op == "num"
    return member.args[0].args[int(place.value) - 1] if listed else member


def _component(scope: Scope, given: Term, part: Term, place: Term) -> Fact:
    """A list, a sequence or a vector determines each of its members."""
    taken = at(given, place) if given.op == "stack" else entry(given, place)
    if given.op == "stack":
        same = by_definition(taken, "at")
        same = same.then(equation(scope.arithmetic(eq(same.new, part))))
    else:
        inside = all_of((apply("integer", place), range_at(given, place))) if given.operator.binds else None
        same = equation(derived(eq(taken, part), *([scope.arithmetic(inside)] if inside is not None else [])))
    fact = function_of(taken, given, [cited("itself", F=given)])
    return carried(fact, congruent(fact.claim, [same, Same(given, given)]))


def _by_hypothesis(scope: Scope, term: Term, given: Term) -> Fact:
    for stated in of_kind(scope, "determined", term):
        fact = carried(stated, tidied(scope, stated.claim))
        own, middle = fact.claim.args
        if own is term:
            with suppress(*FAILURES):
                return fact if middle is given else _through(fact, determined(scope, middle, given))
    raise scope.stuck(given)


def _earlier(scope: Scope, term: Term, given: Term) -> Fact:
    """An earlier member of a filtration."""
    if not (is_process(term) and is_process(given) and term.name == given.name and len(term.args) == 2):
        raise scope.stuck(given)
    (first, outcome), last = term.args, given.args[0]
    ordered = scope.arithmetic(all_of((apply("integer", first), apply("integer", last), first <= last)))
    t = scope.fresh
    where = all_of((apply("integer", t), first + 1 <= t, t <= last))
    within, wanted = scope.with_fresh(where), _known(term.rebuild(t - 1, outcome), term.rebuild(t, outcome))
    tidy = tidied(within, wanted)
    for stated in of_kind(within, "determined", wanted):
        fact = carried(stated, tidied(within, stated.claim))
        if fact.claim is tidy.new:
            steps = generalised(t, where, carried_back(fact, tidy))
            return cited("filtration", ordered, steps, a=first, b=last, W=lambda k: term.rebuild(k, outcome))
    raise scope.stuck(given)


def _term_by_term(scope: Scope, term: Term, given: Term) -> Fact:
    """A sum, a product or an extremum over integers is a function of the sequence of its terms."""
    if not term.operator.binds or not term.args[2].is_object or term.args[1].is_random:
        raise scope.stuck(given)
    within, index, where, body = scope.opened(term)
    each = generalised(index, where, determined(within, body, given))
    listed = cited("sequence", each, R=formula(where, index), W=formula(body, index), F=given)
    if term.op == "sequence":
        return listed.stated(_known(term, given))
    taken = entry(listed.claim.args[0], index)
    same = equation(within.arithmetic(eq(taken, body)))
    if body.is_array:
        shaped = array(taken, *body.shape)
        same = equation(derived(eq(shaped, body), same.fact, by=_by_rewriting(taken, body)))
    rebuilt = under_binder(term.rebuild(index, where, same.old), index, where, same)
    fact = function_of(rebuilt.old, given, [listed])
    return carried(fact, congruent(fact.claim, [rebuilt, Same(given, given)])).stated(_known(term, given))


def _by_rewriting(old: Term, new: Term) -> Tactic:
    return lambda goal: step(goal, "rewrite", old, new, by=recalled)
