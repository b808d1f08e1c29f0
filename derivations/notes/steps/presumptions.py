"""What a translation takes for granted, where the text has said something that may deny it.

A symbol is translated as a real number that depends on nothing. Words about it that were not understood may
make it random, a function of the other symbols, or no number at all.
"""

from collections.abc import Iterator

from derivations.notes.context.facts import Hypothesis, Kind
from derivations.notes.context.names import names_in, reference
from derivations.notes.meaning.customs import is_compared
from derivations.notes.meaning.problems import Translation
from derivations.notes.meaning.setting import Setting, drawn_by
from derivations.syntax.formulas import tree as t
from derivations.terms import Term

#: These take real numbers only.
_ORDERED = {"lt", "le", "gt", "ge", "abs", "max", "min", "sup", "inf", "sign", "sqrt", "log", "ind", "Var"}
_ORDERED |= {"norm", "pnorm", "maxnorm", "inner"}


def presumptions(found: Translation) -> Iterator[str]:
    yield from _constancy(found)
    yield from _sorts(found)
    if found.setting.may_be_complex:
        yield "i may be the imaginary unit"
    yield from _cases(found)


def _is_free(setting: Setting, name: str) -> bool:
    return setting.has(name, "every", "constant", firmly=True) is not None


def _outside(setting: Setting) -> set[str]:
    """The names that stand outside every expectation, and that nothing binds."""
    inner = {
        id(part)
        for own in setting.statistics
        for node in (*own.arguments, *own.under, *own.given)
        for part in t.walk(node)
    }
    bound = {name for p in setting.parts if isinstance(p, t.Big) for name in names_in(*p.variables)}
    parts = (part for side in setting.sides for part in t.walk(side) if id(part) not in inner)
    return {named.name for part in parts if (named := reference(part))} - bound


def _constancy(found: Translation) -> Iterator[str]:
    symbols = found.symbols
    setting = found.setting
    unexplained = {
        n: p for n in sorted(symbols.met) if (p := setting.has(n, "unexplained")) and not _is_free(setting, n)
    }
    own_parts = {id(part) for part in setting.parts}
    for statistic in (s for s in setting.statistics if not own_parts.isdisjoint(map(id, s.arguments))):
        for name in setting.unfolded(*statistic.arguments, *statistic.given):
            fixed = name in symbols.met and name not in setting.drawn and not setting.is_random(name)
            if not fixed or _is_free(setting, name) or name in symbols.functions:
                continue
            if name in unexplained or (
                setting.has(name, "role", "label") and not setting.has(name, "constant role")
            ):
                yield f"the text does not say whether {name} is random"
        for name in sorted(_outside(setting).intersection(drawn_by(statistic))):
            yield f"{name} stands outside the expectation over it"
    for part in setting.parts:
        if isinstance(part, t.Derivative | t.Gradient | t.Integral) or (
            isinstance(part, t.Big) and part.kind == "lim"
        ):
            own = (
                symbols.varied.union(names_in(*part.variables))
                if isinstance(part, t.Big | t.Derivative)
                else symbols.varied
            )
            for name in sorted(
                unexplained.keys() & set(setting.unfolded(part.body)) - own - symbols.functions
            ):
                yield f"{name} may depend on the other symbols: {unexplained[name].text}"
        elif isinstance(part, t.Big):
            indices = set(names_in(*part.variables))
            for name in sorted(unexplained.keys() & set(setting.unfolded(part.body))):
                if not indices.isdisjoint(names_in(*unexplained[name].arguments)):
                    yield f"{name} may depend on the index: {unexplained[name].text}"
    for fact in setting.hypotheses:
        ties = isinstance(fact.formula, t.Chain) and fact.formula.relations[0].kind == "eq" and not fact.every
        if (
            ties
            and not symbols.varied.isdisjoint(fact.names)
            and len(setting.bare.intersection(fact.names, symbols.met)) > 1
        ):
            yield f"the symbols of a derivative may depend on each other: {fact.text}"


def _as_set(setting: Setting, name: str) -> Kind | None:
    return setting.kinds[name, 0] if setting.sort(name) == "set" else None


def _sorts(found: Translation) -> Iterator[str]:
    """What uses neither order nor commutation holds whatever the symbols are."""
    symbols = found.symbols
    setting = found.setting
    unsorted = {
        name: fact
        for name in sorted(symbols.met)
        if (fact := setting.has(name, "any sort") or setting.opaque.get("numbers") or _as_set(setting, name))
        if not found.rank(name) or setting.sort(name) in ("vector", "matrix")
        if name not in symbols.functions and not setting.has(name, "real", "each", firmly=True)
        if setting.sort(name) not in ("scalar", "integer") and not is_compared(setting, name)
        if name not in symbols.sets
    }

    def held(term: Term) -> set[str]:
        return {*map(found.owner, term.walk())} & unsorted.keys()

    for part in found.step.walk() if unsorted else ():
        factors = part.args if part.op == "mul" else part.args[:1] * 2 if part.op in ("pow", "exp") else ()
        commutes = sum(bool(held(factor)) for factor in factors) < 2 or len(held(part)) < 2
        if (part.op in _ORDERED or not commutes) and (names := held(part)):
            yield f"{min(names)} may not be a real number: {unsorted[min(names)].text}"


def _cases(found: Translation) -> Iterator[str]:
    """Hypotheses such as x >= 1 and x <= 1 belong to different cases."""
    bounds = {
        formula.args if formula.op == "le" else formula.args[::-1]: fact.text
        for formula, fact in found.given
        if isinstance(fact, Hypothesis) and formula.op in ("le", "ge")
    }
    for ends, text in bounds.items():
        if bounds.get(ends[::-1], text) != text:
            yield f"{text} and {bounds[ends[::-1]]} may belong to different cases"
