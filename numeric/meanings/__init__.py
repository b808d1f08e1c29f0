"""What each operator of the language means, in floats. Importing a module here enters its operators."""

from numeric.meanings import algebra, binders, calculus, chance, logic, properties, reals, sets

__all__ = ["algebra", "binders", "calculus", "chance", "logic", "properties", "reals", "sets"]
