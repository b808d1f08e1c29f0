"""LaTeX formulas of lecture notes, read into a tree that leaves open what only the context can tell."""

from derivations.notes.formulas.printer import show
from derivations.notes.formulas.reader import read_formula

__all__ = ["read_formula", "show"]
