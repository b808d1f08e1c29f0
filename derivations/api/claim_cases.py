"""A claim's result as a test case."""

from derivations.api.claims import Claim
from derivations.api.prove_result import ProveResult, findings_of
from derivations.report.claims import summary
from derivations.report.junit import Case
from derivations.report.repeat import to_repeat


def repeat_claim(claim: Claim) -> str:
    """How to repeat the cross-check of a claim that was given as text."""
    lists = ("given", "integer", "random", "functions", "vectors")
    options = [f"--{name}={value}" for name in lists for value in getattr(claim, name)]
    return to_repeat(["prove", claim.claim, *options])


def claim_case(group: str, claim: Claim, result: ProveResult) -> Case:
    """Only a proved claim passes."""
    name, findings, verdict = str(result.id), findings_of(result), result.verdict
    if findings.fault:
        details = summary(name, findings)
        return Case(group, name, "error", "incomplete", findings.fault, details, result.seconds)
    if verdict == "proved":
        return Case(group, name, seconds=result.seconds)
    details = summary(name, findings) + (f"\n{repeat_claim(claim)}" if findings.contradicted else "")
    message = f"{verdict}: {result.reason if verdict == 'error' else result.read_as}".partition("\n")[0]
    kind = "bug" if findings.contradicted else verdict
    return Case(
        group, name, "error" if verdict == "error" else "failure", kind, message, details, result.seconds
    )
