"""The wording of arguments by derivatives: "Let g(t) = ...; g(0) = g'(0) = 0, and g'' >= 0 because ..."."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from derivations.kernel import Goal, gap
from derivations.kernel.bounds import bounds
from derivations.report.claims import decimal_math
from derivations.report.document import Math, Text, listing
from derivations.report.explain.forms import is_positive, neat, signed, simplest, times
from derivations.report.explain.outline import Node
from derivations.report.explain.prose import Part, Prose, Wording, arguing
from derivations.report.sides import decimal
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, call, derivative, eq, lift, var

_SLOPES = ("slope", "slope_from_limit")
_MOST_PRIMES = 4
_LONG_VALUE = 16  # characters


class Function(NamedTuple):
    name: str
    x: Term
    body: Term

    def at(self, value: Term) -> Term:
        return call(self.name, value)

    @property
    def definition(self) -> Term:
        return eq(self.at(self.x), self.body)


class Branch(NamedTuple):
    """A step whose claim is about the sign of `scale` times the function under discussion."""

    node: Node
    scale: Fraction

    def sign_of(self, term: Term) -> Term:
        return signed(term, 1 if self.scale > 0 else -1, strict=gap(self.node.claim)[0] == "lt")


def factored_out(node: Node) -> tuple[Term, Node]:
    """All that a run of `factor` steps divides by, and the step after the run."""
    multiplier, node = ONE, node.essence()
    while node.rule == "factor":
        multiplier, node = neat(multiplier * node.args[1]), node.children[0].essence()
    return multiplier, node


def two_sided(node: Node) -> bool:
    """Whether the step takes the two sides of an anchor apart, to start from it on each."""
    if node.rule != "cases":
        return False
    a, b = (child.essence() for child in node.children)
    return a.rule == b.rule == "slope" and a.args[:2] == b.args[:2] and a.args[2] != b.args[2]


def is_slope(node: Node) -> bool:
    return node.rule in _SLOPES or node.rule == "concave" or two_sided(node)


def divide(prose: Prose, node: Node, multiplier: Term) -> None:
    """Open a sentence with what the claim is divided by."""
    if not is_positive(node.goal, multiplier):
        prose.say("As the difference of the two sides has the factor")
        prose.state(multiplier if node.claim.op == "eq" else multiplier >= 0, end=",")
        return
    inverse = times(1 / multiplier)
    prose.say("Multiplying by" if inverse.size < multiplier.size else "Dividing by")
    prose.state(min(multiplier, inverse, key=lambda term: term.size) > 0, end=",")


def _named(prose: Prose, node: Node) -> Function:
    x = (node.children[0].essence() if node.rule == "cases" else node).args[0]
    return Function(prose.new_function(), x, neat(gap(node.claim)[1]))


def _introduce(prose: Prose, node: Node) -> tuple[Function, Node]:
    """Give a name to what is differentiated, and say what it has to do with the claim."""
    multiplier, last = factored_out(node)
    g = _named(prose, last)
    wanted = Branch(last, Fraction(1)).sign_of(g.at(g.x))
    if multiplier.op == "num":
        prose.say("Let")
        prose.state(g.definition, end=",")
        prose.say("so that we need ", wanted, ".")
    else:
        divide(prose, node, multiplier)
        prose.say("we need ", wanted, ", where")
        prose.state(g.definition)
    return g, last


def slopes(prose: Prose, node: Node) -> None:
    _study(prose, *_introduce(prose, node))


def _study(prose: Prose, g: Function, node: Node) -> None:
    if node.rule == "concave":
        _concave(prose, g, node)
        return
    starts = [child.essence() for child in node.children] if node.rule == "cases" else [node]
    branches = [Branch(start, Fraction(1)) for start in starts]
    derivatives: list[Term] = []
    zeros: list[Term] = []
    values: list[Text] = []
    pending: list[Part] = []
    while True:
        _at_anchor(g, branches, zeros, values, pending)
        pending += _regularity([branch.node for branch in branches])
        branches = [Branch(b.node.children[3], b.scale * b.node.args[2]) for b in branches]
        g = _differentiate(g, branches)
        derivatives.append(g.definition)
        deeper = [_next_slope(branch, start) for branch, start in zip(branches, starts, strict=True)]
        if None in deeper or len(derivatives) == _MOST_PRIMES:
            break
        branches = [branch for branch in deeper if branch is not None]
    prose.say("Differentiating,")
    prose.state(*derivatives)
    vanishing = [(all_of(map(eq, zeros, [*zeros[1:], ZERO])),)] if zeros else []
    known = listing([*vanishing, *values])
    prose.say(*(("Since ", *known, ", it") if known else ("It",)), " is enough that")
    _finish(prose, g, branches, pending)


def _next_slope(branch: Branch, start: Node) -> Branch | None:
    """The same argument again, for the derivative itself rather than for a factor of it."""
    multiplier, last = factored_out(branch.node)
    if (
        multiplier.op == "num"
        and multiplier.value
        and last.rule == start.rule
        and last.args[:3] == start.args[:3]
    ):
        return Branch(last, branch.scale / multiplier.value)
    return None


def _shared(branches: list[Branch]) -> Goal:
    first, *others = (branch.node.goal for branch in branches)
    return first.keeping(lambda h: all(h in other.hypotheses for other in others))


def _differentiate(g: Function, branches: list[Branch], order: int = 1) -> Function:
    """The derivative, in the form that the proof goes on with if that is not much longer than the best."""
    multiplier, last = factored_out(branches[0].node)
    used = times(lift(1 / branches[0].scale), multiplier, gap(last.claim)[1])
    raw = reduce(derivative, [g.x] * order, g.body)
    favoured = [used] if last is not branches[0].node.essence() and not is_slope(last) else []
    return Function(g.name + "'" * order, g.x, simplest(_shared(branches), raw, *favoured))


def _value(node: Node, scale: Fraction) -> Term:
    """The function's value at an end, from the claim about it."""
    return simplest(node.goal, times(lift(1 / scale), gap(node.claim)[1]))


def _signed_value(end: Branch, value: Term, *before: Term) -> Text:
    """`g(a) = value >= 0`, or without `before` the value alone, as a decimal if it is a long constant."""
    if value is ZERO or (value.op == "num" and before):
        return (eq(before[0], value) if before else value,)
    if before and not value.free and len(str(value)) > _LONG_VALUE and (digits := decimal(value, 3)):
        return (before[0], " is about ", decimal_math(digits))
    return (all_of((*(eq(name, value) for name in before), end.sign_of(value))),)


def _at_anchor(
    g: Function, branches: list[Branch], zeros: list[Term], values: list[Text], pending: list[Part]
) -> None:
    lead: Text
    for node, scale in branches:
        (x, anchor, side, _), end = node.args, Branch(node.children[4], scale)
        value = _value(*end)
        if node.rule == "slope":
            anchor = neat(anchor)
            if value is ZERO:
                zeros += [] if g.at(anchor) in zeros else [g.at(anchor)]
                continue
            words, lead = _signed_value(end, value, g.at(anchor)), ("At ", eq(x, anchor), ".")
        else:
            far = Math("-infinity", r"-\infty") if side > 0 else Math("infinity", r"\infty")
            towards = (" as ", x, " tends to ", anchor[0] if anchor else far)
            words, lead = (
                (g.at(x), " tends to ", *_signed_value(end, value), *towards),
                ("The limit.",),
            )
        if words not in values:
            values.append(words)
            pending += _unless_evident(lead, end, value)


def _unless_evident(lead: Text, end: Branch, value: Term) -> list[Part]:
    if end.node.is_plain or not value.free:
        return []
    return [(lead, arguing(end.node, stating=True, form=end.sign_of(value)))]


def _regularity(nodes: list[Node]) -> list[Part]:
    """The conditions of the mean value theorem, where they are not routine."""
    checks: list[tuple[str, Node]] = []
    leads = ("The range.", "Continuity.", "Smoothness.")
    for lead, whole in (pair for node in nodes for pair in zip(leads, node.children[:3], strict=True)):
        for check in whole.essence().children if whole.essence().rule == "split" else (whole,):
            if not check.is_evident and not any(check.restates(earlier) for _, earlier in checks):
                checks.append((lead, check))
    return [((lead,), arguing(check, stating=True)) for lead, check in checks]


def _range(goal: Goal, x: Term, *, whole: bool) -> Term:
    """Where x lies: between two ends, or only on which side of the anchor, whose bound comes first."""
    ends = bounds(goal.hypotheses, x)
    far = next((end for end in ends if end.side != ends[0].side), None) if whole else None
    if far is not None:
        return all_of(end.on(x) for end in sorted((ends[0], far), key=lambda end: end.side))
    if not ends:
        return TRUE
    return apply("gt" if ends[0].side < 0 else "lt", x, ends[0].value)


def _finish(prose: Prose, g: Function, branches: list[Branch], pending: list[Part]) -> None:
    """End the sentence with the sign that the last derivative needs, and show that it has it."""
    signs = [branch.sign_of(g.at(g.x)) for branch in branches]
    ranges = [_range(branch.node.goal, g.x, whole=len(branches) == 1) for branch in branches]
    needs: list[Text] = [
        (sign,) if where is TRUE else (sign, " for ", where)
        for sign, where in zip(signs, ranges, strict=True)
    ]
    alike = len(branches) == 2 and signs[0] is signs[1]
    prose.say(*((signs[0], " on both sides") if alike else listing(needs)), ".")
    writers = [_sign(g, branch) for branch in branches]
    grounds = {_grounds(branch) for branch in branches}
    if len(grounds) == 1 and (shared := grounds.pop()):
        prose.say("This holds ", *shared, ".", " It remains to check:" if pending else "")
    elif len(branches) == 1 and not pending:
        writers[0](prose)
    else:
        leads = [("Case ", where, ".") if len(ranges) > 1 else ("The derivative.",) for where in ranges]
        pending = [*zip(leads, writers, strict=True), *pending]
    if pending:
        prose.parts(pending)


def _grounds(branch: Branch) -> Text:
    """Why the derivative has its sign, if one clause says it."""
    multiplier, last = factored_out(branch.node)
    if last.is_plain and gap(last.claim)[1].op == "num" and multiplier.op != "num":
        return ("by the signs of the factors",)
    return last.grounds() if last.is_short and multiplier.op == "num" else ()


def _sign(g: Function, branch: Branch) -> Callable[[Prose], None]:
    def write(prose: Prose) -> None:
        if grounds := _grounds(branch):
            prose.say("Then ", branch.sign_of(g.at(g.x)), " ", *grounds, ".")
            return
        multiplier, last = factored_out(branch.node)
        if last is branch.node.essence() and not is_slope(last):
            prose.stated = last.claim
            prose.argue(last)
            return
        scale = times(lift(1 / branch.scale), multiplier)
        outside = times(lift(1 / abs(branch.scale)), multiplier)
        if is_slope(last):
            h = _named(prose, last)
            prose.say("Write")
            prose.state(eq(g.at(g.x), times(scale, h.at(h.x))), end=",")
            prose.say("where")
            prose.state(h.definition)
            wanted = Branch(last, Fraction(1)).sign_of(h.at(h.x))
            prose.say(
                "We need " if scale.op == "num" else "By the sign of the other factors, we need ", wanted, "."
            )
            _study(prose, h, last)
            return
        if outside.op == "num":
            prose.aim("That is, we need", last)
        else:
            prose.say("As")
            prose.state(signed(outside, 1, strict=is_positive(last.goal, outside)), end=",")
            prose.aim("that comes down to", last)
        prose.argue(last)

    return write


def _concave(prose: Prose, g: Function, node: Node) -> None:
    x, low, high, _, by_limits = node.args
    bends = Branch(node.children[3], Fraction(-1))
    second = _differentiate(g, [bends], 2)
    values: list[Text] = []
    pending = _regularity([node])
    for anchor, step in zip(map(neat, (low, high)), node.children[4:], strict=True):
        end = Branch(step, Fraction(1))
        value = _value(*end)
        limit = (g.at(x), " tends to ", *_signed_value(end, value), " at ", anchor)
        values.append(limit if by_limits else _signed_value(end, value, g.at(anchor)))
        pending += _unless_evident(("At ", eq(x, anchor), "."), end, value)
    prose.say("Differentiating twice,")
    prose.state(second.definition)
    prose.say("Since ", *listing(values), ", it is enough that ", var(g.name), " is concave in between:")
    _finish(prose, second, [bends], pending)


WORDINGS: dict[str, Wording] = dict.fromkeys((*_SLOPES, "concave"), slopes)
