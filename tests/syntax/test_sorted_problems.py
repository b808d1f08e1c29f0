"""Claims with their hypotheses as a course has them, and how each is read."""

from pathlib import Path
from typing import NamedTuple

import pytest

from derivations import errors
from derivations.syntax import errors as kinds
from derivations.syntax import parse, read_problem
from derivations.syntax.reader import declared, read_together, source
from derivations.terms import to_latex, to_text
from derivations.terms.binding import alike
from derivations.terms.shorthand import declarations, random_names


class Case(NamedTuple):
    claim: str
    given: list[str]
    read: list[str]
    refusal: str


def cases():
    for block in Path(__file__).with_name("problems.txt").read_text("utf-8").split("\n\n")[1:]:
        claim, *lines = block.strip().splitlines()
        given, read, refusal = ([line[4:] for line in lines if line[2] == mark] for mark in "|=!")
        yield Case(claim, given, read, "".join(refusal))


READ, REFUSED = ([case for case in cases() if bool(case.refusal) == refused] for refused in (False, True))


def shown(problem):
    terms = (problem.claim, *problem.given)
    random = ", ".join(map(to_text, random_names(*terms)))
    sorts = [*map(to_text, declarations(*terms)), *([f"random {random}"] if random else [])]
    return [
        line for line in (to_text(terms[0]), "; ".join(map(to_text, terms[1:])), "; ".join(sorts)) if line
    ]


@pytest.mark.parametrize("case", READ, ids=lambda case: case.claim[:40])
def test_reading(case):
    assert shown(read_problem(case.claim, case.given)) == case.read


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case.claim[:40])
def test_refusal(case):
    with pytest.raises(errors.InputError) as caught:
        read_problem(case.claim, case.given)
    kind, _, message = case.refusal.partition(": ")
    assert (type(caught.value), caught.value.message) == (getattr(kinds, kind), message)


@pytest.mark.parametrize("write", [to_text, to_latex])
def test_a_printed_claim_reads_back_under_the_same_declarations(write):
    for case in READ:
        known = declared((), (), (), ())
        sources = [source(case.claim, known), *(source(text, known, hypothesis=True) for text in case.given)]
        read = read_together(sources, known)
        text = write(read.terms[0]) if write is to_text else f"${write(read.terms[0])}$"
        (again,) = read_together([source(text, read.environment)], read.environment).terms
        assert alike(again, read.terms[0]) or write(again) == write(read.terms[0]), text


def test_the_names_of_newer_operators_are_free():
    assert (
        str(parse("mean*value + limit(1 - limit) + sin + trace"))
        == "mean*value + limit*(1 - limit) + sin + trace"
    )
    assert {parse(f"{name}(x)", functions=name).op for name in ("sin", "mean", "value", "limit", "det")} == {
        "call"
    }
