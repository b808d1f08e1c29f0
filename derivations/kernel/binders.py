"""The rules that hold for every binder, induction, and the use of a lemma."""

from derivations.kernel.goals import Goal, goal_of, require
from derivations.terms import Term, all_of, apply, eq, over, substitute
from derivations.terms.binders import body_at, limits, range_at
from derivations.terms.binding import UNKNOWN, alike, instantiate, is_process, unknown_sets
from derivations.terms.build import OUTCOME
from derivations.terms.sorts import SET
from derivations.terms.tree import letters


def rename(goal: Goal, formula: Term) -> list[Goal]:
    """The names of bound variables do not matter.

    Use a formula that is a hypothesis but for such names, or an equation whose sides differ in them alone.
    """
    known = any(alike(formula, hypothesis) for hypothesis in goal.hypotheses)
    require(
        known or (formula.op in ("eq", "equal") and alike(*formula.args)),
        "{} is not known by any name",
        formula,
    )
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
    first, last = limits(goal.claim)
    goal.require_fresh(variable)
    later = (range_at(goal.claim, variable), first <= variable - 1, body_at(goal.claim, variable - 1))
    return [
        goal.showing(apply("integer", first)),
        goal.assuming(first <= last).showing(body_at(goal.claim, first)),
        goal.assuming(*later).showing(body_at(goal.claim, variable)),
    ]


def last_term(goal: Goal, term: Term) -> list[Goal]:
    """A sum or a product is its last term joined with the rest. Empty, it is 0 or 1."""
    require(term.op in ("sum", "prod"), "{} is not a sum or a product", term)
    (index, _, body), (first, last) = term.args, limits(term)
    join, empty = ("add", 0) if term.op == "sum" else ("mul", 1)
    joined = apply(join, over(term.op, index, first, last - 1, body), substitute(body, {index: last}))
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

    Every term has a value everywhere, so the terms are among the cases that the lemma covers; and random
    terms have a joint distribution, which it covers too. The subgoals: the lemma, on its own; each of its
    hypotheses, with the values; the goal, given its claim with the values.
    """
    require(len(unknowns) == len(values), "each unknown needs one value")
    require(len({(u.op, u.data, len(u.args)) for u in unknowns}) == len(values), "an unknown has two values")
    statement = Term("and", (*hypotheses, claim))
    for unknown, value in zip(unknowns, values, strict=True):
        parameters = unknown.args[:-1] if is_process(unknown) else unknown.args
        plain = all(arg.op == "var" for arg in parameters) and len(set(parameters)) == len(parameters)
        require(unknown.op in ("var", "rvar", *UNKNOWN) and plain, "{} is not an unknown", unknown)
        is_set = unknown.op == "var" and value.sort is SET
        fits = value.is_formula if unknown.is_formula else value.is_object or is_set
        require(fits, "{} cannot stand for {}", value, unknown)
    _require_free_sets(statement, unknowns, values)
    if any(map(is_process, unknowns)):
        _require_hidden_outcome(statement, unknowns)
    *needed, learnt = instantiate(statement, dict(zip(unknowns, values, strict=True))).args
    return [goal_of(hypotheses, claim), *map(goal.showing, needed), goal.assuming(learnt)]


def _require_free_sets(statement: Term, unknowns: tuple[Term, ...], values: tuple[Term, ...]) -> None:
    """Unknown sets can be given any members, provided that nothing else in the statement notices."""
    uses, redefined = unknown_sets(statement), any(u.op == "member" for u in unknowns)
    require(not redefined or all(op == "member" for op, _ in uses), "more than `member` speaks of its sets")
    built = {unknown for unknown, value in zip(unknowns, values, strict=True) if value.sort is SET}
    if built:
        bound = {part.args[0] for part in statement.walk() if part.operator.binds}
        named = all(arg.op == "var" and arg not in bound for _, arg in uses)
        require(named and not redefined, "a set can be put only where every unknown set is a free variable")
        for part in statement.walk():  # no number need stand for a set that is built, such as Russell's
            for letter, arg in zip(letters(part.operator, len(part.args)), part.args, strict=True):
                require(letter == "s" or arg not in built, "{} must occur only as a set", arg)


def _require_hidden_outcome(statement: Term, unknowns: tuple[Term, ...]) -> None:
    """The outcome can stand for all the random variables at once, if only families of them see it."""
    parts = list(statement.walk())
    families = {(part.data, len(part.args)) for part in (*parts, *unknowns) if is_process(part)}
    for part in parts:
        require(OUTCOME not in (part.args[:-1] if is_process(part) else part.args), "the outcome is in view")
        is_family = part.op == "call" and (part.data, len(part.args)) in families
        require(is_process(part) or not is_family, "{} is not taken at the outcome", part)
    require(OUTCOME not in unknowns, "the outcome is in view")
