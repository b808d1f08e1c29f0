"""Side conditions: the quick test of whether hypotheses give a sign or a bound."""

from functools import lru_cache

from derivations.kernel.intervals import constant_truth
from derivations.kernel.smt import contradictory
from derivations.terms import BINDERS, RANDOM_BINDERS, Term, negate

_OPAQUE = {"exp", "log", "log2", "cosh", "sinh", "tanh", "atan", "call", *BINDERS, *RANDOM_BINDERS}
_SMALL = 10
_FEW_ROOTS = 28


@lru_cache(maxsize=20_000)
def opaque_parts(term: Term) -> frozenset[Term]:
    """The subterms that are not algebraic functions of their arguments."""
    if term.op in BINDERS or term.op in RANDOM_BINDERS:
        return frozenset((term,))
    inner = frozenset().union(*map(opaque_parts, term.args))
    own = term.op in _OPAQUE or (term.op == "pow" and term.args[1].op != "num")
    return inner | {term} if own else inner


@lru_cache(maxsize=20_000)
def radicals(term: Term) -> frozenset[Term]:
    """The square roots and fractional powers in a term."""
    inner = frozenset().union(*map(radicals, term.args))
    fractional = term.op == "pow" and term.args[1].op == "num" and term.args[1].value.denominator > 1
    return inner | {term} if term.op == "sqrt" or fractional else inner


def _symbols(term: Term) -> frozenset[Term]:
    return term.free | opaque_parts(term)


@lru_cache(maxsize=50_000)
def follows(hypotheses: tuple[Term, ...], formula: Term) -> bool:
    """Whether the formula plainly follows: a fixed, small amount of work on the hypotheses near it."""
    if formula in hypotheses:
        return True
    if not formula.free and (truth := constant_truth(formula)) is not None:
        return truth
    own = opaque_parts(formula)
    usable = [
        h for h in hypotheses if h.size <= _SMALL or all(p in own or p.size <= 2 for p in opaque_parts(h))
    ]
    reached, before = _symbols(formula), None
    while reached != before:
        before = reached
        reached = reached.union(*(_symbols(h) for h in usable if _symbols(h) & reached))
    query = (*(h for h in usable if _symbols(h) & reached), negate(formula))
    return contradictory(query, effort=1, roots=sum(f.size * len(radicals(f)) for f in query) <= _FEW_ROOTS)
