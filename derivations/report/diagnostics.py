"""The report of `check` for a terminal: diagnostics like a compiler's, and a summary."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Sequence

from derivations.report.alerts import Alert, alerts, given_notes, prove_command
from derivations.report.checked import Notice, StepResult, counts
from derivations.report.printable import printable

_COMMONEST = 5
_COLOURS = {"error": "1;31", "warning": "1;33", "refuted": "1;31", "proved": "32", "margin": "34"}


def _cells(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def report(
    steps: Sequence[StepResult],
    notices: Sequence[Notice],
    files: int,
    *,
    strict: bool = False,
    listing: bool = False,
    width: int = 100,
    colour: bool = False,
) -> str:
    """The text, ending in a newline. Errors come last, next to the summary. `listing` shows every step."""
    writer = _Writer(width, colour)
    blocks = [writer.listing(steps)] if listing and steps else []
    blocks += map(writer.diagnostic, alerts(steps, notices, strict=strict))
    blocks.append(writer.summary(steps, files, hint=not listing))
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


class _Writer:
    def __init__(self, width: int, colour: bool) -> None:
        self._width, self._colour = width, colour

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if self._colour and style in _COLOURS else text

    def _wrapped(self, lead: str, text: str, indent: int) -> list[str]:
        room = max(20, self._width - indent)
        lines = textwrap.wrap(printable(text), room, break_long_words=False, break_on_hyphens=False) or [""]
        return [lead + lines[0], *(" " * indent + line for line in lines[1:])]

    def diagnostic(self, alert: Alert) -> list[str]:
        (rule, headline, where, label, notes, repeat), span, severity = alert, alert.span, alert.level
        level = f"error[{rule}]" if severity == "error" else severity
        number = str(where.line)
        gap = " " * len(number)
        lines = self._wrapped(f"{self._paint(level, severity)}: ", headline, len(level) + 2)
        lines.append(f"{gap}{self._paint('-->', 'margin')} {printable(where.place)}")
        if where.source.strip():
            shown, start = self._excerpt(printable(where.source), where.column - 1, len(number) + 3)
            carets = self._paint(f"{'^' * max(1, min(span, len(shown) - start))} {label}".rstrip(), severity)
            lines.append(f"{self._paint(number + ' |', 'margin')} {shown}")
            lines.append(f"{gap} {self._paint('|', 'margin')} {' ' * _cells(shown[:start])}{carets}")
        for name, text in notes:
            lines += self._wrapped(f"{gap} {self._paint('=', 'margin')} {name}: ", text, len(gap + name) + 5)
        return [*lines, repeat] if repeat else lines

    def _excerpt(self, line: str, index: int, margin: int) -> tuple[str, int]:
        """As much of a line as fits, around `index`, and where that index is in it."""
        room, line = self._width - margin, line.rstrip()
        start = max(0, min(index - room // 3, len(line) - room))
        shown = line[start : start + room]
        shown = "..." + shown[3:] if start else shown
        return shown[:-3] + "..." if start + room < len(line) else shown, index - start

    def listing(self, steps: Sequence[StepResult]) -> list[str]:
        lines = []
        for step in steps:
            verdict = self._paint(step.verdict, step.verdict)
            lines.append(f"{printable(step.place)}: {verdict}: {printable(step.read_as)}".rstrip(": "))
            details = [("note", step.reason)] if step.reason else []
            details += [
                *step.atoms.items(),
                *given_notes(step),
                *(("assumes", condition) for condition in step.assumes),
            ]
            for name, text in details:
                lines += self._wrapped(f"    {name}: ", text, len(name) + 6)
            if step.verdict == "unknown" and (command := prove_command(step)):
                lines.append(f"    to search longer: {printable(command)}")
        return lines

    def summary(self, steps: Sequence[StepResult], files: int, *, hint: bool) -> list[str]:
        if not steps:
            return [
                f"no steps in {_count(files, 'file')}: a step is a relation such as `=` or `<` in a formula"
            ]
        tally = counts(steps)
        parts = (self._paint(f"{n:,} {verdict}", verdict if n else "") for verdict, n in tally.items())
        lines = [f"{_count(len(steps), 'step')} in {_count(files, 'file')}: {', '.join(parts)}"]
        reasons = Counter(step.reason for step in steps if step.verdict == "skipped").most_common(_COMMONEST)
        if reasons:
            lines.append("commonest reasons for skipping:")
        for reason, number in reasons:
            lines += self._wrapped(f"{number:6,}  ", reason, 8)
        if hint and tally["unknown"] + tally["skipped"]:
            lines.append("`--steps` shows how each step was read, and why it got its verdict")
        return lines
