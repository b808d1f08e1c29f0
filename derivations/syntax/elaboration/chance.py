"""Expectations and probabilities, conditioning, and laws."""

from collections.abc import Sequence

from derivations.syntax.elaboration import binders, ellipses, names, sets, shapes
from derivations.syntax.elaboration.environment import Role
from derivations.syntax.elaboration.reading import Evidence, Reading, Slot
from derivations.syntax.elaboration.spelling import listed, unbracketed
from derivations.syntax.errors import Ambiguous, Mismatch, Undeclared, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.syntax.vocabulary import LAWS
from derivations.terms import ONE, TRUE, Term, all_of, any_of, apply, eq, lift, over, rvar, substitute
from derivations.terms.arrays import at, minus
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME
from derivations.terms.operators.analysis import partial_sums


def make_random(r: Reading, node: t.Node, evidence: Evidence = Evidence.STATED) -> None:
    """Take note that a name, a member of a family or the vector of an entry is random."""
    node = unbracketed(node)
    if isinstance(node, t.Bracket) and node.shape == "()":
        for item in ellipses.groups(r, node.items):
            with r.within(index := r.fresh(node, "ijk")):
                make_random(
                    r, item.member(index) if isinstance(item, ellipses.Progression) else item, evidence
                )
    if isinstance(node, t.Script) and isinstance(node.base, t.Bracket) and node.sub and not node.sup:
        node = unbracketed(node.base)
    name = names.spelt(r, node)
    slot = Slot(name.head) if name and names.is_entry(r, node) else names.slot_of(r, node)
    if name and slot is None and name.raised:
        slot = names.family_of(r, name)
    if slot is not None and not r.declared(slot).function:
        r.declare(slot, evidence, random=True)


def follow(r: Reading, name: Term, *sources: Term) -> None:
    """A name that a hypothesis defines by something random is random too, unless `--random` lists all."""
    slot = shapes.slot_of(r, name)
    if name.is_random or not any(source.is_random for source in sources) or not isinstance(slot, Slot):
        return
    found, described = r.declared(slot), any(other.random for other in r.env.declarations())
    new = (
        found.shape
        or (found.function and slot.name not in r.found.listed)
        or slot.name.endswith(("_hat", "_bar"))
    )
    if (described or new) and slot.name not in r.found.constants:
        r.declare(slot, random=True)


def outcome(r: Reading, node: t.Node | ellipses.Progression, place: t.Node) -> Term:
    """A random variable, vector, tuple, event or σ-algebra, as one number or array."""
    if isinstance(node, ellipses.Progression):
        return ellipses.over(r, place, "sequence", node, lambda member: outcome(r, member, place))
    if binders.is_indexed_tuple(node):
        return binders.indexed_tuple(r, node, "sequence", lambda member: outcome(r, member, place))
    match unbracketed(node):
        case t.Run((t.Symbol("sigma"), t.Bracket("()", items))) if not r.declared(Slot("sigma")).function:
            return together(r, items, place)
        case t.Bracket("()", items, ()) if len(items) > 1:
            return together(r, items, place)
    term = r.term(node)
    return r.build(node, "ind", term) if term.is_formula else term


def together(r: Reading, items: Sequence[t.Node], place: t.Node) -> Term:
    parts = [outcome(r, item, place) for item in ellipses.groups(r, items)]
    return parts[0] if len(parts) == 1 else r.build(place, "vector", *parts)


def statistic(r: Reading, node: t.Statistic) -> Term:
    if node.kind not in ("E", "P", "Var", "Cov"):
        r.fail(Unsupported, node, "%s is an empirical mean, which is not supported", r"write it with `\sum`")
    count = {"E": (1,), "Var": (1,), "Cov": (1, 2)}.get(node.kind)
    if count and len(node.arguments) not in count:
        r.fail(Mismatch, node, f"`{node.kind}` takes {count[-1]} argument{'s' * (count[-1] > 1)} in %s")
    drawn = [_drawn(r, clause) for clause in node.under]
    r.averaging += 1
    try:
        if node.kind == "P":
            values = [all_of(map(r.formula, node.arguments))]
        else:
            values = [r.term(argument) for argument in node.arguments]
        for argument, value in zip(node.arguments, values, strict=False):
            if node.kind != "P" and not value.is_array:
                r.as_number(argument, value)
        event, given, point = _conditions(r, node)
    finally:
        r.averaging -= 1
    if node.under:
        if node.given:
            r.fail(Unsupported, node, "%s has both a subscript and a condition, which is not supported")
        values, given = _over_named(r, node, drawn, values)
        point = given
    with r.at(node):
        term = _moment(r, node, values, event, given, point)
    r.usage.moments.setdefault(term, r.place(node))
    return r.checked(node, term)


def _moment(
    r: Reading, node: t.Statistic, values: list[Term], event: Term, given: Term | None, point: Term | None
) -> Term:
    def mean(g: Term, there: Term | None = point) -> Term:
        if g.is_array and (given is not None or event is not TRUE):
            if g.shape[1] is not ONE:
                r.fail(Unsupported, node, "%s is a conditional mean of a matrix, which is not supported")
            j = r.fresh(node, "jkl").variable
            return over("stack", j, ONE, g.shape[0], mean(at(g, j), there))
        if given is not None and there is not None:
            return apply("value", apply("regression", g, given), there)
        return apply("Egiven", g, event) if event is not TRUE else apply("mean" if g.is_array else "E", g)

    plain = given is None and event is TRUE
    first, last = values[0], values[-1]
    if node.kind == "E":
        return mean(first)
    if node.kind == "P":
        if given is None:
            return apply("P", first) if plain else apply("Pgiven", first, event)
        return mean(apply("ind", first))
    if first.is_array or last.is_array:
        if node.kind == "Var":
            r.fail(
                Ambiguous,
                node,
                "%s of a vector may be a matrix or its trace",
                r"write `\operatorname{Cov}(X)`",
            )
        left, right = (minus(g, mean(g, given)) for g in (first, last))
        return mean(apply("matmul", left, apply("transpose", right)))
    if plain:
        return apply("Var", first) if len(values) == 1 else apply("Cov", first, last)
    left, right = (g - mean(g, given) for g in (first, last))
    return mean(left**2 if len(values) == 1 else left * right)


def _conditions(r: Reading, node: t.Statistic) -> tuple[Term, Term | None, Term | None]:
    """The event that is given; or the random variable that is, and the point that it is at."""
    events, pairs = [], []
    for item in ellipses.groups(r, node.given):
        if isinstance(item, ellipses.Progression):
            pairs.append((outcome(r, item, node),) * 2)
            continue
        term = outcome(r, item, node)
        match term:
            case Term("ind", (Term("eq" | "equal", (left, right)),)) if (
                left.is_random and right.free and not right.is_random
            ):
                pairs.append((left, right))
            case Term("ind", (condition,)) if not isinstance(item, t.Indicator):
                events.append(condition)
            case _:
                pairs.append((term, term))
                if not term.is_random:
                    _declare_given(r, node, item, term)
    if events and pairs:
        r.fail(Unsupported, node, "%s is given both an event and a random variable, which is not supported")
    if not pairs:
        return all_of(events), None, None
    given, point = (
        side[0] if len(pairs) == 1 else r.build(node, "vector", *side) for side in zip(*pairs, strict=True)
    )
    return TRUE, given, point


def _declare_given(r: Reading, node: t.Statistic, item: t.Node, term: Term) -> None:
    slot = names.slot_of(r, item)
    if node.kind == "P" and slot and shapes.is_open(r, term):
        r.declare(slot, Evidence.INFERRED, role=Role.EVENT, random=True)
    elif slot and slot.name[0].isupper() and shapes.is_open(r, term) and not r.found.listed & r.env.random:
        r.declare(slot, Evidence.INFERRED, random=True)
    r.fail(Undeclared, item, "%s is given, but is not random", "say that it is a random variable or an event")


def _drawn(r: Reading, clause: t.Node) -> tuple[Sequence[t.Node], t.Node | None]:
    """The variables of a subscript, and the law that it gives them."""
    law = None
    if isinstance(clause, t.Chain):
        if [relation.kind for relation in clause.relations] != ["sim"]:
            r.fail(Unsupported, clause, "the subscript %s is not supported", r"write `X` or `X \sim D`")
        clause, law = clause.members
    for item in listed(clause):
        name = names.plain_name(r, item)
        if law is not None or (name not in r.env.families and not r.env.random):
            make_random(r, item)
    return listed(clause), law


def _over_named(
    r: Reading, node: t.Statistic, drawn: list[tuple[Sequence[t.Node], t.Node | None]], values: list[Term]
) -> tuple[list[Term], Term | None]:
    """The mean over some variables is the mean given all the others."""
    items = [item for variables, _ in drawn for item in variables if item != ellipses.DOTS]
    stems = [name.head for item in items if (name := names.spelt(r, item)) and not r.binding(name.head)]
    named = {*stems, *(names.plain_name(r, item) for item in items)}
    parts = [part for value in values for part in value.walk() if part.free & value.free]
    others = [
        p for p in parts if ((p.op == "rvar" and p is not OUTCOME) or is_process(p)) and p.name not in named
    ]
    others = [
        p for p in others if any(v.op == "rvar" and v in value.free for value in values for v in p.free)
    ]
    whole = all(isinstance(item, t.Symbol) or names.plain_name(r, item) in r.env.names for item in items)
    if not (
        whole or any(ellipses.DOTS in variables for variables, _ in drawn) or ellipses.DOTS in node.under
    ):
        r.fail(Unsupported, node, "%s is a mean over part of a family", r"write `\mathbb{E}[... \mid ...]`")
    if not any(part.data in named and part.is_random for part in parts):
        r.fail(Undeclared, node, "the subscript of %s names nothing that is random in it")
    laws = [(variables, law) for variables, law in drawn if law is not None]
    if laws:
        if others or len(items) > 1:
            advice = "state the laws, and what is independent, as hypotheses"
            r.fail(Unsupported, node, "%s draws a variable beside other random ones", advice)
        return _with_law(r, node, items[0], laws[0][1], values), None
    given = list(dict.fromkeys(_whole(r, node, other) for other in others))
    return values, None if not given else given[0] if len(given) == 1 else apply("vector", *given)


def _whole(r: Reading, node: t.Node, other: Term) -> Term:
    """A random variable, or all of its family."""
    if other.op == "rvar":
        return names.variable(r, node, other.name)
    if r.declared(Slot(other.name)).function:
        r.fail(Unsupported, node, f"%s has the random function `{other.name}` in it, which is not supported")
    limits = r.declared(Slot(other.name, family=True)).limits
    if limits is None:
        r.fail(Undeclared, node, f"in %s, nothing says which members the family `{other.name}` has")
    i = r.fresh(node, "ijk").variable
    where = ellipses.Progression(node, *limits).range(i)
    return apply("sequence", i, where, names.member(r, node, other.name, [i]))


def _with_law(r: Reading, node: t.Node, item: t.Node, law: t.Node, values: list[Term]) -> list[Term]:
    """The values, with the variable that is drawn as one that has that law throughout the problem."""
    drawn = r.term(item)
    code = drawn.args[0] if drawn.op == "array" else drawn
    if code.op != "rvar":
        r.fail(Unsupported, item, "%s is drawn in a subscript, but is not one variable")
    statement = has_law(r, node, drawn, law)
    if any(bound.variable in statement.free or bound.variable in statement.walk() for bound in r.bound):
        r.fail(Unsupported, law, "the law %s varies, which is not supported in a subscript")
    if statement.op == "same_law":
        copy = statement.args[1].args[0] if statement.args[1].op == "array" else statement.args[1]
    else:
        known = r.usage.laws.setdefault(code, [])
        known += [] if statement in known else [statement]
        copy = rvar(code.name + "'" * known.index(statement))
        r.usage.implied.append(statement.rebuild(substitute(drawn, {code: copy}), *statement.args[1:]))
    return [substitute(value, {code: copy}) for value in values]


def law_of(r: Reading, node: t.Node) -> tuple[str, tuple[t.Node, ...]] | None:
    """The name of a law that is known, and what follows it."""
    factors = node.factors if isinstance(node, t.Run) else (node,)
    letters = [factor.name for factor in factors if isinstance(factor, t.Symbol)]
    rest = factors[len(letters) :]
    name = LAWS.get("".join(letters))
    if name is None or len(rest) > 1 or (not rest and name != "rademacher"):
        return None
    return name, rest


def has_law(r: Reading, node: t.Node, x: Term, law: t.Node) -> Term:
    known = law_of(r, law)
    if known is None:
        return _unknown_law(r, node, x, law)
    name, rest = known
    items = rest[0].items if rest and isinstance(rest[0], t.Bracket) else rest
    if name == "uniform":
        return uniform(r, node, x, rest[0])
    if len(items) != {"gaussian": 2, "bernoulli": 1, "rademacher": 0}[name]:
        r.fail(Mismatch, law, "%s has the wrong number of parameters")
    if name == "gaussian":
        return gaussian(r, node, x, *items)
    return r.build(node, name, r.as_number(node, x), *map(r.number, items))


def _unknown_law(r: Reading, node: t.Node, x: Term, law: t.Node) -> Term:
    """An unknown law is a random variable that has it."""
    name = names.plain_name(r, law)
    if name is None or r.binding(name) or (isinstance(law, t.Symbol) and law.font == "word"):
        advice = (
            "the laws are the normal, Bernoulli, uniform and Rademacher ones, and unknown ones such as `D`"
        )
        r.fail(Unsupported, law, "the law %s is not supported", advice)
    if r.declared(Slot(name)).stated:
        r.fail(Mismatch, law, "%s is not a law")
    r.doubt(lambda _: name in r.usage.seen, Mismatch, law, "%s is a law, but is used as a variable too")
    other = apply("array", rvar(name), *x.shape) if x.is_array else rvar(name)
    return r.build(node, "same_law", x, other)


def gaussian(r: Reading, node: t.Node, x: Term, mean: t.Node, spread: t.Node) -> Term:
    centre, variance = r.term(mean), r.term(spread)
    if not x.is_array:
        for size in (p.shape[0] for p in (centre, variance) if p.is_array and p.shape[0] not in r.holes):
            shapes.fit(r, node, x, (size, ONE))
        if (
            centre.is_array
            or variance.is_array
            or spread == t.Symbol("I")
            or r.source(spread).startswith("I_")
        ):
            r.env.arrays = True
            shapes.as_array(r, node, x)
        return r.build(node, "gaussian", x, r.as_number(mean, centre), r.as_number(spread, variance))
    length = x.shape[0]
    moments = shapes.fit(r, mean, centre, x.shape), shapes.fit(r, spread, variance, (length, length))
    return r.build(node, "gaussian_vector", x, *moments)


def uniform(r: Reading, node: t.Node, x: Term, where: t.Node) -> Term:
    """On an interval, or on a finite set."""
    inside = where if isinstance(where, t.Bracket) and where.shape == "[]" else unbracketed(where)
    if isinstance(inside, t.Bracket) and inside.shape != "{}" and len(inside.items) == 2:
        return r.build(node, "uniform", r.as_number(node, x), *map(r.number, inside.items))
    if (
        isinstance(inside, t.Bracket)
        and inside.shape == "{}"
        and not inside.given
        and ellipses.DOTS not in inside.items
    ):
        values = sets.elements(r, inside.items)
        if set(values) == {ONE, lift(-1)}:
            return r.build(node, "rademacher", r.as_number(node, x))
        if all(value.op == "num" for value in values):
            share = 1 / lift(len(set(values)))
            taken = apply("surely", any_of(eq(x, value) for value in values))
            return all_of((taken, *(eq(apply("P", eq(x, value)), share) for value in values)))
    found = sets.class_of(r, inside)
    point = r.fresh(node, "kjl", found.shape).term
    where_ = found.contains(point)
    if [part.op for part in where_.args] != ["integer", "le", "le"]:
        advice = r"it may be on an interval, on numbers that are listed, or on `\{1, \dots, n\}`"
        r.fail(Unsupported, where, "a uniform law on %s is not supported", advice)
    first, last = where_.args[1].args[0], where_.args[2].args[1]
    each = eq(apply("P", eq(x, point)), 1 / (last if first is ONE else last - first + 1))
    return all_of((apply("surely", found.contains(x)), apply("forall", point, where_, each)))


def is_finite(r: Reading, node: t.Node, term: Term) -> Term:
    r"""What `... < \infty` says."""
    match term:
        case Term("E", (Term("abs", (g,)),)) | Term("E", (g,)):
            return r.build(node, "finite", g)
        case Term("Var", (g,)):
            return r.build(node, "finite", g**2)
        case Term("card", (collection,)):
            return apply("finite_set", collection)
        case Term("integral", args):
            return apply("integrable", *args)
        case Term("series", (k, where, body)):
            return apply("tends_up", partial_sums(k, where, body), term)
        case Term("sup", (x, where, body)):
            top = r.fresh(node, "MBC").variable
            return apply("exists", top, TRUE, apply("forall", x, where, body <= top))
    r.fail(Unsupported, node, "%s compares a number with infinity", "leave an unbounded side out: `x > 0`")
