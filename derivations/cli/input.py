"""Where a command's input comes from."""

import sys

from derivations.errors import InputError


def read_bytes(name: str, limit: int) -> bytes:
    """A file, or standard input for `-`. One byte past the limit is the most that is read."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(limit + 1)
        with open(name, "rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {name!r}: {(error.strerror or 'unknown cause').lower()}") from None
