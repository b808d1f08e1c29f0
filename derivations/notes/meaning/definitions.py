"""Which definition gives a symbol with its subscripts and arguments, and what its parameters then are."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from derivations.notes.context.facts import Definition
from derivations.notes.context.names import names_in, offset, reference, references
from derivations.notes.meaning.scopes import Value
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.symbols import Unsupported
from derivations.syntax.formulas import tree as t


class Use(NamedTuple):
    """A symbol, with its subscripts and arguments resolved."""

    name: str
    subscripts: tuple[Value, ...] = ()
    arguments: tuple[Value, ...] | None = None


def is_recursive(definition: Definition) -> bool:
    return definition.name in names_in(definition.body)


def position(index: t.Node) -> tuple[t.Node | None, int]:
    """`t + 1` as (t, 1), and `2` as (None, 2)."""
    match index:
        case t.Number(value) if value.denominator == 1:
            return None, int(value)
        case t.Bracket("()", (inner,), ()):
            return position(inner)
        case t.Add(("+", "+" | "-" as sign), (start, t.Number(value))) if value.denominator == 1:
            base, k = position(start)
            return base, k + int(value if sign == "+" else -value)
    return index, 0


def _shifted(index: t.Node, by: int) -> t.Node:
    base, k = position(index)
    size = t.Number(Fraction(abs(k + by)))
    if base is None:
        return size if k + by >= 0 else t.Add(("-",), (size,))
    return t.Add(("+", "+" if k + by > 0 else "-"), (base, size)) if k + by else base


def _goes_back(setting: Setting, definition: Definition, index: t.Node, ahead: int) -> bool:
    """Whether to unfold a recurrence: from a number down to 0, and else down to the step's first term."""

    def offsets(*nodes: t.Node) -> list[int]:
        named = (r for node in nodes for r in references(node) if r.name == definition.name and r.subscripts)
        return [found[1] for r in named if (found := offset(r.subscripts[0]))]

    reach, (base, k) = ahead - min(offsets(definition.body), default=ahead), position(index)
    return reach > 0 and (k >= reach if base is None else k > min([ahead - 1, *offsets(*setting.sides)]))


def _indices(
    setting: Setting, definition: Definition, subscripts: Sequence[Value], force: Callable[[Value], t.Node]
) -> dict[str, Value] | None:
    values: dict[str, Value] = {}
    used = setting.unfolded(definition.body)
    for pattern, subscript in zip(definition.subscripts, subscripts, strict=True):
        general = offset(pattern)
        if general is None or general[0] not in used:
            own = subscript if isinstance(subscript, str) else _shifted(subscript, 0)
            if own != (general[0] if general and not general[1] else pattern):
                return None
            continue
        name, ahead = general
        if is_recursive(definition) and not _goes_back(setting, definition, force(subscript), ahead):
            return None
        value = _shifted(force(subscript), -ahead) if ahead else subscript
        if values.setdefault(name, value) != value:  # a_{ii} defines only the diagonal
            return None
    return values


def matching(
    setting: Setting, use: Use, force: Callable[[Value], t.Node]
) -> tuple[Definition, dict[str, Value]] | None:
    """First terms go before general ones. `force` resolves a name that was passed as it is."""
    candidates = setting.definitions.get(use.name, ())
    for definition in sorted(
        candidates, key=lambda d: not all(isinstance(s, t.Number) for s in d.subscripts)
    ):
        parameters = definition.parameters or ()
        if len(definition.subscripts) != len(use.subscripts):
            continue
        if use.arguments is not None and len(parameters) != len(use.arguments):
            continue
        if (values := _indices(setting, definition, use.subscripts, force)) is None:
            continue
        for parameter, argument in zip(parameters, use.arguments or (), strict=False):
            own = reference(parameter)
            if own is None or any(not isinstance(index, t.Number) for index in own.subscripts):
                raise Unsupported("a function of an indexed parameter")
            values[key(own.name, own.subscripts)] = argument
        return definition, values
    return None


def key(name: str, subscripts: Sequence[Value]) -> str:
    """Where a scope keeps a variable such as `x` or `x_1`."""
    return "#".join((name, *(str(s.value) if isinstance(s, t.Number) else "?" for s in subscripts)))


def first_index(setting: Setting, name: str) -> Fraction:
    starts = (d.subscripts[0] for d in setting.definitions[name] if d.subscripts)
    return min((start.value for start in starts if isinstance(start, t.Number)), default=Fraction(0))
