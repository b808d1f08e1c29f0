"""Whether a step is one slip of the pen away from a statement that holds.

If it is, the step was miscopied, and is not waiting for some condition that the words around it may hint at.
An edit is *telling* if the only condition that would excuse it is one that nobody leaves unsaid: a wrong
coefficient is right only where its term is 0. A lost square is right for a bit or a unit vector, and a wrong
sign for a symmetric distribution, so those tell less.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from fractions import Fraction
from itertools import combinations, islice
from typing import Any, NamedTuple, cast

from derivations.kernel import Refutation
from derivations.kernel.polynomials import TooLarge
from derivations.notes.context.facts import Hypothesis, Question
from derivations.notes.context.names import is_constant, is_range, names_in, plain_name, reference
from derivations.notes.meaning.problems import Translation, step_like, translate
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.symbols import Unsupported
from derivations.notes.steps import proving
from derivations.notes.steps.caution import has_kinks, undeclared
from derivations.notes.steps.counterexamples import Point, counterexample
from derivations.notes.steps.usual_ranges import usual_sizes
from derivations.syntax.formulas import tree as t
from derivations.terms import Problem, substitute

MAX_EDITS, _WORK = 400, 100
_FLIPPED = {"le": "ge", "lt": "ge", "ge": "le", "gt": "le"}
_FACTORS = tuple(t.Number(Fraction(n, d)) for n, d in ((2, 1), (1, 2), (-2, 1), (4, 1), (1, 4), (-1, 2)))
_OPPOSITES = {"min": "max", "max": "min", "inf": "sup", "sup": "inf", "prod": "sum"}
_ONE, _TWO = t.Number(Fraction(1)), t.Number(Fraction(2))


class _Edits(NamedTuple):
    """Which edits to make."""

    signs: bool
    #: The symbols that may gain or lose a power, or be put in as a factor. None stands for all.
    powers: frozenset[str] | None
    #: In an inequality, a reciprocal or the square of a product would only make it slack.
    exact: bool
    smooth: bool
    #: The symbols that may have been left out of a product.
    factors: tuple[t.Symbol, ...] = ()

    def may_raise(self, node: t.Node) -> bool:
        if not self.exact:
            return plain_name(node) in (self.powers or ())
        inner = node.items[0] if isinstance(node, t.Bracket) and len(node.items) == 1 else node
        compound = isinstance(inner, t.Add) and len(inner.terms) > 1
        return self.powers is None or compound or self.powers.issuperset(names_in(node))

    def scaled(self, node: t.Node) -> Iterator[t.Node]:
        if self.signs:
            yield t.Add(("-",), (node,))
        yield from (t.Binary("cdot", c, node) for c in _FACTORS if self.signs or c.value > 0)

    def here(self, node: t.Node) -> Iterator[t.Node]:
        match node:
            case t.Add(signs, terms):
                for k, term in enumerate(terms):
                    for changed in self.scaled(term):
                        yield t.Add(signs, (*terms[:k], changed, *terms[k + 1 :]))
            case t.Apply("exp" | "tanh", (argument,)):
                yield from (replace(node, arguments=(changed,)) for changed in self.scaled(argument))
            case t.Script(t.Symbol("e"), (), t.Node() as argument):
                yield from (replace(node, sup=changed) for changed in self.scaled(argument))
            case t.Script(base, _, t.Node() as power) if plain_name(power) and self.may_raise(base):
                yield from (replace(node, sup=t.Add(("+", sign), (power, _ONE))) for sign in "+-")
            case t.Script(base, _, t.Add(_, (power, t.Number()))) if self.may_raise(base):
                yield replace(node, sup=power)
            case t.Number(value):
                yield from (t.Number(new) for new in (value + 1, value - 1, 2 * value, value / 2) if new)
            case t.Quotient(top, bottom) if self.exact:
                yield t.Quotient(top, t.Add(("+", "-"), (_ONE, bottom)))
                yield from (t.Quotient(bottom, top), top) if self.may_raise(bottom) else ()
            case t.Apply("min" | "max" as name):
                yield replace(node, function=_OPPOSITES[name])
            case t.Big("min" | "max" | "inf" | "sup" | "prod" as name):
                yield replace(node, kind=_OPPOSITES[name])
            case t.Symbol() if self.signs and self.may_raise(node):
                yield from (t.Bracket("()", (t.Add(("+", sign), (node, _ONE)),)) for sign in "+-")
            case t.Apply("sqrt", (argument,)) if self.may_raise(argument):
                yield t.Bracket("()", (argument,))
            case t.Bracket("()", (inner,), ()):
                yield from (t.Bracket("()", (changed,)) for changed in self.scaled(inner))
            case t.Run(factors) if self.powers is None:
                for k in range(len(factors) - 1):
                    yield t.Run((*factors[:k], factors[k + 1], factors[k], *factors[k + 2 :]))
        if isinstance(node, t.Add):
            constant = self.exact and any(isinstance(term, t.Number) for term in node.terms)
            yield from _with_sign(node) if constant and self.smooth else ()
            yield from _with_factor(node, self.factors)
        raisable = reference(node) is not None or isinstance(
            node, t.Norm | t.Inner | t.Bracket | t.Statistic | t.Run
        )
        if raisable and self.may_raise(node):
            yield from (t.Script(node, sup=_TWO), t.Quotient(_ONE, node), t.Apply("sqrt", (node,)))[
                : 3 if self.exact else 1
            ]

    def anywhere(self, node: t.Node) -> Iterator[t.Node]:
        yield from self.here(node)
        for slot in fields(node):
            value = getattr(node, slot.name)
            if slot.name in ("variables", "variable", "under", "kind", "sub"):
                continue
            if isinstance(node, t.Script) and isinstance(value, t.Number) and not self.may_raise(node.base):
                continue
            if isinstance(value, t.Node):
                yield from (replace(node, **{slot.name: new}) for new in self.anywhere(value))  # type: ignore[arg-type]
            elif isinstance(value, tuple):
                for k, item in enumerate(value):
                    for new in self.anywhere(item) if isinstance(item, t.Node) else ():
                        yield replace(node, **{slot.name: (*value[:k], new, *value[k + 1 :])})  # type: ignore[arg-type]


def _ranged(found: Translation) -> frozenset[str]:
    """The sizes, and the numbers that are given an interval: none of them is secretly 1."""
    symbols = found.symbols
    names = found.sizes & found.setting.counters
    for _, fact in found.given:
        if isinstance(fact, Hypothesis) and isinstance(fact.formula, t.Chain) and is_range(fact.formula):
            names |= set(fact.names) if fact.formula.relations[0].kind != "eq" else set()
        elif isinstance(chain := next(iter(getattr(fact, "arguments", ())), None), t.Chain) and fact:
            listed = isinstance(chain.members[-1], t.Bracket) and chain.members[-1].shape == "{}"
            names |= set() if listed else set(fact.names)
    names |= {name for name in symbols.met if found.setting.has(name, "nonzero")}
    return frozenset(name for name in names if not found.setting.is_random(name))


def _with_sign(side: t.Node) -> Iterator[t.Node]:
    if isinstance(side, t.Add) and len(side.terms) > 1:
        for k, sign in enumerate(side.signs):
            yield replace(side, signs=(*side.signs[:k], "-" if sign == "+" else "+", *side.signs[k + 1 :]))


def _with_factor(side: t.Node, factors: tuple[t.Symbol, ...]) -> Iterator[t.Node]:
    terms, signs = (side.terms, side.signs) if isinstance(side, t.Add) else ((side,), ("+",))
    for factor in factors:
        for k, term in enumerate(terms):
            for changed in (t.Binary("cdot", factor, term), t.Quotient(term, factor)):
                yield t.Add(signs, (*terms[:k], changed, *terms[k + 1 :]))


def _letters(node: t.Node) -> list[t.Symbol]:
    return list(dict.fromkeys(part for part in t.walk(node) if isinstance(part, t.Symbol)))


def _swapped(node: t.Node, a: t.Symbol, b: t.Symbol) -> t.Node:
    def swap(value: Any) -> Any:
        if isinstance(value, t.Symbol):
            return {a: b, b: a}.get(value, value)
        if isinstance(value, t.Node):
            return replace(value, **{slot.name: swap(getattr(value, slot.name)) for slot in fields(value)})
        return tuple(map(swap, value)) if isinstance(value, tuple) else value

    return cast(t.Node, swap(node))


def _near_misses(found: Translation, *, telling: bool) -> Iterator[Question]:
    symbols = found.symbols
    question, ranged = found.setting.question, _ranged(found)
    exact = question.relation == "eq"
    signs = not (found.setting.statistics or symbols.functions or has_kinks(found))
    premises = (f for _, f in found.given if isinstance(f, Hypothesis) and f.firm and len(f.names) > 1)
    bounds = frozenset(name for premise in premises for name in premise.names)
    factors = tuple(t.Symbol(name) for name in sorted(ranged)[:3] if name.isalpha() and exact)
    # A lone letter of which nothing is said may stand for 1.
    wary = telling or (len(symbols.met) == 1 and bool(undeclared(found)) and not symbols.varied)
    powers = bounds if not exact else ranged if wary else None
    edits = _Edits(signs and exact, powers, exact, not has_kinks(found), factors)
    # In `max_a Q(a) <= Q(b)` the direction says something about b.
    if question.relation in _FLIPPED and (not telling or found.names[0] == found.names[1]):
        yield replace(question, relation=_FLIPPED[question.relation])
    for side in ("right", "left"):
        node = getattr(question, side)
        whole = [*edits.scaled(node), *_with_sign(node), *_with_factor(t.Bracket("()", (node,)), factors)]
        whole += [t.Add(("+", sign), (node, _ONE)) for sign in "+-"]
        if signs and not telling:
            whole += [_swapped(node, *pair) for pair in combinations(_letters(node)[:4], 2)]
        # Twice a sum bounds the square of a sum, whether or not a cross term is known to be negative.
        if not exact:
            sums = any(isinstance(p, t.Add) and len(p.terms) > 1 for p in (question.left, question.right))
            whole = [] if sums or telling else [*edits.scaled(node)]
        for changed in (*whole, *edits.anywhere(node)):
            edited = replace(question, right=changed) if side == "right" else replace(question, left=changed)
            if edited.left != edited.right:
                yield edited


def _is_sure(edited: Translation, point: Point, *, searched: bool) -> bool:
    """Whether it is proved, at least for the point's counts, or, where that will do, survives a search."""
    problem = edited.problem(*usual_sizes(edited))
    whole = (formula.args[0] for formula in problem.given if formula.op == "integer")
    counts = {v: point.values[v] for v in whole if v in point.values}
    instance = Problem(substitute(problem.claim, counts), tuple(substitute(f, counts) for f in problem.given))
    if proving.holds(instance, _WORK) or (counts and edited.sizes and proving.holds(problem, _WORK)):
        return True
    return searched and counterexample(problem, thorough=True) is None


def _holds(question: Question, found: Translation, point: Point) -> bool:
    """Whether it holds where the step failed, has no counterexample, and says more than `x = x`."""
    if not point.meets(step_like(found, question)):
        return False
    setting = Setting(question)
    edited = translate(setting, firmly=False, values=found.values)
    if counterexample(edited.problem(*usual_sizes(edited)), thorough=False) is not None:
        return False
    # A false equation fails nearly everywhere, but a false inequality may fail only far out.
    flipped = question.relation != found.setting.question.relation
    if question.relation != "eq" and not _is_sure(
        edited, point, searched=flipped or bool(setting.statistics)
    ):
        return False
    return bool(found.symbols.used) or len(set(edited.sides)) != 1


def is_slip(found: Translation, refutation: Refutation, *, telling: bool) -> bool:
    """Whether one small edit leaves the step with no counterexample."""
    question, point = found.setting.question, Point(refutation.model)
    if question.relation == "eq" and has_kinks(found) and any(map(is_constant, found.setting.sides)):
        return False
    for edited in islice(_near_misses(found, telling=telling), MAX_EDITS):
        with suppress(Unsupported, TooLarge, ArithmeticError):
            if _holds(edited, found, point):
                return True
    return False
