"""Reasoning forwards: facts, each with its proof and with just the hypotheses that it rests on.

A fact with a random claim speaks of one outcome. Its random hypotheses hold almost surely, by the facts that
it keeps as `granted`, so `almost_surely` can make it a statement about the distribution.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count
from typing import Any

from derivations.kernel import Goal, Proof, goal_of
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import Value, formula, use
from derivations.search.structures.atoms import exposed
from derivations.terms import FALSE, TRUE, ZERO, Term, all_of, apply, conjuncts, implies, negate, var
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import alike, instantiate, skeleton
from derivations.terms.build import holds
from derivations.terms.definitions import unfold

_BY_HYPOTHESIS = Proof("arith", (False,))


@dataclass(frozen=True, eq=False)
class Fact:
    goal: Goal
    proof: Proof
    granted: tuple[Fact, ...] = ()

    @property
    def claim(self) -> Term:
        return self.goal.claim

    def proves(self, goal: Goal) -> Proof:
        """The tactic for its claim or a part of that, whatever the bound variables are called."""
        draft = Draft(goal).keep(self.goal.hypotheses)
        if goal.claim is self.claim:
            return draft.by(lambda _: self.proof)
        return draft.have(self.claim, lambda _: self.proof).by(recalled)

    def stated(self, claim: Term) -> Fact:
        """A part of its claim, or its claim with other names for bound variables."""
        goal = self.goal.showing(claim)
        return self if claim is self.claim else Fact(goal, self.proves(goal), self.granted)

    def parts(self) -> list[Fact]:
        return [self.stated(part) for part in conjuncts(self.claim)]


def recalled(goal: Goal) -> Proof:
    """A hypothesis, or else a little arithmetic."""
    claim = goal.claim
    if claim in goal.hypotheses or claim is TRUE:
        return _BY_HYPOTHESIS
    if claim.op == "and":
        return step(goal, "split", by=recalled)
    if any(alike(claim, h) for h in goal.hypotheses):
        return step(goal, "rename", claim, by=recalled)
    return arith(goal)


def among_integers(goal: Goal) -> Proof:
    """A little arithmetic, knowing that integers which differ do so by at least 1."""
    draft = Draft(goal)
    for h in goal.hypotheses:
        if h.op in ("lt", "gt", "ne") and all(apply("integer", v) in goal.hypotheses for v in h.free):
            for pair in (h.args, h.args[::-1]):
                draft = draft.then("fact", "integer_gap", pair)
    return draft.by(lambda left: arith(left, 2, (False,)))


@lru_cache(maxsize=4096)
def assumed(claim: Term) -> Fact:
    goal = goal_of([claim], claim)
    return Fact(goal, recalled(goal))


def resting_on(facts: Iterable[Fact], claim: Term, by: Tactic) -> Fact:
    """A claim under all the hypotheses of some facts."""
    facts = tuple(facts)
    goal = Goal(tuple(dict.fromkeys(h for fact in facts for h in fact.goal.hypotheses)), claim)
    fact = Fact(goal, by(goal), tuple(dict.fromkeys(g for fact in facts for g in fact.granted)))
    return _for_all_outcomes(fact, claim) if fact.granted and not claim.is_random else fact


def knowing(goal: Goal, facts: Iterable[Fact]) -> Draft:
    """Go on with the facts' claims as the only hypotheses."""
    draft, known = Draft(goal), []
    for fact in facts:
        draft = draft.have(fact.claim, fact.proves)
        known += conjuncts(fact.claim)
    return draft.keep(known)


def derived(claim: Term, *facts: Fact, by: Tactic = recalled) -> Fact:
    """What a tactic shows from the claims of some facts."""
    return resting_on(facts, claim, lambda goal: knowing(goal, facts).by(by))


def learnt(extend: Callable[[Draft], Draft], *facts: Fact) -> Fact:
    """The formulas that a step adds to the claims of some facts."""
    start = goal_of((fact.claim for fact in facts), TRUE)
    draft = extend(Draft(start))
    claim = all_of(h for h in draft.goal.hypotheses if h not in start.hypotheses)
    if claim is TRUE:
        raise Stuck(start)
    end = Draft(draft.goal.showing(claim), draft.steps)
    return derived(claim, *facts, by=lambda _: end.by(recalled))


def by_rule(rule: str, *args: Any, given: Iterable[Fact] = ()) -> Fact:
    """What a rule of the kernel concludes, if facts give its conditions."""
    return learnt(lambda draft: draft.then(rule, *args, by=recalled), *given)


def cited(name: str, /, *facts: Fact, **values: Value) -> Fact:
    """The claim of a lemma of probability, whose hypotheses are among the facts or follow by arithmetic."""
    full = name if "." in name else f"probability.{name}"
    start = goal_of((fact.claim for fact in facts), TRUE)
    draft = use(Draft(start), full, recalled, **values)
    _, claim, unknowns, terms = draft.steps[-1].args
    claim = instantiate(claim, dict(zip(unknowns, terms, strict=True)))
    end = Draft(draft.goal.showing(claim), draft.steps)
    return derived(claim, *facts, by=lambda _: end.by(recalled))


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with these subterms replaced, but not under a binder or an expectation."""
    if term in values or term.operator.binds or term.operator.averages:
        return values.get(term, term)
    return term.rebuild(*(replaced(arg, values) for arg in term.args))


@lru_cache(maxsize=2048)
def _by_arithmetic(goal: Goal) -> Proof | None:
    try:
        return arith(goal, 5)
    except Stuck:
        return None


def whatever(terms: Iterable[Term], claim: Term, *facts: Fact) -> Fact:
    """What arithmetic shows from some facts without looking into these terms."""
    terms = [term for term in terms if term.args]
    innermost = [term for term in terms if not any(other in exposed(term)[1:] for other in terms)]
    if len(innermost) < len(terms):
        with suppress(Stuck):
            return _in_general(terms, claim, facts)
    return _in_general(innermost, claim, facts)


def _in_general(terms: Iterable[Term], claim: Term, facts: Sequence[Fact]) -> Fact:
    formulas = (claim, *(fact.claim for fact in facts))
    closed = (p for f in formulas for p in exposed(f) if p.operator.averages or p.operator.binds)
    hidden = [term for term in (*terms, *closed) if term.is_number or term.is_formula]
    values: dict[Term, Term] = {}
    names: dict[Term, Term] = {}
    letters: dict[object, Term] = {}
    taken = {part.data for f in formulas for part in exposed(f)}
    unused = (f"u{k}" for k in count(1) if f"u{k}" not in taken)
    for term in hidden:
        if skeleton(term) not in letters:
            name = next(unused)
            letters[skeleton(term)] = holds(name, ZERO) if term.is_formula else var(name)
            values[holds(name, var("?0")) if term.is_formula else var(name)] = term
        names[term] = letters[skeleton(term)]
    general = goal_of((replaced(f, names) for f in formulas[1:]), replaced(claim, names))
    if (proof := _by_arithmetic(general)) is None:
        raise Stuck(general)
    arguments = (general.hypotheses, general.claim, tuple(values), tuple(values.values()))
    by: list[Tactic] = [lambda _: proof, *[recalled] * (len(general.hypotheses) + 1)]
    return derived(claim, *facts, by=lambda goal: step(goal, "lemma", *arguments, by=by))


def unfolded(fact: Fact, names: str) -> Fact:
    """The fact with some operators' definitions in their place."""
    meaning = unfold(fact.claim, names.split())
    return derived(meaning, fact, by=lambda goal: step(goal, "unfold", names, (fact.claim,), by=recalled))


def instance(universal: Fact, value: Term, *in_range: Fact) -> Fact:
    def tactic(goal: Goal) -> Proof:
        return step(goal, "instance", universal.claim, value, by=recalled)

    return derived(body_at(universal.claim, value), universal, *in_range, by=tactic)


def at_outcome(sure: Fact) -> Fact:
    """The body of a fact that holds almost surely."""
    body = sure.claim.args[0]
    if not body.is_random:
        return derived(body, sure, by=lambda goal: step(goal, "outcome", by=recalled))
    known = assumed(body)
    return Fact(known.goal, known.proof, (sure,))


def almost_surely(fact: Fact) -> Fact:
    return _for_all_outcomes(fact, apply("surely", fact.claim))


def _for_all_outcomes(fact: Fact, claim: Term) -> Fact:
    supplied = {part for sure in fact.granted for part in conjuncts(sure.claim.args[0])}
    fixed = [assumed(h) for h in fact.goal.hypotheses if not h.is_random and h not in supplied]
    # The rule opens every `surely`, so one that is needed whole goes through it as part of an `or`.
    whole = all_of(known.claim for known in fixed if known.claim.op == "surely")

    def tactic(goal: Goal) -> Proof:
        if whole is TRUE:
            return Draft(goal).then("outcome").by(fact.proves)
        packed = apply("or", whole, FALSE)
        unpack = partial(_from, packed)
        return Draft(goal).have(packed, recalled).then("outcome").have(whole, unpack).by(fact.proves)

    return derived(claim, *fact.granted, *fixed, by=tactic)


def _from(hypothesis: Term, goal: Goal) -> Proof:
    return Draft(goal).keep([hypothesis]).by(arith)


def _discharged(facts: Iterable[tuple[Fact, Term]], claim: Term, by: Tactic) -> Fact:
    """A claim under the hypotheses of some facts, each without those of the formula beside it."""
    facts = tuple(facts)
    kept = (h for fact, local in facts for h in fact.goal.hypotheses if h not in conjuncts(local))
    goal = Goal(tuple(dict.fromkeys(kept)), claim)
    return Fact(goal, by(goal))


def supposing(premise: Fact, fact: Fact) -> Fact:
    """A fact that assumes a formula, with a proof of that formula in its place."""
    others = (h for h in fact.goal.hypotheses if h not in conjuncts(premise.claim))
    support = Fact(Goal(tuple(others), TRUE), _BY_HYPOTHESIS, fact.granted)
    return resting_on(
        (premise, support),
        fact.claim,
        lambda goal: Draft(goal).have(premise.claim, premise.proves).by(fact.proves),
    )


def generalised(variable: Term, where: Term, fact: Fact) -> Fact:
    """A fact about an arbitrary member of a range, as a `forall`."""
    claim = apply("forall", variable, where, fact.claim)
    if any(
        variable in sure.claim.free or variable in all_of(sure.goal.hypotheses).free for sure in fact.granted
    ):
        return _over_countable(variable, where, fact)
    whole = _discharged([(fact, where)], claim, partial(_fixing, variable, fact))
    return Fact(whole.goal, whole.proof, fact.granted)


def _fixing(variable: Term, fact: Fact, goal: Goal) -> Proof:
    return step(goal, "fix", variable, by=fact.proves)


def _over_countable(variable: Term, where: Term, fact: Fact) -> Fact:
    """What holds almost surely at each integer of a range holds almost surely at all of them at once."""
    flag = apply("ind", fact.claim)
    each = generalised(variable, where, almost_surely(derived(flag > 0, fact)))
    whole = generalised(variable, where, derived(apply("integer", variable), assumed(where)))
    size = apply("finite_set", apply("setof", variable, where, variable))
    countable = derived(apply("or", size, whole.claim), whole)
    together = at_outcome(
        cited("countable", countable, each, R=formula(where, variable), W=formula(flag, variable))
    )

    def tactic(goal: Goal) -> Proof:
        draft = Draft(goal).then("fix", variable).then("instance", together.claim, variable, by=recalled)
        return draft.by(recalled)

    return derived(apply("forall", variable, where, fact.claim), together, by=tactic)


def by_cases(test: Term, holding: Fact, failing: Fact) -> Fact:
    """One claim, from a fact that assumes the test and one that assumes its opposite."""
    if (holding.granted or failing.granted) and not test.is_random:
        return at_outcome(by_cases(test, almost_surely(holding), almost_surely(failing)))
    joined = _discharged(
        [(holding, test), (failing, negate(test))],
        holding.claim,
        lambda goal: step(goal, "cases", test, by=[holding.proves, failing.proves]),
    )
    return Fact(joined.goal, joined.proof, tuple(dict.fromkeys((*holding.granted, *failing.granted))))


def implication(premise: Term, fact: Fact) -> Fact:
    """A fact that assumes a premise, as what that implies."""
    claim = implies(premise, fact.claim)
    return by_cases(premise, derived(claim, fact), derived(claim, assumed(negate(premise))))


def for_witness(existence: Fact, variable: Term, fact: Fact) -> Fact:
    """A fact that assumes of a fresh variable what an `exists` says of some value."""
    local = all_of((range_at(existence.claim, variable), body_at(existence.claim, variable)))
    others = (h for h in fact.goal.hypotheses if h not in conjuncts(local))
    support = Fact(Goal(tuple(others), TRUE), _BY_HYPOTHESIS, fact.granted)

    def tactic(goal: Goal) -> Proof:
        draft = Draft(goal).have(existence.claim, existence.proves)
        return draft.then("obtain", existence.claim, variable).by(fact.proves)

    return resting_on((existence, support), fact.claim, tactic)


def summed(relation: Callable[..., Term], sums: Sequence[Term], each: Fact) -> Fact:
    """A homogeneous linear relation of sums, from a `forall` which says that it holds term by term."""
    index, slots = each.claim.args[0], _slots(len(sums))

    def at_index(goal: Goal) -> Proof:
        return step(goal, "instance", each.claim, index, by=recalled)

    def tactic(goal: Goal) -> Proof:
        return step(goal, "summation", relation(*slots), slots, tuple(sums), index, by=[at_index, recalled])

    return derived(relation(*sums), each, by=tactic)


def averaged(relation: Callable[..., Term], moments: Sequence[Term], pointwise: Fact, *finite: Fact) -> Fact:
    """A linear relation of moments, from the facts that it holds of their integrands and these are finite."""
    slots = _slots(len(moments))

    def tactic(goal: Goal) -> Proof:
        return step(goal, "average", relation(*slots), slots, tuple(moments), by=recalled)

    return derived(relation(*moments), almost_surely(pointwise), *finite, by=tactic)


def _slots(number: int) -> tuple[Term, ...]:
    return tuple(var(f"slot_{k}") for k in range(number))
