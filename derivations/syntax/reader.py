"""Reads formulas and whole problems, and checks that their names make sense together."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from derivations.errors import InputError
from derivations.syntax import vocabulary as words
from derivations.syntax.elaboration import Declaration, Environment, Source, elaborate
from derivations.syntax.errors import ParseError, quoted
from derivations.syntax.formulas.claims import read_claim
from derivations.syntax.grammar import Parser
from derivations.syntax.phrases import is_phrase, read_phrase
from derivations.syntax.scope import Scope
from derivations.syntax.tokens import is_latex, suggest, tokenize
from derivations.syntax.vectors import Coordinates, evident_vectors
from derivations.terms import ONE, TRUE, Problem, Term, apply, conjuncts, is_chain, rvar, var
from derivations.terms.names import LETTERS
from derivations.terms.properties import PROPERTIES
from derivations.terms.sequences import DIMENSION

_INDEXED = re.compile(r"[A-Za-z]_?[0-9]+")

#: A list of names, or one string such as "n,m".
Names: TypeAlias = str | Iterable[str]


def parse(text: str, *, random: Names = (), functions: Names = (), vectors: Names = ()) -> Term:
    """An expression or a formula, from plain text or LaTeX.

    With no `random`, the capital letters inside E, P and Var are random, and each of these needs one.
    """
    declared = read_names(random, "random")
    (term,), scope = _read([text], declared, read_names(functions, "functions"))
    if not declared:
        _check_moments(scope)
    return in_coordinates([term], read_names(vectors, "vectors"))[0]


def read_problem(
    claim: str,
    given: str | Iterable[str] = (),
    integer: Names = (),
    random: Names = (),
    *,
    functions: Names = (),
    vectors: Names = (),
) -> Problem:
    """A claim with its hypotheses. Each integer variable n becomes a leading hypothesis `integer(n)`."""
    given = _items(given, "given")
    lists = [read_names(names, option) for names, option in ((integer, "integer"), (random, "random"))]
    lists += [read_names(functions, "functions"), read_names(vectors, "vectors")]
    try:
        return _read_scalar(claim, given, *lists)
    except InputError:
        if not isinstance(claim, str) or not any(map(is_latex, (claim, *given))):
            raise
    return _read_sorted(claim, given, *lists)


def _source(text: str, hypothesis: bool) -> Source:
    if is_phrase(text):
        return Source(read_phrase(text), text, True, hypothesis)
    start, stop = len(text) - len(text.lstrip("$ ")), len(text.rstrip("$ ."))
    return Source(read_claim(text, start, stop, latex=True), text, True, hypothesis)


def _read_sorted(
    claim: str,
    given: list[str],
    integers: list[str],
    randoms: list[str],
    functions: list[str],
    vectors: list[str],
) -> Problem:
    env = Environment(integers=set(integers), random=set(randoms), arrays=True)
    env.names |= {name: Declaration(function=True) for name in functions}
    env.names |= {name: Declaration(shape=(DIMENSION, ONE)) for name in vectors}
    read = elaborate([_source(claim, False), *(_source(text, True) for text in given)], env)
    for text, term in zip((claim, *given), read.terms, strict=True):
        if not term.is_formula:
            raise ParseError("this must be a statement", text, 0, len(text))
    for moment, place in read.usage.moments.items():
        if not any(part.op == "rvar" for part in moment.walk()):
            raise place.error(
                ParseError, "nothing is random in %s", "name the random variables with `--random`"
            )
    parameters = read.environment.parameters()
    whole = [
        apply("integer", rvar(name) if name in randoms else var(name))
        for name in integers
        if name in read.usage.seen or name in parameters
    ]
    stated = [part for term in read.terms[1:] for part in ([term] if is_chain(term) else conjuncts(term))]
    return Problem(read.terms[0], tuple(dict.fromkeys((*whole, *read.implied, *stated))))


def _read_scalar(
    claim: str, given: list[str], integer: Names, random: Names, functions: Names, vectors: Names
) -> Problem:
    texts = [claim, *_items(given, "given")]
    integers, randoms = read_names(integer, "integer"), read_names(random, "random")
    terms, scope = _read(texts, randoms, read_names(functions, "functions"))
    for number, (text, term) in enumerate(zip(texts, terms, strict=True)):
        if not term.is_formula:
            message = f"{'a hypothesis' if number else 'the claim'} must be a statement, but this is a number"
            raise ParseError(message, text, 0, len(text), "compare it with something, as in `x >= 0`")
    for option, names in (("integer", integers), ("random", randoms)):
        for name in names:
            if name not in scope.seen:
                others = f"the variables are {', '.join(sorted(scope.seen))}" if scope.seen else None
                advice = suggest(name, scope.seen) or others
                message = f"{quoted(name)} is declared {option}, but is no variable of the problem"
                raise InputError(f"{message}\n  help: {advice}" if advice else message)
    _check_moments(scope)
    _check_spelling(scope, declared={*integers, *randoms})
    whole = [apply("integer", rvar(name) if name in scope.random else var(name)) for name in integers]
    arrows, before = read_names(vectors, "vectors"), terms
    for name in arrows:
        if not any(part.data == name for term in terms for part in term.walk()):
            raise InputError(f"{quoted(name)} is declared a vector, but does not occur in the problem")
    terms = in_coordinates(terms, arrows)
    if terms != before:
        whole += [apply("integer", DIMENSION), DIMENSION >= 1]
    return Problem(terms[0], (*whole, *(term for term in terms[1:] if term is not TRUE)))


def in_coordinates(terms: Sequence[Term], vectors: Iterable[str]) -> list[Term]:
    """The terms with their norms and inner products as sums. What stands alone in one is a vector too."""
    return list(map(Coordinates({*vectors, *evident_vectors(terms)}, terms).scalar, terms))


def read_names(names: Names, option: str) -> list[str]:
    """Declared names as the parser spells them: `η` and `\\eta` are `eta`."""
    found = []
    for item in _items(names, option):
        for spelling in item.replace(",", " ").split():
            try:
                tokens = tokenize(spelling, [spelling])
            except ParseError:
                tokens = []
            if [token.kind for token in tokens] != ["name", "end"]:
                reserved = spelling in words.WORDS
                raise InputError(
                    f"{option}: {quoted(spelling)} is {'reserved' if reserved else 'not a name'}"
                )
            found.append(tokens[0].value)
    return list(dict.fromkeys(found))


def _items(value: object, option: str) -> list[str]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    for item in items:
        if not isinstance(item, str):
            raise InputError(f"{option} must be text or a list of texts, not {type(item).__name__}")
    return list(map(str, items))


def announced(texts: Sequence[str], declared: Collection[str]) -> tuple[set[str], set[str]]:
    """The names that are given a property, as in `convex(f)`; and those put in a set, as in `h in H`."""
    functions, members = set(), set()
    for tokens in (tokenize(text, declared) for text in texts):
        for first, second, third in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if first.kind == third.kind == "name" and second.kind == "in":
                members.add(first.value)
            elif first.value in PROPERTIES and second.kind == "(" and third.kind == "name":
                functions.add(third.value)
    return functions, members


def _read(texts: Sequence[str], random: Iterable[str], functions: Iterable[str]) -> tuple[list[Term], Scope]:
    if not isinstance(texts[0], str):
        raise InputError(f"a formula must be text, not {type(texts[0]).__name__}")
    return read_together(texts, Scope(frozenset(random), frozenset(functions)))


def read_together(texts: Sequence[str], known: Scope) -> tuple[list[Term], Scope]:
    """The texts are read again for as long as they show more about their names than is known."""
    described, members = announced(texts, known.random | known.functions)
    functions = known.functions | {name for name in described if "_" not in name}
    scope = Scope(
        known.random, functions, known.members | members, sequences=known.sequences, plain={*known.plain}
    )
    if both := sorted(scope.random & scope.functions):
        raise InputError(f"{quoted(both[0])} is declared both a random variable and a function")
    terms = [Parser(text, scope).whole() for text in texts]
    if not scope.random and (evident := scope.evidently_random()):
        return read_together(texts, replace(known, random=evident))
    if indexed := scope.indexed - functions - known.sequences:
        sequences = known.sequences | (indexed & known.random)
        return read_together(
            texts, replace(known, functions=functions | (indexed - sequences), sequences=sequences)
        )
    for name, doubt in scope.doubts.items():
        if name not in scope.plain:
            raise doubt()
    for name in sorted((scope.labelled - scope.random) & scope.seen.keys()):
        raise _at(scope, name, "is in a `label` or a `sample`, but is not random", "add it to `--random`")
    return terms, scope


def _at(scope: Scope, name: str, message: str, help: str) -> ParseError:
    text, token = scope.seen[name]
    return ParseError(f"{quoted(name)} {message}", text, token.start, token.end, help)


def _check_moments(scope: Scope) -> None:
    for moment, (text, place) in scope.moments.items():
        if not any(part.op == "rvar" for part in moment.walk()):
            names = sorted(variable.name for variable in moment.free)
            advice = f"name the random variables with `--random`, as in `--random {(names or ['X'])[0]}`"
            message = f"nothing is random in {quoted(text[place.start : place.end])}"
            raise ParseError(message, text, place.start, place.end, advice)


def _check_spelling(scope: Scope, declared: set[str]) -> None:
    """Refuse a name that is most likely a product, a function's value or another name respelled."""
    spellings: dict[str, str] = {}
    for name, (text, _) in scope.seen.items():
        stem, _, index = name.partition("_")
        letter = stem.rstrip("0123456789")
        other = spellings.setdefault(f"{LETTERS.get(letter, letter)}_{stem[len(letter) :]}{index}", name)
        if other != name:
            raise _at(scope, name, f"and {quoted(other)} would be two variables", "use one spelling")
        if name in declared or (letter in LETTERS and not index) or is_latex(text):
            continue
        if meant := _run_together(name, scope):
            raise _at(scope, name, "would be one variable", f"write `{meant}`, or choose another name")


def _run_together(name: str, scope: Scope) -> str | None:
    for function in (*words.ELEMENTARY, "ln"):
        argument = name.removeprefix(function)
        if argument != name and (argument in scope.seen or argument.isdigit()):
            return f"{function}({argument})"
    for cut in range(1, min(len(name), 12)):
        left, right = name[:cut], name[cut:]
        known = [part in scope.seen or part == "pi" for part in (left, right)]
        indexed = all(_INDEXED.fullmatch(part) for part in (left, right))
        if all(known) or indexed or (any(known) and len(name) == 2 and name.isalpha()):
            return f"{left}*{right}"
    return "*".join(name) if len(name) > 1 and all(letter in scope.seen for letter in name) else None
