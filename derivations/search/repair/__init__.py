"""One-step repairs of false claims. A repair is reported only once the kernel has proved it.

`edits` and `constants` propose mended problems, likeliest first. Sampling screens them, and the few
that are left get a brief attempt at a proof.
"""

from derivations.search.repair.mending import Repair, repair

__all__ = ["Repair", "repair"]
