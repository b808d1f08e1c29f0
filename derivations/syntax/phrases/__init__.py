"""Hypotheses in words, such as `$X$ and $Y$ are independent`. A phrase is understood whole or refused."""

from derivations.syntax.phrases.grammar import read_phrase
from derivations.syntax.phrases.pieces import is_phrase

__all__ = ["is_phrase", "read_phrase"]
