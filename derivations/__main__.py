"""`python -m derivations`."""

import os
import sys

if __name__ == "__main__":
    # Python has put the current folder first, where a user's `numeric.py` or `random.py` would be found.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]

    from derivations.cli import main

    raise SystemExit(main())
