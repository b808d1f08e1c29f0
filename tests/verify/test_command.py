import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from derivations.cli import main
from derivations.theory.catalogue import ENTRIES
from derivations.theory.procedures.symbolic import Underivable
from numeric import CrossCheck

QUICK = "error-key-inequality"


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def command(*arguments):
        status = main(["verify", *map(str, arguments)])
        return status, *capsys.readouterr()

    return command


def test_the_table_has_a_line_for_each_statement(run):
    status, out, err = run("--group", "core")
    assert (status, err) == (0, "")
    rows = {line.split()[0]: line.split()[1:] for line in out.splitlines()[2:] if line.endswith("agrees")}
    assert {name: row[0] for name, row in rows.items()} == {
        entry.id: entry.expected for entry in ENTRIES.values() if entry.group == "core"
    }
    assert max(map(len, out.splitlines())) <= 80


def test_an_id_shows_its_derivation(run):
    status, out, _ = run("excess-risk")
    assert status == 0
    assert "R(h) - R_star = 2*E[abs(h_star(x))*ind(f_h(x) != f_star(x))]" in out
    assert "h_star(x) = eta(x) - 1/2" in out


def test_json_and_a_handout_together(run, tmp_path):
    status, out, _ = run(QUICK, "--json", "--latex", tmp_path / "out.tex", "--fragment", "--samples", 123)
    (result,) = json.loads(out)["results"]
    assert (status, result["id"], result["crosscheck"]["samples"]) == (0, QUICK, 123)
    assert "\\documentclass" not in (tmp_path / "out.tex").read_text()
    assert os.listdir(tmp_path) == ["out.tex"]


def test_list(run):
    assert [row["id"] for row in json.loads(run("--list", "--json")[1])["results"]] == list(ENTRIES)
    assert all(name in run("--list")[1] for name in ENTRIES)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["calibration-hing"], "did you mean calibration-hinge?"),
        (["nonsense"], "--list"),
        (["--group", "nonsense"], "core"),
        (["--samples", "0"], "samples=0"),
        (["--samples", "many"], "--samples"),
        (["--seed", "-1"], "seed=-1"),
        (["--sed", "1"], "--sed"),
        (["--latex"], "--latex"),
        (["--fragment"], "--latex"),
        (["--list", "--latex", "out.tex"], "--list"),
        (["--latex", "missing/out.tex"], "missing/out.tex"),
        (["--latex", "."], "not the name of a file"),
        (["--latex", ""], "not the name of a file"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert os.listdir(tmp_path) == []


def checked_by(agrees):
    lemma = ENTRIES[QUICK]()
    return lambda: replace(lemma, check=lambda samples, seed: CrossCheck(agrees, 1, "a mock", "so it says"))


def underivable():
    raise Underivable("so it says")


@pytest.mark.parametrize(
    ("derive", "verdict", "expected"),
    [(checked_by(False), "error", 4), (checked_by(None), "proved", 1), (underivable, "unknown", 1)],
)
def test_a_failed_run_says_why_and_keeps_the_old_file(run, monkeypatch, tmp_path, derive, verdict, expected):
    monkeypatch.setitem(ENTRIES, QUICK, replace(ENTRIES[QUICK], derive=derive))
    (old := tmp_path / "out.tex").write_text("old")
    status, out, err = run(QUICK, "--json", "--latex", old, "--force")
    assert (status, json.loads(out)["results"][0]["verdict"], old.read_text()) == (expected, verdict, "old")
    assert "not written" in err
    assert "so it says" in " ".join(run(QUICK)[1].split())


def test_an_unexpected_verdict_fails_the_run(run, monkeypatch):
    monkeypatch.setitem(ENTRIES, QUICK, replace(ENTRIES[QUICK], repair="excess-risk"))
    status, out, _ = run()
    assert status == 1
    assert "where refuted was expected" in out


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "derivations", "verify", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "--latex" in done.stdout and "typer" in imported
    assert not imported & {"sympy", "numpy", "z3", "flint"}
