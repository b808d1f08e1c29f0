"""What SymPy suggests. Nothing here is believed until the kernel has checked it."""

import sympy as sp

from derivations.errors import InputError
from derivations.search.sympy_bridge import from_sympy, to_sympy
from derivations.terms import Term

_FAILURES = (InputError, NotImplementedError, ValueError, TypeError, sp.PolynomialError)


def _symbols(term: Term, x: Term) -> dict[str, sp.Expr]:
    """Parameters are taken to be positive, which gives the plainest answers."""
    return {
        v.name: sp.Symbol(v.name, real=True) if v is x else sp.Symbol(v.name, positive=True)
        for v in term.free
    }


def antiderivative(body: Term, x: Term) -> Term | None:
    symbols = _symbols(body + x, x)
    try:
        found = sp.integrate(
            to_sympy(body, symbols), symbols[x.name], conds="none", meijerg=False, heurisch=False
        )
        return None if found.has(sp.Integral, sp.Piecewise) else from_sympy(found)
    except _FAILURES:
        return None


def stationary_points(objective: Term, x: Term) -> list[Term]:
    symbols = _symbols(objective, x)
    try:
        slope = sp.diff(to_sympy(objective, symbols), symbols[x.name])
        if slope.has(sp.Abs, sp.sign, sp.Heaviside, sp.Piecewise):
            return []
        roots = sp.solve(slope, symbols[x.name], check=False, simplify=False, cubics=False, quartics=False)
    except _FAILURES:
        return []
    found = []
    for root in roots[:4]:
        try:
            found.append(from_sympy(root))
        except _FAILURES:
            continue
    return found
