"""The inequalities that a function's properties give between the points in view."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, permutations, product

from derivations.kernel import Goal, Proof
from derivations.search.convexity.gradients import REGULAR, by_regularity
from derivations.search.convexity.points import MAX_POINTS, calls_in, distinct, points_of, share_of
from derivations.search.convexity.properties import SHAPES, in_range
from derivations.search.convexity.shapes import along_segment
from derivations.search.convexity.steps import (
    as_unknowns,
    defined_at,
    derivatives_in,
    differentiated_twice,
    identity,
    invoke,
    is_share,
    is_whole,
    last,
    mix,
    origin,
    plainly,
    rewritten,
    same_formula,
    stated,
)
from derivations.search.convexity.subgradients import with_subgradient
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import Value, use
from derivations.search.strategy import Search
from derivations.search.structures.atoms import by_algebra, ground
from derivations.terms import COMPARISONS, ONE, ZERO, Term, apply
from derivations.terms.arrays import minus, scale
from derivations.terms.binders import like_bound
from derivations.terms.operators.analysis import slope, whole


@dataclass
class Function:
    """A formula, with what the hypotheses say of it."""

    formula: Term
    known: dict[str, Term] = field(default_factory=dict)
    subgradients: list[Term] = field(default_factory=list)

    @property
    def shape(self) -> Term | None:
        return self.known.get("strongly_convex", self.known.get("convex"))


def functions(goal: Goal) -> list[Function]:
    found: list[Function] = []
    for h in (h for h in goal.hypotheses if h.op in (*SHAPES, "subgradient")):
        same = next((f for f in found if same_formula(f.formula, h.args[0])), None)
        if same is None:
            found.append(same := Function(whole(h.args[0])))
        if h.op == "subgradient":
            same.subgradients.append(h)
        else:
            same.known.setdefault(h.op, h)
    return found


class Inequalities:
    """Adds those of one function to a draft. One whose conditions are not shown is left out."""

    def __init__(self, search: Search, draft: Draft, function: Function) -> None:
        self.draft, self._search, self._function = draft, search, function
        self._f, self._known = function.formula, function.known
        self.points = points_of(draft.goal, self._f)
        self._sloped = [x for x in points_of(draft.goal, self._f, slopes=True) if self._has_slope(x)]
        self._subgradients = list(function.subgradients)
        if not self.points and not calls_in(draft.goal.claim) and draft.goal.claim.op in COMPARISONS:
            self._with_two_points()

    def _with_two_points(self) -> None:
        """A claim about the constants alone needs any two points that differ."""
        x = like_bound(self._f, "x")
        if not x.is_array:
            self.points = [ZERO, ONE]
        elif x.shape[1] is ONE:
            with suppress(Stuck):
                self.draft = use(self.draft, "linear.ones", n=x.shape[0])
                self.points = [origin(x), apply("ones", *x.shape)]

    def _has_slope(self, x: Term) -> bool:
        with suppress(Stuck):
            self.draft = self.draft.have(
                apply("differentiable_at", self._f, x), partial(by_regularity, self._search)
            )
            return True
        return False

    def _use(self, key: str, known: Term, x: Term, y: Term | None = None, **values: Value) -> None:
        """A lemma about the function of a hypothesis."""
        f = known.args[0]

        def by(goal: Goal) -> Proof:
            if goal.claim.op == "forall" and y is not None:
                return along_segment(self._search, goal, f, y, x)
            with suppress(Stuck):
                return stated(goal)
            return by_regularity(self._search, goal) if goal.claim.op in REGULAR else _inside(goal)

        self._search.spend(self.draft.goal, 1)
        values |= {"x": x, **as_unknowns(f), **({} if y is None else {"y": y})}
        values |= {
            name: self._known[op].args[1]
            for name, op in (("mu", "strongly_convex"), ("L", "smooth"))
            if op in self._known and name not in values
        }
        with suppress(Stuck):
            self.draft = invoke(self.draft, key, x, by, **values)

    def _define(self, known: Term, *values: Term) -> None:
        self._search.spend(self.draft.goal, 1)
        with suppress(Stuck):
            self.draft = defined_at(self.draft, known, *values, by=_inside)

    def plain(self) -> None:
        """Those that bring no new term into the goal."""
        shape, smooth = self._function.shape, self._known.get("smooth")
        for x, y in product(self._sloped, self.points):
            if x is not y and shape is not None:
                self._use("tangent" if shape.op == "convex" else "strong_tangent", shape, x, y)
            if x is not y and smooth is not None:
                self._use("descent", smooth, x, y)
        if smooth is not None:
            for pair in combinations(self._sloped, 2):
                self._define(smooth, *pair)
        self._of_subgradients(self._subgradients)
        if (bounded := self._known.get("lipschitz")) is not None:
            for pair in combinations(self.points, 2):
                self._define(bounded, *pair)
            for x in self._sloped:
                self._use("bounded_gradient", bounded, x, L=bounded.args[1])
        if shape is not None:
            self._of_mixtures(shape)
        self._of_curvature()

    def _of_mixtures(self, shape: Term) -> None:
        for p, u, v, t in self._between():
            with suppress(Stuck):
                chord = defined_at(self.draft.have(is_share(t), by_algebra), shape, u, v, t, by=_inside)
                self.draft = rewritten(chord, mix(t, u, v), p, identity)

    def _of_subgradients(self, stated_ones: list[Term]) -> None:
        shape, bounded = self._function.shape, self._known.get("lipschitz")
        for below in stated_ones:
            _, x, g = below.args
            for y in distinct(self.draft.goal, [x, *self.points])[1:]:
                if shape is not None and shape.op == "strongly_convex":
                    self._use("strong_subgradient", shape, x, y, g=g)
                else:
                    self._define(below, y)
            if bounded is not None:
                self._use("bounded_subgradient", bounded, x, g=g, L=bounded.args[1])
            if x in self._sloped:
                self._use("only_subgradient", below, x, g=g)

    def _between(self) -> Iterator[tuple[Term, Term, Term, Term]]:
        """A point that is written as a mixture of two others, those, and the share of the first."""
        goal = self.draft.goal
        for p, (u, v) in product(self.points, combinations(self.points, 2)):
            if p not in (u, v) and (t := share_of(goal, p, u, v)) is not None:
                yield p, u, v, t

    def _of_curvature(self) -> None:
        shape, smooth = self._function.shape, self._known.get("smooth")
        for term in derivatives_in(self.draft.goal.claim, *ground(self.draft.goal)):
            f, x = differentiated_twice(term), term.args[1]
            if f is None or not same_formula(f, self._f):
                continue
            stem, values = ("hessian", {}) if x.is_array else ("curvature", {"w": ONE})
            if shape is not None:
                self._use(stem if shape.op == "convex" else f"strong_{stem}", shape, x, **values)
            if smooth is not None:
                self._use(f"bounded_{stem}", smooth, x, **values)

    def tight(self) -> None:
        """With a gradient or a subgradient at each point, and with the steps of gradient descent."""
        shape, smooth = self._function.shape, self._known.get("smooth")
        if shape is not None and smooth is not None and is_whole(shape.args[0]) and is_whole(smooth.args[0]):
            for x, y in permutations(self.points[: MAX_POINTS - 1], 2):
                self._use("cocoercive" if shape.op == "convex" else "interpolation", shape, x, y)
            self._of_subgradients(self._subgradients)
            return
        self._sloped = [x for x in self.points if self._has_slope(x)]
        if shape is not None and not self._sloped and is_whole(shape.args[0]):
            inner_points = [
                p for p in self.points if p.op not in ("array", "call") and (p.is_array or p.op != "num")
            ]
            for x in inner_points or self.points:
                self._with_subgradient(shape, x)
        self.plain()

    def _with_subgradient(self, shape: Term, x: Term) -> None:
        with suppress(Stuck):
            self.draft = with_subgradient(self.draft, shape.args[0], x, partial(in_range, self._search))
            self._subgradients.append(last(self.draft))

    def downhill(self) -> None:
        """Bring into view the values after a step of gradient descent."""
        if (smooth := self._known.get("smooth")) is not None:
            for x in self._sloped:
                self._use("descent", smooth, x, minus(x, scale(1 / smooth.args[1], slope(self._f, x))))


def _inside(goal: Goal) -> Proof:
    """A point is in a range."""
    with suppress(Stuck):
        return plainly(goal)
    return Draft(goal).keep(ground(goal)).by(by_algebra)
