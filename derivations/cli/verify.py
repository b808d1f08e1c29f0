"""`derivations verify`."""

import gc
import time
from typing import Annotated

import typer

from derivations.cli.files import Force, output_files
from derivations.cli.output import print_json, print_report, say, styled, terminal_width
from derivations.errors import InputError
from numeric.settings import DEFAULT_SAMPLES


def verify(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Show these derivations step by step.")
    ] = None,
    group: Annotated[
        str | None,
        typer.Option("--group", metavar="NAME", help="Only one group of statements: core or theorems."),
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the ids, and prove nothing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    latex: Annotated[
        str | None, typer.Option("--latex", metavar="FILE", help="Write a handout as a LaTeX document.")
    ] = None,
    fragment: Annotated[bool, typer.Option("--fragment", help="Make that a fragment to \\input.")] = False,
    junit: Annotated[str | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML.")] = None,
    force: Force = False,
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

    Exit status: 0 all as expected, 1 not, 2 bad input, 4 contradicted by the cross-check, 5 incomplete.
    """
    if fragment and latex is None:
        raise InputError("`--fragment` needs `--latex FILE`")
    if listing and (latex, junit) != (None, None):
        raise InputError(
            f"`--list` proves nothing, so it does not go with `--{'latex' if latex else 'junit'}`"
        )
    typeset, tests = output_files({"--latex": (latex, "latex"), "--junit": (junit, "junit")}, force=force)
    began = time.monotonic()

    from derivations.api import verify as api
    from derivations.api.verify_result import outcomes_of
    from derivations.report.junit import to_junit
    from derivations.report.lemmas import as_case, contents, contents_json, handout, repeat_lemma, summary
    from derivations.report.terminal import to_terminal

    if listing:
        entries = api.select(ids or (), group)
        if as_json:
            print_json(contents_json(entries), indent=2)
        else:
            print_report(to_terminal(contents(entries), terminal_width(), flush=True))
        return 0
    gc.freeze()  # or each collection would go through all of SymPy again
    verification = api.verify(*(ids or ()), group=group, seed=seed, samples=samples)
    outcomes = outcomes_of(verification)
    status = 4 if any(o.verdict == "error" for o in outcomes) else 0 if verification else 1
    if typeset and status == 0:
        typeset.write(verification.to_latex(fragment=fragment))
    if tests:
        cases = [as_case(outcome, seed, samples) for outcome in outcomes]
        tests.write(to_junit("verify", cases, time.monotonic() - began))
    if as_json:
        print_json(verification.to_json(), indent=2)
    else:
        report = handout(outcomes, titled=False, methods=True) if ids else summary(outcomes)
        print_report(to_terminal(report, terminal_width(), bold=styled(), flush=not ids))
    say(*filter(None, (repeat_lemma(outcome, seed, samples) for outcome in outcomes)))
    if typeset and status:
        say(f"warning: {typeset.name!r} is not written, as the run failed")
    return status
