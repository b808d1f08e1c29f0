"""The wording of the rules of logic and of algebra."""

from derivations.kernel import gap
from derivations.report import document as doc
from derivations.report.document import Text, listing
from derivations.report.explain import calculus
from derivations.report.explain.forms import neat, times
from derivations.report.explain.outline import KINKS, Node
from derivations.report.explain.prose import Prose, Wording, arguing, readable
from derivations.terms import FALSE, TRUE, Term, conjuncts, eq, lift, negate


def closing(prose: Prose, node: Node) -> None:
    prose.conclude(node)


def unsaid(prose: Prose, node: Node) -> Node:
    return node.children[-1]


def establish(prose: Prose, node: Node, words: str = "We have") -> None:
    """A claim on the way, with its argument."""
    if node.is_short:
        prose.say(words)
        prose.state(readable(node.claim), end="")
        prose.say(*node.grounds(), ".")
    else:
        prose.aim("We first show" if prose.is_blank else "Next we show", node)
        prose.parts([((), arguing(node))])


def have(prose: Prose, node: Node) -> Node:
    lemma, rest = node.children
    if node.is_bookkeeping:
        return rest
    if rest.is_plain and not lemma.is_short and not any(step.rule == "fact" for step in rest.walk()):
        against = node.claim is FALSE
        prose.aim("For a contradiction it is enough to show" if against else "It is enough to show", lemma)
        return lemma
    establish(prose, lemma)
    return rest


def _cases(node: Node) -> list[tuple[list[Term], Node]]:
    """The cases with their conditions, where a case that at once splits again counts as several."""
    found = []
    for test, child in zip((node.args[0], negate(node.args[0])), node.children, strict=True):
        inner = child.essence()
        again = inner.rule == "cases" and not calculus.two_sided(inner)
        found += [([test, *tests], leaf) for tests, leaf in _cases(inner)] if again else [([test], child)]
    return found


def _where(tests: list[Term]) -> Text:
    return listing([readable(test) for test in tests])


def cases(prose: Prose, node: Node) -> Node | None:
    if calculus.two_sided(node):
        return calculus.slopes(prose, node)
    tests = (node.args[0], negate(node.args[0]))
    easy = [k for k, child in enumerate(node.children) if child.is_short]
    if len(easy) == 1:
        prose.say(
            "If ", readable(tests[easy[0]]), ", the claim holds ", *node.children[easy[0]].grounds(), "."
        )
        prose.say("So let ", readable(tests[1 - easy[0]]), ".")
        return node.children[1 - easy[0]]
    found = _cases(node)
    short: dict[Text, list[Text]] = {}
    for where, leaf in found:
        if leaf.is_short:
            short.setdefault(leaf.grounds(), []).append(_where(where))
    prose.say(f"There are {'two' if len(found) == 2 else len(found)} cases.")
    parts = [(("Let ", *_where(where), "."), arguing(leaf)) for where, leaf in found if not leaf.is_short]
    settled = [
        (("If ", *listing(wheres, ", or if "), ", the claim holds ", *grounds, "."), lambda _: None)
        for grounds, wheres in short.items()
    ]
    prose.parts([*settled, *parts])
    return None


def split(prose: Prose, node: Node) -> None:
    prose.say("We take the parts in turn.")
    prose.parts([((), arguing(child, "We show")) for child in node.children])


def _links(node: Node) -> list[Node]:
    step = node.essence()
    return [link for child in step.children for link in _links(child)] if step.rule == "chain" else [node]


def chain(prose: Prose, node: Node) -> None:
    links = _links(node)
    long = [link for link in links if not link.is_short]
    steps = []
    for link in links:
        later = f"step {long.index(link) + 1} below" if link in long and len(long) > 1 else "shown below"
        steps.append(
            doc.Step(link.claim.op, link.claim.args[1], (later,) if link in long else link.grounds())
        )
    prose.say("We have")
    prose.add(doc.Chain(node.claim.args[0], tuple(steps), "."))
    if len(long) == 1:
        arguing(long[0], "It remains to show")(prose)
    elif long:
        prose.parts([((f"Step {k}.",), arguing(link, "We show")) for k, link in enumerate(long, 1)])


def contradiction(prose: Prose, node: Node) -> Node:
    prose.say("Suppose on the contrary that")
    prose.state(readable(negate(node.claim)))
    return node.children[0]


def let(prose: Prose, node: Node) -> Node:
    """A run of new names, each with the step that puts it in."""
    named = []
    while node.rule == "let":
        (name, value), node = node.args, node.children[0].essence()
        if node.rule == "rewrite" and node.args == (value, name):
            node = node.children[1].essence()
        named.append(eq(name, value))
    prose.say("Write")
    prose.state(*named)
    return node


def rewrite(prose: Prose, node: Node) -> Node:
    """A run of substitutions, with the claim that they leave."""
    if node.is_bookkeeping:
        return node.children[1]
    equations = []
    while node.rule == "rewrite" and node.children[0].is_plain:
        equations.append(node.children[0].claim)
        node = node.children[1].essence()
    if not equations:
        establish(prose, node.children[0])
        node = node.children[1]
    elif all(equation.args[0].op in KINKS for equation in equations):
        prose.aim("Here the claim reads", node)
        return node
    else:
        prose.say("Since")
        prose.state(*map(neat, equations), end=",")
    if node.claim is FALSE:
        prose.say(
            "we may substitute in the hypotheses." if equations else "Substitute this in the hypotheses."
        )
    else:
        prose.aim("the claim becomes" if equations else "With this the claim becomes", node)
    return node


def fix(prose: Prose, node: Node) -> Node:
    where = node.learnt()
    prose.say("Fix any ", node.args[0], *((" with ", *_where(where)) if where else ()), ".")
    return node.children[0]


def _in_range(prose: Prose, node: Node) -> None:
    if not node.is_plain:
        establish(prose, node)


def instance(prose: Prose, node: Node) -> Node:
    (hypothesis, value), learnt = node.args, node.learnt()
    _in_range(prose, node.children[0])
    if learnt:
        prose.say("Taking ", value, " for ", hypothesis.args[0], " in what holds for all values gives")
        prose.state(*map(readable, learnt))
    return node.children[1]


def witness(prose: Prose, node: Node) -> Node | None:
    prose.say("Take ", eq(node.claim.args[0], node.args[0]), ".")
    _in_range(prose, node.children[0])
    if node.children[1].claim is TRUE:
        return None
    prose.aim("We must show", node.children[1])
    return node.children[1]


def obtain(prose: Prose, node: Node) -> Node:
    if learnt := node.learnt():
        prose.say("Choose ", node.args[1], " such that")
        prose.state(*map(readable, learnt))
    return node.children[0]


def extremum(prose: Prose, node: Node) -> Node:
    term, bound, member = node.args
    inhabited, bounded, rest = node.children
    _in_range(prose, inhabited)
    establish(prose, bounded)
    lower = term.op == "inf"
    prose.say("The range holds ", member, f", so the {'infimum' if lower else 'supremum'} exists, and")
    prose.state(term >= bound if lower else term <= bound)
    return rest


def fact(prose: Prose, node: Node) -> Node:
    learnt = [part for formula in node.learnt() for part in conjuncts(formula)]
    if learnt:
        prose.say("By the table of facts on the elementary functions,")
        prose.state(*map(neat, learnt))
    return node.children[0]


def factor(prose: Prose, node: Node) -> Node | None:
    multiplier, last = calculus.factored_out(node)
    if calculus.is_slope(last):
        return calculus.slopes(prose, node)
    relation, rest = gap(last.claim)
    if rest.op == "num" and last.is_plain:
        prose.say("The difference of the two sides is")
        prose.state(times(multiplier, rest), end=",")
        prose.say(
            f"which is {_SIGNS[relation]} by the signs of its factors." if rest.value else "as claimed."
        )
        return None
    if multiplier.op == "num":
        if last.rule == "transform":
            return transform(prose, last, rearranged=True)
        prose.aim("Simplified, this is" if prose.stated is node.claim else "Simplified, the claim is", last)
    else:
        prose.say("The difference of the two sides has the factor")
        prose.state(multiplier, end=",")
        sign = "" if relation == "eq" else f"which is {_SIGNS['le' if relation == 'le' else 'lt']}, "
        prose.aim(f"{sign}so it is enough to show", last)
    return last


_SIGNS = {"lt": "positive", "le": "non-negative", "eq": "zero", "ne": "not zero"}


def transform(prose: Prose, node: Node, *, rearranged: bool = False) -> Node:
    (function, exponent), (allowed, rest) = node.args, node.children
    if rearranged and prose.stated is not node.claim:
        prose.aim("Rearranged, the claim is", node)
    if not allowed.is_plain:
        establish(prose, allowed)
    if function == "pow":
        power: Text = ("square them",) if exponent is lift(2) else ()
        prose.say("Both sides are non-negative, so ", *(power or ("raise them to the power ", exponent)), ".")
    else:
        prose.say(
            "Both sides are positive, so take logarithms." if function == "log" else "Take exponentials."
        )
    if rest.essence().rule != "factor":
        prose.aim("It remains to show", rest)
    return rest


WORDINGS: dict[str, Wording] = {
    "arith": closing,
    "boxes": closing,
    "keep": unsaid,
    "have": have,
    "cases": cases,
    "split": split,
    "chain": chain,
    "contradiction": contradiction,
    "let": let,
    "rewrite": rewrite,
    "fix": fix,
    "instance": instance,
    "witness": witness,
    "obtain": obtain,
    "extremum": extremum,
    "fact": fact,
    "factor": factor,
    "transform": transform,
}
