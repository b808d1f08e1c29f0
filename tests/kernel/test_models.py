"""Exact evaluation: each operator has its value, or is refused for the right reason."""

from fractions import Fraction

import pytest

from derivations.kernel import Evaluator, Fact, Model, Proof, RuleError, Unanswered, Undecided, Undefined
from derivations.kernel.constants import sign
from derivations.terms import FALSE, TRUE, lift

#: In the model below. What follows `-->` is the value, the truth, or the complaint.
CASES = """
x + 1/2 + pi --> -3/2 + pi
x*3*pi --> -6*pi
0*pi + 0/pi + pi/1 --> pi
1/pi --> 1/pi
x^3 + x^0 + x^(-1) --> -15/2
0^(1/2) + 1^pi + pi^0 --> 2
(4/9)^(3/2) --> 8/27
sqrt(9/4) --> 3/2
sqrt(2) + 2^(1/2) + 2^(1/3) + 2^pi + pi^2 --> sqrt(2) + sqrt(2) + 2^(1/3) + 2^pi + pi^2
0^(-1) --> 0 to a power
x^(1/2) --> fractional power
x^pi --> tested for being an integer
log(1) + log2(1) + log(2) --> log(2)
log(x) --> the logarithm
abs(x) + abs(3) + abs(0) --> 5
sign(x) + 2*sign(pi) + 4*sign(0) + 8*sign(-pi) --> -7
sign(log(6) - log(2) - log(3)) --> 0
min(1, x, pi) --> -2
max(3, pi, x) --> pi
exp(0) + 2*cosh(0) + 4*sinh(0) + 8*tanh(0) + 16*atan(0) --> 3
exp(1) + atan(x) --> exp(1) + atan(-2)
ind(x < 0) + 2*ind(x > 0) --> 1
piecewise((1, x > 0), (2, x < 0), (1/0, true)) --> 2
h(3) + g(1, x) --> 12
h(1, 2) --> not given
entry(vector(5, 6), 1) + 10*entry(vector(5, 6), 2) --> 65
entry(vector(5, 6), 0) + entry(vector(5, 6), 3) + entry(vector(5, 6), 3/2) --> 0
entry(x, 1) --> cannot be evaluated
entry(vector(5), pi) --> cannot be evaluated
vector(1) = vector(1, 0) --> different sorts
E[X] --> 1
E[X*E[X]] + P[X > 0] --> 5/4
Var[X] --> 3
E[sum(i, 1, X, i)] --> 5/2
sum(i, 1, 2, E[i*X]) --> 3
E[1/X] --> division by 0
sum(x, x, 1, x) --> -2
sum(i, 3, 1, 1/0) + 2*prod(i, 3, 1, 1/0) --> 2
sum(i, 1/2, 2, i) --> short one of integers
sum(i, 1, 3/2, i) --> short one of integers
sup(i, x, 3, i^2) --> 9
inf(i, x, 3, i^2) --> 0
sup(i, 1, 0, i) --> range is empty
sup(i, 1/2, 2, i) --> short one of integers
sup(i, 1, 3/2, i) --> short one of integers
sup(i, 1, 10^9, i) --> short one of integers
sup(t, t in H, -t) --> -1
sup(t, t in x, t) --> needs a set
sup(t, 1 in H, t) --> cannot be evaluated
sup(t, member(t, set(t)), t) --> cannot be evaluated
sup(t, t < 1, t) --> cannot be evaluated
sup(t, t = H, 1) --> stands for a set
Esign(s, 2, (entry(s, 1) + 2*entry(s, 2) + 1)^2 + entry(s, 3)) --> 6
Esign(s, 0, 7 + entry(s, 1)) --> 7
sup(s, signs(s, 2), entry(s, 3)) --> 0
sum(i, 10^6, 10^6, i) + sup(i, 10^6, 10^6, i) --> 2000000
Esign(s, 14, 1) --> short one of integers
Esign(s, s in H, s) --> cannot be evaluated
inf(s, signs(s, 2), entry(s, 1) + entry(s, 2)) --> -2
true and not false --> True
x > 0 and 1/0 > 0 and true --> False
x < 0 or 1/0 > 0 --> True
x > 0 or x > 1 --> False
x < 0 < x --> False
x < 0 < 1 --> True
integer(x) and not integer(1/2) --> True
surely(X >= 0) --> True
surely(X > 0) --> False
surely(1/(X - 4) > 0) --> division by 0
finite(X) --> True
finite(1/X) --> division by 0
2 in H --> True
3 in H --> False
forall(t, t in H, t > 0) --> True
forall(t, t in H, t > 1) --> False
exists(t, t in H, t > 1) --> True
exists(t, t in H, t > 2) --> False
forall(i, 1, 0, false) and not exists(i, 1, 0, true) --> True
forall(i, 1, 2, 1/(2 - i) < 0) --> division by 0
forall(t, h(t) > x) --> True
forall(t, t > 0, forall(s, s > t, s > 0)) --> True
forall(t, t > 1, 1/t > 0) --> True
forall(t, h(t) > 0) --> cannot be evaluated
forall(x, x < 0) --> cannot be evaluated
forall(v, v > 0, forall(t, t > 0)) --> cannot be evaluated
forall(t, t > 0, forall(t, t > 0)) --> cannot be evaluated
forall(t, forall(s, t = s)) --> cannot be evaluated
forall(t, h(1/t) >= 0) --> cannot be evaluated
forall(t, g(1/t) = 0) --> cannot be evaluated
forall(t, g(t, t, t) = g(t, t, t)) --> cannot be evaluated
forall(t, t = X) --> cannot be worked out
exists(t, t > t, true) --> cannot be evaluated
surely(forall(t, t^2 >= X - 4)) --> True
label(V, 1, Z) --> False
signs(vector(1), 1) --> cannot be evaluated
label(Y, piecewise((2/3, X = 0), (0, true)), X) --> True
label(Y, 1/2, X) --> False
label(Y, 1/2, Z) --> True
label(X, 1/4, Z) --> False
log2(8) + log2(1/4) + ceil(log2(5)) + floor(-1/2) --> 3
factorial(4) + binomial(4, 2) + binomial(2, 3) --> 30
factorial(x) --> needs -2 >= 0
at(matmul(matrix(2, 2, 1, 2, 3, 4), matrix(2, 1, 1, x)), 2, 1) --> -5
at(matrix(2, 1, 5, 6), 3, 1) --> needs 3 <= 2
norm(matrix(2, 1, 3, 4)) + pnorm(matrix(2, 1, x, 1), 1) + maxnorm(matrix(2, 1, x, 1)) --> 10
norm(array(x, 2, 1)) --> not given as an array
trace(inverse(matrix(2, 2, 2, 1, 1, 1))) + det(matrix(2, 2, 1, 2, 3, 4)) --> 1
trace(inverse(ones(2, 2))) --> needs invertible
opnorm(matrix(2, 2, 0, 2, 0, 0)) + opnorm(matrix(1, 2, 3, 4)) --> 7
eigmax(matrix(2, 2, 2, 1, 1, 2)) + 10*eigmin(matrix(2, 2, 2, 1, 1, 2)) --> 13
eigmax(matrix(2, 2, 2, 1, 0, 2)) --> needs
eigmax(ones(3, 3)) --> no simple form
psd(ones(2, 2)) and not pd(ones(2, 2)) and pd(identity(2)) --> True
psd(matrix(2, 2, 0, 0, 0, -1)) or psd(matrix(2, 2, 1, 1, 0, 1)) or psd(matrix(2, 2, 1, 2, 2, 1)) --> False
card(set(1, 1, 2/2)) + 10*card(union(H, set(2, 3))) + 100*card(difference(H, set(2, 3))) --> 131
card(setof(t, t in H, t^2 - 3*t)) --> 1
subset(set(1), H) and not subset(H, set(1)) --> True
choice(argmin(t, t in H, -t)) --> 2
choice(H) --> cannot be evaluated
card(setof(t, t > 0, t)) --> cannot be evaluated
member(0, argmin(t, true, t^2)) --> True
member(1, argmin(t, true, t^2)) --> cannot be evaluated
closed_set(set(ones(2, 1), zeros(2, 1)), 2) --> True
derivative(lambda(t, true, h(t)*log(t)), 1) --> 1
derivative(lambda(t, true, abs(t)), 0) --> cannot be evaluated
derivative(lambda(t, true, sqrt(t)), 0) --> cannot be evaluated
derivative(lambda(t, true, g(1/t)), 0) --> cannot be evaluated
convex(lambda(t, true, h(t))) and lipschitz(lambda(t, true, abs(t)), 1) --> True
smooth(lambda(t, true, h(t)), 2) --> True
smooth(lambda(t, true, h(t)), 1) --> cannot be evaluated
convex(lambda(t, true, t^3)) --> cannot be evaluated
continuous(lambda(t, true, max(t, 0))) --> True
continuous(lambda(t, true, ind(t > 0))) --> cannot be evaluated
Cov(X, V) + Pgiven(Y = 1, X = 0) + Egiven(X, Y = -1) --> 41/12
Pgiven(Y = 1, X = 7) --> needs
E[E[X | Y]^2] --> 2
value(regression(X, Y), 0) --> has probability 0
independent(X, Z) and not independent(X, Y) and not independent(X, Z, V) --> True
determined(V, X) and not determined(Y, X) --> True
same_law(Y, -Y) and not same_law(X, V) --> True
rademacher(Y) and bernoulli(X/4, 1/4) and not bernoulli(X/4, 1/2) and not rademacher(X - 1) --> True
forall(t, Cov(t*X, t*V) >= 0) --> True
""".strip().splitlines()


@pytest.fixture(scope="module")
def model(read):
    def pairs(text):
        return tuple(tuple(map(read, part.split("="))) for part in text.split(";"))

    atoms = (
        ("1/2", "X = 0; Y = 1; Z = 0; V = 1"),
        ("1/4", "X = 0; Y = -1; Z = 0; V = 1"),
        ("1/4", "X = 4; Y = -1; Z = 0; V = 2"),
    )
    return Model(
        pairs("x = -2; H = set(1, 2)"),
        tuple((Fraction(p), pairs(row)) for p, row in atoms),
        pairs("h(x) = x^2; g(s, t) = s - t; g(t) = 0; g(r, s, t) = 1/t"),
    )


@pytest.mark.parametrize("line", CASES)
def test_evaluation(read, model, line):
    text, expected = line.split(" --> ")
    term, evaluator = read(text), Evaluator(model)
    try:
        found = (evaluator.holds if term.is_formula else evaluator.value)(term, evaluator.constants)
    except (Undefined, Undecided) as error:
        assert expected in str(error) and (" " in expected or expected == "needs")
    else:
        assert str(found) == expected


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("h(t)", "true"),
        ("t", "1"),
        ("exp(t)", "1"),
        ("h(X)", "1"),
        ("g(t, 1)", "t"),
        ("h(t)", "E[t]"),
        ("h(t)", "ind(surely(t > 0))"),
    ],
)
def test_what_does_not_define_a_function(read, head, body):
    with pytest.raises(Undefined, match="does not define"):
        Evaluator(Model(functions=((read(head), read(body)),)))


def test_a_constant_that_is_enclosed_by_0_alone_has_no_sign(read):
    assert sign(read("0*pi")) == 0


def test_one_outcome_does_not_leak_into_a_mean(read):
    with pytest.raises(Undefined, match="has no value"):
        Evaluator(Model()).value(read("E[X]"), {read("X"): lift(1)})


def test_probabilities_are_exact():
    with pytest.raises(Undefined, match="probabilities"):
        Evaluator(Model(atoms=((0.5, ()), (0.5, ()))))


@pytest.mark.parametrize("power", [lift(3) ** 10**9, lift(4) ** Fraction(1, 10**9)])
def test_a_huge_power_is_not_worked_out(power):
    assert Evaluator(Model()).value(power, {}) is power


def question(model, term):
    with pytest.raises(Unanswered) as raised:
        Evaluator(model).value(term, {})
    return raised.value.question


def test_a_fact_answers_a_question_only_with_a_proof_of_that_answer(read):
    term = read("exists(t, t > 1, t^2 = 4)")
    proof = Proof("witness", (lift(2),), (Proof("arith", (False,)),) * 2)
    asked = question(Model(), term).term
    assert Evaluator(Model(facts=(Fact(asked, TRUE, proof),))).holds(term, {})
    with pytest.raises(RuleError):
        Evaluator(Model(facts=(Fact(asked, FALSE, proof),))).holds(term, {})
    with pytest.raises(Undefined, match="true or false"):
        Evaluator(Model(facts=(Fact(asked, lift(1), proof),))).holds(term, {})


def test_a_question_asks_that_an_ignored_argument_be_defined(read):
    model = Model(functions=((read("h(t)"), lift(0)),))
    assert read("forall(t, t != 0)") in question(model, read("forall(t, h(1/t) = 0)")).conditions


def test_a_question_about_sources_supposes_their_laws_and_no_more(read):
    laws = read("gaussian(U, 0, 1)"), read("uniform(V, 0, 1)")
    asked = question(Model(sources=laws, random=((read("X"), read("2*U + V")),)), read("E[X^2]"))
    assert asked.term is read("E[(2*U + V)^2]")
    assert asked.hypotheses == (*laws, read("independent(U, V)"))


@pytest.mark.parametrize(
    ("sources", "random", "complaint"),
    [
        (["gaussian(U, 0, -1)"], "U", "standard law"),
        (["gaussian(U, 0, 1)", "uniform(U, 0, 1)"], "U", "not distinct"),
        (["gaussian(U + V, 0, 1)"], "1", "not distinct"),
        (["gaussian(U, 0, 1)"], "V", "does not define"),
        (["gaussian(U, 0, 1)"], "E[U]", "does not define"),
        ([], "1", "by atoms or by sources"),
    ],
)
def test_what_is_no_distribution(read, sources, random, complaint):
    with pytest.raises(Undefined, match=complaint):
        Evaluator(Model(sources=tuple(map(read, sources)), random=((read("X"), read(random)),)))


def test_a_random_variable_is_not_a_source_just_because_it_has_that_name(read):
    with pytest.raises(Undefined, match="has no value"):
        Evaluator(Model(sources=(read("gaussian(X, 0, 1)"),))).value(read("E[X]"), {})
