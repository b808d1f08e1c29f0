"""SARIF and GitHub's annotations."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from derivations.report.printable import inert


def sarif(run, *arguments):
    run("check", *arguments, "--sarif", "out.sarif")
    log = json.loads(Path("out.sarif").read_text())
    assert log["version"] == "2.1.0"
    (only,) = log["runs"]
    for result in only["results"]:
        assert only["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    return only["results"]


def annotations(output):
    found = re.findall(r"^::(\w+) (.*?)::(.*)$", output, re.MULTILINE)
    return [
        (
            level,
            {key: unquote(value) for key, value in (p.split("=", 1) for p in head.split(","))},
            unquote(text),
        )
        for level, head, text in found
    ]


def test_sarif_points_at_the_sign_and_at_the_hypothesis(run):
    (result,) = sarif(run, "slip.tex")
    assert (result["ruleId"], result["level"]) == ("refuted", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "slip.tex", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 4, "startColumn": 14, "endColumn": 17},
    }
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 1
    assert sarif(run, "fixed.tex", "open.tex") == []


def test_warnings_and_unproved_steps(run, write):
    results = sarif(run, write("gone.tex", r"} \input{gone0}"), "open.tex", "--strict")
    levels = [("unread", "warning"), ("input", "error"), ("unproved", "error")]
    assert [(r["ruleId"], r["level"]) for r in results] == levels


def test_braces_in_a_message_are_not_placeholders(run, write):
    (result,) = sarif(run, write("a.tex", r"For all $x \in \{1, 2\}$, $e^{2x} \le 1$."))
    assert "x in {{1, 2}}" in result["message"]["text"]


def test_paths_start_at_the_repository_and_are_escaped(run, write, monkeypatch, course):
    name = write("week 1/a,b%41é.tex", Path("slip.tex").read_text())
    outside = write(str(course.parent / "outside.tex"), Path("slip.tex").read_text())
    monkeypatch.chdir("week 1")
    files = [r["locations"][0]["physicalLocation"]["artifactLocation"] for r in sarif(run, ".", outside)]
    assert files[0]["uri"] == "week%201/a%2Cb%2541%C3%A9.tex" and files[1] == {"uri": Path(outside).as_uri()}
    ((level, properties, message),) = annotations(run("check", ".", "--github")[1])
    place = {"file": name, "line": "4", "col": "14", "endColumn": "16"}
    assert (level, properties) == ("error", place | {"title": "derivations: refuted"})
    assert message.startswith("this step is false\nread as: ") and "`% derivations: assume" in message


@pytest.mark.parametrize("indent", [1, None])
@pytest.mark.parametrize("split", [True, False])
def test_a_notebook_is_marked_on_the_line_of_its_json(run, write, indent, split):
    text = '`"source": [`\n\nFor all real $x$,\n$$x + 1 = x$$\nand so on.'
    cells = [
        {"cell_type": "code", "metadata": {"source": ["a\n"]}, "source": ["1\n", "2"]},
        {"cell_type": "markdown", "source": text.splitlines(keepends=True) if split else text},
    ]
    notebook = json.dumps({"cells": cells}, indent=indent)
    line = next(n for n, each in enumerate(notebook.split("\n"), 1) if "x + 1 = x" in each)
    (result,) = sarif(run, write("a.ipynb", notebook))
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": line}
    assert "in cell 2, line 4" in result["message"]["text"]
    assert annotations(run("check", "a.ipynb", "--github")[1])[0][1]["line"] == str(line)


def test_json_keeps_standard_output_to_itself(run):
    status, out, err = run("check", "slip.tex", "--github", "--json")
    assert (status, json.loads(out)["counts"]["refuted"], len(annotations(err))) == (1, 1, 1)


def test_the_notes_cannot_give_the_runner_a_command(run, write):
    out = run("check", write("::a.md", "For all real $x$, $x + 1 = x$. ##[group]"), "--github", "--steps")[1]
    assert sum(line.lstrip().startswith("::") for line in out.splitlines()) == 1 and "##[" not in out
    assert inert("  ::a::b\nc") == "  : :a::b\nc"
