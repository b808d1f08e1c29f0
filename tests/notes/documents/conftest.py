import pytest

from derivations.notes.documents import read_document
from derivations.notes.documents.model import Begin, End, Formula, Problem, Prose


class Read:
    """A document, by kind of item."""

    def __init__(self, document):
        self.items = document.items
        self.formulas = self.of(Formula)
        self.latex = ["".join(formula.latex.split()) for formula in self.formulas if not formula.problem]
        self.words = " ".join("".join(prose.text for prose in self.of(Prose)).split())
        self.problems = [(problem.position.line, problem.message) for problem in self.of(Problem)]
        self.blocks = [
            item.kind if isinstance(item, Begin) else f"/{item.kind}" for item in self.of(Begin | End)
        ]

    def of(self, kind):
        return [item for item in self.items if isinstance(item, kind)]

    def place_of(self, sign):
        """The line and the column of the first `sign` in a formula."""
        formula = next(formula for formula in self.formulas if sign in formula.latex)
        return formula.locate(formula.latex.index(sign))[1:3]


@pytest.fixture
def view():
    return Read


@pytest.fixture
def tex():
    return lambda text: Read(read_document("notes.tex", text))


@pytest.fixture
def md():
    return lambda text: Read(read_document("notes.md", text))
