"""Expectations, probabilities, variances and covariances."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.notes.context.names import letter, names_in, reference, split_power
from derivations.notes.meaning.setting import distribution_of, drawn_by
from derivations.notes.meaning.subscripts import split_subscripts
from derivations.notes.meaning.values import Tensor, Unsupported, Value, both, either, mapped, scalar, whole
from derivations.notes.meaning.workspace import Atom, Env, Use
from derivations.syntax.formulas import tree as t
from derivations.terms import Term, apply, eq, negate, rvar

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator


def event(tr: Translator, node: t.Node, env: Env) -> Term:
    """A condition, or an event that is only named: A is the event that its indicator is 1."""
    match node:
        case t.Binary("cup" | "cap" | "setminus" as operator, left, right):
            a, b = event(tr, left, env), event(tr, right, env)
            return either((a, b)) if operator == "cup" else both((a, b if operator == "cap" else negate(b)))
        case t.Bracket("()" | "{}" | "[]", (inner,), ()):
            return event(tr, inner, env)
        case t.Script(base, (), t.Symbol("c")):
            return negate(event(tr, base, env))
        case t.Big("union" | "intersection" as kind):
            # The indicator of a union is the largest of the indicators.
            extreme = replace(node, kind="max" if kind == "union" else "min", body=t.Indicator(node.body))
            return eq(tr.number(extreme, env), 1)
    named = reference(node)
    name = named.name if named else None
    if (
        named is None
        or name is None
        or not letter(name).isupper()
        or name in env.bound
        or tr.setting.definitions.get(name)
    ):
        return tr.formula(node, env)
    tr.note(name)
    if not tr.setting.has(name, "event"):
        tr.unsure.append(f"nothing says that {name} is an event")
    label, indices = split_subscripts(tr, name, named.subscripts, env)
    if None in map(whole, indices):
        raise Unsupported("a family of events of any size")
    happens = rvar(f"1[{'_'.join((label, *map(str, indices)))}]")
    tr.atoms[happens], tr.owners[happens] = Atom(happens.name), name
    tr.uses.append(Use(name, indices, happens, tuple(tr.binders)))
    tr.given.append(either((eq(happens, 0), eq(happens, 1))))
    return eq(happens, 1)


def statistic(tr: Translator, node: t.Statistic, env: Env) -> Value:
    setting, drawn = tr.setting, drawn_by(node)
    inside = setting.unfolded(*node.arguments, *node.given)
    others = [
        name for name in inside if name not in drawn and (name in env.drawn or setting.has(name, "random"))
    ]
    partial = bool(drawn) and (bool(others) or not any(name in inside for name in drawn))
    labelled = any(isinstance(item, t.Chain) and item.relations[0].kind != "sim" for item in node.under)
    if node.kind not in ("E", "P", "Var", "Cov") or partial or labelled or (node.under and not drawn):
        return tr.opaque(node, env, "an expectation over only some of what is random")
    laws = {distribution_of(s) for s in setting.statistics}
    if len(laws) > 1 or (
        len({frozenset(drawn_by(s)) for s in setting.statistics}) > 1
        and not any(setting.has(n, "posterior") for n in setting.properties)
    ):
        tr.unsure.append("expectations over different things")
    if drawn and distribution_of(node) and not distribution_of(node).replace(" ", "").isalpha():
        tr.unsure.append("an expectation under a distribution that is described")
    for name in set(names_in(*node.under)) - set(drawn):
        tr.distributions.add(name)
        if setting.definitions.get(name):
            tr.unsure.append("an expectation under a distribution that is described")
    tag = distribution_of(node) if len(laws - {""}) > 1 else ""
    bound = {name: value for name, value in env.bound.items() if name not in drawn}
    inner = replace(env, bound=bound, drawn={**env.drawn, **dict.fromkeys(drawn, tag)}, averaged=True)
    try:
        return _moment(tr, node, inner)
    except Unsupported as fault:
        return tr.opaque(node, env, str(fault))


def _random(term: Term) -> Term:
    if not term.is_random:
        raise Unsupported("an expectation with nothing random in it")
    return term


def _moment(tr: Translator, node: t.Statistic, env: Env) -> Value:
    if node.kind == "P":
        happens = both(event(tr, argument, env) for argument in node.arguments)
        if not node.given:
            return apply("P", _random(happens))
        condition = _random(both(event(tr, item, env) for item in node.given))
        return apply("P", both((_random(happens), condition))) / apply("P", condition)
    if node.given:
        raise Unsupported("a conditional expectation")
    values = [tr.value(argument, env) for argument in node.arguments]
    if node.kind == "E" and len(values) == 1:
        if isinstance(values[0], Tensor):
            return mapped(lambda x: apply("E", x), values[0])
        return apply("E", values[0] if tr.concrete and _mentions_random(tr, node) else _random(values[0]))
    if node.kind == "Var" and len(values) == 1:
        return apply("Var", _random(scalar(values[0])))
    if node.kind == "Cov" and len(values) == 2:
        a, b = (_random(scalar(value)) for value in values)
        return apply("E", (a - apply("E", a)) * (b - apply("E", b)))
    raise Unsupported("a covariance matrix")


def _mentions_random(tr: Translator, node: t.Node) -> bool:
    return any(
        tr.setting.has(named[0].name, "random") for part in t.walk(node) if (named := split_power(part))
    )
