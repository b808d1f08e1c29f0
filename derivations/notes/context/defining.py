"""Telling a definition from a claim."""

import re

from derivations.notes.context.clauses import Clause
from derivations.notes.context.facts import Definition, Hypothesis, Kind
from derivations.notes.context.names import Head, head, is_constant, names_in, offset, references
from derivations.notes.context.sayings import Saying
from derivations.notes.context.scope import Scope
from derivations.syntax.formulas.tree import (
    Add,
    Chain,
    Listing,
    Node,
)

DEFINING = ("define", "defines", "gets", "equiv")
_RENAMES = re.compile(
    r"\b(defined?|definition|denot\w+|given by|redefin\w+|instead|now|new|modif\w+|replac\w+)\b"
)


def definiendum(scope: Scope, saying: Saying, clause: Clause, *, in_theorem: bool) -> Head | None:
    """The symbol that the first link of a chain defines. Most definitions are written with a plain `=`."""
    chain = saying.body
    assert isinstance(chain, Chain)
    kind = chain.relations[0].kind
    subject, body = head(chain.members[kind == "defines"]), chain.members[kind != "defines"]
    if subject is None or kind not in ("eq", *DEFINING) or isinstance(body, Listing):
        return None
    if isinstance(body, Add) and body.signs == ("pm",):
        return None
    if kind != "eq" and kind != "equiv":
        return subject
    known = scope.facts(subject.name)
    if "'" in subject.name and subject.parameters is not None:
        return None
    if (
        subject.parameters is not None
        and any(
            (isinstance(f, Kind) and f.sort != "function" and f.indices == len(subject.subscripts))
            or (isinstance(f, Definition) and f.parameters is None)
            for f in known
        )
        and saying.cue != "let"
    ):
        return None
    if (subject.name, subject.subscripts) in references(body):
        return (
            subject
            if saying.cue in ("let", "neutral") and subject.parameters is None and "updat" in clause.text
            else None
        )
    used = [name for name in names_in(body) if name != subject.name]
    if subject.name in scope.unfolded(used) and not subject.subscripts:
        return None
    points = names_in(*subject.parameters or ())
    if scope.is_defined(subject.name) and any("*" in n or scope.is_defined(n) for n in points):
        return None  # a value of a function that has been defined
    if saying.cue == "let":
        return subject
    same = [f for f in known if isinstance(f, Definition) and _covers(f, subject, body)]
    if saying.supposes:
        if subject.parameters is not None and saying.cue in ("assume", "where"):
            return subject if not is_constant(body) else None
        if subject.parameters and saying.opener[-1:] in (("for",), ("with",), ("taking",)):
            return subject if set(points) <= set(names_in(body)) else None
        return None if (same and saying.cue != "where") or subject.parameters else subject
    if same and any(
        e.fact in same and e.position == saying.math.source.position for e in scope.about(subject.name)
    ):
        return subject  # the formula gives two forms, and the text goes on with the last
    if same:
        renamed = (
            _RENAMES.search(clause.text) and "by definition" not in clause.text and saying.cue != "assert"
        )
        entries = [e for e in scope.about(subject.name) if e.fact in same]
        elsewhere = all(entry.section < scope.section for entry in entries) and saying.cue != "assert"
        foreign = not set(scope.unfolded(names_in(body))) <= {
            *scope.unfolded([subject.name]),
            *names_in(chain.members[0]),
            "e",
            "pi",
        }
        return subject if renamed or (elsewhere and foreign and len(chain.relations) == 1) else None
    tied = any(isinstance(f, Hypothesis) and (len(f.names) > 1 or _is_equation(f)) for f in known)
    if saying.cue == "assert" and (tied or in_theorem):
        return None
    return subject


def _covers(definition: Definition, subject: Head, body: Node) -> bool:
    """Whether the definition already gives the subject a value."""
    if len(definition.subscripts) != len(subject.subscripts):
        return False
    if (definition.parameters is None) != (subject.parameters is None):
        return False
    used = names_in(definition.body)
    for pattern, index in zip(definition.subscripts, subject.subscripts, strict=True):
        general = offset(pattern)
        if pattern != index and (general is None or general[0] not in used):
            return False
        if offset(index) is None and definition.name in used and definition.name not in names_in(body):
            return False  # the start of a recurrence
    return True


def _is_equation(fact: Hypothesis) -> bool:
    return isinstance(fact.formula, Chain) and fact.formula.relations[0].kind == "eq"
