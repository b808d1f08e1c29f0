"""One step for each relation sign of a document."""

from derivations.notes.documents.model import Document, Formula
from derivations.notes.steps.model import Judgement, Step


def steps_of(document: Document) -> list[Step]:
    return [
        Step(item.locate(at), item.locate(at).column + 1, item.display, item.latex, None, Judgement("skipped", "not read"))
        for item in document.items
        if isinstance(item, Formula) and (at := item.latex.find("=")) >= 0
    ]
