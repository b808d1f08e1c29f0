"""Equations between arrays as rules that rewrite words, completed as for a Gröbner basis."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from derivations.kernel import Goal, Proof
from derivations.kernel.words import Combination, Letter, Word, words_of, written
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.linear.parameters import GRAM
from derivations.search.structures.atoms import atoms, evident, exposed, indexed, ring_of
from derivations.terms import ONE, ZERO, Term, apply, eq, ne, substitute
from derivations.terms.arrays import matmul, minus, plus, scale, transpose
from derivations.terms.binders import limits

MAX_RULES, MAX_OVERLAPS, MAX_LENGTH, MAX_STEPS = 24, 80, 6, 300


@dataclass(frozen=True, eq=False)
class Rule:
    """An array that is 0: by a hypothesis, or as a combination of multiples of other rules."""

    gap: Term
    source: Term | tuple[Multiple, ...]


class Multiple(NamedTuple):
    weight: Term
    rule: Rule
    left: tuple[Term, ...] = ()
    right: tuple[Term, ...] = ()
    transposed: bool = False

    @property
    def term(self) -> Term:
        return matmul(*self.left, transpose(self.rule.gap) if self.transposed else self.rule.gap, *self.right)


def is_zero(a: Term) -> Term:
    return eq(a, apply("zeros", *a.shape))


def is_array_equation(formula: Term) -> bool:
    return formula.op == "equal" and all(side.is_array for side in formula.args)


def factors_of(word: Word) -> tuple[Term, ...]:
    return tuple(letter.term for letter in word)


def _weight(word: Word) -> tuple[Any, ...]:
    return len(word), [(letter.atom.order, letter.transposed) for letter in word]


def _letters(a: Term) -> Word:
    if a.op == "matmul":
        return (*_letters(a.args[0]), *_letters(a.args[1]))
    return (Letter(a.args[0], True) if a.op == "transpose" else Letter(a),)


def by_normal_form(goal: Goal) -> Proof:
    """An equation whose sides multiply out to the same."""
    if goal.claim.op == "equal":
        return step(goal, "coefficients", (), (), by=_by_ring)
    return Draft(goal).then("multiply_out", (goal.claim,)).by(_by_ring)


def _by_ring(goal: Goal) -> Proof:
    if not ring_of(goal).equal(*goal.claim.args):
        raise Stuck(goal)
    return Proof("arith", (True,))


class Relations:
    """The rules that follow from a goal's equations between arrays."""

    def __init__(self, goal: Goal) -> None:
        self.words, self.ring = words_of(goal), ring_of(goal)
        self._listed = {h.args[0].args[0] for h in goal.hypotheses if h.op == "or" and h.args[0].op == "eq"}
        self.rules: dict[Word, Rule] = {}
        self._reduced: dict[Term, Term] = {}
        self._overlaps: list[tuple[Multiple, Multiple]] = []
        for h in sorted(filter(is_array_equation, goal.hypotheses), key=lambda h: h.order):
            rule = Rule(minus(*h.args), h)
            self._add((Multiple(ONE, rule),))
            self._add((Multiple(ONE, rule, transposed=True),))
        for _ in range(MAX_OVERLAPS):
            if self._overlaps and len(self.rules) < MAX_RULES:
                self._overlaps.sort(key=lambda pair: -pair[0].term.size)
                self._add(self._overlaps.pop())

    def combination(self, a: Term) -> Combination:
        simplified = ((word, self.ring.simplify(c)) for word, c in self.words.combination(a).items())
        return {word: c for word, c in simplified if c is not ZERO}

    def turned(self, word: Word) -> Word:
        """The transposed word."""
        normal = (
            self.words.normal(transpose(a.term)) if a.atom.shape != (ONE, ONE) else a.term for a in word
        )
        return tuple(_letters(a)[0] for a in normal)[::-1]

    def word_of(self, atom: Term) -> Word:
        """The word whose trace an inner product or a trace in normal form is."""
        if atom.op == "trace":
            return _letters(atom.args[0])
        return (*self.turned(_letters(atom.args[0])), *_letters(atom.args[1]))

    def _add(self, parts: tuple[Multiple, ...]) -> None:
        whole = plus(*(scale(part.weight, part.term) for part in parts))
        rest, used = self.remainder(whole)
        lead = max(rest, key=_weight, default=())
        if not lead or len(lead) > MAX_LENGTH or not self.ring.holds(ne(rest[lead], 0)):
            return
        share = 1 / rest[lead]
        gap = written({word: self.ring.simplify(c * share) for word, c in rest.items()}, *whole.shape)
        signed = (*parts, *(part._replace(weight=-part.weight) for part in used))
        source = tuple(part._replace(weight=self.ring.simplify(part.weight * share)) for part in signed)
        self.rules[lead] = Rule(gap, source)
        for other in self.rules:
            self._overlaps += [*self._overlapping(lead, other), *self._overlapping(other, lead)][
                : 4 - 2 * (other == lead)
            ]

    def _overlapping(self, a: Word, b: Word) -> Iterator[tuple[Multiple, Multiple]]:
        """The two ways to rewrite a word in which `b` begins inside `a`."""
        for k in range(a == b, len(a)):
            if a[k : k + len(b)] == b[: len(a) - k]:
                before, after, beyond = map(factors_of, (a[:k], a[k + len(b) :], b[len(a) - k :]))
                yield Multiple(ONE, self.rules[a], (), beyond), Multiple(-ONE, self.rules[b], before, after)

    def _rewriting(self, word: Word) -> Multiple | None:
        for lead, rule in self.rules.items():
            for k in range(len(word) - len(lead) + 1):
                if word[k : k + len(lead)] == lead:
                    return Multiple(ONE, rule, factors_of(word[:k]), factors_of(word[k + len(lead) :]))
        return None

    def remainder(self, a: Term) -> tuple[Combination, list[Multiple]]:
        """What no rule can rewrite, and the multiples of rules by which the array exceeds that."""
        rest, used = self.combination(a), []
        for _ in range(MAX_STEPS):
            words = sorted(rest, key=_weight, reverse=True)
            found = next(((w, multiple) for w in words if (multiple := self._rewriting(w))), None)
            if found is None:
                break
            used.append(found[1]._replace(weight=rest[found[0]]))
            for word, c in self.combination(found[1].term).items():
                rest[word] = self.ring.simplify(rest.get(word, ZERO) - used[-1].weight * c)
            rest = {word: c for word, c in rest.items() if c is not ZERO}
        return {word: c for word, c in rest.items() if self.reduced(c) is not ZERO}, used

    def _step(self, atom: Term) -> tuple[Multiple, Term] | None:
        """A multiple of a rule whose trace holds the atom, and the smaller value that this gives the atom."""
        word = self.word_of(atom)
        turns = [word, self.turned(word)]
        turns = [w[k:] + w[:k] for w in turns for k in range(len(w))]
        for multiple in filter(None, map(self._rewriting, turns)):
            trace = self.words.normal(apply("trace", multiple.term))
            # The atom is there twice if a rule takes a word to the opposite of its transpose.
            share = self.ring.simplify(substitute(trace, {atom: ONE}) - substitute(trace, {atom: ZERO}))
            multiple = multiple._replace(weight=1 / share if share.op == "num" and share.value else ONE)
            value = self.ring.simplify(atom - multiple.weight * trace)
            if all(self._rank(other) < self._rank(atom) for other in gram_atoms(value)):
                return multiple, value
        return None

    def _rank(self, atom: Term) -> tuple[Any, ...]:
        word = self.word_of(atom)
        return len(word), sorted((letter.atom.order for letter in word), reverse=True), atom.order

    def reduced(self, number: Term) -> Term:
        """A number in normal form, with each inner product and trace rewritten as far as the rules go."""
        if not self.rules:
            return number
        for atom in gram_atoms(number):
            if atom not in self._reduced:
                found = self._step(atom)
                self._reduced[atom] = atom if found is None else self.reduced(found[1])
        return self.ring.simplify(substitute(number, {a: self._reduced[a] for a in gram_atoms(number)}))

    def value(self, number: Term) -> Term:
        """A number multiplied out and rewritten, with its size for the trace of an identity matrix."""
        reduced = self.reduced(self.words.normal(number))
        return substitute(reduced, self._counts(reduced))

    def _counts(self, term: Term) -> dict[Term, Term]:
        """The values of the traces of identity matrices, and of the squares of signs."""
        ones = (s for s in indexed(["sum"], term) if s.args[2] is ONE and limits(s)[0] is ONE)
        squares = (p for p in atoms(["pow"], term) if p.args[0] in self._listed)
        stated = {s: limits(s)[1] for s in ones} | dict.fromkeys(squares, ONE)
        return {old: value for old, value in stated.items() if self.ring.holds(eq(old, value))}

    # Proofs

    def _knowing(self, draft: Draft, rule: Rule) -> Draft:
        if is_zero(rule.gap) in draft.goal.hypotheses:
            return draft
        if isinstance(rule.source, Term):
            by: Tactic = lambda goal: step(goal, "coefficients", (rule.source,), (ONE,), by=_stated)  # noqa: E731
            return draft.have(is_zero(rule.gap), by)
        for part in rule.source:
            draft = self._knowing(draft, part.rule)
        return draft.have(is_zero(rule.gap), partial(self._combining, parts=rule.source))

    def _combining(self, goal: Goal, parts: tuple[Multiple, ...]) -> Proof:
        equations, weights = tuple(is_zero(part.term) for part in parts), tuple(part.weight for part in parts)
        rules = {is_zero(part.term): part.rule for part in parts}

        def each(left: Goal) -> Proof:
            return _vanishing(left, rules[left.claim]) if left.claim in rules else self.identity(left)

        return step(goal, "coefficients", equations, weights, by=each)

    def rewritten(self, draft: Draft) -> Draft:
        """Rewrite the inner products and traces of a claim that is in normal form."""
        for _ in range(MAX_STEPS if self.rules else 0):
            found = sorted(gram_atoms(draft.goal.claim), key=self._rank, reverse=True)
            atom = next((atom for atom in found if self.reduced(atom) is not atom), None)
            if atom is None or (one := self._step(atom)) is None:
                break
            draft = self._knowing(draft, one[0].rule)
            draft = draft.then("rewrite", atom, one[1], by=partial(self._by_trace, multiple=one[0]))
        for count, size in self._counts(draft.goal.claim).items():
            draft = draft.then("rewrite", count, size, by=evident)
        return draft

    def _by_trace(self, goal: Goal, multiple: Multiple) -> Proof:
        trace = apply("trace", multiple.term)
        draft = Draft(goal).have(eq(trace, 0), partial(_vanishing, rule=multiple.rule))
        return draft.then("factor", eq(ZERO, self.words.normal(trace)), -multiple.weight).by(
            lambda left: Draft(left).then("multiply_out", (eq(trace, 0),)).by(_turned_round)
        )

    def condition(self, goal: Goal) -> Proof:
        """A lemma's hypothesis: an equation between arrays that the rules show, or something evident."""
        return self.identity(goal) if is_array_equation(goal.claim) else evident(goal)

    def equality(self, goal: Goal) -> Proof:
        """A weak comparison whose sides the rules rewrite to the same."""
        if goal.claim.op not in ("eq", "le", "ge"):
            raise Stuck(goal)
        return Draft(goal).have(eq(*goal.claim.args), self.identity).keep([eq(*goal.claim.args)]).by(evident)

    def identity(self, goal: Goal) -> Proof:
        """An equation between numbers or arrays, whose sides the rules rewrite to the same."""
        if goal.claim.op == "eq":
            if self.ring.equal(*goal.claim.args):
                return _by_ring(goal)
            return self.rewritten(Draft(goal).then("multiply_out", (goal.claim,))).by(_by_ring)
        rest, used = self.remainder(minus(*goal.claim.args))
        if rest:
            raise Stuck(goal)
        draft = Draft(goal)
        for part in used:
            draft = self._knowing(draft, part.rule)
        return draft.by(partial(self._combining, parts=tuple(used)))


def _stated(goal: Goal) -> Proof:
    return evident(goal) if goal.claim.op == "equal" else _by_ring(goal)


def _turned_round(goal: Goal) -> Proof:
    return Draft(goal).keep([eq(*reversed(goal.claim.args))]).by(arith)


def _vanishing(goal: Goal, rule: Rule) -> Proof:
    """A product with a factor that is 0, or its trace."""
    known = is_zero(rule.gap)
    return Draft(goal).keep([known]).then("rewrite", *known.args, by=evident).by(by_normal_form)


def gram_atoms(*terms: Term) -> list[Term]:
    """The inner products and traces that are not inside an array, a function's argument or a binder."""

    def visit(term: Term) -> Iterator[Term]:
        if term.op in GRAM:
            yield term
        elif term.op != "call" and len(exposed(term)) > 1:
            yield from (atom for arg in term.args if not arg.is_array for atom in visit(arg))

    return list(dict.fromkeys(atom for term in terms for atom in visit(term)))


@lru_cache(maxsize=64)
def _relations(hypotheses: tuple[Term, ...]) -> Relations:
    return Relations(Goal(hypotheses, ONE > ZERO))


def relations_of(goal: Goal) -> Relations:
    return _relations(goal.hypotheses)
