import pytest

from derivations.syntax import parse
from derivations.terms import apply, var
from derivations.terms.binders import index_limits
from derivations.terms.sequences import coordinate_index, entry, inner, norm, sign_count, value_at, vectors_in

i, j, s = var("i"), var("j"), var("s")


@pytest.mark.parametrize(
    "where",
    [
        "integer(i) and 1 <= i",
        "integer(i) and 1 < i and i <= n",
        "integer(j) and 1 <= i and i <= n",
        "integer(i) and 1 <= j and i <= n",
        "integer(i) and 2*i <= i and i <= n",
        "integer(i) and 1 <= i and i <= 2*i",
    ],
)
def test_what_is_not_a_range_of_integers(where):
    assert index_limits(i, parse(where)) is None


@pytest.mark.parametrize("where", ["signs(t, 2)", "signs(s, entry(s, 1))", "s < 2"])
def test_what_is_not_a_range_of_signs(where):
    assert sign_count(apply("sup", s, parse(where), 1)) is None


def test_vectors_are_written_by_their_coordinates():
    assert coordinate_index(j) is var("j1")
    assert norm(j, entry(s, j)) is parse("sqrt(sum(j, 1, dim, entry(s, j)^2))")
    assert inner(j, entry(s, j), entry(i, j)) is parse("sum(j, 1, dim, entry(s, j)*entry(i, j))")
    assert str(value_at(s, i)) == "s(i)"


def test_a_coordinate_under_another_binder_is_not_shown_as_a_vector():
    vector, _ = vectors_in(parse("sum(j, 1, dim, (sum(j, 1, 2, entry(a, j))*entry(w, j))^2)"))
    assert vector is parse("sum(j, 1, 2, entry(a, j))*w")
