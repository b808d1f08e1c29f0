import pytest


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"a = b \only<2>{+c}", "a=b+c"),
        (r"a = \only<1>{?} \only<2->{b}", "a=b"),
        (r"a = \only<-2>{?} \only{b}<1,3>", "a=b"),
        (r"a = \only<+>{?} \only<+->{b} \only<.>{+c}", "a=b+c"),
        (r"a = \only<1|handout:0>{?} \only<2|handout:1>{b} \only<handout>{?}", "a=b"),
        (r"a = \alt<2->{b}{?} \alt<1>{?}{+c}", "a=b+c"),
        (r"a = \temporal<2>{?}{?}{b} \uncover<1>{+c} \invisible<3>{?}", "a=b+c"),
        (r"a = \alert<2-|handout:0>{b} \color<2>{red}", r"a=b\color{red}"),
        (r"a = \mine<2>{b} \mine<1>{?}", "a=b"),
        (r"\alpha<2>1", r"\alpha<2>1"),
    ],
)
def test_a_formula_is_read_as_its_last_slide_shows_it(tex, source, shown):
    read = tex(r"\newcommand<>{\mine}[1]{\only#2{#1}}" + rf"\[{source}\]")
    assert (read.latex, read.problems) == ([shown], [])


def test_counted_and_numbered_slides_cannot_be_compared(tex):
    assert "overlays" in tex(r"$a = \only<+>{b} \only<2>{c}$").formulas[0].problem


def test_slide_numbers_are_not_prose(tex):
    assert tex(r"\begin{lemma}<2->[T] a \item<+-| alert@+> b \end{lemma}").words == "a b"


@pytest.mark.parametrize(
    "body", [r"\PackageError{x}{Do not use \src{} here}{}", r"\string\src", r"\ifdefined\cite\else\src{}\fi"]
)
def test_a_macro_that_only_names_itself_does_not_expand_for_ever(tex, body):
    read = tex(rf"\newcommand{{\src}}[1]{{{body}}} \src{{a}} $a=b$")
    assert (read.latex, read.problems) == (["a=b"], [])
