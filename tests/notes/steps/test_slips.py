"""Slips are refuted, their corrections are not, and sound notes raise no alarm."""

import re
from pathlib import Path

import pytest

from derivations.kernel import Refutation
from derivations.notes.documents import read_document
from derivations.notes.steps import Judgement, judge, steps_of

CHOICE = re.compile("«(.*?)¦(.*?)»")


def passages(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").strip().split("\n\n")[1:]


def judgements(text: str) -> list[Judgement]:
    found = [judge(step) for step in steps_of(read_document("notes.md", text))]
    assert found
    return found


@pytest.mark.parametrize("text", passages("slips.txt"), ids=lambda text: text[:40])
def test_a_slip_is_refuted(text: str) -> None:
    refuted = [j for j in judgements(CHOICE.sub(r" \1 ", text)) if j.verdict == "refuted"]
    assert len(refuted) == 1
    assert isinstance(refuted[0].evidence, Refutation)


@pytest.mark.parametrize("text", passages("slips.txt"), ids=lambda text: text[:40])
def test_its_correction_is_not(text: str) -> None:
    assert "refuted" not in [j.verdict for j in judgements(CHOICE.sub(r" \2 ", text))]


@pytest.mark.parametrize("text", passages("sound.txt"), ids=lambda text: text[:40])
def test_sound_notes_raise_no_alarm(text: str) -> None:
    assert "refuted" not in [j.verdict for j in judgements(text)]


def test_a_list_of_statements_to_judge_ends_with_the_list() -> None:
    slip = "$(a + b)^2 = a^2 + ab + b^2$"
    text = f"Let $a, b, t$ be real. Which of these hold?\n\n- {slip}\n\nWe have $(t - 1)^2 = t^2 - t + 1$."
    assert [j.verdict for j in judgements(text)] == ["unknown", "refuted"]
