"""Lemmas about finite ranges, and sums over parts of them."""

from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.counting.finiteness import finite
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.prover import Prover
from derivations.search.structures.atoms import evident, one_name_each
from derivations.search.structures.linearity import averaged
from derivations.terms import (
    Term,
    all_of,
    apply,
    call,
    eq,
    index_range,
    ne,
    over,
    var,
)
from derivations.terms.binders import body_at
from derivations.terms.build import holds
from derivations.terms.operators.sets import finitely_many
from derivations.theory.lemmas.scripts import proves

a, b, c, i, j, k, m, n, x, y, z = map(var, "abcijkmnxyz")
R, Q, f, g = (partial(make, name) for make, name in ((holds, "R"), (holds, "Q"), (call, "f"), (call, "g")))
FINITE = finitely_many(i, R(i))


def _search(goal: Goal) -> Proof:
    return Prover(20_000).solve(goal)


def _over_range(body: Term, index: Term = i) -> Term:
    return apply("sum", index, R(index), body)


def _ind(test: Term) -> Term:
    return apply("ind", test)


def _whole(*terms: Term) -> list[Term]:
    return [apply("integer", term) for term in terms]


def _attained(op: str, name: str, sign: int) -> None:
    extremum, relation = apply(op, i, R(i), f(i)), "le" if sign > 0 else "ge"
    bounds = apply("forall", i, R(i), apply(relation, f(i), extremum))

    @proves(
        name,
        "the finiteness of the range",
        [FINITE, R(a)],
        all_of((bounds, apply("exists", j, R(j), eq(extremum, f(j))))),
    )
    def _(goal: Goal) -> Proof:
        draft = use(Draft(goal), "counting.largest", f=lambda at: sign * f(at))
        draft = draft.then("obtain", draft.goal.hypotheses[-1], z)
        draft = draft.then(
            "extremum", extremum, f(z), a, by=[evident, partial(_from_each, draft.goal.hypotheses[-1])]
        )
        above = draft.goal.hypotheses[-1]
        draft = draft.then("instance", above, z)
        by: list[Tactic] = [partial(_from_each, above), lambda left: step(left, "witness", z)]
        return draft.by(lambda left: step(left, "split", by=by))


def _from_each(universal: Term, goal: Goal) -> Proof:
    return Draft(goal).then("fix", y).then("instance", universal, y).by()


_attained("sup", "counting.maximum", 1)
_attained("inf", "counting.minimum", -1)


@proves(
    "counting.one_member",
    "picking out one term",
    [FINITE, R(a)],
    eq(_over_range(_ind(eq(i, a)) * f(i)), f(a)),
)
def _one_member(goal: Goal) -> Proof:
    draft = use(
        use(Draft(goal), "counting.one_term"),
        "counting.wider_range",
        [evident, _is_a],
        Q=lambda at: eq(at, a),
    )
    return one_name_each(draft).by()


def _is_a(goal: Goal) -> Proof:
    return Draft(goal).then("fix", y).then("rewrite", y, a).by(evident)


@proves(
    "counting.all_but_one",
    "adding the missing term",
    [
        FINITE,
        R(a),
        apply("forall", i, Q(i), all_of((R(i), ne(i, a)))),
        apply("forall", i, all_of((R(i), ne(i, a))), Q(i)),
    ],
    eq(apply("sum", i, Q(i), f(i)), _over_range(f(i)) - f(a)),
)
def _all_but_one(goal: Goal) -> Proof:
    within, rest = goal.hypotheses[2:]
    draft = use(Draft(goal), "counting.wider_range", [evident, partial(_from_each, within)])
    part = draft.goal.hypotheses[-1].args[1]
    draft = use(draft, "counting.one_member")

    def each(case: Goal) -> Proof:
        def inside(left: Goal) -> Proof:
            return step(left, "instance", within, j)

        def outside(left: Goal) -> Proof:
            return step(left, "cases", eq(j, a), by=[arith, lambda last: step(last, "instance", rest, j)])

        return step(case, "cases", Q(j), by=[inside, outside])

    sums = (part, draft.goal.hypotheses[-1].args[0], _over_range(f(i)))
    return one_name_each(averaged(draft, sums, lambda p, q, whole: eq(p + q, whole), each, j)).by()


@proves(
    "counting.first_term",
    "splitting off the first term",
    [*_whole(a), a <= b, eq(c, a + 1)],
    eq(over("sum", i, a, b, f(i)), f(a) + over("sum", i, c, b, f(i))),
)
def _first_term(goal: Goal) -> Proof:
    def ranges(left: Goal) -> Proof:
        if left.claim.op == "finite_set":
            return finite(left)
        draft = (
            Draft(left).then("fix", y).then("fact", "integer_gap", (y, a))
            if left.claim.op == "forall"
            else Draft(left)
        )
        return draft.by(evident)

    values = {"R": lambda at: index_range(at, a, b), "Q": lambda at: index_range(at, c, b)}
    return one_name_each(use(Draft(goal), "counting.all_but_one", ranges, **values)).by()


def _double(body: Term) -> Term:
    return _over_range(_over_range(body, j))


@proves(
    "counting.symmetric_part",
    "symmetry",
    [
        FINITE,
        apply(
            "forall",
            i,
            R(i),
            apply("forall", j, all_of((R(j), i < j)), eq(f(i, j) + f(j, i), g(i, j) + g(j, i))),
        ),
    ],
    eq(_double(f(i, j)), _double(g(i, j)) + _over_range(f(i, i) - g(i, i))),
)
def _symmetric_part(goal: Goal) -> Proof:
    """Off the diagonal f - g is antisymmetric, and its sum is that of its mirror image."""

    def d(p: Term, q: Term) -> Term:
        return f(p, q) - g(p, q)

    draft = use(Draft(goal), "counting.exchange", Q=R, f=d)
    plain, mirror = draft.goal.hypotheses[-1].args
    diagonal, mirrored = goal.claim.args[1].args[1], goal.hypotheses[1]

    def ordered(p: Term, q: Term) -> Tactic:
        return lambda left: (
            Draft(left).then("instance", mirrored, p).then("instance", body_at(mirrored, p), q).by()
        )

    def pair(case: Goal) -> Proof:
        other: list[Tactic] = [ordered(m, k), arith]
        return step(
            case, "cases", k < m, by=[ordered(k, m), lambda left: step(left, "cases", m < k, by=other)]
        )

    def row(case: Goal) -> Proof:
        inner = use(Draft(case), "counting.one_member", a=k, f=lambda at: d(at, at))
        sums = (body_at(plain, k), body_at(mirror, k), inner.goal.hypotheses[-1].args[0])
        return averaged(inner, sums, lambda p, q, r: eq(p + q, 2 * r), pair, m).by()

    def apart(case: Goal) -> Proof:
        sums = [body_at(whole, k) for whole in (plain, _double(f(i, j)), _double(g(i, j)))]
        return averaged(Draft(case), sums, lambda p, q, r: eq(p, q - r), arith, m).by()

    draft = averaged(draft, (plain, mirror, diagonal), lambda p, q, r: eq(p + q, 2 * r), row, k)
    return averaged(
        draft, (plain, _double(f(i, j)), _double(g(i, j))), lambda p, q, r: eq(p, q - r), apart, k
    ).by()


_SIZE = apply("card", var("A"))
proves(
    "counting.inhabited",
    "counting",
    [apply("finite_set", var("A")), apply("member", a, var("A"))],
    _SIZE >= 1,
    _SIZE,
)(_search)
