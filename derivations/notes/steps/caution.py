"""When a counterexample to a translation is one to the step. One false alarm costs more than ten misses.

The step must be asserted; each symbol must stand on both sides or be introduced with its range; and every
hypothesis that touches its symbols must have been understood.
"""

from collections.abc import Iterator
from itertools import chain

from derivations.notes.context.facts import Definition, Doubt, Hypothesis, Kind, Property
from derivations.notes.context.names import INDEX_LETTERS, is_constant, is_range, letter, names_in, references
from derivations.notes.meaning.problems import Translation
from derivations.syntax.formulas import tree as t
from derivations.terms import var

_ROLES = {
    "event": "it is claimed only on an event",
    "discussed": "the text does not plainly assert it",
}
_DECLARING = (
    "real",
    "every",
    "arbitrary",
    "random",
    "event",
    "unit",
    "posterior",
    "convex",
    "concave",
    "lipschitz",
)
_LAWS = (
    "mean",
    "variance",
    "deviation",
    "centred",
    "rademacher",
    "bernoulli",
    "uniform",
    "standard normal",
    "unit",
)
_WITH_CONSTANTS = (*_LAWS, "lipschitz", "smooth", "strongly convex")
_NAMED_LAWS = ("gaussian", "gaussian_vector", "rademacher", "bernoulli", "uniform")
_KINKS = ("abs", "max", "min", "sign", "ind", "piecewise")


def is_declared(found: Translation, name: str) -> bool:
    """Whether this section introduces the symbol with its range."""
    setting = found.setting
    if name in setting.drawn and (
        name in "xzXYZS" or any(fact and name in fact.names for _, fact in found.given)
    ):
        return True
    for fact in setting.question.facts:
        if fact.distant and name not in setting.drawn:
            continue
        if (
            isinstance(fact, Kind)
            and fact.name == name
            and (
                fact.sort != "function"
                or found.setting.has(name, "real", "arbitrary", "every")
                or not found.setting.has(name, "role")
            )
        ):
            return True
        if (
            isinstance(fact, Property)
            and fact.name == name
            and (fact.word in _DECLARING or fact.word == "each")
        ):
            return True
        if isinstance(fact, Property) and fact.word in _WITH_CONSTANTS and name in names_in(*fact.arguments):
            return True
        if (
            isinstance(fact, Hypothesis)
            and not fact.claimed
            and name in names_in(fact.formula)
            and (fact.firm or (isinstance(fact.formula, t.Chain) and is_range(fact.formula)))
        ):
            return True
    return False


def _is_tied(found: Translation, name: str) -> bool:
    """Whether an understood hypothesis says how the symbol stands to others."""
    for _, fact in found.given:
        if isinstance(fact, Property) and fact.word in _LAWS and name in names_in(*fact.arguments):
            return True
        if (
            isinstance(fact, Hypothesis)
            and not fact.claimed
            and name in fact.names
            and (len(fact.names) > 1 or not (isinstance(fact.formula, t.Chain) and is_range(fact.formula)))
        ):
            return True
    facts = (fact for found in found.setting.properties.values() for fact in found)
    return name in found.sizes or any(
        name in names_in(*f.arguments)
        or (f.name == name and (f.word in _LAWS or (bool(names_in(*f.arguments)) and f.word == "each")))
        for f in facts
    )


def undeclared(found: Translation) -> list[str]:
    symbols = found.symbols
    exempt = symbols.varied if found.setting.question.relation == "eq" else set()
    return sorted(
        name
        for name in found.names[0] | found.names[1]
        if not is_declared(found, name) and name not in exempt and name not in symbols.limits
    )


def objections(found: Translation) -> Iterator[str]:
    """Each reason why the step might be true all the same."""
    symbols = found.symbols
    question = found.setting.question
    if question.role in _ROLES:
        yield _ROLES[question.role]
    if question.relation == "ne":
        yield "an inequation may mean that the sides can differ"
    yield from _doubts(found, in_words=False)
    yield from _unused(found)
    yield from symbols.unsure
    if found.setting.may_be_complex:
        yield "i may be the imaginary unit"
    drawn = [name for name in _random(found) if found.setting.has(name, "member")]
    if len(drawn) > 1 and all(found.setting.has(name, "random") for name in drawn):
        yield f"{drawn[0]} may have the same law as another variable"
    for name in sorted(found.setting.drawn.intersection(_random(found))):
        if letter(name) in ("sigma", "epsilon", "xi") and name not in _with_laws(found):
            yield f"{name} may have a law that goes without saying"
    for name in sorted(found.names[0] ^ found.names[1]):
        if found.setting.sort(name) == "set" and len(symbols.sets) > 1:
            yield f"{name} may be related to another set"
    if found.step.is_random and not all(found.setting.has(name, "random") for name in _random(found)):
        yield "a random variable stands outside every expectation"
    if found.step.op == "equal" and _is_rounded(found):
        yield "its numbers may be rounded"


def _is_rounded(found: Translation) -> bool:
    return any(isinstance(part, t.Number) and part.decimal for part in found.setting.parts)


def _random(found: Translation) -> list[str]:
    return sorted({found.symbols.owners[identifier] for identifier in found.symbols.random})


def _with_laws(found: Translation) -> set[str]:
    laws = (part.args[0] for part in found.parts() if part.op in _NAMED_LAWS)
    return {found.owner(x.args[0] if x.op == "array" else x) for x in laws}


def reservations(found: Translation) -> Iterator[str]:
    """Each sign of a hypothesis that is unsaid, or was not understood. A telling slip outweighs them."""
    yield from _about_symbols(found)
    yield from _doubts(found, in_words=True)


def is_worded(found: Translation) -> bool:
    """Whether some words may give a sharper bound than the one that is known."""
    return next(_doubts(found, in_words=True), None) is not None


def _unused(found: Translation) -> Iterator[str]:
    for fact in found.left_out:
        if not (isinstance(fact, Hypothesis) and fact.claimed):
            yield f"this could not be used: {fact.text}"


def _doubts(found: Translation, *, in_words: bool) -> Iterator[str]:
    for doubt in found.setting.question.facts:
        if isinstance(doubt, Doubt) and not doubt.faint and _matters(found, doubt):
            worded = (doubt.verbal or doubt.topic == "undeclared") and doubt.topic not in ("kind", "base")
            if worded == in_words:
                yield f"this was not understood: {doubt.text}"


def is_clear(found: Translation) -> bool:
    return next(chain(objections(found), reservations(found)), None) is None


def is_comparable(found: Translation) -> bool:
    """Whether the sides are enough alike to be one slip apart."""
    symbols = found.symbols
    odd = (found.names[0] ^ found.names[1]) & set(undeclared(found))
    return len(odd) <= 1 or (odd.isdisjoint(symbols.functions) and bool(symbols.varied or symbols.used))


def stranded(found: Translation) -> str | None:
    """Why a step may be news about its symbols, as `k gamma <= R` is if nothing ties R to the rest."""
    setting = found.setting
    if setting.question.relation == "eq":
        return _named(found) if has_kinks(found) else _weights(found)
    for name in sorted((found.names[0] ^ found.names[1]) & set(names_in(*setting.sides))):
        if not (_is_tied(found, name) or setting.has(name, "arbitrary", "every") or setting.is_random(name)):
            return f"{name} stands on one side only, and may depend on the other symbols"
    left, right = ({named for named in references(side) if named.subscripts} for side in setting.sides)
    if not any(isinstance(part, t.Big) for part in setting.parts):
        for name in sorted({named.name for named in left ^ right}):
            if not _is_tied(found, name) and not setting.definitions.get(name):
                return f"the terms of {name} may depend on each other"
    return _named(found)


def _named(found: Translation) -> str | None:
    """Words such as "the momentum" or "the output of a ReLU" bring a range with them."""
    setting = found.setting
    remarked = {
        name
        for f in setting.question.facts
        if isinstance(f, Doubt) and f.topic == "rough"
        for name in f.names
    }
    for name in sorted((found.names[0] | found.names[1]) - found.symbols.limits):
        free = setting.has(name, "arbitrary", "every", "quantified") or _is_tied(found, name)
        bounds = {
            formula.op[0]
            for formula, _ in found.given
            if formula.free == {var(name)} and formula.args[:1] == (var(name),)
        }
        known = setting.sort(name) == "integer" or bounds >= {"l", "g"}
        if not free and (name in remarked or (setting.has(name, "role") and not known)):
            return f"{name} may have a range that goes without saying"
    return None


def _weights(found: Translation) -> str | None:
    """Numbers with a name and a sign, such as "the class probabilities", may add up to 1."""
    symbols = found.symbols
    signed = {
        name for formula, fact in found.given if fact and formula.op in ("ge", "gt") for name in fact.names
    }
    for name in sorted(name for name in signed if name in symbols.indexed or found.rank(name)):
        if found.setting.has(name, "role") and not found.setting.has(name, "simplex") and _aggregates(found):
            return f"the entries of {name} may add up to 1"
    return None


def has_kinks(found: Translation) -> bool:
    """Then the step may hold on one piece, which the words single out."""
    return any(part.op in _KINKS for part in found.step.walk())


def hints(found: Translation) -> Iterator[str]:
    """Words that were not understood, and that may or may not be a hypothesis."""
    setting = found.setting
    names = (found.names[0] | found.names[1]) - found.symbols.limits
    free = {name for name in names if setting.has(name, "every", "arbitrary", "quantified", firmly=True)}
    # "For all" leaves no room for a further condition, unless on a symbol that plays some role.
    universal = bool(free) and all(_is_ranged(found, n) and not setting.has(n, "role") for n in names - free)
    equation = setting.question.relation == "eq"
    for doubt in setting.question.facts:
        if isinstance(doubt, Doubt) and doubt.faint and _matters(found, doubt):
            aside = doubt.topic == "lopsided" or not (doubt.verbal or (equation and _is_solvable(found)))
            if not (aside and (universal or free == names)) and (doubt.verbal or not _is_calculus(found)):
                yield f"this was not understood: {doubt.text}"
    if equation and not free and not _is_calculus(found):
        yield from (f"nothing says what {name} is" for name in undeclared(found))


def _is_solvable(found: Translation) -> bool:
    """Whether it is plain arithmetic on numbers, like an equation that is there to be solved."""
    symbols = found.symbols
    if (
        any(found.setting.has(name, "every", "arbitrary") for name in symbols.met)
        or symbols.varied
        or _has_families(found)
    ):
        return False
    return not any(
        isinstance(part, t.Big | t.Integral | t.Statistic | t.Matrix) for part in found.setting.parts
    )


def _is_calculus(found: Translation) -> bool:
    """Whether the step only works out a derivative, a series or the like, which no hypothesis changes."""
    symbols = found.symbols
    setting = found.setting
    if setting.question.relation != "eq" or symbols.functions or 2 in map(found.rank, symbols.met):
        return False
    if symbols.varied:
        return not has_kinks(found) and not any(map(is_constant, setting.sides)) and not setting.counters
    evaluates = bool(_with_laws(found)) or any(isinstance(part, t.Big | t.Integral) for part in setting.parts)
    parameters = {found.owner(v) for v in found.step.free} - found.sizes
    return evaluates and not _has_families(found) and len(parameters) <= 1 - bool(_with_laws(found))


def _has_families(found: Translation) -> bool:
    return bool(found.symbols.indexed) or found.has_arrays


def _matters(found: Translation, doubt: Doubt) -> bool:
    symbols = found.symbols
    setting = found.setting
    touched = symbols.met | symbols.limits | symbols.distributions | found.sizes
    if not doubt.verbal and doubt.topic != "described":
        touched |= {fact.name for fact in symbols.used if isinstance(fact, Definition)} | {"e"}
    if doubt.names and touched.isdisjoint(doubt.names):
        return False
    reckons = doubt.topic in ("base", "kind") or doubt.faint != (doubt.topic == "rough")
    if not (symbols.met or found.sizes or symbols.used or reckons):
        return False  # nothing can be assumed about plain numbers
    if doubt.unless and any(setting.has(name, doubt.unless) for name in touched):
        return False
    match doubt.topic:
        case "function":
            return any(not setting.has(name, "arbitrary", "posterior") for name in symbols.functions)
        case "stated":  # "for all" leaves no room for a further condition
            return not all(setting.has(name, "every", firmly=True) for name in symbols.met)
        case "random":
            return bool(setting.statistics)
        case "array":
            return _has_families(found)
        case "base" if doubt.verbal:
            bases = [p.base for p in setting.parts if isinstance(p, t.Apply) and p.function == "log"]
            return set(bases) == {None}
        case "rough":
            return setting.question.relation == "eq"
        case "undeclared":
            return bool(undeclared(found))
        case "lopsided":
            odd = (found.names[0] ^ found.names[1]) - symbols.limits
            slopes = bool(symbols.varied) and found.names[1] <= found.names[0] and found.names[1]
            return setting.question.relation != "eq" or bool(odd and not slopes) or bool(undeclared(found))
    return doubt.topic != "sign"


def _about_symbols(found: Translation) -> Iterator[str]:
    symbols = found.symbols
    setting, (left, right) = found.setting, found.names
    inequality = setting.question.relation != "eq"
    loose = undeclared(found)
    for name in sorted(left | right):
        lopsided, tied = (name in left) != (name in right), _is_tied(found, name)
        free = name in symbols.varied or setting.has(name, "arbitrary", "every")
        if lopsided and name in loose:
            yield f"{name} stands on one side only, and its range is not given"
        elif lopsided and not tied and not free:
            if (
                name not in setting.drawn
                and setting.has(name, "role", "member")
                and (inequality or left.isdisjoint(right))
            ):
                yield f"{name} may depend on the other symbols"
            elif setting.has(name, "constant") and (inequality or name in right):
                yield f"{name} may be a particular constant"
            elif left and right and left.isdisjoint(right):
                yield "the sides have no symbol in common"
        special = "*" in name or "^" in name.rstrip("^") or name.startswith("bar ") or "_" in name
        if not free and not tied and (special or (name in loose and " " in name.removeprefix("bold "))):
            yield f"{name} may be a particular value"
        if name in loose and (name in symbols.functions or found.rank(name) == 2 or name.startswith("cal ")):
            yield f"nothing says what {name} is"
        if name in loose and name in symbols.indexed and letter(name) not in "abcuvxzXYZ":
            yield f"nothing says what {name} is"
        if (
            setting.has(name, "label")
            and not any(
                fact and name in fact.names and getattr(fact, "word", "") == "each" for _, fact in found.given
            )
            and not setting.has(name, "real")
        ):
            yield f"the values of the label {name} are not given"
    if (
        inequality
        and len([name for name in loose if not found.rank(name) and not setting.is_random(name)]) > 2
    ):
        yield "the ranges of its symbols are not given"
    limits = {
        name
        for name in symbols.limits
        if letter(name) not in INDEX_LETTERS - {"n", "m"} and not setting.definitions.get(name)
    }
    if (
        len(
            limits
            - {
                name
                for kind in setting.kinds.values()
                for size in kind.dimensions
                if size
                for name in names_in(size)
            }
        )
        > 1
    ):
        sides = [set(setting.unfolded(side)) for side in setting.sides]
        if any((name in sides[0]) != (name in sides[1]) and not is_declared(found, name) for name in limits):
            yield "the limits of its sums may be related"


def _is_ranged(found: Translation, name: str) -> bool:
    """Whether it is a number, declared with its range."""
    bounded = any(fact and fact.firm and fact.names == (name,) for _, fact in found.given)
    return found.rank(name) != 2 and (bounded or found.setting.has(name, "real") is not None)


def _aggregates(found: Translation) -> bool:
    symbols = found.symbols
    return bool(symbols.functions or found.setting.statistics) or any(
        isinstance(p, t.Big) for p in found.setting.parts
    )
