"""Checking a stored certificate, under a time limit."""

from derivations.errors import InputError
from derivations.report.findings import Findings
from derivations.search import workers

MAX_BYTES = 32 * 2**20


def replay(certificate: str | bytes, timeout: float, *, explain: bool) -> tuple[Findings, float]:
    """What the certificate shows, and the seconds that took. Raises InputError unless it checks."""
    if len(certificate) > MAX_BYTES:
        raise InputError(f"a certificate may have at most {MAX_BYTES // 2**20} MB")
    outcome = workers.run(workers.Task("derivations.api.replay_task:replay", (certificate, explain), timeout))
    if outcome.fault and not outcome.reports:
        return Findings("unknown", reason=outcome.fault, fault=outcome.fault), outcome.seconds
    if not outcome.reports:
        unfinished = "" if outcome.ending == "refused" else "the certificate could not be checked: "
        raise InputError(unfinished + outcome.message)
    fields = {key: value for report in outcome.reports for key, value in report.items()}
    return Findings(**fields, fault=outcome.fault), outcome.seconds
