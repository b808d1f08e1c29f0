"""What `check` has to complain of. The terminal, SARIF, GitHub and JUnit all say the same."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from derivations.report.checked import Located, Notice, StepResult, contradicted, left_unproved
from derivations.report.repeat import to_repeat

Notes = list[tuple[str, str]]


class Alert(NamedTuple):
    #: "refuted", "unproved", "bug", "incomplete", "input" or, if the check passes, "unread" or "crashed".
    rule: str
    headline: str
    where: Located
    #: What to write beside the place.
    label: str
    notes: Notes
    #: For a failed cross-check, how to repeat it.
    repeat: str = ""

    @property
    def level(self) -> str:
        return "warning" if self.rule in ("unread", "crashed") else "error"

    @property
    def span(self) -> int:
        """How many columns it points at."""
        return max(1, self.where.end_column - self.where.column) if isinstance(self.where, StepResult) else 1

    @property
    def lines(self) -> list[str]:
        """All but the place, unwrapped."""
        cell = [] if self.where.cell is None else [f"in cell {self.where.cell}, line {self.where.line}"]
        notes = [f"{name}: {text}" for name, text in self.notes]
        return [self.headline, *cell, *notes, *([self.repeat] if self.repeat else [])]


def alerts(steps: Sequence[StepResult], notices: Sequence[Notice], *, strict: bool) -> list[Alert]:
    """The warnings first; last the refuted steps, and then what left the run incomplete."""
    found = [a for step in steps if (a := alert_of(step, strict=strict)) and a.rule != "incomplete"]
    rules = ["unproved" if each.fails else "input" if each.bad_input else "unread" for each in notices]
    unread = [Alert(rule, each.message, each, "", []) for rule, each in zip(rules, notices, strict=True)]
    crashed = [
        Alert("crashed", "the check of this step broke off", step, "", [("note", step.crash)])
        for step in steps
        if step.crash
    ]
    faults: dict[str, list[StepResult]] = {}
    for step in (step for step in steps if step.fault):
        faults.setdefault(step.fault, []).append(step)
    found.sort(key=lambda alert: alert.rule == "refuted")
    return [*unread, *crashed, *found, *map(_incomplete, faults.values())]


def _incomplete(steps: Sequence[StepResult]) -> Alert:
    """One alert for the steps that a fault has cost."""
    which = f"this step and {len(steps) - 1:,} more were" if steps[1:] else "this step was"
    return Alert("incomplete", f"{which} not fully checked: {steps[0].fault}", steps[0], "", [])


def alert_of(step: StepResult, *, strict: bool) -> Alert | None:
    """Why the step fails the check, if it does."""
    notes = [("read as", step.read_as)] if step.read_as else []
    notes += step.atoms.items()
    if step.verdict == "refuted":
        return Alert("refuted", "this step is false", step, "does not hold", notes + _refutation(step))
    notes += [*([("note", step.reason)] if step.reason else []), *given_notes(step)]
    if contradicted(step):
        file = f"./{step.file}" if step.file.startswith("-") else step.file
        repeat = to_repeat(["check", file, "--no-cache"])
        return Alert("bug", "the kernel and the cross-check disagree", step, "", notes, repeat)
    if step.fault:
        return _incomplete([step])
    if left_unproved(step, strict=strict):
        headline = "this step must stay proved, and is not" if step.must_prove else "cannot decide this step"
        return Alert("unproved", headline, step, step.verdict, notes)
    return None


def _refutation(step: StepResult) -> Notes:
    values = ", ".join(f"{name} = {value}" for name, value in (step.counterexample or {}).items())
    notes = [("counterexample", values)] if values else []
    if step.sides:
        notes += [("left side", step.sides[0]), ("right side", step.sides[1])]
    notes += given_notes(step) or ([("given", "nothing in scope restricts these symbols")] if values else [])
    if values:
        comment = "% derivations: assume ..."
        if not step.file.lower().endswith((".tex", ".ltx")):
            comment = "<!-- derivations: assume ... -->"
        notes.append(("help", f"add a missing hypothesis with `{comment}`"))
    return notes


def prove_command(step: StepResult) -> str | None:
    """What hands the step to `prove`, for a POSIX shell."""
    if step.problem is None:
        return None
    options = [part for text in step.problem["given"] for part in ("--given", text)]
    for key in ("random", "functions"):
        options += [f"--{key}", ",".join(step.problem[key])] if step.problem[key] else []
    claim = step.problem["claim"]
    words = [*options, "--", claim] if claim.startswith("-") else [claim, *options]
    return shlex.join(["derivations", "prove", *words])


def given_notes(step: StepResult) -> Notes:
    """The definitions and hypotheses that were used, each with its place."""
    notes = []
    for text, origin in zip(step.given, step.origins, strict=True):
        if origin is None:
            notes.append(("given", text))
        elif (origin.file, origin.cell) == (step.file, step.cell):
            notes.append(("given", f"{text}  (line {origin.line})"))
        else:
            notes.append(("given", f"{text}  ({origin.place.rpartition(':')[0]})"))
    return notes
