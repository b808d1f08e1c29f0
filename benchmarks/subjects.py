"""`prove` on files of labelled claims: how many it decides, with an agreeing cross-check, and how fast.

    python benchmarks/subjects.py [--timeout S] [--jobs N] FILE ...

Exit status 1 if a verdict is wrong.
"""

import argparse
import json
from pathlib import Path
from statistics import median

from derivations import prove

KEYS = ("id", "claim", "given", "integer", "random", "functions", "vectors")


def score(file: Path, timeout: float, jobs: int) -> int:
    """Print the misses and the figures, and return the number of wrong verdicts."""
    cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    results = prove(
        [{key: case[key] for key in KEYS if key in case} for case in cases], timeout=timeout, jobs=jobs
    )
    decided = wrong = 0
    for case, result in zip(cases, results, strict=True):
        right, opposite = ("proved", "refuted") if case["truth"] else ("refuted", "proved")
        agrees = result.crosscheck is not None and result.crosscheck.agrees
        decided += bool(result.verdict == right and agrees)
        wrong += result.verdict == opposite
        if result.verdict != right or not agrees:
            print(
                f"    {result.id}: {result.verdict}"
                + (", not cross-checked" if result.verdict == right else "")
            )
    seconds = median(result.seconds for result in results)
    print(f"{file.stem}: {decided} of {len(cases)} decided, {wrong} wrong, median {seconds:.2f} s")
    return wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    raise SystemExit(int(sum(score(file, options.timeout, options.jobs) for file in options.files) > 0))
