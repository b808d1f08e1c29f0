"""Sums, products, suprema and infima, over whole numbers, listed values, sets and intervals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

from derivations.notes.context.names import (
    INDEX_LETTERS,
    is_number_set,
    letter,
    names_in,
    plain_name,
    reference,
    split_power,
)
from derivations.notes.meaning import closed_forms, conditions
from derivations.notes.meaning.values import Tensor, Unsupported, Value, both, indicator, scalar, times
from derivations.notes.meaning.workspace import Alias, Env, NeedsSize, combine
from derivations.syntax.formulas import tree as t
from derivations.terms import FALSE, ONE, TRUE, Term, apply, call, lift, var

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

Body: TypeAlias = Callable[[Env], Term]
_OPS = {"sum": "sum", "prod": "prod", "sup": "sup", "max": "sup", "inf": "inf", "min": "inf"}


def big(tr: Translator, node: t.Big, env: Env) -> Value:
    names = [plain_name(variable) for variable in node.variables]
    if node.kind in ("argmin", "argmax") and len(names) == 1 and names[0] and not tr.shapes.of(names[0], 0):
        try:
            return _extremum(
                tr,
                "inf" if node.kind == "argmin" else "sup",
                names[0],
                node.under,
                lambda e: tr.number(node.body, e),
                env,
                place=True,
            )
        except Unsupported:
            return tr.opaque(node, env, "a minimiser or a maximiser")
    if node.kind not in _OPS or not names or None in names:
        return tr.opaque(node, env, "an operator with no plain range")
    variables = [name for name in names if name is not None]
    if node.open_range and isinstance(first := node.under[0], t.Chain) and len(first.members) == 2:
        other = plain_name(first.members[1])
        if other is not None and other not in env.bound and letter(other) in "ijkl":
            if first.relations[0].kind == "lt":
                variables.append(other)
            tr.unsure.append("it is not clear which indices a sum runs over")
    op = _OPS[node.kind]

    def ranged(body: Body, left: list[str], at: Env) -> Term:
        if not left:
            return body(at)
        return _range(tr, op, node, left, lambda inner: ranged(body, left[1:], inner), at)

    # The shape of the body shows at the first value of the indices.
    seen: list[Value] = []

    def probe(inner: Env) -> Term:
        seen.append(value := tr.value(node.body, inner))
        return value if isinstance(value, Term) else ONE

    try:
        result = ranged(probe, variables, env)
    except _NoRange as fault:
        return tr.opaque(node, env, str(fault))
    sample = next((value for value in seen if isinstance(value, Tensor)), None)
    if sample is None:
        return result
    if op != "sum":
        raise Unsupported("a product or an extremum of vectors or matrices")

    def entry(*at: Term) -> Term:
        def body(inner: Env) -> Term:
            value = tr.value(node.body, inner)
            return value.entry(*at) if isinstance(value, Tensor) else value

        return ranged(body, variables, env)

    return Tensor(sample.shape, entry, sample.row)


class _NoRange(Unsupported):
    pass


def _range(tr: Translator, op: str, node: t.Big, left: list[str], body: Body, env: Env) -> Term:
    """One variable of an operator, with the conditions that become meaningful once it is bound."""
    name, later = left[0], set(left[1:])
    about = [item for item in node.under if isinstance(item, t.Chain | t.Logic) and name in names_in(item)]
    own = next(
        (
            item
            for item in about
            if isinstance(item, t.Chain)
            and item.relations[0].kind in ("eq", "in")
            and _names(item.members[0], name)
        ),
        None,
    )
    tests = [item for item in about if item is not own and later.isdisjoint(names_in(item))]
    if any(not isinstance(item, t.Chain | t.Logic) and reference(item) is None for item in node.under):
        raise _NoRange("an operator with no plain range")
    counted = op in ("sum", "prod")

    def filtered(inner: Env) -> Term:
        test = both(tr.formula(item, inner) for item in tests)
        if test is TRUE:
            return body(inner)
        if not counted:
            raise _NoRange("an extremum under a condition")
        if test is FALSE:
            return lift(int(op == "prod"))
        return (
            times(indicator(test), body(inner))
            if op == "sum"
            else apply("piecewise", body(inner), test, ONE, TRUE)
        )

    def over(first: Term, last: Term | None) -> Term:
        return tr.over(op, first, last, lambda index: filtered(env.binding(name, index)))

    if own is not None and own.relations[0].kind == "eq" and node.upper is not None:
        with tr.as_limit():
            first = tr.number(own.members[1], env)
            last = None if node.upper in conditions.INFINITIES else tr.number(node.upper, env)
        if last is None:
            return _series(tr, op, first, lambda index: filtered(env.binding(name, index)))
        return over(first, last)
    space = own.members[1] if own is not None else None
    if space is not None and (limits := conditions.whole_range(tr, space, env)) is not None:
        return over(*limits)
    if space is not None and (listing := conditions.elements(tr, space, env)) is not None:
        return combine(op, [filtered(env.binding(name, element)) for element in listing])
    chain = next((item for item in about if isinstance(item, t.Chain) and len(item.members) > 2), None)
    indexes = _indexes(node.body, name)
    if (
        own is None
        and chain is not None
        and (counted or indexes)
        and all(s.kind in ("lt", "le") for s in chain.relations)
    ):
        tests = [
            item
            for item in tests
            if item is not chain or len(chain.members) > 3 or any(s.kind == "lt" for s in chain.relations)
        ]
        with tr.as_limit():
            ends = tr.number(chain.members[0], env), tr.number(chain.members[-1], env)
        return over(*ends)
    if own is None and indexes and (counted or letter(name) in INDEX_LETTERS):
        with tr.as_limit():
            last = _extent(tr, node.body, name, env) if node.upper is None else tr.number(node.upper, env)
        return over(ONE, last)
    if (
        space is not None
        and (set_name := plain_name(space)) is not None
        and not is_number_set(space)
        and not tests
    ):
        return _members(tr, op, name, set_name, body, env)
    if counted:
        raise _NoRange("a sum with no plain range")
    if tr.shapes.of(name, 0) or name not in tr.setting.bare or (name in tr.passed and not about):
        if about:
            raise _NoRange("an extremum over vectors or functions")
        return _members(tr, op, name, f"the range of {name}", body, env)
    return _extremum(
        tr, op, name, tuple(item for item in about if later.isdisjoint(names_in(item))), body, env
    )


def _names(node: t.Node, name: str) -> bool:
    return any(plain_name(item) == name for item in (node.items if isinstance(node, t.Listing) else (node,)))


def _indexes(body: t.Node, name: str) -> bool:
    return any(
        name in names_in(*named[0].subscripts) for part in t.walk(body) if (named := split_power(part))
    )


def _extent(tr: Translator, body: t.Node, name: str, env: Env) -> Term | None:
    """The last index of `sum_i`: the dimension of a vector that i picks the entries of."""
    for part in t.walk(body):
        named = split_power(part)
        kind = tr.setting.kinds.get((named[0].name, 0)) if named else None
        if named and kind and len(kind.dimensions) == len(named[0].subscripts):
            for subscript, size in zip(named[0].subscripts, kind.dimensions, strict=True):
                if plain_name(subscript) == name and size is not None:
                    return tr.number(size, env)
    if not set("nmNKdT").isdisjoint(tr.setting.unfolded(*tr.setting.sides)):
        tr.unsure.append("a sum has no limits")
    return None if tr.ambient is None else tr.number(tr.ambient, env)


def _series(tr: Translator, op: str, first: Term, body: Callable[[Term], Term]) -> Term:
    index = tr.fresh("k")
    try:
        term = body(index)
    except NeedsSize:
        raise
    except Unsupported:
        raise _NoRange("an infinite series") from None
    found = closed_forms.series(term, index, first) if op == "sum" else None
    if found is None:
        raise _NoRange("an infinite series")
    tr.guard(found[1])
    return found[0]


def _members(tr: Translator, op: str, name: str, space: str, body: Body, env: Env) -> Term:
    """Over a set that is only named. In an instance it has a few members, of the variable's kind."""
    if space in env.bound or tr.setting.definitions.get(space):
        raise _NoRange("an operator over a set that is defined")
    tr.note(space)
    if name in names_in(*tr.setting.sides) or any(
        p.arguments and plain_name(p.arguments[0]) == space
        for ps in tr.setting.properties.values()
        for p in ps
    ):
        tr.unsure.append(f"a symbol may be a member of {space}")
    if tr.setting.sort(space) != "set":
        tr.unsure.append(f"nothing says what {space} is")
    if tr.sizes is not None:
        size = f"|{space}|"
        if size not in tr.sizes:
            raise NeedsSize(size, index=False)
        stem = letter(space).lower() if " of " not in space else name
        return combine(
            op,
            [body(env.binding(name, Alias(f"{stem}_{k + 1}", lift(k + 1)))) for k in range(tr.sizes[size])],
        )
    if op in ("sum", "prod"):
        return tr.over(
            op, ONE, var(f"|{space}|"), lambda k: body(env.binding(name, Alias(name + "_", call(space, k))))
        )
    member = tr.fresh(letter(name))
    where = apply("member", member, var(space))
    with tr.under(member, where):
        return apply(op, member, where, body(env.binding(name, Alias(name + "_", member))))


def _extremum(
    tr: Translator,
    op: str,
    name: str,
    ranges: tuple[t.Node, ...],
    body: Body,
    env: Env,
    *,
    place: bool = False,
) -> Term:
    """Over real numbers. An instance needs a proof of where it is reached."""
    variable = tr.fresh(letter(name))
    inner = env.binding(name, variable)
    try:
        where = both(tr.formula(item, inner) for item in ranges if isinstance(item, t.Chain | t.Logic))
    except Unsupported:
        raise _NoRange("an extremum over a set that is not described") from None
    with tr.under(variable, where):
        objective = scalar(body(inner))
    if where is TRUE and (
        tr.setting.properties.get(name) or any(name in h.names for h in tr.setting.hypotheses)
    ):
        tr.unsure.append(f"the range of {name} may be narrower")
    found = (
        closed_forms.extremum(op, objective, variable, where, tr.known())
        if not tr.binders and not env.nudges
        else None
    )
    if found is not None:
        return found[0] if place else found[1]
    if place or tr.concrete or env.nudges:
        raise _NoRange("an extremum that has no simple value")
    return apply(op, variable, where, objective)


def without_dots(node: t.Add) -> t.Node:
    """`a_1 + ... + a_n` as a sum. The terms before the dots must follow the pattern of the last."""
    at = node.terms.index(t.Mark("dots"))
    if set(node.signs[max(0, at - 2) : at + 2]) == {"+"} and 0 < at < len(node.terms) - 1:
        last, before = node.terms[at + 1], node.terms[at - 1]
        differences = _differences(before, last)
        if (
            differences is not None
            and len(differences) == 1
            and isinstance(start := next(iter(differences))[0], t.Number)
        ):
            end, index = next(iter(differences))[1], t.Symbol("#k")
            under = t.Chain((index, start), (t.Relation("eq"),))
            series = t.Big("sum", (index,), (under,), end, _pattern(before, last, index))
            second = node.terms[at - 2] if at > 1 else None
            steps = _differences(second, last) if second is not None else None
            if (
                not steps
                or steps == {(t.Number(start.value - Fraction(1)), end)}
                or not isinstance(next(iter(steps))[0], t.Number)
            ):
                terms = (*node.terms[: at - 1], series, *node.terms[at + 2 :])
                return t.Add((*node.signs[:at], *node.signs[at + 2 :]), terms)
    raise Unsupported("dots with no plain pattern")


def _slots(node: t.Node) -> list[tuple[str, object]]:
    return [(slot.name, getattr(node, slot.name)) for slot in fields(node) if slot.compare]


def _differences(a: t.Node, b: t.Node) -> set[tuple[t.Node, t.Node]] | None:
    """The places where a has a number and b something else, if they differ in nothing more."""
    if a == b:
        return set()
    if isinstance(a, t.Number):
        return {(a, b)}
    left, right = list(t.children(a)), list(t.children(b))
    plain = [(n, v) for n, v in _slots(a) if isinstance(v, str | int)] == [
        (n, v) for n, v in _slots(b) if isinstance(v, str | int)
    ]
    if type(a) is not type(b) or len(left) != len(right) or not left or not plain:
        return None
    found = [_differences(x, y) for x, y in zip(left, right, strict=True)]
    return None if None in found else {pair for pairs in found for pair in pairs or ()}


def _pattern(a: t.Node, b: t.Node, index: t.Node) -> t.Node:
    if a == b or isinstance(a, t.Number):
        return a if a == b else index
    changes: dict[str, object] = {}
    for (slot, x), (_, y) in zip(_slots(a), _slots(b), strict=True):
        if isinstance(x, t.Node) and isinstance(y, t.Node):
            changes[slot] = _pattern(x, y, index)
        elif isinstance(x, tuple) and isinstance(y, tuple) and x and isinstance(x[0], t.Node):
            changes[slot] = tuple(_pattern(p, q, index) for p, q in zip(x, y, strict=True))
    return replace(a, **changes)  # type: ignore[arg-type]
