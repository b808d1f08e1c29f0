"""SymPy's values of integrals, series, limits and means over sources."""

import sympy as sp

from derivations.kernel.bounds import bounds
from derivations.search.refute.continuum import SOURCES, as_integral, is_estimated
from derivations.search.refute.unfolding import Unsupported
from derivations.search.sympy_bridge import ConversionError, Expr, from_sympy, to_sympy
from derivations.terms import Term, conjuncts, lift, substitute, var, variables


def closed_form(term: Term) -> Term:
    """A constant that the term is likely to equal. Raises Unsupported if SymPy finds none."""
    try:
        found = from_sympy(sp.expand(_worked_out(term)))
    except (ConversionError, NotImplementedError, TypeError, ValueError, sp.PoleError):
        raise Unsupported from None
    if found.free or is_estimated(found):
        raise Unsupported
    return found


def _worked_out(term: Term) -> Expr:
    if not is_estimated(term):
        return to_sympy(term).doit()
    match term:
        case Term("E", (body,)):
            return _worked_out(_over_sources(body))
        case Term("integral" | "series" as op, (name, where, body)):
            found = bounds(conjuncts(where), name)
            low, high = ([_worked_out(b.value) for b in found if b.side == side] for side in (-1, 1))
            low, high = sp.Max(-sp.oo, *low), sp.Min(sp.oo, *high)
            if op == "series":
                k = sp.Dummy(integer=True, nonnegative=True)
                return sp.summation(_worked_out(body).subs(to_sympy(name), k), (k, low, high))
            return (
                sp.S.Zero
                if (low >= high) is sp.true
                else sp.integrate(_worked_out(body), (to_sympy(name), low, high))
            )
        case Term("limit" | "limit_up", (Term("lambda", (name, where, body)), *point)):
            from_below = any(b.side == 1 for b in bounds(conjuncts(where), name))
            target = _worked_out(point[0]) if point else sp.oo
            return sp.limit(_worked_out(body), to_sympy(name), target, "-" if from_below else "+")
        case _ if term.operator.binds:
            raise Unsupported
    names = [var(f"#{k}") if arg.is_number and is_estimated(arg) else arg for k, arg in enumerate(term.args)]
    values = {x.name: _worked_out(arg) for x, arg in zip(names, term.args, strict=True) if x is not arg}
    if is_estimated(outer := term.rebuild(*names)):
        raise Unsupported
    return to_sympy(outer, values).doit()


def _over_sources(body: Term) -> Term:
    for source in (v for v in variables(body) if v in SOURCES):
        if SOURCES[source] == "rademacher":
            body = (substitute(body, {source: lift(1)}) + substitute(body, {source: lift(-1)})) / 2
        else:
            body = as_integral(body, source)
    return body
