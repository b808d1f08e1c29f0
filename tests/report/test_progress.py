import io
import sys

import ipykernel  # noqa: F401  (having it loaded does not make a notebook)
import pytest

from derivations.report.progress import progress_bar


@pytest.mark.parametrize(
    ("module", "terminal", "shown"),
    [("io", False, False), ("io", True, True), ("ipykernel.iostream", False, True)],
)
def test_the_bar_is_drawn_only_where_someone_watches(monkeypatch, module, terminal, shown):
    stream = type("Stream", (io.StringIO,), {"__module__": module, "isatty": lambda _: terminal})()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream)
    with progress_bar(3):
        assert ("0/3 claims" in stream.getvalue()) is shown
