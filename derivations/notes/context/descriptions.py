"""What the words of a clause say about the symbols in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derivations.notes.context import phrases, vocabulary
from derivations.notes.context.clauses import Clause
from derivations.notes.context.declarations import membership
from derivations.notes.context.facts import Doubt, Fact, Kind, Property, Sort
from derivations.notes.context.names import Head, head, listed, names_in
from derivations.notes.context.phrases import SLOT, Phrase, relation
from derivations.notes.context.sentences import Math
from derivations.notes.context.vocabulary import word_set
from derivations.syntax.formulas.tree import Binary, Bracket, Chain, Node

_STOPS = frozenset(".,;:?!()") | word_set(
    """then so thus hence therefore we let where if when since because but such satisfying gives yields"""
)
_VERBS = word_set(
    """fix take consider choose pick define put write set assume suppose given use using adding taking
    have get is are be that and or call denote recall note here to by see"""
)
#: Later words describe no symbol, and stay unexplained.
_LONGEST_DESCRIPTION = 60
_PARAMETERS = ("mean", "variance", "deviation", "parameter", "constant", "expectation")
_OPENINGS = vocabulary.COPULAS | word_set(
    "a an the in with never lies lie to iid independent between which that of"
)
_POSSESSED = re.compile(
    r"ha\w+ (a |an |the )?(common |finite |zero |unit )?(mean|variance|expect|standard|norm|length|values)"
)
#: In "m independent examples" the words describe what m counts.
_COUNTED = re.compile(
    r"((independent|iid|random|training) (\w+ )?)?"
    r"(steps|rounds|iterations|examples|samples|trials|draws|points|tosses|flips|copies|observations)\b.*"
)
#: A word that a formula spells out says no more than the formula.
_GLOSSED = re.compile(r"(\w+ [,(] (ie|that is|meaning( that)?)|(misclassif|separa)\w+ , so( that)?) (, )?#")
_EQUALS_ONE = re.compile(
    r"\b(length|norm|variance|sums?|up|trace|mass|magnitude|modulus|size|value|equals?|most|least|than"
    r"|below|above)( (to|of|is|equal|equals|exactly))* (one|1|unity)\b(?! (of|can|has|gets))"
)
_ORIGINS = word_set("come comes result results arise arises stem stems count counts measure measures")
_NEGATIONS = word_set("not no never non nor or either almost nearly except unless neither")


@dataclass
class Description:
    """The words about one formula of a clause."""

    subjects: list[Head]
    facts: list[Fact] = field(default_factory=list)
    #: It says what the symbols are ("a real number", "the score"), so they are new.
    introduces: bool = False


def subjects(math: Math) -> list[Head]:
    """The symbols that a formula names, declares or defines."""
    found: list[Head | None] = []
    for statement in math.tree.statements:
        body = statement.body
        if isinstance(body, Chain):
            members = [m for m in body.members[:2] if all(map(head, listed(m)))]
            body = members[0] if members else body
        if isinstance(body, Bracket) and body.shape in ("()", "{}"):
            found += map(head, body.items)
        else:
            found += map(head, listed(body))
    return [subject for subject in found if subject is not None]


def _body(math: Math) -> Node | None:
    return math.tree.statements[0].body if len(math.tree.statements) == 1 else None


class Reader:
    """Reads the descriptions of one clause, and remembers which words it has explained."""

    def __init__(self, clause: Clause) -> None:
        self.clause, self.words = clause, list(clause.spoken)
        self.explained: set[int] = set()
        for k, word in enumerate(clause.spoken):
            glossed = (
                clause.formulas
                and vocabulary.is_loaded(word)
                and _GLOSSED.match(" ".join(clause.spoken[k : k + 7]))
            )
            if glossed and not any(pattern.fullmatch(word) for pattern, _ in phrases.COMPILED):
                self.words[k] = "given"
                self.explained.add(k)
        #: Formulas that are arguments of a phrase, such as the L of "L-Lipschitz".
        self.arguments: set[int] = set()
        self._quoted = clause.quoted

    def descriptions(self) -> dict[int, Description]:
        found: dict[int, Description] = {}
        for group in self._groups():
            if group[0] in self.arguments or self.words[group[-1] + 1 : group[-1] + 2] in (
                ["lipschitz"],
                ["smooth"],
            ):
                continue
            before, after = self._before(group[0]), self._after(group[-1])
            for at in group:
                math = self._math(at)
                own = found[at] = Description(subjects(math))
                for places, nearest in ((before, group[0]), (after, group[-1])):
                    plural = any(self.words[k].endswith("s") and self.words[k] != "is" for k in places)
                    singular = any(self.words[k] in ("a", "an", "is", "has") for k in places) or (
                        places is before or "the" in (self.words[k] for k in places)
                    )
                    if places and (at == nearest or plural or not singular):
                        sure = at == nearest or plural or not isinstance(_body(math), Chain)
                        self._describe(own, math, places, sure=sure, predicate=places is after)
            # "The label y and the score s lie in ..." speaks of both.
            partner = (before or group)[0] - 2
            joint = after and self.words[after[0]] in ("are", "be", "lie", "have", "take")
            if joint and partner in found and self.words[partner + 1] == "and":
                alone = not isinstance(_body(self._math(partner)), Chain)
                self._describe(found[partner], self._math(partner), after, sure=alone, predicate=True)
        return found

    def _math(self, at: int) -> Math:
        token = self.clause.tokens[at]
        assert isinstance(token, Math)
        return token

    def _groups(self) -> Iterator[list[int]]:
        """Formulas that share a description, as in "real numbers r, s and t"."""
        group: list[int] = []
        for at, math in self.clause.formulas:
            if math.source.display:
                continue
            if group and not set(self.words[group[-1] + 1 : at]) <= {",", "and"}:
                yield group
                group = []
            group.append(at)
        if group:
            yield group

    def _before(self, at: int) -> list[int]:
        """The noun phrase that ends in the formula."""
        places: list[int] = []
        for k in range(at - 1, -1, -1):
            word = self.words[k]
            if word[0] == "#" and self.words[k + 1] in (
                "lipschitz",
                "smooth",
                "strongly",
                "matrix",
                "dimensional",
            ):
                places.append(k)
                continue
            if (
                word in _STOPS or word in _VERBS or word in vocabulary.PREPOSITIONS or word[0] == "#"
            ) and not (word == "set" and k and self.words[k - 1] not in _STOPS | {"and", "we"}):
                break
            if word in vocabulary.GRAMMAR and word not in vocabulary.DETERMINERS | {"final", "next", "other"}:
                break
            places.append(k)
            if word in vocabulary.DETERMINERS:
                break
        return places[::-1]

    def _after(self, at: int) -> list[int]:
        """What is said of the formula: "be a unit vector", "the number of updates", "never leaves ..."."""
        start = at + 1
        following = self.words[start : start + 2]
        if following[:1] in ([","], ["("]) and following[1:] and following[1] in ("a", "an", "which", "its"):
            start += 1
        elif following[:1] in (["for"], ["it"], ["and"], ["to"]) and following[1:] != ["be"]:
            return []
        places: list[int] = []
        for k in range(start, min(start + _LONGEST_DESCRIPTION, len(self.words))):
            word, token = self.words[k], self.clause.tokens[k]
            ahead = self.words[k + 1 : k + 3]
            shared = places and re.match(
                r", ((each|both|all) )?(with|having|of|has|have) ", " ".join([word, *ahead, ""])
            )
            if word in (",", "and") and ahead and (shared or self._continues(ahead[0])):
                places.append(k)
                continue
            if (
                k == start
                and word.endswith("s")
                and vocabulary.is_plain(word)
                and word not in vocabulary.GRAMMAR
                and len(ahead) > 1
                and ahead[0] == "in"
            ):
                return []  # "k successes in n trials"
            if word in _STOPS or (
                word in ("for", "put", "set", "define", "write") and self.words[k - 1][0] == "#"
            ):
                break
            if word == "and" and not (ahead and ahead[0][0] == "#" and "between" in self.words[start:k]):
                break
            if isinstance(token, Math) and (token.source.display or isinstance(_body(token), Chain)):
                if (
                    not token.source.display
                    and self.words[k - 1] in _PARAMETERS
                    and "with" in self.words[start:k]
                ):
                    places.append(k)
                    continue
                if not token.source.display and places:  # the last noun phrase is that formula's own
                    own = self._before(k)
                    places = [place for place in places if place not in own]
                break
            places.append(k)
        said = [self.words[k] for k in places]
        if said[:1] == ["the"] and ("be" not in self.words[:at] or {"is", "are"} & set(said)):
            return []  # "For x > 0 the loss is ...": another subject
        return places

    @staticmethod
    def _continues(word: str) -> bool:
        more = (
            "variance",
            "mean",
            "non",
            "standard",
            "has",
            "have",
            "twice",
            "differentiable",
            "real",
            "finite",
        )
        return vocabulary.is_loaded(word) or word in more

    def _describe(
        self, own: Description, math: Math, places: list[int], *, sure: bool, predicate: bool
    ) -> None:
        text = " ".join(self.words[k] for k in places)
        starts = {found.start(): k for found, k in zip(re.finditer(r"\S+", text), places, strict=True)}
        # Past a preposition the words describe something else: "a function of positive numbers".
        tail = re.search(
            r"(?<!,)(?<!each) (of|for|on|from|over|at|to|by|whose|in(?= (the|a|this) (?!unit|simplex|probab))"
            r"|with(?! (mean|var|unit|zero|val)))\b",
            text,
        )
        end = tail.start() if tail else len(text)
        left, matched = text, []
        for pattern, phrase in phrases.COMPILED if own.subjects else ():
            for found in pattern.finditer(left):
                if found.start() <= end + 1 or re.match(r"(and|with) ", found[0]):
                    matched.append((phrase, [int(k) for k in re.findall(r"#(\d+)", found[0])]))
                    left = left[: found.start()] + "~" * len(found[0]) + left[found.end() :]
        rest = {k: self.words[k] for start, k in starts.items() if left[start] != "~"}
        nearby = [self.words[k] for start, k in starts.items() if start < end and k in rest]
        negated = not _NEGATIONS.isdisjoint(rest.values())
        if not own.subjects or (negated and matched):
            return
        # "m events have probability at most p" and "f is convex if ..." say nothing of m or of f.
        opening, closing = text.split()[0], self.words[places[-1] + 1 : places[-1] + 2]
        counts = all(subject.name in "nmkNKT" and not subject.subscripts for subject in own.subjects)
        if predicate and (_COUNTED.fullmatch(text) or (counts and text.startswith(("independent ", "iid ")))):
            return
        direct = not predicate or opening in _OPENINGS or opening[0] == "#"
        if predicate and (not direct or (opening in ("has", "have") and not _POSSESSED.match(text))):
            matched, rest = [], {k: self.words[k] for k in places}
            nearby = [self.words[k] for start, k in starts.items() if start < end]
        sure &= not (predicate and closing in (["if"], ["iff"], ["when"], ["whenever"]) and opening == "is")
        sure &= not any(map(vocabulary.is_loaded, nearby))
        self.explained |= set(places) - set(rest)
        for phrase, arguments in matched:
            self.arguments |= set(arguments)
            bodies = [_body(self._math(k)) or SLOT for k in arguments]
            self.arguments -= {
                k for k, body in zip(arguments, bodies, strict=True) if isinstance(body, Chain)
            }
            nodes = [body.members[0] if isinstance(body, Chain) else body for body in bodies]
            for subject in own.subjects:
                own.facts += self._facts(subject, phrase, tuple(nodes), sure=sure)
        words = [word for word in nearby if word not in vocabulary.GRAMMAR and word.isalpha()]
        copula = not predicate or text.split()[0] in vocabulary.COPULAS | {"the", "a", "an"}
        own.introduces |= copula and bool(words or any(p.sort or "random" in p.words for p, _ in matched))
        # What is supposed of a symbol must say something, however plain its words.
        supposed = predicate and not {"assume", "suppose", "if", "when"}.isdisjoint(self.words[: places[0]])
        if (
            supposed
            and words
            and not matched
            and opening not in ("the", "be", "denote", "denotes")
            and not re.match(r"(is|are) (the|our|an?) ", text)
        ):
            own.facts += [Doubt(names=(s.name,), text=self._quoted, verbal=True) for s in own.subjects]
        for subject in own.subjects:
            own.facts += self._remainder(subject, math, rest, nearby, predicate=predicate, copula=copula)

    def _facts(self, subject: Head, phrase: Phrase, nodes: tuple[Node, ...], *, sure: bool) -> Iterator[Fact]:
        name, count = subject.name, len(subject.subscripts)

        def having(word: str, *arguments: Node, firm: bool = sure) -> Property:
            return Property(
                names=(name,),
                text=self._quoted,
                firm=firm,
                name=name,
                word=word,
                indices=count,
                arguments=arguments,
            )

        sort: Sort | None = (
            "function" if subject.parameters is not None and phrase.sort == "scalar" else phrase.sort
        )
        if sort is not None and sure:
            sizes = _sizes(nodes[0]) if "shaped" in phrase.words else ()
            yield Kind(
                names=(name,), text=self._quoted, name=name, indices=count, sort=sort, dimensions=sizes
            )
        if phrase.each is not None:
            yield having("each", phrase.each)
        if phrase.usually is not None:
            yield having("each", phrase.usually, firm=False)
        for word in phrase.words:
            match word:
                case "within":
                    found = membership(subject, nodes[0], self._quoted)
                    yield from (fact if sure else replace(fact, firm=False) for fact in found)
                case "between":
                    yield having("each", relation(SLOT, "in", Bracket("[]", nodes)))
                    yield having("each", relation(SLOT, "in", Bracket("()", nodes)), firm=False)
                case "at most" | "at least":
                    yield having("each", relation(SLOT, "le" if word == "at most" else "ge", nodes[0]))
                    if word == "at most":  # "bounded by" may speak of the absolute value
                        yield having("each", relation(Bracket("||", (SLOT,)), "le", nodes[0]), firm=False)
                case "random" | "independent" | "identical":
                    yield having(word)
                case _:
                    yield having(word, *nodes)

    def _remainder(
        self,
        subject: Head,
        math: Math,
        rest: dict[int, str],
        nearby: list[str],
        *,
        predicate: bool,
        copula: bool,
    ) -> Iterator[Fact]:
        """The words that no phrase explains give a symbol a role, or raise a doubt."""
        body = _body(math)
        name, kinds = subject.name, [r.kind for r in body.relations] if isinstance(body, Chain) else []
        if kinds and kinds[0] in ("eq", "define", "equiv"):
            return  # the definition says it all
        ranged = bool(kinds)
        others = [m for k, m in self.clause.formulas if k in rest and k not in self.arguments and subjects(m)]
        words = [word for word in nearby if word not in vocabulary.GRAMMAR and word.isalpha()]
        strange = [word for word in words if not vocabulary.is_plain(word)]
        naming = not predicate or "the" in nearby
        derived = any(map(vocabulary.is_derived, nearby if copula else rest.values()))
        derived &= copula or not _ORIGINS.isdisjoint(nearby[:1])
        if (strange and not (ranged and naming)) or (
            copula and others and "function" not in self.clause.text
        ):
            related = names_in(*(m.tree for m in others), subscripts=False)
            yield Doubt(names=tuple(sorted({name, *related})), text=self._quoted, verbal=True)
        elif derived:
            yield Property(names=(name,), text=self._quoted, name=name, word="derived")
        if words and (copula or not _ORIGINS.isdisjoint(nearby[:1])):
            yield Property(names=(name,), text=self._quoted, name=name, word="role")


def _sizes(node: Node) -> tuple[Node | None, ...]:
    return (node.left, node.right) if isinstance(node, Binary) and node.operator == "times" else (node,)


def loaded(words: list[str], explained: set[int]) -> list[str]:
    """The words that may state a hypothesis and that nothing has explained."""
    text = " ".join("~" if k in explained else word for k, word in enumerate(words))
    text = _EQUALS_ONE.sub("normalised", text)
    text = phrases.IDIOMS.sub("~", text.replace("convex comb", "constraint").replace("binary log", "base"))
    return [word for word in text.split() if word != "~" and vocabulary.is_loaded(word)]


def doubts(words: list[str], names: tuple[str, ...], text: str, otherwise: str = "") -> Iterator[Doubt]:
    """One doubt for each topic of the loaded words."""
    topics = (
        next(
            ((topic, unless) for pattern, topic, unless in phrases.TOPICS if pattern.fullmatch(word)),
            (otherwise, ""),
        )
        for word in words
    )
    for topic, unless in dict.fromkeys(topics):
        yield Doubt(names=names, text=text, topic=topic, unless=unless, verbal=True)
