"""A problem in one layout, and the stream of those."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from itertools import product as tuples

from derivations.kernel import Model, Undecided
from derivations.kernel.algebra import algebra
from derivations.kernel.polynomials import TooLarge
from derivations.search.refute.continuum import closed_truth, is_estimated, layers
from derivations.search.refute.roots import minus
from derivations.search.refute.unfolding.chance import ChanceWriter
from derivations.search.refute.unfolding.layouts import layouts
from derivations.search.refute.unfolding.models import Reading
from derivations.search.refute.unfolding.unknowns import Key, Unknowns, key_of
from derivations.search.refute.unfolding.values import Unsupported, numbers_in
from derivations.search.refute.unfolding.writing import Point
from derivations.terms import (
    FALSE,
    TRUE,
    ZERO,
    NotDifferentiable,
    Problem,
    Term,
    TermError,
    conjuncts,
    derivative,
    eq,
    implies,
    lift,
    substitute,
    surely,
)

MAX_INSTANCES = 25
#: A unit of work is the writing of one node. Trying a layout takes a hundred more.
WORK = 2_000


class Unmet(Unsupported):
    """A hypothesis fails in this layout, whatever the unknowns are."""

    def __init__(self, hypothesis: Term) -> None:
        super().__init__()
        self.hypothesis = hypothesis


class Unfolding:
    """`given` and `claim` are formulas in the problem's `constants` and unknown `weights` and `values`."""

    def __init__(self, writer: ChanceWriter) -> None:
        unknowns, layout = writer.unknowns, writer.layout
        self.problem, self.writer = unknowns.problem, writer
        built_in = {definition.hypothesis for definition in unknowns.definitions.values()}
        built_in |= set(writer.sources.equations.values() if writer.sources else ())
        tables = unknowns.everywhere.keys() - layout.formulas.keys() - unknowns.definitions.keys()
        # What is said of a table at all points comes last, when it has its rows.
        late = [h for h in unknowns.given if tables and _is_about(h, tables) and _is_infinite(unknowns, h)]
        for hypothesis in (h for h in unknowns.given if h not in built_in and h not in late):
            self._suppose(hypothesis)
        claim = self.unfold(self.problem.claim)
        for hypothesis in (h for h in late if h not in built_in):
            self._suppose(hypothesis)
        for general in [h for h in writer.given if h.op == "forall"] if late else ():
            writer.given += self._at_rows(general)
        while claim.op == "forall":  # where it fails is one more unknown
            writer.given += conjuncts(claim.args[1])
            claim = claim.args[2]
        self.claim, self.given = claim, [h for h in dict.fromkeys(writer.given) if h is not TRUE]
        #: Each probability, with its value where outcomes are equally likely.
        self.even = {} if writer.sources else writer.space.weights
        self.weights = list(self.even)
        self.is_product = len(writer.space.factors) > 1
        formulas = (*self.given, claim)
        free = frozenset().union(*(formula.free for formula in formulas))
        found = [v for v in dict.fromkeys(p for f in formulas for p in f.walk()) if v in free]
        self.constants = [v for v in found if not v.name.startswith("#")]
        self.values = [v for v in found if v.name.startswith("#") and v not in self.even]

    def _suppose(self, hypothesis: Term) -> None:
        pending = conjuncts(self.unfold(hypothesis))
        while pending:
            part = pending.pop(0)
            if part.op == "exists":  # its witness is one more unknown
                pending += conjuncts(part.args[1]) + conjuncts(part.args[2])
            elif part is FALSE or (not part.free and is_estimated(part) and closed_truth(part) is not True):
                raise Unmet(hypothesis)
            elif part.free or not is_estimated(part):
                self.writer.given += [part, *_tangency(part)]
        self.writer.note_moment(hypothesis)

    def _at_rows(self, general: Term) -> list[Term]:
        """Instances where the tables have rows, and next to those. They bound or fix the tables' values."""
        names, where, body = layers(general)
        rows = (row for table in self.writer.tables.values() for row in table.rows)
        numerals = {x.value for row in rows for arg in row for x in numbers_in(arg) if x.op == "num"}
        beside = (min(numerals, default=0) - 1, *(max(numerals, default=0) + k for k in (1, 2)))
        points = islice(tuples(map(lift, sorted({*numerals, *beside})), repeat=len(names)), MAX_INSTANCES)
        found = (
            self.writer.write(implies(where, body), dict(zip(names, point, strict=True))) for point in points
        )
        return [part for formula in found for part in conjuncts(formula) if part.free or part is FALSE]

    def unfold(self, term: Term) -> Term:
        """Another term about the problem's variables, in the same unknowns."""
        try:
            return self.writer.write(surely(term) if term.is_formula else term, {})
        except (TermError, ArithmeticError, RecursionError):
            raise Unsupported from None

    @cached_property
    def is_estimated(self) -> bool:
        """Whether it has an integral, a limit, or another binder over infinitely many values."""
        return any(map(is_estimated, (self.claim, *self.given)))

    def model(self, point: Point, tidy: Callable[[Term], Term]) -> Model:
        """The model that a value for each unknown stands for. Raises ArithmeticError if there is none."""
        try:
            return Reading(self.writer, point, tidy).model()
        except (Unsupported, TermError):
            raise Undecided("a value cannot be written down") from None


def _tangency(formula: Term) -> list[Term]:
    """An inequality that holds on the whole line and is tight at 0 has sides with one slope there."""
    if formula.op != "forall" or formula.args[1] is not TRUE or formula.args[2].op not in ("le", "ge"):
        return []
    x, gap, ring = formula.args[0], minus(*formula.args[2].args), algebra(())
    with suppress(NotDifferentiable, TooLarge):
        if ring.equal(substitute(gap, {x: ZERO}), ZERO):
            return [eq(ring.simplify(substitute(derivative(gap, x), {x: ZERO})), 0)]
    return []


def _is_about(formula: Term, functions: set[Key]) -> bool:
    return any(part.op == "call" and key_of(part) in functions for part in formula.walk())


def _is_infinite(unknowns: Unknowns, formula: Term) -> bool:
    return any(part.operator.binds and not unknowns.is_finite(part) for part in formula.walk())


def unfoldings(problem: Problem, most: int, work: int = WORK) -> Iterator[Unfolding]:
    """The problem's unfoldings with up to `most` levels to a factor, likeliest first, while work lasts."""
    unknowns = Unknowns(problem)
    seen: set[tuple[Term, ...]] = set()
    unmet: list[tuple[dict[Term, int], dict[Key, object]]] = []
    for layout in layouts(unknowns, most):
        work -= 1
        if work < 0:
            return
        if any(
            sizes.items() <= layout.sizes.items() and formulas.items() <= layout.formulas.items()
            for sizes, formulas in unmet
        ):
            continue
        writer = None
        try:
            unfolding = Unfolding(writer := ChanceWriter(unknowns, layout))
        except Unmet as failure:
            hypothesis = failure.hypothesis
            used = {key_of(part) for part in hypothesis.walk() if part.op in ("call", "rvar")}
            if used <= layout.formulas.keys() and hypothesis.free.isdisjoint(unknowns.sets):
                sizes = {v: n for v, n in layout.sizes.items() if v in hypothesis.free}
                unmet.append((sizes, {key: layout.formulas[key] for key in used}))
            continue
        except (Unsupported, TermError, ArithmeticError):
            continue
        finally:
            work -= 100 + (writer.steps if writer else 0)
        if (formulas := (unfolding.claim, *unfolding.given)) not in seen and FALSE not in unfolding.given:
            seen.add(formulas)
            yield unfolding
