"""The steps that leave nothing to choose: they take any goal to inequalities between smooth terms.

Each returns a plan if it applies, else None.
"""

from contextlib import suppress
from fractions import Fraction
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import algebra, branches
from derivations.kernel.bounds import ORDERINGS
from derivations.kernel.context import opaque_parts
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.scalar.forms import KINKS, factored, present, transcendental
from derivations.search.scalar.preparation import is_bound, squares
from derivations.search.scalar.task import Plan, Task, by_cases, plausible
from derivations.terms import Term, all_of, any_of, apply, conjuncts, eq, negate


def _through(goal: Goal, formula: Term) -> Plan:
    """Prove a formula from which the claim plainly follows."""
    return lambda tactic: Draft(goal).have(formula, tactic).keep([*conjuncts(formula)]).by(arith)


def _knowing(goal: Goal, formula: Term, tactic: Tactic) -> Proof:
    return Draft(goal).have(formula, tactic).by(tactic)


def alternatives(task: Task) -> Plan | None:
    """Cases for a hypothesis that is an `or`, that removes a point, signs a product, or has two roots."""
    for h in task.goal.hypotheses:
        if h.op == "ne" and not transcendental(h):
            return _either(task.goal, h, h.args[0] < h.args[1], h.args[0] > h.args[1])
        if h.op == "or" and all(part.op != "integer" for part in h.walk()):
            return _either(task.goal, h, h.args[0], any_of(h.args[1:]))
        if h.op in ORDERINGS and not is_bound(h) and not transcendental(h):
            ring = algebra(tuple(other for other in task.goal.hypotheses if other is not h))
            factors = [f for f, e in ring.factors(ring.normal(gap(h)[1]))[1].items() if e % 2 == 1]
            loose = [f for f in factors if not (ring.weak_sign(f) and ring.nonzero(f))]
            if len(loose) > 1 and transcendental(task.goal.claim):
                return by_cases(task.goal, eq(loose[0], 0) if ring.weak_sign(loose[0]) else loose[0] > 0)
        for s, _ in squares(h):
            if not task.ring.weak_sign(s):
                return by_cases(task.goal, s >= 0)
    return None


def _either(goal: Goal, hypothesis: Term, first: Term, second: Term) -> Plan:
    def plan(tactic: Tactic) -> Proof:
        def case(formula: Term) -> Tactic:
            def prove(goal: Goal) -> Proof:
                draft = Draft(goal).have(formula)
                dropped = (
                    {hypothesis} if formula is first else {hypothesis, negate(first)} - {*conjuncts(second)}
                )
                return draft.keep(h for h in draft.goal.hypotheses if h not in dropped).by(tactic)

            return prove

        return step(goal, "cases", first, by=[case(first), case(second)])

    return plan


def connectives(task: Task) -> Plan | None:
    """An `or`, a `not` or a `!=` in the claim."""
    goal, claim = task.goal, task.goal.claim
    match claim:
        case Term("not", (inner,)) if negate(inner) is not claim:
            return _through(goal, negate(inner))
        case Term("or", parts):
            for part in parts:
                if task.samples.allows(part) and True in task.samples.truth(part):
                    return _through(goal, part)
            first, *rest = sorted(parts, key=lambda part: (transcendental(part), part.size))
            others = any_of(rest)
            return lambda tactic: step(
                goal, "cases", first, by=[arith, lambda g: _through(g, others)(tactic)]
            )
        case Term("ne", (a, b)) if side := task.samples.sign(a - b):
            return _through(goal, a > b if side > 0 else a < b)
    return None


def extremes(task: Task) -> Plan | None:
    """A side that is a `min` or a `max`. Cases would put exp and log into the hypotheses; this does not."""
    goal, claim = task.goal, task.goal.claim
    if claim.op not in ORDERINGS:
        return None
    sides = [
        (k, side) for k, side in enumerate(claim.args) if side.op in ("min", "max") and transcendental(side)
    ]
    # Where each argument must meet the claim nothing is lost, so that side goes first.
    for needs_all in (True, False):
        for k, side in sides:
            if needs_all == ((side.op == "max") == (k == (claim.op in ("gt", "ge")))):
                parts = [claim.rebuild(*claim.args[:k], arg, *claim.args[k + 1 :]) for arg in side.args]
                if needs_all:
                    return _through(goal, all_of(parts))
                for part in filter(task.samples.allows, parts):
                    return partial(_first_of, _through(goal, part), kinks(task))
    return None


def _first_of(plan: Plan, fallback: Plan | None, tactic: Tactic) -> Proof:
    try:
        return plan(tactic)
    except Stuck:
        if fallback is None:
            raise
    return fallback(tactic)


def kinks(task: Task) -> Plan | None:
    """Cases for the innermost abs, sign, min, max, indicator or piecewise."""
    goal = task.goal
    if goal.claim.op == "false":
        return None
    found = [part for part in goal.claim.walk() if part.op in KINKS]
    if not found:
        return None
    kink = min(found, key=lambda part: (any(p.op in KINKS for p in _tested(part)), part.order))
    options = branches(kink)
    for test, value in options:
        if task.ring.holds(test):
            return partial(_rewritten, Draft(goal), kink, test, value)
    for test, value in options:
        if task.samples.size and task.samples.allows(test) and transcendental(test):
            return partial(_settle, goal, kink, test, value)
    open_tests = (part for test, _ in options for part in _comparisons(test))
    first = next((t for t in open_tests if not task.ring.holds(t) and not task.ring.holds(negate(t))), None)
    return None if first is None else by_cases(goal, first)


def _tested(kink: Term) -> list[Term]:
    return [part for test, _ in branches(kink) for part in test.walk()]


def _settle(goal: Goal, kink: Term, test: Term, value: Term, tactic: Tactic) -> Proof:
    """Sampling saw one branch only: prove that, or else take both cases."""
    try:
        draft = Draft(goal).have(test, tactic)
    except Stuck:
        return (
            step(goal, "cases", test, by=tactic) if test.op != "and" else by_cases(goal, test.args[0])(tactic)
        )
    return _rewritten(draft, kink, test, value, tactic)


def _rewritten(draft: Draft, kink: Term, test: Term, value: Term, tactic: Tactic) -> Proof:
    """Put in the branch's value. A test with exp or log is then forgotten, unless it is needed."""
    draft = draft.then("rewrite", kink, value)
    atoms = opaque_parts(test)
    slim = draft.goal.keeping(lambda h: not (transcendental(h) and opaque_parts(h) == atoms))
    if slim != draft.goal and plausible(slim):
        with suppress(Stuck):
            return draft.keep(slim.hypotheses).by(tactic)
    return draft.by(tactic)


def _comparisons(formula: Term) -> list[Term]:
    if formula.op in ("and", "or", "not"):
        return [found for part in formula.args for found in _comparisons(part)]
    return [formula]


def singularities(task: Task) -> Plan | None:
    """Establish the signs that the normal form needs, or split off the points where a base is 0."""
    if task.goal.claim.op not in ("lt", "le", "gt", "ge", "eq", "ne"):
        return None
    ring, goal = task.ring, task.goal
    for part in sorted(ring.simplify(task.f).walk(), key=lambda part: part.order):
        match part:
            case Term("log" | "log2", (u,)) | Term("pow", (u, _)) if _is_general(part):
                needed = u > 0
            case Term("sqrt", (u,)) | Term("pow", (u, _)) if part.op == "sqrt" or part.args[1].value % 1:
                needed = u >= 0
            case Term("div", (_, u)) if _is_atom(task, 1 / u):
                needed = u < 0 if task.samples.sign(u) < 0 else u > 0
            case _:
                continue
        factors = ring.factors(ring.normal(u))[1]
        for factor, e in factors.items():
            if part.op == "log" and e % 2 and len(factors) > 1 and task.samples.varies(factor):
                return by_cases(goal, factor > 0)
        if ring.is_positive(u, strict=needed.op != "ge") or needed in goal.hypotheses:
            continue
        vanishing = [f for f, e in factors.items() if e > 0 and ring.weak_sign(f) and not ring.nonzero(f)]
        if needed.op != "ge" and vanishing and not transcendental(vanishing[0]):
            return by_cases(goal, eq(vanishing[0], 0))
        if task.samples.allows(needed):
            return partial(_knowing, goal, needed)
        if u.free and not task.ring.holds(negate(needed)):
            return by_cases(goal, needed)
    return None


def _is_general(term: Term) -> bool:
    return term.op != "pow" or term.args[1].op != "num"


def _is_atom(task: Task, term: Term) -> bool:
    return poly.atoms(task.ring.normal(term).top) == [term]


def equation(task: Task) -> Plan | None:
    """An equation that algebra does not give is two inequalities."""
    if task.goal.claim.op != "eq":
        return None
    a, b = task.goal.claim.args
    return _through(task.goal, all_of((a <= b, a >= b)))


def reduce(task: Task) -> Draft | Plan:
    """Divide out every factor of known sign. Where several are left, the plan finds the sign of one."""
    ring, goal = task.ring, task.goal
    c, factors = ring.factors(task.ratio)
    known, unknown = {}, {}
    for factor, e in factors.items():
        side = 1 if e.denominator > 1 or e % 2 == 0 else ring.weak_sign(factor)
        if side and (e < 0 or not task.strict or ring.nonzero(factor)):
            known[factor] = e
            c *= side
        else:
            unknown[factor] = e
    if len(unknown) > 1 or any(e != 1 for e in unknown.values()):
        factor = min(
            unknown, key=lambda f: (unknown[f] == 1 and len(unknown) == 1, transcendental(f), f.order)
        )
        side, strictly = task.samples.sign(factor), task.strict or unknown[factor] < 0
        signed = apply(("lt", "gt")[side > 0] if strictly else ("le", "ge")[side > 0], factor, 0)
        if side and signed not in goal.hypotheses and task.samples.allows(signed):
            return partial(_knowing, goal, signed)
        if not ring.weak_sign(factor):
            return by_cases(goal, factor >= 0)
        if not ring.nonzero(factor) and not ring.holds(eq(factor, 0)):
            return by_cases(goal, eq(factor, 0))
    side = 1 if c >= 0 else -1
    rest = present(ring, ring.assemble(Fraction(side if c else 0), unknown))
    multiplier = factored(ring, ring.factors(task.ratio)[0] * side or Fraction(1), known)
    with suppress(Stuck):
        if task.positive(rest) is not goal.claim:
            return Draft(goal).then("factor", task.positive(rest), multiplier)
    return Draft(goal)
