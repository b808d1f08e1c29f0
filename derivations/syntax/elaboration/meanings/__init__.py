"""What the adjectives and nouns of phrases mean. Importing a module here enters its properties."""

from functools import partial

from derivations.syntax.elaboration import ellipses, relations
from derivations.syntax.elaboration.meanings import chance, functions, linear, sets, values
from derivations.syntax.elaboration.meanings.said import OF_ALL, OF_EACH, Said
from derivations.syntax.elaboration.reading import Reading
from derivations.syntax.elaboration.spelling import span_of
from derivations.syntax.formulas import tree as t
from derivations.terms import Term, all_of, conjuncts

__all__ = ["chance", "described", "functions", "linear", "sets", "values"]


def described(r: Reading, node: t.Description, asserted: bool) -> Term:
    node = _with_members(r, node)
    if (partial_ := functions.in_one_argument(r, node, asserted)) is not None:
        return partial_
    subjects = t.Listing(node.subjects, start=node.subjects[0].start, end=node.subjects[-1].end)
    for group in (
        ellipses.groups(r, node.subjects)
        if asserted and node.properties[-1].name != "basis" != node.properties[0].name
        else ()
    ):
        if isinstance(group, ellipses.Progression):
            ellipses.declare_limits(r, node, group)

    def meaning(property: t.Property) -> Term:
        said = Said(r, node, property, node.subjects[0], asserted)
        with r.at(node):
            if property.name in OF_ALL:
                return OF_ALL[property.name](said)
            state = OF_EACH[property.name]
            return relations.each(
                r, subjects, lambda one: state(said._replace(subject=one)), asserted=asserted
            )

    parts = r.all_read([partial(meaning, property) for property in node.properties])
    return all_of(dict.fromkeys(part for formula in parts for part in _separate(formula)))


def _separate(formula: Term) -> list[Term]:
    return [formula] if formula.op == "and" and formula.args[0].op in ("le", "lt") else conjuncts(formula)


def _with_members(r: Reading, node: t.Description) -> t.Description:
    r"""`(X_i)_{i=1}^n`, or "the $X_i$" with no range for i, as the list of the members."""
    members = ellipses.members(r, node.subjects[0]) if len(node.subjects) == 1 else None
    return node if members is None else t.Description(members, node.properties, **span_of(node))
