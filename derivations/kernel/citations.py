"""The theorems that a proof may cite. They are taken on trust, and a Theorem lists those that it uses.

Each is a formal statement, whose hypotheses become subgoals at every use. A class of functions is given as
`sup(h, range, g)`, for the functions g of (x, y) as h runs over the range. "With probability at least
1 - delta" is the plain inequality `P[forall(h, ...)] >= 1 - delta`. So such statements combine only as
probabilities do, and a variable outside the P, such as delta, cannot depend on the sample.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from derivations.kernel.goals import Goal, Proof, require
from derivations.kernel.independence import sample_of
from derivations.terms import (
    EULER,
    ONE,
    TRUE,
    Term,
    all_of,
    any_of,
    apply,
    eq,
    fresh,
    index_range,
    lift,
    log,
    ne,
    over,
    sqrt,
    substitute,
)
from derivations.terms.binders import for_each
from derivations.terms.sequences import entry, over_signs

#: The hypotheses of a theorem, and its conclusion.
Statement = tuple[list[Term], Term]


class Citation(NamedTuple):
    title: str
    #: The operator of each argument, or "" for any number.
    takes: tuple[str, ...]
    state: Callable[..., Statement]


def _setting(goal: Goal, sample: Term, family: Term, delta: Term) -> tuple[list[Term], Term, Term, Term]:
    """What each bound asks of its setting; the sample's size; an index; the function at that point of it."""
    m, drawn = sample_of(goal, sample, family)
    h, where, g = family.args
    require(not where.is_random and not delta.is_random, "the class and delta must not be random")
    require(h not in m.free | delta.free, f"{h} names the members of the class, and nothing else")
    i = fresh("i", sample, family, delta)
    needed = [apply("integer", m), m >= 1, delta > 0, delta < 1, apply("exists", h, where, TRUE)]
    return needed, m, i, substitute(g, {v: entry(copies, i) for v, copies in drawn.items()})


def _confidently(family: Term, bound: Term, delta: Term) -> Term:
    return apply("P", apply("forall", *family.args[:2], bound)) >= 1 - delta


def _rademacher(goal: Goal, sample: Term, family: Term, delta: Term, *, empirical: bool) -> Statement:
    """For g in [0, 1], the mean of g is at most its sample mean, twice the complexity, and a deviation."""
    needed, m, i, drawn = _setting(goal, sample, family, delta)
    (h, where, g), s = family.args, fresh("sigma", sample, family, delta)
    needed.append(apply("surely", apply("forall", h, where, all_of((g >= 0, g <= 1)))))
    complexity = (
        ONE / m * over_signs(s, m, family.rebuild(h, where, over("sum", i, 1, m, entry(s, i) * drawn)))
    )
    mean = ONE / m * over("sum", i, 1, m, drawn)
    if empirical:
        bound = mean + lift(2) * complexity + 3 * sqrt(log(2 / delta) / (2 * m))
    else:
        bound = mean + 2 * apply("E", complexity) + sqrt(log(1 / delta) / (2 * m))
    return needed, all_of((apply("finite", complexity), _confidently(family, apply("E", g) <= bound, delta)))


def _is_sign(term: Term) -> Term:
    return any_of((eq(term, 1), eq(term, -1)))


def vc_at_most(family: Term, x: Term, d: Term) -> Term:
    """The functions of x shatter no d + 1 points: each list of them has labels that every function misses."""
    h, where, f = family.args
    require(h not in d.free, f"{h} names the members of the class, and nothing else")
    points, labels, i = (fresh(stem, family, d) for stem in ("points", "labels", "i"))
    missed = ne(substitute(f, {x: entry(points, i)}), entry(labels, i))
    by_all = apply("forall", h, where, apply("exists", i, index_range(i, ONE, d + 1), missed))
    return apply(
        "forall",
        points,
        TRUE,
        apply("exists", labels, for_each(i, d + 1, _is_sign(entry(labels, i))), by_all),
    )


def _vc_bound(goal: Goal, sample: Term, family: Term, delta: Term, d: Term) -> Statement:
    """For classifiers of VC dimension at most d and m >= d, the risk is near the share of errors."""
    needed, m, i, predicted = _setting(goal, sample, family, delta)
    (h, where, f), (x, labels, y) = family.args, sample.args[2:]
    require(y not in f.free and not d.is_random, "a classifier must not see the label, nor d be random")
    needed += [apply("integer", d), d >= 1, m >= d, apply("surely", _is_sign(y))]
    anywhere = fresh("point", sample, family)
    classifies = apply(
        "forall", h, where, apply("forall", anywhere, TRUE, _is_sign(substitute(f, {x: anywhere})))
    )
    errors = ONE / m * over("sum", i, 1, m, apply("ind", ne(predicted, entry(labels, i))))
    bound = errors + sqrt(2 * d * log(EULER * m / d) / m) + sqrt(log(1 / delta) / (2 * m))
    risk = apply("E", apply("ind", ne(f, y)))
    return [*needed, classifies, vc_at_most(family, x, d)], _confidently(family, risk <= bound, delta)


def _hyperplanes(goal: Goal, w: Term, x: Term, dimension: Term) -> Statement:
    """The signs of w_1*x_1 + ... + w_D*x_D + w_0 shatter no D + 2 points."""
    require(not dimension.is_random, "the dimension must not be random")
    j = fresh("j", w, x, dimension)
    score = over("sum", j, 1, dimension, entry(w, j) * entry(x, j)) + entry(w, 0)
    family = apply("sup", w, TRUE, apply("piecewise", 1, score >= 0, -1, TRUE))
    return [apply("integer", dimension), dimension >= 1], vc_at_most(family, x, dimension + 1)


_BOUND = ("sample", "sup", "")
CITATIONS = {
    "rademacher": Citation(
        "the Rademacher generalisation bound for classes with values in [0, 1]",
        _BOUND,
        partial(_rademacher, empirical=False),
    ),
    "rademacher_empirical": Citation(
        "the empirical Rademacher generalisation bound for classes with values in [0, 1]",
        _BOUND,
        partial(_rademacher, empirical=True),
    ),
    "vc": Citation("the VC generalisation bound", (*_BOUND, ""), _vc_bound),
    "hyperplanes": Citation("the VC dimension of hyperplanes", ("var", "rvar", ""), _hyperplanes),
}


def cite(goal: Goal, name: str, args: tuple[Term, ...]) -> list[Goal]:
    """Prove each hypothesis of a cited theorem, then use its conclusion."""
    require(name in CITATIONS, f"there is no theorem named {name!r} to cite")
    _, takes, state = CITATIONS[name]
    fitting = (arg.op == op if op else not arg.is_formula for arg, op in zip(args, takes, strict=False))
    require(len(args) == len(takes) and all(fitting), f"{name} does not apply to these terms")
    hypotheses, conclusion = state(goal, *args)
    return [*map(goal.showing, hypotheses), goal.assuming(conclusion)]


def cited(*proofs: Proof) -> tuple[str, ...]:
    """The titles of the theorems that the proofs cite."""
    names, seen, pending = set(), set(), list(proofs)
    while pending:
        step = pending.pop()
        if id(step) not in seen:
            seen.add(id(step))
            names |= {step.args[0]} if step.rule == "cite" else set()
            pending += step.premises
    return tuple(citation.title for name, citation in CITATIONS.items() if name in names)
