r"""`x_i` as an entry of `\mathbf{x}`: a question in which the two are written with one letter."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from derivations.notes.context.facts import Definition, Fact, Hypothesis, Kind, Property, Question
from derivations.notes.context.names import letter, references, symbol_name, unbold
from derivations.syntax.formulas.tree import Node, Symbol


def _uses(question: Question) -> set[tuple[str, int]]:
    """Each name, with each number of subscripts that it is seen with."""
    nodes: list[Node] = [question.left, question.right]
    found = set()
    for fact in question.facts:
        match fact:
            case Definition():
                nodes += [fact.body, *(fact.parameters or ())]
                found.add((fact.name, len(fact.subscripts)))
            case Hypothesis():
                nodes.append(fact.formula)
            case Kind() | Property():
                found.add((fact.name, fact.indices))
    return found | {(name, len(subscripts)) for node in nodes for name, subscripts in references(node)}


def _renamed(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, Symbol):
        plain = replace(value, font="", accents=tuple(a for a in value.accents if a != "vec"))
        return plain if symbol_name(value) in names else value
    if isinstance(value, tuple):
        return tuple(_renamed(item, names) for item in value)
    if not is_dataclass(value) or isinstance(value, type):
        return value
    changes = {slot.name: _renamed(getattr(value, slot.name), names) for slot in fields(value)}
    if isinstance(value, Fact):
        changes["names"] = tuple(sorted({_name(name, names) for name in value.names}))
        if "name" in changes:
            changes["name"] = _name(changes["name"], names)
    return replace(value, **changes)


def _name(name: str, names: dict[str, str]) -> str:
    return unbold(name) if name.rstrip("*'^") in names else name


def with_coordinates(question: Question) -> Question:
    """A bold letter and the plain one are joined if the plain one only ever picks an entry of it."""
    uses = _uses(question)
    ranks = {name: 2 if letter(name).isupper() else 1 for name, count in uses if not count}
    joined = {
        name: unbold(name)
        for name, rank in ranks.items()
        if unbold(name) != name and {count for other, count in uses if other == unbold(name)} == {rank}
        if not any(other.rstrip("*'^") == name != other for other, _ in uses)
        if {count for other, count in uses if other == name} == {0}
    }
    if not joined:
        return question
    renamed: Question = _renamed(question, joined)
    kinds = (
        Kind(names=(plain,), text="", name=plain, sort="vector" if ranks[name] == 1 else "matrix")
        for name, plain in sorted(joined.items())
    )
    facts = (
        f for f in renamed.facts if not (isinstance(f, Kind) and f.indices and f.name in joined.values())
    )
    return replace(renamed, facts=(*facts, *kinds))
