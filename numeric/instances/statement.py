"""A claim and its hypotheses, taken apart so that each sample tests something."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numeric.meanings.nodes import Expr, Node, conjuncts, constant, surely
from numeric.meanings.residuals import negation

_LISTING = ("sum", "sums", "prod", "sequence", "setof", "unions", "intersections")


@dataclass(frozen=True)
class Rule:
    """One hypothesis that is no conjunction: `atom`, under some `forall`s."""

    binders: tuple[Node, ...]
    atom: Node
    formula: Node

    @property
    def bound(self) -> frozenset[str]:
        return frozenset(binder.args[0].name for binder in self.binders)

    def at_its_worst(self) -> Node | None:
        """An inequality for all values of a variable, as a bound on its least relative slack."""
        if not self.binders or self.atom.op not in ("le", "lt", "ge", "gt") or self.atom.is_random:
            return None
        low, high = self.atom.args if self.atom.op[0] == "l" else self.atom.args[::-1]
        gap, size = Node("add", high, Node("neg", low)), Node("add", Node("abs", low), Node("abs", high))
        # Without the 1, the search does not stop at a point where both sides vanish.
        slacks = (Node("div", gap, scale) for scale in (Node("add", size, constant(1)), size))
        least = (Node("inf", *self.binders[-1].args[:2], slack) for slack in slacks)
        return _under(self.binders[:-1], Node("and", *(Node("ge", x, constant(-1e-6)) for x in least)))


def _under(binders: tuple[Node, ...], formula: Node) -> Node:
    for binder in reversed(binders):
        formula = Node("forall", *binder.args[:2], formula)
    return surely(formula)


class Statement(NamedTuple):
    claim: Node
    rules: tuple[Rule, ...]


def with_finite_ranges(formulas: Sequence[Expr]) -> list[Expr]:
    """An unknown predicate over which something is summed or listed becomes membership of an unknown set."""

    def parts(expr: Expr) -> Iterator[Expr]:
        yield expr
        yield from (inner for arg in expr[1:] if isinstance(arg, tuple) for inner in parts(arg))

    ranges = (part[2] for formula in formulas for part in parts(formula) if part[0] in _LISTING)
    families = (p[1][2] for formula in formulas for p in parts(formula) if p[0] == "independent_family")
    names = {p[1] for where in (*ranges, *families) for p in parts(where) if p[0] == "holds" and len(p) == 3}

    def rewritten(expr: Expr) -> Expr:
        args = [rewritten(arg) if isinstance(arg, tuple) else arg for arg in expr[1:]]
        if expr[0] == "holds" and len(args) == 2 and args[0] in names:
            return "member", args[1], ("var", f"{args[0]}?")
        return expr[0], *args

    return [rewritten(formula) if names else formula for formula in formulas]


def statements(claim: Node, given: Iterable[Node]) -> list[Statement]:
    """Statements that all hold exactly if the claim does.

    The variable of a `forall` becomes an unknown, and its range a hypothesis, as do the premises of an `or`.
    """
    found = list(_tests(claim, tuple(given)))
    if len({hypotheses for _, hypotheses in found}) == 1:
        found = [(Node("and", *(part for part, _ in found)) if found[1:] else found[0][0], found[0][1])]
    return [Statement(surely(part), tuple(r for h in hs for r in rules_of(h))) for part, hs in found]


def _tests(claim: Node, given: tuple[Node, ...]) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    match claim:
        case Node("and", parts):
            for part in parts:
                yield from _tests(part, given)
        case Node("not", (Node("not" | "and" | "or" | "exists") as inner,)):
            yield from _tests(negation(inner), given)
        case Node("forall", (_, where, body)) if not where.is_random:
            yield from _tests(body, given + tuple(conjuncts(where)))
        case Node("or", parts) if len(parts) > 1 and all(part.free for part in parts):
            # A sample meets an equation only if that is a hypothesis, so `ne` is the last choice.
            conclusion = next((part for part in reversed(parts) if part.op != "ne"), parts[-1])
            premises = Node("and", *(negation(part) for part in parts if part is not conclusion))
            if premises.is_random:
                yield claim, (*given, Node("gt", Node("P", premises), constant(0)))
            else:
                yield from _tests(conclusion, (*given, premises))
        case _:
            yield claim, given


def rules_of(formula: Node, binders: tuple[Node, ...] = ()) -> Iterator[Rule]:
    """The parts of a hypothesis. The variable of an outermost `exists` becomes an unknown."""
    match formula:
        case Node("and", parts):
            for part in parts:
                yield from rules_of(part, binders)
        case Node("surely", (body,)):
            yield from rules_of(body, binders)
        case Node("forall", (_, _, body)):
            yield from rules_of(body, (*binders, formula))
        case Node("exists", (_, where, body)) if not binders and not formula.is_random:
            yield from rules_of(Node("and", where, body))
        case Node("not", (inner,)) if (opposite := negation(inner)).op != "not":
            yield from rules_of(opposite, binders)
        case Node("true"):
            pass
        case _:
            yield Rule(binders, formula, _under(binders, formula))
