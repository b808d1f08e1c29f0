r"""All the readings of a product in which operators have no brackets: `\log 2x / y`, `\E X Y`, `1/2n`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from derivations.notes.formulas.binding import free, is_name
from derivations.notes.formulas.tokens import MAX_READINGS, Refusal
from derivations.notes.formulas.tree import (
    Add,
    Binary,
    Bracket,
    Derivative,
    Either,
    Gradient,
    Mark,
    Node,
    Number,
    Quotient,
    Run,
    Script,
    Symbol,
)


class Factor(NamedTuple):
    node: Node
    #: Whether an operator starts it, like the second factor of `\log n \log m`.
    headed: str = ""


class Head(NamedTuple):
    """An operator that waits for its operand."""

    #: "function", "log", "E", "sum", "big", "derivative", "gradient", "tight" or "sign".
    kind: str
    apply: Callable[[Node], Node]
    variables: tuple[Node, ...] = ()


#: A string is a sign of multiplication or division.
Piece: TypeAlias = Factor | str
Pieces: TypeAlias = Sequence[Piece]

_TOO_MANY = "too many ways to read a product"


def product(pieces: Sequence[Piece | Head]) -> Node:
    ways: list[list[Piece]] = [[]]
    for piece in reversed(pieces):
        if isinstance(piece, Head):
            ways = [way for rest in ways for way in _applied(piece, rest)]
        else:
            ways = [[piece, *rest] for rest in ways]
        if len(ways) > MAX_READINGS:
            raise Refusal(_TOO_MANY)
    return _either([_folded(way) for way in ways], "operand")


def _either(readings: Sequence[Node], kind: str) -> Node:
    if len(readings) == 1:
        return readings[0]
    if len(readings) > MAX_READINGS:
        raise Refusal(_TOO_MANY)
    distinct = tuple(dict.fromkeys(readings))
    return (
        Either(distinct, kind, start=distinct[0].start, end=distinct[0].end) if distinct[1:] else distinct[0]
    )


def _bracket(node: Node) -> Bracket | None:
    """The bracket that it is, scripts aside."""
    while isinstance(node, Script):
        node = node.base
    return node if isinstance(node, Bracket) and node.shape in ("()", "[]", "{}") else None


def _unit(pieces: Pieces, at: int = 0) -> int:
    """Where the factor at `at` ends, with its arguments if it may be a function."""
    first, second = pieces[at], pieces[at + 1] if at + 1 < len(pieces) else ""
    if isinstance(first, Factor) and isinstance(second, Factor) and is_name(first.node):
        bracket = _bracket(second.node)
        if bracket and bracket.shape != "{}" and not second.headed:
            return at + 2
    return at + 1


def _run(factors: Sequence[Node], as_call: bool = False) -> Node:
    if len(factors) == 1:
        return factors[0]
    return Run(tuple(factors), as_call, start=factors[0].start, end=factors[-1].end)


def _nodes(pieces: Pieces) -> list[Node]:
    return [piece.node for piece in pieces if isinstance(piece, Factor)]


def _mentions(pieces: Pieces, variables: tuple[Node, ...]) -> bool:
    return any(not free(node).isdisjoint(variables) for node in _nodes(pieces))


def _applied(head: Head, rest: Pieces) -> Iterator[list[Piece]]:
    if not rest or not isinstance(first := rest[0], Factor):
        raise Refusal("an operator lacks its operand")

    def taking(count: int) -> list[Piece]:
        call = count == 2 == _unit(rest) and count <= len(rest) and head.kind not in ("sum", "big", "sign")
        call = call and (head.kind in ("function", "log") or count < len(rest))
        operand = _run(_nodes(rest[:2]), as_call=True) if call else _folded(rest[:count])
        return [Factor(head.apply(operand), head.kind), *rest[count:]]

    def scripts_outside(count: int) -> list[Piece]:
        *before, last = _nodes(rest[:count])
        assert isinstance(last, Script)
        base = (
            last.base if _bracket(last) else replace(last, sup=None) if last.sub or last.primes else last.base
        )
        inner = head.apply(_run([*before, base], as_call=bool(before)))
        outer = last if _bracket(last) else replace(last, sub=(), primes=0)
        return [Factor(replace(outer, base=inner, start=inner.start), head.kind), *rest[count:]]

    unit = _unit(rest)
    last = _nodes(rest[:unit])[-1]
    bracket = None if first.headed else _bracket(first.node)
    scripted = bool(bracket) and isinstance(first.node, Script)
    stops = [at for at, piece in enumerate(rest) if at and (isinstance(piece, str) or piece.headed)]
    stops = [at for at in stops if not isinstance(rest[at - 1], str)]
    side_by_side = stops[0] if stops else len(rest)
    counts: list[int]
    if head.kind == "sign":
        counts = [side_by_side]
    elif head.kind == "tight":
        counts = [unit]
    elif head.kind in ("sum", "big"):
        # A factor without the bound variable may stand inside a sum or outside it, to the same effect.
        matters = head.kind == "big" or not head.variables
        counts = [at for at in stops if matters and not _mentions(rest[at:], head.variables)][:1]
        if (
            counts
            and not head.variables
            and rest[counts[0]] != "slash"
            and not _is_big(rest[counts[0] :], head.kind)
        ):
            counts = []
        counts.append(len(rest))
    elif head.kind in ("derivative", "gradient"):
        transposed = isinstance(last, Script) and last.sup in (Mark("transpose"), Symbol("T"))
        evaluated = head.kind == "gradient" and unit == 2 and not head.variables
        if transposed and head.kind == "gradient" and (not head.variables or unit == 2):
            yield scripts_outside(unit)
            if evaluated:
                return
        again = [at for at in stops if isinstance(p := rest[at], Factor) and p.headed == head.kind]
        counts = [unit] if evaluated else [(again or [len(rest)])[0], side_by_side, unit]
        if _mentions(rest, head.variables):
            counts = [count for count in counts if _mentions(rest[:count], head.variables)] or [len(rest)]
        if transposed:
            counts = [count for count in counts if count > unit] or counts
    elif bracket:
        adds = isinstance(bracket.items[0] if bracket.items else None, Add) and not bracket.given
        loose = bracket.shape == "()" and not bracket.given and len(bracket.items) == 1
        follows = side_by_side > 1 and loose and (head.kind == "E" or (head.kind == "log" and adds))
        follows = follows and (head.kind == "E" or scripted or bool(_bracket(_nodes(rest)[1])))
        inside = head.kind == "log" or (head.kind == "E" and (adds or loose))
        if scripted and head.kind == "E" and adds and loose:
            yield taking(1)
            inside = False
        yield scripts_outside(1) if scripted else taking(1)
        counts = [1] * (scripted and inside) + [side_by_side] * follows
    elif head.kind == "E":
        again = [at for at in stops if _is_big(rest[at:], "E")]
        counts = [(again or [len(rest)])[0], side_by_side, unit]
        if isinstance(first.node, Number | Quotient) or first.headed in ("sum", "big"):
            counts = counts[:1]
        elif head.variables:
            counts = [n for n in counts if not _mentions(rest[n : counts[0]], head.variables)]
    else:
        counts = [side_by_side, unit] if not first.headed else [1]
        if side_by_side - unit > 1:
            counts.append(_unit(rest, unit))
        if rest[side_by_side : side_by_side + 1] == ["slash"] and side_by_side + 1 < len(rest):
            if not _is_big(rest[side_by_side:], head.kind):
                counts.append(_unit(rest, side_by_side + 1))
    for count in dict.fromkeys(counts):
        yield taking(count)


def _is_big(pieces: Pieces, *kinds: str) -> bool:
    """Whether the first factor starts with an operator of one of these kinds."""
    first = next((piece for piece in pieces if isinstance(piece, Factor)), None)
    return first is not None and first.headed in (kinds or ("sum", "big"))


def _folded(pieces: Pieces) -> Node:
    """The value of factors and signs, read from the left."""
    runs: list[list[Piece]] = [[]]
    signs = []
    for piece in pieces:
        if isinstance(piece, str):
            signs.append(piece)
            runs.append([])
        else:
            runs[-1].append(piece)
    if not all(runs):
        raise Refusal("an operator lacks its operand")
    if len(set(signs) & {"circ", "odot", "otimes", "star"}) and len(set(signs)) > 1 and "slash" in signs[:-1]:
        raise Refusal("products of several kinds without brackets")
    ways = [_run(_nodes(runs[0]))]
    for sign, run in zip(signs, runs[1:], strict=True):
        right = _run(_nodes(run))
        if sign != "slash":
            ways = [Binary(sign, left, right, start=left.start, end=right.end) for left in ways]
        else:
            ways = [way for left in ways for way in _divided(left, run)]
        if len(ways) > MAX_READINGS:
            raise Refusal(_TOO_MANY)
    return _either(ways, "slash")


def _divided(top: Node, run: Pieces) -> Iterator[Node]:
    factors, unit = _nodes(run), _unit(run)
    start, end = top.start, factors[-1].end
    bottom = factors[0]
    if isinstance(top, Gradient) and isinstance(bottom, Gradient) and top.partial and bottom.partial:
        if top.order != 1 or factors[1:]:
            raise Refusal("a derivative written with a slash")
        yield Derivative(top.body, (bottom.body,), True, start=start, end=end)
    elif (
        bottom == Symbol("d") and factors[1:] and (top.factors[0] if isinstance(top, Run) else top) == bottom
    ):
        raise Refusal("a derivative written with a slash")
    elif unit == len(factors):
        yield Quotient(top, _run(factors, as_call=True), start=start, end=end)
    else:
        yield Quotient(top, _run(factors), start=start, end=end)
        for count in dict.fromkeys((unit, _unit(run, unit))):
            if count < len(factors):
                bottom = _run(factors[:count], as_call=count == unit)
                yield _run([Quotient(top, bottom, start=start, end=bottom.end), *factors[count:]])
