"""The one error that users see, and the words for a failure that is not theirs."""

import os
import sys

if sys.platform != "win32":
    import resource  # here, since after a failure there may be no memory to load it

#: The exit status of a run that could not do its work.
INCOMPLETE = 5
#: What a worker allows itself, in bytes.
MEMORY_LIMIT = 2 * 2**30


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the place."""


def memory_shortage() -> str:
    """A remark if the system allows us less than `MEMORY_LIMIT`. A library may then fail in any way."""
    if sys.platform == "win32":
        return ""
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    tight = [limit for limit in limits if 0 <= limit < MEMORY_LIMIT]
    return f" (memory is limited to {min(tight) // 2**20:,} MB)" if tight else ""


def describe_failure(error: BaseException) -> str:
    """An unexpected error, in one line."""
    shortage = memory_shortage()
    if cause := _environmental(error):
        return cause + shortage
    words = f"{type(error).__name__}: {' '.join(str(error)[:200].split())}"
    if shortage:
        return f"probably out of memory{shortage}: {words}"
    place, trace = "", error.__traceback__
    while trace is not None:
        place = f" ({os.path.basename(trace.tb_frame.f_code.co_filename)}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"internal error, please report it: {words}{place}"


def _environmental(error: BaseException) -> str | None:
    """The cause, if it lies in the machine or the installation."""
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError):
        name = f": {error.filename!r}" if error.filename else ""
        return f"the system reports: {(error.strerror or str(error)).lower()}{name}"
    if isinstance(error, ImportError):
        while isinstance(error.__cause__, ImportError):
            error = error.__cause__
        return "a library could not be loaded: " + str(error).strip().rpartition("\n")[2]
    return None
