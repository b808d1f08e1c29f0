"""A proof in the making, written in text or in terms. Each line is checked by the kernel as it is written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Protocol, Self, TypeAlias, cast

from derivations.errors import InputError
from derivations.kernel import Theorem
from derivations.report import document as doc
from derivations.search.drafts import Tactic
from derivations.syntax.context import Context, binding, split_head, unbound
from derivations.syntax.errors import quoted
from derivations.syntax.reader import Names, read_names
from derivations.terms import Term, apply, call, lift, var, variables
from derivations.terms.sequences import DIMENSION
from derivations.theory.claim_checks import sample
from derivations.theory.writing.board import Chain as BoardChain
from derivations.theory.writing.general import GeneralBoard
from derivations.theory.writing.lemma import Check, Entry, Lemma
from derivations.theory.writing.notation import Definition, Notation

Formula: TypeAlias = str | Term
#: Words, with formulas between dollar signs; a formula; or a built-in statement, which is referred to.
Words: TypeAlias = "str | Term | Entry"
#: The earlier facts that a step rests on.
Using: TypeAlias = "Formula | Iterable[Formula]"


class Proved(Protocol):
    """A result that has a theorem behind it."""

    def _theorem(self) -> Theorem: ...


def _several(items: Using) -> list[Formula]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _sides(definition: str) -> tuple[str, str]:
    head, sign, body = definition.partition("=") if isinstance(definition, str) else ("", "", "")
    if not sign:
        raise InputError(f"{quoted(str(definition))} is not a definition, such as `f(x) = x^2`")
    return head, body


def _with_parameters(head: str, body: str) -> str:
    return binding(split_head(head)[1], f"0 = ({body})")


def _definition(head: str, read: Term, latex: str = "", words: doc.Text = ()) -> Definition:
    name, parameters = split_head(head)
    named = call(name, *map(var, parameters)) if parameters else var(name)
    body = unbound(read, len(parameters)).args[1]
    if any(part.data == name for part in body.walk()):
        raise InputError(f"{quoted(name)} occurs in its own definition")
    return Definition(named, body, latex, words)


def prose(context: Context, words: Iterable[Words]) -> doc.Text:
    """Words for the reader. The formulas in them are read, but not checked."""
    parts: list[doc.Inline] = []
    for word in words:
        if not isinstance(word, str):
            parts.append(word.reference if isinstance(word, Entry) else context.read(word)[0])
            continue
        pieces = word.split("$") if word.count("$") % 2 == 0 else [word]
        for k, piece in enumerate(pieces):
            is_name = piece.isalpha() and piece.isascii()
            parts.append(piece if k % 2 == 0 else var(piece) if is_name else context.read(piece)[0])
    return tuple(part for part in parts if part != "")


def defining(context: Context, text: str, latex: str = "", words: Sequence[Words] = ()) -> Definition:
    """The definition that a text such as `f(x) = x^2` makes."""
    head, body = _sides(text)
    context.declare([head])
    (read,) = context.read(_with_parameters(head, body))
    return _definition(head, read, latex, prose(context, words))


class Steps:
    """The steps that a proof is made of. `docs/proofs.md` describes each."""

    def __init__(
        self,
        claim: Formula,
        given: Using = (),
        *,
        where: str | Iterable[str] = (),
        integer: Names = (),
        random: Names = (),
        functions: Names = (),
        vectors: Names = (),
        assume_defined: bool = True,
        _within: tuple[Notation, Context] | None = None,
    ) -> None:
        notation, context = _within or (
            Notation(),
            Context(random=random, functions=functions, vectors=vectors),
        )
        sides = [_sides(cast("str", text)) for text in _several(where)]
        context.declare(head for head, _ in sides)
        read = context.read(*(_with_parameters(*pair) for pair in sides), claim, *_several(given))
        for (head, _), body in zip(sides, read, strict=False):
            notation = _plus(notation, _definition(head, body))
        stated = [_statement(term) for term in read[len(sides) :]]
        whole = [apply("integer", name) for name in context.read(*read_names(integer, "integer"))]
        if DIMENSION in variables(*map(notation.unfold, stated)):
            whole += [apply("integer", DIMENSION), DIMENSION >= 1]
        self._context = context
        #: What these steps set out to prove. Later steps can name it in `using`.
        self.claim = stated[0]
        self._board = GeneralBoard(stated[0], (*whole, *stated[1:]), notation, assume_defined=assume_defined)

    def _formula(self, formula: Formula) -> Term:
        return _statement(self._context.read(formula)[0])

    def _facts(self, using: Using) -> list[Term]:
        return [self._formula(fact) for fact in _several(using)]

    def _on(self, board: object) -> Self:
        part = copy(self)
        part._board = cast("GeneralBoard", board)
        part.claim = part._board.claim
        return part

    def say(self, *words: Words) -> None:
        """Words for the reader, with formulas between dollar signs. Nothing in them is checked."""
        self._board.say(*prose(self._context, words))

    def show(self, formula: Formula) -> None:
        """Write down a fact that has been proved."""
        (term,) = self._facts(formula)
        self._board.check_known(term)
        self._board.show(doc.display(term, end="."))

    def define(self, definition: str, *words: Words, latex: str = "") -> None:
        """Introduce a name, as in `define("f(x) = x^2")`. `latex` says how it is set: `{0}` is an argument."""
        made = defining(self._context, definition, latex)
        stated = (self._board.claim, *self._board.hypotheses)
        if any(part.data == made.head.name for term in stated for part in term.walk()):
            raise InputError(f"{quoted(made.head.name)} is already in use")
        self._board.notation = _plus(self._board.notation, made)
        self._state(made.equation, words or ("Write",))

    def _state(self, formula: Term, words: Sequence[Words]) -> None:
        self.say(*words)
        self._board.show(doc.display(formula, end="."))

    def check(self, formula: Formula, *, using: Using = ()) -> Term:
        """Prove a formula for later steps to use, without writing it down."""
        term = self._formula(formula)
        at_an_outcome = any(h.is_random for h in (self._board.claim, *self._board.hypotheses))
        sure = self._board.notation.unfold(term).is_random and not at_an_outcome
        return self._board.have(apply("surely", term) if sure else term, using=self._facts(using))

    def have(self, formula: Formula, *words: Words, using: Using = ()) -> Term:
        """Prove a formula for later steps to use, and write it down after these words."""
        fact = self.check(formula, using=using)
        self._state(fact, words or ("We have",))
        return fact

    def chain(self, first: Formula | int) -> Chain:
        """Start a calculation."""
        return Chain(self, self._board.chain(self._number(first)))

    def _number(self, value: Formula | int) -> Term:
        term = lift(value) if type(value) is int else self._context.read(cast("Formula", value))[0]
        if term.is_formula:
            raise InputError(f"a line of a chain is a number, but {quoted(str(term))} is a statement")
        return term

    def instance(self, fact: Formula, *values: Formula | int) -> Term:
        """A `forall` fact at these values of its variables, where the prover does not think of them."""
        return self._board.instance(self._formula(fact), [self._number(value) for value in values])

    def fix(self) -> None:
        """Prove a `forall` for arbitrary values of its variables, and a `surely` at one outcome."""
        self._board.fix()

    def obtain(self, statement: Formula, *words: Words, using: Using = ()) -> None:
        """Prove `exists(x, ...)`, and go on with such an x."""
        term = self._formula(statement)
        if term.op != "exists":
            raise InputError(f"{quoted(str(term))} is not of the form `exists(x, ...)`")
        self._board.obtain(self.have(term, *words, using=using))

    @contextmanager
    def proving(self, formula: Formula) -> Iterator[Self]:
        """Prove a formula by steps of its own. Later steps can use it."""
        with self._board.proving(self._formula(formula)) as part:
            yield self._on(part)

    def cases(self, *conditions: Formula) -> Iterator[Self]:
        """The claim under each condition in turn. One of them must hold."""
        return map(self._on, self._board.cases([self._formula(condition) for condition in conditions]))

    @contextmanager
    def contradiction(self) -> Iterator[Self]:
        """Suppose that the claim fails, and prove `false`."""
        with self._board.contradiction() as part:
            yield self._on(part)

    @contextmanager
    def induction(self) -> Iterator[tuple[Self, Self]]:
        """For the claim `forall(k, first, last, ...)`: its first case, and its case k given the case k - 1."""
        with self._board.induction() as (base, step):
            yield self._on(base), self._on(step)

    @contextmanager
    def on_event(self, *bounds: Formula) -> Iterator[Self]:
        """For the claim `P[B] >= ...`: show B where the events of these earlier bounds `P[A] >= ...` all hold."""
        with self._board.on_event(self._facts(bounds)) as part:
            yield self._on(part)

    def use(
        self,
        result: Proved | Entry | Lemma,
        values: Mapping[str, Formula] | None = None,
        *,
        using: Using = (),
    ) -> Term:
        """Apply an earlier theorem, with values for its unknowns, as in `{"L": "2", "f(u)": "abs(u)"}`."""
        result = result() if isinstance(result, Entry) else result
        verdict = result.verdict if isinstance(result, Lemma) else getattr(result, "_theorem", lambda: None)()
        if not isinstance(verdict, Theorem):
            raise InputError("only a proved result of `verify` or of a `Derivation` can be used")
        unknowns = dict(self._value(head, value) for head, value in (values or {}).items())
        parts = {
            (p.op, p.data, len(p.args))
            for f in (verdict.problem.claim, *verdict.problem.given)
            for p in f.walk()
        }
        for head, unknown in zip(values or {}, unknowns, strict=False):
            if (unknown.op, unknown.data, len(unknown.args)) not in parts:
                raise InputError(f"{quoted(head)} does not occur in that theorem")
        return self._board.use(verdict, unknowns, self._facts(using))

    def _value(self, head: str, value: Formula) -> tuple[Term, Term]:
        member, _, collection = head.partition(" in ")
        name, parameters = split_head(f"member({member}, {collection})" if collection else head)
        if isinstance(value, str) and collection:
            value = unbound(self._context.read(binding(parameters, value))[0], len(parameters))
        elif isinstance(value, str):
            value = self._context.value(parameters, value)
        if collection:
            return apply("member", *map(var, parameters)), value
        return call(name, *map(var, parameters)) if parameters else var(name), self._context.read(value)[0]

    def cite(self, theorem: str, *arguments: Formula, using: Using = ()) -> Term:
        """Apply one of the theorems that may be cited. Its hypotheses are proved; it is taken on trust."""
        return self._board.by_rule("cite", theorem, self._context.read(*arguments), self._facts(using))

    def on_sample(self, formula: Formula, *, using: Using = ()) -> Term:
        """What holds almost surely of a random point holds of every point of the sample."""
        return self._board.by_rule("copies", None, [self._formula(formula)], self._facts(using))

    def defined(self, *, using: Using = ()) -> Term:
        """Show the claim's conditions for being defined, where they need earlier steps."""
        return self._board.defined(self._facts(using))

    def conclude(self, *words: Words, using: Using = ()) -> None:
        """Prove the claim."""
        self._board.conclude(using=self._facts(using))
        if words:
            self.say(*words)


def finish(steps: Steps, check: Check | None = None) -> Lemma:
    """The lemma, once the kernel has replayed its whole proof. With no check of its own, it is sampled as a claim."""
    theorem = steps._board.theorem()
    return steps._board.lemma(theorem, check or partial(sample, theorem.problem))


def _plus(notation: Notation, definition: Definition) -> Notation:
    name = definition.head.name
    if any(part.data == name for d in notation.definitions for part in d.equation.walk()):
        raise InputError(f"{quoted(name)} is already in use")
    return notation.plus(definition)


def _statement(term: Term) -> Term:
    if not term.is_formula:
        raise InputError(f"{quoted(str(term))} is a number, but a statement is needed")
    return term


class Chain:
    """A calculation. Each method adds a line: a relation, the next expression, and words that give the reason."""

    def __init__(self, steps: Steps, chain: BoardChain) -> None:
        self._steps, self._chain = steps, chain

    def _step(
        self,
        relation: str,
        right: Formula | int,
        reason: Sequence[Words],
        using: Using,
        by: Tactic | None = None,
    ) -> Self:
        steps = self._steps
        self._chain.step(
            relation, steps._number(right), *prose(steps._context, reason), using=steps._facts(using), by=by
        )
        return self

    def eq(
        self, right: Formula | int, *reason: Words, using: Using = (), over_sign: Formula | int | None = None
    ) -> Self:
        """`over_sign` is the number of a sign, if the step averages over that one first."""
        by = None if over_sign is None else self._steps._board.over_sign(self._steps._number(over_sign))
        return self._step("eq", right, reason, using, by)

    def le(self, right: Formula | int, *reason: Words, using: Using = ()) -> Self:
        return self._step("le", right, reason, using)

    def lt(self, right: Formula | int, *reason: Words, using: Using = ()) -> Self:
        return self._step("lt", right, reason, using)

    def ge(self, right: Formula | int, *reason: Words, using: Using = ()) -> Self:
        return self._step("ge", right, reason, using)

    def gt(self, right: Formula | int, *reason: Words, using: Using = ()) -> Self:
        return self._step("gt", right, reason, using)

    def end(self, punctuation: str = ".") -> Term:
        """Write the calculation down, and return the relation between its ends."""
        return self._chain.end(punctuation)

    def conclude(self) -> None:
        """Write the calculation down, and prove the claim by it."""
        self._chain.conclude()
