"""Each step as its author wrote it, for typesetting."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from derivations.notes.documents.model import Document, Formula, Heading, Position
from derivations.notes.formulas import read_formula
from derivations.notes.formulas.tree import Chain, Mark, Node, walk

#: What lays a display out. Within a matrix or cases, `&` and `\\` are kept.
_LAYOUT = re.compile(r"\\(begin|end)\{(\w+)\*?\}|\\\\(?:\[[^\]]*\])?|\\.|&", re.DOTALL)
_ALIGNING = ("aligned", "alignedat", "split", "gathered", "multlined")


class Written(NamedTuple):
    """Pieces of LaTeX, with the author's macros expanded. The sides are empty if they were not found."""

    left: str
    sign: str
    right: str
    #: Whether the left side is the right side of the step before.
    continues: bool
    #: The heading that it stands under.
    heading: str


def written_steps(document: Document) -> dict[Position, Written]:
    """By the place of each relation sign. Signs that share a place, as in a macro's body, are left out."""
    found: dict[Position, Written | None] = {}
    heading = ""
    for item in document.items:
        if isinstance(item, Heading):
            heading = item.title
        elif isinstance(item, Formula) and item.problem is None:
            for place, written in _signs(item, heading):
                found[place] = written if found.get(place, written) == written else None
    return {place: written for place, written in found.items() if written}


def _signs(formula: Formula, heading: str) -> Iterator[tuple[Position, Written]]:
    def piece(node: Node) -> str:
        text = _unaligned(formula.latex[node.start : node.end])
        return rf"\cdots {text}" if Mark("previous") in walk(node) else text

    for chain in walk(read_formula(formula.latex, formula.environment)):
        if isinstance(chain, Chain):
            for k, ((left, right), sign) in enumerate(
                zip(pairwise(chain.members), chain.relations, strict=True)
            ):
                written = Written(piece(left), piece(sign), piece(right), k > 0, heading)
                yield formula.locate(sign.start), written


def _unaligned(latex: str) -> str:
    depth = 0

    def kept(found: re.Match[str]) -> str:
        nonlocal depth
        if found[2] in _ALIGNING:
            return " "
        depth += {"begin": 1, "end": -1}.get(found[1], 0)
        stacked = latex.rfind(r"\substack", 0, found.start()) >= 0
        return " " if found[0].startswith(("&", "\\\\")) and depth <= 0 and not stacked else found[0]

    return _LAYOUT.sub(kept, latex).strip()
