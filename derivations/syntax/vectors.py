"""Norms, inner products and equations of vectors, as sums and statements about their coordinates."""

from collections.abc import Collection, Iterable, Iterator

from derivations.errors import InputError
from derivations.syntax.errors import quoted
from derivations.terms import BINDERS, ZERO, Term, apply, eq, lift
from derivations.terms.sequences import DIMENSION, coordinate_index, entry, for_each, inner, norm

#: The parser leaves each of these as a call, until it is known which names are vectors.
PRODUCTS = {"norm": 1, "inner": 2}


def _is_product(term: Term) -> bool:
    return term.op == "call" and term.name in PRODUCTS


def _name(term: Term) -> str | None:
    """The name of a variable, or of the sequence or function of which the term is a value."""
    if term.op == "entry":
        return _name(term.args[0])
    return term.name if term.op in ("var", "rvar", "call") and not _is_product(term) else None


def evident_vectors(terms: Iterable[Term]) -> set[str]:
    """The names that stand alone, or as a whole summand, in a norm or an inner product."""

    def summands(term: Term) -> Iterator[Term]:
        parts = {"add": term.args, "neg": term.args, "div": term.args[:1], "sum": term.args[3:]}
        parts["mul"] = tuple(arg for arg in term.args if arg.free)
        if term.op in parts and (term.op != "mul" or len(parts["mul"]) == 1):
            yield from (found for part in parts[term.op] for found in summands(part))
        else:
            yield term

    products = (part for term in terms for part in term.walk() if _is_product(part))
    names = (_name(summand) for part in products for arg in part.args for summand in summands(arg))
    return {name for name in names if name is not None}


class Coordinates:
    """Rewrites the terms of one problem."""

    def __init__(self, vectors: Collection[str], terms: Iterable[Term]) -> None:
        self._vectors, self._terms = vectors, tuple(terms)
        self._index = coordinate_index(*self._terms)

    def _is_vector(self, term: Term) -> bool:
        if term.op in ("add", "neg", "mul", "div", "sum"):
            return any(map(self._is_vector, term.args))
        return _name(term) in self._vectors and not self._is_coordinate(term)

    def _is_coordinate(self, term: Term) -> bool:
        """Whether this is `entry(x, k)` for a vector x. For a sequence of vectors it takes two."""
        return term.op == "entry" and term.args[0].op != "rvar" and self._is_vector(term.args[0])

    def scalar(self, term: Term) -> Term:
        """A number or a formula, with no norm or inner product left in it."""
        j = self._index
        match term:
            case Term("pow", (Term("call", (vector,)) as base, power)) if (
                base.name == "norm" and power is lift(2)
            ):
                return inner(j, *[self._coordinate(vector)] * 2)
            case Term("call", args) if _is_product(term):
                return (norm if term.name == "norm" else inner)(j, *map(self._coordinate, args))
            case Term("eq" | "ne" as op, sides) if any(map(self._is_vector, sides)):
                same = for_each(j, DIMENSION, eq(*map(self._coordinate, sides)))
                return same if op == "eq" else apply("not", same)
            case _ if self._is_vector(term):
                advice = "put it in `norm(...)` or `inner(..., ...)`"
                raise InputError(f"{quoted(str(term))} is a vector, but a number is needed\n  help: {advice}")
        return self._inside(term)

    def _inside(self, term: Term) -> Term:
        """A vector that has a name can be bound, be in a set, or be the argument of a function."""
        if term.op in BINDERS:
            return term.rebuild(term.args[0], *map(self.scalar, term.args[1:]))
        takes_vectors = term.op in ("call", "entry", "member", "sample", "label")
        return term.rebuild(
            *((self._inside if takes_vectors and _name(a) else self.scalar)(a) for a in term.args)
        )

    def _coordinate(self, term: Term) -> Term:
        vectors = [arg for arg in term.args if self._is_vector(arg)]
        match term:
            case _ if term is ZERO:
                return term
            case _ if _name(term) in self._vectors and self._is_vector(term):
                return entry(self._inside(term), self._index)
            case Term("add" | "neg", parts):
                return term.rebuild(*map(self._coordinate, parts))
            case Term("mul" | "div" | "sum" as op, parts) if len(vectors) == 1:
                if op == "mul" or vectors[0] is parts[0 if op == "div" else 3]:
                    return term.rebuild(
                        *(self._coordinate(p) if p in vectors else self.scalar(p) for p in parts)
                    )
        advice = "name the vectors with `--vectors`; they can be added, and multiplied by numbers"
        raise InputError(f"{quoted(str(term))} is not a vector\n  help: {advice}")
