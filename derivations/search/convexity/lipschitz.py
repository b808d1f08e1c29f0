"""That a formula, or its gradient, is Lipschitz, from the way in which it is put together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from derivations.kernel import Goal, Proof
from derivations.search.convexity.formulas import compositions, degree
from derivations.search.convexity.gradients import by_regularity, worked_out
from derivations.search.convexity.points import at_points
from derivations.search.convexity.properties import in_range, recalled, stated_of
from derivations.search.convexity.shapes import convex_range
from derivations.search.convexity.steps import (
    SLOPES,
    as_unknowns,
    at_point,
    by_expansion,
    defined_at,
    fixed,
    invoke,
    is_unknown,
    name_of,
    one_spelling,
    point_like,
    stated,
    unfolded,
)
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import Value
from derivations.search.linear.comparisons import compare
from derivations.search.refute.floats import Floats
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    evident,
    exposed,
    ground,
    linear_in,
    new,
    one_name_each,
    operators,
    ring_of,
)
from derivations.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    NotDifferentiable,
    Term,
    apply,
    derivative,
    lift,
    product,
    smooth,
    total,
)
from derivations.terms.arrays import minus, norm
from derivations.terms.binders import body_at, like_bound, range_at


class Bound(NamedTuple):
    """A formula's values at two points differ by at most the constant times the points' distance."""

    statement: Term
    constant: Term
    proof: Proof


@dataclass(frozen=True)
class Pair:
    """Two points, at which formulas in the fresh point x are compared."""

    search: Search
    context: Goal
    x: Term
    u: Term
    v: Term

    def _varies(self, term: Term) -> bool:
        return name_of(self.x) in term.free

    def change(self, term: Term) -> Term:
        return norm(minus(at_point(term, self.x, self.u), at_point(term, self.x, self.v)))

    def given(self, draft: Draft, bound: Bound) -> Draft:
        return draft.have(
            bound.statement, lambda goal: Draft(goal).keep(self.context.hypotheses).by(lambda _: bound.proof)
        )

    def _draft(self, term: Term, constant: Term) -> Draft:
        return Draft(self.context.showing(self.change(term) <= constant * self.change(self.x)))

    def _from(self, term: Term, constant: Term, parts: Sequence[Bound], draft: Draft | None = None) -> Bound:
        """By the bounds of its parts, and by what the draft has added."""
        draft = draft or self._draft(term, constant)
        for part in parts:
            draft = self.given(draft, part)
        numbers = (h for h in ground(draft.goal) if h.op in ("le", "lt", "ge", "gt", "eq", "or"))
        return Bound(draft.goal.claim, constant, one_spelling(draft.keep(numbers)).by(self._closing))

    def _closing(self, goal: Goal) -> Proof:
        with suppress(Stuck):
            return arith(goal, 3, (False,))
        return compare(self.search, goal) if "matrix" in operators(goal.claim) else self.search.solve(goal)

    def bound(self, term: Term) -> Bound:
        self.search.spend(self.context, 2)
        if not self._varies(term) or term is self.x:
            return self._from(term, ONE if term is self.x else ZERO, [])
        for way in (self._by_hypothesis, self._by_structure, self._by_outer_function):
            with suppress(Stuck, NotDifferentiable):
                return way(term)
        raise Stuck(self.context)

    def _by_structure(self, term: Term) -> Bound:
        varying, fixed_parts = ([a for a in term.args if self._varies(a) == kind] for kind in (True, False))
        if term.op in ("add", "plus", "max", "min"):
            parts = [self.bound(part) for part in varying]
            constants = [part.constant for part in parts]
            joined = (
                total(constants)
                if term.op in ("add", "plus")
                else apply("max", *dict.fromkeys(constants), *([ZERO] if fixed_parts else []))
            )
            return self._from(term, ring_of(self.context).simplify(joined), parts)
        if term.op in ("sum", "sums") and varying == [term.args[2]]:
            return self._of_sum(term)
        if term.op in ("sup", "inf") and varying == [term.args[2]]:
            return self._of_extremum(term)
        if len(varying) != 1:
            raise Stuck(self.context)
        if term.op in ("neg", "abs", "norm", "transpose", "at", "maxnorm"):
            factor = ONE
        elif term.op in ("mul", "scale", "inner"):
            factor = product(map(norm, fixed_parts))
        elif term.op == "div" and varying[0] is term.args[0]:
            factor = norm(1 / term.args[1])
        elif term.op == "matmul":
            factor = apply("opnorm", fixed_parts[0])
        else:
            raise Stuck(self.context)
        part = self.bound(varying[0])
        constant, step_bound = (
            product((factor, part.constant)),
            self.change(term) <= product((factor, self.change(varying[0]))),
        )
        draft = self._draft(term, constant)
        if term.op == "at":
            first, second = (at_point(varying[0], self.x, point) for point in (self.u, self.v))
            draft = invoke(draft, "entries_apart", first, x=first, y=second, a=term.args[1], b=term.args[2])
        draft = draft.have(step_bound, self._alone)
        return self._from(term, constant, [part], draft)

    def _alone(self, goal: Goal) -> Proof:
        if goal.claim in goal.hypotheses:
            return evident(goal)
        kept = (h for h in goal.hypotheses if h.op in ("integer", "le", "ge", "lt", "gt") and h.size < 8)
        return Draft(goal).keep(kept).by(self.search.solve)

    def _of_sum(self, term: Term) -> Bound:
        index = new(term.args[0].name, self.context, term, self.x, self.u, self.v)
        inside = replace(self, context=self.context.assuming(range_at(term, index)))
        each = inside.bound(body_at(term, index))
        constant = apply("sum", index, range_at(term, index), each.constant)
        draft = self._draft(term, constant)
        first, second = (partial(body_at, at_point(term, self.x, point)) for point in (self.u, self.v))

        def termwise(goal: Goal) -> Proof:
            return inside.given(Draft(goal).then("fix", index), each).by(evident)

        values: dict[str, Value] = {
            "x": first,
            "y": second,
            "K": partial(body_at, constant),
            "R": partial(range_at, term),
            "c": self.change(self.x),
        }
        proof = invoke(draft, "sums_apart", term, [termwise, *[evident] * (2 * term.is_array)], **values).by(
            lambda goal: one_name_each(Draft(goal)).by(evident)
        )
        return Bound(draft.goal.claim, constant, proof)

    def _of_extremum(self, term: Term) -> Bound:
        """The members of the family have one constant."""
        index = new(term.args[0].name, self.context, term, self.x, self.u, self.v)
        inside = replace(self, context=self.context.assuming(range_at(term, index)))
        each, some = inside.bound(body_at(term, index)), apply("exists", *term.args[:2], TRUE)
        sign, ends = ONE if term.op == "sup" else -ONE, [at_point(term, self.x, p) for p in (self.u, self.v)]

        def bounds_all(other: Term, goal: Goal) -> Proof:
            within = apply("le" if term.op == "sup" else "ge", body_at(other, index), other)
            one = inside.given(Draft(goal).then("fix", index), each).have(within, self.search.solve)
            return one.keep([each.statement, within]).by()

        draft = self._draft(term, each.constant).have(some, self.search.solve)
        draft, facts = draft.then("obtain", some, member := new("some", draft.goal, index)), []
        for end, other in (ends, ends[::-1]):
            most = other + sign * each.statement.args[1]
            draft = draft.then("extremum", end, most, member, by=[evident, partial(bounds_all, other)])
            facts.append(apply("ge" if term.op == "sup" else "le", most, end))
        return Bound(draft.goal.claim, each.constant, draft.keep(facts).by())

    def _by_hypothesis(self, term: Term) -> Bound:
        """A Lipschitz function, or a smooth one's gradient, at a Lipschitz argument."""
        if term.op in SLOPES and not self._varies(term.args[0]):
            choices: Iterator[tuple[Term, Term]] = iter([(term.args[1], term.args[0])])
        elif any(part.op == "call" and self._varies(part) for part in exposed(term)) and term.is_number:
            choices = compositions(term, self.x, self.context)
        else:
            raise Stuck(self.context)
        for argument, outer in choices:
            for _, known in stated_of(self.context, outer):
                if known.op == ("smooth" if term.op in SLOPES else "lipschitz"):
                    with suppress(Stuck):
                        return self._composed(term, argument, known, partial(recalled, f=outer))
        raise Stuck(self.context)

    def _composed(self, term: Term, argument: Term, known: Term, by: Tactic) -> Bound:
        part = self.bound(argument)
        constant = known.args[1] if argument is self.x else _size(self.context, known.args[1]) * part.constant
        ends = (at_point(argument, self.x, point) for point in (self.u, self.v))
        draft = defined_at(
            self._draft(term, constant).have(known, by), known, *ends, by=partial(in_range, self.search)
        )
        return self._from(term, constant, [part], draft)

    def _by_outer_function(self, term: Term) -> Bound:
        """An elementary function of one number, whose derivative is bounded."""
        for argument, outer in compositions(term, self.x, self.context) if term.is_number else ():
            z, _, body = outer.args
            if argument.is_number and FALSE not in smooth(body, z):
                for constant in _steepest(self.context, z, body):
                    with suppress(Stuck):
                        known = apply("lipschitz", outer, constant)
                        return self._composed(term, argument, known, partial(self._by_slopes, z, body))
        raise Stuck(self.context)

    def _by_slopes(self, z: Term, body: Term, goal: Goal) -> Proof:
        kept = (h for h in ground(goal) if h.free <= goal.claim.free)
        return Draft(goal).keep(kept).by(partial(by_slopes, self.search))


def _size(goal: Goal, constant: Term) -> Term:
    return constant if ring_of(goal).holds(constant >= 0) else norm(constant)


def _steepest(goal: Goal, z: Term, body: Term) -> Iterator[Term]:
    """Simple numbers just above the largest slope that floats see, if that seems to be bounded."""
    if body.free != {z}:
        return
    grid = np.sinh(np.linspace(-4, 4, 801))
    floats = Floats()
    floats.found[z] = grid, np.abs(grid)
    with np.errstate(all="ignore"):
        slopes = np.abs(floats(derivative(body, z))[0] + 0 * grid)
    if np.isfinite(slopes).all() and slopes.max() <= 1.01 * slopes[50:-50].max():
        for limit in (8, 100):
            yield lift(min(Fraction(int(np.ceil(slopes.max() * k - 1e-9)), k) for k in range(1, limit + 1)))


def by_slopes(search: Search, goal: Goal) -> Proof:
    """By a bound on the gradient."""
    f, constant = goal.claim.args

    def each(left: Goal) -> Proof:
        by: list[Tactic] = [
            partial(by_regularity, search),
            lambda one: worked_out(search, at_points(Draft(one))).by(search.solve),
        ]
        return fixed(Draft(left), 1)[0].by(lambda both: step(both, "split", by=by))

    by: list[Tactic] = [partial(convex_range, search, f=f), each]
    return invoke(
        Draft(goal), "lipschitz_by_slopes", like_bound(f, "x"), by, L=constant, **as_unknowns(f)
    ).by(stated)


def _by_parts(search: Search, goal: Goal, u: Term, v: Term) -> Proof:
    """The claim bounds the change in a formula, from v to u, by a multiple of their distance."""
    x = point_like(u, "x", goal)
    change = goal.claim.args[0].args[0]
    term = at_point(
        change.args[0] if change.is_array or len(change.args) == 2 else total(change.args[:-1]), u, x
    )
    pair = Pair(search, goal, x, u, v)
    found = pair.bound(term)
    enough = (
        found.constant <= goal.claim.args[1].args[0]
        if len(goal.claim.args[1].args) == 2
        else found.constant <= product(goal.claim.args[1].args[:-1])
    )
    draft = pair.given(Draft(goal).have(enough, search.solve), found)
    return draft.keep([enough, found.statement]).by(by_expansion)


def _apart(search: Search, goal: Goal) -> Proof:
    draft, (u, v) = fixed(Draft(goal), 2)
    draft = worked_out(search, draft)
    ways: list[Tactic] = [partial(_by_parts, search, u=u, v=v), search.solve]
    plain = degree(draft.goal.claim.args[0].args[0], name_of(u)) <= 1
    for way in ways[::-1] if plain and "opnorm" not in operators(draft.goal.claim) else ways:
        with suppress(Stuck):
            return draft.by(way)
    raise Stuck(goal)


def between_two_points(search: Search, goal: Goal) -> Proof:
    """The claim says of two points that the gradient of a formula is Lipschitz."""
    match goal.claim:
        case Term("le", (Term("norm", (change,)), bound)) if len(ends := atoms(["gradient"], change)) == 2:
            (f, u), (_, v) = (end.args for end in ends)
            found = linear_in(goal, bound, [norm(minus(u, v))])
            if found is not None and found[0] is ZERO and not is_unknown(f):
                shape = apply("smooth", f, found[1][0])
                draft = Draft(goal).have(shape, partial(smooth_function, search))
                return defined_at(draft, shape, u, v).by(by_expansion)
    raise Stuck(goal)


def lipschitz_function(search: Search, goal: Goal) -> Proof:
    if goal.claim.op != "lipschitz":
        raise Stuck(goal)
    f = goal.claim.args[0]
    ways: list[Tactic] = [lambda whole: unfolded(Draft(whole), whole.claim)[0].by(partial(_apart, search))]
    if f.args[2].is_number:
        on_line = f.sort.shape is None and FALSE not in smooth(f.args[2], f.args[0])
        ways.insert(0 if on_line or is_unknown(f) else 1, partial(by_slopes, search))
    for way in ways:
        with suppress(Stuck):
            return way(goal)
    raise Stuck(goal)


def smooth_function(search: Search, goal: Goal) -> Proof:
    if goal.claim.op != "smooth":
        raise Stuck(goal)
    f = goal.claim.args[0]

    def by_definition(whole: Goal) -> Proof:
        by: list[Tactic] = [partial(by_regularity, search), partial(_apart, search)]
        return unfolded(Draft(whole), whole.claim)[0].by(lambda both: step(both, "split", by=by))

    ways: list[Tactic] = [by_definition, partial(_by_curvature, search)]
    for way in reversed(ways) if f.sort.shape is None else ways:
        with suppress(Stuck):
            return way(goal)
    raise Stuck(goal)


def _by_curvature(search: Search, goal: Goal) -> Proof:
    f, constant = goal.claim.args
    like = like_bound(f, "x")
    if like.is_array and like.shape[1] is not ONE:
        raise Stuck(goal)

    def stretches(left: Goal) -> Proof:
        draft, _ = fixed(Draft(left), 1)
        if like.is_array:
            return worked_out(search, draft).by(search.solve)
        second = draft.goal.claim.args[0].args[0].args[0]
        bounded = apply("and", second <= constant, -constant <= second)
        draft = draft.have(bounded, lambda one: worked_out(search, Draft(one)).by(search.solve))
        return draft.keep(bounded.args).by(by_algebra)

    def each(left: Goal) -> Proof:
        by: list[Tactic] = [partial(by_regularity, search), stretches]
        return fixed(Draft(left), 1)[0].by(lambda both: step(both, "split", by=by))

    by: list[Tactic] = [
        partial(convex_range, search, f=f),
        partial(by_regularity, search),
        each,
        search.solve,
    ]
    return invoke(Draft(goal), "smooth_by_curvature", like, by, L=constant, **as_unknowns(f)).by(stated)
