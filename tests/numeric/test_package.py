import dataclasses
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import numeric
from numeric import CrossCheck
from numeric.pointwise import check_pieces

YES, NO = CrossCheck(True, 3, "a", "fine"), CrossCheck(False, 4, "b", "wrong at 0")
UNSEEN = CrossCheck(None, 0, "a", "nothing usable")


def test_combining_keeps_the_worst_outcome_and_its_detail():
    assert CrossCheck.combine([YES, YES]) == CrossCheck(True, 6, "a", "fine")
    assert CrossCheck.combine([YES, UNSEEN]) == CrossCheck(None, 3, "a", "nothing usable")
    assert CrossCheck.combine([YES, UNSEEN, NO]) == CrossCheck(False, 7, "a; b", "wrong at 0")
    assert CrossCheck.combine([]).agrees is None


def test_outcome_is_frozen_and_true_only_when_it_agrees():
    assert [bool(check) for check in (YES, NO, UNSEEN)] == [True, False, False]
    assert str(NO) == "disagrees (4 samples: b): wrong at 0"
    with pytest.raises(dataclasses.FrozenInstanceError):
        NO.agrees = True


def test_exports_are_lazy_and_need_neither_derivations_nor_sympy():
    script = (
        "import sys, numeric; print('numpy' in sys.modules);"
        "[getattr(numeric, name) for name in numeric.__all__];"
        "print({'derivations', 'sympy', 'scipy'} & set(sys.modules))"
    )
    root = Path(numeric.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=root, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["False", "set()"]
    assert not hasattr(numeric, "check_everything")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.check_risk(0.0, "<", "risk"), "relation='<'"),
        (lambda: numeric.check_risk(0.0, "=", "loss"), "quantity='loss'"),
        (lambda: numeric.check_risk(0.0, "=", "risk", samples=0), "samples=0"),
        (lambda: numeric.check_risk(0.0, "=", "risk", samples=2.5), "samples=2.5"),
        (lambda: numeric.check_risk(0.0, "=", "risk", seed=-1), "seed=-1"),
        (lambda: numeric.check_risk("eta", "=", "risk"), "vectorised callable"),
        (lambda: numeric.check_risk(lambda eta, h: eta[:3], "=", "risk"), "must be vectorised"),
        (lambda: numeric.check_pointwise(0.0, "=", 0.0, over={}), "at least one variable"),
        (lambda: numeric.check_pointwise(0.0, "=", 0.0, over={"x": "complex"}), "domain='complex'"),
        (lambda: numeric.check_pointwise(0.0, "=", 0.0, over={"x": (1, 0)}), "low < high"),
        (lambda: check_pieces(0.0, [], over={"x": "real"}), "at least one pair"),
        (lambda: numeric.check_lipschitz(np.abs, -1), "constant=-1"),
        (lambda: numeric.check_property(np.exp, "smooth"), "name='smooth'"),
        (lambda: numeric.check_minimiser(np.exp), "minimiser="),
        (lambda: numeric.check_calibration(np.exp, 0.5, 1), "s=0.5"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
