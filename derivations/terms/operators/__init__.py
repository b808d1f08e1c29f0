"""The table of operators: one entry says all that the terms and the kernel know of each.

Importing a module here enters its operators. `docs/language.md` lists them.
"""

from derivations.terms.operators import analysis, chance, core, functions, linear, sets
from derivations.terms.tree import OPERATORS

__all__ = [
    "BINDERS",
    "FUNCTIONS",
    "MOMENTS",
    "RANDOM_BINDERS",
    "analysis",
    "chance",
    "core",
    "functions",
    "linear",
    "sets",
]

BINDERS = tuple(name for name, operator in OPERATORS.items() if operator.binds)
RANDOM_BINDERS = tuple(name for name, operator in OPERATORS.items() if operator.averages)
MOMENTS = ("E", "P", "Var")
#: The functions from one number to another.
FUNCTIONS = tuple(name for name, operator in OPERATORS.items() if operator.real and operator.takes == "n")
