"""Hands results to `numeric`, which works out the other side for itself."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from derivations.kernel.context import follows
from derivations.search.sympy_bridge import Expr, to_sympy
from derivations.terms import Term, var, variables
from derivations.theory.writing import Check
from numeric import CrossCheck

if TYPE_CHECKING:
    from numeric.domains import Domain


def sampled(term: Term) -> Expr:
    """The term as a formula to sample. In it h stands for h(x), and E[g] for one draw of g."""

    def pointwise(part: Term) -> Term:
        if part.op == "call":
            return var(part.name)
        return pointwise(part.args[0]) if part.op == "E" else part.rebuild(*map(pointwise, part.args))

    return to_sympy(pointwise(term))


def ranges(term: Term, given: Iterable[Term], *, besides: Term) -> "dict[str, Domain]":
    """Where to draw each parameter of a term from."""
    known = tuple(given)
    return {
        v.name: "positive" if follows(known, v > 0) else "real" for v in variables(term) if v is not besides
    }


def together(*checks: Check) -> Check:
    def check(*, samples: int, seed: int) -> CrossCheck:
        return CrossCheck.combine(part(samples=samples, seed=seed) for part in checks)

    return check
