"""Every spelling that the reader knows, by the kind of token that it gives."""

from derivations.terms import FUNCTIONS
from derivations.terms.names import GREEK, LETTERS
from derivations.terms.properties import PROPERTIES
from derivations.terms.sequences import EVAL
from derivations.terms.tree import NAMED, OPERATORS


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: kind for kind, spellings in table.items() for spelling in spellings.split()}


#: Signs and LaTeX commands.
SIGNS = {sign: sign for sign in "+()[]{},_|&"} | _spellings(
    {
        "-": "- − –",
        "*": r"* · × ⋅ ∗ ∙ \cdot \times \ast",
        "/": r"/ ÷ ⁄ ∕ \div",
        "^": "^ **",
        ":": r": \colon",
        "lt": r"< \lt",
        "le": r"<= ≤ ⩽ ≦ \le \leq \leqslant \leqq",
        "gt": r"> \gt",
        "ge": r">= ≥ ⩾ ≧ \ge \geq \geqslant \geqq",
        "eq": "= ==",
        "ne": r"!= ≠ \ne \neq \not=",
        "and": r"&& ∧ \land \wedge",
        "or": r"∨ \lor \vee",
        "not": r"¬ \neg \lnot",
        "implies": r"==> ⇒ ⟹ \implies \Rightarrow \Longrightarrow",
        "in": r"∈ \in",
        "infinity": r"∞ \infty",
        "reals": "ℝ",
        "integers": "ℤ",
        "(": "(",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\{ \lbrace",
        r"\}": r"\} \rbrace",
        "|": r"∣ \vert",
        r"\lvert": r"\lvert",
        r"\rvert": r"\rvert",
        r"\\": r"\\",
        r"\|": r"\| ‖ \Vert",
        r"\lVert": r"\lVert",
        r"\rVert": r"\rVert",
        r"\langle": r"\langle ⟨",
        r"\rangle": r"\rangle ⟩",
        "gap": r"\quad \qquad",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac",
        "root": r"\sqrt",
        "sqrt": "√",
        "E": r"𝔼 \E",
        "P": r"ℙ \Pr",
        "Var": r"\Var",
        "ind": "𝟙 𝟏 𝕀",
        "pi": r"π \pi",
        "log": r"\log \ln",
        "atan": r"\arctan",
        "sign": r"\sign \sgn",
        "sum": r"∑ \sum",
        "prod": r"∏ \prod",
        "forall": r"∀ \forall",
        "exists": r"∃ \exists",
        **{name: "\\" + name for name in ("exp", "cosh", "sinh", "tanh", "min", "max", "sup", "inf")},
    }
)

BINDERS = ("sum", "prod", "sup", "inf", "forall", "exists", "Esign")
#: Functions of one number.
ELEMENTARY = (*FUNCTIONS, "log10")
#: Operators written `name(arguments)`.
CALLED = ("min", "max", "ind", "piecewise", "integer", "surely", "finite", "label")
#: Operators too, but only in front of a bracket: elsewhere these are names.
APPLIED = ("entry", "vector", "set", "member", "signs", "sample")
#: Words that are not names. `E` and `P` are names unless something follows for them to apply to.
WORDS = {
    word: word
    for word in (
        *(*ELEMENTARY, *CALLED, *BINDERS, "Var", "pi", "e", "true", "false"),
        *("and", "or", "not", "implies", "in", "with"),
    )
} | _spellings(
    {
        "log": "ln",
        "atan": "arctan",
        "sign": "sgn",
        "abs": "Abs",
        "min": "Min",
        "max": "Max",
        "piecewise": "Piecewise",
        "true": "True",
        "false": "False",
        "P": "Pr",
        "if": "if for when",
        "otherwise": "otherwise else",
        "infinity": "oo infinity infty",
    }
)
#: What may stand in `\text{..}`, besides the words.
PHRASES = {"a.s.": "a.s.", "almost surely": "a.s.", "such that": "with"}

#: Letters and commands that are names.
NAMES = (
    {letter: name for letter, name in GREEK.items() if name != "pi"}
    | {"\\" + name: name for name in (*GREEK.values(), "ell") if name != "pi"}
    | _spellings(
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

#: Commands whose argument is one word.
UPRIGHT = (r"\mathrm", r"\operatorname", r"\mathit", r"\mathsf")
PROSE = (r"\text", r"\textrm", r"\textnormal", r"\textit", r"\mbox")
BOLD = (r"\mathbb", r"\mathbf", r"\mathds", r"\mathbbm", r"\boldsymbol", r"\bm")
BOLD_LETTERS = {"E": "E", "P": "P", "1": "ind"}
BLACKBOARD_LETTERS = BOLD_LETTERS | {"I": "ind", "V": "Var", "R": "reals", "Z": "integers"}

#: Commands that change only the look.
SILENT = (
    *(r"\,", r"\;", r"\:", r"\!", r"\>", "\\ ", "\\\n", "~", r"\enspace", r"\thinspace", r"\nonumber"),
    *(r"\notag", r"\displaystyle", r"\textstyle", r"\limits", r"\nolimits"),
)
ALIGNMENTS = ("align", "aligned", "equation", "split", "multline", "gather", "gathered", "displaymath")

_UNSUPPORTED = f"the functions are {', '.join(FUNCTIONS)}, min and max"
#: What to say about notation that is well known but not read.
ADVICE = _spellings(
    {
        "factorials are not read; for `not equal` write `!=`": "!",
        "write `>=`, or `implies`": "=>",
        "write `<=`": "=<",
        "write `!=`": "<>",
        "write `/` to divide": "//",
        "only exact relations can be checked: `<`, `<=`, `=`, `!=`": r"≈ ∼ ≲ ≪ \approx \sim \lesssim \ll",
        "state the two signs as two claims": r"± \pm \mp",
        "conditional expectations and probabilities are not read": r"\mid",
        "write `sum(i, 1, n, ...)`": r"… \dots \ldots \cdots",
        "write `log2(x)` or `log10(x)`": r"lg \lg",
        "write `\\frac{a}{b}`": r"\over",
        "give the variable a plain name, such as `R_n`": r"\hat \widehat \bar \tilde \overline \mathcal",
        _UNSUPPORTED: r"sin cos tan floor ceil erf binom \sin \cos \tan \lfloor \lceil \binom \int \lim",
    }
)


#: Each word that names an operator in front of a bracket, with that operator.
OPERATOR_NAMES = (
    {name: name for name, operator in OPERATORS.items() if operator.takes and name not in NAMED}
    | {word: name for name, found in OPERATORS.items() if found.real for word in found.real.spellings}
    | {name: name for name in ("log10", "tan", "cot", EVAL, *PROPERTIES)}
    | _spellings({"log": "ln", "atan": "arctan", "sign": "sgn", "abs": "Abs", "min": "Min", "max": "Max"})
    | _spellings(
        {"piecewise": "Piecewise", "P": "Pr", "trace": "tr", "eigmax": "lambda_max", "eigmin": "lambda_min"}
    )
)
#: Words that are never names.
RESERVED: dict[str, str | None] = dict.fromkeys(
    [
        "exp",
        "log",
        "ln",
        "log2",
        "log10",
        "sqrt",
        "abs",
        "Abs",
        "sign",
        "sgn",
        "cosh",
        "sinh",
        "tanh",
        "atan",
        "arctan",
        "min",
        "Min",
        "max",
        "Max",
        "ind",
        "piecewise",
        "Piecewise",
        "integer",
        "surely",
        "finite",
        "label",
        "sum",
        "prod",
        "sup",
        "inf",
        "forall",
        "exists",
        "Esign",
        "Var",
        "Pr",
    ]
) | {"inf": "leave an unbounded side out: `x > 0`"}
#: These are operators in front of a bracket, whatever else they name.
ALWAYS_APPLIED = {*RESERVED, *APPLIED, "norm", "inner", EVAL, *PROPERTIES}
#: Functions that are well known, but not in the language.
UNSUPPORTED = ("erf", "erfc", "asin", "acos", "arcsin", "arccos", "sec", "csc", "rank", "gcd", "lcm", "lg")


def is_letter(name: str) -> bool:
    """Whether a name is one letter, Latin or Greek, with at most a subscript and primes."""
    stem = name.partition("_")[0].rstrip("0123456789'")
    return len(stem) == 1 or stem in LETTERS
