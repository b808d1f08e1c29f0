"""A question as a problem for the kernel: from the firm facts for a proof, or from all to refute it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from derivations.notes.context.facts import Fact, Hypothesis, Question
from derivations.notes.context.phrases import relation
from derivations.notes.meaning import families
from derivations.notes.meaning.definitions import Use
from derivations.notes.meaning.families import INDICES, Schema
from derivations.notes.meaning.hypotheses import Hypotheses, Statement
from derivations.notes.meaning.resolver import Resolver
from derivations.notes.meaning.scopes import Scope
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.sorts import Sorts, source
from derivations.notes.meaning.symbols import Symbols, Unsupported
from derivations.syntax.elaboration import Elaborated, Environment, Role, Source, elaborate
from derivations.syntax.elaboration.atoms import ATOM, WHERE, atom
from derivations.syntax.elaboration.ellipses import rewritten
from derivations.syntax.errors import LimitError, Mismatch, ParseError, Undeclared
from derivations.syntax.formulas import tree as t
from derivations.syntax.guards import as_hypothesis
from derivations.terms import (
    COMPARISONS,
    ONE,
    TRUE,
    Problem,
    Term,
    TermError,
    all_of,
    apply,
    conjuncts,
    is_chain,
)
from derivations.terms.binders import index_limits
from derivations.terms.binding import skeleton

#: How often a formula may be dropped, a sort guessed or a part made an atom.
MAX_REPAIRS = 14
_ROUNDS = 3
_ATOMS = t.Apply | t.Norm | t.Inner | t.Big | t.Statistic | t.Integral | t.Derivative | t.Gradient | t.Cases


@dataclass
class Translation:
    symbols: Symbols
    environment: Environment
    #: The step, and what must hold for its definitions to apply.
    step: Term
    guards: list[Term]
    #: The undefined symbols on each side.
    names: tuple[set[str], set[str]]
    #: The numbers that were put for the indices of recurrences.
    values: Mapping[str, int]
    firmly: bool
    #: What each atom stands for.
    atoms: dict[str, t.Node]
    #: The matrices that are square only because nothing gives their sizes.
    squared: set[str]
    given: list[tuple[Term, Fact | None]] = field(default_factory=list)
    #: The facts that could not be put as formulas.
    left_out: list[Fact] = field(default_factory=list)

    @property
    def setting(self) -> Setting:
        return self.symbols.setting

    @property
    def sides(self) -> tuple[Term, ...]:
        return self.step.args if self.step.op in (*COMPARISONS, "equal") else ()

    def problem(self, *more: Term) -> Problem:
        """A proof must show the guards, and a counterexample must meet them."""
        given = (*(formula for formula, _ in self.given), *(() if self.firmly else self.guards), *more)
        claim = all_of((*self.guards, self.step)) if self.firmly else self.step
        return Problem(claim, tuple(dict.fromkeys(given)))

    def owner(self, term: Term) -> str:
        """The symbol of the notes that a variable, a member of a family or a function's value belongs to."""
        return self.symbols.owners.get(term.name, "") if term.op in ("var", "rvar", "call") else ""

    def parts(self) -> Iterator[Term]:
        return (part for term in (self.step, *(formula for formula, _ in self.given)) for part in term.walk())

    def rank(self, name: str) -> int:
        """1 for a vector, 2 for a matrix, and else 0."""
        shapes = [p.shape for p in self.parts() if p.op == "array" and self.owner(p.args[0]) == name]
        return max((1 + (shape[1].op != "num" or shape[1].value > 1) for shape in shapes), default=0)

    @property
    def sizes(self) -> set[str]:
        """The names of dimensions, limits and indices."""
        return self.symbols.limits | {self.owner(n) for n, _ in _counts(self.step)} - {""}

    @property
    def has_arrays(self) -> bool:
        return any(part.is_array for part in self.step.walk())


def _counts(term: Term) -> Iterator[tuple[Term, Term]]:
    """The free variable in each upper limit, with what says that the range is not empty."""
    for part in term.walk():
        ends = index_limits(*part.args[:2]) if part.operator.binds else None
        if ends is None or not ends[1].free <= term.free:
            continue
        least = min(ends[0].value, ONE.value) if ends[0].op == "num" else ONE.value
        match ends[1]:
            case Term("var") as count:
                yield count, count >= least
            case Term("add", (Term("var") as count, Term("num") as more)):
                yield count, count >= least - more.value


def _scope(values: Mapping[str, int]) -> Scope:
    return Scope({name: t.Number(Fraction(value)) for name, value in values.items()})


def _step(resolver: Resolver, question: Question, scope: Scope) -> tuple[t.Node, tuple[set[str], set[str]]]:
    met, sides, names = resolver.symbols.met, [], []
    for side in (question.left, question.right):
        met.clear()
        sides.append(resolver.resolve(side, scope))
        names.append(set(met))
    met.update(*names)
    return relation(sides[0], question.relation, sides[1]), (names[0], names[1])


def translate(
    setting: Setting, *, firmly: bool, reading: int = 0, values: Mapping[str, int] | None = None
) -> Translation:
    """Raises Unsupported. Only for a proof, which is `firmly` based, may parts of the step be atoms."""
    symbols, values = Symbols(setting, reading=reading), values or {}
    resolver, scope = Resolver(symbols), _scope(values)
    step, names = _step(resolver, setting.question, scope)
    guards = list(dict.fromkeys(symbols.guards))
    hypotheses, sorts = Hypotheses(resolver, scope, firmly=firmly), Sorts(resolver)
    with symbols.as_limit():
        for name, number in scope.values.items():
            own = resolver.named(Use(name), Scope())
            hypotheses.statements.append(Statement(None, relation(own, "eq", resolver.force(number, scope))))
    sorts.declare()
    hypotheses.gather()
    sorts.declare()
    read = _elaborated([step, *guards], hypotheses, sorts)
    (claim, *conditions), rest = read.terms[: 1 + len(guards)], read.terms[1 + len(guards) :]
    atoms = {name: node for (node, _), name in read.usage.atoms.items()}
    found = Translation(
        symbols, read.environment, claim, conditions, names, values, firmly, atoms, sorts.squared
    )
    found.left_out = hypotheses.left_out
    for name, declared in (*read.environment.names.items(), *read.environment.families.items()):
        if declared.role is Role.EVENT and not setting.has(event := symbols.owners.get(name, name), "event"):
            symbols.unsure.append(f"nothing says that {event} is an event")
    try:
        _add_given(found, hypotheses.statements, rest, read.implied)
    except TermError as error:
        raise Unsupported(str(error)) from None
    return found


def step_like(found: Translation, question: Question) -> Term:
    """The term of a slightly different step, with the same names and sorts. Raises Unsupported."""
    symbols = Symbols(Setting(question), dict(found.symbols.identifiers), dict(found.symbols.owners))
    step, _ = _step(Resolver(symbols), question, _scope(found.values))
    try:
        return elaborate([source(step)], found.environment).terms[0]
    except ParseError as error:
        raise Unsupported(error.message) from None


def _elaborated(own: list[t.Node], hypotheses: Hypotheses, sorts: Sorts) -> Elaborated:
    """The step and its guards, then each statement and its ranges. One that cannot be read is left out."""
    atoms: set[t.Node] = set()

    def prepared(node: t.Node, *, hypothesis: bool) -> Source:
        with_atoms = rewritten(node, lambda n: atom(n) if n in atoms else None) if atoms else node
        return source(with_atoms, hypothesis=hypothesis)

    for _ in range(MAX_REPAIRS):
        sources: list[tuple[Source, Statement | None]] = [(prepared(n, hypothesis=False), None) for n in own]
        for statement in hypotheses.statements:
            sources.append((prepared(statement.body, hypothesis=True), statement))
            sources += [(prepared(node, hypothesis=False), statement) for node in statement.ranges]
        try:
            return _statements([one for one, _ in sources], sorts.environment)
        except ParseError as error:
            culprit, blamed = next((pair for pair in sources if pair[0].text == error.text), sources[0])
            around = [n for n in t.walk(culprit.node) if n.start <= error.start and error.end <= n.end]
            if isinstance(error, Mismatch) and sorts.members_like_wholes():
                continue
            if isinstance(error, Undeclared) and around and sorts.guess_matrices(around[-1]):
                continue
            part = next((node for node in reversed(around[1:]) if _may_be_atom(node)), None)
            if hypotheses.firmly and part is not None and not isinstance(error, LimitError):
                atoms.add(_without_atoms(part))
                sorts.symbols.unsure += [f"the reader cannot work out a part: {error.message}"] * (
                    blamed is None
                )
            elif blamed is not None:
                hypotheses.statements.remove(blamed)
                hypotheses.left_out += [blamed.fact] if blamed.fact else []
            else:
                raise Unsupported(error.message) from None
    raise Unsupported("too much of it cannot be read")


def _statements(sources: Sequence[Source], environment: Environment) -> Elaborated:
    read = elaborate(sources, environment)
    for one, term in zip(sources, read.terms, strict=True):
        if not term.is_formula:
            raise Mismatch("a statement is needed", one.text, 0, len(one.text))
    for moment, place in read.usage.moments.items():
        if not any(part.op == "rvar" for part in moment.walk()):
            raise place.error(ParseError, "nothing is random in %s")
    return read


def _may_be_atom(node: t.Node) -> bool:
    match node:
        case t.Apply(function):
            return function not in (ATOM, WHERE)
        case t.Bracket(shape, _, given):
            return shape == "||" or bool(given)
        case t.Script(_, _, sup):
            return sup not in (None, t.Mark("transpose"))
        case t.Binary(operator):
            return operator not in ("cdot", "times")
    return isinstance(node, _ATOMS | t.Indicator | t.Accent)


def _without_atoms(node: t.Node) -> t.Node:
    def opened(part: t.Node) -> t.Node | None:
        is_atom = isinstance(part, t.Apply) and part.function == ATOM
        return _without_atoms(part.arguments[0]) if is_atom and isinstance(part, t.Apply) else None

    return rewritten(node, opened)


def _add_given(
    found: Translation, statements: Sequence[Statement], terms: Sequence[Term], implied: Sequence[Term]
) -> None:
    given: dict[object, tuple[Term, Fact | None]] = {}
    schemas: list[tuple[Schema, Fact | None]] = []

    def add(formula: Term, fact: Fact | None) -> None:
        for part in conjuncts(formula) if not is_chain(formula) else formula.args:
            if part is not TRUE and part.free.isdisjoint(INDICES):
                given.setdefault(skeleton(part), (as_hypothesis(part), fact))

    def runs_freely(index: Term, letter: str) -> bool:
        return index.op == "var" and found.setting.runs_freely(found.owner(index), letter)

    remaining = iter(terms)
    for statement in statements:
        fact, body = statement.fact, next(remaining)
        where = all_of(part for _ in statement.ranges for part in conjuncts(next(remaining)))
        if found.firmly and isinstance(fact, Hypothesis) and _has_square(found, body):
            continue
        if not statement.subjects:
            add(body, fact)
            continue
        schema = Schema(statement.subjects, statement.letters, where, body)
        # To be safe, a counterexample meets it at every index that occurs.
        schemas.append((schema if found.firmly else schema._replace(where=TRUE), fact))
        if isinstance(fact, Hypothesis) and (whole := schema.for_all()) is not None:
            add(whole, fact)
    for formula in implied:
        add(formula, None)
    seen: set[families.Occurrence] = set()
    for _ in range(_ROUNDS if schemas else 0):
        formulas = (found.step, *found.guards, *(formula for formula, _ in given.values()))
        new = [
            o for o in dict.fromkeys(o for f in formulas for o in families.occurrences(f)) if o not in seen
        ]
        seen.update(new)
        for schema, fact in schemas:
            for formula in families.instances(schema, new, runs_freely):
                add(formula, fact)
    formulas = tuple(formula for formula, _ in given.values())
    bounded = {v for f in formulas if f.op in COMPARISONS and len(f.free) == 1 for v in f.free}
    for count, inhabited in (pair for formula in (found.step, *formulas) for pair in _counts(formula)):
        add(apply("integer", count), None)
        if not (found.firmly and count in bounded):
            add(inhabited, None)
    found.given = sorted(given.values(), key=lambda pair: pair[0].op != "integer")


def _has_square(found: Translation, formula: Term) -> bool:
    """From AB = I follows BA = I only if the matrices are square."""
    return any(part.op == "array" and part.args[0].data in found.squared for part in formula.walk())
