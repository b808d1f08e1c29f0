"""The conditions under which a term, as written, is defined."""

from functools import partial

from derivations.terms.build import (
    TRUE,
    all_of,
    any_of,
    apply,
    conjuncts,
    eq,
    fresh,
    implies,
    ne,
    negate,
)
from derivations.terms.substitution import substitute
from derivations.terms.tree import Term


def domain(term: Term, *, quantified: bool = True) -> list[Term]:
    """Formulas that all hold exactly where the term is defined, innermost first.

    Each is itself defined wherever the earlier ones hold. `and`, `or` and `piecewise` are read left
    to right. Under a binder the conditions hold for every bound value, and almost surely under E.
    Without `quantified`, those from under a `forall`, `exists`, `sup` or `inf` are left out.
    """
    return list(dict.fromkeys(_conditions(term, quantified)))


def integrand(moment: Term) -> Term:
    """The g for which an E, P or Var is E[g]."""
    match moment:
        case Term("E", (body,)):
            return body
        case Term("P", (event,)):
            return apply("ind", event)
        case Term("Var", (body,)):
            return (body - apply("E", body)) ** 2
    raise TypeError(f"{moment!r} is not an expectation")


def surely(formula: Term) -> Term:
    """The formula as a hypothesis: one with a random variable in it holds almost surely."""
    return apply("surely", formula) if formula.is_random else formula


def index_range(index: Term, first: Term, last: Term) -> Term:
    """The values that a sum or a product runs over."""
    return all_of((apply("integer", index), first <= index, index <= last))


def _conditions(term: Term, quantified: bool) -> list[Term]:
    inner = partial(domain, quantified=quantified)
    match term:
        case Term("and" | "or" as op, parts):
            going_on = [part if op == "and" else negate(part) for part in parts]
            return [c for k, part in enumerate(parts) for c in _when(going_on[:k], inner(part))]
        case Term("piecewise", args):
            values, tests = args[::2], args[1::2]
            failed = [negate(test) for test in tests]
            found = [c for k, test in enumerate(tests) for c in _when(failed[:k], inner(test))]
            found += [] if TRUE in tests else [any_of(tests)]
            return found + [c for k, v in enumerate(values) for c in _when([*failed[:k], tests[k]], inner(v))]
        case Term("P" | "surely" | "finite", (body,)) | Term("label", (_, body, _)):
            return [surely(condition) for condition in inner(body)]
        case Term("E" | "Var", (body,)):
            moments = [apply("finite", body), apply("finite", integrand(term))]
            return [*map(surely, inner(body)), *moments]
        case Term("sum" | "prod", (index, first, last, body)):
            whole = [apply("integer", limit) for limit in (first, last)]
            if index in first.free | last.free:
                renamed = fresh(index.name, first, last, body)
                index, body = renamed, substitute(body, {index: renamed})
            each = _for_all(index, index_range(index, first, last), inner(body))
            return inner(first) + inner(last) + whole + each
        case Term("forall" | "exists" | "Esign" | "sup" | "inf" as op, (bound, where, body)):
            each = _for_all(bound, TRUE, inner(where)) + _for_all(bound, where, inner(body))
            return (each if quantified or op == "Esign" else []) + _has_value(term)
    own = [condition for condition in _own(term) if not _plain(condition)]
    return [condition for arg in term.args for condition in inner(arg)] + own


def _has_value(binder: Term) -> list[Term]:
    """A supremum or an infimum is of a family that is bounded and not empty."""
    if binder.op not in ("sup", "inf"):
        return []
    bound, where, body = binder.args
    inhabited = [] if where is TRUE else [apply("exists", bound, where, TRUE)]
    return [*inhabited, *_for_all(bound, where, [body <= binder if binder.op == "sup" else binder <= body])]


def _own(term: Term) -> list[Term]:
    match term:
        case Term("div", (_, divisor)):
            return [ne(divisor, 0)]
        case Term("log" | "log2", (x,)):
            return [x > 0]
        case Term("sqrt", (x,)):
            return [x >= 0]
        case Term("pow", (base, Term("num") as power)):
            if power.value.denominator == 1:
                return [] if power.value > 0 else [ne(base, 0)]
            return [base >= 0 if power.value > 0 else base > 0]
        case Term("pow", (base, power)) if not _plain(base > 0):
            at_zero = all_of((eq(base, 0), power > 0))
            return [any_of((base > 0, at_zero, all_of((base < 0, apply("integer", power)))))]
    return []


def _plain(condition: Term) -> bool:
    """Whether a comparison with 0 only asks for the sign of something that is positive on its face."""
    match condition:
        case Term("gt" | "ge" | "ne", (x, _)):
            return x.op in ("e", "pi", "exp", "cosh") or (x.op == "num" and x.value > 0)
    return False


def _when(guards: list[Term], conditions: list[Term]) -> list[Term]:
    guard = all_of(part for formula in guards for part in conjuncts(formula))
    return [implies(guard, condition) for condition in conditions]


def _for_all(bound: Term, where: Term, conditions: list[Term]) -> list[Term]:
    return [apply("forall", bound, where, condition) for condition in conditions]
