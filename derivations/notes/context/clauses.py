"""Clauses, and the word in each that says why a formula stands there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from derivations.notes.context.grammar import Declaration, Reading, Shape, read
from derivations.notes.context.names import head, is_range, listed
from derivations.notes.context.sentences import Math, Token, quote
from derivations.notes.context.vocabulary import is_plain, word_set
from derivations.syntax.formulas.tree import Bracket, Chain, Listing, Logic, Node

#: "let" and "assume" last; "local" and "every" end with the clause; "where" and "since" explain a claim.
Cue: TypeAlias = Literal["assert", "neutral", "let", "assume", "local", "every", "where", "since", "so that"]

_ASSERT = word_set(
    """then so thus hence therefore gives give giving yields yield yielding get gets obtain obtains
    follows implies imply implying note notice observe recall conclude deduce shows show prove see
    becomes leads consequently whence equivalently ie have find reads simplifies reduces arrive leaves
    verify claim iff equivalent"""
)
_STRONG: dict[str, Cue] = {
    **dict.fromkeys(
        word_set("let define defining denote denoting fix sei seien soit soient sea sean sia"), "let"
    ),
    **dict.fromkeys(("assume", "assumes", "suppose", "assumed"), "assume"),
    **dict.fromkeys(word_set("if when whenever provided assuming supposing unless wenn falls si"), "local"),
    **dict.fromkeys(("satisfying", "st", "such"), "where"),
}
_WEAK: dict[str, Cue] = {
    **dict.fromkeys(
        word_set("put write writing set take choose pick consider given here defined call"), "let"
    ),
    **dict.fromkeys(
        word_set("for at on over under case setting taking choosing letting picking putting"), "local"
    ),
    **dict.fromkeys(word_set("plugging substituting inserting für pour para per long soon once"), "local"),
    **dict.fromkeys(word_set("where with having wobei mit où avec donde con"), "where"),
    **dict.fromkeys(("since", "because", "using", "as"), "since"),
}
EVERY = word_set("""all any every each arbitrary alle jedes jede tout tous toute todo cada ogni""")
_FILLERS = EVERY | {
    "and",
    ",",
    "that",
    "a",
    "an",
    "the",
    "some",
    "also",
    "as",
    "by",
    "(",
    "to",
    "be",
    "und",
    "et",
}
_BREAK = re.compile(
    r"; |but |while |whereas |otherwise |(with |and )?equality |and (if|when|for) |, and (for|let) "
)


def is_simple(math: Math) -> bool:
    """Whether the formula only names symbols or gives their ranges."""
    return all(_simple(statement.body) for statement in math.tree.statements)


def _simple(body: Node) -> bool:
    if isinstance(body, Logic):
        return all(map(_simple, body.parts))
    return not isinstance(body, Chain) or is_range(body) or body.relations[0].kind in ("colon", "sim", "in")


def _defines(math: Math) -> bool:
    body = math.tree.statements[0].body if math.tree.statements else None
    return (
        isinstance(body, Chain)
        and body.relations[0].kind in ("eq", "define", "equiv")
        and head(body.members[0]) is not None
    )


def _shape(math: Math) -> Shape:
    bodies = [statement.body for statement in math.tree.statements]
    relations = [body for body in bodies if isinstance(body, Chain | Logic)]
    if relations:
        counts = all(isinstance(body, Chain) and isinstance(body.members[-1], Listing) for body in relations)
        return Shape.RANGE if counts or is_simple(math) else Shape.RELATION
    items = [
        item
        for body in bodies
        for item in (body.items if isinstance(body, Bracket) and body.shape == "()" else listed(body))
    ]
    return Shape.SYMBOLS if items and all(map(head, items)) else Shape.EXPRESSION


@dataclass(frozen=True)
class Clause:
    """A part of a sentence, from the token `start` on. `reading` counts places in the whole sentence."""

    tokens: tuple[Token, ...]
    sentence: tuple[Token, ...]
    reading: Reading
    start: int = 0

    @staticmethod
    def whole(tokens: tuple[Token, ...], *, opens_paragraph: bool = False) -> "Clause":
        return Clause(
            tokens,
            tokens,
            read([t if isinstance(t, str) else _shape(t) for t in tokens], opens_paragraph=opens_paragraph),
        )

    def part(self, start: int, stop: int) -> "Clause":
        return Clause(self.sentence[start:stop], self.sentence, self.reading, start)

    def holds(self, place: int) -> bool:
        """Whether the token of the sentence is one of its own."""
        return 0 <= place - self.start < len(self.tokens)

    @cached_property
    def spoken(self) -> list[str]:
        """The tokens, with `#k` for the formula at place k."""
        return [token if isinstance(token, str) else f"#{k}" for k, token in enumerate(self.tokens)]

    @cached_property
    def text(self) -> str:
        return " ".join(self.spoken)

    @cached_property
    def formulas(self) -> list[tuple[int, Math]]:
        return [(k, token) for k, token in enumerate(self.tokens) if isinstance(token, Math)]

    @cached_property
    def quoted(self) -> str:
        return quote(self.tokens)

    @cached_property
    def explained(self) -> set[int]:
        """The places of the words that the lexicon accounts for."""
        return {k - self.start for found in self.reading.suppositions for k in found.explained}

    @cached_property
    def is_plain(self) -> bool:
        """Whether every word is one that constrains nothing."""
        return all(is_plain(word) for word in self.spoken)

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [d for found in self.reading.suppositions for d in found.declarations if self.holds(d.place)]

    def cue(self, at: int) -> Cue:
        """What the nearest word that governs the formula makes of it."""
        math = self.tokens[at]
        assert isinstance(math, Math)
        words, simple, defines = self.spoken, is_simple(math), _defines(math)
        # After "For all x > 0," the last formula of the clause is what is claimed.
        concludes = not simple and not self._goes_on(at)
        for k in range(at - 1, max(-1, at - 60), -1):
            word, between = words[k], words[k + 1 : at]
            if word == "so" and between[:1] == ["that"]:
                if {"suppose", "assume"} & set(words[:k]) and "then" not in words[:k]:
                    return "assume"
                chosen = not {"choose", "pick", "find", "select", "chosen"}.isdisjoint(words[:k])
                return "assert" if k and not chosen and words[k - 1][0] in ",#" else "so that"
            if word == "where" and not between and re.search(r"\bat #\d+ , where$", " ".join(words[:at])):
                return "assert" if math.source.display else "where"  # "it is least at x = 1, where ..."
            if word == "recall" and k and between[:1] != ["that"]:
                continue
            if word in _ASSERT and not self._is_supposed(k):
                return "assert"
            if word == "let" and between[:1] in (["us"], ["me"]):
                continue
            if word == "falls" and k and words[k - 1].isalpha():
                continue  # the English verb, and not the German "if"
            cue = _STRONG.get(word) or _WEAK.get(word)
            if cue is None or (word == "such" and between[:1] != ["that"]):
                continue
            if word == "if" and words[max(0, k - 3) : k] == ["if", "and", "only"]:
                return "assert" if not simple else "local"
            if cue == "local" and "," in between and not simple and not self._goes_on(at):
                tail = between[len(between) - between[::-1].index(",") :]
                if any(w not in _FILLERS and w[0] != "#" for w in tail):
                    continue  # "If it is fair, the mean is ...": the condition ended at the comma
            if cue == "local" and between[-1:] == [":"] and not simple and between[0] in ("it", "they"):
                continue  # "It is largest when it is fair: ...", where the condition is in words
            if word == "write" and words[max(0, k - 1)] in ("can", "may") and not simple:
                return "assert"
            main = concludes and ("," in between[-1:] or ":" in between or "we" in between)
            if (
                main
                and (cue not in ("let", "assume") or word in _WEAK)
                and not (defines and word == "defined")
                and (any(w[0] == "#" for w in between) or word in _WEAK)
            ):
                continue
            if word in _WEAK and not self._reaches(word, between, math, simple=simple, defines=defines):
                continue
            universal = cue == "local" and not EVERY.isdisjoint(between[:2])
            return "every" if universal else cue
        return "neutral"

    def _goes_on(self, at: int) -> bool:
        """Whether the main statement is still to come."""
        later = self.spoken[at + 1 :]
        return later[:1] == ["then"] or later[:2] in ([",", "then"], [",", "we"]) or later[:1] == ["we"]

    def _is_supposed(self, k: int) -> bool:
        """As in "suppose that we have"."""
        earlier = [
            word for word in self.spoken[max(0, k - 4) : k] if word not in ("we", "that", "you", "also")
        ]
        return self.spoken[k] in ("have", "get", "obtain", "observe", "see", "find") and (
            bool(earlier) and earlier[-1] in _STRONG
        )

    @staticmethod
    def _reaches(word: str, between: list[str], math: Math, *, simple: bool, defines: bool) -> bool:
        """Whether a word such as "for" or "with" reaches the formula, past the words between."""
        others = [w for w in between if w not in _FILLERS and w[0] != "#"]
        if word == "as":
            return not between and simple and not math.source.display
        if word in ("write", "writing", "put", "defined", "call", "here") and not (simple or defines):
            return False
        if word == "given" and between[:1] == ["by"]:
            return False
        if _WEAK[word] == "let" and defines:
            return "to" not in between
        if math.source.display and not simple:
            return not others and "," not in between and (_WEAK[word] != "local" or not between)
        if simple:
            return "we" not in between and len(others) <= 8
        explains = _WEAK[word] == "since" or word == "where" or (_WEAK[word] == "where" and defines)
        return not others or (explains and {",", "we", "is", "are"}.isdisjoint(between))


def clauses(whole: Clause) -> Iterator[Clause]:
    """A sentence is cut where a condition stops reaching: in "A if x > 0 and B if x < 0", before B."""
    tokens = whole.tokens
    start, claimed, conditioned = 0, False, False
    for k, token in enumerate(tokens):
        cut = claimed and token in (
            "let",
            "define",
            "set",
            "put",
            "assume",
            "suppose",
            "taking",
            "setting",
            "choosing",
        )
        if isinstance(token, str):
            more = bool(whole.formulas) and whole.formulas[-1][0] > k  # or else the words are about the claim
            cut |= claimed and more and _BREAK.match(" ".join(whole.spoken[k : k + 3]) + " ") is not None
            cut |= claimed and token in ("so", "hence", "thus", "therefore", "which") and conditioned
        else:
            cue = whole.cue(k)
            claims = cue in ("assert", "neutral") and not is_simple(token)
            if cue == "local" and not is_simple(token) and whole.spoken[k - 1] == "and" and conditioned:
                cut = claims = True
            cut |= claims and conditioned
            conditioned = (conditioned and not cut) or (claimed and cue == "local")
            claimed |= claims
        if cut and k > start:
            yield whole.part(start, k)
            start, conditioned = k, False
            claimed = isinstance(token, Math)
    yield whole.part(start, len(tokens))
