"""The hypotheses that declare a sort, give a function its signature, or define one."""

from collections.abc import Callable

from derivations.syntax.elaboration import chance, functions, names, sets, shapes
from derivations.syntax.elaboration.environment import Domain, Role
from derivations.syntax.elaboration.reading import Binding, Reading, Slot
from derivations.syntax.elaboration.spelling import span_of, spanning, unbracketed
from derivations.syntax.errors import Ambiguous, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.terms import TRUE, Term, apply
from derivations.terms.binders import bind
from derivations.terms.sorts import Shape


def declare_sort(r: Reading, node: t.Node, shape: Shape | None) -> None:
    """A hypothesis says that a name stands for an array of that shape, or for a number."""
    name = names.spelt(r, node)
    if name is None or (shape is None and names.is_entry(r, node)):
        return
    if shape is not None and name.raised and not r.binding(name.head):
        r.declare(Slot(name.head, family=True), raised=True)
    if shape is not None and name.indices and not r.binding(name.head) and not name.raised:
        if any(
            r.binding(part.name)
            for index in name.indices
            for part in t.walk(index)
            if isinstance(part, t.Symbol)
        ):
            r.declare(Slot(name.head, family=True), shape=shape)
        elif name.head not in r.found.samples:
            r.found.samples[name.head] = r.declared(Slot(""))._replace(shape=shape)
            r.changed()
    slot = names.slot_of(r, node)
    if slot is None or (found := r.declared(slot)).function or found.role is not Role.VALUE:
        return
    if not found.stated:
        r.declare(slot, shape=shape, stated=True)
    if not slot.family:
        r.note(r.env.plain, slot.name)


def cartesian_factors(node: t.Node) -> list[t.Node]:
    if isinstance(node, t.Binary) and node.operator == "times":
        return [*cartesian_factors(node.left), node.right]
    return [node]


def signature(r: Reading, head: t.Node, source: t.Node, target: t.Node, asserted: bool) -> Term:
    r"""`f : A \times B \to C`."""
    if not asserted:
        r.fail(Unsupported, spanning(head, target), "%s is a declaration, and can only be a hypothesis")
    slot = functions.declare_function(r, head)
    domains: tuple[Domain, ...] = tuple(functions.domain_of(r, part) for part in cartesian_factors(source))
    values = sets.class_of(r, target)
    r.declare(slot, arguments=domains, shape=values.shape, stated=True)
    if values.contains(Domain(values.shape).point) is TRUE:
        return TRUE
    return for_arguments(r, head, lambda value: values.contains(value))


def for_arguments(r: Reading, head: t.Node, state: Callable[[Term], Term]) -> Term:
    """What is said of each value of a function."""
    domains = r.declared(functions.declare_function(r, head)).arguments or (Domain(),)
    bindings: list[Binding] = []
    for domain in domains:
        with r.within(*bindings):
            bindings.append(r.fresh(head, "uvw", domain.shape))
    with r.within(*bindings):
        points = (t.Symbol(bound.name, **span_of(head)) for bound in bindings)
        formula = state(r.term(functions.called(head, *points)))
    for bound, domain in reversed(list(zip(bindings, domains, strict=True))):
        formula = bind("forall", bound.term, domain.contains(bound.term), formula)
    return formula


def definition(r: Reading, left: t.Node, right: t.Node, defining: bool) -> Term | None:
    """`f(x) = x^2` defines f, if x has no meaning of its own or nothing else says what f is."""
    match left:
        case t.Run((head, t.Bracket("()", items, ()))) if items and (name := names.spelt(r, head)):
            pass
        case _:
            return None
    parameters = [names.plain_name(r, item) for item in items]
    if None in parameters or len(set(parameters)) < len(items) or name.primes or name.power:
        return None
    found = functions.function_slot(r, name)
    inside = [part for part in t.walk(right) if isinstance(part, t.Symbol | t.Script)]
    mentioned = {spelt.head for part in inside if (spelt := names.spelt(r, part))}
    mentioned |= {names.plain_name(r, part) or "" for part in inside}
    if name.head in mentioned or not (defining or mentioned >= set(parameters)):
        return None
    if all(r.binding(str(parameter)) for parameter in parameters):
        if found is None and r.may_name_function(name):
            functions.declare_function(r, head)
        return None
    if not defining:
        listed_alone = (
            found is not None and not r.declared(found[0]).stated and found[0].name in r.found.listed
        )
        if (
            listed_alone
            or any(r.binding(str(p)) for p in parameters)
            or (found is None and not r.may_name_function(name))
        ):
            return None
        if any(
            r.term(item).is_random
            for item in items
            if names.plain_name(r, item) in r.env.random | r.env.names.keys()
        ):
            return None
        if found and found[0].name in r.found.described and r.found.free_elsewhere(r.text, parameters):
            if unbracketed(right) in items:
                return None
            advice = "write `:=`, or add `for all`; for one point, swap the sides"
            r.fail(Ambiguous, spanning(left, right), "%s may hold everywhere or at one point", advice)
    slot = functions.declare_function(r, head)
    domains = r.declared(slot).arguments or ()
    bindings = [
        r.bind(item, str(parameter), domains[at].shape, stated=True)
        if len(domains) == len(items)
        else r.bind(item, str(parameter))
        for at, (item, parameter) in enumerate(zip(items, parameters, strict=True))
    ]
    with r.within(*bindings):
        sides = r.term(left), r.term(right)
        chance.follow(r, *sides)
        formula = r.build(left, "eq", *shapes.alike(r, (left, right), sides))
    for position, bound in reversed(list(enumerate(bindings))):
        where = domains[position].contains(bound.term) if len(domains) == len(items) else TRUE
        formula = bind("forall", bound.term, where, formula)
    return formula


def pointwise(r: Reading, left: t.Node, right: t.Node) -> Term | None:
    """`h = f + g` between functions."""
    name, applied = names.spelt(r, left), (run.factors[0] for run in t.walk(right) if isinstance(run, t.Run))
    bare = [
        part for part in t.walk(right) if (own := names.spelt(r, part)) and functions.function_slot(r, own)
    ]
    if name is None or name.head not in r.found.applied or not bare or set(bare) & set(applied):
        return None
    f = functions.as_function(r, right)
    bound, where, body = f.args
    r.declare(functions.declare_function(r, left), arguments=(Domain(f.sort.shape),))
    with r.naming(bound if f.sort.shape is None else apply("array", bound, *f.sort.shape)) as point:
        value = r.term(functions.called(left, point))
    return apply("forall", bound, where, r.build(left, "eq", *shapes.alike(r, (left, right), (value, body))))
