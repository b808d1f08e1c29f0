"""Derivatives, gradients, limits and integrals."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from derivations.notes.context.names import Reference, head, names_in, plain_name, reference, split_power
from derivations.notes.meaning import closed_forms, symbols
from derivations.notes.meaning.conditions import INFINITIES
from derivations.notes.meaning.setting import arguments_of
from derivations.notes.meaning.slopes import slope
from derivations.notes.meaning.subscripts import split_subscripts
from derivations.notes.meaning.values import Tensor, Unsupported, Value, add, delta, folded, mapped, times
from derivations.notes.meaning.workspace import Env, Nudge
from derivations.syntax.formulas import tree as t
from derivations.terms import TRUE, ZERO, Term, call

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

_POINT = t.Symbol("#point")


def _rate(tr: Translator, moved: Callable[[Term], Value]) -> Value:
    """The derivative at 0 of a value, in the amount by which something was moved."""
    amount = tr.fresh("t")

    def at_zero(term: Term) -> Term:
        found, needs = slope(term, amount)
        for condition in needs:
            tr.guard(folded(condition, {amount: ZERO}))
        return folded(found, {amount: ZERO})

    return mapped(at_zero, moved(amount))


def _along(tr: Translator, variable: Value, moved: Callable[[tuple[Term, ...], Term], Value]) -> Value:
    """The derivative in a number, or in each entry of a vector or a matrix."""
    if isinstance(variable, Term):
        return _rate(tr, lambda amount: moved((), amount))
    sample = moved(tuple(tr.size(size) for size in variable.shape), tr.fresh("t"))
    if isinstance(sample, Tensor) and len(sample.shape) + len(variable.shape) > 2:
        raise Unsupported("a derivative with three indices")
    own = len(sample.shape) if isinstance(sample, Tensor) else 0

    def entry(*at: Term) -> Term:
        found = _rate(tr, lambda amount: moved(at[own:], amount))
        return found.entry(*at[:own]) if isinstance(found, Tensor) else found

    return Tensor((*(sample.shape if isinstance(sample, Tensor) else ()), *variable.shape), entry)


def _in_symbol(tr: Translator, variable: t.Node, body: Callable[[Env], Value], env: Env) -> Value:
    named = reference(variable)
    if named is None:
        raise Unsupported("a derivative in something that is no variable")
    name, indices = split_subscripts(tr, named.name, named.subscripts, env)
    tr.varied.add(named.name)
    if tr.setting.definitions.get(named.name) and named.name not in env.bound:
        tr.unsure.append(f"a derivative in {name}, which depends on other symbols")
    return _along(
        tr,
        tr.value(variable, env),
        lambda at, amount: body(env.nudging(name, Nudge((*indices, *at), amount))),
    )


def _at_point(tr: Translator, point: Value, order: int, function: Callable[[Env], Value], env: Env) -> Value:
    """A derivative of a function, whose argument `function` finds under the name of `_POINT`."""
    if not order:
        return function(env.binding(_POINT.name, point))

    def moved(at: tuple[Term, ...], amount: Term) -> Value:
        if isinstance(point, Term):
            return _at_point(tr, add((point, amount)), order - 1, function, env)
        there = Tensor(point.shape, lambda *k: add((point.entry(*k), times(amount, *map(delta, k, at)))))
        return _at_point(tr, there, order - 1, function, env)

    return _along(tr, point, moved)


def primed(tr: Translator, named: Reference, arguments: tuple[t.Node, ...], env: Env) -> Value:
    base = named.name.rstrip("'")
    if not tr.setting.is_function(base) and (
        base not in names_in(*tr.setting.sides) or base in tr.setting.bare
    ):
        tr.unsure.append(f"{named.name} may be a derivative or another function")
    if len(arguments) != 1:
        raise Unsupported("a prime on a function of several variables")
    point = tr.number(arguments[0], env)
    tr.varied.update(names_in(arguments[0]))
    plain = Reference(base, named.subscripts)
    return _at_point(
        tr, point, len(named.name) - len(base), lambda at: symbols.evaluate(tr, plain, at, (_POINT,)), env
    )


def primed_bracket(tr: Translator, node: t.Script, env: Env) -> Value:
    """`(x^2)'`, where only one variable can be meant."""
    names = [
        name for name in names_in(node.base) if name not in ("e", "pi") and not tr.setting.is_function(name)
    ]
    if len(names) != 1 or node.sub or node.sup or tr.shapes.rank(node.base):
        raise Unsupported("a prime on a bracket")
    return derivative(tr, t.Derivative(node.base, (t.Symbol(names[0]),) * node.primes), env)


def derivative(tr: Translator, node: t.Derivative | t.Gradient, env: Env) -> Value:
    setting, body = tr.setting, node.body
    if isinstance(node, t.Gradient) and node.partial and node.variable is None:
        return tr.opaque(node, env, "a subdifferential")
    called = (
        head(t.Run((body.factors[0], t.Bracket("()", (_POINT,)))))
        if isinstance(body, t.Run) and len(body.factors) == 2
        else None
    )
    bracket = body.factors[1] if isinstance(body, t.Run) and called else None
    if (
        isinstance(node, t.Gradient)
        and called
        and isinstance(bracket, t.Bracket)
        and arguments_of(bracket)
        and len(bracket.items) == 1
    ):
        point = bracket.items[0]
        if (
            node.variable is None
            or node.variable == point
            or not set(names_in(node.variable)) & set(setting.unfolded(point))
        ):
            return _gradient_at(tr, node, Reference(called.name, called.subscripts), point, env)
    if isinstance(node, t.Derivative):
        variables = node.variables
    elif node.variable is not None:
        variables = (node.variable,) * node.order
    else:
        named = split_power(body)
        parameters = [d.parameters for d in setting.definitions.get(named[0].name, ())] if named else []
        if len(parameters) != 1 or parameters[0] is None or len(parameters[0]) != 1:
            return tr.opaque(node, env, "a gradient with no variable")
        variables = parameters[0] * node.order
    inside = {*setting.unfolded(body)}
    inside |= {
        name
        for used in inside
        for d in setting.definitions.get(used, ())
        for name in names_in(*d.parameters or ())
    }
    if not all((own := reference(v)) and own.name in inside for v in variables):
        return _unknown_derivative(tr, node, variables, env)
    unknown = [
        name
        for name in setting.unfolded(body)
        if not setting.is_known(name) and not setting.properties.get(name)
    ]
    if any(
        name in ("y", "z", "u", "v", "f", "g", "h")
        and name not in names_in(*variables)
        and name in setting.bare
        for name in unknown
    ):
        tr.unsure.append("a symbol may depend on the variable of a derivative")

    def nested(left: tuple[t.Node, ...], at: Env) -> Value:
        return (
            _in_symbol(tr, left[0], lambda inner: nested(left[1:], inner), at) if left else tr.value(body, at)
        )

    value = nested(variables, env)
    if (
        isinstance(value, Tensor)
        and len(value.shape) == 2
        and len(variables) == 1
        and (isinstance(node, t.Derivative) or tr.shapes.rank(body))
        and tr.choose("layout", 2)
    ):  # authors differ on which index comes first
        return Tensor(value.shape[::-1], lambda i, j: value.entry(j, i))
    return value


def _unknown_derivative(tr: Translator, node: t.Node, variables: tuple[t.Node, ...], env: Env) -> Value:
    if any(tr.shapes.rank(variable) for variable in variables):
        raise Unsupported("a derivative of something that is not defined")
    return tr.opaque(node, env, "a derivative of something that is not defined")


def _gradient_at(tr: Translator, node: t.Gradient, function: Reference, argument: t.Node, env: Env) -> Value:
    point = tr.value(argument, env)
    tr.varied.update(names_in(argument))
    if tr.concrete or tr.setting.definitions.get(function.name) or isinstance(point, Term):
        return _at_point(tr, point, node.order, lambda at: symbols.evaluate(tr, function, at, (_POINT,)), env)
    value = symbols.evaluate(tr, function, env, (argument,))
    if not isinstance(value, Term) or value.op != "call" or node.order * len(point.shape) > 2:
        raise Unsupported("a derivative with three indices")
    return Tensor(point.shape * node.order, lambda *at: call("∇" * node.order + value.name, *value.args, *at))


def limit(tr: Translator, node: t.Big, env: Env) -> Value:
    match node.under:
        case (t.Chain((variable, target), (t.Relation("to"),)),) if (
            name := plain_name(variable)
        ) and not env.nudges:
            sides: tuple[int, ...] = (1, -1)
            if isinstance(target, t.Script) and target.sup in (t.Mark("plus"), t.Mark("minus")):
                sides, target = (1 if target.sup == t.Mark("plus") else -1,), target.base
            x = tr.fresh("x")
            try:
                with tr.under(x, TRUE):
                    body = tr.number(node.body, env.binding(name, x))
                end = None if target in INFINITIES else tr.number(target, env)
            except Unsupported:
                return tr.opaque(node, env, "this limit")
            if end is None:
                sides = (1 if target == INFINITIES[2] else -1,)
            found = closed_forms.limit(body, x, end, sides, tr.known())
            if found is not None:
                for condition in found[1]:
                    tr.guard(condition)
                return found[0]
    return tr.opaque(node, env, "this limit")


def integral(tr: Translator, node: t.Integral, env: Env) -> Value:
    name = plain_name(node.variable) if node.variable is not None else None
    if (
        name is not None
        and node.lower is not None
        and node.upper is not None
        and not env.nudges
        and not tr.binders
    ):
        x = tr.fresh("x")
        try:
            with tr.under(x, TRUE):
                body = tr.number(node.body, env.binding(name, x))
            low = None if node.lower == INFINITIES[2] else tr.number(node.lower, env)
            high = None if node.upper in INFINITIES[:2] else tr.number(node.upper, env)
        except Unsupported:
            return tr.opaque(node, env, "this integral")
        if (found := closed_forms.integral(body, x, low, high, tr.known())) is not None:
            return found
    return tr.opaque(node, env, "this integral")
