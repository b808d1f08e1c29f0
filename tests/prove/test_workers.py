"""The time limit, and what becomes of workers that hang, die or lose their parent."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from derivations.search import workers
from derivations.search.workers import Task

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's controls on processes")
LONG = 600

TASKS = """
import os, sys, time
from derivations.errors import InputError

def echo(report, value):
    print("noise"); os.write(1, b"more noise")
    report(value)

def pid(report):
    report(os.getpid())

def stall(report, marker=None):
    report(os.getpid())
    if marker:
        with open(marker + ".part", "w") as file:
            file.write(str(os.getpid()))
        os.replace(marker + ".part", marker)
    sum(range(10**18))  # one C call, which neither signals nor other threads get past

def die(report):
    report("last words")
    os._exit(7)

def refuse(report):
    raise InputError("no")

def crash(report):
    raise KeyError("oops")

def eat(report):
    report(len(bytearray(8 * 2**30)))

def look(report):
    report((os.environ["OPENBLAS_NUM_THREADS"], sys.path))
"""


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tasks")
    (path / "toy_tasks.py").write_text(TASKS)
    (path / "slow_import.py").write_text("import time\ntime.sleep(1.5)\ndef go(report): report(1)\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(path)
        workers.stop_workers()
        yield path
        workers.stop_workers()


def task(name, *args, seconds=LONG):
    return Task(f"toy_tasks:{name}", args, seconds)


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return not state.strip() or state.strip().startswith("Z")


@pytest.fixture
def gone():
    def by_proc(pid):
        try:
            with open(f"/proc/{pid}/stat") as stat:
                return stat.read().rpartition(")")[2].split()[0] == "Z"
        except OSError:
            return True

    return by_proc if sys.platform == "linux" else is_gone


def test_a_worker_is_reused_and_what_it_prints_is_no_message():
    first = workers.run(task("pid"))
    assert workers.run(task("echo", "x" * 10**6)).reports == ("x" * 10**6,)
    assert workers.run(task("pid")).reports == first.reports != (os.getpid(),)


@posix
def test_the_limit_stops_a_c_call_and_keeps_what_was_reported(gone):
    outcome = workers.run(task("stall", seconds=1))
    assert (outcome.ending, outcome.message) == ("late", "the time limit of 1 s ran out")
    assert gone(outcome.reports[0])


def test_the_limit_holds_in_threads_and_their_workers_outlive_them():
    with ThreadPoolExecutor(2) as pool:
        late, done = pool.map(workers.run, [task("stall", seconds=0.2), task("pid")])
    assert (late.ending, done.ending) == ("late", "done")
    assert workers.run(task("pid")).reports == done.reports


def test_start_up_is_not_charged():
    assert workers.run(Task("slow_import:go", (), 1.4)).ending == "done"


def test_a_bad_ending_costs_one_task():
    tasks = [task("echo", 1), task("die"), task("refuse"), task("crash"), task("echo", 2)]
    outcomes = dict(workers.run_all(tasks, 2))
    assert [outcomes[k].ending for k in range(5)] == ["done", "failed", "refused", "failed", "done"]
    assert outcomes[1].reports == ("last words",)
    assert outcomes[1].message == "the worker process died (status 7)"
    assert "KeyError" in outcomes[3].message
    assert [k for k in range(5) if outcomes[k].fault] == [1]


@linux
def test_memory_is_capped():
    assert workers.run(task("eat")).message == "the worker ran out of memory"


@posix
def test_a_worker_that_died_while_idle_costs_nothing(gone):
    (pid,) = workers.run(task("pid")).reports
    os.kill(pid, signal.SIGKILL)
    assert eventually(lambda: gone(pid))
    assert workers.run(task("echo", 1)).reports == (1,)


def test_a_worker_that_cannot_start_says_why(monkeypatch):
    workers.stop_workers()
    monkeypatch.setattr(sys, "executable", "no-such-python")
    outcome = workers.run(task("pid"))
    assert outcome.ending == "failed"
    assert outcome.fault.startswith("no worker could start")
    launches, launch = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: launches.append(a) or launch(*a, **k))
    assert sum(bool(outcome.fault) for _, outcome in workers.run_all([task("pid")] * 100, 2)) == 100
    assert len(launches) <= 10


def test_a_folder_of_the_users_does_not_hide_a_library(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit('the wrong module')")
    workers.stop_workers()
    monkeypatch.syspath_prepend(tmp_path)  # as pytest does with the folder of a test
    assert workers.run(task("echo", 1)).reports == (1,)


def test_nothing_is_imported_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit('the wrong module')")
    workers.stop_workers()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    threads, path = workers.run(task("look")).reports[0]
    assert threads == "1"
    assert not {"", str(tmp_path.resolve())} & set(path)


@pytest.mark.parametrize("name", [pytest.param("SIGINT", marks=posix), pytest.param("SIGKILL", marks=linux)])
def test_no_worker_outlives_its_parent(name, folder, tmp_path, gone):
    marker = tmp_path / "pid"
    script = f"""
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.path.append({str(folder)!r})
        from derivations.search import workers
        workers.run(workers.Task("toy_tasks:stall", ({str(marker)!r},), 120))
    """
    with subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(script)], stderr=subprocess.DEVNULL
    ) as parent:
        assert eventually(marker.exists)
        parent.send_signal(getattr(signal, name))
    assert eventually(lambda: gone(int(marker.read_text())))
