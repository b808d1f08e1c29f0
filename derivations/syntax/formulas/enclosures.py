"""Reads brackets, bars, cases and matrices."""

from typing import TYPE_CHECKING

from derivations.syntax.formulas import operators
from derivations.syntax.formulas.brackets import arranged, divided, with_bars
from derivations.syntax.formulas.clauses import clauses
from derivations.syntax.formulas.tokens import (
    LAYOUT,
    Refusal,
    Token,
    cut,
    has,
    span,
    split,
    strip,
)
from derivations.syntax.formulas.tree import (
    Apply,
    Bracket,
    Cases,
    Inner,
    Matrix,
    Node,
    Norm,
    Number,
)
from derivations.syntax.formulas.words import with_names

if TYPE_CHECKING:
    from derivations.syntax.formulas.expressions import Reader


def bracket(reader: "Reader", token: Token) -> Node:
    shape, place = token.value, span([token])
    if shape in ("abs", "norm", "floorfloor", "ceilceil"):
        body = reader.argument(token.parts[0])
        if shape == "abs":
            return Bracket("||", (body,), **place)
        return Norm(body, **place) if shape == "norm" else Apply(shape[: len(shape) // 2], (body,), **place)
    inside = with_names(token.parts[0])
    sides, colons = cut(inside, lambda t: t.kind == "colon" or t.value == "such that")
    if shape == "{}" and len(colons) == 1 and not has(inside[:1], "keyword"):
        before, divider, after = with_bars(sides[0]), "|", with_bars(sides[1])
    else:
        before, divider, after = divided(inside)
    items = reader.items(before)
    given = tuple(map(reader.claim, clauses(after))) if shape == "{}" else reader.items(after)
    if shape == "<>" and len(items) == 2 and not given and not any(isinstance(i, Number) for i in items):
        return Inner(items[0], items[1], **place)
    if shape == "iversoniverson":
        return operators.indicator(items, **place)
    if shape in ("(]", "[)") and len(items) != 2:
        raise Refusal("brackets that do not match")
    return Bracket(shape, items, given, divider, **place)


def cases(reader: "Reader", token: Token) -> Node:
    values: list[Node] = []
    conditions: list[Node | None] = []
    for row in split(arranged(token.parts[0]), "row"):
        if not (row := strip(row, *LAYOUT, "comma", "period")):
            continue
        kinds = ("&",) if has(row, "&") else ("keyword", "otherwise", "gap", "comma")
        at = next((at for at, part in enumerate(row) if part.kind in kinds), 0)
        if not at:
            raise Refusal("a case without a condition")
        values.append(reader.expression(with_names(with_bars(strip(row[:at], "comma", *LAYOUT)))))
        rest = with_bars(strip(row[at:], *LAYOUT, "comma", "colon"))
        if rest and rest[0].kind == "keyword" and rest[0].value in ("if", "forall"):
            rest = rest[1:]
        conditions.append(None if [part.kind for part in rest] == ["otherwise"] else reader.condition(rest))
    if not values:
        raise Refusal("a case without a condition")
    return Cases(tuple(values), tuple(conditions), **span([token]))


def matrix(reader: "Reader", token: Token) -> Node:
    place = span([token])
    rows = [split(row, "&") for row in split(arranged(token.parts[0]), "row") if row]
    if len({len(row) for row in rows}) != 1 or not all(map(all, rows)):
        raise Refusal("a matrix with empty places")
    node = Matrix(
        tuple(tuple(reader.argument(strip(cell, "comma", "period")) for cell in row) for row in rows),
        **place,
    )
    return Apply("det", (node,), **place) if token.value else node
