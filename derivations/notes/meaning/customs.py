"""How notation is read where the text declares nothing."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from derivations.notes.context.names import Reference, letter, names_in, plain_name, reference, split_power
from derivations.notes.meaning.scopes import Scope
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.symbols import Symbols, Unsupported
from derivations.syntax.formulas import tree as t
from derivations.syntax.vocabulary import LAWS

ORDERS = ("O", "o", "Theta", "Omega", "cal O", "tilde O", "tilde cal O", "poly")
_FUNCTION_LETTERS = frozenset([*"fghFG", "ell", "phi", "psi", "Phi", "Psi", "sigma"])


def applies(symbols: Symbols, named: Reference, bracket: t.Bracket, scope: Scope) -> bool:
    """A symbol before a bracket is a function if it is known as one, or is used as nothing else."""
    setting, name, count = symbols.setting, named.name, len(named.subscripts)
    if (value := scope.values.get(name)) is not None and not count:
        if isinstance(value, str) and setting.is_function(value):
            return True
        return name not in setting.bare or name in setting.passed
    if len(bracket.items) != 1 or bracket.given or setting.is_function(name.rstrip("'")):
        return True
    (item,) = bracket.items
    if any(d.parameters is None and len(d.subscripts) == count for d in setting.definitions.get(name, ())):
        if plain_name(item) in setting.unfolded(t.Symbol(name)):
            raise Unsupported("a quantity used as a function")
        return False
    lone = split_power(item) is not None or isinstance(item, t.Number | t.Chain)
    if setting.sort(name, count) not in (None, "set") or setting.rank(name) or is_compared(setting, name):
        doubtful = lone and bracket.shape == "()" and not isinstance(item, t.Number)
        symbols.unsure += [f"{name} may be a function"] * doubtful
        return doubtful
    if lone:
        return True
    usual = letter(name) in _FUNCTION_LETTERS
    as_whole = name in setting.passed or (usual and letter(name) != "sigma" and name not in names_in(bracket))
    if (name in setting.bare and not as_whole) or name in ("e", "pi"):
        return False
    if usual or (len(letter(name)) > 1 and not letter(name).islower()) or "'" in name:
        return True
    # Read as a function, it proves nothing that is false of the product.
    symbols.unsure.append(f"{name} may be a factor or a function")
    return bracket.shape == "()"


def is_compared(setting: Setting, name: str) -> bool:
    """Whether a hypothesis bounds it, so that it is a number."""
    chains = (h.formula for h in setting.hypotheses if isinstance(h.formula, t.Chain))
    bounds = (chain for chain in chains if chain.relations[0].kind not in ("eq", "ne"))
    return not setting.rank(name) and any(name in map(plain_name, chain.members) for chain in bounds)


def is_transpose(setting: Setting, node: t.Script, scope: Scope) -> bool:
    """Whether the superscript T is no number. If it may be either, the elaborator goes by the sorts."""
    inside = names_in(replace(node, sup=None))
    if setting.is_known("T") or "T" in setting.unscripted or "T" in scope.values or not inside:
        return False
    if any(setting.rank(name) or setting.rank(name, 1) for name in inside):
        return True
    numbers = (setting.sort(name) in ("scalar", "integer") or is_compared(setting, name) for name in inside)
    return not all(numbers) and "T" not in names_in(node)


def is_event(setting: Setting, node: t.Node, scope: Scope) -> bool:
    """Whether the superscript c of this is a complement."""
    return scope.averaged and not setting.is_known("c") and all(letter(n).isupper() for n in names_in(node))


def may_be_set(setting: Setting, node: t.Node, scope: Scope) -> bool:
    name = plain_name(node)
    if name is None or name in scope.values or setting.sort(name) == "set":
        return False
    undeclared = not (setting.is_known(name) or setting.is_random(name))
    return name.startswith("cal ") or (letter(name)[:1].isupper() and undeclared)


def may_be_index(setting: Setting, name: str, power: t.Node, scope: Scope) -> bool:
    declared = setting.is_known(name) or setting.properties.get(name) or name in (*scope.values, "e")
    ranged = any(h.names == (name,) for h in setting.hypotheses)
    return plain_name(power) not in (None, "T") and not (declared or ranged)


def may_be_binary(setting: Setting) -> bool:
    """Whether a plain log may be to base 2: a 2 stands inside one, and nothing calls for base e."""
    calls = [part for part in setting.parts if isinstance(part, t.Apply)]
    natural = (
        setting.has_calculus or t.Symbol("e") in setting.parts or any(c.function == "exp" for c in calls)
    )
    inside = (part for call in calls if call.function == "log" for part in t.walk(call))
    return not natural and any(isinstance(part, t.Number) and part.value in (2, 4, 8) for part in inside)


def has_named_law(node: t.Statistic) -> bool:
    match node.under:
        case [t.Chain((subject, t.Run((t.Symbol(law), t.Bracket(_, _, ())))), (t.Relation("sim"),))]:
            return law in LAWS and reference(subject) is not None
    return False


def ends(ranges: Iterable[t.Node]) -> tuple[t.Node, t.Node] | None:
    r"""The 1 and the n of `i \in \{1, \dots, n\}`, `i \in [n]` or `1 \le i \le n`."""
    one = t.Number(Fraction(1))
    match tuple(ranges):
        case [t.Chain((_, t.Bracket("[]", (last,))), (t.Relation("in"),))]:
            return one, last
        case [t.Chain((_, t.Bracket("{}", (first, *between, t.Mark("dots"), last))), (t.Relation("in"),))]:
            steps = not between or (isinstance(first, t.Number) and between == [t.Number(first.value + 1)])
            return (first, last) if steps and last != t.Mark("infinity") else None
        case [t.Chain((first, _, last), (t.Relation("le"), t.Relation("le")))]:
            return first, last
    return None


def extent(setting: Setting, indexed: Iterable[Reference], index: str) -> t.Node | None:
    r"""The last index of `\sum_i`: the size of an array, or of a list, of which i picks the entries."""
    for name, subscripts in indexed:
        kind = setting.kinds.get((name, 0))
        if kind and len(kind.dimensions) == len(subscripts):
            for subscript, size in zip(subscripts, kind.dimensions, strict=True):
                if plain_name(subscript) == index and size is not None:
                    return size
        for fact in setting.properties.get(name, ()) if len(subscripts) == 1 else ():
            if fact.firm and (found := ends(fact.ranges)) and found[0] == t.Number(Fraction(1)):
                return found[1]
    return None


def is_listed_apart(setting: Setting, name: str, count: int) -> bool:
    """Whether the numbers x_1, ..., x_n are introduced beside a vector x whose length is not n."""
    whole, member = setting.kinds.get((name, 0)), setting.kinds.get((name, count))
    if whole is None or member is None or setting.rank(name, count):
        return False
    lists = (found for fact in setting.properties.get(name, ()) if (found := ends(fact.ranges)))
    return any(last not in whole.dimensions for _, last in lists) and bool(whole.dimensions)
