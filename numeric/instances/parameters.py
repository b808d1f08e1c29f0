"""The numbers that an instance is made of, in blocks that are drawn when they are first needed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from numeric.meanings.evaluator import Evaluator
from numeric.meanings.values import Numbers

#: The solver moves "real" numbers and draws "discrete" ones again.
Kind = Literal["real", "discrete", "fixed"]
STEP = 1e-7


@dataclass(eq=False)
class Block:
    values: Numbers
    kind: Kind
    draw: Callable[[], Numbers]


class Parameters:
    def __init__(self) -> None:
        self.blocks: dict[object, Block] = {}
        #: The blocks that were read since this was cleared, in order.
        self.touched: dict[Block, None] = {}
        #: For the solver: the place on its axis at which each block's first number is moved by STEP.
        self.columns: dict[Block, int] = {}

    def read(self, ev: Evaluator, key: object, draw: Callable[[], Numbers], kind: Kind = "real") -> Numbers:
        """A block's numbers, along axes that follow the two base axes."""
        if key not in self.blocks:
            self.blocks[key] = Block(np.asarray(draw(), dtype=float), kind, draw)
        block = self.blocks[key]
        if block not in ev.memo:
            self.touched[block] = None
            values = block.values[None, None]
            if ev.width > 1 and block in self.columns:
                moves = STEP * np.eye(ev.width, values.size, -self.columns[block])
                values = values + moves.reshape((ev.width, 1, *block.values.shape))
            ev.memo[block] = ev.rounded(values, block.values.ndim) if kind == "real" else values
        return ev.memo[block]
