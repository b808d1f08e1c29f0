"""Properties of sets."""

from dataclasses import replace

from derivations.syntax.elaboration import chance, ellipses, relations, sets, shapes
from derivations.syntax.elaboration.environment import Role
from derivations.syntax.elaboration.meanings.linear import compared
from derivations.syntax.elaboration.meanings.said import OF_EACH, Said, of_all, of_each
from derivations.syntax.elaboration.norms import is_set
from derivations.syntax.elaboration.reading import Evidence
from derivations.syntax.elaboration.spelling import span_of
from derivations.syntax.errors import Undeclared, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, Term, all_of, any_of, apply
from derivations.terms.arrays import minus, norm
from derivations.terms.binders import bind
from derivations.terms.sequences import value_at


def _set(s: Said) -> Term:
    return s.r.collection(s.subject)


@of_each("set", "subset")
def _is_set(s: Said) -> Term:
    _set(s)
    of = s.given("of") if s.property.name == "set" else s.needs("of", "a subset of $S$")
    if of is not None and s.property.name == "set":
        s.fail(Unsupported, "%s is not supported", "write `a subset of $S$`")
    return TRUE if of is None else relations.link(s.r, s.subject, t.Relation("subseteq"), of, s.asserted)


@of_each("function class")
def _function_class(s: Said) -> Term:
    """A set whose members are applied to points."""
    r, collection, source, target = s.r, _set(s), s.given("from"), s.given("to")
    if source is None or target is None:
        return TRUE
    domain, values = sets.class_of(r, source), sets.class_of(r, target)
    if values.shape is not None:
        s.fail(Unsupported, "%s is supported only of functions with real values")
    with r.within(member := r.fresh(s.whole, "hgf")):
        h, x = member.variable, r.fresh(s.whole, "uvw", domain.shape).term
    if (inside := values.contains(value_at(h, x))) is TRUE:
        return TRUE
    return apply("forall", h, apply("member", h, collection), bind("forall", x, domain.contains(x), inside))


@of_each("finite")
def _finite(s: Said) -> Term:
    if s.beside("number", "constant", "sequence") or s.is_function():
        return TRUE
    if not (isinstance(s.subject, t.Symbol | t.Script | t.Binary | t.Bracket) or is_set(s.r, s.subject)):
        return chance.is_finite(s.r, s.whole, s.value())
    return s.build("finite_set", _set(s))


@of_each("non-empty", "empty")
def _inhabited(s: Said) -> Term:
    _set(s)
    formula = relations.inhabited(s.r, s.subject)
    return formula if s.property.name == "non-empty" else apply("not", formula)


@of_each("size")
def _size(s: Said) -> Term:
    return all_of((s.build("finite_set", _set(s)), compared(s, s.build("card", _set(s)))))


def length(s: Said) -> Term:
    """That of the vectors in the set."""
    collection = _set(s)
    shape, known = sets.member_shape(s.r, collection)
    if shape is not None and shape[1] is ONE:
        return shape[0]
    if known:
        s.fail(Unsupported, "%s is supported only of a set of vectors", "for numbers, write an interval")
    sets.give_members(s.r, collection, (shapes.usual_length(s.r), ONE), Evidence.GUESSED)
    s.r.fail(
        Undeclared, s.subject, "nothing says what the members of %s are", r"write `C \subseteq \mathbb{R}^d`"
    )


def convex(s: Said) -> Term:
    return s.build("convex_set", _set(s), length(s))


@of_each("closed", "compact")
def _closed(s: Said) -> Term:
    closed = s.build("closed_set", _set(s), length(s))
    bounded = s._replace(property=replace(s.property, name="bounded"))
    return closed if s.property.name == "closed" else all_of((closed, OF_EACH["bounded"](bounded)))


@of_each("diameter")
def _diameter(s: Said) -> Term:
    r, shape = s.r, (length(s), ONE)
    with r.within(first := r.fresh(s.whole, "xuv", shape)):
        x, y = first.term, r.fresh(s.whole, "yvw", shape).term
    near = norm(minus(x, y)) <= r.number(s.needs("of", "diameter at most $D$"))
    return bind(
        "forall", x, apply("member", x, _set(s)), bind("forall", y, apply("member", y, _set(s)), near)
    )


def _are_events(s: Said) -> bool:
    return bool(s.beside("event")) or s.declared().role is Role.EVENT


@of_all("disjoint")
def _disjoint(s: Said) -> Term:
    r = s.r
    if not (
        _are_events(s)
        or s.beside("set", "subset")
        or s.declared().role is Role.SET
        or r.takes(Evidence.GUESSED)
    ):
        s.fail(Undeclared, "nothing says whether %s is said of sets or of events")

    def apart(a: t.Node, b: t.Node) -> Term:
        if _are_events(s):
            return apply("not", all_of((r.formula(a), r.formula(b))))
        return s.build("same_set", s.build("intersection", r.collection(a), r.collection(b)), apply("empty"))

    if other := s.given("of"):
        return relations.each(r, t.Listing(s.whole.subjects), lambda a: apart(a, other), asserted=False)
    return relations.pairs(r, s.whole, s.whole.subjects, apart)


@of_all("partition")
def _partition(s: Said) -> Term:
    r, of = s.r, s.given("of")
    groups = ellipses.groups(r, s.whole.subjects)
    apart = s._replace(property=t.Property("disjoint", **span_of(s.property)))
    if of is None or of == t.Symbol("Omega"):
        relations.each(
            r, t.Listing(s.whole.subjects), lambda a: OF_EACH["event"](s._replace(subject=a)), asserted=False
        )
        parts = (
            ellipses.over(r, s.whole, "exists", g, r.formula)
            if isinstance(g, ellipses.Progression)
            else r.formula(g)
            for g in groups
        )
        return all_of((any_of(parts), _disjoint(apart)))
    pieces = [
        ellipses.over(r, s.whole, "unions", g, r.collection)
        if isinstance(g, ellipses.Progression)
        else r.collection(g)
        for g in groups
    ]
    covered = s.build(
        "same_set", pieces[0] if len(pieces) == 1 else s.build("union", *pieces), r.collection(of)
    )
    return all_of((covered, _disjoint(apart)))
