"""Terms to SymPy."""

from collections.abc import Mapping

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from derivations.search.sympy_bridge.operators import (
    CONSTANTS,
    EVALUATED,
    UNEVALUATED,
    Cases,
    ConversionError,
    Expr,
    RandomVariable,
    inert,
)
from derivations.terms import (
    BINDERS,
    RANDOM_BINDERS,
    Term,
)
from derivations.terms.binders import is_indexed, limits


def to_sympy(term: Term, symbols: Mapping[str, Expr] | None = None) -> Expr:
    """The term in SymPy. A variable is a real symbol, unless `symbols` has one for its name."""
    chosen = symbols or {}
    done: dict[tuple[Term, bool], Expr] = {}

    def visit(part: Term, bound: bool) -> Expr:
        if (part, bound) not in done:
            inside = bound or part.op in (*BINDERS, *RANDOM_BINDERS)
            counted = part.op in ("sum", "prod") and is_indexed(part)
            operands = (part.args[0], *limits(part), part.args[2]) if counted else part.args
            args = [visit(arg, inside) for arg in operands]
            built = chosen.get(part.name) if part.op in ("var", "rvar") else None
            built = _node(part, args, bound) if built is None else built
            if built.has(sp.zoo, sp.nan, sp.I) or (part.op == "pow" and _is_complex_root(*args)):
                raise ConversionError(f"`{part}` is undefined")
            done[part, bound] = built
        return done[part, bound]

    return visit(term, False)


def _node(term: Term, args: list[Expr], bound: bool) -> Expr:
    match term.op:
        case "num":
            return sp.Rational(term.value.numerator, term.value.denominator)
        case "var":
            return sp.Symbol(term.name, real=True)
        case "rvar":
            return RandomVariable(term.name, real=True)
        case "call":
            return sp.Function(term.name, real=True)(*args)
        case "neg":
            return -args[0]
        case "div":
            return args[0] / args[1]
        case "sqrt":
            return sp.sqrt(*args)
        case "log2":
            return sp.log(*args) / sp.log(2)
        case "integer":
            return sp.Contains(*args, sp.S.Integers, evaluate=False)
        case "ind" | "piecewise":
            pieces = [sp.S.One, *args, sp.S.Zero, sp.true] if term.op == "ind" else args
            # The constructor of a pair would fold a Piecewise in its condition, and so evaluate it.
            pairs = (sp.Basic.__new__(ExprCondPair, *pieces[k : k + 2]) for k in range(0, len(pieces), 2))
            return Cases(*pieces) if bound else sp.Basic.__new__(sp.Piecewise, *pairs)
        case "sum" | "prod" if is_indexed(term):
            return (sp.Sum if term.op == "sum" else sp.Product)(args[3], tuple(args[:3]))
        case op if op in EVALUATED:
            return EVALUATED[op](*args)
        case op if op in UNEVALUATED:
            return UNEVALUATED[op](*args, evaluate=False)
    return CONSTANTS[term] if term in CONSTANTS else inert(term.op, term.is_formula)(*args)


def _is_complex_root(base: Expr, exponent: Expr) -> bool:
    return bool(base.is_Rational and base.p < 0 and exponent.is_Rational and exponent.q > 1)
