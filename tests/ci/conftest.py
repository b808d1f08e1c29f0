from pathlib import Path

import pytest

from derivations.cli import main

SLIP = r"""For all real $x > 0$,
\begin{align}
  (x + 1)^2 &= x^2 + 2x + 1 \\
            &\le x^2 + 1.
\end{align}
"""


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    """A repository with a false step, its correction and an open step, as the current folder."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "course" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "course")
    Path("slip.tex").write_text(SLIP)
    Path("fixed.tex").write_text(SLIP.replace(r"\le", r"\ge"))
    Path("open.tex").write_text("For all real $x$, we have $x^2 \\approx x$.\n")
    return tmp_path / "course"


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main(list(arguments)), *capsys.readouterr()

    return run
