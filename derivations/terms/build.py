"""Short names for building terms, and for taking formulas apart."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import count, pairwise

from derivations.terms.tree import COMPARISONS, Operand, Term, lift

ZERO, ONE = lift(0), lift(1)
PI, EULER = Term("pi"), Term("e")
TRUE, FALSE = Term("true"), Term("false")
#: The random variable of which families of random variables are functions.
OUTCOME = Term("rvar", (), "omega_")

_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}


def apply(op: str, *args: Operand) -> Term:
    return Term(op, tuple(map(lift, args)))


def var(name: str) -> Term:
    return Term("var", (), name)


def rvar(name: str) -> Term:
    """A random variable."""
    return Term("rvar", (), name)


def call(name: str, *args: Operand) -> Term:
    """An unknown function, applied."""
    return Term("call", tuple(map(lift, args)), name)


def holds(name: str, *args: Operand) -> Term:
    """An unknown predicate, applied."""
    return Term("holds", tuple(map(lift, args)), name)


def exp(x: Operand) -> Term:
    return apply("exp", x)


def log(x: Operand) -> Term:
    return apply("log", x)


def sqrt(x: Operand) -> Term:
    return apply("sqrt", x)


def eq(a: Operand, b: Operand) -> Term:
    """An equation between numbers; between arrays, which is `equal`; or between sets, which is `same_set`."""
    return apply("eq", a, b)


def ne(a: Operand, b: Operand) -> Term:
    return apply("ne", a, b)


def _join(op: str, empty: Term, parts: Iterable[Term]) -> Term:
    kept = tuple(part for part in parts if part is not empty)
    return empty if not kept else kept[0] if len(kept) == 1 else Term(op, kept)


def total(terms: Iterable[Term]) -> Term:
    return _join("add", ZERO, terms)


def product(factors: Iterable[Term]) -> Term:
    return _join("mul", ONE, factors)


def all_of(formulas: Iterable[Term]) -> Term:
    return _join("and", TRUE, formulas)


def any_of(formulas: Iterable[Term]) -> Term:
    return _join("or", FALSE, formulas)


@lru_cache(maxsize=20_000)
def negate(formula: Term) -> Term:
    """The opposite formula, with `not` pushed inside `and`, `or` and comparisons."""
    match formula:
        case Term("true" | "false"):
            return FALSE if formula is TRUE else TRUE
        case Term("not", (inner,)):
            return inner
        case Term("and" | "or" as op, parts):
            return Term("or" if op == "and" else "and", tuple(map(negate, parts)))
        case Term(op, sides) if op in COMPARISONS:
            return Term(_OPPOSITE[op], sides)
    return apply("not", formula)


def implies(premise: Term, conclusion: Term) -> Term:
    return any_of((negate(premise), conclusion))


def conjuncts(formula: Term) -> list[Term]:
    """The parts of nested `and`s."""
    if formula.op == "and":
        return [part for arg in formula.args for part in conjuncts(arg)]
    return [] if formula is TRUE else [formula]


def is_chain(formula: Term) -> bool:
    """Whether the formula is written `a < b <= c`: comparisons, each going on from the last."""
    return (
        formula.op == "and"
        and len(formula.args) > 1
        and all(part.op in COMPARISONS for part in formula.args)
        and all(left.args[1] is right.args[0] for left, right in pairwise(formula.args))
    )


def variables(*terms: Term) -> list[Term]:
    """The free variables, in a fixed order."""
    return sorted(frozenset().union(*(term.free for term in terms)), key=lambda term: term.order)


def fresh(stem: str, *terms: Term) -> Term:
    """A variable whose name occurs nowhere in the terms."""
    taken = {part.data for term in terms for part in term.walk()}
    names = (f"{stem}{number or ''}" for number in count())
    return var(next(name for name in names if name not in taken))


def surely(formula: Term) -> Term:
    """The formula as a hypothesis: one with a random variable in it holds almost surely."""
    return apply("surely", formula) if formula.is_random else formula


def integrand(moment: Term) -> Term:
    """The g for which an E, P or Var is E[g]."""
    match moment:
        case Term("E", (body,)):
            return body
        case Term("P", (event,)):
            return apply("ind", event)
        case Term("Var", (body,)):
            return (body - apply("E", body)) ** 2
    raise TypeError(f"{moment!r} is not an expectation")


def process(name: str, *index: Operand) -> Term:
    """A member of a family of random variables: an unknown function of its index and of the outcome."""
    return call(name, *index, OUTCOME)
