"""`loss`: the calibration theory of a surrogate loss, from its formula."""

import time
from dataclasses import replace
from typing import Any, overload

from derivations.api.loss_input import read_request
from derivations.api.loss_result import LossComparison, LossResult
from derivations.api.prove import require_limits
from derivations.errors import InputError
from derivations.report.losses.values import Analysis
from derivations.report.progress import progress_bar
from derivations.search import workers
from derivations.theory.losses.findings import STAGES, Findings, Request
from numeric import CrossCheck

DEFAULT_TIMEOUT = 50.0
#: A stage may use this share of the time that is left, so the later ones and the cross-check get theirs.
_SHARE = 0.4


@overload
def loss(phi: list[Any] | tuple[Any, ...], given: object = (), **options: Any) -> LossComparison: ...
@overload
def loss(phi: object, given: object = (), **options: Any) -> LossResult: ...
def loss(  # type: ignore[misc]
    phi: object,
    given: object = (),
    *,
    margin: bool = False,
    pair: object = None,
    scores: object = None,
    bound: object = None,
    massart: object = None,
    tsybakov: object = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> LossResult | LossComparison:
    """Derive the calibration theory of a loss: a catalogue name, or a formula in u = -y*h(x).

    `given` holds the hypotheses on its parameters. With `margin`, u is y*h(x). `pair` is an (s, c) to check,
    `scores` a range for the Lipschitz constant, and `bound` a number or a symbol B that limits the scores
    to [-B, B]. `massart` and `tsybakov` put numbers into the low-noise bounds. What is not settled after
    `timeout` seconds is left open. A list of losses gives a comparison. Raises InputError for bad input.

    >>> loss("exp(u)").to_json()["c"]["exact"]
    '1/sqrt(2)'
    """
    require_limits(timeout)
    options = {"pair": pair, "scores": scores, "bound": bound, "massart": massart, "tsybakov": tsybakov}
    if not isinstance(phi, list | tuple):
        return LossResult(analyse(read_request(phi, given, margin=margin, **options), timeout))
    if not phi:
        raise InputError("there is no loss to compare")
    requests, results = [read_request(each, given, margin=margin, **options) for each in phi], []
    with progress_bar(len(requests)) as bar:
        for request in requests:
            results.append(LossResult(analyse(request, timeout)))
            bar.advance()
    return LossComparison(tuple(results))


def analyse(request: Request, timeout: float) -> Analysis:
    """Each stage runs under a time limit of its own, so a hard field costs no other."""
    found, deadline = Findings(request), time.monotonic() + timeout
    faults: list[str] = []

    def run(function: str, share: float, *args: object) -> workers.Outcome:
        seconds = max(share * (deadline - time.monotonic()), timeout / 50)
        outcome = workers.run(workers.Task(f"derivations.api.loss_task:{function}", args, seconds))
        if outcome.ending == "refused":
            raise InputError(outcome.message)
        faults.extend([outcome.fault] if outcome.fault else [])
        return outcome

    for stage in STAGES:
        if time.monotonic() > deadline:
            found = replace(found, reasons=(*found.reasons, (stage, "the time limit ran out")))
            continue
        outcome = run("work", _SHARE, stage, found)
        for changes in outcome.reports:
            found = replace(found, **changes)
        if outcome.ending != "done":
            why = "its share of the time limit ran out" if outcome.ending == "late" else outcome.message
            found = replace(found, reasons=(*found.reasons, (stage, why)))
    outcome = run("crosscheck", 1, found)
    analysis = Analysis(
        found, CrossCheck(None, 0, "no check", outcome.message), fault=faults[0] if faults else ""
    )
    for changes in outcome.reports:
        analysis = replace(analysis, **changes)
    return analysis
