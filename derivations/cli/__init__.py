"""The command line: parse options, call the api, pick a report.

Each command is a module, which imports anything heavy inside its function so that `--help` stays quick.
"""

import os
import sys
from collections.abc import Sequence

import typer

from derivations.cli import check, loss, prove, replay, verify
from derivations.errors import InputError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
# A command is registered here in one line: `app.command()(module.function)`. It returns its exit status.
app.command()(verify.verify)
app.command(context_settings=prove.SETTINGS)(prove.prove)
app.command(context_settings=loss.SETTINGS)(loss.loss)
app.command()(check.check)
app.command()(replay.replay)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"derivations {version('derivations')}")
        raise typer.Exit


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def _root(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    """Derive, prove, cross-check and typeset the mathematics of statistical learning theory."""
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        prove.warm_up(sys.argv[1:] if arguments is None else arguments)
        status = app(arguments, prog_name="derivations", standalone_mode=False)
        sys.stdout.flush()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except typer.TyperException as error:
        print(f"error: {' '.join(error.format_message().split())}", file=sys.stderr)
        return 2
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status if isinstance(status, int) else 0
