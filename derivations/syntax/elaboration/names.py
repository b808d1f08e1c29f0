"""Variables, members of families, entries of arrays, and the constants that are written as letters."""

import re
from dataclasses import replace
from fractions import Fraction

from derivations.syntax import vocabulary as words
from derivations.syntax.elaboration import shapes
from derivations.syntax.elaboration.environment import NUMBER, Declaration, Role
from derivations.syntax.elaboration.reading import Evidence, Reading, Slot, Use
from derivations.syntax.elaboration.spelling import Spelling, span_of, spelling
from derivations.syntax.errors import Ambiguous, Mismatch, ParseError, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.syntax.vocabulary import CONSTANTS
from derivations.terms import ONE, ZERO, Term, apply, eq, over, rvar, var
from derivations.terms.build import OUTCOME
from derivations.terms.sequences import DIMENSION

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*'*")


def spelt(r: Reading, node: t.Node) -> Spelling | None:
    return spelling(node, r.found.fonts)


def plain_name(r: Reading, node: t.Node) -> str | None:
    """The name that the node is, if it could be a variable's."""
    found = spelt(r, node)
    if found is None or found.power or found.raised or found.whole in CONSTANTS or found.stem[0].isdigit():
        return None
    return found.whole


def _mentions_bound(r: Reading, node: t.Node) -> bool:
    return any(
        r.binding(name)
        for part in t.walk(node)
        if isinstance(part, t.Symbol)
        for name in (part.name, part.name + "'", *(part.name if _is_pair(part) else ()))
    )


def _is_pair(symbol: t.Symbol) -> bool:
    """Plain text has `A_ij` for two indices."""
    return len(symbol.name) == 2 and symbol.name.isalpha() and not words.is_letter(symbol.name)


def _separate(indices: tuple[t.Node, ...], *, pair: bool) -> tuple[t.Node, ...]:
    """`ij` as two indices. Where a `pair` is due, so are `12` and `2j`."""
    place = span_of(indices[0] if indices else t.Node())
    match indices:
        case [t.Run((first, second))] if pair or isinstance(first, t.Symbol):
            simple = all(isinstance(part, t.Symbol | t.Number) for part in (first, second))
            return (first, second) if simple else indices
        case [t.Symbol(name) as symbol] if _is_pair(symbol):
            return tuple(t.Symbol(letter, **place) for letter in name)
        case [t.Number(value)] if pair and 10 < value < 100:
            return tuple(t.Number(Fraction(digit), **place) for digit in str(value))
    return indices


def family_of(r: Reading, name: Spelling) -> Slot | None:
    """The family of which the name is a member. A subscript that varies or is worked out makes one."""
    stem, env = name.head, r.env
    if not (name.indices or name.raised) or r.binding(stem) or r.binding(name.whole or ""):
        return None
    slot, known, alone = Slot(stem, family=True), env.families.get(stem), env.names.get(stem, NUMBER)
    if name.raised:
        steps = not isinstance(name.raised, t.Symbol | t.Number) or _mentions_bound(r, name.raised)
        if steps and known is None and env.arrays:
            r.declare(slot, raised=True)
        return slot if r.declared(slot).raised else None
    if known and known.raised:  # an iterate is printed with its index below
        return slot if known.is_array and stem not in env.names else None
    if stem in env.sequences:
        return None
    varies = (
        name.whole is None or "#" in name.whole or any(_mentions_bound(r, index) for index in name.indices)
    )
    if varies and stem in r.found.samples and not (known and known.shape):
        r.declare(slot, shape=r.found.samples[stem].shape)
        return slot
    if alone.is_array and not alone.function:
        return slot if known and (known.shape or known.function or known.role is not Role.VALUE) else None
    if known is None and varies and not alone.function and not _is_constant(r, name):
        r.declare(slot)
    return slot if stem in env.families else None


def _is_constant(r: Reading, name: Spelling) -> bool:
    """Whether it is `I_n` or `e_i`."""
    return r.env.arrays and name.head in ("I", "e", "1", "0") and name.head not in r.env.families


def slot_of(r: Reading, node: t.Node) -> Slot | None:
    """Where the declaration is kept of what the node names, if it names a free variable or a member."""
    name = spelt(r, node)
    if name is None or name.power or r.binding(name.head) or r.binding(name.whole or ""):
        return None
    if family := family_of(r, name):
        return family if not (name.raised and name.indices) else None
    whole = plain_name(r, node)
    return Slot(whole) if whole else None


def is_entry(r: Reading, node: t.Node) -> bool:
    name = spelt(r, node)
    if name is None or not name.indices or name.whole in r.env.names or family_of(r, name):
        return False
    return r.declared(Slot(name.head)).is_array and name.indices != (t.Number(Fraction(0)),)


def sorted_as(r: Reading, node: t.Node, code: Term, found: Declaration) -> Term:
    """A variable or the value of an unknown function, as what it is declared to be."""
    if found.role is Role.EVENT:
        return apply("event", code)
    return r.build(node, "array", code, *found.shape) if found.is_array and found.shape else code


def variable(r: Reading, node: t.Node, name: str) -> Term:
    if bound := r.binding(name):
        return bound.term
    if name in CONSTANTS or name in r.named:
        return r.named[name] if name in r.named else Term(name)
    if name == OUTCOME.name:
        return OUTCOME
    if name in words.RESERVED:
        r.fail(ParseError, node, "%s needs its arguments in brackets", words.RESERVED[name])
    found = r.env.names.get(name, NUMBER)
    if found.function:
        r.fail(Mismatch, node, "%s is a function, and needs an argument", f"write `{name}(x)`")
    if (constant := _constant_array(r, node, name, found, ())) is not None:
        return constant
    if name in r.env.families and name not in r.env.names and not is_sequence(r, name):
        return _whole_family(r, node, name)
    letter = node.base if isinstance(node, t.Script) else node
    if isinstance(letter, t.Symbol) and (
        letter.font == "bb" or (name in words.PREFIXED and r.source(letter)[1:] == name)
    ):
        r.fail(Mismatch, node, "%s is not a variable")
    if name.endswith("_plus") and "^" in r.source(node):
        plain = r.declared(Slot(name.removesuffix("_plus")))
        if name not in r.env.names and not (plain.shape and plain.shape[1] is ONE):
            r.fail(
                Ambiguous,
                node,
                "%s may be a name, a positive part or a pseudo-inverse",
                r"write `(x)_+`, or `x'`",
            )
    if (
        r.env.arrays
        and (stem := name.rstrip("0123456789")) != name
        and r.declared(Slot(stem)).is_array
        and found == NUMBER
    ):
        r.fail(
            Ambiguous,
            node,
            f"%s looks like an entry of `{stem}`",
            f"write `{stem}_{name[len(stem) :]}`, or choose another name",
        )
    if not _NAME.fullmatch(name):
        r.fail(ParseError, node, "cannot read the words in %s", r"write a name as `\mathrm{name}`")
    for part in name.rstrip("'").split("_")[1:] if r.bound else ():
        if r.binding(part) or (len(part) == 2 and any(map(r.binding, part))):
            advice = "a subscript that varies is a letter, or has arithmetic in it"
            r.fail(Ambiguous, node, "%s would not vary with its index", advice)
    seen(r, node, name)
    random = found.random or name in r.env.random
    return sorted_as(r, node, rvar(name) if random else var(name), found)


def seen(r: Reading, node: t.Node, name: str) -> None:
    if name not in r.usage.seen:
        r.usage.seen[name] = r.place(node)
    if r.averaging:
        r.usage.averaged.add(name)
    elif not r.hypothesis:
        r.usage.outside.add(name)


def is_sequence(r: Reading, stem: str) -> bool:
    """Whether a random family is one random sequence, as it is where only its spelling says what it is."""
    plain = stem in r.env.random and r.env.families.get(stem) == NUMBER and not r.env.arrays
    return stem in r.env.sequences or plain


def _whole_family(r: Reading, node: t.Node, name: str) -> Term:
    """The vector (a_1, ..., a_n), written a."""
    found = r.env.families[name]
    if found.limits and found.limits[0] is ONE and found.limits[1] is not None and not found.shape:
        index = r.fresh(node, "ijk")
        with r.at(node):
            return over(
                "stack", index.variable, ONE, found.limits[1], member(r, node, name, [index.variable])
            )
    if found == NUMBER:
        r.declare(Slot(name), Evidence.INFERRED, shape=(r.found.extents.get(name, DIMENSION), ONE))
    r.fail(Mismatch, node, "%s is a family, and needs an index", f"write `{name}_i`")


def _constant_array(
    r: Reading, node: t.Node, name: str, found: Declaration, indices: tuple[t.Node, ...]
) -> Term | None:
    """I, 1 and 0, whose size is a subscript or comes from their place, and the basis vector e_i."""
    if name == "0":
        return ZERO
    undeclared = name not in r.env.names and name not in r.env.compared | r.env.integers | r.env.random
    identity = found.role is Role.IDENTITY or (name == "I" and undeclared and r.env.arrays)
    if not (identity or name == "1" or found.role is Role.ONES or (name == "e" and indices and r.env.arrays)):
        return None
    if len(indices) > 1:
        r.fail(Unsupported, node, "%s has too many subscripts")
    if name == "1" and indices and (event := r.term(indices[0])).is_formula:
        return r.build(node, "ind", event)
    given = found.shape[0] if found.shape else r.number(indices[0]) if indices and name != "e" else None
    size = shapes.hole(r, node) if given is None else given
    if name != "e":
        return r.build(node, "identity", size) if identity else r.build(node, "ones", size, ONE)
    row, at = r.fresh(node, "jkl").variable, index(r, indices[0], None)
    return over("stack", row, ONE, size, apply("ind", eq(row, at)))


def index(r: Reading, node: t.Node, limits: tuple[Term, Term | None] | None) -> Term:
    """A subscript. The binders of its variables learn that they run over indices, and over which."""
    term = r.number(node)
    use = Use(term, limits)
    bindings = [bound for bound in r.bound if bound.variable in term.free]
    for bound in bindings:
        bound.uses.append(use)
    if (limits or r.found.worded or r.env.arrays) and term.free and not bindings:
        r.usage.indices.append((use, r.place(node), r.hypothesis))
    return term


def member(r: Reading, node: t.Node, stem: str, arguments: list[Term]) -> Term:
    """Of a family, at its indices and then at any point."""
    found = r.env.families[stem]
    if r.averaging:
        r.usage.averaged.add(stem)
    outcome = [OUTCOME] if found.random or stem in r.env.random else []
    return sorted_as(r, node, r.build(node, "call", *arguments, *outcome, name=stem), found)


def indices_of(r: Reading, name: Spelling, found: Declaration) -> tuple[list[Term], tuple[t.Node, ...]]:
    """The indices of a member of a family, and those of an entry of it."""
    nodes = (name.raised, *name.indices) if name.raised else _separate(name.indices, pair=False)
    count = 1 if found.raised or (found.limits and found.shape) else len(nodes)
    limits = found.limits if count == 1 else None
    return [index(r, node, limits) for node in nodes[:count]], nodes[count:]


def entry(r: Reading, node: t.Node, array: Term, indices: tuple[t.Node, ...]) -> Term:
    sizes = [size for size in array.shape if size is not ONE] or [ONE]
    nodes = _separate(indices, pair=len(sizes) == 2)
    if len(nodes) == 1 and len(sizes) == 2:
        r.fail(Ambiguous, node, "%s may be a row or a column", "give both indices, or write `A e_j`")
    if len(nodes) != len(sizes):
        r.fail(Mismatch, node, f"%s has {len(nodes)} indices, but is an entry of {array.sort}")
    at = [index(r, part, (ONE, size)) for part, size in zip(nodes, sizes, strict=True)]
    return r.build(
        node, "at", array, *(at if len(at) == 2 else (*at, ONE) if array.shape[1] is ONE else (ONE, *at))
    )


def named(r: Reading, node: t.Node, name: Spelling) -> Term:
    """What a name stands for, its power aside."""
    stem, whole = name.head, name.whole
    if not (name.indices or name.raised):
        return variable(r, node, stem)
    if family := family_of(r, name):
        return _of_family(r, node, name, family)
    if name.raised:
        r.fail(Ambiguous, node, "%s may be an index or a power", "write a subscript, or drop the brackets")
    if whole and (r.binding(whole) or whole in r.env.names):
        return variable(r, node, whole)
    found, bound = r.env.names.get(stem, NUMBER), r.binding(stem)
    if not bound and (constant := _constant_array(r, node, stem, found, name.indices)) is not None:
        return constant
    if (bound and bound.shape) or (not bound and is_entry(r, node) and not found.function):
        return entry(r, node, variable(r, node, stem), name.indices)
    if bound or stem in r.env.sequences:
        return _term_of_sequence(r, node, name)
    if found.function:
        at = [index(r, part, None) for part in _separate(name.indices, pair=False)]
        return sorted_as(r, node, r.build(node, "call", *at, *[OUTCOME] * found.random, name=stem), found)
    if whole is None:
        r.fail(Unsupported, node, "cannot read the subscript of %s")
    return variable(r, node, whole)


def _of_family(r: Reading, node: t.Node, name: Spelling, slot: Slot) -> Term:
    found = r.declared(slot)
    if found.function:
        r.fail(Mismatch, node, "%s is a function, and needs an argument")
    if is_sequence(r, slot.name):
        return _term_of_sequence(r, node, name)
    at, rest = indices_of(r, name, found)
    if found.limits and len(at) > 1:
        r.fail(Mismatch, node, "%s has two indices, but its family has one")
    term = member(r, node, slot.name, at)
    return entry(r, node, shapes.as_array(r, node, term), rest) if rest else term


def _term_of_sequence(r: Reading, node: t.Node, name: Spelling) -> Term:
    term = variable(r, node, name.head)
    bound = r.binding(name.head)
    if bound and r.env.arrays and not bound.stated and r.takes(Evidence.GUESSED):
        shapes.learn(r, term, (shapes.usual_length(r), ONE), Evidence.GUESSED)
    for part in _separate(name.indices, pair=False):
        term = r.build(node, "entry", term, index(r, part, None))
    return term


def without_power(node: t.Node) -> t.Node:
    return replace(node, sup=None) if isinstance(node, t.Script) else node
