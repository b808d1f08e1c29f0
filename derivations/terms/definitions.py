"""Putting operators' definitions in their place. The result has the same value everywhere."""

from collections.abc import Collection

from derivations.terms.tree import Term


def unfold(term: Term, names: Collection[str]) -> Term:
    """The term with the operators of these names unfolded, under binders too, until none can be."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = whole = part.rebuild(*map(visit, part.args))
            definition = whole.operator.definition if whole.op in names else None
            if definition is not None and (meaning := definition(*whole.args)) is not None:
                done[part] = visit(meaning)
        return done[part]

    return visit(term)
