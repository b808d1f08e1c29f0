"""Where a calculation stands: the goal's hypotheses, the indices that are open, and what is worked out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, wraps
from itertools import chain, count
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import Algebra, algebra
from derivations.kernel.polynomials import TooLarge
from derivations.search.drafts import Stuck
from derivations.search.probability.facts import Fact, among_integers, assumed, derived
from derivations.search.probability.rewriting import Same
from derivations.search.strategy import Search
from derivations.search.structures.atoms import operators
from derivations.terms import BINDERS, COMPARISONS, Term, TermError, conjuncts, eq, var
from derivations.terms.binders import body_at, range_at

#: The ways in which a step of a calculation fails.
FAILURES = (Stuck, TooLarge, TermError)
_ARITHMETIC = (*COMPARISONS, "integer", "member", "finite_set", "or", "not", "holds")
#: The work of one step that is remembered.
_STEP = 0.4

Rule = Callable[["Scope", Term], Same]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@dataclass(eq=False)
class Setting:
    """What all the scopes of one goal share."""

    search: Search
    goal: Goal
    #: How the terms of some operators are put in normal form.
    rules: Mapping[str, Rule]
    #: The hypotheses, and what follows from them at once.
    facts: list[Fact] = field(default_factory=list)

    @cached_property
    def parts(self) -> list[Term]:
        return list(Term("and", (self.goal.claim, *self.goal.hypotheses)).walk())

    @cached_property
    def _taken(self) -> set[object]:
        formulas = (self.goal.claim, *self.goal.hypotheses)
        free = {v.name for formula in formulas for v in formula.free}
        return free | {part.data for part in self.parts if part.op != "var"}

    @cached_property
    def bound_names(self) -> list[Term]:
        """The variables of binders in normal form, from the innermost outwards."""
        names = chain("ijkl", (f"i{k}" for k in range(1, 30)))
        return [var(name) for name in names if name not in self._taken]

    @cached_property
    def stem(self) -> str:
        """How the names of open indices begin."""
        names = [str(part.data) for part in self.parts]
        stems = ("q" * k + "_" for k in count(1))
        return next(stem for stem in stems if not any(name.startswith(stem) for name in names))


@dataclass(frozen=True, eq=False)
class Scope:
    setting: Setting
    #: The hypotheses that arithmetic can use, with the ranges of the open indices and the cases taken.
    numeric: tuple[Term, ...]
    depth: int = 0
    parent: Scope | None = None
    #: A term that has none of these variables is worked out in the parent.
    variables: frozenset[Term] = frozenset()
    #: Whether normal forms use the values that hypotheses give to moments.
    informed: bool = True
    memory: dict[Any, Any] = field(default_factory=dict)

    @property
    def ring(self) -> Algebra:
        return algebra(self.numeric)

    def stuck(self, term: Term) -> Stuck:
        return Stuck(Goal(self.numeric, term if term.is_formula else eq(term, term)))

    def assuming(self, formula: Term) -> Scope:
        newest = [v for v in formula.free if v.name.startswith(self.setting.stem)]
        return self._child(
            formula, frozenset([max(newest, key=lambda v: v.order)] if newest else formula.free)
        )

    def _child(self, formula: Term, variables: frozenset[Term], deeper: int = 0) -> Scope:
        key = formula, variables, deeper
        if key not in self.memory:
            numeric = tuple(dict.fromkeys((*self.numeric, *conjuncts(formula))))
            self.memory[key] = Scope(
                self.setting, numeric, self.depth + deeper, self, variables, self.informed
            )
        return cast(Scope, self.memory[key])

    @property
    def fresh(self) -> Term:
        return var(f"{self.setting.stem}{self.depth + 1}")

    def with_fresh(self, where: Term) -> Scope:
        """The scope in which `fresh` is an arbitrary member of a range."""
        return self._child(where, frozenset([self.fresh]), 1)

    def opened(self, binder: Term) -> tuple[Scope, Term, Term, Term]:
        """The scope inside a binder, with its index, its range and its body there."""
        index = self.fresh
        where = range_at(binder, index)
        return self.with_fresh(where), index, where, body_at(binder, index)

    @cached_property
    def uninformed(self) -> Scope:
        if not self.informed:
            return self
        return replace(self, parent=self.parent and self.parent.uninformed, informed=False, memory={})

    def arithmetic(self, formula: Term, *facts: Fact) -> Fact:
        """What follows from the numeric hypotheses and some facts by a little arithmetic."""
        if facts:
            return derived(formula, *facts, *map(assumed, self.numeric))
        if all(part in self.numeric for part in conjuncts(formula)):
            return assumed(formula)
        goal = Goal(tuple(h for h in self.numeric if _bears_on(h, formula)), formula)
        return Fact(goal, among_integers(goal))

    def holds(self, formula: Term) -> bool:
        with suppress(Stuck):
            return bool(self.arithmetic(formula))
        return False

    def identity(self, old: Term, new: Term) -> Same:
        """Two ways to write one rational function of the same atoms."""
        if old is new:
            return Same(old, new)
        sides = (old, new) if self.ring.equal(old, new) else (self.named(old).new, self.named(new).new)
        if not self.ring.equal(*sides):
            raise self.stuck(eq(old, new))
        return Same(old, new, Fact(Goal(self.numeric, eq(*sides)), Proof("arith", (True,))))

    def named(self, term: Term) -> Same:
        """The term with the one name that each of its bound variables has in a normal form."""
        return Same(term, _named(term, tuple(self.setting.bound_names)))

    def simplified(self, term: Term) -> Same:
        return self.identity(term, self.ring.simplify(term))


@lru_cache(maxsize=20_000)
def _height(term: Term) -> int:
    return max(map(_height, term.args), default=0) + term.operator.binds


@lru_cache(maxsize=20_000)
def _named(term: Term, names: tuple[Term, ...]) -> Term:
    if not _height(term):
        return term
    if not term.operator.binds:
        return term.rebuild(*(_named(arg, names) for arg in term.args))
    name = names[_height(term) - 1]
    return term.rebuild(name, _named(range_at(term, name), names), _named(body_at(term, name), names))


def _bears_on(hypothesis: Term, formula: Term) -> bool:
    """A hypothesis on sums or moments only slows the arithmetic of indices."""
    closed = {*BINDERS, "E", "P", "Var", "Cov"}
    return closed.isdisjoint(operators(hypothesis)) or not closed.isdisjoint(operators(formula))


def numeric(hypotheses: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(h for h in hypotheses if h.op in _ARITHMETIC and not h.is_random)


def remembered(
    function: Callable[Concatenate[Scope, _Arguments], _Result],
) -> Callable[Concatenate[Scope, _Arguments], _Result]:
    """Work a function of terms out once, in the widest scope that will do. It fails if it needs itself."""

    @wraps(function)
    def wrapper(scope: Scope, /, *terms: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        free = frozenset().union(*(term.free for term in terms if isinstance(term, Term)))
        while scope.parent is not None and scope.variables.isdisjoint(free):
            scope = scope.parent
        key = (function, *terms)
        if key not in scope.memory:
            scope.memory[key] = None
            scope.setting.search.spend(scope.setting.goal, _STEP)
            with suppress(*FAILURES):
                scope.memory[key] = function(scope, *terms, **named)
        if scope.memory[key] is None:
            raise Stuck(scope.setting.goal)
        return cast(_Result, scope.memory[key])

    return wrapper


def first_of(scope: Scope, methods: Iterable[Callable[..., _Result]], *arguments: object) -> _Result:
    """The result of the first method that does not fail."""
    for method in methods:
        with suppress(*FAILURES):
            return method(scope, *arguments)
    raise Stuck(scope.setting.goal)
