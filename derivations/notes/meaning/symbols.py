"""The value of a symbol with its subscripts and arguments: bound, defined, standing notation, or unknown."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.notes.context.names import (
    RAISED,
    Reference,
)
from derivations.notes.meaning import templates
from derivations.notes.meaning.subscripts import (
    index_value,
    is_index,
    nudged,
    select,
    shape_of,
    split_subscripts,
)
from derivations.notes.meaning.unfolding import unfold
from derivations.notes.meaning.values import Tensor, Unsupported, Value, delta, whole
from derivations.notes.meaning.workspace import Alias, Atom, Env, Use
from derivations.syntax.formulas.tree import Node, Number
from derivations.terms import EULER, ONE, PI, ZERO, Term, call, lift, rvar, var
from derivations.terms.sequences import entry, value_at

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

#: What every random function and family depends on.
OUTCOME = rvar("#outcome")


def evaluate(tr: Translator, named: Reference, env: Env, arguments: tuple[Node, ...] | None = None) -> Value:
    name, subscripts = named
    if (
        len(subscripts) == 1
        and isinstance(subscripts[0], Number)
        and 10 < subscripts[0].value < 100
        and tr.shapes.of(name, 0) == 2
    ):
        subscripts = tuple(Number(lift(int(digit)).value) for digit in str(subscripts[0].value))
    bound = env.bound.get(name)
    if isinstance(bound, Alias) and bound.member is None:
        return evaluate(
            tr,
            Reference(bound.name, subscripts),
            replace(env, bound={k: v for k, v in env.bound.items() if k != name}),
            arguments,
        )
    if bound is not None and not isinstance(bound, Alias) and (not subscripts or isinstance(bound, Tensor)):
        if arguments is not None:
            raise Unsupported("a variable used as a function")
        return select(tr, nudged(bound, name, (), env), subscripts, env)
    if bound is None or not isinstance(bound, Alias):
        defined = unfold(tr, name, subscripts, arguments, env)
        if defined is not None:
            return defined
        if (standing := _standing(tr, name, subscripts, arguments, env)) is not None:
            return standing
    # The last subscripts may pick an entry out of a vector or a matrix.
    own = len(subscripts)
    if (name, own) not in tr.shapes.ranks:
        own = next((k for k in range(own - 1, -1, -1) if tr.shapes.ranks.get((name, k), 0) >= own - k), own)
    if arguments is None and own < len(subscripts) and all(is_index(tr, s, env) for s in subscripts[own:]):
        return select(tr, evaluate(tr, Reference(name, subscripts[:own]), env), subscripts[own:], env)
    return _unknown(tr, name, subscripts, arguments, env)


def _standing(
    tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: object, env: Env
) -> Value | None:
    setting = tr.setting
    if arguments is not None:
        return None
    if (
        setting.has(name, "identity", firmly=not tr.concrete)
        or (name in ("I", "bold I", "bb I") and not setting.is_known(name) and not setting.is_random(name))
    ) and (len(subscripts) == 2 or name not in ("I",) or any(tr.shapes.ranks.values())):
        identity = Tensor((None, None), delta)
        return select(tr, identity, subscripts, env) if len(subscripts) == 2 else identity
    if setting.is_known(name) or setting.properties.get(name):
        return None
    if (
        name in ("e", "pi")
        and not subscripts
        and not tr.shapes.of(name, 0)
        and not any(h.names == (name,) for h in setting.hypotheses)
    ):
        return EULER if name == "e" else PI
    if name == "bold 1" and len(subscripts) < 2:
        return Tensor((None,), lambda _: ONE)
    if name == "bold 0":
        return ZERO
    if name == "delta" and len(subscripts) == 2:
        return delta(*(index_value(tr, subscript, env) for subscript in subscripts))
    return None


def _unknown(
    tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: tuple[Node, ...] | None, env: Env
) -> Value:
    setting, alias = tr.setting, env.bound.get(name)
    own, indices = split_subscripts(tr, name, subscripts, env)
    if tr.sizes is not None and name in tr.sizes and not subscripts and arguments is None:
        if env.nudges.get(name):
            raise Unsupported("a derivative in a whole number")
        tr.note(name)
        tr.uses.append(Use(name, (), lift(tr.sizes[name]), ()))
        return lift(tr.sizes[name])
    member = alias.member if isinstance(alias, Alias) and not tr.concrete else None
    label = alias.name + own.removeprefix(name) if isinstance(alias, Alias) else own
    if alias is None or not isinstance(alias, Alias):
        tr.note(name)
    rank = tr.shapes.of(name, len(subscripts))
    values: tuple[Term, ...] = ()
    if arguments is not None:
        rank = 1 if name in tr.shapes.vector_valued else 0
        tr.functions.add(name)
        if (
            tr.concrete
            and (made := templates.applied(tr, name, arguments, env, plain=not subscripts and not rank))
            is not None
        ):
            return made
        values = tuple(term for argument in arguments for term in tr.argument(argument, env))
    elif setting.is_function(name) and env.nudges:
        raise Unsupported("a function without its arguments")
    random = name in env.drawn or setting.is_random(name)
    if arguments is not None and name not in env.drawn and not setting.has(name, "random"):
        random = (
            env.averaged
            and not isinstance(alias, Alias)
            and not any(v.is_random for v in (*values, *indices))
            and not setting.is_function(name)
            and name not in tr.outside
        )
    elif env.drawn and not random and "hat" in name and not isinstance(alias, Alias):
        random = True  # an estimate depends on what is drawn
    if random and name not in env.drawn and not setting.has(name, "random") and name not in "XYZ":
        tr.unsure.append(f"the text does not say whether {name} is random")
    tag = env.drawn.get(name, "")
    shape = shape_of(tr, name, len(subscripts), rank, env) if rank else ()

    def entry_at(*at: Term) -> Term:
        tr.spend()
        if len(at) == 2 and setting.has(name, "symmetric", firmly=not tr.concrete):
            tr.symmetric.add(label)
            at = tuple(sorted(at, key=lambda index: index.order))
        if member is not None:
            inside = (*indices, *values)
            found = (
                value_at(member, *inside, *at)
                if inside or len(at) > 1
                else entry(member, at[0])
                if at
                else member
            )
        else:
            found = _atom(tr, label + (f"~{tag}" if tag else ""), indices, values, shape, at, random=random)
        tr.owners[found] = name
        kind = setting.kinds.get((name, len(subscripts)))
        if rank is None or (kind is not None and not kind.firm and kind.sort != "integer"):
            tr.vague[found] = own
        return found

    value: Value = Tensor(shape, entry_at) if rank else entry_at()
    if not isinstance(alias, Alias):
        tr.uses.append(Use(name, indices, value, tuple(tr.binders)))
    return nudged(value, own, indices, env)


def _atom(
    tr: Translator,
    name: str,
    indices: tuple[Term, ...],
    values: tuple[Term, ...],
    shape: tuple[Term, ...],
    at: tuple[Term, ...],
    *,
    random: bool,
) -> Term:
    numbers = [whole(index) for index in (*indices, *at)]
    if values or None in numbers or (numbers and not tr.concrete):
        return call(name, *indices, *values, *at, *([OUTCOME] if random else []))
    written = ",".join(map(str, numbers[: len(indices)]))
    symbol = name if not indices else f"{name}({written})" if name.endswith(RAISED) else f"{name}_{written}"
    place = tuple(k for k in numbers[len(indices) :] if k is not None)
    found = (rvar if random else var)(symbol + (f"[{','.join(map(str, place))}]" if place else ""))
    tr.atoms[found] = Atom(symbol, tuple(whole(size) or 0 for size in shape), place)
    return found
