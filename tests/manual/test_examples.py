"""The examples in the README and in `docs/` run, and print what the pages show.

Each page has an empty folder and one Python namespace, and its blocks run in order.

- In a `sh` or `console` block, the commands that start with `derivations` run. In `console`, the lines after
  a command are the start of its output, `$ cat NAME` makes that file, and `$ echo $?` shows the exit status.
- A `python` block runs. A comment after an expression that is a literal is its value.
- A `text` block right after either is its output. In output, `...` stands for anything, and neither line
  breaks nor timings count.
- A block is saved as a file if the words before it end in `NAME.ext`: or `<!-- example: file NAME -->`.
- `<!-- example: skip, REASON -->` leaves the next block out.
- A file of the repository that an example names is copied into the folder.
"""

import ast
import io
import re
import shlex
import shutil
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

from derivations.api.verify import settle
from derivations.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTLED = {}
SHELLS = ("sh", "bash", "shell", "console")
FENCE = re.compile(
    r"(?:<!-- example: (?P<mark>[^\n]*?) -->\s*?)?"
    r"^(?P<fence> *`{3,})(?P<language>\w*)\n(?P<text>.*?)^(?P=fence)$",
    re.DOTALL | re.MULTILINE,
)
TIMING = re.compile(r'\b\d+(\.\d+)? ?(s|ms|seconds)\b|(?<="seconds": )[\d.e-]+')


@dataclass
class Block:
    line: int
    language: str
    text: str
    mark: str
    output: str | None = None


def blocks(page):
    found, end = [], 0
    for match in FENCE.finditer(page):
        line = page.count("\n", 0, match.start("text")) + 1
        block = Block(line, match["language"], textwrap.dedent(match["text"]), match["mark"] or "")
        if not block.mark and (named := re.search(r"`([\w./-]+\.\w+)`:\s*\Z", page[end : match.start()])):
            is_code = block.language in (*SHELLS, "python")
            block.mark = "" if is_code else f"file {named[1]}"
        follows = (
            found and found[-1].language in (*SHELLS, "python") and not page[end : match.start()].strip()
        )
        if follows and block.language in ("text", "") and not block.mark:
            found[-1].output = block.text
        else:
            found.append(block)
        end = match.end()
    return found


def assert_shown(shown, printed, place):
    def plain(text):
        return " ".join(TIMING.sub("TIME", text).split())

    pattern = ".*?".join(re.escape(part.strip()) for part in re.split(r"\.\.\.|…", plain(shown)))
    whole_word = r"(?!\w)" if pattern[-1:].isalnum() else ""
    assert re.match(pattern + whole_word, plain(printed)), f"{place} shows\n{shown}\nbut it prints\n{printed}"


def bring(words):
    for word in words:
        source = ROOT / word
        if "/" in word and not word.startswith(("/", ".")) and source.exists() and not Path(word).exists():
            Path(word).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, word)


def save(name, text):
    assert Path(name).resolve().is_relative_to(Path.cwd()), f"{name} is outside the example's folder"
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def run_shell(block, place):
    text = block.text.replace("\\\n", " ") if block.language != "console" else block.text
    if block.language == "console":
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    else:
        commands = [(line, "") for line in text.splitlines()]
    status, everything, ran = None, "", 0
    for command, shown in commands:
        if not re.match(r"(derivations|cat|echo) ", command):
            continue
        words = shlex.split(command.replace("\\\n", " "), comments=True)
        bring(words)
        if words == ["echo", "$?"] and shown:
            assert_shown(shown, str(status), f"{place}: the exit status")
        elif words[0] == "cat" and len(words) == 2 and shown:
            if Path(words[1]).exists():
                assert_shown(shown, Path(words[1]).read_text(encoding="utf-8"), place)
            else:
                save(words[1], shown)
        elif words[0] == "derivations":
            with redirect_stdout(io.StringIO()) as out, redirect_stderr(out):
                status = main(words[1:])
            printed, ran = out.getvalue(), ran + 1
            expected = (0, 1, 2, 3) if shown.startswith("error") else (0, 1, 3)
            assert status in expected, f"{place}: `{command}` ends with status {status}:\n{printed}"
            assert_shown(shown, printed, f"{place}: `{command}`")
            everything += printed
    if ran and block.output:
        assert_shown(block.output, everything, place)
    return ran


def run_python(block, place, names):
    source = "\n" * (block.line - 1) + block.text
    tree, lines = ast.parse(source), source.encode().splitlines()
    bring(re.findall(r'"([\w./-]+)"', source))
    with redirect_stdout(io.StringIO()) as out:
        for node in tree.body:
            if not isinstance(node, ast.Expr):
                exec(compile(ast.Module([node], []), place, "exec"), names)
                continue
            value = eval(compile(ast.Expression(node.value), place, "eval"), names)
            comment = lines[node.end_lineno - 1][node.end_col_offset :].decode().strip("# ")
            try:
                shown = ast.literal_eval(comment)
            except (SyntaxError, ValueError):
                continue
            if value is None and shown is not None:  # It was printed.
                assert_shown(comment, out.getvalue().splitlines()[-1], place)
            else:
                assert value == shown, f"{place} shows {comment}, but the value is {value!r}"
    if block.output:
        assert_shown(block.output, out.getvalue(), place)


def run_page(name, page):
    """The number of examples that ran."""
    names, ran = {"__name__": "__main__"}, 0
    for block in blocks(page):
        place = f"{name}:{block.line}"
        if block.mark.startswith("file "):
            save(block.mark.removeprefix("file "), block.text)
        elif block.mark:
            assert re.match(r"skip, \w", block.mark), f"{place}: a mark is `file NAME` or `skip, REASON`"
        elif block.language == "python":
            run_python(block, place, names)
            ran += 1
        elif block.language in SHELLS:
            ran += run_shell(block, place)
    return ran


def settle_once(entry, seed, samples):
    if (key := (entry.id, seed, samples)) not in SETTLED:
        SETTLED[key] = settle(entry, seed, samples)
    return SETTLED[key]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / f".{name}"))
    monkeypatch.setenv("COLUMNS", "110")
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    # Several examples settle the same lemmas, and once is enough.
    monkeypatch.setattr("derivations.api.verify.settle", settle_once)


WITH_EXAMPLES = [
    path
    for path in PAGES
    if re.search(r"^ *(```python|(\$ )?derivations \w)", path.read_text(encoding="utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.name)
def test_the_examples_of_a_page(path):
    page = path.read_text(encoding="utf-8")
    assert run_page(path.name, page) or "example: skip" in page


def test_few_examples_are_left_out():
    found = [block for path in PAGES for block in blocks(path.read_text(encoding="utf-8"))]
    runnable = [block for block in found if block.language in (*SHELLS, "python")]
    assert len(WITH_EXAMPLES) >= 5
    assert sum(block.mark.startswith("skip") for block in runnable) <= len(runnable) / 5


@pytest.mark.parametrize(
    ("page", "right", "wrong"),
    [
        ('```console\n$ derivations prove "x^2 >= 0"\nClaim (@).\n```', "proved", "refuted"),
        ('```console\n$ derivations prove "x^2 > 0"\n$ echo $?\n@\n```', "1", "0"),
        ('```sh\nderivations prove "x^2 >= 0" @  # a remark\n```', "--json", "--jason"),
        ('```sh\nderivations prove "x^2 >= 0"\n```\n\n```text\nClaim ... x^2 @ 0\n```', ">=", "<="),
        ("```python\n1 + 1  # @\n```", "2", "3"),
        ("```python\nprint(12)\n```\n\n```text\n@\n```", "12", "1"),
        (
            "<!-- example: file a.txt -->\n```\n@\n```\n```python\nassert 'yes' in open('a.txt').read()\n```",
            "yes",
            "no",
        ),
        ("<!-- example: @ -->\n```python\n1 / 0\n```\n```python\npass\n```", "skip, it divides by 0", "skip"),
    ],
)
def test_a_wrong_example_fails(page, right, wrong):
    assert run_page("page.md", page.replace("@", right)) == 1
    with pytest.raises(AssertionError):
        run_page("page.md", page.replace("@", wrong))
