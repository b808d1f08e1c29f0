"""Status 1 is a verdict. A run that could not do its work says so, in every report, with status 5."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from derivations.search import workers

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, ulimit and glibc")
BATCH = '{"claim": "x < x + 1"}\n{"claim": "x > 0"}\n'


def shell(line):
    """`derivations` is this interpreter's."""
    script = f'derivations() {{ "$0" -m derivations "$@"; }}; set -o pipefail; {line}'
    return subprocess.run(["bash", "-c", script, sys.executable], capture_output=True, text=True)


@pytest.fixture
def no_workers(monkeypatch):
    workers.stop_workers()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "no-such-python")
        yield patch
    workers.stop_workers()


@pytest.mark.parametrize(
    "command", ["check slip.tex", "prove x>0", "prove --batch b.jsonl", "loss hinge", "replay c.json"]
)
def test_every_verb_says_that_no_worker_could_start(run, write, no_workers, command):
    write("b.jsonl", BATCH), write("c.json", "{}")
    status, out, err = run(*command.split())
    assert status == 5 and "no worker could start" in " ".join((out + err).split())
    status, out, err = run(*command.split(), "--json")
    assert status == 5 and '"fault": "no worker could start' in out and "no worker could start" in err


def test_the_reports_say_it_too_and_it_is_not_remembered(run, write, no_workers):
    out = run("check", "slip.tex", "--junit", "a.xml", "--sarif", "a.sarif", "--html", "a.html", "--github")[
        1
    ]
    assert out.count("::error ") == 1 and "The check fails at" in Path("a.html").read_text()
    (invocation,) = json.loads(Path("a.sarif").read_text())["runs"][0]["invocations"]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (False, 5)
    run("prove", "--batch", write("b.jsonl", BATCH), "--junit", "b.xml", "--latex", "b.tex")
    for name in ("a.xml", "b.xml"):
        assert [error.get("type") for error in ElementTree.parse(name).iter("error")] == ["incomplete"] * 2
    assert not Path("b.tex").exists()
    no_workers.undo()
    assert run("check", "slip.tex")[0] == 1


@pytest.mark.parametrize(("fault", "status"), [("the worker process died (signal 9)", 5), ("", 0)])
def test_a_lost_worker_fails_the_run_and_a_crash_is_shown(run, monkeypatch, fault, status):
    failed = workers.Outcome(({"verdict": "proved"},), "failed", fault or "internal error", 0.1, fault)
    monkeypatch.setattr(workers, "run_all", lambda tasks, jobs: ((n, failed) for n, _ in enumerate(tasks)))
    found, out, _ = run("check", "fixed.tex")
    assert found == status and failed.message in " ".join(out.split())
    assert run("prove", "x < x + 1")[0] == status


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (MemoryError(), 5, "error: out of memory\n"),
        (OSError(24, "Too many open files"), 5, "too many open files"),
        (KeyError("x"), 5, "internal error, please report it: KeyError"),
        (EOFError(), 5, "internal error, please report it: EOFError"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_no_error_ends_with_a_verdicts_status(run, monkeypatch, error, status, words):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("derivations.api.check.check", fail)
    found, _, err = run("check", "slip.tex")
    assert found == status and words in err and "\n" not in err.strip()


@linux
@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("derivations check open.tex >/dev/full", 5, "no space left"),
        ("derivations check open.tex >&-", 5, "closed"),
        ("derivations check missing.tex 2>/dev/full", 2, ""),
        ("exec > >(:); wait $!; derivations check open.tex", 141, ""),
        ("ulimit -v 100000; derivations check slip.tex --json", 5, "memory is limited to 97 MB"),
        ("ulimit -v 100000; derivations verify risk-decomposition", 5, "error: "),
    ],
)
def test_a_hostile_machine(line, status, words):
    done = shell(line)
    assert done.returncode == status and words in done.stderr and "Traceback" not in done.stderr


@linux
def test_a_library_that_exits_does_not_choose_the_status():
    script = (
        "import ctypes, derivations.cli.app as app, derivations.cli as cli;"
        "app.run = lambda _: ctypes.CDLL(None).exit(1); cli.main()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 5 and "a library ended the run" in done.stderr


def test_a_terminal_that_takes_only_ascii(write):
    command = [
        sys.executable,
        "-m",
        "derivations",
        "check",
        write("第.md", Path("open.tex").read_text()),
        "--steps",
    ]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and done.stdout.startswith(rb"\u7b2c.md")


@pytest.mark.parametrize("own", ["numeric.py", "numeric/__init__.py"])
def test_a_module_of_the_users_named_numeric(write, own):
    write(own, "raise SystemExit('it was run')"), write("typer.py", "raise SystemExit('it was run')")
    write("script.py", "import derivations\nprint('imported')\nfrom derivations import prove")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout == "imported\n" and f"{Path(own).resolve()} is in the way" in done.stderr
    assert subprocess.run([sys.executable, "-m", "derivations", "prove", "x < x + 1"]).returncode == 0
