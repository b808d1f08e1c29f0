"""Sets. Each operator is defined by its members.

A variable or the value of an unknown function can stand where a set is needed: it is an unknown set. No
variable stands for a set that is built here, so no set can be asked whether it is a member of itself.
"""

from derivations.terms.arrays import array, minus, norm, plus, scale
from derivations.terms.binders import bind, body_at, bound_shape, range_at
from derivations.terms.build import FALSE, ONE, TRUE, ZERO, all_of, any_of, apply, eq, fresh, implies, negate
from derivations.terms.operators.linear import column
from derivations.terms.sorts import FORMULA, SET
from derivations.terms.tree import Operator, Term, define


def member(x: Term, collection: Term) -> Term:
    return apply("member", x, collection)


def _belongs(x: Term, collection: Term) -> Term | None:
    if collection.operator.binds:
        other = fresh(collection.args[0].name, x, collection)
        where, body = range_at(collection, other), body_at(collection, other)
    match collection:
        case Term("empty"):
            return FALSE
        case Term("set", elements):
            return any_of(eq(x, element) for element in elements)
        case Term("space", shape) if x.op != "var":  # a bound variable has its shape from this formula
            return TRUE if x.is_array and x.shape == shape else eq(x, array(x, *shape))
        case Term("union", parts):
            return any_of(member(x, part) for part in parts)
        case Term("intersection", parts):
            return all_of(member(x, part) for part in parts)
        case Term("difference", (a, b)):
            return all_of((member(x, a), negate(member(x, b))))
        case Term("setof", (bound, stated, image)):
            sizes = bound_shape(bound, stated)
            is_itself = image is bound or (sizes is not None and image is array(bound, *sizes))
            return range_at(collection, x) if is_itself else apply("exists", other, where, eq(x, body))
        case Term("unions" | "intersections" as op):
            return apply("exists" if op == "unions" else "forall", other, where, member(x, body))
        case Term("argmin" | "argmax" as op):
            best = apply("le" if op == "argmin" else "ge", body_at(collection, x), body)
            return all_of((range_at(collection, x), apply("forall", other, where, best)))
    return None


def _of_its_shape(term: Term, x: Term, collection: Term) -> list[Term]:
    if collection.op == "space" and x.op == "var":
        same = eq(x, array(x, *collection.args))
        return [implies(term, same), implies(same, term)]
    return [term] if collection.op == "space" and x.is_array and x.shape == collection.args else []


def _subset(a: Term, b: Term) -> Term:
    x = fresh("x", a, b)
    return apply("forall", x, member(x, a), member(x, b))


def inhabited(collection: Term) -> Term:
    x = fresh("x", collection)
    return apply("exists", x, member(x, collection), TRUE)


def finitely_many(bound: Term, where: Term) -> Term:
    """Only finitely many values are in the range."""
    return apply("finite_set", apply("setof", bound, where, bound))


def _finite(collection: Term) -> Term | None:
    x = fresh("x", collection)
    is_range = collection.op == "setof" and collection.args[0] is collection.args[2]
    return None if is_range else finitely_many(x, member(x, collection))


def _convex(collection: Term, n: Term) -> Term:
    x, y = (array(fresh(stem, collection, n), n) for stem in "xy")
    t = fresh("t", collection, n)
    between = member(plus(scale(t, x), scale(1 - t, y)), collection)
    chord = apply("forall", t, all_of((ZERO <= t, t <= ONE)), between)  # noqa: SIM300
    return bind("forall", x, member(x, collection), bind("forall", y, member(y, collection), chord))


def _closed(collection: Term, n: Term) -> Term:
    x, y = (array(fresh(stem, collection, n), n) for stem in "xy")
    r = fresh("r", collection, n)
    approached = apply("forall", r, r > 0, bind("exists", y, member(y, collection), norm(minus(x, y)) < r))
    return bind("forall", x, approached, member(x, collection))


def _nearest(x: Term, collection: Term) -> Term:
    y = array(fresh("y", x, collection), *x.shape)
    return array(apply("choice", bind("argmin", y, member(y, collection), norm(minus(y, x)))), *x.shape)


def _has_projection(x: Term, collection: Term) -> list[Term]:
    y = array(fresh("y", x, collection), *x.shape)
    shape = (apply(op, collection, x.shape[0]) for op in ("closed_set", "convex_set"))
    return [bind("exists", y, member(y, collection), TRUE), *shape]


define(
    Operator("member", "os", FORMULA, definition=_belongs, facts=_of_its_shape),
    Operator("empty", "", SET),
    Operator("set", "+o", SET),
    # All arrays with these numbers of rows and of columns.
    Operator("space", "cc", SET),
    # The values of the body over the range.
    Operator("setof", "vfo", SET),
    *(Operator(name, "+s", SET) for name in ("union", "intersection")),
    Operator("difference", "ss", SET),
    *(Operator(name, "vfs", SET) for name in ("unions", "intersections")),
    *(Operator(name, "vfn", SET) for name in ("argmin", "argmax")),
    Operator("subset", "ss", FORMULA, definition=_subset),
    Operator("same_set", "ss", FORMULA, definition=lambda a, b: all_of((_subset(a, b), _subset(b, a)))),
    Operator("finite_set", "s", FORMULA, definition=_finite),
    Operator(
        "card",
        "s",
        domain=lambda a: [apply("finite_set", a)],
        definition=lambda a: apply("sum", x := fresh("x", a), member(x, a), ONE),
        facts=lambda term, _: [term >= 0, apply("integer", term)],
    ),
    # One of the members, which depends on the set alone. An evaluator needs there to be just one.
    Operator("choice", "s", domain=lambda a: [inhabited(a)]),
    # Said of the vectors of that length in the set.
    Operator("convex_set", "sc", FORMULA, definition=_convex),
    Operator("closed_set", "sc", FORMULA, definition=_closed),
    Operator("projection", "as", lambda x, _: column(x), domain=_has_projection, definition=_nearest),
)
