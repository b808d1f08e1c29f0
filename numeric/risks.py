"""Claims about the risk of a classifier, against errors counted on drawn labels.

A claim about every distribution holds for the empirical distribution of the drawn x too. So the checks
condition on the x, and only the labels are random: the tolerance needs no bound on the claimed integrand.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Literal, SupportsFloat, TypeAlias

import numpy as np

from numeric.concentration import USEFUL, hoeffding
from numeric.definitions import error
from numeric.distributions import DISTRIBUTIONS, on_atoms
from numeric.functions import Floats, Formula, Vectorised, vectorise
from numeric.outcome import CrossCheck
from numeric.relations import ROUNDING, Relation, require_relation, violation
from numeric.scenarios import SCENARIOS, scored_samples
from numeric.settings import DEFAULT_SAMPLES, chunks, require_choice, require_sampling

Quantity: TypeAlias = Literal["risk", "bayes_risk", "excess_risk"]
Count: TypeAlias = Callable[[Floats, Floats, Floats], Floats]

# What one draw (eta, h, y) adds to each quantity. The Bayes classifier predicts the likelier label.
_COUNTS: Mapping[str, Count] = {
    "risk": lambda eta, h, y: error(h, y),
    "bayes_risk": lambda eta, h, y: error(eta - (1 - eta), y),
    "excess_risk": lambda eta, h, y: error(h, y) - error(eta - (1 - eta), y),
}
_PLUS, _MINUS = np.array(1.0), np.array(-1.0)


def check_risk(
    integrand: Formula,
    relation: Relation,
    quantity: Quantity,
    *,
    without_ties: bool = False,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that E[integrand(eta, h)] `relation` the quantity, for every distribution and every score h.

    `samples` labels are drawn from each family of distributions. `without_ties` conditions on h != 0.
    """
    require_relation(relation)
    require_choice("quantity", quantity, _COUNTS)
    require_sampling(samples, seed)
    name = quantity.replace("_", " ").replace("bayes", "Bayes")
    claimed = vectorise(integrand, ("eta", "h"))
    return _against_labels(claimed, relation, _COUNTS[quantity], name, without_ties, samples, seed)


def check_bayes_optimal(score: Formula, *, samples: int = DEFAULT_SAMPLES, seed: int = 0) -> CrossCheck:
    """Check that no classifier has a smaller risk than the sign of score(eta)."""
    require_sampling(samples, seed)
    best = vectorise(score, ("eta",))

    def extra_errors(eta: Floats, h: Floats, y: Floats) -> Floats:
        return error(h, y) - error(best(eta), y)

    nothing = vectorise(0.0, ("eta", "h"))
    name = "extra risk of a rival classifier"
    drawn = _against_labels(nothing, "<=", extra_errors, name, False, samples, seed)
    return CrossCheck.combine([drawn, _against_all_classifiers(best, seed)])


def check_refutation(
    atoms: Iterable[tuple[SupportsFloat, SupportsFloat, SupportsFloat]],
    integrand: Formula,
    relation: Relation,
    quantity: Quantity,
    *,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that E[integrand(eta, h)] `relation` the quantity *fails* on the atoms (probability, eta, h).

    It agrees when drawn labels show the gap, and disagrees only when the exact risks leave no gap to show.
    """
    require_relation(relation)
    require_choice("quantity", quantity, _COUNTS)
    require_sampling(samples, seed)
    p, eta, h = _read_atoms(atoms)
    count, method = _COUNTS[quantity], "errors counted on labels drawn from the counterexample"
    claimed = float(p @ vectorise(integrand, ("eta", "h"))(eta, h))
    if not math.isfinite(claimed):
        return CrossCheck(None, 0, method, "the integrand is undefined on the counterexample")

    rng, draw = np.random.default_rng(seed), on_atoms(h, eta, p)  # Each atom's x is its score.
    counted = sum(float(count(s.eta, s.x, s.y).sum()) for s in (draw(rng, n) for n in chunks(samples)))
    counted /= samples
    outcomes = np.stack([count(eta, h, _PLUS), count(eta, h, _MINUS)])
    tolerance = hoeffding(samples * float(np.ptp(outcomes)) ** 2, samples) + ROUNDING
    exact = float(p @ (eta * outcomes[0] + (1 - eta) * outcomes[1]))
    seen = f"the formula gives {claimed:.4g}, the labels {counted:.4g} ± {tolerance:.2g}"
    if violation(claimed, relation, exact) <= 0 or math.isclose(claimed, exact, rel_tol=1e-14, abs_tol=1e-15):
        return CrossCheck(False, samples, method, f"there is no gap: {seen}, and exactly {exact:.4g}")
    if violation(claimed, relation, counted) > tolerance:
        return CrossCheck(True, samples, method, seen)
    return CrossCheck(None, samples, method, f"too few samples to show the gap: {seen}")


@dataclass
class _Tally:
    """Running sums over the draws of one scenario."""

    draws: int = 0
    claimed: float = 0.0
    counted: float = 0.0
    squared_ranges: float = 0.0


def _against_labels(
    claimed: Vectorised,
    relation: Relation,
    count: Count,
    name: str,
    without_ties: bool,
    samples: int,
    seed: int,
) -> CrossCheck:
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for scenario, eta, h, y in scored_samples(np.random.default_rng(seed), samples):
        values = claimed(eta, h)
        usable = np.isfinite(values) & (h != 0) if without_ties else np.isfinite(values)
        if not usable.all():
            values, eta, h, y = values[usable], eta[usable], h[usable], y[usable]
        if len(values):
            tally, counted = tallies[scenario], count(eta, h, y)
            tally.draws += len(values)
            tally.claimed += float(values.sum())
            tally.counted += float(counted.sum())
            tally.squared_ranges += float(np.square(counted - count(eta, h, -y)).sum())

    method = f"{name} counted on drawn labels, in {len(tallies)} pairs of distribution and hypothesis"
    if not tallies:
        return CrossCheck(None, 0, method, "the integrand is undefined at every draw")
    labels = min(samples * len(DISTRIBUTIONS), sum(tally.draws for tally in tallies.values()))
    widest = 0.0
    for scenario, tally in tallies.items():
        left, right = tally.claimed / tally.draws, tally.counted / tally.draws
        tolerance = hoeffding(tally.squared_ranges, tally.draws, SCENARIOS) + ROUNDING * (1 + abs(left))
        if violation(left, relation, right) > tolerance:
            detail = (
                f"claimed {left:.4g} {relation} {name}, but the labels give {right:.4g} ± {tolerance:.2g}"
            )
            return CrossCheck(False, labels, method, f"{detail} on {scenario}")
        widest = max(widest, tolerance)
    most = max(tally.draws for tally in tallies.values())
    if hoeffding(4 * most, most, SCENARIOS) > USEFUL:  # A count ranges over at most [-1, 1].
        return CrossCheck(None, labels, method, f"too few samples: label noise is up to ±{widest:.2g}")
    return CrossCheck(True, labels, method, f"within label noise of at most ±{widest:.2g}")


def _against_all_classifiers(best: Vectorised, seed: int, atoms: int = 6, trials: int = 200) -> CrossCheck:
    """Label noise hides a threshold that is slightly off; exact risks on a few atoms do not."""
    method = "exact risks of every classifier on random finite distributions"
    rng = np.random.default_rng(seed)
    eta = 0.5 + rng.uniform(-0.5, 0.5, (trials, atoms)) ** 3 * 4
    eta[0, :3] = 0.0, 0.5, 1.0
    p = rng.dirichlet(np.ones(atoms), trials)
    scores = best(eta)
    if np.isnan(scores).any():
        return CrossCheck(None, 0, method, f"the score is undefined at eta = {eta[np.isnan(scores)][0]:.6g}")

    def risk(h: Floats) -> Floats:
        return np.asarray((p * (eta * error(h, _PLUS) + (1 - eta) * error(h, _MINUS))).sum(axis=-1))

    classifiers = np.array(list(product((-1.0, 1.0), repeat=atoms)))
    own, least = risk(scores), risk(classifiers[:, None, :]).min(axis=0)
    worst = int(np.argmax(own - least))
    if own[worst] > least[worst] + ROUNDING:
        detail = f"the score has risk {own[worst]:.6g} and another classifier {least[worst]:.6g}"
        return CrossCheck(False, trials, method, f"{detail}, on atoms with eta = {eta[worst].round(4)}")
    return CrossCheck(True, trials, method)


def _read_atoms(atoms: Iterable[Iterable[SupportsFloat]]) -> tuple[Floats, Floats, Floats]:
    rows = [[float(value) for value in atom] for atom in atoms]
    if not rows or any(len(row) != 3 for row in rows) or not np.isfinite(rows).all():
        raise ValueError(f"atoms={rows} must be one or more finite triples (probability, eta, h)")
    p, eta, h = np.array(rows).T
    if (p < 0).any() or abs(p.sum() - 1) > ROUNDING:
        raise ValueError(f"the probabilities {p.tolist()} must be non-negative and add up to 1")
    if ((eta < 0) | (eta > 1)).any():
        raise ValueError(f"eta={eta.tolist()} must lie in [0, 1]")
    return p / p.sum(), eta, h
