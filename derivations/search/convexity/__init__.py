"""Convex and smooth functions, their gradients and their minimisers."""

from derivations.search.convexity import (
    closedness,
    definitions,
    estimates,
    expectations,
    gradients,
    iterations,
    jensen,
    kinks,
    lipschitz,
    membership,
    quadratics,
    shapes,
    subgradients,
)
from derivations.search.convexity.properties import SHAPES
from derivations.search.strategy import Strategy

_BEST = ("argmin", "argmax", "projection")
_OF_FUNCTIONS = (*SHAPES, *_BEST, "subgradient", "gradient", "hessian", "differentiable", "differentiable_at")

STRATEGIES: tuple[Strategy, ...] = (
    Strategy(definitions.by_formulas, (*_OF_FUNCTIONS, *gradients.REGULAR), repeats=True),
    Strategy(gradients.by_regularity, gradients.REGULAR, repeats=True),
    Strategy(shapes.convex_function, ("convex", "strongly_convex"), repeats=True),
    Strategy(shapes.convex_set, ["convex_set"], repeats=True),
    Strategy(closedness.closed_set, ["closed_set"]),
    Strategy(lipschitz.lipschitz_function, ["lipschitz"], repeats=True),
    Strategy(lipschitz.smooth_function, ["smooth"], repeats=True),
    Strategy(kinks.not_smooth, ["smooth"]),
    Strategy(subgradients.by_comparison, ("subgradient", "argmin", "argmax"), repeats=True),
    Strategy(shapes.of_named_set, ["same_set"]),
    Strategy(membership.in_convex_set, ["convex_set"]),
    Strategy(lipschitz.between_two_points, ["gradient"]),
    Strategy(quadratics.at_stationary_point, ["space"]),
    Strategy(expectations.by_outcomes, SHAPES),
    Strategy(jensen.by_jensen, ("convex", "strongly_convex")),
    Strategy(iterations.by_potential, (*_OF_FUNCTIONS, "inner")),
    Strategy(estimates.by_inequalities, _OF_FUNCTIONS),
    Strategy(gradients.by_derivatives, ("gradient", "hessian"), repeats=True),
)
