"""Derivatives, integrals, series and limits: a claim for each method, and a false one beside each guard."""

import pytest

from derivations.api.claims import Claim
from derivations.kernel import Goal, RuleError, Theorem, obligations, subgoals
from derivations.search.decide import theorem
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.terms import ONE, TRUE, ZERO, exp, lift, log, var
from derivations.terms.binders import function

CONTINUOUS = r"$f : \mathbb{R} \to \mathbb{R}$ is continuous"
SMOOTH = r"$f : \mathbb{R} \to \mathbb{R}$ is twice differentiable"
RANDOM = "$X$ is a real random variable"

TRUE_CLAIMS = {
    "chain rule": (r"\frac{d}{dx} \sin(x^2) = 2x \cos(x^2)",),
    "whole power": (r"\frac{d}{dx} x^n = n x^{n-1}", r"n \in \mathbb{Z}", r"n \ge 2"),
    "defined": ("H''(p) = -1/p", r"$H(q) = -q \log q$ for all $q > 0$", "p > 0"),
    "joint": (r"\frac{d}{dx} (x |x|) = 2|x|",),
    "primitive": (r"\frac{d}{dx} \int_0^x f(t) \, dt = f(x)", CONTINUOUS),
    "taylor": (r"f(h) \ge f(0) + h f'(0) - h^2", SMOOTH, r"$|f''(u)| \le 2$ for all $u \in \mathbb{R}$"),
    "either direction": (r"\int_0^t e^{-s} \, ds = 1 - e^{-t}",),
    "singular": (r"\int_0^1 \log x \, dx = -1",),
    "improper": (r"\int_1^\infty x^{-p} \, dx = \frac{1}{p-1}", "p > 1"),
    "gaussian": (r"\int_{-\infty}^\infty x^2 e^{-x^2/2} \, dx = \sqrt{2\pi}",),
    "kink": (r"\int_{-2}^2 \max(0, 1 - x) \, dx = \frac{9}{2}",),
    "triangle": (r"|\int_0^1 f(x) \, dx| \le \int_0^1 |f(x)| \, dx", CONTINUOUS),
    "cauchy schwarz": (r"(\int_0^2 f(x) \, dx)^2 \le 2 \int_0^2 f(x)^2 \, dx", CONTINUOUS),
    "scaling": (r"\int_0^1 f(2x) \, dx = \frac{1}{2} \int_0^2 f(u) \, du", CONTINUOUS),
    "tail": (
        r"\mathbb{E}[X] \le 2",
        RANDOM,
        r"X \ge 0",
        r"$\mathbb{P}(X > t) \le 2e^{-t}$ for all $t \ge 0$",
    ),
    "step function": (r"\int_0^\infty t \mathbf{1}[t < 2] \, dt = 2",),
    "lagrange": (r"\exists c \in (0, h): f(h) = f(0) + f'(0) h + f''(c) h^2/2", SMOOTH, "h > 0"),
    "gronwall": (r"f(t) \le f(0) e^{-t}", SMOOTH, r"$f'(s) \le -f(s)$ for all $s \ge 0$", "t > 0"),
    "integral test": (r"\sum_{k=1}^\infty \frac{1}{k^3} \le 2",),
    "lhopital": (r"\lim_{x \to 0} \frac{1 - \cos x}{x^2} = \frac{1}{2}",),
    "compound": (r"\lim_{n \to \infty} (1 + 2/n)^n = e^2",),
    "squeeze": (r"\lim_{x \to 0} x \sin(1/x) = 0",),
    "geometric": (r"\sum_{k=1}^\infty k p (1-p)^{k-1} = \frac{1}{p}", "0 < p < 1"),
    "poisson": (r"\sum_{k=0}^\infty k \frac{2^k}{k!} = 2 e^2",),
    "basel": (r"\sum_{k=2}^\infty \frac{6}{k^2} = \pi^2 - 6",),
    "angles": (r"2 \cos a \cos(a + \pi/2) = -\sin(2a)",),
}
FALSE_CLAIMS = {
    "pole": (r"\int_{-1}^1 \frac{1}{x^2} \, dx = -2",),
    "divergent integral": (r"\int_1^\infty x^{-p} \, dx = \frac{1}{p-1}", "0 < p < 1"),
    "divergent series": (r"\sum_{k=0}^\infty 2^k = -1",),
    "corner": (r"f'(0) = 0", r"$f(u) = |u|$ for all $u \in \mathbb{R}$"),
    "jump": (r"\lim_{x \to 0} \frac{|x|}{x} = 1",),
    "oscillation": (r"\lim_{x \to \infty} \sin x = 0",),
    "backwards": (r"\int_a^b x^2 \, dx \ge 0",),
}


def read(claim, *given):
    return Claim(claim, given).read()


@pytest.mark.parametrize("name", TRUE_CLAIMS)
def test_a_true_claim_is_proved_with_its_conditions(name):
    found = theorem(read(*TRUE_CLAIMS[name]), Prover())
    assert isinstance(found, Theorem)
    assert found.assumes == ()


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_a_false_claim_is_not_proved(name):
    goal = obligations(read(*FALSE_CLAIMS[name]))[1]
    with pytest.raises(Stuck):
        Prover(60).search(thorough=False).again(goal.keeping(lambda h: h.op in ("lt", "gt", "forall")))


x, p = var("x"), var("p")


def test_leading_terms_give_a_limit():
    (left,) = subgoals(Goal((), TRUE), "leading", x, (x + log(x)) / x, (), 1)
    assert left.hypotheses[-1].args == (function(x, (x + log(x)) / x, x > 0), ONE)


@pytest.mark.parametrize(
    ("given", "body", "end", "side"),
    [
        ((x < 1,), 1 / x, (), 1),
        ((), 1 / x, (ZERO,), 1),
        ((), exp(-1 / x), (ZERO,), -1),
        ((), exp(-1 / x), (ZERO,), 0),
        ((), x, (x,), 1),
        ((p > lift(1) / 2,), x * x**-p, (), 1),
    ],
)
def test_leading_terms_give_no_limit_where_there_is_none(given, body, end, side):
    with pytest.raises(RuleError):
        subgoals(Goal(given, TRUE), "leading", x, body, end, side)
