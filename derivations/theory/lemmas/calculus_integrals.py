"""Lemmas about integrals."""

from derivations.kernel import Goal, Proof
from derivations.search.calculus import ranges
from derivations.search.calculus.totals import exists, has_value
from derivations.search.calculus.work import law
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.lemmas import use
from derivations.search.structures.atoms import evident, one_name_each
from derivations.search.structures.instances import specialise
from derivations.search.structures.linearity import averaged
from derivations.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    call,
    eq,
    exp,
    implies,
    ne,
    over,
    sqrt,
    substitute,
    var,
)
from derivations.terms.approach import interval
from derivations.terms.binders import body_at, function
from derivations.terms.build import holds
from derivations.theory.lemmas.calculus_limits import hard
from derivations.theory.lemmas.calculus_tactics import (
    by_induction,
    integers,
    new_work,
    show,
    sum_of,
    with_last_terms,
)
from derivations.theory.lemmas.scripts import proves

x, y, j, k, a, b, c, d, s, S = map(var, "xyjkabcdsS")
f, g, h = (call(name, x) for name in "fgh")
D = holds("D", x)
R = holds("R", x)
_OPEN = interval(x, a, b)


def _integral(where: Term, body: Term) -> Term:
    return apply("integral", x, where, body)


def _null(draft: Draft, where: Term) -> Draft:
    return law(draft, "analysis.null_integral", show, x, D=where, f=f)


def _directed(name: str, ordered: Term, empty: Term, value: Term) -> None:
    @proves(
        f"calculus.{name}",
        "the direction of an integral",
        [ordered],
        eq(apply("oriented", function(x, f), a, b), value),
    )
    def _(goal: Goal) -> Proof:
        return one_name_each(_null(Draft(goal).then("unfold", "oriented", (goal.claim,)), empty)).by(hard)


_directed("forwards", a <= b, interval(x, b, a), _integral(_OPEN, f))
_directed("backwards", b <= a, _OPEN, -_integral(interval(x, b, a), f))
_AGREE = apply("forall", x, all_of((ne(x, c), ne(x, d))), all_of((implies(D, R), implies(R, D))))


@proves(
    "calculus.same_range",
    "ignoring single points in an integral",
    [exists(_integral(R, f)), _AGREE],
    has_value(_integral(D, f), _integral(R, f)),
)
def _same_range(goal: Goal) -> Proof:
    def pointwise(case: Goal) -> Proof:
        if case.claim.op != "forall":
            return evident(case)
        apart = body_at(_AGREE.rebuild(x, TRUE, _AGREE.args[1]), y)
        by = [lambda left: Draft(left).then("instance", _AGREE, y).by(hard), hard]
        return Draft(case).then("fix", y).by(lambda left: step(left, "cases", apart, by=by))

    between, nowhere = any_of((all_of((eq(x, c), D)), all_of((ne(x, c), R)))), x < x
    draft = _null(Draft(goal), nowhere)
    for wanted, known, point in ((between, R, c), (D, between, d)):
        draft = law(
            draft, "analysis.split_integral", pointwise, x, D=wanted, R=known, S=nowhere, f=f, c=point
        )
    return draft.by(show)


def _at_each(each: Term) -> Tactic:
    """Arithmetic at an arbitrary point, with the instance there of one hypothesis."""

    def tactic(goal: Goal) -> Proof:
        if goal.claim.op == "forall":
            return step(goal, "fix", y, by=tactic)
        return Draft(goal).then("instance", each, y).by(hard) if y in goal.claim.free else evident(goal)

    return tactic


_COMBINATION, _BELOW = (apply("forall", x, D, claim) for claim in (eq(h, c * f + d * g), f <= g))
_F, _G, _H = (_integral(D, body) for body in (f, g, h))


@proves(
    "calculus.linear_integral",
    "the linearity of the integral",
    [exists(_F), exists(_G), _COMBINATION],
    has_value(_H, c * _F + d * _G),
)
def _linear_integral(goal: Goal) -> Proof:
    sizes = {"c": apply("abs", c), "d": apply("abs", d)}
    draft = law(Draft(goal), "analysis.integrable_dominated", _at_each(_COMBINATION), x, R=D, **sizes)
    return averaged(draft, (_H, _F, _G), lambda u, v, w: eq(u, c * v + d * w), _at_each(_COMBINATION), y).by(
        evident
    )


@proves(
    "calculus.order_integral", "the monotonicity of the integral", [exists(_F), exists(_G), _BELOW], _F <= _G
)
def _order_integral(goal: Goal) -> Proof:
    return averaged(Draft(goal), (_F, _G), lambda u, v: u <= v, _at_each(_BELOW), y).by(evident)


_BELL = exp(-(x**2))
_RIGHT, _LINE = _integral(ZERO < x, _BELL), _integral(TRUE, _BELL)


@proves("calculus.half_gaussian", "the Gaussian integral", [], has_value(_RIGHT, sqrt(PI) / 2))
def _half_gaussian(goal: Goal) -> Proof:
    work, draft = new_work(), use(Draft(goal), "analysis.gaussian_integral")
    values = {"D": _RIGHT.args[1], "R": TRUE, "f": _BELL, "g": _BELL, "h": _BELL, "c": ONE, "d": ZERO}
    draft = law(draft, "analysis.integrable_dominated", show, x, **values)
    draft = ranges.substituted(work, draft, _RIGHT, _integral(x < 0, _BELL), -ONE, ZERO)[0]
    return ranges.cut(work, draft, _LINE, ZERO).by(show)


@proves(
    "calculus.first_of_sum",
    "taking off the first term",
    [*integers(a, b), a <= b],
    eq(sum_of(a, b), call("f", a) + sum_of(a + 1, b)),
)
def _first_of_sum(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return with_last_terms(Draft(case), sum_of(a, a), sum_of(a, a - 1), sum_of(a + 1, a)).by(hard)

    return by_induction(
        goal, b, a, base, lambda case: with_last_terms(Draft(case), sum_of(a, j), sum_of(a + 1, j)).by(hard)
    )


_STAIRS = over(
    "forall", k, a, b, apply("forall", x, interval(x, c + k - a, c + k - a + 1), s * call("g", k) <= s * f)
)
_UNDER = _integral(interval(x, c, d), f)


@proves(
    "calculus.staircase",
    "comparing a sum with an integral",
    [*integers(a, b), a <= b + 1, eq(d, c + b - a + 1), _STAIRS, exists(_UNDER)],
    s * sum_of(a, b, "g") <= s * _UNDER,
)
def _staircase(goal: Goal) -> Proof:
    work = new_work()

    def base(case: Goal) -> Proof:
        draft = _null(Draft(case), case.claim.args[1].args[1].args[1])
        return one_name_each(with_last_terms(draft, sum_of(a, a - 1, "g"))).by(hard)

    def onward(case: Goal) -> Proof:
        whole, point = case.claim.args[1].args[1], substitute(end, {b: j - 1})
        draft = with_last_terms(ranges.cut(work, Draft(case), whole, point), sum_of(a, j, "g"))
        piece = ranges.pieces(draft.goal, whole, point)[1]
        flat = piece.rebuild(*piece.args[:2], call("g", j))
        draft = work.value_of(draft.have(exists(piece), show), flat)[0]

        def each(single: Goal) -> Proof:
            return specialise(single, _STAIRS, (j, y))

        return one_name_each(averaged(draft, (flat, piece), lambda u, v: s * u <= s * v, each, y)).by(hard)

    end = c + b - a + 1
    return Draft(goal).then("rewrite", d, end).by(lambda left: by_induction(left, b, a - 1, base, onward))
