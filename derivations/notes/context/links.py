"""The walk through a document that gives each relation sign its role and the facts in scope."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from derivations.notes.context import vocabulary
from derivations.notes.context.clauses import Clause, clauses
from derivations.notes.context.declarations import COMPARISONS, supposed
from derivations.notes.context.defining import DEFINING, definiendum
from derivations.notes.context.facts import Definition, Doubt, Fact, Hypothesis, Role
from derivations.notes.context.introductions import Introductions
from derivations.notes.context.ledger import Ledger
from derivations.notes.context.names import Head, head, is_constant, names_in, references
from derivations.notes.context.phrases import relation
from derivations.notes.context.roles import hesitations, leads_on, role_of
from derivations.notes.context.sayings import Saying, sayings
from derivations.notes.context.scope import Frame
from derivations.notes.context.sentences import Math, Sentence, events, tokens_of, words_of
from derivations.notes.context.shifts import Shifts
from derivations.notes.context.suspicions import Suspicions, doubts, loaded
from derivations.notes.context.warrants import Warrant, Warrants
from derivations.notes.documents import model
from derivations.notes.documents.chapters import chapters
from derivations.syntax.formulas import show
from derivations.syntax.formulas.tree import (
    Add,
    Binary,
    Chain,
    Mark,
    Node,
    Relation,
    Run,
    Unreadable,
    walk,
)

PREVIOUS = Mark("previous")
_RELIES = re.compile(
    r"\b(use[sd]?|using|because|since|holds?|rel(y|ies)|follows from|valid|needs?|requires?)\b"
)
_RESTRICTS = re.compile(
    r"\b(is where|enters?|comes? in|only (for|if|when|on|in|because|holds)|(holds?|valid|true) only|only \.$"
    r"|provided|as long as|(our|the) (choice|assumption|hypothesis|restriction|condition))"
)
_LISTS_HYPOTHESES = re.compile(
    r"\b(assum\w+|suppos\w+|conditions?|propert\w+|axioms?|satisf\w+|if|such that|called)\b"
)


@dataclass(frozen=True)
class Link:
    """One relation sign, or a whole formula that could not be read."""

    source: model.Formula
    sign: Node
    left: Node
    right: Node
    role: Role
    facts: tuple[tuple[Fact, model.Position], ...] = ()


class _Walk:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.scope, self.passages = self.ledger.scope, self.ledger.passages
        self.links: list[Link] = []
        self._suspicions, self._shifts = Suspicions(self.ledger), Shifts(self.ledger)
        self._introductions = Introductions(self.ledger)
        #: The last member of the last display and of the last formula, each with the chain that it ends.
        self._displayed: tuple[Node, object] | None = None
        self._last: tuple[Node, object, bool] | None = None
        #: Whether each open list is one of hypotheses, and the text of the last sentence.
        self._lists: list[bool] = []
        self._lead = ""

    def read(self, document: model.Document) -> list[Link]:
        found = list(_joined(events(document)))
        for event, following in zip(found, [*found[1:], None], strict=False):
            match event:
                case Sentence():
                    self._sentence(event, following if isinstance(following, Sentence) else None)
                case model.Heading(level, title):
                    self.passages.quizzing = bool(vocabulary.QUIZZING.search(title.lower()))
                    self.scope.section += self.passages.heading(level)
                    self._displayed = self._last = None
                    self._shifts.heading(Clause.whole(tuple(words_of(title))), event.position)
                case model.Begin(kind):
                    self.passages.begin(event)
                    if kind == "list":
                        self._lists.append(bool(_LISTS_HYPOTHESES.search(self._lead)))
                    self._shifts.begin(kind)
                case model.End(kind):
                    self.passages.end()
                    del self._lists[len(self._lists) - (kind == "list") :]
                    self._shifts.end(kind)
                case model.Directive("assume" | "define" as verb, position, content):
                    tokens = tokens_of(content)
                    self._directive(
                        Clause.whole(("let" if "arbitrary" in tokens else verb, *tokens)), position
                    )
                case model.Problem(message, position, True):
                    self.ledger.enter(Doubt(names=(), text=message), self.passages.chapter, position)
        return self.links

    def _directive(self, clause: Clause, position: model.Position) -> None:
        """What a comment says is laid down, and is no step."""
        count = len(self.links)
        self.scope.in_comment = True
        self._shifts.before(clause, position)
        self._clause(clause, position, None)
        self.scope.in_comment = False
        del self.links[count:]

    def _sentence(self, sentence: Sentence, following: Sentence | None) -> None:
        if sentence.opens_paragraph:
            self.passages.new_paragraph()
        whole = Clause.whole(sentence.tokens, opens_paragraph=sentence.opens_paragraph)
        self._lead = whole.text
        self.passages.posing |= bool(vocabulary.POSING.search(self._lead))
        if vocabulary.TURNING.match(self._lead):
            self.passages.turn()
        self._shifts.before(whole, sentence.position)
        parts = list(clauses(whole))
        for clause in parts:
            self._clause(clause, sentence.position, following if clause is parts[-1] else None)
        self._shifts.after(whole)

    def _clause(self, clause: Clause, position: model.Position, following: Sentence | None) -> None:
        frame, said, ledger = Frame(local=True), list(sayings(clause)), self.ledger
        for saying in said:
            if self.scope.in_comment and saying.cue in ("neutral", "assert"):
                saying.cue = "let"
            elif saying.cue in ("let", "neutral") and re.search(
                r"\b(for (example|instance)|eg|say)\b", clause.text
            ):
                saying.cue = "local" if saying.is_simple else saying.cue
            elif saying.cue == "neutral" and self.passages.within("assumption", surely=True):
                saying.cue = "assume"
        self._introductions.read(clause, said, frame)
        ledger.describe(clause, said, frame)
        self._shifts.describe_unread(clause)
        said = [part for saying in said for part in _witnessed(saying, clause)]
        claims = [s for s in said if isinstance(s.body, Chain) and not s.supposes]
        touching = re.match(r"(with |and )?equality", clause.text) is not None
        for saying in said:
            if touching and isinstance(saying.body, Chain):
                self._report(saying, saying.body, "supposed")
            elif saying.supposes:
                self._lay_down(saying, said, frame, clause)
        if not touching:
            self._suspicions.read(clause, frame, position)
        if Warrants(clause, said).is_existential and clause.formulas:
            names = names_in(*(math.tree for _, math in clause.formulas), subscripts=False)
            ledger.enter(Doubt(names=names, text=clause.quoted), self.passages.declared, position)
        ahead = Frame(local=True, lingers=False)
        if claims and following is not None:
            self._look_ahead(following, ahead)
        for saying in sorted(said, key=_turn):
            if saying in claims and not touching:
                self._claim(saying, said, frame, clause)
            elif isinstance(saying.body, Unreadable) and not saying.aside:
                self.links.append(Link(saying.math.source, saying.body, saying.body, saying.body, "asserted"))
                self._ends(saying, saying.body, saying)
            elif not saying.aside and saying.cue != "since" and saying not in claims:
                last = saying.body.members[-1] if isinstance(saying.body, Chain) else saying.body
                self._ends(saying, last, saying)
        frame.alive = ahead.alive = False

    def _ends(self, saying: Saying, last: Node, chain: object) -> None:
        if saying.math.source.display:
            self._displayed = last, chain
        if saying.math.source.display or not saying.is_simple:
            self._last = last, chain, saying.math.source.display or not isinstance(saying.body, Chain)

    def _look_ahead(self, following: Sentence, frame: Frame) -> None:
        """The next sentence may give the reason for a step. It binds counterexamples, but serves no proof."""
        clause = Clause.whole(following.tokens)
        self._shifts.obscure(clause, frame, following.position)
        warns = not clause.formulas and vocabulary.WARNING.search(clause.text)
        if warns or vocabulary.RETRACTING.search(clause.text):
            self.ledger.enter(Doubt(names=(), text=clause.quoted), frame, following.position)
        if not vocabulary.LOOKING_BACK.search(clause.text) or any(
            m.source.display for _, m in clause.formulas
        ):
            return
        relies = _RELIES.search(clause.text) is not None
        if (relies and vocabulary.DISOWNING.search(clause.text)) or re.search(
            r"\b(false|wrong|incorrect|mistake|fallacy|not (true|correct|right|valid))\b", clause.text
        ):
            self.ledger.enter(Doubt(names=(), text=clause.quoted), frame, following.position)
        if _RESTRICTS.search(clause.text):
            self.ledger.enter(Doubt(names=(), text=clause.quoted, verbal=True), frame, following.position)
        if (not relies or re.search(r"\b(to show|will|later|next|below)\b", clause.text)) and not re.match(
            r"note|recall|\(", clause.text
        ):
            return
        said = list(sayings(clause))
        self.ledger.describe(clause, said, frame, tentatively=True)
        for doubt in doubts(loaded(clause), (), clause.quoted):
            self.ledger.enter(doubt, frame, following.position)
        if relies and not clause.formulas and not all(map(vocabulary.is_plain, clause.spoken)):
            self.ledger.enter(Doubt(names=(), text=clause.quoted, faint=True), frame, following.position)
        for saying in said:
            if relies or saying.is_simple:
                for fact in supposed(saying.body, show(saying.body)):
                    weak = replace(fact, claimed=True, excused=True) if isinstance(fact, Hypothesis) else fact
                    self.ledger.enter(replace(weak, firm=False), frame, following.position)

    # What is laid down

    def _lay_down(self, saying: Saying, said: list[Saying], frame: Frame, clause: Clause) -> None:
        chain = saying.body
        if isinstance(chain, Chain) and saying.cue == "let":
            self._shifts.break_circle(chain)
        subject = self._definiendum(saying, clause) if isinstance(chain, Chain) else None
        if subject is not None and isinstance(chain, Chain) and not saying.hedged:
            self._define(saying, subject, said, frame, clause)
            rest = replace(saying, body=Chain(chain.members[1:], chain.relations[1:]))
            second = self._definiendum(rest, clause) if len(chain.relations) == 2 else None
            if second is not None and second.parameters and not self.scope.facts(second.name, Definition):
                self._define(rest, second, said, frame, clause)  # "let u = f(x) = x^2"
            elif len(chain.relations) > 1:
                self._check(
                    saying, chain, 1, "asserted" if saying.cue != "assume" else "discussed", frame, clause
                )
            return
        listed = self.scope.in_comment or self.passages.within("assumption", surely=True)
        self.ledger.suppose(saying, said, frame, Warrants(clause, said).of(saying, listed_as_assumed=listed))
        first = (
            head(chain.members[0]) if isinstance(chain, Chain) and chain.relations[0].kind == "eq" else None
        )
        if (
            first is not None
            and first.parameters
            and isinstance(chain, Chain)
            and not is_constant(chain.members[1])
        ):
            doubt = Doubt(names=(first.name,), text=show(chain))  # it may be meant for all arguments
            self.ledger.enter(doubt, self.passages.declared, saying.math.source.position)
        if not isinstance(chain, Chain) or saying.aside:
            return
        place, reading = clause.start + saying.place, clause.reading
        unsure = saying.cue == "where" or (saying.cue == "local" and place in reading.claims)
        if unsure and not (saying.is_simple or reading.is_read(place)):
            self._check(saying, chain, 0, "discussed", frame, clause)  # it may as well be a claim
        else:
            self._report(saying, chain, "supposed")

    def _report(self, saying: Saying, chain: Chain, role: Role, count: int | None = None) -> None:
        for (left, right), sign in list(zip(pairwise(chain.members), chain.relations, strict=True))[:count]:
            if sign.kind in (*COMPARISONS, *DEFINING):
                self.links.append(Link(saying.math.source, sign, left, right, role))

    def _define(
        self, saying: Saying, subject: Head, said: list[Saying], frame: Frame, clause: Clause
    ) -> None:
        chain = saying.body
        assert isinstance(chain, Chain)
        body = chain.members[chain.relations[0].kind != "defines"]
        self._report(saying, chain, "defined", 1)
        if chain.relations[0].kind == "gets" or (subject.name, subject.subscripts) in references(body):
            self.scope.retract((subject.name,))
            self.scope.undefine(subject.name)
            fact = Doubt(names=(subject.name,), text=show(chain))  # an assignment
            self.ledger.enter(fact, self.passages.declared, saying.math.source.position)
        elif clause.spoken[saying.place - 1] == "at" and not any(
            isinstance(s.body, Chain) and not s.supposes for s in said
        ):
            return
        else:
            self.ledger.define(
                saying, subject, body, said, frame, Warrants(clause, said).of(saying, defines=True)
            )

    def _definiendum(self, saying: Saying, clause: Clause) -> Head | None:
        return definiendum(
            self.scope, saying, clause, in_theorem=self.passages.within("theorem", surely=True)
        )

    # What is claimed

    def _claim(self, saying: Saying, said: list[Saying], frame: Frame, clause: Clause) -> None:
        chain, identity = saying.body, saying
        assert isinstance(chain, Chain)
        role = "discussed" if any(self._lists) else role_of(self.passages, self._lead, saying, said, clause)
        start = 0
        if PREVIOUS in walk(chain.members[0]):
            self._continue(saying, chain, role, frame, clause)
            return
        subject = self._definiendum(saying, clause)
        plain = role in ("asserted", "cited", "sought") or (
            role == "discussed" and leads_on(saying) and not any(self._lists)
        )
        if subject is not None and (plain or chain.relations[0].kind != "eq") and not saying.hedged:
            self._define(saying, subject, said, frame, clause)
            start = 1
        elif chain.relations[0].kind in DEFINING[:3]:
            self.ledger.suppose(
                replace(saying, body=relation(chain.members[0], "eq", chain.members[1])),
                said,
                frame,
                Warrants(clause, said).of(saying, defines=True),
            )
            self._report(saying, chain, "defined", 1)
            start = 1
        self._check(identity, chain, start, role, frame, clause)

    def _continue(self, saying: Saying, chain: Chain, role: Role, frame: Frame, clause: Clause) -> None:
        """A formula that starts with a relation or an operator goes on from the one before."""
        adjacent = saying.place > 0 and isinstance(clause.tokens[saying.place - 1], Math)
        sure = self._last is not None and (self._last[2] or adjacent)
        before = (
            self._last[:2]
            if self._last is not None and (sure or not saying.math.source.display)
            else self._displayed
        )
        last, identity = before or (Unreadable("it goes on from nothing"), saying)
        first = _put(chain.members[0], last)
        if chain.members[0] != PREVIOUS and self.links and self.links[-1].right == last:
            unfinished = self.links.pop()
            whole = Unreadable("a side is spread over two displays", start=last.start, end=last.end)
            self.links.append(replace(unfinished, right=whole, role="asserted"))
        chain = replace(chain, members=(first, *chain.members[1:]))
        self._check(saying, chain, 0, role if sure else "discussed", frame, clause, identity)

    def _check(
        self,
        saying: Saying,
        chain: Chain,
        start: int,
        role: Role,
        frame: Frame,
        clause: Clause,
        identity: object = None,
    ) -> None:
        source, identity, stated = saying.math.source, identity or saying, role
        directions = {sign.kind[0] for sign in chain.relations if sign.kind in ("lt", "le", "gt", "ge")}
        for k in range(start, len(chain.relations)):
            left, sign, right = chain.members[k], chain.relations[k], chain.members[k + 1]
            if sign.kind in DEFINING[:3]:
                self._name_midway(saying, left, sign, right, frame)
                continue
            excused = True
            role = stated
            if (
                role == "sought"
                and len(chain.relations) > 1
                and not any(is_constant(s) or head(s) for s in (left, right))
            ):
                role = "asserted"  # one side of the equation is being worked out
            if sign.kind in COMPARISONS and (role == "sought" or sign.note.strip() in ("!", "\\text{set}")):
                self.links.append(Link(source, sign, left, right, "sought"))
            else:
                names = (*names_in(left, right), *self.scope.twins(left, right))
                facts = self.scope.relevant(names, {identity, saying.math})
                extra = list(
                    hesitations(self.scope, self._lead, saying, chain, k, clause, mixed=len(directions) > 1)
                )
                excused = any(
                    isinstance(f, Doubt) and not f.topic and not f.faint
                    for f in (*extra, *(f for f, _ in facts))
                )
                own = "discussed" if "?" in sign.note else role
                self.links.append(
                    Link(source, sign, left, right, own, (*facts, *((d, source.position) for d in extra)))
                )
            text = show(link := Chain((left, right), (sign,)))
            for fact in supposed(link, text):
                if isinstance(fact, Hypothesis):
                    premise = role == "sought" or (role == "discussed" and leads_on(saying))
                    fact = replace(
                        fact,
                        claimed=not premise,
                        excused=excused or role == "discussed",
                        sought=role == "sought",
                    )
                    if role == "event":
                        self.ledger.enter(
                            Doubt(names=fact.names, text=clause.quoted),
                            self.passages.declared,
                            source.position,
                            identity,
                        )
                self.ledger.enter(
                    replace(fact, firm=False), self.passages.declared, source.position, identity
                )
        self._ends(saying, chain.members[-1], identity)

    def _name_midway(self, saying: Saying, left: Node, sign: Relation, right: Node, frame: Frame) -> None:
        """`... = a + b =: c` names what has been reached."""
        self.links.append(Link(saying.math.source, sign, left, right, "defined"))
        subject = head(right)
        if (
            subject is not None
            and sign.kind != "gets"
            and subject.name not in self.scope.unfolded(names_in(left))
        ):
            named = replace(saying, body=relation(right, "define", left), cue="let")
            self.ledger.define(named, subject, left, [], frame, Warrant(firm=True))


def _witnessed(saying: Saying, clause: Clause) -> Iterator[Saying]:
    """In "with A = B <= C" only the first relation is supposed. The others are claimed."""
    chain = saying.body
    if not isinstance(chain, Chain) or saying.is_simple or saying.cue != "where" or len(chain.relations) < 2:
        yield saying
        return
    owner = clause.reading.governing(clause.start + saying.place)
    chosen = owner is not None and (
        owner.mood == "some" or clause.sentence[owner.span.start] in ("choose", "pick")
    )
    if not (saying.math.source.display or chosen):
        yield saying
        return
    yield replace(saying, body=Chain(chain.members[:2], chain.relations[:1]))
    yield replace(saying, body=Chain(chain.members[1:], chain.relations[1:]), cue="assert", hedged=True)


def _turn(saying: Saying) -> int:
    """A reason is read before the claim that it supports, and a marked definition before both."""
    marked = (
        isinstance(saying.body, Chain)
        and saying.body.relations[0].kind == "define"
        and not saying.math.source.display
    )
    return 0 if marked else 1 if saying.cue == "since" else 2


def _put(node: Node, last: Node) -> Node:
    """The member with `last` in the place of what it goes on from."""
    if node == PREVIOUS or isinstance(last, Unreadable):
        return last
    if isinstance(node, Add) and node.terms[0] == PREVIOUS:
        return replace(node, terms=(last, *node.terms[1:]))
    if isinstance(node, Binary) and node.left == PREVIOUS and isinstance(last, Run):
        return replace(node, left=last)
    return Unreadable("a side is spread over two displays")


def _joined(found: Iterator[object]) -> Iterator[object]:
    """ "Here x > 0." after a display is read as part of the display's sentence."""
    held: Sentence | None = None
    for event in found:
        if held is not None and isinstance(event, Sentence) and _explains(held, event):
            tokens = tuple(token for token in held.tokens if token != ".")
            held = replace(held, tokens=(*tokens, ",", "where", *event.tokens[1:]))
            continue
        if held is not None:
            yield held
        held = event if isinstance(event, Sentence) else None
        if held is None:
            yield event
    if held is not None:
        yield held


def _explains(first: Sentence, second: Sentence) -> bool:
    shown = [token for token in first.tokens if isinstance(token, Math) and token.source.display]
    again = any(isinstance(token, Math) and token.source.display for token in second.tokens)
    return bool(shown) and not again and second.tokens[0] in ("here", "where")


def links_of(document: model.Document) -> list[Link]:
    return [link for chapter in chapters(document) for link in _Walk().read(chapter)]
