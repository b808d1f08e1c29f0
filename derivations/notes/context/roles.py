"""Whether the text asserts a relation, and what in its form or its reason should give pause."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derivations.notes.context import vocabulary
from derivations.notes.context.clauses import EVERY, Clause
from derivations.notes.context.facts import Doubt, Role
from derivations.notes.context.names import head, is_constant, names_in, references
from derivations.notes.context.passages import Passages
from derivations.notes.context.phrases import ZERO
from derivations.notes.context.sayings import Saying
from derivations.notes.context.scope import Scope
from derivations.notes.context.sentences import CITATION, words_of
from derivations.notes.context.suspicions import doubts
from derivations.syntax.formulas.tree import (
    Add,
    Big,
    Bracket,
    Chain,
    Derivative,
    Gradient,
    Integral,
    Mark,
    Node,
    Number,
    Quotient,
    Run,
    Script,
    Statistic,
    Symbol,
    walk,
)

_DERIVES = re.compile(
    r"^(\w+ing|by|for (all|any|every|each))\b|\b(also|written|rewrit\w+|equals?|equivalent\w*|satisf\w+"
    r"|closed form|value)\b"
)
_ARITHMETIC = Symbol | Number | Add | Run | Bracket | Quotient
_OPERATORS = (Symbol("P"), Symbol("E"), Symbol("Var", "word"), Symbol("Cov", "word"))
_HARMLESS = re.compile(
    r"not (necessarily|hard|difficult|only)|need not(?= be \w)|(does|do) not depend"
    r"|(false|wrong|incorrect) (positive|negative|alarm|choice|label|class|side|predict|arm|action"
    r"|decision|discovery)\w*|(wrong|incorrect|fails?)(?= with probability)|naive bayes|random guess\w*"
)
_NEGATED = re.compile(r"\b(not|\w+n't|never) (\w+ ){0,2}#|#\d+ (\w+ )?(not|\w+n't|never)\b")
_EQUIVALENT = re.compile(r"\b(equivalent(ly)?|rearrang\w+|iff|if and only if|solv\w+ for|invert\w+)\b")


def role_of(passages: Passages, sentence: str, saying: Saying, said: list[Saying], clause: Clause) -> Role:
    """Why a relation that is no hypothesis stands in its sentence."""
    notes = " ".join(word for note in saying.notes for word in words_of(note.text))
    text, reading, place = f"{sentence} {notes}", clause.reading, clause.start + saying.place
    chances = [m for k, m in clause.formulas if clause.spoken[max(0, k - 1)] in ("probability", "wp")]
    likely = any(re.match(r"\s*(1\s*(-|$)|>|\\ge|p\s*$)|.*delta", m.source.latex) for m in chances)
    if likely or vocabulary.ON_AN_EVENT.search(text):
        return "event"
    # A negation next to a later formula is about that one.
    so_far = " ".join(w if w[0] != "#" or k <= saying.place else "~" for k, w in enumerate(clause.spoken))
    if (
        saying.hedged
        or (place + 1 in reading.left_over and not reading.is_read(place))  # "... or so"
        or _NEGATED.search(_HARMLESS.sub("", so_far))
        or vocabulary.DISOWNING.search(_HARMLESS.sub("", text))
    ):
        return "discussed"
    earlier = any(isinstance(s.body, Chain) and not s.is_simple and s.place < saying.place for s in said)
    derived = saying.link in ("implies", "iff") or (saying.cue == "assert" and earlier)
    if (
        (
            saying.cue == "so that"
            or (
                vocabulary.SEEKING.search(text)
                and not ((derived and _EQUIVALENT.search(text)) or saying.link == "iff")
            )
        )
        and not (derived and _is_solution(saying.body))
        and not (":" in saying.opener and saying.cue == "assert")
        and not re.search(r"\bsolv\w+ for #\d+|^solving [^#]*inequality [^#]*(shows|gives|yields)", text)
    ):
        return "sought"
    if leads_on(saying) and saying.link not in ("implies", "iff"):
        return "discussed"
    later = " ".join(clause.spoken[saying.place + 1 : saying.place + 6])
    if re.match(
        r"(, )?(iff|if and only if|implies|is equivalent|means|holds exactly|becomes|reads|exactly when"
        r"|precisely when)",
        later,
    ):
        return "discussed"
    if passages.within("algorithm", "table", "figure", "assumption"):
        return "discussed"
    if passages.within("definition", surely=True) and saying.cue != "assert":
        return "discussed"
    posed = passages.within("exercise") or (passages.quizzing and not passages.within("solution", "proof"))
    if (posed or passages.posing) and not re.search(r"\b(show|prove|verify|deduce|conclude) that\b", text):
        return "discussed"
    return "cited" if CITATION in clause.spoken else "asserted"


def hesitations(
    scope: Scope, sentence: str, saying: Saying, chain: Chain, k: int, clause: Clause, *, mixed: bool
) -> Iterator[Doubt]:
    """Doubts that belong to one link: its own reason, and its form."""
    sign, (left, right) = chain.relations[k], chain.members[k : k + 2]
    end = chain.relations[k + 1].start if k + 1 < len(chain.relations) else len(saying.math.source.latex)
    notes = [
        note.text
        for note in saying.notes
        if sign.start <= note.start < end or note.start < chain.relations[0].start
    ]
    for note in (*notes, sign.note):
        words = words_of(re.sub(r"\\(text\w*|math\w+|rm|star|ast|dagger|ref|eqref)\b", " ", note))
        strange = [w for w in words if len(w) > 2 and w.isalpha() and not vocabulary.is_plain(w)]
        if ("$" in note and re.search(r"[=<>]|\\(le|ge|in)", note)) or (note is sign.note and words == ["d"]):
            strange.append("=")
        yield from (replace(doubt, faint="=" not in strange) for doubt in doubts(strange, (), note.strip()))
        if not {"since", "because", "if", "when", "as", "for"}.isdisjoint(words):
            yield Doubt(names=(), text=note.strip(), faint=True, verbal=True)
    subject = head(left) if sign.kind == "eq" and not k else None
    defined = subject is not None and scope.is_defined(subject.name)
    if (
        subject is not None
        and not defined
        and subject.parameters is None
        and subject[:2] in references(right)
    ):
        yield Doubt(names=(), text="it may be an assignment, or an equation for a fixed point")
    if (
        subject
        and defined
        and saying.cue != "assert"
        and len(chain.relations) == 1
        and not _DERIVES.search(sentence)
    ):
        # An author who wrote `:=` would write it again, and a recurrence is seldom a second definition.
        unlikely = subject.name in names_in(right) or all(d.marked for d in scope.definitions(subject.name))
        yield Doubt(names=(), text="it may be a new definition", verbal=unlikely)
    if mixed and sign.kind != "eq":
        yield Doubt(names=(), text="a chain that runs both ways", faint=True, verbal=True)
    names = names_in(left, right)
    plain = not any(map(scope.is_defined, names))
    parts = [*walk(left), *walk(right)]
    vanishes = sign.kind == "eq" and ZERO in (left, right)
    slopes = any(isinstance(p, Derivative | Gradient) or (isinstance(p, Script) and p.primes) for p in parts)
    computed = any(
        isinstance(p, Statistic | Integral)
        or (isinstance(p, Big) and p.kind == "lim")
        or (isinstance(p, Run) and p.factors[0] in _OPERATORS and isinstance(p.factors[1], Bracket))
        for p in parts
    )
    if not names or not {*EVERY, "identity", "always"}.isdisjoint(clause.spoken):
        return
    if not (is_constant(left) or is_constant(right)):
        # An identity has the same symbols on both sides, and something to be worked out.
        elementary = all(
            isinstance(p, _ARITHMETIC) or (isinstance(p, Script) and p.sup != Mark("transpose"))
            for p in parts
        )
        bare = elementary and not any(isinstance(p, Bracket | Quotient) for p in parts)
        lopsided = bare or (names_in(left) != names_in(right) and not any(isinstance(p, Big) for p in parts))
        if (
            sign.kind == "eq"
            and len(chain.relations) == 1
            and lopsided
            and plain
            and not (computed or slopes)
        ):
            yield Doubt(names=(), text="it may be a condition on its symbols", faint=True, verbal=True)
        return
    if sign.kind != "eq":
        stated = saying.cue == "assert" or saying.math.source.display or len(chain.relations) > 1
        condition = plain and not computed and not stated and saying.opener[-1:] not in ((",",), (":",))
    else:
        summed = any(isinstance(p, Big) for p in parts)
        condition = (vanishes and (slopes or not (computed or summed))) or (
            plain and not computed and not slopes
        )
    if condition:
        yield Doubt(names=(), text="it may be a condition on its symbols", faint=not vanishes, verbal=True)


def leads_on(saying: Saying) -> bool:
    return any(statement.link in ("implies", "iff") for statement in saying.math.tree.statements)


def _is_solution(body: Node) -> bool:
    return isinstance(body, Chain) and body.relations[0].kind == "eq" and head(body.members[0]) is not None
