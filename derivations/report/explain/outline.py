"""A proof with the goal of each step, and the parts of it that a person would settle in one clause."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from derivations.kernel import Goal, Proof, subgoals
from derivations.kernel.context import opaque_parts
from derivations.report.document import Text, listing
from derivations.report.explain.forms import are_equal
from derivations.terms import COMPARISONS, FALSE, TRUE, ZERO, Term, conjuncts, exp, log

KINKS = ("abs", "sign", "min", "max", "ind", "piecewise")
_ROUTINE_SIZE = 12
_FACTS = {
    "exp_order": "exp is increasing",
    "log_order": "log is increasing",
    "atan_order": "atan is increasing",
    "atan_reciprocal": "the arctangents of a positive number and of its reciprocal add up to a right angle",
    "negative_base": "the size of an integer power is that power of the size",
    "integer_gap": "distinct integers differ by at least 1",
    "irrational_root": "a root of an integer is an integer or irrational",
}


class Node:
    """One step, with what it is to show."""

    def __init__(self, goal: Goal, proof: Proof) -> None:
        self.goal, self.proof = goal, proof
        self.claim, self.rule, self.args = goal.claim, proof.rule, proof.args

    @cached_property
    def children(self) -> tuple[Node, ...]:
        goals = subgoals(self.goal, self.rule, *self.args) if self.proof.premises else []
        return tuple(map(Node, goals, self.proof.premises))

    def walk(self) -> Iterator[Node]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)

    def names(self) -> set[str]:
        formulas = {f for node in self.walk() for f in (node.claim, *node.goal.hypotheses)}
        return {part.data for formula in formulas for part in formula.walk() if isinstance(part.data, str)}

    def learnt(self) -> list[Term]:
        """The hypotheses that this step adds to its last subgoal."""
        return [h for h in self.children[-1].goal.hypotheses if h not in self.goal.hypotheses]

    @cached_property
    def is_bookkeeping(self) -> bool:
        """Whether the step can go unsaid: it leaves the claim as it is, and adds nothing worth reading."""
        match self.rule:
            case "keep":
                return True
            case "have":
                parts = [part for part in conjuncts(self.args[0]) if part not in self.goal.hypotheses]
                integrable = self.args[0].op == "finite"
                return integrable or (self.children[0].is_plain and all(map(_is_routine, parts)))
            case "rewrite":
                return self.children[1].claim is self.claim and self.children[0].is_plain
        return False

    @cached_property
    def is_plain(self) -> bool:
        """Whether the whole argument is arithmetic, with tabled facts at most."""
        node = self
        while node.rule != "arith":
            if not (node.is_bookkeeping or _is_mechanical(node)):
                return False
            node = node.children[-1]
        return True

    @property
    def is_short(self) -> bool:
        """Whether `grounds` says all that there is to say."""
        return self.is_plain or self.essence().rule == "boxes"

    def essence(self) -> Node:
        """The first step that is not bookkeeping."""
        node = self
        while node.is_bookkeeping:
            node = node.children[-1]
        return node

    def grounds(self) -> Text:
        """Why the claim of a short argument holds: "by hypothesis", and the like."""
        node, claim = self.essence(), self.claim
        if node.rule == "boxes":
            return (_by_boxes(node.args[0]),)
        if claim is TRUE or claim in self.goal.hypotheses:
            return ("by hypothesis",)
        if claim.op in ("eq", "le", "ge") and are_equal(self.goal, *claim.args):
            return ("as the two sides simplify to the same thing",)
        facts = [_fact(*step.args) for step in node.walk() if step.rule == "fact"]
        using = (", using that ", *listing(list(dict.fromkeys(facts))[:4])) if facts else ()
        if claim.op in COMPARISONS and not claim.free and not facts:
            if not any(part.op in ("E", "P", "Var", "call", "sup", "inf") for part in claim.walk()):
                return ("by evaluating the constants",)
        by_cases = any(part.op in KINKS for part in claim.walk())
        atoms = {p.op for p in opaque_parts(claim) if p.op in ("exp", "log", "cosh", "sinh", "tanh", "atan")}
        known = f" and the basic bounds on {' and '.join(sorted(atoms))}" if atoms and not facts else ""
        return (f"by exact polynomial arithmetic{known}{', case by case' if by_cases else ''}", *using)


def _is_routine(formula: Term) -> bool:
    """A sign, a bound on a variable, or a choice of these."""
    if formula.op in ("and", "or"):
        return all(map(_is_routine, formula.args))
    simple = formula.op in COMPARISONS and any(not side.args for side in formula.args)
    return formula in (TRUE, FALSE) or ((simple or formula.op == "integer") and formula.size <= _ROUTINE_SIZE)


def _is_mechanical(node: Node) -> bool:
    if node.rule == "rewrite":
        old, new = node.args
        return node.children[0].is_plain and (old.op in KINKS or not old.args or new.op == "var")
    if node.rule == "split":
        return all(child.is_plain for child in node.children)
    return node.rule in ("fact", "let", "outcome")


def _fact(name: str, args: tuple[Term, ...]) -> Text:
    match name, args:
        case "exp_tangent", (a, b):
            return (exp(a) >= (1 + a if b is ZERO else exp(b) * (1 + a - b)),)
        case "log_tangent", (a, b):
            return (log(a) <= (a - 1 if b.op == "num" and b.value == 1 else log(b) + a / b - 1),)
    return (_FACTS.get(name, f"the tabled fact `{name}` applies"),)


def _by_boxes(cuts: tuple[Term, ...]) -> str:
    count, directions = cuts.count(TRUE), {cut.args[0] for cut in cuts if cut.args}
    if count == 1:
        return "by interval arithmetic"
    return f"by interval arithmetic on {count:,} {'subintervals' if len(directions) == 1 else 'boxes'}"
