"""The command line: parse options, call the api, pick a report.

Each command is a module, which imports anything heavy inside its function so that `--help` stays quick.
This module turns every way in which a command can end into its exit status. Status 1 is a verdict, so neither
Python nor a library may end the process with it.
"""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from derivations.cli.output import say
from derivations.errors import INCOMPLETE, InputError, describe_failure
from derivations.installation import require_numeric


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. Without `arguments`, the process is the command's own."""
    try:
        if sys.stdout is None:
            return _fail("standard output is closed", INCOMPLETE)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        require_numeric()
        with _libraries_guarded() if arguments is None else nullcontext():
            from derivations.cli.app import run

            status = run(arguments)
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        _drain()
        return 141
    except Exception as error:
        failure = describe_failure(error)
    else:
        return status
    return _fail(failure, INCOMPLETE)  # out here, the memory that the traceback held is free again


def _fail(message: str, status: int) -> int:
    with suppress(OSError):
        say(*f"error: {message}".split("\n"))
    _drain()
    return status


def _drain() -> None:
    """Drop what a stream cannot take, or Python would try again at exit and change the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _libraries_guarded() -> Iterator[None]:
    """Short of memory, NumPy's OpenBLAS calls C's `exit(1)`. Under glibc a handler can change that status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Failing to start a thread, it fakes a Ctrl-C.
    if sys.platform != "linux":
        yield
        return
    import ctypes

    libc, running = ctypes.CDLL(None), True
    if not hasattr(libc, "gnu_get_libc_version"):
        yield
        return

    def at_exit(_: object) -> None:
        if running:
            with suppress(OSError):
                os.write(2, b"error: a library ended the run, probably for lack of memory\n")
            os._exit(INCOMPLETE)

    handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(at_exit)
    libc["__cxa_atexit"](handler, None, handler)
    try:
        yield
    finally:
        running = False
        libc["__cxa_finalize"](handler)  # This removes the handler, which must not outlive Python.
