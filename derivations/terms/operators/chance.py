"""Expectations, conditioning, independence and named laws.

An array, or `vector(X, Y)`, is a number too, so each operator takes random vectors and lists as they are.
"""

from derivations.terms.arrays import array, inner, matmul, norm
from derivations.terms.binders import bind
from derivations.terms.build import TRUE, all_of, any_of, apply, eq, exp, fresh, integrand, ne
from derivations.terms.operators.linear import alike, column, square
from derivations.terms.sorts import FORMULA, Kind, Sort, SortError
from derivations.terms.tree import Operator, Term, define


def _finite(g: Term) -> Term:
    return apply("finite", g)


def _centred(g: Term) -> Term:
    return g - apply("E", g)


def conditional(g: Term, given: Term) -> Term:
    """E[g | given], a random variable that is a function of what is given."""
    return apply("value", apply("regression", g, given), given)


def _bernoulli(x: Term, p: Term) -> Term:
    return all_of((apply("surely", any_of((eq(x, 0), eq(x, 1)))), eq(apply("E", x), p)))


def _rademacher(x: Term) -> Term:
    return all_of((apply("surely", any_of((eq(x, -1), eq(x, 1)))), eq(apply("E", x), 0)))


def _uniform(x: Term, a: Term, b: Term) -> Term:
    t = fresh("t", x, a, b)
    below = eq(apply("P", x <= t), (t - a) / (b - a))
    return all_of((a < b, apply("forall", t, all_of((a <= t, t <= b)), below)))


def _gaussian(x: Term, mean: Term, variance: Term) -> Term:
    """A law is determined by its moment generating function, if that is finite."""
    t = fresh("t", x, mean, variance)
    value = eq(apply("E", exp(t * x)), exp(t * mean + t**2 * variance / 2))
    return apply("forall", t, TRUE, all_of((_finite(exp(t * x)), value)))


def _gaussian_vector_sort(x: Term, mean: Term, covariance: Term) -> Sort:
    column(x), alike(x, mean), square(covariance), matmul(covariance, x)
    if mean.is_random or covariance.is_random:
        raise SortError("the mean and the covariance of a law must not be random")
    return FORMULA


def _gaussian_vector(x: Term, mean: Term, covariance: Term) -> Term:
    u = array(fresh("u", x, mean, covariance), *x.shape)
    each = apply("gaussian", inner(u, x), inner(u, mean), inner(u, matmul(covariance, u)))
    return all_of((apply("psd", covariance), bind("forall", u, TRUE, each)))


def _family_sort(family: Term) -> Sort:
    if family.args[1].is_random:
        raise SortError("the range of a family of random variables must not be random")
    return FORMULA


define(
    Operator("E", "n", averages=True, domain=lambda g: [_finite(g)]),
    Operator("P", "f", averages=True, facts=lambda term, _: [term >= 0, term <= 1]),
    Operator("Var", "n", averages=True, domain=lambda g: [_finite(g), _finite(integrand(apply("Var", g)))]),
    Operator(
        "Cov",
        "nn",
        averages=True,
        domain=lambda g, h: [_finite(g), _finite(h), _finite(_centred(g) * _centred(h))],
        definition=lambda g, h: apply("E", _centred(g) * _centred(h)),
    ),
    # The array of the means of the entries.
    Operator("mean", "a", lambda a: a.sort, averages=True, domain=lambda a: [_finite(norm(a))]),
    # The formula holds almost surely.
    Operator("surely", "f", FORMULA, averages=True),
    # The expectation of its absolute value is finite.
    Operator("finite", "n", FORMULA, averages=True),
    # A random variable that stands for an event.
    Operator("event", "n", FORMULA, definition=lambda a: ne(a, 0)),
    # Given an event.
    Operator(
        "Pgiven",
        "ff",
        averages=True,
        domain=lambda _, b: [apply("P", b) > 0],
        definition=lambda a, b: apply("P", all_of((a, b))) / apply("P", b),
    ),
    Operator(
        "Egiven",
        "nf",
        averages=True,
        domain=lambda g, b: [apply("P", b) > 0, _finite(g * apply("ind", b))],
        definition=lambda g, b: apply("E", g * apply("ind", b)) / apply("P", b),
    ),
    # regression(g, Y) takes y to E[g | Y = y]. Which version it is depends on the law of (g, Y) alone.
    Operator("regression", "no", Sort(Kind.FUNCTION), averages=True, domain=lambda g, _: [_finite(g)]),
    # determined(X, Y): X is almost surely a function of Y. So Y stands for a sigma-algebra.
    Operator("determined", "oo", FORMULA, averages=True),
    # Mutually independent: those listed, or the values of a function over its range.
    Operator("independent", "+o", FORMULA, averages=True),
    Operator("independent_family", "l", _family_sort, averages=True),
    Operator("same_law", "oo", FORMULA, averages=True),
    Operator("bernoulli", "nc", FORMULA, averages=True, definition=_bernoulli),
    Operator("rademacher", "n", FORMULA, averages=True, definition=_rademacher),
    # On the interval between two numbers.
    Operator("uniform", "ncc", FORMULA, averages=True, definition=_uniform),
    # With a mean and a variance, or a covariance matrix, which may be singular.
    Operator("gaussian", "ncc", FORMULA, averages=True, definition=_gaussian),
    Operator("gaussian_vector", "aaa", _gaussian_vector_sort, averages=True, definition=_gaussian_vector),
    # label(y, p, x): y is +1 or -1, and P(y = +1 | x) = p.
    Operator("label", "rnr", FORMULA, averages=True),
    # sample(m, X, x, Y, y): the entries (X_i, Y_i) are m independent copies of (x, y).
    Operator("sample", "nrrrr", FORMULA, averages=True),
    # signs(s, m): the sequence s has 1 or -1 at 1, ..., m, and 0 elsewhere.
    Operator("signs", "nn", FORMULA),
    # Esign(s, signs(s, m), body): the mean over all those s.
    Operator("Esign", "vfn"),
)
