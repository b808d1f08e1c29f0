"""Turns the bytes of a user's file into text."""

from typing import NamedTuple

import chardet

from derivations.errors import InputError

#: Only encodings that agree with ASCII are guessed at, so that a wrong guess leaves LaTeX as it was typed.
_LEGACY = "cp1252 cp1250 cp1251 koi8-r cp932 euc-jp gb18030 big5 cp949"
_UNICODE = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be"


class Decoded(NamedTuple):
    text: str
    #: The encoding, if it is not one of Unicode's. It is a guess, so only the ASCII in the text is certain.
    guess: str | None = None

    @property
    def warning(self) -> str:
        return f"this file is not Unicode, and was read as {self.guess}: save it as UTF-8"


def decode(data: bytes) -> Decoded:
    candidates = f"{_UNICODE} {_LEGACY}".split()
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=candidates)["encoding"]
    if encoding is None:
        raise InputError("it is not a text file")
    certain = encoding.lower() in _UNICODE.split() or data.isascii()
    return Decoded(data.decode(encoding, "replace"), None if certain else encoding)
