"""The choices that make a problem finite, in the order in which they are tried."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from derivations.search.refute.balls import Balls
from derivations.search.refute.unfolding.candidates import FORMULAS, REGIONS, Formula, Region
from derivations.search.refute.unfolding.unknowns import Key, Unknowns, key_of
from derivations.search.refute.unfolding.values import is_plain
from derivations.terms import Term

MAX_TERMS = 100
#: The laws that no finite distribution has.
CONTINUOUS_LAWS = {"gaussian", "gaussian_vector", "uniform"}


class Chance(NamedTuple):
    """The outcomes are the choices of one level of each of some independent factors."""

    levels: int = 1
    #: What is conditioned on has a factor of its own, or each continuous variable a source of its own.
    apart: bool = False
    #: One more factor is left for the variables of which nothing is supposed.
    spare: bool = False
    #: Variables that are independent in pairs are the parities of a few fair bits.
    parities: bool = False
    #: Each label takes both its values at each outcome.
    noisy: bool = False
    #: Gaussian variables that share a source take it with alternate signs.
    opposed: bool = False


class Layout(NamedTuple):
    sizes: dict[Term, int]
    #: The number of members of each set that is finite.
    members: dict[Term, int]
    regions: dict[Term, Region]
    #: Any other function that has no definition is a table of unknown values.
    formulas: dict[Key, Formula]
    chance: Chance


class _Scale(NamedTuple):
    """The values that are aimed at. The variables of a kind take those of its tuple in turn."""

    dimensions: tuple[int, ...]
    lengths: tuple[int, ...]
    members: tuple[int, ...]
    indices: tuple[int, ...] = (1, 2)


_SCALES = (
    _Scale((1,), (1,), (1,), (1,)),
    _Scale((2,), (2,), (2,)),
    _Scale((1,), (2,), (2,), (2, 1)),
    _Scale((1,), (3,), (3,)),
    _Scale((1,), (1,), (2,)),
    _Scale((2, 1), (2, 1), (2, 1)),
    _Scale((1, 2), (1, 2), (1, 2), (2,)),
    _Scale((2,), (1,), (1,), (0, 1)),
    _Scale((3,), (3,), (3,), (3, 2)),
    _Scale((1,), (0,), (0, 1), (0,)),
    _Scale((2,), (3,), (2,), (2, 3)),
    _Scale((1,), (4,), (4,), (3, 1)),
    _Scale((2, 3), (2, 3), (1, 0)),
    _Scale((3, 2), (3, 2), (3, 2)),
    _Scale((1,), (3, 1), (3, 1)),
    _Scale((1,), (1, 3), (1, 3)),
    _Scale((4,), (2,), (2,), (4, 1)),
    _Scale((1,), (5,), (5,), (5, 1)),
    _Scale((5,), (1, 0), (1,)),
    _Scale((1,), (0, 1), (1,)),
)
_LONG = tuple(_Scale((n,), (n,), (2,)) for n in (7, 10, 20, 50, MAX_TERMS))


def _nearest(unknowns: Unknowns, aims: dict[Term, int]) -> dict[Term, int] | None:
    """Values close to the aims that meet the hypotheses about those variables alone."""
    rules = [h for h in unknowns.given if is_plain(h) and h.free <= aims.keys()]
    named = {int(p.value) + k for h in rules for p in h.walk() if p.op == "num" for k in (-1, 0, 1)}
    order, tries = list(aims), iter(range(400))

    def allowed(values: dict[Term, int], v: Term) -> bool:
        at = Balls({x: fmpq(n) for x, n in values.items()})
        for rule in (h for h in rules if v in h.free and h.free <= values.keys()):
            with suppress(ArithmeticError):
                if not at(rule):
                    return False
        return v not in unknowns.dimensions or values[v] > 0

    def extend(values: dict[Term, int]) -> dict[Term, int] | None:
        if len(values) == len(order):
            return values
        v = order[len(values)]
        near = sorted(
            {*range(max(0, aims[v] - 4), aims[v] + 8), *named}, key=lambda n: (abs(n - aims[v]), -n)
        )
        for n, _ in zip(near, tries, strict=False):
            if allowed(more := {**values, v: n}, v) and (found := extend(more)) is not None:
                return found
        return None

    return extend({})


def _sizes(unknowns: Unknowns, *, long: bool) -> list[tuple[dict[Term, int], dict[Term, int]]]:
    """The values of the size variables, with the numbers of members of the sets."""

    def spread(names: Sequence[Term], aims: tuple[int, ...]) -> dict[Term, int]:
        return {name: aims[k % len(aims)] for k, name in enumerate(names)}

    scales, far = list(_SCALES), unknowns.reach
    if far > 3:
        scales[1:1] = [_Scale((1,), lengths, (2,)) for lengths in ((far,), (far, 1), (1, far))]
    found, tried = [], []
    light = not (unknowns.sets or unknowns.everywhere or (unknowns.lengths and "rvar" in unknowns.ops))
    for scale in (*scales, *_LONG * light) if long else scales[:9]:
        aims = spread(unknowns.dimensions, scale.dimensions) | spread(unknowns.lengths, scale.lengths)
        aims |= spread(unknowns.indices, scale.indices)
        members = spread(list(unknowns.sets), scale.members)
        if (aims, members) not in tried:
            tried.append((aims, members))
            if (sizes := _nearest(unknowns, aims)) is not None and (sizes, members) not in found:
                found.append((sizes, members))
    return found


def has_continuous_laws(unknowns: Unknowns) -> bool:
    return any(part.op in CONTINUOUS_LAWS for h in unknowns.given for part in h.walk())


def _chances(unknowns: Unknowns, most: int) -> list[Chance]:
    if "rvar" not in unknowns.ops:
        return [Chance()]
    if has_continuous_laws(unknowns):
        return [Chance(apart=True), Chance(), Chance(opposed=True)]
    supposed = [part for h in unknowns.given for part in h.walk()]
    independent = [part for part in supposed if part.op in ("independent", "independent_family")]
    factored = independent or any(part.op in ("bernoulli", "rademacher") for part in supposed)
    # A counterexample with a certain label would look like a mere edge case.
    found = [Chance(noisy=True)] * ("label" in unknowns.ops)
    for levels in range(1 + bool(factored), most + 1):
        conditioned = levels in (2, 3) and unknowns.ops & {"regression", "determined"}
        apart = [Chance(levels, apart=True, spare=True)] if conditioned else []
        found += [*apart, Chance(levels)] if "determined" in unknowns.ops else [Chance(levels), *apart]
        if levels == 2 and any(part.op == "independent" and len(part.args) == 2 for part in independent):
            found.append(Chance(2, parities=True))
    return found + [Chance(2, spare=True)] * bool(factored)


def _function_options(unknowns: Unknowns) -> dict[Key, Sequence[Formula | None]]:
    """None stands for a table."""
    everywhere = dict(unknowns.everywhere)
    if has_continuous_laws(unknowns):
        everywhere |= {key_of(p): False for p in unknowns.parts if p.op == "call" and p.is_random}
    square, line, *others = FORMULAS
    curved = unknowns.ops & {"convex", "strongly_convex", "smooth", "derivative", "gradient", "hessian"}
    formulas = FORMULAS if curved else (line, square, *others)
    return {
        key: (None, *formulas) if everywhere[key] else formulas
        for key in unknowns.calls
        if key in everywhere and key not in unknowns.definitions
    }


def _ranks(total: int, counts: Sequence[int], steps: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """The choices of one rank below each count, which add up to the total once each is times its step."""
    if not counts:
        yield from [()] * (total == 0)
        return
    for rank in range(min(counts[0], total // steps[0] + 1)):
        yield from ((rank, *rest) for rest in _ranks(total - rank * steps[0], counts[1:], steps[1:]))


def layouts(unknowns: Unknowns, most: int) -> Iterator[Layout]:
    """Each layout with factors of up to `most` levels. Those whose choices are all likely come first."""
    sizes, chances = _sizes(unknowns, long=most > 2), _chances(unknowns, most)
    functions = _function_options(unknowns)
    convex = {part.args[0] for part in unknowns.given if part.op == "convex_set"}
    sets: dict[Term, Sequence[Region | None]] = {
        name: (*REGIONS, None) if name in convex else (None, *REGIONS)
        for name in unknowns.sets
        if name in unknowns.regions and not unknowns.sets[name].depth
    }
    counts = [len(sizes), len(chances), *map(len, sets.values()), *map(len, functions.values())]
    steps = [2, 2, *[4] * len(sets), *[1] * len(functions)]
    for total in range(sum((count - 1) * step for count, step in zip(counts, steps, strict=True)) + 1):
        for size, chance, *rest in _ranks(total, counts, steps):
            ranks = iter(rest)
            regions = {name: region for name, options in sets.items() if (region := options[next(ranks)])}
            formulas = {
                key: formula for key, options in functions.items() if (formula := options[next(ranks)])
            }
            yield Layout(*sizes[size], regions, formulas, chances[chance])
