"""Descriptions of symbols.

    description := determiner? (adjective ("," | "and")?)* (noun | role topic?)? complement*
                 | determiner? word+ (preposition (article? word+ | formula))*

The second form is a name, such as "the hat matrix of least squares". It gives a symbol no property.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from derivations.notes.context import vocabulary
from derivations.notes.context.grammar import lexicon, words
from derivations.notes.context.grammar.cursor import Cursor
from derivations.notes.context.grammar.lexicon import Phrase

_DETERMINER = r"(a|an|the|any|its|their|our|some)( (two|three|four))?|two|three|four|(both|all|each)( of)?"
_ARBITRARY = Phrase("any", ("arbitrary",))
_LONGEST_NAME = _LONGEST_SERIES = 6
_SORTS = [
    noun for noun in lexicon.NOUNS if noun.sort in ("vector", "matrix", "function", "set") and not noun.words
]


@dataclass
class Description:
    phrases: list[tuple[Phrase, tuple[int, ...]]] = field(default_factory=list)
    name: list[str] = field(default_factory=list)
    related: list[int] = field(default_factory=list)
    explained: set[int] = field(default_factory=set)
    singular: bool = False
    plural: bool = False

    @property
    def is_collection(self) -> bool:
        """Whether it may be a set or an event."""
        return bool(self.name) or any(p.sort == "set" or "event" in p.words for p, _ in self.phrases)


def _phrase(cursor: Cursor, table: Sequence[Phrase], into: Description) -> bool:
    start = cursor.at
    for phrase in table:
        if cursor.take(phrase.pattern):
            into.phrases.append((phrase, cursor.formulas_since(start)))
            into.explained.update(range(start, cursor.at))
            return True
    return False


def _series(cursor: Cursor, table: Sequence[Phrase], into: Description, *, joined: bool) -> bool:
    """Phrases of one table, with or without commas and "and" between them."""
    found = False
    for _ in range(_LONGEST_SERIES):
        start = cursor.at
        if not _phrase(cursor, table, into) and not (
            (found or joined) and cursor.take(", and|,|and") and _phrase(cursor, table, into)
        ):
            cursor.at = start
            break
        found = True
    return found


def complements(cursor: Cursor, into: Description) -> bool:
    return _series(cursor, lexicon.COMPLEMENTS, into, joined=True)


def _agrees(description: Description) -> bool:
    """A convex set is no convex function, and a positive matrix may be a definite one."""
    phrases = [phrase for phrase, _ in description.phrases]
    sorts = {phrase.sort for phrase in phrases} - {None, "scalar", "integer"}
    signed = any(phrase.each is not None and phrase in lexicon.ADJECTIVES for phrase in phrases)
    labelled = any("label" in phrase.words or phrase.pattern.startswith("(score") for phrase in phrases)
    said = {word for phrase in phrases for word in phrase.words}
    if said >= {"convex", "concave"} or said >= {"increasing", "decreasing"}:
        return False
    # "Numbers with mean 0" are data, and not random.
    if any(p in lexicon.NOUNS and p.sort == "scalar" for p in phrases) and any(
        p in lexicon.COMPLEMENTS and not {"random", "centred"}.isdisjoint(p.words) for p in phrases
    ):
        return False
    return len(sorts) <= 1 and not (signed and (labelled or not sorts.isdisjoint(("matrix", "set"))))


def _known(cursor: Cursor, into: Description, *, before_symbol: bool) -> bool:
    found = _series(cursor, lexicon.ADJECTIVES, into, joined=False)
    start = cursor.at
    cursor.take(lexicon.ROLE_ADJECTIVES)
    if _phrase(cursor, lexicon.ROLES, into):
        into.plural = cursor.tokens[cursor.at - 1].endswith("s")
        if not before_symbol and cursor.take("of") and not _topic(cursor):
            return False
    else:
        cursor.at = start
        if _phrase(cursor, lexicon.NOUNS, into):
            into.plural = cursor.tokens[cursor.at - 1].endswith("s")
    found |= cursor.at > start
    if not before_symbol:
        # "Increasing in t" and "a function in x" place no values.
        function = any(phrase.sort == "function" for phrase, _ in into.phrases)
        if cursor.sees("(in|within) #") and found and (function or cursor.at == start):
            return False
        found |= _series(cursor, lexicon.COMPLEMENTS, into, joined=found)
    return found and _agrees(into)


def _topic(cursor: Cursor) -> bool:
    """What is counted in "the number of updates"."""
    cursor.take(f"an?|{lexicon.ROLE_ADJECTIVES}")
    found = words.is_content(cursor.token) and vocabulary.is_plain(cursor.token)
    cursor.at += found
    return found


def _name(cursor: Cursor, into: Description, *, before_symbol: bool) -> bool:
    def content() -> bool:
        start = cursor.at
        while cursor.at < start + _LONGEST_NAME and words.is_content(cursor.token):
            cursor.at += 1
        into.name += cursor.tokens[start : cursor.at]
        return cursor.at > start

    if not content():
        return False
    into.plural = into.name[-1].endswith("s")
    # Its head still tells a vector from a function.
    head = Cursor(into.name[-1:])
    into.phrases += [(phrase, ()) for phrase in _SORTS if head.sees(phrase.pattern)]
    while not before_symbol:
        start = cursor.at
        if not cursor.take("of|in|on|at|to|between|from"):
            break
        cursor.take("an?|the|this|two")
        if not (content() | cursor.take("[SX]( and S(?= [.,]))?")):
            cursor.at = start
            break
        into.related += cursor.formulas_since(start)
    return True


def description(cursor: Cursor, *, before_symbol: bool) -> Description | None:
    """It must reach its symbol or, after one, a word that no noun phrase goes on with."""
    start = cursor.at
    for rule in (_known, _name):
        cursor.at = start
        determiner = cursor.tokens[start] if cursor.take(_DETERMINER) else ""
        found = Description(singular=determiner in ("a", "an"))
        if rule is _name and not determiner and not before_symbol:
            break
        if not rule(cursor, found, before_symbol=before_symbol):
            continue
        goes_on = words.is_content(cursor.token) or cursor.sees("of|in|on|at|to|between|from")
        if cursor.sees("[SRF]|(be|is|are) R") if before_symbol else not goes_on or cursor.sees("satisfying"):
            found.singular |= determiner == "the" and not found.plural
            found.phrases += [(_ARBITRARY, ())] * (determiner == "any")
            return found
    cursor.at = start
    return None
