"""Errors that point at a place in a formula."""

from collections.abc import Iterable
from difflib import get_close_matches

from derivations.errors import InputError

_SHOWN = 40  # characters on each side of the place


class ParseError(InputError):
    """A formula is refused. `start` and `end` index `text`; `help` says what to write instead."""

    def __init__(self, message: str, text: str, start: int, end: int, help: str | None = None) -> None:
        super().__init__(message, text, start, end, help)
        self.message, self.text, self.start, self.end, self.help = message, text, start, end, help

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.text.rfind("\n", 0, self.start)

    def __str__(self) -> str:
        before = self.text[: self.start].rpartition("\n")[2]
        after = self.text[self.start :].partition("\n")[0]
        width = max(1, min(self.end - self.start, len(after), _SHOWN))
        before = before if len(before) <= _SHOWN else "..." + before[-_SHOWN:]
        after = after if len(after) <= _SHOWN else after[:_SHOWN] + "..."
        place = f"line {self.line}, column {self.column}" if "\n" in self.text else f"column {self.column}"
        lines = [f"{self.message} ({place})", f"  {before}{after}", f"  {' ' * len(before)}{'^' * width}"]
        lines += [f"  help: {self.help}"] if self.help else []
        return "\n".join("".join(map(_visible, line)).rstrip() for line in lines)


class LimitError(ParseError):
    """A formula is too long or too deep, or holds too large a number."""


class Mismatch(ParseError):
    """Something stands where a thing of another sort is needed."""


class Ambiguous(ParseError):
    """The notation has several readings."""


class Undeclared(ParseError):
    """The reading depends on what a name stands for, and nothing says."""


class Unsupported(ParseError):
    """The notation is known, but the language of terms has nothing for it."""


def _visible(character: str) -> str:
    return character if character.isprintable() else " " if character.isspace() else "?"


def quoted(text: str) -> str:
    """A piece of the input, short enough for a headline."""
    return f"`{text if len(text) <= 30 else text[:27] + '...'}`"


def suggest(word: str, known: Iterable[str], *, slips_only: bool = False) -> str | None:
    """A question that names the known word which this one may be a slip for."""
    known = sorted(known)
    close = [other for other in known if sorted(other.lower()) == sorted(word.lower())]
    close = close or get_close_matches(word[:40], known, n=1, cutoff=0.85 if slips_only else 0.65)
    return f"did you mean `{close[0]}`?" if close else None
