"""Hypotheses in words, such as `$X$ and $Y$ are independent`. A phrase is understood whole or refused."""

from derivations.syntax.phrases.grammar import read_phrase

__all__ = ["read_phrase"]
