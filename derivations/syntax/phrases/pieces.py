r"""Cuts a phrase into words and formulas.

The formulas stand between dollar signs; or the words stand in `\text{...}`; or neither is marked, and
whatever is not a word is a formula.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from derivations.syntax.errors import ParseError, quoted
from derivations.syntax.formulas.claims import read_claim
from derivations.syntax.formulas.tree import Node
from derivations.syntax.formulas.typed import DOLLARS, TEXT, is_latex
from derivations.syntax.phrases.lexicon import normal
from derivations.syntax.vocabulary import is_letter

_PROSE = re.compile(r"(-?\b[0-9]+(?:\.[0-9]+)?\b)|([^\W\d_]+(?:\.[^\W\d_]\b)*)|([,;:])|\S")
#: In unmarked text: words with the hyphen or the comma beside them, and the article.
_WORDS = re.compile(
    r"(?:,?\s+|^|-)(?:i\.i\.d\.?|a\.s\.|a(?=\s+[A-Za-z0-9])|[A-Za-z]{2,}(?:-[A-Za-z]+)*)(?=[\s,]|\.?$)[,.]?"
)


class Piece(NamedTuple):
    word: str
    formula: Node | None
    start: int
    end: int


def pieces(text: str, declared: Collection[str], within: tuple[int, int] | None) -> list[Piece]:
    found: list[Piece] = []
    first, last = within or (0, len(text))
    for is_formula, *ends in _stretches(text[first:last], declared):
        start, end = (first + offset for offset in ends)
        if is_formula:
            found.append(Piece("", read_claim(text, is_latex(text), declared, (start, end)), start, end))
            continue
        for part in _PROSE.finditer(text, start, end):
            if part.lastindex == 1:
                found.append(Piece("", read_claim(text, False, (), part.span()), *part.span()))
            elif part.lastindex:
                found.append(Piece(normal(part[0]) or part[0], None, *part.span()))
            elif part[0] not in "-–.()~":
                raise ParseError(f"cannot read {quoted(part[0])} outside a formula", text, *part.span())
    return found


def _stretches(text: str, declared: Collection[str]) -> Iterator[tuple[bool, int, int]]:
    """Whether each stretch is a formula, with where it starts and ends."""
    marked = [(found.span(), found.span(found.lastindex or 0)) for found in DOLLARS.finditer(text)]
    formulas = bool(marked)
    if not marked:
        marked = [(found.span(), found.span(1)) for found in TEXT.finditer(text) if not found[1].isalpha()]
        marked = marked or [(span, span) for span in _unmarked_words(text, declared)]
    at = 0
    for (start, end), inside in [*marked, ((len(text),) * 2, None)]:
        if text[at:start].strip(" ."):
            yield not formulas, at, start
        if inside:
            yield formulas, *inside
        at = end


def _unmarked_words(text: str, declared: Collection[str]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for found in _WORDS.finditer(text):
        word, before = found[0].strip(" ,.-"), text[: found.start()]
        follows_word = bool(spans) and spans[-1][1] == found.start()
        nested = sum(map(before.count, "([{")) > sum(map(before.count, ")]}"))
        name = word in declared or word == "pi" or (word != "a" and is_letter(word))
        if not (nested or name or (word in ("a", "in") and not follows_word)):
            spans.append(found.span())
    return spans
