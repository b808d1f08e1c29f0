"""The changes that `mutation.py` makes to a file, one at a time."""

import ast
from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

#: These only print, or only write a certificate that is replayed when it is read.
UNTRUSTED = {"__repr__", "vectors_in", "_bare", "_is_linear", "_Writer", "_brief"}
#: Calls whose arguments are a list of conditions, or of terms to keep clear of.
VARIADIC = {"assuming": 0, "require_fresh": 1, "fresh": 1, "_integers": 0, "_inequality": 2}
_PAIRS = [("ZERO", "ONE"), ("_down", "_up"), ("any", "all"), ("min", "max"), ("all_of", "any_of")]
NAMES = dict(_PAIRS) | {b: a for a, b in _PAIRS}
RELATIONS = {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt"}
ORDERS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
_SKIPPED_FIELDS = (
    "annotation",
    "returns",
    "decorator_list",
    "defaults",
    "kw_defaults",
    "slice",
    "pattern",
    "exc",
)


@dataclass
class Mutant:
    name: str
    function: str
    path: str
    #: The top-level statement, and the way from it to the node that `new` replaces.
    statement: ast.stmt
    parent: ast.AST
    field: str
    old: Any
    new: Any
    lines: range

    def compiled(self) -> CodeType:
        """The changed statement. This spoils the tree, so only a process that is about to end calls it."""
        held = getattr(self.parent, self.field)
        new = ast.copy_location(self.new, self.old)
        changed = [new if item is self.old else item for item in held] if isinstance(held, list) else new
        setattr(self.parent, self.field, changed)
        return compile(ast.fix_missing_locations(ast.Module([self.statement], [])), self.path, "exec")


def _short(node: ast.AST) -> str:
    text = " ".join(ast.unparse(node).split())
    return text if len(text) <= 70 else f"{text[:67]}..."


def _called(node: ast.AST) -> str:
    return getattr(node.func, "attr", getattr(node.func, "id", "")) if isinstance(node, ast.Call) else ""


def _with(node: Any, **fields: object) -> Any:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _omissions(node: Any, field: str, start: int = 0) -> Iterator[tuple[str, ast.AST]]:
    parts = getattr(node, field)
    for k in range(start, len(parts)):
        rest = parts[:k] + parts[k + 1 :]
        alone = isinstance(node, ast.BoolOp) and len(rest) == 1
        yield f"without {_short(parts[k])}", rest[0] if alone else _with(node, **{field: rest})


def _replacements(node: Any, parent: Any, field: str) -> Iterator[ast.AST]:
    if field in ("test", "ifs", "guard"):
        yield ast.Constant(True)
        if not (isinstance(parent, ast.If) and isinstance(parent.body[0], ast.Raise)):
            yield ast.Constant(False)
    match node:
        case ast.Compare(ops=ops):
            for k, op in enumerate(ops):
                if type(op) in ORDERS:
                    yield _with(node, ops=[*ops[:k], ORDERS[type(op)](), *ops[k + 1 :]])
        case ast.BinOp(op=ast.BitOr()):
            yield from (node.left, node.right)
        case ast.BinOp(op=op) if type(op) in OPERATORS:
            yield _with(node, op=OPERATORS[type(op)]())
        case ast.UnaryOp(op=ast.USub()):
            yield node.operand
        case ast.Call(func=ast.Name(id="implies"), args=[_, conclusion]):
            yield conclusion
        case ast.Name(id=name) if name in NAMES:
            yield _with(node, id=NAMES[name])
        case ast.Constant(value=bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(value=int(number)) if number <= 3:
            yield ast.Constant(number + 1)
        case ast.Constant(value=str(word)) if word in RELATIONS and _called(parent) == "apply":
            yield ast.Constant(RELATIONS[word])


def _changes(node: Any, parent: Any, field: str) -> Iterator[tuple[str, ast.AST]]:
    """Each change to the node itself, in words and as the node that takes its place."""
    for new in _replacements(node, parent, field):
        inside = f" in {_short(parent)}" if isinstance(node, ast.Constant | ast.Name) else ""
        yield f"{_short(node)} => {_short(new)}{inside}", new
    match node:
        case ast.Raise() | ast.Expr(value=ast.Call()):
            yield f"without {_short(node)}", ast.Pass()
        case ast.BoolOp():
            yield from _omissions(node, "values")
        case ast.List(ctx=ast.Load()):
            yield from _omissions(node, "elts")
        case ast.Tuple(ctx=ast.Load()) if isinstance(parent, ast.Call) or (
            isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name)
        ):
            yield from _omissions(node, "elts")
        case ast.Call() if _called(node) in VARIADIC:
            yield from _omissions(node, "args", VARIADIC[_called(node)])


def _nodes(parent: ast.AST, function: str, label: str) -> Iterator[tuple[Any, ast.AST, str, str]]:
    """Each node that lies in a function, with its parent, its field there and the function's name."""
    for field, held in ast.iter_fields(parent):
        for k, node in enumerate(held if isinstance(held, list) else [held]):
            idle = isinstance(node, ast.JoinedStr) or (field == "keywords" and _called(parent) == "zip")
            if not isinstance(node, ast.AST) or field in _SKIPPED_FIELDS or idle:
                continue
            if getattr(node, "name", "") in UNTRUSTED:
                continue
            if function:
                yield node, parent, field, function
            if isinstance(node, ast.Lambda) and isinstance(parent, ast.Dict) and not function:
                yield from _nodes(node, f"{label}.{ast.literal_eval(parent.keys[k])}", label)
            elif isinstance(node, ast.FunctionDef) and not function:
                yield from _nodes(node, f"{label}.{node.name}", label)
            else:
                yield from _nodes(node, function, label)


def mutants_of(path: Path) -> Iterator[Mutant]:
    seen: Counter[str] = Counter()
    module = path.stem if path.parent.name in ("kernel", "terms") else f"{path.parent.name}/{path.stem}"
    for statement in ast.parse(path.read_text()).body:
        for node, parent, field, function in _nodes(ast.Module([statement], []), "", module):
            for words, new in _changes(node, parent, field):
                name = f"{function}: {words}"
                seen[name] += 1
                name += f" #{seen[name]}" if seen[name] > 1 else ""
                placed = parent if isinstance(node, ast.Constant) and hasattr(parent, "lineno") else node
                lines = range(placed.lineno, placed.end_lineno + 1)
                yield Mutant(name, function, str(path), statement, parent, field, node, new, lines)
