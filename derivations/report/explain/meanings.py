"""The wording of the rules of definitions, of the chain rule, and of multiplying out arrays."""

from derivations.report.explain.logic import unless_plain
from derivations.report.explain.outline import Node
from derivations.report.explain.prose import Prose, Wording, readable


def _restated(words: str) -> Wording:
    """The wording of a rule that puts the claim, or some hypotheses, in another form."""

    def wording(prose: Prose, node: Node) -> Node:
        (after,) = node.children
        if learnt := node.learnt():
            prose.say(f"{words}, the hypotheses give")
            prose.state(*map(readable, learnt))
        if after.claim is not node.claim:
            prose.aim(f"{words}, we have to show", after)
        return after

    return wording


def _concluding(words: str) -> Wording:
    """The wording of a rule that adds facts, once its side conditions are shown."""

    def wording(prose: Prose, node: Node) -> Node:
        for condition in node.children[:-1]:
            unless_plain(prose, condition)
        if learnt := [fact for fact in node.learnt() if fact.op != "differentiable_at"]:
            prose.say(words)
            prose.state(*map(readable, learnt))
        return node.children[-1]

    return wording


def coefficients(prose: Prose, node: Node) -> None:
    equations = node.args[0]
    for side in node.children:
        unless_plain(prose, side)
    if equations:
        prose.say("Multiplying out, the two sides differ by a combination of")
        prose.state(*equations)
    else:
        prose.say("The two sides multiply out to the same thing.")


def axiom(prose: Prose, node: Node) -> None:
    prose.say("This is an axiom.")


WORDINGS: dict[str, Wording] = {
    "unfold": _restated("By definition"),
    "entries": _restated("Written out"),
    "multiply_out": _restated("Multiplying out"),
    "extensionality": _concluding("So"),
    "differentiate": _concluding("By the chain rule,"),
    "leading": _concluding("By the leading terms,"),
    "coefficients": coefficients,
    "axiom": axiom,
}
