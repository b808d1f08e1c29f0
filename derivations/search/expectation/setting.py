"""What the strategies know about one goal: its quantities, their ranges, and sampled measures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.kernel.context import follows
from derivations.search.drafts import Draft, Tactic
from derivations.search.expectation.averaging import Relation, average
from derivations.search.expectation.bounded import ends
from derivations.search.expectation.calculus import Curve
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.integrability import is_integrable
from derivations.search.expectation.moments import (
    all_moments,
    at_outcome,
    mean,
    random_parts,
    sources,
    unique,
)
from derivations.search.expectation.pointwise import first, from_only, plainly
from derivations.search.expectation.span import Span, expand
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, domain, integrand


class Setting:
    """A quantity is a random term; it stands for its moment where a relation is averaged."""

    def __init__(self, goal: Goal, scalar: Tactic) -> None:
        self.goal, self.scalar = goal, scalar
        self.outcome = at_outcome(goal)
        self.ring = algebra(self.outcome)
        moments = all_moments(goal.claim, *goal.hypotheses)
        self._moments = {integrand(moment): moment for moment in reversed(moments)}
        self._integrable: dict[Term, bool] = {}
        #: The integrands of the goal's own moments.
        self.quantities = [g for g in unique(map(integrand, moments)) if g.is_random and self.integrable(g)]
        self._constants = tuple(h for h in self.outcome if not h.is_random)
        #: The signs and ranges of the goal's moments. Every other fact may rely on them.
        self.ranges = [fact for g in self.quantities for fact in self.range_facts(g)]
        self.known = goal.assuming(*(fact.statement for fact in self.ranges)).hypotheses
        self._constants += tuple(fact.statement for fact in self.ranges)

    def mean(self, quantity: Term) -> Term:
        if not quantity.is_random:
            return quantity
        return self._moments[quantity] if quantity in self._moments else mean(quantity)

    def value(self, quantity: Term) -> Term:
        """The mean, or the constant that a hypothesis says it is."""
        moment = self.mean(quantity)
        stated = (h.args[h.args[0] is moment] for h in self.known if h.op == "eq" and moment in h.args)
        return next((value for value in stated if not all_moments(value)), moment)

    def integrable(self, quantity: Term) -> bool:
        if quantity not in self._integrable:
            self._integrable[quantity] = is_integrable(self.goal, quantity)
        return self._integrable[quantity]

    def surely(self, formula: Term) -> bool:
        return follows(self.outcome, formula)

    def holds(self, formula: Term) -> bool:
        """Whether a formula about constants and moments plainly follows from what is known."""
        return follows(self._constants, formula)

    def tidy(self, constant: Term) -> Term:
        """The normal form of a term that is not random, if that is no longer."""
        simple = algebra(self._constants).simplify(constant)
        return simple if simple.size <= constant.size else constant

    def ends(self, quantity: Term, side: int) -> tuple[Term, ...]:
        return ends(self.outcome, quantity, side)

    def range_facts(self, g: Term) -> Iterator[Fact]:
        for side, weak, strict in ((-1, "ge", "gt"), (1, "le", "lt")) if self.mean(g).op != "P" else ():
            for end in self.ends(g, side):
                op = strict if self.surely(apply(strict, g, end)) else weak
                yield self.averaged(_compared(op, g, end), by=from_only(*self.outcome))

    @cached_property
    def span(self) -> Span:
        return Span(self.ring, self.quantities)

    @cached_property
    def monomials(self) -> list[Term]:
        """The integrable monomials of the quantities, but for those that are quantities already."""
        expansions = [expand(self.ring, g) for g in self.quantities]
        alone = {m for expansion in expansions if len(expansion) == 1 for m in expansion}
        found = (m for expansion in expansions for m in sorted(expansion, key=lambda term: term.order))
        return [m for m in unique(found) if m is not ONE and m not in alone and self.integrable(m)]

    @cached_property
    def events(self) -> list[Term]:
        """The indicators among the quantities, and those of the two tails of each two-sided event."""
        found = [g for g in self.quantities if g.op == "ind"]
        return unique((*found, *(part for g in found for part in tails_of(g))))

    @cached_property
    def squares(self) -> list[Term]:
        """Integrable squares that measure how far the sides of the events spread, and are not quantities."""
        found = []
        for part in (part for g in self.events for part in random_parts(g) if part.op == "abs"):
            found.append(part.args[0] ** 2)
        for x in sources(*self.events):
            found.append((x - apply("E", x)) ** 2)
        return [g for g in unique(found) if g not in self.quantities and self.integrable(g)]

    def curves(self, g: Term) -> list[Curve]:
        """The ways to see a quantity as a non-linear function of one integrable part of it."""
        whole = [Curve(g, u) for u in random_parts(g)[1:] if not Curve(g, u)(ZERO).is_random]
        whole.sort(key=lambda curve: (curve.argument not in self.quantities, curve.argument.size))
        found: list[Curve] = []
        span = Span(self.ring, [g])
        for curve in whole:
            if span.express(curve.argument) is None and self.integrable(curve.argument):
                span.add(curve.argument)
                found.append(curve)
        return found

    def guard(self, terms: Iterable[Term], *conditions: Term) -> Term:
        """What is not known of the conditions, and of those for the terms to be defined."""
        needed = [c for term in terms for c in domain(term) if c.op not in ("finite", "surely")]
        return all_of(c for c in unique((*needed, *conditions)) if not c.is_random and not self.holds(c))

    def averaged(
        self,
        relation: Relation,
        conclusion: Term | None = None,
        *,
        by: Tactic | None = None,
        where: Iterable[Term] = (),
        split: Term = TRUE,
    ) -> Fact:
        """The fact that comes of averaging a relation between quantities, or a conclusion from it."""
        statement = relation(self.mean)

        def of_moments(at: Callable[[Term], Term]) -> Term:
            return relation(lambda g: at(self.mean(g)) if g.is_random else g)

        def tactic(goal: Goal) -> Proof:
            return average(Draft(goal), of_moments, by or self.scalar).by(first(plainly, self.scalar))

        guard = self.guard([statement], *where) if split is TRUE else TRUE
        conclusion = statement if conclusion is None else conclusion
        return Fact(conclusion, tactic, relation(lambda g: g), guard, split)


def tails_of(indicator: Term) -> list[Term]:
    """The indicators of the events that this one's is the union or the intersection of."""
    match indicator.args[0]:
        case Term("le" | "lt" | "ge" | "gt" as op, (Term("abs", (u,)), t)) if not t.is_random:
            return [apply("ind", apply(op, side, t)) for side in (u, -u)]
        case Term("and" | "or", parts) if all(part.is_random for part in parts):
            return [apply("ind", part) for part in parts]
    return []


def _compared(op: str, g: Term, end: Term) -> Relation:
    return lambda at: apply(op, at(g), end)
