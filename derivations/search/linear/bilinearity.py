"""Moving sums through products and inner products.

A sum is split into basic sums, whose terms have no part that is the same for all of them. Then either each
sum of inner products is folded into an inner product with a sum of arrays, or each of those is opened.
"""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.kernel.words import Word
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.lemmas import Value, use
from derivations.search.linear.preparation import prepared, sizes, tidy_indices
from derivations.search.linear.relations import by_normal_form, factors_of, gram_atoms, relations_of
from derivations.search.structures.atoms import (
    atoms,
    evident,
    ground,
    is_evident,
    new,
    one_name_each,
    ring_of,
)
from derivations.search.structures.expansion import by_index
from derivations.search.structures.linearity import averaged
from derivations.terms import COMPARISONS, ONE, ZERO, Term, apply, eq, lift, product, total
from derivations.terms.arrays import array, inner, matmul, plus, scale, transpose
from derivations.terms.binders import body_at, is_indexed, limits, range_at
from derivations.terms.binding import alike

MAX_PARTS, MAX_PEELED = 24, 4
#: The names of indices, from the outside in. They sort in that order, so normal forms do not depend on them.
_STEMS = "ijklm"
_STATED = (*COMPARISONS, "equal")


class Part(NamedTuple):
    """A multiple of a sum of numbers; or of the inner product of a sum of arrays with `other`."""

    weight: Term
    whole: Term
    other: Term | None = None

    @property
    def value(self) -> Term:
        return self.whole if self.other is None else inner(self.whole, self.other)


def summing(like: Term, index: Term, body: Term) -> Term:
    """The sum of numbers or of arrays over the range of another."""
    return apply("sums" if body.is_array else "sum", index, range_at(like, index), body)


def family(whole: Term) -> dict[str, Value]:
    """The values that make a lemma's sum of arrays this one."""
    return {"R": partial(range_at, whole), "F": partial(body_at, whole), **sizes(whole)}


def with_opened(draft: Draft, whole: Term, other: Term) -> tuple[Draft, Term]:
    """Go on knowing an inner product with a sum of arrays as a sum of numbers, which is returned too."""
    index = new("i", draft.goal, whole, other)
    opened = summing(whole, index, inner(body_at(whole, index), other))

    def by_lemma(goal: Goal) -> Proof:
        return use(Draft(goal), "linear.inner_of_sum", Y=other, **family(whole)).by(evident)

    return draft.have(eq(inner(whole, other), opened), by_lemma), opened


def flattened(draft: Draft, *, fold: bool, depth: int = 0) -> Draft:
    """Write the sums by basic ones. Inside a sum, that is done to the claim alone."""

    def found(ops: tuple[str, ...]) -> list[Term]:
        return atoms(ops, draft.goal.claim, *(() if depth else ground(draft.goal)))

    if depth >= len(_STEMS):
        raise Stuck(draft.goal)
    if not found(("sum", "sums")):
        return draft
    draft = _peeled(one_name_each(draft))
    for whole in found(("sums",)) if fold else ():
        draft = _split_arrays(draft, whole, depth)
    draft = draft if fold else _opened(draft, depth)
    for whole in found(("sum",)):
        if whole in found(("sum",)) and any(part.is_array for part in whole.args[2].walk()):
            draft = _split_numbers(draft, whole, fold, depth)
    for count in (s for s in found(("sum",)) if s.args[0] not in s.args[2].free and is_indexed(s)):
        with suppress(Stuck):
            first, last = limits(count)
            value = ring_of(draft.goal).simplify((last - first + 1) * count.args[2])
            draft = draft.then("rewrite", count, value, by=_by_counting)
    return one_name_each(draft)


def _by_counting(goal: Goal) -> Proof:
    ends = frozenset().union(*(end.free for end in limits(goal.claim.args[0])))
    return Draft(goal).keep(h for h in ground(goal) if h.free <= ends).by()


def _peeled(draft: Draft) -> Draft:
    """Take the last terms off the sums of arrays that are short, or a little longer than another."""
    for _ in range(4 * MAX_PEELED):
        goal = draft.goal
        sums = list(filter(is_indexed, atoms(["sums"], goal.claim, *ground(goal))))
        for whole in sums:
            first, last = limits(whole)
            excesses = (
                ring_of(goal).simplify(last - end) for end in (first - 1, *(limits(s)[1] for s in sums))
            )
            empty = is_evident(goal, last < first)
            if empty or any(e.op == "num" and 0 < e.value <= MAX_PEELED for e in excesses):
                values: dict[str, Value] = {
                    "F": partial(body_at, whole),
                    "a": first,
                    "b": last,
                    **sizes(whole),
                }
                with suppress(Stuck):
                    known = use(draft, "linear.empty_sum" if empty else "linear.last_term", **values)
                    draft = known.then("rewrite", whole, known.goal.hypotheses[-1].args[1], by=evident)
                    draft = one_name_each(tidy_indices(draft))
                    break
        else:
            break
    return draft


def _opened(draft: Draft, depth: int) -> Draft:
    """Write each inner product with a sum of arrays as a sum of numbers."""

    def stated() -> tuple[Term, ...]:
        return (draft.goal.claim, *(() if depth else ground(draft.goal)))

    squares = [t for t in atoms(["pow"], *stated()) if t.args[0].op == "norm" and t.args[1] is lift(2)]
    for term in (*squares, *gram_atoms(*stated())):
        if atoms(["sums"], term) and (normal := relations_of(draft.goal).words.normal(term)) is not term:
            draft = draft.then("rewrite", term, normal, by=by_normal_form)
    for atom in gram_atoms(*stated()):
        word = relations_of(draft.goal).word_of(atom)
        place = next((k for k, letter in enumerate(word) if letter.atom.op == "sums"), None)
        if place is not None:
            whole, other = word[place].atom, _cofactor(word, place)
            draft, opened = with_opened(draft, whole, other)
            draft = draft.then("rewrite", atom, opened, by=partial(_by_way_of, middle=inner(whole, other)))
    return draft


def _by_way_of(goal: Goal, middle: Term) -> Proof:
    return step(goal, "chain", middle, "eq", "eq", by=[by_normal_form, evident])


def _cofactor(word: Word, place: int) -> Term:
    """The array whose inner product with one letter is the trace of the word."""
    rest = factors_of(word[place + 1 :] + word[:place])
    other = matmul(*rest) if rest else apply("identity", word[place].atom.shape[0])
    return other if word[place].transposed else transpose(other)


def _inside(goal: Goal, fold: bool, depth: int) -> Draft:
    """What is known of other sums has no bearing on a term."""
    plain = Draft(goal).keep(
        h for h in goal.hypotheses if not (h.op in _STATED and atoms(("sum", "sums"), h))
    )
    ready = prepared(plain.goal)
    return flattened(Draft(ready.goal, plain.steps + ready.steps), fold=fold, depth=depth + 1)


def _term(goal: Goal, whole: Term, index: Term, fold: bool, depth: int) -> Goal:
    """A goal whose claim begins with the sum's term, after all that the hypotheses tell about it."""
    body = body_at(whole, index)
    claim = eq(body, apply("zeros", *body.shape) if body.is_array else ZERO)
    return _inside(goal.assuming(range_at(whole, index)).showing(claim), fold, depth).goal


def _scaled(factor: Term, a: Term) -> Term:
    return a if factor is ONE else scale(factor, a)


def _split_numbers(draft: Draft, whole: Term, fold: bool, depth: int) -> Draft:
    index = new(_STEMS[depth], draft.goal, whole)
    inside = _term(draft.goal, whole, index, fold, depth)
    relations, parts = relations_of(inside), []
    for body, weight in by_index(inside, relations.value(inside.claim.args[0]), index).items():
        parts.append(Part(weight, summing(whole, index, body)))
        if fold and len(varying := gram_atoms(body)) == 1:
            word, factor = relations.word_of(varying[0]), ring_of(inside).simplify(_without(body, varying[0]))
            places = [k for k, letter in enumerate(word) if index in letter.atom.free]
            if len(places) == 1 and ring_of(inside).equal(factor * varying[0], body):
                folded = summing(whole, index, _scaled(factor, word[places[0]].atom))
                parts[-1] = Part(weight, folded, _cofactor(word, places[0]))
    if len(parts) == 1 and parts[0].weight is ONE and alike(parts[0].whole, whole):
        return draft
    value = total(product((part.weight, part.value)) for part in parts)
    return draft.then("rewrite", whole, value, by=partial(_termwise, parts=parts, fold=fold, depth=depth))


def _without(body: Term, atom: Term) -> Term:
    if body is atom or body.op not in ("mul", "div"):
        return ONE if body is atom else body
    return body.rebuild(*(_without(arg, atom) for arg in body.args))


def _termwise(goal: Goal, parts: list[Part], fold: bool, depth: int) -> Proof:
    """A sum equals a combination of parts, as its terms do."""
    if len(parts) > MAX_PARTS:
        raise Stuck(goal)
    draft, sums = Draft(goal), []
    for part in parts:
        draft, opened = (
            (draft, part.whole) if part.other is None else with_opened(draft, part.whole, part.other)
        )
        sums.append(opened)

    def relation(whole: Term, *slots: Term) -> Term:
        return eq(whole, total(product((part.weight, slot)) for part, slot in zip(parts, slots, strict=True)))

    def each(one: Goal) -> Proof:
        inside = _inside(one, fold, depth)
        return inside.by(relations_of(inside.goal).identity)

    whole = goal.claim.args[0]
    draft = averaged(draft, [whole, *sums], relation, each, new(_STEMS[depth], draft.goal))
    links = [
        eq(part.value, opened) for part, opened in zip(parts, sums, strict=True) if part.other is not None
    ]
    draft = draft.keep([*links, relation(whole, *sums)])
    for link in links:
        draft = draft.then("rewrite", link.args[1], link.args[0], by=evident)
    return draft.by(evident)


def _split_arrays(draft: Draft, whole: Term, depth: int) -> Draft:
    index = new(_STEMS[depth], draft.goal, whole)
    inside = _term(draft.goal, whole, index, True, depth)
    test = array(new("z", draft.goal, whole), *whole.shape)
    pieces, parts = [], []
    for word, coefficient in relations_of(inside).remainder(inside.claim.args[0])[0].items():
        places = [k for k, letter in enumerate(word) if index in letter.atom.free]
        for factor, weight in by_index(inside, coefficient, index).items():
            if not places:
                constant = matmul(*factors_of(word)) if word else apply("identity", whole.shape[0])
                parts.append(Part(weight * inner(constant, test), summing(whole, index, factor)))
                pieces.append(scale(weight * parts[-1].whole, constant))
                continue
            start, end = places[0], places[-1] + 1
            before, core, after = map(factors_of, (word[:start], word[start:end], word[end:]))
            basic = summing(whole, index, _scaled(factor, matmul(*core)))
            other = matmul(*map(transpose, before[::-1]), test, *map(transpose, after[::-1]))
            parts.append(Part(weight, basic, other))
            pieces.append(_scaled(weight, matmul(*before, basic, *after)))
    value = plus(*pieces) if pieces else apply("zeros", *whole.shape)
    if alike(value, whole):
        return draft

    def tested(goal: Goal) -> Proof:
        if goal.claim.op != "forall":
            return evident(goal)
        fixed, opened = with_opened(Draft(goal).then("fix", test.args[0]), whole, test)
        combined = total(product((part.weight, part.value)) for part in parts)
        fixed = fixed.then("chain", opened, "eq", "eq", by=evident)
        termwise = partial(_termwise, parts=parts, fold=True, depth=depth)
        return fixed.then("chain", combined, "eq", "eq", by=termwise).by(by_normal_form)

    def by_lemma(goal: Goal) -> Proof:
        return use(Draft(goal), "linear.tested", tested, x=whole, y=value, **sizes(whole)).by(evident)

    return draft.then("rewrite", whole, value, by=by_lemma)
