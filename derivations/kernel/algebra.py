"""Normal forms: a term as a ratio of polynomials in variables, exponentials, logarithms and roots.

Each rewrite that has a side condition (x/x = 1, log(a*b) = log(a) + log(b), exp(log(x)) = x) is made
only where the hypotheses give it. Otherwise the subterm stays whole, as an atom. So a term and its
normal form are equal wherever the hypotheses hold. Equal terms may have different normal forms.

Invariants: an atom with a negative exponent is non-zero, one with a fractional exponent is
non-negative, and every factor of a denominator is non-zero.
"""

from fractions import Fraction
from functools import lru_cache, reduce
from math import floor
from operator import attrgetter
from typing import NamedTuple

from flint import fmpq, fmpz

from derivations.kernel import polynomials as poly
from derivations.kernel.context import follows
from derivations.kernel.facts import NORMALISED
from derivations.kernel.polynomials import UNIT, Exponent, Poly, TooLarge
from derivations.terms import (
    EULER,
    ONE,
    PI,
    ZERO,
    Term,
    all_of,
    apply,
    eq,
    exp,
    lift,
    log,
    ne,
    negate,
    product,
)
from derivations.terms.tree import letters

MAX_POWER = 64
MAX_BITS = 50_000
_order = attrgetter("order")


class Ratio(NamedTuple):
    top: Poly
    #: The factors of the denominator with their multiplicities, each factor written as a term.
    bottom: dict[Term, int]


def number(value: Exponent) -> Ratio:
    return Ratio(poly.constant(value), {})


def _atom(atom: Term, e: Exponent = 1) -> Ratio:
    return Ratio({poly.monomial({atom: e}): fmpq(1)}, {})


class Algebra:
    """Normal forms under fixed hypotheses."""

    def __init__(self, hypotheses: tuple[Term, ...]) -> None:
        self.hypotheses = hypotheses
        self._normal: dict[Term, Ratio] = {}
        #: The value of each factor and radicand that is not an atom.
        self._compound: dict[Term, Ratio] = {}
        #: The argument of each logarithm whose argument is known to be positive.
        self._logs: dict[Term, Term] = {}

    def holds(self, formula: Term) -> bool:
        return follows(self.hypotheses, formula)

    # Arithmetic

    def add(self, *parts: Ratio) -> Ratio:
        bottom: dict[Term, int] = {}
        for factor, k in (item for part in parts for item in part.bottom.items()):
            bottom[factor] = max(k, bottom.get(factor, 0))
        tops = (
            poly.mul(part.top, self._expand({f: k - part.bottom.get(f, 0) for f, k in bottom.items()}))
            for part in parts
        )
        return self._reduced(poly.add(*tops), bottom)

    def mul(self, a: Ratio, b: Ratio) -> Ratio:
        bottom = {f: a.bottom.get(f, 0) + b.bottom.get(f, 0) for f in a.bottom | b.bottom}
        return self._reduced(poly.mul(a.top, b.top), bottom)

    def factor_poly(self, factor: Term) -> Poly:
        """The polynomial that a factor of a denominator stands for."""
        return self._compound[factor].top

    def _expand(self, factors: dict[Term, int]) -> Poly:
        if sum(factors.values()) > MAX_POWER * 4:
            raise TooLarge
        copies = (self.factor_poly(factor) for factor, k in factors.items() for _ in range(k))
        return reduce(poly.mul, copies, poly.constant(1))

    def _reduced(self, top: Poly, bottom: dict[Term, int]) -> Ratio:
        """The ratio, with whole powers of radicands multiplied out: sqrt(p)^3 is p*sqrt(p)."""
        plain, others = {}, []
        for term, c in top.items():
            whole = {a: floor(e) for a, e in term if a in self._compound and not 0 < e < 1}
            if whole:
                rest = Ratio(poly.shift({term: c}, {a: -k for a, k in whole.items()}), bottom)
                powers = (self._whole_power(self._compound[a], whole[a]) for a in sorted(whole, key=_order))
                others.append(reduce(self.mul, powers, rest))
            else:
                plain[term] = c
        return self.add(Ratio(plain, bottom), *others) if others else Ratio(top, bottom if top else {})

    def _whole_power(self, base: Ratio, n: int) -> Ratio:
        """base^n. The base is non-zero if n is negative."""
        if n < 0:
            c, factors = self.factors(base)
            return self._whole_power(self.assemble(1 / c, {f: -k for f, k in factors.items()}), -n)
        if n <= MAX_POWER:
            if n > 1 and any(n * c.height_bits() > 4 * MAX_BITS for c in base.top.values()):
                raise TooLarge
            return reduce(self.mul, [base] * n, number(1))
        c, factors = self.factors(base)
        bits = n * (max(abs(c.numerator), c.denominator) - 1).bit_length()
        if bits > MAX_BITS or any(f in self._compound for f in factors):
            raise TooLarge
        return self.assemble(c**n, {f: k * n for f, k in factors.items()})

    def factors(self, ratio: Ratio) -> tuple[Fraction, dict[Term, Exponent]]:
        """The ratio as a number times powers of atoms and of irreducible polynomials."""
        if not ratio.top:
            return Fraction(0), {}
        c, content, longer = poly.factor(ratio.top)
        found = dict(content)
        above = [(self._name(Ratio(p, {})), k) for p, k in longer]
        for factor, k in above + [(f, -k) for f, k in ratio.bottom.items()]:
            found[factor] = found.get(factor, 0) + k
        return poly.to_fraction(c), {f: found[f] for f in sorted(found, key=_order) if found[f]}

    def assemble(self, c: Fraction, factors: dict[Term, Exponent]) -> Ratio:
        """The inverse of `factors`."""
        result = number(c)
        for factor, e in factors.items():
            k = floor(e) if factor in self._compound else 0
            if k < 0 and self._is_factor(factor):
                result = self.mul(result, Ratio(poly.constant(1), {factor: -k}))
            elif k:
                result = self.mul(result, self._whole_power(self._compound[factor], k))
            result = self.mul(result, _atom(factor, e - k))
        return result

    def _is_factor(self, compound: Term) -> bool:
        """Whether `factors` leaves the compound as it is."""
        return self.factors(self._compound[compound]) == (Fraction(1), {compound: 1})

    def _name(self, ratio: Ratio) -> Term:
        """A term for the ratio, to stand for it as a factor or a radicand."""
        term = self._write(ratio)
        if ratio != _atom(term):
            self._compound.setdefault(term, ratio)
        return term

    # Terms

    def _write(self, ratio: Ratio) -> Term:
        top = poly.to_term(ratio.top)
        below = product(poly.power_term(f, ratio.bottom[f]) for f in sorted(ratio.bottom, key=_order))
        return top if below is ONE else top / below

    def cancelled(self, ratio: Ratio) -> Ratio:
        return self.assemble(*self.factors(ratio)) if ratio.bottom else ratio

    def term(self, ratio: Ratio) -> Term:
        """The ratio in lowest terms."""
        return self._write(self.cancelled(ratio))

    def simplify(self, term: Term) -> Term:
        return self.term(self.normal(term))

    def normal(self, term: Term) -> Ratio:
        if term not in self._normal:
            self._normal[term] = self._normalise(term)
        return self._normal[term]

    def _normalise(self, term: Term) -> Ratio:
        normal = self.normal
        match term:
            case Term("num"):
                return number(term.value)
            case Term("add", parts):
                return self.add(*map(normal, parts))
            case Term("mul", parts):
                return reduce(self.mul, map(normal, parts))
            case Term("neg", (u,)):
                return self.mul(number(-1), normal(u))
            case Term("div", (u, v)):
                return self.mul(normal(u), self._power(v, -1) or _atom(1 / v))
            case Term("sqrt", (u,)):
                return self._power(u, Fraction(1, 2)) or _atom(term)
            case Term("pow", (u, v)):
                e = self.simplify(v)
                if e.op == "num":
                    return self._power(u, e.value) or _atom(term)
                if self.is_positive(u, strict=True):
                    return normal(exp(v * log(u)))
                return number(0) if not normal(u).top and self.holds(v > 0) else _atom(term)
            case Term("exp", (Term("add", parts),)):
                return reduce(self.mul, (normal(exp(part)) for part in parts))
            case Term("exp", (u,)):
                return self._exp(self.cancelled(normal(u)))
            case Term("log", (u,)):
                return self._log(u) or _atom(term)
            case Term("log2", (u,)) if self._log(u):
                return normal(log(u) / log(2))
            case Term("cosh" | "sinh" as op, (u,)):
                return normal((exp(u) + exp(-u) if op == "cosh" else exp(u) - exp(-u)) / 2)
            case Term("tanh", (u,)):
                return normal(1 - 2 / (1 + exp(2 * u)))
            case Term("atan", (u,)):
                if self.factors(normal(u))[0] < 0:
                    return normal(-apply("atan", -u))
                inner = self.simplify(u)
                return normal(inner * PI / 4) if inner in (ZERO, ONE) else _atom(apply("atan", inner))
            case Term(op) if op not in NORMALISED and (real := term.operator.real):
                args = tuple(map(self.simplify, term.args))
                value = real.exact(*(a.value for a in args)) if all(a.op == "num" for a in args) else None
                return _atom(term.rebuild(*args)) if value is None else number(value)
            case Term("call" | "entry" | "at" | "inner" | "norm" | "value" | "derivative"):
                return _atom(self._within(term))
        chosen = next((value for test, value in branches(term) if self.holds(test)), None)
        return _atom(term) if chosen is None else normal(chosen)

    def _within(self, term: Term) -> Term:
        """The term with the numbers in it simplified, but for the sizes of arrays and what a binder holds."""
        if term.operator.binds or term.operator.averages:
            return term
        kinds = zip(letters(term.operator, len(term.args)), term.args, strict=True)
        return term.rebuild(
            *(
                self._within(arg) if arg.is_array else self.simplify(arg) if kind in "no" else arg
                for kind, arg in kinds
            )
        )

    def equal(self, a: Term, b: Term) -> bool:
        return a is b or not self.add(self.normal(a), self.normal(-b)).top

    # Signs, and the rewrites that need them

    def weak_sign(self, factor: Term) -> int:
        """1 if the factor is known to be >= 0, else -1 if it is known to be <= 0, else 0."""
        return 1 if self._plainly_positive(factor) or self.holds(factor >= 0) else -self.holds(factor <= 0)

    def nonzero(self, factor: Term) -> bool:
        return self._plainly_positive(factor) or self.holds(ne(factor, 0))

    def _all_nonzero(self, factors: dict[Term, Exponent]) -> bool:
        return all(e < 0 or self.nonzero(factor) for factor, e in factors.items())

    def _plainly_positive(self, factor: Term) -> bool:
        if factor not in self._compound:
            return factor.op in ("exp", "e", "pi")
        top, bottom = self._compound[factor]
        inside = (*poly.atoms(top), *bottom)
        return bool(top) and all(c > 0 for c in top.values()) and all(map(self._plainly_positive, inside))

    def is_positive(self, term: Term, *, strict: bool) -> bool:
        """Whether the signs of the term's factors show that it is positive, or at least not negative."""
        return self._positive_parts(term, strict=strict) is not None

    def _positive_parts(self, term: Term, *, strict: bool) -> dict[Term, Exponent] | None:
        """The term as a product of powers of non-negative parts (positive ones if strict), if it is one."""
        c, factors = self.factors(self.normal(term))
        if c == 0:
            return None
        parts: list[tuple[Term, Exponent]] = [(self._name(number(p)), k) for p, k in _primes(abs(c))]
        sign, rest = 1 if c > 0 else -1, {}
        for factor, e in factors.items():
            side = 1 if e.denominator > 1 else self.weak_sign(factor)
            if side == 0 and e % 2:
                rest[factor] = e
            elif side == 0:
                parts.append((apply("abs", factor), e))
            else:
                parts.append(
                    (factor if side > 0 else self._name(self.assemble(Fraction(-1), {factor: 1})), e)
                )
                sign *= side if e % 2 else 1
        last = self._name(self.assemble(Fraction(sign), rest)) if rest else lift(sign)
        split_off = {f: e for f, e in factors.items() if f not in rest}
        if strict:
            known = (self.holds(last > 0) and self._all_nonzero(split_off)) or self.holds(term > 0)
        else:
            known = self.holds(last >= 0) or (self._all_nonzero(split_off) and self.holds(term >= 0))
        if not known:
            return None
        parts += [(last, 1)] if rest else []
        merged: dict[Term, Exponent] = {}
        for part, e in parts:
            merged[part] = merged.get(part, 0) + e
        return merged

    def _power(self, base: Term, e: Exponent) -> Ratio | None:
        ratio = self.normal(base)
        if not ratio.top:
            return number(0) if e > 0 else None
        if e < 0 and not (self._all_nonzero(self.factors(ratio)[1]) or self.holds(ne(base, 0))):
            return None
        try:
            if e.denominator == 1:
                return self._whole_power(ratio, int(e))
            parts = self._positive_parts(base, strict=False)
            return None if parts is None else self.assemble(Fraction(1), {p: k * e for p, k in parts.items()})
        except TooLarge:
            return None

    def _log(self, argument: Term) -> Ratio | None:
        parts = self._positive_parts(argument, strict=True)
        if parts is None:
            return None
        pieces = []
        for part, e in parts.items():
            if part.op in ("exp", "e"):
                piece = self.normal(part.args[0] if part.args else ONE)
            else:
                self._logs[log(part)] = part
                piece = _atom(log(part))
            pieces.append(self.mul(number(e), piece))
        return self.add(*pieces)

    def _exp(self, ratio: Ratio) -> Ratio:
        whole, rest = poly.divide(ratio.top, self._expand(ratio.bottom)) if ratio.bottom else (ratio.top, {})
        powers: dict[Term, Exponent] = {}
        for top, bottom in ((whole, {}), (rest, ratio.bottom)):
            for term, c in top.items():
                u = self._write(Ratio({term: fmpq(1)}, bottom))
                base = EULER if term == UNIT and not bottom else self._logs.get(u, exp(u))
                powers[base] = powers.get(base, 0) + poly.to_fraction(c)
        return self.assemble(Fraction(1), powers)


@lru_cache(maxsize=256)
def algebra(hypotheses: tuple[Term, ...]) -> Algebra:
    return Algebra(hypotheses)


def branches(term: Term) -> list[tuple[Term, Term]]:
    """Conditions, each with the value that an abs, sign, min, max, ind or piecewise has under it."""
    match term:
        case Term("abs", (u,)):
            return [(u >= 0, u), (u <= 0, -u)]
        case Term("sign", (u,)):
            return [(u > 0, ONE), (u < 0, lift(-1)), (eq(u, 0), ZERO)]
        case Term("min" | "max" as op, args):
            return [(all_of(a <= b if op == "min" else a >= b for b in args if b is not a), a) for a in args]
        case Term("ind", (test,)):
            return [(test, ONE), (negate(test), ZERO)]
        case Term("piecewise", args):
            tests = args[1::2]
            return [(all_of((*map(negate, tests[:k]), tests[k])), v) for k, v in enumerate(args[::2])]
    return []


def _primes(value: Fraction) -> list[tuple[int, int]]:
    """A positive number as powers of small primes, and of whatever is left."""
    sides = ((value.numerator, 1), (value.denominator, -1))
    return [(int(p), sign * int(k)) for n, sign in sides for p, k in fmpz(n).factor_smooth(bits=15)]
