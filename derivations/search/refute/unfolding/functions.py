"""An unknown function as a table of unknown values."""

from collections.abc import Callable, Mapping

from derivations.search.refute.unfolding.values import by_cases, entrywise, joined, same
from derivations.terms import TRUE, Term, all_of, apply, eq, var

Arguments = tuple[Term, ...]


class Table:
    def __init__(self, new: Callable[[str], Term]) -> None:
        """`new` makes an unknown value, from a suffix for its name."""
        self._new = new
        self.rows: dict[Arguments, Term] = {}
        #: The value at all other points, once that matters.
        self.elsewhere: Term | None = None

    def at_point(self, args: Arguments) -> Term:
        """A new unknown, unless the arguments equal those of an earlier row."""
        if args not in self.rows:
            self.rows[args] = self._new(str(len(self.rows)))
        return self._lookup(args, self.rows[args])

    def anywhere(self, args: Arguments) -> Term:
        """The value at arguments that run over infinitely many points."""
        if self.elsewhere is None:
            self.elsewhere = self._new("else")
        return self._lookup(args, self.elsewhere)

    def _lookup(self, args: Arguments, otherwise: Term) -> Term:
        cases = []
        for earlier, value in self.rows.items():
            if earlier == args:
                break
            cases.append((value, joined("and", map(same, earlier, args))))
        return by_cases([*cases, (otherwise, TRUE)])


def parameters_of(arity: int) -> Arguments:
    return (var("x"),) if arity == 1 else tuple(var(f"x{k + 1}") for k in range(arity))


def tabulated(parameters: Arguments, rows: Mapping[Arguments, Term], default: Term) -> Term:
    """The body of a function with these values, and the default everywhere else."""

    def test(args: Arguments) -> Term:
        pairs = zip(parameters, args, strict=True)
        return all_of(eq(apply("array", x, *a.shape) if a.is_array else x, a) for x, a in pairs)

    tests = list(map(test, rows))

    def number(otherwise: Term, *values: Term) -> Term:
        cases = [part for v, t in zip(values, tests, strict=True) if v is not otherwise for part in (v, t)]
        return apply("piecewise", *cases, otherwise, TRUE) if cases else otherwise

    return entrywise(number, default, *rows.values())
