"""Runs `prove` on generated claims, and reports each wrong verdict, crash and overrun of the time limit.

    python -m benchmarks.trials.claims [--subjects] [--claims N] [--seed N] [--jobs N] [--timeout S]
                                       [--details FILE]

Each proved claim is also sampled by the oracle; with --subjects, by the cross-check alone.
 The exit status is 1 if anything is reported.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import count, islice
from pathlib import Path
from random import Random

from benchmarks.trials import families, subjects
from benchmarks.trials.families import Family
from benchmarks.trials.oracle import outcomes
from derivations import ProveResult, prove

#: Seconds past the limit that it may take to notice it and to kill the worker.
GRACE = 0.5
#: Each reason for `unknown` that is no crash has one of these in it.
HONEST = ("no counterexample was found", "time limit")
BATCH = 100


def faults(members: Family, results: list[ProveResult]) -> Iterator[str]:
    verdicts = {result.verdict for result in results}
    if {"proved", "refuted"} <= verdicts:
        yield f"wrong: proved in one form and refuted in another: {members.claims}"
    for claim, result in zip(members.claims, results, strict=True):
        if result.verdict == {True: "refuted", False: "proved", None: ""}[members.truth]:
            yield f"wrong: {result.verdict}: {claim}"
        elif (
            result.verdict == "proved"
            and members.kind not in subjects.LAWS
            and not all(outcomes(claim, Random(members.seed), 60))
        ):
            yield f"wrong: proved, and false at a sample: {claim}"
        elif result.verdict == "error" or (result.reason and not any(r in result.reason for r in HONEST)):
            yield f"crash: {result.reason}: {claim}"


def trials(
    seed: int,
    jobs: int,
    timeout: float,
    batch: int = BATCH,
    family: Callable[[int], Family] = families.family,
) -> Iterator[tuple[Family, list[ProveResult]]]:
    """Families with their results, without end."""
    each = map(family, count(seed))
    while True:
        some = list(islice(each, batch))
        records = [asdict(claim) for members in some for claim in members.claims]
        results = iter(prove(records, jobs=jobs, timeout=timeout))
        yield from ((members, list(islice(results, len(members.claims)))) for members in some)


def table(counts: Counter[tuple[str, bool | None, str]]) -> str:
    """In Markdown."""
    columns = {
        "True, proved": (True, "proved"),
        "True, unknown": (True, "unknown"),
        "False, refuted": (False, "refuted"),
        "False, unknown": (False, "unknown"),
        "Open, proved": (None, "proved"),
        "Open, refuted": (None, "refuted"),
        "Open, unknown": (None, "unknown"),
    }
    rows = [["Kind", *columns], ["---"] * (1 + len(columns))]
    for kind in sorted({key[0] for key in counts}):
        rows.append([kind, *(f"{counts[(kind, *column)]:,}" for column in columns.values())])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--subjects", action="store_true", help="arrays, chance, sets and calculus")
    parser.add_argument("--claims", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first family; the next has the next")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--timeout", type=float, default=1)
    parser.add_argument("--details", type=Path, help="add every answer to that file, as JSON Lines")
    options = parser.parse_args()
    counts: Counter[tuple[str, bool | None, str]] = Counter()
    reported, longest, late = 0, 0.0, 0
    family = subjects.family if options.subjects else families.family
    for members, results in trials(options.seed, options.jobs, options.timeout, family=family):
        slowest = max(result.seconds for result in results)
        overrun = [f"overrun: {slowest:.2f} s: {members.claims}"] * (slowest > options.timeout + GRACE)
        for fault in (*faults(members, results), *overrun):
            print(f"seed {members.seed}: {fault}", flush=True)
            reported += 1
        longest = max(longest, slowest)
        late += sum(result.seconds >= options.timeout for result in results)
        counts.update((members.kind, members.truth, result.verdict) for result in results)
        if options.details:
            about = {key: value for key, value in asdict(members).items() if key != "claims"}
            with options.details.open("a", encoding="utf-8") as file:
                for claim, result in zip(members.claims, results, strict=True):
                    answer = {"verdict": result.verdict, "reason": result.reason, "seconds": result.seconds}
                    print(json.dumps(about | asdict(claim) | answer), file=file)
        if counts.total() >= options.claims:
            break
    print(f"{table(counts)}\n\n{counts.total():,} claims, {reported} faults")
    print(f"{late:,} reached the limit of {options.timeout:g} s; the longest took {longest:.2f} s")
    return int(reported > 0)


if __name__ == "__main__":
    sys.exit(main())
