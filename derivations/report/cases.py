"""Steps and claims as test cases. Lemmas are in `lemmas`, which needs the kernel."""

from collections.abc import Sequence

from derivations.report.alerts import Alert, alert_of, alerts
from derivations.report.checked import Notice, StepResult
from derivations.report.junit import Case


def step_cases(steps: Sequence[StepResult], notices: Sequence[Notice], *, strict: bool) -> list[Case]:
    """A case for each step but the definitions and hypotheses, and for each warning that fails the check."""
    cases = []
    for step in steps:
        name = f"{step.place.removeprefix(step.file + ':')} {step.read_as}".strip()
        if alert := alert_of(step, strict=strict):
            cases.append(_failed(alert, name))
        elif step.verdict == "proved":
            cases.append(Case(step.file, name))
        elif step.verdict != "assumed":
            cases.append(Case(step.file, name, "skipped", step.verdict, f"{step.verdict}: {step.reason}"))
    lost = alerts((), [notice for notice in notices if notice.fails], strict=strict)
    return cases + [_failed(a, f"{a.where.place.removeprefix(a.where.file + ':')} must-prove") for a in lost]


def _failed(alert: Alert, name: str) -> Case:
    details = f"{alert.where.place}: " + "\n".join(alert.lines)
    error = alert.rule in ("bug", "incomplete")
    return Case(alert.where.file, name, "error" if error else "failure", alert.rule, alert.headline, details)
