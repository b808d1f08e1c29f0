"""Chains of relations. In a hypothesis, one such as `x \\in \\mathbb{R}^d` also declares its subject."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from derivations.syntax.elaboration import binders, calculus, chance, ellipses, functions, names, sets, shapes
from derivations.syntax.elaboration.declarations import (
    cartesian_factors,
    declare_sort,
    definition,
    pointwise,
    signature,
)
from derivations.syntax.elaboration.environment import Role
from derivations.syntax.elaboration.norms import is_set
from derivations.syntax.elaboration.reading import Evidence, Reading, Slot
from derivations.syntax.elaboration.spelling import listed, span_of, spanning
from derivations.syntax.errors import Ambiguous, Mismatch, ParseError, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.terms import COMPARISONS, ONE, TRUE, ZERO, Term, all_of, apply, conjuncts, implies
from derivations.terms.arrays import at, minus
from derivations.terms.binders import bind
from derivations.terms.operators.linear import over_entries
from derivations.terms.sorts import SET

_REVERSED = {"ni": "in", "supset": "subset", "supseteq": "subseteq", "defines": "define"}
_LOEWNER = {"succeq": ("psd", 1), "succ": ("pd", 1), "preceq": ("psd", -1), "prec": ("pd", -1)}
_INEXACT = ("approx", "propto", "lesssim", "gtrsim", "ll", "gg", "asymp", "equiv")


def each(r: Reading, node: t.Node, state: Callable[[t.Node], Term], *, asserted: bool) -> Term:
    """What is said of each item of a list."""
    parts = []
    for item in ellipses.groups(r, listed(node)):
        if isinstance(item, ellipses.Progression):
            if asserted:
                ellipses.declare_limits(r, node, item)
            parts.append(ellipses.over(r, node, "forall", item, state))
        else:
            parts.append(state(item))
    return all_of(parts)


def chain(r: Reading, node: t.Chain, asserted: bool) -> Term:
    members, relations = node.members, node.relations
    kinds = [relation.kind for relation in relations]
    for relation in relations:
        if relation.kind in _INEXACT:
            r.fail(
                Unsupported,
                relation,
                "%s is not an exact relation",
                "these can be checked: `<`, `<=`, `=`, `!=`",
            )
    if kinds == ["colon", "to"]:
        return each(
            r, members[0], lambda f: signature(r, f, members[1], members[2], asserted), asserted=asserted
        )
    if kinds == ["sim"] and "iid" in relations[0].note.replace(".", "").lower():
        said = t.Property("iid", ("law",), (members[1],), start=relations[0].start, end=node.end)
        return r.formula(t.Description(listed(members[0]), (said,), **span_of(node)), asserted)
    if ellipses.DOTS in members:
        found = ellipses.progression(r, members) if len(set(kinds)) == 1 else None
        if found is None:
            r.fail(Ambiguous, node, "it is unclear what the dots in %s stand for")
        return binders.consecutive(r, node, found, lambda a, b: link(r, a, relations[0], b, asserted))
    if any(isinstance(member, t.Listing) and ellipses.DOTS not in member.items for member in members[1:-1]):
        r.fail(Ambiguous, node, "%s may be one chain or two", "join conditions with `and`")
    if isinstance(members[-1], t.Listing) and len(members) == 2:
        if kinds != ["eq"] or ellipses.DOTS not in members[-1].items:
            r.fail(
                ParseError,
                members[-1],
                "%s is a list",
                "join conditions with `and`, and write numbers without commas",
            )
        values = t.Bracket("{}", members[-1].items, start=members[-1].start, end=members[-1].end)
        return link(r, members[0], replace(relations[0], kind="in"), values, asserted)
    links = []
    for left, relation, right in zip(members, relations, members[1:], strict=False):
        if sets.infinite(left) < 0 and relation.kind == "lt" and len(members) > 2:
            continue
        if isinstance(left, t.Listing):
            links.append(each(r, left, lambda a: link(r, a, relation, right, asserted), asserted=asserted))  # noqa: B023
        elif isinstance(right, t.Listing):
            links.append(each(r, right, lambda b: link(r, left, relation, b, asserted), asserted=asserted))  # noqa: B023
        else:
            links.append(link(r, left, relation, right, asserted))
    if len(links) > 1 and kinds[-1] == "in" and isinstance(members[0], t.Symbol) and kinds[0] == "ne":
        links.append(link(r, members[0], relations[-1], members[-1], asserted))
    return r.checked(node, all_of(links))


def link(r: Reading, left: t.Node, relation: t.Relation, right: t.Node, asserted: bool) -> Term:
    kind, node = relation.kind, spanning(left, right)
    if kind in _REVERSED:
        kind, left, right = _REVERSED[kind], right, left
    note = "".join(
        filter(str.isalpha, relation.note.replace("\\text", "").replace("\\mathrm", "").replace("\\rm", ""))
    )
    if kind == "eq" and note in ("d", "D", "mathcalD", "law"):
        return r.build(node, "same_law", chance.outcome(r, left, node), chance.outcome(r, right, node))
    if kind in ("sim", "to") and relation.note:
        r.fail(Unsupported, relation, "the relation %s is not supported")
    match kind:
        case "in":
            return membership(r, left, right, asserted)
        case "notin":
            return r.build(node, "not", membership(r, left, right, False))
        case "subset" | "subseteq":
            return _inclusion(r, left, relation, right, asserted)
        case "sim":
            if asserted:
                chance.make_random(r, left)
            return chance.has_law(r, left, chance.outcome(r, left, node), right)
        case "perp":
            return _perpendicular(r, node, left, right)
        case "succeq" | "succ" | "preceq" | "prec":
            return _loewner(r, node, left, kind, right)
        case "eq" | "define" | "gets" if kind != "gets":
            return equation(r, left, right, asserted, defining=kind == "define")
    if kind not in COMPARISONS:
        r.fail(Unsupported, relation, "the relation %s is not supported here")
    if kind in ("lt", "gt") and sets.infinite(right if kind == "lt" else left) > 0:
        return chance.is_finite(r, node, r.term(left if kind == "lt" else right))
    if kind == "ne" and (is_set(r, left) or is_set(r, right)):
        if right == t.Mark("emptyset"):
            return inhabited(r, left)
        return r.build(node, "ne", r.collection(left), r.collection(right))
    a, b = r.term(left), r.term(right)
    if asserted and kind != "ne" and not r.bound:
        for term in (a, b):
            if term.op == "var" and term.name not in r.env.compared:
                r.env.compared.add(term.name)
    if kind != "ne" and (a.is_array or b.is_array):
        return _by_entries(r, node, kind, (left, right), (a, b))
    return r.build(node, kind, *shapes.alike(r, (left, right), (a, b)))


def _by_entries(r: Reading, node: t.Node, kind: str, nodes: Sequence[t.Node], terms: Sequence[Term]) -> Term:
    """Vectors are compared entry by entry."""
    for side, term in zip(nodes, terms, strict=True):
        if term.is_array and ONE not in term.shape:
            r.fail(Ambiguous, node, "%s compares matrices", r"write `\preceq` for the semidefinite order")
        if not term.is_array and term is not ZERO:
            vector = next(other for other in terms if other.is_array)
            r.fail(
                Mismatch,
                side,
                f"%s is {shapes.described(r, term)}, but it is compared with {shapes.described(r, vector)}",
            )
    a, b = shapes.alike(r, nodes, terms)

    def entry(x: Term, i: Term, j: Term) -> Term:
        return ZERO if x.op == "zeros" else at(x, i, j)

    return over_entries("forall", a, lambda i, j: apply(kind, entry(a, i, j), entry(b, i, j)), b)


def inhabited(r: Reading, node: t.Node) -> Term:
    found = sets.class_of(r, node)
    x = r.fresh(node, "xuv", found.shape).term
    return bind("exists", x, found.contains(x), TRUE)


def _loewner(r: Reading, node: t.Node, left: t.Node, kind: str, right: t.Node) -> Term:
    op, direction = _LOEWNER[kind]
    nodes = (left, right)[::direction]
    terms = [r.term(side) for side in nodes]
    if not any(term.is_array for term in terms):
        side = int(terms[0] is ZERO)
        shapes.as_array(r, nodes[side], terms[side], square=True)
    if any(term.is_array and term.shape[1] is ONE is not term.shape[0] for term in terms):
        return _by_entries(r, node, "ge" if op == "psd" else "gt", nodes, terms)
    high, low = shapes.alike(r, nodes, terms)
    return r.build(node, op, high if low.op == "zeros" else minus(high, low))


def _perpendicular(r: Reading, node: t.Node, left: t.Node, right: t.Node) -> Term:
    a, b = chance.outcome(r, left, node), chance.outcome(r, right, node)
    if a.is_random and b.is_random and (a.is_number or r.source(node).count("perp") > 1):
        return r.build(node, "independent", a, b)
    if a.is_random or b.is_random or not (a.is_array or b.is_array):
        r.fail(Ambiguous, node, "%s may be orthogonality or independence", "say which in words")
    return r.build(node, "eq", r.build(node, "inner", *shapes.alike(r, (left, right), (a, b))), ZERO)


def role_of(r: Reading, node: t.Node) -> Role:
    slot = names.slot_of(r, node) if isinstance(node, t.Symbol | t.Script) else None
    return Role.VALUE if slot is None else r.declared(slot).role


def is_event(r: Reading, node: t.Node) -> bool:
    """Whether an event, or a condition in braces, stands in it outside every P and E."""
    match node:
        case (
            t.Bracket(_, (only,), ())
            | t.Script(only, (), t.Symbol("c"))
            | t.Big(body=only)
            | t.Accent(_, only)
        ):
            return is_event(r, only)
        case t.Binary("cup" | "cap" | "setminus", left, right):
            return is_event(r, left) or is_event(r, right)
    return isinstance(node, t.Chain | t.Logic | t.Quantified) or role_of(r, node) is Role.EVENT


def _inclusion(r: Reading, left: t.Node, relation: t.Relation, right: t.Node, asserted: bool) -> Term:
    node = spanning(left, right)
    if "neq" in r.source(relation):
        r.fail(Unsupported, relation, "the relation %s is not supported", r"write `\subseteq` and `\ne`")
    if Role.FIELD in (role_of(r, left), role_of(r, right)):
        return r.build(node, "determined", chance.outcome(r, left, node), chance.outcome(r, right, node))
    if is_event(r, left) or is_event(r, right):
        return implies(r.formula(left), r.formula(right))
    part, found = r.collection(left), sets.class_of(r, right)
    if found.sorted:
        sets.give_members(r, part, found.shape, Evidence.STATED if asserted else Evidence.INFERRED)
    if found.sorted and found.shape is None and found.contains(ZERO) is TRUE:
        return TRUE
    whole = r.collection(right)
    if (known := sets.member_shape(r, part))[1] and not found.sorted:
        sets.give_members(r, whole, known[0], Evidence.STATED)
    return r.build(node, "subset", part, whole)


def membership(r: Reading, left: t.Node, right: t.Node, asserted: bool) -> Term:
    node = spanning(left, right)
    match left:
        case t.Run((t.Symbol() as head, t.Bracket("()", items, ()))) if asserted and sets.is_explicit(
            r, right
        ):
            bound = all(r.binding(names.plain_name(r, item) or "") for item in items)
            if bound and (shape := sets.class_of(r, right).shape) and (slot := names.slot_of(r, head)):
                r.declare(slot if r.declared(slot).function else slot._replace(family=True), shape=shape)
    if isinstance(right, t.Gradient) and right.partial and right.variable is None:
        whole, point = calculus.function_and_point(r, right)
        if asserted:
            declare_sort(r, left, shapes.shape_of(point))
        slope = functions.argument(r, left, shapes.shape_of(point))
        if asserted:
            chance.follow(r, slope, whole, point)
        return r.build(node, "subgradient", whole, point, slope)
    if (
        isinstance(left, t.Bracket)
        and len(left.items) > 1
        and len(sides := cartesian_factors(right)) == len(left.items)
    ):
        return all_of(membership(r, *pair, asserted) for pair in zip(left.items, sides, strict=True))
    if isinstance(right, t.Either):
        right = r.chosen(right, r.collection)
    found = sets.class_of(r, right)
    if asserted and found.sorted:
        declare_sort(r, left, found.shape)
    x = r.term(left)
    if not found.sorted:
        if x.op in ("var", "rvar"):
            r.note(r.env.members, x.name)
        if x.is_array:
            sets.give_members(r, r.collection(right), x.shape, Evidence.STATED)
        return found.contains(x)
    formula = found.contains(shapes.fit(r, left, x, found.shape))
    if asserted and formula.op == "member" and formula.args[1].op in ("argmin", "argmax"):
        chance.follow(r, x, formula.args[1])
    if asserted and x.op == "var" and not r.bound:
        if apply("integer", x) in conjuncts(formula):
            r.note(r.env.integers, x.name)
        r.env.compared.add(x.name)
    if formula is TRUE and x.is_number and not asserted and x.op not in ("var", "rvar"):
        r.fail(ParseError, node, "only a variable can be declared real")
    return formula


def equation(r: Reading, left: t.Node, right: t.Node, asserted: bool, *, defining: bool = False) -> Term:
    node = spanning(left, right)
    if asserted and (found := definition(r, left, right, defining)) is not None:
        return found
    if asserted and (found := pointwise(r, left, right)) is not None:
        return found
    if isinstance(right, t.Either):
        right = r.chosen(right, r.term)
    if isinstance(right, t.Big) and right.kind in ("argmin", "argmax") and not is_set(r, left):
        if asserted:
            return membership(r, left, right, asserted)
    elif Role.FIELD in (role_of(r, left), role_of(r, right)) or _is_generated(r, right):
        if asserted and (slot := names.slot_of(r, left)):
            r.declare(slot, role=Role.FIELD, random=True, stated=True)
        a, b = chance.outcome(r, left, node), chance.outcome(r, right, node)
        return all_of((r.build(node, "determined", a, b), r.build(node, "determined", b, a)))
    if is_event(r, left) or (is_event(r, right) and isinstance(right, t.Bracket) and right.shape == "{}"):
        a, b = r.formula(left), apply("false") if right == t.Mark("emptyset") else r.formula(right)
        return apply("not", a) if b.op == "false" else all_of((implies(a, b), implies(b, a)))
    if is_set(r, left) or is_set(r, right):
        a, b = r.collection(left), r.collection(right)
        for one, other in ((a, b), (b, a)):
            if (known := sets.member_shape(r, other))[1]:
                sets.give_members(r, one, known[0], Evidence.STATED)
        return r.build(node, "same_set", a, b)
    a, b = (
        r.all_read([partial(r.term, left), partial(r.term, right)])
        if asserted
        else (r.term(left), r.term(right))
    )
    if a.is_formula or b.is_formula or SET in (a.sort, b.sort):
        r.as_number(left, a), r.as_number(right, b)
    if asserted:
        chance.follow(r, a, b)
    return r.build(node, "eq", *shapes.alike(r, (left, right), (a, b)))


def _is_generated(r: Reading, node: t.Node) -> bool:
    r"""Whether it is `\sigma(X_1, \dots, X_n)`."""
    match node:
        case t.Run((t.Symbol("sigma"), t.Bracket("()", items))) if not r.declared(Slot("sigma")).function:
            return len(items) > 1
    return False


def pairs(
    r: Reading, node: t.Node, subjects: Sequence[t.Node], state: Callable[[t.Node, t.Node], Term]
) -> Term:
    """What is said of each two different items of a list."""
    groups = ellipses.groups(r, subjects)

    def over(group: t.Node | ellipses.Progression, then: Callable[[t.Node], Term]) -> Term:
        return (
            ellipses.over(r, node, "forall", group, then)
            if isinstance(group, ellipses.Progression)
            else then(group)
        )

    parts = [over(a, lambda x, b=b: over(b, lambda y: state(x, y))) for a, b in combinations(groups, 2)]  # type: ignore[misc]
    for group in (group for group in groups if isinstance(group, ellipses.Progression)):
        i = r.fresh(node, "ijk")
        with r.within(i):
            j = r.fresh(node, "jkl")
            with r.within(j):
                body = state(group.member(i), group.member(j))
        other = all_of((*conjuncts(group.range(j.variable)), apply("ne", j.variable, i.variable)))
        parts.append(
            apply("forall", i.variable, group.range(i.variable), apply("forall", j.variable, other, body))
        )
    if not parts:
        r.fail(Mismatch, node, "%s needs two things or more")
    return all_of(parts)
