"""What is done to a goal before its arrays are reasoned about: instances, definitions and symmetry."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial

from derivations.kernel import Goal, Proof
from derivations.kernel.words import words_of, written
from derivations.search.drafts import Draft, Stuck, arith, step
from derivations.search.lemmas import use
from derivations.search.linear.relations import is_array_equation, relations_of
from derivations.search.structures.atoms import atoms, evident, exposed, ground, one_name_each, ring_of
from derivations.search.structures.instances import instantiated
from derivations.terms import BINDERS, Term, TermError, eq, ne
from derivations.terms.arrays import minus, transpose
from derivations.terms.binders import is_indexed, limits

MAX_DEFINITIONS = 16


def in_view(ops: Iterable[str], goal: Goal) -> list[Term]:
    """The terms with these operators in the claim, and in the hypotheses that are not quantified."""
    return atoms(ops, goal.claim, *ground(goal))


def sizes(a: Term, names: str = "nk") -> dict[str, Term]:
    """An array's shape, as the values of a lemma's unknowns."""
    return dict(zip(names, a.shape, strict=False))


@lru_cache(maxsize=256)
def prepared(goal: Goal) -> Draft:
    draft = Draft(goal)
    if any(h.op == "forall" for h in goal.hypotheses):
        draft = tidy_indices(instantiated(tidy_indices(draft), guessing=False))
        draft = tidy_indices(instantiated(draft, widely=True, guessing=False))
    return _spelt_out(draft)


@lru_cache(maxsize=256)
def defined(goal: Goal) -> Draft:
    """As `prepared`, without instances."""
    return _spelt_out(Draft(goal))


def _spelt_out(draft: Draft) -> Draft:
    if listed := tuple(h for h in draft.goal.hypotheses if h.op == "member" and h.args[1].op == "set"):
        draft = draft.then("unfold", "member", listed)
    draft = _with_symmetry(_substituted(_with_definitions(one_name_each(tidy_indices(draft)))))
    words = words_of(draft.goal)
    divisors = tuple(h for h in draft.goal.hypotheses if h.op == "ne" and words.normal(h) is not h)
    return draft.then("multiply_out", divisors) if divisors else draft


def tidy_indices(draft: Draft) -> Draft:
    """Write w(t - 1 + 1) as w(t)."""
    ends = [limits(s)[1] for s in in_view(["sums"], draft.goal) if is_indexed(s)]
    for term in (*in_view(["call"], draft.goal), *ends):
        if (
            all(arg.is_number for arg in term.args)
            and (tidy := ring_of(draft.goal).simplify(term)) is not term
        ):
            draft = draft.then("rewrite", term, tidy, by=partial(arith, modes=(True,)))
    return draft


def _with_definitions(draft: Draft) -> Draft:
    """Spell out what `invertible`, `pd` and `psd` say about products and transposes."""
    for h in draft.goal.hypotheses:
        if h.op == "pd":
            draft = use(draft, "linear.definite", A=h.args[0], n=h.args[0].shape[0])
            if in_view(("inverse", "invertible"), draft.goal):
                draft = use(draft, "linear.definite_inverse", A=h.args[0], n=h.args[0].shape[0])
    if inverses := tuple(h for h in draft.goal.hypotheses if h.op == "invertible"):
        draft = draft.then("unfold", "invertible", inverses)
    words = words_of(draft.goal)
    for h in (h for h in draft.goal.hypotheses if h.op == "psd"):
        if words.combination(minus(transpose(h.args[0]), h.args[0])):
            by = partial(lambda goal, h: step(goal, "unfold", "psd", (h,), by=evident), h=h)
            draft = draft.have(eq(transpose(h.args[0]), h.args[0]), by)
    return draft


def _substituted(draft: Draft) -> Draft:
    """Put values for the numbers and the arrays that an equation defines."""
    for _ in range(MAX_DEFINITIONS):
        for h, old, value in _definitions(draft.goal):
            with suppress(Stuck, TermError):
                done = draft.then("rewrite", old, value, by=partial(_solved, equation=h))
                draft = done.keep(f for f in done.goal.hypotheses if not _is_identity(f))
                break
        else:
            break
    return draft


def _is_identity(formula: Term) -> bool:
    return formula.op in ("eq", "equal") and formula.args[0] is formula.args[1]


def _solved(goal: Goal, equation: Term) -> Proof:
    if set(goal.claim.args) == set(equation.args):
        return Draft(goal).keep([equation]).by(evident)
    return relations_of(goal).identity(goal)


def _definitions(goal: Goal) -> Iterator[tuple[Term, Term, Term]]:
    def is_free_of(old: Term, value: Term) -> bool:
        return not any(part is old or (old.op == "array" and part is old.args[0]) for part in value.walk())

    equations = [h for h in goal.hypotheses if h.op == "eq" or is_array_equation(h)]
    coefficients = {part for a in in_view(("scale", "mul", "div"), goal) for part in exposed(a)}
    for h in equations:
        for old, value in (h.args, h.args[::-1]):
            is_name = old.op == "array" or (old.op in ("var", "call") and old in coefficients)
            is_name = is_name or (old.op == "sum" and old in coefficients and not atoms(BINDERS, value))
            if (
                is_name
                and is_free_of(old, value)
                and not (old.op == "call" and any(a.is_array for a in old.args))
            ):
                yield h, old, value
    words, ring = words_of(goal), ring_of(goal)
    for h in filter(is_array_equation, equations):
        parts = words.combination(minus(*h.args))
        for word in reversed(parts):
            if len(word) == 1 and not word[0].transposed and ring.holds(ne(parts[word], 0)):
                others = {w: ring.simplify(-c / parts[word]) for w, c in parts.items() if w != word}
                old, value = word[0].atom, written(others, *h.args[0].shape)
                if is_free_of(old, value) and old.op != "inverse" and all(len(w) < 2 for w in others):
                    yield h, old, value


def _with_symmetry(draft: Draft) -> Draft:
    """Tell the normal form of each letter that the equations show to be symmetric."""
    for _ in range(MAX_DEFINITIONS):
        relations = relations_of(draft.goal)
        turned = (lead[0].atom for lead in relations.rules if len(lead) == 1 and lead[0].transposed)
        square = (a for a in turned if a.shape[0] is a.shape[1])
        found = next((a for a in square if not relations.remainder(minus(transpose(a), a))[0]), None)
        if found is None or eq(transpose(found), found) in draft.goal.hypotheses:
            break
        draft = draft.have(eq(transpose(found), found), relations.identity)
    return draft
