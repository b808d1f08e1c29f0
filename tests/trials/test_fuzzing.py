"""A short run of the fuzzers: damaged input is read or refused, and nothing else."""

from contextlib import suppress
from random import Random

import pytest

from benchmarks.trials.fuzzing import TARGETS
from derivations import InputError


@pytest.mark.parametrize(("target", "size"), [("claims", ()), ("notes", ()), ("certificates", (8,))])
def test_only_a_result_or_a_refusal_comes_out(target, size):
    make, read = TARGETS[target]
    results = []
    for seed in range(150):
        with suppress(InputError):
            read(results.append, *make(Random(seed), *size))
    assert len(results) >= 5
