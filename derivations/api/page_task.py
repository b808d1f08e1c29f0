"""What a worker does to write out the proof of a step. Verdicts are remembered without their proofs."""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from itertools import chain, count
from typing import Any

import derivations.notes.steps.judging  # noqa: F401  Loaded now, it is not charged to the first step.
from derivations.kernel import Theorem
from derivations.notes.steps import Step, judge
from derivations.report.claims import statement
from derivations.report.document import Argument, Block, Document, Statement
from derivations.report.explain import explain_theorem
from derivations.report.html import to_html
from derivations.terms import Term
from derivations.terms.latex_names import latex_name


def write_out(report: Callable[[dict[str, Any]], None], step: Step) -> None:
    """Report the problem that the kernel proved, and its proof, as HTML."""
    judgement = judge(step)
    if judgement.verdict == "proved" and isinstance(theorem := judgement.evidence, Theorem):
        claim = Statement("As the kernel saw it", statement(theorem.problem, theorem.assumes))
        body = (claim, Argument(explain_theorem(theorem)))
        report({"html": to_html(Document("", body, _letters(body)))})


def _terms(part: object) -> Iterator[Term]:
    if isinstance(part, Term):
        yield from part.walk()
    elif isinstance(part, tuple) or is_dataclass(part):
        for inner in part if isinstance(part, tuple) else vars(part).values():
            yield from _terms(inner)


def _letters(body: tuple[Block, ...]) -> tuple[tuple[str, str], ...]:
    """A name that the reader made up has a `#` in it. Each gets a letter that is not in use."""
    names = list(dict.fromkeys(part.name for part in _terms(body) if part.op in ("var", "rvar", "call")))
    taken, letters = set(map(latex_name, names)), []
    for name in (name for name in names if "#" in name):
        stem = name.partition("#")[0] or ("omega" if name == "#outcome" else "i")
        first = "ijkl" if stem == "i" else [latex_name(stem)]
        numbered = (f"{{{first[0]}}}_{{{n}}}" for n in count(1))
        letters.append((name, next(each for each in chain(first, numbered) if each not in taken)))
        taken.add(letters[-1][1])
    return tuple(letters)
