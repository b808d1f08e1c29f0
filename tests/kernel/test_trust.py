"""docs/trust.md names every rule and every axiom, and no other."""

import re
from pathlib import Path

import pytest

from derivations.kernel.axioms import TOPICS, axioms_of
from derivations.kernel.replay import RULES

PAGE = (Path(__file__).parents[2] / "docs/trust.md").read_text(encoding="utf-8")


def listed(heading):
    """The names in the last column of the table under a heading."""
    section = PAGE.split(f"# {heading}\n")[1].split("\n#")[0]
    cells = re.findall(r"^\|.*\|(.*)\|$", section, re.MULTILINE)
    return sorted(name for cell in cells for name in re.findall(r"`(\w+)`", cell))


def test_the_rules_are_listed():
    assert listed("Rules") == sorted(RULES)


@pytest.mark.parametrize("topic", TOPICS)
def test_the_axioms_are_listed(topic):
    assert listed(f"`{topic}`") == sorted(name.partition(".")[2] for name in axioms_of(topic))
