"""Likely answers to the kernel's questions about a model. Each must still be proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import exp, isfinite, log, pi, sqrt

from derivations import terms
from derivations.kernel import Evaluator, Model, Question
from derivations.search.refute.balls import Balls
from derivations.search.refute.continuum import estimate, is_estimated, landmarks, layers
from derivations.search.refute.unfolding import Unsupported, unfoldings
from derivations.search.refute.unfolding.values import entrywise
from derivations.terms import FALSE, PI, TRUE, ZERO, Problem, Term, lift, substitute

#: SymPy has no limit on its work, so it gets nothing larger.
MAX_SYMBOLIC = 80
#: Common constants, each made from a fraction, with the way back to it in floats.
_SHAPES: tuple[tuple[Callable[[Term], Term], Callable[[float], float]], ...] = (
    (lambda r: r, float),
    (terms.exp, log),
    (terms.log, exp),
    (terms.sqrt, lambda x: x * x),
    (lambda r: r * PI, lambda x: x / pi),
    (lambda r: terms.sqrt(r * PI), lambda x: x * x / pi),
    (lambda r: terms.sqrt(r / PI), lambda x: x * x * pi),
)


def guesses(question: Question) -> Iterator[Term]:
    """Best first. A number is recognised from its estimate before SymPy is asked."""
    term = question.term
    try:
        unfolding = next(unfoldings(Problem(TRUE, question.hypotheses), 2))
        written = unfolding.unfold(term)
        if term.is_formula:
            yield TRUE if Balls({})(written) else FALSE
            return
    except (StopIteration, Unsupported, ArithmeticError):
        yield from [TRUE] * term.is_formula
        return
    for method in (_recognised, _symbolic):
        with suppress(Unsupported, ArithmeticError):
            yield entrywise(partial(_exact, method), written)


def _exact(method: Callable[[Term], Term], number: Term) -> Term:
    def visit(part: Term) -> Term:
        if not is_estimated(part):
            return part
        if part.is_formula and part.operator.binds:
            return TRUE if Balls({})(part) else FALSE
        whole = part.operator.binds or part.op in ("E", "limit", "limit_up")
        return method(part) if whole else part.rebuild(*map(visit, part.args))

    return Evaluator(Model()).value(visit(number), {})


def _recognised(term: Term) -> Term:
    """The simplest constant within the error of the estimate, or an extremum's value at a landmark."""
    value, error = estimate(term, {})
    if not isfinite(value + error):
        raise Unsupported
    if term.op in ("sup", "inf"):
        (names, _, body), error = layers(term), 1e-9 * (1 + abs(value))
        for mark in landmarks(term)[0] if len(names) == 1 else ():
            if abs(estimate(there := substitute(body, {names[0]: mark}), {})[0] - value) <= error:
                return there
    found = []
    for shape, undo in _SHAPES:
        with suppress(ValueError, ArithmeticError):
            middle = undo(abs(value))
            spread = abs(undo(abs(value) + error) - middle) + 1e-12
            near = Fraction(middle).limit_denominator(max(1, min(10_000, int(sqrt(0.02 / spread)))))
            if abs(near - middle) <= spread:
                found.append((near.denominator + abs(near.numerator), shape(lift(near))))
    if not found:
        raise Unsupported
    size = min(found, key=lambda pair: pair[0])[1] if abs(value) > error else ZERO
    return size if value > 0 else -size


def _symbolic(term: Term) -> Term:
    if term.size > MAX_SYMBOLIC:
        raise Unsupported
    from derivations.search.refute.closed_forms import closed_form  # SymPy takes long to import

    return closed_form(term)
