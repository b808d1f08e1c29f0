"""Writing out arrays and ranges keeps every value, and proves nothing false."""

import pytest

from derivations.kernel import Evaluator, Model, RuleError
from derivations.kernel.entries import written_out

X, A = "array(x, 2, 1)", "array(a, 2, 2)"
EACH = "member(x, space(2, 1))"


@pytest.mark.parametrize(
    "text",
    [
        f"inner({X}, matmul(transpose({A}), plus({X}, ones(2, 1))))",
        f"trace(matmul({A}, {A})) + inner({A}, {A}) + norm({X})",
        f"maxnorm({X}) + pnorm(matmul(diag({X}), {X}), 1)",
        f"at(matmul(inverse(matrix(2, 2, 2, 1, 1, 1)), {X}), 2, 1)",
        f"at(sums(i, 1, 3, scale(i, {X})), 1, 1) + at(stack(i, 1, 3, i*t), 3, 1)",
        "sum(i, integer(i) and 1 <= i and i <= 4 and i != t, i) + prod(i, 2, 3, i + t) + prod(i, 1, 0, t)",
        "sup(i, 1, 3, i*t) + 10*inf(i, 1, 3, i*t)",
        "ind(forall(i, 1, 3, i < t)) + 2*ind(exists(i, 1, 3, i < t)) + 4*ind(exists(i, 1, 0, true))",
    ],
)
def test_the_value_stays_the_same(read, text):
    values = {"x": "matrix(2, 1, 3, -4)", "a": "matrix(2, 2, 1, 2, -5, 7)", "t": "2"}
    at, evaluator = {read(name): read(value) for name, value in values.items()}, Evaluator(Model())
    plain = written_out(term := read(text))
    assert not any(part.operator.binds or part.op in ("matmul", "inner") for part in plain.walk())
    assert evaluator.value(plain, at) is evaluator.value(term, at)


def by_entries(run, claim):
    run(f"|- {claim} => entries {claim} => fix p => fix q")


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (
            f"forall(x, {EACH}, pnorm({X}, 1) <= 2*maxnorm({X}))",
            f"forall(x, {EACH}, pnorm({X}, 1) <= maxnorm({X}))",
        ),
        ("derivative(lambda(s, true, s^3), t) = 3*t^2", "derivative(lambda(s, true, s^3), t) = 3*t"),
        ("derivative(lambda(s, true, log(s)), 2) = 1/2", "derivative(lambda(s, true, log(s)), -2) = -1/2"),
        (
            "differentiable_at(lambda(s, true, sqrt(s^2 + 1)), t)",
            "differentiable_at(lambda(s, true, sqrt(s^2)), t)",
        ),
        (
            f"gradient(lambda(x, {EACH}, at({X}, 1, 1)*at({X}, 2, 1)^2), ones(2, 1)) = matrix(2, 1, 1, 2)",
            f"gradient(lambda(x, {EACH}, at({X}, 1, 1)*at({X}, 2, 1)^2), ones(2, 1)) = matrix(2, 1, 2, 1)",
        ),
        (
            f"hessian(lambda(x, {EACH}, norm({X})^2), zeros(2, 1)) = scale(2, identity(2))",
            f"twice_differentiable_at(lambda(x, {EACH}, norm({X})), zeros(2, 1))",
        ),
        (
            f"closed_set(setof(x, {EACH} and norm({X})^2 <= 1, x), 2)",
            f"closed_set(setof(x, {EACH} and norm({X})^2 < 1, x), 2)",
        ),
        (
            f"closed_set(setof(x, {EACH} and exp(at({X}, 1, 1)) >= 2, x), 2)",
            f"closed_set(setof(x, {EACH} and sign(at({X}, 1, 1)) >= 1, x), 2)",
        ),
        ("continuous(lambda(s, true, 1/(1 + s^2)))", "continuous(lambda(s, true, 1/s))"),
        ("sum(i, 1, 2, i) = 3", "sum(i, 1, 5/2, i) = 6"),
    ],
)
def test_it_proves_what_is_true_and_not_what_is_nearly_so(run, true, false):
    by_entries(run, true)
    with pytest.raises(RuleError):
        by_entries(run, false)
