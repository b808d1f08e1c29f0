"""The alerts of `check` as workflow commands, which GitHub Actions shows beside the lines of a change."""

import re
from collections.abc import Sequence

from derivations.report.alerts import Alert
from derivations.report.diagnostics import printable
from derivations.report.places import Places

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def to_annotations(alerts: Sequence[Alert]) -> str:
    """A line for each. GitHub shows only the first few of a level, so refuted steps come first."""
    places, lines = Places(), []
    for alert in sorted(alerts, key=lambda alert: alert.rule != "refuted"):
        where = alert.where
        properties = {"file": places.path(where).as_posix(), "line": places.line(where)}
        if where.cell is None:
            properties |= {"col": where.column, "endColumn": where.column + alert.span - 1}
        properties["title"] = f"derivations: {alert.rule}"
        head = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
        message = "\n".join(map(printable, alert.lines)).translate(_IN_MESSAGE)
        lines.append(f"::{alert.level} {head}::{message}\n")
    return "".join(lines)


def inert(text: str) -> str:
    """Other output, which quotes the notes, with nothing in it that the runner would take for a command."""
    return re.sub(r"^(\s*):(?=:)", r"\1: ", text, flags=re.MULTILINE).replace("##[", "## [")
