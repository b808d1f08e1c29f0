"""The notebooks run, use only public names, and are saved with outputs that read well."""

import ast
import re
import runpy
from importlib import import_module
from pathlib import Path

import nbformat
import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def assert_reads_well(notebook):
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert [
        output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"
    ] == []
    shown = [output.data for output in outputs if "data" in output]
    assert [data for data in shown if re.match("<", data["text/plain"]) and len(data) == 1] == []
    assert sum("image/png" in data for data in shown) >= 2
    typeset = [data["text/markdown"] for data in shown if "text/markdown" in data]
    assert sum("$$" in text for text in typeset) >= 2
    words = "\n".join([*typeset, *(output.get("text", "") for output in outputs)])
    assert not re.search(
        r"\(unknown\)|[Dd]isagrees|[Nn]ot checked|time limit|/(home|tmp|usr|Users|work)/", words
    )


def test_there_are_four():
    assert len(NOTEBOOKS) == 4


@each_notebook
def test_it_runs(path):
    assert_reads_well(runpy.run_path(str(FOLDER / "refresh.py"))["executed"](path))


@each_notebook
def test_it_is_saved_small_and_with_its_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert_reads_well(notebook)
    assert path.stat().st_size < 300_000
    for cell in notebook.cells:
        for link in re.findall(r"\]\(([\w./-]+\.(?:ipynb|md))\)", cell.source):
            assert (FOLDER / link).exists()


@each_notebook
def test_it_uses_only_public_names(path):
    source = "\n".join(cell.source for cell in code_cells(nbformat.read(path, as_version=4)))
    nodes = list(ast.walk(ast.parse(re.sub(r"(?m)^%.*", "", source))))
    ours = [n for n in nodes if isinstance(n, ast.ImportFrom) and re.match("derivations|numeric", n.module)]
    assert ours
    for node in ours:
        assert node.module in ("derivations", "numeric")
        assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)
    assert [n.attr for n in nodes if isinstance(n, ast.Attribute) and re.match("_[a-z]", n.attr)] == []
