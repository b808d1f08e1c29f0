"""The parts of a goal that arithmetic cannot look into, and the smallest steps about them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.algebra import Algebra, algebra
from derivations.search.drafts import Draft, Stuck, arith, step
from derivations.terms import BINDERS, COMPARISONS, MOMENTS, ONE, RANDOM_BINDERS, ZERO, Term, fresh, total
from derivations.terms.binders import is_indexed
from derivations.terms.binding import alike

QUANTIFIERS = ("forall", "exists")
EXTREMA = ("sup", "inf")
#: The binders that are linear in their body, and rise with it.
LINEAR = ("sum", "Esign")
_CLOSED = (*BINDERS, *RANDOM_BINDERS)


@lru_cache(maxsize=20_000)
def exposed(term: Term) -> tuple[Term, ...]:
    """The subterms that are under no binder, parents first."""
    inner = () if term.op in _CLOSED else (part for arg in term.args for part in exposed(arg))
    return tuple(dict.fromkeys((term, *inner)))


@lru_cache(maxsize=20_000)
def operators(term: Term) -> frozenset[str]:
    """The operators that occur in a term, under binders too."""
    return frozenset((term.op,)).union(*map(operators, term.args))


def atoms(ops: Iterable[str], *terms: Term) -> list[Term]:
    wanted = set(ops)
    return list(dict.fromkeys(part for term in terms for part in exposed(term) if part.op in wanted))


def indexed(ops: Iterable[str], *terms: Term) -> list[Term]:
    """The `atoms` that run over the integers between two limits."""
    return list(filter(is_indexed, atoms(ops, *terms)))


def indices(*terms: Term) -> list[Term]:
    """The numbers at which the terms take a sequence or a vector."""
    places = (
        part.args[1 : 2 + (part.args[2] is not ONE)] if part.op == "at" else part.args
        for part in atoms(("call", "entry", "at"), *terms)
    )
    return list(dict.fromkeys(arg for args in places for arg in args if arg.is_number))


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with these subterms replaced, but not under binders."""
    if term in values or term.op in _CLOSED:
        return values.get(term, term)
    return term.rebuild(*(replaced(arg, values) for arg in term.args))


def ground(goal: Goal) -> tuple[Term, ...]:
    """The hypotheses that are not quantified."""
    return tuple(h for h in goal.hypotheses if h.op not in (*QUANTIFIERS, *RANDOM_BINDERS))


def ring_of(goal: Goal) -> Algebra:
    return algebra(ground(goal))


def new(stem: str, goal: Goal, *others: Term) -> Term:
    """A variable that is neither free nor bound anywhere in sight, so that nothing has to be renamed."""
    return fresh(stem.rstrip("0123456789") or "v", goal.claim, *goal.hypotheses, *others)


def evident(goal: Goal) -> Proof:
    """A hypothesis, perhaps with other names for its bound variables, or a little arithmetic."""
    if goal.claim.op == "and" and goal.claim not in goal.hypotheses:
        return step(goal, "split", by=evident)
    if goal.claim not in goal.hypotheses and any(alike(goal.claim, h) for h in goal.hypotheses):
        return step(goal, "rename", goal.claim)
    return arith(goal, 1, (False,))


def is_evident(goal: Goal, formula: Term) -> bool:
    with suppress(Stuck):
        return bool(evident(goal.showing(formula)))
    return False


def by_algebra(goal: Goal) -> Proof:
    """Arithmetic, with the order of its two modes that suits the claim."""
    return arith(goal, 3, (True, False) if goal.claim.op == "eq" else (False, True))


def put(draft: Draft, old: Term, value: Term) -> Draft:
    """Write a value for a term throughout, their equation being a hypothesis."""
    if old is value:
        return draft
    return without_identities(draft.then("rewrite", old, value, by=evident))


def without_identities(draft: Draft) -> Draft:
    return draft.keep(
        h for h in draft.goal.hypotheses if h.op not in ("eq", "equal") or h.args[0] is not h.args[1]
    )


def namesakes(*terms: Term) -> dict[Term, Term]:
    """New spellings for numbers and arrays, in which binders that differ only in names are one term."""
    found = atoms((*BINDERS, *MOMENTS), *terms)
    firsts = {term: next(first for first in found if alike(first, term)) for term in found}
    moved = {term: first for term, first in firsts.items() if term is not first}
    parts = (part for term in terms for part in exposed(term) if part.is_object) if moved else ()
    return {
        part: replaced(part, moved)
        for part in parts
        if part in moved or any(arg in moved and not (arg.is_object or arg.is_formula) for arg in part.args)
    }


def one_name_each(draft: Draft) -> Draft:
    """Write the terms that differ only in the names of bound variables in one way."""
    for other, kept in namesakes(draft.goal.claim, *ground(draft.goal)).items():
        draft = draft.then("rewrite", other, kept, by=lambda goal: step(goal, "rename", goal.claim))
        draft = without_identities(draft)
    return draft


def linear_in(goal: Goal, term: Term, parts: list[Term]) -> tuple[Term, list[Term]] | None:
    """The term as a constant plus a multiple of each part, if it is one."""
    ring, slots = ring_of(goal), dict[Term, Term]()
    for part in parts:
        slots[part] = new("slot", goal, term, *slots.values())
    zero = dict.fromkeys(parts, ZERO)
    constant = ring.simplify(replaced(term, zero))
    weights = [ring.simplify(replaced(term, zero | {part: ONE}) - constant) for part in parts]
    rebuilt = total((constant, *(weight * slots[part] for weight, part in zip(weights, parts, strict=True))))
    return (constant, weights) if ring.equal(replaced(term, slots), rebuilt) else None


def weak_gap(goal: Goal) -> tuple[str, Term]:
    """The claim as `0 <= f` or `0 = f`."""
    if goal.claim.op not in COMPARISONS or goal.claim.op in ("lt", "gt", "ne"):
        raise Stuck(goal)
    return gap(goal.claim)
