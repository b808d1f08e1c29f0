"""What the names stand for at one place in a formula."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from derivations.syntax.formulas import tree as t

#: A resolved formula, or a free name that is passed as it is, since it may be a function or a family.
Value: TypeAlias = t.Node | str


@dataclass(frozen=True)
class Scope:
    #: The bound variables, and the parameters of the definitions that are being unfolded.
    values: Mapping[str, Value] = field(default_factory=dict)
    #: The binders around this place, resolved but for their bodies.
    binders: tuple[t.Big, ...] = ()
    #: The variables that the enclosing expectations draw, each with a label if it has several laws.
    drawn: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    averaged: bool = False
    unfolding: tuple[str, ...] = ()

    def binding(self, values: Mapping[str, Value]) -> Scope:
        return replace(self, values={**self.values, **values})

    def without(self, *names: str) -> Scope:
        return replace(self, values={name: v for name, v in self.values.items() if name not in names})

    def is_variable(self, value: Value | None) -> bool:
        return any(value in binder.variables for binder in self.binders)

    def closed(self, condition: t.Node) -> t.Node:
        """The condition for all values of the bound variables in it."""
        for binder in reversed(self.binders):
            if not set(binder.variables).isdisjoint(t.walk(condition)):
                condition = replace(binder, kind="intersection", body=condition)
        return condition


def bracketed(node: t.Node) -> t.Node:
    return t.Bracket("()", (node,))


def applied(head: t.Node, *arguments: t.Node) -> t.Node:
    return t.Run((head, t.Bracket("()", arguments)))
