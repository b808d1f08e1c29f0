"""What a supposed formula says: kinds, ranges, laws, definitions and other hypotheses."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.notes.context.facts import Definition, Doubt, Fact, Hypothesis, Kind, Property, Sort
from derivations.notes.context.names import (
    INDEX_LETTERS,
    Head,
    extent,
    head,
    is_constant,
    letter,
    listed,
    names_in,
    plain_name,
    reference,
)
from derivations.notes.context.phrases import NONNEGATIVE, ONE, POSITIVE, SIGN, SLOT, ZERO, relation
from derivations.syntax.formulas.tree import (
    Add,
    Binary,
    Bracket,
    Chain,
    Listing,
    Logic,
    Mark,
    Node,
    Run,
    Script,
    Statistic,
    Symbol,
    Unreadable,
    Words,
    walk,
)

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_LAWS = {
    **dict.fromkeys(("N", "Normal"), "gaussian"),
    **dict.fromkeys(("Ber", "Bern", "Bernoulli"), "bernoulli"),
    **dict.fromkeys(("U", "Unif", "Uniform"), "uniform"),
    **dict.fromkeys(("Rad", "Rademacher"), "rademacher"),
}


def _having(subject: Head, text: str, word: str, *arguments: Node, firm: bool = True) -> Property:
    name, count = subject.name, len(subject.subscripts)
    return Property(
        names=(name,), text=text, firm=firm, name=name, word=word, indices=count, arguments=arguments
    )


def _kind(subject: Head, text: str, sort: Sort, *dimensions: Node | None) -> Kind:
    name, count = subject.name, len(subject.subscripts)
    return Kind(names=(name,), text=text, name=name, indices=count, sort=sort, dimensions=dimensions)


def _space(space: Node) -> tuple[Node, tuple[Node, ...]]:
    """`[0, 1]^{n x d}` as the set of each entry, and the dimensions."""
    if isinstance(space, Script) and space.sup is not None and not isinstance(space.sup, Mark):
        entries = replace(space, sup=None) if space.sub else space.base
        power = space.sup
        return entries, (power.left, power.right) if isinstance(power, Binary) else (power,)
    return space, ()


def _numbers(entries: Node) -> tuple[Sort, Node | None] | None:
    """The sort of the members of a set of numbers, and what else holds of each."""
    marks: tuple[Node, ...] = ()
    if isinstance(entries, Script):
        marks = (*entries.sub, *([entries.sup] if entries.sup else []))
        entries = entries.base
    if isinstance(entries, Symbol) and entries.font in ("bb", "bold") and entries.name in "RZN":
        sort: Sort = "scalar" if entries.name == "R" else "integer"
        if not marks:
            return sort, NONNEGATIVE if entries.name == "N" else None
        bound = marks[0]
        if isinstance(bound, Chain) and len(bound.relations) == 1:
            return sort, relation(SLOT, bound.relations[0].kind, bound.members[1])
        return (sort, NONNEGATIVE) if bound == Mark("plus") else None
    if isinstance(entries, Bracket) and not entries.given and not marks and entries.shape != "||":
        counted = Mark("dots") in entries.items or (entries.shape == "[]" and len(entries.items) == 1)
        if counted or entries.shape != "{}" or all(map(is_constant, entries.items)):
            return "integer" if counted else "scalar", relation(SLOT, "in", entries)
    return None


def membership(subject: Head, space: Node, text: str) -> Iterator[Fact]:
    entries, dimensions = _space(space)
    numbers = _numbers(entries)
    if numbers is None:
        if isinstance(entries, Symbol) and entries.name == "Delta":
            yield _kind(subject, text, "vector", None)
            yield Doubt(names=(subject.name,), text=text)
        elif reference(space) is not None and not (isinstance(space, Symbol) and space.font == "bb"):
            yield _having(subject, text, "member", space)
        else:
            algebraic = isinstance(entries, Symbol) and entries.font == "bb"
            yield Doubt(names=(subject.name,), text=text, topic="kind" if algebraic else "")
        return
    sort, each = numbers
    if subject.parameters is None or dimensions:
        yield _kind(subject, text, (sort, "vector", "matrix")[len(dimensions)], *dimensions)
    yield _having(subject, text, "real")
    if each is not None:
        yield _having(subject, text, "each", each)
    if each == NONNEGATIVE:  # authors differ on whether 0 is in N or R+
        yield _having(subject, text, "each", POSITIVE, firm=False)
    if dimensions and sort == "integer":
        yield Doubt(names=(subject.name,), text=text)


def _mapping(subject: Head, source: Node, target: Node, text: str) -> Iterator[Fact]:
    entries, dimensions = _space(source)
    plain = _numbers(entries) == ("scalar", None)
    yield _kind(subject, text, "function", *dimensions)
    if _space(target)[1]:
        yield _having(subject, text, "vector valued", *_space(target)[1])
    elif (numbers := _numbers(target)) is not None:
        yield _having(subject, text, "real")
        if numbers[1] is not None:
            yield _having(subject, text, "each", numbers[1], firm=plain or _numbers(entries) is None)
    else:
        yield Doubt(names=(subject.name,), text=text)
    if not plain and _numbers(entries) is not None:
        yield _having(subject, text, "partial")


def _law(subject: Head, law: Node, text: str) -> Iterator[Fact]:
    yield _having(subject, text, "random")
    symbol, *rest = law.factors if isinstance(law, Run) else (law,)
    word = _LAWS.get(symbol.name, "") if isinstance(symbol, Symbol) else ""
    bracket = rest[0] if len(rest) == 1 and isinstance(rest[0], Bracket) and not rest[0].given else None
    items = bracket.items if bracket else ()
    if word == "gaussian" and len(items) == 2:
        yield from (_having(subject, text, "gaussian"), _having(subject, text, "mean", items[0]))
        yield _having(subject, text, "variance", items[1])
    elif word == "bernoulli" and len(items) == 1:
        yield _having(subject, text, word, items[0])
    elif word == "uniform" and bracket is not None and len(items) in (1, 2):
        yield _having(subject, text, word, items[0] if len(items) == 1 else bracket)
    elif word == "rademacher":
        yield from (_having(subject, text, word), _having(subject, text, "each", SIGN))
    elif reference(law) is not None and not word:
        yield _having(subject, text, "member", law)
    else:
        yield Doubt(names=(subject.name,), text=text)


def _items(member: Node) -> list[Node]:
    return list(member.items) if isinstance(member, Bracket) and member.shape == "()" else listed(member)


def _subjects(member: Node) -> list[Head] | None:
    found = [head(item) for item in listed(member)]
    return [subject for subject in found if subject] if all(found) else None


def of_member(fact: Fact, item: Node, member: Node) -> Iterator[Fact]:
    """A property of `x_i` is one of the family, as far as its list reaches. One of `x_1` is not, nor does a
    bound on `f(x)` hold at other points."""
    subject = head(item)
    if not isinstance(fact, Property) or subject is None or fact.name != subject.name:
        yield fact
        return
    letters = tuple(plain_name(index) or "" for index in subject.subscripts)
    running = {name for name in letters if letter(name) in INDEX_LETTERS - {"n", "m"}}
    bound = fact.arguments[0] if fact.word == "each" else None
    if len(running) == len(letters) and (bound is None or not subject.parameters):
        yield replace(fact, letters=letters, ranges=extent(member, subject.name))
        return
    if isinstance(bound, Chain) and bound.members[0] == SLOT:
        formula = replace(bound, members=(item, *bound.members[1:]))
        yield Hypothesis(names=(subject.name,), text=fact.text, firm=fact.firm, formula=formula)
    if bound is None or subject.parameters:
        yield replace(fact, firm=False)


def supposed(formula: Node, text: str) -> Iterator[Fact]:
    """The facts that a formula lays down, other than a definition."""
    if isinstance(formula, Logic) and formula.operator == "and":
        for part in formula.parts:
            yield from supposed(part, text)
    elif isinstance(formula, Logic):
        yield Hypothesis(names=names_in(formula, subscripts=False), text=text, formula=formula)
    elif isinstance(formula, Chain):
        kinds = [sign.kind for sign in formula.relations]
        subjects = _subjects(formula.members[0])
        if kinds == ["colon", "to"] and subjects:
            for subject in subjects:
                yield from _mapping(subject, formula.members[1], formula.members[2], text)
            return
        for left, kind, right in zip(formula.members, kinds, formula.members[1:], strict=False):
            yield from _link(left, kind, right, text)


def _link(left: Node, kind: str, right: Node, text: str) -> Iterator[Fact]:
    subjects = _subjects(left)
    if kind == "eq" and isinstance(right, Listing) and Mark("dots") in right.items:
        kind, right = "in", Bracket("{}", right.items)
    if kind == "eq" and isinstance(right, Add) and right.signs == ("pm",):
        kind, right = "in", Bracket("{}", (right,))
    names = names_in(left, right, subscripts=False)
    if any(isinstance(part, Unreadable | Words) for side in (left, right) for part in walk(side)):
        yield Doubt(names=names, text=text)
    elif kind == "in" and subjects:
        for subject, item in zip(subjects, listed(left), strict=True):
            for fact in membership(subject, right, text):
                yield from of_member(fact, item, left)
    elif kind == "sim" and subjects:
        for subject, item in zip(subjects, listed(left), strict=True):
            for fact in _law(subject, right, text):
                yield from of_member(fact, item, left)
    elif kind == "sim" and all(drawn := [head(item) for item in _items(left)]):
        for subject in filter(None, drawn):
            yield _having(subject, text, "random")
        yield from [Doubt(names=names, text=text)] * (plain_name(right) is None)
    elif kind in ("succ", "succeq") and subjects and right == ZERO:
        for subject in subjects:
            yield from (_kind(subject, text, "matrix"), _having(subject, text, "symmetric"))
            yield _having(subject, text, "definite" if kind == "succ" else "semidefinite")
    elif kind in COMPARISONS or kind == "in":
        for one in listed(left):
            for other in listed(right):
                formula = relation(one, kind, other)
                own = names_in(formula, subscripts=False)
                ranges = tuple(r for name in own for side in (left, right) for r in extent(side, name))
                yield Hypothesis(names=own, text=text, formula=formula, ranges=ranges)
    elif names:
        yield Doubt(names=names, text=text)


def defined(subject: Head, body: Node, text: str) -> Fact:
    """A definition. That of P(y = +1 | x) is kept as a property, which the kernel has a rule for."""
    if (pair := _posterior(body)) is not None and subject.parameters == pair[1:]:
        return _having(subject, text, "posterior", *pair)
    if any(isinstance(part, Unreadable) for part in walk(body)):
        return Doubt(names=(subject.name,), text=text)
    barred = (
        plain_name(body.items[0]) if isinstance(body, Bracket) and body.shape == "||" and body.items else None
    )
    if barred and letter(barred).isupper() and subject.name in "nmkdNK":  # the size of a set
        return Doubt(names=(subject.name,), text=text)
    name, subscripts, parameters = subject
    return Definition(
        names=(name,), text=text, name=name, subscripts=subscripts, parameters=parameters, body=body
    )


def _posterior(body: Node) -> tuple[Node, Node] | None:
    match body:
        case Statistic("P", (event,), _, (given,)) | Run((Symbol("P"), Bracket(_, (event,), (given,)))):
            if isinstance(given, Chain):
                given = given.members[-1]
            if isinstance(event, Chain) and [sign.kind for sign in event.relations] == ["eq"]:
                label, value = event.members
                if value in (ONE, Add(("+",), (ONE,))) and plain_name(label):
                    return label, given
    return None
