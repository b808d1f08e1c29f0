"""Runs `derivations prove` beside SymPy, Z3 and cvc5 on a file of labelled claims, and prints a table.

    pip install -e ".[benchmarks]"
    python benchmarks/prove.py [FILE] [--timeout S] [--peers sympy,z3,cvc5] [--every N] [--details FILE]

Every prover gets one claim at a time, in a worker process that is killed after the same time on the clock.
Start-up is charged to nobody, and no prover sees a claim's label. The exit status is 1 if `derivations`
gives a wrong verdict.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, NamedTuple

from derivations.search import workers
from derivations.syntax import read_problem

HERE = Path(__file__).resolve().parent
COMMAND = [sys.executable, "-m", "derivations", "prove"]
SIMPLE_CLAIM = ["log(x) <= x - 1", "--given", "x > 0"]
KEYS = ("claim", "given", "integer", "random")


class Peer(NamedTuple):
    title: str
    distribution: str
    adapter: str


PEERS = {
    "sympy": Peer("SymPy", "sympy", "benchmarks.prove_sympy:decide"),
    "z3": Peer("Z3", "z3-solver", "benchmarks.prove_smt:decide_with_z3"),
    "cvc5": Peer("cvc5", "cvc5", "benchmarks.prove_cvc5:decide"),
}


class Answer(NamedTuple):
    verdict: str
    seconds: float
    note: str = ""


Case = dict[str, Any]


def run_derivations(cases: list[Case], timeout: float) -> list[Answer]:
    lines = "".join(json.dumps({key: case.get(key) for key in KEYS}) + "\n" for case in cases)
    options = ["--batch", "-", "--json", "--jobs", "1", "--timeout", str(timeout)]
    output = subprocess.run([*COMMAND, *options], input=lines, stdout=subprocess.PIPE, text=True).stdout
    results = [json.loads(line) for line in output.splitlines()]
    if len(results) != len(cases):
        sys.exit(f"derivations answered {len(results)} of {len(cases)} claims")
    return [Answer(result["verdict"], result["seconds"], result["reason"] or "") for result in results]


def run_peer(peer: Peer, cases: list[Case], timeout: float) -> list[Answer]:
    problems = (read_problem(case["claim"], *(case.get(key) or () for key in KEYS[1:])) for case in cases)
    answers = []
    for _, outcome in workers.run_all(
        (workers.Task(peer.adapter, (p, timeout), timeout) for p in problems), 1
    ):
        if outcome.ending == "failed" and not outcome.seconds:
            sys.exit(f"{peer.title}: {outcome.message}")
        answers.append(
            Answer(outcome.reports[0] if outcome.reports else "unknown", outcome.seconds, outcome.message)
        )
    workers.stop_workers()
    return answers


def cold_start(runs: int = 5) -> float:
    """The median time of the whole command on a simple claim, with bytecode cached as after an install."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    times = []
    with tempfile.TemporaryDirectory() as environment["PYTHONPYCACHEPREFIX"]:
        for _ in range(1 + runs):
            began = time.perf_counter()
            subprocess.run([*COMMAND, *SIMPLE_CLAIM], stdout=subprocess.DEVNULL, env=environment, check=True)
            times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def is_right(case: Case, answer: Answer) -> bool:
    return answer.verdict == ("proved" if case["truth"] else "refuted")


def is_wrong(case: Case, answer: Answer) -> bool:
    return answer.verdict == ("refuted" if case["truth"] else "proved")


def table(cases: list[Case], answers: dict[str, list[Answer]]) -> str:
    """In Markdown. A cell has true claims proved and false ones refuted; its header has the totals."""
    tiers = list(dict.fromkeys(case.get("tier", "claims") for case in cases))

    def cells(right: list[bool]) -> list[str]:
        decided = [
            (c.get("tier", "claims"), c["truth"]) for c, good in zip(cases, right, strict=True) if good
        ]
        return [f"{decided.count((tier, True))}/{decided.count((tier, False))}" for tier in tiers]

    sizes = [f"{tier} {size}" for tier, size in zip(tiers, cells([True] * len(cases)), strict=True)]
    rows = [["Prover", *sizes, "Undecided", "Wrong", "Median"], ["---"] * (len(tiers) + 4)]
    rights = {name: list(map(is_right, cases, found)) for name, found in answers.items()}
    for name, found in answers.items():
        wrong = sum(map(is_wrong, cases, found))
        median = statistics.median(answer.seconds for answer in found)
        rows.append([name, *cells(rights[name]), str(rights[name].count(False) - wrong), str(wrong)])
        rows[-1].append(f"{1000 * median:.0f} ms")
    if peers := list(rights.values())[1:]:
        together = [any(column) for column in zip(*peers, strict=True)]
        rows.append(["Any peer", *cells(together), str(together.count(False)), "", ""])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path, default=HERE / "claims" / "claims.jsonl")
    parser.add_argument("--timeout", type=float, default=5, help="seconds for each claim (default 5)")
    parser.add_argument("--peers", default=",".join(PEERS), help="which peers to run (default all)")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth claim")
    parser.add_argument("--details", type=Path, help="write every answer there, as JSON Lines")
    options = parser.parse_args()
    options.peers = [name for name in options.peers.split(",") if name]
    for name in options.peers:
        if name not in PEERS:
            parser.error(f"there is no peer {name!r}")
        try:
            version(PEERS[name].distribution)
        except PackageNotFoundError:
            parser.error(f'{name} is not installed: pip install -e ".[benchmarks]"')
    return options


def main() -> int:
    options = _options()
    lines = options.file.read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()][:: options.every]
    details = options.details and options.details.resolve()
    sys.path.append(str(HERE.parent))
    os.chdir(tempfile.gettempdir())  # workers import nothing from the current folder, and they need ours
    answers = {f"derivations {version('derivations')}": run_derivations(cases, options.timeout)}
    for peer in (PEERS[name] for name in options.peers):
        print(f"running {peer.title}", file=sys.stderr)
        answers[f"{peer.title} {version(peer.distribution)}"] = run_peer(peer, cases, options.timeout)
    machine = f"{platform.system()} {platform.machine()}, {workers.processors()} processors"
    print(f"{len(cases)} claims, {options.timeout:g} s each; {machine}, Python {platform.python_version()}\n")
    print(table(cases, answers))
    print(f"\nCold start on a simple claim: {cold_start():.2f} s")
    rows = [(name, *pair) for name, found in answers.items() for pair in zip(cases, found, strict=True)]
    for name, case, answer in rows:
        if is_wrong(case, answer):
            print(f"Wrong: {name} {answer.verdict} {case.get('id', case['claim'])}")
    if details:
        records = ({"prover": name, "id": case.get("id"), **answer._asdict()} for name, case, answer in rows)
        details.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return int(any(map(is_wrong, cases, next(iter(answers.values())))))


if __name__ == "__main__":
    sys.exit(main())
