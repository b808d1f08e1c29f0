"""Instances of universal hypotheses, at the terms that a goal mentions."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice, permutations
from typing import NamedTuple, TypeAlias

from derivations.kernel import Goal, Proof
from derivations.kernel.bounds import bounds
from derivations.library import matching
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    evident,
    exposed,
    ground,
    is_evident,
    ring_of,
)
from derivations.terms import (
    COMPARISONS,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    conjuncts,
    implies,
    index_range,
    lift,
    ne,
    negate,
    substitute,
    var,
    variables,
)
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import alike
from derivations.terms.sorts import TermError

Binding: TypeAlias = Mapping[Term, Term]
#: The operators of the terms that suggest an instance: all that arithmetic cannot look into.
TRIGGERS: tuple[str, ...] = (
    "call",
    "entry",
    "sum",
    "prod",
    "sup",
    "inf",
    "Esign",
    "E",
    "P",
    "Var",
    "Cov",
    "at",
    "value",
)
TRIGGERS += ("derivative", "gradient", "norm", "inner", "pnorm", "maxnorm", "opnorm", "trace", "card")
MAX_TRIED, MAX_KEPT, MAX_MEMBERS = 300, 12, 6


class Universal(NamedTuple):
    """A `forall` hypothesis, opened with placeholders that no other term holds."""

    formula: Term
    holes: tuple[Term, ...]
    ranges: tuple[Term, ...]
    body: Term


@lru_cache(maxsize=2048)
def opened(formula: Term) -> Universal:
    holes, ranges, body = list[Term](), list[Term](), formula
    while body.op == "forall":
        holes.append(var(f"?{len(holes)}"))
        ranges.append(range_at(body, holes[-1]))
        body = body_at(body, holes[-1])
    return Universal(formula, tuple(holes), tuple(ranges), body)


def universals(goal: Goal) -> list[Universal]:
    return [opened(h) for h in goal.hypotheses if h.op == "forall"]


def _is_hole(term: Term) -> bool:
    return term.op == "var" and term.name.startswith("?")


def match(pattern: Term, term: Term, found: Binding) -> Binding | None:
    """Values for the placeholders that make the pattern the term, but for the names of bound variables."""
    if pattern.op != term.op and not (_is_hole(pattern) or pattern.op == "array"):
        return None
    return matching.match(pattern, term, {v.name: v for v in pattern.free if _is_hole(v)}, found)


def _solved(goal: Goal, pattern: Term, term: Term, found: Binding) -> Binding | None:
    """As `match`, for a function's value whose last argument is linear in the one placeholder left."""
    if (pattern.op, pattern.data, len(pattern.args)) != (
        term.op,
        term.data,
        len(term.args),
    ) or pattern.op != "call":
        return None
    head = match(pattern.rebuild(*pattern.args[:-1], term.args[-1]), term, found)
    argument = substitute(pattern.args[-1], head or {})
    left = list(filter(_is_hole, argument.free))
    if head is None or len(left) != 1 or _is_hole(pattern.args[-1]):
        return None
    ring = ring_of(goal)
    start, end = (substitute(argument, {left[0]: at}) for at in (ZERO, ONE))
    value = ring_of(goal.assuming(ne(ring.simplify(end - start), 0))).simplify(
        (term.args[-1] - start) / (end - start)
    )
    return (
        {**head, left[0]: value}
        if ring.equal(substitute(argument, {left[0]: value}), term.args[-1])
        else None
    )


def members(goal: Goal, bound: Term, where: Term) -> Iterator[Term]:
    """Terms that plainly lie in a range: the goal's variables, the range's ends, and simple numbers."""
    if where.op in ("member", "signs"):
        listed = (h.args[0] for h in goal.hypotheses if h.op == where.op and h.args[1] is where.args[1])
        yield from reversed(list(listed))
        yield from [apply("zeros", *where.args[1].args)] if where.args[1].op == "space" else []
        return
    ends = [end.value for end in bounds(conjuncts(where), bound)]
    named = [*variables(goal.claim), *reversed(variables(*ground(goal)))]
    inside = [ring_of(goal).simplify((ends[0] + ends[-1]) / 2)] if ends else []
    simple = [*ends, *inside, ZERO, ONE, *(end + step for end in ends for step in (1, -1)), lift(-1)]
    if apply("integer", bound) in conjuncts(where):
        named, simple = [v for v in named if apply("integer", v) in goal.hypotheses], ends or simple
    for value in dict.fromkeys((*named, *simple)):
        if is_evident(goal, substitute(where, {bound: value})):
            yield value


def _bindings(
    goal: Goal, universal: Universal, known: list[Term], *, guessing: bool, boldly: bool
) -> Iterator[Binding]:
    patterns = [part for part in atoms(TRIGGERS, universal.body) if any(map(_is_hole, part.free))]
    patterns.sort(key=lambda pattern: pattern.size)
    covered = frozenset().union(*(pattern.free for pattern in patterns))

    def matched(left: list[Term], found: Binding) -> Iterator[Binding]:
        if not left:
            yield found
            return
        if any(_is_hole(v) and v not in found for v in left[0].free):
            for term in known:
                more = match(left[0], term, found) or _solved(goal, left[0], term, found)
                yield from matched(left[1:], more) if more else ()
        yield from matched(left[1:], found)

    def completed(found: Binding) -> Iterator[Binding]:
        hole = next((hole for hole in universal.holes if hole not in found), None)
        if hole is None:
            yield found
            return
        where = substitute(universal.ranges[universal.holes.index(hole)], found)
        # A guess is worth it if no term could suggest the value, or if an extremum is at stake.
        is_last = len(found) + 1 == len(universal.holes)
        is_weight = boldly and len(bounds(conjuncts(where), hole)) == 2 and len(set(found.values())) > 1
        if hole not in covered or (is_last and (is_weight or atoms(("sup", "inf"), universal.body))):
            for value in islice(members(goal, hole, where), MAX_MEMBERS):
                yield from completed({**found, hole: value})

    for found in matched(patterns, {}):
        yield from completed(found) if guessing or len(found) == len(universal.holes) else ()


def specialise(goal: Goal, formula: Term, values: tuple[Term, ...]) -> Proof:
    """The tactic for an instance of a hypothesis."""
    draft = Draft(goal)
    for value in values:
        draft, formula = draft.then("instance", formula, value, by=_in_range), body_at(formula, value)
    return draft.by(evident)


def _in_range(goal: Goal) -> Proof:
    with suppress(Stuck):
        return evident(goal)
    if not any(part.op == "div" for part in goal.claim.walk()):
        raise Stuck(goal)
    return by_algebra(goal)


def instance_of(formula: Term, values: tuple[Term, ...]) -> Term:
    for value in values:
        formula = body_at(formula, value)
    return formula


def with_instance(draft: Draft, universal: Term, value: Term) -> Draft:
    """Go on with a `forall` hypothesis at a value; if that is not plainly in range, on that condition."""
    where = range_at(universal, value)
    if is_evident(draft.goal, where):
        return draft.then("instance", universal, value, by=evident)
    by: list[Tactic] = [lambda case: step(case, "instance", universal, value, by=evident), evident]
    return draft.have(
        implies(where, body_at(universal, value)), lambda goal: step(goal, "cases", where, by=by)
    )


def _if_in_range(draft: Draft, universal: Universal, values: tuple[Term, ...]) -> Draft:
    """An instance whose range is a comparison that may go either way, as for a monotone function."""
    at = dict(zip(universal.holes, values, strict=True))
    guard = all_of(substitute(where, at) for where in universal.ranges if where is not TRUE)
    if guard.op not in COMPARISONS or is_evident(draft.goal, negate(guard)):
        raise Stuck(draft.goal)

    def within(case: Goal) -> Proof:
        by = partial(specialise, formula=universal.formula, values=values)
        return Draft(case).have(body, by).by(evident)

    body = instance_of(universal.formula, values)
    return draft.have(implies(guard, body), lambda goal: step(goal, "cases", guard, by=[within, evident]))


def instantiated(draft: Draft, *, widely: bool = False, guessing: bool = True, boldly: bool = False) -> Draft:
    """Add the instances that speak of the claim's terms, or `widely` of the hypotheses' too.

    `boldly` also guesses the weight of a chord, and adds instances that hold only under a condition.
    """
    goal = draft.goal
    known = atoms(TRIGGERS, goal.claim, *(ground(goal) if widely else ()))
    for universal in universals(goal):
        if not widely and universal.body.op in ("integer", "or") and not atoms(TRIGGERS, universal.body):
            continue  # most likely a condition for being defined
        found = islice(_bindings(goal, universal, known, guessing=guessing, boldly=boldly), MAX_TRIED)
        choices = dict.fromkeys(tuple(binding[hole] for hole in universal.holes) for binding in found)
        bodies = {}
        for values in choices:
            with suppress(TermError):  # a random value cannot go under an expectation
                bodies[values] = instance_of(universal.formula, values)
        news = {
            v: sum(not any(alike(a, b) for b in known) for a in atoms(TRIGGERS, body))
            for v, body in bodies.items()
        }
        kept = 0
        for values in sorted(bodies, key=lambda values: (news[values], -len(set(values)))):
            body = bodies[values]
            if kept >= MAX_KEPT or (body.op not in ("forall", "exists") and is_evident(Goal((), body), body)):
                continue
            with suppress(Stuck):
                try:
                    draft = draft.have(body, partial(specialise, formula=universal.formula, values=values))
                except Stuck:
                    if not boldly:
                        raise
                    draft = _if_in_range(draft, universal, values)
                kept += 1
    return draft


def with_discrete_facts(draft: Draft) -> Draft:
    """That a sign is 1 or -1, and that the integers which a case compares differ by at least 1."""
    goal = draft.goal
    counts = {h.args[0]: h.args[1] for h in goal.hypotheses if h.op == "signs"}
    for sequence, index in (term.args for term in atoms(["entry"], goal.claim)):
        if sequence in counts and is_evident(goal, index_range(index, ONE, counts[sequence])):
            draft = draft.then("fact", "sign_entry", (sequence, counts[sequence], index))
    tests = [arg for term in atoms(("ind", "piecewise"), goal.claim) for arg in term.args if arg.is_formula]
    for test in tests:
        whole = [v for v in exposed(test) if v.op == "var" and apply("integer", v) in goal.hypotheses]
        for pair in permutations(whole[:3], 2):
            draft = draft.then("fact", "integer_gap", pair)
    return draft
