"""Sentences.

    sentence    := (supposition | narration | relation)*
    supposition := opener item (("," | "and") item)*
    item        := description? formula (("," | "and") formula)* predicate? (("with" | "such that") item)?
    predicate   := ("be" | "is" | "are") description | complement+
    narration   := idiom | article word+ | preposition formula | a word that is known to suppose nothing

A supposition must end where a clause can end. Parsing goes on after a word that is left over, so that the
symbols which it may bear on are known.
"""

from collections.abc import Sequence

from derivations.notes.context import vocabulary
from derivations.notes.context.grammar import lexicon, words
from derivations.notes.context.grammar.cursor import Cursor
from derivations.notes.context.grammar.leftovers import weigh
from derivations.notes.context.grammar.model import Declaration, Mood, Reading, Supposition
from derivations.notes.context.grammar.noun_phrases import Description, complements, description

_ADVERB = r"((also|further|now|first|next|then|throughout|again) )?"
_OPENERS: tuple[tuple[Mood, str], ...] = (
    ("let", rf"((we|let us|let's) )?{_ADVERB}(assume|suppose) {_ADVERB}that( we have)?"),
    ("let", rf"((we|let us|let's) )?{_ADVERB}(assume|suppose)( we have)?"),
    ("let", rf"((we|let us|let's) )?{_ADVERB}(let|fix|take|consider|choose|pick|put|set|define|write)"),
    ("let", r"(we are )?given|start with|here|sei(en)?|soi(en)?t|sean?|sia"),
    ("some", r"for some|there (is|are|exists?)( some)?"),
    ("for", r"for( (all|any|every|each))?|any|every"),
    ("if", r"if|when|whenever|(provided|assuming)( that)?|as long as"),
    (
        "with",
        r"where|with|at|(since|because|as)(?! F)"
        r"|setting|taking|choosing|letting|putting|writing|using|plugging in",
    ),
)
_ANY_OPENER = "|".join(pattern for _, pattern in _OPENERS)
_COPULA = r"(be|is|are|denotes?|to be)( (always|also))?"
_THEN = r"then|so( that)?|hence|thus|therefore|we|which (gives|yields|implies)|note|recall"
#: What may follow a supposition. Anything else might go on to qualify it.
_AFTER_ANY = rf"[.;:]|((,|and|, and) )?({_THEN})|(, )?F|, (you|it|one|this)|, and (the|its) [^,.]*F"
_NEXT_SUPPOSITION = "|".join(["where", *(pattern for mood, pattern in _OPENERS if mood != "with")])
_AFTER_CONDITION = (
    r"(, )?(R|X|satisf(y|ies)|gives|yields|shows|implies)|\)|is F|you|it|one|this"
    r"|(, )?(the|its|their|our) [^,.F]*(F|:|R|\.|, so)"
    rf"|, ({words.WORKING}|by)|, (?!({'|'.join(sorted(vocabulary.PREPOSITIONS))}|\w+(ed|ing)) )[^,.F]*F"
)
_BREAKS = (",", ":", ";", "(", "and", "then", "so", "hence", "thus", "therefore", "that", "now")


class _Parser:
    def __init__(self, tokens: Sequence[str], *, opens_paragraph: bool) -> None:
        self._opens_paragraph = opens_paragraph
        self.cursor, self.reading = Cursor(tokens), Reading()
        self._idiomatic: set[int] = set()
        self._in_passing: list[Supposition] = []
        #: A supposition that is complete if what follows it turns out to be another.
        self._open: Supposition | None = None

    def sentence(self) -> Reading:
        cursor, reading = self.cursor, self.reading
        while not cursor.done:
            if not (self._supposition() or self._narration()):
                self._leave()
        weigh(reading, cursor.tokens, self._idiomatic, opens_paragraph=self._opens_paragraph)
        for found in self._in_passing if reading.states else ():
            found.complete = False
        return reading

    def _leave(self) -> None:
        self.reading.left_over.append(self.cursor.at)
        self.cursor.at += 1

    # Suppositions

    def _supposition(self) -> bool:
        cursor, start = self.cursor, self.cursor.at
        opens_clause = not start or cursor.tokens[start - 1] in (*_BREAKS, "S", "R", "F")
        for mood, opener in (*_OPENERS, ("is", "")):
            cursor.at = start
            if (mood in ("let", "is") and not opens_clause and cursor.token != "we") or (
                opener and not cursor.take(opener)
            ):
                continue
            found = Supposition(mood, range(start, start), assumes="assume" in opener)
            # "Suppose that, for all x, ..." is one supposition with a quantifier of its own.
            if mood == "let" and cursor.sees("(, )?for"):
                continue
            if self._items(found) and (mood != "is" or self._has_verb(found)):
                found.span = range(start, cursor.at)
                self._add(found)
                return True
        cursor.at = start
        return False

    def _add(self, found: Supposition) -> None:
        cursor, opener = self.cursor, self.cursor.tokens[found.span.start]
        if self._open is not None and found.span.start - self._open.span.stop <= 2:
            self._open.complete = True
        local = found.mood not in ("let", "is") or opener == "given"
        found.complete = (
            cursor.sees(_AFTER_ANY)
            or (local and cursor.sees(_AFTER_CONDITION))
            or (opener.endswith("ing") and cursor.sees("in|into"))
        )
        if opener == "given" and not found.declarations and cursor.tokens[found.formulas[0]] == "S":
            found.complete = False  # "given Z" conditions on it
            self.reading.left_over.append(found.span.start)
        followed = cursor.sees(f"((,|and|, and) )?({_NEXT_SUPPOSITION})")
        self._open = found if followed and not found.complete else None
        self.reading.suppositions.append(found)

    def _has_verb(self, found: Supposition) -> bool:
        first = found.formulas[0]
        verbs = {"is", "are", "has", "have", "lies", "lie", "takes", "take", "never", "denotes"}
        return self.cursor.tokens[first] != "F" and any(
            self.cursor.tokens[place + 1] in verbs and place + 1 < self.cursor.at for place in found.formulas
        )

    def _items(self, found: Supposition) -> bool:
        cursor = self.cursor
        if not self._item(found):
            return False
        while True:
            start = cursor.at
            joined = cursor.take("(, )?and( that)?|(, )?(with|such that|satisfying|st)") or (
                cursor.take(",") and not self._is_claim(found)
            )
            # "With label y" goes on describing, where "with probability p" would qualify.
            qualifies = cursor.tokens[cursor.at - 1] == "with" and not cursor.sees(
                f"[SRF]|{lexicon.ATTRIBUTES}"
            )
            if not joined or qualifies or cursor.sees(_ANY_OPENER) or not self._item(found, goes_on=True):
                cursor.at = start
                return True

    def _is_claim(self, found: Supposition) -> bool:
        """After "for x > 0," a relation is what is claimed, unless the main clause is still to come."""
        return found.mood != "let" and self.cursor.sees("F") and not self.cursor.sees("F (, )?(then|we)")

    def _item(self, found: Supposition, *, goes_on: bool = False) -> bool:
        cursor, start = self.cursor, self.cursor.at
        before = description(cursor, before_symbol=True)
        if before is not None and not before.name:
            cursor.take("(be|is|are)(?= R)")  # "let the losses be R"
        # "For x > 0, the chain rule gives F" has a verb in what looks like a name.
        if before is not None and before.name and not self._is_name(before, found, goes_on=goes_on):
            cursor.at = start
            return False
        if before is None:
            cursor.take("(both|all|each)( of)?(?= S)")
        first = cursor.at
        if not cursor.take("[SRF]"):
            cursor.at = start
            return False
        while cursor.tokens[cursor.at - 1] != "F" and cursor.take(
            "(,|and|, and) [SR](?! (lipschitz|smooth|strongly) )"
        ):
            pass
        group, middle = cursor.formulas_since(first), cursor.at
        after = self._predicate(found)
        if (
            after is not None
            and after.is_collection
            and cursor.sees("(, )?(where|with|such that|satisfying)")
        ):
            cursor.at, after = middle, None  # the relation that follows only singles out its members
        if after is None and cursor.tokens[middle - 1] == "R":
            cursor.take(words.COUNTED)
        found.formulas += group
        for own, nearest, span in (
            (before, group[0], range(start, middle)),
            (after, group[-1], range(first, cursor.at)),
        ):
            if own is not None:
                self._declare(found, own, group, nearest, span)
        return True

    def _is_name(self, before: Description, found: Supposition, *, goes_on: bool) -> bool:
        if self.cursor.token == "F":
            return (found.mood == "let" or self.cursor.tokens[found.span.start] == "at") and not goes_on
        return not (found.mood == "with" and self.cursor.token == "S") and not any(
            word in ("gives", "yields", "shows", "implies", "equals", "satisfies", "maps")
            for word in before.name
        )

    def _predicate(self, found: Supposition) -> Description | None:
        cursor, start = self.cursor, self.cursor.at
        verb = cursor.token
        gapped = bool(found.declarations) and cursor.sees("an?|the|their|its|our")  # "and y the label"
        writes = (
            cursor.tokens[found.span.start] == "write" or "write" in cursor.tokens[found.span.start : start]
        )
        if gapped or cursor.take(_COPULA) or (writes and cursor.take("for(?= the )")):
            own = description(cursor, before_symbol=False)
            if own is not None:
                own.singular |= verb in ("is", "denotes")
                own.plural |= verb == "are"
                return own
        cursor.at = start
        own = Description(singular=verb in ("has", "lies", "takes", "never"))
        if not cursor.sees("and|,|of") and complements(cursor, own):
            return own
        cursor.at = start
        return None

    def _declare(
        self, found: Supposition, own: Description, group: Sequence[int], nearest: int, span: range
    ) -> None:
        tokens = self.cursor.tokens
        found.explained |= own.explained
        found.formulas += [k for _, places in own.phrases for k in places if tokens[k] == "R"]
        for place in (nearest,) if own.singular else group:
            sure = place == nearest or tokens[place] == "S"
            found.declarations.append(
                Declaration(
                    place, span, tuple(own.phrases), tuple(own.name), tuple(own.related), sure, own.singular
                )
            )

    # Narration

    def _narration(self) -> bool:
        cursor, start = self.cursor, self.cursor.at
        if cursor.take(f"{words.IDIOMS}|S ({words.COUNTED})"):
            self._idiomatic.update(range(start, cursor.at))
            return True
        if cursor.take("[FR]"):
            waiting = [found for found in self.reading.suppositions if not found.formulas]
            if waiting:
                waiting[0].span = range(waiting[0].span.start, cursor.at)
                waiting[0].complete = cursor.sees(_AFTER_ANY)
            (waiting[0].formulas if waiting else self.reading.claims).append(start)
            if not cursor.sees(words.AFTER_CLAIM):
                self._leave()
            return True
        if not start and cursor.sees(words.CIRCUMSTANTIAL) and not {"F", "R"}.isdisjoint(cursor.tokens):
            self.reading.circumstantial = True
            return False
        if cursor.take("X|(of|to|in|on|by|over|from|into|at|around) S(?! (is|are|be) (?![FX] ))"):
            return True
        if cursor.take(r"((let us|let's) )?(assume|suppose)( that)?(?= (, )?for )"):
            self.reading.suppositions.append(Supposition("let", range(start, cursor.at), assumes=True))
            return True
        if self._apposition():
            return True
        if cursor.token in words.ARTICLES and self._noun_phrase():
            return True
        if words.is_narrating(cursor.token) and not self._predicates():
            cursor.at += 1
            return True
        return False

    def _apposition(self) -> bool:
        """A known noun before a range declares it in passing: "the odds r > 0"."""
        cursor, start = self.cursor, self.cursor.at
        before = description(cursor, before_symbol=True) if cursor.sees(r"(\S+ ){1,8}[SR]") else None
        if before is None or before.name or not cursor.take("[SR](?! (is|are|be) (?![FX] ))"):
            cursor.at = start
            return False
        found = Supposition("with", range(start, cursor.at), [cursor.at - 1])
        self._declare(found, before, found.formulas, cursor.at - 1, found.span)
        self._in_passing.append(found)
        self.reading.suppositions.append(found)
        return True

    def _noun_phrase(self) -> bool:
        """Any words may name what a formula is about: "the Fenchel conjugate is ..."."""
        cursor, start = self.cursor, self.cursor.at
        if "F" not in cursor.tokens:
            return False
        cursor.at += 1
        while (
            cursor.at < start + 4
            and words.is_content(cursor.token)
            and not words.is_shifting(cursor.token)
            and not cursor.sees(words.IDIOMS)
        ):
            cursor.at += 1
        return True

    def _predicates(self) -> bool:
        """ "The coin is fair" states something, however plain its words."""
        cursor = self.cursor
        return cursor.sees("is|are|was|were") and not cursor.sees(r"\w+ [^.,;]*[FRX:]")


def read(tokens: Sequence[str], *, opens_paragraph: bool = False) -> Reading:
    """The tokens are words in lower case, marks of punctuation, and a `Shape` for each formula."""
    return _Parser(tokens, opens_paragraph=opens_paragraph).sentence()
