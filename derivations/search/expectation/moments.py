"""Finding the moments of a formula, and writing moments as a person would."""

from collections.abc import Iterable

from derivations.kernel import Goal, subgoals
from derivations.terms import BINDERS, MOMENTS, RANDOM_BINDERS, TRUE, Term, apply


def unique(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(terms))


def outer_moments(*terms: Term) -> list[Term]:
    """The E, P and Var that stand under no binder, from left to right."""
    found: list[Term] = []
    for term in terms:
        if term.op in MOMENTS:
            found.append(term)
        elif term.op not in BINDERS and term.op not in RANDOM_BINDERS:
            found += outer_moments(*term.args)
    return unique(found)


def all_moments(*terms: Term) -> list[Term]:
    """The moments with those nested in them, inner ones first. A variance has its mean nested in it."""
    found: list[Term] = []
    for moment in outer_moments(*terms):
        found += all_moments(apply("E", *moment.args) if moment.op == "Var" else moment.args[0])
        found.append(moment)
    return unique(found)


def mean(quantity: Term) -> Term:
    """The moment whose integrand is the quantity."""
    match quantity:
        case Term("ind", (event,)):
            return apply("P", event)
        case Term("pow", (body, Term("num") as n)) if n.value == 2 and body.op == "add":
            inner = body.args[0] if len(body.args) == 2 else Term("add", body.args[:-1])
            if body is inner - apply("E", inner):
                return apply("Var", inner)
    return apply("E", quantity)


def sources(*terms: Term) -> list[Term]:
    """The random variables, and the values of unknown functions at them, that the terms are made of."""
    found: list[Term] = []
    for term in terms:
        if term.is_random:
            found += [term] if term.op in ("rvar", "call") else sources(*term.args)
    return unique(found)


def at_outcome(goal: Goal) -> tuple[Term, ...]:
    """What the goal's hypotheses say about one outcome."""
    return tuple(h for h in subgoals(goal.showing(TRUE), "outcome")[0].hypotheses if h.op != "finite")
