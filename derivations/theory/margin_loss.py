"""The margin loss: its pieces, the indicators that it lies between, and its Lipschitz constant."""

from functools import partial

from derivations.kernel.algebra import branches
from derivations.terms import ONE, all_of, apply, call, eq, index_range, over, substitute, var
from derivations.theory.procedures.lipschitz import least_lipschitz
from derivations.theory.procedures.pieces import pieces, piecewise, tabulate
from derivations.theory.witness import sampled, together
from derivations.theory.writing import Board, Definition, Lemma, Notation, Topic, at, forall
from derivations.theory.writing.tactics import term_by_term
from numeric import check_pointwise, definitions
from numeric.domains import Domain
from numeric.margins import check_empirical_margin_loss
from numeric.pointwise import check_pieces

TOPIC = Topic("The margin loss")

x, rho, i, m = var("x"), var("rho"), var("i"), var("m")
margin = call("Y", i) * call("h", call("X", i))

Phi = Definition(
    call("Phi_rho", x),
    apply("min", 1, apply("max", 0, 1 - x / rho)),
    words=("For ", rho > 0, ", the margin loss of a margin ", x, " is"),
)
empirical_loss = Definition(
    call("R_hat", var("h")),
    ONE / m * over("sum", i, 1, m, Phi(margin)),
    latex=r"\widehat{R}_{S,\rho}",
    words=(
        *("On a sample of ", m, " points ", call("X", i), " with labels ", call("Y", i)),
        *(", the empirical margin loss of a score ", var("h"), " is"),
    ),
    whole=True,
)
zero_one = Definition(call("ell", x), apply("ind", x <= 0), words=("The 0-1 loss of a margin ", x, " is"))
NOTATION = Notation((Phi, empirical_loss, zero_one), symbols=(("X", "x_{0}"), ("Y", "y_{0}")))
MARGINS: dict[str, Domain] = {"x": "real", "rho": "positive"}


@TOPIC.entry("margin-loss-piecewise", "The pieces of the margin loss")
def margin_loss_pieces() -> Lemma:
    parts = pieces(Phi.body, x, [rho > 0])
    board = Board(eq(Phi(x), piecewise(parts, x)), given=[rho > 0], notation=NOTATION)
    inner = [choice for choice in Phi.body.walk() if branches(choice) and choice is not Phi.body]
    board.say(
        "Cut the line where the arguments of a maximum or a minimum cross, and work from the inside out."
    )
    tabulate(board, [piece.holds_at(x) for piece in parts], [*reversed(inner), Phi(x)])
    claimed = [(sampled(piece.value), sampled(piece.holds_at(x))) for piece in parts]
    check = partial(check_pieces, definitions.margin_loss, claimed, over=MARGINS)
    return board.qed(check, pieces=piecewise(parts, x))


@TOPIC.entry("margin-loss-sandwich", "The margin loss lies between two indicators")
def sandwich() -> Lemma:
    below, above = apply("ind", x <= 0), apply("ind", x <= rho)
    board = Board(all_of((below <= Phi(x), Phi(x) <= above)), given=[rho > 0], notation=NOTATION)
    board.say("Compare the three on each piece of ", margin_loss_pieces.reference, ".")
    tabulate(board, [piece.holds_at(x) for piece in pieces(Phi.body, x, [rho > 0])], [below, Phi(x), above])
    compare = partial(check_pointwise, over=MARGINS)
    return board.qed(
        together(
            partial(compare, sampled(below), "<=", definitions.margin_loss),
            partial(compare, sampled(above), ">=", definitions.margin_loss),
        )
    )


@TOPIC.entry("margin-loss-empirical", "The empirical margin loss counts small margins")
def empirical() -> Lemma:
    small = apply("ind", margin <= rho)
    losses, count = over("sum", i, 1, m, Phi(margin)), over("sum", i, 1, m, small)
    given = [rho > 0, apply("integer", m), m >= 1]
    board = Board(empirical_loss.head <= ONE / m * count, given=given, notation=NOTATION)
    each = forall(i, Phi(margin) <= small, index_range(i, ONE, m))
    bounds = board.cite(sandwich(), x)
    with board.proving(each) as part:
        part.fix()
        part.conclude(using=[at(bounds, margin)])
    board.say("By ", sandwich.reference, ", ", Phi(margin) <= small, " for each ", i, ". So")
    summed = board.have(losses <= count, using=[each], by=term_by_term)
    (
        board.chain(empirical_loss.head)
        .eq(ONE / m * losses, "by definition")
        .le(ONE / m * count, "term by term", using=[summed])
        .conclude()
    )
    summand = sampled(substitute(small, {margin: x}))
    return board.qed(partial(check_empirical_margin_loss, summand, ">="))


@TOPIC.entry("margin-loss-lipschitz", "The least Lipschitz constant of the margin loss")
def lipschitz() -> Lemma:
    return least_lipschitz(Phi, [rho > 0])


@TOPIC.entry("zero-one-not-lipschitz", "The 0-1 loss is not Lipschitz")
def zero_one_not_lipschitz() -> Lemma:
    return least_lipschitz(zero_one)
