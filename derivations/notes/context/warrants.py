"""Whether the sentence around a formula lets a proof rely on it, and for which values of its variables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derivations.notes.context.clauses import Clause
from derivations.notes.context.descriptions import members
from derivations.notes.context.grammar import Supposition, read
from derivations.notes.context.names import head, index_range, listed, names_in, references
from derivations.notes.context.sayings import Saying
from derivations.notes.context.sentences import Math, words_of
from derivations.syntax.formulas.tree import Bracket, Chain, Listing, Node, Run, Script, Symbol, walk


@dataclass(frozen=True)
class Warrant:
    #: A proof may use it.
    firm: bool
    #: It stands under a condition, and so ends with its clause.
    conditional: bool = False
    #: The variables for all of whose values it holds, and their ranges.
    every: tuple[str, ...] = ()
    ranges: tuple[Node, ...] = ()
    #: It follows "if", and so tests its symbols and does not declare them.
    is_condition: bool = False


REFUSED = Warrant(firm=False)
_UNRESTRICTING = {"real", "arbitrary", "role", "constant role", "constant"}


def _variables(quantifier: Saying) -> set[str]:
    body = quantifier.body
    if isinstance(body, Chain):
        body = next((member for member in body.members[:2] if all(map(head, listed(member)))), body)
    return {subject.name for item in listed(body) if (subject := head(item)) and not subject.subscripts}


def _placeholders(node: Node) -> set[str]:
    """The names that stand as indices or as whole arguments."""
    found = {name for _, subscripts in references(node) for name in names_in(*subscripts)}
    for part in walk(node):
        for bracket in part.factors[1:] if isinstance(part, Run) else ():
            own = bracket.base if isinstance(bracket, Script) else bracket
            if isinstance(own, Bracket):
                found |= {name for item in own.items if isinstance(item, Symbol) for name in names_in(item)}
    return found


def _narrows(quantifier: Saying) -> bool:
    body = quantifier.body
    if not isinstance(body, Chain):
        return False
    return body.relations[0].kind != "in" or isinstance(body.members[-1], Bracket | Listing)


def _counts(saying: Saying) -> bool:
    """`i = 1, ..., n` is a quantifier wherever it stands."""
    return isinstance(saying.body, Chain) and index_range(saying.body) is not saying.body


def _is_plain(saying: Saying) -> bool:
    """Whether the words inside the formula, if any, are mere narration."""
    signs = saying.body.relations if isinstance(saying.body, Chain) else ()
    if any(
        sign.note and sign.kind not in ("define", "sim")
        for sign in signs[: 1 if _is_equation(saying) else None]
    ):
        return False
    notes = (read(words_of(note.text)) for note in saying.notes)
    return not saying.hedged and saying.link != "words" and all(note.is_whole for note in notes)


class Warrants:
    def __init__(self, clause: Clause, said: list[Saying]) -> None:
        self._clause, self._said, self._reading = clause, said, clause.reading

    def _owner(self, saying: Saying) -> Supposition | None:
        return self._reading.governing(self._clause.start + saying.place)

    def _under(self, supposition: Supposition) -> list[Saying]:
        return [s for s in self._said if self._clause.start + s.place in supposition.formulas]

    def of(self, saying: Saying, *, defines: bool = False, listed_as_assumed: bool = False) -> Warrant:
        """The warrant for what a formula supposes or defines, or for what words say of its symbols."""
        reading, owner, place = self._reading, self._owner(saying), self._clause.start + saying.place
        if not all(
            _is_plain(s) for s in self._said if s.place == saying.place and (s is saying or saying.aside)
        ):
            return REFUSED
        if saying.aside and owner is None:
            return Warrant(firm=True)  # the formula gives the conditions of its own claim
        marked = isinstance(saying.body, Chain) and saying.body.relations[0].kind in ("define", "defines")
        if not reading.is_read(place) and not (marked and defines and not reading.retracts):
            return REFUSED
        declares = isinstance(saying.body, Chain) and saying.body.relations[0].kind in ("colon", "sim")
        if owner is None and not (defines or declares or listed_as_assumed):
            return REFUSED
        if any(statement.link == "iff" for statement in saying.math.tree.statements) and not saying.aside:
            return REFUSED
        if owner is not None and not self._stands_free(owner):
            return REFUSED
        claims = [k for k in reading.claims if self._clause.holds(k)]
        if claims and claims[0] < place < claims[-1] and owner is not None and owner.mood in ("for", "if"):
            return REFUSED  # it may go with the claim before it or with the one after
        if self.is_existential or self._binds(saying):
            return REFUSED
        return self._quantified(saying, owner, defines=defines)

    def _stands_free(self, owner: Supposition) -> bool:
        """ "With" needs something to go with, and "on the event A, let ..." lays nothing down elsewhere."""
        reading, sentence = self._reading, self._clause.sentence
        earlier = [found for found in reading.suppositions if found.span.start < owner.span.start]
        if owner.mood == "with":
            return bool(reading.claims) or any(found.mood != "with" for found in reading.suppositions)
        named = (sentence[k] for found in earlier if found.mood == "with" for k in found.formulas)
        return owner.mood != "let" or all(
            isinstance(math, Math) and isinstance(math.tree.statements[0].body, Chain) for math in named
        )

    @property
    def is_existential(self) -> bool:
        return any(map(self._is_existential, self._reading.suppositions))

    def _is_existential(self, found: Supposition) -> bool:
        """In "let f(x) = cx for some c > 0", c is any such number, and no witness."""
        if found.mood != "some":
            return False
        own = {name for saying in self._under(found) for name in _variables(saying)}
        elsewhere = {
            name for s in self._said if s not in self._under(found) for name in _placeholders(s.body)
        }
        return bool(self._reading.claims) or not own or not own.isdisjoint(elsewhere)

    def _binds(self, saying: Saying) -> bool:
        """Whether it is the range of a quantifier that belongs to a hypothesis."""
        return any(
            saying in self._quantifiers(other, self._owner(other), lasts=False)
            for other in self._said
            if other is not saying and other.supposes and not other.aside
            if not _variables(saying).isdisjoint(names_in(other.body))
            and not (_is_equation(other) and other.cue == "let")
        )

    def _quantifiers(self, saying: Saying, owner: Supposition | None, *, lasts: bool) -> Iterator[Saying]:
        """Those inside its formula, those straight after its clause and, if it lasts, those before."""
        place = self._clause.start + saying.place
        if saying.aside or (owner is not None and owner.mood == "for"):
            return
        yield from (s for s in self._said if s.aside and s.place == saying.place and s.cue != "where")
        yield from (
            s
            for s in self._said
            if s is not saying
            and not s.aside
            and _counts(s)
            and not _variables(s).isdisjoint(_placeholders(saying.body))
        )
        end = place + 1 if owner is None else owner.span.stop
        for found in self._reading.suppositions:
            if found.mood == "for" and 0 <= found.span.start - end <= 1:
                end = found.span.stop
            elif found.mood != "for" or not (lasts and found.span.stop <= place):
                continue
            yield from self._under(found)

    def _worded_ranges(self, quantifier: Saying, *, whole: bool) -> Iterator[Chain | None]:
        """The ranges in "for all positive t", with None for words that cannot be put as one."""
        for declaration in self._clause.declarations:
            if declaration.place != self._clause.start + quantifier.place:
                continue
            if declaration.name:
                yield None
            for phrase, _ in declaration.phrases:
                if not set(phrase.words) <= _UNRESTRICTING or (phrase.sort == "integer" and not whole):
                    yield None
                elif isinstance(bound := phrase.each, Chain):
                    for item in listed(members(quantifier.math)[0]) if members(quantifier.math) else ():
                        yield replace(bound, members=(item, *bound.members[1:]))

    def _quantified(self, saying: Saying, owner: Supposition | None, *, defines: bool) -> Warrant:
        place, reading = self._clause.start + saying.place, self._reading
        lasts = owner is None or owner.mood in ("let", "is") or saying.cue in ("let", "where", "assume")
        conditions = [s for s in reading.suppositions if s.mood == "if" and s is not owner]
        if lasts and any(found.span.start > place for found in conditions):
            return REFUSED
        conditional = lasts and bool(conditions)
        quantifiers = list(
            self._quantifiers(saying, owner, lasts=lasts and not (reading.claims and not defines))
        )
        used, placeholders = set(names_in(saying.body)), _placeholders(saying.body)
        own = [q for q in quantifiers if not used.isdisjoint(_variables(q))]
        others = [q for q in quantifiers if q not in own and _narrows(q)]
        indices = {name for _, subscripts in references(saying.body) for name in names_in(*subscripts)}
        beside = (
            s for s in self._said if s is not saying and s not in quantifiers and _narrows(s) and s.is_simple
        )
        if lasts and not defines and any(not indices.isdisjoint(_variables(s) - {"n", "m"}) for s in beside):
            return REFUSED  # "a_i > 0, where i > 1" may speak of one index or of many
        if lasts and others and not own:
            return Warrant(firm=defines, conditional=True)
        every = {name for q in own for name in _variables(q)}
        if defines:
            every &= placeholders
            own = [q for q in own if not every.isdisjoint(_variables(q))]
        elif not (
            every & used <= placeholders or all(q.place > saying.place and q.cue == "every" for q in own)
        ):
            return REFUSED  # "for x > 0 let y > x" chooses y after x, unlike "suppose y > x for all x < 0"
        if not defines:
            own += [q for q in others if not every.isdisjoint(names_in(q.body))]
            if any(q not in own for q in others):
                return REFUSED
        worded = [bound for q in own for bound in self._worded_ranges(q, whole=defines or every <= indices)]
        if None in worded:
            return REFUSED
        written = (index_range(q.body) for q in own if isinstance(q.body, Chain))
        ranges = tuple(dict.fromkeys((*written, *filter(None, worded))))
        return Warrant(
            True, conditional, tuple(sorted(every)), ranges, owner is not None and owner.mood == "if"
        )


def _is_equation(saying: Saying) -> bool:
    return isinstance(saying.body, Chain) and saying.body.relations[0].kind in ("eq", "define")
