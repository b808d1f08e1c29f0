r"""What the dots in `x_1, \dots, x_n` or `a_1 b_1 + \dots + a_n b_n` stand for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from derivations.syntax.elaboration import names
from derivations.syntax.elaboration.reading import Binding, Reading, Slot
from derivations.syntax.elaboration.spelling import span_of, spanning
from derivations.syntax.errors import Ambiguous, Mismatch
from derivations.syntax.formulas import tree as t
from derivations.terms import Term, all_of, apply, conjuncts, index_range, is_chain

DOTS = t.Mark("dots")
_PLACE = t.Symbol("#")


class Progression(NamedTuple):
    """A pattern, with a place in it for each integer from the first to the last."""

    pattern: t.Node
    first: Term
    #: None if it goes on for ever.
    last: Term | None

    def at(self, index: t.Node) -> t.Node:
        return rewritten(self.pattern, lambda n: replace(index, **span_of(n)) if n == _PLACE else None)

    def member(self, bound: Binding) -> t.Node:
        return self.at(t.Symbol(bound.name))

    def range(self, index: Term) -> Term:
        if self.last is None:
            return all_of((apply("integer", index), self.first <= index))
        return index_range(index, self.first, self.last)


def rewritten(node: t.Node, change: Callable[[t.Node], t.Node | None]) -> t.Node:
    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        return rewritten(value, change) if isinstance(value, t.Node) else value

    return change(node) or replace(node, **{slot: visit(value) for slot, value in vars(node).items()})


def _differences(a: t.Node, b: t.Node, in_script: bool = False) -> Iterator[tuple[t.Node, t.Node, bool]]:
    if a == b:
        return
    parts = list(t.children(a)), list(t.children(b))
    blank = [rewritten(node, lambda n, top=node: None if n is top else _PLACE) for node in (a, b)]  # type: ignore[misc]
    if not parts[0] or blank[0] != blank[1]:
        yield a, b, in_script
        return
    for at, (left, right) in enumerate(zip(*parts, strict=True)):
        yield from _differences(left, right, in_script or (isinstance(a, t.Script) and at > 0))


def progression(r: Reading, items: Sequence[t.Node], *, counting: bool = False) -> Progression | None:
    """The items as one progression, if there are dots among them. `counting` admits a bare `1, ..., n`."""
    if DOTS not in items:
        return None
    place, at = spanning(items[0], items[-1]), items.index(DOTS)
    before, after = items[:at], items[at + 1 :]
    unclear = "it is unclear what the dots in %s stand for"
    if not before or DOTS in after or len(before) + len(after) < 2 or len(after) > 1:
        r.fail(Ambiguous, place, unclear, r"write the first and the last, as in `x_1, \dots, x_n`")
    found = list(_differences(before[0], after[0] if after else before[1]))
    if len({pair[:2] for pair in found}) != 1:
        r.fail(Ambiguous, place, unclear)
    first, last, _ = found[0]
    if len(before) == 1 and not counting and not any(in_script for *_, in_script in found):
        r.fail(Ambiguous, place, unclear, "write the second as well")
    varying = {id(pair[0]) for pair in found}
    pattern = rewritten(before[0], lambda n: replace(_PLACE, **span_of(n)) if id(n) in varying else None)
    result = Progression(pattern, r.number(first), r.number(last) if after else None)
    for step, item in enumerate(before[1:], 1):
        if item != result.at(_later(first, step)):
            r.fail(Ambiguous, place, unclear, "the dots must count in steps of 1")
    for end in (result.first, result.last):
        free = [v for v in (end.free if end is not None else ()) if all(v is not b.variable for b in r.bound)]
        r.usage.implied += [apply("integer", v) for v in sorted(free, key=str)]
    _declare_families(r, result)
    return result


def _later(first: t.Node, step: int) -> t.Node:
    if isinstance(first, t.Number):
        return t.Number(first.value + step)
    return t.Add(("+", "+"), (first, t.Number(Fraction(step))))


def _declare_families(r: Reading, found: Progression) -> None:
    for node in t.walk(found.pattern):
        name = names.spelt(r, node) if isinstance(node, t.Script) else None
        if name and name.raised == _PLACE:
            r.declare(Slot(name.head, family=True), raised=True)


def declare_limits(r: Reading, node: t.Node, found: Progression) -> None:
    """A list that a hypothesis describes is the whole of its family."""
    ends = [end for end in (found.first, found.last) if end is not None]
    if any(bound.variable in end.free for bound in r.bound for end in ends):
        return
    pattern = found.pattern
    for item in pattern.items if isinstance(pattern, t.Bracket) else (pattern,):
        name = names.spelt(r, item)
        if name and not name.power and (name.raised or name.indices) in (_PLACE, (_PLACE,)):
            slot = Slot(name.head, family=True)
            if r.declared(slot).limits is None:
                r.declare(slot, limits=(found.first, found.last))
            if found.last is not None and found.last.op == "var" and r.declared(slot).limits == found[1:]:
                r.usage.implied.append(found.last >= found.first)


def over(r: Reading, node: t.Node, op: str, found: Progression, body: Callable[[t.Node], Term]) -> Term:
    """A binder over the progression. Of arrays, a sum is `sums`."""
    bound = r.fresh(node, "ijk")
    with r.within(bound):
        term = body(found.member(bound))
    if op == "forall":
        parts = [term] if is_chain(term) else conjuncts(term)
        return all_of(r.build(node, op, bound.variable, found.range(bound.variable), part) for part in parts)
    if found.last is None and op not in (
        "forall",
        "exists",
        "sequence",
        "sum",
        "sup",
        "inf",
        "lambda",
        "setof",
    ):
        r.fail(Mismatch, node, "%s needs a last member")
    op = "series" if op == "sum" and found.last is None else "sums" if op == "sum" and term.is_array else op
    return r.build(node, op, bound.variable, found.range(bound.variable), term)


def groups(r: Reading, items: Sequence[t.Node]) -> list[t.Node | Progression]:
    r"""The items of a list such as `x, y_1, \dots, y_n, z_1, \dots, z_n`, with each progression as one."""
    if DOTS not in items:
        return list(items)
    at = items.index(DOTS)
    start = max(at - 1, 0)
    while start and _is_like(r, items[start - 1], items[at - 1]):
        start -= 1
    found = progression(r, items[start : at + 2])
    assert found is not None
    return [*items[:start], found, *groups(r, items[at + 2 :])]


def _is_like(r: Reading, a: t.Node, b: t.Node) -> bool:
    found = list(_differences(a, b))
    return all(isinstance(left, t.Number) and isinstance(right, t.Number) for left, right, _ in found)


def with_index(node: t.Node, index: t.Node) -> t.Node:
    """A name with another subscript."""
    assert isinstance(node, t.Script)
    return replace(node, sub=(index,))


def members(r: Reading, node: t.Node) -> tuple[t.Node, ...] | None:
    r"""`(X_i)_{i=1}^n` or `\{X_t\}_{t \ge 0}` as a list with dots. So is `X_i`, if i has no meaning."""
    match node:
        case t.Script(
            t.Bracket("()" | "{}", items, ()) as bracket, (t.Chain((index, first), (sign,)),), last
        ):
            pattern = items[0] if len(items) == 1 else replace(bracket, shape="()")
            if (
                sign.kind == "in"
                and isinstance(first, t.Bracket)
                and (first.shape, len(first.items)) == ("[]", 1)
            ):
                last, first = first.items[0], t.Number(Fraction(1))
            elif (
                sign.kind == "in"
                and isinstance(first, t.Bracket)
                and first.items[1:2] == (DOTS,)
                and first.items[2:]
            ):
                last, first = first.items[2], first.items[0]
            elif sign.kind != ("ge" if last is None else "eq"):
                return None
            ends = (first, _later(first, 1) if last in (None, t.Mark("infinity")) else last)
            a, b = (rewritten(pattern, lambda n, end=end: end if n == index else None) for end in ends)  # type: ignore[misc]
            return (a, b, DOTS) if last in (None, t.Mark("infinity")) else (a, DOTS, b)
        case t.Bracket("()" | "{}", (t.Script(_, (t.Symbol(),)) as only,), ()):
            return members(r, only)
        case t.Script(_, (t.Symbol(index),)) if name := names.spelt(r, node):
            limits = r.declared(Slot(name.head, family=True)).limits
            known = r.binding(index) or index in r.env.compared | r.env.integers | r.env.parameters()
            if limits and not known:
                advice = "give its range, or list the members"
                r.doubt(
                    lambda _: index in r.usage.seen, Ambiguous, node, "%s may be one member or all", advice
                )
                start = t.Number(limits[0].value) if limits[0].op == "num" else None
                with (
                    r.naming(limits[0]) as first,
                    r.naming(limits[0] if limits[1] is None else limits[1]) as last,
                ):
                    if limits[1] is None:
                        return (
                            with_index(node, start or first),
                            with_index(node, _later(start or first, 1)),
                            DOTS,
                        )
                    return (with_index(node, start or first), DOTS, with_index(node, last))
    return None
