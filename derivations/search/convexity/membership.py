"""That a point is in a convex set: as a projection, or as a mean of some of its points."""

from contextlib import suppress
from itertools import combinations

from derivations.kernel import Goal, Proof
from derivations.search.convexity.jensen import means, with_jensen
from derivations.search.convexity.minimisers import opened, with_projections
from derivations.search.convexity.points import at_indices, members_of, share_of, value_of
from derivations.search.convexity.steps import defined_at, identity, is_share, mix, point_like, rewritten
from derivations.search.drafts import Draft, Stuck
from derivations.search.strategy import Search
from derivations.search.structures.atoms import by_algebra, evident
from derivations.terms import ZERO, apply
from derivations.terms.binders import function


def in_convex_set(search: Search, goal: Goal) -> Proof:
    if goal.claim.op != "member" or not goal.claim.args[0].is_array or goal.claim.args[1].op != "var":
        raise Stuck(goal)
    point, collection = goal.claim.args
    draft = with_projections(search, opened(search, at_indices(Draft(goal))))
    with suppress(Stuck):
        return draft.by(evident)
    convex = apply("convex_set", collection, point.shape[0])
    if convex not in goal.hypotheses:
        raise Stuck(goal)
    value = value_of(goal, point)
    for u, v in combinations(members_of(draft.goal, collection), 2):
        if (t := share_of(goal, value, u, v)) is not None:
            with suppress(Stuck):
                inside = defined_at(draft.have(is_share(t), by_algebra), convex, u, v, t)
                return rewritten(rewritten(inside, point, value), mix(t, u, v), value, identity).by(evident)
    x = point_like(point, "x", goal)
    flat = apply("convex", function(x, ZERO, apply("member", x, collection)))
    for mean in means(goal, flat.args[0], point):
        with suppress(Stuck):
            return with_jensen(search, Draft(goal).have(flat, search.solve), flat, point, mean).by(evident)
    raise Stuck(goal)
