"""Time of `bounds` on a million points, import and printing included. Exit status 1 if one takes over 2 s.

python benchmarks/bounds.py [REPEATS]
"""

import subprocess
import sys
import time
from statistics import median

import numpy as np

POINTS = 1_000_000
BUDGET = 2.0
LABELS = {"signs": (-1, 1), "booleans": (False, True), "strings": ("ham", "spam")}
CASES = (*LABELS, "lists", "model")


def run(case: str) -> None:
    """Print the wall and CPU seconds of one call, the first in this process."""
    rng = np.random.default_rng(0)
    positive = rng.random(POINTS) < 0.5
    x = rng.normal(size=(POINTS, 10)) + np.where(positive, 0.5, -0.5)[:, None]
    labels = np.array(LABELS.get(case, LABELS["strings"]))[positive.astype(int)]
    scores = x.sum(axis=1)
    data = (scores.tolist(), labels.tolist()) if case == "lists" else (scores, labels)
    options = {"norm_bound": 10**0.5, "radius": np.linalg.norm(x, axis=1).max(), "dimension": 10}
    if case == "model":
        from sklearn.svm import LinearSVC

        data, options = (LinearSVC().fit(x[:1000], labels[:1000]), x, labels), {}
    wall, cpu = time.perf_counter(), time.process_time()
    from derivations import bounds

    str(bounds(*data, **options))
    print(time.perf_counter() - wall, time.process_time() - cpu)


def main(repeats: int) -> int:
    slowest = 0.0
    for case in CASES:
        runs = [subprocess.check_output([sys.executable, __file__, case]).split() for _ in range(repeats)]
        wall, cpu = (median(map(float, column)) for column in zip(*runs, strict=True))
        print(f"{case:<10}{wall:6.2f} s {cpu:6.2f} s CPU")
        slowest = max(slowest, wall)
    print(f"{'met   ' if slowest <= BUDGET else 'MISSED'} a million points within {BUDGET:g} s")
    return int(slowest > BUDGET)


if __name__ == "__main__":
    argument = sys.argv[1] if sys.argv[1:] else "3"
    raise SystemExit(run(argument) if argument in CASES else main(int(argument)))
