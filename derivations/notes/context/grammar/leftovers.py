"""What the words that no rule consumed may mean for the text around them."""

from collections.abc import Iterator, Sequence

from derivations.notes.context.grammar import words
from derivations.notes.context.grammar.cursor import Cursor
from derivations.notes.context.grammar.model import Reading
from derivations.notes.context.vocabulary import is_plain

_CONCLUDING = ("so", "hence", "thus", "therefore")
_REASONING = ("since", "because")
_LONGEST_TITLE = _LONGEST_SUBJECT = 4


def weigh(reading: Reading, tokens: Sequence[str], idiomatic: set[int], *, opens_paragraph: bool) -> None:
    """Completes a reading. The tokens end with a full stop."""
    left = [tokens[k] for k in reading.left_over]
    consumed = idiomatic.union(*(found.span for found in reading.suppositions))
    stated = [k for clause in _clauses(tokens) for k in _stated(reading, tokens, clause, consumed)]
    if opens_paragraph and _is_title(tokens):
        stated = []
    reading.left_over = sorted({*reading.left_over, *stated})
    reading.read = _read_part(reading, tokens)
    reading.states = (
        bool(stated) or not words.CONDITIONAL.isdisjoint(left) or Cursor(tokens).sees(words.ABOUT_SYMBOLS)
    )
    remarked = [k for k in reading.left_over if reading.read and k >= reading.read.stop]
    reading.retracts = any(map(words.is_shifting, left)) or not all(
        is_plain(tokens[k]) or tokens[k].isupper() for k in (*stated, *remarked)
    )
    reading.redeclares = not words.RENEWING.isdisjoint(tokens)
    enumerates = tokens[0] in ("second", "secondly", "third") and bool(reading.suppositions)
    reading.retracts |= enumerates or reading.circumstantial or "for" in left
    # An unknown word at the start may be one like "nevertheless".
    reading.retracts |= reading.left_over[:1] == [0] and not (is_plain(tokens[0]) or tokens[0].isupper())
    reading.begins_case = enumerates or not words.ALTERNATING.isdisjoint(left)
    reading.notation = frozenset(_notation(reading, tokens, idiomatic))


def _notation(reading: Reading, tokens: Sequence[str], idiomatic: set[int]) -> Iterator[str]:
    explained = idiomatic.union(*(found.explained for found in reading.suppositions))
    spoken = [token for k, token in enumerate(tokens) if k not in explained]
    yield from (name for name, pattern in words.NOTATION.items() if any(map(pattern.fullmatch, spoken)))
    if reading.retracts and not words.NUMBERS.isdisjoint(tokens[:_LONGEST_SUBJECT]):
        yield "numbers"
    measures = not words.MEASURES.isdisjoint(spoken) or any(
        word.startswith("measure") and not {"size", "length", "distance"}.isdisjoint(spoken)
        for word in spoken
    )
    if measures and not reading.claims:
        yield "norm"


def _is_title(tokens: Sequence[str]) -> bool:
    """A few plain words with no article, such as "Waiting times"."""
    spoken = [token for token in tokens if token.isalpha()]
    return len(spoken) < _LONGEST_TITLE and all(words.is_content(word) and is_plain(word) for word in spoken)


def _clauses(tokens: Sequence[str]) -> Iterator[range]:
    """The parts that could stand alone, but for a conclusion drawn from a formula."""
    start = 0
    for k, token in enumerate(tokens):
        reason = token in _REASONING or (token == "," and tokens[start] in _REASONING)
        conclusion = token in _CONCLUDING and tokens[k - 1] in (",", "and")
        if reason or conclusion or token == ";" or k == len(tokens) - 1:
            if tokens[start] not in _CONCLUDING or "F" not in tokens[:start]:
                yield range(start, k)
            start = k


def _stated(reading: Reading, tokens: Sequence[str], clause: range, consumed: set[int]) -> list[int]:
    """With no relation to lead up to, narration must be the author's own: "we differentiate twice"."""
    explained = tokens[clause.stop] in _REASONING and reading.claims
    if explained or tokens[clause.stop - 1] == "?" or any(k in clause for k in reading.claims):
        return []
    told = [k for k in clause if not (k in consumed or tokens[k] in words.JOINING or tokens[k].isdigit())]
    own = Cursor(tokens[clause.start : clause.stop])
    if own.take(words.AUTHORIAL):
        return [k for k in told if k in reading.left_over and k >= clause.start + own.at]
    return told


def _read_part(reading: Reading, tokens: Sequence[str]) -> range:
    faults = [*reading.left_over, *(s.span.stop - 1 for s in reading.suppositions if not s.complete)]
    start, stop = 0, len(tokens)
    if reading.claims:  # "..., which is largest at the origin"
        remark = [token for token in tokens[reading.claims[-1] + 1 :] if token != ","]
        if remark[0] in ("so", "which", "where") and not any(map(str.isupper, remark)):
            stop = reading.claims[-1] + 1
    if before := [k for k in faults if k < stop]:
        start = next((k + 1 for k in range(max(before), stop) if tokens[k] == ":"), stop)
        if any(found.mood != "for" for found in reading.suppositions if found.span.start >= start):
            start = stop
    return range(start, stop)
