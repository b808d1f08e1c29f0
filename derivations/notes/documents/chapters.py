"""The chapters of a book. Each is read for its context as if it were a file of its own."""

from dataclasses import replace

from derivations.notes.documents.model import Directive, Document, Heading, Item, Problem


def _lasts(item: Item) -> bool:
    """Comments that assume or define hold from there on, and so does the doubt that lost text casts."""
    if isinstance(item, Directive):
        return item.verb in ("assume", "define")
    return isinstance(item, Problem) and item.loses_text


def chapters(document: Document) -> list[Document]:
    """The document, cut before each chapter or part. What lasts is repeated at the start of later pieces."""
    pieces: list[list[Item]] = [[]]
    for item in document.items:
        if isinstance(item, Heading) and item.level <= 0:
            pieces.append([earlier for earlier in pieces[-1] if _lasts(earlier)])
        pieces[-1].append(item)
    return [replace(document, items=tuple(items)) for items in pieces]
