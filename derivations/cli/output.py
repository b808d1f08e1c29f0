"""Where a command's output goes: files that are written whole or not at all, and the terminal."""

import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path

from derivations.errors import InputError

_WIDEST = 110


class OutputFile:
    """A file to write later. Making one checks the path, so make it before the work starts."""

    def __init__(self, path: str | Path) -> None:
        self.name = str(path)
        self.path = Path(os.path.realpath(path))
        try:
            if not self.name or self.name.endswith(os.sep) or self.path.is_dir():
                raise self._refusal("it is not the name of a file")
            if os.path.exists(self.name) and not os.access(self.name, os.W_OK):
                raise self._refusal("permission denied")
            if not self._is_stream():
                tempfile.TemporaryFile(dir=self.path.parent).close()
        except OSError as error:
            raise self._refusal(error.strerror) from None

    def write(self, content: str | bytes) -> None:
        """Replace the file in one step. If that fails, what was there stays."""
        data = content.encode() if isinstance(content, str) else content
        try:
            if self._is_stream():
                Path(self.name).write_bytes(data)
                return
            with tempfile.TemporaryDirectory(dir=self.path.parent, prefix=".derivations-") as scratch:
                draft = Path(scratch, "draft")
                draft.write_bytes(data)
                if self.path.exists():
                    shutil.copymode(self.path, draft)
                os.replace(draft, self.path)
        except OSError as error:
            raise self._refusal(error.strerror) from None

    def _is_stream(self) -> bool:
        """A pipe or a device is written to, never replaced."""
        return os.path.exists(self.name) and not stat.S_ISREG(os.stat(self.name).st_mode)

    def _refusal(self, reason: str | None) -> InputError:
        return InputError(f"cannot write {self.name!r}: {(reason or 'unknown cause').lower()}")


def terminal_width() -> int:
    return max(40, min(_WIDEST, shutil.get_terminal_size().columns))


def styled() -> bool:
    """Whether standard output takes ANSI codes."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write_text(text: str) -> None:
    """Whatever the terminal's encoding."""
    encoding = sys.stdout.encoding or "ascii"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
