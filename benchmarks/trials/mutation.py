"""Mutation testing of the trusted code. Exit status 1 if a survivor is not in `harmless_mutants.txt`.

python -m benchmarks.trials.mutation [--list] [TEXT ...]     only the mutants whose names begin with a TEXT

Each mutant is one change to one function, made in the memory of a forked process: no file is touched. It
meets the tests that reach its line, and is killed by the first that fails, or overruns its time or memory.
Property tests are left out, so that no guard depends on a lucky draw.
"""

import argparse
import gc
import mmap
import os
import pickle
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

import pytest

from benchmarks.trials.mutants import Mutant, mutants_of
from derivations.kernel import replay

ROOT = Path(__file__).resolve().parents[2]
#: The trusted files of `terms`, besides the table of operators.
TERMS = (
    *("approach", "arrays", "binders", "binding", "build", "calculus", "definitions", "domain"),
    *("properties", "sequences", "sorts", "substitution", "tree"),
)
#: The axioms are left out: they are tables, made before any mutant.
SOURCES = [
    *sorted(ROOT.glob("derivations/kernel/*.py")),
    ROOT / "derivations/kernel/axioms/__init__.py",
    *(ROOT / f"derivations/terms/{t}.py" for t in TERMS),
    *sorted(ROOT.glob("derivations/terms/operators/*.py")),
]
TESTS = [ROOT / "tests/kernel", *(p for t in TERMS for p in ROOT.glob(f"tests/terms/test_{t}.py"))]
HARMLESS = Path(__file__).with_name("harmless_mutants.txt")
UNWANTED = ("cacheprovider", "derivations", "faulthandler", "terminal", "warnings")
MEMORY = 4 * 2**30

Place = tuple[str, int]
ANYWHERE: Place = ("", 0)


class Survey(NamedTuple):
    #: The tests that reach each line.
    reached: dict[Place, set[int]]
    seconds: list[float]


def nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested(constant)


def identity(code: CodeType) -> tuple[str, int, str]:
    return code.co_filename, code.co_firstlineno, code.co_name


class Trial:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, mutants: list[Mutant]) -> None:
        self.mutants = mutants
        self.outcomes: dict[str, str] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo is not None:
            os._exit(1)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            return True
        self.items = session.items
        everything = gc.get_objects()
        self.functions = {identity(f.__code__): f for f in everything if type(f) is FunctionType}
        self.caches = [f for f in everything if type(f).__name__ == "_lru_cache_wrapper"]
        self.caches = [f for f in self.caches if getattr(f, "__module__", "").startswith("derivations.")]
        self.forget()
        gc.freeze()
        self.reached, self.seconds = self.survey()
        killers: dict[str, list[int]] = defaultdict(list)
        for mutant in self.mutants:
            self.outcomes[mutant.name] = self.attack(mutant, killers[mutant.function])
        return True

    def forget(self) -> None:
        replay._replayed.clear()
        for cache in self.caches:
            cache.cache_clear()

    def run(self, tests: list[int], k: int) -> None:
        item, following = self.items[tests[k]], self.items[tests[k + 1]] if k + 1 < len(tests) else None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)

    def traced(self) -> Survey:
        files, tests = {mutant.path for mutant in self.mutants}, list(range(len(self.items)))
        found = Survey(defaultdict(set), [])

        def trace(frame: FrameType, event: str, _: object) -> Any:
            if frame.f_code.co_filename not in files:
                return None
            found.reached[frame.f_code.co_filename, frame.f_lineno].add(len(found.seconds))
            return trace

        for k in tests:
            self.forget()
            start = time.process_time()
            sys.settrace(trace)
            self.run(tests, k)
            if sys.gettrace() is None:  # a RecursionError has ended the tracing
                found.reached[ANYWHERE].add(k)
            sys.settrace(None)
            found.seconds.append(time.process_time() - start)
        return found

    def survey(self) -> Any:
        """Trace the tests in a process of their own, so that they leave no cached result in this one."""
        with TemporaryFile() as file:
            if (child := os.fork()) == 0:
                pickle.dump(self.traced(), file)
                file.flush()
                os._exit(0)
            if os.waitpid(child, 0)[1]:
                pytest.exit("the tests fail before any mutation", 2)
            file.seek(0)
            return pickle.load(file)

    def attack(self, mutant: Mutant, killers: list[int]) -> str:
        """Run the tests that killed the function's other mutants, then the rest from the quickest."""
        places = (ANYWHERE, *((mutant.path, line) for line in mutant.lines))
        reaching = {test for place in places for test in self.reached.get(place, ())}
        first = [test for test in killers if test in reaching]
        tests = first + sorted(reaching - set(first), key=self.seconds.__getitem__)
        with mmap.mmap(-1, 4) as current:
            if (child := os.fork()) == 0:
                try:
                    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
                    for code in nested(mutant.compiled()):
                        if identity(code) in self.functions:
                            self.functions[identity(code)].__code__ = code
                    for k, test in enumerate(tests):
                        current[:] = test.to_bytes(4)
                        signal.setitimer(signal.ITIMER_PROF, 1 + 4 * self.seconds[test])
                        self.run(tests, k)
                    os._exit(0)
                finally:
                    os._exit(2)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            last = int.from_bytes(current[:])
        if status == 2:
            pytest.exit(f"this mutant could not be made: {mutant.name}", 2)
        if status:
            killers[:] = dict.fromkeys((last, *killers))
        return {0: "survived", 1: "killed"}.get(status, "overran")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, fromfile_prefix_chars="@")
    parser.add_argument("texts", nargs="*", metavar="TEXT", default=[""])
    parser.add_argument("--list", action="store_true", help="name the mutants, and run none")
    options = parser.parse_args()
    everyone = [mutant for path in SOURCES for mutant in mutants_of(path)]
    trial = Trial([mutant for mutant in everyone if mutant.name.startswith(tuple(options.texts))])
    if not trial.mutants:
        parser.error("no mutant has such a name")
    if options.list:
        print(*(mutant.name for mutant in trial.mutants), sep="\n")
        return 0
    quiet = ["--capture=no", *(f"-pno:{plugin}" for plugin in UNWANTED)]
    if pytest.main([*map(str, TESTS), "-m", "not hypothesis", *quiet], [trial]):
        print(
            "the trial did not finish: check that `pytest tests/kernel tests/terms` passes", file=sys.stderr
        )
        return 2

    harmless = {line for line in HARMLESS.read_text().splitlines() if line and not line.startswith("#")}
    survivors = [name for name, outcome in trial.outcomes.items() if outcome == "survived"]
    unexplained = [name for name in survivors if name not in harmless]
    untried = {mutant.name for mutant in everyone} - trial.outcomes.keys()
    for name in unexplained:
        print(f"survived: {name}")
    for name in sorted(harmless - untried - set(survivors)):
        print(f"listed as harmless, but killed or gone: {name}")
    counts, times = Counter(trial.outcomes.values()), os.times()
    print(
        f"{len(trial.outcomes)} mutants: {counts['killed']} failed a test, {counts['overran']} overran one, "
        f"{len(survivors) - len(unexplained)} are harmless, {len(unexplained)} are unexplained "
        f"({sum(times[:4]):.0f} s of CPU)"
    )
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
