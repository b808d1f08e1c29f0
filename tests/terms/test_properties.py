import pytest

from derivations.terms import call, var
from derivations.terms.properties import PROPERTIES

CHORD = (
    "forall(u1, forall(v, forall(t, 0 <= t <= 1, f(t*u1 + (1 - t)*v, u) {} t*f(u1, u) + (1 - t)*f(v, u))))"
)
MEANINGS = {
    "convex": CHORD.format("<="),
    "concave": CHORD.format(">="),
    "nondecreasing": "forall(u1, forall(v, u1 <= v, f(u1, u) <= f(v, u)))",
    "nonincreasing": "forall(u1, forall(v, u1 <= v, f(u1, u) >= f(v, u)))",
    "lipschitz": "forall(u1, forall(v1, abs(f(u1, u) - f(v1, u)) <= v*abs(u1 - v1)))",
}


@pytest.mark.parametrize("name", PROPERTIES)
def test_a_property_has_its_definition_and_captures_nothing(name):
    state, constants = PROPERTIES[name]
    assert str(state(lambda x: call("f", x, var("u")), *[var("v")] * constants)) == MEANINGS[name]
