"""The notation to which a sentence may give a meaning of its own, such as a norm or a base of logarithms."""

import re
from collections.abc import Iterator, Sequence

from derivations.notes.context.clauses import Clause
from derivations.notes.context.names import names_in, reference
from derivations.notes.context.sayings import Saying
from derivations.syntax.formulas import show
from derivations.syntax.formulas.tree import (
    Apply,
    Binary,
    Bracket,
    Chain,
    Inner,
    Mark,
    Node,
    Norm,
    Statistic,
    children,
    walk,
)

#: An operator with nothing to act on is no formula, but may be spoken of.
_ALONE = re.compile(r"\s*\\(log|exp|max|min|cdot|times|odot)\s*(=.*)?")
_LEBESGUE = re.compile(r"\s*(\\ell|L)\s*[_^]\s*\{?\s*(1|p|q|\\infty)\s*\}?\s*")
_USUAL = re.compile(
    r"(is|denotes?|be|for|means) the (usual |standard )?(euclidean (norm|length)|natural log(arithm)?"
    r"|absolute value|(?<=usual |ndard )(inner|dot) product)( [.,]| and|$)"
)
_DENOTES = ("is", "be", "denote", "denotes", "means", "stands", "for", "to")


def notation_of(node: Node) -> str | None:
    match node:
        case Norm(_, kind):
            return "norm" if kind is None else f"norm {show(kind)}"
        case Inner():
            return "inner"
        case Bracket("||"):
            return "abs"
        case Apply(function, _, None) | Binary(function):
            return function
        case Statistic(kind) if kind != "E":
            return kind
    return None


def _in_general(node: Node) -> str | None:
    """The notation of `|x|` or `<., .>`, which show an operator and no particular use of it."""
    operands = [part for part in children(node) if not (isinstance(node, Norm) and part is node.kind)]
    bare = all(part == Mark("slot") or ((own := reference(part)) and not own.subscripts) for part in operands)
    return notation_of(node) if bare else None


def redefined(clause: Clause, said: Sequence[Saying]) -> Iterator[str]:
    """What the formulas of a clause show in general form, to speak of it or to define it."""
    for saying in said:
        body, after = saying.body, " ".join(clause.spoken[saying.place + 1 :])
        if _USUAL.match(after):
            continue
        if not clause.reading.is_whole and _LEBESGUE.fullmatch(saying.math.source.latex):
            yield "norm"
        spoken_of = after.split(" ")[0] in _DENOTES or "by" in saying.opener[-1:]
        if not {"convention", "notation"}.isdisjoint(clause.spoken):
            yield from {notation_of(part) or "" for part in walk(body)} & {"log", "norm", "inner", "abs"}
        if alone := _ALONE.fullmatch(saying.math.source.latex):
            yield alone[1]
        elif isinstance(body, Chain):
            left, right = body.members[:2]
            kind = body.relations[0].kind
            defines = kind in ("define", "equiv") or (kind == "eq" and saying.supposes)
            if defines and (found := _in_general(left)) and set(names_in(left)) <= set(names_in(right)):
                yield found
        elif (found := _in_general(body)) and (spoken_of or not names_in(body) or found in ("norm", "inner")):
            yield found
