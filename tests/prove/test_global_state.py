"""Using the toolkit leaves the settings of other libraries as they were."""

import subprocess
import sys

PROGRAM = """
import decimal, gc, os, random, sys, warnings
import flint, matplotlib, mpmath, numpy, scipy.optimize, scipy.stats, sympy, z3

z3.set_param("rlimit", 987654321)
flint.ctx.prec, mpmath.mp.dps = 77, 33

def state():
    return {
        "z3": [z3.get_param(name) for name in ("rlimit", "timeout", "model", "proof", "pp.decimal")],
        "flint": (flint.ctx.prec, flint.ctx.cap, flint.ctx.threads, flint.ctx.pretty),
        "mpmath": (mpmath.mp.prec, mpmath.iv.prec),
        "numpy": (numpy.geterr(), numpy.get_printoptions(), str(numpy.random.get_state())),
        "matplotlib": dict(dict.items(matplotlib.rcParams)),
        "warnings": list(warnings.filters),
        "python": (sys.getrecursionlimit(), sys.get_int_max_str_digits(), gc.get_threshold()),
        "random": random.getstate(),
        "decimal": decimal.getcontext().prec,
        "environment": dict(os.environ),
    }

before = state()
import derivations
assert derivations.Derivation("log(x) <= x - 1", "x > 0").qed()
assert derivations.prove("x^2 >= 0") and derivations.verify("calibration-hinge")
assert derivations.crosscheck("P[X > 2] <= 1/2", distribution=scipy.stats.norm(), samples=2000)
derivations.loss("hinge").plot()
after = state()
print([name for name in before if before[name] != after[name]])
"""


def test_no_global_state_is_changed():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=False)
    assert done.stdout == "[]\n", done.stderr
