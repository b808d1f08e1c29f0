"""Squaring norms and parting moduli, so that a claim and its hypotheses are linear in inner products."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel.bounds import ORDERINGS
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.linear.combining import generally
from derivations.search.linear.gram import by_multipliers
from derivations.search.linear.parameters import leaves
from derivations.search.linear.relations import gram_atoms, relations_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, exposed, ground, ring_of
from derivations.terms import COMPARISONS, ONE, Term, apply, lift, var


def roots(term: Term) -> list[Term]:
    """The norms and roots that are not squared."""
    if term.op == "pow" and term.args[0].op == "norm" and term.args[1] is lift(2):
        return []
    if term.op == "norm" or (term.op == "sqrt" and (gram_atoms(term) or atoms(["norm"], term))):
        return [term]
    looked_into = term.is_formula or len(leaves(term) - {term}) > 0
    return [root for arg in term.args if looked_into and not arg.is_array for root in roots(arg)]


def _squared(goal: Goal, formula: Term) -> Term | None:
    """The comparison of the sides' squares, if that has no roots in it."""
    if formula.op not in (*ORDERINGS, "eq"):
        return None
    squares = formula.rebuild(*(ring_of(goal).simplify(side**2) for side in formula.args))
    return None if roots(squares) else squares


def _between(draft: Draft, plain: Term, squares: Term, *, upwards: bool, by: Tactic) -> Draft:
    """From a comparison to that of the squares, or back. `by` proves the one that is given."""
    a, b, p, q = map(var, "abpq")
    low, high = (b, a) if plain.op in ("ge", "gt") else (a, b)
    signs = [low >= 0] if upwards else [high >= 0, *([low >= 0] if plain.op == "eq" else [])]
    given, claim = (plain.rebuild(a, b), plain.rebuild(p, q))[:: 1 if upwards else -1]
    values = dict(zip((a, b, p, q), (*plain.args, *squares.args), strict=True))
    ring: Tactic = partial(arith, effort=1, modes=(True,))
    stated = [*signs, apply("eq", a**2, p), apply("eq", b**2, q), given]
    return generally(draft, stated, claim, values, [*(_by_sign for _ in signs), ring, ring, by])


def _by_sign(goal: Goal) -> Proof:
    with suppress(Stuck):
        return step(goal, "factor", goal.claim.rebuild(ONE, lift(0)), goal.claim.args[0], by=evident)
    return evident(goal)


def _sides(formula: Term) -> list[Term]:
    """A bound on a modulus or a maximum, as bounds on its parts."""
    if formula.op in ORDERINGS:
        low, high = formula.args if formula.op in ("le", "lt") else formula.args[::-1]
        relation = "le" if formula.op in ("le", "ge") else "lt"
        if low.op in ("abs", "max") and (gram_atoms(low) or atoms(["norm"], low)):
            return [
                apply(relation, part, high)
                for part in (low.args if low.op == "max" else (*low.args, -low.args[0]))
            ]
    return [apply(op, *formula.args) for op in ("le", "ge")] if formula.op == "eq" else []


def by_squares(search: Search, goal: Goal) -> Proof:
    """By multipliers, once the norms have been squared."""
    return with_squares(Draft(goal)).by(partial(_squaring_claim, search))


def with_squares(draft: Draft) -> Draft:
    """Add the hypotheses' squares where they have roots, and the parts of their bounds on moduli."""
    goal = draft.goal
    for h in goal.hypotheses:
        with suppress(Stuck):
            if h.op in COMPARISONS and roots(h) and (squares := _squared(goal, h)) is not None:
                draft = _between(draft, h, squares, upwards=True, by=evident)
            elif h.op != "eq":
                for part in _sides(h):
                    draft = draft.have(part, evident)
    return draft


def _squaring_claim(search: Search, goal: Goal) -> Proof:
    again = partial(_squaring_claim, search)
    if roots(goal.claim):
        if (squares := _squared(goal, goal.claim)) is not None:
            with suppress(Stuck):
                return _between(Draft(goal), goal.claim, squares, upwards=False, by=again).by(evident)
        if not any(root in exposed(h) for root in roots(goal.claim) for h in ground(goal)):
            raise Stuck(goal)
    if goal.claim.op == "eq":
        with suppress(Stuck):
            return relations_of(goal).identity(goal)
    if parts := _sides(goal.claim):
        draft = Draft(goal)
        for part in parts:
            draft = draft.have(part, again)
        return draft.keep(parts).by(arith)
    return by_multipliers(search, goal)
