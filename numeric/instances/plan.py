"""What a statement's hypotheses say about how to build each of its unknowns."""

from __future__ import annotations

from collections import defaultdict

from numeric.instances.definitions import Definitions, indices
from numeric.instances.statement import Rule, Statement, rules_of
from numeric.instances.traits import Traits, traits_in
from numeric.meanings.nodes import LAWS, OMEGA, OUTCOME, Node, bare
from numeric.meanings.ranges import range_of
from numeric.meanings.sorts import Sorts, reference

#: The hypotheses that shape the probability space.
STRUCTURAL = LAWS | {"independent", "independent_family", "same_law", "sample", "determined", "label"}
_SCALING = ("low", "high", "oscillation", "lipschitz", "rising", "falling", "concave")


class Plan:
    def __init__(self, statement: Statement) -> None:
        self.claim, rules = statement
        formulas = [self.claim, *(rule.formula for rule in rules)]
        self.sorts = sorts = Sorts(formulas)
        self.ops = frozenset[str]().union(*(formula.ops for formula in formulas))
        self.names = sorted(frozenset[str]().union(*(formula.free for formula in formulas)) - {OUTCOME})
        self.random = {n for n, uses in sorts.uses.items() if uses[0].random_name} - {OMEGA}
        sorts.whole |= sorts.dimensions | {bare(r.atom.args[0]).name for r in rules if _all_whole(r)}
        shaped = [rule.atom.args[0].free for rule in rules if rule.atom.op in LAWS]
        self.definitions = Definitions(rules, sorts, self.random & set[str]().union(*shaped))
        #: The plain numbers, which are drawn first.
        self.scalars = [
            name
            for name in self.names
            if sorts.named(name).is_number
            and not (sorts.uses[name][0].args or name in self.random or name in self.definitions.names)
        ]
        #: The unknowns that take a point rather than an index.
        self.functions = {
            n for n, uses in sorts.uses.items() if not all(indices(sorts, n, len(uses[0].args)))
        }
        self.traits: dict[str, Traits] = defaultdict(Traits)
        for rule in rules:
            self._note_traits(rule)
        for rule in rules_of(self.claim) if self.claim.op == "exists" else ():
            for name, trait, bound in traits_in(rule, sorts):
                if name not in self.names and not bound:  # The search for a witness starts from such a one.
                    self.traits[name].add(rule, trait)
        #: The sets that are closed and convex, and are not said to be finite.
        self.regions = _subjects(rules, "convex_set") - _subjects(rules, "finite_set")
        #: The rules that hold by the way that instances are built, so that a spot check is enough.
        self.built = {rule for rule in rules if rule.atom.op in LAWS and reference(rule.atom.args[0])}
        self.built.update(*map(self._built_in, self.functions - self.definitions.names))
        for cases in self.definitions.cases.values():
            self.built.update(
                case.rule for case in cases[:1] if not case.chosen or self._is_convex(case.body)
            )
        defining = (case.rule for found in self.definitions.cases.values() for case in found)
        structural = (rule for rule in rules if rule.atom.op in STRUCTURAL)
        shaping = (rule for name in self.functions for rule in self.traits[name].rules)
        needed = sorts.whole.union(
            sorts.limits, *(r.formula.free for r in (*defining, *structural, *shaping))
        )
        #: The real numbers on which no other unknown depends.
        self.dials = [name for name in self.scalars if name not in needed and not sorts.named(name).is_label]
        self.rules = sorted(rules, key=lambda rule: (rule in self.built, rule.formula.nesting))

    def _note_traits(self, rule: Rule) -> None:
        found = list(traits_in(rule, self.sorts))
        for name, trait, bound in found:
            needs = frozenset[str]().union(*(term.free for term in bound))
            if name not in needs and needs <= {*self.scalars}:
                self.traits[name].add(rule, trait, *bound)
        ranges = (range_of(binder) for binder in rule.binders)
        unlisted = any(
            not ((r.whole and r.lows and r.highs) or r.sets) or "space" in {s.op for s in r.sets}
            for r in ranges
        )
        if unlisted and not any(rule in traits.rules for traits in self.traits.values()):
            for name in rule.formula.free:
                self.traits[name].other = True

    def _built_in(self, name: str) -> set[Rule]:
        """The rules that every function built for the name obeys, if its bounds leave room for any."""
        traits = self.traits[name]
        if ("strongly_convex" in traits and any(trait in traits for trait in _SCALING)) or not (
            self.sorts.named(name).is_number
        ):
            return set()
        return {
            rule
            for rule, asked in traits.rules.items()
            if rule.atom.op not in ("lt", "gt")
            and not rule.atom.op.endswith("_at")
            and "oscillation" not in asked
        }

    def _is_convex(self, argmin: Node) -> bool:
        """Whether a local minimum is a global one, as the function and the range are built convex."""
        where, body = range_of(argmin), argmin.args[2]
        plain = body.op == "name" and [bare(arg) for arg in body.args] == [argmin.args[0]]
        convex = plain and any(
            rule in self.built and ("convex" in asked) for rule, asked in self.traits[body.name].rules.items()
        )
        sets = all(
            c.op == "member" and (c.args[1].op == "space" or c.args[1].name in self.regions)
            for c in where.others
        )
        return argmin.op == "argmin" and convex and sets and not where.whole


def _all_whole(rule: Rule) -> bool:
    return (
        rule.atom.op == "integer"
        and bare(rule.atom.args[0]).name not in ("", *rule.bound)
        and (bool(rule.binders) or not rule.atom.args[0].args)
    )


def _subjects(rules: tuple[Rule, ...], op: str) -> set[str]:
    return {rule.atom.args[0].name for rule in rules if rule.atom.op == op}
