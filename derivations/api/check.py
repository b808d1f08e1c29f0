"""`check`: read notes, have each step judged, and gather the verdicts."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from derivations.api.check_cache import Cache
from derivations.api.check_judging import Answer, judge_all, remembered
from derivations.api.check_result import CheckResult
from derivations.api.prove import require_limits
from derivations.errors import InputError
from derivations.notes.documents import read_documents
from derivations.notes.documents.model import Directive, Document, Position, Problem
from derivations.notes.steps import Step, steps_of
from derivations.report.checked import Located, Notice, StepResult
from numeric.outcome import CrossCheck

DEFAULT_TIMEOUT = 10.0
_Path: TypeAlias = str | os.PathLike[str]


@dataclass
class _Entry:
    """A step on its way to a verdict."""

    step: Step
    document: Document
    key: str = ""
    answer: Answer | None = None
    must_prove: bool = False


def check(
    *paths: _Path | Iterable[_Path],
    strict: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    cache: bool = True,
) -> CheckResult:
    """Check the notes in .tex, .md, .txt and .ipynb files, and in folders of them.

    With `strict`, an unknown step fails the check. Each step gets `timeout` seconds on one of `jobs` workers.
    Without `cache`, no verdict is remembered or recalled. Raises InputError if a named file cannot be read.
    """
    require_limits(timeout, jobs)
    documents = read_documents(_flattened(paths))
    entries: list[_Entry] = []
    notices: list[Notice] = []
    for document in documents:
        found = [_Entry(step, document) for step in steps_of(document) if _wanted(document, step.position)]
        notices += _apply_comments(document, found)
        entries += found
    _answer(entries, Cache(enabled=cache), float(timeout), jobs)
    return CheckResult(_results(entries), tuple(dict.fromkeys(notices)), _files(documents), strict)


def _flattened(paths: Iterable[object]) -> list[_Path]:
    flat: list[_Path] = []
    for entry in paths:
        for path in entry if isinstance(entry, Iterable) and not isinstance(entry, str | bytes) else [entry]:
            if not isinstance(path, str | os.PathLike):
                raise InputError(f"expected the path of a file or a folder, not {path!r}")
            flat.append(path)
    if not flat:
        raise InputError("name the notes to check: files, or folders of them")
    return flat


def _wanted(document: Document, position: Position) -> bool:
    return document.only is None or position.file in document.only


def _files(documents: list[Document]) -> tuple[str, ...]:
    read = (
        file for document in documents for file, _ in document.sources if file in (document.only or [file])
    )
    return tuple(dict.fromkeys(file for file in read if not file.endswith((".sty", ".cls"))))


def _order(position: Position) -> tuple[str, int, int, int]:
    return position.file, position.cell or 0, position.line, position.column


def _apply_comments(document: Document, entries: list[_Entry]) -> Iterator[Notice]:
    """Mark the steps that `ignore` and `must-prove` cover, and give the document's warnings."""
    ordered = sorted(entries, key=lambda entry: _order(entry.step.position))
    places = [_order(entry.step.position) for entry in ordered]
    for item in document.items:
        if not isinstance(item, Problem | Directive) or not _wanted(document, item.position):
            continue
        where: dict[str, Any] = item.position._asdict() | {"source": document.source_line(item.position)}
        if isinstance(item, Problem):
            yield Notice(**where, message=item.message)
        elif item.covers:
            first, last = map(_order, item.covers)
            covered = ordered[bisect_left(places, first) : bisect_right(places, last)]
            if not covered:
                message = f"this `{item.verb}` finds no step: put it on a formula's line, or just above"
                yield Notice(**where, message=message, fails=item.verb == "must-prove")
            if item.verb == "ignore":
                for entry in covered:
                    entry.answer = {"verdict": "skipped", "reason": "a comment says to ignore it"}
            else:  # A definition beside the steps need not be proved.
                for entry in [entry for entry in covered if not _is_assumed(entry.step)] or covered:
                    entry.must_prove = True


def _is_assumed(step: Step) -> bool:
    return step.settled is not None and step.settled.verdict == "assumed"


def _answer(entries: list[_Entry], cache: Cache, timeout: float, jobs: int | None) -> None:
    for entry in entries:
        step = entry.step
        if entry.answer is None and step.question is None and step.settled is not None:
            entry.answer = vars(step.settled)
        elif entry.answer is None:
            entry.key = step.key
            entry.answer = remembered(cache, entry.key, timeout, must_prove=entry.must_prove)
    waiting = [entry for entry in entries if entry.answer is None]
    answers = judge_all({entry.key: entry.step for entry in waiting}, cache, timeout, jobs)
    for entry in waiting:
        entry.answer = answers[entry.key]


def _results(entries: list[_Entry]) -> tuple[StepResult, ...]:
    """A file that is included twice has each of its steps once, unless the two readings differ."""
    results: list[StepResult] = []
    seen: set[tuple[Position, str, str]] = set()
    for entry in entries:
        result = _result(entry, entry.answer or {})
        if (mark := (entry.step.position, result.read_as, result.verdict)) not in seen:
            seen.add(mark)
            results.append(result)
    return tuple(results)


def _result(entry: _Entry, answer: Answer) -> StepResult:
    step, verdict, sides = entry.step, answer["verdict"], answer.get("sides")
    given, origins = tuple(answer.get("hypotheses", ())), dict(step.origins)
    return StepResult(
        **step.position._asdict(),
        source=entry.document.source_line(step.position),
        end_column=step.end_column,
        display=step.display,
        read_as=step.read_as,
        verdict=verdict,
        reason=answer.get("reason", ""),
        counterexample=dict(answer["counterexample"]) if verdict == "refuted" else None,
        sides=(sides[0], sides[1]) if sides else None,
        given=given,
        origins=tuple(Located(**origins[text]._asdict()) if text in origins else None for text in given),
        assumes=tuple(answer.get("assumes", ())),
        crosscheck=CrossCheck(**answer["crosscheck"]) if "crosscheck" in answer else None,
        must_prove=entry.must_prove,
    )
