"""Putting a goal's hypotheses into the shape that the strategies read: bounds on single variables."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.algebra import algebra
from derivations.kernel.bounds import ORDERINGS, Bound, bounds
from derivations.kernel.context import follows, opaque_parts, radicals
from derivations.kernel.facts import basic_facts
from derivations.search.drafts import Draft, Stuck, Tactic, arith
from derivations.search.scalar.forms import KINKS, transcendental
from derivations.search.scalar.roots import linear, roots
from derivations.search.scalar.sampling import samples_of
from derivations.terms import (
    MOMENTS,
    Term,
    all_of,
    any_of,
    apply,
    eq,
    fresh,
    lift,
    sqrt,
    substitute,
    variables,
)


def quick(goal: Goal) -> Proof:
    """Arithmetic with little effort, and none on several roots at once, where Z3 may not come back."""
    if follows(goal.hypotheses, goal.claim):
        return arith(goal)
    own = radicals(goal.claim)
    draft = Draft(goal).keep(h for h in goal.hypotheses if len(own | radicals(h)) <= max(len(own), 1))
    if len(own) > 1 and goal.claim.size > 24:
        raise Stuck(goal)
    return draft.by(partial(arith, effort=2))


def with_order_facts(goal: Goal) -> Proof:
    """Arithmetic, knowing that exp and log are increasing between the arguments at hand."""
    with suppress(Stuck):
        return quick(goal)
    draft, ring = Draft(goal), algebra(goal.hypotheses)
    if goal.claim.op in (*ORDERINGS, "eq"):
        a, b = goal.claim.args
        for name in ("exp_order", "log_order"):
            draft = draft.then("fact", name, (a, b))
        for atom in sorted(frozenset().union(*map(opaque_parts, goal.hypotheses)), key=lambda t: t.order):
            if atom.op in ("exp", "log") and a in atom.free:
                there = ring.simplify(substitute(atom.args[0], {a: b}))
                draft = draft.then("fact", f"{atom.op}_order", (atom.args[0], there))
    return draft.by(partial(arith, effort=3, modes=(True,)))


@lru_cache(maxsize=2048)
def prepare(goal: Goal) -> Draft:
    """The goal in real variables alone, with equations solved and hypotheses turned into few bounds."""
    draft = _name_unknowns(Draft(goal))
    for _ in range(8):
        before = draft.goal
        draft = _project(_drop_redundant(_to_bounds(_unfold(_solve_equation(draft)))))
        if draft.goal == before:
            break
    return draft


def _without(draft: Draft, dropped: Iterable[Term]) -> Draft:
    gone = set(dropped)
    return draft.keep(h for h in draft.goal.hypotheses if h not in gone)


def _is_unknown(part: Term) -> bool:
    """Whether an opaque part is no function that calculus knows."""
    return part.is_number and not part.operator.real and part.op != "pow"


def _name_unknowns(draft: Draft) -> Draft:
    """Expectations, sums and values of unknown functions become variables."""
    parts = frozenset().union(*map(opaque_parts, (draft.goal.claim, *draft.goal.hypotheses)))
    if not any(part.is_formula or _is_unknown(part) for part in parts):
        return draft
    draft = draft.keep(h for h in draft.goal.hypotheses if not any(p.is_formula for p in opaque_parts(h)))
    while True:
        formulas = (draft.goal.claim, *draft.goal.hypotheses)
        unknown = [p for f in formulas for p in opaque_parts(f) if _is_unknown(p)]
        if not unknown:
            return draft
        term = max(unknown, key=lambda part: part.order)
        name = fresh(term.name if term.op == "call" else "m" if term.op in MOMENTS else "s", *formulas)
        draft = draft.have(all_of(f for f in basic_facts(term) if f.op in ("le", "ge") and f.args[0] is term))
        draft = _without(draft.then("let", name, term).then("rewrite", term, name), [eq(name, name)])


def _solve_equation(draft: Draft) -> Draft:
    """Eliminate one variable that the hypotheses determine."""
    hypotheses = draft.goal.hypotheses
    for x, value, by in _determined(hypotheses):
        with suppress(Stuck):
            draft = draft.then("rewrite", x, value, by=by)
            equations = [h for h in draft.goal.hypotheses if h.op == "eq"]
            ring = algebra(tuple(h for h in draft.goal.hypotheses if h not in equations))
            return _without(draft, (h for h in equations if ring.equal(*h.args)))
    return draft


def squares(formula: Term) -> list[tuple[Term, Term]]:
    """The variable s and the term t, if the formula is s^2 = t."""
    sides = (formula.args, formula.args[::-1]) if formula.op == "eq" else ()
    return [(s, t) for square, t in sides for s in square.free if square in (s**2, s * s) and s not in t.free]


def _by_root(s: Term, square: Term, goal: Goal) -> Proof:
    about = (h for h in goal.hypotheses if s in h.free)
    return (
        Draft(goal).have(s >= 0, quick).keep([*about, s >= 0]).then("fact", "square_root", (s, square)).by()
    )


def _determined(hypotheses: tuple[Term, ...]) -> Iterable[tuple[Term, Term, Tactic]]:
    equations = [h for h in hypotheses if h.op == "eq"]
    for a, b in (sides for h in equations for sides in (h.args, h.args[::-1])):
        if a.op in ("var", "rvar") and a not in b.free:
            yield a, b, quick
    for x in variables(*hypotheses):
        ends = [bound for bound in bounds(hypotheses, x) if not bound.strict]
        for low in (bound.value for bound in ends if bound.side < 0):
            if any(bound.side > 0 and algebra(()).equal(bound.value, low) for bound in ends):
                yield x, low, quick
    for s, square in (pair for equation in equations for pair in squares(equation)):
        yield s, sqrt(square), partial(_by_root, s, square)
    for equation in equations:
        ring = algebra(tuple(h for h in hypotheses if h is not equation))
        solutions = [(x, r) for x in variables(equation) for r in roots(ring, gap(equation)[1], x)]
        for x, root in sorted(solutions, key=lambda pair: (pair[1].size, pair[0].order))[:4]:
            yield x, root, with_order_facts


def _unfolded(formula: Term) -> Term | None:
    """|u| <= t as two inequalities, and the like for min and max."""
    if formula.op not in ORDERINGS:
        return None
    for k, side in enumerate(formula.args):
        if side.op in ("abs", "min", "max"):
            parts = (side.args[0], -side.args[0]) if side.op == "abs" else side.args
            below = (formula.op in ("lt", "le")) == (k == 0)
            each = (formula.rebuild(*formula.args[:k], part, *formula.args[k + 1 :]) for part in parts)
            return (all_of if below == (side.op != "min") else any_of)(each)
    return None


def _unfold(draft: Draft) -> Draft:
    for hypothesis in draft.goal.hypotheses:
        if (unfolded := _unfolded(hypothesis)) is not None:
            with suppress(Stuck):
                draft = _without(draft.have(unfolded, quick), [hypothesis])
    return draft


def is_bound(formula: Term) -> bool:
    return any(bounds([formula], x) for x in formula.free)


def _by_line(hypothesis: Term, slope: Term, goal: Goal) -> Proof:
    """A bound that is a hypothesis, divided by its slope in the variable."""
    size = -slope if follows(goal.hypotheses, slope < 0) else slope
    return Draft(goal).then("factor", hypothesis, 1 / size).by()


def isolate(draft: Draft, hypothesis: Term, x: Term) -> Draft:
    """Add the bounds on x that a hypothesis gives, and drop it if they say as much."""
    if hypothesis.op not in ORDERINGS or bounds([hypothesis], x) or hypothesis.size > 60:
        return draft
    others = tuple(h for h in draft.goal.hypotheses if h is not hypothesis)
    ring, (relation, f) = algebra(others), gap(hypothesis)
    if (line := linear(ring, f, x)) is not None:
        side = 1 if ring.holds(line[0] < 0) else -1 if ring.holds(line[0] > 0) else 0
        guesses = [Bound(ring.simplify(line[1]), side, relation == "lt")] if side else []
    else:
        solutions = [r for r in roots(ring, f, x) if not any(p.op in KINKS for p in r.walk())][:3]
        guesses = [Bound(r, side, relation == "lt") for r in solutions for side in (-1, 1)]
        points = samples_of(draft.goal)
        guesses = [guess for guess in guesses if points.defined(guess.value) and points.allows(guess.on(x))]
    found = []
    for guess in (bound.on(x) for bound in guesses):
        with suppress(Stuck):
            by = (
                with_order_facts
                if transcendental(f, x)
                else partial(_by_line, hypothesis, line[0])
                if line
                else quick
            )
            draft = draft.have(guess, by)
            found.append(guess)
    exact = found and (line is not None or transcendental(f, x) or follows((*others, *found), hypothesis))
    return _without(draft, [hypothesis]) if exact else draft


def _to_bounds(draft: Draft) -> Draft:
    for hypothesis in draft.goal.hypotheses:
        if hypothesis.op in ORDERINGS and not is_bound(hypothesis) and not _redundant(draft, hypothesis):
            easy = [x for x in variables(hypothesis) if not transcendental(hypothesis, x)]
            for x in reversed(easy) if len(hypothesis.free) > 1 else variables(hypothesis):
                draft = isolate(draft, hypothesis, x)
                if hypothesis not in draft.goal.hypotheses:
                    break
    for x in variables(*draft.goal.hypotheses):
        if apply("integer", x) in draft.goal.hypotheses:
            draft = _round_bounds(draft, x)
    return draft


def _round_bounds(draft: Draft, n: Term) -> Draft:
    """For an integer, n > 0 is n >= 1."""
    for bound in bounds(draft.goal.hypotheses, n):
        value = bound.value
        if value.op == "num" and value.value.denominator > 1:
            value = lift(value.value // 1 + (bound.side < 0))
        elif bound.strict and follows(draft.goal.hypotheses, apply("integer", value)):
            value = algebra(()).simplify(value - bound.side)
        else:
            continue
        outside = algebra(()).simplify(value + bound.side)
        sides = (n, outside) if bound.side < 0 else (outside, n)

        def by_gap(goal: Goal, sides: tuple[Term, Term] = sides) -> Proof:
            return Draft(goal).then("fact", "integer_gap", sides).by(quick)

        with suppress(Stuck):
            draft = draft.have(Bound(value, bound.side, False).on(n), by_gap)
    return draft


def _redundant(draft: Draft, hypothesis: Term) -> bool:
    if hypothesis.op == "integer":
        return not hypothesis.free and follows((), hypothesis)
    others = tuple(h for h in draft.goal.hypotheses if h is not hypothesis)
    if is_bound(hypothesis) and hypothesis.size == 3:
        # A numeric bound stays, unless a tighter one in the same variables makes it useless.
        others = tuple(h for h in others if h.free == hypothesis.free and is_bound(h))
        if not any(_same_side(h, hypothesis) for h in others):
            return False
    return follows(others, hypothesis)


def _same_side(a: Term, b: Term) -> bool:
    return any(p.side == q.side for x in a.free for p in bounds([a], x) for q in bounds([b], x))


def _drop_redundant(draft: Draft) -> Draft:
    slim = draft
    for hypothesis in sorted(draft.goal.hypotheses, key=lambda h: (is_bound(h), -h.size)):
        if _redundant(slim, hypothesis):
            slim = _without(slim, [hypothesis])
    return draft.keep(slim.goal.hypotheses)


def _project(draft: Draft) -> Draft:
    """Eliminate a variable that the claim does not mention, if the hypotheses only bound it."""
    for x in variables(*draft.goal.hypotheses):
        if x in draft.goal.claim.free or any(transcendental(h, x) for h in draft.goal.hypotheses):
            continue
        solved = draft
        for hypothesis in draft.goal.hypotheses:
            solved = isolate(solved, hypothesis, x) if x in hypothesis.free else solved
        about = [h for h in solved.goal.hypotheses if x in h.free]
        if all(bounds([h], x) or h.op == "integer" for h in about):
            with suppress(Stuck):
                return _without(meet_bounds(solved, x), about)
    return draft


def meet_bounds(draft: Draft, x: Term) -> Draft:
    """Add that each lower bound on x is below each upper bound."""
    ends = bounds(draft.goal.hypotheses, x)
    for low, high in ((a, b) for a in ends for b in ends if a.side < b.side):
        apart = apply("lt" if low.strict or high.strict else "le", low.value, high.value)
        if apart.free or not follows((), apart):
            draft = draft.have(apart, quick)
    return draft
