"""Names and ids come from anyone who can open a pull request."""

import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

HOSTILE = "a\x1b[31m\x9b\u202e\r\n::error::x ##[error]<img src=x>"
SLIP = "For all real $x$, $x + 1 = x$.\n"


def assert_harmless(text):
    assert all(c.isprintable() or c == "\n" for c in text)
    lines = [line for line in text.split("\n") if not re.match(r"::(error|warning) file=", line)]
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in lines)


@pytest.mark.skipif(os.name != "posix", reason="needs any byte in a file's name")
@pytest.mark.parametrize("options", ["", "--steps", "--github", "--json --github"])
@pytest.mark.parametrize(
    "stem", [HOSTILE, "::error::x", os.fsdecode(b"\xff")], ids=["mixed", "start", "byte"]
)
def test_the_name_of_a_file(run, write, stem, options):
    write(f"{stem}.md", SLIP), write(f"{stem}.ipynb", "{")
    reports = ["--html", "a.html", "--junit", "a.xml", "--sarif", "a.sarif"]
    assert_harmless("".join(run("check", ".", *options.split(), *reports)[1:]))
    assert len(list(ElementTree.parse("a.xml").iter("failure"))) >= 2
    assert not re.search("<img|\x1b", Path("a.html").read_text())
    for command in (["check", f"{stem}.ipynb"], ["check", f"{stem}.tex"], ["replay", stem], [stem]):
        status, out, err = run(*command)
        assert status == 2
        assert_harmless(out + err)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_id_and_the_text_of_a_claim(run, write, options):
    records = [{"id": HOSTILE, "claim": claim} for claim in ("x < x + 1", HOSTILE, "::error::x")]
    _, out, err = run("prove", "--batch", write("b.jsonl", "\n".join(map(json.dumps, records))), *options)
    assert_harmless(out + err + "".join(run("prove", HOSTILE, *options)[1:]))
    assert not options or json.loads(out.split("\n")[0])["id"] == HOSTILE


def test_ten_annotations_and_the_rest_in_the_job_summary(run, write, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", write("summary", "earlier\n"))
    write("```.md", "".join(f"Clearly $1 + {n} = {n}$.\n\n" for n in range(1, 13)))
    status, out, _ = run("check", "```.md", "--github")
    summary = Path("summary").read_text()
    assert (status, out.count("::error "), summary.count("````text\n```.md:")) == (1, 10, 12)
    assert summary.startswith("earlier\n") and "10 of 12" in out
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "nowhere/summary")
    status, _, err = run("check", "```.md", "--github")
    assert status == 1 and "cannot write the job summary" in err
