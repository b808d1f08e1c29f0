"""What the hypotheses ask of an unknown that can be built into it, such as bounds or convexity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from numeric.instances.statement import Rule
from numeric.meanings.nodes import Node, bare, constant
from numeric.meanings.ranges import range_of
from numeric.meanings.sorts import Sorts, reference


@dataclass
class Traits:
    """Each trait with the terms that bound it, and with the rules that ask for it.

    With a term: "low", "high", "oscillation", "lipschitz", "smooth" and "strongly_convex". Without:
    "convex", "concave", "rising", "falling", "differentiable", "continuous", "symmetric", "psd" and "pd".
    """

    bounds: dict[str, list[Node]] = field(default_factory=dict)
    rules: dict[Rule, list[str]] = field(default_factory=dict)
    #: Whether something else is asked of it at infinitely many points.
    other: bool = False

    def __contains__(self, trait: str) -> bool:
        return trait in self.bounds

    def add(self, rule: Rule, trait: str, *bound: Node) -> None:
        self.bounds.setdefault(trait, []).extend(bound)
        self.rules.setdefault(rule, []).append(trait)


Found = tuple[str, str, tuple[Node, ...]]


def traits_in(rule: Rule, sorts: Sorts) -> Iterator[Found]:
    """The name of an unknown, a trait that makes the rule true, and the trait's bound if it has one."""
    match rule.atom:
        case Node("differentiable" | "continuous", (f,)) if name := _differentiated(f, 2):
            yield name, "differentiable", ()
        case Node("convex" | "strongly_convex" | "smooth" | "lipschitz" | "differentiable" | "continuous", _):
            f, *bound = rule.atom.args
            negated = f.args[2].op == "neg" and rule.atom.op != "strongly_convex"
            body = bare(f.args[2].args[0] if negated else f.args[2])
            varying = [bare(arg) for arg in body.args if f.args[0].name in arg.free]
            if body.op == "name" and varying == [f.args[0]]:
                yield (
                    body.name,
                    "concave" if negated and rule.atom.op == "convex" else rule.atom.op,
                    tuple(bound),
                )
        case Node("differentiable_at" | "twice_differentiable_at", (f, _)):
            yield from ((name, "differentiable", ()) for name in f.free if name.endswith(")"))
        case Node("psd" | "pd" as op, (a,)) if bare(a).op == "name":
            yield bare(a).name, op, ()
        case Node("equal", (Node("transpose", (a,)), b) | (b, Node("transpose", (a,)))) if a is b:
            yield bare(a).name, "symmetric", ()
        case Node("le" | "lt" | "ge" | "gt" as op, sides):
            low, high = sides if op[0] == "l" else sides[::-1]
            yield from _bounds(rule, low, high, sorts)
            if op[1] == "e":
                yield from _between_points(rule, low, high)


def _differentiated(f: Node, most: int) -> str:
    """The name of an unknown function, if f is one of its first few derivatives."""
    match f.args[2]:
        case Node("derivative" | "gradient" | "hessian" as op, (g, x)) if most and bare(x) is f.args[0]:
            plain = g.args[2].op == "name" and [bare(arg) for arg in g.args[2].args] == [g.args[0]]
            return g.args[2].name if plain else _differentiated(g, most - 1 - (op == "hessian"))
    return ""


def _everywhere(rule: Rule, node: Node, sorts: Sorts) -> str:
    """The name of an unknown, if the node is its value at any point rather than at a particular one."""
    found = reference(node.args[0] if node.op == "at" else node)
    if found is None or found[0] in rule.bound:
        return ""
    general = (arg.is_random or not rule.bound.isdisjoint(arg.free) for arg in found[1])
    return found[0] if any(general) or not found[1] else ""


def _bounds(rule: Rule, low: Node, high: Node, sorts: Sorts) -> Iterator[Found]:
    if name := _everywhere(rule, high, sorts):
        yield name, "low", (low,)
    if name := _everywhere(rule, low, sorts):
        yield name, "high", (high,)
    if low.op == "abs" and (name := _everywhere(rule, low.args[0], sorts)):
        yield name, "low", (Node("neg", high),)
        yield name, "high", (high,)


def _difference(node: Node) -> tuple[Node, Node] | None:
    """a and b, if the node is |a - b| or the norm of a - b."""
    match node:
        case Node("abs" | "norm", (Node("add" | "plus", (a, Node("neg" | "scale", (*factor, b)))),)):
            return (bare(a), bare(b)) if all(c.number == -1 for c in factor) else None
    return None


def _one_change(a: Node, b: Node) -> tuple[Node, Node] | None:
    """The two arguments, if a and b are values of one function whose other arguments are the same."""
    if a.op == b.op == "name" and a.name == b.name:
        changed = [(bare(u), bare(v)) for u, v in zip(a.args, b.args, strict=True) if u is not v]
        return changed[0] if len(changed) == 1 else None
    return None


def _between_points(rule: Rule, low: Node, high: Node) -> Iterator[Found]:
    """The properties that are written out as an inequality between values at two points."""
    if (pair := _difference(low)) and pair[0].args and pair[0].name == pair[1].name != "":
        points = _one_change(*pair)
        if points and high.op == "mul" and _difference(high.args[-1]) in (points, points[::-1]):
            yield pair[0].name, "lipschitz", (Node("mul", *high.args[:-1]),)
        elif points and _difference(high) in (points, points[::-1]):
            yield pair[0].name, "lipschitz", (constant(1),)
        else:
            yield pair[0].name, "oscillation", (high,)
    if (points := _one_change(low, high)) and rule.binders:
        last = range_of(rule.binders[-1])
        for (u, v), trait in ((points, "rising"), (points[::-1], "falling")):
            below = v.name == last.name and any(limit is u for limit, _ in last.lows)
            if below or (u.name == last.name and any(limit is v for limit, _ in last.highs)):
                yield low.name, trait, ()
    for inner, chord, trait in ((low, high, "convex"), (high, low, "concave")):
        if inner.op == "name" and len(inner.args) == 1 and _is_chord(rule, inner, chord):
            yield inner.name, trait, ()


def _is_chord(rule: Rule, inner: Node, chord: Node) -> bool:
    """Whether they are f(t u + (1 - t) v) and t f(u) + (1 - t) f(v), for t from 0 to 1."""
    match inner.args[0], chord:
        case (
            Node(
                "add", (Node("mul", (t, u)), Node("mul", (Node("add", (one, Node("neg", (s,)))) as rest, v)))
            ),
            Node("add", (Node("mul", (first, at_u)), Node("mul", (second, at_v)))),
        ) if t is s is first and rest is second and one.number == 1 and rule.binders:
            where = range_of(rule.binders[-1])
            ends = [(limit.op, limit.number) for limit, _ in (*where.lows, *where.highs)]
            values = [(at.name, at.args) for at in (at_u, at_v)]
            return (where.name, ends) == (t.name, [("num", 0), ("num", 1)]) and values == [
                (inner.name, (u,)),
                (inner.name, (v,)),
            ]
    return False
