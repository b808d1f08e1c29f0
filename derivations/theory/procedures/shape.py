"""The shape of a loss: convex, non-decreasing, above the 0-1 loss."""

from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.report.document import display, listing
from derivations.search.drafts import step
from derivations.terms import ONE, ZERO, Term, all_of, apply, call, derivative, eq, var
from derivations.theory.procedures.pieces import Piece, pieces, piecewise
from derivations.theory.procedures.symbolic import Workspace
from derivations.theory.writing import Board, Definition, at, between, forall
from derivations.theory.writing.tactics import mean_value, routine

u, v, t = var("u"), var("v"), var("t")


class Shape(NamedTuple):
    """The three properties of a function, as formulas."""

    convex: Term
    nondecreasing: Term
    dominates_01: Term


def shape(phi: Definition) -> Shape:
    chord = phi(t * u + (1 - t) * v) <= t * phi(u) + (1 - t) * phi(v)
    return Shape(
        forall(u, forall(v, forall(t, chord, between(0, t, 1)))),
        forall(u, forall(v, phi(u) <= phi(v), u <= v)),
        forall(u, apply("ind", u <= 0) <= phi(-u)),
    )


def differentiate(board: Board, f: Definition, order: int) -> list[Definition]:
    """Name f', f'' and so on."""
    (x,), found = f.head.args, []
    body = board.notation.unfold(f.body)
    for k in range(1, order + 1):
        body = derivative(body, x)
        found.append(Definition(call(f.head.name + "'" * k, x), body))
    board.define(*found)
    return found


def prove_admissible(board: Board, phi: Definition) -> list[Term]:
    """Show the three properties on the board, and return them."""
    wanted, parts = shape(phi), pieces(phi.body, u, board.hypotheses)
    if len(parts) == 1:
        _by_derivatives(board, phi, wanted)
    else:
        _by_pieces(board, phi, wanted, parts)
    start = Workspace(board.hypotheses).resolve(board.notation.unfold(phi(0)))
    facts = [board.have(eq(phi(0), start)), board.have(forall(u, phi(u) >= 0))]
    with board.proving(wanted.dominates_01) as part:
        part.fix()
        for case in part.cases([u <= 0, u > 0]):
            rises = [at(wanted.nondecreasing, 0, -u)] if case.supposes(u <= 0) else []
            case.conclude(using=[facts[0], at(facts[1], -u), *rises])
    board.say("It is never negative and ", facts[0], ", so it dominates the 0-1 loss.")
    return list(wanted)


def _by_derivatives(board: Board, phi: Definition, wanted: Shape) -> None:
    signs = []
    for name in differentiate(board, phi, 2):
        formula = Workspace(board.hypotheses).tidy(name.body)
        signs.append(all_of((eq(name.head, formula), formula >= 0)))
        board.have(forall(u, signs[-1]))
    for claim, by in ((wanted.convex, _bends_upwards), (wanted.nondecreasing, mean_value(v, u, 1))):
        with board.proving(claim) as part:
            part.fix()
            part.conclude(by=by)
    board.say("The loss ", var(phi.head.name), " is non-decreasing and convex, because")
    board.show(display(*signs, end="."))


def _bends_upwards(goal: Goal) -> Proof:
    """The chord less the function is concave in t, and vanishes at both ends."""
    return step(goal, "concave", t, ZERO, ONE, False, False, by=routine)


def _by_pieces(board: Board, phi: Definition, wanted: Shape, parts: list[Piece]) -> None:
    space = Workspace(board.hypotheses)
    split = eq(phi(u), piecewise(parts, u))
    for claim in (forall(u, split), wanted.convex, wanted.nondecreasing):
        board.have(claim)
    slopes = [space.tidy(derivative(piece.value, u)) for piece in parts]
    board.say("The loss ", var(phi.head.name), " has the pieces")
    board.show(display(split, end="."))
    board.say(
        "It is continuous, with slopes ", *listing(slopes), " in turn, so it is non-decreasing and convex."
    )
