import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from derivations.report.junit import Case, to_junit


def outcomes(file="out.xml"):
    """Each test's name with its outcome, once the totals are seen to agree with the tests."""
    (suite,) = ElementTree.parse(file).getroot()
    cases = suite.findall("testcase")
    assert [part.tag for part in suite] == [
        "properties",
        *["testcase"] * len(cases),
        "system-out",
        "system-err",
    ]
    assert int(suite.get("tests")) == len(cases)
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        assert int(suite.get(total)) == len(suite.findall(f"testcase/{tag}"))
    return {case.get("name"): (case[0].tag, case[0].get("type")) if len(case) else "passed" for case in cases}


def test_each_step_but_the_hypotheses_is_a_test(run):
    assert run("check", "slip.tex", "open.tex", "--junit", "out.xml")[0] == 1
    by_place = {name.split()[0]: outcome for name, outcome in outcomes().items()}
    assert by_place == {"3:14": "passed", "4:14": ("failure", "refuted"), "1:32": ("skipped", None)}
    failure = ElementTree.parse("out.xml").find(".//failure")
    assert (
        failure.text.startswith("slip.tex:4:14: this step is false") and "counterexample: x =" in failure.text
    )


def test_what_fails_the_command_fails_the_report(run, write):
    assert run("check", "open.tex", "--strict", "--junit", "out.xml")[0] == 3
    assert list(outcomes().values()) == [("failure", "unproved")]
    assert (
        run("check", write("lost.tex", "% derivations: must-prove\nWords.\n"), "--junit", "out.xml")[0] == 3
    )
    assert list(outcomes().values()) == [("failure", "unproved")]


def test_a_batch(run, write):
    claims = [
        {"id": "a", "claim": "x^2 >= 0"},
        {"id": "a", "claim": "x > 0"},
        {"id": "<&\x01", "claim": "x +"},
    ]
    batch = write("claims.jsonl", "\n".join(map(json.dumps, claims)))
    assert run("prove", "--batch", batch, "--junit", "out.xml", "--jobs", "1")[0] == 2
    assert outcomes() == {"a": "passed", "a (2)": ("failure", "refuted"), "<&\ufffd": ("error", "error")}


def test_an_expected_refutation_passes_and_an_unchecked_lemma_fails(run):
    assert run("verify", "excess-risk-strict", "--junit", "out.xml")[0] == 0
    assert outcomes() == {"excess-risk-strict": "passed"}
    assert run("verify", "risk-decomposition", "--samples", "1", "--junit", "out.xml")[0] == 1
    assert outcomes() == {"risk-decomposition": ("failure", "unexpected")}


def test_any_text_gives_well_formed_xml():
    text = "]]></failure>&\x00\x1b\ud800\uffff é"
    report = to_junit("check", [Case(text, text, "failure", "refuted", text, f"{text}\nnext")], 0, [text])
    assert (
        ElementTree.fromstring(report).find(".//failure").text == "]]></failure>&" + "\ufffd" * 4 + " é\nnext"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "--junit", "slip.tex", "fixed.tex"], "has the name of notes"),
        (["check", "fixed.tex", "--html", "a", "--sarif", "./a"], "must name different files"),
        (["check", "fixed.tex", "--sarif", "nowhere/a"], "cannot write"),
        (["prove", "x < x + 1", "--junit", "a"], "needs `--batch FILE`"),
        (["prove", "--batch", "slip.tex", "--junit", "slip.tex", "--force"], "an input of this run"),
        (["verify", "--list", "--junit", "a"], "does not go with `--junit`"),
        (["verify", "--latex", "a", "--junit", "a"], "must name different files"),
    ],
)
def test_a_bad_place_for_a_report_loses_nothing(run, arguments, message):
    before = Path("slip.tex").read_text()
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert Path("slip.tex").read_text() == before and not Path("a").exists()
