"""The one error that users see, and the words for a failure that is not theirs."""

import os

#: The exit status of a run that could not do its work.
INCOMPLETE = 5
#: The errors that come from the machine or the installation. Any other is a bug.
ENVIRONMENTAL = (MemoryError, OSError, ImportError)


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the place."""


def describe_failure(error: BaseException) -> str:
    """An unexpected error, in one line."""
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError):
        name = f": {error.filename!r}" if error.filename else ""
        return f"the system reports: {(error.strerror or str(error)).lower()}{name}"
    if isinstance(error, ImportError):
        while isinstance(error.__cause__, ImportError):
            error = error.__cause__
        return "a library could not be loaded: " + str(error).strip().rpartition("\n")[2]
    place, trace = "", error.__traceback__
    while trace is not None:
        place = f" ({os.path.basename(trace.tb_frame.f_code.co_filename)}, line {trace.tb_lineno})"
        trace = trace.tb_next
    words = " ".join(str(error)[:200].split())
    return f"internal error, please report it: {type(error).__name__}: {words}{place}"
