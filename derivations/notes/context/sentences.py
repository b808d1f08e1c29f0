"""A document as sentences of words and parsed formulas, with the structure between them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from derivations.notes.documents import model
from derivations.syntax.formulas import read_formula
from derivations.syntax.formulas.tree import Formula, Statement, Unreadable

_ABBREVIATIONS = re.compile(
    r"\b(i\.\s?i\.\s?d|w\.r\.t|w\.l\.o\.g|w\.h\.p|p\.s\.d|i\.\s?e|e\.\s?g|s\.t|a\.s|w\.p|r\.v|a\.k\.a"
    r"|resp|cf|eqn?s?|figs?|thm|defn?|vs|al)\b\.?",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\n\n|\d+(?:\.\d+)?|[^\W\d_]+(?:['’][^\W\d_]+)?|[.,;:?!()/<>=≤≥≠∈±]")
PARAGRAPH = "\n\n"
CITATION = "[cite]"
#: A word is cut short, and a sentence in two, at these lengths: reading either takes quadratic time.
_LONGEST_WORD, _LONGEST_SENTENCE = 60, 400


@dataclass(frozen=True, eq=False)
class Math:
    source: model.Formula
    tree: Formula


Token: TypeAlias = str | Math


@dataclass(frozen=True)
class Sentence:
    """Words are in lower case, and abbreviations have lost their dots."""

    tokens: tuple[Token, ...]
    position: model.Position
    opens_paragraph: bool = False


Event: TypeAlias = Sentence | model.Heading | model.Begin | model.End | model.Directive | model.Problem


def parse(source: model.Formula) -> Math:
    if source.problem is not None:
        return Math(source, Formula((Statement(Unreadable(source.problem, end=len(source.latex))),)))
    return Math(source, read_formula(source.latex))


def _pieces(text: str) -> list[str]:
    undotted = _ABBREVIATIONS.sub(lambda found: re.sub(r"[.\s]", "", found[0]) + " ", text)
    return [piece[:_LONGEST_WORD] for piece in _TOKEN.findall(undotted)]


def words_of(text: str) -> list[str]:
    return [piece.lower().replace("’", "'") for piece in _pieces(text) if piece != PARAGRAPH]


def quote(tokens: Iterable[Token]) -> str:
    """The words with their inline formulas, cut short, for a message."""
    shown = [
        token
        if isinstance(token, str)
        else "…"
        if token.source.display
        else f"${token.source.latex.strip()}$"
        for token in tokens
    ]
    text = re.sub(r" ([.,;:?!)])", r"\1", " ".join(" ".join(shown).split())).rstrip(".,;: …")
    return text if len(text) <= 100 else text[:99] + "…"


def tokens_of(content: Iterable[model.Prose | model.Formula]) -> tuple[Token, ...]:
    parts = (words_of(item.text) if isinstance(item, model.Prose) else [parse(item)] for item in content)
    return tuple(token for part in parts for token in part)


class _Splitter:
    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.length = 0  # Each part of a formula counts as a word.
        self.position: model.Position | None = None
        self.opens = True
        self.gap = False  # A blank line, which ends no sentence that runs into or out of a display.

    def flush(self) -> Iterator[Sentence]:
        if self.tokens and self.position is not None:
            yield Sentence(tuple(self.tokens), self.position, self.opens)
            self.opens = False
        self.tokens, self.length, self.position = [], 0, None

    def add(self, token: Token, position: model.Position, *, capital: bool = False) -> Iterator[Sentence]:
        last = self.tokens[-1] if self.tokens else None
        after_display = isinstance(last, Math) and last.source.display
        into_display = isinstance(token, Math) and token.source.display
        if (after_display and capital) or (self.gap and not after_display and not into_display):
            yield from self.flush()
        self.opens |= self.gap and not self.tokens and not into_display
        self.gap = False
        self.position = self.position or position
        self.tokens.append(token)
        self.length += token.tree.parts if isinstance(token, Math) else 1
        stops = token in (".", "?", "!") or (isinstance(token, Math) and token.tree.punctuation == ".")
        if stops or self.length >= _LONGEST_SENTENCE:
            yield from self.flush()
        elif isinstance(token, Math) and token.tree.punctuation:
            self.tokens += [token.tree.punctuation] * (not token.source.display)


def events(document: model.Document) -> Iterator[Event]:
    """A footnote comes before the sentence that it interrupts."""
    stack = [_Splitter()]
    for item in document.items:
        splitter = stack[-1]
        match item:
            case model.Prose(text, position):
                for piece in _pieces(text):
                    if piece == PARAGRAPH:
                        splitter.gap = True
                    else:
                        word = piece.lower().replace("’", "'")
                        yield from splitter.add(word, position, capital=piece[0].isupper())
            case model.Formula():
                yield from splitter.add(parse(item), item.position)
            case model.Reference(kind):
                if kind == "citation":
                    yield from splitter.add(CITATION, item.position)
            case model.Begin("aside"):
                stack.append(_Splitter())
                yield item
            case model.End("aside") if len(stack) > 1:
                yield from stack.pop().flush()
                yield item
            case model.Directive() | model.Problem():
                yield item
            case _:
                yield from splitter.flush()
                splitter.opens = True
                yield item
    while stack:
        yield from stack.pop().flush()
