"""A place in a sentence, from which patterns consume whole tokens."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import accumulate


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile("(?:" + pattern.replace("#", "[SRX]") + ") ")


class Cursor:
    def __init__(self, tokens: Sequence[str]) -> None:
        #: The last token is always a full stop.
        self.tokens = [*tokens, "."]
        self.at = 0
        self._text = " ".join(self.tokens) + " "
        self._offsets = list(accumulate((len(token) + 1 for token in self.tokens), initial=0))

    @property
    def token(self) -> str:
        return self.tokens[min(self.at, len(self.tokens) - 1)]

    @property
    def done(self) -> bool:
        return self.at >= len(self.tokens) - 1

    def sees(self, pattern: str) -> bool:
        return _compiled(pattern).match(self._text, self._offsets[self.at]) is not None

    def take(self, pattern: str) -> bool:
        found = _compiled(pattern).match(self._text, self._offsets[self.at])
        if found is not None:
            self.at = bisect_left(self._offsets, found.end())
        return found is not None

    def formulas_since(self, start: int) -> tuple[int, ...]:
        return tuple(k for k in range(start, self.at) if self.tokens[k].isupper())
