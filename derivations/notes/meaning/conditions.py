"""Relations, memberships and connectives as formulas for the kernel."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from derivations.notes.context.declarations import COMPARISONS
from derivations.notes.context.names import is_number_set, listed, names_in
from derivations.notes.meaning.values import Tensor, Unsupported, Value, both, compare, either, mapped, zipped
from derivations.notes.meaning.workspace import AMBIENT, Env
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, Term, apply, conjuncts, negate, var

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


def in_range(
    tr: Translator, ranges: Iterable[t.Node], env: Env, binders: Iterable[tuple[Term, Term]]
) -> Term:
    """That the indices bound in `env` lie in their ranges, less what the sums around them say already."""
    known = {part for _, where in binders for part in conjuncts(where)}
    needed = []
    for own in ranges:
        names = [name for name in names_in(own) if name in env.bound]
        if names and all(_runs_freely(tr, env.bound[name], name) for name in names):
            continue
        space = own.members[-1] if isinstance(own, t.Chain) and own.relations[0].kind == "in" else None
        endless = isinstance(space, t.Bracket) and space.items[-1:] == (t.Mark("infinity"),)
        if isinstance(own, t.Chain) and isinstance(space, t.Bracket) and space.shape == "{}" and endless:
            if whole_range(tr, t.Listing((*space.items[:-1], space.items[0])), env) is None:
                raise Unsupported("an index that skips values")
            own = t.Chain((own.members[0], space.items[0]), (t.Relation("ge"),))
        elif space is not None and (limits := whole_range(tr, space, env)) is not None:
            tr.size(limits[1])
        with tr.as_limit():
            needed += conjuncts(formula(tr, own, env))
    ambient = {compare("le", v, var(AMBIENT)) for v, _ in binders} & known
    return both(
        part
        for part in needed
        if part not in known
        and not (part.op == "le" and compare("le", part.args[0], var(AMBIENT)) in ambient)
    )


def _runs_freely(tr: Translator, index: object, letter: str) -> bool:
    """A step about x_i, with no more said of i, is about the members that were declared."""
    return (
        isinstance(index, Term)
        and index.op == "var"
        and index.name in ("i", "j", letter)
        and index.name not in tr.counters
        and not any(index.name in h.names for h in tr.setting.hypotheses if h.firm and not h.every)
        and not tr.setting.has(index.name, "every", "quantified", firmly=True)
    )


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
