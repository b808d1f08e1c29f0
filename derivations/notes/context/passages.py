"""The nesting of a document: which frame a fact belongs to, and when that frame ends."""

from dataclasses import dataclass, field

from derivations.notes.context.scope import Frame
from derivations.notes.documents.model import Begin, BlockKind

#: What is laid down in these blocks is meant for the text after them too.
_TRANSPARENT = ("definition", "assumption", "list", "item", "other", "aside")
#: A heading this small starts a new thought but not a new section.
_PARAGRAPH_LEVEL = 4


@dataclass
class Passage:
    kind: BlockKind | None
    implicit: bool = False
    #: For what is declared and defined.
    frame: Frame = field(default_factory=lambda: Frame(local=True))
    #: For what is assumed, which "now", "otherwise" or "case 2" may end.
    assumed: Frame = field(default_factory=lambda: Frame(local=True))
    #: Frames of the theorem that this block proves.
    borrowed: tuple[Frame, ...] = ()

    def close(self) -> None:
        for frame in (self.frame, self.assumed, *self.borrowed):
            frame.alive = False


class Passages:
    def __init__(self) -> None:
        self.chapter = Frame(local=False)
        self.paragraph = Frame(local=True)
        self._stack = [self._section()]
        self._theorem: Passage | None = None
        #: Whether the last heading announces exercises, or statements that may be false.
        self.quizzing = False
        #: Whether this paragraph, or the one that leads into this list, asks if its formulas hold.
        self.posing = False

    @staticmethod
    def _section() -> Passage:
        return Passage(None, frame=Frame(local=False), assumed=Frame(local=False))

    @property
    def _opaque(self) -> Passage:
        return next(passage for passage in reversed(self._stack) if passage.kind not in _TRANSPARENT)

    @property
    def declared(self) -> Frame:
        return self._opaque.frame

    @property
    def defined(self) -> Frame:
        return self.chapter if self._opaque.kind is None else self._opaque.frame

    @property
    def assumed(self) -> Frame:
        """An assumption in a list item may be one of several cases, so it ends with the item."""
        if self.within("assumption"):
            return self.declared
        return next(
            p for p in reversed(self._stack) if p.kind == "item" or p.kind not in _TRANSPARENT
        ).assumed

    def within(self, *kinds: BlockKind, surely: bool = False) -> bool:
        return any(p.kind in kinds and not (surely and p.implicit) for p in self._stack)

    def new_paragraph(self) -> None:
        self.paragraph.alive = False
        self.paragraph = Frame(local=True)
        self.posing &= self.within("list")

    def turn(self) -> None:
        passage = self._opaque
        passage.assumed.alive = False
        passage.assumed = Frame(local=passage.assumed.local)

    def heading(self, level: int) -> bool:
        """Whether a new section starts."""
        self.new_paragraph()
        if level >= _PARAGRAPH_LEVEL:
            self.turn()
            return False
        self._stack[0].close()
        self._stack[0], self._theorem = self._section(), None
        return True

    def begin(self, block: Begin) -> None:
        passage = Passage(block.kind, block.implicit)
        if (
            block.kind in ("proof", "solution")
            and self._theorem is not None
            and "of" not in block.title.split()
        ):
            passage.borrowed = (self._theorem.frame, self._theorem.assumed)
            for frame in passage.borrowed:
                frame.alive = True
        self._stack.append(passage)

    def end(self) -> None:
        if len(self._stack) > 1:
            passage = self._stack.pop()
            passage.close()
            if passage.kind in ("theorem", "exercise", "proof", "solution"):
                self._theorem = passage if passage.kind in ("theorem", "exercise") else None
