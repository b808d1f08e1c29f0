"""The command that repeats a failed cross-check."""

import shlex
from collections.abc import Iterable

from numeric.settings import FIXED_SEED


def to_repeat(arguments: Iterable[object], seed: int = FIXED_SEED) -> str:
    """A line whose end can be pasted into a POSIX shell."""
    command = shlex.join(["derivations", *map(str, arguments)])
    shown = "".join(c if c.isprintable() else " " for c in command)
    return f"to repeat the cross-check (seed {seed}): {shown}"
