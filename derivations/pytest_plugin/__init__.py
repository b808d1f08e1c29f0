"""`pytest --derivations`. Every run of pytest imports this file, so it imports nothing more until asked."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("derivations").addoption(
        "--derivations", action="store_true", help="Also collect notes and claim files as tests."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("derivations"):
        from derivations.installation import require_numeric

        try:
            require_numeric()
        except ImportError as error:
            raise pytest.UsageError(str(error)) from None
        from derivations.pytest_plugin.collecting import Collecting

        config.pluginmanager.register(Collecting(config), "derivations-collecting")
