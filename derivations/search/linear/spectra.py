"""What operator norms, eigenvalues, traces and definiteness say, in terms of semidefinite matrices."""

from contextlib import suppress
from itertools import combinations, product

from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.lemmas import use
from derivations.search.linear.norms import (
    NORMS,
)
from derivations.search.linear.preparation import in_view, sizes
from derivations.search.linear.relations import is_array_equation, relations_of
from derivations.search.structures.atoms import atoms
from derivations.terms import ONE, ZERO, apply
from derivations.terms.arrays import plus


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
