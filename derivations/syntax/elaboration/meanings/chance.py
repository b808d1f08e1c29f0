"""Properties of random variables, events and σ-algebras."""

from collections.abc import Callable, Sequence

from derivations.syntax.elaboration import binders, chance, ellipses, names, relations, shapes
from derivations.syntax.elaboration.environment import Role
from derivations.syntax.elaboration.meanings.linear import compared
from derivations.syntax.elaboration.meanings.said import Said, of_all, of_each
from derivations.syntax.elaboration.spelling import listed, span_of, unbracketed
from derivations.syntax.errors import Ambiguous, Mismatch, Undeclared, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, eq, exp, lift
from derivations.terms.arrays import matmul, minus, norm, transpose
from derivations.terms.operators.chance import conditional


def _random(s: Said, node: t.Node | None = None) -> Term:
    node = node or s.subject
    if s.asserted:
        chance.make_random(s.r, node)
    return chance.outcome(s.r, node, s.whole)


def _each(s: Said, state: Callable[[t.Node], Term], items: Sequence[t.Node] | None = None) -> Term:
    return relations.each(s.r, t.Listing(tuple(items or s.whole.subjects)), state, asserted=s.asserted)


def _all_random(s: Said, items: Sequence[t.Node]) -> None:
    _each(s, lambda node: _is_random(s._replace(subject=node)), items)


@of_each("random", "random variable")
def _is_random(s: Said) -> Term:
    if s.is_function() or s.beside("function", "set"):
        s.fail(Unsupported, "%s is not supported of a function or a set")
    _random(s)
    return TRUE


@of_each("event")
def _event(s: Said) -> Term:
    s.declare(Role.EVENT, random=True)
    s.r.formula(s.subject)
    return TRUE


@of_each("field", "algebra")
def _field(s: Said) -> Term:
    if s.property.name == "algebra" and s.given("sigma") != t.Symbol("sigma"):
        s.fail(Unsupported, "%s is not supported")
    s.declare(Role.FIELD, random=True)
    return TRUE


@of_all("filtration")
def _filtration(s: Said) -> Term:
    return filtration(s, s.whole.subjects)[1]


def filtration(s: Said, items: Sequence[t.Node]) -> tuple[ellipses.Progression, Term]:
    members = ellipses.progression(s.r, items)
    if members is None:
        s.fail(Undeclared, "%s needs its members", r"write `$\mathcal{F}_0, \dots, \mathcal{F}_n$`")
    _each(s, lambda node: _field(s._replace(subject=node)), items)
    grows = binders.consecutive(
        s.r, s.whole, members, lambda a, b: s.build("determined", s.r.term(a), s.r.term(b))
    )
    return members, grows


def _mutually_independent(s: Said) -> Term:
    r, groups = s.r, ellipses.groups(s.r, s.whole.subjects)
    families = [g for g in groups if isinstance(g, ellipses.Progression)]
    if len(groups) == 1 and not families:
        s.fail(Undeclared, "%s does not say of what", "write `independent of $Y$`, or list the variables")
    within = [
        apply("independent_family", ellipses.over(r, s.whole, "lambda", g, lambda n: _random(s, n)))
        for g in families
    ]
    between = (
        [s.build("independent", *(chance.outcome(r, g, s.whole) for g in groups))] if len(groups) > 1 else []
    )
    return all_of((*within, *between))


def _reject_bound(s: Said) -> None:
    if len(s.whole.subjects) == 1 and s.r.bound:
        s.fail(
            Ambiguous, "%s is said of one variable at a time", r"write `$X_1, \dots, X_n$ are independent`"
        )


@of_all("independent", "pairwise independent")
def _independent(s: Said) -> Term:
    r, subjects = s.r, s.whole.subjects
    _all_random(s, subjects)
    if other := s.given("of"):
        _all_random(s, listed(other))
        return s.build(
            "independent", chance.together(r, subjects, s.whole), chance.together(r, listed(other), s.whole)
        )
    if s.property.name == "pairwise independent":
        return relations.pairs(
            r, s.whole, subjects, lambda a, b: s.build("independent", _random(s, a), _random(s, b))
        )
    copy = s.beside("copy")
    if copy and isinstance(originals := copy.given("of"), t.Listing):
        return s.build(
            "independent", *(chance.together(r, own, s.whole) for own in (originals.items, subjects))
        )
    if copy and (original := copy.given("of")) and len(subjects) == 1:
        return s.build("independent", _random(s, original), _random(s))
    _reject_bound(s)
    return _mutually_independent(s)


@of_all("identically distributed", "iid", "copy")
def _same_law(s: Said) -> Term:
    r, subjects = s.r, s.whole.subjects
    _all_random(s, subjects)
    original = s.needs("of", "a copy of $X$") if s.property.name == "copy" else s.given("of")
    if isinstance(original, t.Listing):
        _all_random(s, original.items)
        return s.build("same_law", *(chance.together(r, own, s.whole) for own in (subjects, original.items)))
    independent = TRUE
    if s.property.name == "iid":
        _reject_bound(s)
        independent = _mutually_independent(s)
    law = s.given("law") or ((drawn := s.beside("drawn")) and drawn.given("law"))
    named = s.beside("gaussian", "standard gaussian", "rademacher", "bernoulli", "uniform", "copy")
    if (
        original is None
        and named
        and (named.property.name != "gaussian" or s.beside("variance") or named.property.roles)
    ):
        return independent

    def like(node: t.Node) -> Term:
        model, own = _random(s, original or subjects[0]), _random(s, node)
        return (
            TRUE
            if own is model
            else s.build("same_law", *shapes.alike(r, (node, original or subjects[0]), (own, model)))
        )

    return all_of(
        (
            independent,
            _each(s, (lambda node: chance.has_law(r, node, _random(s, node), law)) if law else like),
        )
    )


@of_all("conditionally independent")
def _conditionally_independent(s: Said) -> Term:
    nodes = (*s.whole.subjects, s.needs("given", "conditionally independent given $C$"))
    if len(nodes) != 3 or not all(relations.is_event(s.r, node) for node in nodes):
        s.fail(Unsupported, "%s is supported only of two events, given a third")
    a, b, given = map(s.r.formula, nodes)
    return eq(apply("Pgiven", all_of((a, b)), given), apply("Pgiven", a, given) * apply("Pgiven", b, given))


@of_each("median")
def _median(s: Said) -> Term:
    x, middle = _random(s, s.needs("of", "a median of $X$")), s.r.number(s.subject)
    return all_of(apply("P", s.build(op, x, middle)) >= ONE / 2 for op in ("le", "ge"))


@of_each("drawn")
def _drawn(s: Said) -> Term:
    law = s.given("law")
    if law is None and len(s.whole.properties) == 1:
        s.needs("law", "drawn from $D$")
    return TRUE if law is None else chance.has_law(s.r, s.subject, _random(s), law)


@of_all("uncorrelated")
def _uncorrelated(s: Said) -> Term:
    def state(a: t.Node, b: t.Node) -> Term:
        return eq(s.build("Cov", _random(s, a), _random(s, b)), 0)

    _all_random(s, s.whole.subjects)
    if other := s.given("of"):
        return _each(s, lambda a: _each(s, lambda b: state(a, b), listed(other)))
    return relations.pairs(s.r, s.whole, s.whole.subjects, state)


def _mean(x: Term) -> Term:
    return apply("mean" if x.is_array else "E", x)


def _finite(x: Term, power: int = 1) -> Term:
    size = norm(x) if x.is_array else x
    return apply("finite", size if power == 1 else size**power)


def _is_parameter(s: Said) -> bool:
    """Whether a mean or a variance completes a Gaussian law."""
    law = s.beside("gaussian")
    return bool(law and not law.property.roles and _parameters(s) and not s.given("relation"))


def _parameters(s: Said) -> tuple[t.Node, t.Node] | None:
    mean, spread = s.beside("mean"), s.beside("variance", "covariance")
    place = span_of(s.property)
    centre = mean.given("of") if mean else t.Number(ZERO.value, **place) if s.beside("centred") else None
    width = (
        spread.given("of") if spread else t.Number(ONE.value, **place) if s.beside("unit variance") else None
    )
    if deviation := s.beside("standard deviation"):
        width = t.Script(
            t.Bracket("()", (deviation.needs("of", ""),), **place), sup=t.Number(lift(2).value), **place
        )
    exact = not any("relation" in p.roles for p in s.whole.properties)
    return (centre, width) if centre and width and exact else None


@of_each("centred", "mean")
def _has_mean(s: Said) -> Term:
    x = _random(s)
    s.r.usage.centred.add(x.data)
    if _is_parameter(s):
        return TRUE
    if s.property.name == "mean":
        return all_of((_finite(x), compared(s, _mean(x))))
    return all_of((_finite(x), eq(_mean(x), apply("zeros", *x.shape) if x.is_array else ZERO)))


@of_each("variance", "unit variance", "standard deviation")
def _has_variance(s: Said) -> Term:
    x = s.r.as_number(s.subject, _random(s))
    if s.property.name == "standard deviation":
        deviation = s.r.number(s.needs("of", "standard deviation $s$"))
        return (
            deviation >= 0
            if _is_parameter(s)
            else all_of((_finite(x, 2), deviation >= 0, compared(s, apply("Var", x), deviation**2)))
        )
    if _is_parameter(s):
        return TRUE
    return all_of(
        (
            _finite(x, 2),
            eq(apply("Var", x), 1) if s.property.name == "unit variance" else compared(s, apply("Var", x)),
        )
    )


@of_each("covariance", "isotropic")
def _has_covariance(s: Said) -> Term:
    _random(s)
    x = s.array()
    if _is_parameter(s):
        return TRUE
    centred = minus(x, _mean(x))
    spread = _mean(matmul(centred, transpose(centred)))
    identity = apply("identity", x.shape[0])
    return all_of(
        (_finite(x, 2), eq(spread, identity) if s.property.name == "isotropic" else compared(s, spread))
    )


@of_each("finite mean", "square-integrable")
def _has_moment(s: Said) -> Term:
    if s.is_function():
        s.fail(Unsupported, "%s is not supported of a function")
    return _finite(_random(s), 2 if s.property.name == "square-integrable" else 1)


@of_each("probability", "positive probability")
def _has_probability(s: Said) -> Term:
    s.declare(Role.EVENT, random=True)
    probability = apply("P", s.r.formula(s.subject))
    return compared(s, probability) if s.property.name == "probability" else probability > 0


@of_each("gaussian", "standard gaussian")
def _gaussian(s: Said) -> Term:
    r, x = s.r, _random(s)
    if s.beside("vector"):
        x = s.array()
    if s.property.name == "standard gaussian":
        if x.is_array:
            return s.build("gaussian_vector", x, apply("zeros", *x.shape), apply("identity", x.shape[0]))
        return s.build("gaussian", x, 0, 1)
    given = s.given("parameters")
    pair = getattr(given, "items", ()) if given else _parameters(s)
    if pair is None:
        if x.is_array:
            s.fail(Undeclared, "%s needs a mean and a covariance")
        return s.build("gaussian", x, apply("E", x), apply("Var", x))
    if len(pair) != 2:
        s.fail(Mismatch, "%s has the wrong number of parameters")
    return chance.gaussian(r, s.subject, x, *pair)


@of_each("rademacher")
def _rademacher(s: Said) -> Term:
    x = _random(s)
    if x.is_array or s.beside("vector"):
        said = t.Description((), (t.Property("independent"), t.Property("rademacher")))
        return s.r.formula(
            t.Description((s.subject,), (t.Property("entries", ("are",), (said,)),)), s.asserted
        )
    return s.build("rademacher", x)


@of_each("bernoulli")
def _bernoulli(s: Said) -> Term:
    x, given = _random(s), s.given("parameters") or ((mean := s.beside("mean")) and mean.given("of"))
    return s.build("bernoulli", x, s.r.number(given) if given else apply("E", x))


@of_each("uniform")
def _uniform(s: Said) -> Term:
    return chance.uniform(s.r, s.subject, _random(s), s.needs("on", "uniform on $[a, b]$"))


@of_each("variance proxy")
def _proxy(s: Said) -> Term:
    if not s.beside("sub-gaussian"):
        s.fail(Undeclared, "%s is said of a sub-Gaussian random variable")
    return TRUE


@of_each("sub-gaussian")
def _sub_gaussian(s: Said) -> Term:
    """Its parameter is σ, and its variance proxy σ². Only some authors take it to be centred."""
    r, x = s.r, s.r.as_number(s.subject, _random(s))
    stated = s.beside("variance proxy")
    proxy = r.number(stated.needs("of", "") if stated else s.needs("constant", r"$\sigma$-sub-Gaussian"))
    if not stated and not (proxy.op == "pow" and proxy.args[1] is lift(2)):
        proxy = proxy**2
    centred = s.beside("centred") or ((mean := s.beside("mean")) and mean.given("of") == t.Number(ZERO.value))
    if not centred:

        def unsettled(_: Sequence[Term]) -> bool:
            means = [m for m in r.usage.moments if m.op == "E" and m.args[0].data == x.data]
            return not (means or s.beside("mean") or x.data in r.usage.centred)

        advice = "say `centred`, or give its mean"
        r.doubt(unsettled, Ambiguous, s.property, "authors differ on whether %s implies a mean of 0", advice)
    rate = r.fresh(s.whole, "tsu").variable
    moment = exp(rate * (x if centred else x - apply("E", x)))
    bound = apply("E", moment) <= exp(rate**2 * proxy / 2)
    return all_of((_finite(x), apply("forall", rate, TRUE, all_of((apply("finite", moment), bound)))))


@of_each("measurable")
def _measurable(s: Said) -> Term:
    if (given := s.given("given")) is None:
        return TRUE
    if isinstance(given, t.Symbol | t.Script) and not s.r.term(given).is_random:
        s._replace(subject=given).declare(Role.FIELD, random=True)
    return s.build("determined", _random(s), chance.outcome(s.r, given, s.whole))


@of_all("adapted", "martingale", "martingale difference")
def _martingale(s: Said) -> Term:
    r, name = s.r, s.property.name
    members = ellipses.progression(r, s.whole.subjects)
    if members is None:
        s.fail(Undeclared, "%s needs its members", r"write `$X_1, \dots, X_n$`")
    _all_random(s, s.whole.subjects)
    given = (
        s.needs("given", r"adapted to $\mathcal{F}_0, \dots, \mathcal{F}_n$")
        if name == "adapted"
        else s.given("given")
    )
    fields, grows = _fields(s, given, members) if given else (None, TRUE)
    with r.within(bound := r.fresh(s.whole, "tsk")):
        now, before = t.Symbol(bound.name), t.Add(("+", "-"), (t.Symbol(bound.name), t.Number(ONE.value)))
        x, k = _random(s, members.at(now)), bound.variable
        if fields is None:
            past = ellipses.over(
                r, s.whole, "sequence", members._replace(last=k - 1), lambda n: _random(s, n)
            )
        else:
            past = r.term(fields.at(before))
        known = TRUE if fields is None else s.build("determined", x, r.term(fields.at(now)))
        previous = _random(s, members.at(before)) if name == "martingale" else ZERO
    parts = [known] if name == "adapted" else [known, _finite(x)]
    each = [apply("forall", k, members.range(k), part) for part in parts if part is not TRUE]
    if name != "adapted":
        first = members.first
        later = members._replace(first=lift(first.value + 1) if first.op == "num" else first + 1)
        fair = eq(conditional(r.as_number(s.subject, x), past), previous)
        each.append(apply("forall", k, (later if name == "martingale" else members).range(k), fair))
    return all_of((grows, *each))


def _fields(s: Said, given: t.Node, members: ellipses.Progression) -> tuple[ellipses.Progression, Term]:
    """The filtration of a process. If it is not listed, it has the indices of the process, from 0 on."""
    items = ellipses.members(s.r, given) or listed(given)
    if ellipses.DOTS not in items:
        name = names.spelt(s.r, unbracketed(given))
        if name is None or len(name.indices) != 1:
            s.r.fail(
                Undeclared, given, "%s needs its members", r"write `$\mathcal{F}_0, \dots, \mathcal{F}_n$`"
            )
        script = unbracketed(given)
        with s.r.naming(ONE if members.last is None else members.last) as last:
            ends = [ellipses.with_index(script, end) for end in (t.Number(ZERO.value), last)]
            return filtration(
                s, (ends[0], ellipses.DOTS, ends[1]) if members.last is not None else (*ends, ellipses.DOTS)
            )
    return filtration(s, items)
