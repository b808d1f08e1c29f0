"""What a graduate text takes as given. Each axiom is a goal, which a proof uses through the rule `lemma`.

An axiom must be valid in the sense of `goals`, where undefined operations have some value too. Stored
certificates hold its statement, so an axiom never changes: add another. No theorem of learning theory
belongs here. `docs/trust.md` lists them all.
"""

from functools import cache
from importlib import import_module

from derivations.kernel.axioms.statement import Axiom
from derivations.kernel.goals import Goal, require

#: The modules here, each with a dictionary `AXIOMS`. An axiom is named `topic.key`.
TOPICS = ("algebra", "analysis", "convexity", "counting", "probability")


@cache
def axioms_of(topic: str) -> dict[str, Axiom]:
    """A topic's axioms, by their full names."""
    table = import_module(f"{__name__}.{topic}").AXIOMS if topic in TOPICS else {}
    return {f"{topic}.{key}": found for key, found in table.items()}


def axiom(goal: Goal, name: str) -> list[Goal]:
    """The goal is the axiom of that name."""
    found = axioms_of(name.partition(".")[0]).get(name)
    require(found is not None and found.goal == goal, f"the goal is no axiom named {name!r}")
    return []
