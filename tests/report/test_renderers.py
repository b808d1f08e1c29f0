import pytest

from derivations import verify
from derivations.report import document as doc
from derivations.report.latex import escape, to_latex_document
from derivations.report.markdown import to_markdown
from derivations.report.statements import in_words
from derivations.report.terminal import to_terminal
from derivations.syntax import parse
from derivations.terms import Problem, all_of, total, var
from derivations.theory.writing import Notation, exists, forall

x, y = var("x"), var("y")
LONG = total(parse(f"{k}*x^{k}/(1 + y)") for k in range(2, 24))
TYPED = "50% of $x_1$ & \\input{missing} #1 ~^ <b> [η ≤ é 数] \x1b[31m"
REASON = ("because this reason goes on for rather a long time, " * 3, x > 0)
EVERYTHING = doc.Document(
    TYPED,
    (
        doc.Section(
            TYPED,
            (
                doc.Statement("Claim", (doc.display(x <= LONG, x > 0, end="."),), TYPED, "first"),
                doc.Statement("Lemma", (doc.paragraph("See ", doc.Reference("first"), ": ", LONG),)),
                doc.Argument(
                    (
                        doc.paragraph(TYPED, doc.Code(TYPED), doc.Emphasis(TYPED)),
                        doc.Table((("a",), (TYPED,)), (((x,), REASON),)),
                        doc.Items(
                            (
                                doc.Item(
                                    ("If ", x > 0), (doc.Chain(LONG, (doc.Step("le", LONG + 1, REASON),)),)
                                ),
                            ),
                            numbered=True,
                        ),
                    )
                ),
                doc.Note("Note", (TYPED,)),
            ),
        ),
    ),
)
HOST = "\\documentclass{article}\\usepackage{amsmath,amssymb,amsthm}\\begin{document}%s\\end{document}"


def test_long_formulas_and_typed_text_compile_within_the_page(compile_latex):
    assert compile_latex(to_latex_document(EVERYTHING)) == []
    assert compile_latex(HOST % "\\input{part}", part=to_latex_document(EVERYTHING, fragment=True)) == []


def test_the_handout_compiles_within_the_page(compile_latex):
    assert compile_latex(verify().to_latex()) == []


def test_fragments_fit_a_plain_article_side_by_side(compile_latex):
    first, *rest = (result.id for result in verify())
    parts = {"one": verify(first).to_latex(fragment=True), "two": verify(*rest).to_latex(fragment=True)}
    assert compile_latex(HOST % "\\input{one}\\input{two}", **parts) == []


def test_an_overfull_line_is_noticed(compile_latex):
    assert "Overfull" in compile_latex(HOST % ("\\[" + "x+" * 80 + "x\\]"))[0]


def test_typed_text_stays_text():
    assert escape("\\input{a}_%") == r"\ensuremath{\backslash}input\ensuremath{\{}a\ensuremath{\}}\_\%"
    assert "\x1b" not in to_terminal(EVERYTHING)
    assert "<b>" not in to_markdown(EVERYTHING)


@pytest.mark.parametrize("width", [40, 60, 80, 110])
def test_terminal_lines_fit(width):
    written = to_terminal(EVERYTHING, width)
    assert max(map(len, written.splitlines())) <= width
    assert str(LONG).replace(" ", "") in "".join(written.split())


def test_statements_are_numbered_and_referred_to():
    for written in (to_terminal(EVERYTHING), to_markdown(EVERYTHING)):
        assert "See Claim 1" in written
        assert "Lemma 2" in written


def test_a_statement_in_words_keeps_every_quantifier_and_range():
    claim = all_of((forall(x, exists(y, y < x, y > 0), x > 0), forall(x, forall(y, x * y <= var("c")))))
    written = to_terminal(doc.Document("", in_words(Problem(claim, (var("c") > 1,)), Notation())))
    assert " ".join(written.split()) == (
        "Let c > 1. (1) For every x > 0, there is y > 0 such that y < x. (2) For all x and y, x*y <= c."
    )


def test_no_character_is_lost_in_latex(compile_latex):
    assert escape("Übung 第 ß--") == r"\"{U}bung \derivationchar{第}{7B2C} {\ss}-{}-"
    characters = "".join(map(chr, [*range(0x250), *range(0x2010, 0x2030), 0x7B2C, 0x1F600, 0xDCFF]))
    titles = [characters[k : k + 4] for k in range(0, len(characters), 4)]
    body = tuple(doc.Statement("Claim", (doc.paragraph(doc.Code(title)),), title) for title in titles)
    assert compile_latex(to_latex_document(doc.Document("", body))) == []
