"""Likely answers to the kernel's questions about a model. Each must still be proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import isfinite, sqrt

from derivations.kernel import Evaluator, Model, Question
from derivations.search.refute.balls import Balls
from derivations.search.refute.continuum import estimate, is_estimated, landmarks, layers
from derivations.search.refute.unfolding import Unsupported, unfoldings
from derivations.search.refute.unfolding.values import entrywise
from derivations.terms import FALSE, TRUE, Problem, Term, lift, substitute

#: SymPy has no limit on its work, so it gets nothing larger.
MAX_SYMBOLIC = 80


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
    """A simple fraction within the error of the estimate, or an extremum's value at a landmark."""
    value, error = estimate(term, {})
    if not isfinite(value + error):
        raise Unsupported
    if term.op in ("sup", "inf"):
        (names, _, body), error = layers(term), 1e-9 * (1 + abs(value))
        for mark in landmarks(term)[0] if len(names) == 1 else ():
            if abs(estimate(there := substitute(body, {names[0]: mark}), {})[0] - value) <= error:
                return there
    near = Fraction(value).limit_denominator(max(1, min(10_000, int(sqrt(0.02 / (error + 1e-12))))))
    if abs(near - value) > error + 1e-12:
        raise Unsupported
    return lift(near)


def _symbolic(term: Term) -> Term:
    if term.size > MAX_SYMBOLIC:
        raise Unsupported
    from derivations.search.refute.closed_forms import closed_form  # SymPy takes long to import

    return closed_form(term)
