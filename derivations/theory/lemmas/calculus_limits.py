"""The laws of limits that follow from the definition by epsilon and a radius."""

from collections.abc import Callable, Sequence
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.structures.atoms import evident, new
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, call, ne, var
from derivations.terms.approach import Approach
from derivations.terms.binders import body_at, range_at
from derivations.terms.build import holds
from derivations.terms.definitions import unfold
from derivations.theory.lemmas.scripts import proves

x, y, a, c, L, tolerance = map(var, ("x", "y", "a", "c", "L", "tolerance"))
f, g, h = (call(name, x) for name in "fgh")
D, R, S = (holds(name, x) for name in "DRS")
_NAMES = "tends tends_up"
#: A radius, and the hypothesis that says what holds within it.
Radius = tuple[Term, Term]


def hard(goal: Goal) -> Proof:
    plain = (h for h in goal.hypotheses if h.op not in ("forall", "exists", "tends", "tends_up"))
    return Draft(goal).keep(plain).by(partial(arith, effort=9, modes=(False,)))


def radius(draft: Draft, fact: Term, within: Term = tolerance) -> tuple[Draft, Radius]:
    """The radius that an `eventually` gives, or a `tends` for a tolerance."""
    if fact.op != "exists":
        each = unfold(fact, _NAMES.split()).args[1]
        draft = draft.then("unfold", _NAMES, (fact,)).then("instance", each, within, by=hard)
        fact = body_at(each, within)
    r = new("radius", draft.goal)
    return draft.then("obtain", fact, r), (r, body_at(fact, r))


def _radii(draft: Draft, facts: Sequence[Term], within: Term) -> tuple[Draft, list[Radius]]:
    found = []
    for fact in facts:
        draft, one = radius(draft, fact, within)
        found.append(one)
    return draft, found


def _used(draft: Draft, radii: Sequence[Radius], at: Term = y) -> Draft:
    for _, each in radii:
        draft = draft.then("instance", each, at, by=hard)
    return draft


def _least(draft: Draft, radii: Sequence[Radius]) -> tuple[Draft, Term]:
    least = new("least", draft.goal)
    return draft.then("let", least, apply("min", ONE, *(r for r, _ in radii))), least


def _eventually(
    draft: Draft, facts: Sequence[Term], within: Term = tolerance, last: Callable[..., Proof] | None = None
) -> Proof:
    """The claim holds within the least of the radii of these facts."""
    draft, radii = _radii(draft, facts, within)
    draft, least = _least(draft, radii)
    draft = draft.then("witness", least, by=hard).then("fix", y)
    return last(draft, radii) if last else _used(draft, radii).by(hard)


def _tends(goal: Goal, reached: Tactic, close: Callable[[Draft], Proof]) -> Proof:
    draft = Draft(goal).then("unfold", _NAMES, (goal.claim,))
    return close(draft.then("split", by=reached).then("fix", tolerance))


def _reached_by(point: Callable[[Term], Term]) -> Tactic:
    r = var("within")
    return lambda goal: Draft(goal).then("fix", r).by(lambda left: step(left, "witness", point(r), by=hard))


def _laws(way: Approach) -> None:
    end, other = way.suffix, way._replace(where=R)

    @proves(f"calculus.start{end}", "nearness", [], way.eventually(x > 1 if end else ne(x, a)))
    def _(goal: Goal) -> Proof:
        return _eventually(Draft(goal), [])

    follows = apply("forall", x, all_of((D, R)), S)

    @proves(f"calculus.weaken{end}", "nearness", [way.eventually(R), follows], way.eventually(S))
    def _(goal: Goal) -> Proof:
        def last(draft: Draft, radii: list[Radius]) -> Proof:
            return _used(draft, radii).then("instance", follows, y, by=hard).by(hard)

        return _eventually(Draft(goal), [way.eventually(R)], last=last)

    facts = [way.tends(f, L), way.eventually(R)]
    title = "the sign of a function near its limit"

    @proves(f"calculus.sign{end}", title, [*facts, ne(L, 0)], way.eventually(all_of((R, L * f > 0))))
    def _(goal: Goal) -> Proof:
        return _eventually(Draft(goal), facts, apply("abs", L))

    between = way.eventually(all_of((R, f <= h, h <= g)))
    squeezing = [between, other.tends(f, L), other.tends(g, L)]

    @proves(f"calculus.squeeze{end}", "the squeeze theorem", [*squeezing, way.reached()], way.tends(h, L))
    def _(goal: Goal) -> Proof:
        return _tends(goal, evident, lambda draft: _eventually(draft, squeezing))

    signed = [way.tends(f, L), way.eventually(f >= 0)]

    @proves(f"calculus.order{end}", "passing to the limit", signed, L >= 0)
    def _(goal: Goal) -> Proof:
        draft, radii = _radii(Draft(goal).then("contradiction"), signed, -L)
        draft, least = _least(draft, radii)
        reached = unfold(signed[0], _NAMES.split()).args[0]
        draft = draft.then("instance", reached, least, by=hard).then("obtain", body_at(reached, least), y)
        return _used(draft, radii).by(hard)


_laws(Approach(x, D, a))
_laws(Approach(x, D, None))
_SIDES = [Approach(x, where, a).tends(f, L) for where in (a < x, x < a)]


@proves("calculus.both_sides", "the limits from both sides", _SIDES, Approach(x, TRUE, a).tends(f, L))
def _both_sides(goal: Goal) -> Proof:
    def last(draft: Draft, radii: list[Radius]) -> Proof:
        by = [lambda case, one=one: _used(Draft(case), [one]).by(hard) for one in radii]
        return draft.by(lambda left: step(left, "cases", a < y, by=by))

    return _tends(goal, _reached_by(lambda r: a + r / 2), lambda draft: _eventually(draft, _SIDES, last=last))


_OUT = Approach(x, x > 0, None)
_INVERTED = [Approach(x, ZERO < x, ZERO).tends(f, L), _OUT.tends(g, ZERO), apply("forall", x, x > 0, g > 0)]


@proves("calculus.vanishing", "a change of variable", _INVERTED, _OUT.tends(call("f", g), L))
def _vanishing(goal: Goal) -> Proof:
    def close(draft: Draft) -> Proof:
        draft, outer = radius(draft, _INVERTED[0])

        def last(left: Draft, radii: list[Radius]) -> Proof:
            left = _used(left, radii).then("instance", _INVERTED[2], y, by=hard)
            return _used(left, [outer], call("g", y)).by(hard)

        return _eventually(draft, [_INVERTED[1]], outer[0], last)

    return _tends(goal, _reached_by(lambda r: 2 / r), close)


_FAR = Approach(x, D, None)
_GROWS, _OUTER = _FAR.eventually(all_of((holds("R", g), c * g >= x))), Approach(x, R, None).tends(f, L)


@proves(
    "calculus.subsequence",
    "the limit of a subsequence",
    [_OUTER, _GROWS, c > 0, _FAR.reached()],
    _FAR.tends(call("f", g), L),
)
def _subsequence(goal: Goal) -> Proof:
    def close(draft: Draft) -> Proof:
        draft, ((r, outer), inner) = _radii(draft, [_OUTER, _GROWS], tolerance)
        draft, least = _least(draft, [(r / c, outer), inner])
        draft = draft.then("witness", least, by=hard).then("fix", y)
        draft = _used(draft, [inner]).have(y > c / r, hard)
        draft = draft.have(range_at(outer, call("g", y)), hard)
        return _used(draft, [(r, outer)], call("g", y)).by(hard)

    return _tends(goal, evident, close)
