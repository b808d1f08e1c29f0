"""Sets an argument down: sentences into paragraphs, long formulas into displays, and parts into lists."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from typing import TypeAlias

from derivations.report import document as doc
from derivations.report.document import Block, Inline, Text
from derivations.report.explain.forms import neat, oriented
from derivations.report.explain.outline import Node
from derivations.terms import FALSE, Term, to_text

#: Words one step, and returns the step with which the argument goes on, if any.
Wording: TypeAlias = Callable[["Prose", Node], "Node | None"]
#: The words that open one part of an argument, and what writes the rest of it.
Part: TypeAlias = tuple[Text, Callable[["Prose"], None]]

_INLINE = 44  # characters
_LARGEST = 400  # parts of a formula that is still worth printing
_DEEPEST = 3  # LaTeX nests four lists, and our caller may need one
_PARAGRAPH = 24  # pieces of text, after which the next step starts a new paragraph


class Prose:
    """An argument being written. Text that follows a display must not start with punctuation."""

    def __init__(self, wordings: Mapping[str, Wording], taken: set[str], label: str = "") -> None:
        self._wordings, self._taken, self._label = wordings, taken, label
        self._blocks: list[Block] = []
        self._words: list[Inline] = []
        self._mentioned: set[Term] = set()
        #: What the reader takes "this" to be, where the last sentence has just stated it.
        self.stated: Term | None = None

    @property
    def is_blank(self) -> bool:
        return not self._blocks and not self._words

    @property
    def is_outermost(self) -> bool:
        return not self._label

    def first_mention(self, formula: Term) -> bool:
        new = formula not in self._mentioned
        self._mentioned.add(formula)
        return new

    def argue(self, node: Node | None) -> None:
        while node is not None:
            if len(self._words) > _PARAGRAPH and not node.is_short:
                self._flush()
            node = self._wordings["arith" if node.is_plain else node.rule](self, node)

    def say(self, *parts: Inline) -> None:
        """A sentence, or the start of one."""
        self._words += [" "] if self._words else []
        self._words += map(_printable, parts)
        self.stated = None

    def state(self, *formulas: Term, end: str = ".") -> None:
        """Formulas that go on from the words before them: in the line if they are short, else displayed."""
        shown = [_printable(formula) for formula in formulas]
        terms = tuple(part for part in shown if isinstance(part, Term))
        if len(terms) < len(shown) or sum(len(to_text(term)) for term in terms) <= _INLINE:
            self.say(*doc.listing(shown), end)
        else:
            self.add(doc.Display(terms, end))

    def aim(self, words: str, node: Node) -> None:
        """Say what is to be shown next."""
        self.say(words)
        self.state(readable(node.claim))
        self.stated = node.claim

    def conclude(self, node: Node) -> None:
        """End with the grounds of a short argument."""
        if node.claim is FALSE:
            self.say("That is impossible, ", *node.grounds(), ".")
        elif self.is_blank or self.stated is node.claim:
            self.say("This holds ", *node.grounds(), ".")
        elif node.claim not in node.goal.hypotheses:
            self.say("The claim now follows ", *node.grounds(), ".")

    def add(self, block: Block) -> None:
        self._flush()
        self._blocks.append(block)
        self.stated = None

    def parts(self, parts: Sequence[Part]) -> None:
        """A list of cases or steps. Past a certain depth, numbered paragraphs stand in for one."""
        items = []
        for number, (lead, write) in enumerate(parts, 1):
            inner = Prose(self._wordings, self._taken, f"{self._label}{number}.")
            if flat := self._label.count(".") >= _DEEPEST:
                inner.say(doc.Emphasis(f"({inner._label[2 * _DEEPEST :].strip('.')})"))
            if lead:
                inner.say(*lead)
            write(inner)
            for block in inner.blocks() if flat else ():
                self.add(block)
            items += [] if flat else [doc.Item((), inner.blocks())]
        if items:
            self.add(doc.Items(tuple(items)))

    def new_function(self) -> str:
        names = chain("ghf", (f"g_{number}" for number in count(1)))
        name = next(name for name in names if not {name, f"{name}'", name.replace("_", "")} & self._taken)
        self._taken.add(name)
        return name

    def blocks(self) -> tuple[Block, ...]:
        self._flush()
        return tuple(self._blocks)

    def _flush(self) -> None:
        if self._words:
            self._blocks.append(doc.Paragraph(tuple(self._words)))
        self._words = []


def readable(formula: Term) -> Term:
    return oriented(neat(formula.args[0] if formula.op == "surely" else formula))


def arguing(node: Node, words: str = "") -> Callable[[Prose], None]:
    """The writer of one part: its claim if `words` introduce it, and then its argument."""

    def write(prose: Prose) -> None:
        if words and node.is_short:
            prose.say(words.removesuffix("We show") + "We have")
            prose.state(readable(node.claim), end="")
            prose.say(*node.grounds(), ".")
            return
        if words:
            prose.aim(words, node)
        prose.stated = node.claim if words else None
        prose.argue(node)

    return write


def _printable(part: Inline) -> Inline:
    if isinstance(part, Term) and part.size > _LARGEST:
        return f"a formula of {part.size:,} symbols (it is in the certificate)"
    return part
