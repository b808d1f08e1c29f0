"""What a worker does with a certificate. Nothing here imports the search."""

from collections.abc import Callable
from typing import Any, TypeAlias

from derivations.kernel import Refutation, Theorem
from derivations.kernel.certificates import from_certificate
from derivations.report.explain import explain_theorem
from derivations.report.sides import counterexample, with_sides

#: Takes changes to the fields of a `Findings`.
Report: TypeAlias = Callable[[dict[str, Any]], None]


def replay(report: Report, certificate: str | bytes, explain: bool) -> None:
    """Check a certificate, and report the very problem that was checked."""
    found = from_certificate(certificate)
    report({"problem": found.problem} | verdict_of(found))
    if isinstance(found, Refutation):
        report({"counterexample": with_sides(found)})
    elif explain:
        write_out(report, found)


def verdict_of(found: Theorem | Refutation) -> dict[str, Any]:
    if isinstance(found, Theorem):
        return {"verdict": "proved", "assumes": found.assumes, "cites": found.cites}
    return {"verdict": "refuted", "counterexample": counterexample(found)}


def write_out(report: Report, theorem: Theorem) -> None:
    report({"proof": explain_theorem(theorem)})
