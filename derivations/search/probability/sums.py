"""Sums and products in normal form: one monomial each, with no factor that is free of the index."""

from contextlib import suppress

from derivations.search.lemmas import formula
from derivations.search.probability.extrema import body_of, finite_range, range_of
from derivations.search.probability.facts import Fact, assumed, by_rule, cited, generalised, summed, whatever
from derivations.search.probability.hypotheses import of_kind
from derivations.search.probability.monomials import coefficients, combination, is_random, with_one_taken
from derivations.search.probability.normal_form import normal, normalised
from derivations.search.probability.rewriting import (
    Same,
    by_definition,
    congruent,
    equation,
    over_same_range,
    under_binder,
)
from derivations.search.probability.scope import FAILURES, Scope, first_of
from derivations.terms import ONE, ZERO, Term, all_of, apply, conjuncts, eq, lift, over, substitute, var
from derivations.terms.binders import body_at, bound_shape, index_limits, is_indexed, limits, range_at

#: The most terms that are written out one by one.
_FEW = 6


def sum_form(scope: Scope, term: Term) -> Same:
    with suppress(*FAILURES):
        return normalised(scope, first_of(scope, (_written_out, _shortened, _unrestricted), term))
    within, index, where, body = scope.opened(term)
    same = under_binder(term, index, where, normal(within, body))
    parts = coefficients(within.ring, same.new.args[2], lambda atom: index in atom.free)
    if list(parts.values()) != [ONE]:
        sums = [apply("sum", index, where, part) for part in parts]
        return normalised(scope, same.then(spread(scope, same.new, list(parts.values()), sums)))
    same = same.then(under_binder(same.new, index, where, within.identity(same.new.args[2], *parts)))
    with suppress(*FAILURES):
        return same.then(first_of(scope, (_counted, _contracted, _exchanged), same.new))
    return same.then(scope.named(same.new))


def spread(scope: Scope, whole: Term, weights: list[Term], sums: list[Term]) -> Same:
    """A sum as a combination of sums over its range, which it is term by term."""
    within, index, where, body = scope.opened(whole)
    each = within.identity(body, combination(weights, (body_at(part, index) for part in sums)))
    return equation(
        summed(
            lambda first, *rest: eq(first, combination(weights, rest)),
            [whole, *sums],
            generalised(index, where, each.fact),
        )
    )


def as_one_sum(scope: Scope, term: Term) -> Same:
    """A combination of random sums over one range, as one sum."""
    parts = coefficients(scope.ring, term, is_random)
    if not parts or any(part.op != "sum" for part in parts):
        raise scope.stuck(term)
    _, index, where, _ = scope.opened(next(iter(parts)))
    whole = apply("sum", index, where, combination(parts.values(), (body_at(part, index) for part in parts)))
    same = spread(scope, whole, list(parts.values()), list(parts))
    return scope.identity(term, same.new).then(same.backwards())


def whole_limits(scope: Scope, binder: Term) -> Fact:
    return scope.arithmetic(all_of(apply("integer", end) for end in limits(binder)))


def _written_out(scope: Scope, term: Term) -> Same:
    first, last = limits(term)
    if not (first.op == last.op == "num" and last.value - first.value < _FEW):
        raise scope.stuck(term)
    cases = by_rule("last_term", term)
    if last.value < first.value:
        return equation(whatever([], eq(term, ONE if term.op == "prod" else ZERO), cases))
    shorter = over(term.op, term.args[0], first, lift(last.value - 1), term.args[2])
    long = over(term.op, term.args[0], first, last - 1, term.args[2])
    joined = apply("add" if term.op == "sum" else "mul", shorter, body_at(term, last))
    same = over_same_range(long, shorter).fact
    return equation(whatever([body_at(term, last)], eq(term, joined), cases, same))


def _shortened(scope: Scope, term: Term) -> Same:
    """The last term is taken off where the claim has a sum or a product that ends just before it."""
    first, last = limits(term)
    ends = (
        limits(part)[1] for part in scope.setting.goal.claim.walk() if part.op == term.op and is_indexed(part)
    )
    if not any(scope.ring.equal(end + 1, last) for end in ends):
        raise scope.stuck(term)
    long, shorter = (
        over(term.op, term.args[0], first, end, term.args[2])
        for end in (last - 1, scope.ring.simplify(last - 1))
    )
    joined = apply("add" if term.op == "sum" else "mul", shorter, body_at(term, last))
    facts = (
        by_rule("last_term", term, given=[whole_limits(scope, term)]),
        over_same_range(long, shorter).fact,
    )
    return equation(
        whatever([body_at(term, last)], eq(term, joined), *facts, scope.arithmetic(first <= last))
    )


def _unrestricted(scope: Scope, term: Term) -> Same:
    """A condition in the range becomes an indicator."""
    _, index, where, body = scope.opened(term)
    parts = conjuncts(where)
    count = 3 if index_limits(index, all_of(parts[:3])) else 1 + (bound_shape(index, where) is not None)
    wider = apply("sum", index, all_of(parts[:count]), body)
    if len(parts) <= count:
        raise scope.stuck(term)
    within = generalised(index, where, assumed(wider.args[1]))
    values = {"R": range_of(wider), "Q": range_of(term), "f": body_of(term)}
    same = equation(cited("counting.wider_range", finite_range(scope, wider), within, **values))
    flag, condition = apply("ind", where), apply("ind", all_of(parts[count:]))
    each = whatever([body], eq(flag * body, condition * body), assumed(wider.args[1]))
    return same.then(under_binder(same.new, index, wider.args[1], equation(each)))


def _counted(scope: Scope, term: Term) -> Same:
    index, where, body = term.args
    if body is ONE and where.op == "member" and where.args[0] is index:
        size = by_definition(apply("card", where.args[1]), "card")
        return Same(term, size.new).then(size.backwards())
    if body is ONE and (shape := bound_shape(index, where)) is not None and where.args[-1].op == "member":
        values = {"A": where.args[-1].args[1], "m": shape[0], "n": shape[1]}
        return Same(term, term).then(equation(cited("count_of_arrays", *of_kind(scope, "subset"), **values)))
    if body is not ONE or not is_indexed(term):
        raise scope.stuck(term)
    first, last = limits(term)
    return normalised(scope, equation(scope.arithmetic(eq(term, last - first + 1))))


def _contracted(scope: Scope, term: Term) -> Same:
    """An indicator that the index has one value leaves one term."""
    within, index, where, body = scope.opened(term)
    for rest, flag in with_one_taken(body, "ind"):
        test = flag.args[0]
        if (
            test.op == "eq"
            and index in test.args
            and index not in (k := test.args[test.args[0] is index]).free
        ):
            with suppress(*FAILURES):
                turned = equation(whatever([], eq(flag, apply("ind", eq(index, k)))))
                each = within.identity(body, apply("mul", flag, rest))
                each = each.then(congruent(each.new, [turned, Same(rest, rest)]))
                known = (finite_range(scope, term), scope.arithmetic(range_at(term, k)))
                one = cited("counting.one_member", *known, R=range_of(term), a=k, f=formula(rest, index))
                return normalised(scope, under_binder(term, index, where, each).then(equation(one)))
    raise scope.stuck(term)


def _rank(scope: Scope, binder: Term) -> tuple[object, ...]:
    """Sums over coordinates go inside those over the members of a family."""
    last = limits(binder)[1] if is_indexed(binder) else None
    is_size = any(part.is_array and last in part.shape for part in scope.setting.parts)
    return is_size, range_at(binder, var("?")).order


def _exchanged(scope: Scope, term: Term) -> Same:
    within, index, where, body = scope.opened(term)
    for rest, nested in with_one_taken(body, "sum"):
        innermost, other, other_range, factor = within.opened(nested)
        if index in other_range.free:
            continue
        both = apply("mul", rest, factor)
        if _rank(scope, nested) == _rank(scope, term):
            forms = (substitute(both, {index: other, other: index}), both)
            swapped, kept = (normal(innermost, form).new.order for form in forms)
            if swapped >= kept:
                continue
        elif _rank(scope, nested) > _rank(scope, term):
            continue
        taken_in = spread(within, apply("sum", other, other_range, both), [rest], [nested]).backwards()
        same = under_binder(term, index, where, within.identity(body, taken_in.old).then(taken_in))
        law = cited("counting.exchange", R=range_of(term), Q=range_of(nested), f=formula(both, index, other))
        return normalised(scope, same.then(equation(law)))
    raise scope.stuck(term)


def product_form(scope: Scope, term: Term) -> Same:
    with suppress(*FAILURES):
        return normalised(scope, first_of(scope, (_written_out, _shortened), term))
    within, index, where, body = scope.opened(term)
    same = under_binder(term, index, where, normal(within, body))
    if not term.is_random:
        with suppress(*FAILURES):
            return normalised(scope, same.then(_closed_product(scope, same.new)))
    return same.then(scope.named(same.new))


def _closed_product(scope: Scope, term: Term) -> Same:
    (index, _, body), (a, b) = term.args, limits(term)
    if body.op == "exp":
        exponent = formula(body.args[0], index)
        return equation(cited("product_of_exponentials", whole_limits(scope, term), a=a, b=b, f=exponent))
    if index in body.free:
        raise scope.stuck(term)
    return equation(
        cited("constant_product", whole_limits(scope, term), scope.arithmetic(a <= b), a=a, b=b, c=body)
    )
