"""Hypotheses that give an unknown its value: equations, recurrences, and being a minimiser."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from numeric.instances.statement import Rule
from numeric.meanings.evaluator import Evaluator, Scope
from numeric.meanings.nodes import OUTCOME, Node, bare
from numeric.meanings.sets import some_member
from numeric.meanings.sorts import Sorts, reference
from numeric.meanings.values import Numbers, Value, best


class Case(NamedTuple):
    """The unknown at arguments that fit a pattern, within the ranges of the rule's variables."""

    rule: Rule
    #: For each argument, a variable of the rule and what is added to it; or no variable, and a term.
    pattern: tuple[tuple[str, Node | None], ...]
    body: Node
    #: Whether the body is a set, of which the unknown is any member.
    chosen: bool

    def match(self, ev: Evaluator, args: Sequence[Value], outcome: Numbers) -> tuple[Scope, Numbers]:
        """The rule's variables at these arguments, and where the case applies."""
        scope: dict[str, Value] = {} if outcome is None else {OUTCOME: outcome}
        applies: Numbers = np.True_
        for (name, term), arg in zip(self.pattern, args, strict=True):
            rest = arg if term is None else arg - ev.value(term, {})
            if name:
                scope[name] = rest
            else:
                applies = applies & (best(rest) == 0)
        for binder in self.rule.binders:
            applies = applies & (ev.value(binder.args[1], scope) > 0)
        return scope, applies

    def value(self, ev: Evaluator, scope: Scope, salt: int) -> Value:
        return some_member(ev, self.body, scope, salt) if self.chosen else ev.value(self.body, scope)


def indices(sorts: Sorts, name: str, count: int) -> tuple[bool, ...]:
    """For each argument of an unknown, whether it is always a whole number. A term's place always is."""
    uses = sorts.uses[name]
    own = len(uses[0].args) if uses else 0
    return tuple(k >= own or all(sorts.is_whole(use.args[k]) for use in uses) for k in range(count))


class Definitions:
    """The cases of each defined unknown, by its name and the number of its arguments."""

    def __init__(self, rules: Iterable[Rule], sorts: Sorts, reserved: set[str]) -> None:
        self.cases: dict[tuple[str, int], list[Case]] = {}
        self._sorts, self._reserved = sorts, reserved
        self._needs: dict[str, set[str]] = {}
        for rule in rules:
            match rule.atom:
                case Node("eq" | "equal" | "same_set", (left, right)):
                    _ = self._define(rule, left, right) or self._define(rule, right, left)
                case Node("member", (left, Node("argmin" | "argmax") as best_ones)):
                    self._define(rule, left, best_ones, chosen=True)
        self.names = frozenset(self._needs)
        self.recursive = frozenset(name for name, needs in self._needs.items() if name in self._reach(needs))

    def _reach(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        while more := set().union(*(self._needs.get(name, ()) for name in found)) - found:
            found |= more
        return found

    def _define(self, rule: Rule, left: Node, right: Node, *, chosen: bool = False) -> bool:
        sorts = self._sorts
        if (found := reference(left)) is None or found[0] in rule.bound | self._reserved:
            return False
        name, args = found
        whole = indices(sorts, name, len(args))
        pattern = [_pattern(arg, rule.bound, is_index=index) for arg, index in zip(args, whole, strict=True)]
        if None in pattern or sorted(part[0] for part in pattern if part and part[0]) != sorted(rule.bound):
            return False
        needs = set((right.free | rule.formula.free - rule.atom.free) - rule.bound)
        circular = name in self._reach(needs)
        if (
            (right.is_random and not left.is_random)
            or (name in self._needs and not args)
            or (name in sorts.whole and not (chosen or sorts.is_whole(right)))
            or (circular and not (args and all(whole) and not _mentions(right, name, args)))
            or (name in sorts.dimensions and right.op != "num")
        ):
            return False
        self._needs.setdefault(name, set()).update(needs)
        case = Case(rule, tuple(part for part in pattern if part), right, chosen)
        self.cases.setdefault((name, len(args)), []).append(case)
        return True


def _mentions(term: Node, name: str, args: tuple[Node, ...]) -> bool:
    return any(reference(part) == (name, args) for part in term.walk())


def _pattern(arg: Node, bound: frozenset[str], *, is_index: bool) -> tuple[str, Node | None] | None:
    match bare(arg):
        case Node("name") as x if x.name in bound:
            return x.name, None
        case Node("add", (x, shift)) if x.name in bound and bound.isdisjoint(shift.free):
            return x.name, shift
    return ("", arg) if is_index and bound.isdisjoint(arg.free) and not arg.is_random else None
