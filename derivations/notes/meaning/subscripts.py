"""Subscripts: labels, indices, and the entries that they pick."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.notes.context.names import (
    INDEX_LETTERS,
    letter,
    names_in,
    offset,
    plain_name,
)
from derivations.notes.meaning.values import Tensor, Unsupported, Value, add, delta, times, whole
from derivations.notes.meaning.workspace import Alias, Env
from derivations.syntax.formulas import show
from derivations.syntax.formulas.tree import Node, Number, Symbol
from derivations.terms import ONE, Term, index_range

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator


def is_index(tr: Translator, node: Node, env: Env) -> bool:
    """Whether a subscript counts, as in x_i, or is a label, as in sigma_X."""
    name = plain_name(node)
    if name is not None and isinstance(alias := env.bound.get(name), Alias) and alias.member is None:
        return letter(alias.name) in INDEX_LETTERS
    if name is None:
        return (
            isinstance(node, Number)
            or offset(node) is not None
            or any(used in env.bound or letter(used) in INDEX_LETTERS for used in names_in(node))
        )
    limit = name in tr.counters or tr.setting.sort(name) == "integer"
    return name in env.bound or name in env.drawn or letter(name) in INDEX_LETTERS or limit


def index_value(tr: Translator, node: Node, env: Env) -> Term:
    name = plain_name(node)
    if name is not None and isinstance(alias := env.bound.get(name), Alias) and alias.member is not None:
        return alias.member
    with tr.as_limit():
        value = tr.argument(node, env)[0]
    return value if value.is_random or not tr.concrete else tr.size(value, index=True)


def split_subscripts(
    tr: Translator, name: str, subscripts: tuple[Node, ...], env: Env
) -> tuple[str, tuple[Term, ...]]:
    """The name with its labels, and the values of its indices."""
    passed = {Symbol(own): Symbol(alias.name) for own, alias in env.bound.items() if isinstance(alias, Alias)}
    labels = [
        show(passed.get(s, s) if isinstance(s, Symbol) else s) for s in subscripts if not is_index(tr, s, env)
    ]
    return "_".join((name, *labels)), tuple(
        index_value(tr, s, env) for s in subscripts if is_index(tr, s, env)
    )


def select(tr: Translator, value: Value, subscripts: tuple[Node, ...], env: Env) -> Value:
    if not subscripts:
        return value
    if not isinstance(value, Tensor) or len(value.shape) != len(subscripts):
        raise Unsupported("a subscript that picks no entry")
    at = [index_value(tr, subscript, env) for subscript in subscripts]
    for index, size in zip(at, value.shape, strict=True):
        k, n = whole(index), whole(size)
        if k is not None and (k < 1 or (n is not None and k > n)):
            raise Unsupported("an index out of range")
        if index.op == "var" and "#" not in index.name and size is not None:
            tr.given.append(index_range(index, ONE, size))
    return value.entry(*at)


def nudged(value: Value, name: str, indices: tuple[Term, ...], env: Env) -> Value:
    nudges = env.nudges.get(name)
    if not nudges:
        return value

    def moved(term: Term, at: tuple[Term, ...]) -> Term:
        if any(len(nudge.at) != len(at) for nudge in nudges):
            raise Unsupported("a derivative in a symbol that is used in two ways")
        return add((term, *(times(n.amount, *map(delta, at, n.at)) for n in nudges)))

    if isinstance(value, Term):
        return moved(value, indices)
    return Tensor(value.shape, lambda *at: moved(value.entry(*at), (*indices, *at)), value.row)


def shape_of(tr: Translator, name: str, count: int, rank: int, env: Env) -> tuple[Term, ...]:
    kind = tr.setting.kinds.get((name, count))
    declared = (
        kind.dimensions
        if kind and len(kind.dimensions) == rank and kind.sort != "function"
        else (None,) * rank
    )
    with tr.as_limit(silently=True):
        return tuple(
            tr.size(None if size is None else tr.number(size, Env()))
            for size in (s or tr.ambient for s in declared)
        )
