"""`derivations replay`."""

from typing import Annotated

import typer

from derivations.cli.input import read_bytes
from derivations.cli.output import print_json, say_faults
from derivations.cli.prove import show, status
from derivations.errors import InputError


def replay(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A file from `prove --certificate`; - for stdin.")
    ],
    timeout: Annotated[float, typer.Option("--timeout", metavar="S", help="Seconds for the check.")] = 60,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> int:
    """Check a certificate with the kernel alone, and show what it establishes.

    Exit status: 0 its claim is proved, 1 its claim is refuted, 2 it does not check, 5 incomplete.
    """
    from derivations.api import replay as api
    from derivations.api.prove import require_limits
    from derivations.report.findings import as_json as record

    require_limits(timeout)
    data = read_bytes(file, api.MAX_BYTES)
    try:
        findings, seconds = api.replay(data, timeout, explain=not as_json)
    except InputError as error:
        raise InputError(f"{file!r}: {error}") from None
    if as_json:
        print_json({"id": None, **record(findings), "seconds": round(seconds, 4)})
    elif findings.problem:
        show(findings)
    say_faults([findings.fault])
    return status(findings)
