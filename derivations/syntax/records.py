"""A problem as text that is read back as the same problem."""

from derivations.terms import Problem, to_text
from derivations.terms.binding import is_process
from derivations.terms.sequences import EVAL
from derivations.terms.shorthand import declarations, random_names


def as_record(problem: Problem) -> dict[str, str | list[str]]:
    """With the keys of a batch file. An array prints as its name, so a hypothesis gives its shape."""
    formulas = (problem.claim, *problem.given)
    calls = (part for formula in formulas for part in formula.walk() if part.op == "call")
    return {
        "claim": to_text(problem.claim),
        "given": [to_text(formula) for formula in (*declarations(*formulas), *problem.given)],
        "random": [x.name for x in random_names(*formulas)],
        "functions": sorted({part.name for part in calls if not is_process(part)} - {EVAL}),
    }
