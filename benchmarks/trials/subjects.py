"""Claims about arrays, functions, chance, sets and calculus: laws with random terms put in, some spoilt.

Each law holds with equality somewhere, so raising its left side makes it false. Whether a slip of the pen
does is left to the cross-check.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from benchmarks.trials.families import Family
from benchmarks.trials.oracle import Claim

_VECTORS = r"x, y, z \in \mathbb{R}^d"
_MATRICES = (_VECTORS, r"A, B \in \mathbb{R}^{d \times d}")
_FAMILY = ("n \\ge 1", r"w_1, \dots, w_{n+1} \in \mathbb{R}^d", _VECTORS)
_CONVEX = (_VECTORS, r"$f : \mathbb{R}^d \to \mathbb{R}$ is convex and differentiable")
_SMOOTH = (_VECTORS, "L > 0", r"$f : \mathbb{R}^d \to \mathbb{R}$ is differentiable and $L$-smooth")
_BOUNDED = ("$X, Y, Z$ are real random variables", r"|X| \le 1", r"|Y| \le 1", r"|Z| \le 1")
_INDEPENDENT = (*_BOUNDED, "$X, Y, Z$ are independent")
_SETS = ("$A, B, C$ are finite sets",)
_SEQUENCE = ("n \\ge 1", r"a_0, \dots, a_{n+1} \in \mathbb{R}")

#: For each subject its laws: the left side, the relation, the right side, and the hypotheses. `<u>` and `<v>`
#: are vectors, `<M>` and `<N>` matrices, `<S>` and `<T>` sets, `<p>` and `<q>` functions of t, `<c>` and
#: `<k>` positive integers, and `<F>`, `<G>` and `<H>` functions of X, of Y and of both.
LAWS: dict[str, list[tuple[str, str, str, tuple[str, ...]]]] = {
    "vectors": [
        (r"\langle <u>, <v> \rangle", r"\le", r"\|<u>\| \|<v>\|", (_VECTORS,)),
        (r"\|<u> + <v>\|^2", "=", r"\|<u>\|^2 + 2 \langle <u>, <v> \rangle + \|<v>\|^2", (_VECTORS,)),
        (r"\|<u> + <v>\|", r"\le", r"\|<u>\| + \|<v>\|", (_VECTORS,)),
        (r"2 \langle <u>, <v> \rangle", r"\le", r"<c> \|<u>\|^2 + \frac{1}{<c>} \|<v>\|^2", (_VECTORS,)),
        (r"\|<u>\|_\infty", r"\le", r"\|<u>\|_1", (_VECTORS,)),
        (r"\langle \sum_{i=1}^n w_i, <u> \rangle", "=", r"\sum_{i=1}^n \langle w_i, <u> \rangle", _FAMILY),
    ],
    "matrices": [
        (r"\operatorname{tr}(<M> <N>)", "=", r"\operatorname{tr}(<N> <M>)", _MATRICES),
        (r"\langle <u>, <M> <v> \rangle", "=", r"\langle <M>^\top <u>, <v> \rangle", _MATRICES),
        (r"\|<M> <u>\|", r"\le", r"\|<M>\|_{\mathrm{op}} \|<u>\|", _MATRICES),
        (r"\|<M>\|_F^2", "=", r"\operatorname{tr}(<M>^\top <M>)", _MATRICES),
        (
            "0",
            r"\le",
            r"\langle <u>, A <u> \rangle",
            (*_MATRICES, "$A$ is symmetric and positive semidefinite"),
        ),
    ],
    "convexity": [
        (r"f(<u>) + \langle \nabla f(<u>), <v> - <u> \rangle", r"\le", "f(<v>)", _CONVEX),
        (r"f(\frac{1}{2} (<u> + <v>))", r"\le", r"\frac{1}{2} f(<u>) + \frac{1}{2} f(<v>)", _CONVEX),
        (r"\|\nabla f(<u>) - \nabla f(<v>)\|", r"\le", r"L \|<u> - <v>\|", _SMOOTH),
    ],
    "probability": [
        (r"\mathbb{E}[<F> <G>]", "=", r"\mathbb{E}[<F>] \mathbb{E}[<G>]", _INDEPENDENT),
        (
            r"\operatorname{Var}[<F> + <G>]",
            "=",
            r"\operatorname{Var}[<F>] + \operatorname{Var}[<G>]",
            _INDEPENDENT,
        ),
        (r"\mathbb{E}[\mathbb{E}[<H> \mid Z]]", "=", r"\mathbb{E}[<H>]", _BOUNDED),
        (r"\mathbb{E}[<F> Z \mid X]", "=", r"<F> \mathbb{E}[Z \mid X]", _BOUNDED),
        (
            r"\mathbb{E}[(<c> X + <k>)^2]",
            "=",
            "<c>^2 (m^2 + 1) + 2 \\cdot <c> \\cdot <k> m + <k>^2",
            (r"X \sim \mathcal{N}(m, 1)",),
        ),
    ],
    "counting": [
        (r"|<S> \cup <T>| + |<S> \cap <T>|", "=", "|<S>| + |<T>|", _SETS),
        (r"|<S> \setminus <T>|", r"\le", "|<S>|", _SETS),
        (r"\sum_{i=1}^n (<c> a_{i+1} - <c> a_i)", "=", "<c> a_{n+1} - <c> a_1", _SEQUENCE),
        (r"\lfloor s + <k> \rfloor + \lfloor <c> r \rfloor", r"\le", r"\lfloor s + <c> r \rfloor + <k>", ()),
        (r"\binom{n+<c>}{<k>} + \binom{n+<c>}{<k> - 1}", "=", r"\binom{n+<c>+1}{<k>}", ("n \\ge 0",)),
    ],
    "calculus": [
        (r"\int_0^b (<p> + <q>) \, dt", "=", r"\int_0^b <p> \, dt + \int_0^b <q> \, dt", ("b > 0",)),
        (r"\frac{d}{dt} (<p> <q>)", "=", r"<q> \frac{d}{dt} <p> + <p> \frac{d}{dt} <q>", ()),
        (r"\int_0^\infty <k> e^{-<c> t} \, dt", "=", r"\frac{<k>}{<c>}", ()),
        (r"\sum_{j=0}^\infty <k> r^j", "=", r"\frac{<k>}{1 - r}", ("0 < r < 1",)),
        (r"\lim_{t \to 0} \frac{\sin(<c> t)}{<k> t}", "=", r"\frac{<c>}{<k>}", ()),
    ],
}
_SLIPS = (
    *((r" \+ ", " - "), (" - ", " + "), (r"\^2", ""), (r"\^\\top", ""), (r"\b2\b", "3"), (r"\\cup", r"\cap")),
    *(
        (r"\bx\b", "y"),
        (r"\bA\b", "B"),
        (r"\bX\b", "Y"),
        (r"\\le\b", "<"),
        (r"\\le\b", "="),
        (r"\\le\b", r"\ge"),
    ),
)
_WEAKER = (
    ("are independent", "are pairwise independent"),
    ("convex and ", ""),
    (" and positive semidefinite", ""),
)


def _combination(rng: Random, *names: str) -> str:
    parts = [rng.choice(("", "", "2 ", "3 ")) + name for name in rng.sample(names, rng.randint(1, 2))]
    return f"({rng.choice((' + ', ' - ')).join(parts)})"


def _terms(rng: Random) -> dict[str, str]:
    makers: dict[str, Callable[[], str]] = {
        "uv": lambda: _combination(rng, *"xyz"),
        "MN": lambda: _combination(rng, "A", "B", "A B", r"A^\top", "B B"),
        "ST": lambda: (
            "(" + rng.choice((r" \cup ", r" \cap ", r" \setminus ")).join(rng.sample("ABC", 2)) + ")"
        ),
        "pq": lambda: _combination(rng, "t", "t^2", "t^3", "e^{t}", r"\cos(t)"),
        "ck": lambda: str(rng.randint(1, 9)),
        "F": lambda: _combination(rng, "X", "X^2", "X^3"),
        "G": lambda: _combination(rng, "Y", "Y^2", "Y Z"),
        "H": lambda: _combination(rng, "X", "X Y", "Y^2", "Z"),
    }
    return {name: make() for names, make in makers.items() for name in names}


def _slipped(claim: Claim, rng: Random) -> Claim:
    weaker = [tuple(h.replace(old, new) for h in claim.given) for old, new in _WEAKER]
    weaker += [tuple(h for h in claim.given if "independent" not in h)]
    changed = [replace(claim, given=given) for given in weaker if given != claim.given]
    for old, new in _SLIPS:
        for found in re.finditer(old, claim.claim):
            changed.append(
                replace(claim, claim=claim.claim[: found.start()] + new + claim.claim[found.end() :])
            )
    return rng.choice(changed or [claim])


def family(seed: int) -> Family:
    rng = Random(seed)
    kind = rng.choice(list(LAWS))
    left, relation, right, given = rng.choice(LAWS[kind])
    origin, terms = rng.choice(("true", "nudged", "slipped", "slipped")), _terms(rng)
    nudge = rf" + \frac{{1}}{{{rng.choice((2, 1000, 10**9))}}}" if origin == "nudged" else ""
    left = f"({left})" if nudge else left
    text = re.sub(r"<(\w)>", lambda hole: terms[hole[1]], f"{left}{nudge} {relation} {right}")
    claim = Claim(text, given, integer=("n",) * any("n \\ge" in h for h in given))
    if origin == "slipped":
        return Family(seed, kind, origin, None, (_slipped(claim, rng),))
    return Family(seed, kind, origin, origin == "true", (claim,))
