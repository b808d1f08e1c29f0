"""What each name stands for, as its uses show: a number, an array, a sequence or a set."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from numeric.meanings.nodes import BINDERS, Node, bare, conjuncts, constant

_ONE = constant(1)
#: These keep whole numbers whole, and the next always give one.
_INTEGRAL = ("add", "mul", "neg", "abs", "min", "max")
_COUNTS = ("floor", "ceil", "card", "ind", "factorial", "binomial", "sign")


@dataclass(eq=False)
class Sort:
    shape: tuple[Node, Node] | None = None
    #: The sort of its terms, if it is a sequence, and of its members, if it is a set.
    term: Sort | None = None
    member: Sort | None = None
    #: Any of "computed" with, "member" of a set, "event", and "given" in a conditional expectation.
    uses: set[str] = field(default_factory=set)
    merged: Sort | None = None

    def root(self) -> Sort:
        return self.merged.root() if self.merged else self

    @property
    def is_number(self) -> bool:
        return not (self.shape or self.term or self.member)

    @property
    def is_label(self) -> bool:
        """Whether it is a member of an abstract set, with which nothing is computed."""
        return self.is_number and "member" in self.uses and "computed" not in self.uses


def _merge(a: Sort, b: Sort) -> Sort:
    a, b = a.root(), b.root()
    if a is not b:
        b.merged, a.shape = a, a.shape or b.shape
        a.uses |= b.uses
        a.term = _merge(a.term, b.term) if a.term and b.term else a.term or b.term
        a.member = _merge(a.member, b.member) if a.member and b.member else a.member or b.member
    return a.root()


def _part(sort: Sort, which: str) -> Sort:
    if getattr(sort.root(), which) is None:
        setattr(sort.root(), which, Sort(uses={which}))
    found: Sort = getattr(sort.root(), which)
    return found.root()


class Sorts:
    def __init__(self, formulas: Iterable[Node]) -> None:
        self._sorts: dict[object, Sort] = defaultdict(Sort)
        self._seen: dict[Node, Sort] = {}
        #: The names of whole numbers, those in the shapes of arrays, and those in limits of ranges.
        self.whole: set[str] = set()
        self.dimensions: set[str] = set()
        self.limits: set[str] = set()
        self.uses: dict[str, list[Node]] = defaultdict(list)
        self.constants: set[float] = set()
        for formula in formulas:
            self.of(formula)

    def named(self, name: str) -> Sort:
        return self._sorts[name].root()

    def is_whole(self, node: Node) -> bool:
        if node.op == "name":
            return node.name in self.whole or self.named(node.name).is_label
        if node.op == "num":
            return node.number.is_integer()
        return node.op in _COUNTS or (node.op in _INTEGRAL and all(map(self.is_whole, node.args)))

    def of(self, node: Node) -> Sort:
        if node not in self._seen:
            self._seen[node] = self._infer(node, [self.of(arg) for arg in node.args])
        return self._seen[node].root()

    def _infer(self, node: Node, parts: list[Sort]) -> Sort:
        if node.op in BINDERS:
            self._note_range(node)
        if (found := self._structure(node, parts) or self._collection(node, parts)) is not None:
            return found
        for part in parts[2:] if node.op in BINDERS else parts:
            part.root().uses.add("computed")
        if node.op == "sample" or node.op == "signs":
            self.limits |= node.args[node.op == "signs"].free
        return Sort(self._shape(node, [part.root().shape for part in parts]), uses={"computed"})

    def _note_range(self, binder: Node) -> None:
        name, parts = binder.args[0].name, conjuncts(binder.args[1])
        if any(part.op == "integer" and part.args[0].name == name for part in parts):
            self.whole.add(name)
            self.limits.update(*(part.free for part in parts[:3] if part.op in ("le", "lt", "ge", "gt")))
        elif binder.op in ("integral", "integrable"):
            self.named(name).uses.add("computed")

    def _structure(self, node: Node, parts: list[Sort]) -> Sort | None:
        match node:
            case Node("num"):
                self.constants.add(node.number)
                return Sort(uses=set() if node.number.is_integer() else {"computed"})
            case Node("name"):
                self.uses[node.name].append(node)
                for place, part in enumerate(parts):
                    _merge(self._sorts[node.name, place], part)
                return self.named(node.name)
            case Node("array", (_, rows, columns)):
                self.dimensions |= rows.free | columns.free
                parts[0].root().shape = parts[0].root().shape or (rows, columns)
                return Sort((rows, columns))
            case Node("eq" | "ne" | "equal" | "same_law" | "same_set" | "subset"):
                if node.op in ("same_set", "subset"):
                    _part(parts[0], "member")
                _merge(*parts)
            case Node("entry"):
                return _part(parts[0], "term")
            case Node("vector" | "sequence"):
                return Sort(term=parts[2] if node.op == "sequence" else Sort())
            case Node("event"):
                parts[0].root().uses.add("event")
            case Node("regression" | "determined", (_, given)):
                parts[0].root().uses.add("computed" if node.op == "regression" else "determined")
                for inner in given.walk():
                    self.of(inner).uses.add("given")
            case Node("value" | "derivative" | "gradient" | "differentiable_at", (Node("lambda") as f, _)):
                _merge(self.of(f.args[0]), parts[1]).uses.add("computed")
                return None
            case Node("lambda"):
                return parts[2]
            case Node("independent" | "independent_family"):
                pass
            case Node("sample" | "signs"):
                _part(parts[node.op == "sample"], "term")
                for copies, original in zip(parts[1::2], parts[2::2], strict=False):
                    _merge(_part(copies, "term"), original)
                self.limits |= node.args[node.op == "signs"].free
            case _:
                return None
        return Sort()

    def _collection(self, node: Node, parts: list[Sort]) -> Sort | None:
        result = Sort()
        match node.op:
            case "member":
                _merge(parts[0], _part(parts[1], "member"))
            case "projection":
                return Sort(_merge(parts[0], _part(parts[1], "member")).shape)
            case "choice":
                return _part(parts[0], "member")
            case "card" | "finite_set":
                _part(parts[0], "member")
            case "convex_set" | "closed_set":
                self.dimensions |= node.args[1].free
                _merge(_part(parts[0], "member"), Sort((node.args[1], _ONE)))
            case "space":
                self.dimensions |= node.free
                return Sort(member=Sort((node.args[0], node.args[1])))
            case "set" | "setof" | "argmin" | "argmax":
                if node.op.startswith("arg"):
                    parts[2].root().uses.add("computed")
                for part in parts if node.op == "set" else [parts[2 if node.op == "setof" else 0]]:
                    _merge(_part(result, "member"), part).uses.add("computed")
            case "empty" | "union" | "intersection" | "difference" | "unions" | "intersections":
                _part(result, "member")
                for part in parts[2:] if node.op in BINDERS else parts:
                    _merge(result, part)
            case _:
                return None
        return result

    def _shape(self, node: Node, shapes: list[tuple[Node, Node] | None]) -> tuple[Node, Node] | None:
        match node.op, shapes:
            case "zeros" | "ones" | "matrix" | "identity", _:
                self.dimensions.update(*(arg.free for arg in node.args[:2]))
                return node.args[0], node.args[node.op != "identity"]
            case "matmul", [(rows, _), (_, columns)]:
                return rows, columns
            case "transpose", [(rows, columns)]:
                return columns, rows
            case "diag" | "hessian", [*_, (rows, _)]:
                return rows, rows
            case "stack", [_, _, row]:
                return conjuncts(node.args[1])[2].args[1], row[0] if row else _ONE
            case "plus" | "scale" | "hadamard" | "inverse" | "sums" | "mean" | "gradient", _:
                return shapes[-1]
        return None


def reference(node: Node) -> tuple[str, tuple[Node, ...]] | None:
    """The name and the arguments of an unknown, with the places of any terms that are taken of it."""
    node = bare(node)
    if node.op == "entry" and (inner := reference(node.args[0])):
        return inner[0], (*inner[1], node.args[1])
    return (node.name, node.args) if node.op == "name" else None
