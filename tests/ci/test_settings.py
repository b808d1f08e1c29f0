import pytest

from derivations.api.settings import Settings, read_settings

TABLE = '[tool.derivations]\nnotes = ["open.tex", "fix*.tex"]  # é\nstrict = true\ntimeout = 20\n'


def test_the_table_gives_the_defaults_and_flags_win(run, write):
    assert run("check")[0] == 2
    write("pyproject.toml", TABLE)
    status, out, _ = run("check")
    assert status == 3 and "in 2 files" in out
    assert [run("check", *words)[0] for words in (["--no-strict"], ["fixed.tex"], ["slip.tex"])] == [0, 0, 1]


def test_the_timeout(run, write):
    write("pyproject.toml", "[tool.derivations]\ntimeout = 1e-9")
    claim = "log(1 + x) >= 2x/(2 + x)"
    assert run("prove", claim, "--given", "x >= 0")[0] == 3
    assert run("prove", claim, "--given", "x >= 0", "--timeout", "60")[0] == 0


def test_the_nearest_table_of_the_repository_counts(write, monkeypatch):
    write("../pyproject.toml", TABLE)
    assert read_settings() == Settings()
    write("pyproject.toml", TABLE)
    write("tool/pyproject.toml", "[project]\nname = 'derivations'")
    monkeypatch.chdir("tool")
    assert read_settings().paths("notes") == ["../open.tex", "../fixed.tex"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_however_it_was_saved(write, encoding, end):
    write("pyproject.toml", TABLE.replace("\n", end).replace("= ", "=\u00a0").encode(encoding))
    assert read_settings() == Settings(("open.tex", "fix*.tex"), (), True, 20.0, file="pyproject.toml")
    assert bool(read_settings().warnings) == (encoding == "cp1252")


def test_another_tools_broken_file_is_not_our_concern(run, write):
    write("pyproject.toml", "[project\ndependencies = [\n 'derivations']")
    assert run("check", "fixed.tex")[0] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.derivations]\nstrcit = true", "no setting 'strcit' (did you mean `strict`?)"),
        ("[tool.derivations]\njobs = 2", "the settings are notes, claims, allow, strict, timeout"),
        ("[tool.derivations]\nstrict = 'no'", "must be true or false, not 'no'"),
        ("[tool.derivations]\ntimeout = true", "at most 86,400, not true"),
        ("[tool.derivations]\ntimeout = nan", "not nan"),
        ("[tool.derivations]\ntimeout = 0", "above 0"),
        ("[tool.derivations]\nnotes = ['a', 1]", "must be a list of paths"),
        ("[tool.derivations]\nnotes = ['slip.tex', 'gone/*']", "'gone/*', which matches no file or folder"),
        ("[tool.derivations]\nstrict = True", "this is not TOML: invalid value (at line 2, column 10)"),
        ("[[tool.derivations]]", "must be one table"),
        ("[tool.derivation]", "must be called [tool.derivations]"),
        ("[tools.derivations]", "must be called [tool.derivations]"),
        ("[derivations]", "must be called [tool.derivations]"),
    ],
)
def test_a_slip_gets_one_line(run, write, text, message):
    write("pyproject.toml", text)
    status, out, err = run("check")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: pyproject.toml: ") and message in err
