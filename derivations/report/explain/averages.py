"""The wording of the rules of expectations and sums."""

from derivations.report.document import Text, listing
from derivations.report.explain.forms import neat
from derivations.report.explain.logic import unless_plain
from derivations.report.explain.outline import Node
from derivations.report.explain.prose import Prose, Wording, arguing, readable
from derivations.terms import Term, apply

_BRIEF = 10  # parts of a formula


def outcome(prose: Prose, node: Node) -> Node:
    if prose.is_blank and node.claim.op == "surely" and prose.is_outermost:
        prose.say("We argue at each outcome.")
    inner = node.children[0]
    prose.stated = inner.claim if prose.stated is node.claim else prose.stated
    return inner


def by_averaging(node: Node) -> Text:
    """The grounds of a claim that is a plain pointwise relation, averaged."""
    step = node.essence()
    if step.rule != "average" or not step.children[-2].is_plain or step.claim not in step.learnt():
        return ()
    pointwise = readable(step.children[-2].claim)
    if pointwise.size > _BRIEF:
        return ("by linearity" if pointwise.op == "eq" else "as the same holds at each outcome",)
    return ("since ", pointwise, " at each outcome")


def term_by_term(prose: Prose, each: Node, where: str, then: str, node: Node) -> Node:
    """A relation between the terms, and the one that it gives between their means or sums."""
    rest = node.children[-1]
    if each.is_short:
        prose.affirm(f"{where.capitalize()},", readable(each.claim), each.grounds())
    else:
        prose.aim(f"We show that, {where},", each)
        prose.parts([((), arguing(each))])
    if node.claim in rest.goal.hypotheses:
        prose.say(f"{then} gives the claim.")
    elif learnt := node.learnt():
        prose.say(f"{then} gives")
        prose.state(*map(readable, learnt))
    return rest


def average(prose: Prose, node: Node) -> Node:
    *means, pointwise, rest = node.children
    if node.args[0].op == "eq" and pointwise.is_plain and node.claim not in rest.goal.hypotheses:
        if learnt := node.learnt():
            prose.say("By linearity of the expectation,")
            prose.state(*map(neat, learnt))
    else:
        term_by_term(prose, pointwise, "at each outcome", "Taking expectations", node)
    _finite(prose, means)
    return rest


def _finite(prose: Prose, means: list[Node]) -> None:
    """The means that are not finite by hypothesis, each once."""
    for step in (mean.essence() for mean in means):
        if step.rule == "dominated" and step.args[2] and prose.first_mention(step.claim):
            others = listing([neat(other) for other in step.args[2]])
            prose.say(
                "(The mean of ", neat(step.claim.args[0]), " is finite, by comparison with ", *others, ".)"
            )


def dominated(prose: Prose, node: Node) -> None:
    *others, below = node.children
    prose.say("Almost surely")
    prose.state(readable(below.claim), end=",")
    prose.say(
        "and the right side has a finite mean." if others else "and a bounded quantity has a finite mean."
    )
    if not below.is_plain:
        prose.parts([((), arguing(below))])


def condition(prose: Prose, node: Node) -> Node:
    (y, p, x), g = node.args[0].args, node.args[1]
    rest = node.children[1]
    mixed: list[Term] = [h for h in rest.goal.hypotheses if h.op == "eq" and h.args[0] is apply("E", g)]
    prose.say("Given ", x, ", the label ", y, " is 1 with probability ", p, ". Averaging over it,")
    prose.state(mixed[-1])
    _finite(prose, [node.children[0]])
    return rest


def summation(prose: Prose, node: Node) -> Node:
    *integrable, each, _ = node.children
    for condition in integrable:
        unless_plain(prose, condition)
    if integrable:
        return term_by_term(prose, each, "at each point", "Integrating", node)
    return term_by_term(prose, each, "term by term", "Summing", node)


WORDINGS: dict[str, Wording] = {
    "outcome": outcome,
    "average": average,
    "dominated": dominated,
    "condition": condition,
    "summation": summation,
}
