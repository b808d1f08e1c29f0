"""Unknown functions: their values, and each as a whole."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.syntax.elaboration import ellipses, names, sets, shapes
from derivations.syntax.elaboration.environment import Declaration, Domain
from derivations.syntax.elaboration.reading import Evidence, Reading, Slot
from derivations.syntax.elaboration.spelling import Spelling, span_of, spanning, unbracketed
from derivations.syntax.errors import Ambiguous, Mismatch, Unsupported, quoted
from derivations.syntax.formulas import tree as t
from derivations.terms import FUNCTIONS, ONE, TRUE, Term
from derivations.terms.binders import function
from derivations.terms.build import OUTCOME
from derivations.terms.sorts import Shape

SLOT = t.Mark("slot")


def function_slot(r: Reading, name: Spelling) -> tuple[Slot, int] | None:
    """The declared function that a name speaks of, and how many of its primes are derivatives."""
    if r.binding(name.stem) or r.binding(name.whole or ""):
        return None
    for primes in range(name.primes, -1, -1):
        spelt = name._replace(primes=primes)
        own, family = (Slot(spelt.whole or ""), Slot(spelt.head)), Slot(spelt.head, family=True)
        for slot in (family, *own) if name.indices or name.raised else (*own, family):
            if r.declared(slot).function:
                return slot, name.primes - primes
    return None


def declare_function(r: Reading, node: t.Node) -> Slot:
    """Take a name for a function's."""
    name = names.spelt(r, node)
    if name and (found := function_slot(r, name)):
        return found[0]
    slot = names.slot_of(r, node)
    if slot is None or r.declared(slot).stated or (not slot.family and slot.name in r.env.compared):
        r.fail(Mismatch, node, "%s is not a function")
    r.declare(slot, function=True)
    return slot


def value(r: Reading, head: t.Node, items: Sequence[t.Node]) -> Term:
    """That of a declared function, or of one of its derivatives."""
    name = names.spelt(r, head)
    assert name is not None
    found = function_slot(r, name)
    assert found is not None
    slot, order = found
    place = spanning(head, items[-1])
    if name.raised and not slot.family:
        if not isinstance(name.raised, t.Number) or name.raised.value not in range(10):
            r.fail(Unsupported, head, "a derivative of the order in %s is not supported")
        order += int(name.raised.value)
    if order:
        if len(items) != 1 or len(r.declared(slot).arguments or "x") != 1:
            r.fail(Ambiguous, head, "it is unclear by which variable %s is a derivative")
        whole = as_function(r, _bare(head, order, name), everywhere=True)
        for _ in range(order - 1):
            whole = slope_function(r, head, whole)
        point = argument(r, items[0], whole.sort.shape)
        return r.build(place, "gradient" if point.is_array else "derivative", whole, point)
    declared = r.declared(slot)
    indexed = slot.family or (name.indices and slot.name == name.head)
    leading = names.indices_of(r, name, declared._replace(shape=None))[0] if indexed else []
    if slot.family and not leading:  # `f(t, x)` for `f_t(x)`
        if len(items) < 2:
            r.fail(Mismatch, head, "%s is a family of functions, and needs an index")
        leading, items = [names.index(r, items[0], declared.limits)], items[1:]
    points = _arguments(r, place, slot, declared, items)
    if slot.family:
        return names.member(r, place, slot.name, [*leading, *points])
    outcome = [OUTCOME] if declared.random else []
    return names.sorted_as(
        r, place, r.build(place, "call", *leading, *points, *outcome, name=slot.name), declared
    )


def _bare(head: t.Node, order: int, name: Spelling) -> t.Node:
    assert isinstance(head, t.Script)
    return replace(
        head, primes=max(head.primes - order, 0), sup=None if name.raised and not name.primes else head.sup
    )


def slope_function(r: Reading, node: t.Node, whole: Term) -> Term:
    x = r.fresh(node, "uvw", whole.sort.shape).term
    return function(x, r.build(node, "gradient" if x.is_array else "derivative", whole, x))


def argument(r: Reading, node: t.Node, shape: Shape | None) -> Term:
    return shapes.fit(r, node, r.term(node), shape)


def _arguments(
    r: Reading, place: t.Node, slot: Slot, found: Declaration, items: Sequence[t.Node]
) -> list[Term]:
    domains = found.arguments
    if domains and len(domains) == 1 and domains[0].shape and len(items) > 1:
        packed = r.term(t.Bracket("()", tuple(items), start=items[0].start, end=items[-1].end))
        return [shapes.fit(r, spanning(items[0], items[-1]), packed, domains[0].shape)]
    points = [
        ellipses.over(r, place, "stack", item, r.term)
        if isinstance(item, ellipses.Progression)
        else r.term(item)
        for item in ellipses.groups(r, items)
    ]
    if domains is None:
        _takes(r, slot, points)
        return points
    if len(points) != len(domains):
        count = "1 argument" if len(domains) == 1 else f"{len(domains)} arguments"
        r.fail(Mismatch, place, f"{quoted(slot.name)} takes {count}, not {len(points)}")
    nodes = items if len(items) == len(points) else [place] * len(points)
    return [shapes.fit(r, node, x, d.shape) for node, x, d in zip(nodes, points, domains, strict=True)]


def _takes(r: Reading, slot: Slot, points: Sequence[Term]) -> None:
    if any(point.is_array for point in points) and not any(v in r.holes for p in points for v in p.free):
        r.declare(slot, arguments=tuple(Domain(shapes.shape_of(point)) for point in points))


def learn_domain(r: Reading, head: t.Node, point: t.Node) -> None:
    """In `gradient(f, x)`, as in `f(x)`, an f of no stated domain takes what x is."""
    if names.spelt(r, head) and _domains(r, head) is None:
        _takes(r, declare_function(r, head), [r.term(point)])


def domain_of(r: Reading, node: t.Node) -> Domain:
    found = sets.class_of(r, node)
    point = Domain(found.shape).point
    return Domain(found.shape, found.contains(point))


def _domains(r: Reading, head: t.Node) -> tuple[Domain, ...] | None:
    name = names.spelt(r, head)
    found = function_slot(r, name) if name else None
    return r.declared(found[0]).arguments if found else None


def called(head: t.Node, *items: t.Node) -> t.Node:
    place = span_of(head)
    return t.Run((head, t.Bracket("()", items, **place)), **place)


def as_function(
    r: Reading,
    node: t.Node,
    on: t.Node | None = None,
    variable: t.Node | None = None,
    *,
    everywhere: bool = False,
) -> Term:
    r"""`f`, `f + g`, `\ell(\cdot, z)`, `x \mapsto x^2`, or a formula in a variable, as a lambda.

    Its range is the set that it is `on`, or else the function's domain unless it is wanted `everywhere`.
    """
    node = unbracketed(node)
    if _is_mapping(node) and isinstance(node, t.Chain):
        on = node.members[1] if len(node.members) == 3 else on
        variable, node = node.members[0], node.members[-1]
    match node:
        case t.Run((t.Symbol("lambda"), t.Bracket("()", (_, _, *_)))) if variable is None:
            return r.term(node)
    if variable is not None and names.plain_name(r, variable) is None:
        r.fail(Unsupported, variable, "%s is not one variable")
    placed = variable or (SLOT if SLOT in t.walk(node) else None)
    domain = _domain_at(r, node, placed) if placed else _common_domain(r, node)
    if on is not None:
        domain = domain_of(r, on)
    if variable is None:
        bound = r.fresh(node, "uvw", domain.shape if domain else None)
        point = t.Symbol(bound.name, **span_of(node))
        body = (
            ellipses.rewritten(node, lambda n: point if n == SLOT else None)
            if placed
            else _at(r, node, point)
        )
    else:
        name = str(names.plain_name(r, variable))
        bound, body = r.bind(variable, name, domain.shape if domain else None, stated=bool(domain)), node
    where = domain.contains(bound.term) if domain and not everywhere else TRUE
    with r.within(bound), r.at(node):
        return function(bound.term, r.term(body), where)


def _is_mapping(node: t.Node) -> bool:
    return isinstance(node, t.Chain) and [r.kind for r in node.relations] in (["mapsto"], ["in", "mapsto"])


def _domain_at(r: Reading, node: t.Node, point: t.Node) -> Domain | None:
    """The domain of the argument that the point is given as."""
    for run in (part for part in t.walk(node) if isinstance(part, t.Run)):
        for head, bracket in zip(run.factors, run.factors[1:], strict=False):
            domains = _domains(r, head)
            items = bracket.items if isinstance(bracket, t.Bracket) else ()
            if domains and point in (own := items[-len(domains) :]) and len(own) == len(domains):
                return domains[own.index(point)]
    return None


def _common_domain(r: Reading, node: t.Node) -> Domain | None:
    if names.spelt(r, node):
        declare_function(r, node)
    found = [domains for part in t.walk(node) if (domains := _domains(r, part))]
    if any(len(domains) > 1 for domains in found):
        advice = r"mark it with a dot, as in `f(\cdot, y)`, or name it, as in `\nabla_x f(x, y)`"
        r.fail(Ambiguous, node, "%s has several arguments, and it is unclear which is meant", advice)
    if isinstance(node, t.Binary) and node.operator == "circ":
        return _common_domain(r, node.right)
    return max(
        (domains[0] for domains in found), key=lambda domain: domain.condition is not TRUE, default=None
    )


def _at(r: Reading, node: t.Node, point: t.Node) -> t.Node:
    """A sum, a multiple or a composition of functions, at a point."""
    applied = 0

    def visit(part: t.Node) -> t.Node | None:
        nonlocal applied
        if isinstance(part, t.Binary) and part.operator == "circ":
            applied += 1
            return _at(r, part.left, _at(r, part.right, point))
        name = names.spelt(r, part)
        if isinstance(part, t.Gradient) and part.variable is None:
            applied += 1
            return replace(part, body=called(part.body, point))
        if name and not name.power and function_slot(r, name):
            applied += 1
            return t.Bracket("()", (called(part, point),), **span_of(part))
        if isinstance(part, t.Symbol) and part.font == "word" and part.name in FUNCTIONS:
            applied += 1
            return t.Apply(part.name, (point,), **span_of(part))
        return None

    runs = (run for run in t.walk(node) if isinstance(run, t.Run))
    pairs = (pair for run in runs for pair in zip(run.factors, run.factors[1:], strict=False))
    if not any(
        isinstance(b, t.Bracket) and (n := names.spelt(r, a)) and function_slot(r, n) for a, b in pairs
    ):
        body = ellipses.rewritten(node, visit)
    if not applied:
        r.fail(Ambiguous, node, "it is unclear of which variable %s is a function", r"write `x \mapsto ...`")
    return body


def applied_at(r: Reading, node: t.Node, items: Sequence[t.Node]) -> Term | None:
    r"""`(f + g)(x)`, `(f \circ g)(x)` or `(u \mapsto u^2)'(x)`, if the bracket holds a function."""
    derived = isinstance(node, t.Script) and node.primes > 0 and not (node.sub or node.sup)
    base, order = (node.base, node.primes) if derived and isinstance(node, t.Script) else (node, 0)
    inside = unbracketed(base)
    if inside is base or len(items) != 1:
        return None
    if order or _is_mapping(inside):
        whole = as_function(r, inside, everywhere=True)
        for _ in range(order - 1):
            whole = slope_function(r, node, whole)
        point = argument(r, items[0], whole.sort.shape)
        return r.build(
            node, "value" if not order else "gradient" if point.is_array else "derivative", whole, point
        )
    bare = [part for part in t.walk(inside) if (name := names.spelt(r, part)) and function_slot(r, name)]
    if not bare or any(isinstance(part, t.Bracket) and part.shape == "()" for part in t.walk(inside)):
        return None
    return r.term(_at(r, inside, items[0]))


def guess_vector_argument(r: Reading, head: t.Node, node: t.Node, point: Term) -> None:
    """What has a gradient is a function of a vector, if nothing says otherwise."""
    if point.is_number and _domains(r, head) is None and any(shapes.is_open(r, v) for v in point.free):
        shapes.learn(r, point, (shapes.usual_length(r), ONE), Evidence.GUESSED)
        shapes.as_array(r, node, point)
