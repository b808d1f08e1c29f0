"""The value of a symbol with its subscripts and arguments: bound, defined, standing notation, or unknown."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.notes.context.facts import Definition
from derivations.notes.context.names import INDEX_LETTERS, RAISED, Reference, letter, names_in, offset, plain_name, reference
from derivations.notes.context.names import references as references_in
from derivations.notes.formulas import show
from derivations.notes.formulas.tree import Node, Number, Symbol
from derivations.notes.meaning import templates
from derivations.notes.meaning.values import Tensor, Unsupported, Value, add, delta, times, whole
from derivations.notes.meaning.workspace import Alias, Atom, Env, Use
from derivations.terms import EULER, ONE, PI, ZERO, Term, call, index_range, lift, rvar, var
from derivations.terms.sequences import entry, value_at

if TYPE_CHECKING:
    from derivations.notes.meaning.translator import Translator

#: What every random function and family depends on.
OUTCOME = rvar("#outcome")
MAX_UNFOLDING = 12


def _is_index(tr: Translator, node: Node, env: Env) -> bool:
    """Whether a subscript counts, as in x_i, or is a label, as in sigma_X."""
    name = plain_name(node)
    if name is not None and isinstance(alias := env.bound.get(name), Alias) and alias.member is None:
        return letter(alias.name) in INDEX_LETTERS
    if name is None:
        return isinstance(node, Number) or offset(node) is not None or any(
            used in env.bound or letter(used) in INDEX_LETTERS for used in names_in(node)
        )
    limit = name in tr.counters or tr.setting.sort(name) == "integer"
    return name in env.bound or name in env.drawn or letter(name) in INDEX_LETTERS or limit


def _index(tr: Translator, node: Node, env: Env) -> Term:
    name = plain_name(node)
    if name is not None and isinstance(alias := env.bound.get(name), Alias) and alias.member is not None:
        return alias.member
    with tr.as_limit():
        value = tr.argument(node, env)[0]
    return value if value.is_random or not tr.concrete else tr.size(value, index=True)


def evaluate(tr: Translator, named: Reference, env: Env, arguments: tuple[Node, ...] | None = None) -> Value:
    name, subscripts = named
    if len(subscripts) == 1 and isinstance(subscripts[0], Number) and 10 < subscripts[0].value < 100:
        if tr.shapes.of(name, 0) == 2:
            subscripts = tuple(Number(lift(int(digit)).value) for digit in str(subscripts[0].value))
    bound = env.bound.get(name)
    if isinstance(bound, Alias) and bound.member is None:
        return evaluate(tr, Reference(bound.name, subscripts), replace(env, bound={k: v for k, v in env.bound.items() if k != name}), arguments)
    if bound is not None and not isinstance(bound, Alias) and (not subscripts or isinstance(bound, Tensor)):
        if arguments is not None:
            raise Unsupported("a variable used as a function")
        return select(tr, _nudged(bound, name, (), env), subscripts, env)
    if bound is None or not isinstance(bound, Alias):
        defined = _unfold(tr, name, subscripts, arguments, env)
        if defined is not None:
            return defined
        if (standing := _standing(tr, name, subscripts, arguments, env)) is not None:
            return standing
    # The last subscripts may pick an entry out of a vector or a matrix.
    own = len(subscripts)
    if (name, own) not in tr.shapes.ranks:
        own = next((k for k in range(own - 1, -1, -1) if tr.shapes.ranks.get((name, k), 0) >= own - k), own)
    if arguments is None and own < len(subscripts) and all(_is_index(tr, s, env) for s in subscripts[own:]):
        return select(tr, evaluate(tr, Reference(name, subscripts[:own]), env), subscripts[own:], env)
    return _unknown(tr, name, subscripts, arguments, env)


def select(tr: Translator, value: Value, subscripts: tuple[Node, ...], env: Env) -> Value:
    if not subscripts:
        return value
    if not isinstance(value, Tensor) or len(value.shape) != len(subscripts):
        raise Unsupported("a subscript that picks no entry")
    at = [_index(tr, subscript, env) for subscript in subscripts]
    for index, size in zip(at, value.shape, strict=True):
        k, n = whole(index), whole(size)
        if k is not None and (k < 1 or (n is not None and k > n)):
            raise Unsupported("an index out of range")
        if index.op == "var" and "#" not in index.name and size is not None:
            tr.given.append(index_range(index, ONE, size))
    return value.entry(*at)


def _nudged(value: Value, name: str, indices: tuple[Term, ...], env: Env) -> Value:
    nudges = env.nudges.get(name)
    if not nudges:
        return value

    def moved(term: Term, at: tuple[Term, ...]) -> Term:
        if any(len(nudge.at) != len(at) for nudge in nudges):
            raise Unsupported("a derivative in a symbol that is used in two ways")
        return add((term, *(times(n.amount, *map(delta, at, n.at)) for n in nudges)))

    if isinstance(value, Term):
        return moved(value, indices)
    return Tensor(value.shape, lambda *at: moved(value.entry(*at), (*indices, *at)), value.row)


def split_subscripts(tr: Translator, name: str, subscripts: tuple[Node, ...], env: Env) -> tuple[str, tuple[Term, ...]]:
    """The name with its labels, and the values of its indices."""
    passed = {Symbol(own): Symbol(alias.name) for own, alias in env.bound.items() if isinstance(alias, Alias)}
    labels = [show(passed.get(s, s) if isinstance(s, Symbol) else s) for s in subscripts if not _is_index(tr, s, env)]
    return "_".join((name, *labels)), tuple(_index(tr, s, env) for s in subscripts if _is_index(tr, s, env))


def _standing(tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: object, env: Env) -> Value | None:
    setting = tr.setting
    if arguments is not None:
        return None
    if setting.has(name, "identity") or (name in ("I", "bold I", "bb I") and not setting.is_known(name) and not setting.is_random(name)):
        if len(subscripts) == 2 or name not in ("I",) or any(tr.shapes.ranks.values()):
            identity = Tensor((None, None), delta)
            return select(tr, identity, subscripts, env) if len(subscripts) == 2 else identity
    if setting.is_known(name) or setting.properties.get(name):
        return None
    if name in ("e", "pi") and not subscripts and not tr.shapes.of(name, 0) and not any(h.names == (name,) for h in setting.hypotheses):
        return EULER if name == "e" else PI
    if name == "bold 1" and len(subscripts) < 2:
        return Tensor((None,), lambda _: ONE)
    if name == "bold 0":
        return ZERO
    if name == "delta" and len(subscripts) == 2:
        return delta(*(_index(tr, subscript, env) for subscript in subscripts))
    return None


def _match(tr: Translator, definition: Definition, subscripts: tuple[Node, ...], env: Env) -> Env | None:
    """The environment in which the definition's body gives the symbol with these subscripts."""
    inner, used = env, tr.setting.unfolded(definition.body)
    recursive = definition.name in names_in(definition.body)
    for pattern, subscript in zip(definition.subscripts, subscripts, strict=True):
        general = offset(pattern)
        if general is None or general[0] not in used:
            same = pattern == subscript or (isinstance(pattern, Number) and _is_index(tr, subscript, env) and _index(tr, subscript, env) is lift(pattern.value))
            if not same:
                return None
        elif not _is_index(tr, subscript, env) and not general[1] and not recursive:
            inner = inner if pattern == subscript else _pass(tr, general[0], subscript, env, inner)
        elif letter(general[0]) not in INDEX_LETTERS and not recursive and not general[1]:
            inner = _pass(tr, general[0], subscript, env, inner)
        else:
            value = _index(tr, subscript, env)
            if recursive and not _goes_back(tr, definition, value, general):
                return None
            inner = inner.binding(general[0], _shifted(value, -general[1]))
    return inner


def _position(index: Term) -> tuple[Term, int]:
    if index.op == "add" and len(index.args) == 2 and (k := whole(index.args[1])) is not None:
        base, more = _position(index.args[0])
        return base, k + more
    return index, 0


def _shifted(index: Term, by: int) -> Term:
    base, k = _position(index)
    return add((base, lift(k + by)))


def _goes_back(tr: Translator, definition: Definition, index: Term, pattern: tuple[str, int]) -> bool:
    """Whether to unfold a recurrence: in an instance down to 0, in general down to the step's earliest term."""
    def offsets(*nodes: Node) -> list[int]:
        named = (r for node in nodes for r in references_in(node) if r.name == definition.name and r.subscripts)
        return [found[1] for r in named if (found := offset(r.subscripts[0]))]

    reach = pattern[1] - min(offsets(definition.body), default=pattern[1])
    if reach <= 0:
        return False
    if (k := whole(index)) is not None:
        return k >= reach
    return _position(index)[1] > min([pattern[1] - 1, *offsets(*tr.setting.sides)])


def _pass(tr: Translator, parameter: str, argument: Node, env: Env, inner: Env) -> Env:
    """Bind a parameter. A bare symbol of unknown kind is passed by name, as it may be a function."""
    name = plain_name(argument)
    if name is not None and isinstance(env.bound.get(name), Alias):
        return inner.binding(parameter, env.bound[name])
    if name is not None and name not in env.bound and name not in env.nudges:
        if name == parameter:
            return inner if name not in inner.bound else replace(inner, bound={k: v for k, v in inner.bound.items() if k != name})
        if tr.setting.is_function(name) or parameter not in tr.setting.bare or tr.setting.is_indexed(name):
            return inner.binding(parameter, Alias(name))
    return inner.binding(parameter, tr.value(argument, env))


def definition_for(tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: tuple[Node, ...] | None, env: Env) -> tuple[Definition, Env] | None:
    candidates = sorted(tr.setting.definitions.get(name, ()), key=lambda d: not all(isinstance(s, Number) for s in d.subscripts))
    for definition in candidates:
        if len(definition.subscripts) != len(subscripts):
            continue
        if arguments is not None and len(definition.parameters or ()) != len(arguments):
            continue
        if (inner := _match(tr, definition, subscripts, env)) is not None:
            for parameter, argument in zip(definition.parameters or (), arguments or (), strict=False):
                own = reference(parameter)
                if own is None or own.subscripts:
                    if parameter != argument:
                        raise Unsupported("a function of an indexed parameter")
                else:
                    inner = _pass(tr, own.name, argument, env, inner)
            return definition, inner
    return None


def body_of(tr: Translator, definition: Definition, env: Env) -> Value:
    if len(env.unfolding) > MAX_UNFOLDING or (definition.name in env.unfolding and not (definition.subscripts or definition.parameters)):
        raise Unsupported("definitions that go round in a circle")
    inner = replace(env, unfolding=(*env.unfolding, definition.name))
    tr.used.append(definition)
    if definition.distant:
        tr.unsure.append(f"{definition.text} may no longer hold")
    for condition in definition.conditions:
        tr.guard(tr.formula(condition, inner))
    return tr.value(definition.body, inner)


def _unfold(tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: tuple[Node, ...] | None, env: Env) -> Value | None:
    definitions = tr.setting.definitions.get(name)
    if not definitions:
        return None
    found = definition_for(tr, name, subscripts, arguments, env)
    if found is None:
        if arguments is None and not subscripts and (rank := tr.shapes.of(name, 0)) and any(len(d.subscripts) == rank for d in definitions) and not tr.shapes.ranks.get((name, rank)):
            return _from_entries(tr, name, rank, env)
        if subscripts and (whole_one := definition_for(tr, name, (), arguments, env)):
            value = _nudged(body_of(tr, *whole_one), name, (), env)
            if isinstance(value, Tensor) and not tr.shapes.ranks.get((name, len(subscripts))):
                return select(tr, value, subscripts, env)
        if not any(d.name in names_in(d.body) or all(isinstance(s, Number) for s in d.subscripts) and d.subscripts for d in definitions):
            tr.unsure.append(f"{name} is defined in another form")
        return None
    definition, inner = found
    if arguments is None and definition.parameters is not None and not env.nudges:
        tr.unsure.append(f"{name} stands without its arguments")
    marks = len(tr.unsure), len(tr.guards), len(tr.uses)
    depends = not {*env.bound, *env.nudges}.isdisjoint(set(tr.setting.unfolded(definition.body)) - set(names_in(*definition.subscripts, *definition.parameters or ())))
    try:
        value = body_of(tr, definition, inner)
        if isinstance(value, Term) and value.size <= 2 and tr.vague.get(value, "").lower().startswith("opaque") and not depends:
            raise Unsupported("a definition that is not understood")
    except Unsupported:
        if depends or env.unfolding or env.averaged or tr.concrete:
            raise
        # The symbol stays an unknown, which is enough for many a proof.
        del tr.unsure[marks[0] :], tr.guards[marks[1] :], tr.uses[marks[2] :]
        tr.unsure.append(f"the reader cannot work out {definition.text[:60]}")
        return None
    own, indices = split_subscripts(tr, name, subscripts, env)
    tr.uses.append(Use(name, indices, value, tuple(tr.binders)))
    return _nudged(value, own, indices, env)


def _from_entries(tr: Translator, name: str, rank: int, env: Env) -> Tensor:
    """A vector or a matrix that is defined entry by entry."""
    def entry_at(*at: Term) -> Term:
        inner = env
        for k, index in enumerate(at):
            inner = inner.binding(f"#{k}", index)
        value = evaluate(tr, Reference(name, tuple(Symbol(f"#{k}") for k in range(rank))), inner)
        if isinstance(value, Tensor):
            raise Unsupported("numbers, vectors and matrices mixed")
        return value

    return Tensor(_shape(tr, name, 0, rank, env), entry_at)


def _shape(tr: Translator, name: str, count: int, rank: int, env: Env) -> tuple[Term, ...]:
    kind = tr.setting.kinds.get((name, count))
    declared = kind.dimensions if kind and len(kind.dimensions) == rank and kind.sort != "function" else (None,) * rank
    with tr.as_limit(silently=True):
        return tuple(tr.size(None if size is None else tr.number(size, Env())) for size in (s or tr.ambient for s in declared))


def _unknown(tr: Translator, name: str, subscripts: tuple[Node, ...], arguments: tuple[Node, ...] | None, env: Env) -> Value:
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
        if tr.concrete and (made := templates.applied(tr, name, arguments, env, plain=not subscripts and not rank)) is not None:
            return made
        values = tuple(term for argument in arguments for term in tr.argument(argument, env))
    elif setting.is_function(name) and env.nudges:
        raise Unsupported("a function without its arguments")
    random = name in env.drawn or setting.is_random(name)
    if arguments is not None and name not in env.drawn and not setting.has(name, "random"):
        random = env.averaged and not isinstance(alias, Alias) and not any(v.is_random for v in (*values, *indices)) and not setting.is_function(name) and name not in tr.outside
    elif env.drawn and not random and "hat" in name and not isinstance(alias, Alias):
        random = True  # an estimate depends on what is drawn
    if random and name not in env.drawn and not setting.has(name, "random") and name not in "XYZ":
        tr.unsure.append(f"the text does not say whether {name} is random")
    tag = env.drawn.get(name, "")
    shape = _shape(tr, name, len(subscripts), rank, env) if rank else ()

    def entry_at(*at: Term) -> Term:
        tr.spend()
        if len(at) == 2 and setting.has(name, "symmetric", firmly=not tr.concrete):
            tr.symmetric.add(label)
            at = tuple(sorted(at, key=lambda index: index.order))
        if member is not None:
            inside = (*indices, *values)
            found = value_at(member, *inside, *at) if inside or len(at) > 1 else entry(member, at[0]) if at else member
        else:
            found = _atom(tr, label + (f"~{tag}" if tag else ""), indices, values, shape, at, random=random)
        tr.owners[found] = name
        if rank is None or (name, len(subscripts)) in setting.kinds and not setting.kinds[name, len(subscripts)].firm:
            tr.vague[found] = own
        return found

    value: Value = Tensor(shape, entry_at) if rank else entry_at()
    if not isinstance(alias, Alias):
        tr.uses.append(Use(name, indices, value, tuple(tr.binders)))
    return _nudged(value, own, indices, env)


def _atom(tr: Translator, name: str, indices: tuple[Term, ...], values: tuple[Term, ...], shape: tuple[Term, ...], at: tuple[Term, ...], *, random: bool) -> Term:
    numbers = [whole(index) for index in (*indices, *at)]
    if values or None in numbers or (numbers and not tr.concrete):
        return call(name, *indices, *values, *at, *([OUTCOME] if random else []))
    written = ",".join(map(str, numbers[: len(indices)]))
    symbol = name if not indices else f"{name}({written})" if name.endswith(RAISED) else f"{name}_{written}"
    place = tuple(k for k in numbers[len(indices) :] if k is not None)
    found = (rvar if random else var)(symbol + (f"[{','.join(map(str, place))}]" if place else ""))
    tr.atoms[found] = Atom(symbol, tuple(whole(size) or 0 for size in shape), place)
    return found
