"""Takes the Markdown cells out of a Jupyter notebook. Nothing in it is run."""

import json
import re
from typing import NamedTuple

from derivations.decoding import Decoded
from derivations.errors import InputError
from derivations.notes.documents.files import MAX_BYTES, plain_lines


class Cell(NamedTuple):
    number: int  # Among all cells.
    text: str
    #: False for a raw cell that is not marked as LaTeX or Markdown.
    is_typeset: bool


def text_cells(file: Decoded, path: str) -> list[Cell]:
    """All cells but those of code. A `%%latex` or `%%markdown` cell is not code."""
    try:
        notebook = json.loads(file.text)
    except json.JSONDecodeError as error:
        conflict = file.text.startswith("<<<<<<< ", error.pos)
        broken = f"its JSON breaks at column {error.colno}: {error.msg.lower()}"
        cause = "it has a merge conflict" if conflict else broken if file.text.strip() else "it is empty"
        raise InputError(f"{path}:{error.lineno}: this is not a notebook: {cause}") from None
    except (RecursionError, ValueError):
        notebook = None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise InputError(f"{path} is not a notebook of format 4: it has no list of cells")
    found = []
    for number, cell in enumerate(cells, start=1):
        source = cell.get("source", "") if isinstance(cell, dict) else None
        if isinstance(source, list) and all(isinstance(line, str) for line in source):
            source = "".join(source)
        if not isinstance(source, str):
            raise InputError(f"{path} is damaged: cell {number} holds no text")
        if cell.get("cell_type") not in ("markdown", "code", "raw"):
            raise InputError(f"{path} is damaged: the type of cell {number} is not markdown, code or raw")
        magic, newline, rest = source.partition("\n")
        if cell.get("cell_type") == "markdown":
            found.append(Cell(number, source, True))
        elif magic.strip() in ("%%latex", "%%markdown"):
            found.append(Cell(number, newline + rest, True))
        elif cell.get("cell_type") == "raw":
            found.append(Cell(number, source, bool(re.search("latex|markdown", str(cell.get("metadata"))))))
    if sum(len(cell.text) for cell in found) > MAX_BYTES:
        raise InputError(f"cannot read {path}: its text is larger than the limit of {MAX_BYTES // 2**20} MB")
    return [cell._replace(text=plain_lines(cell.text, file.guess)) for cell in found]
