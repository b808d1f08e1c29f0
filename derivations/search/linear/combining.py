"""Adding up multiples of inequalities, in steps so small that Z3 never sees the terms themselves."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from derivations.kernel import Goal, Proof, gap
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.linear.parameters import about, leaves
from derivations.search.strategy import Search
from derivations.search.structures.atoms import evident, ring_of
from derivations.terms import ONE, ZERO, Term, apply, eq, substitute, total, var


class Summand(NamedTuple):
    """A comparison, with its multiplier and the tactic that proves it."""

    weight: Term
    formula: Term
    by: Tactic


def generally(
    draft: Draft, given: Sequence[Term], claim: Term, values: dict[Term, Term], by: Tactic | Sequence[Tactic]
) -> Draft:
    """Go on with an instance of a fact of arithmetic. `by` proves its hypotheses there."""
    each = by if isinstance(by, Sequence) else [by] * len(given)
    return draft.then("lemma", tuple(given), claim, tuple(values), tuple(values.values()), by=[arith, *each])


def by_sign(search: Search, goal: Goal) -> Proof:
    """The sign of a multiplier, from what is known of the numbers in it."""
    with suppress(Stuck):
        return step(goal, "factor", goal.claim.rebuild(ONE, ZERO), goal.claim.args[0], by=evident)
    whole = [h for h in goal.hypotheses if h.op == "integer"]
    return Draft(goal).keep([*about(leaves(goal.claim), goal.hypotheses), *whole]).by(search.scalar)


def by_summands(goal: Goal, summands: Sequence[Summand], sign: Tactic, identity: Tactic) -> Proof:
    """An inequality whose gap is the sum of the summands' gaps, each times its weight."""
    a, b, c = map(var, "abc")
    draft, facts, parts = Draft(goal), list[Term](), dict[Term, Term]()
    for weight, formula, by in summands:
        relation, size = gap(formula.rebuild(a, b))
        if relation == "lt" and not ring_of(goal).is_positive(weight, strict=True):
            relation = "le"
        signed = [] if relation == "eq" else [c > 0 if relation == "lt" else c >= 0]
        values = {a: formula.args[0], b: formula.args[1], c: weight}
        given = [formula.rebuild(a, b), *signed]
        draft = generally(draft, given, apply(relation, ZERO, c * size), values, [by, sign][: len(given)])
        name = var(f"t{len(parts)}")
        facts.append(apply(relation, ZERO, name))
        parts[name] = substitute(c * size, values)
    claim = goal.claim.rebuild(a, b)
    given = [*facts, eq(gap(claim)[1], total(parts))]
    values = parts | dict(zip((a, b), goal.claim.args, strict=True))
    return generally(draft, given, claim, values, [*(evident for _ in facts), identity]).by(evident)
