"""Time and memory of `derivations verify`, against its budgets. Exit status 1 if one is missed.

python benchmarks/verify.py [REPEATS]
"""

import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

from numeric.settings import DEFAULT_SAMPLES

MEMORY_NOISE = 1.02  # peak memory varies this much between equal runs


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def run(*arguments: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "derivations", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"`derivations {' '.join(arguments)}` ended with status {process.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def measure(repeats: int, *arguments: str) -> Cost:
    cost = Cost(*map(median, zip(*(run(*arguments) for _ in range(repeats)), strict=True)))
    print(f"{' '.join(arguments):<40}{cost.wall:6.2f} s {cost.cpu:6.2f} s CPU {cost.megabytes:5.0f} MB")
    return cost


def main(repeats: int) -> int:
    usage = measure(repeats, "--help")
    core = measure(repeats, "verify", "--group", "core")
    whole = measure(repeats, "verify")
    more = measure(repeats, "verify", "--group", "core", "--samples", str(10 * DEFAULT_SAMPLES))
    budgets = {
        "--help within 0.3 s": usage.wall <= 0.3,
        "the core statements within 10 s": core.wall <= 10,
        "all statements within 30 s": whole.wall <= 30,
        "the core statements within 500 MB": core.megabytes <= 500,
        "ten times the samples within ten times the time": more.wall <= 10 * core.wall,
        "ten times the samples in no more memory": more.megabytes <= MEMORY_NOISE * core.megabytes,
    }
    for budget, met in budgets.items():
        print(f"{'met   ' if met else 'MISSED'} {budget}")
    return 0 if all(budgets.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main(int(sys.argv[1]) if sys.argv[1:] else 3))
