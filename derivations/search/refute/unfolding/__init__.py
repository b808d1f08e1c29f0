"""Any problem as a stream of problems about finitely many numbers, smallest first.

`unknowns` finds what a problem leaves open. A layout (`layouts`) fixes its sizes, the kind of each set and
function (`candidates`), and how many outcomes there are (`spaces`, `sources`). A writer then goes through the
problem by its operators' definitions; `writing`, `ranges`, `analysis` and `chance` each add a part of the
language. What is left is arithmetic, with binders over the real numbers where the problem has those.
"""

from derivations.search.refute.unfolding.instances import Unfolding, unfoldings
from derivations.search.refute.unfolding.values import Unsupported

__all__ = ["Unfolding", "Unsupported", "unfoldings"]
