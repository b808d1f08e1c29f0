"""Sums, products, quotients and powers, of numbers and of arrays."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from derivations.syntax.elaboration import ellipses, names, shapes
from derivations.syntax.elaboration.reading import Evidence, Reading, Slot
from derivations.syntax.elaboration.spelling import spanning, unbracketed
from derivations.syntax.errors import Ambiguous, Mismatch, Undeclared, Unsupported, quoted
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, ZERO, Term, lift
from derivations.terms.numerals import MANY_ZEROS

#: The highest power of a matrix that is written out as a product.
MAX_MATRIX_POWER = 12


class Factor(NamedTuple):
    node: t.Node
    term: Term
    negated: bool = False
    #: Whether a dot stands before it, which between two vectors is their inner product.
    dotted: bool = False


def negative(r: Reading, node: t.Node, term: Term) -> Term:
    if term.is_array:
        return r.build(node, "scale", -1, term)
    return r.build(node, "neg", r.as_number(node, term))


def total(r: Reading, node: t.Add, first: Term) -> Term:
    """`first` is the first term with its sign."""
    terms = shapes.alike(r, node.terms, [first, *map(r.term, node.terms[1:])])
    signed = zip(node.signs[1:], node.terms[1:], terms[1:], strict=True)
    parts = [terms[0], *(term if sign == "+" else negative(r, part, term) for sign, part, term in signed)]
    return r.build(node, "plus" if parts[0].is_array else "add", *parts)


def dotted_sum(r: Reading, node: t.Add) -> Term:
    found = ellipses.progression(r, node.terms)
    if found is None or set(node.signs) != {"+"}:
        r.fail(Ambiguous, node, "it is unclear what the dots in %s stand for", r"write it with `\sum`")
    return ellipses.over(r, node, "sum", found, r.term)


def quotient(r: Reading, node: t.Quotient, top: Term) -> Term:
    bottom = r.number(node.bottom)
    if top.is_array:
        return r.build(node, "scale", r.build(node, "div", ONE, bottom), top)
    return r.build(node, "div", r.as_number(node.top, top), bottom)


def product(r: Reading, node: t.Node, factors: Sequence[Factor]) -> Term:
    if not any(factor.term.is_array for factor in factors):
        if len(factors) == 1 and not factors[0].negated:
            return factors[0].term
        terms = [negative(r, f.node, f.term) if f.negated else r.as_number(f.node, f.term) for f in factors]
        return terms[0] if len(terms) == 1 else r.build(node, "mul", *terms)
    _refuse_open_factors(r, factors)
    numbers = [r.as_number(factor.node, factor.term) for factor in factors if not factor.term.is_array]
    inner, array = _chain(r, [factor for factor in factors if factor.term.is_array])
    numbers += inner
    if sum(factor.negated for factor in factors) % 2:
        numbers = [negative(r, node, numbers[0]), *numbers[1:]] if numbers else [lift(-1)]
    if not numbers and array is not None:
        return array
    scalar = numbers[0] if len(numbers) == 1 else r.build(node, "mul", *numbers)
    return scalar if array is None else r.build(node, "scale", scalar, array)


def _refuse_open_factors(r: Reading, factors: Sequence[Factor]) -> None:
    """Beside an array, a name of which nothing is said may be an array too."""
    for at, (node, term, *_) in enumerate(factors):
        if not term.is_number or term.op not in ("var", "rvar", "call") or not shapes.is_open(r, term):
            continue
        if any(later.term.op == "identity" for later in factors[at + 1 : at + 2]):
            continue
        left = factors[at - 1].term if at else ONE
        last = not any(later.term.is_array for later in factors[at:])
        if left.is_array and left.shape[1] is not ONE and last:
            if term.is_random or not _is_capital(term.name):  # any other capital may be a matrix
                shapes.learn(r, term, (left.shape[1], ONE), Evidence.INFERRED)
        elif (
            at + 1 == len(factors)
            or not factors[at + 1].term.is_array
            or r.declared(Slot(term.name)).function
        ) or not (
            _is_capital(term.name) or r.declared(Slot(term.name.rstrip("'"))).is_array or left.is_array
        ):
            continue
        advice = r"declare it, as in `c \in \mathbb{R}` or `A \in \mathbb{R}^{m \times n}`"
        r.fail(Undeclared, node, "%s may be a number, a vector or a matrix", advice)


def _is_capital(name: str) -> bool:
    return name[0].isupper()


def _chain(r: Reading, factors: Sequence[Factor]) -> tuple[list[Term], Term | None]:
    """A product of arrays: the numbers, such as x^T A y, that it has in it, and the array that is left."""
    numbers: list[Term] = []
    stack: list[list[Term]] = []
    for at, (node, term, _, dotted) in enumerate(factors):
        place = spanning(factors[max(at - 1, 0)].node, node)
        if stack and (joined := _adjoined(r, stack[-1], term)):
            stack[-1] = joined
        elif stack and dotted and stack[-1][-1].shape[1] is term.shape[1] is ONE:
            pair = shapes.alike(r, [factors[at - 1].node, node], [_multiplied(r, place, stack.pop()), term])
            numbers.append(r.build(place, "inner", *pair))
        elif not stack or (term.shape[0] is ONE and at + 1 < len(factors)):
            stack.append([term])
        else:
            _unmultipliable(r, factors[at - 1], factors[at])
        if stack and stack[-1][0].shape[0] is ONE is stack[-1][-1].shape[1] and len(stack[-1]) > 1:
            numbers.append(_scalar(r, place, stack.pop()))
    if len(stack) > 1:
        _unmultipliable(r, factors[-2], factors[-1])
    return numbers, _multiplied(r, spanning(factors[0].node, factors[-1].node), stack[0]) if stack else None


def _unmultipliable(r: Reading, left: Factor, right: Factor) -> None:
    sorts = (f"{quoted(r.source(f.node))} is {shapes.described(r, f.term)}" for f in (left, right))
    vectors = left.term.shape[1] is right.term.shape[1] is ONE
    advice = (
        r"write `x^\top y` or `inner(x, y)`, or `x \odot y` for the product by entries" if vectors else None
    )
    r.fail(Mismatch, spanning(left.node, right.node), f"{' and '.join(sorts)}: they have no product", advice)


def _adjoined(r: Reading, chain: list[Term], term: Term) -> list[Term] | None:
    columns, rows = chain[-1].shape[1], term.shape[0]
    if columns is not rows and ONE in (columns, rows):
        return None
    if rows in r.holes:
        return [*chain, shapes.sized(r, term, rows, columns)]
    chain = [shapes.sized(r, part, columns, rows) for part in chain]
    return [*chain, term] if chain[-1].shape[1] is rows else None


def _multiplied(r: Reading, node: t.Node, chain: Sequence[Term]) -> Term:
    return reduce(lambda a, b: r.build(node, "matmul", a, b), chain)


def _scalar(r: Reading, node: t.Node, chain: Sequence[Term]) -> Term:
    if chain[0].op == "transpose":
        return r.build(node, "inner", chain[0].args[0], _multiplied(r, node, chain[1:]))
    return r.build(node, "at", _multiplied(r, node, chain), ONE, ONE)


def scripted(r: Reading, node: t.Script, base: Term) -> Term:
    """The base with the scripts of the node, where these are no part of a name."""
    if node.primes:
        r.fail(
            Ambiguous,
            node,
            "the prime in %s may be a derivative or a transpose",
            r"write `\frac{d}{dx}` or `^\top`",
        )
    if node.base == t.Number(ONE.value) and len(node.sub) == 1 and node.sup is None:
        return r.build(node, "ind", r.formula(node.sub[0]))
    if node.sub in ((t.Mark("plus"),), (t.Mark("minus"),)):
        base = _part(r, node, base, node.sub[0])
    elif node.sub and base.is_array:
        base = names.entry(r, node, base, node.sub)
    elif node.sub:
        if r.env.arrays or r.takes(Evidence.GUESSED):
            shapes.as_array(r, node.base, base)
        r.fail(Unsupported, node, "only the subscript `+` can follow a bracket")
    return base if node.sup is None else power(r, node, base, node.sup)


def _part(r: Reading, node: t.Script, base: Term, sign: t.Node) -> Term:
    """The positive or the negative part."""
    number = r.as_number(node.base, base)
    return r.build(node, "max", number if sign == t.Mark("plus") else -number, ZERO)


def power(r: Reading, node: t.Script, base: Term, sup: t.Node) -> Term:
    if base.is_formula and sup in (t.Symbol("c"), t.Symbol("C"), t.Symbol("c", "sans")):
        return r.build(node, "not", base)
    if sup == t.Mark("transpose") or (sup == t.Symbol("T") and _is_transposed(r, node, base)):
        if base.is_number and not shapes.is_open(r, base) and base.op in ("inner", "at"):
            return base
        capital = any(_is_capital(v.name) and shapes.is_open(r, v) for v in base.free)
        return r.build(node, "transpose", shapes.as_array(r, node.base, base, matrix=capital))
    if (
        isinstance(sup, t.Add)
        and sup.signs == ("-",)
        and base.is_array
        and sup.terms[0] in (t.Mark("transpose"), t.Symbol("T"))
    ):
        return r.build(node, "transpose", r.build(node, "inverse", base))
    if isinstance(sup, t.Mark) and sup.kind != "infinity":
        if sup.kind == "plus" and isinstance(node.base, t.Bracket) and base.is_number:
            return _part(r, node, base, sup)
        r.fail(Unsupported, node, "the superscript of %s is not supported")
    exponent = r.number(sup)
    if isinstance(node.base, t.Norm) and base.op == "sqrt" and exponent is lift(2):  # a weighted norm
        return base.args[0]
    if base.is_array:
        return _matrix_power(r, node, base, exponent)
    if node.base == t.Symbol("e") and base.op == "e":
        return r.build(node, "exp", exponent)
    term = r.build(node, "pow", r.as_number(node.base, base), exponent)
    large = exponent.op == "num" and exponent.value.denominator == 1 and exponent.value >= MANY_ZEROS
    return lift(10**exponent.value.numerator) if large and node.base == t.Number(lift(10).value) else term


def _is_transposed(r: Reading, node: t.Script, base: Term) -> bool:
    """Whether the superscript T is a transpose."""
    counted = bool(r.binding("T")) or "T" in r.env.plain
    if base.is_array and counted and base.shape[0] is base.shape[1]:
        r.fail(Ambiguous, node, "%s may be a transpose or a power", r"write `^\top` for a transpose")
    inner = unbracketed(node.base)
    return base.is_array or (not counted and names.spelt(r, inner) is not None and r.env.arrays)


def _matrix_power(r: Reading, node: t.Script, base: Term, exponent: Term) -> Term:
    if base.shape[0] is not base.shape[1]:
        advice = r"write `\|x\|^2`" if base.shape[1] is ONE else None
        r.fail(Mismatch, node, f"%s is a power of {shapes.described(r, base)}, which is not square", advice)
    if exponent.op != "num" or exponent.value.denominator != 1 or abs(exponent.value) > MAX_MATRIX_POWER:
        advice = f"a matrix can have a whole power, up to {MAX_MATRIX_POWER}"
        r.fail(Unsupported, node, "the power %s of a matrix is not supported", advice)
    if exponent is ZERO:
        return r.build(node, "identity", base.shape[0])
    factor = base if exponent.value > 0 else r.build(node, "inverse", base)
    return _multiplied(r, node, [factor] * abs(exponent.value.numerator))


def matrix(r: Reading, node: t.Node, rows: Sequence[Sequence[t.Node]]) -> Term:
    """An array that is written out, or a vector with dots."""
    cells = [cell for row in rows for cell in row]
    if ellipses.DOTS in cells:
        found = ellipses.progression(r, cells) if len(rows) == 1 or len(rows[0]) == 1 else None
        if found is None:
            r.fail(Unsupported, node, "a matrix with dots is not supported")
        column = ellipses.over(r, node, "stack", found, r.number)
        return column if len(rows) > 1 else r.build(node, "transpose", column)
    entries = list(map(r.term, cells))
    if any(entry.is_array for entry in entries):
        r.fail(Unsupported, node, "a matrix of blocks is not supported")
    return r.build(node, "matrix", len(rows), len(rows[0]), *map(r.as_number, cells, entries))
