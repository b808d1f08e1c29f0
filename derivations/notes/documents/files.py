"""Finds the files of notes, and decodes them however they were saved."""

import codecs
import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from derivations.errors import InputError

SUFFIXES = (".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd", ".txt", ".ipynb")
_NOT_NOTES = {"node_modules", "site-packages", "__pycache__", "_build", "_site"}
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
#: Bytes that are not UTF-8, as they are escaped, and what they mean in Windows-1252, which extends Latin-1.
_LEGACY = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def decode(data: bytes) -> str:
    """The text with "\\n" for every line end. A file may mix UTF-8 with Latin-1."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    head = data[:4096]
    if encoding is None and head.count(0) > len(head) // 8:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    if encoding:
        text = data.decode(encoding, "replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("utf-8-sig", "surrogateescape").translate(_LEGACY)
    return plain_lines(text)


def plain_lines(text: str) -> str:
    """Line ends as "\\n", and a blank for each character that only looks like one or cannot be seen."""
    text = unicodedata.normalize("NFC", re.sub(r"\r\r?\n|\r", "\n", text))
    return re.sub("[\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff\f\v\x1a\ud800-\udfff]", " ", text)


def read_text(path: str) -> str:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"cannot read {path}: it is not a regular file")
        text = decode(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {(error.strerror or str(error)).lower()}") from None
    text = text.rstrip("\0")
    if text.count("\0") > 1 + len(text) // 1000:
        raise InputError(f"cannot read {path}: it is not a text file")
    return text.replace("\0", " ")


def digest(path: str) -> str:
    """Changes with a file's contents. It is empty if there is no file to read."""
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest() if os.path.isfile(path) else ""
    except OSError:
        return ""


def notes_in(folder: str) -> Iterator[str]:
    """The notes in a folder and below, in a fixed order, without hidden files and installed packages."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_NOTES)
        for name in sorted(names):
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                yield os.path.normpath(os.path.join(parent, name))
