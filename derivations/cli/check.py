"""`derivations check`."""

import gc
import json
import sys
from typing import Annotated

import typer

from derivations.cli.output import styled, terminal_width


def check(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH", help="Notes (.tex, .md, .txt, .ipynb), or folders of them."),
    ],
    steps: Annotated[
        bool, typer.Option("--steps", help="List every step, with how it was read and its verdict.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if a step is unknown.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every step as JSON.")] = False,
    timeout: Annotated[float, typer.Option("--timeout", metavar="S", help="Seconds for each step.")] = 10,
    jobs: Annotated[
        int | None, typer.Option("--jobs", metavar="N", help="Workers. Default: one a processor.")
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither recall nor remember verdicts.")
    ] = False,
) -> int:
    """Find the false steps in lecture notes.

    \b
    derivations check notes.tex
    derivations check course/ --steps

    Exit status: 0 nothing refuted, 1 a step is refuted, 2 bad input, 3 a step that has to be proved is not,
    4 contradicted by the cross-check.
    """
    from derivations.api.check import check as check_notes
    from derivations.report.diagnostics import printable, report

    gc.set_threshold(100_000)  # Reading makes many small objects and hardly any cycles.
    result = check_notes(paths, strict=strict, timeout=timeout, jobs=jobs, cache=not no_cache)
    if as_json:
        for warning in result.warnings:
            print(printable(f"warning: {warning.place}: {warning.message}"), file=sys.stderr)
        print(json.dumps(result.to_json()))
        return result.status
    text = report(
        result.steps,
        result.warnings,
        len(result.files),
        strict=strict,
        listing=steps,
        width=terminal_width(),
        colour=styled(),
    )
    encoding = sys.stdout.encoding or "ascii"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
    return result.status
