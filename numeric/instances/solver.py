"""Moving an instance onto its hypotheses: discrete parts are drawn again, and real ones take Newton steps."""

from collections.abc import Callable, Sequence

import numpy as np

from numeric.instances.instance import Instance
from numeric.instances.parameters import STEP, Block
from numeric.instances.scalars import reals
from numeric.meanings.evaluator import Evaluator
from numeric.meanings.nodes import Node
from numeric.meanings.residuals import matrix_of, residuals
from numeric.meanings.values import TRUE, Numbers

_MOST_UNKNOWNS, _MOST_STEPS, _SOLVED = 250, 16, 1e-13
_SWEEP = 100


def redraw(instance: Instance, formula: Node, tries: int = 6) -> bool:
    """Whether other values of the discrete parts that the formula depends on make it true."""
    parameters = instance.parameters
    for _ in range(tries):
        parameters.touched.clear()
        if np.all(Evaluator(instance).value(formula, {}) > 0):
            return True
        if not (blocks := [block for block in parameters.touched if block.kind == "discrete"]):
            break
        for k in instance.rng.choice(len(blocks), 1 + len(blocks) // 3):
            blocks[k].values = np.asarray(blocks[k].draw(), dtype=float)
    return False


def sweep(instance: Instance, ev: Evaluator) -> bool:
    """Try many values of the plain numbers at once, and move to any at which the claim clearly fails."""
    plan, rng, blocks = instance.plan, instance.rng, instance.parameters.blocks
    dials = {name: blocks[name, ()] for name in plan.dials if (name, ()) in blocks}
    if not dials:
        return False
    columns = {}
    for name, block in dials.items():
        scaled = block.values.item() * rng.lognormal(size=_SWEEP)
        columns[name] = np.choose(
            rng.integers(4, size=_SWEEP), [block.values.item(), reals(rng, _SWEEP), scaled, scaled]
        )
    with ev.axis(_SWEEP, plan.claim, {}) as places:
        scope = {name: column[places] for name, column in columns.items()}
        failing = ev.along(ev.value(plan.claim, scope) == -TRUE, places)
        for rule in plan.rules:
            failing = failing & (ev.value(rule.formula, scope) > 0) if failing.any() else failing
    for name, block in dials.items() if failing.any() else ():
        block.values = np.full_like(block.values, columns[name][failing.argmax()])
    return bool(failing.any())


def _rows(ev: Evaluator, formulas: Sequence[Node]) -> tuple[Numbers, Numbers]:
    """A row for each residual with a column for each place on the solver's axis, and which are equations."""
    if not (rows := [row for formula in formulas for row in residuals(ev, formula, {})]):
        return np.zeros((0, ev.width)), np.zeros(0, dtype=bool)
    values, equations = matrix_of(rows)
    return np.broadcast_to(values[..., 0], (len(values), ev.width)), equations


def _misses(values: Numbers, equations: Numbers) -> Numbers:
    return np.nan_to_num(np.where(equations, np.abs(values), np.maximum(values, 0)), posinf=0)


def solve(
    instance: Instance, formulas: Sequence[Node], salt: int, movable: Callable[[Block], bool] = bool
) -> None:
    """Take the shortest steps that meet the equations and the broken inequalities, to first order."""
    parameters, rng = instance.parameters, instance.rng
    parameters.touched.clear()
    values, equations = _rows(Evaluator(instance, salt=salt), formulas)
    blocks = [block for block in parameters.touched if block.kind == "real" and movable(block)]
    starts = np.cumsum([0, *(block.values.size for block in blocks)])
    if not (0 < starts[-1] <= _MOST_UNKNOWNS and _misses(values[:, 0], equations).any()):
        return
    parameters.columns = {block: int(start) + 1 for block, start in zip(blocks, starts, strict=False)}
    # Most instances are taken some way inside the inequalities, and the others to their edges.
    slack, active, history = rng.choice([0, 0.03, 0.3]), equations, []
    for _ in range(_MOST_STEPS):
        values, equations = _rows(Evaluator(instance, salt=salt, width=int(starts[-1]) + 1), formulas)
        gaps, slopes = values[:, 0], (values[:, 1:] - values[:, :1]) / STEP
        misses, lengths = _misses(gaps, equations), np.linalg.norm(slopes, axis=1)
        history.append(misses.max(initial=0))
        if history[-1] < _SOLVED or (len(history) > 4 and history[-1] > 0.6 * history[-4]):
            break
        broken = ~equations & (misses > _SOLVED)
        near = active & (gaps > -1e-6) if len(active) == len(gaps) else False
        active = (equations | broken | near) & np.isfinite(gaps + lengths) & (lengths > 1e-7)
        distances = (gaps / lengths + slack * broken)[active]
        if not active.any():
            break
        instance.budget.spend(20 + active.sum() * starts[-1] / 60)
        step = np.linalg.lstsq(slopes[active] / lengths[active, None], distances, rcond=1e-5)[0]
        step *= min(1, 4 / np.abs(step).max(initial=1e-9))
        slack /= 3 if len(history) < 3 else np.inf
        for block, start in zip(blocks, starts, strict=False):
            block.values = block.values - step[start : start + block.values.size].reshape(block.values.shape)
    slow = len(history) > 8 and history[-1] < 1e-6
    _tidy(instance, formulas, salt, blocks, slow=slow)


def _tidy(
    instance: Instance, formulas: Sequence[Node], salt: int, blocks: list[Block], *, slow: bool
) -> None:
    """Round what is all but round. Steps only creep up to a double root, which rounding may hit."""
    solved = [block.values for block in blocks]
    if slow:
        for block in blocks:
            block.values = np.round(block.values * 16) / 16
        values, equations = _rows(Evaluator(instance, salt=salt), formulas)
        if _misses(values[:, 0], equations).max(initial=0) < _SOLVED:
            return
    for block, values in zip(blocks, solved, strict=True):
        nearest = np.round(4 * values) / 4
        block.values = np.where(np.abs(values - nearest) < 1e-11, nearest, values)
