"""The ways in which the kernel is convinced of one step."""

from collections.abc import Iterable
from contextlib import suppress

from derivations.kernel import Goal, Proof, Theorem, obligations
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.prover import Prover
from derivations.terms import RANDOM_BINDERS, ZERO, Term, conjuncts, fresh


def routine(goal: Goal) -> Proof:
    """What a reader checks unaided: it is a hypothesis, or arithmetic, or the prover finds it."""
    if goal.claim in goal.hypotheses:
        return arith(goal)
    if goal.claim.op == "and":
        return step(goal, "split", by=routine)
    if goal.claim.op == "forall":
        return _fixed(Draft(goal)).by(routine)
    if not any(part.op in RANDOM_BINDERS for part in goal.claim.walk()):
        with suppress(Stuck):
            return arith(goal, 1, (True, False) if goal.claim.op == "eq" else (False, True))
    return Prover().solve(goal)


def _fixed(draft: Draft) -> Draft:
    while draft.goal.claim.op == "forall":
        bound, terms = draft.goal.claim.args[0], (draft.goal.claim, *draft.goal.hypotheses)
        taken = any(bound in term.free for term in terms)
        draft = draft.then("fix", fresh(bound.name, *terms) if taken else bound)
    return draft


def hiding(draft: Draft, terms: Iterable[Term]) -> Draft:
    """Put fresh variables for the terms, larger ones first."""
    for term in sorted({term for term in terms if term.args}, key=lambda term: term.order, reverse=True):
        name = fresh("hidden", term, draft.goal.claim, *draft.goal.hypotheses)
        draft = draft.then("let", name, term).then("rewrite", term, name, by=_by_last_hypothesis)
    return draft


def _by_last_hypothesis(goal: Goal) -> Proof:
    return Draft(goal).keep(goal.hypotheses[-1:]).by(arith)


def formally(terms: Iterable[Term]) -> Tactic:
    """Arithmetic that does not look into these terms. Where that is not enough, `routine`."""
    hidden = [term for term in terms if term.op not in ("inf", "sup", "call", *RANDOM_BINDERS)]

    def attempt(goal: Goal) -> Proof:
        if goal.claim.op == "and":
            return step(goal, "split", by=attempt)
        if goal.claim not in goal.hypotheses and goal.claim.op != "forall":
            with suppress(Stuck):
                return hiding(Draft(goal), hidden).by(lambda left: arith(left, 4, (False,)))
        return routine(goal)

    return attempt


def exactly(proved: Goal, proof: Proof) -> Tactic:
    """A proof already made, of the same claim from some of the hypotheses."""
    return lambda goal: Draft(goal).keep(proved.hypotheses).by(lambda _: proof)


def quoting(theorem: Theorem) -> Tactic:
    """A theorem's own proof, once its hypotheses are shown. The kernel replays it in its new place."""
    conditions, main = obligations(theorem.problem)
    known = {c.claim: exactly(c, p) for c, p in zip(conditions, theorem.conditions, strict=True) if p}

    def attempt(goal: Goal) -> Proof:
        draft = Draft(goal)
        for hypothesis in main.hypotheses:
            draft = draft.have(hypothesis, known.get(hypothesis, routine))
        return draft.by(exactly(main, theorem.proof))

    return attempt


def defined(goal: Goal, floor: Term | None) -> Proof:
    """One of a claim's conditions for being defined. Its infima are bounded below by `floor`."""
    draft = _fixed(Draft(goal))
    match draft.goal.claim:
        case Term("or", (*_, condition)):  # a later part of an `and` is seldom in need of the earlier ones
            with suppress(Stuck):
                unguarded = draft.have(condition, lambda inner: defined(inner, floor))
                return unguarded.keep(conjuncts(condition)).by(lambda left: arith(left, 2, (False,)))
        case Term("le", (Term("inf") as infimum, _)) if floor is not None:
            draft = draft.then("extremum", infimum, floor, ZERO, by=routine)
            draft = draft.then("instance", draft.goal.hypotheses[-1], infimum.args[0])
    return draft.by(routine)


def mean_value(x: Term, anchor: Term, side: int, order: int = 1, *, strictly: bool = False) -> Tactic:
    """The mean value theorem, `order` times over: the gap's derivative of that order keeps its sign.

    x lies to the right of the anchor if side = 1, to its left if side = -1, and on either side if 0.
    """
    if order == 0:
        return routine
    if side == 0:
        sides = [mean_value(x, anchor, each, order) for each in (1, -1)]
        return lambda goal: step(goal, "cases", anchor <= x, by=sides)
    by = [routine, routine, routine, mean_value(x, anchor, side, order - 1), routine]
    return lambda goal: step(goal, "slope", x, anchor, side, strictly, by=by)


def term_by_term(goal: Goal) -> Proof:
    """A relation between two sums, from a `forall` hypothesis, the last, that relates their terms."""
    terms = (goal.claim, *goal.hypotheses)
    slots, index = (fresh("left", *terms), fresh("right", *terms)), fresh("index", *terms)

    def one_term(single: Goal) -> Proof:
        return step(single, "instance", goal.hypotheses[-1], index, by=routine)

    form = goal.claim.rebuild(*slots)
    return step(goal, "summation", form, slots, goal.claim.args, index, by=[one_term, routine])
