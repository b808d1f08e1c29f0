"""The words of plain text, and the names of operators. Those of the table are taken from it."""

from derivations.terms import FUNCTIONS
from derivations.terms.names import GREEK, LETTERS
from derivations.terms.properties import PROPERTIES
from derivations.terms.sequences import EVAL
from derivations.terms.tree import NAMED, OPERATORS


def spellings(table: dict[str, str]) -> dict[str, str]:
    """From each meaning with its spellings, each spelling with its meaning."""
    return {spelling: meaning for meaning, all_ in table.items() for spelling in all_.split()}


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


#: Functions of one number.
ELEMENTARY = (*FUNCTIONS, "log10", "tan", "cot")
#: Each word that names an operator in front of a bracket, with that operator.
OPERATOR_NAMES = (
    {name: name for name, operator in OPERATORS.items() if operator.takes and name not in NAMED}
    | {word: name for name, found in OPERATORS.items() if found.real for word in found.real.spellings}
    | {name: name for name in (*ELEMENTARY, EVAL, *PROPERTIES)}
    | spellings({"log": "ln", "atan": "arctan", "sign": "sgn", "abs": "Abs", "min": "Min", "max": "Max"})
    | spellings({"piecewise": "Piecewise", "trace": "tr", "eigmax": "lambda_max", "eigmin": "lambda_min"})
    | spellings({"opnorm": "sigma_max"})
)
#: The functions that need no brackets, as in `log x`.
PREFIXED = {word: name for word, name in OPERATOR_NAMES.items() if name in ELEMENTARY}
#: The binders that may have their range as a subscript.
BIG = _words("sum prod sup inf min max argmin argmax lim")

#: Each word that is no name, with the kind and the value of its token.
KEYWORDS = {
    **{word: ("link", word) for word in ("and", "or", "implies")},
    **{word: ("keyword", word) for word in ("forall", "exists")},
    **dict.fromkeys(("if", "when"), ("keyword", "if")),
    **dict.fromkeys(("otherwise", "else"), ("otherwise", "")),
    **dict.fromkeys(("oo", "infinity", "infty"), ("mark", "infinity")),
    "for": ("keyword", "forall"),
    "with": ("keyword", "where"),
    "not": ("not", ""),
    "in": ("relation", "in"),
    "True": ("letter", "true"),
    "False": ("letter", "false"),
    "Var": ("statistic", "Var"),
    "Pr": ("statistic", "P"),
}
#: The operators whose names no variable can have, with what to say to one who uses them alone.
RESERVED: dict[str, str | None] = dict.fromkeys(
    _words(
        "exp log ln log2 log10 sqrt abs Abs sign sgn cosh sinh tanh atan arctan min Min max Max ind "
        "piecewise Piecewise integer surely finite label sum prod sup inf forall exists Esign Var"
    )
) | {"inf": "leave an unbounded side out: `x > 0`"}
CONSTANTS = ("e", "pi", "true", "false")
#: These are operators in front of a bracket, whatever else they name.
ALWAYS_APPLIED = {*RESERVED, *_words("entry vector set member signs sample norm inner"), EVAL, *PROPERTIES}
#: The laws, by each of their names.
LAWS = spellings(
    {
        "gaussian": "N Normal normal Gaussian",
        "bernoulli": "Bernoulli Ber Bern",
        "uniform": "U Unif unif Uniform uniform",
        "rademacher": "Rademacher Rad",
    }
)
#: The runs of letters that are one word in LaTeX too.
WHOLE_WORDS = {*RESERVED, *LAWS, *ELEMENTARY, "true", "false", "Cov"}

#: Functions and commands that are well known, but not in the language.
UNSUPPORTED = _words("erf erfc asin acos arcsin arccos sec csc rank gcd lcm lg ker deg arg O o Theta")
UNSUPPORTED_COMMANDS = _words(
    r"\lg \ker \deg \gcd "
    r"\sec \csc \coth \oint \iint \iiint \bigoplus \bigotimes \bigwedge \bigvee \coprod \pmod \nmid \Im \hom "
    r"\nleq \ngeq \nsubseteq \sqcup \uplus \ominus \oslash \triangle \aleph \hbar \angle \models \vdash"
)
#: What to write for signs of other languages.
ADVICE = {
    "=>": "write `>=`, or `implies`",
    "=<": "write `<=`",
    "<>": "write `!=`",
    "//": "write `/` to divide",
}

#: Letters and commands that are names.
NAMES = (
    {letter: name for letter, name in GREEK.items() if name != "pi"}
    | {"\\" + name: name for name in (*GREEK.values(), "ell") if name != "pi"}
    | spellings(
        {
            "epsilon": r"ϵ \varepsilon \eps",
            "phi": r"ϕ \varphi",
            "theta": r"ϑ \vartheta",
            "rho": r"ϱ \varrho",
            "mu": "µ",
            "ell": "ℓ",
        }
    )
)
#: Commands that change only the look.
SILENT = (
    *(r"\,", r"\;", r"\:", r"\!", r"\>", "\\ ", "\\\n", "~", r"\enspace", r"\thinspace", r"\nonumber"),
    *(r"\notag", r"\displaystyle", r"\textstyle", r"\limits", r"\nolimits"),
)


def is_letter(name: str) -> bool:
    """Whether a name is one letter, Latin or Greek, with at most a subscript and primes."""
    stem = name.partition("_")[0].rstrip("0123456789'")
    return len(stem) == 1 or stem in LETTERS
