"""The witness samples every axiom: a false one would make wrong verdicts."""

import pytest

from derivations.kernel.axioms import TOPICS, axioms_of
from derivations.terms import Problem
from derivations.theory.claim_checks import sample

AXIOMS = {name: axiom.goal for topic in TOPICS for name, axiom in axioms_of(topic).items()}
#: No instance of these is found: their hypotheses tie several functions to each other near a point.
UNSAMPLED = {"analysis.lhopital"}


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_holds_on_the_instances_of_its_hypotheses(name):
    goal = AXIOMS[name]
    check = sample(Problem(goal.claim, goal.hypotheses), samples=4_000)
    assert check.agrees or (name in UNSAMPLED and not check.samples), check


@pytest.mark.parametrize("name", ["algebra.one_sided_inverse", "probability.product", "algebra.square_root"])
def test_an_axiom_without_its_hypotheses_does_not_pass(name):
    assert not sample(Problem(AXIOMS[name].claim, ()))
