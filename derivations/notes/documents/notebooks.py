"""Takes the Markdown cells out of a Jupyter notebook. Nothing in it is run."""

import json

from derivations.errors import InputError
from derivations.notes.documents.files import plain_lines


def text_cells(text: str, path: str) -> list[tuple[int, str]]:
    """The Markdown and `%%latex` cells, each after its number among all cells."""
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not a notebook: {error.msg.lower()}") from None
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
        magic, newline, rest = source.partition("\n")
        if cell.get("cell_type") == "markdown":
            found.append((number, plain_lines(source)))
        elif magic.strip() in ("%%latex", "%%markdown"):
            found.append((number, plain_lines(newline + rest)))
    return found
