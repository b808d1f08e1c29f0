"""Bars, norms and inner products."""

from derivations.syntax.elaboration import names, shapes
from derivations.syntax.elaboration.environment import Role
from derivations.syntax.elaboration.reading import Reading
from derivations.syntax.errors import Ambiguous, Mismatch, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, Term, lift

_TWO = t.Number(lift(2).value)
_OPERATOR = ("op", "sp", "spec", "spectral", "operator")
_FROBENIUS = ("F", "Fro", "fro", "Frob", "HS")


def is_set(r: Reading, node: t.Node) -> bool:
    """Whether the node is a set, by its form or by its declaration."""
    match node:
        case t.Bracket("()", (only,), ()):
            return is_set(r, only)
        case t.Bracket("{}", items, given):
            return len(items) != 1 or bool(given)
        case t.Binary(operator) | t.Big(operator):
            return operator in ("cup", "cap", "setminus", "union", "intersection")
        case t.Mark("emptyset") | t.Symbol("R" | "Z" | "N", "bb"):
            return True
        case t.Run((t.Symbol(name), t.Bracket("()"))) if name in r.env.families:
            return r.env.families[name].role is Role.SET
        case t.Run((t.Symbol(name), t.Bracket("()"))) if name not in r.env.names:
            return name in ("set", "setof", "union", "unions", "intersection", "intersections", "difference")
    slot = names.slot_of(r, node) if isinstance(node, t.Symbol | t.Script) else None
    return slot is not None and r.declared(slot).role is Role.SET


def bars(r: Reading, node: t.Bracket) -> Term:
    """An absolute value, or the size of a set."""
    (inside,) = node.items
    if is_set(r, inside) or (isinstance(inside, t.Bracket) and inside.shape == "{}"):
        return r.build(node, "card", r.collection(inside))
    term = r.term(inside)
    if term.is_array:
        advice = r"write `\|x\|` for a norm, `|x_i|` for an entry, or `\det A`"
        r.fail(Ambiguous, node, f"%s has several readings, as it holds {shapes.described(r, term)}", advice)
    return r.build(node, "abs", r.as_number(inside, term))


def _word(kind: t.Node | None) -> str:
    parts = kind.factors if isinstance(kind, t.Run) else (kind,)
    return "".join(part.name if isinstance(part, t.Symbol) else "?" for part in parts)


def norm(r: Reading, node: t.Node, body: t.Node, kind: t.Node | None) -> Term:
    if isinstance(kind, t.Script) and kind.base == t.Symbol("ell"):
        kind = kind.sup or (kind.sub[0] if kind.sub else kind)
    term, word = r.term(body), _word(kind)
    if not r.env.arrays and kind in (None, _TWO) and term.is_number:
        return r.build(node, "call", term, name="norm")
    if kind in (None, _TWO) and term.op in ("var", "rvar", "call") and not shapes.is_open(r, term):
        return r.build(node, "abs", term)
    term = shapes.as_array(r, body, term, matrix=word in (*_OPERATOR, *_FROBENIUS))
    if word in _FROBENIUS:
        return r.build(node, "norm", term)
    if term.shape[0] is ONE and term.shape[1] is not ONE:
        term = r.build(node, "transpose", term)
    if word in _OPERATOR or (term.shape[1] is not ONE and kind == _TWO):
        return r.build(node, "opnorm", term)
    if term.shape[1] is not ONE:
        if kind is None:
            advice = r"write `\|A\|_F` or `\|A\|_{\mathrm{op}}`"
            r.fail(Ambiguous, node, "%s may be the Frobenius or the operator norm", advice)
        r.fail(
            Unsupported,
            node,
            "the norm %s of a matrix is not supported",
            "there are `_F`, and `_2` or `_{op}`",
        )
    if kind in (None, _TWO):
        return r.build(node, "norm", term)
    if kind == t.Mark("infinity") or word == "inf":
        return r.build(node, "maxnorm", term)
    if kind is None or isinstance(kind, t.Mark | t.Listing) or (len(word) > 1 and "?" not in word):
        r.fail(Unsupported, node, "the norm %s is not supported", r"there are `_p`, `_\infty` and `_A`")
    order = r.term(kind)
    if order.is_array or (order.op == "var" and order.name[0].isupper() and shapes.is_open(r, order)):
        return r.build(node, "sqrt", _weighted(r, node, term, kind, term))
    if order.op == "num" and order.value <= 0:
        r.fail(
            Unsupported, node, "the norm %s is not supported", "count the entries with a sum of indicators"
        )
    return r.build(node, "pnorm", term, r.as_number(kind, order))


def _weighted(r: Reading, node: t.Node, left: Term, kind: t.Node, right: Term) -> Term:
    weights = shapes.fit(r, kind, r.term(kind), (left.shape[0], left.shape[0]))
    return r.build(node, "inner", left, r.build(node, "matmul", weights, right))


def inner(r: Reading, node: t.Node, left: t.Node, right: t.Node, kind: t.Node | None) -> Term:
    terms = [r.term(left), r.term(right)]
    if not r.env.arrays and kind in (None, _TWO) and all(term.is_number for term in terms):
        return r.build(node, "call", *terms, name="inner")
    if not any(term.is_array for term in terms):
        side = 0 if any(shapes.is_open(r, variable) for variable in terms[0].free) else 1
        shapes.as_array(r, (left, right)[side], terms[side])
        r.fail(Mismatch, node, "%s needs vectors")
    a, b = shapes.alike(r, (left, right), terms)
    if kind is None or kind == _TWO or _word(kind) in _FROBENIUS:
        return r.build(node, "inner", a, b)
    return _weighted(r, node, a, kind, b)
