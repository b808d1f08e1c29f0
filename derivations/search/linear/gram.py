"""Claims that are linear in inner products and traces.

The claim's gap is written as a combination of the hypotheses' gaps, plus squares: those of the plain inner
product, and those of each semidefinite matrix in view. This is the dual of a semidefinite program.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import ORDERINGS
from derivations.kernel.words import Word
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.linear import multipliers
from derivations.search.linear.combining import Summand, by_sign, by_summands
from derivations.search.linear.multipliers import Block, System
from derivations.search.linear.parameters import GRAM, Field, Form, Points, leaves
from derivations.search.linear.relations import Relations, factors_of, gram_atoms, relations_of
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, ground, linear_in
from derivations.terms import ONE, ZERO, Term, apply, eq, lift, var
from derivations.terms.arrays import inner, matmul, plus, scale

MAX_BASIS, MAX_UNKNOWNS = 14, 400
_STRICTNESS = var("?strictness")


class Metric(NamedTuple):
    """The form that takes X and Y to the inner product of X with `left` Y `right`. Both are semidefinite."""

    left: Term | None = None
    right: Term | None = None

    def __call__(self, a: Term, b: Term) -> Term:
        return inner(a, matmul(*(m for m in (self.left, b, self.right) if m is not None)))

    def fits(self, a: Term) -> bool:
        return all(m is None or m.shape[0] is size for m, size in zip(self, a.shape, strict=True))

    def by_definition(self, goal: Goal, a: Term) -> Proof:
        """The square of an array is not negative."""
        if self.left is None:
            return Draft(goal).keep(()).by(arith)
        sizes = dict(zip("nk", a.shape, strict=True))
        if self.right is None:
            return use(Draft(goal), "linear.semidefinite_form", A=self.left, X=a, **sizes).by(evident)
        return use(Draft(goal), "linear.semidefinite_forms", A=self.left, B=self.right, X=a, **sizes).by(
            evident
        )


class _Squares(NamedTuple):
    metric: Metric
    basis: list[Term]
    block: Block


def by_multipliers(search: Search, goal: Goal, cases: int = 2) -> Proof:
    """An inequality, from the hypotheses as they stand."""
    if goal.claim.op not in ORDERINGS:
        raise Stuck(goal)
    relations, ring = relations_of(goal), Field(ground(goal))
    wanted = relations.value(gap(goal.claim)[1])
    stated = {h: relations.value(gap(h)[1]) for h in goal.hypotheses if h.op in (*ORDERINGS, "eq")}
    metrics = list(
        {relations.words.normal(h.args[0]): h.args[0] for h in goal.hypotheses if h.op == "psd"}.values()
    )
    arrays = (*metrics, *(rule.gap for rule in relations.rules.values()))
    weights = [c for a in arrays for c in relations.combination(a).values()]
    parameters = ring.parameters(wanted, list(stated.values()), weights)
    target = ring.linear_form(wanted, parameters)
    forms = {
        h: form for h, f in stated.items() if (form := ring.linear_form(f, parameters)) and set(form) - {ONE}
    }
    forms = _connected(target or {}, forms, relations)
    if target is None or not gram_atoms(*target, *(atom for form in forms.values() for atom in form)):
        raise Stuck(goal)

    system = System(dict(target))
    strict = goal.claim.op in ("lt", "gt")
    mark = {_STRICTNESS: ONE} if strict else {}
    for h, form in forms.items():
        system.unknown(form | (mark if h.op in ("lt", "gt") else {}), signed=h.op != "eq")
    slack = system.unknown({ONE: ONE} | mark, signed=True)
    if strict:
        system.target[_STRICTNESS] = lift(1) / 1000
        system.spare.add(system.unknown({_STRICTNESS: -ONE}, signed=True))
    entries = gram_atoms(wanted, *(stated[h] for h in forms))
    squares = list(_blocks(system, entries, metrics, relations, ring, parameters))
    search.spend(goal, 1 + len(system.columns) / 8)
    if len(system.columns) > MAX_UNKNOWNS:
        raise Stuck(goal)
    values = multipliers.solve(system, ring, Points(parameters, ground(goal)), partial(search.spend, goal))
    if values is None:
        raise Stuck(goal)

    summands = [Summand(c, h, evident) for c, h in zip(values, forms, strict=False) if c is not ZERO]
    for metric, basis, block in squares:
        matrix = [[values[j] for j in row] for row in block]
        for pivot, a in _completed_squares(matrix, basis, ring, relations):
            summands.append(Summand(pivot, metric(a, a) >= 0, partial(metric.by_definition, a=a)))
    if values[slack] is not ZERO:
        summands.append(Summand(values[slack], ONE > 0, evident))
    return _dividing(search, goal, summands, cases)


def _dividing(search: Search, goal: Goal, summands: list[Summand], cases: int) -> Proof:
    """Where a divisor in the summands can be 0, that case gets multipliers of its own."""
    relations, ring = relations_of(goal), Field(ground(goal))
    numbers = [s.weight for s in summands] + [
        a.args[0] for s in summands for a in atoms(["scale"], s.formula)
    ]
    divisors = (f for c in numbers for f, e in ring.factors(ring.normal(c))[1].items() if e < 0)
    divisor = next((f for f in divisors if not relations.ring.nonzero(f)), None)
    if divisor is None:
        return by_summands(goal, summands, partial(by_sign, search), relations.identity)

    def vanishing(case: Goal) -> Proof:
        for leaf in sorted(leaves(divisor), key=lambda leaf: leaf.order) if cases else ():
            found = linear_in(case, divisor, [leaf])
            if found is not None and relations.ring.nonzero(found[1][0]) and leaf.op not in (*GRAM, "norm"):
                draft = Draft(case).then("rewrite", leaf, relations.ring.simplify(-found[0] / found[1][0]))
                with suppress(Stuck):
                    return draft.by(relations_of(draft.goal).equality)
                return draft.by(partial(by_multipliers, search, cases=cases - 1))
        raise Stuck(case)

    by: list[Tactic] = [vanishing, partial(_dividing, search, summands=summands, cases=cases)]
    return step(goal, "cases", eq(divisor, 0), by=by)


def _connected(target: Form, forms: dict[Term, Form], relations: Relations) -> dict[Term, Form]:
    """The hypotheses that share an atom or an array with the claim, or with another that does."""

    def marks(form: Form) -> set[Term]:
        arrays = {letter.atom for atom in form if atom.op in GRAM for letter in relations.word_of(atom)}
        return (set(form) | arrays) - {ONE}

    reached, own = marks(target), {h: marks(form) for h, form in forms.items()}
    for _ in forms if reached else ():
        reached = reached.union(*(more for more in own.values() if more & reached))
    return {h: form for h, form in forms.items() if own[h] & reached or not reached}


def halves(word: Word, relations: Relations) -> Iterator[Term]:
    """The arrays of which the trace of a word is an inner product, but for the longer halves."""
    is_number = word[0].term.shape[0] is ONE
    for turn in (word, relations.turned(word)):
        for start in range(1 if is_number else len(turn)):
            turned = turn[start:] + turn[:start]
            for length in range(1, (len(word) + 1) // 2 + 1):
                yield matmul(*factors_of(turned[-length:]))
            if not is_number:
                yield apply("identity", turned[0].term.shape[0])


def _images(basis: list[Term], relations: Relations) -> Iterator[Term]:
    """The longer arrays whose squares a rule shortens, as that of X R z where R inverts XᵀX + I."""
    letters = dict.fromkeys(letter.term for lead in relations.rules if len(lead) > 1 for letter in lead)
    for letter, a in product(letters, basis):
        if letter.shape[1] is a.shape[0] and letter.op != "inverse" and letter.shape[0] is not ONE:
            image = matmul(letter, a)
            square = relations.words.normal(inner(image, image))
            if not relations.remainder(image)[1] and relations.reduced(square) is not square:
                yield image


def _blocks(
    system: System,
    entries: Sequence[Term],
    metrics: Sequence[Term],
    relations: Relations,
    ring: Field,
    parameters: set[Term],
) -> Iterator[_Squares]:
    """Add a matrix of unknowns for each metric and each shape of array."""
    bases: dict[tuple[Term, Term], dict[Term, None]] = {}
    for half in (half for atom in entries for half in halves(relations.word_of(atom), relations)):
        bases.setdefault(half.shape, {})[half] = None
    for image in _images([a for members in bases.values() for a in members], relations):
        bases.setdefault(image.shape, {})[image] = None
    for (rows, columns), members in bases.items():
        basis = sorted(members, key=lambda a: a.order)[:MAX_BASIS]
        lefts, rights = ([m for m in metrics if m.shape[0] is size] for size in (rows, columns))
        choices = [(Metric(), basis), *((Metric(m), basis) for m in lefts)]
        short = [a for a in basis if a.op == "identity"] or basis[:3]
        choices += [(Metric(*pair), short) for pair in product(lefts, rights) if pair[0] is not pair[1]]
        for metric, chosen in choices:
            with suppress(_NotLinear):
                yield _Squares(metric, chosen, _block(system, metric, chosen, relations, ring, parameters))


class _NotLinear(Exception):
    pass


def _block(
    system: System,
    metric: Metric,
    basis: list[Term],
    relations: Relations,
    ring: Field,
    parameters: set[Term],
) -> Block:
    forms = {}
    for i, j in combinations_with_replacement(range(len(basis)), 2):
        entry = relations.value(metric(basis[i], basis[j]))
        if (form := ring.linear_form(entry if i == j else 2 * entry, parameters)) is None:
            raise _NotLinear
        forms[i, j] = form
    unknowns = {place: system.unknown(form, signed=False) for place, form in forms.items()}
    system.blocks.append(
        [[unknowns[min(i, j), max(i, j)] for j in range(len(basis))] for i in range(len(basis))]
    )
    return system.blocks[-1]


def _completed_squares(
    matrix: list[list[Term]], basis: list[Term], ring: Field, relations: Relations
) -> Iterator[tuple[Term, Term]]:
    """A semidefinite form as a sum of multiples of squares, by the decomposition LDLᵀ."""

    def risk(k: int) -> tuple[object, ...]:
        return not relations.ring.is_positive(matrix[k][k], strict=True), matrix[k][k].order

    while live := [k for k in range(len(basis)) if matrix[k][k] is not ZERO]:
        k = min(live, key=risk)
        pivot, row = matrix[k][k], matrix[k]
        shares = [entry if entry is ZERO else ring.simplify(entry / pivot) for entry in row]
        parts = [a if c is ONE else scale(c, a) for c, a in zip(shares, basis, strict=True) if c is not ZERO]
        yield pivot, plus(*parts)
        matrix = [
            [old if ZERO in (c, r) else ring.simplify(old - c * r) for old, r in zip(line, row, strict=True)]
            for line, c in zip(matrix, shares, strict=True)
        ]
