"""Resolves a symbol with its subscripts and arguments: bound, defined, standing notation, or unknown."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from derivations.notes.context.facts import Definition
from derivations.notes.context.names import INDEX_LETTERS, letter, names_in, plain_name
from derivations.notes.meaning import customs, definitions
from derivations.notes.meaning.definitions import Use
from derivations.notes.meaning.scopes import Scope, Value, applied, bracketed
from derivations.notes.meaning.symbols import Entity, Symbols, Unsupported, subscripted
from derivations.syntax.formulas import tree as t
from derivations.terms.build import OUTCOME
from derivations.terms.sequences import EVAL

MAX_UNFOLDING = 12


class References(ABC):
    def __init__(self, symbols: Symbols) -> None:
        self.symbols, self.setting = symbols, symbols.setting

    @abstractmethod
    def resolve(self, node: t.Node, scope: Scope) -> t.Node:
        """The node with identifiers for its names, and with nothing left that only the context can tell."""

    def passed(self, node: t.Node, scope: Scope) -> Value:
        name = plain_name(node)
        return self.resolve(node, scope) if name is None else scope.values.get(name, name)

    def subscripts(self, nodes: tuple[t.Node, ...], scope: Scope) -> tuple[Value, ...]:
        with self.symbols.as_limit():
            return tuple(self.passed(node, scope) for node in nodes)

    def force(self, value: Value, scope: Scope) -> t.Node:
        return self.named(Use(value), scope.without(value)) if isinstance(value, str) else value

    def _indices(self, values: tuple[Value, ...], scope: Scope) -> tuple[t.Node, ...]:
        with self.symbols.as_limit():
            return tuple(self.force(value, scope) for value in values)

    def variable(self, name: str, scope: Scope) -> t.Symbol:
        """One to be bound. It captures nothing that was put for a parameter, nor a family of its name."""
        held = (v for v in scope.values.values() if not isinstance(v, str))
        taken = {part.name for value in held for part in t.walk(value) if isinstance(part, t.Symbol)}
        passed = name in scope.values.values() or self._has_family(name)
        options = (self.symbols.identifier(name, use=k or None) for k in range(passed, len(taken) + 2))
        found = next(option for option in options if option not in taken)
        self.symbols.bound.add(found)
        return t.Symbol(found)

    def _has_family(self, name: str) -> bool:
        """Whether x_i is something else than an entry of x."""
        setting = self.setting
        if setting.rank(name, 1) or any(d.subscripts for d in setting.definitions.get(name, ())):
            return True
        scalar = setting.sort(name) in ("scalar", "integer") or (name, 1) in setting.kinds
        scalar |= name in setting.unscripted - setting.passed and not setting.has_arrays
        return scalar and not setting.rank(name) and setting.is_indexed(name)

    def named(self, use: Use, scope: Scope) -> t.Node:
        name, subscripts, arguments = use
        if (own := scope.values.get(definitions.key(name, subscripts))) is not None:
            return self._bound(name, own, use._replace(subscripts=()), scope)
        if (whole := scope.values.get(name)) is not None and not self._has_family(name):
            return self._bound(name, whole, use, scope)
        if (defined := self._unfolded(use, scope)) is not None:
            return defined
        return (arguments is None and self._standing(use, scope)) or self._unknown(use, scope)

    def _bound(self, name: str, value: Value, use: Use, scope: Scope) -> t.Node:
        if isinstance(value, str):
            return self.named(use._replace(name=value), scope.without(name, value))
        if use.subscripts and not self.setting.rank(name):
            self.symbols.unsure.append(f"nothing says that {name} is a vector")
        base = value if isinstance(value, t.Symbol | t.Number) else bracketed(value)
        node = subscripted(base, self._indices(use.subscripts, scope))
        if use.arguments is None:
            return node
        return bracketed(applied(t.Symbol(EVAL), node, *(self.force(a, scope) for a in use.arguments)))

    def _unfolded(self, use: Use, scope: Scope) -> t.Node | None:
        own = self.setting.definitions.get(use.name)
        if not own:
            return None

        def index(value: Value) -> t.Node:
            return self._indices((value,), scope)[0]

        if found := definitions.matching(self.setting, use, index):
            if use.arguments is None and found[0].parameters is not None and not self.symbols.varied:
                self.symbols.unsure.append(f"{use.name} stands without its arguments")
            return self._body(*found, scope)
        entry = use.subscripts and use.name not in scope.unfolding and not self._has_family(use.name)
        found = definitions.matching(self.setting, use._replace(subscripts=()), index) if entry else None
        if found and (use.arguments is None) == (found[0].parameters is None):
            return subscripted(self._body(*found, scope), self._indices(use.subscripts, scope))
        self._left_standing(use, own, index, scope)
        return None

    def _left_standing(
        self, use: Use, own: list[Definition], index: Callable[[Value], t.Node], scope: Scope
    ) -> None:
        symbols, setting = self.symbols, self.setting
        for definition in own:
            local = (use.name, *names_in(*definition.subscripts, *definition.parameters or ()))
            if {*scope.values, *symbols.varied}.intersection(setting.unfolded(definition.body)) - {*local}:
                symbols.doubt(f"{use.name} may depend on a bound variable")
        if use.subscripts and any(map(definitions.is_recursive, own)):
            base, k = definitions.position(index(use.subscripts[0]))
            if base is None and k < definitions.first_index(setting, use.name):
                raise Unsupported("an index out of range")
            if base is not None:
                symbols.unsure.append(f"{use.name} is defined by a recurrence")
                if isinstance(base, t.Symbol) and not scope.is_variable(base):
                    symbols.recurrent.add(symbols.owners.get(base.name, base.name))
        elif not any(d.subscripts and all(isinstance(s, t.Number) for s in d.subscripts) for d in own):
            symbols.unsure.append(f"{use.name} is defined in another form")

    def _body(self, definition: Definition, values: dict[str, Value], scope: Scope) -> t.Node:
        plain = not (definition.subscripts or definition.parameters)
        if len(scope.unfolding) > MAX_UNFOLDING or (plain and definition.name in scope.unfolding):
            raise Unsupported("definitions that go round in a circle")
        inner = replace(scope.binding(values), unfolding=(*scope.unfolding, definition.name))
        self.symbols.used.append(definition)
        if definition.distant:
            self.symbols.unsure.append(f"{definition.text} may no longer hold")
        conditions = [self.resolve(condition, inner) for condition in definition.conditions]
        for own in definition.ranges:
            indices = [(name, values[name]) for name in names_in(own) if name in values]
            if not (
                indices and all(isinstance(v, str) and self.setting.runs_freely(v, n) for n, v in indices)
            ):
                conditions.append(self.index_range(own, inner))
        self.symbols.guards += map(scope.closed, conditions)
        return bracketed(self.resolve(definition.body, inner))

    def index_range(self, node: t.Node, scope: Scope) -> t.Node:
        match node:
            case t.Chain((index, t.Bracket("{}", (first, *between, t.Mark("infinity")))), _):
                if between[:-1] not in ([], [t.Number(getattr(first, "value", Fraction(0)) + 1)]):
                    raise Unsupported("an index that skips values")
                node = t.Chain((index, first), (t.Relation("ge"),))
        with self.symbols.as_limit():
            return self.resolve(node, scope)

    def _standing(self, use: Use, scope: Scope) -> t.Node | None:
        setting, (name, subscripts, _) = self.setting, use
        unclaimed = not (setting.is_known(name) or setting.properties.get(name) or setting.is_random(name))
        identity = setting.has(name, "identity", firmly=True) or (
            unclaimed and letter(name) == name.split(" ")[-1] == "I" and (name != "I" or setting.has_arrays)
        )
        if len(subscripts) == 2 and (identity or (unclaimed and name == "delta")):
            return t.Indicator(t.Chain(self._indices(subscripts, scope), (t.Relation("eq"),)))
        if identity or (unclaimed and name == "bold 1"):
            self.symbols.owners.setdefault("I", name)
            return subscripted(t.Symbol("I" if identity else "1"), self._indices(subscripts, scope))
        if not unclaimed or subscripts or any(h.names == (name,) for h in setting.hypotheses):
            return None
        return t.Symbol(name) if name in ("e", "pi") else t.Number(Fraction(0)) if name == "bold 0" else None

    def _is_index(self, name: str, value: Value, scope: Scope) -> bool:
        """Whether a subscript counts, as in x_i, or is a label, as in sigma_X or a lone x_1."""
        setting = self.setting
        if not isinstance(value, str):
            return not isinstance(value, t.Number) or setting.is_family(name)
        counts = value in setting.counters or setting.sort(value) == "integer" or value in scope.drawn
        varies = value in self.symbols.varied or bool(setting.definitions.get(value))
        listed = setting.has_running_index(name) or bool(setting.rank(name))
        return counts or varies or listed or letter(value) in INDEX_LETTERS

    def _unknown(self, use: Use, scope: Scope) -> t.Node:
        symbols, setting, (name, subscripts, arguments) = self.symbols, self.setting, use
        count = len(subscripts)
        if arguments is None and not setting.rank(name, count):
            for own in (k for k in range(1, count) if setting.rank(name, k) == count - k):
                member = self._unknown(Use(name, subscripts[:own]), scope)
                return subscripted(bracketed(member), self._indices(subscripts[own:], scope))
        indices = self._indices(tuple(s for s in subscripts if self._is_index(name, s, scope)), scope)
        fixed = (s for s in subscripts if not self._is_index(name, s, scope))
        labels = tuple(s if isinstance(s, str) else definitions.key("", (s,))[1:] for s in fixed)
        labels += scope.drawn.get(name, ())
        if arguments is None:
            if setting.is_function(name):
                symbols.unsure.append(f"the function {name} stands without its arguments")
                symbols.unprovable += symbols.unsure[-1:] if symbols.varied else ()
            entity = Entity(name, symbols.identifier(name, labels), count, len(indices))
            if indices and setting.rank(name):
                symbols.note(Entity(name, entity.identifier))
                if customs.is_listed_apart(setting, name, count):
                    symbols.doubt(f"the members of {name} may or may not be its entries")
            estimate = bool(scope.drawn) and "hat" in name  # it depends on what is drawn
            random = name in setting.drawn or setting.is_random(name) or estimate
            node = entity.member(*indices)
        else:
            points = tuple(self.force(argument, scope) for argument in arguments)
            identifier = symbols.identifier(name, labels, ("function", len(indices), len(points)))
            entity = Entity(name, identifier, count, len(indices), len(points))
            inside = (p for node in (*indices, *points) for p in t.walk(node) if isinstance(p, t.Symbol))
            random = (name in setting.drawn or setting.has(name, "random") is not None) or (
                scope.averaged
                and not (setting.is_function(name) or name in setting.outside)
                and not any(part.name in symbols.random for part in inside)
            )
            node = applied(entity.member(*indices), *points, *[t.Symbol(OUTCOME.name)] * random)
        symbols.note(entity)
        if random:
            symbols.random.add(entity.identifier)
            if not (name in setting.drawn or setting.has(name, "random", "event") or name in "XYZ"):
                symbols.unsure.append(f"the text does not say whether {name} is random")
        return node if arguments is None else bracketed(node)
