"""LaTeX source as tokens that remember where they stood."""

import re
from enum import Enum, auto
from typing import NamedTuple

from derivations.notes.documents.model import Position


class Kind(Enum):
    TEXT = auto()  # Characters with no meaning to TeX, many to a token.
    SPACE = auto()  # The end of a line, with the indentation after it.
    PARAGRAPH = auto()
    COMMAND = auto()
    FROZEN = auto()  # A command that keeps its built-in meaning, as \let leaves it.
    OPEN = auto()
    CLOSE = auto()
    STRAY = auto()  # A brace that nothing in its file matches.
    DOLLAR = auto()
    PARAMETER = auto()
    COMMENT = auto()  # Only those that may be meant for the checker.
    MARK = auto()  # Not from the source: where an argument or an environment's closing code ends.
    END = auto()  # Of a file.


class Origin(NamedTuple):
    """The macro whose body a token comes from, and where that macro's name came from in turn."""

    name: str
    parent: "Origin | None"
    depth: int


class Token(NamedTuple):
    kind: Kind
    text: str
    position: Position
    origin: Origin | None = None

    def part(self, start: int, stop: int | None = None) -> "Token":
        """Some of the characters of a TEXT token."""
        file, line, column, cell = self.position
        position = self.position if self.origin else Position(file, line, column + start, cell)
        return Token(self.kind, self.text[start:stop], position, self.origin)


COMMANDS = (Kind.COMMAND, Kind.FROZEN)

_TOKEN = re.compile(
    r"""(?P<TEXT>[^\\{}$%\#\[\]\n]+|[\[\]])
    |(?P<verbatim>
        \\begin\{(?P<name>verbatim\*?|[BL]?Verbatim|lstlisting|minted|filecontents\*?)\}
            (?s:.*?)(?:\\end\{(?P=name)\}|\Z)
        |\\(?:verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?)(?P<fence>[^A-Za-z\s{\[*]).{0,500}?(?P=fence)
        |\\(?:url|href|lstinline)\{[^{}\n]*\})
    |(?P<COMMAND>\\(?:[A-Za-z@]+|[^\n]|(?=\n)|\Z))
    |(?P<OPEN>\{)|(?P<CLOSE>\})|(?P<DOLLAR>\$)
    |(?P<PARAGRAPH>\n(?:[ \t]*\n)+[ \t]*)
    |(?P<SPACE>\n[ \t]*)
    |(?P<COMMENT>%[^\n]*(?:\n[ \t]*+(?!\n))?)
    |(?P<PARAMETER>\#[1-9\#]?)""",
    re.VERBOSE,
)
_KINDS = {kind.name: kind for kind in Kind}
_FOR_THE_CHECKER = re.compile(
    r"%+\s*(derivations\s*:|\w{8,14}\s*:?\s*(assume|define|ignore|must))", re.IGNORECASE
)


def tokenize(text: str, start: Position) -> list[Token]:
    """The tokens of `text`, which begins at `start`. Verbatim text and ordinary comments are left out."""
    file, line, column, cell = start
    margin = -column
    tokens: list[Token] = []
    unclosed: list[int] = []
    for match in _TOKEN.finditer(text):
        kind, piece = _KINDS.get(match.lastgroup or ""), match.group()
        if kind is Kind.OPEN:
            unclosed.append(len(tokens))
        elif kind is Kind.CLOSE:
            if unclosed:
                unclosed.pop()
            else:
                kind = Kind.STRAY
        if kind is not None and (kind is not Kind.COMMENT or _FOR_THE_CHECKER.match(piece)):
            shown = "\\ " if piece == "\\" else piece
            tokens.append(Token(kind, shown, Position(file, line, match.start() - margin, cell)))
        if kind is not Kind.TEXT and "\n" in piece:
            line += piece.count("\n")
            margin = match.start() + piece.rindex("\n")
    for index in unclosed:
        tokens[index] = tokens[index]._replace(kind=Kind.STRAY)
    return tokens


def spelling(tokens: list[Token] | None) -> str:
    """The tokens as written, for a name or a key."""
    return "".join(token.text for token in tokens or () if token.kind is not Kind.COMMENT).strip()


def is_blank(token: Token) -> bool:
    return token.kind is Kind.SPACE or (token.kind is Kind.TEXT and token.text.isspace())
