"""Sets, and the binders that run over finitely many values, written out member by member."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product as tuples

from derivations.kernel.constants import matrix
from derivations.search.refute.unfolding.layouts import MAX_TERMS
from derivations.search.refute.unfolding.unknowns import (
    Form,
    bare,
    bound_form,
    containers,
    key_of,
    range_limits,
)
from derivations.search.refute.unfolding.values import (
    Unsupported,
    by_cases,
    entrywise,
    folded,
    joined,
    numbers_in,
    same,
    truth,
)
from derivations.search.refute.unfolding.writing import Point, Writer, meaning_of
from derivations.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    conjuncts,
    lift,
    negate,
    var,
)
from derivations.terms.binders import bind, bound_shape
from derivations.terms.operators.sets import member
from derivations.terms.sequences import sign_count

#: Values that may be members, each with the formula which says that it is.
Members = list[tuple[Term, Term]]
MAX_SIGNS = 6
#: The sets of a family are parts of this one.
UNIVERSE = (lift(1), lift(2), lift(3))
_CANDIDATE = var("#member")


class RangeWriter(Writer):
    def _rewrite(self, term: Term, at: Point) -> Term:
        if term.operator.binds:
            return self._binder(term, at)
        return self._about_sets(term, at) if "s" in term.operator.takes else super()._rewrite(term, at)

    def _left_open(self, term: Term, at: Point) -> Term:
        """A binder over infinitely many values."""
        raise Unsupported

    def members(self, binder: Term, at: Point) -> Members | None:
        """What the binder runs over, if that is finite. A member of a set may come more than once."""
        bound, where, _ = binder.args
        if (signs := sign_count(binder)) is not None:
            if (length := self.whole(signs, at)) > MAX_SIGNS:
                raise Unsupported
            return [(apply("vector", *(row or (0,))), TRUE) for row in tuples((1, -1), repeat=max(length, 0))]
        found: Members | None = None
        if (ends := range_limits(binder)) is not None and not any(self.write(end, at).free for end in ends):
            first, last = (self.whole(end, at) for end in ends)
            if last - first > MAX_TERMS:
                raise Unsupported
            found, where = [(lift(k), TRUE) for k in range(first, last + 1)], all_of(conjuncts(where)[3:])
        for container in containers(binder):
            found = self._listed(container, at) if found is None else found
        if found is None:
            return None
        tested = ((x, joined("and", (test, self.write(where, {**at, bound: x})))) for x, test in found)
        return [(x, test) for x, test in tested if test is not FALSE]

    def _binder(self, term: Term, at: Point) -> Term:
        (bound, _, body), op = term.args, term.op
        members = None if op in ("integral", "integrable", "series") else self.members(term, at)
        if members is None:
            return self._left_open(term, at)
        values, tests = [self.write(body, {**at, bound: x}) for x, _ in members], [t for _, t in members]
        pairs = list(zip(values, tests, strict=True))
        if op == "forall":
            return joined("and", (joined("or", (negate(test), value)) for value, test in pairs))
        if op == "exists":
            return joined("or", (joined("and", (test, value)) for value, test in pairs))
        if op in ("sum", "sums", "prod"):
            join, unit = ("mul", ONE) if op == "prod" else ("add", ZERO)
            neutral = self.filled(Form(0, body.sort.shape), lambda: unit, at)
            once = zip(values, _first_times(members) if containers(term) else tests, strict=True)
            parts = (by_cases([(value, test), (neutral, TRUE)]) for value, test in once)
            return entrywise(partial(folded, join), neutral, *parts)
        if not values:
            raise Unsupported
        match op:
            case "sup" | "inf":
                some = by_cases(pairs)
                return folded(
                    "max" if op == "sup" else "min", *(by_cases([pair, (some, TRUE)]) for pair in pairs)
                )
            case "Esign":
                return folded("add", *values) / len(values)
            case "stack":
                return matrix(list(map(numbers_in, values)))
            case "sequence" if members == [(lift(k + 1), TRUE) for k in range(len(members))]:
                return apply("vector", *values)
        raise Unsupported

    def set_named(self, name: Term) -> Term:
        """An unknown set, as a list of values or as a range."""
        if name not in self.unknowns.sets:
            raise Unsupported
        if name not in self.values:
            form, places = self.unknowns.sets[name], range(1, self.layout.members[name] + 1)
            if region := self.layout.regions.get(name):
                x = var("x")
                shape = [lift(self.whole(size, {})) for size in form.shape or ()]
                point = apply("array", x, *shape) if shape else x
                cells = tuples(*(range(1, int(size.value) + 1) for size in shape))
                xs = [apply("at", point, *cell) for cell in cells] if shape else [x]
                self.values[name] = bind(
                    "setof", point, region.holds(xs, partial(self._parameter, name.name)), x
                )
            else:
                measured = name in self.unknowns.measured_sets
                elements = [self.unknown(f"{name.name}#{k}", form) if measured else lift(k) for k in places]
                self.values[name] = apply("set", *elements) if elements else apply("empty")
        return self.values[name]

    def _listed(self, collection: Term, at: Point) -> Members | None:
        def tested(found: Members | None) -> Members | None:
            inside = partial(self.write, member(_CANDIDATE, collection))
            return found and [(x, joined("and", (test, inside({**at, _CANDIDATE: x})))) for x, test in found]

        match collection:
            case Term("var"):
                return self._listed(self.set_named(collection), {})
            case Term("set" | "empty", elements):
                return [(self.write(x, at), TRUE) for x in elements]
            case Term("call", args):  # a table, with the member as one more argument
                index = [self.write(arg, at) for arg in args]
                return [(x, self.call(key_of(collection), (*index, x)) > 0) for x in UNIVERSE]
            case Term("unions", (bound, _, body)) if (members := self.members(collection, at)) is not None:
                inner = [(self._listed(body, {**at, bound: x}), test) for x, test in members]
                if all(found is not None for found, _ in inner):
                    return [
                        (y, joined("and", (test, own))) for found, test in inner for y, own in found or ()
                    ]
            case Term("union", parts):
                lists = [self._listed(part, at) for part in parts]
                return None if None in lists else [pair for found in lists for pair in found or ()]
            case Term("intersection" | "difference", (first, *_)):
                return tested(self._listed(first, at))
            case Term("argmin" | "argmax"):
                return tested(self.members(collection, at))
            case Term("setof", (bound, _, body)):
                found = self.members(collection, at)
                return found and [(self.write(body, {**at, bound: x}), test) for x, test in found]
        return None

    def _about_sets(self, term: Term, at: Point) -> Term:
        match term:
            case Term("member", (x, Term("space", shape))):
                value = self.write(x, at)
                return truth(value.is_array and value.shape == tuple(self.write(size, at) for size in shape))
            case Term("member", (x, Term("call") as collection)):
                value, listed = self.write(x, at), self._listed(collection, at)
                return joined("or", (joined("and", (same(value, y), test)) for y, test in listed or ()))
            case Term("member", (x, Term("var") as name)):
                return self.write(member(_CANDIDATE, self.set_named(name)), {_CANDIDATE: self.write(x, at)})
            case Term("member", (x, Term("setof", (bound, where, image)))) if bare(image) is bound:
                return self.write(where, {**at, bound: self.write(x, at)})
            case Term("member", (x, Term("argmin" | "argmax") as best)):
                return joined("and", (self._stationary(x, best, at), self.write(meaning_of(term), at)))
            case Term("finite_set", (collection,)):
                return truth(self._listed(collection, at) is not None)
            case Term("closed_set"):
                return TRUE  # as every candidate is; the kernel has the last word on any other set
            case Term("projection", (x, name)) if region := self.layout.regions.get(name):
                return region.nearest(self.write(x, at), partial(self._parameter, name.name))
            case Term("choice", (collection,)):
                if (listed := self._listed(collection, at)) is not None:
                    return by_cases(listed)
                form = bound_form(collection) if collection.operator.binds else Form()
                chosen = self.unknown(f"choice#{next(self._serial)}", form)
                self.given += conjuncts(
                    self.write(member(_CANDIDATE, collection), {**at, _CANDIDATE: chosen})
                )
                return chosen
        return self.write(meaning_of(term), at)

    def _stationary(self, x: Term, best: Term, at: Point) -> Term:
        """The gradient vanishes at an extremum of a function that is smooth on the whole space."""
        bound, where, body = best.args
        if len(conjuncts(where)) == (bound_shape(bound, where) is not None):
            with suppress(Unsupported):
                f, value = apply("lambda", bound, where, body), self.write(x, at)
                point = apply("array", x, *f.shape) if f.sort.shape else x
                if self.write(apply("differentiable_at", f, point), at) is TRUE:
                    slope = self.write(apply("gradient" if value.is_array else "derivative", f, point), at)
                    return joined("and", (same(number, ZERO) for number in numbers_in(slope)))
        return TRUE


def _first_times(members: Members) -> Iterator[Term]:
    """For each value, that it is a member and has not come before."""
    for k, (x, test) in enumerate(members):
        repeats = (joined("and", (earlier, same(y, x))) for y, earlier in members[:k])
        yield joined("and", (test, *map(negate, repeats)))
