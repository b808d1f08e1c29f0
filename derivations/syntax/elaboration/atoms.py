"""Two forms that no text has, for a caller that builds trees: an atom, and a value put for a variable."""

from derivations.syntax.elaboration import names, shapes
from derivations.syntax.elaboration.reading import Reading, Slot
from derivations.syntax.formulas import tree as t
from derivations.terms import Term, rvar, substitute, var
from derivations.terms.build import OUTCOME

ATOM, WHERE = "#atom", "#where"


def atom(node: t.Node) -> t.Node:
    """The node as something unknown, which depends on the bound variables in it and may be random."""
    return t.Apply(ATOM, (node,))


def where(body: t.Node, variable: t.Symbol, value: t.Node) -> t.Node:
    return t.Apply(WHERE, (body, variable, value))


def uninterpreted(r: Reading, node: t.Node) -> Term:
    inside = dict.fromkeys(part.name for part in t.walk(node) if isinstance(part, t.Symbol))
    bound = [found for name in inside if (found := r.binding(name))]
    key = node, tuple(found.name for found in bound)
    name = r.usage.atoms.setdefault(key, f"atom{len(r.usage.atoms) + 1}")
    random = r.averaging or OUTCOME.name in inside or any(map(r.env.is_random, inside))
    args = [*(found.term for found in bound), *([OUTCOME] if random else [])]
    code = r.build(node, "call", *args, name=name) if bound else rvar(name) if random else var(name)
    return names.sorted_as(r, node, code, r.declared(Slot(name)))


def substituted(r: Reading, body: t.Node, variable: t.Node, value: t.Node) -> Term:
    point = r.term(value)
    bound = r.bind(variable, str(names.plain_name(r, variable)), shapes.shape_of(point), stated=True)
    with r.within(bound), r.at(body):
        return substitute(r.term(body), {} if point is bound.term else {bound.term: point})
