"""Families of claims that share one answer: a true claim, perhaps spoilt, and the same claim in disguise."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

from benchmarks.trials.oracle import Claim, Model, Unsure, inexact, models, mp, outcomes, tree
from benchmarks.trials.truths import KINDS

_SHARES = {"scalar": 5, "expectation": 2, "sum": 1.5, "supremum": 1.5}
_TINY = (Fraction(1, 100), Fraction(1, 10**6), Fraction(1, 10**15), Fraction(1, 10**30))
_NAMES = ("gamma", "beta", "N", "S", "I", "eta", "t1", "rho", "w_2", "q")
#: Slips of the pen. Whether one makes a claim false is left to the oracle.
_SLIPS = (
    *((r"abs\(", "("), (r"max\(", "min("), (r"min\(", "max("), (r"sup\(", "inf("), (r"inf\(", "sup(")),
    *((r" \+ ", " - "), (r" - ", " + "), (r"\*\*2", "**3"), (r"\*\*2", ""), (r"/2", "/3"), (r"\b1\b", "2")),
    *(
        (" > ", " >= "),
        (" >= ", " > "),
        (" <= ", " < "),
        (" <= ", " == "),
        (r"Var\[", "E["),
        (r"exp\(", "cosh("),
    ),
    *((r"sum\(i, 1", "sum(i, 0"), (r", n,", ", n - 1,"), (r"\bx\b", "y"), (r"\bf\(i\)", "f(i + 1)")),
)


@dataclass(frozen=True)
class Family:
    seed: int
    kind: str
    origin: str
    #: None if the claim was changed, and sampling did not show it to be false.
    truth: bool | None
    claims: tuple[Claim, ...]


def _comparison(claim: Claim) -> tuple[str, str, str]:
    match tree(claim.claim):
        case ast.Compare(left, [op], [right]):
            return ast.unparse(left), {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "=="}[type(op)], ast.unparse(right)
    raise ValueError(claim.claim)


def _gaps(claim: Claim, rng: Random) -> Iterator[tuple[Fraction, Model]]:
    """At sampled models, a fraction that is at least right - left, by under 1e-35."""
    left, _, right = _comparison(claim)
    for model in models(claim, rng, 40):
        with suppress(Unsure):
            gap = min(model.values(tree(f"{right} - ({left})")), key=inexact)
            yield (
                gap if isinstance(gap, Fraction) else Fraction(int(mp.floor(gap * 10**36)) + 2, 10**36),
                model,
            )


def _just_above(gap: Fraction, rng: Random) -> str:
    unit = rng.choice(_TINY)
    return f"({(gap // unit + 1) * unit})"


def nudged(claim: Claim, rng: Random) -> Claim | None:
    """The left side is raised until it just passes the right, where they are closest."""
    left, _, right = _comparison(claim)
    gaps = [gap for gap, _ in _gaps(claim, rng)]
    return replace(claim, claim=f"{left} + {_just_above(min(gaps), rng)} <= {right}") if gaps else None


def planted(claim: Claim, rng: Random) -> Claim | None:
    """It fails at one value of one variable, or in a narrow dent round that value."""
    left, _, right = _comparison(claim)
    for gap, model in _gaps(claim, rng):
        for x in sorted(model.point, key=lambda _: rng.random()):
            distance = f"({x} - ({model.point[x]}))"
            dent = rng.choice(("ind({} == 0)", "max(0, 1 - 1000*abs({}))", "1/(1 + 1000000*{}**2)"))
            return replace(
                claim, claim=f"{left} + {_just_above(gap, rng)}*{dent.format(distance)} <= {right}"
            )
    return None


def slipped(claim: Claim, rng: Random) -> Claim | None:
    """One slip of the pen, or one hypothesis less."""
    if claim.given and rng.random() < 0.3:
        dropped = rng.choice(claim.given)
        return replace(claim, given=tuple(h for h in claim.given if h != dropped))
    places = [(found, new) for old, new in _SLIPS for found in re.finditer(old, claim.claim)]
    found, new = rng.choice(places) if places else (None, "")
    return found and replace(claim, claim=claim.claim[: found.start()] + new + claim.claim[found.end() :])


def _rewritten(claim: Claim, words: dict[str, str]) -> Claim:
    def put(text: str) -> str:
        return re.sub(r"\w+", lambda found: words.get(found[0], found[0]), text)

    return replace(claim, claim=put(claim.claim), given=tuple(map(put, claim.given)))


def renamed(claim: Claim, rng: Random) -> Claim:
    old = [*claim.variables(), *claim.random, *claim.functions, "i", "h"]
    new = dict(zip(old, rng.sample(_NAMES, len(old)), strict=True))
    kinds = {kind: tuple(new[x] for x in getattr(claim, kind)) for kind in ("integer", "random", "functions")}
    return replace(_rewritten(claim, new), **kinds)


def rescaled(claim: Claim, rng: Random) -> Claim:
    """Each real variable is replaced by an invertible affine map of itself."""
    real = [x for x in (*claim.variables(), *claim.random) if x not in claim.integer]
    maps = ("(2*{})", "(-{})", "({}/3)", "({} + 1)", "(1 - 1000*{})")
    return _rewritten(claim, {x: rng.choice(maps).format(x) for x in real})


def rearranged(claim: Claim, rng: Random) -> Claim:
    """Sums and products are commuted, and the two sides are moved about."""
    top = deepcopy(tree(claim.claim))
    for node in ast.walk(top):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult) and rng.random() < 0.5:
            node.left, node.right = node.right, node.left
    a, relation, b = _comparison(replace(claim, claim=ast.unparse(top)))
    back = relation.replace("<", ">")
    forms = (
        f"{b} {back} {a}",
        f"{a} - ({b}) {relation} 0",
        f"-({a}) {back} -({b})",
        f"({a})/7 + 1 {relation} ({b})/7 + 1",
    )
    return replace(claim, claim=rng.choice(forms), given=claim.given[::-1])


_SPOILERS: dict[str, Callable[[Claim, Random], Claim | None]] = {
    "true": lambda claim, _: claim,
    "nudged": nudged,
    "planted": planted,
    "slipped": slipped,
}


def _tidied(claim: Claim) -> Claim:
    """Without declarations of names that no longer occur."""
    words = set(re.findall(r"\w+", " ".join((claim.claim, *claim.given))))
    kinds = ("integer", "random", "functions")
    return replace(claim, **{kind: tuple(x for x in getattr(claim, kind) if x in words) for kind in kinds})


def family(seed: int) -> Family:
    rng = Random(seed)
    (kind,) = rng.choices(list(_SHARES), list(_SHARES.values()))
    while True:
        (origin,) = rng.choices(list(_SPOILERS), (4, 2, 1, 3))
        true = KINDS[kind](rng)
        sampled = list(outcomes(true, rng))
        if not all(sampled):
            raise AssertionError(f"the generator's own claim is false: {true}")
        claim = _SPOILERS[origin](true, rng) if sampled else None
        if claim is not None and (sampled := list(outcomes(claim, rng))):
            break
    truth = origin == "true" if origin != "slipped" else None if all(sampled) else False
    claim = _tidied(claim)
    disguises = [disguise(claim, rng) for disguise in (renamed, rescaled, rearranged) if rng.random() < 0.2]
    return Family(seed, kind, origin, truth, tuple(dict.fromkeys((claim, *disguises))))
