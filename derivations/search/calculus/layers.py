"""The integral of a weight times a tail probability is a mean."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.calculus import ranges
from derivations.search.calculus.antiderivatives import antiderivatives, quotient, rate
from derivations.search.calculus.derivatives import prove_slopes
from derivations.search.calculus.nearby import arbitrary
from derivations.search.calculus.totals import combined, exists, opened, with_body
from derivations.search.calculus.work import Found, Work, law, tidy
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.structures.atoms import atoms
from derivations.terms import ONE, ZERO, NotDifferentiable, Term, apply, eq, substitute


def exceeding(goal: Goal, event: Term, x: Term) -> tuple[str, Term]:
    """An event that is linear in x as `quantity > x` or `quantity >= x`: the relation and the quantity."""
    if event.op not in ("gt", "ge", "lt", "le"):
        raise Stuck(goal)
    high, low = event.args if event.op in ("gt", "ge") else event.args[::-1]
    relation = "gt" if event.op in ("gt", "lt") else "ge"
    if low is x and x not in high.free:
        return relation, high
    try:
        speed = rate(goal, low - high, x)
    except NotDifferentiable:
        raise Stuck(goal) from None
    if x in speed.free or speed.is_random:
        raise Stuck(goal)
    return relation, tidy(goal, substitute(high - low, {x: ZERO}) / speed)


def _alike_events(work: Work, x: Term, chances: tuple[Term, Term], goal: Goal) -> Proof:
    """For the claims of a lemma in which two probabilities are the same at each point."""
    if goal.claim.op != "forall":
        return work.show(goal)
    y = arbitrary(goal, x)
    events = (substitute(chance, {x: y}) for chance in chances)
    surely = partial(step, rule="outcome", by=work.show)
    return Draft(goal).then("fix", y).then("extensionality", *events, by=surely).by(work.show)


def _up_to_an_end(work: Work, draft: Draft, whole: Term, layers: Term, chance: Term, x: Term) -> Draft:
    """The integral of the layers up to the end of the whole is all of it, as no outcome lies beyond."""
    high = ranges.ends(draft.goal, whole)[1]
    if high is None:
        return draft
    rest = ranges.pieces(draft.goal, layers, high)[1]

    def vanishes(goal: Goal) -> Proof:
        y = arbitrary(goal, x)
        return (
            Draft(goal).then("fix", y).have(eq(substitute(chance, {x: y}), 0), work.by_chance).by(work.show)
        )

    draft = law(
        draft,
        "analysis.null_integral",
        vanishes,
        x,
        D=high < x,
        f=substitute(rest.args[2], {rest.args[0]: x}),
    )
    return ranges.cut(work, draft, layers, high)


def by_layers(work: Work, draft: Draft, whole: Term) -> Found:
    goal = draft.goal
    (x, where, body), (low, high) = opened(goal, whole), ranges.ends(goal, whole)
    chances = [chance for chance in atoms(["P"], body) if x in chance.free]
    if len(chances) != 1 or low is None:
        raise Stuck(goal)
    if low is not ZERO:
        moved = ranges.between(
            x, ZERO, None if high is None else tidy(goal, high - low), substitute(body, {x: x + low})
        )
        draft, mean = by_layers(work, draft, moved)
        return _shifted_back(work, draft, moved, whole, x, chances[0]), mean
    inside, (relation, quantity) = goal.assuming(where), exceeding(goal, chances[0].args[0], x)
    if not work.holds(goal, apply("surely", quantity >= 0)):
        quantity = apply("max", quantity, 0)
    if high is not None and not work.holds(goal, apply("surely", quantity <= high)):
        quantity = apply("min", quantity, high)
    weight, chance = quotient(inside, body, chances[0]), apply("P", apply(relation, quantity, x))
    layers = ranges.between(x, ZERO, None, apply("mul", weight, chance))
    part, same = with_body(whole, x, layers.args[2]), partial(_alike_events, work, x, (chances[0], chance))
    for found in antiderivatives(inside, weight, x):
        primitive = tidy(inside, found - tidy(goal, substitute(found, {x: ZERO})))
        mean = apply("E", substitute(primitive, {x: quantity}))
        with suppress(Stuck):
            if high is None:
                draft = combined(work, draft.have(exists(whole), work.show), part, [(ONE, whole)], same)
        values = {"X": quantity, "F": primitive, "f": weight}
        draft = law(draft, f"analysis.layers_{relation}", partial(prove_slopes, work), x, **values)
        draft = _up_to_an_end(work, draft, whole, layers, chance, x)
        return combined(work, draft, whole, [(ONE, part)], same), mean
    raise Stuck(goal)


def _shifted_back(work: Work, draft: Draft, moved: Term, whole: Term, x: Term, chance: Term) -> Draft:
    low = ranges.ends(draft.goal, whole)[0]
    assert low is not None
    there = {x: apply("add", apply("mul", 1, x), -low)}
    back = with_body(whole, x, substitute(moved.args[2], there))
    draft = ranges.substituted(work, draft, moved, back, ONE, -low)[0]
    twice = substitute(substitute(chance, {x: x + low}), there)
    return combined(work, draft, whole, [(ONE, back)], partial(_alike_events, work, x, (chance, twice)))
