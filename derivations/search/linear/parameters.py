"""The numbers on which multipliers may depend, such as a step size: their formulas and sample values."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias, TypeVar

import numpy as np

from derivations.kernel import Goal
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Algebra, Ratio
from derivations.search.linear.sdp import Floats
from derivations.search.scalar.sampling import samples_of
from derivations.terms import COMPARISONS, ONE, ZERO, Term, eq, total, var

#: A linear form: the coefficient of each atom, with that of `ONE` as its constant.
Form: TypeAlias = dict[Term, Term]
Key = TypeVar("Key")

GRAM = ("inner", "trace")
MAX_POINTS = 24
_ARITHMETIC = {"num", "e", "pi", "add", "mul", "neg", "div", "pow", "sqrt", "exp", "log", "abs", "min", "max"}


class Field(Algebra):
    """Normal forms in which anything may be divided by. The kernel checks what is built from them."""

    def nonzero(self, factor: Term) -> bool:
        return True

    def linear_form(self, term: Term, parameters: set[Term]) -> Form | None:
        """The term as a form in its other atoms, if it is linear in them."""
        top, bottom = self.cancelled(self.normal(term))
        if not parameters.issuperset(poly.atoms(*map(self.factor_poly, bottom))):
            return None
        parts: dict[Term, poly.Poly] = {}
        for monomial, c in top.items():
            own = [power for power in monomial if power[0] not in parameters] or [(ONE, 1)]
            if len(own) > 1 or own[0][1] != 1:
                return None
            parts.setdefault(own[0][0], {})[monomial - {own[0]}] = c
        return {atom: self.term(Ratio(part, bottom)) for atom, part in parts.items()}

    def weights(self, columns: Sequence[Mapping[Key, Term]], target: Mapping[Key, Term]) -> list[Term]:
        """Weights that combine the columns to the target if any do, by Gaussian elimination."""
        pending = [
            {j: column[key] for j, column in enumerate(columns) if key in column}
            | {-1: target.get(key, ZERO)}
            for key in dict.fromkeys(key for column in columns for key in column)
        ]
        solved: list[tuple[int, dict[int, Term]]] = []
        while pending := sorted((row for row in pending if len(row) > 1), key=len, reverse=True):
            row = pending.pop()
            pivot = min((j for j in row if j >= 0), key=lambda j: row[j].order)
            solved.append((pivot, row))
            for other in (other for other in pending if pivot in other):
                share = other.pop(pivot) / row[pivot]
                for j in sorted(row.keys() - {pivot}):
                    other[j] = self.simplify(other.get(j, ZERO) - share * row[j])
                    if other[j] is ZERO and j >= 0:
                        del other[j]
        values = [ZERO] * len(columns)
        for pivot, row in reversed(solved):
            rest = (-c * values[j] for j, c in row.items() if j not in (-1, pivot))
            values[pivot] = self.simplify(sum(rest, row[-1]) / row[pivot])
        return values

    def parameters(self, claim: Term, others: Sequence[Term], coefficients: Sequence[Term]) -> set[Term]:
        """Atoms to hold fixed so that the claim is linear in the rest, and most of the others too.

        All the atoms of the coefficients are among them.
        """
        ratios = map(self.normal, coefficients)
        found = {a for top, bottom in ratios for a in poly.atoms(top, *map(self.factor_poly, bottom))}
        products: list[list[Term]] = []
        for term in (claim, *others):
            top, bottom = self.cancelled(self.normal(term))
            fixed = set(poly.atoms(*map(self.factor_poly, bottom)))
            for monomial in top:
                members = sorted((atom for atom, _ in monomial), key=_variability)
                fixed |= {atom for atom, e in monomial if e != 1}
                if members and members[-1].op in GRAM:
                    fixed |= set(members[:-1])
                elif term is claim or all(map(_is_plain, members[:-1])):
                    products.append(members)
            found |= fixed if term is claim else set(filter(_is_plain, fixed))
        for members in products:
            found |= set([atom for atom in members if atom not in found][:-1])
        return found


def _is_plain(atom: Term) -> bool:
    return atom.op in ("opnorm", "eigmax", "eigmin") or not any(part.is_array for part in atom.walk())


def _variability(atom: Term) -> tuple[object, ...]:
    return atom.op in GRAM, not _is_plain(atom), atom.order


def leaves(term: Term) -> set[Term]:
    """The variables and other parts of a number or a comparison that arithmetic cannot look into."""
    if term.op in _ARITHMETIC or term.op in COMPARISONS:
        return set().union(*map(leaves, term.args))
    return {term}


def about(parameters: Iterable[Term], hypotheses: Iterable[Term]) -> list[Term]:
    """The comparisons that speak of these parameters and of variables, and of nothing else."""
    known = set().union(*map(leaves, parameters))
    stated = (h for h in hypotheses if h.op in COMPARISONS)
    return [h for h in stated if all(leaf in known or leaf.op == "var" for leaf in leaves(h))]


class Points:
    """Values of the parameters that meet the hypotheses, those in general position first."""

    def __init__(self, parameters: set[Term], hypotheses: Iterable[Term]) -> None:
        self._names: dict[Term, Term] = {}
        self._values: dict[Term, Floats] = {}
        ordered = sorted(parameters, key=lambda term: term.order)
        stated = about(ordered, hypotheses) if ordered else []
        sizes = [p >= 0 for p in ordered if p.op in ("norm", "opnorm") or p.args[:1] * 2 == p.args != ()]
        goal = Goal(tuple(map(self._named, (*stated, *sizes))), eq(total(map(self._named, ordered)), 0))
        self._samples = samples_of(goal)
        self._rows = list(range(self._samples.size))
        if ordered and self._rows:
            values = np.array([self._floats(p) for p in ordered])
            slacks = [self._floats(h.args[0] - h.args[1]) for h in stated if h.op != "eq"]
            ties = np.array([*values, *slacks, *(a - b for a, b in combinations(values, 2))])
            with np.errstate(all="ignore"):
                extremity = np.abs(np.log(np.abs(values) + 1e-12)).max(axis=0)
            score = extremity + 2 * (np.abs(ties) < 0.02).sum(axis=0)
            self._rows = [int(k) for k in np.argsort(score, kind="stable") if extremity[k] < 4.5][:MAX_POINTS]
            self._samples, order = self._samples.where(k in self._rows for k in range(len(score))), self._rows
            self._rows = [sorted(order).index(k) for k in order]
        self.size = len(self._rows) if ordered else 1

    def _named(self, term: Term) -> Term:
        if term.op in _ARITHMETIC or term.op in COMPARISONS:
            return term.rebuild(*map(self._named, term.args))
        return self._names.setdefault(term, var(f"p{len(self._names)}"))

    def _floats(self, term: Term) -> Floats:
        return np.array([float(ball) for ball in self._samples.values(self._named(term))])[self._rows]

    def values(self, term: Term) -> Floats:
        if term not in self._values:
            self._values[term] = (
                np.full(self.size, float(term.value)) if term.op == "num" else self._floats(term)
            )
        return self._values[term]
