"""Definitions put in the place of their symbols: with parameters, entry by entry, or by recurrence."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.notes.context.facts import Definition
from derivations.notes.context.names import (
    INDEX_LETTERS,
    letter,
    names_in,
    offset,
    plain_name,
    reference,
)
from derivations.notes.context.names import references as references_in
from derivations.notes.meaning import conditions
from derivations.notes.meaning.subscripts import (
    index_value,
    is_index,
    nudged,
    select,
    shape_of,
    split_subscripts,
)
from derivations.notes.meaning.values import Tensor, Unsupported, Value, add, whole
from derivations.notes.meaning.workspace import Alias, Env, Use
from derivations.syntax.formulas.tree import Node, Number, Symbol
from derivations.terms import Term, lift

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

MAX_UNFOLDING = 12


def _match(tr: Translator, definition: Definition, subscripts: tuple[Node, ...], env: Env) -> Env | None:
    """The environment in which the definition's body gives the symbol with these subscripts."""
    inner, used = env, tr.setting.unfolded(definition.body)
    recursive = definition.name in names_in(definition.body)
    for pattern, subscript in zip(definition.subscripts, subscripts, strict=True):
        general = offset(pattern)
        if general is None or general[0] not in used:
            same = pattern == subscript or (
                isinstance(pattern, Number)
                and is_index(tr, subscript, env)
                and index_value(tr, subscript, env) is lift(pattern.value)
            )
            if not same:
                return None
        elif not is_index(tr, subscript, env) and not general[1] and not recursive:
            inner = inner if pattern == subscript else _pass(tr, general[0], subscript, env, inner)
        elif letter(general[0]) not in INDEX_LETTERS and not recursive and not general[1]:
            inner = _pass(tr, general[0], subscript, env, inner)
        else:
            value = index_value(tr, subscript, env)
            if recursive and not _goes_back(tr, definition, value, general):
                return None
            inner = inner.binding(general[0], _shifted(value, -general[1]))
    return inner


def _position(index: Term) -> tuple[Term, int]:
    if index.op == "add" and len(index.args) == 2 and (k := whole(index.args[1])) is not None:
        base, more = _position(index.args[0])
        return base, k + more
    return index, 0


def _shifted(index: Term, by: int) -> Term:
    base, k = _position(index)
    return add((base, lift(k + by)))


def _goes_back(tr: Translator, definition: Definition, index: Term, pattern: tuple[str, int]) -> bool:
    """Whether to unfold a recurrence: in an instance down to 0, in general down to the step's first term."""

    def offsets(*nodes: Node) -> list[int]:
        named = (
            r for node in nodes for r in references_in(node) if r.name == definition.name and r.subscripts
        )
        return [found[1] for r in named if (found := offset(r.subscripts[0]))]

    reach = pattern[1] - min(offsets(definition.body), default=pattern[1])
    if reach <= 0:
        return False
    if (k := whole(index)) is not None:
        return k >= reach
    return _position(index)[1] > min([pattern[1] - 1, *offsets(*tr.setting.sides)])


def _pass(tr: Translator, parameter: str, argument: Node, env: Env, inner: Env) -> Env:
    """Bind a parameter. A bare symbol of unknown kind is passed by name, as it may be a function."""
    name = plain_name(argument)
    if name is not None and isinstance(env.bound.get(name), Alias):
        return inner.binding(parameter, env.bound[name])
    if name is not None and name not in env.bound and name not in env.nudges:
        if name == parameter:
            return (
                inner
                if name not in inner.bound
                else replace(inner, bound={k: v for k, v in inner.bound.items() if k != name})
            )
        if tr.setting.is_function(name) or parameter not in tr.setting.bare or tr.setting.is_indexed(name):
            return inner.binding(parameter, Alias(name))
    return inner.binding(parameter, tr.value(argument, env))


def _definition_for(
    tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: tuple[Node, ...] | None, env: Env
) -> tuple[Definition, Env] | None:
    candidates = sorted(
        tr.setting.definitions.get(name, ()),
        key=lambda d: not all(isinstance(s, Number) for s in d.subscripts),
    )
    for definition in candidates:
        if len(definition.subscripts) != len(subscripts):
            continue
        if arguments is not None and len(definition.parameters or ()) != len(arguments):
            continue
        if (inner := _match(tr, definition, subscripts, env)) is not None:
            for parameter, argument in zip(definition.parameters or (), arguments or (), strict=False):
                own = reference(parameter)
                if own is None or own.subscripts:
                    if parameter != argument:
                        raise Unsupported("a function of an indexed parameter")
                else:
                    inner = _pass(tr, own.name, argument, env, inner)
            return definition, inner
    return None


def _body_of(tr: Translator, definition: Definition, env: Env) -> Value:
    if len(env.unfolding) > MAX_UNFOLDING or (
        definition.name in env.unfolding and not (definition.subscripts or definition.parameters)
    ):
        raise Unsupported("definitions that go round in a circle")
    inner = replace(env, unfolding=(*env.unfolding, definition.name))
    tr.used.append(definition)
    if definition.distant:
        tr.unsure.append(f"{definition.text} may no longer hold")
    for condition in definition.conditions:
        tr.guard(tr.formula(condition, inner))
    if definition.ranges and not tr.concrete:
        tr.guard(conditions.in_range(tr, definition.ranges, inner, tuple(tr.binders)))
    return tr.value(definition.body, inner)


def _require_started(
    tr: Translator, definitions: list[Definition], subscripts: tuple[Node, ...], env: Env
) -> None:
    """An instance must not reach back before the first term of a recurrence."""
    if tr.concrete and subscripts and is_index(tr, subscripts[0], env):
        starts = [
            d.subscripts[0].value for d in definitions if d.subscripts and isinstance(d.subscripts[0], Number)
        ]
        recursive = any(d.name in names_in(d.body) for d in definitions)
        k = whole(index_value(tr, subscripts[0], env)) if recursive else None
        if k is not None and k < min(starts, default=0):
            raise Unsupported("an index out of range")


def unfold(
    tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: tuple[Node, ...] | None, env: Env
) -> Value | None:
    definitions = tr.setting.definitions.get(name)
    if not definitions:
        return None
    _require_started(tr, definitions, subscripts, env)
    found = _definition_for(tr, name, subscripts, arguments, env)
    if found is None:
        if (
            arguments is None
            and not subscripts
            and (rank := tr.shapes.of(name, 0))
            and any(len(d.subscripts) == rank for d in definitions)
            and not tr.shapes.ranks.get((name, rank))
        ):
            return _from_entries(tr, name, rank, env)
        whole_one = (
            _definition_for(tr, name, (), arguments, env)
            if subscripts and name not in env.unfolding
            else None
        )
        if whole_one is not None and (arguments is None) == (whole_one[0].parameters is None):
            value = nudged(_body_of(tr, *whole_one), name, (), env)
            if isinstance(value, Tensor) and not tr.shapes.ranks.get((name, len(subscripts))):
                return select(tr, value, subscripts, env)
        if not any(
            d.name in names_in(d.body) or (all(isinstance(s, Number) for s in d.subscripts) and d.subscripts)
            for d in definitions
        ):
            tr.unsure.append(f"{name} is defined in another form")
        return None
    definition, inner = found
    if arguments is None and definition.parameters is not None and not env.nudges:
        tr.unsure.append(f"{name} stands without its arguments")
    marks = len(tr.unsure), len(tr.guards), len(tr.uses)
    depends = not {*env.bound, *env.nudges}.isdisjoint(
        set(tr.setting.unfolded(definition.body))
        - set(names_in(*definition.subscripts, *definition.parameters or ()))
    )
    try:
        value = _body_of(tr, definition, inner)
        if (
            isinstance(value, Term)
            and value.size <= 2
            and tr.vague.get(value, "").lower().startswith("opaque")
            and not depends
        ):
            raise Unsupported("a definition that is not understood")
    except Unsupported:
        if depends or env.unfolding or env.averaged or tr.concrete:
            raise
        # The symbol stays an unknown, which is enough for many a proof.
        del tr.unsure[marks[0] :], tr.guards[marks[1] :], tr.uses[marks[2] :]
        tr.unsure.append(f"the reader cannot work out {definition.text[:60]}")
        return None
    own, indices = split_subscripts(tr, name, subscripts, env)
    tr.uses.append(Use(name, indices, value, tuple(tr.binders)))
    return nudged(value, own, indices, env)


def _from_entries(tr: Translator, name: str, rank: int, env: Env) -> Tensor:
    """A vector or a matrix that is defined entry by entry."""

    def entry_at(*at: Term) -> Term:
        inner = env
        for k, index in enumerate(at):
            inner = inner.binding(f"#{k}", index)
        value = unfold(tr, name, tuple(Symbol(f"#{k}") for k in range(rank)), None, inner)
        if not isinstance(value, Term):
            raise Unsupported("numbers, vectors and matrices mixed")
        return value

    return Tensor(shape_of(tr, name, 0, rank, env), entry_at)
