"""Breaks a long term into lines of LaTeX."""

from collections.abc import Mapping
from itertools import accumulate

from derivations.terms.latex import Typesetter, to_latex
from derivations.terms.text import Level
from derivations.terms.tree import Term
from derivations.terms.typesetting import BRACKET_COST, MARK, MARKS
from derivations.terms.width import latex_width

#: In ems: the `article` class leaves about 33 at any font size, and a continuation is indented.
LINE_WIDTH = 30.0
_SLACK = 1.6  # ems kept for what joins a continuation on, and for the brackets round a piece
_LINE_COST = 4.0


def latex_lines(
    term: Term, width: float = LINE_WIDTH, notation: Mapping[str, str] | None = None
) -> list[str]:
    r"""The term as lines at most `width` ems wide, each balanced, to join with `\\` in align or multline.

    Lines break at the loosest joints that will do: `and`, then relations, then sums, then products,
    and only then inside brackets. A fraction or a root too wide for a line is set with `/` or as a
    power. Only a single name or number, or the limits of a binder, can overrun.
    """
    whole = to_latex(term, notation)
    if latex_width(whole) <= width:
        return [whole]
    lines: list[str] = []
    for room in (width - 2 * _SLACK, 0.7 * width, 0.45 * width, 0.25 * width):
        first, *rest = MARKS.split(Typesetter(notation or {}, room).write(term).text)
        pieces, costs = [first, *rest[1::2]], [ord(mark) - MARK for mark in rest[::2]]
        starts = _line_starts([latex_width(piece) for piece in pieces], [0, *costs], width)
        ends = [*starts[1:], len(pieces)]
        lines = [
            _continued("".join(pieces[a:b]), costs[a - 1]) if a else "".join(pieces[:b])
            for a, b in zip(starts, ends, strict=True)
        ]
        if all(latex_width(line) <= width for line in lines):
            break
    return lines


def _line_starts(widths: list[float], costs: list[int], width: float) -> list[int]:
    """The cheapest breaks. `costs[k]` is that of a break before piece k; even lines cost less."""
    offsets = [0.0, *accumulate(widths)]
    best: list[tuple[float, int]] = [(0.0, 0)]
    for end in range(1, len(widths) + 1):
        options: list[tuple[float, int]] = []
        for start in range(end - 1, -1, -1):
            spare = width - (offsets[end] - offsets[start]) - (_SLACK / 2 if start else 0)
            if spare < 0 and options:
                break
            fit = (spare / width) ** 2 if spare >= 0 else -1000 * spare
            options.append((best[start][0] + _LINE_COST + costs[start] ** 2 + fit, start))
        best.append(min(options))
    starts = [best[-1][1]]
    while starts[-1]:
        starts.append(best[starts[-1]][1])
    return starts[::-1]


def _continued(line: str, cost: int) -> str:
    """A line that goes on from the last: its leading sign stays binary, and a product shows its dot."""
    line, level = line.removeprefix(r"\,").strip(), cost % BRACKET_COST
    if level == Level.PRODUCT and not line.startswith(("/", r"\cdot")):
        line = rf"\cdot {line}"
    return "{}" + line if line.startswith(("+", "-", r"\cdot")) and level >= Level.SUM else line
