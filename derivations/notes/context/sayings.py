"""The statements of a clause, each with the part that it plays."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from derivations.notes.context.clauses import Clause, Cue
from derivations.notes.context.names import is_range
from derivations.notes.context.sentences import Math
from derivations.syntax.formulas.tree import (
    Chain,
    Condition,
    Listing,
    Logic,
    Mark,
    Node,
    Unreadable,
    Words,
)

_DECLARING = ("in", "colon", "sim", "subset", "subseteq", "succ", "succeq", "notin", "perp")
_CONDITION_CUES: dict[str, Cue] = {"forall": "every", "where": "where", "such that": "where"}


@dataclass(eq=False)
class Saying:
    math: Math
    #: The place of the formula in its clause.
    place: int
    body: Node
    cue: Cue
    #: How it is joined to the statement before it.
    link: str = ""
    #: The prose inside the formula that goes with it.
    notes: list[Words] = field(default_factory=list)
    #: It is a side condition, or has one that says "there exists" or was not read.
    aside: bool = False
    hedged: bool = False
    #: The few words before the formula.
    opener: tuple[str, ...] = ()
    #: It stands in the formula that ends the sentence.
    closes: bool = False

    @cached_property
    def is_simple(self) -> bool:
        body = self.body
        if isinstance(body, Logic):
            return all(isinstance(part, Chain) and is_range(part) for part in body.parts)
        if not isinstance(body, Chain) or body.members[0] == Mark("previous"):
            return False
        return is_range(body) or body.relations[0].kind in _DECLARING or isinstance(body.members[-1], Listing)

    @property
    def supposes(self) -> bool:
        """Whether it is laid down, as opposed to claimed."""
        if not isinstance(self.body, Chain | Logic):
            return False
        if isinstance(self.body, Chain) and self.body.members[0] == Mark("previous"):
            return False
        if self.cue in ("let", "assume", "local", "every", "where"):
            return True
        if isinstance(self.body, Chain) and self.body.relations[0].kind in _DECLARING:
            return self.cue != "assert"
        alone = self.math.source.display and len(self.math.tree.statements) == 1
        return self.is_simple and self.cue in ("neutral", "since") and not alone


def _conditions(math: Math, place: int, owner: Saying, conditions: tuple[Condition, ...]) -> Iterator[Saying]:
    for condition in conditions:
        if isinstance(condition.body, Words):
            owner.notes.append(condition.body)
            owner.hedged |= condition.kind != "aside"
        elif isinstance(condition.body, Unreadable) or condition.kind in ("exists", "as"):
            owner.hedged = True
        else:
            yield Saying(
                math, place, condition.body, _CONDITION_CUES.get(condition.kind, "local"), aside=True
            )


def sayings(clause: Clause) -> Iterator[Saying]:
    for place, math in clause.formulas:
        cue, statements = clause.cue(place), math.tree.statements
        own = [Saying(math, place, s.body, cue, s.link, list(s.words)) for s in statements]
        mixed = not all(saying.is_simple for saying in own)
        for k, (saying, statement) in enumerate(zip(own, statements, strict=True)):
            following = statements[k + 1].link if k + 1 < len(statements) else ""
            if (
                mixed
                and saying.is_simple
                and not _assigns(saying.body)
                and (statement.link in ("comma", "gap", "words") or following == "implies")
            ):
                saying.cue, saying.aside = "local", True
            if statement.link in ("implies", "iff") and (k or cue != "assume"):
                saying.cue = "assert"
            if following == "implies" and saying.is_simple and statement.link not in ("implies", "iff"):
                saying.cue = "local"
            saying.hedged |= "or" in (statement.link, following) or "implied" in (statement.link, following)
            yield from _conditions(math, place, saying, statement.conditions)
        # Conditions that vary from statement to statement cannot all be supposed at once.
        varied = len({s.conditions for s in statements if s.conditions}) > 1 and len(own) > 1
        # So with labels side by side, as in "A (near 0), B (far out)".
        varied |= any(
            s.link in ("comma", "gap") and s.words and before.words for before, s in pairwise(statements)
        )
        for saying in own:
            saying.hedged |= varied
            saying.closes = clause.spoken[place + 1 :] == ["."] or math.tree.punctuation == "."
            saying.opener = tuple(clause.spoken[max(0, place - 3) : place])
            yield saying


def _assigns(body: Node) -> bool:
    return (
        isinstance(body, Chain)
        and body.relations[0].kind in ("eq", "define")
        and not isinstance(body.members[-1], Listing)
    )
