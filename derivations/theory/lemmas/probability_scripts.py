"""What probability's scripts share. Each takes its lemma's hypotheses as facts, and returns its claim."""

from collections.abc import Callable, Sequence

from derivations.search import expectation
from derivations.search.drafts import step
from derivations.search.probability.facts import (
    Fact,
    assumed,
    by_cases,
    by_rule,
    derived,
    instance,
    resting_on,
)
from derivations.search.probability.rewriting import Same, equation
from derivations.search.prover import Prover
from derivations.search.structures.atoms import by_algebra
from derivations.terms import Term, all_of, apply, eq, exp, index_range, over, rvar, var
from derivations.terms.binders import body_at, limits
from derivations.terms.build import holds, process
from derivations.theory.lemmas.scripts import proves

Script = Callable[..., Fact]
WORK = 40_000

X, Y, U, V, A, F = map(rvar, "XYUVAF")
a, b, c, d, i, j, k, m, n, p, q, v, x = map(var, "abcdijkmnpqvx")
W, T, R = process("W", i), process("T", i), holds("R", i)
WHOLE = all_of((apply("integer", a), apply("integer", b)))


def lemma(key: str, title: str, given: Sequence[Term], claim: Term) -> Callable[[Script], Script]:
    def record(script: Script) -> Script:
        proves(f"probability.{key}", title, given, claim)(
            lambda goal: script(*map(assumed, given)).proves(goal)
        )
        return script

    return record


def mean(g: Term) -> Term:
    return apply("E", g)


def finite(g: Term) -> Term:
    return apply("finite", g)


def surely(formula: Term) -> Term:
    return apply("surely", formula)


def known(g: Term, given: Term = F) -> Term:
    return apply("determined", g, given)


def size(g: Term) -> Term:
    return apply("abs", g)


def has_cumulant(u: Term, bound: Term) -> Term:
    return all_of((finite(exp(u)), mean(exp(u)) <= exp(bound)))


def both(*facts: Fact) -> Fact:
    return derived(all_of(fact.claim for fact in facts), *facts)


def algebraic(claim: Term, *facts: Fact) -> Fact:
    return derived(claim, *facts, by=by_algebra)


def identity(old: Term, new: Term, *facts: Fact) -> Same:
    return equation(algebraic(eq(old, new), *facts))


def of_numbers(claim: Term, *facts: Fact) -> Fact:
    return derived(claim, *facts, by=Prover(WORK).scalar)


def of_moments(claim: Term, *facts: Fact) -> Fact:
    return derived(claim, *facts, by=lambda goal: expectation.solve(goal, Prover(WORK).share))


def tabled(name: str, *terms: Term) -> Fact:
    return by_rule("fact", name, terms)


def peeled(term: Term, *facts: Fact) -> Same:
    """A sum or a product as a shorter one and its last term."""
    first, last = limits(term)
    shorter = over(term.op, term.args[0], first, last - 1, term.args[2])
    joined = apply("add" if term.op == "sum" else "mul", shorter, body_at(term, last))
    return equation(derived(eq(term, joined), by_rule("last_term", term, given=facts), *facts))


def emptied(term: Term, *facts: Fact) -> Same:
    value = int(term.op == "prod")
    return equation(derived(eq(term, value), by_rule("last_term", term, given=facts), *facts))


def by_induction(statement: Callable[[Term], Term], empty: Script, longer: Script) -> Fact:
    """A statement about the integers from a to b.

    `empty(t, where)` proves it up to a t below a, and `longer(t, where, shorter)` from that up to t - 1.
    """
    t, whole = var("t"), assumed(WHOLE)
    every = over("forall", t, a - 1, b, statement(t))
    later = (assumed(index_range(t, a - 1, b)), assumed(a - 1 <= t - 1), whole)
    cases = (
        derived(apply("integer", a - 1), whole),
        empty(a - 1, derived(all_of((WHOLE, apply("integer", a - 1), a - 1 < a)), whole)),
        longer(t, derived(all_of((WHOLE, index_range(t, a, b))), *later), assumed(statement(t - 1))),
    )
    outer = [assumed(h) for fact in cases for h in fact.goal.hypotheses if t not in h.free]
    induced = resting_on(outer, every, lambda goal: step(goal, "induction", t, by=[f.proves for f in cases]))
    there = instance(induced, b, derived(index_range(b, a - 1, b), whole, assumed(a <= b)))
    return by_cases(a <= b, there, empty(b, both(whole, derived(b < a, assumed(a > b)))))
