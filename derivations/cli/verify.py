"""`derivations verify`."""

import gc
import json
import sys
from typing import Annotated

import typer

from derivations.cli.output import OutputFile, styled, terminal_width
from derivations.errors import InputError
from numeric.settings import DEFAULT_SAMPLES


def verify(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Show these derivations step by step.")
    ] = None,
    group: Annotated[
        str | None, typer.Option("--group", metavar="NAME", help="Only one group of statements: core.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the ids, and prove nothing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    latex: Annotated[
        str | None, typer.Option("--latex", metavar="FILE", help="Write a handout as a LaTeX document.")
    ] = None,
    fragment: Annotated[bool, typer.Option("--fragment", help="Make that a fragment to \\input.")] = False,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Seeds the cross-checks.")] = 0,
    samples: Annotated[
        int, typer.Option("--samples", metavar="N", help="Draws for each part of a cross-check.")
    ] = DEFAULT_SAMPLES,
) -> int:
    """Derive, prove and cross-check the built-in lemmas.

    \b
    derivations verify
    derivations verify calibration-hinge
    derivations verify --latex handout.tex

    Exit status: 0 all as expected, 1 not, 2 bad input, 4 contradicted by the cross-check.
    """
    if fragment and latex is None:
        raise InputError("`--fragment` needs `--latex FILE`")
    if listing and latex is not None:
        raise InputError("`--list` proves nothing, so it does not go with `--latex`")
    typeset = None if latex is None else OutputFile(latex)

    from derivations.api import verify as api
    from derivations.api.verify_result import outcomes_of
    from derivations.report.lemmas import contents, contents_json, handout, summary
    from derivations.report.terminal import to_terminal

    if listing:
        entries = api.select(ids or (), group)
        text = json.dumps(contents_json(entries), indent=2) + "\n" if as_json else None
        _write(text or to_terminal(contents(entries), terminal_width(), flush=True))
        return 0
    gc.freeze()  # or each collection would go through all of SymPy again
    verification = api.verify(*(ids or ()), group=group, seed=seed, samples=samples)
    outcomes = outcomes_of(verification)
    status = 4 if any(o.verdict == "error" for o in outcomes) else 0 if verification else 1
    if typeset and status == 0:
        typeset.write(verification.to_latex(fragment=fragment))
    if as_json:
        _write(json.dumps(verification.to_json(), indent=2) + "\n")
    else:
        report = handout(outcomes, titled=False, methods=True) if ids else summary(outcomes)
        _write(to_terminal(report, terminal_width(), bold=styled(), flush=not ids))
    if typeset and status:
        print(f"warning: {typeset.name!r} is not written, as the run failed", file=sys.stderr)
    return status


def _write(text: str) -> None:
    """Whatever the terminal's encoding."""
    encoding = sys.stdout.encoding or "ascii"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
