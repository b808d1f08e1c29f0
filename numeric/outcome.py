"""The one type that every check returns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class CrossCheck:
    """What an independent computation made of a result.

    `agrees` is None where nothing usable was seen, which is never the same as agreeing. `samples` counts
    the usable points or drawn labels, `method` says in one line what was done, and `detail` says what
    disagreed and where, why nothing could be checked, or what was measured.
    """

    agrees: bool | None
    samples: int
    method: str
    detail: str = ""

    @staticmethod
    def combine(checks: Iterable[CrossCheck]) -> CrossCheck:
        """The checks of a result's parts as one: it agrees only if there are parts and all of them do."""
        parts = tuple(checks)
        if not parts:
            return CrossCheck(None, 0, "no check", "there was nothing to check")
        seen = {part.agrees for part in parts}
        agrees = False if False in seen else None if None in seen else True
        return CrossCheck(
            agrees,
            sum(part.samples for part in parts),
            _join(part.method for part in parts),
            _join(part.detail for part in parts if part.agrees is agrees),
        )

    def __bool__(self) -> bool:
        """True only for agreement, so that `assert check_risk(...)` cannot pass by accident."""
        return self.agrees is True

    def __str__(self) -> str:
        word = {True: "agrees", False: "disagrees", None: "not checked"}[self.agrees]
        summary = f"{word} ({self.samples} samples: {self.method})"
        return f"{summary}: {self.detail}" if self.detail else summary


def _join(lines: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(line for line in lines if line))
