"""Derivatives are worked out. Limits and binders over infinitely many values stay, with scalar bodies."""

from functools import partial

from derivations.search.refute.unfolding.ranges import RangeWriter
from derivations.search.refute.unfolding.unknowns import (
    Form,
    bound_form,
    containers,
)
from derivations.search.refute.unfolding.values import (
    Unsupported,
    by_cases,
    joined,
    numbers_in,
)
from derivations.search.refute.unfolding.writing import Point, meaning_of
from derivations.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    NotDifferentiable,
    Term,
    apply,
    continuous,
)
from derivations.terms.calculus import differential
from derivations.terms.operators.analysis import partial_sums

#: The most numbers in a variable that runs over infinitely many values.
MAX_RUNNING = 3
_ORDERS = {"derivative": 1, "gradient": 1, "differentiable_at": 1, "hessian": 2, "twice_differentiable_at": 2}


class AnalysisWriter(RangeWriter):
    def _rewrite(self, term: Term, at: Point) -> Term:
        if term.args and term.args[0].op == "lambda":
            return self._about_function(term, at)
        return super()._rewrite(term, at)

    def _opened(self, binder: Term, at: Point) -> tuple[list[Term], Term, Term]:
        """New variables for the numbers in a binder's variable, with its range and its body in those."""
        sets = (self.unknowns.sets.get(container, Form()) for container in containers(binder))
        value = self.generic(next((form for form in sets if form != Form()), bound_form(binder)), at)
        where, body = (self.write(part, {**at, binder.args[0]: value}) for part in binder.args[1:])
        return numbers_in(value), where, body

    def _left_open(self, term: Term, at: Point) -> Term:
        """A binder over infinitely many values stays, with one layer for each number in its variable."""
        if term.op not in ("forall", "exists", "sup", "inf", "integral", "integrable", "series"):
            raise Unsupported
        names, where, body = self._opened(term, at)
        if len(names) > MAX_RUNNING:
            raise Unsupported
        if term.op == "integrable":
            return apply("integral", names[0], where, apply("abs", body)) >= 0
        return _layers(term.op, names, where, body)

    def _about_function(self, term: Term, at: Point) -> Term:
        f, *others = term.args
        if term.op in _ORDERS:
            return self._differentiated(term, at)
        if term.op == "continuous":
            names, where, body = self._opened(f, at)
            needed = (c for number in numbers_in(body) for name in names for c in continuous(number, name))
            return _layers("forall", names, where, joined("and", needed))
        if term.op == "tends_up" and others[0].op == "series" and f is partial_sums(*others[0].args):
            return apply("abs", self.write(others[0], at)) >= 0
        if term.op in ("limit", "limit_up", "tends", "tends_up"):
            (name,), where, body = self._opened(f, at)
            point = [] if term.op.endswith("_up") else [self.write(others[0], at)]
            limit = apply("limit" if point else "limit_up", apply("lambda", name, where, body), *point)
            return apply("eq", limit, self.write(others[-1], at)) if term.is_formula else limit
        return self.write(meaning_of(term), at)

    def _differentiated(self, term: Term, at: Point) -> Term:
        (names, _, body), needed = self._opened(term.args[0], at), list[Term]()
        there, partials = dict(zip(names, numbers_in(self.write(term.args[1], at)), strict=True)), [body]
        try:
            for _ in range(_ORDERS[term.op]):
                found = [differential(part, name, ONE) for part in partials for name in names]
                partials = [value for value, _ in found]
                needed += [condition for _, conditions in found for condition in conditions]
        except NotDifferentiable:
            if _ORDERS[term.op] > 1:
                raise Unsupported from None
            partials, needed = [self._quotient(body, name) for name in names], []
            needed += [apply("abs", part) >= 0 for part in partials if term.is_formula]
        exists = joined("and", (self.write(condition, there) for condition in needed))
        if term.is_formula:
            return exists
        numbers = (by_cases([(self.write(part, there), exists)]) for part in partials)
        return self.filled(Form(0, term.sort.shape), partial(next, numbers), at)

    def _quotient(self, body: Term, name: Term) -> Term:
        """The derivative as a limit, where the chain rule does not give it."""
        step = self.generic(Form(), {})
        change = self.write(body, {name: name + step}) - body
        return apply("limit", apply("lambda", step, TRUE, change / step), ZERO)


def _layers(op: str, names: list[Term], where: Term, body: Term) -> Term:
    if op == "forall" and (body is TRUE or where is FALSE):
        return TRUE
    for name in reversed(names):
        where, body = TRUE, apply(op, name, where, body)
    return body
