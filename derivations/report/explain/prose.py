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
_FRACTION = 9  # parts of a fraction that is legible in small type
_LARGEST = 400  # parts of a formula that is still worth printing
_DEEPEST = 3  # LaTeX nests four lists, and our caller may need one
_PARAGRAPH = 24  # pieces of text, after which the next step starts a new paragraph


class Prose:
    """An argument being written. Text that follows a display must not start with punctuation."""

    def __init__(self, wordings: Mapping[str, Wording], taken: set[str]) -> None:
        self._wordings, self._taken = wordings, taken
        self._place: tuple[int, ...] = ()
        self._blocks: list[Block] = []
        self._words: list[Inline] = []
        self._mentioned: set[Term] = set()
        self._shown: list[Node] = []
        #: What the reader takes "this" to be, where the last sentence has just stated it.
        self.stated: Term | None = None

    @property
    def is_blank(self) -> bool:
        return not self._blocks and not self._words

    @property
    def is_outermost(self) -> bool:
        return not self._place

    def first_mention(self, formula: Term) -> bool:
        new = formula not in self._mentioned
        self._mentioned.add(formula)
        return new

    def grounds(self, node: Node) -> Text:
        """Why a claim holds, if one clause says it."""
        if node.is_short:
            return node.grounds()
        return ("as shown above",) if any(map(node.restates, self._shown)) else ()

    def argue(self, first: Node) -> None:
        node: Node | None = first
        while node is not None:
            if grounds := self.grounds(node):
                self.conclude(node, grounds)
                break
            if len(self._words) > _PARAGRAPH:
                self._flush()
            node = self._wordings[node.essence().rule](self, node.essence())
        self._shown += [] if first.is_short else [first]

    def say(self, *parts: Inline) -> None:
        """A sentence, or the start of one."""
        self._words += [" "] if self._words else []
        self._words += map(_printable, parts)
        self.stated = None

    def state(self, *formulas: Term, end: str = ".") -> None:
        """Formulas that go on from the words before them: in the line if they are short, else displayed."""
        shown = [_printable(formula) for formula in formulas]
        terms = tuple(part for part in shown if isinstance(part, Term))
        if len(terms) < len(shown) or _fit_in_line(terms):
            self.say(*doc.listing(shown), end)
        else:
            self.add(doc.Display(terms, end))

    def aim(self, words: str, node: Node, form: Term | None = None) -> None:
        """Say what is to be shown next, in another form if that reads better."""
        self.say(words)
        self.state(readable(node.claim) if form is None else form)
        self.stated = node.claim

    def affirm(self, words: str, formula: Term, grounds: Text) -> None:
        self.say(words)
        self.state(formula, end="")
        self.say(*grounds, ".")

    def conclude(self, node: Node, grounds: Text) -> None:
        if node.claim is FALSE:
            self.say("That is impossible, ", *grounds, ".")
        elif self.is_blank or self.stated is node.claim:
            self.say("This holds ", *grounds, ".")
        elif node.claim not in node.goal.hypotheses:
            self.say("The claim follows ", *grounds, ".")

    def add(self, block: Block) -> None:
        self._flush()
        self._blocks.append(block)
        self.stated = None

    def parts(self, parts: Sequence[Part]) -> None:
        """A list of cases or steps. Past a certain depth, numbered paragraphs stand in for one."""
        items, flat = [], len(self._place) >= _DEEPEST
        for number, (lead, write) in enumerate(parts, 1):
            inner = Prose(self._wordings, set(self._taken))
            inner._place, inner._mentioned, inner._shown = (
                (*self._place, number),
                self._mentioned,
                self._shown,
            )
            label = ".".join(map(str, inner._place[_DEEPEST:]))
            if flat or lead:
                inner.say(*((doc.Emphasis(f"Part {label}."), " ") if flat else ()), *lead)
            write(inner)
            if flat:
                inner.say(f"That ends part {label}.")
                for block in inner.blocks():
                    self.add(block)
            else:
                items.append(doc.Item((), inner.blocks()))
        if items:
            self.add(doc.Items(tuple(items)))

    def new_function(self) -> str:
        """A name that is free until the end of this part."""
        names = chain("ghfkqrw", (f"g_{number}" for number in count(1)))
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


def arguing(node: Node, *, stating: bool = False, form: Term | None = None) -> Callable[[Prose], None]:
    """The writer of one part of an argument, which opens with its claim if it is `stating`."""

    def write(prose: Prose) -> None:
        if stating and (grounds := prose.grounds(node)):
            prose.affirm("We have", readable(node.claim) if form is None else form, grounds)
            return
        if stating:
            prose.aim("We show", node, form)
        prose.argue(node)

    return write


def _fit_in_line(terms: Sequence[Term]) -> bool:
    cramped = any(part.op == "div" and part.size > _FRACTION for term in terms for part in term.walk())
    return not cramped and sum(len(to_text(term)) for term in terms) <= _INLINE


def _printable(part: Inline) -> Inline:
    if isinstance(part, Term) and part.size > _LARGEST:
        return f"a formula of {part.size:,} symbols (it is in the certificate)"
    return part
