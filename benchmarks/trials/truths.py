"""Claims that are true by construction: textbook inequalities with random terms put in."""

import re
from collections.abc import Callable, Sequence
from random import Random

from benchmarks.trials.oracle import Claim

# A pattern is true for all values of its slots: <a>, <b> any; <p>, <q> > 0; <u> >= 0; <t> in [0, 1].
POINTWISE = """
2*<a>*<b> <= <a>**2 + <b>**2
abs(<a> + <b>) <= abs(<a>) + abs(<b>)
abs(abs(<a>) - abs(<b>)) <= abs(<a> - <b>)
abs(max(<a>, 0) - max(<b>, 0)) <= abs(<a> - <b>)
min(<a>, <b>) <= <t>*<a> + (1 - <t>)*<b>
max(<a>, <b>) == (<a> + <b> + abs(<a> - <b>))/2
ind(<a> <= 0) <= max(0, 1 - <a>)
ind(<a> <= 0) <= exp(-<a>)
ind(<a> + <b> > 0) <= ind(<a> > 0) + ind(<b> > 0)
ind(<u> >= <p>) <= <u>/<p>
<a>*sign(<a>) == abs(<a>)
<t>*(1 - <t>) <= 1/4
<a>*<b> <= <a>**2/(2*<p>) + <p>*<b>**2/2
2 <= <p> + 1/<p>
sqrt(<p>*<q>) <= (<p> + <q>)/2
sqrt(<u> + <p>) <= sqrt(<u>) + sqrt(<p>)
sqrt(<a>**2) == abs(<a>)
(<a> + <b>)**2 == <a>**2 + 2*<a>*<b> + <b>**2
1 + <a> <= exp(<a>)
<a> < exp(<a>)
exp(<a>)*(1 + <b> - <a>) <= exp(<b>)
exp(<a> + <b>) == exp(<a>)*exp(<b>)
exp(-<u>) <= 1 - <u> + <u>**2/2
exp(<t>) <= 1 + <t> + <t>**2
cosh(<a>) <= exp(<a>**2/2)
log(<p>) <= <p> - 1
1 - 1/<p> <= log(<p>)
log(<p>*<q>) == log(<p>) + log(<q>)
<p> - <q> <= <p>*log(<p>/<q>)
<u> - <u>**2/2 <= log(1 + <u>)
max(<a>, 0) < log(1 + exp(<a>))
tanh(<u>) <= <u>
atan(<u>) <= <u>
"""
# In these <c> and <k> are not random and do not depend on an index: any, and positive.
EXPECTATIONS = """
E[<a>]**2 <= E[<a>**2]
abs(E[<a>]) <= E[abs(<a>)]
exp(E[<a>]) <= E[exp(<a>)]
E[log(<p>)] <= log(E[<p>])
E[<a>*<b>]**2 <= E[<a>**2]*E[<b>**2]
max(E[<a>], E[<b>]) <= E[max(<a>, <b>)]
E[<c>*<a> + <b>] == <c>*E[<a>] + E[<b>]
P[<u> >= <k>] <= E[<u>]/<k>
P[abs(<a> - E[<a>]) >= <k>] <= Var[<a>]/<k>**2
P[<a> + <b> > <c>] <= P[<a> > <c>/2] + P[<b> > <c>/2]
P[<a> > <c>] + P[<a> <= <c>] == 1
Var[<a>] <= E[(<a> - <c>)**2]
Var[<c>*<a>] == <c>**2*Var[<a>]
Var[<t>] <= 1/4
"""
SUMS = """
abs(S{<a>}) <= S{abs(<a>)}
S{<c>*<a> + <b>} == <c>*S{<a>} + S{<b>}
S{<a>*<b>}**2 <= S{<a>**2}*S{<b>**2}
S{<u>**2} <= S{<u>}**2
0 <= S{<u>}
S{<t>} <= max(n, 0)
S{min(<a>, <b>)} <= min(S{<a>}, S{<b>})
"""
SUPREMA = """
S{<a> + <b>} <= S{<a>} + S{<b>}
S{<a>} - S{<b>} <= S{<a> - <b>}
S{<k>*<a> + <c>} == <k>*S{<a>} + <c>
abs(S{<a>}) <= S{abs(<a>)}
I{<a>} <= S{<a>}
I{<a>} + I{<b>} <= I{<a> + <b>}
S{-<a>} == -I{<a>}
S{<t>} <= 1
"""
_ANY = (
    *("{a} + {b}", "{a} - {b}", "{a}*{b}", "{n}*{a}", "{a} + {n}", "{n} - {a}", "-{a}", "{a}**2", "{a}**3"),
    *("abs({a})", "min({a}, {n})", "max({a}, {b})", "sign({a})", "{a}*ind({b} > {n})", "{a}/(1 + {b}**2)"),
    *("exp({a})", "log(1 + {a}**2)"),
)
_NUMBERS = ("1", "2", "3", "(1/2)", "(-1)", "(-3/2)", "(1/10)")
#: For each sort, shapes that have it whatever is put in, and hypotheses that give it to a plain variable.
_SORTS = {
    "p": (("1 + {a}**2", "exp({a})", "1/2 + abs({a})", "max({a}, 1/3)"), ("{a} > 0",)),
    "u": (("{a}**2", "abs({a})", "max({a}, 0)", "ind({a} > 0)"), ("{a} >= 0",)),
    "t": (("min(1, max(0, {a}))", "1/(1 + {a}**2)", "ind({a} >= 1)"), ("0 <= {a}", "{a} <= 1")),
}


class _Filler:
    """Puts random terms in the slots of patterns, and gathers the hypotheses that they need."""

    def __init__(self, rng: Random, leaves: Sequence[str], constants: Sequence[str] = ("x", "y")) -> None:
        self.rng, self.leaves, self.constants = rng, leaves, constants
        self.given: list[str] = []

    def term(self, leaves: Sequence[str], depth: int) -> str:
        if self.rng.random() > depth / 2.5:
            return self.rng.choice(leaves)
        a, b = self.term(leaves, depth - 1), self.term(leaves, depth - 1)
        return f"({self.rng.choice(_ANY).format(a=a, b=b, n=self.rng.choice(_NUMBERS))})"

    def slot(self, letter: str) -> str:
        leaves = self.constants if letter in "ck" else self.leaves
        if letter in "abc":
            return self.term(leaves, self.rng.choice((1, 1, 2)))
        shapes, hypotheses = _SORTS["p" if letter in "qk" else letter]
        leaf = self.rng.choice(leaves)
        if leaf in "xyzXY" and self.rng.random() < 0.6:
            self.given += [hypothesis.format(a=leaf) for hypothesis in hypotheses]
            return leaf
        return f"({self.rng.choice(shapes).format(a=self.term(leaves, 1))})"

    def fill(self, patterns: str) -> str:
        pattern = self.rng.choice(patterns.strip().splitlines())
        slots = {letter: self.slot(letter) for letter in sorted(set(re.findall(r"<(\w)>", pattern)))}
        return re.sub(r"<(\w)>", lambda found: slots[found[1]], pattern)

    def under_binder(self, patterns: str, binder: str) -> str:
        """One of the patterns, or a pointwise one with the monotone binder put round each side."""
        if self.rng.random() < 0.55:
            return self.fill(patterns)
        left, relation, right = _sides(self.fill(POINTWISE))
        left, right = (binder.format(side) if self._varies(side) else None for side in (left, right))
        if left is None or right is None:
            return self.fill(patterns)
        return f"{left} {'==' if relation == '==' else '<='} {right}"

    def _varies(self, side: str) -> bool:
        return any(re.search(rf"\b{re.escape(leaf)}", side) for leaf in self.leaves)

    def claim(self, text: str, integer: str = "", random: str = "", functions: str = "") -> Claim:
        names = set(re.findall(r"[A-Za-z]+", " ".join((text, *self.given))))
        used = (tuple(name for name in kind if name in names) for kind in (integer, random, functions))
        return Claim(text, tuple(dict.fromkeys(self.given)), *used)


def _sides(comparison: str) -> tuple[str, str, str]:
    """Split at the relation that stands outside all brackets."""
    for found in re.finditer(r" (<=|<|==) ", comparison):
        before = comparison[: found.start()]
        if before.count("(") == before.count(")"):
            return before, found[1], comparison[found.end() :]
    raise ValueError(comparison)


def scalar(rng: Random) -> Claim:
    filler = _Filler(rng, rng.choice(("x", "xy", "xy", "xyz")))
    text = filler.fill(POINTWISE)
    if rng.random() < 0.2:
        (a, _, b), (c, _, d) = _sides(text), _sides(filler.fill(POINTWISE))
        join = rng.choice(("{} + ({})", "max({}, {})", "min({}, {})"))
        text = f"{join.format(a, c)} <= {join.format(b, d)}"
    return filler.claim(text, integer="x" if rng.random() < 0.1 else "")


def expectation(rng: Random) -> Claim:
    filler = _Filler(rng, rng.choice(("X", "XY")))
    return filler.claim(filler.under_binder(EXPECTATIONS, "E[{}]"), random="XY")


def total(rng: Random) -> Claim:
    filler = _Filler(rng, rng.choice((["f(i)"], ["f(i)", "g(i)"], ["f(i)", "i"])))
    filler.given += ["n >= 1"] if rng.random() < 0.5 else []
    text = re.sub(r"S\{(.*?)\}", r"sum(i, 1, n, \1)", filler.under_binder(SUMS, "S{{{}}}"))
    return filler.claim(text, integer="n", functions="fg")


def supremum(rng: Random) -> Claim:
    filler = _Filler(rng, rng.choice((["f(h)"], ["f(h)", "g(h)"])))
    text = filler.under_binder(SUPREMA, rng.choice(("S{{{}}}", "I{{{}}}")))
    text = re.sub(r"I\{(.*?)\}", r"inf(h, h in H, \1)", re.sub(r"S\{(.*?)\}", r"sup(h, h in H, \1)", text))
    return filler.claim(text, functions="fg")


KINDS: dict[str, Callable[[Random], Claim]] = {
    "scalar": scalar,
    "expectation": expectation,
    "sum": total,
    "supremum": supremum,
}
