"""The evaluators recurse, so a claim nested hundreds deep is beyond them."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from numeric.outcome import CrossCheck

_Arguments = ParamSpec("_Arguments")


def unless_too_deep(check: Callable[_Arguments, CrossCheck]) -> Callable[_Arguments, CrossCheck]:
    """Make a check answer "not checked" where it would overflow the stack."""

    @wraps(check)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> CrossCheck:
        try:
            return check(*args, **kwargs)
        except RecursionError:
            return CrossCheck(None, 0, "no check", "the claim is nested too deeply to evaluate")

    return guarded
