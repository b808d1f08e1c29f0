"""Stating a lemma, with the script that finds its proof."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pkgutil import iter_modules

from derivations.kernel import goal_of
from derivations.library import Lemma
from derivations.search.drafts import Tactic
from derivations.terms import Term

_STATED: dict[str, Lemma] = {}


def proves(
    name: str, title: str, given: Iterable[Term], claim: Term, *triggers: Term | tuple[Term, ...]
) -> Callable[[Tactic], Tactic]:
    """The tactic below proves this lemma. A trigger is a part of its statement, or a group of parts."""

    def record(script: Tactic) -> Tactic:
        goal, groups = goal_of(given, claim), tuple(t if isinstance(t, tuple) else (t,) for t in triggers)
        _STATED[name] = Lemma(name, title, goal, partial(script, goal), groups)
        return script

    return record


def stated() -> list[Lemma]:
    """Every lemma that has a script, each topic's in their order."""
    for module in iter_modules(import_module(__package__).__path__):
        if module.name != "__main__":
            import_module(f"{__package__}.{module.name}")
    return list(_STATED.values())
