"""The values that hypotheses give to moments and to conditional expectations."""

from contextlib import suppress

from derivations.search.probability.bounds import is_conditional
from derivations.search.probability.facts import whatever
from derivations.search.probability.hypotheses import instances, sources
from derivations.search.probability.monomials import coefficients
from derivations.search.probability.normal_form import normal
from derivations.search.probability.rewriting import Same, equation
from derivations.search.probability.scope import FAILURES, Scope, remembered
from derivations.search.structures.atoms import operators
from derivations.terms import ZERO, Term, apply, eq, ne

#: The operators that average a number.
AVERAGES = frozenset(("E", "P", "Var", "Cov", "Pgiven", "Egiven", "mean", "regression"))


def has_averages(term: Term) -> bool:
    return not AVERAGES.isdisjoint(operators(term))


def _rank(term: Term) -> tuple[object, ...]:
    """An equation is solved for its largest average, and for a conditional one before any other."""
    averages = (part for part in term.walk() if part.op in ("E", "P") or is_conditional(part))
    return max(((is_conditional(part), part.order) for part in averages), default=(False, (0,)))


@remembered
def stated_value(scope: Scope, atom: Term) -> Same:
    """An equation among the hypotheses, solved for this average."""
    if not scope.informed:
        raise scope.stuck(atom)
    for fact in instances(scope, lambda body: body.op == "eq" and has_averages(body), atom):
        if sources(fact.claim).isdisjoint(sources(atom)) or fact.claim.is_random != atom.is_random:
            continue
        with suppress(*FAILURES):
            left, right = fact.claim.args
            gap = normal(scope.uninformed, apply("add", left, -right))
            parts = coefficients(scope.ring, gap.new, has_averages)
            c = parts.pop(atom, ZERO)
            if all(_rank(part) < _rank(atom) for part in parts) and scope.ring.holds(ne(c, 0)):
                value, share = scope.ring.simplify(atom - gap.new / c), scope.ring.simplify(1 / c)
                zero = whatever([left, right, gap.new], eq(gap.new, 0), fact, gap.fact)
                split = scope.identity(atom, apply("add", value, apply("mul", share, gap.new))).fact
                return equation(whatever([atom, value, share, gap.new], eq(atom, value), zero, split))
    raise scope.stuck(atom)
