"""Properties of functions and sequences, and the points that are special to them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derivations.syntax.elaboration import (
    binders,
    chance,
    declarations,
    ellipses,
    functions,
    names,
    relations,
    shapes,
)
from derivations.syntax.elaboration.environment import Domain
from derivations.syntax.elaboration.meanings import sets
from derivations.syntax.elaboration.meanings.said import OF_EACH, Said, of_all, of_each
from derivations.syntax.elaboration.norms import is_set
from derivations.syntax.elaboration.reading import Evidence, Reading
from derivations.syntax.elaboration.spelling import span_of
from derivations.syntax.errors import Ambiguous, Undeclared, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, conjuncts, eq, fresh, ne
from derivations.terms.arrays import inner, minus, norm, plus, scale
from derivations.terms.binders import bind, body_at, function, like_bound, restriction_at
from derivations.terms.operators.analysis import slope, whole

_ORDERS = {
    "nondecreasing": "le",
    "increasing": "le",
    "strictly increasing": "lt",
    "nonincreasing": "ge",
    "decreasing": "ge",
    "strictly decreasing": "gt",
}


def _function(s: Said, node: t.Node | None = None) -> Term:
    r, node, variable = s.r, node or s.subject, s.given("variable")
    match node:
        case t.Run((head, t.Bracket("()", (point,), ()))) if variable is None and names.spelt(r, head):
            if names.plain_name(r, point) and not r.binding(
                str(names.plain_name(r, point))
            ):  # "f(x) is convex"
                node = head
    f = functions.as_function(r, node, s.given("on"), variable)
    for part in f.walk():
        if part.op == "call":
            r.note(r.found.described, part.name)
    return f


def _negated(f: Term) -> Term:
    return f.rebuild(*f.args[:2], -f.args[2])


def _for_points(f: Term, stems: str, state: Callable[..., Term], *others: Term) -> Term:
    points = [like_bound(f, stem, *others) for stem in stems]
    formula = state(*points)
    for point in reversed(points):
        formula = bind("forall", point, restriction_at(f, point), formula)
    return formula


@of_each("function")
def _is_function(s: Said) -> Term:
    source, target = s.given("from"), s.given("to")
    if source is not None:
        reals = t.Symbol("R", "bb", **span_of(s.property))
        return declarations.signature(s.r, s.subject, source, target or reals, s.asserted)
    if target is not None:
        s.needs("from", "a function from $A$ to $B$")
    if names.spelt(s.r, s.subject):
        functions.declare_function(s.r, s.subject)
    return TRUE


@of_each("convex", "concave")
def _convex(s: Said) -> Term:
    if s.property.name == "convex" and (
        is_set(s.r, s.subject) or s.beside("set", "subset", "closed", "non-empty")
    ):
        return sets.convex(s)
    if not (s.is_function() or s.beside("function")):
        if not s.r.takes(Evidence.GUESSED):
            s.fail(Undeclared, "nothing says whether %s is said of a set or of a function")
        if s.property.name == "convex" and names.plain_name(s.r, s.subject) in s.r.env.plain:
            return sets.convex(s)
    f = _function(s)
    return s.build("convex", f if s.property.name == "convex" else _negated(f))


@of_each("strictly convex", "strictly concave")
def _strictly_convex(s: Said) -> Term:
    f = _function(s) if s.property.name == "strictly convex" else _negated(_function(s))
    weight = fresh("t", f)

    def chord(u: Term, v: Term) -> Term:
        below = body_at(f, plus(scale(weight, u), scale(1 - weight, v)))
        strict = below < weight * body_at(f, u) + (1 - weight) * body_at(f, v)
        return apply("forall", weight, all_of((ZERO < weight, weight < ONE, ne(u, v))), strict)  # noqa: SIM300

    return all_of((s.build("convex", f), _for_points(f, "uv", chord)))


def _with_constant(s: Said, op: str, f: Term, *, positive: bool = False) -> Term:
    if (given := s.given("constant")) is not None:
        constant = s.r.number(given)
        s.r.env.compared.update(v.name for v in constant.free if not s.r.bound)
        return s.build(op, f, constant)
    constant = s.r.fresh(s.property, "LMK").variable
    return apply("exists", constant, constant > 0 if positive else TRUE, s.build(op, f, constant))


@of_each("strongly convex", "strongly concave")
def _strongly_convex(s: Said) -> Term:
    f = _function(s)
    return _with_constant(
        s, "strongly_convex", f if "convex" in s.property.name else _negated(f), positive=True
    )


@of_each("smooth")
def _smooth(s: Said) -> Term:
    if s.given("constant") is None:
        s.fail(
            Ambiguous, "%s may mean a Lipschitz gradient or derivatives of every order", "write `$L$-smooth`"
        )
    return _with_constant(s, "smooth", _function(s))


@of_each("lipschitz", "non-expansive")
def _lipschitz(s: Said) -> Term:
    if s.property.name == "non-expansive":
        return s.build("lipschitz", _function(s), 1)
    if (
        isinstance(s.subject, t.Gradient)
        and s.subject.order == 1
        and s.subject.variable is None
        and not s.subject.partial
    ):
        return _with_constant(s, "smooth", _function(s, s.subject.body))
    return _with_constant(s, "lipschitz", _function(s))


@of_each("gradients")
def _gradients(s: Said) -> Term:
    """What is said of the gradient, as in "has a Lipschitz gradient"."""
    said = s.needs("are", "has a Lipschitz gradient")
    assert isinstance(said, t.Description)
    gradient = t.Gradient(s.subject, **span_of(s.subject))
    return all_of(
        (
            s.build("differentiable", _function(s)),
            s.r.formula(replace(said, subjects=(gradient,)), s.asserted),
        )
    )


@of_each("continuous")
def _continuous(s: Said) -> Term:
    if s.beside("random variable") or s.declared().random:
        s.fail(Unsupported, "%s is not supported of a random variable")
    return s.build("continuous", _function(s))


@of_each(
    "differentiable",
    "continuously differentiable",
    "twice differentiable",
    "twice continuously differentiable",
)
def _differentiable(s: Said) -> Term:
    f, name = _function(s), s.property.name
    if at := s.given("at"):
        point = functions.argument(s.r, at, f.sort.shape)
        return s.build("twice_differentiable_at" if "twice" in name else "differentiable_at", whole(f), point)
    x = like_bound(f, "u")
    parts, highest = [s.build("differentiable", f)], slope(whole(f), x)
    if "twice" in name and x.is_array:
        parts.append(bind("forall", x, restriction_at(f, x), apply("twice_differentiable_at", whole(f), x)))
        highest = apply("hessian", whole(f), x)
    elif "twice" in name:
        parts.append(apply("differentiable", function(x, highest, restriction_at(f, x))))
        highest = apply("derivative", function(x, highest), x)
    return all_of(
        (
            *parts,
            apply("continuous", function(x, highest, restriction_at(f, x)))
            if "continuously" in name
            else TRUE,
        )
    )


@of_each("linear", "affine")
def _affine(s: Said) -> Term:
    f = _function(s)
    x, weights, offset = like_bound(f, "u"), like_bound(f, "a"), fresh("b", f)
    value = inner(weights, x) + offset if s.property.name == "affine" else inner(weights, x)
    formula = bind("forall", x, restriction_at(f, x), s.build("eq", body_at(f, x), value))
    formula = apply("exists", offset, TRUE, formula) if s.property.name == "affine" else formula
    return bind("exists", weights, TRUE, formula)


@of_all(*_ORDERS)
def _monotone(s: Said) -> Term:
    r, order, subjects = s.r, _ORDERS[s.property.name], s.whole.subjects
    if s.property.name in ("increasing", "decreasing"):
        r.doubt(
            _is_strict,
            Ambiguous,
            s.property,
            "%s may or may not be strict",
            "write `strictly`, or `non-decreasing` or `non-increasing`",
        )
    members = ellipses.progression(r, subjects) if not s.is_function() else None
    if members is not None:
        return binders.consecutive(r, s.whole, members, lambda a, b: s.build(order, r.number(a), r.number(b)))

    def state(node: t.Node) -> Term:
        f = _function(s, node)
        if f.sort.shape is not None:
            s.fail(Unsupported, "%s is supported only of a function of a number")
        u, v = fresh("u", f), fresh("v", f)
        ordered = u < v if order[1] == "t" else u <= v
        later = apply(
            "forall",
            v,
            all_of((*conjuncts(restriction_at(f, v)), ordered)),
            s.build(order, body_at(f, u), body_at(f, v)),
        )
        return apply("forall", u, restriction_at(f, u), later)

    return relations.each(r, t.Listing(subjects), state, asserted=s.asserted)


def _is_strict(terms: Sequence[Term]) -> bool:
    """Whether the claim is of a kind that may hold only with strict monotonicity."""
    claim = terms[0]
    while claim.op == "forall":
        claim = claim.args[2]
    return claim.op != "le" and claim.op != "ge" and not all(part.op in ("le", "ge") for part in claim.args)


@of_each("integrable", "density")
def _integrable(s: Said) -> Term:
    if not (s.is_function() or s.beside("function") or s.property.name == "density"):
        return OF_EACH["finite mean"](s)
    f = _function(s)
    if f.sort.shape is not None:
        s.fail(Unsupported, "%s is supported only of a function of a number")
    integrable = s.build("integrable", *f.args)
    if s.property.name == "integrable":
        return integrable
    return all_of(
        (_for_points(f, "u", lambda u: body_at(f, u) >= 0), integrable, eq(apply("integral", *f.args), 1))
    )


def _point(s: Said, node: t.Node, f: Term) -> Term:
    if s.asserted and (f.sort.shape or s.r.takes(Evidence.GUESSED)):
        declarations.declare_sort(s.r, node, f.sort.shape)
    point = s.r.term(node)
    if point.is_array and f.sort.shape is None and f.args[2].op == "call":
        functions.value(s.r, s.needs("of", "of $f$"), (node,))
    return shapes.fit(s.r, node, point, f.sort.shape)


@of_each("minimiser", "maximiser")
def _optimal(s: Said) -> Term:
    of, on = s.needs("of", f"a {s.property.name} of $f$"), s.given("on")
    if isinstance(on, t.Symbol) and on in t.walk(of):
        s = s._replace(property=replace(s.property, roles=("of", "variable"), complements=(of, on)))
    f = _function(s, of)
    x = _point(s, s.subject, f)
    chance.follow(s.r, x, f)
    best = s.build("argmin" if s.property.name == "minimiser" else "argmax", *f.args)
    if not s.beside("unique"):
        return s.build("member", x, best)
    other = like_bound(f, "v", x)
    return all_of(
        (s.build("member", x, best), bind("forall", other, apply("member", other, best), eq(other, x)))
    )


@of_each("unique")
def _unique(s: Said) -> Term:
    if not s.beside("minimiser", "maximiser", "projection"):
        s.fail(Unsupported, "%s is supported only of a minimiser or a maximiser")
    return TRUE


@of_each("stationary", "fixed point")
def _stationary(s: Said) -> Term:
    f = _function(s, s.needs("of", f"a {s.property.name} of $f$"))
    x = _point(s, s.subject, f)
    if s.property.name == "fixed point":
        return s.build("eq", body_at(f, x), x)
    return eq(slope(whole(f), x), apply("zeros", *x.shape) if x.is_array else ZERO)


@of_each("subgradient", "gradient")
def _subgradient(s: Said) -> Term:
    example = f"a {s.property.name} of $f$ at $x$"
    f = _function(s, s.needs("of", example))
    x, g = _point(s, s.needs("at", example), f), _point(s, s.subject, f)
    chance.follow(s.r, g, f, x)
    return s.build("subgradient", f, x, g) if s.property.name == "subgradient" else eq(g, slope(whole(f), x))


@of_each("local minimiser")
def _locally_optimal(s: Said) -> Term:
    f = _function(s, s.needs("of", "a local minimiser of $f$"))
    x = _point(s, s.subject, f)
    other, radius = like_bound(f, "v", x), fresh("r", f, x)
    near = all_of((*conjuncts(restriction_at(f, other)), norm(minus(other, x)) < radius))
    least = apply(
        "exists", radius, radius > 0, bind("forall", other, near, body_at(f, x) <= body_at(f, other))
    )
    return all_of((restriction_at(f, x), least))


@of_each("contraction")
def _contraction(s: Said) -> Term:
    factor = s.r.number(s.needs("constant", r"a $\gamma$-contraction"))
    return all_of((_with_constant(s, "lipschitz", _function(s)), factor < 1))


def in_one_argument(r: Reading, node: t.Description, asserted: bool) -> Term | None:
    """What is said of a function of two "in its first argument" holds for each value of the second."""
    words = [said.name for said in node.properties]
    marks = [name for name in words if name in ("first argument", "second argument")]
    if not marks:
        return None
    head, fixed = node.subjects[0], int(marks[0] == "first argument")
    domains = r.declared(functions.declare_function(r, head)).arguments or (Domain(), Domain())
    if len(node.subjects) > 1 or len(domains) != 2 or words[-1] != marks[0] or len(marks) > 1:
        r.fail(Unsupported, node, "%s is not supported", r"write `$f(\cdot, y)$ is convex for all $y$`")
    with r.within(other := r.fresh(node, "zyv", domains[fixed].shape)):
        items = (functions.SLOT, t.Symbol(other.name))[:: 1 if fixed else -1]
        said = tuple(p for p in node.properties[:-1] if p.name != "function")
        formula = r.formula(
            replace(node, subjects=(functions.called(head, *items),), properties=said), asserted
        )
    return bind("forall", other.term, domains[fixed].contains(other.term), formula)
