"""A short run of the generated claims, and evidence that the run would notice a fault."""

from collections import Counter
from itertools import islice
from random import Random
from types import SimpleNamespace

import pytest

from benchmarks.trials import subjects
from benchmarks.trials.claims import faults, trials
from benchmarks.trials.families import Family, family
from benchmarks.trials.oracle import Claim, outcomes
from benchmarks.trials.truths import KINDS


def test_no_verdict_is_wrong():
    done = list(islice(trials(seed=0, jobs=2, timeout=2, batch=60), 60))
    assert [fault for members, results in done for fault in faults(members, results)] == []
    seen = Counter((members.kind, result.verdict) for members, results in done for result in results)
    assert all(seen[kind, verdict] for kind in KINDS for verdict in ("proved", "refuted"))


def test_a_seed_gives_one_family():
    assert family(7) == family(7) != family(8)


@pytest.mark.parametrize(
    ("claim", "truth", "verdicts", "reason", "word"),
    [
        ("x <= x", True, ["refuted"], None, "wrong"),
        ("x < x", False, ["proved"], None, "wrong"),
        ("x <= x**2", None, ["proved"], None, "false at a sample"),
        ("x <= x", None, ["proved", "refuted"], None, "another"),
        ("x <= x", True, ["unknown"], "KeyError", "crash"),
    ],
)
def test_each_kind_of_fault_is_reported(claim, truth, verdicts, reason, word):
    members = Family(0, "scalar", "true", truth, (Claim(claim),) * len(verdicts))
    (fault,) = faults(members, [SimpleNamespace(verdict=verdict, reason=reason) for verdict in verdicts])
    assert word in fault


@pytest.mark.parametrize(
    ("true", "false", "declared"),
    [
        ("1 + x <= exp(x)", "1 + x < exp(x)", {}),
        ("E[X]**2 <= E[X**2]", "E[X**2] <= E[X]**2", {"random": ("X",)}),
        ("sum(i, 1, n, 1) == max(n, 0)", "sum(i, 1, n, 1) == n", {"integer": ("n",)}),
        ("inf(h, h in H, f(h)) <= sup(h, h in H, f(h))", "0 <= sup(h, h in H, f(h))", {"functions": ("f",)}),
    ],
)
def test_the_oracle_tells_twins_apart(true, false, declared):
    assert set(outcomes(Claim(true, **declared), Random(0))) == {True}
    assert False in outcomes(Claim(false, **declared), Random(0))


def test_no_verdict_on_a_subject_is_wrong():
    done = list(islice(trials(seed=0, jobs=2, timeout=10, batch=12, family=subjects.family), 12))
    assert [fault for members, results in done for fault in faults(members, results)] == []
    assert {result.verdict for _, results in done for result in results} >= {"proved", "refuted"}
