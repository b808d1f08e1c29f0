"""What the methods of calculus share: side conditions, and working out the values of terms.

A method takes a draft and returns it with more hypotheses. It neither reads nor changes the claim, so its
steps can be made the proof of whatever they have shown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from derivations.kernel import Goal, Proof, subgoals
from derivations.kernel.algebra import Algebra, algebra, branches
from derivations.kernel.polynomials import TooLarge
from derivations.library import lemma
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import formula, use
from derivations.search.scalar.forms import KINKS, transcendental
from derivations.search.scalar.sampling import samples_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    evident,
    exposed,
    namesakes,
    new,
    one_name_each,
    operators,
    replaced,
)
from derivations.search.structures.instances import instantiated
from derivations.terms import COMPARISONS, TRUE, Term, all_of, apply, eq, negate
from derivations.terms.approach import Approach
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import alike, skeleton

#: A draft that has shown something about a term, such as its value, with the term that it found.
Found: TypeAlias = tuple[Draft, Term]
#: The operators of numbers that hold a bound variable.
WITH_BINDERS = ("derivative", "oriented", "integral", "limit", "limit_up", "series", "sum")
_ARITHMETIC = (*COMPARISONS, "or", "not", "integer", "false")
_OPAQUE = ("call", "value", "P", "E", *WITH_BINDERS)
_OF_CALCULUS = ("integral", "integrable", "oriented", "tends", "tends_up", "differentiable_at", "continuous")
_MOST_VALUES = 40


class Methods(NamedTuple):
    #: For an operator, how to show that a term equals a simpler one.
    values: Mapping[str, Callable[[Work, Draft, Term], Found]]
    #: For an operator, how to prove a claim.
    claims: Mapping[str, Callable[[Work, Goal], Proof]]
    limit: Callable[[Work, Draft, Approach, Term], Found]
    #: Adds what is known of the functions in the claim that arithmetic is not told.
    laws: Callable[[Work, Draft], Draft]


def is_known(goal: Goal, statement: Term) -> bool:
    return any(alike(statement, h) for h in goal.hypotheses)


def plain(goal: Goal) -> tuple[Term, ...]:
    """The hypotheses that arithmetic can use."""
    return tuple(
        h for h in goal.hypotheses if h.op in _ARITHMETIC and operators(h).isdisjoint(("forall", "exists"))
    )


def ring(goal: Goal) -> Algebra:
    return algebra(plain(goal))


def proof_of(inner: Draft, statement: Term, by: Tactic = evident) -> Proof:
    return Draft(inner.goal.showing(statement), inner.steps).by(by)


def learnt(draft: Draft, inner: Draft, statement: Term, by: Tactic = evident) -> Draft:
    """Go on with one statement that follows in a draft which began at this one's goal."""
    return draft.have(statement, lambda _: proof_of(inner, statement, by))


def for_all(draft: Draft, x: Term, where: Term, statement: Term, proof: Proof) -> Draft:
    """Go on with a statement for each x in a range, given its proof at an arbitrary such x."""
    return draft.have(apply("forall", x, where, statement), lambda _: Proof("fix", (x,), (proof,)))


def law(draft: Draft, name: str, by: Tactic | Sequence[Tactic], x: Term, /, **values: Term) -> Draft:
    """As `use`, with each unknown function given as a term in x."""
    unknowns = lemma(name).unknowns
    return use(draft, name, by, **{k: formula(v, x) if unknowns[k].args else v for k, v in values.items()})


def in_like_names(*terms: Term) -> list[Term]:
    """The terms, with the parts that differ only in the names of bound variables written in one way."""
    firsts = namesakes(*terms)
    return [replaced(term, firsts) for term in terms]


def simplified(goal: Goal, term: Term) -> Term:
    return ring(goal).simplify(*in_like_names(term))


def tidy(goal: Goal, term: Term) -> Term:
    """The term or its normal form, whichever is shorter."""
    with suppress(TooLarge):
        short = simplified(goal, term)
        if short.size <= term.size and ring(goal).equal(*in_like_names(short, term)):
            return short
    return term


def _is_tail_bound(hypothesis: Term) -> bool:
    return hypothesis.op == "forall" and "P" in operators(hypothesis)


def _fixed(goal: Goal) -> Draft:
    """A claim about each point at an arbitrary one, with the equations that hold on the same range."""
    x = new(goal.claim.args[0].name, goal)
    draft, where = Draft(goal).then("fix", x), range_at(goal.claim, x)
    for h in goal.hypotheses:
        if (
            h.op == "forall"
            and range_at(h, x) is where
            and (h.args[2].op == "eq" or body_at(h, x) is draft.goal.claim)
        ):
            draft = draft.then("instance", h, x, by=evident)
    return draft


def _with_known_values(draft: Draft) -> Draft:
    for term in atoms(WITH_BINDERS, draft.goal.claim) if draft.goal.claim.op == "eq" else ():
        values = (h.args[1] for h in draft.goal.hypotheses if h.op == "eq" and h.args[0] is term)
        if (value := next((v for v in values if v is not term), None)) is not None:
            draft = draft.then("rewrite", term, value, by=evident)
    return draft


def _with_variables(goal: Goal) -> Draft:
    """Put variables for the terms that arithmetic cannot look into, so that points can be sampled."""
    draft = Draft(goal)
    for chance in atoms(["P"], goal.claim):
        draft = draft.have(all_of((chance >= 0, chance <= 1)), lambda left: Draft(left).keep(()).by(evident))
    while opaque := atoms(_OPAQUE, draft.goal.claim, *draft.goal.hypotheses):
        term, name = max(opaque, key=lambda each: each.order), new("v", draft.goal)
        draft = draft.then("let", name, term).then("rewrite", term, name, by=evident)
        draft = draft.keep(h for h in draft.goal.hypotheses if h is not eq(name, name))
    reached, before = draft.goal.claim.free, None
    while reached != before:
        before, reached = reached, reached.union(*(h.free for h in draft.goal.hypotheses if h.free & reached))
    return draft.keep(h for h in draft.goal.hypotheses if h.free <= reached)


@dataclass
class Work:
    search: Search
    methods: Methods
    #: The conditions that a method needed and could not show. They may hold nearer to a point.
    missed: list[Term] = field(default_factory=list)
    _under_way: set[object] = field(default_factory=set)
    _undone: dict[object, list[Term]] = field(default_factory=dict)
    _failed: set[Goal] = field(default_factory=set)

    def show(self, goal: Goal) -> Proof:
        """The tactic for side conditions."""
        claim = goal.claim
        if claim is TRUE or is_known(goal, claim):
            return evident(goal)
        if claim.op == "and":
            return step(goal, "split", by=self.show)
        if claim.op == "forall":
            return _fixed(goal).by(self.show)
        if claim.op in self.methods.claims:
            return self.methods.claims[claim.op](self, goal)
        if claim.op in ("surely", "finite"):
            return self.by_chance(goal)
        if claim.op == "or" and any(
            p.is_formula and p.op not in (*_ARITHMETIC, "and", "true") for p in exposed(claim)
        ):
            for part in sorted(claim.args, key=lambda part: not is_known(goal, part)):
                with suppress(Stuck):
                    return Draft(goal).have(part, self.show).by(evident)
        if goal in self._failed:
            raise Stuck(goal)
        try:
            return self._arithmetic(goal)
        except (Stuck, TooLarge):
            self._failed.add(goal)
            raise Stuck(goal) from None

    def by_chance(self, goal: Goal) -> Proof:
        """A claim about random variables, for the engine. What would lead it back here is left out."""
        kept = (h for h in goal.hypotheses if operators(h).isdisjoint(_OF_CALCULUS) and not _is_tail_bound(h))
        return Draft(goal).keep(kept).by(self.search.solve)

    def _arithmetic(self, goal: Goal) -> Proof:
        self.search.spend(goal, 1 / 2)
        draft = Draft(goal)
        if atoms(_OPAQUE, goal.claim):
            with suppress(Stuck):
                return _with_known_values(one_name_each(draft)).by(lambda left: arith(left, 1, (True,)))
            draft = self.rewritten(draft, [goal.claim], ("call", "derivative", "value"))
            draft = one_name_each(instantiated(draft, guessing=False))
        draft = self.methods.laws(self, draft)
        closed = bool(atoms(_OPAQUE, draft.goal.claim))
        kept = (h for h in plain(draft.goal) if closed or operators(h).isdisjoint(WITH_BINDERS))
        return draft.keep(kept).by(self._numbers)

    def closed(self, draft: Draft) -> Proof:
        """Arithmetic, with what has been shown of the limits, the integrals and the series."""
        draft = one_name_each(draft)
        return draft.keep(plain(draft.goal)).by(self._numbers)

    def _numbers(self, goal: Goal) -> Proof:
        for normalise in (True, False) if goal.claim.op == "eq" else (False, True):
            with suppress(Stuck):
                return arith(goal, 1, (normalise,))
        return _with_variables(goal).by(self._sampled)

    def _sampled(self, goal: Goal) -> Proof:
        samples = samples_of(goal)
        if not samples.allows(goal.claim):
            raise Stuck(goal)
        self.search.spend(goal, 2)
        if samples.size or transcendental(goal.claim):
            return self.search.scalar(goal)
        return by_algebra(goal)

    def holds(self, goal: Goal, statement: Term) -> bool:
        with suppress(Stuck):
            return bool(self.show(goal.showing(statement)))
        return False

    def needed(self, goal: Goal) -> Proof:
        """As `show`, for a condition that is worth noting if it fails."""
        if goal.claim.op == "and":
            return step(goal, "split", by=self.needed)
        try:
            return self.show(goal)
        except Stuck:
            self.missed.append(goal.claim)
            raise

    @contextmanager
    def once(self, goal: Goal, task: Term) -> Iterator[None]:
        """Fails if the task is under way, or has failed from the same hypotheses."""
        key = skeleton(task), frozenset(h for h in goal.hypotheses if h.op not in ("forall", "exists"))
        if key[0] in self._under_way or key in self._undone:
            self.missed += self._undone.get(key, [])
            raise Stuck(goal)
        self.search.spend(goal, 1)
        self._under_way.add(key[0])
        mark = len(self.missed)
        try:
            yield
        except Stuck:
            self._undone[key] = self.missed[mark:]
            raise
        finally:
            self._under_way.discard(key[0])

    def value_of(self, draft: Draft, term: Term) -> Found:
        return self.methods.values[term.op](self, draft, term)

    def _branch(self, draft: Draft, kink: Term) -> Found:
        for test, value in branches(kink):
            with suppress(Stuck):
                return draft.have(test, self.needed).have(eq(kink, value), evident), value
        raise Stuck(draft.goal)

    def rewritten(
        self, draft: Draft, terms: Iterable[Term], ops: Iterable[str], x: Term | None = None
    ) -> Draft:
        """Write their values, throughout the goal, for the parts of the terms that have these operators.

        With x, only for those in which it occurs.
        """
        pending, tried = atoms(ops, *terms), set[Term]()
        while pending and len(draft.steps) < _MOST_VALUES:
            term = pending.pop(0)
            if term in tried or not (x is None or x in term.free):
                continue
            start, mark = Draft(draft.goal), len(self.missed)
            try:
                if term.op in KINKS:
                    inner, value = self._branch(start, term)
                else:
                    inner, value = self.value_of(start, term)
            except (Stuck, TooLarge):
                tried.add(term)
                continue
            del self.missed[mark:]
            proof = proof_of(inner, eq(term, value), self.show)
            draft = draft.then("rewrite", term, value, by=lambda _, proof=proof: proof)  # type: ignore[misc]
            present = atoms(ops, draft.goal.claim, *plain(draft.goal))
            later = (*atoms(ops, value), *(replaced(other, {term: value}) for other in pending))
            pending = [other for other in dict.fromkeys(later) if other in present]
        return draft

    def evaluated(self, draft: Draft, term: Term, x: Term | None = None, *, kinks: bool = False) -> Found:
        """Show that the term equals one in which all that can be worked out has been."""
        ops = (*self.methods.values, *(KINKS if kinks else ()))
        if not atoms(ops, term):
            return draft, term
        inner = self.rewritten(
            Draft(draft.goal.showing(eq(term, new("value", draft.goal, term)))), [term], ops, x
        )
        value = inner.goal.claim.args[0]
        if value is term:
            return draft, term

        def replayed(goal: Goal) -> Proof:
            for each in inner.steps:
                goal = subgoals(goal, each.rule, *each.args)[-1]
            return Draft(goal, inner.steps).by(evident)

        return draft.have(eq(term, value), replayed), value

    def throughout(self, draft: Draft, x: Term, where: Term, body: Term, *, kinks: bool = False) -> Found:
        """As `evaluated`, for each x in a range. x must not be free in the goal."""
        inner, value = self.evaluated(Draft(draft.goal.assuming(where)), body, kinks=kinks)
        if value is body:
            return draft, body
        return for_all(draft, x, where, eq(body, value), proof_of(inner, eq(body, value))), value

    def restated(self, draft: Draft, known: Term, wanted: Term) -> Draft:
        """From one statement to another with the same operator, whose arguments are equal."""
        if alike(known, wanted):
            return draft.have(wanted, evident)
        draft = draft.have(known, evident).then("extensionality", known, wanted, by=self.show)
        return draft.have(wanted, evident)

    def either(
        self, draft: Draft, test: Term, method: Callable[[Draft], Found], statement: Callable[[Term], Term]
    ) -> Found:
        """Find a value where a test holds and where it fails, and show the statement about it."""
        if test in draft.goal.hypotheses or negate(test) in draft.goal.hypotheses:
            raise Stuck(draft.goal)
        under_way, self._under_way = self._under_way, set()
        try:
            found = [method(Draft(draft.goal.assuming(case))) for case in (test, negate(test))]
        finally:
            self._under_way = under_way
        (yes, first), (no, second) = found
        if self.holds(no.goal, eq(first, second)):
            value = first
        elif self.holds(yes.goal, eq(first, second)):
            value = second
        else:
            value = apply("piecewise", first, test, second, TRUE)
        proofs = tuple(proof_of(inner, statement(value), self.show) for inner, _ in found)
        return draft.have(statement(value), lambda _: Proof("cases", (test,), proofs)), value

    def have_all(self, draft: Draft, conditions: Iterable[Term]) -> Draft:
        for condition in conditions:
            draft = draft.have(condition, self.needed)
        return draft
