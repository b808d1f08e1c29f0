"""Rewrites a formula so that it means the same without its context.

Each name becomes an identifier or the body of its definition, each `f(x)` plainly a call or a product, and
notation that the text may have redefined an atom. Nothing is worked out.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from derivations.notes.context.names import (
    INDEX_LETTERS,
    Reference,
    indices,
    is_number_set,
    letter,
    listed,
    names_in,
    plain_name,
    reference,
    references,
    split_power,
)
from derivations.notes.context.notation import notation_of
from derivations.notes.meaning import customs
from derivations.notes.meaning.definitions import Use, key
from derivations.notes.meaning.references import References
from derivations.notes.meaning.scopes import Scope, applied, bracketed
from derivations.notes.meaning.setting import arguments_of, distribution_of, drawn_by
from derivations.notes.meaning.symbols import Entity, Symbols, Unsupported, subscripted
from derivations.syntax.elaboration.atoms import atom, where
from derivations.syntax.elaboration.spelling import unbracketed
from derivations.syntax.formulas import tree as t
from derivations.terms.sequences import DIMENSION

MAX_WORK = 5_000
_N = TypeVar("_N", bound=t.Node)
_ZERO, _ONE, _TWO = (t.Number(Fraction(k)) for k in range(3))
_EQUALS = (t.Relation("eq"),)


class Resolver(References):
    def __init__(self, symbols: Symbols) -> None:
        super().__init__(symbols)
        self._work = 0

    def resolve(self, node: t.Node, scope: Scope) -> t.Node:
        self._work += 1
        if self._work > MAX_WORK:
            raise Unsupported("too large to write out")
        if (redefinition := self.setting.opaque.get(notation_of(node) or "")) is not None:
            what = f"notation that the text may redefine ({redefinition.text})"
            return self._atom(self._parts(node, scope), what)
        match node:
            case t.Symbol() | t.Script():
                return self._scripted(node, scope)
            case t.Mark("slot") if "slot" in scope.values:
                return self.force(scope.values["slot"], scope)
            case t.Either(readings, kind):
                doubtful = set(names_in(readings[-1])) - set(names_in(readings[0]))
                settled = kind == "scope" and doubtful.isdisjoint(names_in(*self.setting.sides))
                return self.resolve(
                    readings[0 if settled else self.symbols.choose(node, len(readings))], scope
                )
            case t.Run(factors, as_call):
                found = list(self._factors(list(factors), scope))
                if as_call and len(found) > 1:  # `\log x (1 - x)`, where x is no function
                    self.symbols.doubt("it is not clear how far an operand reaches")
                return t.Run(tuple(found)) if len(found) > 1 else found[0]
            case t.Bracket("{}", (inner,), ()) if isinstance(inner, t.Number) or plain_name(inner):
                self.symbols.unsure.append("braces may be a set")
            case t.Bracket("{}", (element,), given) if given:
                self.symbols.unsure.append("it is not clear what a set-builder binds")
                return self._parts(node, self._binding(_bound_by((element,)), scope))
            case t.Bracket("||", (inner,), ()) if customs.may_be_set(self.setting, inner, scope):
                return self._atom(self._parts(node, scope), "the size of a set")
            case t.Quantified(_, ranges):
                return self._parts(node, self._binding(_bound_by(ranges), scope))
            case t.Norm() | t.Inner() if node.kind is not None:
                return self._of_kind(node, node.kind, scope)
            case t.Apply("log" | "sign", (_,), None):
                return self._by_convention(self._parts(node, scope))
            case t.Statistic():
                return self._statistic(node, scope)
            case t.Big():
                return self._big(node, scope)
            case t.Integral(body, variable) if variable is not None and (name := plain_name(variable)):
                inner_scope = self._binding([name], scope)
                ends = self._parts(replace(node, body=_ONE, variable=None), scope)
                own, body = (self.resolve(part, inner_scope) for part in (variable, body))
                return replace(ends, body=body, variable=own)
            case t.Derivative() | t.Gradient():
                return self._derivative(node, scope)
            case t.Words() | t.Unreadable() | t.Mark("previous"):
                raise Unsupported("words, dots or a list as a value")
        return self._parts(node, scope)

    def _parts(self, node: _N, scope: Scope) -> _N:
        def visit(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(visit, value))
            return self.resolve(value, scope) if isinstance(value, t.Node) else value

        return replace(node, **{slot: visit(value) for slot, value in vars(node).items()})

    def _atom(self, resolved: t.Node, what: str) -> t.Node:
        self.symbols.unsure.append(f"the reader cannot work out {what}")
        return atom(resolved)

    def _binding(self, names: Sequence[str], scope: Scope) -> Scope:
        """The scope under a binder, whose range is yet to be filled in."""
        for name in names:
            scope = scope.binding({name: self.variable(name, scope)})
        own = tuple(self.force(scope.values[name], scope) for name in names)
        return replace(scope, binders=(*scope.binders, t.Big("sup", own, own, None, _ONE)))

    def _of_kind(self, node: t.Norm | t.Inner, kind: t.Node, scope: Scope) -> t.Node:
        name = plain_name(kind)
        if name is None or self.setting.is_known(name) or name in scope.values or name in ("p", "q"):
            return self._parts(node, scope)
        found = replace(self._parts(replace(node, kind=None), scope), kind=kind)
        return found if name in ("F", "op") else self._atom(found, "this norm")

    def _by_convention(self, node: t.Apply) -> t.Node:
        """Authors differ on the base of a plain logarithm, and on the sign of 0."""
        symbols, setting = self.symbols, self.setting
        if node.function == "sign":
            at_zero = (None, _ONE, t.Add(("-",), (_ONE,)))[symbols.choose("sign", 3)]
            tie = t.Chain((node.arguments[0], _ZERO), _EQUALS)
            return node if at_zero is None else t.Cases((at_zero, node), (tie, None))
        if all(n in ("e", "pi") or setting.definitions.get(n) for n in setting.unfolded(*setting.sides)):
            symbols.unsure += [] if setting.has_calculus else ["the base of the logarithm is not said"]
        return (
            replace(node, base=_TWO) if customs.may_be_binary(setting) and symbols.choose("base", 2) else node
        )

    # Scripts and calls

    def _scripted(self, node: t.Symbol | t.Script, scope: Scope) -> t.Node:
        if is_number_set(node):
            return node
        if isinstance(node, t.Script) and is_number_set(node.base):
            with self.symbols.as_limit():
                return replace(node, sup=node.sup and self.resolve(node.sup, scope))
        if (named := split_power(node)) is not None:
            (name, subscripts), power = named
            if "'" in name and self.setting.is_function(name.rstrip("'")) and not self.setting.is_known(name):
                raise Unsupported("a derivative without its argument")
            base = self.named(Use(name, self.subscripts(subscripts, scope)), scope)
            if power is not None and customs.may_be_index(self.setting, name, power, scope):
                self.symbols.unsure.append("a superscript may be an index")
            return base if power is None or isinstance(node, t.Symbol) else self._raised(base, node, scope)
        assert isinstance(node, t.Script)
        if node.primes:
            variables = [name for name in names_in(node.base) if name not in ("e", "pi")]
            if len(variables) != 1 or self.setting.has_arrays or node.sub or node.sup:
                raise Unsupported("a prime that may be a derivative or a transpose")
            variable = next(p for p in t.walk(node.base) if plain_name(p) == variables[0])
            return self._derivative(t.Derivative(node.base, (variable,) * node.primes), scope)
        at = tuple(self.force(index, scope) for index in self.subscripts(indices(node.sub), scope))
        base = subscripted(self.resolve(node.base, scope), at)
        return base if node.sup is None else self._raised(base, node, scope)

    def _raised(self, base: t.Node, node: t.Script, scope: Scope) -> t.Node:
        assert node.sup is not None
        sup: t.Node
        if node.sup == t.Symbol("T") and customs.is_transpose(self.setting, node, scope):
            sup = t.Mark("transpose")
        elif node.sup == t.Symbol("c") and customs.is_event(self.setting, node.base, scope):
            sup = node.sup
        else:
            sup = unbracketed(self.resolve(node.sup, scope))
            if node.sup == t.Symbol("T") and not self.setting.has_arrays:
                sup = t.Add(("+",), (sup,))
        member = unbracketed(base)
        if sup == t.Mark("transpose") and isinstance(member, t.Script) and isinstance(member.base, t.Symbol):
            self.symbols.transposed.update([member.base.name] if member.sub else ())
        return t.Script(base, sup=sup)

    def _factors(self, factors: list[t.Node], scope: Scope) -> Iterator[t.Node]:
        while factors:
            factor, after = factors.pop(0), factors[0] if factors else None
            value = None if after is None else self._call(factor, after, scope)
            if value is None:
                value = self.resolve(_as_number(factor), scope)
                is_name = split_power(value) is not None and after is not None
                yield bracketed(value) if is_name else value  # so it is no function
                continue
            factors.pop(0)
            if isinstance(after, t.Script) and after.primes:
                raise Unsupported("a prime after a call")
            powered = isinstance(after, t.Script) and after.sup is not None
            yield self._raised(value, after, scope) if powered and isinstance(after, t.Script) else value

    def _call(self, factor: t.Node, after: t.Node, scope: Scope) -> t.Node | None:
        """`f(x)`, or None if it is a product."""
        if (statistic := self.setting.statistic(factor, after)) is not None:
            return self.resolve(statistic, scope)
        bracket = after.base if isinstance(after, t.Script) else after
        if not isinstance(bracket, t.Bracket) or bracket.shape not in ("()", "[]"):
            return None
        if isinstance(inner := unbracketed(factor), t.Binary) and inner.operator == "circ":
            return self.resolve(applied(inner.left, t.Run((inner.right, bracket))), scope)
        named = split_power(factor)
        if named is None or not customs.applies(self.symbols, named[0], bracket, scope):
            return None
        (name, subscripts), power = named
        items = bracket.items + bracket.given
        if name in customs.ORDERS and not self.setting.is_known(name):
            raise Unsupported("an order of growth")
        if power not in (None, _TWO) or any(isinstance(item, t.Chain | t.Logic | t.Mark) for item in items):
            parts = t.Run((self.resolve(factor, scope), self.resolve(after, scope)))
            return self._atom(parts, "a function of an event, or with a superscript")
        if bracket.given and not self.setting.definitions.get(name) and name not in scope.values:
            name += f"|{len(bracket.items)}"
        later = indices(after.sub) if isinstance(after, t.Script) else ()
        arguments = tuple(self.passed(item, scope) for item in items)
        use = Use(name, self.subscripts(subscripts + later, scope), arguments)
        value = self._primed(use, scope) if name.endswith("'") else self.named(use, scope)
        return value if power is None else t.Script(value, sup=power)

    def _primed(self, use: Use, scope: Scope) -> t.Node:
        plain = use.name.rstrip("'")
        if self.setting.is_known(use.name) or use.name in scope.values:
            return self.named(use, scope)
        if not self.setting.is_function(plain) or len(use.arguments or ()) != 1:
            self.symbols.unsure.append(f"{use.name} may be a derivative")
            return self.named(use, scope)
        order = len(use.name) - len(plain)
        return self._slope(use._replace(name=plain), scope, lambda body, x: t.Derivative(body, (x,) * order))

    # Calculus

    def _slope(self, use: Use, scope: Scope, of: Callable[[t.Node, t.Node], t.Node]) -> t.Node:
        """A derivative of a function of one argument, at a point."""
        (argument,) = use.arguments or ()
        if isinstance(argument, str):
            self.symbols.varied.add(argument)
        point = self.force(argument, scope)
        x = t.Symbol(self.symbols.identifier("u", use=("point", len(scope.binders))))
        inner = replace(scope, binders=(*scope.binders, t.Big("sup", (x,), (x,), None, _ONE)))
        guards = len(self.symbols.guards)
        body = self.named(use._replace(arguments=(x,)), inner)
        self.symbols.guards[guards:] = [_at_point(g, x, point) for g in self.symbols.guards[guards:]]
        return bracketed(where(of(body, x), x, point))

    def _derivative(self, node: t.Derivative | t.Gradient, scope: Scope) -> t.Node:
        if isinstance(node, t.Derivative):
            return self._by(node, node.variables, scope)
        if node.variable is not None and node.partial:
            variables = (node.variable,) * node.order
            return self._by(t.Derivative(node.body, variables), variables, scope)
        if node.variable is not None:
            self._is_vector(node.variable, scope)
            return self._by(node, (node.variable,), scope)
        head, *rest = node.body.factors if isinstance(node.body, t.Run) else (node.body,)
        named, bracket = reference(head), arguments_of(rest[0]) if len(rest) == 1 else None
        if node.partial or named is None or bracket is None or bracket is not rest[0] or bracket.items[1:]:
            return self._atom(self._parts(node, scope), "a gradient with no plain variable")
        self._is_vector(bracket.items[0], scope)
        use = Use(
            named.name, self.subscripts(named.subscripts, scope), (self.passed(bracket.items[0], scope),)
        )
        return self._slope(use, scope, lambda body, x: replace(node, body=body, variable=x))

    def _is_vector(self, node: t.Node, scope: Scope) -> None:
        named = reference(node)
        if named and not named.subscripts and named.name not in scope.values:
            self.symbols.vectors.add(self.symbols.identifier(named.name))

    def _by(self, node: t.Derivative | t.Gradient, variables: Sequence[t.Node], scope: Scope) -> t.Node:
        """A variable that is defined, or is a parameter, gets its value once the derivative is taken."""
        points: dict[t.Node, t.Node] = {}
        inner = scope
        for variable in dict.fromkeys(variables):
            name, subscripts = reference(variable) or Reference("")
            own = scope.values.get(key(name, subscripts))
            if not name or (subscripts and self.setting.definitions.get(name)):
                raise Unsupported("a derivative by what is no variable")
            if self.setting.definitions.get(name) or not (own is None or scope.is_variable(own)):
                x = t.Symbol(self.symbols.identifier(name, use=("point", len(inner.values))))
                points[x], inner = self.resolve(variable, scope), inner.binding({key(name, subscripts): x})
            elif subscripts and self.setting.is_family(name) and not self.setting.rank(name, len(subscripts)):
                self.symbols.vectors.add(self.symbols.identifier(name))
            self.symbols.varied.add(name)
        found: t.Node = self._parts(node, inner)
        for own, point in points.items():
            assert isinstance(own, t.Symbol)
            found = where(found, own, point)
        return bracketed(found)

    # Binders

    def _big(self, node: t.Big, scope: Scope) -> t.Node:
        symbols = self.symbols
        names = [name for variable in node.variables if (name := plain_name(variable))]
        if len(names) < len(node.variables) or not names:
            return self._atom(self._parts(node, scope), "an operator with no plain range")
        if node.open_range and isinstance(first := node.under[0], t.Chain) and len(first.members) == 2:
            other = plain_name(first.members[1])
            if other is not None and other not in scope.values and letter(other) in "ijkl":
                names += [other] * (first.relations[0].kind == "lt")
                symbols.unsure.append("it is not clear which indices a sum runs over")
        inner = self._binding(names, scope)
        indexing = names_in(*(index for named in references(node.body) for index in named.subscripts))
        counted = node.kind in ("sum", "prod") or node.upper is not None or set(names) <= set(indexing)
        unsaid = {name: self._unsaid_range(node, name, scope, inner) for name in names if node.upper is None}
        under = [clause for clauses in unsaid.values() for clause in clauses]
        for clause in (clause for clause in node.under if not unsaid.get(plain_name(clause) or "")):
            if (space := _named_set(clause)) is not None:
                self._ranges_over(space, names)
            under.append((self.index_range if counted and space is None else self.resolve)(clause, inner))
        with symbols.as_limit():
            upper = node.upper and self.resolve(node.upper, scope)
        binder = replace(node, variables=inner.binders[-1].variables, under=tuple(under), upper=upper)
        inner = replace(inner, binders=(*scope.binders, binder))
        return bracketed(replace(binder, body=self.resolve(_as_number(node.body), inner)))

    def _ranges_over(self, space: str, names: Sequence[str]) -> None:
        symbols, setting = self.symbols, self.setting
        symbols.sets.add(space)
        if not set(names).isdisjoint(names_in(*setting.sides)):
            symbols.unsure.append(f"a symbol may be a member of {space}")
        if setting.sort(space) != "set" and not setting.definitions.get(space):
            symbols.unsure.append(f"nothing says what {space} is")

    def _unsaid_range(self, node: t.Big, name: str, scope: Scope, inner: Scope) -> list[t.Node]:
        r"""That of `\sum_i` is all of the indices. That of `\sup_h` is some set."""
        symbols, setting = self.symbols, self.setting
        about = [c for c in node.under if isinstance(c, t.Chain | t.Logic) and name in names_in(c)]
        chains = [c for c in about if isinstance(c, t.Chain)]
        if node.kind == "lim" or any(c.relations[0].kind in ("eq", "in") or c.relations[1:] for c in chains):
            return []
        variable, inside = self.force(inner.values[name], inner), (t.Relation("in"),)
        indexed = [named for named in references(node.body) if name in names_in(*named.subscripts)]
        bounded = any(c.relations[0].kind in ("ge", "gt") and not node.open_range for c in chains)
        if indexed and not bounded and (node.kind in ("sum", "prod") or letter(name) in INDEX_LETTERS):
            last = customs.extent(setting, indexed, name)
            if last is None and not set("nmNKdT").isdisjoint(setting.unfolded(*setting.sides)):
                symbols.unsure.append("a sum has no limits")
            with symbols.as_limit():
                size = self.size(last, scope)
            return [t.Chain((variable, t.Bracket("[]", (size,))), inside)]
        if about:
            return []
        if name in setting.passed or name not in setting.bare or node.kind in ("sum", "prod"):
            space = Entity(f"the range of {name}", symbols.identifier(f"{name}_range"))
            symbols.note(space)
            symbols.unsure.append(f"nothing says what {space.name} is")
            return [t.Chain((variable, space.member()), inside)]
        if setting.has(name, "each") or any(name in h.names for h in setting.hypotheses):
            symbols.unsure.append(f"the range of {name} may be narrower")
        return []

    def size(self, node: t.Node | None, scope: Scope) -> t.Node:
        """A dimension. One that is not named is that of the other arrays."""
        node = node or self.symbols.ambient
        return t.Symbol(DIMENSION.name) if node is None else self.resolve(node, scope.without(*scope.values))

    # Chance

    def _statistic(self, node: t.Statistic, scope: Scope) -> t.Node:
        """The subscript goes, if it names all that is random. A variable with two laws is two variables."""
        symbols, setting, drawn = self.symbols, self.setting, drawn_by(node)
        inside = setting.unfolded(*node.arguments, *node.given)
        others = [n for n in inside if n not in drawn and (n in scope.drawn or setting.has(n, "random"))]
        partial = bool(drawn) and (bool(others) or set(drawn).isdisjoint(inside))
        odd = any(isinstance(item, t.Chain) and item.relations[0].kind != "sim" for item in node.under)
        laws = list(dict.fromkeys(map(distribution_of, setting.statistics)))
        law, named = distribution_of(node), customs.has_named_law(node)
        several = len(set(laws) - {""}) > 1 or named
        labels = (f"law{laws.index(law) + 1}",) if several and law in laws and law else ()
        inner = replace(scope.without(*drawn), drawn={**scope.drawn, **dict.fromkeys(drawn, labels)})
        inner = replace(inner, averaged=True)
        if node.kind not in ("E", "P", "Var", "Cov") or partial or odd or (node.under and not drawn):
            return self._atom(self._parts(node, inner), "an expectation over only some of what is random")
        if named:
            clause = node.under[0]
            assert isinstance(clause, t.Chain) and isinstance(clause.members[1], t.Run)
            head, parameters = clause.members[1].factors
            own = self.resolve(clause.members[0], inner), t.Run((head, self._parts(parameters, scope)))
            body = self._parts(replace(node, under=()), inner)
            return replace(body, under=(replace(clause, members=own),))
        subjects = {frozenset(drawn_by(s)) for s in setting.statistics}
        if len(laws) > 1 or (len(subjects) > 1 and not any(setting.has(n, "posterior") for n in inside)):
            symbols.unsure.append("expectations over different things")
        distributions = set(names_in(*node.under)) - set(drawn)
        symbols.distributions |= distributions
        if (law and not law.replace(" ", "").isalpha()) or any(map(setting.definitions.get, distributions)):
            symbols.unsure.append("an expectation under a distribution that is described")
        if {*scope.values, *symbols.varied}.intersection(setting.unfolded(*node.under)) - set(drawn):
            return self._atom(self._parts(node, inner), "an expectation under a law that varies")
        return self._parts(replace(node, under=()), inner)


def _as_number(node: t.Node) -> t.Node:
    """A condition in square brackets is its indicator."""
    match node:
        case t.Bracket("[]", (t.Chain() | t.Logic() as condition,), ()):
            return t.Indicator(condition)
    return node


def _at_point(guard: t.Node, x: t.Symbol, point: t.Node) -> t.Node:
    """A condition of a definition is needed where the derivative is taken, not for all arguments."""
    if isinstance(guard, t.Big) and guard.variables == (x,):
        return where(guard.body, x, point)
    return replace(guard, body=_at_point(guard.body, x, point)) if isinstance(guard, t.Big) else guard


def _bound_by(ranges: Sequence[t.Node]) -> list[str]:
    subjects = (own.members[len(own.members) > 2] if isinstance(own, t.Chain) else own for own in ranges)
    return [name for subject in subjects for item in listed(subject) if (name := plain_name(item))]


def _named_set(clause: t.Node) -> str | None:
    match clause:
        case t.Chain((_, space), (t.Relation("in"),)) if not is_number_set(space):
            return plain_name(space)
    return None
