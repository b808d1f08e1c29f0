from functools import cache

import pytest
import sympy as sp

from derivations import loss
from derivations.search.sympy_bridge import to_sympy
from derivations.syntax import parse


@pytest.fixture(scope="session")
def derived():
    """`loss`, remembered. Every result must pass its own cross-check."""

    @cache
    def derived(phi, *given, **options):
        result = loss(phi, given, **options)
        assert result.crosscheck.agrees, result.crosscheck.detail
        return result

    return derived


@pytest.fixture(scope="session")
def value():
    """A formula of a JSON record, at values of its variables."""

    def value(text, **values):
        formula = to_sympy(parse(text))
        return float(formula.subs({x: sp.Rational(str(values[x.name])) for x in formula.free_symbols}))

    return value
