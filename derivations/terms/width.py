"""An estimate of how wide a piece of LaTeX mathematics is, in display style."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\\(?:begin|end)\{cases\}|\\text\{[^{}]*\}|\\[A-Za-z]+|\\.|[!-~]")
_SCRIPT = 0.8  # the size of a sub- or superscript, whose glyphs are wider than scaled ones
_SPACED = {"+": 0.45, "-": 0.45, r"\cdot": 0.45, r"\mid": 0.56}
_SPACED |= dict.fromkeys(("=", "<", ">", ":", r"\le", r"\ge", r"\ne", r"\in"), 0.56)
_GLYPHS = {
    **dict.fromkeys(("+", "-", "=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", "w"), 0.78),
    **dict.fromkeys(("(", ")", "[", "]", ",", "i", "l", "t", "j", r"\left", r"\right"), 0.4),
    **dict.fromkeys((".", ":", "'", r"\cdot", r"\mid", r"\lvert", r"\rvert", r"\;", "\\ "), 0.28),
    **dict.fromkeys((r"\biggl", r"\biggr"), 0.36),
    **dict.fromkeys((r"\mathrm", r"\mathbb", r"\mathbf", r"\mathcal", r"\hat", r"\widehat", r"\bar"), 0.0),
    **dict.fromkeys((r"\log", r"\exp", r"\min", r"\sup", r"\inf", r"\sum", r"\prod"), 1.75),
    **dict.fromkeys((r"\max", r"\cosh", r"\sinh", r"\tanh"), 2.2),
    **dict.fromkeys((r"\sqrt", r"\quad", r"\infty", "m", "M", "W"), 1.0),
    **dict.fromkeys((r"\#", r"\%", r"\&", r"\sim"), 0.83),
    **dict.fromkeys("0123456789/", 0.5),
    r"\arctan": 3.1,
    r"\operatorname": 0.2,
    r"\,": 0.17,
}


def latex_width(source: str) -> float:
    """The width in ems. It errs a little on the wide side."""
    return _row(iter(_TOKEN.findall(source)), script=False)[0]


def _row(tokens: Iterator[str], *, script: bool) -> tuple[float, str]:
    """The width up to the end of the group or the cell, and the token that ended it."""
    width = 0.0
    for token in tokens:
        if token in ("}", "&", r"\\", r"\end{cases}"):
            return width, token
        width += _item(token, tokens, script=script)
    return width, ""


def _item(token: str, tokens: Iterator[str], *, script: bool) -> float:
    if token == "{":
        return _row(tokens, script=script)[0]
    if token in ("^", "_"):
        return 0.05 + _SCRIPT * _item(next(tokens, ""), tokens, script=True)
    if token in (r"\frac", r"\dfrac", r"\tfrac"):
        return 0.25 + max(_item(next(tokens, ""), tokens, script=script) for _ in range(2))
    if token == r"\begin{cases}":
        columns, column, end = [0.0, 0.0], 0, "&"
        while end in ("&", r"\\"):
            width, end = _row(tokens, script=script)
            columns[column] = max(columns[column], width)
            column = int(end == "&")
        return 2.2 + sum(columns)
    if token.startswith(r"\text{"):
        return 0.48 * (len(token) - len(r"\text{}"))
    usual = 0.82 if token.lstrip("\\")[:1].isupper() else 0.56
    return _GLYPHS.get(token, usual) + (0 if script else _SPACED.get(token, 0))
