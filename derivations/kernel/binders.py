"""The rules that hold for every binder, induction, and the use of a lemma."""

from derivations.kernel.goals import Goal, RuleError, goal_of, require
from derivations.terms import Term, all_of, apply, eq, substitute
from derivations.terms.binding import UNKNOWN, alike, instantiate
from derivations.terms.sequences import body_at, index_limits, range_at


def rename(goal: Goal, formula: Term) -> list[Goal]:
    """The names of bound variables do not matter.

    Use a formula that is a hypothesis but for such names, or an equation whose sides differ in them alone.
    """
    known = any(alike(formula, hypothesis) for hypothesis in goal.hypotheses)
    require(known or (formula.op == "eq" and alike(*formula.args)), "{} is not known by any name", formula)
    return [goal.assuming(formula)]


def congruence(goal: Goal, variable: Term) -> list[Goal]:
    """Two sums, products, extrema or means over signs are equal if their ranges and their bodies are.

    Each is determined by its range and by the values of its body there, even where it is undefined. The
    subgoals, at an arbitrary value: each range lies in the other; the bodies are equal in the range.
    """
    require(goal.claim.op == "eq", "the claim is not an equation")
    a, b = goal.claim.args
    require(
        a.op == b.op and a.op in ("sum", "prod", "sup", "inf", "Esign"), "the sides have no common binder"
    )
    goal.require_fresh(variable)
    first, second = range_at(a, variable), range_at(b, variable)
    return [
        goal.assuming(first).showing(second),
        goal.assuming(second).showing(first),
        goal.assuming(first).showing(eq(body_at(a, variable), body_at(b, variable))),
    ]


def induction(goal: Goal, variable: Term) -> list[Goal]:
    """Prove a `forall` over a range of integers: at the first, then at each from the one before.

    The subgoals: the first is an integer; the body there; the step to an arbitrary later value.
    """
    require(goal.claim.op == "forall", "the claim is not a `forall`")
    limits = index_limits(*goal.claim.args[:2])
    if limits is None:
        raise RuleError("the range is not the integers between two limits")
    goal.require_fresh(variable)
    first, last = limits
    later = (range_at(goal.claim, variable), first <= variable - 1, body_at(goal.claim, variable - 1))
    return [
        goal.showing(apply("integer", first)),
        goal.assuming(first <= last).showing(body_at(goal.claim, first)),
        goal.assuming(*later).showing(body_at(goal.claim, variable)),
    ]


def last_term(goal: Goal, term: Term) -> list[Goal]:
    """A sum or a product is its last term joined with the rest. Empty, it is 0 or 1."""
    require(term.op in ("sum", "prod"), "{} is not a sum or a product", term)
    index, first, last, body = term.args
    join, empty = ("add", 0) if term.op == "sum" else ("mul", 1)
    joined = apply(join, term.rebuild(index, first, last - 1, body), substitute(body, {index: last}))
    cases = (apply("or", last < first, eq(term, joined)), apply("or", first <= last, eq(term, empty)))
    return [goal.showing(all_of(apply("integer", limit) for limit in (first, last))), goal.assuming(*cases)]


def lemma(
    goal: Goal,
    hypotheses: tuple[Term, ...],
    claim: Term,
    unknowns: tuple[Term, ...],
    values: tuple[Term, ...],
) -> list[Goal]:
    """A valid goal stays valid when terms are put for its variables, unknown functions and unknown sets.

    Every term has a value everywhere, so the terms are among the cases that the lemma covers. The subgoals:
    the lemma, on its own; each of its hypotheses, with the values; the goal, given its claim with the values.
    """
    require(len(unknowns) == len(values), "each unknown needs one value")
    require(len({(u.op, u.data, len(u.args)) for u in unknowns}) == len(values), "an unknown has two values")
    for unknown, value in zip(unknowns, values, strict=True):
        plain = all(arg.op == "var" for arg in unknown.args) and len(set(unknown.args)) == len(unknown.args)
        require(unknown.op in ("var", *UNKNOWN) and plain, "{} is not an unknown", unknown)
        require(unknown.is_formula == value.is_formula, "{} cannot stand for {}", value, unknown)
    *needed, learnt = instantiate(
        Term("and", (*hypotheses, claim)), dict(zip(unknowns, values, strict=True))
    ).args
    return [goal_of(hypotheses, claim), *map(goal.showing, needed), goal.assuming(learnt)]
