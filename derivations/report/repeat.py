"""The command that repeats a failed cross-check."""

import shlex
from collections.abc import Iterable

#: Of the cross-checks of `prove` and `check`, which are the same in every run.
SEED = 0


def to_repeat(arguments: Iterable[object], seed: int = SEED) -> str:
    """A line whose end can be pasted into a POSIX shell."""
    command = shlex.join(["derivations", *map(str, arguments)])
    shown = "".join(c if c.isprintable() else " " for c in command)
    return f"to repeat the cross-check (seed {seed}): {shown}"
