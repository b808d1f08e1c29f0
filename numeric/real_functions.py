"""The witness's table of functions from numbers to numbers. A new one is an entry here."""

import math
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np


class Function(NamedTuple):
    #: Its values, with NaN where it is undefined.
    floats: Callable[..., Any]
    smooth: bool = True
    #: The nearest point at which it jumps, or off which it is undefined.
    step: Callable[[Any], Any] | None = None
    #: For its range over an interval: it rises throughout, or it is a wave, with slope and size at most 1.
    shape: Literal["rising", "wave"] | None = None


def _on_integers(function: Callable[..., int]) -> Callable[..., Any]:
    """A function of a natural number and further integers, as far as floats go."""

    def one(*xs: float) -> float:
        if not all(x.is_integer() for x in xs) or not 0 <= xs[0] <= 5_000:
            return math.nan
        value = function(*map(int, xs))
        return float(value) if value.bit_length() < 1_000 else math.nan

    return np.vectorize(lambda *xs: one(*map(float, xs)), otypes=[float])


FUNCTIONS: Mapping[str, Function] = {
    "exp": Function(np.exp),
    "log": Function(lambda x: np.log(np.where(x == 0, np.nan, x))),
    "log2": Function(lambda x: np.log2(np.where(x == 0, np.nan, x))),
    "sqrt": Function(lambda x: np.sqrt(np.where((x < 0) & (x > -1e-14), 0.0, x)), smooth=False),
    "abs": Function(np.abs, smooth=False),
    "sign": Function(np.sign, smooth=False, step=np.zeros_like),
    "cosh": Function(np.cosh),
    "sinh": Function(np.sinh),
    "tanh": Function(np.tanh),
    "atan": Function(np.arctan),
    "sin": Function(np.sin, shape="wave"),
    "cos": Function(np.cos, shape="wave"),
    "floor": Function(np.floor, smooth=False, step=np.round, shape="rising"),
    "ceil": Function(np.ceil, smooth=False, step=np.round, shape="rising"),
    "factorial": Function(_on_integers(lambda n: math.factorial(min(n, 200))), step=np.round),
    "binomial": Function(_on_integers(lambda n, k: math.comb(n, k) if k >= 0 else 0), step=np.round),
}
