"""Beamer's overlay specifications, such as `<2->`. A formula is read as its last slide shows it."""

import re

_MODE = r"(?:beamer|presentation|handout|trans|article|second|all)"
_SLIDES = r"[-+.,\d() ]+"
_ENTRY = rf" *(?:{_MODE} *(?::{_SLIDES})?|(?:{_MODE}:)?(?:[a-z]+@)?{_SLIDES})"
SPECIFICATION = re.compile(rf"<({_ENTRY}(?:\|{_ENTRY})*)>")


class Slides:
    """The overlays of one formula. Until `shown` is set, all is shown and the slides are only counted."""

    def __init__(self, shown: int | None = None) -> None:
        self._shown = shown
        self._pauses = 0
        self._numbered = self._relative = False
        #: The last slide that is named, if anything may be hidden on it.
        self.last: int | None = None

    @property
    def undecided(self) -> bool:
        """Which slide a `+` stands for depends on the rest of the frame."""
        return self._numbered and self._relative and self.last is not None

    def compare(self, specification: str) -> int:
        """Zero if the slide is among those specified; below zero if it is before them all, else above."""
        ranges = self._ranges(specification)
        self.last = max([self.last or 1, *(end for pair in ranges for end in pair if end is not None)])
        slide = self._shown
        if slide is None or any(
            (first or 0) <= slide <= (slide if last is None else last) for first, last in ranges
        ):
            return 0
        return -1 if all(slide < (first or 0) for first, _ in ranges) else 1

    def _ranges(self, specification: str) -> list[tuple[int | None, int | None]]:
        entries = [entry.replace(" ", "") for entry in specification.split("|") if "@" not in entry]
        own = [re.fullmatch(r"(?:(?:beamer|presentation|all):?)?([^a-z]*)", entry) for entry in entries]
        slides = next((match[1] for match in own if match), None)
        if slides is None:  # `<handout>` is for handouts alone, but `<handout:0>` says nothing of slides.
            return [(None, None)] if all(":" in entry for entry in entries) else []
        self._pauses += "+" in slides
        parts = (re.split(r"(?<!\()-", part) for part in slides.split(","))
        return [(self._number(ends[0]), self._number(ends[-1])) for ends in parts]

    def _number(self, text: str) -> int | None:
        if relative := re.fullmatch(r"[+.](?:\((-?\d{1,4})\))?", text):
            self._relative = True
            return self._pauses + int(relative[1] or 0)
        self._numbered |= text.isdigit()
        return int(text[:9]) if text.isdigit() else None
