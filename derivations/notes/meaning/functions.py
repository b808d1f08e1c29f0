"""Functions that are known by their spelling: exp and log, norms, inner products, powers, traces."""

from __future__ import annotations

from math import ceil, comb, factorial, floor
from typing import TYPE_CHECKING

from derivations.notes.context.names import letter, plain_name
from derivations.notes.meaning.values import (
    Tensor,
    Unsupported,
    Value,
    cofactor,
    delta,
    determinant,
    fit,
    mapped,
    power,
    scalar,
    times,
    whole,
    zipped,
)
from derivations.notes.meaning.workspace import Env, combine
from derivations.syntax.formulas import show
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, Term, apply, call, eq, lift, log, sqrt

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

_ELEMENTARY = ("exp", "sqrt", "sinh", "cosh", "tanh", "atan")
#: The kernel does not know these. They are unknown functions with known derivatives.
CIRCULAR = ("sin", "cos")
MAX_COUNT = 200


def special(tr: Translator, node: t.Node, env: Env) -> Value:
    match node:
        case t.Apply():
            return _applied(tr, node, env)
        case t.Bracket("||", (inner,), ()):
            return _absolute(tr, node, inner, env)
        case t.Norm():
            return _norm(tr, node, env)
        case t.Inner(left, right, None):
            products = zipped(times, tr.value(left, env), tr.value(right, env))
            return products if isinstance(products, Term) else tr.over_entries("sum", products, lambda x: x)
        case t.Matrix(rows) if all(len(row) == len(rows[0]) for row in rows):
            return _table(tr, rows, env)
        case t.Bracket("()" | "[]", items, ()) if t.Mark("dots") not in items:
            return _table(tr, tuple((item,) for item in items), env)
        case t.Mark("infinity"):
            raise Unsupported("infinity as a value")
        case t.Words() | t.Mark() | t.Unreadable() | t.Listing() | t.Chain() | t.Logic():
            raise Unsupported("words, dots or a list as a value")
        case t.Bracket() | t.Binary("cup" | "cap" | "setminus"):
            raise Unsupported("sets and tuples")
        case t.Add():
            raise Unsupported("a plus-or-minus sign")
    return tr.opaque(node, env, "an operation that is not defined here")


def _table(tr: Translator, rows: tuple[tuple[t.Node, ...], ...], env: Env) -> Tensor:
    cells = [[tr.number(cell, env) for cell in row] for row in rows]

    def pick(options: list[Term], index: Term) -> Term:
        if (k := whole(index)) is not None:
            return options[k - 1]
        tests = [*(eq(index, k + 1) for k in range(len(options) - 1)), TRUE]
        return apply("piecewise", *(part for pair in zip(options, tests, strict=True) for part in pair))

    if 1 in (len(cells), len(cells[0])):
        flat = [cell for row in cells for cell in row]
        return Tensor((lift(len(flat)),), lambda i: pick(flat, i), row=len(cells) == 1)
    return Tensor(
        (lift(len(cells)), lift(len(cells[0]))), lambda i, j: pick([pick(row, j) for row in cells], i)
    )


def _rows(tr: Translator, matrix: Tensor) -> list[list[Term]] | None:
    """The entries of a small square matrix."""
    size = whole(tr.size(fit(*matrix.shape)))
    if size is None or size > 3:
        return None
    return [[matrix.entry(lift(i + 1), lift(j + 1)) for j in range(size)] for i in range(size)]


def raised(tr: Translator, base: Value, exponent: Term, node: t.Node, env: Env) -> Value:
    if isinstance(base, Term):
        return power(base, exponent)
    count = whole(exponent)
    if len(base.shape) != 2 or count is None or count > 4 or count < -1:
        if tr.concrete and len(base.shape) == 2 and exponent.free:
            tr.size(exponent)
        raise Unsupported("a power of a vector, or an unusual one of a matrix")
    if count >= 0:
        result: Value = base if count else Tensor(base.shape, delta)
        for _ in range(count - 1):
            result = tr.multiply(result, base)
        return result
    rows = _rows(tr, base)
    if rows is None:
        unknown = tr.opaque(node, env, "an inverse of any size")
        return Tensor(base.shape, lambda i, j: call(unknown.name, *unknown.args, i, j))
    size = len(rows)
    inverse = [[cofactor(rows, j, i) / determinant(rows) for j in range(size)] for i in range(size)]

    def entry(i: Term, j: Term) -> Term:
        row, column = whole(i), whole(j)
        if row is None or column is None:
            raise Unsupported("an inverse at an unknown index")
        return inverse[row - 1][column - 1]

    return Tensor((lift(size), lift(size)), entry)


def _elementwise(op: str, value: Value) -> Value:
    if isinstance(value, Tensor) and len(value.shape) > 1:
        raise Unsupported("a function of a matrix")
    return mapped(lambda x: apply(op, x), value)


def _applied(tr: Translator, node: t.Apply, env: Env) -> Value:
    name = node.function
    if name in ("rank", "dim", "asin", "acos", "cot") or t.Mark("dots") in node.arguments:
        return tr.opaque(node, env, f"`{name}`")
    values = [tr.value(argument, env) for argument in node.arguments]
    first = values[0]
    if name in ("min", "max"):
        if len(values) == 1 and isinstance(first, Tensor):
            return tr.over_entries("sup" if name == "max" else "inf", first, lambda x: x)
        if len(values) == 1:
            return tr.opaque(node, env, "an extremum with no range")
        return combine("sup" if name == "max" else "inf", list(map(scalar, values)))
    if name in ("trace", "det", "diag"):
        return _of_matrix(tr, node, first, env)
    if name in ("factorial", "binom", "floor", "ceil"):
        return _counted(tr, name, list(map(scalar, values)))
    if name == "root":
        return scalar(first) ** (ONE / scalar(values[1]))
    if len(values) != 1:
        raise Unsupported("a function with too many arguments")
    if name in _ELEMENTARY:
        return _elementwise(name, first)
    if name == "log":
        return _logarithm(tr, node, first, env)
    if name == "sign":  # authors differ on the sign of 0
        at_zero = (0, 1, -1)[tr.choose("sign", 3)]
        return mapped(
            lambda x: (
                apply("piecewise", at_zero, eq(x, 0), apply("sign", x), TRUE) if at_zero else apply("sign", x)
            ),
            first,
        )
    if name in (*CIRCULAR, "tan"):
        angle = scalar(first)
        sine, cosine = call("sin", angle), call("cos", angle)
        if not tr.concrete:
            tr.given.append(tr.closed(eq(sine**2 + cosine**2, 1), tuple(tr.binders)))
        return {"sin": sine, "cos": cosine, "tan": sine / cosine}[name]
    return tr.opaque(node, env, f"`{name}`")


def _logarithm(tr: Translator, node: t.Apply, argument: Value, env: Env) -> Value:
    if node.base is not None:
        base = tr.number(node.base, env)
        return (
            _elementwise("log2", argument)
            if base is lift(2)
            else mapped(lambda x: log(x) / log(base), argument)
        )
    # A plain log of numbers alone may be to base 2, or 10.
    if (
        isinstance(argument, Term)
        and not argument.free
        and tr.concrete
        and not any(
            name not in ("e", "pi")
            for name in tr.setting.unfolded(*tr.setting.sides)
            if not tr.setting.definitions.get(name)
        )
    ):
        tr.unsure.append("the base of the logarithm is not said")
    return _elementwise("log2" if _may_be_binary(tr) and tr.choose("base", 2) else "log", argument)


def _may_be_binary(tr: Translator) -> bool:
    """Whether a plain log may be to base 2: a 2 stands inside one, and nothing calls for base e."""
    parts = tr.setting.parts
    natural = tr.setting.differentiates or any(
        part == t.Symbol("e") or isinstance(part, t.Integral) or getattr(part, "function", "") == "exp"
        for part in parts
    )
    logs = [part for part in parts if isinstance(part, t.Apply) and part.function == "log"]
    return not natural and any(
        isinstance(inner, t.Number) and inner.value in (2, 4, 8) for own in logs for inner in t.walk(own)
    )


def _counted(tr: Translator, name: str, args: list[Term]) -> Term:
    if name in ("floor", "ceil"):
        if args[0].op == "num":
            return lift((floor if name == "floor" else ceil)(args[0].value))
        found = call(name, args[0])
        gap = args[0] - found if name == "floor" else found - args[0]
        bounds = apply("and", apply("integer", found), gap >= 0, gap < 1)
        tr.given.append(tr.closed(bounds, tuple(tr.binders)))
        return found
    numbers = [whole(tr.size(arg, index=k > 0) if tr.concrete else arg) for k, arg in enumerate(args)]
    known = [n for n in numbers if n is not None and 0 <= n <= MAX_COUNT]
    if len(known) == len(args):
        if name == "binom" and known[1] > known[0] and any(arg.op != "num" for arg in args):
            raise Unsupported("an index out of range")
        return lift(factorial(*known) if name == "factorial" else comb(*known))
    if tr.concrete:
        raise Unsupported("an index out of range")
    return call(name, *args)


def _of_matrix(tr: Translator, node: t.Apply, value: Value, env: Env) -> Value:
    if isinstance(value, Term):
        return value if node.function == "trace" else tr.opaque(node, env, f"`{node.function}`")
    if node.function == "diag" and len(value.shape) == 1:
        return Tensor(value.shape * 2, lambda i, j: times(delta(i, j), value.entry(i)))
    if len(value.shape) == 2 and node.function == "trace":
        return tr.over("sum", ONE, fit(*value.shape), lambda i: value.entry(i, i))
    rows = _rows(tr, value) if len(value.shape) == 2 and node.function == "det" else None
    return tr.opaque(node, env, f"`{node.function}`") if rows is None else determinant(rows)


def _absolute(tr: Translator, node: t.Node, inner: t.Node, env: Env) -> Value:
    name = plain_name(inner)
    if name is not None and name not in env.bound:
        capital = (
            letter(name)[:1].isupper() and not tr.setting.is_known(name) and not tr.setting.is_random(name)
        )
        if name.startswith("cal ") or tr.setting.sort(name) == "set" or capital:
            return tr.opaque(node, env, "the size of a set")
    value = tr.value(inner, env)
    return (
        apply("abs", value)
        if isinstance(value, Term)
        else tr.opaque(node, env, "bars around a vector or a matrix")
    )


def _norm(tr: Translator, node: t.Norm, env: Env) -> Term:
    value = tr.value(node.body, env)
    kind = "2" if node.kind is None else show(node.kind)
    if isinstance(value, Term):
        return (
            apply("abs", value)
            if tr.shapes.rank(node.body) == 0 and kind == "2"
            else tr.opaque(node, env, "this norm")
        )
    if (kind == "2" and len(value.shape) == 1) or (kind == "F" and len(value.shape) == 2):
        return sqrt(tr.over_entries("sum", value, lambda x: x**2))
    if kind in ("1", "infinity") and len(value.shape) == 1:
        return tr.over_entries("sum" if kind == "1" else "sup", value, lambda x: apply("abs", x))
    return tr.opaque(node, env, "this norm")
