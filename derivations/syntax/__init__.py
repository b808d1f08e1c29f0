"""Reads plain text and LaTeX formulas into terms. Input is parsed, never run."""

from derivations.syntax.errors import LimitError, ParseError
from derivations.syntax.reader import parse, read_names, read_problem

__all__ = ["LimitError", "ParseError", "parse", "read_names", "read_problem"]
