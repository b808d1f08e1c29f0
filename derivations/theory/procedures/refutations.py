"""Misstatements about risks: the search finds a distribution on which they fail."""

from fractions import Fraction
from functools import partial

from derivations.kernel import Evaluator
from derivations.report import document as doc
from derivations.search.refute import find_counterexample
from derivations.terms import Problem, Term, call, eq, lift
from derivations.theory.procedures.symbolic import Underivable, Workspace
from derivations.theory.witness import sampled
from derivations.theory.writing import Lemma, Notation
from numeric.risks import Quantity, check_refutation


def refuted(statement: Problem, notation: Notation, quantity: Quantity) -> Lemma:
    """The refutation of `quantity = E[...]`, whose one hypothesis is label(y, eta(x), x)."""
    refutation = find_counterexample(notation.unfold_problem(statement))
    if refutation is None:
        raise Underivable("no counterexample was found")
    evaluator, space = Evaluator(refutation.model), Workspace()
    _, eta, x = statement.given[0].args

    def value(term: Term, place: Term | None = None) -> Term:
        at = evaluator.constants | ({} if place is None else {x: place})
        return space.tidy(evaluator.value(notation.unfold(term), at))

    weights: dict[Term, Fraction] = {}
    for weight, outcome in refutation.model.atoms:
        weights[dict(outcome)[x]] = weights.get(dict(outcome)[x], Fraction(0)) + weight
    given = (eta, call("h", x))
    named = [use for use in dict.fromkeys(_pointwise_names(statement.claim, notation)) if use not in given]
    rows = [[lift(w), *(value(term, place) for term in (*given, *named))] for place, w in weights.items()]
    table = doc.Table(
        (("probability",), *((term,) for term in (*given, *named))),
        tuple(tuple((cell,) for cell in row) for row in rows),
    )
    sides = (eq(side, value(side)) for side in statement.claim.args)
    opening = "Let all the mass lie at one point" if len(rows) == 1 else f"Take {len(rows)} points"
    argument = (
        doc.paragraph(opening, ":"),
        table,
        doc.paragraph("The two sides differ:"),
        doc.display(*sides, end="."),
    )
    atoms = [tuple(sampled(cell) for cell in row[:3]) for row in rows]
    claimed = sampled(notation.unfold(statement.claim.args[1]))
    check = partial(check_refutation, atoms, claimed, "=", quantity)
    short = tuple(map(eq, given, rows[0][1:])) if len(rows) == 1 else ()
    return Lemma(statement, notation, refutation, argument, check, fails_at=short)


def _pointwise_names(claim: Term, notation: Notation) -> list[Term]:
    """The defined quantities that vary with the point and that the claim rests on."""
    bodies = (claim, *(definition.body for definition in notation.behind(claim)))
    return [use for body in bodies for use in notation.outermost(body) if use.is_random]
