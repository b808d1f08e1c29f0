"""Times `derivations check`: a first run, a re-run after one edit, and ten times the text.

    python benchmarks/check.py [--steps N] [--jobs N]       on generated notes of N/10 and N steps
    python benchmarks/check.py FOLDER... [--jobs N]         on copies of these folders

Every first run has an empty cache. Times are those of the whole command; processor time includes its
workers. The exit status is 1 if the generated notes get other refutations than their planted slips.
"""

import argparse
import json
import os
import platform
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from derivations.search import workers

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\newcommand{\norm}[1]{\left\lVert #1 \right\rVert}
\newcommand{\E}{\mathbb{E}}
\begin{document}
"""
#: Ten steps, one of them false. The numbers differ between sections, so no verdict serves twice.
SECTION = r"""
\section{Part <k>}
The square is expanded first, and the lower terms are then dropped. For all real $x > 0$,
\begin{align}
  (x + <k>)^2 &= x^2 + <2k> x + <kk> \\
    &\ge <2k> x + <kk> \\
    &\ge <2k> x + <kk> + 1. % slip
\end{align}
The tangent lies above the logarithm:
\[ \log(1 + <k> x) \le <k> x. \]
Take vectors $u, v \in \mathbb{R}^d$. Multiplying out,
\begin{align}
  \norm{u - <k> v}^2 &= \norm{u}^2 - <2k> \langle u, v \rangle + <kk> \norm{v}^2 \\
    &\le 2 \norm{u}^2 + 2 \cdot <kk> \norm{v}^2.
\end{align}
Let $X$ be a random variable. By linearity,
\[ \E[(X - <k>)^2] = \E[X^2] - <2k> \E[X] + <kk> \ge \E[X]^2 - <2k> \E[X] + <kk>. \]
For every real $t$ the exponential lies above its tangent, $e^{<k> t} \ge 1 + <k> t$.
"""
STEPS_IN_SECTION = 10


class Run(NamedTuple):
    seconds: float
    processor: float
    record: dict[str, Any]


def generated(steps: int) -> str:
    def section(k: int) -> str:
        return SECTION.replace("<k>", str(k)).replace("<2k>", str(2 * k)).replace("<kk>", str(k * k))

    return PREAMBLE + "".join(map(section, range(2, 2 + steps // STEPS_IN_SECTION))) + "\\end{document}\n"


def run(notes: Path, home: Path, jobs: int) -> Run:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [sys.executable, "-m", "derivations", "check", str(notes), "--json", "--jobs", str(jobs)]
    folders = {"XDG_CACHE_HOME": str(home / "cache"), "XDG_STATE_HOME": str(home / "state")}
    began, before = time.monotonic(), used()
    done = subprocess.run(command, env=os.environ | folders, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"`check` ended with status {done.returncode}: {done.stderr}")
    return Run(time.monotonic() - began, used() - before, json.loads(done.stdout))


def edit(record: dict[str, Any]) -> None:
    """Add a new step halfway through the notes, which also moves all the later ones."""
    steps = [step for step in record["steps"] if step["cell"] is None]
    step = steps[len(steps) // 2]
    path = Path(step["file"])
    lines = path.read_bytes().split(b"\n")
    blank = max((n for n in range(step["line"]) if not lines[n].strip()), default=0)
    lines.insert(blank, b"\nFor every real $z$ we have $(z + 7)^2 \\ge 14 z$.\n")
    path.write_bytes(b"\n".join(lines))


def measure(name: str, notes: Path, home: Path, jobs: int) -> Run:
    first = run(notes, home, jobs)
    edit(first.record)
    again = run(notes, home, jobs)
    times = " | ".join(f"{timed.seconds:.1f} ({timed.processor:.1f})" for timed in (first, again))
    print(f"| {name} | {len(first.record['steps']):,} | {times} |", flush=True)
    return first


def measure_generated(steps: int, scratch: Path, jobs: int) -> bool:
    runs, right = [], True
    for size in (steps // 10, steps):
        notes, text = scratch / f"{size}.tex", generated(size)
        notes.write_text(text)
        runs.append(measure("generated", notes, scratch / f"home-{size}", jobs))
        slips = [number for number, line in enumerate(text.split("\n"), 1) if line.endswith("% slip")]
        right &= slips == [step["line"] for step in runs[-1].record["steps"] if step["verdict"] == "refuted"]
    print(f"\nTen times the text takes {runs[1].processor / runs[0].processor:.1f} times the processor time.")
    print(f"Verdicts: {runs[1].record['counts']}.", "" if right else "THE REFUTATIONS ARE NOT THE SLIPS.")
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=workers.processors())
    options = parser.parse_args()
    if options.steps < 10 * STEPS_IN_SECTION:
        parser.error(f"--steps must be at least {10 * STEPS_IN_SECTION}")
    print(f"{platform.machine()}, Python {platform.python_version()}, {options.jobs} jobs\n")
    print("| Notes | Steps | First run, s (processor) | After one edit, s (processor) |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for number, folder in enumerate(options.folders):
            copy = shutil.copytree(folder, Path(scratch, str(number)), ignore=shutil.ignore_patterns(".*"))
            measure(folder.resolve().name, copy, Path(scratch, f"home-{number}"), options.jobs)
        return 0 if options.folders or measure_generated(options.steps, Path(scratch), options.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
