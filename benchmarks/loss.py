"""How much `derivations loss` proves, and how fast. Exit status 1 on a wrong field or a missed budget.

python benchmarks/loss.py [CASES.jsonl ...]

Each loss is a fresh run of the command, so the times include starting Python and the cross-check.
"""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

SETS = sorted((Path(__file__).parent / "losses").glob("*.jsonl"))


class Run(NamedTuple):
    #: For each field that is not proved and right: "estimated", "open" or "wrong".
    misses: dict[str, str]
    wall: float
    cpu: float


def close(got: float | None, want: float) -> bool:
    return got is not None and math.isclose(got, want, rel_tol=1e-6, abs_tol=1e-8)


def judge(case: dict[str, Any], result: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if not result["crosscheck"]["agrees"]:
        yield "crosscheck", "open" if result["crosscheck"]["agrees"] is None else "wrong"
    for name in ("convex", "nondecreasing", "dominates_01", "calibrated"):
        if result[name] != case[name] and (name != "calibrated" or case["H"] is not None):
            yield name, "open" if result[name] is None else "wrong"
    for name in ("lipschitz", "s", "c"):
        got, want = result[name], case[name]
        if got is None or want is None:
            if got != want:
                yield name, "open" if got is None else "wrong"
        elif not (got["exact"] == "inf" if want == "inf" else close(got["value"], want)):
            yield name, "wrong"
        elif got["status"] != "proved":
            yield name, "estimated"
    for name in ("H", "psi"):
        table = (result[name] or {}).get("at")
        if case[name] and not (table and all(close(table[at], want) for at, want in case[name].items())):
            yield name, "wrong" if table else "open"


def run(case: dict[str, Any]) -> Run:
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "derivations", "loss", case["phi"], "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    wall, after = time.perf_counter() - start, os.times()
    misses = dict(judge(case, json.loads(done.stdout))) if done.stdout else {"all": "wrong"}
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    if misses or wall > 10:
        print(f"  {case['phi']}: {wall:.1f} s {misses or ''}", flush=True)
    return Run(misses, wall, cpu)


def report(name: str, runs: list[Run]) -> None:
    proved = sum(not run.misses for run in runs)
    answered = sum(set(run.misses.values()) <= {"estimated"} for run in runs)
    walls, cpus = [run.wall for run in runs], [run.cpu for run in runs]
    print(
        f"{name}: of {len(runs)}, {proved} proved in full and {answered} answered in full; "
        f"median {median(walls):.1f} s ({median(cpus):.1f} s CPU), "
        f"longest {max(walls):.1f} s ({max(cpus):.1f} s CPU)",
        flush=True,
    )


def main(paths: list[Path]) -> int:
    runs: list[Run] = []
    for path in paths:
        found = [run(json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]
        report(path.stem, found)
        runs += found
    if len(paths) > 1:
        report("all", runs)
    budgets = {
        "no wrong field": not any("wrong" in run.misses.values() for run in runs),
        "the median within 3 s": median(run.wall for run in runs) <= 3,
        "each within 60 s": max(run.wall for run in runs) <= 60,
    }
    for budget, met in budgets.items():
        print(f"{'met   ' if met else 'MISSED'} {budget}")
    return 0 if all(budgets.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main([Path(name) for name in sys.argv[1:]] or SETS))
