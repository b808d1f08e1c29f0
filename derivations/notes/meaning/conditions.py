"""Relations, memberships and connectives as formulas for the kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.notes.context.declarations import COMPARISONS
from derivations.notes.context.names import is_number_set, listed
from derivations.notes.meaning.values import Tensor, Unsupported, Value, both, compare, either, mapped, zipped
from derivations.notes.meaning.workspace import Env
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, Term, apply, negate

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

INFINITIES = (t.Mark("infinity"), *(t.Add((sign,), (t.Mark("infinity"),)) for sign in "+-"))


def formula(tr: Translator, node: t.Node, env: Env) -> Term:
    match node:
        case t.Chain(members, relations):
            links = zip(members, relations, members[1:], strict=False)
            return both(
                _link(tr, a, sign.kind, b, env)
                for left, sign, right in links
                for a in listed(left)
                for b in ([right] if sign.kind == "in" else listed(right))
            )
        case t.Logic(operator, parts):
            found = [formula(tr, part, env) for part in parts]
            if operator in ("and", "or"):
                return both(found) if operator == "and" else either(found)
            if operator == "not":
                return negate(found[0])
            if operator == "implies" and len(found) == 2:
                return either((negate(found[0]), found[1]))
        case t.Bracket("()" | "[]" | "{}", items, ()) | t.Listing(items) if items:
            return both(formula(tr, item, env) for item in items)
        case t.Binary("cup" | "cap" | "wedge" | "vee" as operator, left, right):
            sides = [formula(tr, side, env) for side in (left, right)]
            return both(sides) if operator in ("cap", "wedge") else either(sides)
    raise Unsupported("a condition in words, or of an unusual form")


def everywhere(tr: Translator, formulas: Value) -> Term:
    return (
        formulas if isinstance(formulas, Term) else tr.over_entries("forall", formulas, lambda holds: holds)
    )


def _link(tr: Translator, left: t.Node, kind: str, right: t.Node, env: Env) -> Term:
    if kind in ("in", "notin"):
        inside = everywhere(tr, mapped(lambda x: member(tr, x, right, env), tr.value(left, env)))
        return inside if kind == "in" else negate(inside)
    if kind not in COMPARISONS:
        raise Unsupported("a condition in words, or of an unusual form")
    if left in INFINITIES or right in INFINITIES:
        if (kind in ("lt", "le") and right in INFINITIES[:2]) or (
            kind in ("lt", "le") and left == INFINITIES[2]
        ):
            return TRUE
        raise Unsupported("infinity as a value")
    a, b = tr.value(left, env), tr.value(right, env)
    if kind == "ne":
        return negate(everywhere(tr, zipped(lambda x, y: compare("eq", x, y), a, b)))
    if kind != "eq" and any(isinstance(side, Tensor) and len(side.shape) > 1 for side in (a, b)):
        raise Unsupported("an order between matrices")
    return everywhere(tr, zipped(lambda x, y: compare(kind, x, y), a, b))


def whole_range(tr: Translator, space: t.Node, env: Env) -> tuple[Term, Term] | None:
    """The first and the last of `[n]` or `{1, ..., n}`."""
    with tr.as_limit():
        match space:
            case t.Bracket("[]", (last,), ()):
                return ONE, tr.number(last, env)
            case t.Bracket("{}", (first, *between, last), ()) | t.Listing((first, *between, last)):
                if between == [t.Mark("dots")] or (
                    len(between) == 2 and between[1] == t.Mark("dots") and _follows(first, between[0])
                ):
                    return tr.number(first, env), tr.number(last, env)
            case t.Binary("range", first, last):
                return tr.number(first, env), tr.number(last, env)
    return None


def _follows(first: t.Node, second: t.Node) -> bool:
    return isinstance(first, t.Number) and second == t.Number(first.value + 1)


def elements(tr: Translator, space: t.Node, env: Env) -> list[Term] | None:
    """The members of a set that lists them."""
    if (
        not isinstance(space, t.Bracket)
        or space.shape != "{}"
        or space.given
        or t.Mark("dots") in space.items
    ):
        return None
    found = []
    for item in space.items:
        if isinstance(item, t.Add) and item.signs == ("pm",):
            size = tr.number(item.terms[0], env)
            found += [-size, size]
        else:
            found.append(tr.number(item, env))
    return found


def member(tr: Translator, x: Term, space: t.Node, env: Env) -> Term:
    if (limits := whole_range(tr, space, env)) is not None:
        return both((apply("integer", x), compare("le", limits[0], x), compare("le", x, limits[1])))
    if (listing := elements(tr, space, env)) is not None:
        return either(compare("eq", x, element) for element in listing)
    match space:
        case t.Bracket("()" | "[]" | "(]" | "[)" as shape, (low, high), ()):
            above = (
                TRUE
                if low in INFINITIES
                else compare("gt" if shape[0] == "(" else "ge", x, tr.number(low, env))
            )
            below = (
                TRUE
                if high in INFINITIES
                else compare("lt" if shape[1] == ")" else "le", x, tr.number(high, env))
            )
            return both((above, below))
        case t.Symbol("R") if is_number_set(space):
            return TRUE
    raise Unsupported("membership of a set that is not described")
