"""The rules that use what operators mean: their definitions, extensionality, and the chain rule."""

from derivations.kernel.goals import Goal, RuleError, goal_of, require
from derivations.terms import TRUE, NotDifferentiable, Term, all_of, apply, eq, fresh, implies, substitute
from derivations.terms.arrays import inner
from derivations.terms.binders import body_at, like_bound, range_at
from derivations.terms.binding import alike
from derivations.terms.calculus import differential
from derivations.terms.definitions import unfold
from derivations.terms.operators.analysis import slope
from derivations.terms.tree import letters


def rewritten(goal: Goal, meanings: dict[Term, Term]) -> list[Goal]:
    """The goal with formulas that are equivalent to the claim, or to hypotheses, which stay as well."""
    require(all(f is goal.claim or f in goal.hypotheses for f in meanings), "a formula is not in the goal")
    learnt = [meaning for formula, meaning in meanings.items() if formula in goal.hypotheses]
    return [goal_of((*goal.hypotheses, *learnt), meanings.get(goal.claim, goal.claim))]


def unfolded(goal: Goal, names: str, formulas: tuple[Term, ...]) -> list[Goal]:
    """Put definitions for the operators of these names, parted by blanks, in the claim or in hypotheses."""
    return rewritten(goal, {formula: unfold(formula, names.split()) for formula in formulas})


def extensionality(goal: Goal, a: Term, b: Term) -> list[Goal]:
    """An operator has one value on arguments that are the same.

    The subgoals: each pair of arguments that are not written alike is the same; the goal, given that a and
    b are. Numbers and arrays are the same if equal, formulas if equivalent, and sets if they have the same
    members. Under an expectation that must hold almost surely, and under a binder in its range.
    """
    require(a.op != "lambda" and a.op != "regression", "functions are compared only as arguments")
    return [*map(goal.showing, _same_arguments(a, b)), goal.assuming(_same(a, b))]


def _same(a: Term, b: Term, letter: str = "") -> Term:
    if a.is_formula:
        return all_of((implies(a, b), implies(b, a)))
    if a.op in ("lambda", "regression"):
        return all_of(_same_arguments(a, b))
    if a.is_object and b.is_object and letter != "s":
        return eq(a, b)
    return apply("same_set", a, b)


def _same_arguments(a: Term, b: Term) -> list[Term]:
    one = a.args and (a.op, a.data, len(a.args)) == (b.op, b.data, len(b.args))
    require(one, "{} and {} have different operators", a, b)
    a.rebuild(*b.args)  # it raises an error unless the operator means the same in both
    kinds = letters(a.operator, len(a.args))
    if a.operator.binds:
        x = fresh(a.args[0].name, a, b)
        where = TRUE if a.op == "lambda" else range_at(a, x)  # a function has values outside its range too
        parts = ((TRUE, range_at(a, x), range_at(b, x), "f"), (where, body_at(a, x), body_at(b, x), kinds[2]))
        return [apply("forall", x, on, _same(p, q, kind)) for on, p, q, kind in parts if not alike(p, q)]
    pairs = zip(a.args, b.args, kinds, strict=True)
    needed = [_same(p, q, kind) for p, q, kind in pairs if not alike(p, q)]
    return [apply("surely", formula) for formula in needed] if a.operator.averages else needed


def differentiate(goal: Goal, function: Term, point: Term, step: Term) -> list[Goal]:
    """The chain rule: a function is differentiable at a point, with a derivative along a step.

    The subgoals: each condition of the chain rule at the point; the goal, given both facts.
    """
    is_differentiable, along = (
        apply("differentiable_at", function, point),
        inner(slope(function, point), step),
    )
    x = like_bound(function, "x", point, step)
    try:
        value, conditions = differential(body_at(function, x), x, step)
    except NotDifferentiable as error:
        raise RuleError(str(error)) from None
    value, *conditions = (substitute(term, {x: point}) for term in (value, *conditions))
    return [*map(goal.showing, conditions), goal.assuming(is_differentiable, eq(along, value))]
