"""Refusing a problem that would mean one thing to SymPy and another here."""

from collections.abc import Iterable, Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from derivations.kernel.smt import contradictory
from derivations.search.sympy_bridge.operators import ConversionError, Expr
from derivations.search.sympy_bridge.reading import from_sympy_together
from derivations.terms import BINDERS, Problem, Term, conjuncts, fresh
from derivations.terms.binders import body_at, is_indexed, limits, range_at

#: Only real numbers can stand in these.
_ORDERED = ("lt", "le", "gt", "ge", "min", "max", "integer")
#: An identity between these that holds for real numbers holds for complex ones.
_ANALYTIC = ("num", "var", "pi", "e", "add", "mul", "neg", "div", "exp", "cosh", "sinh", "tanh", "call")


def require_same_meaning(objects: Iterable[Expr], problem: Problem, random: Iterable[str] = ()) -> None:
    """`objects` are those of the problem's formulas that came from SymPy."""
    exprs = [expr for expr in objects if isinstance(expr, sp.Basic)]
    known = tuple(part for h in problem.given for part in conjuncts(h))
    for term in from_sympy_together(exprs, random=random):
        _require_forwards(term, known)
    unknowns = {x for expr in exprs for x in (*expr.free_symbols, *expr.atoms(AppliedUndef)) if not x.is_real}
    terms = from_sympy_together([*exprs, *sorted(unknowns, key=str)], random=random)[len(exprs) :]
    for name in dict.fromkeys(term.name for term in terms if term.op != "rvar"):
        if not _may_be_taken_as_real(name, problem):
            raise ConversionError(
                f"to SymPy `{name}` may be complex, which could change the verdict\n"
                "  help: declare it with `real=True`"
            )


def _require_forwards(term: Term, known: tuple[Term, ...]) -> None:
    """SymPy's sum from 1 to -3 is minus that from -2 to 0, where ours is empty. Products are alike."""
    if term.op in ("sum", "prod") and is_indexed(term):
        first, last = limits(term)
        if not contradictory((*known, last + 2 <= first), effort=3):
            raise ConversionError(
                f"the range of `{term}` may run backwards, which SymPy does not take to be empty\n"
                f"  help: add a hypothesis such as `{last} >= {first}`"
            )
    if term.op in BINDERS:
        bound = term.args[0]
        value = fresh(bound.name, term, *known) if any(bound in t.free for t in (term, *known)) else bound
        _require_forwards(body_at(term, value), (*known, *conjuncts(range_at(term, value))))
    else:
        for arg in term.args:
            _require_forwards(arg, known)


def _may_be_taken_as_real(name: str, problem: Problem) -> bool:
    """A symbol with no assumptions is real if it is compared, or if the problem is an identity."""
    formulas = (problem.claim, *problem.given)
    compared = (part for formula in formulas for part in formula.walk() if part.op in _ORDERED)
    if any(name in _exposed(part) for part in compared):
        return True
    ends = (end for f in formulas for p in f.walk() if is_indexed(p) for end in limits(p))
    if any(name in _exposed(end) for end in ends):
        return True
    hypotheses = (part for h in problem.given for part in conjuncts(h))
    return all(_is_analytic(part, name, "eq") for part in conjuncts(problem.claim)) and all(
        _is_analytic(part, name, "ne") or _is_analytic(part, name, "eq", linear=True) for part in hypotheses
    )


def _mentions(term: Term, name: str) -> bool:
    return any(part.data == name for part in term.walk())


def _exposed(term: Term) -> Iterator[str]:
    """The names in a term, but for those in a modulus such as |z^2 + 1|, which is real whatever z is."""
    if isinstance(term.data, str):
        yield term.data
    for arg in term.args:
        yield from (name for name in _exposed(arg) if term.op != "abs" or _is_linear(arg, name))


def _is_linear(term: Term, name: str) -> bool:
    inner = [arg for arg in term.args if _mentions(arg, name)]
    alone = (term.op == "mul" and len(inner) == 1) or (term.op == "div" and inner == [term.args[0]])
    allowed = not inner or alone or term.op in ("add", "neg", "abs", "call")
    return allowed and all(_is_linear(arg, name) for arg in inner)


def _is_analytic(formula: Term, name: str, relation: str, *, linear: bool = False) -> bool:
    def is_smooth(term: Term) -> bool:
        if not _mentions(term, name):
            return True
        whole = term.op == "pow" and term.args[1].op == "num" and term.args[1].value.denominator == 1
        return (whole or term.op in (*_ANALYTIC, "sum", "prod")) and all(map(is_smooth, term.args))

    if not _mentions(formula, name):
        return True
    sides = formula.args
    return formula.op == relation and all(is_smooth(s) and (not linear or _is_linear(s, name)) for s in sides)
