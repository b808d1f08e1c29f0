"""SymPy objects to terms, and what their symbols assume to hypotheses."""

from collections.abc import Iterable
from fractions import Fraction

import sympy as sp
from sympy.core.function import AppliedUndef

from derivations.search.sympy_bridge.operators import (
    CONSTANTS,
    EVALUATED,
    UNEVALUATED,
    Cases,
    ConversionError,
    Expr,
    InertFormula,
    InertNumber,
    RandomVariable,
)
from derivations.syntax import read_names
from derivations.syntax.limits import Exceeded, Gauge
from derivations.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Problem,
    SortError,
    Term,
    all_of,
    any_of,
    apply,
    call,
    eq,
    implies,
    lift,
    log,
    negate,
    over,
    product,
    rvar,
    sqrt,
    var,
)

_OPERATORS = {kind: op for op, kind in (EVALUATED | UNEVALUATED).items()}
#: The strongest sign that a symbol is known to have comes first.
_SIGNS = {"zero": "eq", "positive": "gt", "negative": "lt", "nonnegative": "ge", "nonpositive": "le"}
_REAL = sp.Symbol("x", real=True).assumptions0


def from_sympy(expr: Expr, *, random: str | Iterable[str] = ()) -> Term:
    """The term for a SymPy object, an int or a Fraction. What its symbols assume is left to `assumptions`."""
    return _Reader(random).read(expr)


def from_sympy_together(exprs: Iterable[Expr], *, random: str | Iterable[str] = ()) -> list[Term]:
    """As `from_sympy`, with two symbols that differ kept apart across all the objects."""
    reader = _Reader(random)
    return [reader.read(expr) for expr in exprs]


def assumptions(*exprs: Expr, random: str | Iterable[str] = ()) -> list[Term]:
    """What symbols and functions were declared to be, as hypotheses: `integer(n)` first, then signs."""
    return _Reader(random).assumptions(exprs)


def problem_from_sympy(
    claim: Expr,
    given: Iterable[Expr] = (),
    integer: str | Iterable[str] = (),
    random: str | Iterable[str] = (),
) -> Problem:
    """A user's claim and hypotheses, with what their symbols assume, within the limits of typed input."""
    reader, gauge = _Reader(random), Gauge()
    exprs = [claim, *([given] if isinstance(given, sp.Basic | bool) else given)]
    if isinstance(claim, bool | type(sp.true) | type(sp.false)):
        raise ConversionError(
            f"the claim is already `{claim}`: Python or SymPy decided it, and not always rightly\n"
            "  help: build it with `evaluate=False`, as in `Le(a, b, evaluate=False)`, and use `Eq` for `==`"
        )
    terms = [reader.read(expr) for expr in exprs]
    for term in terms:
        try:
            for part in sorted(term.walk(), key=lambda part: part.size):
                gauge.check(part)
        except Exceeded as limit:
            raise ConversionError(str(limit)) from None
        if not term.is_formula:
            raise ConversionError(f"`{term}` is a number, not a statement")
        for part in term.walk():
            if part.op in ("E", "P", "Var") and not any(inner.op == "rvar" for inner in part.walk()):
                raise ConversionError(f"nothing is random in `{part}`: name the random variables in `random`")
    integers = read_names(integer, "integer")
    for name in (*integers, *sorted(reader.random)):
        if name not in reader.symbols:
            raise ConversionError(f"`{name}` is declared, but is no variable of the problem")
    whole = [apply("integer", reader.read(reader.symbols[name])) for name in integers]
    hypotheses = dict.fromkeys((*whole, *reader.assumptions(exprs), *terms[1:]))
    return Problem(terms[0], tuple(term for term in hypotheses if term is not TRUE))


class _Reader:
    def __init__(self, random: str | Iterable[str]) -> None:
        self.random = set(read_names(random, "random"))
        self.symbols: dict[str, Expr] = {}
        self.functions: dict[str, Expr] = {}
        self.done: dict[Expr, Term] = {}
        self.taken: set[str] = set()

    def read(self, expr: Expr) -> Term:
        if isinstance(expr, bool):
            return TRUE if expr else FALSE
        if isinstance(expr, int | Fraction):
            return lift(expr)
        try:
            if isinstance(expr, float) or (isinstance(expr, sp.Basic) and expr.has(sp.Float)):
                number = expr if isinstance(expr, float) else min(expr.atoms(sp.Float))
                raise ConversionError(
                    f"{float(number)} is a float, so it is not exact: use `Rational(1, 10)`"
                )
            if not isinstance(expr, sp.Basic):
                raise ConversionError(f"expected a SymPy expression, not {type(expr).__name__}")
            self.taken |= {_name(symbol) for symbol in expr.atoms(sp.Symbol) if not symbol.is_Dummy}
            return self.term(expr)
        except RecursionError:
            raise ConversionError("the expression is nested too deeply") from None
        except SortError as error:  # the tree refuses a condition where a number belongs, and the reverse
            raise ConversionError(f"cannot read this SymPy expression: {error}") from None

    def assumptions(self, exprs: Iterable[Expr]) -> list[Term]:
        free = set()
        for expr in exprs:
            self.read(expr)
            if isinstance(expr, sp.Basic):
                averaged = (node.atoms(RandomVariable) for node in expr.atoms(InertNumber, InertFormula))
                free |= expr.free_symbols.union(*averaged)
                for value in expr.atoms(AppliedUndef):
                    if _declared(value).items() <= _REAL.items():
                        continue
                    if not value.free_symbols <= free - _indices(expr):
                        raise ConversionError(
                            f"what `{value.name}` assumes cannot be stated under a sum or a quantifier\n"
                            "  help: write the claim as text, with a hypothesis `forall(...)`"
                        )
                    free.add(value)
        whole, signs = [], []
        for symbol in sorted(free, key=lambda symbol: str(self.term(symbol))):
            x = self.term(symbol)
            if not _can_be_stated(symbol):
                raise ConversionError(f"what `{x}` assumes cannot be stated: only signs and integers can")
            if symbol.is_integer is not None:
                whole.append(apply("integer", x) if symbol.is_integer else negate(apply("integer", x)))
            if symbol.is_even or symbol.is_odd:
                whole.append(apply("integer", (x if symbol.is_even else x + 1) / 2))
            known = (op for fact, op in _SIGNS.items() if getattr(symbol, f"is_{fact}"))
            if op := next(known, "ne" if symbol.is_zero is False else None):
                signs.append(apply(op, x, 0))
        return whole + signs

    def term(self, expr: Expr) -> Term:
        if expr not in self.done:
            self.done[expr] = self.convert(expr)
        return self.done[expr]

    def convert(self, expr: Expr) -> Term:
        if isinstance(expr, sp.Rational):
            return lift(Fraction(int(expr.p), int(expr.q)))
        if isinstance(expr, sp.Symbol):
            return self.variable(expr)
        if isinstance(expr, sp.Add):
            return self.sum(expr)
        if isinstance(expr, sp.Mul | sp.Pow):
            return self.product(expr)
        if isinstance(expr, sp.Sum | sp.Product):
            return self.counted(expr)
        if isinstance(expr, sp.Contains):
            return self.member(*expr.args)
        if isinstance(expr, sp.Piecewise | Cases):
            flat = expr.args if isinstance(expr, Cases) else [x for pair in expr.args for x in pair.args]
            args = [self.term(arg) for arg in flat]
            indicator = [args[0], *args[2:]] == [ONE, ZERO, TRUE]
            return apply("ind", args[1]) if indicator else apply("piecewise", *args)
        for constant, known in CONSTANTS.items():
            if expr is known:
                return constant
        if isinstance(expr, AppliedUndef):
            if self.functions.setdefault(expr.name, expr.func) != expr.func:
                raise ConversionError(
                    f"two different functions are named `{expr.name}`: their assumptions differ"
                )
            _require_real(expr, expr.name)
            return call(expr.name, *map(self.term, expr.args))
        if isinstance(expr, InertNumber | InertFormula):
            return apply(expr.op, *map(self.term, expr.args))
        if type(expr) in _OPERATORS and not (isinstance(expr, sp.log) and len(expr.args) == 2):
            return apply(_OPERATORS[type(expr)], *map(self.term, expr.args))
        return self.derived(expr)

    def derived(self, expr: Expr) -> Term:
        """What terms can say, though they have no operator for it."""
        kinds = (sp.log, sp.asinh, sp.acosh, sp.atanh, sp.Heaviside, sp.Implies, sp.ITE, sp.UnevaluatedExpr)
        if not isinstance(expr, kinds):
            if type(expr).__module__.startswith("sympy.stats"):
                raise ConversionError(
                    "sympy.stats is not read: write the claim as text, with E[..] and P[..]"
                )
            raise ConversionError(f"SymPy's `{type(expr).__name__}` has no counterpart here")
        x, *rest = map(self.term, expr.args)
        match expr:
            case sp.log():
                return apply("log2", x) if rest[0] is lift(2) else log(x) / log(rest[0])
            case sp.asinh():
                return log(x + sqrt(x**2 + 1))
            case sp.acosh():
                return log(x + sqrt(x**2 - 1))
            case sp.atanh():
                return log((1 + x) / (1 - x)) / 2
            case sp.Heaviside():
                return apply("piecewise", 0, x < 0, rest[0], eq(x, 0), 1, TRUE)
            case sp.Implies():
                return implies(x, rest[0])
            case sp.ITE():
                return any_of((all_of((x, rest[0])), all_of((negate(x), rest[1]))))
        return x

    def variable(self, symbol: Expr) -> Term:
        name = stem = _name(symbol)
        while symbol.is_Dummy and (name in self.taken or name in self.symbols):
            name += "'"
        if self.symbols.setdefault(name, symbol) != symbol:
            raise ConversionError(f"two different symbols are named `{name}`: their assumptions differ")
        if stem in ("e", "pi"):
            raise ConversionError(f"a symbol cannot be named `{name}`, which is the constant")
        _require_real(symbol, name)
        return rvar(name) if isinstance(symbol, RandomVariable) or name in self.random else var(name)

    def sum(self, expr: Expr) -> Term:
        """Positive terms first, so that it reads 1 - x."""
        parts = sorted(expr.args, key=lambda part: (_is_negated(part), part.is_Rational))
        later = (-self.product(part, sign=-1) if _is_negated(part) else self.term(part) for part in parts[1:])
        return apply("add", self.term(parts[0]), *later)

    def product(self, expr: Expr, sign: int = 1) -> Term:
        """As one fraction, with the sign in front."""
        coefficient, above, below = Fraction(sign), [], []
        for factor in sorted(sp.Mul.make_args(expr), key=sp.default_sort_key):
            if factor.is_Rational:
                coefficient *= self.term(factor).value
            elif not isinstance(factor, sp.Pow):
                above.append(self.term(factor))
            elif factor.exp.is_Rational and factor.exp.p < 0:
                below.append(self.power(factor.base, -factor.exp))
            else:
                above.append(self.power(factor.base, factor.exp))
        above = [lift(abs(coefficient.numerator))] * (abs(coefficient.numerator) != 1) + above or [ONE]
        top = product([-above[0] if coefficient < 0 else above[0], *above[1:]])
        bottom = product([lift(coefficient.denominator), *below])
        return top if bottom is ONE else top / bottom

    def power(self, base: Expr, exponent: Expr) -> Term:
        if exponent is sp.S.Half:
            return sqrt(self.term(base))
        return self.term(base) if exponent is sp.S.One else self.term(base) ** self.term(exponent)

    def counted(self, expr: Expr) -> Term:
        term = self.term(expr.function)
        for index, first, last in expr.limits:
            if (last - first + 1).is_negative:
                raise ConversionError("SymPy gives a range that runs backwards another meaning than `empty`")
            bound, low, high = map(self.term, (index, first, last))
            term = over("sum" if isinstance(expr, sp.Sum) else "prod", bound, low, high, term)
        return term

    def member(self, element: Expr, where: Expr) -> Term:
        x = self.term(element)
        if where is sp.S.Integers:
            return apply("integer", x)
        if isinstance(where, sp.FiniteSet):
            return any_of(eq(x, self.term(value)) for value in where.args)
        if not isinstance(where, sp.Interval):
            raise ConversionError(f"membership of SymPy's `{type(where).__name__}` has no counterpart here")
        links = []
        if where.start is not sp.S.NegativeInfinity:
            links.append(apply("lt" if where.left_open else "le", self.term(where.start), x))
        if where.end is not sp.S.Infinity:
            links.append(apply("lt" if where.right_open else "le", x, self.term(where.end)))
        return all_of(links)


def _declared(unknown: Expr) -> dict[str, bool]:
    """All that follows from the assumptions of a symbol, or of the function that is applied."""
    facts = unknown.assumptions0 if unknown.is_Symbol else unknown.func.default_assumptions
    return {fact: value for fact, value in facts.items() if value is not None}


def _require_real(unknown: Expr, name: str) -> None:
    facts = _declared(unknown)
    if facts.get("real") is False or facts.get("commutative") is False:
        raise ConversionError(f"`{name}` is not a real number")
    if "real" not in facts and (facts.get("complex") or facts.get("extended_real")):
        raise ConversionError(f"`{name}` may be complex or infinite: declare it with `real=True`")


def _can_be_stated(unknown: Expr) -> bool:
    """Whether it assumes no more than the hypotheses that `assumptions` makes of it."""
    facts = _declared(unknown)
    stated = {fact: True for fact in (*_SIGNS, "even", "odd") if facts.get(fact)}
    stated |= {fact: facts[fact] for fact in ("integer", "zero") if fact in facts}
    return bool(facts.items() <= sp.Symbol("x", real=True, **stated).assumptions0.items())


def _indices(expr: Expr) -> set[Expr]:
    counted = {index for node in expr.atoms(sp.Sum, sp.Product) for index in node.variables}
    return counted | {node.args[0] for node in expr.atoms(InertNumber, InertFormula) if node.op in BINDERS}


def _name(symbol: Expr) -> str:
    """The symbol's name as typed input would spell it: `η` and `\\eta` are `eta`."""
    try:
        (name,) = read_names([symbol.name], "symbol")
    except ValueError:
        return str(symbol.name)
    return name


def _is_negated(expr: Expr) -> bool:
    coefficient = sp.Mul.make_args(expr)[0]
    return bool(coefficient.is_Rational and coefficient.p < 0)
