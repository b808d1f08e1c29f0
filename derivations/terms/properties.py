"""Properties of a function of one real variable, as formulas."""

from collections.abc import Callable
from typing import TypeAlias

from derivations.terms.build import ONE, TRUE, ZERO, all_of, apply, fresh
from derivations.terms.tree import Term

Function: TypeAlias = Callable[[Term], Term]


def _variables(f: Function, *others: Term) -> list[Term]:
    return [fresh(stem, f(ZERO), *others) for stem in "uvt"]


def _for_pairs(u: Term, v: Term, where: Term, body: Term) -> Term:
    return apply("forall", u, TRUE, apply("forall", v, where, body))


def _chords(f: Function, relation: str) -> Term:
    u, v, t = _variables(f)
    chord = apply(relation, f(t * u + (1 - t) * v), t * f(u) + (1 - t) * f(v))
    return _for_pairs(u, v, TRUE, apply("forall", t, all_of((ZERO <= t, t <= ONE)), chord))  # noqa: SIM300


def _ordered(f: Function, relation: str) -> Term:
    u, v, _ = _variables(f)
    return _for_pairs(u, v, u <= v, apply(relation, f(u), f(v)))


def convex(f: Function) -> Term:
    return _chords(f, "le")


def concave(f: Function) -> Term:
    return _chords(f, "ge")


def nondecreasing(f: Function) -> Term:
    return _ordered(f, "le")


def nonincreasing(f: Function) -> Term:
    return _ordered(f, "ge")


def lipschitz(f: Function, constant: Term) -> Term:
    u, v, _ = _variables(f, constant)
    return _for_pairs(u, v, TRUE, apply("abs", f(u) - f(v)) <= constant * apply("abs", u - v))


#: Each property by its name in the claim syntax, with the number of its constants.
PROPERTIES: dict[str, tuple[Callable[..., Term], int]] = {
    "convex": (convex, 0),
    "concave": (concave, 0),
    "nondecreasing": (nondecreasing, 0),
    "nonincreasing": (nonincreasing, 0),
    "lipschitz": (lipschitz, 1),
}
