"""The facts in scope, as statements in the forms that `prove` takes for its hypotheses."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from derivations.notes.context.facts import Doubt, Fact, Hypothesis, Kind, Property
from derivations.notes.context.names import INDEX_LETTERS, letter, names_in, offset, plain_name, references
from derivations.notes.context.phrases import POSITIVE, SIGN, SLOT, UNIT_INTERVAL, ZERO, relation
from derivations.notes.meaning import customs
from derivations.notes.meaning.definitions import Use
from derivations.notes.meaning.families import INDICES, VALUE
from derivations.notes.meaning.resolver import Resolver
from derivations.notes.meaning.scopes import Scope, applied
from derivations.notes.meaning.setting import Setting, distribution_of, drawn_by
from derivations.notes.meaning.symbols import Entity, Unsupported
from derivations.syntax.formulas import tree as t

#: Each word of `notes.context`, as the property of a phrase, with the role of its argument.
_PHRASES = {
    **{
        w: (w, "")
        for w in ("centred", "unit variance", "rademacher", "gaussian", "unit", "convex", "concave")
    },
    **{word: (word, "") for word in ("symmetric", "orthogonal", "invertible", "diagonal")},
    **{word: (word, "constant") for word in ("lipschitz", "smooth", "strongly convex")},
    **{word: (word, "of") for word in ("mean", "variance")},
    "deviation": ("standard deviation", "of"),
    "standard normal": ("standard gaussian", ""),
    "bernoulli": ("bernoulli", "parameters"),
    "uniform": ("uniform", "on"),
    "definite": ("pd", ""),
    "semidefinite": ("psd", ""),
    "simplex": ("probability vector", ""),
    "increasing": ("nondecreasing", ""),
    "decreasing": ("nonincreasing", ""),
}
_JOINT = {
    "independent": "independent",
    "uncorrelated": "uncorrelated",
    "identical": "identically distributed",
}
_OF_FUNCTIONS = ("convex", "concave", "lipschitz", "smooth", "strongly convex", "increasing", "decreasing")
_MOMENTS = ("centred", "mean", "variance", "unit variance", "deviation")
LAWS = ("rademacher", "gaussian", "standard normal", "bernoulli", "uniform")
#: These say nothing that a formula must repeat.
_SILENT = {
    *(
        "real",
        "role",
        "unexplained",
        "arbitrary",
        "every",
        "constant",
        "random",
        "bounded",
        "shaped",
        "square",
    ),
    *("label", "partial", "event", "fixed", "quantified", "vector valued", "constant role", "any sort"),
    *("identity", *_JOINT),
}
_ONE, _DOTS, _WHOLE = t.Number(Fraction(1)), t.Mark("dots"), t.Symbol("Z", "bb")
_PLACES = tuple(t.Symbol(index.name) for index in INDICES)
_MAX_ROUNDS = 6


class Statement(NamedTuple):
    """A resolved hypothesis. One with `subjects` holds of each member whose indices are in range."""

    fact: Fact | None
    body: t.Node
    subjects: tuple[Entity, ...] = ()
    letters: tuple[str, ...] = ()
    ranges: tuple[t.Node, ...] = ()


class Hypotheses:
    """For a proof, only firm facts. For a counterexample, all of them, and none with a doubtful reading."""

    def __init__(self, resolver: Resolver, scope: Scope, *, firmly: bool) -> None:
        self.resolver, self.scope, self.firmly = resolver, scope, firmly
        self.symbols, self.setting = resolver.symbols, resolver.setting
        self.statements: list[Statement] = []
        self.left_out: list[Fact] = []

    def gather(self) -> None:
        symbols = self.symbols
        pending = [h for h in self.setting.hypotheses if h.firm or not self.firmly]
        done: set[Entity] = set()
        defined: set[str] = set()
        for _ in range(_MAX_ROUNDS):  # a fact may bring in symbols that have facts of their own
            unfolded = {name for fact in symbols.used for name in fact.names}
            due = [h for h in pending if not {*symbols.met, *symbols.limits, *unfolded}.isdisjoint(h.names)]
            pending = [h for h in pending if h not in due]
            for hypothesis in due:
                self._attempt(hypothesis, partial(self._hypothesis, hypothesis))
            for name in sorted(unfolded - defined):
                for fact in self.setting.properties.get(name, ()):
                    if fact.word not in _SILENT and (fact.firm or not self.firmly):
                        self._attempt(fact, partial(self._of_defined, fact))
            new = [entity for entity in symbols.entities if entity not in done]
            for entity in new:
                for fact in self._properties(entity):
                    self._attempt(fact, partial(self._property, fact, entity))
            if not (due or new or unfolded - defined):
                break
            done, defined = done | {*new}, unfolded
        self._joint()

    def _attempt(self, fact: Fact, statements: Callable[[], Iterator[Statement]]) -> None:
        symbols = self.symbols
        guards, unsure, unprovable = len(symbols.guards), len(symbols.unsure), len(symbols.unprovable)
        try:
            made = list(statements())
            conditional = symbols.guards[guards:] and (self.firmly or any(s.subjects for s in made))
            if conditional or (symbols.unprovable[unprovable:] if self.firmly else symbols.unsure[unsure:]):
                raise Unsupported("a hypothesis with conditions or doubts of its own")
            self.statements += [*made, *(Statement(fact, guard) for guard in symbols.guards[guards:])]
        except Unsupported:
            self.left_out.append(fact)
        del symbols.guards[guards:], symbols.unsure[unsure:], symbols.unprovable[unprovable:]

    def _at_places(self, letters: Sequence[str]) -> Scope:
        if len(letters) > len(_PLACES):
            raise Unsupported("too many indices")
        return self.scope.binding(dict(zip(letters, _PLACES, strict=False)))

    # Formulas

    def _hypothesis(self, fact: Hypothesis) -> Iterator[Statement]:
        """With no quantifier, a bound on x_i is one on the family only where the step itself runs over i."""
        resolver, setting = self.resolver, self.setting
        indexed = [named for named in references(fact.formula) if named.subscripts]
        offsets = {pair for named in indexed for s in named.subscripts if (pair := offset(s))}
        found = {name for name, _ in offsets if letter(name) in INDEX_LETTERS} - setting.counters
        running = {name for p in setting.parts if isinstance(p, t.Big) for name in names_in(*p.variables)}
        letters = sorted(
            name for name in found if name in (*fact.every, *running) or letter(name) not in "nm"
        )
        if any(name not in letters for name in fact.every):
            variables = [t.Symbol(name) for name in fact.every]
            ranges = (*variables, *(t.Condition("such that", own) for own in fact.ranges))
            yield Statement(fact, resolver.resolve(t.Quantified("forall", ranges, fact.formula), self.scope))
            return
        in_step = not set(letters).isdisjoint(self.symbols.limits | self.symbols.met)
        if not letters or (in_step and not (fact.ranges or fact.every)):
            yield Statement(fact, resolver.resolve(fact.formula, self.scope))
        pinned = fact.pinned or any(
            name not in fact.every and (letter(name) not in "ij" or name not in running) for name in letters
        )
        if not letters or (self.firmly and pinned and not fact.ranges):
            return
        scope = self._at_places(letters)
        body = resolver.resolve(fact.formula, scope)
        ranges = tuple(resolver.index_range(own, scope) for own in fact.ranges)
        inside = {part.name for part in t.walk(body) if isinstance(part, t.Symbol)}
        subjects = tuple(
            e for e in self.symbols.entities if e.identifier in inside and e.indices == len(letters)
        )
        shifted = any(k for name, k in offsets if name in letters)
        if not subjects or (shifted and not self.firmly and not customs.ends(fact.ranges)):
            raise Unsupported("a hypothesis on all of a sequence")
        yield Statement(fact, body, subjects, tuple(letters), ranges)

    # Words

    def _properties(self, entity: Entity) -> Iterator[Property]:
        setting, name = self.setting, entity.name
        facts = [*setting.properties.get(name, ()), *_standing(setting, entity)]
        kind = setting.kinds.get((name, entity.subscripts))
        if kind is not None and kind.sort == "integer":
            whole = (relation(SLOT, "in", _WHOLE),)
            facts.append(replace(_having(entity, "each", kind.text, *whole), firm=kind.firm))
        for fact in facts:
            of_family = not fact.indices and (name, 0) not in setting.kinds
            rank = setting.rank(name, entity.subscripts)
            entries = fact.indices == entity.subscripts + rank and not setting.rank(name, fact.indices)
            fits = fact.indices == entity.subscripts or of_family or (entries and fact.word == "each")
            is_entry = entity.indices and setting.rank(name) and not rank
            if fact.word in _SILENT or (is_entry and not fact.indices):
                continue
            if self.firmly or fits:
                yield from [fact] * (fits and (fact.firm or not self.firmly))
            elif not any(e.name == name and e.subscripts == fact.indices for e in self.symbols.entities):
                if rank and fact.word != "each":  # it may be said of the entries
                    self.left_out += [fact] * (fact.indices > entity.subscripts)
                else:
                    yield fact

    def _of_defined(self, fact: Property) -> Iterator[Statement]:
        """What is said of a defined symbol is said of the symbols in its definition."""
        own = self.setting.definitions[fact.name]
        if fact.word in _OF_FUNCTIONS and self.setting.unfolded(t.Symbol(fact.name))[1:] in ([], ["e"]):
            return
        if fact.word != "each" or any(d.subscripts or d.parameters for d in own):
            raise Unsupported("a property of something that is defined")
        value = self.resolver.named(Use(fact.name), self.scope)
        yield Statement(fact, self.resolver.resolve(fact.arguments[0], self.scope.binding({"slot": value})))

    def _property(self, fact: Property, entity: Entity) -> Iterator[Statement]:
        resolver, setting, word = self.resolver, self.setting, fact.word
        letters = fact.letters or tuple("ijk"[: entity.indices])
        scope = self._at_places(letters)
        ranges = tuple(resolver.index_range(own, scope) for own in fact.ranges)
        subject = entity.member(*_PLACES[: entity.indices])

        def of_members(body: t.Node) -> Statement:
            return (
                Statement(fact, body, (entity,), letters, ranges) if entity.indices else Statement(fact, body)
            )

        def of_values(formula: t.Node) -> Statement:
            body = resolver.resolve(formula, scope.binding({"slot": t.Symbol(VALUE.name)}))
            return Statement(fact, body, (entity,), letters, ranges)

        if word == "each":
            yield of_values(fact.arguments[0])
        elif word == "nonzero" and entity.arity is None:
            yield of_members(relation(subject, "ne", ZERO))
        elif word == "member":
            if plain_name(fact.arguments[0]) in self.symbols.sets:
                if entity.arity is not None or entity.identifier in self.symbols.random:
                    raise Unsupported("a function or a random variable in a set")
                yield of_members(relation(subject, "in", resolver.resolve(fact.arguments[0], scope)))
        elif word == "posterior":
            label, point = (resolver.resolve(node, scope) for node in fact.arguments)
            yield of_values(UNIT_INTERVAL)
            if {getattr(label, "name", ""), getattr(point, "name", "")} <= self.symbols.random:
                yield Statement(fact, applied(t.Symbol("label"), label, applied(subject, point), point))
        elif word == "simplex" and entity.indices and not setting.rank(entity.name, entity.subscripts):
            yield Statement(fact, _described(self._members(entity, fact), "probability vector"))
        elif word in _PHRASES:
            self._require_fitting(fact, entity)
            yield of_members(self._phrase(fact, entity, scope))
            if word in ("variance", "deviation") and not self.firmly and names_in(*fact.arguments):
                # "k standard deviations" takes for granted that there is some spread.
                spread = replace(POSITIVE, members=(fact.arguments[0], ZERO))
                yield of_members(resolver.resolve(spread, scope))
        else:
            raise Unsupported("a property of another kind of thing")

    def _require_fitting(self, fact: Property, entity: Entity) -> None:
        setting, word = self.setting, fact.word
        if entity.arity != (1 if word in _OF_FUNCTIONS else None):
            raise Unsupported("a property of another kind of thing")
        if word in _OF_FUNCTIONS and self.firmly and setting.has(entity.name, "partial"):
            raise Unsupported("a property on part of the line")
        if word in ("unit", "lipschitz", "smooth", "strongly convex") and "norm" in setting.opaque:
            raise Unsupported("a property that depends on the norm")
        if word in (*_MOMENTS, *LAWS) and entity.identifier not in self.symbols.random:
            raise Unsupported("a moment of something that is not random")
        if any(setting.has(name, "random") for name in names_in(*fact.arguments)):
            raise Unsupported("a distribution whose parameters are random")

    def _phrase(self, fact: Property, entity: Entity, scope: Scope) -> t.Node:
        """A Gaussian law is said together with its mean and its variance."""
        facts, subject = [fact], entity.member(*_PLACES[: entity.indices])
        if self.setting.has(fact.name, "gaussian", firmly=self.firmly) and fact.word in (
            *_MOMENTS,
            "gaussian",
        ):
            own = (self.setting.has(fact.name, w, firmly=self.firmly) for w in ("gaussian", *_MOMENTS))
            facts = [p for p in own if p and (p.indices, p.ranges) == (fact.indices, fact.ranges)]
            facts += [fact] * (fact not in facts)
            for other in facts:
                self._require_fitting(other, entity)
        said = []
        for one in facts:
            name, role = _PHRASES[one.word]
            complements = tuple(self.resolver.resolve(node, scope) for node in one.arguments[:1] if role)
            said.append(t.Property(name, (role,) * len(complements), complements))
        if [p.name for p in said] == ["gaussian", "mean", "variance"]:
            return relation(
                subject, "sim", applied(t.Symbol("N"), *said[1].complements, *said[2].complements)
            )
        return t.Description((subject,), tuple(said))

    # Words about several symbols

    def _members(self, entity: Entity, fact: Property | None) -> tuple[t.Node, ...]:
        """A family as a list with dots. With no range, it reaches as far as the step's sums."""
        if not entity.indices:
            return (entity.member(),)
        counters = sorted(self.setting.counters)
        listed = (p.ranges for p in self.setting.properties.get(entity.name, ()) if p.ranges)
        ranges = fact.ranges if fact else next(listed, ())
        ends = (
            customs.ends(ranges) if ranges else (_ONE, t.Symbol(counters[0])) if len(counters) == 1 else None
        )
        if ends is None or entity.indices > 1 or entity.arity is not None:
            raise Unsupported("a family of unknown extent")
        with self.symbols.as_limit():
            first, last = (self.resolver.resolve(end, self.scope) for end in ends)
        return entity.member(first), _DOTS, entity.member(last)

    def _together(self, fact: Property, word: str, group: Sequence[tuple[Entity, Property | None]]) -> None:
        def statements() -> Iterator[Statement]:
            members = tuple(node for entity, own in group for node in self._members(entity, own))
            yield from [Statement(fact, _described(members, word))] * (len(members) > 1)

        self._attempt(fact, statements)

    def _joint(self) -> None:
        """In a counterexample, one named law or word of independence makes all variables independent."""
        symbols, setting = self.symbols, self.setting
        entities = [e for e in symbols.entities if not (e.indices and setting.rank(e.name))]
        groups: dict[tuple[str, str], list[tuple[Entity, Property]]] = defaultdict(list)
        laws = []
        for entity in entities:
            for fact in (*setting.properties.get(entity.name, ()), *_standing(setting, entity)):
                fits = fact.indices == entity.subscripts and entity.arity is None
                if fact.word in _JOINT and ((fact.firm and fits) or not self.firmly):
                    groups[fact.word, fact.text].append((entity, fact))
                laws += [fact] * (fact.word in (*LAWS, "independent", "uncorrelated"))
        for (word, _), group in groups.items():
            if self.firmly or word == "identical":
                self._together(group[0][1], _JOINT[word], group)
        if laws and not self.firmly:
            self._together(
                laws[0], "independent", [(e, None) for e in entities if e.identifier in symbols.random]
            )
        defined = (p for fact in symbols.used for p in setting.properties.get(fact.names[0], ()))
        self.left_out += [fact for fact in defined if fact.word in _JOINT]


def _described(subjects: tuple[t.Node, ...], word: str) -> t.Node:
    return t.Description(subjects, (t.Property(word),))


def _having(entity: Entity, word: str, text: str, *arguments: t.Node) -> Property:
    name = entity.name
    return Property(
        names=(name,), text=text, name=name, word=word, indices=entity.subscripts, arguments=arguments
    )


def _standing(setting: Setting, entity: Entity) -> Iterator[Property]:
    """The field's standing notation for Rademacher signs and for labels."""
    name = entity.name
    if entity.indices and name in ("sigma", "epsilon") and _is_sign(setting, name):
        text = f"the {name}_i are Rademacher signs"
        yield from (_having(entity, word, text) for word in ("rademacher", "independent"))
        yield _having(entity, "each", text, SIGN)
    if entity.arity is None and not setting.has(name, "each") and _is_label(setting, name):
        yield _having(entity, "each", f"{name} is a label, -1 or +1", SIGN)


def _is_sign(setting: Setting, name: str) -> bool:
    """E_sigma, or E_epsilon of a supremum, is a mean over Rademacher signs."""
    means = [s for s in setting.statistics if drawn_by(s) == [name] and not distribution_of(s)]
    extreme = any(isinstance(part, t.Big) and part.kind in ("sup", "max") for part in setting.parts)
    described = any(name in fact.names for fact in setting.question.facts if isinstance(fact, Doubt | Kind))
    return bool(means) and not (described or setting.properties.get(name)) and (name == "sigma" or extreme)


def _is_label(setting: Setting, name: str) -> bool:
    """y is a sign if it is tested for -1, or y h(x) is tested for its sign."""
    properties = (p for own in setting.properties.values() for p in own)
    if any(p.word == "posterior" and plain_name(p.arguments[0]) == name for p in properties):
        return True
    if (name != "y" and not setting.has(name, "label")) or setting.has(name, "unexplained"):
        return False
    indicators = (part for part in setting.parts if isinstance(part, t.Indicator))
    for test in (test for part in indicators for test in t.walk(part) if not setting.is_known(name)):
        if isinstance(test, t.Chain) and len(test.members) == 2:
            left, right = test.members
            first = left.factors[0] if isinstance(left, t.Run) else left
            own = (first.base if isinstance(first, t.Script) else first) == t.Symbol(name)
            if own and (right == t.Add(("-",), (_ONE,)) or (isinstance(left, t.Run) and right == ZERO)):
                return True
    return False
