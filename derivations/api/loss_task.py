"""What a worker does with a loss: one stage at a time, each finding reported at once."""

from derivations.api.loss_checks import Witness
from derivations.api.replay_task import Report
from derivations.kernel.polynomials import TooLarge
from derivations.theory.losses import stages
from derivations.theory.losses.findings import Findings
from derivations.theory.procedures.symbolic import Underivable
from derivations.theory.writing import StepError


def work(report: Report, stage: str, known: Findings) -> None:
    try:
        for changes in stages.run(stage, known):
            report(changes)
    except (StepError, Underivable, TooLarge) as error:
        report({"reasons": (*known.reasons, (stage, str(error) or "the formulas grow too large"))})


def crosscheck(report: Report, found: Findings) -> None:
    witness = Witness(found)
    report({"crosscheck": witness.check()})
    report({"attained": witness.attained()})
