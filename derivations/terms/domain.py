"""The conditions under which a term, as written, is defined."""

from functools import partial

from derivations.terms.binders import index_limits
from derivations.terms.build import TRUE, all_of, any_of, apply, conjuncts, implies, negate, surely
from derivations.terms.operators.core import positive_on_its_face
from derivations.terms.tree import Term

_QUANTIFYING = ("forall", "exists", "sup", "inf", "setof", "argmin", "argmax", "lambda")


def domain(term: Term, *, quantified: bool = True) -> list[Term]:
    """Formulas that all hold exactly where the term is defined, innermost first.

    Each is itself defined wherever the earlier ones hold. `and`, `or` and `piecewise` are read left
    to right. Under a binder the conditions hold for every bound value, and almost surely under E.
    Without `quantified`, those from under a quantifier, an extremum, a set or a function are left out.
    """
    return list(dict.fromkeys(_conditions(term, quantified)))


def _conditions(term: Term, quantified: bool) -> list[Term]:
    inner, operator = partial(domain, quantified=quantified), term.operator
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
    own = [c for c in operator.domain(*term.args) if not _plain(c)] if operator.domain else []
    if operator.binds:
        bound, where, body = term.args
        each = _for_all(bound, where, inner(body))
        if term.op in ("sum", "prod", "sums") and (ends := index_limits(bound, where)):
            return [*inner(ends[0]), *inner(ends[1]), *own, *each]
        each = _for_all(bound, TRUE, inner(where)) + each
        return (each if quantified or term.op not in _QUANTIFYING else []) + own + _has_value(term)
    if operator.locally and term.args[0].op == "lambda":
        there = [operator.locally(c, *term.args) for c in inner(term.args[0].args[2])]
        return [*(c for arg in term.args[1:] for c in inner(arg)), *there, *own]
    found = [condition for arg in term.args for condition in inner(arg)]
    return [*(map(surely, found) if operator.averages else found), *own]


def _has_value(binder: Term) -> list[Term]:
    """A supremum or an infimum is of a family that is bounded and not empty."""
    if binder.op not in ("sup", "inf"):
        return []
    bound, where, body = binder.args
    inhabited = [] if where is TRUE else [apply("exists", bound, where, TRUE)]
    return [*inhabited, *_for_all(bound, where, [body <= binder if binder.op == "sup" else binder <= body])]


def _plain(condition: Term) -> bool:
    """Whether a comparison with 0 only asks for the sign of something that is positive on its face."""
    match condition:
        case Term("gt" | "ge" | "ne", (x, Term("num") as zero)) if zero.value == 0:
            return positive_on_its_face(x)
    return False


def _when(guards: list[Term], conditions: list[Term]) -> list[Term]:
    guard = all_of(part for formula in guards for part in conjuncts(formula))
    return [implies(guard, condition) for condition in conditions]


def _for_all(bound: Term, where: Term, conditions: list[Term]) -> list[Term]:
    return [apply("forall", bound, where, condition) for condition in conditions]
