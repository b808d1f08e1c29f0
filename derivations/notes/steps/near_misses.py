"""The statements that are one slip of the pen away from a step.

If one of them holds with no further hypothesis, the step is a miscopied identity, and is not waiting for some
condition that the words around it may hint at.
"""

from collections.abc import Iterator
from dataclasses import fields, replace
from fractions import Fraction

from derivations.notes.context.facts import Question
from derivations.notes.context.names import reference
from derivations.notes.formulas import tree as t

_FLIPPED = {"le": "ge", "lt": "ge", "ge": "le", "gt": "le"}
_FACTORS = tuple(t.Number(Fraction(n, d)) for n, d in ((2, 1), (1, 2), (-2, 1), (4, 1), (1, 4), (-1, 2)))
_ONE, _TWO = t.Number(Fraction(1)), t.Number(Fraction(2))


def near_misses(question: Question) -> Iterator[Question]:
    """A loose constant can make any inequality true, so only its direction and inner signs may change."""
    exact = question.relation == "eq"
    if question.relation in _FLIPPED:
        yield replace(question, relation=_FLIPPED[question.relation])
    for side in ("right", "left"):
        node = getattr(question, side)
        for changed in (*(_term(node, exact=True) if exact else ()), *_anywhere(node, exact=exact)):
            edited = replace(question, right=changed) if side == "right" else replace(question, left=changed)
            if edited.left != edited.right:
                yield edited


def _term(node: t.Node, *, exact: bool) -> Iterator[t.Node]:
    yield t.Add(("-",), (node,))
    if exact:
        yield from (t.Binary("cdot", factor, node) for factor in _FACTORS)


def _here(node: t.Node, *, exact: bool) -> Iterator[t.Node]:
    match node:
        case t.Add(signs, terms) if exact:
            for k, term in enumerate(terms):
                for changed in _term(term, exact=exact):
                    yield t.Add(signs, (*terms[:k], changed, *terms[k + 1 :]))
        case t.Apply("exp" | "tanh", (argument,)) | t.Script(t.Symbol("e"), (), t.Node() as argument):
            for changed in _term(argument, exact=exact):
                yield (
                    replace(node, sup=changed)
                    if isinstance(node, t.Script)
                    else replace(node, arguments=(changed,))
                )
    if not exact:
        return
    match node:
        case t.Number(value):
            yield from (t.Number(other) for other in (value + 1, value - 1, 2 * value, value / 2) if other)
        case t.Quotient(top, bottom):
            yield from (t.Quotient(bottom, top), top)
            yield t.Quotient(top, t.Add(("+", "-"), (_ONE, bottom)))
        case t.Apply("sqrt", (argument,)):
            yield t.Bracket("()", (argument,))
        case t.Bracket("()", (inner,), ()):
            yield from (t.Bracket("()", (changed,)) for changed in _term(inner, exact=True))
    if reference(node) is not None or isinstance(node, t.Norm | t.Inner | t.Bracket | t.Statistic):
        yield from (t.Script(node, sup=_TWO), t.Quotient(_ONE, node))


def _anywhere(node: t.Node, *, exact: bool) -> Iterator[t.Node]:
    yield from _here(node, exact=exact)
    for slot in fields(node):
        value = getattr(node, slot.name)
        if slot.name in ("variables", "variable", "under", "kind"):
            continue
        if isinstance(value, t.Node):
            yield from (replace(node, **{slot.name: new}) for new in _anywhere(value, exact=exact))  # type: ignore[arg-type]
        elif isinstance(value, tuple):
            for k, item in enumerate(value):
                for new in _anywhere(item, exact=exact) if isinstance(item, t.Node) else ():
                    yield replace(node, **{slot.name: (*value[:k], new, *value[k + 1 :])})  # type: ignore[arg-type]
