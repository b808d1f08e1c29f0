import shutil
import subprocess

import pytest


@pytest.fixture
def compile_latex(tmp_path):
    """Runs pdflatex until references settle, and returns what it complains of."""
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not installed")

    def run(source, **inputs):
        for name, text in {"main": source, **inputs}.items():
            (tmp_path / f"{name}.tex").write_text(text)
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]
        for _ in range(2):
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
            assert done.returncode == 0, done.stdout[-1500:]
        return [line for line in done.stdout.splitlines() if "Overfull" in line or "Warning" in line]

    return run
