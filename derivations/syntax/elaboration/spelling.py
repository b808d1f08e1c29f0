r"""The name that a letter with its accents and scripts spells: `\hat{w}_t^*` has the stem `w_hat_star`."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from derivations.syntax.formulas import tree as t
from derivations.syntax.formulas.tokens import Span
from derivations.syntax.vocabulary import is_letter


class Spelling(NamedTuple):
    stem: str
    #: The subscripts, less the words, which belong to the stem.
    indices: tuple[t.Node, ...] = ()
    primes: int = 0
    #: The t of `w^{(t)}`.
    raised: t.Node | None = None
    #: Any other superscript.
    power: t.Node | None = None

    @property
    def head(self) -> str:
        return self.stem + "'" * self.primes

    @property
    def whole(self) -> str | None:
        """With the subscripts as part of the name, if they are letters and digits."""
        if not self.indices:
            return self.head
        parts = [_label(index) for index in self.indices]
        return None if None in parts else "_".join((self.stem, *map(str, parts))) + "'" * self.primes


def _label(node: t.Node) -> str | None:
    match node:
        case t.Symbol(name, _, accents):
            return "_".join((name, *accents))
        case t.Number(value, False):
            return str(value)
        case t.Mark("star" | "plus" | "minus" as kind):
            return kind
        case t.Run(factors) if all(isinstance(factor, t.Symbol | t.Number) for factor in factors):
            return "".join(str(_label(factor)) for factor in factors)
    return None


def _is_word(node: t.Node) -> bool:
    if isinstance(node, t.Run):
        return len(node.factors) > 2 and all(isinstance(factor, t.Symbol) for factor in node.factors)
    return isinstance(node, t.Symbol) and len(node.name) > 2 and not is_letter(node.name.lstrip("#"))


def spelling(node: t.Node, fonts: Collection[tuple[str, str]] = ()) -> Spelling | None:
    """`fonts` are the letters whose font tells them from another."""
    if isinstance(node, t.Symbol):
        font = (node.font,) if (node.name, node.font) in fonts or node.font == "var" else ()
        return Spelling("_".join((node.name, *font, *node.accents)) if font or node.accents else node.name)
    if not isinstance(node, t.Script) or (base := spelling(node.base, fonts)) is None:
        return None
    if base.power is not None or (base.indices and node.sub):
        return None
    stem, indices, raised, power = base.stem, base.indices or node.sub, base.raised, node.sup
    if isinstance(power, t.Mark) and power.kind in ("star", "plus"):
        stem, power = f"{stem}_{power.kind}", None
    elif isinstance(power, t.Bracket) and is_raised_index(node, power):
        raised, power = power.items[0], None
    while indices and (_is_word(indices[0]) or indices[0] == t.Mark("star")):
        stem, indices = f"{stem}_{_label(indices[0])}", indices[1:]
    return Spelling(stem, indices, base.primes + node.primes, raised, power)


def is_raised_index(node: t.Script, bracket: t.Bracket) -> bool:
    """Whether it is the `^{(t)}` of an iterate. Without braces, `x^(t)` is a power."""
    if bracket.shape != "()" or len(bracket.items) != 1 or bracket.given or bracket.end == node.end:
        return False
    index = bracket.items[0]
    parts = index.terms if isinstance(index, t.Add) and index.signs[0] == "+" else (index,)
    return all(isinstance(part, t.Symbol | t.Number) for part in parts) and node.base != t.Symbol("e")


def contrasting_fonts(nodes: Iterable[t.Node]) -> frozenset[tuple[str, str]]:
    """The letters that occur in two fonts. The entries of a bold vector need not be bold."""
    uses: dict[tuple[str, tuple[str, ...]], dict[str, set[bool]]] = {}
    subscripted = set()
    for node in nodes:
        if isinstance(node, t.Script) and node.sub:
            subscripted.add(id(node.base))
        elif isinstance(node, t.Symbol) and node.font not in ("word", "bb", "var"):
            fonts = uses.setdefault((node.name, node.accents), {})
            fonts.setdefault(node.font, set()).add(id(node) in subscripted)
    return frozenset(
        (name, font)
        for (name, _), fonts in uses.items()
        for font in fonts
        if font and len(fonts) > 1 and fonts != {"": {True}, "bold": {False}}
    )


def bracket_of(node: t.Node) -> t.Bracket | None:
    """The bracket that the node is, scripts aside."""
    while isinstance(node, t.Script):
        node = node.base
    return node if isinstance(node, t.Bracket) else None


def unbracketed(node: t.Node) -> t.Node:
    while (
        isinstance(node, t.Bracket) and node.shape in ("()", "[]") and len(node.items) == 1 and not node.given
    ):
        node = node.items[0]
    return node


def listed(node: t.Node) -> tuple[t.Node, ...]:
    return node.items if isinstance(node, t.Listing) else (node,)


def span_of(node: t.Node) -> Span:
    """For a node that is made to stand in the place of another."""
    return {"start": node.start, "end": node.end}


def spanning(first: t.Node, last: t.Node) -> t.Node:
    """A place for an error."""
    return t.Node(start=first.start, end=last.end)
