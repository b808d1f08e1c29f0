"""A proof with the goal of each step, and the parts of it that a person would settle in one clause."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from derivations.kernel import Goal, Proof, gap, subgoals
from derivations.kernel.context import follows, opaque_parts
from derivations.kernel.facts import FACTS
from derivations.library import titled
from derivations.report.document import Text, listing
from derivations.report.explain.forms import are_equal
from derivations.terms import COMPARISONS, FALSE, TRUE, ZERO, Term, all_of, conjuncts, exp, log, negate

KINKS = ("abs", "sign", "min", "max", "ind", "piecewise")
_ELEMENTARY = ("exp", "log", "cosh", "sinh", "tanh", "atan")
_UNKNOWN = {"E", "P", "Var", "call", "sup", "inf", "rvar"}
_ROUTINE_SIZE = 12
_OF_LAWS = ("determined", "independent", "independent_family", "same_law")
#: What a calculation uses without a word.
_UNSAID = ("measurability", "the triangle inequality", "domination", "the finiteness of the set")
_FACTS = {
    "exp_order": "exp is increasing",
    "log_order": "log is increasing",
    "atan_order": "atan is increasing",
    "atan_reciprocal": "the arctangents of a positive number and of its reciprocal add up to a right angle",
    "negative_base": "the size of an integer power is that power of the size",
    "square_root": "a non-negative number is the square root of its square",
    "sign_entry": "each sign is 1 or -1",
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
            known = node.rule == "lemma" and titled(node.children[0].goal) is not None
            stack += reversed(node.children[known:])

    def names(self) -> set[str]:
        formulas = {f for node in self.walk() for f in (node.claim, *node.goal.hypotheses)}
        return {part.data for formula in formulas for part in formula.walk() if isinstance(part.data, str)}

    def learnt(self) -> list[Term]:
        """The hypotheses that this step adds to its last subgoal."""
        return self._added(self.children[-1])

    def _added(self, child: Node) -> list[Term]:
        return [h for h in child.goal.hypotheses if h not in self.goal.hypotheses]

    @cached_property
    def skipped_to(self) -> Node | None:
        """The next step, if this one can go unsaid: it keeps the claim, and adds nothing worth reading."""
        match self.rule:
            case "keep" | "rename":
                return self.children[0]
            case "have":
                lemma, rest = self.children
                parts = [part for part in conjuncts(lemma.claim) if part not in self.goal.hypotheses]
                if lemma.claim is self.claim:
                    return lemma
                if lemma.claim.op == "finite" or (lemma.is_plain and all(map(_is_routine, parts))):
                    return rest
            case "rewrite" if self.children[1].claim is self.claim and self.children[0].is_plain:
                return self.children[1]
            case "cases":
                for empty, other in (self.children, self.children[::-1]):
                    if empty.is_plain and follows(self.goal.hypotheses, negate(all_of(self._added(empty)))):
                        return other
        return None

    @cached_property
    def is_plain(self) -> bool:
        """Whether the whole argument is arithmetic, with tabled facts at most."""
        node = self.essence()
        while _is_mechanical(node):
            node = node.children[-1].essence()
        return node.rule == "arith"

    @property
    def is_short(self) -> bool:
        """Whether `grounds` says all that there is to say."""
        return self.is_plain or self.essence().rule == "boxes" or bool(self._instance_at or self._laws)

    @cached_property
    def _laws(self) -> list[str]:
        """The laws that it uses, if the argument only works out a moment or checks what is independent."""
        claim = self.claim.args[0] if self.claim.op == "surely" else self.claim
        if claim.op not in _OF_LAWS and (claim.op != "eq" or self.essence().rule != "chain"):
            return []
        steps = list(self.walk())
        used = [found for node in steps if node.rule == "lemma" and (found := titled(node.children[0].goal))]
        is_worked_out = {"average", "extensionality"} <= {node.rule for node in steps}
        if not is_worked_out and not any(found.name.startswith("probability.") for found in used):
            return []
        said = dict.fromkeys(found.title for found in used if found.title not in _UNSAID)
        return list(said) or ["the linearity of expectation" if is_worked_out else "measurability"]

    @cached_property
    def _instance_at(self) -> list[Term]:
        """The values, if the claim is no more than a general fact at these."""
        node, values = self.essence(), []
        while node.rule == "instance" and node.children[0].is_plain:
            values.append(node.args[1])
            node = node.children[1].essence()
        return values if all(part in node.goal.hypotheses for part in conjuncts(node.claim)) else []

    @property
    def is_evident(self) -> bool:
        """Whether a side condition can go unargued: it is short, or a product of factors of known sign."""
        step = self.essence()
        return self.is_short or (
            step.rule in ("split", "factor") and all(c.is_evident for c in step.children)
        )

    def essence(self) -> Node:
        """The first step that is not bookkeeping."""
        node = self
        while node.skipped_to is not None:
            node = node.skipped_to
        return node

    def grounds(self) -> Text:
        """Why the claim of a short argument holds: "by hypothesis", and the like."""
        last, claim, facts = self.essence(), self.claim, []
        if last.rule == "boxes":
            return (_by_boxes(last.args[0]),)
        if claim is TRUE or claim in self.goal.hypotheses:
            return ("by hypothesis",)
        if self._instance_at:
            return ("by what holds in general, at ", *listing(self._instance_at))
        if self._laws:
            return ("by direct calculation, using ", *listing(self._laws))
        while last.children:
            facts += [fact_in_words(*last.args)] if last.rule == "fact" else []
            last = last.children[-1].essence()
        if claim.op in ("eq", "le", "ge") and last.claim.op == claim.op:
            if are_equal(self.goal, *claim.args):
                return ("as the two sides simplify to the same thing",)
            if are_equal(last.goal, *last.claim.args):
                return ("as the two sides simplify to the same thing, given the hypotheses",)
        operators = {part.op for part in claim.walk()}
        if claim.op in COMPARISONS and not (claim.free or facts or operators & _UNKNOWN):
            return ("by evaluating the constants",)
        atoms = [op for op in _ELEMENTARY if op in {part.op for part in opaque_parts(claim) if part.free}]
        known = f" and the basic bounds on {' and '.join(atoms)}" if atoms and not facts else ""
        by_cases = ", case by case" if not operators.isdisjoint(KINKS) else ""
        using = (", using that ", *listing(list(dict.fromkeys(facts)))) if facts else ()
        return (f"by exact polynomial arithmetic{known}{by_cases}", *using)

    def restates(self, earlier: Node) -> bool:
        """Whether an earlier step has shown this claim, under hypotheses that hold here."""
        same = self.claim is earlier.claim
        if not same and self.claim.op in COMPARISONS and earlier.claim.op in COMPARISONS:
            (relation, f), (earlier_relation, g) = gap(self.claim), gap(earlier.claim)
            same = relation == earlier_relation and f.free == g.free and are_equal(self.goal, f, g)
        return same and all(follows(self.goal.hypotheses, h) for h in earlier.goal.hypotheses)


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
    if node.rule == "lemma" and node.children[0].rule == "arith":  # arithmetic, with letters for long terms
        return all(child.is_plain for child in node.children[1:-1])
    if node.rule == "split":
        return all(child.is_plain for child in node.children)
    return node.rule in ("fact", "let", "outcome")


def fact_in_words(name: str, args: tuple[Term, ...]) -> Text:
    match name, args:
        case "exp_tangent", (a, b):
            return (exp(a) >= (1 + a if b is ZERO else exp(b) * (1 + a - b)),)
        case "log_tangent", (a, b):
            return (log(a) <= (a - 1 if b.op == "num" and b.value == 1 else log(b) + a / b - 1),)
    return (_FACTS[name] if name in _FACTS else FACTS[name](*args),)


def _by_boxes(cuts: tuple[Term, ...]) -> str:
    count, directions = cuts.count(TRUE), {cut.args[0] for cut in cuts if cut.args}
    if count == 1:
        return "by interval arithmetic"
    return f"by interval arithmetic on {count:,} {'subintervals' if len(directions) == 1 else 'boxes'}"
