"""`A or B` holds where one part does, even if the other is undefined there.

Terms are evaluated from left to right, so that a part can guard only those after it. Statements are put in
an order in which that makes no difference.
"""

from derivations.terms import Term, all_of, conjuncts, domain, is_chain


def guards_first(statement: Term) -> Term:
    """`log(x) < 1 or x <= 0` as `x <= 0 or log(x) < 1`. The outermost `and` only lists statements."""
    if statement.op == "and":
        return statement.rebuild(*map(guards_first, statement.args))
    return _ordered(statement)


def _ordered(term: Term) -> Term:
    parts = [*map(_ordered, term.args)]
    if term.op in ("and", "or") and not is_chain(term):
        parts.sort(key=lambda part: bool(_needs(part)))
    return term.rebuild(*parts)


def _needs(part: Term) -> list[Term]:
    return [condition for condition in domain(part, quantified=False) if condition.free]


def as_hypothesis(statement: Term) -> Term:
    """As `guards_first`. Where no order will do, each alternative states its own conditions."""
    if statement.op == "and":
        return statement.rebuild(*map(as_hypothesis, statement.args))
    ordered = _ordered(statement)
    if ordered.op != "or" or len({tuple(need) for part in ordered.args if (need := _needs(part))}) < 2:
        return ordered
    return ordered.rebuild(*(all_of((*_needs(part), *conjuncts(part))) for part in ordered.args))
