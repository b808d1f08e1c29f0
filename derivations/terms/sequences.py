"""Sequences, vectors and families of functions, all of which are written with real variables.

There are as many real sequences as real numbers. So each number stands for one sequence, whose terms are
`entry(s, i)`, and a variable can range over sequences of signs, over vectors or over samples. A vector has
`dim` coordinates; its norm and its inner products are sums over them. In the same way `eval(h, x)`, written
h(x), is the value at x of the member h of a family of functions.
"""

from derivations.terms.build import ONE, apply, call, conjuncts, fresh, sqrt, var
from derivations.terms.domain import index_range
from derivations.terms.substitution import substitute
from derivations.terms.tree import Operand, Term, lift

DIMENSION = var("dim")
EVAL = "eval"


def entry(sequence: Term, index: Operand) -> Term:
    return apply("entry", sequence, index)


def value_at(member: Term, *point: Term) -> Term:
    return call(EVAL, member, *point)


def for_each(index: Term, last: Operand, body: Term) -> Term:
    """The formula, for each index from 1 to the last."""
    return apply("forall", index, index_range(index, ONE, lift(last)), body)


def over_signs(signs: Term, count: Operand, body: Term) -> Term:
    """The mean over `count` independent signs, each of which is 1 or -1 with probability 1/2."""
    return apply("Esign", signs, apply("signs", signs, count), body)


def sign_count(binder: Term) -> Term | None:
    """m, if the binder ranges over the sequences of m signs."""
    bound, where = binder.args[:2]
    plain = where.op == "signs" and where.args[0] is bound and bound not in where.args[1].free
    return where.args[1] if plain else None


def index_limits(bound: Term, where: Term) -> tuple[Term, Term] | None:
    """The first and the last value, if the range is the integers between two limits."""
    parts = conjuncts(where)
    if [part.op for part in parts] != ["integer", "le", "le"]:
        return None
    first, last = parts[1].args[0], parts[2].args[1]
    plain = bound not in first.free | last.free and parts == conjuncts(index_range(bound, first, last))
    return (first, last) if plain else None


def coordinate_index(*terms: Term) -> Term:
    return fresh("j", *terms)


def inner(index: Term, left: Term, right: Term) -> Term:
    """The inner product of two vectors, given their coordinates at an index."""
    return apply("sum", index, 1, DIMENSION, left**2 if left is right else apply("mul", left, right))


def norm(index: Term, coordinate: Term) -> Term:
    return sqrt(inner(index, coordinate, coordinate))


def vectors_in(term: Term) -> tuple[Term, Term] | None:
    """The two vectors, written without coordinates, if the term is their inner product."""
    match term:
        case Term("sum", (index, first, last, body)) if first is ONE and last is DIMENSION:
            squared = body.op == "pow" and body.args[1] is lift(2)
            pair = body.args[:1] * 2 if squared else body.args if body.op == "mul" else ()
            if len(pair) == 2 and all(_is_linear(part, index) for part in pair):
                return _bare(pair[0], index), _bare(pair[1], index)
    return None


def _bare(term: Term, index: Term) -> Term:
    if index not in term.free:
        return term
    return term.args[0] if term.op == "entry" else term.rebuild(*(_bare(arg, index) for arg in term.args))


def _is_linear(term: Term, index: Term) -> bool:
    varying = [arg for arg in term.args if index in arg.free]
    match term:
        case Term("entry", (vector, at)):
            return at is index and index not in vector.free
        case Term("add" | "neg", parts):
            return all(_is_linear(part, index) for part in parts)
        case Term("mul" | "div" | "sum", parts):
            allowed = {"mul": parts, "div": parts[:1], "sum": parts[3:]}[term.op]
            return len(varying) == 1 and varying[0] in allowed and _is_linear(varying[0], index)
    return False


def body_at(binder: Term, value: Term) -> Term:
    return substitute(binder.args[-1], {} if value is binder.args[0] else {binder.args[0]: value})


def range_at(binder: Term, value: Term) -> Term:
    """The formula which says that the value is in the binder's range."""
    if binder.op in ("sum", "prod"):
        return index_range(value, *binder.args[1:3])
    return substitute(binder.args[1], {} if value is binder.args[0] else {binder.args[0]: value})
