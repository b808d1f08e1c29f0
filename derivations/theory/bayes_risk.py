"""The risk of a classifier, the Bayes classifier, and the excess risk, with care for ties."""

from functools import cache, partial
from itertools import product

from derivations.report.document import Math, display
from derivations.terms import (
    TRUE,
    Problem,
    Term,
    all_of,
    any_of,
    apply,
    call,
    eq,
    lift,
    ne,
    rvar,
    substitute,
    surely,
    var,
)
from derivations.theory.procedures.decisions import Decision, best_decision, given_label
from derivations.theory.procedures.pieces import tabulate
from derivations.theory.procedures.refutations import refuted
from derivations.theory.witness import sampled, together
from derivations.theory.writing import Board, Check, Definition, Lemma, Notation, Topic
from numeric import check_pointwise, check_risk, definitions
from numeric.domains import Domain
from numeric.relations import Relation
from numeric.risks import Quantity, check_bayes_optimal

TOPIC = Topic("The risk of a classifier")


def E(term: Term) -> Term:
    return apply("E", term)


def ind(condition: Term) -> Term:
    return apply("ind", condition)


def classifier(score: Term) -> Term:
    return apply("piecewise", 1, score >= 0, -1, TRUE)


# A point with its label, and a random one: x and y have any joint distribution.
point, label, x, y = var("x"), var("y"), rvar("x"), rvar("y")
h, eta = call("h", x), call("eta", x)
DISTRIBUTION = apply("label", y, eta, x)
CHANCE = Math("eta(x) = P[y = 1 | x]", r"\eta(x) = \mathbb{P}[y = 1 \mid x]")

f = Definition(
    call("f_h", point),
    classifier(call("h", point)),
    words=("A score ", var("h"), " is any real function of the point ", point, ". It predicts the label"),
)
R = Definition(
    call("R", var("h")),
    E(ind(ne(f(x), y))),
    words=(
        *("Let a point ", x, " and its label ", y, ", which is ", lift(1), " or ", lift(-1)),
        *(", have any joint distribution, and write ", CHANCE, ". The risk of ", var("h"), " is"),
    ),
    whole=True,
)
NOTATION = Notation((f, R))
h_star, f_star, R_star = call("h_star", x), call("f_star", x), var("R_star")


@cache
def decision() -> Decision:
    """What the definition of R(h) says about predicting each label."""
    return best_decision(NOTATION.unfold(R.body).args[0], h, DISTRIBUTION)


@cache
def bayes_notation() -> Notation:
    words = (
        *(
            "At ",
            x,
            ", predicting ",
            lift(-1),
            " errs with probability ",
            decision().below,
            " and predicting ",
        ),
        *(
            lift(1),
            " with probability ",
            decision().above,
            ". The first is the larger where this score is positive:",
        ),
    )
    score = Definition(call("h_star", point), substitute(decision().score, {x: point}), "h^*", words)
    return NOTATION.plus(
        score,
        Definition(call("f_star", point), classifier(score.head), "f_{h^*}", ("It predicts the label",)),
        Definition(R_star, E(ind(ne(f_star, y))), "R^*", ("Its risk, the Bayes risk, is",)),
    )


def for_every_distribution(claim: Term, *given: Term) -> Board:
    return Board(claim, given=[DISTRIBUTION, *given], notation=bayes_notation())


def against_labels(
    mean: Term, relation: Relation, quantity: Quantity, *, without_ties: bool = False
) -> Check:
    integrand = sampled(bayes_notation().unfold(mean))
    return partial(check_risk, integrand, relation, quantity, without_ties=without_ties)


def by_signs(claim: Term, *columns: Term) -> Board:
    """A claim about one labelled point, from the six cases of the label and the sign of the score."""
    board = Board(claim, given=[any_of((eq(label, 1), eq(label, -1)))], notation=NOTATION)
    signs = [apply(relation, call("h", point), 0) for relation in ("lt", "eq", "gt")]
    board.say("There are six cases.")
    tabulate(board, [all_of(case) for case in product((eq(label, 1), eq(label, -1)), signs)], columns)
    return board


def against_errors(bound: Term, relation: Relation) -> Check:
    over: dict[str, Domain] = {"h": "real", "y": "label"}
    return partial(check_pointwise, definitions.error, relation, sampled(bound), over=over)


@TOPIC.entry("error-decomposition", "An error is a negative margin or a lost tie")
def error_decomposition() -> Lemma:
    score, error = call("h", point), ind(ne(f(point), label))
    negative, tie = ind(label * score < 0), ind(all_of((eq(score, 0), eq(label, -1))))
    return by_signs(eq(error, negative + tie), error, negative, tie).qed(against_errors(negative + tie, "="))


@TOPIC.entry("error-key-inequality", "An error has no positive margin")
def key_inequality() -> Lemma:
    split = error_decomposition().statement
    bound = ind(label * call("h", point) <= 0)
    board = Board(split.claim.args[0] <= bound, given=split.given, notation=NOTATION)
    board.say("The margin cannot be both negative and zero, so")
    (
        board.chain(split.claim.args[0])
        .eq(
            split.claim.args[1],
            "by ",
            error_decomposition.reference,
            using=[board.cite(error_decomposition())],
        )
        .le(bound, "each case has margin at most ", lift(0))
        .conclude()
    )
    return board.qed(against_errors(bound, "<="))


@TOPIC.entry("risk-decomposition", "The risk, without the labels")
def risk_decomposition() -> Lemma:
    board = for_every_distribution(eq(R.head, E(decision().risk(h))))
    board.say("Every integrand is bounded, so every expectation is finite, and")
    (
        board.chain(R.head)
        .eq(E(given_label(R.body.args[0], DISTRIBUTION)), "averaging over ", y, " given ", x)
        .eq(E(decision().risk(h)), "by the definition of ", var("f_h"))
        .conclude()
    )
    return board.qed(against_labels(E(decision().risk(h)), "=", "risk"))


@TOPIC.entry("bayes-optimal", "The Bayes classifier")
def bayes_optimal() -> Lemma:
    costs, least = decision(), E(apply("min", decision().below, decision().above))
    board = for_every_distribution(all_of((R.head >= R_star, eq(R_star, least))))
    with board.proving(eq(R_star, least)) as part:
        part.say("The score ", var("h_star"), " chooses the less likely error at every point:")
        (
            part.chain(R_star)
            .eq(E(costs.risk(h_star)), "as in ", risk_decomposition.reference)
            .eq(least, "by the definition of ", var("h_star"))
            .conclude()
        )
    board.say("Any other score chooses one of the same two errors:")
    optimal = (
        board.chain(R.head)
        .eq(E(costs.risk(h)), "by ", risk_decomposition.reference, using=[board.cite(risk_decomposition())])
        .ge(least, "at every point")
        .end()
    )
    board.conclude(using=[eq(R_star, least), optimal])
    return board.qed(
        together(
            partial(check_bayes_optimal, sampled(costs.score)),
            against_labels(least, "=", "bayes_risk"),
        ),
        h_star=costs.score,
    )


def weighted(event: Term) -> Term:
    """The form in which the excess risk is stated: an event, weighted by the Bayes score."""
    return decision().factor * E(apply("abs", h_star) * ind(event))


EXCESS = R.head - R_star
DISAGREE, STRICT, WEAK = ne(f(x), f_star), h * h_star < 0, h * h_star <= 0


@TOPIC.entry("excess-risk", "The excess risk")
def excess_risk() -> Lemma:
    costs = decision()
    board = for_every_distribution(eq(EXCESS, weighted(DISAGREE)))
    own, best = E(costs.risk(h)), E(costs.risk(h_star))
    change = ind(h < 0) - ind(h_star < 0)
    difference = E((costs.below - costs.above) * change)
    risks = [board.cite(risk_decomposition()), board.have(eq(R_star, best))]
    board.say("Apply ", risk_decomposition.reference, " to both scores, and subtract:")
    (
        board.chain(EXCESS)
        .eq(difference, "by linearity", using=[*risks, board.have(eq(own - best, difference))])
        .eq(costs.factor * E(h_star * change), "by the definition of ", var("h_star"))
        .eq(weighted(DISAGREE), "by the signs")
        .conclude()
    )
    board.say("For the last step, the two indicators differ exactly where ", DISAGREE, ", and there their")
    board.say("difference has the sign of ", h_star, " unless that is ", lift(0), ".")
    return board.qed(against_labels(weighted(DISAGREE), "=", "excess_risk"), factor=costs.factor)


def misstated(value: Term) -> Lemma:
    claim = Problem(eq(EXCESS, value), (DISTRIBUTION,))
    return refuted(claim, bayes_notation(), "excess_risk")


@TOPIC.entry(
    "excess-risk-strict",
    "The excess risk, leaving ties out",
    repair=excess_risk,
    erratum=(
        "A score of ",
        lift(0),
        " predicts ",
        lift(1),
        ", which may be the worse label. This form omits those errors.",
    ),
)
def excess_risk_strict() -> Lemma:
    return misstated(weighted(STRICT))


@TOPIC.entry(
    "excess-risk-weak",
    "The excess risk, counting every tie",
    repair=excess_risk,
    erratum=("This form charges a score of ", lift(0), " also where ", lift(1), " is the better label."),
)
def excess_risk_weak() -> Lemma:
    return misstated(weighted(WEAK))


@TOPIC.entry(
    "excess-risk-step-absolute",
    "The excess risk, as a difference of indicators",
    group="theorems",
    repair=excess_risk,
    erratum=("The weight must keep its sign, and both indicators must be strict.",),
)
def excess_risk_step_absolute() -> Lemma:
    return misstated(E(decision().factor * apply("abs", h_star) * (ind(h <= 0) - ind(h_star <= 0))))


@TOPIC.entry(
    "excess-risk-step-sign",
    "The excess risk, with a sign too many",
    group="theorems",
    repair=excess_risk,
    erratum=(
        "The absolute value has already taken up the sign. Without that slip, it still fails at a tie.",
    ),
)
def excess_risk_step_sign() -> Lemma:
    event = all_of((WEAK, any_of((ne(h, 0), ne(h_star, 0)))))
    return misstated(decision().factor * E(apply("abs", h_star) * apply("sign", h_star) * ind(event)))


@TOPIC.entry("excess-risk-bounds", "The strict and the weak form bound the excess risk")
def excess_risk_bounds() -> Lemma:
    board = for_every_distribution(all_of((weighted(STRICT) <= EXCESS, EXCESS <= weighted(WEAK))))
    lower, upper = ind(STRICT) <= ind(DISAGREE), ind(DISAGREE) <= ind(WEAK)
    board.have(surely(all_of((lower, upper))))
    board.say("Scores of opposite signs predict different labels, and scores that predict different labels")
    board.say("have no positive product:")
    board.show(display(all_of((lower, upper)), end="."))
    board.say("Multiply by ", decision().factor * apply("abs", h_star), " and take expectations. By")
    board.say(excess_risk.reference, ", the middle term becomes the excess risk.")
    bounds = [
        board.have(weighted(STRICT) <= weighted(DISAGREE)),
        board.have(weighted(DISAGREE) <= weighted(WEAK)),
    ]
    board.conclude(using=[*bounds, board.cite(excess_risk())])
    return board.qed(
        together(
            against_labels(weighted(STRICT), "<=", "excess_risk"),
            against_labels(weighted(WEAK), ">=", "excess_risk"),
        )
    )


@TOPIC.entry("excess-risk-without-ties", "Without ties, both forms are exact")
def excess_risk_without_ties() -> Lemma:
    claim = all_of((eq(EXCESS, weighted(STRICT)), eq(weighted(STRICT), weighted(WEAK))))
    board = for_every_distribution(claim, ne(h, 0))
    board.say("Where ", ne(h, 0), ", the two events differ only if ", eq(h_star, 0), ", and then the weight")
    board.say("vanishes. So")
    same = board.chain(weighted(STRICT)).eq(weighted(WEAK)).end(",")
    board.say("and by ", excess_risk_bounds.reference, " the excess risk lies between the two.")
    board.conclude(using=[same, board.cite(excess_risk_bounds())])
    forms = (
        against_labels(weighted(event), "=", "excess_risk", without_ties=True) for event in (STRICT, WEAK)
    )
    return board.qed(together(*forms))
