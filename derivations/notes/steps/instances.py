"""The small instances of a step: short sums, vectors of few entries, sets of two."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Refutation
from derivations.kernel.polynomials import TooLarge
from derivations.notes.meaning.problems import Plan, Translation, instance
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.shapes import Shapes
from derivations.notes.meaning.values import Unsupported
from derivations.search.refute import find_counterexample
from derivations.terms import Problem

MAX_SIZE = 2500
#: The sizes in order of appearance, then the free indices. The last number of each repeats.
_PLANS = (
    ((1,), (1,)),
    ((2,), (1, 2)),
    ((2,), (2, 1)),
    ((2,), (1,)),
    ((1, 2), (1,)),
    ((2, 1), (1,)),
    ((3,), (2, 3, 1)),
    ((3, 2), (3, 1)),
)


def _number(sizes: tuple[int, ...], indices: tuple[int, ...], index: bool, taken: int) -> int:
    numbers = indices if index else sizes
    return numbers[min(taken, len(numbers) - 1)]


class Instances:
    """The instances of one question, translated when they are first needed."""

    def __init__(self, setting: Setting, shapes: Shapes, reading: int = 0) -> None:
        self.setting, self.shapes, self.reading = setting, shapes, reading
        self._made: dict[int, Translation | None] = {}
        self._hopeless = False

    def __iter__(self) -> Iterator[Translation]:
        seen = set()
        for k, numbers in enumerate(_PLANS):
            if k not in self._made:
                self._made[k] = self._make(partial(_number, *numbers))
            found = self._made[k]
            if found is None:
                if self._hopeless:
                    return
                continue
            sizes = found.translator.sizes or {}
            if tuple(sizes.items()) not in seen and not found.is_empty and found.claim.size <= MAX_SIZE:
                seen.add(tuple(sizes.items()))
                yield found
            if not sizes:
                return

    def _make(self, plan: Plan) -> Translation | None:
        try:
            return instance(self.setting, self.shapes, plan, self.reading)
        except (Unsupported, TooLarge) as fault:
            self._hopeless = not any(word in str(fault) for word in ("range", "fit", "nothing", "large"))
            return None


def counterexample(problem: Problem, *, thorough: bool | None) -> Refutation | None:
    with suppress(TooLarge, ArithmeticError):
        return find_counterexample(problem, thorough=thorough)
    return None
