"""Properties of vectors and matrices."""

from collections.abc import Callable
from dataclasses import replace

from derivations.syntax.elaboration import (
    chance,
    declarations,
    ellipses,
    functions,
    names,
    relations,
    sets,
    shapes,
)
from derivations.syntax.elaboration.environment import Role
from derivations.syntax.elaboration.meanings.said import OF_ALL, Said, of_all, of_each
from derivations.syntax.elaboration.meanings.values import total
from derivations.syntax.elaboration.reading import Slot
from derivations.syntax.elaboration.spelling import listed, span_of
from derivations.syntax.errors import Ambiguous, Mismatch, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, conjuncts, eq, index_range, ne, over
from derivations.terms.arrays import at, matmul, minus, norm, scale, transpose
from derivations.terms.binders import bind, index_limits
from derivations.terms.operators.linear import over_entries
from derivations.terms.sorts import Shape


def _size(s: Said) -> Shape | None:
    """The shape that any word of the phrase gives."""
    own = next((p for p in s.whole.properties if "size" in p.roles), None)
    if own is None:
        return None
    rows, columns = sets.sizes(s.r, own.complements[own.roles.index("size")])
    return (
        (rows, rows)
        if columns is ONE and s.beside("matrix", "identity") and s.beside("square", "identity")
        else (rows, columns)
    )


def sized(s: Said, *, square: bool = False) -> Term:
    if (shape := _size(s)) is None:
        return s.array(square=square)
    if s.asserted:
        declarations.declare_sort(s.r, s.subject, shape)
    return functions.argument(s.r, s.subject, shape)


def _square(s: Said) -> Term:
    a = sized(s, square=True)
    if a.shape[0] is not a.shape[1]:
        s.r.fail(Mismatch, s.subject, f"%s is {shapes.described(s.r, a)}, but a square matrix is needed")
    return a


def _identity(a: Term, side: int = 0) -> Term:
    return apply("identity", a.shape[side])


@of_each("vector", "dimensional")
def _vector(s: Said) -> Term:
    if not s.beside("ones") and (x := sized(s)).shape[1] is not ONE:
        s.r.fail(Mismatch, s.subject, f"%s is {shapes.described(s.r, x)}, but a vector is needed")
    return TRUE


@of_each("matrix", "square")
def _matrix(s: Said) -> Term:
    if s.beside("identity"):
        return TRUE
    if s.property.name == "square":
        _square(s)
    elif _size(s) or s.value().is_array:
        sized(s)
    else:
        shapes.as_array(s.r, s.subject, s.value(), matrix=True)
    return TRUE


@of_each("identity", "ones")
def _constant(s: Said) -> Term:
    role, shape = Role.IDENTITY if s.property.name == "identity" else Role.ONES, _size(s)
    name = names.spelt(s.r, s.subject)
    if name is None or name.whole is None or not s.asserted or s.r.bound:
        s.fail(Unsupported, "%s can only be said of a name, in a hypothesis")
    if where := s.beside("in"):
        shape = sets.class_of(s.r, where.needs("of", "in $S$")).shape
    if shape is None and name.indices:
        shape = s.r.number(name.indices[0]), ONE
    if role is Role.IDENTITY and shape and shape[1] not in (ONE, shape[0]):
        s.fail(Mismatch, "%s is not square")
    slot = Slot(name.whole)
    s.r.declare(slot, role=role, shape=shape or s.r.declared(slot).shape, stated=True)
    s.r.env.arrays = True
    return TRUE


@of_each("unit", "unit ball")
def _unit(s: Said) -> Term:
    inside = relations.membership(s.r, s.subject, space, s.asserted) if (space := s.given("space")) else TRUE
    return all_of((inside, s.build("le" if s.property.name == "unit ball" else "eq", norm(_vector_of(s)), 1)))


def _vector_of(s: Said) -> Term:
    x = s.array()
    if ONE not in x.shape:
        s.fail(Ambiguous, "%s does not say in which norm of a matrix")
    return x


def compared(s: Said, quantity: Term, other: Term | None = None) -> Term:
    """That a quantity is, or is at most, what the phrase gives."""
    relation, node = s.given("relation"), s.needs("of", f"{s.property.name} $c$")
    value = shapes.fit(s.r, node, s.r.term(node), shapes.shape_of(quantity)) if other is None else other
    return s.build(relation.kind if isinstance(relation, t.Relation) else "eq", quantity, value)


@of_each("norm")
def _norm(s: Said) -> Term:
    return compared(s, norm(_vector_of(s)))


@of_all("probability vector")
def _probabilities(s: Said) -> Term:
    r, subjects = s.r, s.whole.subjects
    if ellipses.DOTS in subjects and not s.r.declared(Slot(names.spelt(r, subjects[0]).head, True)).shape:  # type: ignore[union-attr]
        signs = relations.each(r, t.Listing(subjects), lambda p: r.number(p) >= 0, asserted=s.asserted)
        return all_of((signs, eq(total(s, subjects)[0], 1)))

    def state(node: t.Node) -> Term:
        if space := s.given("space"):
            declarations.declare_sort(r, node, sets.class_of(r, space).shape)
        if on := s.given("on"):
            x = r.fresh(on, "xuv").variable
            where = sets.class_of(r, on).contains(x)
            ends = index_limits(x, where)
            if ends is None or ends[0] is not ONE or s._replace(subject=node).is_function():
                return _mass_function(s, node, on)
            declarations.declare_sort(r, node, (ends[1], ONE))
        return sets.simplex(r, node, _vector_of(s._replace(subject=node)))

    return relations.each(r, t.Listing(subjects), state, asserted=s.asserted)


def _mass_function(s: Said, node: t.Node, on: t.Node) -> Term:
    p = functions.as_function(s.r, node, on)
    x, where, mass = p.args
    return all_of((apply("forall", x, where, mass >= 0), eq(apply("sum", x, where, mass), 1)))


_OF_SQUARE: dict[str, Callable[[Term], Term]] = {
    "symmetric": lambda a: eq(transpose(a), a),
    "skew-symmetric": lambda a: eq(transpose(a), scale(-1, a)),
    "psd": lambda a: apply("psd", a),
    "pd": lambda a: apply("pd", a),
    "nsd": lambda a: apply("psd", scale(-1, a)),
    "nd": lambda a: apply("pd", scale(-1, a)),
    "invertible": lambda a: apply("invertible", a),
    "singular": lambda a: apply("not", apply("invertible", a)),
    "idempotent": lambda a: eq(matmul(a, a), a),
}


@of_each(*_OF_SQUARE)
def _of_square(s: Said) -> Term:
    if s.property.name == "symmetric" and (s.is_function() or s.declared().role is Role.SET):
        s.fail(Unsupported, "%s is supported only of a matrix or a random variable")
    x = s.value() if s.property.name == "symmetric" and not s.beside("matrix") else ZERO
    if x.is_random and (x.is_number or x.shape[1] is ONE):
        return s.build("same_law", x, scale(-1, x) if x.is_array else -x)
    return _OF_SQUARE[s.property.name](_square(s))


@of_each("diagonal", "upper triangular", "lower triangular")
def _zero_entries(s: Said) -> Term:
    a = _square(s)
    with s.r.within(row := s.r.fresh(s.whole, "ijk")):
        i, j = row.variable, s.r.fresh(s.whole, "jkl").variable
    apart = {"diagonal": ne(j, i), "upper triangular": j < i, "lower triangular": j > i}[s.property.name]
    where = all_of((*index_range(j, 1, a.shape[0]).args, apart))
    return over("forall", i, 1, a.shape[0], apply("forall", j, where, eq(at(a, i, j), 0)))


@of_each("stochastic", "doubly stochastic")
def _stochastic(s: Said) -> Term:
    a = _square(s)
    ones = apply("ones", a.shape[0], ONE)
    sums = [
        eq(matmul(b, ones), ones) for b in ((a,) if s.property.name == "stochastic" else (a, transpose(a)))
    ]
    return all_of((over_entries("forall", a, lambda i, j: at(a, i, j) >= 0), *sums))


@of_each("full column rank", "full row rank", "full rank")
def _full_rank(s: Said) -> Term:
    a = shapes.as_array(s.r, s.subject, s.value(), matrix=True)
    if s.property.name == "full rank":
        if a.shape[0] is not a.shape[1]:
            s.fail(Ambiguous, "%s may be said of the rows or of the columns", "write `full column rank`")
        return apply("invertible", a)
    return apply(
        "invertible", matmul(transpose(a), a) if "column" in s.property.name else matmul(a, transpose(a))
    )


@of_all("orthogonal", "orthonormal")
def _orthogonal(s: Said) -> Term:
    r, subjects = s.r, t.Listing(s.whole.subjects)

    def right_angle(a: t.Node, b: t.Node) -> Term:
        return eq(r.term(t.Inner(a, b, **span_of(s.whole))), 0)

    def each(state: Callable[[Said], Term]) -> Term:
        return relations.each(r, subjects, lambda one: state(s._replace(subject=one)), asserted=s.asserted)

    if other := s.given("of"):
        return each(
            lambda one: relations.each(r, other, lambda b: right_angle(one.subject, b), asserted=False)
        )
    if sized(s, square=len(s.whole.subjects) == 1).shape[1] is not ONE:
        return each(
            lambda one: all_of(
                (
                    eq(matmul(transpose(a := _square(one)), a), _identity(a)),
                    eq(matmul(a, transpose(a)), _identity(a)),
                )
            )
        )
    lengths = each(_unit) if s.property.name == "orthonormal" else TRUE
    return all_of((lengths, relations.pairs(r, s.whole, s.whole.subjects, right_angle)))


@of_each("projection", "orthogonal projection")
def _projection(s: Said) -> Term:
    if s.given("of") is None and s.given("onto") is None:
        if s.property.name == "projection" and not s.beside("symmetric"):
            s.fail(
                Ambiguous,
                "%s may or may not be symmetric",
                "write `an orthogonal projection`, or `idempotent`",
            )
        a = _square(s)
        return all_of((eq(transpose(a), a), eq(matmul(a, a), a)))
    of, onto = (s.needs(role, "the projection of $x$ onto $C$") for role in ("of", "onto"))
    collection = s.r.collection(onto)
    shape = sets.member_shape(s.r, collection)[0]
    point = functions.argument(s.r, of, shape) if shape else shapes.as_array(s.r, of, s.r.term(of))
    return _is(s, s.build("projection", point, collection))


def _is(s: Said, value: Term) -> Term:
    if s.asserted:
        declarations.declare_sort(s.r, s.subject, shapes.shape_of(value))
    name = functions.argument(s.r, s.subject, shapes.shape_of(value))
    chance.follow(s.r, name, value)
    return eq(name, value)


@of_each("inverse", "transpose", "largest eigenvalue", "smallest eigenvalue")
def _of_matrix(s: Said) -> Term:
    name = s.property.name
    of = s.needs("of", f"the {name} of $A$")
    op = {"largest eigenvalue": "eigmax", "smallest eigenvalue": "eigmin"}.get(name, name)
    return _is(
        s,
        s.build(
            op, shapes.as_array(s.r, of, s.r.term(of), square=op != "transpose", matrix=op == "transpose")
        ),
    )


@of_each("eigenvalue", "eigenvector")
def _eigen(s: Said) -> Term:
    r, name = s.r, s.property.name
    a = _square(s._replace(subject=s.needs("of", f"an {name} of $A$")))
    shape, other = (a.shape[0], ONE), s.given("with")
    vector, value = (s.subject, other) if name == "eigenvector" else (other, s.subject)
    if vector is not None and s.asserted:
        declarations.declare_sort(r, vector, shape)
    v = r.fresh(s.whole, "vuw", shape).term if vector is None else functions.argument(r, vector, shape)
    number = r.fresh(s.whole, "cts").term if value is None else r.number(value)
    formula = all_of((norm(v) > 0, eq(matmul(a, v), scale(number, v))))
    return formula if other else bind("exists", v if vector is None else number, TRUE, formula)


@of_all("commute")
def _commute(s: Said) -> Term:
    def state(left: t.Node, right: t.Node) -> Term:
        a, b = (_square(s._replace(subject=node)) for node in (left, right))
        return eq(matmul(a, b), matmul(b, a))

    return relations.pairs(s.r, s.whole, s.whole.subjects, state)


@of_all("neighbours")
def _neighbours(s: Said) -> Term:
    r = s.r
    if len(s.whole.subjects) != 2:
        s.fail(Mismatch, "%s is said of two vectors")
    x, y = shapes.alike(
        r, s.whole.subjects, [_vector_of(s._replace(subject=node)) for node in s.whole.subjects]
    )
    place = s.given("at")
    with r.within(changed := r.fresh(s.whole, "ikl")):
        i, j = (
            changed.variable if place is None else names.index(r, place, (ONE, x.shape[0])),
            r.fresh(s.whole, "jkl").variable,
        )
    same = apply("forall", j, all_of((*index_range(j, 1, x.shape[0]).args, ne(j, i))), eq(at(x, j), at(y, j)))
    return same if place else over("exists", i, 1, x.shape[0], same)


def _inner(s: Said) -> t.Description:
    found = s.needs("are", "with positive entries")
    assert isinstance(found, t.Description)
    return found


@of_each("entries", "diagonal entries")
def _entries(s: Said) -> Term:
    """The properties of the entries, as of a list."""
    r, a, inner = s.r, s.array(), _inner(s)
    place = span_of(s.subject)
    if ONE in a.shape:
        with r.naming(a.shape[0] if a.shape[1] is ONE else a.shape[1]) as last:
            first = t.Number(ONE.value, **place)
            ends = [
                t.Script(t.Bracket("()", (s.subject,), **place), (end,), **place) for end in (first, last)
            ]
            return r.formula(replace(inner, subjects=(ends[0], ellipses.DOTS, ends[1])), s.asserted)
    if any(p.name in OF_ALL for p in inner.properties):
        return _independent_entries(s, inner)
    with r.within(i := r.fresh(s.whole, "ijk")), r.within(j := r.fresh(s.whole, "jkl")):
        diagonal = s.property.name == "diagonal entries"
        indices = (t.Symbol(i.name), t.Symbol(i.name if diagonal else j.name))
        formula = r.formula(
            replace(inner, subjects=(t.Script(t.Bracket("()", (s.subject,), **place), indices, **place),)),
            s.asserted,
        )
    return over(
        "forall",
        i.variable,
        1,
        a.shape[0],
        formula if diagonal else over("forall", j.variable, 1, a.shape[1], formula),
    )


def _independent_entries(s: Said, inner: t.Description) -> Term:
    """The rows of a matrix are independent, and so are the entries of each. A law must be named."""
    r, joint = s.r, [p.name for p in inner.properties if p.name in OF_ALL]
    rest = tuple(p for p in inner.properties if p.name not in OF_ALL)
    named = any(
        p.name in ("gaussian", "standard gaussian", "rademacher", "uniform") or "law" in p.roles for p in rest
    )
    if s.property.name != "entries" or not (joint == ["independent"] or (joint == ["iid"] and named)):
        s.fail(Unsupported, "%s is not supported of the entries of a matrix")
    if s.asserted:
        chance.make_random(r, s.subject)
    a, own = s.array(), replace(s.property, complements=(replace(inner, properties=rest),))
    with r.within(row := r.fresh(s.whole, "ijk")):
        i, j = row.variable, r.fresh(s.whole, "jkl").variable
    rows = over("lambda", i, 1, a.shape[0], over("stack", j, 1, a.shape[1], at(a, i, j)))
    within = over(
        "forall", i, 1, a.shape[0], apply("independent_family", over("lambda", j, 1, a.shape[1], at(a, i, j)))
    )
    return all_of(
        (apply("independent_family", rows), within, _entries(s._replace(property=own)) if rest else TRUE)
    )


@of_each("listed rows", "listed columns")
def _listed(s: Said) -> Term:
    """The matrix whose rows, or whose columns, are the vectors of a list."""
    r, a, of = s.r, shapes.as_array(s.r, s.subject, s.value(), matrix=True), s.needs("of", "")
    members = ellipses.progression(r, listed(of))
    if members is None:
        s.fail(Unsupported, "%s needs a list with dots")
    by_rows = a if s.property.name == "listed rows" else transpose(a)
    ellipses.declare_limits(r, of, members)

    def row(node: t.Node) -> Term:
        declarations.declare_sort(r, node, (by_rows.shape[1], ONE))
        return functions.argument(r, node, (by_rows.shape[1], ONE))

    stacked = ellipses.over(r, of, "stack", members, row)
    return s.build("eq", a, stacked if by_rows is a else transpose(stacked))


@of_each("basis", "first basis")
def _basis(s: Said) -> Term:
    """That is what e_i is taken for, among arrays."""
    name, at_ = names.spelt(s.r, s.subject), s.given("at") or t.Number(ONE.value)
    if name is None or name.head != "e" or len(name.indices) != 1:
        s.fail(Unsupported, "%s is supported only under the name `e_i`")
    if (s.given("at") or s.property.name == "first basis") and name.indices[0] != at_:
        s.fail(Mismatch, "%s has another index than its name")
    if not s.r.env.arrays:
        s.r.env.arrays = True
        s.r.changed()
    return TRUE


@of_each("columns", "rows")
def _columns(s: Said) -> Term:
    a = shapes.as_array(s.r, s.subject, s.value(), matrix=True)
    gram = matmul(transpose(a), a) if s.property.name == "columns" else matmul(a, transpose(a))
    names_ = [p.name for p in _inner(s).properties]
    if names_ not in (["orthonormal"], ["linearly independent"]):
        s.fail(
            Unsupported, "%s is not supported", "rows and columns can be orthonormal, or linearly independent"
        )
    return eq(gram, _identity(gram)) if names_ == ["orthonormal"] else apply("invertible", gram)


@of_each("linearly independent")
def _linearly_independent(s: Said) -> Term:
    s.fail(Unsupported, "%s is supported only of the rows or the columns of a matrix")


@of_each("eigenvalues")
def _eigenvalues(s: Said) -> Term:
    """Bounds on all the eigenvalues of a symmetric matrix, in the semidefinite order."""
    r, a = s.r, _square(s)
    symmetric = (eq(transpose(a), a), apply("psd", a), apply("pd", a))
    advice = "say that it is symmetric"
    r.doubt(
        lambda terms: not any(part in symmetric for term in terms for part in term.walk()),
        Unsupported,
        s.property,
        "%s is supported only of a symmetric matrix",
        advice,
    )
    with r.within(value := r.fresh(s.whole, "cts")):
        x = value.variable
        bounds = r.formula(replace(_inner(s), subjects=(t.Symbol(value.name),)))
    parts = []
    for part in conjuncts(bounds):
        if part.op not in ("le", "lt", "ge", "gt") or x not in part.args:
            s.fail(Unsupported, "%s is not supported", "give bounds on the eigenvalues")
        low, high = part.args if part.op[0] == "l" else part.args[::-1]
        gap = (
            minus(scale(high, _identity(a)), a)
            if low is x
            else a
            if low is ZERO
            else minus(a, scale(low, _identity(a)))
        )
        parts.append(apply("psd" if part.op[1] == "e" else "pd", gap))
    return all_of(parts)
