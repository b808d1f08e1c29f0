"""Arithmetic, logic, sums and extrema, unknown functions, and sequences."""

from derivations.terms.binders import body_at, index_limits, range_at
from derivations.terms.build import TRUE, ZERO, all_of, any_of, apply, conjuncts, eq, implies, ne
from derivations.terms.sorts import FORMULA
from derivations.terms.tree import COMPARISONS, Operator, Term, define


def positive_on_its_face(x: Term) -> bool:
    return x.op in ("e", "pi", "exp", "cosh") or (x.op == "num" and x.value > 0)


def _power_domain(base: Term, power: Term) -> list[Term]:
    if power.op == "num":
        if power.value.denominator == 1:
            return [] if power.value > 0 else [ne(base, 0)]
        return [base >= 0 if power.value > 0 else base > 0]
    if positive_on_its_face(base):
        return []
    at_zero = all_of((eq(base, 0), power > 0))
    return [any_of((base > 0, at_zero, all_of((base < 0, apply("integer", power)))))]


def finite_range(bound: Term, where: Term, *_: Term) -> list[Term]:
    """That a range has finitely many members, and that its limits are integers if it has limits."""
    if (ends := index_limits(bound, where)) is not None:
        return [apply("integer", end) for end in ends]
    parts = conjuncts(where)
    if (ends := index_limits(bound, all_of(parts[:3]))) is not None:
        return [apply("integer", end) for end in ends]
    for part in parts:
        if part.op == "member" and part.args[1].op != "space" and bound not in part.args[1].free:
            member = part.args[0]
            if member is bound or (part is not parts[0] and member.op == "array" and member.args[0] is bound):
                return [apply("finite_set", part.args[1])]
    return [apply("finite_set", apply("setof", bound, where, bound))]


def _entry(sequence: Term, index: Term) -> Term | None:
    if sequence.op == "sequence" and sequence.args[2].is_number:
        inside = all_of((apply("integer", index), range_at(sequence, index)))
        return apply("piecewise", body_at(sequence, index), inside, ZERO, TRUE)
    return None


def _entry_facts(term: Term, sequence: Term, index: Term) -> list[Term]:
    if sequence.op == "sequence":
        inside = all_of((apply("integer", index), range_at(sequence, index)))
        return [implies(inside, eq(term, body_at(sequence, index)))]
    if sequence.op != "vector":
        return []
    if not all(part.is_number for part in sequence.args):
        return [implies(eq(index, k), eq(term, value)) for k, value in enumerate(sequence.args, 1)]
    cases = (part for k, value in enumerate(sequence.args, 1) for part in (value, eq(index, k)))
    return [eq(term, apply("piecewise", *cases, ZERO, TRUE))]


def _constant_sum(term: Term, index: Term, where: Term, body: Term) -> list[Term]:
    if index in body.free or (ends := index_limits(index, where)) is None:
        return []
    first, last = ends
    counted = all_of((all_of(apply("integer", end) for end in ends), first <= last + 1))
    return [implies(counted, eq(term, (last - first + 1) * body))]


def _integer_facts(term: Term, x: Term) -> list[Term]:
    whole = all_of(apply("integer", part) for part in x.args if part.is_number)
    if x.op in ("floor", "ceil"):
        return [term]
    if x.op in ("add", "mul", "neg", "abs", "min", "max"):
        return [implies(whole, term)]
    if x.op == "pow":
        return [implies(all_of((whole, x.args[1] > 0)), term)]
    return [fact for fact in x.operator.facts(x, *x.args) if term in fact.walk()] if x.operator.facts else []


define(
    *(Operator(name, "+n") for name in ("add", "mul", "min", "max")),
    Operator("neg", "n"),
    Operator("div", "nn", domain=lambda _, divisor: [ne(divisor, 0)]),
    Operator("pow", "nn", domain=_power_domain),
    Operator("ind", "f"),
    # Value, condition, value, condition, ...: the first that holds.
    Operator("piecewise", "+nf"),
    *(Operator(name, "nn", FORMULA) for name in COMPARISONS),
    *(Operator(name, "+f", FORMULA) for name in ("and", "or")),
    Operator("not", "f", FORMULA),
    Operator("integer", "n", FORMULA, facts=_integer_facts),
    *(Operator(name, "vff", FORMULA) for name in ("forall", "exists")),
    Operator("sum", "vfn", domain=finite_range, facts=_constant_sum),
    Operator("prod", "vfn", domain=finite_range),
    *(Operator(name, "vfn") for name in ("sup", "inf")),
    # An unknown function, such as h(x), and an unknown predicate.
    Operator("call", "+o"),
    Operator("holds", "+o", FORMULA),
    # Term i of the sequence that a number stands for; 0 unless i is an integer.
    Operator("entry", "nn", definition=_entry, facts=_entry_facts),
    # The sequence with these terms at 1, 2, ..., and 0 elsewhere.
    Operator("vector", "+o"),
    # The sequence with the body at each integer of the range, and 0 elsewhere.
    Operator("sequence", "vfo"),
)
