"""LaTeX formulas of lecture notes, read into a tree that leaves open what only the context can tell."""

from derivations.syntax.formulas.printer import show
from derivations.syntax.formulas.reader import read_formula

__all__ = ["read_formula", "show"]
