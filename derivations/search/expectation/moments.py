"""Finding the moments of a formula, and writing moments as a person would."""

from collections.abc import Iterable
from typing import TypeVar

from derivations.kernel import Goal, subgoals
from derivations.terms import BINDERS, MOMENTS, RANDOM_BINDERS, TRUE, Term, apply

_Item = TypeVar("_Item")


def unique(items: Iterable[_Item]) -> list[_Item]:
    return list(dict.fromkeys(items))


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


def outside(term: Term, replacements: dict[Term, Term]) -> Term:
    """Replace subterms, but not under a moment or another binder."""
    if term in replacements or term.op in BINDERS or term.op in RANDOM_BINDERS:
        return replacements.get(term, term)
    return term.rebuild(*(outside(arg, replacements) for arg in term.args))


def random_parts(term: Term) -> list[Term]:
    """The random numbers among the term's subterms, the term first."""
    if not term.is_random:
        return []
    inner = [] if term.op == "call" else [part for arg in term.args for part in random_parts(arg)]
    return unique([term, *inner] if term.is_number else inner)
