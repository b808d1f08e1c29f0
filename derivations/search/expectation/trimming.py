"""Dropping the lemmas that a proof does not use."""

from contextlib import suppress
from itertools import count

from derivations.kernel import Goal, Proof, RuleError, subgoals
from derivations.search.drafts import Draft, Stuck, arith
from derivations.terms import Term

#: Replaying more steps than this is not worth the chance of a shorter proof.
_PATIENCE = 30


def replayed(goal: Goal, proof: Proof) -> Proof:
    """The same steps, for a goal with fewer hypotheses. Raises Stuck if they may need one that is gone."""
    steps = count()

    def replay(goal: Goal, proof: Proof) -> Proof:
        args = proof.args
        if proof.rule == "keep":
            args = (tuple(h for h in args[0] if h in goal.hypotheses),)
            if args == proof.args:
                return proof
        elif proof.rule == "arith":
            return arith(goal, 3, args)
        try:
            left = subgoals(goal, proof.rule, *args)
        except RuleError as error:
            raise Stuck(goal) from error
        if len(left) != len(proof.premises) or next(steps) > _PATIENCE:
            raise Stuck(goal)
        return Proof(proof.rule, args, tuple(map(replay, left, proof.premises)))

    return replay(goal, proof)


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
