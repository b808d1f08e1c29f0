"""Pointwise inequalities with small whole coefficients, such as union bounds, found by trying them all."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product as tuples

import numpy as np

from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.moments import unique
from derivations.search.expectation.setting import Setting
from derivations.terms import Term, apply, lift, product, total

_MAX_QUANTITIES = 6
_OFFERED = 8


def small_combinations(setting: Setting, evidence: Evidence) -> Iterator[Fact]:
    pool = unique((*setting.quantities, *setting.events, *_distances(setting)))[:_MAX_QUANTITIES]
    if not pool:
        return
    choices = (0, 1, -1, 2, -2) if len(pool) <= 4 else (0, 1, -1)
    rows = np.array(sorted(tuples(choices, repeat=len(pool)), key=lambda row: sum(map(abs, row)))[1:])
    rows = rows[np.gcd.reduce(rows, 1) == 1]
    values = np.stack([evidence.values(g) for g in pool])
    least = (rows @ values[:, np.isfinite(values).all(0)]).min(1, initial=np.inf)
    floors = np.floor(4 * least + 1e-7) / 4
    touching = (least - floors < 0.02) & (abs(floors) <= 4)
    rows, floors = rows[touching], floors[touching]
    means = np.stack([evidence.measures.at_atoms(setting.mean(g))[evidence.rivals, 0] for g in pool])
    ruled_out = rows @ means < floors[:, None] - 1e-9
    scores = ruled_out.sum(1)
    left = np.ones(means.shape[1], bool)
    for _ in range(min(_OFFERED, len(rows))):
        gains = (ruled_out & left).sum(1) * (scores > 0)
        best = int(np.argmax(gains if gains.any() else scores))
        left &= ~ruled_out[best]
        scores[best] = 0
        yield _fact(setting, dict(zip(pool, map(int, rows[best]), strict=True)), Fraction(floors[best]))


def _distances(setting: Setting) -> Iterator[Term]:
    """|u| for each quantity u^2 with u a sum, and |c| for each |u + c|."""
    for g in setting.quantities:
        match g:
            case Term("pow", (Term("add") as u, Term("num") as n)) if n.value == 2:
                yield apply("abs", u)
            case Term("abs", (Term("add", parts),)):
                shifts = (c.args[0] if c.op == "neg" else c for c in parts if c.op != "num")
                yield from (apply("abs", c) for c in shifts if not c.is_random)


def _fact(setting: Setting, coefficients: dict[Term, int], floor: Fraction) -> Fact:
    weights: dict[Term, int | Fraction] = {**coefficients, lift(1): -floor}

    def side(at: Callable[[Term], Term], sign: int) -> Term:
        return total(product((lift(sign * c), at(g))) for g, c in weights.items() if sign * c > 0)

    return setting.averaged(lambda at: side(at, -1) <= side(at, 1))
