"""Dropping the lemmas that a proof does not use."""

from contextlib import suppress

from derivations.kernel import Goal, Proof, RuleError, subgoals
from derivations.search.drafts import Draft, Stuck, arith
from derivations.terms import Term


def replayed(goal: Goal, proof: Proof) -> Proof:
    """The same steps, for a goal with fewer hypotheses. Raises Stuck if they need one that is gone."""
    if proof.rule == "arith":
        return arith(goal, 3, proof.args)
    args = proof.args
    if proof.rule == "keep":
        args = (tuple(h for h in args[0] if h in goal.hypotheses),)
    try:
        left = subgoals(goal, proof.rule, *args)
    except RuleError as error:
        raise Stuck(goal) from error
    if len(left) != len(proof.premises):
        raise Stuck(goal)
    return Proof(proof.rule, args, tuple(map(replayed, left, proof.premises)))


def assembled(goal: Goal, lemmas: list[tuple[Term, Proof]], last: Proof) -> Proof:
    """The proof that shows each lemma in turn and then the claim, without the lemmas it can spare."""
    steps = [*lemmas, (goal.claim, last)]
    for k in reversed(range(len(lemmas))):
        without = goal.assuming(*(statement for statement, _ in steps[:k]))
        contexts = [without.assuming(*(s for s, _ in steps[k + 1 : j])) for j in range(k + 1, len(steps))]
        with suppress(Stuck):
            later = reversed(list(zip(contexts, steps[k + 1 :], strict=True)))
            steps[k:] = reversed([(s, replayed(context.showing(s), proof)) for context, (s, proof) in later])
    draft = Draft(goal, tuple(Proof("have", (statement,), (proof,)) for statement, proof in steps[:-1]))
    return draft.by(lambda _: steps[-1][1])
