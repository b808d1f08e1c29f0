"""Building statements about limits, derivatives, series and intervals."""

from typing import NamedTuple

from derivations.terms.binders import function
from derivations.terms.build import TRUE, all_of, apply, eq, fresh, ne
from derivations.terms.operators.analysis import partial_sums
from derivations.terms.tree import Operand, Term, lift


class Approach(NamedTuple):
    """x tends to a point within a range; with no point, it grows without bound. The point is free of x."""

    x: Term
    where: Term
    point: Term | None

    @property
    def suffix(self) -> str:
        """What the names of operators and lemmas end in."""
        return "_up" if self.point is None else ""

    def _about(self, op: str, body: Term, *rest: Term) -> Term:
        at = () if self.point is None else (self.point,)
        return apply(op + self.suffix, function(self.x, body, self.where), *at, *rest)

    def tends(self, body: Term, value: Term) -> Term:
        return self._about("tends", body, value)

    def limit(self, body: Term) -> Term:
        return self._about("limit", body)

    def _near(self, *others: Term) -> tuple[Term, Term]:
        """A radius, and the formula which says that x is in the range and that near."""
        r, x = fresh("r", self.limit(self.x), *others), self.x
        close = (x > 1 / r,) if self.point is None else (ne(x, self.point), apply("abs", x - self.point) < r)
        return r, apply("and", self.where, *close)

    def eventually(self, condition: Term) -> Term:
        r, near = self._near(condition)
        return apply("exists", r, r > 0, apply("forall", self.x, near, condition))

    def reached(self) -> Term:
        """The range comes as near as one likes."""
        r, near = self._near()
        return apply("forall", r, r > 0, apply("exists", self.x, near, TRUE))


def has_slope(f: Term, at: Term, value: Term) -> Term:
    return all_of((apply("differentiable_at", f, at), eq(apply("derivative", f, at), value)))


def interval(x: Term, low: Term | None, high: Term | None) -> Term:
    """x is strictly between the ends. None is an infinite one."""
    return all_of((TRUE if low is None else low < x, TRUE if high is None else x < high))


def series(index: Term, first: Operand, body: Term) -> Term:
    return apply("series", index, all_of((apply("integer", index), lift(first) <= index)), body)


def converges(whole: Term, value: Term | None = None) -> Term:
    """The partial sums of a series tend to the value, or else to the series."""
    return apply("tends_up", partial_sums(*whole.args), whole if value is None else value)
