"""How formulas are read: the table in readings.txt, and what the printed form does not show."""

import pickle
from pathlib import Path

import pytest

from derivations.syntax.formulas import read_formula, show
from derivations.syntax.formulas.tree import Big, Chain, Either, Mark, Node, Run, Unreadable, walk

_TEXT = Path(__file__).with_name("readings.txt").read_text(encoding="utf-8")
_LINES = [line.strip() for line in _TEXT.splitlines() if line and not line.startswith("#")]


def body(latex: str) -> Node:
    (statement,) = read_formula(latex).statements
    return statement.body


@pytest.mark.parametrize(("latex", "reading"), list(zip(_LINES[::2], _LINES[1::2], strict=True)))
def test_reading(latex: str, reading: str) -> None:
    assert show(read_formula(latex)) == reading


def test_relations_and_members_know_their_place() -> None:
    latex = "\\|x\\|^2 &= \\frac{a}{b} \\\\\n &\\stackrel{(a)}{\\le} \\foo + 1."
    chain = body(latex)
    assert isinstance(chain, Chain)
    assert [latex[sign.start : sign.end] for sign in chain.relations] == ["=", r"\stackrel{(a)}{\le}"]
    assert [latex[part.start : part.end] for part in chain.members] == [
        r"\|x\|^2",
        r"\frac{a}{b}",
        r"\foo + 1",
    ]
    assert read_formula(latex).punctuation == "."


def test_spellings_of_one_thing_are_equal_wherever_they_stand() -> None:
    spellings = (r"\mathbb{E}[\hat{x}_i^2]", r"  \E\left( {\widehat x}^{2}_{i} \right)", "𝔼[x̂ᵢ²]")
    assert len({body(latex) for latex in spellings}) == 1
    assert body(r"\mathbf{x}") != body("x")


def test_a_formula_survives_pickling_with_its_positions() -> None:
    formula = read_formula(r"\sum_i a_i + b_i \le 1/2n \quad \forall n")
    copy = pickle.loads(pickle.dumps(formula))
    assert copy == formula
    assert [node.start for node in walk(copy)] == [node.start for node in walk(formula)]


@pytest.mark.parametrize(
    ("latex", "goes_on", "extends"),
    [("= a", True, False), ("+ a = b", True, True), (r"\times a = b", True, True), ("-a = b", False, False)],
)
def test_a_display_may_go_on_from_the_last(latex: str, goes_on: bool, extends: bool) -> None:
    formula = read_formula(latex)
    assert (Mark("previous") in walk(formula), formula.extends) == (goes_on, extends)


@pytest.mark.parametrize("latex", ["+1", r"+\infty", r"\pm 1"])
def test_a_signed_constant_goes_on_from_nothing(latex: str) -> None:
    assert not read_formula(latex).extends


def test_the_rows_of_a_multline_are_one_statement() -> None:
    assert show(read_formula(r"a = b \\ - c \le d", "multline")) == "a = b - c <= d"


def test_links_between_statements() -> None:
    formula = read_formula(r"a = 1, b = 2 \quad c = 3 \\ d = 4 \iff e = 5 \text{ so that } f = 6")
    assert [statement.link for statement in formula.statements] == ["", "comma", "gap", "row", "iff", "words"]


def test_a_reason_with_a_formula_does_not_break_the_chain() -> None:
    chain, reason = read_formula(r"a &= b \quad \text{since } x > 0 \\ &= c").statements
    assert (show(chain.body), show(reason.body), reason.link) == ("a = b = c", "x > 0", "words")


@pytest.mark.parametrize(
    ("under", "variables", "open_range"),
    [
        ("i=1", ["i"], False),
        ("i,j=1", ["i", "j"], False),
        (r"1 \le i < j \le n", ["i", "j"], False),
        (r"(x, y) \in S", ["x", "y"], False),
        ("i : y_i = 1", ["i"], False),
        (r"\|w\| \le B", ["w"], False),
        (r"j \ne i", ["j"], True),
    ],
)
def test_bound_variables(under: str, variables: list[str], open_range: bool) -> None:
    node = body(rf"\sum_{{{under}}} a")
    assert isinstance(node, Big)
    assert (list(map(show, node.variables)), node.open_range) == (variables, open_range)


@pytest.mark.parametrize(
    ("latex", "kind"), [("1/2n", "slash"), (r"\log 2x", "operand"), (r"\max_x x + x", "scope")]
)
def test_kinds_of_ambiguity(latex: str, kind: str) -> None:
    node = body(latex)
    assert isinstance(node, Either)
    assert node.kind == kind


@pytest.mark.parametrize(
    ("latex", "as_call"), [("1/n(n+1)", True), (r"\log x(1-x)", True), (r"\frac{1}{n(n+1)}", False)]
)
def test_a_grouping_that_presumes_a_call_says_so(latex: str, as_call: bool) -> None:
    assert [node.as_call for node in walk(body(latex)) if isinstance(node, Run)] == [as_call]


def test_labels_are_kept_beside_the_tree() -> None:
    (label,) = read_formula(r"\underbrace{a + b}_{=: s} + c").labels
    assert (show(label.body), label.text) == ("a + b", "=: s")


@pytest.mark.parametrize(
    "latex",
    [
        "(" * 3000 + "x" + ")" * 3000,
        "{" * 3000 + "x" + "}" * 3000,
        r"\hat" * 3000 + " x",
        "x^{" * 3000 + "2" + "}" * 3000,
        r"\log 2x " * 30,
        r"\log(" * 18 + "x" + ")^2" * 18,
        "x+" * 20_000 + "x",
        "9" * 5000,
        "b > 0, " * 200 + "a > 0",
        r"a < b \land " * 200 + "c > 0",
        "x > 0" + r" \quad \forall y > 0" * 200,
    ],
    ids=range(11),
)
def test_limits(latex: str) -> None:
    assert isinstance(body(latex), Unreadable)


def test_the_manual_lists_the_readings_that_are_kept() -> None:
    manual = (Path(__file__).parents[3] / "docs" / "notation.md").read_text(encoding="utf-8")
    table = manual.split("## Notation with several readings")[1].split("##")[0]
    rows = [line.split("`")[1::2] for line in table.splitlines() if line.startswith("| `")]
    assert rows
    for latex, *readings in rows:
        assert show(body(latex)) == f"either{{{' | '.join(readings)}}}"
