"""Hypotheses in words, such as `$X_1, \\dots, X_n$ are independent`. A phrase is understood whole or refused."""

from derivations.syntax.phrases.grammar import is_phrase, read_phrase

__all__ = ["is_phrase", "read_phrase"]
