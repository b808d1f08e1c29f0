"""Which files a check reads, and how it ends when it cannot read one."""

import json
import os
from pathlib import Path

import pytest

from derivations import check
from derivations.notes.documents import files, read_documents

SECRET = "The password is $1 + 1 = 3$.\n"
MAIN = "\\documentclass{article}\n%s\n\\begin{document}\n%s\n\\end{document}\n"


@pytest.fixture
def outside(write):
    for name in ("secret.tex", "secret.md", "secret.sty"):
        write(f"../other/{name}", SECRET)


@pytest.mark.usefixtures("outside")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", r"\input{../other/secret}"),
        ("a.tex", r"\input{other/secret}"),
        ("a.tex", r"\input{@/other/secret.tex}"),
        ("a.tex", r"\import{../other/}{secret}"),
        ("a.tex", r"\InputIfFileExists{../other/secret}{}{}"),
        ("a.tex", r"\usepackage{../other/secret}"),
        ("a.tex", r"\input{.link}"),
        ("a.qmd", "{{< include ../other/secret.md >}}"),
        ("a.md", "```{include} ../other/secret.md\n```"),
        ("a.md", '--8<-- "../other/secret.md"'),
    ],
)
def test_a_file_outside_the_project_is_read_only_if_a_setting_allows(run, write, course, name, text):
    os.symlink("../other/secret.tex", ".link")
    write(name, text.replace("@", course.parent.as_posix()))
    status, out, err = run("check", name, "--steps", "--html", "a.html", "--junit", "a.xml")
    assert status == 2 and "outside the project" in " ".join(out.split())
    assert "password" not in out + err + Path("a.html").read_text() + Path("a.xml").read_text()
    write("pyproject.toml", '[tool.derivations]\nallow = ["../other"]')
    assert run("check", name)[0] == (0 if "usepackage" in text else 1)
    os.remove("pyproject.toml")
    assert run("check", name)[0] == 2, "what was read with leave is not recalled without it"


def test_the_repository_may_be_read_but_not_gits_own_files(write, monkeypatch):
    write(".git/config", SECRET)
    write("a/b/c.tex", "\\input{../../fixed}\n\\input{../../.git/config}")
    monkeypatch.chdir("a/b")
    result = check("c.tex")
    assert result.files == ("c.tex", "../../fixed.tex")
    assert [warning.line for warning in result.warnings] == [2]


def test_a_main_file_outside_the_project_is_not_read(write):
    write("../other/main.tex", MAIN % ("", r"\input{../course/a}"))
    write("a.tex", "% !TEX root = ../other/main.tex\n")
    assert [document.path for document in read_documents(["a.tex"])] == ["a.tex"]


@pytest.mark.usefixtures("outside")
@pytest.mark.parametrize(("link", "target"), [("a.tex", "../../other/secret.tex"), ("a", "../../other")])
def test_a_link_out_of_the_project_is_not_followed(run, write, link, target):
    write("notes/b.md", "")
    os.symlink(target, f"notes/{link}")
    for path in ("notes", f"notes/{link}"):
        status, out, err = run("check", path)
        assert status == 2 and "outside the project" in " ".join((out + err).split())
    assert check("notes", allow="../other").counts["refuted"]


def test_a_linked_folder_is_read_once(write):
    write("store/a.md", "$1 = 1$")
    write("notes/b.md", "")
    for link, target in {"one": "../store", "two": "../store", "loop": "."}.items():
        os.symlink(target, f"notes/{link}")
    assert check("notes").files == ("notes/b.md", "notes/one/a.md")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ipynb", "<<<<<<< HEAD\n{}"),
        ("a.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n"),
        ("a.tex", MAIN % ("", r"\input{gone}")),
        ("a.tex", MAIN % (r"\input{gone}", "")),
        ("a.qmd", "{{< include gone.qmd >}}"),
    ],
)
def test_the_rest_is_reported_and_the_status_is_2(run, write, name, text):
    write(name, text)
    for _ in ("first", "recalled"):
        status, out, _ = run("check", ".", "--junit", "a.xml")
        assert status == 2 and "error[input]" in out and "--> slip.tex" in out
        assert '<error type="input"' in Path("a.xml").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "\\input{gone} % derivations: ignore\n\\chapter{Next}",
        "% derivations: ignore\n\\input{gone}",
        "\\input{fixed} % derivations: ignore",
        r"\IfFileExists{gone.tex}{\input{gone}}{}",
        r"\InputIfFileExists{gone}{\input{gone}}{}",
    ],
)
def test_an_inclusion_that_is_excused(write, text):
    result = check(write("a.tex", text))
    assert (result.status, result.warnings) == (0, ())


def test_a_part_is_checked_in_every_main_file_that_includes_it(write):
    write("parts/deep/body.tex", "\\ifsol $1 + 1 = 3$ \\else $1 + 1 = 2$ \\fi")
    write("parts/all.tex", r"\input{parts/deep/body} $2 + 2 = 5$")
    for name, switch in {"hw": r"\solfalse", "key": r"\soltrue"}.items():
        write(f"{name}.tex", MAIN % (r"\newif\ifsol" + switch, r"\input{parts/all}"))
    assert [step.verdict for step in check("parts/deep/body.tex").steps] == ["proved", "refuted"]


@pytest.mark.parametrize("line", ["{{< include /_x.md >}}", "{% include y.md %}", "![[_x]]"])
def test_markdown_has_the_hypotheses_of_what_it_includes(write, line):
    for name in ("_x.md", "_includes/y.md"):
        write(name, r"Assume that $x \ge 1$.")
    write("pages/a.md", f"Let $x$ be a real number.\n\n{line}\n\nThen $x^2 \\ge x$.")
    assert [step.verdict for step in check("pages").steps] == ["assumed", "proved"]


def test_a_formula_whose_sign_was_not_decoded_is_a_skipped_step(write):
    text = "Let $x$ be a real number. Assume $x ≥ 1$. Then $x^2 \\ge x$."
    hypothesis, step = check(write("a.md", text.encode("gbk"))).steps
    assert (hypothesis.verdict, step.verdict) == ("skipped", "unknown") and "ASCII" in hypothesis.reason


@pytest.mark.parametrize(
    "command",
    [
        ["check", "big.txt"],
        ["check", "big.ipynb"],
        ["prove", "--batch", "big.jsonl"],
        ["replay", "big.json"],
    ],
)
def test_a_huge_file_is_refused(run, command):
    with open(command[-1], "wb") as file:
        file.truncate(300 * 2**20)
    status, _, err = run(*command)
    assert status == 2 and " MB" in err


@pytest.mark.parametrize(("name", "status"), [("train.txt", 0), ("book.tex", 2)])
def test_a_huge_file_in_a_folder_fails_the_check_unless_it_may_be_data(write, name, status):
    write(f"notes/{name}", "a" * (files.MAX_BYTES + 1))
    result = check("notes")
    assert result.status == status and "limit of 4 MB" in result.warnings[0].message


def test_the_files_of_a_folder_are_each_opened_once(write, monkeypatch):
    opened, read_bytes = [], files.read_bytes
    monkeypatch.setattr(files, "read_bytes", lambda path: opened.append(path) or read_bytes(path))
    names = [write(f"notes/{n}.tex", "$a$") for n in range(20)]
    read_documents(["notes"])
    assert sorted(path for path in opened if path.startswith("notes")) == sorted(names)


def test_a_copy_of_the_toolkit_is_not_checked(write):
    for name in ("derivations/kernel/__init__.py", "numeric/__init__.py", "benchmarks/slips.txt"):
        write(f"vendor/toolkit/{name}", SECRET)
    assert check(".").files == ("fixed.tex", "open.tex", "slip.tex")


def test_mathematics_in_a_raw_cell_is_read_or_reported(write):
    formats = [{}, {"raw_mimetype": "text/latex"}]
    cells = [{"cell_type": "raw", "metadata": each, "source": "$1 + 1 = 2$"} for each in formats]
    result = check(write("a.ipynb", json.dumps({"cells": cells})))
    assert [each.cell for each in (*result.warnings, *result.steps)] == [1, 2]
