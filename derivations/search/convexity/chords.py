"""That a formula lies below or above its chords, from the way in which it is put together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.search.convexity.formulas import compositions, degree, leading, polynomial, split, times
from derivations.search.convexity.properties import in_range, recalled, stated_of
from derivations.search.convexity.steps import (
    as_unknowns,
    at_point,
    defined_at,
    fixed,
    identity,
    instance,
    invoke,
    last,
    mix,
    name_of,
    rewritten,
    square,
    stated,
    without_moduli,
)
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.linear.combining import Summand, by_summands, generally
from derivations.search.strategy import Search
from derivations.search.structures.atoms import evident, exposed, ground, new
from derivations.search.structures.linearity import averaged
from derivations.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    conjuncts,
    domain,
    eq,
    exp,
    log,
    smooth,
    substitute,
    total,
    var,
)
from derivations.terms.arrays import minus
from derivations.terms.binders import body_at, function, range_at


class Chord(NamedTuple):
    """A formula's value between two points is at most its chord there, less t(1 - t) times the bend."""

    #: Its values between the points, at the first and at the second.
    values: tuple[Term, Term, Term]
    bend: Term
    proof: Proof


def below(t: Term, between: Term, first: Term, second: Term, bend: Term = ZERO) -> Term:
    chord = t * first + (1 - t) * second
    return between <= (chord if bend is ZERO else chord - t * (1 - t) * bend)


@dataclass(frozen=True)
class Segment:
    """The point at a share t of the way from v to u. Formulas are in the fresh point x."""

    search: Search
    #: Its hypotheses are those of every proof here. They say that t is between 0 and 1.
    context: Goal
    x: Term
    u: Term
    v: Term
    t: Term
    #: What is known of x at all three points.
    where: Term = TRUE

    def values(self, term: Term) -> tuple[Term, Term, Term]:
        between, first, second = (
            at_point(term, self.x, p) for p in (mix(self.t, self.u, self.v), self.u, self.v)
        )
        return between, first, second

    def statement(self, chord: Chord) -> Term:
        return below(self.t, *chord.values, chord.bend)

    def given(self, draft: Draft, chord: Chord) -> Draft:
        """Go on with a chord, in a draft whose hypotheses are the context's and more."""

        def by(goal: Goal) -> Proof:
            return Draft(goal).keep(self.context.hypotheses).by(lambda _: chord.proof)

        return draft.have(self.statement(chord), by)

    def _shown(self, term: Term, bend: Term, by: Callable[[Draft], Proof]) -> Chord:
        values = self.values(term)
        return Chord(values, bend, by(Draft(self.context.showing(below(self.t, *values, bend)))))

    def _varies(self, term: Term) -> bool:
        return name_of(self.x) in term.free

    def chord(self, term: Term) -> Chord:
        """That a number is convex along the segment. A concave one is asked for as `-term`."""
        self.search.spend(self.context, 2)
        if degree(term, name_of(self.x)) <= 2:
            return self._quadratic(term)
        for way in (self._by_hypothesis, self._by_structure, self._of_exponentials, self._by_outer_function):
            with suppress(Stuck):
                return way(term)
        raise Stuck(self.context)

    def flat(self, term: Term) -> Chord:
        """A chord without its bend, which is not negative."""
        chord = self.chord(term)
        return chord if chord.bend is ZERO else self.weakened(chord, ZERO)

    def weakened(self, chord: Chord, bend: Term) -> Chord:
        a, b, c, p, q, t = map(var, "abcpqt")
        values = dict(zip((a, b, c, p, q, t), (*chord.values, chord.bend, bend, self.t), strict=True))
        given = [t >= 0, t <= 1, q <= p, below(t, a, b, c, ZERO if chord.bend is ZERO else p)]
        given[2] = q <= 0 if chord.bend is ZERO else p >= 0 if bend is ZERO else q <= p
        claim = below(t, a, b, c, ZERO if bend is ZERO else q)
        by: list[Tactic] = [evident, evident, self._without_share, lambda _: chord.proof]
        draft = Draft(self.context.showing(below(self.t, *chord.values, bend)))
        return Chord(chord.values, bend, generally(draft, given, claim, values, by).by(evident))

    def _without_share(self, goal: Goal) -> Proof:
        with suppress(Stuck):
            return evident(goal)
        return Draft(goal).keep(h for h in goal.hypotheses if self.t not in h.free).by(self.search.solve)

    def _quadratic(self, term: Term) -> Chord:
        bend = ZERO
        if degree(term, name_of(self.x)) == 2:
            bend = at_point(leading(term, self.x), self.x, minus(self.u, self.v))
        return self._shown(term, bend, lambda draft: draft.by(polynomial))

    def _combined(self, term: Term, parts: Sequence[tuple[Term, Chord]]) -> Chord:
        """The term is a sum of multiples of formulas with chords. No multiplier is negative."""
        bend = total(
            c.bend if weight is ONE else weight * c.bend for weight, c in parts if c.bend is not ZERO
        )
        summands = [
            Summand(w, self.statement(c), partial(_proved, proof=c.proof, context=self.context))
            for w, c in parts
        ]
        by = partial(by_summands, summands=summands, sign=self._without_share, identity=_by_ring)
        return self._shown(term, bend, lambda draft: draft.by(by))

    def _by_structure(self, term: Term) -> Chord:
        factor, core = split(term, self.x)
        if core.op == "add":
            return self._combined(term, [(ONE, self.chord(times(factor, part))) for part in core.args])
        if factor not in (ONE, -ONE):
            for sign in (ONE, -ONE):
                with suppress(Stuck):
                    self._without_share(self.context.showing(times(sign, factor) >= 0))
                    return self._combined(term, [(times(sign, factor), self.chord(times(sign, core)))])
            raise Stuck(self.context)
        if term is not times(factor, core):
            return self._combined(term, [(ONE, self.chord(times(factor, core)))])
        if core.op == "sum" and not self._varies(core.args[1]):
            return self._of_sum(term, factor, core)
        if (core.op, factor) in (("max", ONE), ("min", -ONE), ("abs", ONE)):
            parts = (*core.args, -core.args[0]) if core.op == "abs" else [times(factor, a) for a in core.args]
            return self._of_maximum(term, [self.flat(part) for part in parts])
        if (core.op, factor) in (("sup", ONE), ("inf", -ONE)) and not self._varies(core.args[1]):
            return self._of_supremum(term, factor, core)
        if core.op == "norm" and factor is ONE and degree(core.args[0], name_of(self.x)) == 1:
            between, first, second = self.values(core.args[0])
            return self._shown(
                term,
                ZERO,
                lambda draft: rewritten(
                    invoke(draft, "norm_chord", first, x=first, y=second, t=self.t),
                    mix(self.t, first, second),
                    between,
                    identity,
                ).by(evident),
            )
        raise Stuck(self.context)

    def _at_index(self, binder: Term) -> tuple[Segment, Term]:
        index = new(binder.args[0].name, self.context, binder, self.x, self.u, self.v, self.t)
        return replace(self, context=self.context.assuming(range_at(binder, index))), index

    def _of_sum(self, term: Term, sign: Term, binder: Term) -> Chord:
        inside, index = self._at_index(binder)
        each = inside.chord(times(sign, body_at(binder, index)))
        bends = [] if each.bend is ZERO else [apply("sum", index, range_at(binder, index), each.bend)]

        def relation(between: Term, first: Term, second: Term, *bend: Term) -> Term:
            return below(self.t, *(times(sign, part) for part in (between, first, second)), *bend)

        def by(draft: Draft) -> Proof:
            slots = tuple(var(f"?slot{k}") for k in range(3 + len(bends)))
            sums = (*self.values(binder), *(_renamed(b, draft.goal) for b in bends))
            termwise: Tactic = lambda goal: inside.given(Draft(goal), each).by(evident)  # noqa: E731
            return draft.then("summation", relation(*slots), slots, sums, index, by=termwise).by(evident)

        bends = [_renamed(b, self.context) for b in bends]
        return self._shown(term, bends[0] if bends else ZERO, by)

    def _of_maximum(self, term: Term, parts: Sequence[Chord]) -> Chord:
        def by(draft: Draft) -> Proof:
            for part in parts:
                draft = self._raised(self.given(draft, part), part, *self.values(term)[1:], _by_order)
            return draft.keep(below(self.t, part.values[0], *self.values(term)[1:]) for part in parts).by(
                _general
            )

        return self._shown(term, ZERO, by)

    def _raised(self, draft: Draft, chord: Chord, first: Term, second: Term, by: Tactic) -> Draft:
        """Go on with a chord through larger values at the ends. `by` proves that they are larger."""
        a, b, c, p, q, t = map(var, "abcpqt")
        values = dict(zip((a, b, c, p, q, t), (*chord.values, first, second, self.t), strict=True))
        given = [t >= 0, t <= 1, below(t, a, b, c), b <= p, c <= q]
        return generally(draft, given, below(t, a, p, q), values, [evident, evident, evident, by, by])

    def _of_supremum(self, term: Term, sign: Term, binder: Term) -> Chord:
        inside, index = self._at_index(binder)
        between, first, second = self.values(binder)

        def bounds_all(goal: Goal) -> Proof:
            draft = Draft(goal).then("fix", index)
            ends = times(sign, first), times(sign, second)
            draft = self._raised(inside.given(draft, each), each, *ends, self._without_share)
            return draft.keep([last(draft)]).by(_general)

        def by(draft: Draft) -> Proof:
            some, member = apply("exists", *between.args[:2], TRUE), new("some", draft.goal, index)
            draft = draft.have(some, self._without_share).then("obtain", some, member)
            bound = self.t * first + (1 - self.t) * second
            return draft.then("extremum", between, bound, member, by=[evident, bounds_all]).by(evident)

        each = inside.flat(times(sign, body_at(binder, index)))
        return self._shown(term, ZERO, by)

    def _by_hypothesis(self, term: Term) -> Chord:
        """The term is a function that a hypothesis calls convex, at an affine or a convex argument."""
        if not any(part.op == "call" and self._varies(part) for part in exposed(term)):
            raise Stuck(self.context)
        for argument, outer in compositions(term, self.x, self.context):
            found = [
                pair for pair in stated_of(self.context, outer) if pair[1].op in ("convex", "strongly_convex")
            ]
            for _, known in sorted(found, key=lambda pair: pair[1].op == "convex"):
                with suppress(Stuck):
                    return self._composed(term, argument, known, partial(recalled, f=outer))
        raise Stuck(self.context)

    def _composed(self, term: Term, argument: Term, known: Term, by: Tactic) -> Chord:
        """`by` proves that the outer function is convex. It is monotone, or the argument is affine."""
        between, first, second = self.values(argument)
        mixed, is_affine = mix(self.t, first, second), degree(argument, name_of(self.x)) == 1
        bend = known.args[1] / 2 * square(minus(first, second)) if known.op == "strongly_convex" else ZERO
        if argument.is_array and not is_affine:
            raise Stuck(self.context)

        def script(draft: Draft) -> Proof:
            draft = defined_at(
                draft.have(known, by), known, first, second, self.t, by=partial(in_range, self.search)
            )
            facts = [last(draft := without_moduli(draft))]
            if not is_affine:
                draft = self._monotone(draft, known.args[0], argument)
                facts.append(last(draft))
            elif mixed is not between:
                draft = draft.have(eq(mixed, between), identity if argument.is_array else polynomial)
                return rewritten(draft.keep([*facts, last(draft)]), mixed, between).by(_by_ring)
            return draft.keep(facts).by(_by_ring)

        return self._shown(term, bend, script)

    def _monotone(self, draft: Draft, outer: Term, argument: Term) -> Draft:
        """The outer function is no larger at the argument's value than on the argument's chord."""
        between, first, second = self.values(argument)
        a = new("a", draft.goal, outer)
        b = new("b", draft.goal, outer, a)
        for sign in (ONE, -ONE):
            with suppress(Stuck):
                each = self.flat(times(sign, argument))
                order = apply("and", range_at(outer, b), times(sign, a) <= times(sign, b))
                rises = apply(
                    "forall",
                    a,
                    range_at(outer, a),
                    apply("forall", b, order, body_at(outer, a) <= body_at(outer, b)),
                )
                done = self.given(draft.have(rises, partial(self._of_constants, outer)), each)
                return instance(
                    done, rises, between, mix(self.t, first, second), by=partial(in_range, self.search)
                )
        raise Stuck(draft.goal)

    def _of_constants(self, outer: Term, goal: Goal) -> Proof:
        """A claim about the outer function, which the points have no bearing on."""
        moving = (self.u.free | self.v.free | self.t.free) - outer.free
        kept = (h for h in goal.hypotheses if h.free.isdisjoint(moving))
        return Draft(goal).keep(kept).by(self.search.solve)

    def _by_outer_function(self, term: Term) -> Chord:
        """The term is an elementary function of one number."""
        for argument, outer in compositions(term, self.x, self.context):
            z, _, body = outer.args
            unknown = any(part.op == "call" and z in part.free for part in body.walk())
            if argument.is_array or unknown or degree(body, z) == 1:
                continue
            for where in self._intervals(argument, z, body):
                with suppress(Stuck):
                    known = apply("convex", function(z, body, where))
                    proof = Draft(self.context.showing(known)).by(partial(self._on_line, outer))
                    return self._composed(
                        term, argument, known, partial(_proved, proof=proof, context=self.context)
                    )
        raise Stuck(self.context)

    def _intervals(self, argument: Term, z: Term, body: Term) -> Iterator[Term]:
        """Ranges for the outer function that hold its argument."""
        known = substitute(self.where, {argument: z})
        stated = [part for part in conjuncts(known) if z in part.free and not self._varies(part)]
        if stated:
            yield all_of(stated)
        elif all(z not in condition.free for condition in domain(body)):
            yield TRUE
        for where in (z > 0, z >= 0) if argument is not self.x else ():
            with suppress(Stuck):
                for value in self.values(argument)[1:]:
                    self._without_share(self.context.showing(substitute(where, {z: value})))
                yield where
                return

    def _on_line(self, outer: Term, goal: Goal) -> Proof:
        moving = (self.u.free | self.v.free | self.t.free) - goal.claim.free
        kept = (h for h in ground(goal) if h.free.isdisjoint(moving))
        return Draft(goal).keep(kept).by(partial(by_secants, self.search))

    def _of_exponentials(self, term: Term) -> Chord:
        """The logarithm of a sum of exponentials of convex formulas."""
        if term.op != "log" or term.args[0].op not in ("sum", "add"):
            raise Stuck(self.context)
        inner_sum, t = term.args[0], self.t
        whole, first, second = self.values(inner_sum)
        is_sum = inner_sum.op == "sum"
        inside, index = self._at_index(inner_sum) if is_sum else (self, ZERO)
        parts = [body_at(inner_sum, index)] if is_sum else inner_sum.args
        if not all(part.op == "exp" for part in parts):
            raise Stuck(self.context)
        chords = [inside.flat(part.args[0]) for part in parts]
        level = exp(t * log(first) + (1 - t) * log(second))
        signs = [whole > 0, first > 0, second > 0]

        def relation(a: Term, b: Term, c: Term) -> Term:
            return a <= level * t / first * b + level * (1 - t) / second * c

        def termwise(goal: Goal) -> Proof:
            draft, facts = Draft(goal), []
            for each in chords:
                values = dict(zip("abc", each.values, strict=True))
                draft = use(
                    inside.given(draft, each), "convexity.exp_chord", t=t, B=first, C=second, **values
                )
                facts.append(last(draft))
            return draft.keep(facts).by(evident if is_sum else _by_ring)

        def by(draft: Draft) -> Proof:
            for sign in signs:
                draft = draft.have(sign, self.search.solve)
            if is_sum:
                draft = averaged(draft, (whole, first, second), relation, termwise, index)
            else:
                draft = draft.have(relation(whole, first, second), termwise)
            return use(draft, "convexity.log_chord", t=t, A=whole, B=first, C=second).by(evident)

        return self._shown(term, ZERO, by)


def _renamed(binder: Term, goal: Goal) -> Term:
    index = new("j", goal, binder)
    return binder.rebuild(index, range_at(binder, index), body_at(binder, index))


def _proved(goal: Goal, proof: Proof, context: Goal) -> Proof:
    return Draft(goal).keep(context.hypotheses).by(lambda _: proof)


def _by_ring(goal: Goal) -> Proof:
    return arith(goal, 3, (True, False))


def _by_order(goal: Goal) -> Proof:
    return Draft(goal).keep(()).by(evident)


def _general(goal: Goal) -> Proof:
    return arith(goal, 6, (False,))


def by_secants(search: Search, goal: Goal) -> Proof:
    """An elementary function of one number is convex: by its second derivative, or by cases."""
    f = goal.claim.args[0]

    def each(left: Goal) -> Proof:
        draft, (low, high, z) = fixed(Draft(left), 3)
        if FALSE not in smooth(body_at(f, z), z):
            return draft.by(
                lambda inside: step(inside, "concave", z, low, high, False, False, by=search.scalar)
            )
        return draft.by(search.scalar)

    return invoke(Draft(goal), "convex_by_secants", ZERO, each, **as_unknowns(f)).by(stated)
