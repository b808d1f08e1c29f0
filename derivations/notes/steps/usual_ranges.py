"""What goes without saying of sizes, indices and undeclared letters. A counterexample must meet it."""

from collections.abc import Iterator
from itertools import combinations

from derivations.notes.context.facts import Doubt
from derivations.notes.context.names import INDEX_LETTERS, letter, names_in
from derivations.notes.meaning import families
from derivations.notes.meaning.problems import Translation
from derivations.notes.steps.caution import is_declared, undeclared
from derivations.syntax.formulas import tree as t
from derivations.terms import TRUE, Term, any_of, apply, eq, ne, var
from derivations.terms.binders import index_limits
from derivations.terms.sequences import DIMENSION

_COUNTS = frozenset("nmNKTd")
_SMALL = frozenset(("p", "q", "delta", "epsilon", "eta"))


def _symmetries(found: Translation) -> Iterator[Term]:
    """A square matrix with a name of its own, such as "the precision matrix", may well be symmetric."""
    for matrix in dict.fromkeys(
        p for p in found.step.walk() if p.op == "array" and p.free <= found.step.free
    ):
        name = found.owner(matrix.args[0])
        named = found.setting.has(name, "role") and not found.setting.has(name, "arbitrary", "every")
        if named and matrix.shape[0] is matrix.shape[1]:
            yield eq(apply("transpose", matrix), matrix)


def _numbers(found: Translation) -> list[Term]:
    """The free variables that stand for numbers."""
    plain = (
        e for e in found.symbols.entities if not e.indices and e.arity is None and not found.rank(e.name)
    )
    free = found.step.free.union(*(formula.free for formula, _ in found.given))
    return [v for e in plain if (v := var(e.identifier)) in free and e.name not in found.symbols.sets]


def _positive_entries(found: Translation) -> Iterator[Term]:
    subjects = tuple(e for e in found.symbols.entities if e.arity is None)
    schema = families.Schema(subjects, (), TRUE, families.VALUE > 0)
    members = (o for o in families.occurrences(found.step) if o.value.op != "var" and not o.value.is_random)
    return families.instances(schema, members, lambda *_: False)


def _whole_numbers(found: Translation) -> Iterator[Term]:
    """`k >= 1` is likely a count, unless it is called real."""
    for v in _numbers(found):
        own = [formula for formula, _ in found.given if formula.free == {v}]
        counts = v.name in (*_COUNTS, "k", "M") and not found.setting.has(v.name, "real")
        if counts and own and all(f.op == "ge" and f.args[0] is v for f in own):
            yield apply("integer", v)


def _within_extents(found: Translation) -> Iterator[Term]:
    """If sums run over x_1, ..., x_n, then x_2 and x_k are among those, and a vector x has n entries."""
    formulas = (found.step, *(formula for formula, _ in found.given))
    members = [member for formula in formulas for member in families.occurrences(formula)]
    extents = {
        (member.identifier, at, *ends)
        for member in members
        for at, index in enumerate(member.arguments)
        for bound, where in member.binders
        if index is bound and (ends := index_limits(bound, where))
        if ends[1].free.isdisjoint(variable for variable, _ in member.binders)
    }
    for identifier, at, first, last in sorted(extents, key=str):
        for member in (m for m in members if m.identifier == identifier and len(m.arguments) > at):
            index = member.arguments[at]
            if index.is_number and index.free.isdisjoint({*last.free, *(v for v, _ in member.binders)}):
                yield index <= last
                yield from [first <= index] * (bool(index.free) and not first.free)
    for total in (part for part in found.step.walk() if part.op == "sum"):
        index, where, body = total.args
        entries = (part.args[0].shape[0] for part in body.walk() if part.op == "at" and part.args[1] is index)
        if (ends := index_limits(index, where)) and ends[1] in found.step.free:
            sizes = entries if not is_declared(found, found.owner(ends[1])) else ()
            yield from (eq(ends[1], size) for size in sizes if size is not ends[1])


def usual_sizes(found: Translation) -> Iterator[Term]:
    """What goes without saying of the sizes and the free indices."""
    setting = found.setting
    sizes = [v for v in _numbers(found) if found.owner(v) in found.sizes]
    counters = [v for v in sizes if found.owner(v) in setting.counters]
    places = (index for part in found.step.walk() if part.op in ("call", "at") for index in part.args)
    inside = {v for index in places if index.is_number for v in index.free}
    indices = [v for v in sizes if v in inside and v not in counters and letter(v.name) in INDEX_LETTERS]
    indices = [v for v in indices if v.name not in found.environment.parameters()]
    for v in (*counters, *indices):
        yield from (apply("integer", v), v >= 1)
    yield from _within_extents(found)
    told = "delta" in setting.unfolded(*setting.sides) or setting.has("j", "every")
    if not (told or any(isinstance(part, t.Indicator | t.Cases) for part in setting.parts)):
        yield from (ne(i, j) for i, j in combinations([v for v in indices if v.name in "ijkl"], 2))
    if DIMENSION in found.step.free:  # A sum may well run over all the entries of a vector.
        yield from (eq(last, DIMENSION) for last in counters)
    logged = names_in(*(p for p in setting.parts if isinstance(p, t.Apply) and p.function == "log"))
    for v in sizes if setting.question.relation != "eq" else ():
        if found.owner(v) in logged and not is_declared(found, found.owner(v)):
            yield v >= 3


def regimes(found: Translation) -> list[list[Term]]:
    """The conditions under each of which the step must fail, to allow for ranges that are left unsaid."""
    symbols = found.symbols
    question = found.setting.question
    loose = set(undeclared(found))
    numbers = [v for v in _numbers(found) if found.owner(v) in loose - found.sizes]
    common = []
    if any(isinstance(fact, Doubt) and fact.topic == "sign" for fact in question.facts):
        common += [v > 0 for v in _numbers(found)]
        common += [*_positive_entries(found)]
    common += (*_symmetries(found), *_whole_numbers(found))
    counts = [v for v in numbers if v.name in _COUNTS]
    labels = (
        [v for v in numbers if letter(found.owner(v)) == "y"] if "x" not in loose or symbols.functions else []
    )
    common += [part for v in counts for part in (apply("integer", v), v >= 2)]
    others = [v for v in numbers if v not in counts and v not in labels]
    small = [part for v in others for part in (v > 0, v < 1)]
    large = [part for v in others for part in ((v > 0, v < 1) if letter(v.name) in _SMALL else (v > 1,))]
    found_ranges = [small] if question.relation == "eq" else [small, large]
    if question.relation != "eq" and len(others) == 2:
        found_ranges = [
            [*ranges, order]
            for ranges in found_ranges
            for order in (others[0] < others[1], others[0] > others[1])
        ]
    if labels:
        found_ranges = [
            [*ranges, *(any_of((eq(y, 1), eq(y, low))) for y in labels)]
            for ranges in found_ranges
            for low in (-1, 0)
        ]
    return [list(option) for option in dict.fromkeys((*common, *ranges) for ranges in found_ranges)]
