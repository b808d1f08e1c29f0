"""Finds the files that a LaTeX document asks for."""

import os
from collections import Counter

from derivations.errors import InputError
from derivations.notes.documents.files import digest, read_text

#: Files that each include the next twice would otherwise take exponential time.
_MOST_READINGS = 50


class Inclusions:
    """The files of one document, and which of them are being read."""

    def __init__(self, root: str) -> None:
        self._folder = os.path.dirname(root)
        self._open: list[str] = []
        self._readings: Counter[str] = Counter()
        self.consulted: dict[str, str] = {}

    def enter(self, path: str) -> None:
        self._open.append(os.path.realpath(path))
        self._readings[self._open[-1]] += 1

    def leave(self) -> None:
        self._open.pop()

    def _find(self, names: list[str], asker: str) -> str | None:
        """TeX looks beside the main file. Notes are also compiled from the folder above it."""
        for folder in (self._folder, os.path.dirname(asker), os.path.join(self._folder, os.pardir)):
            for name in names:
                path = os.path.normpath(os.path.join(folder, name))
                if path not in self.consulted:
                    self.consulted[path] = digest(path)
                if os.path.isfile(path):
                    return path
        return None

    def input(self, name: str, asker: str) -> tuple[str, str]:
        """The path and the text of an \\input in the file `asker`."""
        name = name.strip('"')
        path = self._find([name + ".tex", name], asker)
        if path is None:
            raise InputError(f"cannot find the file `{name}`, so what it holds is not checked")
        if os.path.realpath(path) in self._open:
            raise InputError(f"`{name}` includes itself, so it is not read again")
        if self._readings[os.path.realpath(path)] >= _MOST_READINGS:
            raise InputError(
                f"`{name}` is included more than {_MOST_READINGS} times, so it is not read again"
            )
        return path, read_text(path)

    def package(self, name: str, asker: str) -> tuple[str, str] | None:
        """The path and the text of a package or class that lies with the notes and is not loaded yet."""
        path = self._find([name], asker)
        if path is None or self._readings[os.path.realpath(path)]:
            return None
        try:
            return path, read_text(path)
        except InputError:
            return None
