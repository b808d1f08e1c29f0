"""A probability space as a product of independent factors, with the factors that each variable depends on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from math import prod
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.instances.parameters import Parameters
from numeric.instances.plan import STRUCTURAL, Plan
from numeric.instances.sources import sources
from numeric.instances.statement import Rule
from numeric.meanings.evaluator import Evaluator, Scope
from numeric.meanings.nodes import BINDERS, LAWS, Node
from numeric.meanings.ranges import one_by_one
from numeric.meanings.sorts import reference
from numeric.meanings.values import Array, Numbers, OutOfReach, Value, padded

#: A random variable: a name with its indices.
Key: TypeAlias = tuple[str, tuple[int, ...]]

_MOST_OUTCOMES, _MOST_CELLS = 4_200, 36


@dataclass(eq=False)
class Factor:
    """A finite law. Each place that it has among a space's factors is an independent copy."""

    size: int
    even: bool = False
    #: The probability of the second of two outcomes, if a hypothesis gives it.
    chance: tuple[Node, Scope] | None = None


@dataclass
class Variable:
    """It takes its values from a table, which its copies share; or it has a named law."""

    table: Key
    factors: list[int] = field(default_factory=list)
    #: The row of the table at each combination of the factors' outcomes.
    rows: Numbers = None
    law: tuple[Node, Scope] | None = None
    sources: list[int] = field(default_factory=list)


class Space:
    def __init__(self, rng: Generator, plan: Plan, ev: Evaluator) -> None:
        self._rng, self._plan, self._ev = rng, plan, ev
        self._factors: list[Factor] = []
        self._laws: list[str] = []
        #: Where nothing is said to be independent, variables with one kind of law may move together.
        self._coupled = (
            plan.ops.isdisjoint(("independent", "independent_family", "sample")) and rng.random() < 0.4
        )
        self._variables: dict[Key, Variable] = {}
        said = [(r.atom, s) for r in plan.rules if r.atom.op in STRUCTURAL for s in self._scopes(r)]
        order = ("label", "sample", "same_law", "independent", "independent_family", "determined")
        for atom, scope in sorted(
            said, key=lambda pair: -1 if pair[0].op in LAWS else order.index(pair[0].op)
        ):
            self._obey(atom, scope)
        self._make_pairwise([atom for atom, _ in said])
        self._refine(
            [[self._keys(arg, s) for arg in atom.args] for atom, s in said if atom.op == "determined"]
        )
        loose = plan.random - plan.definitions.names - {name for name, _ in self._variables}
        self._common = self._new(Factor(int(rng.integers(2, 6)) if loose else 1))
        self._entangled = rng.random() < 0.65
        self._lay_out()

    def _scopes(self, rule: Rule) -> list[Scope]:
        scopes: list[Scope] = [{}]
        for binder in rule.binders:
            scopes = [inner for scope in scopes for inner in self._inside(binder, scope)]
        return scopes

    def _inside(self, binder: Node, scope: Scope) -> list[Scope]:
        if (family := one_by_one(self._ev, binder, scope)) is None:
            raise OutOfReach("a hypothesis speaks of infinitely many random variables")
        return [inner for inner, _ in family]

    def _keys(self, node: Node, scope: Scope) -> list[Key]:
        """The random variables that a term is made of."""
        found = reference(node)
        if found and found[0] in self._plan.random and not any(arg.is_random for arg in found[1]):
            name, args = found
            places = () if name in self._plan.functions else (self._ev.value(arg, scope) for arg in args)
            return [(name, tuple(round(float(np.ravel(place)[0])) for place in places))]
        if not node.is_random:
            return []
        if node.op in BINDERS:
            return [key for inner in self._inside(node, scope) for key in self._keys(node.args[2], inner)]
        return [key for arg in node.args for key in self._keys(arg, scope)]

    def _new(self, factor: Factor) -> int:
        self._factors.append(factor)
        return len(self._factors) - 1

    def _set_apart(self, keys: list[Key], size: int = 0) -> None:
        """Give those that depend on nothing yet one new factor."""
        if fresh := [key for key in keys if key not in self._variables]:
            factor = self._new(Factor(size or int(self._rng.choice([2, 2, 3, 4])), self._rng.random() < 0.3))
            self._variables.update({key: Variable(key, [factor]) for key in fresh})

    def _obey(self, atom: Node, scope: Scope) -> None:
        groups = [] if atom.op == "independent_family" else [self._keys(arg, scope) for arg in atom.args]
        match atom.op:
            case "independent_family":
                family = atom.args[0]
                for inner in self._inside(family, scope):
                    self._set_apart(self._keys(family.args[2], inner))
            case "independent":
                for group in groups:
                    self._set_apart(group)
            case "same_law":
                placed = all(key in self._variables for key in groups[0])
                self._copy(*(groups[::-1] if placed else groups))
            case "sample":
                for k in range(self._ev.size(atom.args[0], scope)):
                    self._copy([(name, (k + 1,)) for name, _ in groups[1] + groups[3]], groups[2] + groups[4])
            case "label":
                self._set_apart([key for group in groups for key in group], 4)
                for key in groups[1] + groups[2]:
                    self._variables[key].rows = np.arange(4) // 2
            case "determined":
                self._set_apart(groups[1], 2)
            case _ if reference(atom.args[0]) and groups[0] and groups[0][0] not in self._variables:
                self._variables[groups[0][0]] = self._with_law(groups[0][0], atom, scope)

    def _with_law(self, key: Key, law: Node, scope: Scope) -> Variable:
        variable = Variable(key, law=(law, scope))
        if law.op in ("bernoulli", "rademacher"):
            chance = (law.args[1], scope) if law.op == "bernoulli" else None
            signs = [k for k, factor in enumerate(self._factors) if not (factor.chance or chance)]
            variable.factors = signs[:1] if self._coupled and signs else [self._new(Factor(2, True, chance))]
        else:
            count = self._ev.size(law.args[0].args[1], scope) if law.op == "gaussian_vector" else 1
            if self._coupled and self._laws == [law.op.removesuffix("_vector")] * count:
                self._laws = []
            variable.sources = list(range(len(self._laws), len(self._laws) + count))
            self._laws += [law.op.removesuffix("_vector")] * count
        return variable

    def _copy(self, targets: list[Key], originals: list[Key]) -> None:
        """Make the targets a copy of the originals, and an independent one unless nothing asks for that."""
        self._set_apart(originals)
        clones: dict[int, int] = {}
        for target, key in zip(targets, originals, strict=False):
            if target in self._variables:
                continue
            original = self._variables[key]
            if self._coupled:
                self._variables[target] = replace(original)
            elif original.law:
                self._variables[target] = self._with_law(target, *original.law)
            else:
                clones |= {f: self._new(self._factors[f]) for f in original.factors if f not in clones}
                self._variables[target] = replace(original, factors=[clones[f] for f in original.factors])

    def _make_pairwise(self, atoms: list[Node]) -> None:
        """Where only pairs are independent, let one variable be the parity of two others."""
        pairs = [atom for atom in atoms if atom.op == "independent" and len(atom.args) == 2]
        plain = [v for v in self._variables.values() if not v.law and len(v.factors) == 1]
        if len(pairs) >= 3 and len(plain) >= 3 and self._rng.random() < 0.5:
            for variable in plain[:3]:
                self._factors[variable.factors[0]].size, self._factors[variable.factors[0]].even = 2, True
            plain[2].factors, plain[2].rows = plain[0].factors + plain[1].factors, np.array([[0, 1], [1, 0]])

    def _refine(self, determined: list[list[list[Key]]]) -> None:
        """What is given depends on all that its functions do. The others depend on no more than it."""
        for _ in determined:
            for functions, given in determined:
                needed = {
                    f for key in functions if key in self._variables for f in self._variables[key].factors
                }
                for variable in (self._variables[key] for key in given[:1] if not self._variables[key].law):
                    variable.factors = sorted({*variable.factors} | needed)
        allowed: dict[Key, set[int]] = {}
        for functions, given in determined:
            seen = {f for key in given for f in self._variables[key].factors}
            allowed |= {key: allowed.get(key, seen) & seen for key in functions if key not in self._variables}
        self._variables |= {key: Variable(key, sorted(factors)) for key, factors in allowed.items()}
        self._sigma_algebras = {key for _, given in determined for key in given}

    def _lay_out(self) -> None:
        conditioning = not self._plan.ops.isdisjoint(("regression", "label"))
        fixed = {self._factors[f] for v in self._variables.values() if v.rows is not None for f in v.factors}
        for factor in self._factors:
            if (
                prod(f.size for f in self._factors) > (40 if conditioning or self._laws else 250)
                and factor not in fixed
            ):
                factor.size = min(factor.size, 2)
        sizes = [factor.size for factor in self._factors]
        if prod(sizes) > _MOST_OUTCOMES:
            raise OutOfReach("there are too many outcomes")
        jumps = not self._plan.ops.isdisjoint(("P", "ind"))
        self._sources = sources(
            tuple(self._laws), (200 if conditioning else 16_000 if jumps else 1_500) // prod(sizes)
        )
        self.mesh = self._sources.mesh
        *self._codes, self._node = np.indices((*sizes, len(self._sources.nodes))).reshape(len(sizes) + 1, -1)

    def _log_weights(self, size: int) -> Numbers:
        """Some laws have rare outcomes, which is where bounds on tails are tested."""
        return self._rng.normal(size=size) * self._rng.choice([0.5, 1, 2.5])

    def weights(self, ev: Evaluator, parameters: Parameters) -> Numbers:
        found = self._sources.weights[self._node][:, None, :]
        for factor, codes in zip(self._factors, self._codes, strict=True):
            if factor.chance:
                p = padded(ev.value(*factor.chance), 2)
                chances = np.stack([1 - p, p], axis=-1)
                if not ((chances >= -1e-6).all() and np.isfinite(chances).all()):
                    raise OutOfReach("a probability is not between 0 and 1")
            elif factor.even:
                chances = np.ones((1, 1, factor.size))
            else:
                chances = np.exp(parameters.read(ev, factor, partial(self._log_weights, factor.size)))
            found = found * np.moveaxis(chances / chances.sum(axis=-1, keepdims=True), -1, 0)[codes]
        return found

    def variable(self, key: Key) -> tuple[Variable, Key]:
        """How a variable is made, and the table that it reads. A term of a sequence is made as that is."""
        name, places = key
        for known in range(len(places), -1, -1):
            if variable := self._variables.get((name, places[:known])):
                return variable, (variable.table[0], variable.table[1] + places[known:])
        self._variables[key] = Variable(key, [self._common, *self._some_factors()])
        return self._variables[key], key

    def _some_factors(self) -> Iterator[int]:
        cells = self._factors[self._common].size
        for factor in self._rng.permutation(self._common) if self._entangled else ():
            if (cells := cells * self._factors[factor].size) <= _MOST_CELLS:
                yield int(factor)

    def rows(self, key: Key) -> Numbers:
        """The row of its table that a variable takes at each outcome."""
        variable, _ = self.variable(key)
        if variable.rows is None:
            sizes = [self._factors[f].size for f in variable.factors]
            variable.rows = np.arange(prod(sizes)).reshape(sizes)
            given = "given" in self._plan.sorts.named(key[0]).uses and key not in self._sigma_algebras
            if given and self._common in variable.factors and prod(sizes) > 2:
                variable.rows = self._rng.permuted(variable.rows % int(self._rng.integers(2, 4)))
        return variable.rows[tuple(self._codes[f] for f in variable.factors)] + 0 * self._node

    def by_law(self, ev: Evaluator, variable: Variable) -> Value:
        """The values of a variable with a named law, with the outcomes before the base axes."""
        law, scope = variable.law or (Node("true"), {})
        if variable.factors:
            bit = self._codes[variable.factors[0]][:, None, None].astype(float)
            return bit if law.op == "bernoulli" else 2 * bit - 1
        z = self._sources.nodes[self._node][:, None, None, variable.sources]
        a, b = (ev.value(arg, scope) for arg in law.args[1:])
        if law.op != "gaussian_vector":
            return a + z[..., 0] * (np.sqrt(b) if law.op == "gaussian" else b - a)
        variances, axes = np.linalg.eigh(np.nan_to_num(b.data))
        root = axes * np.sqrt(np.abs(variances))[..., None, :] @ np.swapaxes(axes, -1, -2)
        return Array(a.data + root @ z[..., None])
