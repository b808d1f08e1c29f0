"""Whatever in a clause may be a hypothesis and was not understood, entered as doubts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derivations.notes.context import phrases, vocabulary
from derivations.notes.context.clauses import Clause, is_simple
from derivations.notes.context.descriptions import subjects
from derivations.notes.context.facts import Doubt
from derivations.notes.context.ledger import Ledger
from derivations.notes.context.names import names_in
from derivations.notes.context.scope import Frame
from derivations.notes.context.sentences import Math
from derivations.notes.documents.model import Position
from derivations.syntax.formulas.tree import Chain, Unreadable

_LETTERS = re.compile(r"\\([a-zA-Z]+)|([a-zA-Z])")
#: "The data are centred" lays something down, and "we show that it is convex" does not.
_PREDICATES = re.compile(
    r"\b(is|are|been|be|were|was|lies?|has|have|satisf\w+|takes?|keeps?|stays?|we \w+)\b"
)
_GIVES_A_REASON = re.compile(
    r"(?<!#\d)(?<!#\d\d) (is|are|has|have been|lies?|takes?|sums?|adds?) [^#]+ (so|hence|thus|therefore"
    r"|which)\b"
    r"|\b(since|because|as) (the|all|each|every|both|it|they|our|these|its)\b[^#]* (is|are|has|have|lies?"
    r"|sums?|adds?)\b"
    r"|\b(always|wlog|generality)\b(?! (have|has|holds|#))"
)
_CONDITION_IN_WORDS = re.compile(
    r"(?<!only )\b(if|when|whenever|provided|assuming|suppose|assume|as long as|in the (\w+ )?case (of"
    r"|where|that))"
    r" (?!we (?!assume|have|are|know)|you |#)[^#,]*(,|\.|:|then|$)"
)
#: "For a bell curve, ..." and "For T > 0, leaving aside the first round, ...".
_NARROWS = re.compile(
    r"^(on|at|in|under|for|inside|outside|within|beyond) "
    r"(?!particular|general|fact|turn|the same way)[^#,:]+ [,:]"
    r"|^(for|if|when|given) [^,]*#\d+ , [^#,:]+ , #"
)
_RELATIVE = re.compile(
    r"^(for|if|when|given) [^,]*#\d+ [,(] ((which|assumed|taken|chosen|say)\b"
    r"|(both|each|all|two|an?|one) [^#,:]+ [,)] (we|then|it|#))"
)
_PRONOUN = re.compile(
    r"(they|both|all of them|each of them|it (is|has|lies|takes)|these are)\b(?! (is )?(easy|also|now"
    r"|useful|convenient|clear|helpful|enough))[^#:]*(\.|so|therefore|hence|thus)"
)
_TRAILS = re.compile(r"#\d+ [^#]*, [^#]+\.$")
#: The words that say why a claim holds.
_GROUNDS = re.compile(
    r"[^,#]*\b(gives?|yields?|impl(y|ies)|shows?|means?|tells?|forces?|makes?|leads?|so|hence|thus"
    r"|therefore)\b"
    r"|\b(by|from|using|thanks|owing|due|because|since|as|under|for|in)\b[^,#]*,"
)
_EQUALS_ONE = re.compile(
    r"\b(length|norm|variance|sums?|up|trace|mass|magnitude|modulus|size|value|equals?|most|least|than"
    r"|below|above)( (to|of|is|equal|equals|exactly))* (one|1|unity)\b(?! (of|can|has|gets))"
)
_SPEAKERS = vocabulary.word_set("we us let's we'll can will are is be all")
_ANNOUNCES = re.compile(r"\b(show|shows|prove|proves|see|check|verify|why|how|whether)\b")


def letters_in(latex: str) -> tuple[str, ...]:
    """The names that a formula which could not be read may hold."""
    latex = re.sub(r"\\(begin|end|text\w*|mathbb)\s*\{[^{}]*\}", " ", latex)
    plain = {(command or letter).removeprefix("var") for command, letter in _LETTERS.findall(latex)}
    styles = [
        style
        for style, sign in (("bold", "\\b"), ("bold", "bf"), ("cal", "cal"), ("hat", "hat"))
        if sign in latex
    ]
    return tuple(sorted(plain | {f"{style} {name}" for style in styles for name in plain if len(name) < 8}))


def loaded(clause: Clause) -> list[str]:
    """The words that may state a hypothesis and that nothing has explained."""
    text = " ".join("~" if k in clause.explained else word for k, word in enumerate(clause.spoken))
    text = _EQUALS_ONE.sub("normalised", text)
    text = phrases.IDIOMS.sub("~", text.replace("convex comb", "constraint").replace("binary log", "base"))
    return [word for word in text.split() if word != "~" and vocabulary.is_loaded(word)]


def doubts(words: list[str], names: tuple[str, ...], text: str, otherwise: str = "") -> Iterator[Doubt]:
    """One doubt for each topic of the loaded words."""
    topics = (
        next(
            ((topic, unless) for pattern, topic, unless in phrases.TOPICS if pattern.fullmatch(word)),
            (otherwise, ""),
        )
        for word in words
    )
    for topic, unless in dict.fromkeys(topics):
        yield Doubt(names=names, text=text, topic=topic, unless=unless, verbal=True)


class Suspicions:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._passages = ledger, ledger.passages
        #: The symbols of the last clause, which a pronoun may stand for.
        self._named: tuple[str, ...] = ()

    def read(self, clause: Clause, frame: Frame, position: Position) -> None:
        inline = [math for _, math in clause.formulas if not math.source.display]
        names = tuple(sorted({subject.name for math in inline for subject in subjects(math)}))
        names = names or names_in(*(math.tree for math in inline), subscripts=False)
        if vocabulary.is_foreign(clause.spoken):
            found = [(Doubt(names=(), text=clause.quoted, topic="base"), self._passages.declared)]
        else:
            found = [*self._loaded(clause, names, frame), *self._hints(clause, frame)]
        if _PRONOUN.match(clause.text) and self._named:
            found.append((Doubt(names=self._named, text=clause.quoted, verbal=True), self._passages.declared))
        self._named = names if len(inline) == len(clause.formulas) else ()
        for doubt, home in found:
            self._ledger.enter(doubt, home, position)
        for place, math in clause.formulas:
            for doubt in self._unread(math, claimed=clause.cue(place) in ("assert", "neutral")):
                self._ledger.enter(doubt, self._passages.paragraph, math.source.position, math)

    def _loaded(self, clause: Clause, names: tuple[str, ...], frame: Frame) -> Iterator[tuple[Doubt, Frame]]:
        """Words such as "orthogonal" that no phrase has explained, and assumptions that name no symbol."""
        words, text, passages = clause.spoken, clause.quoted, self._passages
        found, claims = loaded(clause), _claims(clause)
        assuming = not vocabulary.ASSUMING.isdisjoint(words)
        if assuming and not clause.formulas:
            lasting = not {"throughout", "always", "henceforth", "convention"}.isdisjoint(words)
            faint = vocabulary.SUPPOSING.isdisjoint(words) and not found
            for doubt in doubts(found or [""], (), text):
                yield replace(doubt, faint=faint), passages.chapter if lasting else passages.declared
        elif assuming and not names and not all(map(vocabulary.is_plain, words)):
            yield Doubt(names=(), text=text), passages.declared
        elif names:
            for doubt in doubts(found, names, text):
                yield replace(doubt, faint=claims and not assuming), passages.declared
        for doubt in doubts(found, (), text):
            if doubt.topic == "base":
                yield doubt, passages.chapter if assuming or "base" in words else passages.declared
            elif _states(clause) and not names:
                yield replace(doubt, faint=claims), passages.declared
            elif clause.formulas:
                yield replace(doubt, faint=not assuming), frame
            else:
                yield replace(doubt, topic=doubt.topic or "undeclared"), passages.paragraph

    def _hints(self, clause: Clause, frame: Frame) -> Iterator[tuple[Doubt, Frame]]:
        """Conditions and reasons in words, and words that the reader does not know."""
        doubt, paragraph = Doubt(names=(), text=clause.quoted), self._passages.paragraph
        words = [word for k, word in enumerate(clause.spoken) if k not in clause.explained]
        text, claims = " ".join(words), _claims(clause)
        home = frame if clause.formulas else paragraph
        strange, remark = _is_strange(text), _states(clause) and not clause.formulas
        if _GIVES_A_REASON.search(text):
            reason = re.split(r"\b(?:so|hence|thus|therefore|which)\b", text)[0]
            assuming = not vocabulary.ASSUMING.isdisjoint(words)
            yield replace(doubt, topic="undeclared"), frame
            if assuming or ("#" not in reason and _is_strange(reason)):
                yield replace(doubt, verbal=True, faint=not assuming), frame
        if vocabulary.ROUGH.search(clause.text) and (claims or not _SPEAKERS.isdisjoint(words)):
            yield replace(doubt, topic="rough"), home if claims else paragraph
        if vocabulary.IN_A_REGIME.search(clause.text):
            yield replace(doubt, verbal=True), home
        conditions = (
            found[0] for pattern in (_CONDITION_IN_WORDS, _NARROWS) for found in pattern.finditer(text)
        )
        if claims and (
            _RELATIVE.search(clause.text) or any(_is_strange(phrases.IDIOMS.sub("", c)) for c in conditions)
        ):
            yield replace(doubt, verbal=True), frame
        if _CONDITION_IN_WORDS.search(clause.text) or vocabulary.HINTING.search(clause.text):
            yield replace(doubt, faint=True, verbal=True), home
        elif claims and any(_is_strange(found[0]) for found in _GROUNDS.finditer(text)):
            yield replace(doubt, faint=True), frame
        elif strange and not claims and (remark or _TRAILS.search(text)):
            yield replace(doubt, faint=True), paragraph
        if _is_strange(" ".join(w for w in words if not vocabulary.is_loaded(w))):
            lasting = frame if claims else self._passages.declared if clause.formulas else paragraph
            names = () if claims else names_in(*(math.tree for _, math in clause.formulas), subscripts=False)
            yield replace(doubt, names=names, topic="rough", faint=True), lasting
        if not clause.formulas and vocabulary.WARNING.search(text):
            yield doubt, paragraph
        if strange or remark:
            yield replace(doubt, topic="undeclared"), home

    def _unread(self, math: Math, *, claimed: bool) -> Iterator[Doubt]:
        bodies = [statement.body for statement in math.tree.statements]
        members = [
            member for body in bodies for member in (body.members if isinstance(body, Chain) else (body,))
        ]
        if not any(isinstance(member, Unreadable) for member in members):
            return
        latex = math.source.latex
        doubt = Doubt(names=letters_in(latex), text=f"${' '.join(latex.split())[:60]}$")
        if not (math.source.display and claimed):
            yield doubt
            return
        # A claim lays nothing down, unless it defines its first symbol.
        first = letters_in(re.split(r"[=(<>]|\\[lg]eq?\b", latex)[0])
        if new := tuple(name for name in first if not self._ledger.scope.is_defined(name)):
            yield replace(doubt, names=new)
        yield replace(doubt, topic="undeclared")


def _is_strange(text: str) -> bool:
    return not all(map(vocabulary.is_plain, text.split()))


def _claims(clause: Clause) -> bool:
    return any(
        not is_simple(math) and clause.cue(k) in ("assert", "neutral", "since") for k, math in clause.formulas
    )


def _states(clause: Clause) -> bool:
    return bool(_PREDICATES.search(clause.text)) and not _ANNOUNCES.search(clause.text)
