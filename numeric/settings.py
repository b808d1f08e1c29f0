"""The options that all checks share, and their validation."""

from collections.abc import Collection, Iterator
from numbers import Integral

DEFAULT_SAMPLES = 10_000
FIXED_SEED = 0  # For the checks that have no option for a seed, and so are the same in every run.
CHUNK = 5_000  # Draws held in memory at once. The default fills it, so more samples take no more memory.


def require_sampling(samples: int, seed: int) -> None:
    """Raise ValueError unless `samples` is a positive integer and `seed` a non-negative one."""
    for name, value, least in (("samples", samples, 1), ("seed", seed, 0)):
        if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
            raise ValueError(f"{name}={value!r} must be an integer of at least {least}")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise ValueError unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name}={value!r} must be one of {', '.join(map(repr, choices))}")


def chunks(total: int, size: int = CHUNK) -> Iterator[int]:
    """Sizes of at most `size` that add up to `total`."""
    return (min(size, total - start) for start in range(0, total, size))
