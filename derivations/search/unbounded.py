"""Whether the family under a supremum or an infimum is unbounded, judged by its growth far out.

This only ever withholds a verdict, so it needs no proof.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derivations.kernel import Evaluator, Model
from derivations.kernel.polynomials import TooLarge
from derivations.kernel.smt import contradictory
from derivations.search.consequences import Formulas, ends
from derivations.search.refute import find_example
from derivations.terms import (
    BINDERS,
    MOMENTS,
    TRUE,
    CaptureError,
    Problem,
    Term,
    apply,
    fresh,
    lift,
    ne,
    sqrt,
    substitute,
    variables,
)
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import UNKNOWN
from derivations.terms.sequences import DIMENSION

#: Each is the square of the last, so that even log(log(x)) rises by equal steps.
_SCALES = tuple(lift(2**bits) for bits in (128, 256, 512))
#: Where parameters are tried: each within 1/20 of one of these, away from special values.
_TYPICAL = tuple(Fraction(n, 100) for n in (35, -35, 135, -135, 735, -735))


def extremum_of(condition: Term) -> Term | None:
    """The supremum or infimum, if the condition says that its family is bounded."""
    match condition:
        case Term("forall", (bound, where, Term("le", (low, high)))):
            for op, extremum, member in (("sup", high, low), ("inf", low, high)):
                if extremum.op == op and extremum.args == (bound, where, member):
                    return extremum
    return None


def unbounded_at(known: Formulas, extremum: Term) -> list[tuple[Term, Term]] | None:
    """Values of the parameters at which the family is unbounded, if it is at all the typical ones tried."""
    names: dict[Term, Term] = {}
    for part in _unknown_constants(extremum, frozenset()):
        names.setdefault(part, fresh("c", extremum, *known, *names.values()))
    try:
        extremum, *given = (substitute(formula, names) for formula in (extremum, *known))
    except CaptureError:
        return None
    vectors = {part.args[0] for part in extremum.walk() if part.op == "entry"}
    if any(part.op in (*UNKNOWN, "rvar") for part in extremum.walk()) or any(vectors & h.free for h in given):
        return None
    first = None
    for values in _typical_points(tuple(given), extremum):
        point = Model(tuple((v, apply("vector", x) if v in vectors else x) for v, x in values.items()))
        if not any(_diverges(extremum, path, point) for path in _paths(extremum, vectors)):
            return None
        first = first or point
    meant = {name: part for part, name in names.items()}
    return None if first is None else [(meant.get(v, v), value) for v, value in first.values]


def _unknown_constants(term: Term, bound: frozenset[Term]) -> Iterator[Term]:
    """Moments and values of unknown functions that no binder reaches into: they are parameters too."""
    if term.op in ("call", *MOMENTS):
        yield from () if term.free & bound else (term,)
    else:
        for arg in term.args:
            yield from _unknown_constants(arg, bound | {term.args[0]} if term.op in BINDERS else bound)


def _typical_points(known: Formulas, extremum: Term) -> Iterator[dict[Term, Term]]:
    everything = variables(extremum)
    parameters = [v for v in everything if v is not DIMENSION]
    plain = tuple(h for h in known if not any(part.op in ("forall", "exists") for part in h.walk()))

    def near(v: Term, value: Fraction) -> Formulas:
        if apply("integer", v) in known:
            return (v >= lift(value),) if value > 0 else (v <= lift(value),)
        return v > value - Fraction(1, 20), v < value + Fraction(1, 20)

    def meeting(wish: Formulas) -> dict[Term, Term] | None:
        mentioned = (apply("eq", v, v) for v in everything)
        found = find_example(Problem(TRUE, (*plain, *wish, *mentioned)))
        return {v: x for v, x in found.values if v in everything} if found else None

    wishes = [tuple(f for v in parameters for f in near(v, value)) for value in _TYPICAL]
    for v in parameters:
        others = [ne(other, 0) for other in parameters if other is not v]
        wishes += [(*near(v, value), *others) for value in _TYPICAL]
    found = False
    for wish in dict.fromkeys(wishes):
        if not contradictory((*plain, *wish), 1) and (values := meeting(wish)) is not None:
            found = True
            yield values
    if not found and (values := meeting(())) is not None:
        yield values


def _paths(extremum: Term, vectors: set[Term]) -> Iterator[list[Term]]:
    """Members that run off to infinity, or close in on an end of the range or a likely pole."""
    numbers = [lift(abs(part.value)) for part in extremum.walk() if part.op == "num"][:4]
    poles = [*numbers, *map(sqrt, numbers), *(v for v in variables(extremum) if v not in vectors)]
    centres = dict.fromkeys((lift(0), *ends(extremum), *poles, *(-pole for pole in poles)))
    for sign in (1, -1):
        far = [sign * scale for scale in _SCALES]
        if extremum.args[0] in vectors:
            yield [apply("vector", value) for value in far]
        else:
            yield far
            yield from ([end + 1 / value for value in far] for end in centres)


def _diverges(extremum: Term, path: list[Term], point: Model) -> bool:
    """Whether the values along the path move outwards, by steps that do not shrink."""
    a, b, c = (body_at(extremum, member) * (1 if extremum.op == "sup" else -1) for member in path)
    tests = (*(range_at(extremum, member) for member in path), a < b, 9 * (b - a) < 10 * (c - b))
    with suppress(ArithmeticError, TooLarge):
        evaluator = Evaluator(point)
        return all(evaluator.holds(test, evaluator.constants) for test in tests)
    return False
