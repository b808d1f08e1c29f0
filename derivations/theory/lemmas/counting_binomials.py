"""Lemmas about factorials and binomial coefficients."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.search.counting.integers import whole_numbers
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.prover import Prover
from derivations.search.structures.atoms import atoms, by_algebra, evident, one_name_each, put
from derivations.search.structures.instances import specialise
from derivations.search.structures.linearity import averaged, peeled
from derivations.terms import ONE, ZERO, Term, apply, call, eq, over, substitute, var
from derivations.theory.lemmas.scripts import proves

j, k, m, n, x, y = map(var, "jkmnxy")
f = partial(call, "f")


def _search(goal: Goal) -> Proof:
    return Prover(20_000).solve(goal)


def _whole(*terms: Term) -> list[Term]:
    return [apply("integer", term) for term in terms]


@proves(
    "counting.factorial_step",
    "the definition of a factorial",
    [*_whole(n), n >= 1, eq(m, n - 1)],
    eq(apply("factorial", n), n * apply("factorial", m)),
)
def _factorial_step(goal: Goal) -> Proof:
    draft = put(Draft(goal), m, n - 1)
    draft = draft.then("unfold", "factorial", (draft.goal.claim,))
    return one_name_each(draft.then("last_term", draft.goal.claim.args[0])).by()


def _binomial(top: Term, bottom: Term) -> Term:
    return apply("binomial", top, bottom)


proves(
    "counting.pascal",
    "Pascal's rule",
    [*_whole(n, k), n >= 1],
    eq(_binomial(n, k), _binomial(n - 1, k) + _binomial(n - 1, k - 1)),
)(_search)
proves(
    "counting.absorption",
    "the definition of a binomial coefficient",
    [*_whole(n, k), n >= 1],
    eq(k * _binomial(n, k), n * _binomial(n - 1, k - 1)),
)(_search)


def _up_to(last: Term, body: Term) -> Term:
    return over("sum", k, 0, last, body)


proves(
    "counting.shift",
    "a change of index",
    [*_whole(n), n >= 0],
    eq(_up_to(n, f(k)), f(0) + _up_to(n - 1, f(k + 1))),
)(_search)


def _last(draft: Draft) -> tuple[Term, ...]:
    return draft.goal.hypotheses[-1].args


@proves(
    "counting.pascal_sum",
    "Pascal's rule",
    [*_whole(n), n >= 1],
    eq(_up_to(n, _binomial(n, k) * f(k)), _up_to(n - 1, _binomial(n - 1, k) * (f(k) + f(k + 1)))),
)
def _pascal_sum(goal: Goal) -> Proof:
    whole, shorter = goal.claim.args
    same = _up_to(n, _binomial(n - 1, k) * f(k))
    draft = use(Draft(goal), "counting.shift", f=lambda at: _binomial(n - 1, at - 1) * f(at))
    moved, (_, back) = _last(draft)[0], _last(draft)[1].args
    draft = averaged(
        draft,
        (whole, same, moved),
        lambda p, q, r: eq(p, q + r),
        lambda g: use(Draft(g), "counting.pascal", k=j).by(),
        j,
    )
    draft = draft.then("last_term", same)
    parts = (shorter, _up_to(n - 1, _binomial(n - 1, k) * f(k)), back)
    return one_name_each(averaged(draft, parts, lambda p, q, r: eq(p, q + r), by_algebra, j)).by(
        whole_numbers
    )


@proves(
    "counting.absorption_sum",
    "the definition of a binomial coefficient",
    [*_whole(n), n >= 1],
    eq(_up_to(n, k * _binomial(n, k) * f(k)), n * _up_to(n - 1, _binomial(n - 1, k) * f(k + 1))),
)
def _absorption_sum(goal: Goal) -> Proof:
    draft = use(Draft(goal), "counting.shift", f=lambda at: at * _binomial(n, at) * f(at))
    parts = (_last(draft)[1].args[1], goal.claim.args[1].args[1])

    def each(case: Goal) -> Proof:
        return use(Draft(case), "counting.absorption", k=j + 1).by(by_algebra)

    return one_name_each(averaged(draft, parts, lambda p, q: eq(p, n * q), each, j)).by()


def _weight(top: Term, at: Term) -> Term:
    return x**at * y ** (top - at)


def _with_powers(*steps: tuple[Term, Term]) -> Tactic:
    """Algebra, knowing that each of these powers times its base is the next."""

    def tactic(goal: Goal) -> Proof:
        draft = Draft(goal)
        for base, exponent in steps:
            draft = use(draft, "counting.next_power", whole_numbers, a=base, b=exponent)
        for p, q in combinations(atoms(["pow"], *draft.goal.hypotheses[-len(steps) :], goal.claim), 2):
            if p.args[0] is q.args[0] and algebra(()).equal(p.args[1], q.args[1]):
                draft = draft.then("extensionality", p, q)
        return draft.by(lambda left: arith(left, 5, (False,)))

    return tactic


def _at_zero(goal: Goal) -> Proof:
    draft = put(Draft(goal), n, ZERO) if n in goal.claim.free else Draft(goal)
    for _ in range(2):
        draft = peeled(draft, atoms(["sum"], draft.goal.claim)[0])
    for power in atoms(["pow"], draft.goal.claim):
        if power.args[1].args and algebra(()).equal(power.args[1], ZERO):
            draft = draft.then("rewrite", power.args[1], ZERO)
    return draft.by(whole_numbers)


@proves(
    "counting.binomial_theorem",
    "the binomial theorem",
    [*_whole(n), n >= 0],
    eq(_up_to(n, _binomial(n, k) * _weight(n, k)), (x + y) ** n),
)
def _binomial_theorem(goal: Goal) -> Proof:
    def later(case: Goal) -> Proof:
        before = case.hypotheses[-1].args[0]
        draft = use(Draft(case), "counting.pascal_sum", n=m, f=partial(_weight, m))
        each = _with_powers((x, j), (y, m - 1 - j))
        draft = averaged(draft, (_last(draft)[1], before), lambda p, q: eq(p, (x + y) * q), each, j)
        return one_name_each(draft).by(_with_powers((x + y, m - 1)))

    statement = over("forall", m, 0, n, substitute(goal.claim, {n: m}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", m, by=[evident, _at_zero, later])
    )
    return draft.by(partial(specialise, formula=statement, values=(n,)))


def _moment(
    name: str, factor: Callable[[Term], Term], value: Term, before: str, rest: Callable[[Term], Term]
) -> None:
    """The factor is k times the rest, and the rest at k + 1 is the factor of the lemma before."""

    @proves(
        name,
        "the binomial theorem",
        [*_whole(n), n >= 0],
        eq(_up_to(n, factor(k) * _binomial(n, k) * _weight(n, k)), value),
    )
    def _(goal: Goal) -> Proof:
        def later(case: Goal) -> Proof:
            draft = use(Draft(case), "counting.absorption_sum", f=lambda at: rest(at) * _weight(n, at))
            whole, (_, shorter) = _last(draft)[0], _last(draft)[1].args
            draft = averaged(draft, (goal.claim.args[0], whole), eq, by_algebra, j)
            draft = use(draft, before, n=n - 1)
            parts = (shorter, _last(draft)[0])
            draft = averaged(draft, parts, lambda p, q: eq(p, x * q), _with_powers((x, j)), j)
            return one_name_each(draft).by(_final)

        def none(case: Goal) -> Proof:
            return Draft(case).then("fact", "integer_gap", (n, ZERO)).by(_at_zero)

        return step(goal, "cases", n >= 1, by=[later, none])


def _final(goal: Goal) -> Proof:
    return (
        Draft(goal)
        .then("rewrite", substitute(n - 1, {n: n - 1}), n - 2)
        .by(lambda left: arith(left, 5, (False,)))
    )


_moment(
    "counting.binomial_mean",
    lambda at: at,
    n * x * (x + y) ** (n - 1),
    "counting.binomial_theorem",
    lambda _: ONE,
)
_moment(
    "counting.binomial_second_moment",
    lambda at: at * (at - 1),
    n * (n - 1) * x**2 * (x + y) ** (n - 2),
    "counting.binomial_mean",
    lambda at: at - 1,
)
