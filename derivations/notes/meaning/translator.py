"""A formula in its context, as a term for the kernel."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property, reduce

from derivations.notes.context.names import Reference, indices, letter, names_in, plain_name, split_power
from derivations.notes.context.notation import notation_of
from derivations.notes.meaning import analysis, binders, chance, conditions, functions, symbols
from derivations.notes.meaning.setting import Setting, arguments_of
from derivations.notes.meaning.shapes import FUNCTION_LETTERS, Shapes
from derivations.notes.meaning.subscripts import select
from derivations.notes.meaning.values import (
    Tensor,
    Unsupported,
    Value,
    add,
    indicator,
    mapped,
    scalar,
    times,
    transposed,
    zipped,
)
from derivations.notes.meaning.workspace import Alias, Env, NeedsSize, Workspace
from derivations.syntax.formulas import show
from derivations.syntax.formulas import tree as t
from derivations.terms import TRUE, Term, apply, call, conjuncts, lift, var

_ORDERS = ("O", "o", "Theta", "Omega", "cal O", "tilde O", "tilde cal O", "poly")


class Translator(Workspace):
    def __init__(
        self, setting: Setting, shapes: Shapes, sizes: Mapping[str, int] | None = None, reading: int = 0
    ) -> None:
        super().__init__(setting, shapes, sizes, reading)
        self._noting: set[str] | None = self.met
        #: A number was written with a decimal point, and so may be rounded.
        self.rounded = False
        #: Other values for such numbers.
        self.adjusted: dict[t.Node, Fraction] = {}

    @cached_property
    def ambient(self) -> t.Node | None:
        """The dimension that undeclared vectors are taken to have."""
        sized = [k for k in self.setting.kinds.values() if k.dimensions and k.dimensions[-1] is not None]
        return min(sized, key=lambda kind: kind.sort != "vector").dimensions[-1] if sized else None

    @cached_property
    def counters(self) -> set[str]:
        """The names in the upper limits of sums."""
        return {
            name for p in self.setting.parts if isinstance(p, t.Big) and p.upper for name in names_in(p.upper)
        }

    @cached_property
    def outside(self) -> set[str]:
        """The names that stand outside every expectation."""
        inner = {id(p) for s in self.setting.statistics for node in s.arguments for p in t.walk(node)}
        return {
            n[0].name
            for side in self.setting.sides
            for p in t.walk(side)
            if id(p) not in inner and (n := split_power(p))
        }

    def note(self, name: str) -> None:
        if self._noting is not None:
            self._noting.add(name)

    @contextmanager
    def as_limit(self, *, silently: bool = False) -> Iterator[None]:
        """The symbols met meanwhile are limits or indices, not quantities."""
        before, self._noting = self._noting, None if silently else self.limits
        try:
            yield
        finally:
            self._noting = before

    def known(self) -> tuple[Term, ...]:
        """The hypotheses on plain numbers, for working out a limit or an integral."""
        scratch, found = Translator(self.setting, self.shapes, self.sizes), []
        facts = [(h, h.formula, "") for h in self.setting.hypotheses if not h.every and not h.claimed]
        each = [
            (p, p.arguments[0], p.name)
            for ps in self.setting.properties.values()
            for p in ps
            if p.word == "each" and not p.indices
        ]
        for fact, node, name in (*facts, *each):
            simple = not any(isinstance(part, t.Big | t.Integral | t.Statistic) for part in t.walk(node))
            if simple and (fact.firm or self.concrete) and not self.setting.definitions.get(name):
                with suppress(Unsupported, NeedsSize):
                    found += conjuncts(scratch.formula(node, Env({"slot": var(name)})))
        return tuple(formula for formula in found if not formula.is_random)

    def number(self, node: t.Node, env: Env) -> Term:
        return scalar(self.value(node, env))

    def formula(self, node: t.Node, env: Env) -> Term:
        return conditions.formula(self, node, env)

    def argument(self, node: t.Node, env: Env) -> list[Term]:
        """What an unknown function is applied to. That may be a function, a set or a vector."""
        name = plain_name(node)
        alias = env.bound.get(name or "")
        if isinstance(alias, Alias) and name is not None and not self.shapes.of(name, 0):
            if alias.member is not None:
                is_number = self.concrete and name in self.setting.bare - self.passed
                return [self.number(node, env) if is_number else alias.member]
            name = alias.name if self.setting.is_function(alias.name) else name
        if name is not None and name not in env.bound and self.setting.is_function(name):
            self.note(name)
            self.unsure.append(f"a function is applied to the function {name}")
            return [var(name)]
        return self.entries(self.value(node, env))

    @cached_property
    def passed(self) -> set[str]:
        """The names that only ever stand as whole arguments."""
        whole = {
            id(i)
            for p in self.setting.parts
            if isinstance(p, t.Run)
            for f in p.factors[1:]
            if (b := arguments_of(f))
            for i in b.items
        }
        whole |= {
            id(q)
            for p in self.setting.parts
            if isinstance(p, t.Big)
            for u in (*p.under, *p.variables)
            for q in t.walk(u)
        }
        named = [(name, id(p) in whole) for p in self.setting.parts if (name := plain_name(p))]
        return {name for name, _ in named} - {name for name, alone in named if not alone}

    def value(self, node: t.Node, env: Env) -> Value:
        self.spend()
        if (redefinition := self.setting.opaque.get(notation_of(node) or "")) is not None:
            return self.opaque(node, env, f"notation that the text may redefine ({redefinition.text})")
        match node:
            case t.Number(number, decimal):
                self.rounded |= decimal
                return lift(self.adjusted.get(node, number))
            case t.Mark("slot") if isinstance(slot := env.bound.get("slot"), Term):
                return slot
            case t.Symbol() | t.Script():
                return self._scripted(node, env)
            case t.Either(readings, kind):
                shared = kind == "scope" and self._is_free_too(readings)
                return self.value(
                    readings[self.choose(node, len(readings)) if kind != "scope" or shared else 0], env
                )
            case t.Bracket("()" | "[]" | "{}" as shape, (inner,), ()) if not isinstance(
                inner, t.Chain | t.Logic
            ):
                if shape == "{}" and (isinstance(inner, t.Number) or plain_name(inner)):
                    self.unsure.append("braces may be a set")
                return self.value(inner, env)
            case t.Bracket("[]", (t.Chain() | t.Logic() as inner,), ()):
                return indicator(self.formula(inner, env))
            case t.Run(factors, as_call):
                values = list(self._factors(list(factors), env))
                if as_call and len(values) > 1:  # `\log x (1 - x)`, where x is no function
                    self.unsure.append("it is not clear how far an operand reaches")
                    self.unprovable.append(self.unsure[-1])
                return reduce(self.multiply, values)
            case t.Add(signs, terms) if set(signs) <= {"+", "-"}:
                if t.Mark("dots") in terms:
                    return self.value(binders.without_dots(node), env)
                parts = [self.value(term, env) for term in terms]
                signed = [
                    part if sign == "+" else mapped(lambda x: -x, part)
                    for sign, part in zip(signs, parts, strict=True)
                ]
                if all(isinstance(part, Term) for part in signed):
                    return add(map(scalar, signed))
                return reduce(lambda a, b: zipped(lambda x, y: add((x, y)), a, b), signed)
            case t.Quotient(top, bottom):
                divisor = self.number(bottom, env)
                return mapped(lambda x: x / divisor, self.value(top, env))
            case t.Binary("cdot" | "times" | "odot" as operator, left, right):
                return self._binary(operator, self.value(left, env), self.value(right, env))
            case t.Indicator(condition):
                return indicator(chance.event(self, condition, env))
            case t.Cases(values, tests):
                return self._cases(values, tests, env)
            case t.Statistic():
                return chance.statistic(self, node, env)
            case t.Big("lim"):
                return analysis.limit(self, node, env)
            case t.Big():
                return binders.big(self, node, env)
            case t.Derivative() | t.Gradient():
                return analysis.derivative(self, node, env)
            case t.Integral():
                return analysis.integral(self, node, env)
        return functions.special(self, node, env)

    def _is_free_too(self, readings: tuple[t.Node, ...]) -> bool:
        """Whether the variable that an operator may bind in later terms also has a meaning outside."""
        doubtful = set(names_in(readings[-1])) - set(names_in(readings[0]))
        return not doubtful.isdisjoint(names_in(*self.setting.sides))

    def opaque(self, node: t.Node, env: Env, what: str) -> Term:
        """Something with no known meaning is some number, which depends on every variable bound around it."""
        names = self.setting.unfolded(node)
        if self.concrete or not env.nudges.keys().isdisjoint(names):
            raise Unsupported(what)
        self.unsure.append(f"the reader cannot work out {what}")
        inside = [term for name in names if name in env.bound for term in self._bound_terms(name, env)]
        aliases = [
            f"{name}={alias.name}"
            for name in names
            if isinstance(alias := env.bound.get(name), Alias) and alias.member is None
        ]
        inside += [symbols.OUTCOME] if env.averaged else []
        text = " ".join((show(node), *aliases, *env.drawn.values()))
        found = call(text, *inside) if inside else var(text)
        self.vague[found] = "Opaque " + text if not isinstance(node, t.Norm | t.Inner | t.Apply) else "opaque"
        return found

    def _bound_terms(self, name: str, env: Env) -> list[Term]:
        value = env.bound[name]
        if isinstance(value, Alias):
            return [] if value.member is None else [value.member]
        return self.entries(value)

    def _binary(self, operator: str, a: Value, b: Value) -> Value:
        if isinstance(a, Tensor) and isinstance(b, Tensor):
            if operator == "odot":
                return zipped(times, a, b)
            if operator == "cdot" and len(a.shape) == len(b.shape) == 1 and not a.row and not b.row:
                return self.multiply(transposed(a), b)
        return self.multiply(a, b)

    def _cases(self, values: tuple[t.Node, ...], tests: tuple[t.Node | None, ...], env: Env) -> Term:
        parts: list[Term] = []
        for value, test in zip(values, tests, strict=True):
            parts += [self.number(value, env), TRUE if test is None else self.formula(test, env)]
        return apply("piecewise", *parts)

    def _scripted(self, node: t.Symbol | t.Script, env: Env) -> Value:
        named = split_power(node)
        if named is not None:
            if named[1] is not None and isinstance(node, t.Script):
                return self.raised(symbols.evaluate(self, named[0], env), node, env)
            if "'" in named[0].name and self.setting.is_function(named[0].name.rstrip("'")):
                raise Unsupported("a derivative without its argument")
            return symbols.evaluate(self, named[0], env)
        assert isinstance(node, t.Script)
        if node.sub == (t.Mark("plus"),) or node.sup == t.Mark("plus"):
            inner = apply("max", self.number(node.base, env), 0)
            return inner if node.sup in (None, t.Mark("plus")) else self.raised(inner, node, env)
        if node.primes:
            return analysis.primed_bracket(self, node, env)
        value = select(self, self.value(node.base, env), indices(node.sub), env)
        return value if node.sup is None else self.raised(value, node, env)

    def raised(self, base: Value, node: t.Script, env: Env) -> Value:
        if node.sup == t.Mark("transpose") or (node.sup == t.Symbol("T") and isinstance(base, Tensor)):
            return transposed(base)
        if node.sup == t.Symbol("T") and not (
            self.setting.is_known("T") or "T" in self.counters or self.shapes.rank(node.base) == 0
        ):
            self.unsure.append("T may be a power or a transpose")
            self.unprovable.append("T may be a power or a transpose")
        assert node.sup is not None
        named = split_power(node)
        if (
            named
            and plain_name(node.sup)
            and isinstance(base, Term)
            and base.op != "e"
            and not self.setting.is_known(named[0].name)
            and not self.setting.properties.get(named[0].name)
            and named[0].name not in env.bound
            and not any(h.names == (named[0].name,) for h in self.setting.hypotheses)
        ):
            self.unsure.append("a superscript may be an index")
        return functions.raised(self, base, self.number(node.sup, env), node, env)

    def _factors(self, factors: list[t.Node], env: Env) -> Iterator[Value]:
        while factors:
            factor, after = factors.pop(0), factors[0] if factors else None
            value = None if after is None else self._call(factor, after, env)
            if value is None:
                yield self.value(factor, env)
                continue
            factors.pop(0)
            if isinstance(after, t.Script) and after.primes:
                raise Unsupported("a prime after a call")
            yield (
                self.raised(value, after, env)
                if isinstance(after, t.Script) and after.sup is not None
                else value
            )

    def _call(self, factor: t.Node, after: t.Node, env: Env) -> Value | None:
        """The value of `f(x)`, or None if it is a product."""
        if (statistic := self.setting.statistic(factor, after)) is not None:
            return chance.statistic(self, statistic, env)
        bracket = after.base if isinstance(after, t.Script) else after
        if not isinstance(bracket, t.Bracket) or bracket.shape not in ("()", "[]"):
            return None
        if (
            isinstance(factor, t.Bracket)
            and len(factor.items) == 1
            and isinstance(inner := factor.items[0], t.Binary)
            and inner.operator == "circ"
        ):
            return self.value(t.Run((inner.left, t.Bracket("()", (t.Run((inner.right, bracket)),)))), env)
        named = split_power(factor)
        if named is None or not self._applies(named[0], bracket, env):
            return None
        (name, subscripts), exponent = named
        arguments = bracket.items + bracket.given
        if name in _ORDERS and not self.setting.is_known(name):
            raise Unsupported("an order of growth")
        if any(isinstance(item, t.Chain | t.Logic | t.Mark | t.Words) for item in arguments) or (
            exponent is not None and exponent != t.Number(lift(2).value)
        ):
            return self.opaque(t.Run((factor, bracket)), env, "a function of an event, or with a superscript")
        later = indices(after.sub) if isinstance(after, t.Script) else ()
        if bracket.given and not self.setting.definitions.get(name):
            name += f"|{len(bracket.items)}"
        if name.rstrip("'") != name and not self.setting.definitions.get(name):
            value = analysis.primed(self, Reference(name, subscripts + later), arguments, env)
        else:
            value = symbols.evaluate(self, Reference(name, subscripts + later), env, arguments)
        return value if exponent is None else functions.raised(self, value, lift(2), factor, env)

    def _applies(self, named: Reference, bracket: t.Bracket, env: Env) -> bool:
        """A symbol before a bracket is a function if it is known as one, or is used as nothing else."""
        setting, name = self.setting, named.name
        bound = env.bound.get(name)
        if bound is not None and not isinstance(bound, Alias):
            return False
        if isinstance(bound, Alias) and (
            setting.is_function(bound.name) or name not in setting.bare or name in self.passed
        ):
            return True
        if len(bracket.items) != 1 or bracket.given or setting.is_function(name.rstrip("'")):
            return True
        if any(
            d.parameters is None and len(d.subscripts) == len(named.subscripts)
            for d in setting.definitions.get(name, ())
        ):
            inner = plain_name(bracket.items[0])
            if inner is not None and inner in setting.unfolded(t.Symbol(name)):
                raise Unsupported("a quantity used as a function")
            return False
        lone = split_power(bracket.items[0]) is not None or isinstance(bracket.items[0], t.Number | t.Chain)
        if (
            setting.sort(name, len(named.subscripts)) not in (None, "set")
            or self.shapes.of(name, len(named.subscripts)) is not None
        ):
            if lone and bracket.shape == "()" and not isinstance(bracket.items[0], t.Number):
                self.unsure.append(f"{name} may be a function")
                return True
            return False
        if lone:
            return True
        as_whole = name in self.passed or (
            letter(name) in FUNCTION_LETTERS - {"sigma"} and name not in names_in(bracket)
        )
        if (name in setting.bare and not as_whole) or name in ("e", "pi"):
            return False
        if (
            letter(name) in FUNCTION_LETTERS
            or (len(letter(name)) > 1 and not letter(name).islower())
            or "'" in name
        ):
            return True
        # Read as a function, it proves nothing that is false of the product.
        self.unsure.append(f"{name} may be a factor or a function")
        return bracket.shape == "()"
