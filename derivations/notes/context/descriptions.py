"""The facts that a declaration in words lays down."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations.notes.context import vocabulary
from derivations.notes.context.declarations import membership, of_member
from derivations.notes.context.facts import Doubt, Fact, Kind, Property, Sort
from derivations.notes.context.grammar import Declaration, Phrase
from derivations.notes.context.names import Head, head, is_constant, listed, names_in
from derivations.notes.context.phrases import SLOT, relation
from derivations.notes.context.sentences import Math, Token, quote
from derivations.syntax.formulas.tree import Binary, Bracket, Chain, Node


def members(math: Math) -> list[Node]:
    """What a formula names, declares or defines: the x and y of `x, y > 0`."""
    found: list[Node] = []
    for statement in math.tree.statements:
        body = statement.body
        if isinstance(body, Chain):
            body = next((m for m in body.members[:2] if _items(m)), body)
        found += [body] * bool(_items(body))
    return found


def _items(member: Node) -> list[Node]:
    items = member.items if isinstance(member, Bracket) and member.shape in ("()", "{}") else listed(member)
    return list(items) if all(map(head, items)) else []


def subjects(math: Math) -> list[Head]:
    return [subject for member in members(math) for item in _items(member) if (subject := head(item))]


def _formula(token: Token) -> Math:
    assert isinstance(token, Math)
    return token


def described(declaration: Declaration, tokens: Sequence[Token]) -> Iterator[Fact]:
    math = _formula(tokens[declaration.place])
    spanned = tokens[declaration.span.start : declaration.span.stop]
    text = quote(spanned)
    body = math.tree.statements[0].body
    defines = isinstance(body, Chain) and body.relations[0].kind in ("eq", "define", "equiv")
    # The newest fact comes first, and the word of independence must be that one.
    phrases = sorted(declaration.phrases, key=lambda found: "independent" in found[0].words)
    for member in members(math):
        for item in _items(member):
            subject = head(item)
            assert subject is not None
            for phrase, places in phrases:
                bodies = (_formula(tokens[k]).tree.statements[0].body for k in places)
                nodes = tuple(own.members[0] if isinstance(own, Chain) else own for own in bodies)
                for fact in _facts(subject, phrase, nodes, text):
                    if isinstance(member, Bracket) and not isinstance(fact, Kind):
                        yield replace(fact, firm=False)  # an independent pair need not have independent parts
                    elif declaration.sure or not isinstance(fact, Kind):
                        yield from of_member(replace(fact, firm=fact.firm and declaration.sure), item, member)
            if declaration.name and not defines:
                related = names_in(*(_formula(tokens[k]).tree for k in declaration.related), subscripts=False)
                definite = not {"the", "its", "their", "our"}.isdisjoint(spanned)
                plain = definite and not related and all(map(vocabulary.is_plain, declaration.name))
                known = plain or isinstance(body, Chain)
                yield from unexplained(
                    (subject.name,),
                    text,
                    [_formula(tokens[k]) for k in declaration.related],
                    sort_known=known,
                )
                yield from [Doubt(names=related, text=text, topic="described")] * bool(related)


def unexplained(
    names: Sequence[str], text: str, beside: Sequence[Math], *, sort_known: bool
) -> Iterator[Fact]:
    """Words that were not understood may make a symbol special, random, dependent, or no number."""
    others = tuple(member for math in beside for member in members(math))
    for name in names:
        yield Doubt(names=(name,), text=text, topic="described")
        for word in ("unexplained",) if sort_known else ("unexplained", "any sort"):
            yield Property(names=(name,), text=text, name=name, word=word, arguments=others)


def _facts(subject: Head, phrase: Phrase, nodes: tuple[Node, ...], text: str) -> Iterator[Fact]:
    name, count = subject.name, len(subject.subscripts)

    def having(word: str, *arguments: Node, firm: bool = True) -> Property:
        return Property(
            names=(name,), text=text, firm=firm, name=name, word=word, indices=count, arguments=arguments
        )

    sort: Sort | None = (
        "function" if subject.parameters is not None and phrase.sort == "scalar" else phrase.sort
    )
    if sort is not None:
        yield Kind(names=(name,), text=text, name=name, indices=count, sort=sort)
    if phrase.each is not None:
        yield having("each", phrase.each)
    if phrase.usually is not None:
        yield having("each", phrase.usually, firm=False)
    for word in phrase.words:
        match word:
            case "within":
                yield from membership(subject, nodes[0], text)
            case "shaped":
                sizes = (nodes[0].left, nodes[0].right) if isinstance(nodes[0], Binary) else nodes
                own: Sort = "matrix" if len(sizes) == 2 else "vector"
                yield Kind(names=(name,), text=text, name=name, indices=count, sort=own, dimensions=sizes)
            case "between":  # "between 0 and x" does not say which is the larger
                yield having(
                    "each", relation(SLOT, "in", Bracket("[]", nodes)), firm=all(map(is_constant, nodes))
                )
                yield having("each", relation(SLOT, "in", Bracket("()", nodes)), firm=False)
            case "at most" | "at least":
                yield having("each", relation(SLOT, "le" if word == "at most" else "ge", nodes[0]))
                if word == "at most":  # "bounded by" may speak of the absolute value
                    yield having("each", relation(Bracket("||", (SLOT,)), "le", nodes[0]), firm=False)
            case "random" | "independent" | "identical":
                yield having(word)
            case _:
                yield having(word, *nodes)
