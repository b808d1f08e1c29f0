"""Comparisons of numbers that are made of inner products, traces and norms."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, product

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import branches
from derivations.kernel.bounds import ORDERINGS
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.linear.combining import generally
from derivations.search.linear.gram import by_multipliers
from derivations.search.linear.norms import (
    NORMS,
    by_arithmetic,
    with_gram_matrix,
    with_inequalities,
)
from derivations.search.linear.parameters import leaves
from derivations.search.linear.preparation import in_view, prepared, sizes
from derivations.search.linear.relations import gram_atoms, is_array_equation, relations_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, exposed, ground, put, ring_of
from derivations.terms import COMPARISONS, ONE, ZERO, Term, apply, lift, var
from derivations.terms.arrays import plus

KINKS = ("abs", "max", "min", "ind", "sign", "piecewise")
MAX_CASES = 3


def compare(search: Search, goal: Goal) -> Proof:
    """A comparison, by the hypotheses that are not quantified and by instances of those that are."""
    if goal.claim.op not in (*COMPARISONS, "false", "or"):
        raise Stuck(goal)
    search.spend(goal, 1)
    return prepared(goal).by(partial(_compared, search))


def _compared(search: Search, goal: Goal, cases: int = MAX_CASES) -> Proof:
    claim = goal.claim
    with suppress(Stuck):
        return relations_of(goal).equality(goal)
    if not in_view(("inner", "trace", *NORMS, "psd", "eigmax", "eigmin"), goal):
        raise Stuck(goal)
    if cases and (split := _by_listed_values(goal, partial(_compared, search, cases=cases - 1))):
        return split(goal)
    draft = with_definiteness(with_spectral_bounds(Draft(goal), relations_of(goal).condition))
    squares, norms, minors = (partial(plan, search) for plan in (_by_squares, _by_norms, _by_minors))
    plans = (norms, squares, minors) if _roots(claim) else (squares, norms, minors)
    for plan in (minors, squares, norms) if _has_product(claim) and not _roots(claim) else plans:
        with suppress(Stuck):
            return draft.by(plan)
    for kink in atoms(KINKS, claim)[: cases > 0]:
        if gram_atoms(kink) or atoms(NORMS, kink):
            return _by_branches(goal, kink, partial(_compared, search, cases=cases - 1))
    raise Stuck(goal)


def _by_norms(search: Search, goal: Goal) -> Proof:
    return with_inequalities(Draft(goal)).by(partial(by_arithmetic, search))


def _has_product(claim: Term) -> bool:
    """Whether inner products or traces are multiplied together."""
    squares = (p for p in atoms(["pow"], claim) if gram_atoms(p.args[0]))
    products = (p for p in atoms(["mul"], claim) if sum(bool(gram_atoms(a)) for a in p.args) > 1)
    return bool([*squares, *products])


def _by_minors(search: Search, goal: Goal) -> Proof:
    draft = with_gram_matrix(Draft(goal))
    with suppress(Stuck):
        return draft.by(partial(by_arithmetic, search))
    if not search.thorough:
        raise Stuck(goal)
    return draft.by(partial(_by_norms, search))


def _by_listed_values(goal: Goal, onward: Tactic) -> Tactic | None:
    """Take a label through its two values, if it scales an array."""
    factors = {leaf for a in in_view(["scale"], goal) for leaf in leaves(a.args[0])}
    for h in goal.hypotheses:
        if h.op == "or" and len(h.args) == 2 and all(p.op == "eq" and p.args[0] in factors for p in h.args):
            each = [partial(_at_value, equation=part, onward=onward) for part in h.args]
            return partial(_by_cases, test=h.args[0], by=each)
    return None


def _by_cases(goal: Goal, test: Term, by: Sequence[Tactic]) -> Proof:
    return step(goal, "cases", test, by=by)


def _at_value(goal: Goal, equation: Term, onward: Tactic) -> Proof:
    return put(Draft(goal).have(equation), *equation.args).by(onward)


def _by_branches(goal: Goal, kink: Term, onward: Tactic, done: int = 0) -> Proof:
    """Each case of a modulus, a maximum or the like."""
    if done == len(branches(kink)):
        return arith(goal)
    test, value = branches(kink)[done]
    there = lambda case: Draft(case).then("rewrite", kink, value).by(onward)  # noqa: E731
    return step(
        goal, "cases", test, by=[there, partial(_by_branches, kink=kink, onward=onward, done=done + 1)]
    )


def with_spectral_bounds(draft: Draft, symmetric: Tactic) -> Draft:
    """Say by semidefinite matrices what the operator norms and extreme eigenvalues in view bound."""
    for term in in_view(("opnorm", "eigmax", "eigmin"), draft.goal):
        a = term.args[0]
        with suppress(Stuck):
            if term.op != "opnorm":
                draft = use(draft, f"linear.{term.op}_bound", symmetric, A=a, n=a.shape[0])
                continue
            draft = use(draft, "linear.opnorm_bounds", A=a, **sizes(a))
            if a.shape[0] is a.shape[1]:
                draft = use(draft, "linear.opnorm_symmetric", symmetric, A=a, n=a.shape[0])
    for a in (t.args[0] for t in in_view(["eigmin"], draft.goal)):
        if apply("pd", a) in draft.goal.hypotheses:
            with suppress(Stuck):
                draft = use(draft, "linear.least_eigenvalue", A=a, n=a.shape[0])
    traced = atoms(["trace"], draft.goal.claim)
    for a in (t.args[0] for t in traced if apply("pd", t.args[0]) in draft.goal.hypotheses):
        with suppress(Stuck):
            draft = use(draft, "linear.definite_trace", A=a, n=a.shape[0])
    if traced and (
        in_view((*NORMS, "eigmax", "eigmin"), draft.goal) or atoms(("mul", "pow", "scale"), draft.goal.claim)
    ):
        for a in (t.args[0] for t in traced if apply("psd", t.args[0]) in draft.goal.hypotheses):
            draft = use(draft, "linear.below_trace", A=a, n=a.shape[0])
    return draft


def with_definiteness(draft: Draft) -> Draft:
    """Add what follows for pairs of semidefinite matrices, and for vectors that are not 0."""
    goal, relations = draft.goal, relations_of(draft.goal)
    for a, b in combinations([h.args[0] for h in goal.hypotheses if h.op == "psd"], 2):
        if a.shape == b.shape and set(parts := relations.remainder(plus(a, b))[0]) <= {()}:
            with suppress(Stuck):
                values = {"A": a, "B": b, "c": parts.get((), ZERO), "n": a.shape[0]}
                draft = use(draft, "linear.complements", relations.condition, **values)
    for h in (h for h in goal.hypotheses if h.op == "not" and is_array_equation(h.args[0])):
        x, y = h.args[0].args
        with suppress(Stuck):
            draft = use(draft, "linear.distinct", x=x, y=y, **sizes(x))
    lengths = [h.args[0].args[0] for h in draft.goal.hypotheses if h.op == "gt" and h.args[0].op == "norm"]
    for a, v in product((h.args[0] for h in goal.hypotheses if h.op == "pd"), lengths):
        if v.shape == (a.shape[0], ONE):
            with suppress(Stuck):
                draft = use(draft, "linear.definite_form", A=a, v=v, n=a.shape[0])
    return draft


def _roots(term: Term) -> list[Term]:
    """The norms and roots that are not squared."""
    if term.op == "pow" and term.args[0].op == "norm" and term.args[1] is lift(2):
        return []
    if term.op == "norm" or (term.op == "sqrt" and (gram_atoms(term) or atoms(["norm"], term))):
        return [term]
    looked_into = term.is_formula or len(leaves(term) - {term}) > 0
    return [root for arg in term.args if looked_into and not arg.is_array for root in _roots(arg)]


def _squared(goal: Goal, formula: Term) -> Term | None:
    """The comparison of the sides' squares, if that has no roots in it."""
    if formula.op not in (*ORDERINGS, "eq"):
        return None
    squares = formula.rebuild(*(ring_of(goal).simplify(side**2) for side in formula.args))
    return None if _roots(squares) else squares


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


def _by_squares(search: Search, goal: Goal) -> Proof:
    """By multipliers, once the norms have been squared."""
    return with_squares(Draft(goal)).by(partial(_squaring_claim, search))


def with_squares(draft: Draft) -> Draft:
    """Add the hypotheses' squares where they have roots, and the parts of their bounds on moduli."""
    goal = draft.goal
    for h in goal.hypotheses:
        with suppress(Stuck):
            if h.op in COMPARISONS and _roots(h) and (squares := _squared(goal, h)) is not None:
                draft = _between(draft, h, squares, upwards=True, by=evident)
            elif h.op != "eq":
                for part in _sides(h):
                    draft = draft.have(part, evident)
    return draft


def _squaring_claim(search: Search, goal: Goal) -> Proof:
    again = partial(_squaring_claim, search)
    if _roots(goal.claim):
        if (squares := _squared(goal, goal.claim)) is not None:
            with suppress(Stuck):
                return _between(Draft(goal), goal.claim, squares, upwards=False, by=again).by(evident)
        if not any(root in exposed(h) for root in _roots(goal.claim) for h in ground(goal)):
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
