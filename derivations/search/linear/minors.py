"""The Gram matrix of a few arrays by its minors, for claims that are not linear in inner products."""

from functools import partial
from itertools import combinations, islice, product

from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import use
from derivations.search.linear.gram import Metric, halves
from derivations.search.linear.norms import MAX_ARRAYS, MAX_ATOMS, numerical, with_value
from derivations.search.linear.preparation import sizes
from derivations.search.linear.relations import gram_atoms, is_array_equation, relations_of
from derivations.search.structures.atoms import atoms, evident
from derivations.terms import ONE, Term, eq
from derivations.terms.arrays import inner, norm


def with_gram_matrix(draft: Draft) -> Draft:
    """Multiply everything out, and add the Gram matrix's minors of orders 1 and 2. For a few arrays only."""
    goal = draft.goal
    relations, stated = relations_of(goal), (goal.claim, *numerical(goal))
    normed = [size.args[0] for size in atoms(["norm"], *stated)]
    terms = [*gram_atoms(*stated), *(norm(a) ** 2 for a in normed)]
    known = gram_atoms(*map(relations.value, terms))
    if not known or len(known) > MAX_ATOMS:
        raise Stuck(goal)
    for term in terms:
        draft = with_value(draft, relations, term)
    written = [a for term in terms if term.op == "inner" for a in term.args]
    basis = [half for atom in known for half in halves(relations.word_of(atom), relations)]
    metrics = [Metric(), *(Metric(h.args[0]) for h in goal.hypotheses if h.op == "psd")]

    def is_known(term: Term) -> bool:
        return set(known).issuperset(gram_atoms(relations.value(term)))

    for h, u in product(filter(is_array_equation, goal.hypotheses), dict.fromkeys(basis)):
        if (
            h.args[0].shape == u.shape and u.shape[1] is ONE
        ):  # the rules keep only one way to rewrite a product
            sides = [inner(u, side) for side in h.args]
            draft = draft.then("extensionality", *sides, by=evident).then("multiply_out", (eq(*sides),))
    for metric in metrics:
        fitting = (a for a in dict.fromkeys((*normed, *written, *basis)) if metric.fits(a))
        is_null = metric.left is not None and any(h.op == "eq" for h in stated)  # then Ax = 0 may follow
        arrays = [a for a in fitting if is_null or is_known(metric(a, a))][:MAX_ARRAYS]
        for a in arrays:
            draft = draft.have(metric(a, a) >= 0, partial(metric.by_definition, a=a))
            draft = with_value(draft, relations, metric(a, a))
        pairs = (p for p in combinations(arrays, 2) if p[0].shape == p[1].shape and is_known(metric(*p)))
        for u, v in islice((p for p in pairs if set(p) <= set(basis) or metric.left is not None), MAX_ATOMS):
            if metric.left is None:
                draft = use(draft, "linear.cauchy_schwarz_squared", x=u, y=v, **sizes(u))
            else:
                draft = use(draft, "linear.cauchy_schwarz_form", A=metric.left, x=u, y=v, **sizes(u))
            draft = with_value(draft, relations, metric(u, v))
    return draft
