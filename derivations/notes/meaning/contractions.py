"""A normal form for finite sums: multiplied out, with constants outside and the indices in a fixed order.

It uses linearity, the interchange of finite sums, Kronecker's delta and the symmetry of symmetric matrices.
After it the two sides of an identity between vectors or matrices are polynomials in the same sums.
"""

from collections.abc import Collection, Iterator
from itertools import count, permutations
from itertools import product as tuples
from typing import NamedTuple

from derivations.notes.meaning.values import Unsupported, add, times, whole
from derivations.terms import ONE, Term, conjuncts, exp, index_range, lift, over, substitute, var
from derivations.terms.binders import limits

MAX_TERMS, MAX_INDICES = 300, 6
Range = tuple[Term, Term, Term]


class _Monomial(NamedTuple):
    """The sum, over the ranges, of the product of the factors."""

    ranges: tuple[Range, ...]
    factors: tuple[Term, ...]


class Contractions:
    def __init__(self, symmetric: Collection[str], given: Collection[Term]) -> None:
        self._symmetric, self._given = symmetric, set(given)
        self._names = (var(f"#n{k}") for k in count())
        self._inside: list[Range] = []

    def normal(self, term: Term) -> Term:
        if term.op == "sum":
            return add(
                self._written(self._contracted(monomial)) for monomial in self._expand(term, frozenset())
            )
        return term.rebuild(*map(self.normal, term.args))

    def _expand(self, term: Term, indices: frozenset[Term]) -> list[_Monomial]:
        if term.op == "sum" and (not indices or not indices.isdisjoint(term.free)):
            (old, _, body), (first, last) = term.args, limits(term)
            if not indices.isdisjoint(first.free | last.free):
                return [_Monomial((), (term,))]
            index = next(self._names)
            self._inside.append((index, first, last))
            inner = self._expand(substitute(body, {old: index}), indices | {index})
            self._inside.pop()
            return [_Monomial(((index, first, last), *m.ranges), m.factors) for m in inner]
        if indices.isdisjoint(term.free):
            return [_Monomial((), (self.normal(term),))]
        match term:
            case Term("add", parts):
                return [monomial for part in parts for monomial in self._expand(part, indices)]
            case Term("neg", (negated,)):
                return self._multiplied([-ONE, negated], indices)
            case Term("mul", parts):
                return self._multiplied(list(parts), indices)
            case Term("div", (top, bottom)) if top is not ONE:
                return self._multiplied([top, ONE / bottom], indices)
            case Term("div", (_, Term("mul", parts))):
                return self._multiplied([ONE / part for part in parts], indices)
            case Term("pow", (base, n)) if 1 <= (whole(n) or 0) <= 4:
                return self._multiplied([base] * int(n.value), indices)
            case Term("exp", (Term("add", parts),)):
                return self._multiplied([exp(part) for part in parts], indices)
        return [_Monomial((), (self.normal(term),))]

    def _multiplied(self, factors: list[Term], indices: frozenset[Term]) -> list[_Monomial]:
        found = [_Monomial((), ())]
        for factor in factors:
            found = [
                _Monomial(a.ranges + b.ranges, a.factors + b.factors)
                for a, b in tuples(found, self._expand(factor, indices))
            ]
            if len(found) > MAX_TERMS:
                raise Unsupported("too large to write out")
        return found

    def _contracted(self, monomial: _Monomial) -> _Monomial:
        """The sum over i of [i = j] f(i) is f(j), if j is in the range of i."""
        ranges, factors = monomial
        for k, factor in enumerate(factors):
            if factor.op == "ind" and factor.args[0].op == "eq":
                for i, j in permutations(factor.args[0].args):
                    own = next((r for r in ranges if r[0] is i), None)
                    if own is not None and (i is j or self._in_range(j, own, ranges)):
                        rest = tuple(substitute(f, {i: j}) for f in factors[:k] + factors[k + 1 :])
                        return self._contracted(
                            _Monomial(tuple(r for r in ranges if r is not own or i is j), rest)
                        )
        return monomial

    def _in_range(self, index: Term, own: Range, ranges: tuple[Range, ...]) -> bool:
        return (index, *own[1:]) in (*ranges, *self._inside) or self._given.issuperset(
            conjuncts(index_range(index, *own[1:]))
        )

    def _written(self, monomial: _Monomial) -> Term:
        indices = {r[0] for r in monomial.ranges}
        outside = [self._sorted(f) for f in monomial.factors if indices.isdisjoint(f.free)]
        return times(*outside, *(self._canonical(part) for part in _components(monomial)))

    def _sorted(self, term: Term) -> Term:
        args = [self._sorted(arg) for arg in term.args]
        if term.op == "call" and term.name in self._symmetric and len(args) >= 2:
            args[-2:] = sorted(args[-2:], key=lambda arg: arg.order)
        return term.rebuild(
            *(sorted(args, key=lambda arg: arg.order) if term.op in ("add", "mul", "eq") else args)
        )

    def _canonical(self, monomial: _Monomial) -> Term:
        if len(monomial.ranges) > MAX_INDICES:
            raise Unsupported("too large to write out")
        inner = (part.args[0].name for f in monomial.factors for part in f.walk() if part.op == "sum")
        depth = 1 + max((int(name[2:]) for name in inner if name.startswith("#i")), default=0)
        options = []
        for order in permutations(monomial.ranges):
            names = {r[0]: var(f"#i{depth + k}") for k, r in enumerate(order)}
            factors = sorted(
                (self._sorted(substitute(f, names)) for f in monomial.factors), key=lambda f: f.order
            )
            term = times(
                *(f ** lift(factors.count(f)) if factors.count(f) > 1 else f for f in dict.fromkeys(factors))
            )
            for index, first, last in order:
                term = over("sum", names[index], first, last, term)
            options.append(term)
        return min(options, key=lambda term: term.order)


def _components(monomial: _Monomial) -> Iterator[_Monomial]:
    """The sums that it is the product of."""
    left = list(monomial.ranges)
    while left:
        group = {left[0][0]}
        for _ in left:
            group |= {
                r[0]
                for r in left
                for f in monomial.factors
                if r[0] in f.free and not group.isdisjoint(f.free)
            }
        yield _Monomial(
            tuple(r for r in left if r[0] in group),
            tuple(f for f in monomial.factors if not group.isdisjoint(f.free)),
        )
        left = [r for r in left if r[0] not in group]
