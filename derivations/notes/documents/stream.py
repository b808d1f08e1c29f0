"""The tokens still to be read, and the ways in which commands take their arguments from them."""

from collections.abc import Sequence
from typing import NamedTuple

from derivations.notes.documents.model import Position
from derivations.notes.documents.overlays import SPECIFICATION
from derivations.notes.documents.tokens import Kind, Token, is_blank

#: How far to look for a closing bracket or delimiter. Looking further would make reading quadratic.
LOOKAHEAD = 1000
_MOST_GROUPS = 255  # TeX nests no deeper.
_BARRIERS = (Kind.END, Kind.MARK)


class Place(NamedTuple):
    """A state of the stream, to come back to."""

    tokens: Sequence[Token]
    cursor: int
    from_file: bool
    below: "Place | None"


class Stream:
    """A stack of token lists: files at the bottom, the bodies of macros on top."""

    def __init__(self) -> None:
        self._tokens: Sequence[Token] = ()
        self._cursor = 0
        self._from_file = False
        self._below: Place | None = None
        #: Tokens that macros have made since one was last taken from a file.
        self.made = 0

    def save(self) -> Place:
        return Place(self._tokens, self._cursor, self._from_file, self._below)

    def restore(self, place: Place) -> None:
        self._tokens, self._cursor, self._from_file, self._below = place

    def push(self, tokens: Sequence[Token], *, from_file: bool = False) -> None:
        """Have `tokens` read next."""
        if self._cursor < len(self._tokens):
            self._below = self.save()
        self._tokens, self._cursor, self._from_file = tokens, 0, from_file

    def peek(self) -> Token:
        while self._cursor >= len(self._tokens):
            if self._below is None:
                return Token(Kind.END, "", Position("", 0, 0))
            self.restore(self._below)
        return self._tokens[self._cursor]

    def take(self) -> Token:
        token = self.peek()
        self._cursor += 1
        if self._from_file:
            self.made = 0
        return token

    def take_character(self) -> Token:
        """One token as TeX counts them: a command or a single character."""
        token = self.take()
        if token.kind is Kind.TEXT and len(token.text) > 1:
            self.push([token.part(1)])
            return token.part(0, 1)
        return token

    def skip_blanks(self) -> None:
        while is_blank(self.peek()):
            self.take()
        token = self.peek()
        if token.kind is Kind.TEXT and token.text[0].isspace():
            self.take()
            self.push([token.part(len(token.text) - len(token.text.lstrip()))])

    def accept(self, character: str) -> bool:
        """Take `character` if it comes next, blanks aside."""
        place = self.save()
        self.skip_blanks()
        if self.peek().kind is Kind.TEXT and self.peek().text[0] == character:
            self.take_character()
            return True
        self.restore(place)
        return False

    def opens_group(self) -> bool:
        place = self.save()
        self.skip_blanks()
        found = self.peek().text == "{"
        self.restore(place)
        return found

    def argument(self) -> list[Token] | None:
        """A group without its braces, or one token. None, with nothing taken, if there is neither."""
        place = self.save()
        self.skip_blanks()
        comments = []
        while self.peek().kind is Kind.COMMENT:
            comments.append(self.take())
            self.skip_blanks()
        token = self.take_character()
        found: list[Token] | None = [token]
        if token.kind is Kind.OPEN:
            found = self._group()
        elif token.kind is Kind.STRAY and token.text == "{":
            found = self._unclosed_group(token)
        elif token.kind in (*_BARRIERS, Kind.CLOSE, Kind.STRAY, Kind.PARAGRAPH, Kind.DOLLAR):
            found = None
        if found is None:
            self.restore(place)
            return None
        return comments + found

    def _group(self) -> list[Token] | None:
        tokens: list[Token] = []
        depth = 1
        while depth <= _MOST_GROUPS and (token := self.take()).kind is not Kind.END:
            depth += (token.kind is Kind.OPEN) - (token.kind is Kind.CLOSE)
            if not depth:
                return tokens
            tokens.append(token)
        return None

    def _unclosed_group(self, brace: Token) -> list[Token]:
        """Guess that the group ends with its paragraph, or with a line that ends in a brace."""
        tokens = [brace]
        while self.peek().kind not in (*_BARRIERS, Kind.PARAGRAPH) and len(tokens) < LOOKAHEAD:
            if tokens[-1].kind is Kind.CLOSE and self.peek().kind is Kind.SPACE:
                break
            tokens.append(self.take())
        return tokens

    def word(self) -> str:
        """The characters up to the next blank, as in `\\input macros`."""
        self.skip_blanks()
        word = ""
        while self.peek().kind is Kind.TEXT and not self.peek().text[0].isspace():
            word += self.take_character().text
        return word

    def optional(self) -> list[Token] | None:
        """An argument in square brackets, if one comes next."""
        place = self.save()
        if self.accept("[") and (tokens := self.until(["]"])) is not None:
            return tokens
        self.restore(place)
        return None

    def until(self, delimiter: Sequence[str]) -> list[Token] | None:
        """The tokens before `delimiter`, outside braces, which is taken too. None if it does not come."""
        place, depth, size = self.save(), 0, len(delimiter)
        tokens: list[Token] = []
        whole_words = list(delimiter) == ["]"]
        while len(tokens) < LOOKAHEAD and depth >= 0:
            token = self.take() if whole_words else self.take_character()
            if token.kind in (*_BARRIERS, Kind.PARAGRAPH):
                break
            depth += (token.kind is Kind.OPEN) - (token.kind is Kind.CLOSE)
            tokens.append(token)
            if not depth and [" " if is_blank(t) else t.text for t in tokens[-size:]] == list(delimiter):
                return tokens[:-size]
        self.restore(place)
        return None

    def overlay(self) -> str | None:
        """Take the slide numbers that Beamer takes, as in `\\item<2->`, if they come next."""
        token = self.peek()
        if token.kind is Kind.TEXT and (overlay := SPECIFICATION.match(token.text)):
            self.take()
            self.push([token.part(overlay.end())] if token.text[overlay.end() :] else [])
            return overlay[1]
        return None

    def skip_arguments(self, shape: str) -> None:
        """Drop arguments: `s` is a star, `o` an optional one and `m` a mandatory one."""
        for letter in shape:
            if letter == "s":
                self.accept("*")
            elif letter == "o":
                self.optional()
            else:
                self.argument()
