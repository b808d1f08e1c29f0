"""A progress bar on standard error, shown only where someone is watching."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_CELLS = 30
_REDRAW = 0.1  # seconds


class ProgressBar:
    """One line that is drawn over itself. Call `clear` before printing anything else."""

    def __init__(self, total: int, *, visible: bool, noun: str = "claims") -> None:
        self._total, self._visible, self._noun = total, visible, noun
        self._done, self._line = 0, ""
        self._began = self._drawn = time.monotonic()

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() - self._drawn >= _REDRAW:
            self.draw()

    def draw(self) -> None:
        self._drawn, filled = time.monotonic(), _CELLS * self._done // max(1, self._total)
        count = f"{self._done}/{self._total} {self._noun}, {self._drawn - self._began:.0f} s"
        self._write(f"[{'#' * filled:-<{_CELLS}}] {count}")

    def clear(self) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        if self._visible and line != self._line:
            sys.stderr.write(f"\r{line:<{len(self._line)}}" + ("" if line else "\r"))
            sys.stderr.flush()
            self._line = line


@contextmanager
def progress_bar(total: int, noun: str = "claims") -> Iterator[ProgressBar]:
    terminal = sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    notebook = type(sys.stderr).__module__.startswith("ipykernel.")
    bar = ProgressBar(total, visible=terminal or notebook, noun=noun)
    bar.draw()
    try:
        yield bar
    finally:
        bar.clear()
