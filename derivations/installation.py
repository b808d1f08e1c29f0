"""`numeric` is a name that a user's own module may have too."""

from importlib.machinery import PathFinder
from importlib.util import find_spec


def require_numeric() -> None:
    """Raise ImportError, naming the file, if `import numeric` would not give our package."""
    found = find_spec("numeric")
    if found and not PathFinder.find_spec("numeric.outcome", list(found.submodule_search_locations or ())):
        raise ImportError(
            f"{found.origin or 'a folder named numeric'} is in the way of the package `numeric`, "
            "which derivations needs: rename it",
            name="numeric",
        )
