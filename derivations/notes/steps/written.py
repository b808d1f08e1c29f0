"""Each step as its author wrote it, for typesetting."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from derivations.notes.documents.model import Document, Formula, Heading, Position
from derivations.syntax.formulas import read_formula, show
from derivations.syntax.formulas.tree import Chain, Mark, Node, Relation, Unreadable, walk

#: What lays a display out. Within a matrix or cases, `&` and `\\` are kept.
_LAYOUT = re.compile(r"\\(begin|end)\{(\w+)\*?\}|\\\\(?:\[[^\]]*\])?|\\.|&", re.DOTALL)
_OPENER = re.compile(r"\\(underbrace|overbrace|underset\{\w*\}|textcolor\{\w+\})\s*\{\s*$")
_ALIGNING = ("aligned", "alignedat", "split", "gathered", "multlined")


class Piece(NamedTuple):
    #: With the author's macros expanded. It is None if it cannot be cut out of its formula.
    latex: str | None
    #: What to show if that cannot be typeset.
    text: str


class Written(NamedTuple):
    left: Piece
    sign: Piece
    right: Piece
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
    for chain in walk(read_formula(formula.latex, formula.environment)):
        if isinstance(chain, Chain):
            sides = [_piece(formula, member) for member in chain.members]
            for k, sign in enumerate(chain.relations):
                written = Written(sides[k], _piece(formula, sign), sides[k + 1], k > 0, heading)
                yield formula.locate(sign.start), written


def _piece(formula: Formula, node: Node) -> Piece:
    """A cut through a group can change the sense, so what is cut out must read as the node did."""
    typed = _unaligned(formula.latex[node.start : node.end])
    steps = ({"{": 1, "}": -1}.get(token, 0) for token in re.findall(r"\\.|[{}]", typed))
    depths = list(accumulate(steps, initial=0))
    opened = _OPENER.search(formula.latex, max(0, node.start - 40), node.start) if min(depths) < 0 else None
    latex = (
        (opened[0] if opened else "")
        + "{" * (-min(depths) - bool(opened))
        + typed
        + "}" * (depths[-1] - min(depths))
    )
    if isinstance(node, Relation | Unreadable):
        return Piece(latex if latex == typed else None, typed)
    if Mark("previous") in walk(node):
        return Piece(rf"\cdots {latex}", show(node))
    same = latex == typed or [each.body for each in read_formula(latex).statements] == [node]
    return Piece(latex if same else None, show(node))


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
