from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.kernel import RuleError, Theorem
from derivations.report import document as doc
from derivations.terms import Problem, all_of, call, eq, log, negate, sqrt, var
from derivations.theory.catalogue import ENTRIES
from derivations.theory.writing import Board, Definition, Notation, StepError, at, exists, forall
from numeric import CrossCheck

a, b, c = var("a"), var("b"), var("c")
square = Definition(call("square", a), a**2)


def unchecked(*, samples, seed):
    return CrossCheck(None, 0, "none")


def test_a_chain_is_proved_and_written_down():
    board = Board(a < c + 1, given=[a <= b, b <= c])
    board.chain(a).le(b, "first").le(c, "second").lt(c + 1).conclude()
    lemma = board.qed(unchecked)
    assert lemma.verdict.problem == Problem(a < c + 1, (a <= b, b <= c))
    steps = (doc.Step("le", b, ("first",)), doc.Step("le", c, ("second",)), doc.Step("lt", c + 1))
    assert lemma.argument == (doc.Chain(a, steps, "."),)


def test_a_wrong_step_fails_on_its_own_line():
    chain = Board(a <= c, given=[a <= b, b <= c]).chain(a).le(b)
    with pytest.raises(StepError, match="`b = c`"):
        chain.eq(c)


def test_a_chain_does_not_turn_round():
    chain = Board(a <= c, given=[a <= b, b >= c]).chain(a).le(b)
    with pytest.raises(StepError):
        chain.ge(c)


def test_a_step_cannot_use_what_was_never_shown():
    with pytest.raises(StepError):
        Board(a > 0).conclude(using=[a > 1])
    with pytest.raises(StepError):
        Board(a > 0).conclude(using=[at(forall(b, b > 0), a)])


def test_an_instance_must_be_in_range():
    board = Board(a**3 >= 0)
    fact = board.have(forall(b, b**3 >= 0, b >= 0))
    with pytest.raises(StepError):
        board.conclude(using=[at(fact, a)])


def test_cases_must_cover_everything():
    board = Board(a**2 > 0)
    with pytest.raises(StepError, match="one of `a < 0`, `a > 0`"):
        for case in board.cases([a < 0, a > 0]):
            case.conclude()


def test_an_unfinished_proof_is_no_lemma():
    board = Board(a <= a)
    with pytest.raises(StepError, match="not concluded"), board.proving(a < a + 1):
        pass
    with pytest.raises(StepError, match="not concluded"):
        board.qed(unchecked)


def test_being_defined_is_proved_and_never_assumed():
    board = Board(eq(log(a), log(a)))
    board.conclude()
    with pytest.raises(StepError, match="`a > 0`"):
        board.qed(unchecked)


def test_a_witness_must_be_in_range():
    with pytest.raises(StepError):
        Board(exists(a, a**2 > 1, a > 0)).take(-2)


def test_a_cited_lemma_needs_its_hypotheses():
    first = Board(eq(sqrt(a**2), a), given=[a >= 0])
    first.conclude()
    lemma = first.qed(unchecked)
    board = Board(eq(sqrt((b**2) ** 2), b**2))
    board.conclude(using=[at(board.cite(lemma, a), b**2)])
    assert board.qed(unchecked).verdict.assumes == ()
    with pytest.raises(StepError):
        Board(a >= 0).cite(lemma)
    with pytest.raises(StepError, match="not proved"):
        Board(a >= 0).cite(ENTRIES["excess-risk-weak"]())


def test_the_kernel_sees_what_notation_stands_for():
    notation = Notation((square, Definition(c, square(square(b)))))
    assert notation.unfold(all_of((c >= 0, square(a + 1) >= 0))) is all_of(
        ((b**2) ** 2 >= 0, (a + 1) ** 2 >= 0)
    )
    assert notation.behind(c) == notation.definitions
    with pytest.raises(ValueError, match="already defined"):
        notation.plus(Definition(call("square", b), b))


def test_a_lemma_cannot_show_another_statement():
    lemma = ENTRIES["margin-loss-sandwich"]()
    with pytest.raises(ValueError, match="another statement"):
        replace(lemma, statement=Problem(lemma.statement.claim))


def spine(proof):
    """The steps that are taken under the theorem's own hypotheses alone."""
    while proof.rule == "have":
        yield proof
        proof = proof.premises[-1]


def tampered(proof, target):
    if proof is target:
        return replace(proof, args=(negate(proof.args[0]),))
    return replace(proof, premises=(*proof.premises[:-1], tampered(proof.premises[-1], target)))


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["margin-loss-empirical", "bayes-optimal", "excess-risk", "calibration-hinge"]), st.data()
)
def test_a_proof_with_one_step_reversed_does_not_replay(name, data):
    theorem = ENTRIES[name]().verdict
    inner = theorem.proof.premises[0] if theorem.proof.rule == "keep" else theorem.proof
    Theorem(theorem.problem, inner, theorem.conditions)
    wrong = tampered(inner, data.draw(st.sampled_from(list(spine(inner)))))
    with pytest.raises(RuleError):
        Theorem(theorem.problem, wrong, theorem.conditions)
