"""Side conditions: the quick test of whether hypotheses give a sign or a bound."""

from functools import lru_cache

from flint import ctx

from derivations.kernel.bounds import extent
from derivations.kernel.intervals import Enclosure, constant_truth
from derivations.kernel.smt import contradictory
from derivations.terms import BINDERS, RANDOM_BINDERS, Term, negate

_ALGEBRAIC = {
    "num",
    "var",
    "rvar",
    "pi",
    "e",
    "add",
    "mul",
    "neg",
    "div",
    "pow",
    "sqrt",
    "abs",
    "sign",
    "min",
}
_ALGEBRAIC |= {"max", "ind", "piecewise", "vector", "set"}
_SMALL = 10
_FEW_ROOTS = 28


@lru_cache(maxsize=20_000)
def opaque_parts(term: Term) -> frozenset[Term]:
    """The subterms that are not algebraic functions of their arguments."""
    if term.op in BINDERS or term.op in RANDOM_BINDERS:
        return frozenset((term,))
    inner = frozenset().union(*map(opaque_parts, term.args))
    own = not (term.op in _ALGEBRAIC or term.is_formula) or (term.op == "pow" and term.args[1].op != "num")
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
    small = tuple(h for h in hypotheses if h.size <= _SMALL)
    with ctx.workprec(64):
        truth = Enclosure({x: extent(small, x) for x in formula.free}).truth(formula)
    if truth is not None:
        return truth
    # A large hypothesis slows Z3, and helps only if the formula has all of its irrational parts.
    own = opaque_parts(formula) | radicals(formula)
    related = (h for h in hypotheses if all(p in own or p.size <= 2 for p in opaque_parts(h) | radicals(h)))
    return any(
        _by_z3(usable, formula) for usable in dict.fromkeys((small, (*dict.fromkeys((*small, *related)),)))
    )


def _by_z3(hypotheses: tuple[Term, ...], formula: Term) -> bool:
    reached, before = _symbols(formula), None
    while reached != before:
        before = reached
        reached = reached.union(*(_symbols(h) for h in hypotheses if _symbols(h) & reached))
    query = (*(h for h in hypotheses if _symbols(h) & reached), negate(formula))
    return contradictory(query, effort=1, roots=sum(f.size * len(radicals(f)) for f in query) <= _FEW_ROOTS)
