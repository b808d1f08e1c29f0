"""What users copy works: the workflow, the hook and the manual's table."""

import re
import shlex
from pathlib import Path

from derivations.api.settings import read_settings

ROOT = Path(__file__).parents[2]


def value(file, key):
    return re.search(rf"{key}: (.*)", (ROOT / file).read_text(encoding="utf-8"))[1]


def test_the_workflow_fails_on_a_slip_and_passes_after_the_fix(run):
    arguments = shlex.split(value("docs/examples/derivations.yml", "run(?=: derivations)"))[1:]
    status, out, _ = run(*arguments)
    assert status == 1 and "::error file=slip.tex,line=4," in out
    assert sorted(path.name for path in Path().glob("check.*")) == ["check.html", "check.sarif", "check.xml"]
    Path("fixed.tex").replace("slip.tex")
    status, out, _ = run(*arguments)
    assert status == 0 and "::error" not in out


def test_the_hook(run):
    files = re.compile(value(".pre-commit-hooks.yaml", "files"))
    assert [bool(files.search(name)) for name in ("a.Rmd", "a.tex", "requirements.txt")] == [
        True,
        True,
        False,
    ]
    entry = shlex.split(value(".pre-commit-hooks.yaml", "entry"))[1:]
    assert (run(*entry, "fixed.tex")[0], run(*entry, "fixed.tex", "slip.tex")[0]) == (0, 1)


def test_the_manuals_table(write):
    manual = (ROOT / "docs" / "ci.md").read_text(encoding="utf-8")
    write("pyproject.toml", re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    settings = read_settings()
    assert (settings.notes, settings.timeout) == (("lectures", "paper/*.tex"), 30)
