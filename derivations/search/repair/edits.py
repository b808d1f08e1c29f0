"""Repairs that change a relation sign, or add a condition on the sign of a variable."""

from collections.abc import Iterator
from typing import NamedTuple

from derivations.search.refute.survey import Survey
from derivations.terms import ZERO, Problem, Term, all_of, conjuncts, ne

SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=", "ne": "!="}
OTHER_STRICTNESS = {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt"}
_REVERSED = {"lt": ("gt", "ge"), "le": ("ge",), "gt": ("lt", "le"), "ge": ("le",), "eq": ("le", "ge")}


class Edit(NamedTuple):
    problem: Problem
    description: str
    #: Formulas that can hold together with the hypotheses, unless the edit leaves next to nothing to claim.
    room: tuple[Term, ...] = ()


def interior(mended: Problem, original: Problem) -> tuple[Term, ...]:
    """The hypotheses that were changed, made strict: a range must not shrink to a point."""
    parts = (part for h in mended.given if h not in original.given for part in conjuncts(h))
    return tuple(Term(OTHER_STRICTNESS[part.op], part.args) for part in parts if part.op in ("le", "ge"))


def _relation(problem: Problem, part: Term, op: str) -> Edit:
    new = Term(op, part.args)
    before, after = (SIGNS[part.op], SIGNS[op]) if part is problem.claim else (part, new)
    return Edit(Problem(_swap(problem.claim, part, new), problem.given), f"`{after}` in place of `{before}`")


def _swap(term: Term, old: Term, new: Term) -> Term:
    """Unlike substitution, this reaches random subterms under E and P. It leaves ranges as they are."""
    if term.operator.binds:
        return term.rebuild(*term.args[:2], _swap(term.args[2], old, new))
    return new if term is old else term.rebuild(*(_swap(arg, old, new) for arg in term.args))


def strictness(problem: Problem, survey: Survey) -> Iterator[Edit]:
    """`<=` for `<` in the claim, either for the other in an event, or `<` for `<=` in a hypothesis."""
    stated = conjuncts(problem.claim)
    for part in problem.claim.walk():
        if part.op in ("lt", "gt") or (part.op in ("le", "ge") and part not in stated):
            edit = _relation(problem, part, OTHER_STRICTNESS[part.op])
            if edit.problem != problem and survey.allows(edit.problem.claim):
                yield edit
    for k, hypothesis in enumerate(problem.given):
        for part in conjuncts(hypothesis):
            if part.op in ("le", "ge"):
                strict = Term(OTHER_STRICTNESS[part.op], part.args)
                if survey.allows(problem.claim, [strict]):
                    new = all_of(strict if other is part else other for other in conjuncts(hypothesis))
                    given = (*problem.given[:k], new, *problem.given[k + 1 :])
                    yield Edit(Problem(problem.claim, given), f"given `{new}` in place of `{hypothesis}`")


def reversal(problem: Problem, survey: Survey) -> Iterator[Edit]:
    """The inequality the other way round, or an inequality in place of an equation."""
    for op in _REVERSED.get(problem.claim.op, ()):
        edit = _relation(problem, problem.claim, op)
        if survey.allows(edit.problem.claim):
            yield edit


def _conditions(problem: Problem, survey: Survey, kinds: tuple[str, ...]) -> Iterator[Edit]:
    parts = dict.fromkeys(problem.claim.walk())
    unknowns = [v for v in parts if v.op == "rvar" or (v.op == "var" and v in problem.claim.free)][:6]
    # One variable is tried first, then all of them at once.
    for chosen in [[v] for v in unknowns] + [unknowns] * (len(unknowns) > 1):
        for kind in kinds if len(chosen) == 1 else [kind for kind in kinds if kind != "ne"]:
            extra = [Term(kind, (v, ZERO)) for v in chosen]
            room = tuple(ne(v, 0) for v in chosen)
            if problem.claim in extra:
                break
            if survey.allows(problem.claim, extra) and survey.allows(problem.claim, (*extra, *room)):
                listed = " and ".join(f"`{condition}`" for condition in extra)
                mended = Problem(problem.claim, (*problem.given, *extra))
                yield Edit(mended, f"also given {listed}", room)
                break


def positivity(problem: Problem, survey: Survey) -> Iterator[Edit]:
    """A variable that was meant to be positive, or at least not 0."""
    return _conditions(problem, survey, ("ne", "ge", "gt"))


def negativity(problem: Problem, survey: Survey) -> Iterator[Edit]:
    return _conditions(problem, survey, ("le", "lt"))
