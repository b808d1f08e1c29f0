"""Goals and proofs, written as text."""

import re
from contextlib import suppress
from functools import cache

import pytest

from derivations.kernel import Proof, RuleError, check, goal_of, subgoals
from derivations.kernel.arithmetic import settles
from derivations.kernel.replay import RULES
from derivations.syntax import parse


@cache
def _read(text):
    text = re.sub(r"@([a-z])", r"array(\1, n, 1)", re.sub(r"@([A-Z])", r"array(\1, n, n)", text))
    return parse(text, random="X Y Z U V", functions="g h")


def _items(text, separator):
    return [item.strip() for item in text.split(separator) if item.strip()]


def _argument(sort, text):
    if sort.isupper():
        return tuple(map(_read, _items(text, ";")))
    return {**dict.fromkeys("nfot", _read), "s": str, "i": int, "b": "yes".__eq__}[sort](text.strip())


def _step(text):
    rule, _, rest = text.partition(" ")
    sorts = RULES[rule][1]
    return rule, tuple(map(_argument, sorts, rest.split(" | ")))


def _apply(goal, steps):
    (rule, args), *later = steps
    return Proof(rule, args, tuple(_close(left, later) for left in subgoals(goal, rule, *args)))


def _close(goal, steps):
    for normalise in (False, True):
        if settles(goal, normalise, 3):
            return Proof("arith", (normalise,))
    for k in range(len(steps)):
        with suppress(RuleError):
            return _apply(goal, steps[k:])
    raise RuleError(f"{goal.claim} is left open")


@pytest.fixture(scope="session")
def read():
    """Text as a term. X, Y, Z, U and V are random, g and h functions, @v a vector and @A a matrix."""
    return _read


def _script(line):
    statement, *steps = line.split(" => ")
    given, claim = statement.split("|-")
    steps = [step.replace("CLAIM", claim) for step in steps]
    return goal_of(map(_read, _items(given, ";")), _read(claim)), [_step(step) for step in steps]


@pytest.fixture(scope="session")
def script():
    """`hypothesis; ... |- claim => rule argument | ... => ...` as a goal and its steps."""
    return _script


@pytest.fixture(scope="session")
def run():
    """Check `hypothesis; ... |- claim => rule argument | ... => ...`, or raise RuleError.

    `CLAIM` in a step is short for the claim. The first step must apply. What it leaves is closed by
    `arith`, with the later steps where needed.
    """

    def run(line):
        goal, steps = _script(line)
        check(goal, _apply(goal, steps))

    return run
