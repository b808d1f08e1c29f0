"""Drawing rows of floats that meet the hypotheses, one variable at a time.

Each row gets a few candidates for the variable, at, near and between its anchors, and keeps one that the
hypotheses admit. A row left with none is replaced by a copy of another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from numeric.claims.expressions import WEIGHTS, Expr, is_averaged
from numeric.claims.floats import Screen
from numeric.claims.plan import Anchor, Step
from numeric.claims.weights import draw_weights, tilt
from numeric.functions import Floats, Mask

_Item = TypeVar("_Item", bound=np.generic)

_CANDIDATES = 5
_ROUND = np.array([0, 0, 1, 1, -1, -1, 2, -2, 3, -3, 4, 10, 0.5, 0.5, -0.5, 0.25, 0.75, 1.5])
_SCALES = np.concatenate(
    [np.geomspace(1e-18, 0.01, 9), np.geomspace(0.05, 20, 14), np.geomspace(1e2, 1e18, 17)]
)
_GRID = np.concatenate([-_SCALES[::-1], [0.0], _SCALES])


@dataclass
class Rows:
    """For each variable its values, by row and atom, and the index of the anchor that each is (else -1)."""

    count: int
    columns: dict[Expr, Floats] = field(default_factory=dict)
    origins: dict[Expr, NDArray[np.intp]] = field(default_factory=dict)

    def take(self, index: NDArray[np.intp]) -> "Rows":
        columns = {variable: column[index] for variable, column in self.columns.items()}
        return Rows(
            len(index), columns, {variable: origin[index] for variable, origin in self.origins.items()}
        )


def draw_rows(rng: Generator, plan: Sequence[Step], count: int, atoms: int) -> Rows:
    """At most `count` distinct rows, each a point or a distribution on this many atoms."""
    rows = Rows(count)
    for step in plan:
        if rows.count < count:
            rows = rows.take(np.arange(count) % rows.count)
        if step.variable == WEIGHTS:
            weights = draw_weights(rng, count, atoms) if atoms > 1 else np.ones((count, 1))
            rows.columns[WEIGHTS] = tilt(weights, step.equations, rows.columns) if step.equations else weights
            admitted = _admitted(step.hypotheses, rows.columns, (count, 1))
        else:
            admitted = _draw_variable(rng, step, rows, atoms if step.variable[0] == "rvar" else 1)
        if not admitted.all():
            rows = rows.take(np.flatnonzero(admitted.all(axis=1)))
            if not rows.count:
                return rows
    table = np.hstack(list(rows.columns.values())) + 0.0  # Adding 0 turns -0 into 0.
    _, first = np.unique(table.view(f"V{table.strides[0]}"), return_index=True)
    return rows.take(np.sort(first))


def _draw_variable(rng: Generator, step: Step, rows: Rows, width: int) -> Mask:
    """Add the step's variable to the rows, and say where that succeeded."""
    shape, screen = (rows.count, width), Screen(rows.columns)
    anchors = np.empty((len(step.anchors) + 2, *shape))
    anchors[-2], anchors[-1] = 0, 1
    for index, anchor in enumerate(step.anchors):
        solved = anchor.side == step.variable
        anchors[index] = (
            screen.value(anchor.target) if solved else _search(rng, step.variable, anchor, rows, width)
        )

    # The bounds themselves are always candidates, for hypotheses that nothing else meets.
    values = anchors[: step.bounds]
    origins = np.broadcast_to(np.arange(step.bounds)[:, None, None], values.shape)
    if not step.equations:
        scattered, scattered_origins = _scatter(rng, anchors, step.bounds)
        values, origins = np.concatenate([values, scattered]), np.concatenate([origins, scattered_origins])
    if step.integer:
        values, origins = np.round(values), np.full_like(origins, -1)

    # A hypothesis that averages over the variable can be decided only once every atom has its value.
    later = [h for h in step.hypotheses if is_averaged(step.variable, h)]
    now = [h for h in step.hypotheses if h not in later]
    admitted = np.isfinite(values) & _admitted(now, {**rows.columns, step.variable: values}, values.shape)
    merit = 1 + rng.random(values.shape)
    merit[step.bounds :] += 1
    choice = (merit * admitted).argmax(axis=0)
    rows.columns[step.variable], rows.origins[step.variable] = _pick(values, choice), _pick(origins, choice)
    return np.asarray(admitted.any(axis=0) & _admitted(later, rows.columns, shape))


def _scatter(rng: Generator, anchors: Floats, bounds: int) -> tuple[Floats, NDArray[np.intp]]:
    """Candidates: between two anchors, an ordinary or an extreme distance from one, round, or on one."""
    shape = (_CANDIDATES, *anchors.shape[1:])
    kind, t, first, second = rng.random((4, *shape))
    pool = np.concatenate([np.arange(len(anchors)), np.tile(np.arange(bounds), 3)])
    origin = pool[(first * len(pool)).astype(np.intp)]
    a, b = _pick(anchors, origin), _pick(anchors, pool[(second * len(pool)).astype(np.intp)])
    sign, spread = np.copysign(1, t - 0.5), rng.standard_normal(shape)
    size, scale = np.abs(a), np.exp(12 * spread * (1 + spread * spread))
    ordinary = a + sign * np.exp(1.5 * spread) * np.maximum(1, size / 10)
    # Nearer than this, rounding would make the candidate pass for the anchor.
    extreme = a + sign * np.where(a == 0, scale, size * np.maximum(scale, 1e-11))
    between = np.where(a == b, ordinary, a + t * (b - a))
    round_number = _ROUND[(t * len(_ROUND)).astype(np.intp)]
    kinds = np.searchsorted([0.3, 0.65, 0.78, 0.91], kind)
    values = np.choose(kinds, [between, ordinary, extreme, round_number, a])
    return values, np.where((kinds == 4) & (origin < len(anchors) - 2), origin, -1)


def _search(rng: Generator, variable: Expr, anchor: Anchor, rows: Rows, width: int) -> Floats:
    """A root in each row, by bisecting one of the sign changes on a grid; NaN where there is none."""

    def gap(x: Floats) -> Floats:
        screen = Screen({**rows.columns, variable: x})
        return np.sign(screen.value(anchor.side) - screen.value(anchor.target))

    # Half the rows stretch the grid, so that two roots close together are parted in some of them.
    grid = _GRID[:, None, None] * np.maximum(1, rng.uniform(0, 2, (rows.count, width)))
    signs = np.broadcast_to(gap(grid), grid.shape)
    crossing = signs[1:] * signs[:-1] <= 0
    cell = (crossing * (1 + rng.random(crossing.shape))).argmax(axis=0)
    low, high, at_low = _pick(grid, cell), _pick(grid, cell + 1), _pick(signs, cell)
    for _ in range(60):
        centre = (low + high) / 2
        same = gap(centre) * at_low > 0
        low, high = np.where(same, centre, low), np.where(same, high, centre)
    return np.where(crossing.any(axis=0), np.where(at_low == 0, low, high), np.nan)


def _admitted(hypotheses: Sequence[Expr], columns: Mapping[Expr, Floats], shape: tuple[int, ...]) -> Mask:
    screen, admitted = Screen(columns), np.ones(shape, dtype=bool)
    for hypothesis in hypotheses:
        mask = screen.admits(hypothesis)
        admitted &= mask.all(axis=-1, keepdims=True) if shape[-1] == 1 else mask
    return admitted


def _pick(options: NDArray[_Item], choice: NDArray[np.intp]) -> NDArray[_Item]:
    """options[choice[..., i, j], i, j] for every row i and atom j."""
    _, rows, width = options.shape
    return np.asarray(options.take(choice * (rows * width) + np.arange(rows * width).reshape(rows, width)))
