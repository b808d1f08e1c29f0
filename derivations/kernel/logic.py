"""The rules of logic, of quantifiers, and of suprema and infima."""

from derivations.kernel.goals import Goal, goal_of, require
from derivations.kernel.intervals import SIGNS
from derivations.terms import FALSE, Term, apply, eq, negate, substitute


def have(goal: Goal, formula: Term) -> list[Goal]:
    """Prove a formula, then use it."""
    return [goal.showing(formula), goal.assuming(formula)]


def cases(goal: Goal, formula: Term) -> list[Goal]:
    """Prove the claim where a formula holds, and where it does not."""
    return [goal.assuming(formula), goal.assuming(negate(formula))]


def split(goal: Goal) -> list[Goal]:
    """Prove each part of an `and`."""
    require(goal.claim.op == "and", "the claim is not an `and`")
    return [goal.showing(part) for part in goal.claim.args]


def chain(goal: Goal, middle: Term, first: str, second: str) -> list[Goal]:
    """Prove a comparison of a with b from one of a with a middle term, and one of that with b."""
    require({goal.claim.op, first, second} <= SIGNS.keys(), "a chain is made of comparisons")
    left, right = SIGNS[first], SIGNS[second]
    possible = {s for a in left for b in right for s in ((-1, 0, 1) if a * b < 0 else (a or b,))}
    require(possible <= SIGNS[goal.claim.op], f"{first} and {second} do not give {goal.claim.op}")
    a, b = goal.claim.args
    return [goal.showing(apply(first, a, middle)), goal.showing(apply(second, middle, b))]


def contradiction(goal: Goal) -> list[Goal]:
    """Suppose that the claim fails, and prove `false`."""
    return [goal.assuming(negate(goal.claim)).showing(FALSE)]


def keep(goal: Goal, kept: tuple[Term, ...]) -> list[Goal]:
    """Forget the other hypotheses."""
    require(all(formula in goal.hypotheses for formula in kept), "only hypotheses can be kept")
    return [Goal(kept, goal.claim)]


def let(goal: Goal, variable: Term, value: Term) -> list[Goal]:
    """Give a term a fresh name."""
    goal.require_fresh(variable, value)
    return [goal.assuming(eq(variable, value))]


def rewrite(goal: Goal, old: Term, new: Term) -> list[Goal]:
    """Prove old = new, then put new for old throughout the goal."""
    *hypotheses, claim = (substitute(formula, {old: new}) for formula in (*goal.hypotheses, goal.claim))
    return [goal.showing(eq(old, new)), goal_of(hypotheses, claim)]


def _at(binder: Term, op: str, value: Term) -> tuple[Term, Term]:
    """The range and the body of a binder, at one value of its variable."""
    require(binder.op == op, f"{{}} is not a `{op}`", binder)
    bound, where, body = binder.args
    return substitute(where, {bound: value}), substitute(body, {bound: value})


def fix(goal: Goal, variable: Term) -> list[Goal]:
    """Prove a `forall` for an arbitrary member of its range."""
    goal.require_fresh(variable)
    where, body = _at(goal.claim, "forall", variable)
    return [goal.assuming(where).showing(body)]


def instance(goal: Goal, hypothesis: Term, value: Term) -> list[Goal]:
    """Prove that a value is in the range of a `forall` hypothesis, then use the hypothesis there."""
    require(hypothesis in goal.hypotheses, "{} is not a hypothesis", hypothesis)
    where, body = _at(hypothesis, "forall", value)
    return [goal.showing(where), goal.assuming(body)]


def witness(goal: Goal, value: Term) -> list[Goal]:
    """Prove an `exists` by a value: that it is in the range, and that the body holds there."""
    return [goal.showing(part) for part in _at(goal.claim, "exists", value)]


def obtain(goal: Goal, hypothesis: Term, variable: Term) -> list[Goal]:
    """Name a value that an `exists` hypothesis provides."""
    require(hypothesis in goal.hypotheses, "{} is not a hypothesis", hypothesis)
    goal.require_fresh(variable)
    return [goal.assuming(*_at(hypothesis, "exists", variable))]


def extremum(goal: Goal, term: Term, bound: Term, member: Term) -> list[Goal]:
    """A non-empty family with a lower bound has a greatest one, its `inf`; likewise for `sup`.

    Prove that `member` is in the range and that `bound` bounds every value. Then the infimum is at least
    `bound`, and at most every value.
    """
    require(term.op in ("inf", "sup"), "{} is not an infimum or a supremum", term)
    index, where, body = term.args
    require(index not in bound.free, "the bound {} must not mention {}", bound, index)
    relation = "le" if term.op == "inf" else "ge"

    def bounds_all(value: Term) -> Term:
        return apply("forall", index, where, apply(relation, value, body))

    return [
        goal.showing(_at(term, term.op, member)[0]),
        goal.showing(bounds_all(bound)),
        goal.assuming(apply(relation, bound, term), bounds_all(term)),
    ]
