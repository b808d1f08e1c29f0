"""Reads formulas one after another, each with the names that the earlier ones gave a meaning."""

import re
from collections.abc import Iterable, Sequence

from derivations.errors import InputError
from derivations.syntax.errors import quoted
from derivations.syntax.reader import Names, in_coordinates, read_names, read_together
from derivations.syntax.scope import Scope
from derivations.syntax.vectors import evident_vectors
from derivations.terms import Term, substitute, var
from derivations.terms.sequences import EVAL

_HEAD = re.compile(r"\s*([^\s(),=]+)\s*(?:\(([^()]*)\))?\s*")


class Context:
    def __init__(self, *, random: Names = (), functions: Names = (), vectors: Names = ()) -> None:
        self._random, self._functions = (
            set(read_names(random, "random")),
            set(read_names(functions, "functions")),
        )
        self._vectors = set(read_names(vectors, "vectors"))
        self._members: set[str] = set()
        self._sequences: set[str] = set()
        self._plain: set[str] = set()
        #: Names for what cannot be typed.
        self.aliases: dict[Term, Term] = {}

    @property
    def random(self) -> list[str]:
        return sorted(self._random)

    def learn(self, *terms: Term) -> None:
        for part in (part for term in terms for part in term.walk()):
            head = part.args[0].data if part.args and part.args[0].op in ("var", "rvar") else None
            if isinstance(head, str) and (part.op in ("member", "entry", "signs") or part.data == EVAL):
                (self._sequences if part.op in ("entry", "signs") else self._members).add(head)
            if part.op == "sample":
                self._sequences |= {part.args[1].name, part.args[3].name}
            if (
                part.op in ("var", "rvar", "call")
                and part.name != EVAL
                and var(part.name) not in self.aliases
            ):
                {"var": self._plain, "rvar": self._random, "call": self._functions}[part.op].add(part.name)

    def read(self, *formulas: str | Term) -> list[Term]:
        """Each text as a term. A term is taken as it is."""
        for formula in formulas:
            if not isinstance(formula, str | Term):
                raise InputError(f"a formula must be text, not {type(formula).__name__}")
        self.learn(*(formula for formula in formulas if isinstance(formula, Term)))
        texts = [formula for formula in formulas if isinstance(formula, str)]
        known = Scope(frozenset(self._random), frozenset(self._functions), frozenset(self._members))
        known.sequences, known.plain = frozenset(self._sequences), set(self._plain)
        terms = read_together(texts, known)[0] if texts else []
        self._vectors |= evident_vectors(terms)
        terms = in_coordinates(terms, self._vectors)
        self.learn(*terms)
        found = (
            substitute(term, self.aliases) if term.free & self.aliases.keys() else term for term in terms
        )
        return [formula if isinstance(formula, Term) else next(found) for formula in formulas]

    def value(self, parameters: Sequence[str], text: str) -> Term:
        """A number, or a vector that has a name, in which these names are bound."""
        (read,) = self.read(binding(parameters, f"0 = {EVAL}(0, {text})"))
        return unbound(read, len(parameters)).args[1].args[1]

    def declare(self, heads: Iterable[str]) -> None:
        """Take note of the functions that are about to be defined."""
        for name, parameters in map(split_head, heads):
            self._functions |= {name} if parameters else set()


def split_head(head: str) -> tuple[str, Sequence[str]]:
    """The name and the parameters in `f(x, y)`, or in `c`."""
    found = _HEAD.fullmatch(head)
    if found is None:
        raise InputError(f"{quoted(head)} is neither a name nor a function of names, as in `f(x, y)`")
    parameters = read_names(found[2] or "", "the parameters")
    if len(parameters) != len((found[2] or "").replace(",", " ").split()):
        raise InputError(f"the parameters of {quoted(head)} must all differ")
    return read_names(found[1], "the name")[0], parameters


def binding(parameters: Sequence[str], text: str) -> str:
    """A formula in which the text stands with these names bound. `unbound` takes its term out again."""
    for name in reversed(parameters):
        text = f"forall({name}, {text})"
    return text


def unbound(term: Term, count: int) -> Term:
    return unbound(term.args[2], count - 1) if count else term
