"""The results of `verify`: as a table, as JSON, and as a handout."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from derivations.kernel import Refutation, Theorem
from derivations.report import document as doc
from derivations.report.findings import Counterexample, Verdict, counterexample_json
from derivations.report.junit import Case
from derivations.report.repeat import to_repeat
from derivations.report.statements import in_words
from derivations.search.definedness import assumptions
from derivations.terms import Problem, Term, eq, to_text, var
from derivations.theory.writing import Definition, Entry, Lemma
from numeric import CrossCheck

TITLE = "Margins, risks and surrogate losses"


@dataclass(frozen=True)
class Outcome:
    """What became of one entry. Without a lemma there is no cross-check either, but a reason."""

    entry: Entry
    lemma: Lemma | None = None
    crosscheck: CrossCheck | None = None
    reason: str | None = None
    #: For a misstatement, the proved claim to use instead.
    repaired: Term | None = None

    @property
    def verdict(self) -> Verdict:
        if self.lemma is None:
            return "unknown"
        if self.crosscheck is not None and self.crosscheck.agrees is False:
            return "error"
        return "proved" if isinstance(self.lemma.verdict, Theorem) else "refuted"

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.entry.expected and bool(self.crosscheck)

    @property
    def theorem(self) -> Theorem | None:
        proved = self.lemma.verdict if self.lemma and self.verdict == "proved" else None
        return proved if isinstance(proved, Theorem) else None

    @property
    def assumes(self) -> tuple[Term, ...]:
        return assumptions(self.theorem) if self.theorem else ()

    @property
    def cites(self) -> tuple[str, ...]:
        """What is taken on trust. An earlier lemma is not: its proof is replayed."""
        return self.theorem.cites if self.theorem else ()

    @property
    def constants(self) -> dict[str, Term]:
        return dict(self.lemma.constants if self.lemma else ())

    @property
    def counterexample(self) -> Counterexample | None:
        if self.lemma is None or not isinstance(self.lemma.verdict, Refutation):
            return None
        model = self.lemma.verdict.model
        return Counterexample((*model.values, *model.functions), model.atoms)


def as_json(outcome: Outcome) -> dict[str, Any]:
    entry, lemma, check, example = outcome.entry, outcome.lemma, outcome.crosscheck, outcome.counterexample
    problem = lemma and lemma.verdict.problem
    return {
        "id": entry.id,
        "group": entry.group,
        "title": entry.title,
        "verdict": outcome.verdict,
        "expected": entry.expected,
        "claim": problem and to_text(problem.claim),
        "given": [to_text(h) for h in (problem.given if problem else ())],
        "constants": {name: to_text(value) for name, value in outcome.constants.items()},
        "counterexample": example and counterexample_json(example),
        "repaired_by": entry.repair,
        "assumes": [to_text(condition) for condition in outcome.assumes],
        "cites": list(outcome.cites),
        "reason": outcome.reason,
        "crosscheck": {
            "agrees": None if check is None else check.agrees,
            "samples": 0 if check is None else check.samples,
            "method": "" if check is None else check.method,
            "detail": "" if check is None else check.detail,
        },
    }


def repeat_lemma(outcome: Outcome, seed: int, samples: int) -> str:
    """How to repeat the cross-check, if there was one and it did not agree."""
    if outcome.crosscheck is None or outcome.crosscheck.agrees:
        return ""
    return to_repeat(["verify", outcome.entry.id, "--seed", seed, "--samples", samples], seed)


def as_case(outcome: Outcome, seed: int, samples: int) -> Case:
    """A misstatement that is refuted passes."""
    case = Case(f"verify.{outcome.entry.group}", outcome.entry.id)
    if outcome.as_expected:
        return case
    details = f"{_fault(outcome)}\n{repeat_lemma(outcome, seed, samples)}".strip()
    if outcome.verdict == "error":
        return Case(case.group, case.name, "error", "bug", _fault(outcome), details)
    return Case(case.group, case.name, "failure", "unexpected", _fault(outcome), details)


def _agreement(check: CrossCheck | None) -> str:
    return {True: "agrees", False: "DISAGREES", None: "not checked"}[None if check is None else check.agrees]


def _derived(outcome: Outcome) -> doc.Text:
    """The constants that fit in a cell, or the counterexample."""
    if outcome.lemma and outcome.lemma.fails_at:
        return doc.listing(outcome.lemma.fails_at, ", ")
    cases = [value for value in outcome.constants.values() if value.op == "piecewise"]
    short = [eq(var(name), value) for name, value in outcome.constants.items() if value not in cases]
    if short or not cases:
        return doc.listing(short, ", ")
    return (f"{len(cases[0].args) // 2} pieces",)


def summary(outcomes: Sequence[Outcome]) -> doc.Document:
    """One line for each statement, what is wrong if anything is, and the errata."""
    header = (("statement",), ("verdict",), ("derived value",), ("cross-check",))
    rows = [
        ((doc.Code(o.entry.id),), (o.verdict,), _derived(o), (_agreement(o.crosscheck),)) for o in outcomes
    ]
    tally = Counter(outcome.verdict for outcome in outcomes)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in tally.items())
    faults = [doc.Item((doc.Code(o.entry.id), ": ", _fault(o))) for o in outcomes if not o.as_expected]
    repairs = [(o.entry.id, o.entry.repair) for o in outcomes if o.entry.repair and o.verdict == "refuted"]
    body: list[doc.Block] = [doc.Table(header, tuple(rows))]
    body.append(doc.paragraph(counts, ". Not as expected:" if faults else ", all as expected."))
    body += [doc.Items(tuple(faults))] if faults else []
    for repair, group in groupby(repairs, key=lambda pair: pair[1]):
        wrong = [doc.Code(name) for name, _ in group]
        verb = " are common misstatements of " if len(wrong) > 1 else " is a common misstatement of "
        body.append(doc.paragraph(*doc.listing(wrong), verb, doc.Code(repair), "."))
    return doc.Document("", tuple(body), _latex_names(outcomes))


def _fault(outcome: Outcome) -> str:
    if outcome.reason:
        return outcome.reason
    if outcome.verdict != outcome.entry.expected:
        return f"{outcome.verdict}, where {outcome.entry.expected} was expected"
    return f"not cross-checked: {outcome.crosscheck.detail if outcome.crosscheck is not None else ''}"


def _latex_names(outcomes: Sequence[Outcome]) -> tuple[tuple[str, str], ...]:
    return tuple(dict(pair for o in outcomes if o.lemma for pair in o.lemma.notation.latex).items())


def handout(outcomes: Sequence[Outcome], *, titled: bool = True, methods: bool = False) -> doc.Document:
    """Each statement with its derivation. Notation is defined where it is first needed.

    `methods` says of each cross-check how it was done. With a title, the errata have a section of their own.
    """
    known: set[Definition] = set()
    body: list[doc.Block] = []
    for topic, run in groupby(outcomes, key=lambda outcome: outcome.entry.topic):
        blocks = tuple(block for outcome in run for block in _derivation(outcome, known, methods, not titled))
        body += [doc.Section(topic, blocks)] if titled else blocks
    errata = [
        doc.Item((outcome.entry.reference, ". ", *outcome.entry.erratum))
        for outcome in outcomes
        if outcome.entry.erratum and outcome.as_expected
    ]
    if titled and errata:
        opening = doc.paragraph("These are the places where the usual accounts are wrong, or say too little.")
        body.append(doc.Section("Errata", (opening, doc.Items(tuple(errata)))))
    return doc.Document(TITLE if titled else "", tuple(body), _latex_names(outcomes))


def _derivation(outcome: Outcome, known: set[Definition], methods: bool, errata: bool) -> list[doc.Block]:
    entry, lemma, check = outcome.entry, outcome.lemma, outcome.crosscheck
    if lemma is None or check is None or outcome.verdict == "error":
        return [doc.Statement("Unsettled", (doc.paragraph(f"{_fault(outcome)}."),), entry.title, entry.id)]
    blocks: list[doc.Block] = []
    for definition in lemma.notation.behind(lemma.statement.claim, *lemma.statement.given):
        if definition.words and definition not in known:
            blocks += [doc.Paragraph(definition.words), doc.display(definition.equation, end=".")]
            known.add(definition)
    stated = Problem(lemma.statement.claim, (*lemma.statement.given, *outcome.assumes))
    statement, argument = in_words(stated, lemma.notation), lemma.argument
    if outcome.verdict == "proved":
        gloss = [doc.Paragraph(lemma.gloss)] if lemma.gloss else []
        blocks += [
            doc.Statement(entry.kind, (*statement, *gloss), entry.title, entry.id),
            doc.Argument(argument),
        ]
    else:
        false: list[doc.Block] = [doc.paragraph(doc.Emphasis("This is false."))]
        if entry.repair and outcome.repaired is not None:
            instead = (" What holds, by ", doc.Reference(entry.repair), ", is")
            false = [
                doc.paragraph(doc.Emphasis("This is false."), *instead),
                doc.display(outcome.repaired, end="."),
            ]
        blocks.append(doc.Statement("Misstatement", (*statement, *false), entry.title, entry.id))
        blocks.append(doc.Argument(argument, "Counterexample"))
    seen = (
        f"Agrees on {check.samples:,} sample{'s' * (check.samples > 1)}"
        if check
        else f"Not checked: {check.detail}"
    )
    how = f": {check.method}" + (f" ({check.detail})" if check.detail else "") if check and methods else ""
    if errata and entry.erratum:
        blocks.append(doc.Note("Erratum", entry.erratum))
    if outcome.assumes:
        blocks.append(doc.Note("Assumes", (*doc.listing(outcome.assumes), ", for the claim to be defined.")))
    if outcome.cites:
        blocks.append(doc.Note("Cites", ("Takes on trust ", *doc.listing(outcome.cites), ".")))
    return [*blocks, doc.Note("Cross-check", (f"{seen}{how}.",))]


def contents(entries: Sequence[Entry]) -> doc.Document:
    rows = (((doc.Code(entry.id),), (entry.group,), (entry.title,)) for entry in entries)
    return doc.Document("", (doc.Table((("id",), ("group",), ("title",)), tuple(rows)),))


def contents_json(entries: Sequence[Entry]) -> dict[str, Any]:
    return {"results": [{"id": entry.id, "group": entry.group, "title": entry.title} for entry in entries]}
