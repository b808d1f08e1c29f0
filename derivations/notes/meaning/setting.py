"""The facts of a question, arranged by symbol, and what its formulas themselves show about kinds."""

from collections import defaultdict
from functools import cached_property

from derivations.notes.context.facts import Definition, Hypothesis, Kind, Opaque, Property, Question
from derivations.notes.context.names import (
    INDEX_LETTERS,
    Reference,
    head,
    letter,
    listed,
    names_in,
    plain_name,
    reference,
    references,
    split_power,
    unbold,
)
from derivations.notes.context.scope import DESCRIPTIVE
from derivations.syntax.formulas.tree import (
    Apply,
    Big,
    Bracket,
    Chain,
    Derivative,
    Gradient,
    Inner,
    Integral,
    Mark,
    Matrix,
    Node,
    Norm,
    Number,
    Run,
    Script,
    Statistic,
    Symbol,
    walk,
)

_T = Symbol("T")
_MOMENTS = {
    ("E", "[]"): "E",
    ("Var", "()"): "Var",
    ("Var", "[]"): "Var",
    ("V", "[]"): "Var",
    ("Cov", "()"): "Cov",
}


class Setting:
    def __init__(self, question: Question, *, claims: bool = False) -> None:
        self.question = question
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        self.kinds: dict[tuple[str, int], Kind] = {}
        self.properties: dict[str, list[Property]] = defaultdict(list)
        self.hypotheses = [
            f for f in question.facts if isinstance(f, Hypothesis) and (claims or not f.claimed)
        ]
        for fact in question.facts:  # the newest come first
            if isinstance(fact, Definition):
                self.definitions[fact.name].append(fact)
            elif isinstance(fact, Property):
                self.properties[fact.name].append(fact)
            elif isinstance(fact, Kind):
                known = self.kinds.setdefault((fact.name, fact.indices), fact)
                finer = (fact.sort == known.sort and fact.dimensions and not known.dimensions) or (
                    (known.sort, fact.sort) == ("scalar", "integer")
                )
                if finer or (known.sort == "set" and fact.firm):
                    self.kinds[fact.name, fact.indices] = fact
        self.opaque = {fact.notation: fact for fact in question.facts if isinstance(fact, Opaque)}
        self.sides = (question.left, question.right)
        bodies = [d.body for name in self.unfolded(*self.sides) for d in self.definitions.get(name, ())]
        #: The step, with the definitions that it uses.
        self.own: list[Node] = [*self.sides, *bodies]
        self._formulas = [*self.own, *(h.formula for h in self.hypotheses)]

    def unfolded(self, *nodes: Node) -> list[str]:
        names = list(names_in(*nodes))
        for name in names:
            for definition in self.definitions.get(name, ()):
                own = names_in(*definition.parameters or ())
                names += [used for used in names_in(definition.body) if used not in names and used not in own]
        return names

    def has(self, name: str, *words: str, firmly: bool = False) -> Property | None:
        return next(
            (p for p in self.properties.get(name, ()) if p.word in words and (p.firm or not firmly)), None
        )

    def sort(self, name: str, indices: int = 0) -> str | None:
        kind = self.kinds.get((name, indices))
        return kind.sort if kind else None

    def rank(self, name: str, indices: int = 0) -> int:
        """1 for a vector and 2 for a matrix, as it is declared, or else as its font shows."""
        sort = self.sort(name, indices)
        if sort is None and unbold(name) != name and indices == (0 if name in self.unscripted else 1):
            return 2 if letter(name).isupper() else 1
        return {"vector": 1, "matrix": 2}.get(sort or "", 0)

    def is_function(self, name: str) -> bool:
        return (
            any(d.parameters is not None for d in self.definitions.get(name, ()))
            or "function" in (self.sort(name), self.sort(name, 1))
            or self.has(name, "posterior") is not None
        )

    def is_known(self, name: str) -> bool:
        return bool(self.definitions.get(name)) or any(
            self.sort(name, k) not in (None, "set") for k in range(3)
        )

    @cached_property
    def parts(self) -> list[Node]:
        return [part for node in self.own for part in walk(node)]

    @cached_property
    def bare(self) -> set[str]:
        """The names that somewhere stand with no bracket after them, and so are no functions."""
        found: set[str] = set()

        def visit(node: Node) -> None:
            called = set()
            for part in walk(node):
                if isinstance(part, Run):
                    called |= {
                        id(a) for a, b in zip(part.factors, part.factors[1:], strict=False) if arguments_of(b)
                    }
                elif isinstance(part, Script):
                    called |= {id(part.base), *(id(p) for sub in part.sub for p in walk(sub))}
                if id(part) not in called and (named := split_power(part)):
                    found.add(named[0].name)

        for node in self._formulas:
            visit(node)
        return found | {
            name for name, found in self.properties.items() if self.has(name, "constant", "random")
        }

    @cached_property
    def unscripted(self) -> set[str]:
        """The names that stand with no subscript."""
        return {named.name for named in self._references if not named.subscripts}

    @cached_property
    def _references(self) -> list[Reference]:
        nodes = self._formulas
        bases = {id(p.base) for node in nodes for p in walk(node) if isinstance(p, Script)}
        bases |= {id(p.sup) for node in nodes for p in walk(node) if isinstance(p, Script) and p.sup == _T}
        parts = (p for node in nodes for p in walk(node) if id(p) not in bases)
        return [named[0] for part in parts if (named := split_power(part))]

    def is_family(self, name: str) -> bool:
        """Whether x_1 is a member of a family or an entry, and not just a variable."""
        own = [named.subscripts for named in self._references if named.name == name]
        listed = any(p.letters for p in self.properties.get(name, ())) or bool(self.rank(name))
        whole = () in own and self.sort(name) not in ("scalar", "integer")
        return listed or whole or any(not isinstance(s, Number) for subscripts in own for s in subscripts)

    def has_running_index(self, name: str) -> bool:
        """Whether some subscript of it varies, so that the others are indices too, and no labels."""
        binders = (p for node in self._formulas for p in walk(node) if isinstance(p, Big))
        running = {*INDEX_LETTERS, *(n for p in binders for n in names_in(*p.variables))}
        running.update(*(h.every for h in self.hypotheses))
        return any(own == name and running.intersection(names_in(*at)) for own, at in self._references)

    @cached_property
    def passed(self) -> set[str]:
        """The names that only ever stand as whole arguments."""
        runs = (p.factors[1:] for p in self.parts if isinstance(p, Run))
        whole = {id(item) for run in runs for f in run if (b := arguments_of(f)) for item in b.items}
        ranges = ((*p.under, *p.variables) for p in self.parts if isinstance(p, Big))
        whole |= {id(part) for nodes in ranges for node in nodes for part in walk(node)}
        named = [(name, id(p) in whole) for p in self.parts if (name := plain_name(p))]
        return {name for name, _ in named} - {name for name, alone in named if not alone}

    @cached_property
    def counters(self) -> set[str]:
        """The names in the upper limits of sums."""
        return {name for p in self.parts if isinstance(p, Big) and p.upper for name in names_in(p.upper)}

    def runs_freely(self, index: str, declared_with: str) -> bool:
        """A step about x_i, with no more said of i, is about the members that were declared."""
        return (
            index in ("i", "j", declared_with)
            and index not in self.counters
            and not any(index in h.names for h in self.hypotheses if h.firm and not h.every)
            and not self.has(index, "every", "quantified", firmly=True)
        )

    @cached_property
    def outside(self) -> set[str]:
        """The names that stand outside every expectation."""
        inner = {id(p) for s in self.statistics for node in (*s.arguments, *s.given) for p in walk(node)}
        parts = (p for side in self.sides for p in walk(side) if id(p) not in inner)
        return {named[0].name for part in parts if (named := split_power(part))}

    @cached_property
    def has_arrays(self) -> bool:
        signs = (
            isinstance(p, Norm | Inner | Gradient | Matrix)
            or p == Mark("transpose")
            or (isinstance(p, Apply) and p.function in ("trace", "det"))
            for p in self.parts
        )
        return any(signs) or any(
            self.rank(name, len(own)) or self.rank(name) for name, own in self._references
        )

    @cached_property
    def has_calculus(self) -> bool:
        return any(
            isinstance(part, Derivative | Gradient | Integral)
            or (isinstance(part, Script) and part.primes)
            or (isinstance(part, Big) and part.kind == "lim")
            for node in self._formulas
            for part in walk(node)
        )

    def statistic(self, first: Node, second: Node) -> Statistic | None:
        """`E[X]` and `P(X > 0)` with plain letters that have no other meaning."""
        bracket = second.base if isinstance(second, Script) else second
        symbol, under = (
            (first.base, first.sub) if isinstance(first, Script) and first.sup is None else (first, ())
        )
        if not (isinstance(symbol, Symbol) and isinstance(bracket, Bracket)) or symbol.accents:
            return None
        if self.is_known(symbol.name) or bracket.shape not in ("()", "[]", "{}"):
            return None
        kind = _MOMENTS.get((symbol.name, bracket.shape))
        events = all(
            isinstance(item, Chain)
            or any(self.has(n, "event") for n in names_in(item))
            or all(n[0].isupper() or (n == "c" and item != Symbol("c")) for n in names_in(item))
            for item in bracket.items
        )
        if symbol.name in ("P", "Pr") and events:
            kind = "P"
        return Statistic(kind, bracket.items, under, bracket.given) if kind else None

    @cached_property
    def statistics(self) -> list[Statistic]:
        found = []
        for part in (p for node in self._formulas for p in walk(node)):
            if isinstance(part, Statistic):
                found.append(part)
            elif isinstance(part, Run):
                found += [
                    s
                    for a, b in zip(part.factors, part.factors[1:], strict=False)
                    if (s := self.statistic(a, b))
                ]
        return found

    @cached_property
    def drawn(self) -> set[str]:
        """The names in the subscripts of expectations."""
        return {name for statistic in self.statistics for name in drawn_by(statistic)}

    @cached_property
    def guessed_random(self) -> set[str]:
        """Symbols of unknown kind that stand only inside plain expectations. Random is the safe guess."""
        plain = [s for s in self.statistics if not drawn_by(s)]
        inside = {name for s in plain for name in self.unfolded(*s.arguments, *s.given)}
        outside = self.outside | {name for seen in self.outside for name in self.unfolded(Symbol(seen))}
        indices = {
            name
            for node in self.parts
            if (named := split_power(node))
            for name in names_in(*named[0].subscripts)
        }
        ranged = {
            name
            for h in self.hypotheses
            if len(h.names) == 1
            for name in h.names
            if not letter(name).isupper()
        }
        moments = (
            p
            for own in self.properties.values()
            for p in own
            if p.word not in ("member", "posterior", *DESCRIPTIVE)
        )
        ranged |= {name for moment in moments for name in names_in(*moment.arguments)}
        constant = outside | indices | ranged | self.counters | {"e", "pi"}
        return {
            name
            for name in inside - constant
            if not (
                self.definitions.get(name)
                or self.has(name, "constant", "every", "random")
                or self.is_function(name)
            )
            if name in self.bare
            and (not self.is_known(name) or (letter(name).isupper() and self.sort(name) != "matrix"))
        }

    def is_random(self, name: str) -> bool:
        return self.has(name, "random") is not None or name in self.guessed_random

    @cached_property
    def may_be_complex(self) -> bool:
        """Whether i stands as a factor, with nothing to say that it is an index or a real number."""
        factors = (f for p in self.parts if isinstance(p, Run) for f in p.factors)
        powers = (p.base for p in self.parts if isinstance(p, Script) and p.sup is not None)
        indices = (name for node in self.own for _, own in references(node) for name in names_in(*own))
        return (
            any(isinstance(node, Symbol) and node.name == "i" for node in (*factors, *powers))
            and "i" in self.unfolded(*self.sides)
            and "i" not in indices
            and not any("i" in fact.names for fact in self.question.facts)
        )

    def is_indexed(self, name: str) -> bool:
        return any(found.name == name and found.subscripts for node in self.own for found in references(node))


def arguments_of(node: Node) -> Bracket | None:
    """The round bracket that a factor is, perhaps with a power."""
    bracket = node.base if isinstance(node, Script) else node
    return bracket if isinstance(bracket, Bracket) and bracket.shape == "()" else None


def drawn_by(statistic: Statistic) -> list[str]:
    """The variables that the subscript of an expectation names."""
    found = []
    for item in statistic.under:
        subject = item.members[0] if isinstance(item, Chain) else item
        items = subject.items if isinstance(subject, Bracket) else listed(subject)
        found += [named.name for one in items if (named := reference(one) or head(one))]
    return found


def distribution_of(statistic: Statistic) -> str:
    """The name of the distribution in its subscript. A marginal, such as D_X, counts as the joint one."""
    laws = [item.members[-1] for item in statistic.under if isinstance(item, Chain)]
    if not laws:
        return ""
    named = reference(laws[0])
    if (
        len(laws) == 1
        and named
        and all(letter(plain_name(s) or "").upper() in "XY" and plain_name(s) for s in named.subscripts)
    ):
        return named.name
    return repr(laws)
