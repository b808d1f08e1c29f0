"""The files that `derivations check` writes when asked."""

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from derivations.cli.output import OutputFile
from derivations.errors import InputError

if TYPE_CHECKING:
    from derivations.api.check_result import CheckResult


class ReportFiles:
    """Making one checks the paths, so make it before the work starts."""

    def __init__(self, **names: str | None) -> None:
        from derivations.notes.documents.files import SUFFIXES

        wanted = {option: name for option, name in names.items() if name is not None}
        for option, name in wanted.items():
            if os.path.realpath(name).lower().endswith(SUFFIXES):
                raise InputError(f"`--{option}` takes the file to write, and {name!r} has the name of notes")
        if len(set(map(os.path.realpath, wanted.values()))) < len(wanted):
            raise InputError(
                f"{' and '.join(f'`--{option}`' for option in wanted)} must name different files"
            )
        self._files = {option: OutputFile(name) for option, name in wanted.items()}
        self._began = time.monotonic()

    def write(self, result: "CheckResult", page: Callable[[], str]) -> None:
        if junit := self._files.get("junit"):
            from derivations.report.cases import step_cases
            from derivations.report.junit import to_junit

            cases = step_cases(result.steps, result.warnings, strict=result.strict)
            warnings = [f"warning: {each.place}: {each.message}" for each in result.warnings]
            junit.write(to_junit("check", cases, time.monotonic() - self._began, warnings))
        if sarif := self._files.get("sarif"):
            from derivations.report.alerts import alerts
            from derivations.report.sarif import to_sarif

            sarif.write(to_sarif(alerts(result.steps, result.warnings, strict=result.strict), result.status))
        if html := self._files.get("html"):
            html.write(page())
