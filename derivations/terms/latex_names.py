"""Names in LaTeX. Whatever a name holds, it stays text."""

import re

from derivations.terms.names import GREEK, LETTERS

_PARTS = re.compile(r"([A-Za-z]+)([0-9]*)((?:_[A-Za-z0-9]+)*)('*)")
_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{} "},
    **{letter: f"{{\\{name}}}" for letter, name in GREEK.items()},
    **{character: f"{{{character}}}" for character in "+-*/=<>()[]|,.:;!?@"},
    "\\": r"{\backslash}",
    "^": r"{\wedge}",
    "~": r"{\sim}",
}


def latex_name(name: str) -> str:
    r"""`rho` is `\rho`, `a1` and `a_1` are `a_1`, and a name of several letters is upright."""
    found = _PARTS.fullmatch(name)
    if found is None:
        escaped = (c if c.isascii() and c.isalnum() else _ESCAPES.get(c, "{?}") for c in name)
        return rf"\mathrm{{{''.join(escaped)}}}"
    stem, number, indices, primes = found.groups()
    script = ",".join(_word(index) for index in (number, *indices.split("_")) if index)
    return _word(stem) + (f"_{braced(script)}" if script else "") + primes


def braced(script: str) -> str:
    return script if len(script) == 1 else f"{{{script}}}"


def _word(word: str) -> str:
    if word in LETTERS:
        return "\\" + LETTERS[word]
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"
