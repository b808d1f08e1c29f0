"""Terms in the claim syntax. With the same declarations, reading the text gives the same term back."""

from collections.abc import Iterable
from enum import IntEnum
from fractions import Fraction

from derivations.terms import shorthand as short
from derivations.terms.binders import is_indexed, limits
from derivations.terms.binding import is_process
from derivations.terms.build import EULER, TRUE, is_chain
from derivations.terms.numerals import MANY_ZEROS, decimal, scientific
from derivations.terms.operators import MOMENTS
from derivations.terms.sequences import EVAL, sign_count, vectors_in
from derivations.terms.tree import Term, lift

_RELATIONS = {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "=",
    "ne": "!=",
    "equal": "=",
    "same_set": "=",
}
_SPELT = {"sums": "sum"}


class Level(IntEnum):
    """How tightly a piece of notation holds together."""

    QUANTIFIER = 0
    OR = 1
    AND = 2
    NOT = 3
    RELATION = 4
    SUM = 5
    PRODUCT = 6
    SIGNED = 7
    POWER = 8
    ATOM = 9


def to_text(term: Term) -> str:
    """The term with the fewest brackets that keep its tree, and with every `*` written."""
    return _write(term)[0]


def _at(level: Level, term: Term) -> str:
    text, own = _write(term)
    return text if own >= level else f"({text})"


def _later(level: Level, term: Term) -> str:
    """An operand that follows a sign, so that it may not begin with another."""
    text = _at(level, term)
    return f"({text})" if text.startswith("-") else text


def _write(term: Term) -> tuple[str, Level]:
    match term:
        case Term("num"):
            return _number(term.value)
        case Term("var" | "rvar"):
            return term.name, Level.ATOM
        case Term(op, ()):
            return op, Level.ATOM
        case Term("add" | "mul" | "and" | "or", (only,)):
            return _write(only)
        case Term("add", (first, *rest)):
            return " ".join([_at(Level.PRODUCT, first), *map(_summand, rest)]), Level.SUM
        case Term("mul", (first, *rest)):
            factors = [_at(Level.SIGNED if first.op == "mul" else Level.PRODUCT, first)]
            factors += [_later(Level.POWER, factor) for factor in rest]
            if factors[0].lstrip("-").isdigit() and rest[0].op == "num" and factors[1].startswith("10^"):
                factors[1] = f"({factors[1]})"  # 3*10^20 is one number
            return "*".join(factors), Level.PRODUCT
        case Term("div", (top, bottom)):
            above = _at(Level.SIGNED if top.op == "num" else Level.PRODUCT, top)  # (1/2)/x, not 1/2/x
            return f"{above}/{_later(Level.POWER, bottom)}", Level.PRODUCT
        case Term("neg", (inner,)):
            return f"-{_at(Level.POWER, inner)}", Level.SIGNED
        case Term("pow", (base, power)):
            # Unbracketed, e^x is read as exp(x), and 10^20 as one number.
            large = power.op == "num" and power.value.denominator == 1 and power.value >= MANY_ZEROS
            special = base is EULER or (base is lift(10) and large)
            below = f"({to_text(base)})" if special else _at(Level.ATOM, base)
            return f"{below}^{_at(Level.ATOM, power)}", Level.POWER
        case Term(op, (left, right)) if op in _RELATIONS:
            return f"{to_text(left)} {_RELATIONS[op]} {to_text(right)}", Level.RELATION
        case Term("and", links) if is_chain(term):
            steps = (f"{_RELATIONS[link.op]} {to_text(link.args[1])}" for link in links)
            return " ".join([to_text(links[0].args[0]), *steps]), Level.RELATION
        case Term("and" | "or" as op, parts):
            level = Level.AND if op == "and" else Level.OR
            return f" {op} ".join(_at(Level(level + 1), part) for part in parts), level
        case Term("not", (inner,)):
            return f"not {_at(Level.ATOM, inner)}", Level.NOT
        case Term(op, (inner,)) if op in MOMENTS:
            return f"{op}[{to_text(inner)}]", Level.ATOM
        case Term("piecewise", args):
            pieces = (f"({to_text(v)}, {to_text(c)})" for v, c in zip(args[::2], args[1::2], strict=True))
            return f"piecewise({', '.join(pieces)})", Level.ATOM
        case Term("sup" | "inf" | "forall" | "exists" as op, (bound, where, body)) if where is TRUE:
            return f"{op}({bound.name}, {to_text(body)})", Level.ATOM
        case Term("Esign", (bound, _, body)) if (count := sign_count(term)) is not None:
            return f"Esign({', '.join(map(to_text, (bound, count, body)))})", Level.ATOM
        case Term("member", (member, Term("var") as collection)):
            return f"{to_text(member)} in {collection.name}", Level.RELATION
        case Term("call", (Term("var") as member, Term("var" | "rvar" | "call" | "entry") as x)) if (
            term.name == EVAL
        ):
            return f"{member.name}({to_text(x)})", Level.ATOM
        case Term("sqrt", (square,)) if (pair := vectors_in(square)) and pair[0] is pair[1]:
            return f"norm({to_text(pair[0])})", Level.ATOM
        case Term("sum") if pair := vectors_in(term):
            if pair[0] is pair[1]:
                return f"norm({to_text(pair[0])})^2", Level.POWER
            return f"inner({to_text(pair[0])}, {to_text(pair[1])})", Level.ATOM
    head = term.name if term.data is not None else _SPELT.get(term.op, term.op)
    if (written := _shorthand(term)) is not None:
        return written
    if is_indexed(term):
        return (
            f"{head}({', '.join(map(to_text, (term.args[0], *limits(term), term.args[2])))})",
            Level.ATOM,
        )
    return f"{head}({', '.join(map(to_text, term.args))})", Level.ATOM


def _shorthand(term: Term) -> tuple[str, Level] | None:
    """Arrays, sets, functions and conditioning, where they have a notation of their own."""
    match term:
        case _ if short.is_named(term):
            return _write(term.args[0])
        case Term("event", (name,)) if name.op == "rvar" or is_process(name):
            return _write(name)
        case Term("call", (*indices, _)) if is_process(term):
            return f"{term.name}({_listed(indices)})", Level.ATOM
        case Term("plus", (first, *rest)):
            signed = (("+", part) if (bare := short.negated(part)) is None else ("-", bare) for part in rest)
            later = (f"{sign} {_later(Level.PRODUCT, part)}" for sign, part in signed)
            return " ".join([_at(Level.PRODUCT, first), *later]), Level.SUM
        case Term("scale", (factor, a)) if factor is lift(-1):
            return f"-{_at(Level.POWER, a)}", Level.SIGNED
        case Term("scale", (Term("div", (top, bottom)), a)) if top is lift(1):
            return f"{_at(Level.PRODUCT, a)}/{_later(Level.POWER, bottom)}", Level.PRODUCT
        case Term("scale", (factor, a)):
            return f"{_at(Level.PRODUCT, factor)}*{_later(Level.POWER, a)}", Level.PRODUCT
        case Term("matmul", (a, b)):
            return (
                f"{_at(Level.PRODUCT if a.op == 'matmul' else Level.POWER, a)}*{_later(Level.POWER, b)}",
                Level.PRODUCT,
            )
        case Term("at", (Term("array", (Term("var" | "rvar") as name, _, columns)), i, j)):
            simple = str(i).isdigit() or (i.op == "var" and len(i.name) == 1)
            if simple and j is columns is lift(1) and "_" not in name.name:
                return f"{name}_{i}", Level.ATOM
        case Term("matrix", (_, columns, *entries)):
            width = int(columns.value)
            rows = [_listed(entries[k : k + width]) for k in range(0, len(entries), width)]
            return f"[{', '.join(rows if width == 1 else (f'[{row}]' for row in rows))}]", Level.ATOM
        case Term("space", (rows, columns)):
            letters = all(size.op == "var" and len(size.name) == 1 for size in term.args)
            times = "x" if letters else "×"  # `2 x 2` and `dim x dim` are not read
            size = (
                _at(Level.ATOM, rows)
                if columns is lift(1)
                else f"({_at(Level.ATOM, rows)} {times} {_at(Level.ATOM, columns)})"
            )
            return f"R^{size}", Level.ATOM
        case Term("member", (x, collection)) if collection.op == "space":
            return f"{to_text(x)} in {to_text(collection)}", Level.RELATION
        case Term("lambda") if (named := short.function_name(term)) and not named[1]:
            return named[0], Level.ATOM
        case Term("derivative", (f, x)) if named := short.function_name(f):
            return f"{named[0]}{chr(39) * (named[1] + 1)}({to_text(x)})", Level.ATOM
        case Term("mean", (a,)):
            return f"E[{to_text(a)}]", Level.ATOM
        case Term("Pgiven" | "Egiven" as op, (a, b)):
            return f"{op[0]}[{to_text(a)} | {to_text(b)}]", Level.ATOM
        case Term("value") if found := short.conditioned(term):
            g, given, point = found
            return f"E[{to_text(g)} | {_listed(given)}{'' if point is None else f' = {point}'}]", Level.ATOM
    return None


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(to_text, terms))


def _summand(term: Term) -> str:
    if term.op == "neg" or (term.op == "num" and term.value < 0):
        return f"- {_later(Level.PRODUCT, term.args[0] if term.args else -term)}"
    return f"+ {_later(Level.PRODUCT, term)}"


def _number(value: Fraction) -> tuple[str, Level]:
    if value < 0:
        text, level = _number(-value)
        return f"-{text}", min(level, Level.SIGNED)
    if value.denominator == 1:
        head, zeros = scientific(value.numerator)
        if not zeros:
            return head, Level.ATOM
        return (f"10^{zeros}", Level.POWER) if head == "1" else (f"{head}*10^{zeros}", Level.PRODUCT)
    if written := decimal(value):
        return written, Level.ATOM
    return f"{to_text(lift(value.numerator))}/{_at(Level.POWER, lift(value.denominator))}", Level.PRODUCT
