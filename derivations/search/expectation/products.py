"""Facts about the mean of a product: it is bounded by the factors' squares, or has a sign."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from itertools import product as pairs

from derivations.search.expectation.envelopes import chords_of, minus
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.holder import mean_inequality
from derivations.search.expectation.moments import outside, random_parts, sources, unique
from derivations.search.expectation.setting import Setting
from derivations.search.expectation.span import Span, expand
from derivations.terms import ONE, ZERO, Term, apply, lift, product, total

_MAX_FACTORS = 6
_CONSTANTS = [Fraction(1, 16), Fraction(1, 4), Fraction(1, 2), *map(Fraction, (1, 2, 4, 8, 9, 16))]


def _factors(setting: Setting) -> list[Term]:
    """The quantities, and what they are products or squares of; no two are proportional."""
    found: list[Term] = []
    for g in (*setting.quantities, *setting.monomials):
        match g:
            case Term("pow", (base, Term("num") as n)) if n.value % 2 == 0 and n.value > 0:
                found.append(base if n.value == 2 else base ** (n.value / 2))
            case Term("mul", parts):
                found += [part for part in parts if part.is_random]
    kept: list[Term] = []
    for u in unique((*found, *setting.quantities)):
        if all(Span(setting.ring, [v]).express(u) is None for v in kept) and setting.integrable(u):
            kept.append(u)
    return kept[:_MAX_FACTORS]


def _related(setting: Setting, u: Term, v: Term) -> bool:
    """Whether the goal says something about the product."""
    own = {m for g in setting.quantities for m in expand(setting.ring, g)}
    return set(expand(setting.ring, u * v)) <= own | {ONE, *expand(setting.ring, u), *expand(setting.ring, v)}


def _centred(u: Term) -> Term:
    if u.op == "add" and u.args[-1].op == "neg" and u.args[-1].args[0].op == "E":
        return u
    return u - apply("E", u)


def covariances(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """Cauchy and Schwarz, for two factors as they stand and less their means."""
    roots = [u for u in _factors(setting) if setting.integrable(u**2)]
    for u, v in combinations(roots, 2):
        if _related(setting, u, v):
            for x, y in unique([(u, v), (_centred(u), _centred(v))]):
                yield mean_inequality(setting, x * y, x**2, y**2, Fraction(1, 2))
    for u in roots:
        square = _centred(u) ** 2
        if square not in setting.quantities:
            yield from setting.range_facts(square)
            yield from chords_of(setting, square)


def signed_products(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """(u - a)*(v - b) has one sign if a and b end the ranges, or if u and v cross them together."""
    for u, v in combinations_with_replacement(_factors(setting), 2):
        if not _related(setting, u, v):
            continue
        levels = list(pairs(*([*setting.ends(x, -1), *setting.ends(x, 1)] for x in (u, v))))
        for x, y in ((u, v), (v, u)):
            if x in random_parts(y) and not (level := outside(y, {x: setting.mean(x)})).is_random:
                levels.append((setting.mean(x), level) if x is u else (level, setting.mean(x)))
        for (a, b), op in pairs(unique(levels), ("ge", "le")):
            yield _signed(setting, u, a, v, b, op)


def _signed(setting: Setting, u: Term, a: Term, v: Term, b: Term, op: str) -> Fact:
    x, y = minus(u, a), minus(v, b)
    quantity = x**2 if x is y else product((x, y))
    return setting.averaged(lambda at: apply(op, at(quantity), ZERO))


def contractions(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    """Var[g] <= E[(g - c)^2] for c = 0 or for g at the means; a multiple of other moments may bound that."""
    for g in setting.quantities:
        if (moment := setting.mean(g)).op != "Var" or moment.args[0] in sources(g):
            continue
        centres = (outside(moment.args[0], {x: apply("E", x) for x in sources(g)}), ZERO)
        others = [[other] for other in setting.quantities if other is not g]
        for centre, spreads in pairs(centres, ([_centred(x) ** 2 for x in sources(g)], *others)):
            square = minus(moment.args[0], centre) ** 2
            values, unit = evidence.values(square), evidence.values(total(spreads))
            fitting = (c for c in _CONSTANTS if not (values > float(c) * unit + 1e-9).any())
            if (constant := next(fitting, None)) is not None:
                yield _contraction(setting, square, constant, spreads)


def _contraction(setting: Setting, square: Term, constant: Fraction, spreads: list[Term]) -> Fact:
    return setting.averaged(lambda at: at(square) <= product((lift(constant), total(map(at, spreads)))))
