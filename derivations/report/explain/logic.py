"""The wording of the rules of logic and of algebra."""

from derivations.kernel import gap
from derivations.kernel.bounds import bounds
from derivations.kernel.context import follows
from derivations.report import document as doc
from derivations.report.document import Text, listing
from derivations.report.explain import averages, calculus
from derivations.report.explain.forms import neat, times
from derivations.report.explain.outline import KINKS, Node, fact_in_words
from derivations.report.explain.prose import Prose, Wording, arguing, readable
from derivations.terms import FALSE, TRUE, Term, all_of, eq, lift, negate

_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five"}
_SIGNS = {"lt": "positive", "le": "non-negative", "eq": "zero", "ne": "not zero"}


def closing(prose: Prose, node: Node) -> None:
    prose.conclude(node, node.grounds())


def unsaid(prose: Prose, node: Node) -> Node:
    return node.children[-1]


def establish(prose: Prose, node: Node) -> None:
    """A claim on the way, with its argument."""
    if grounds := prose.grounds(node) or averages.by_averaging(node):
        prose.affirm("We have", readable(node.claim), grounds)
    else:
        prose.aim("We first show" if prose.is_blank else "We need", node)
        prose.parts([((), arguing(node))])


def have(prose: Prose, node: Node) -> Node:
    lemma, rest = node.children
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
        if inner.rule != "cases" or calculus.two_sided(inner):
            found.append(([test], child))
            continue
        for tests, leaf in _cases(inner):
            found.append((tests if follows(tuple(tests), test) else [test, *tests], leaf))
    return found


def _where(tests: list[Term]) -> Text:
    shown = [readable(test) for test in tests]
    if len(shown) == 2 and shown[0].args[:1] == shown[1].args[:1] and shown[0].args:
        ends = sorted(bounds(shown, shown[0].args[0]), key=lambda end: end.side)
        if [end.side for end in ends] == [-1, 1]:
            return (all_of(end.on(shown[0].args[0]) for end in ends),)
    return listing(shown)


def cases(prose: Prose, node: Node) -> Node | None:
    if calculus.two_sided(node):
        calculus.slopes(prose, node)
        return None
    found = [(_where(tests), leaf) for tests, leaf in _cases(node)]
    short: dict[Text, list[Text]] = {}
    for where, leaf in found:
        if leaf.is_short:
            short.setdefault(leaf.grounds(), []).append(where)
    long = [(where, leaf) for where, leaf in found if not leaf.is_short]
    if len(short) == 1 and not long:
        prose.say(
            "Take the cases ", *listing([where for where, _ in found], "; and " if found[2:] else " and ")
        )
        prose.say("apart. In each the claim holds ", *next(iter(short)), ".")
        return None
    outcome = "we have a contradiction " if node.claim is FALSE else "the claim holds "
    settled = [
        ("If ", *listing(wheres, ", or if "), f", {outcome}", *why, ".") for why, wheres in short.items()
    ]
    if len(long) <= 1:
        for sentence in settled:
            prose.say(*sentence)
        for where, leaf in long:
            prose.say("So suppose that ", *where, ".")
            return leaf
        return None
    prose.say(f"There are {_COUNTS.get(len(found), len(found))} cases.")
    parts = [(("Case ", *where, "."), arguing(leaf)) for where, leaf in long]
    prose.parts([*((sentence, lambda _: None) for sentence in settled), *parts])
    return None


def split(prose: Prose, node: Node) -> Node | None:
    long = [child for child in node.children if not child.is_plain]
    if len(long) == 1:
        prose.aim("The rest being plain arithmetic, we show", long[0])
        return long[0]
    prose.say("We take the parts in turn.")
    prose.parts([((), arguing(child, stating=True)) for child in node.children])
    return None


def _links(node: Node) -> list[Node]:
    step = node.essence()
    return [link for child in step.children for link in _links(child)] if step.rule == "chain" else [node]


def chain(prose: Prose, node: Node) -> Node | None:
    links = [(link, prose.grounds(link) or averages.by_averaging(link)) for link in _links(node)]
    long = [link for link, grounds in links if not grounds]
    steps = []
    for link, grounds in links:
        later = f"step {long.index(link) + 1} below" if link in long and len(long) > 1 else "shown below"
        steps.append(doc.Step(link.claim.op, link.claim.args[1], grounds or (later,)))
    prose.say("We have")
    prose.add(doc.Chain(node.claim.args[0], tuple(steps), "."))
    if len(long) == 1:
        prose.aim("It remains to show", long[0])
        return long[0]
    prose.parts([((f"Step {k}.",), arguing(link, stating=True)) for k, link in enumerate(long, 1)])
    return None


def contradiction(prose: Prose, node: Node) -> Node:
    prose.say("Suppose on the contrary that")
    prose.state(readable(negate(node.claim)))
    return node.children[0]


def let(prose: Prose, node: Node) -> Node:
    """A run of new names, each with the step that puts it in."""
    named, before = [], node.claim
    while node.rule == "let":
        (name, value), node = node.args, node.children[0].essence()
        if node.rule == "rewrite" and node.args == (value, name):
            node = node.children[1].essence()
        named.append(eq(name, neat(value)))
    prose.say("Write")
    prose.state(*named)
    if node.claim is not before and node.rule not in ("factor", "rewrite"):
        prose.aim("The claim is then", node)
    return node


def rewrite(prose: Prose, node: Node) -> Node:
    """A run of substitutions, with the claim that they leave."""
    equations = []
    while node.rule == "rewrite" and node.children[0].is_plain:
        equations.append(node.children[0].claim)
        node = node.children[1].essence()
    if not equations:
        establish(prose, node.children[0])
        node = node.children[1]
        prose.aim("With this the claim becomes", node)
    elif all(equation.args[0].op in KINKS for equation in equations):
        prose.aim("Here the claim reads", node)
    else:
        prose.say("Since")
        prose.state(*map(neat, equations), end=",")
        prose.aim("the claim becomes", node)
    return node


def fix(prose: Prose, node: Node) -> Node:
    where = node.learnt()
    prose.say("Fix any ", node.args[0], *((" with ", *_where(where)) if where else ()), ".")
    prose.stated = node.children[0].claim if node.args[0] is node.claim.args[0] else None
    return node.children[0]


def unless_plain(prose: Prose, node: Node) -> None:
    if not node.is_plain:
        establish(prose, node)


def instance(prose: Prose, node: Node) -> Node:
    (hypothesis, value), learnt = node.args, node.learnt()
    unless_plain(prose, node.children[0])
    if learnt:
        prose.say("Taking ", value, " for ", hypothesis.args[0], " in what holds for all values gives")
        prose.state(*map(readable, learnt))
    return node.children[1]


def witness(prose: Prose, node: Node) -> Node | None:
    prose.say("Take ", eq(node.claim.args[0], node.args[0]), ".")
    unless_plain(prose, node.children[0])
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
    unless_plain(prose, inhabited)
    establish(prose, bounded)
    lower = term.op == "inf"
    prose.say("As ", member, f" is in the range, the {'infimum' if lower else 'supremum'} exists, and")
    prose.state(term >= bound if lower else term <= bound)
    return rest


def fact(prose: Prose, node: Node) -> Node:
    used = []
    while node.rule == "fact":
        used.append(fact_in_words(*node.args))
        node = node.children[0].essence()
    prose.say("We use that ", *listing(list(dict.fromkeys(used))), ".")
    return node


def factor(prose: Prose, node: Node) -> Node | None:
    multiplier, last = calculus.factored_out(node)
    if calculus.is_slope(last):
        calculus.slopes(prose, node)
        return None
    relation, rest = gap(last.claim)
    if rest.op == "num" and last.is_plain:
        prose.say("The difference of the two sides is")
        prose.state(times(multiplier, rest), end=",")
        prose.say(
            f"which is {_SIGNS[relation]} by the signs of its factors." if rest.value else "as claimed."
        )
        return None
    if multiplier.op != "num":
        calculus.divide(prose, node, multiplier)
        prose.aim("it is enough to show", last)
    elif last.rule != "cases" or last.claim.size < node.claim.size * 0.7:
        prose.aim("Rearranged, this is" if prose.stated is node.claim else "Rearranged, the claim is", last)
    return last


def transform(prose: Prose, node: Node) -> Node:
    (function, exponent), (allowed, rest) = node.args, node.children
    if not allowed.is_evident:
        establish(prose, allowed)
    if function == "pow":
        power: Text = ("square them",) if exponent is lift(2) else ("raise them to the power ", exponent)
        prose.say("Both sides are non-negative, so ", *power, ".")
    elif function == "log":
        prose.say("Both sides are positive, so take logarithms.")
    else:
        prose.say("Take the exponential of both sides.")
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
