"""Handing a claim to the methods for a few random numbers, with a letter for each sum, norm or member."""

from collections.abc import Sequence
from contextlib import suppress

from derivations.kernel import Goal, Proof, goal_of
from derivations.search.drafts import Tactic, step
from derivations.search.probability.copies import known_of
from derivations.search.probability.facts import Fact, almost_surely, assumed, derived, recalled
from derivations.search.probability.integrability import finite
from derivations.search.probability.scope import FAILURES, Scope
from derivations.search.structures.atoms import atoms
from derivations.terms import MOMENTS, Term, integrand, rvar, var
from derivations.terms.binding import is_process

_OPAQUE = ("norm", "inner", "at", "entry", "value", "trace", "pnorm", "maxnorm", "opnorm", "card")


def _opaque_parts(term: Term) -> list[Term]:
    if term.is_number and (term.operator.binds or term.op in _OPAQUE or is_process(term)):
        return [term]
    if term.op == "call" and any(arg.is_array for arg in term.args):
        return [term]
    return [] if term.operator.binds else [part for arg in term.args for part in _opaque_parts(arg)]


def _renamed(term: Term, names: dict[Term, Term]) -> Term:
    if term in names or term.operator.binds:
        return names.get(term, term)
    return term.rebuild(*(_renamed(arg, names) for arg in term.args))


def by_few_variables(scope: Scope, claim: Term, facts: Sequence[Fact]) -> Fact:
    moments = atoms(MOMENTS, claim)
    if not moments or claim.is_random:
        raise scope.stuck(claim)
    known = [*facts, *map(assumed, scope.numeric)]
    for moment in atoms(MOMENTS, claim, *(fact.claim for fact in facts)):
        for g in (g for g in (integrand(moment), *moment.args) if g.is_number):
            with suppress(*FAILURES):
                known.append(finite(scope, g))
    for moment in moments:
        known += map(almost_surely, known_of(scope, moment))
    for part in _opaque_parts(claim):
        with suppress(*FAILURES):
            known += [almost_surely(scope.arithmetic(part >= 0))] if part.is_random else []
    formulas = (claim, *(fact.claim for fact in known))
    parts = dict.fromkeys(part for formula in formulas for part in _opaque_parts(formula))
    stem = scope.setting.stem
    names = {part: (rvar if part.is_random else var)(f"{stem}x{k}") for k, part in enumerate(parts)}
    general = goal_of((_renamed(formula, names) for formula in formulas[1:]), _renamed(claim, names))
    proof = scope.setting.search.moments(general)
    by: list[Tactic] = [lambda _: proof, *[recalled] * (len(general.hypotheses) + 1)]

    def tactic(goal: Goal) -> Proof:
        return step(
            goal, "lemma", general.hypotheses, general.claim, tuple(names.values()), tuple(names), by=by
        )

    return derived(claim, *known, by=tactic)
