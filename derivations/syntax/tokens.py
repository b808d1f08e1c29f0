"""Cuts plain text or LaTeX into the same tokens."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import NamedTuple, NoReturn

from derivations.syntax import vocabulary as words
from derivations.syntax.errors import LimitError, ParseError, quoted
from derivations.syntax.limits import MAX_LENGTH
from derivations.terms import COMPARISONS
from derivations.terms.names import LETTERS

_NUMBER = re.compile(r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?P<power>[eE][-+−]?[0-9]+)?")
_NAME = re.compile(r"_?[A-Za-z][A-Za-z0-9]*|_[0-9]+")
_LETTERS = re.compile(r"log(?:2|10)(?=\()|[A-Za-z]+")
_SIGN = re.compile(r"\\not\s?=|\\[A-Za-z]+|\\.|==>|[<>=!]=|=[<>]|<>|\*\*|&&|//|.", re.DOTALL)
_ARGUMENT = re.compile(r"\*?\s*(?:\{([^{}]*)\}|([A-Za-z0-9]))")
_SIZE = re.compile(r"\\(?:(left|right)|[bB]igg?([lr]?))(?![A-Za-z])\s*")
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[⁺⁻]?ⁿ")
_LOWERED = re.compile("[₀-₉ᵢⱼₖₘₙₜ]+")
_PRIMES = re.compile(r"['′]+")
_TEXT_SUBSCRIPT = re.compile(r"[0-9]*(?:_[A-Za-z0-9α-ωΑ-Ω]+)*")
_LATEX_SUBSCRIPT = re.compile(r"\s*_\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-z]+\{[^{}]*\}|\\[A-Za-z]+|[0-9]+|\w)")
_WRAPPERS = (("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))
_SIGNS = ("+", "-", "*", "/", "in")
_DELIMITERS = r"( ) [ ] \{ \} | \lvert \rvert \| \lVert \rVert \langle \rangle /".split()  # noqa: SIM905
_JOINTS = (*COMPARISONS, "and", "or", "implies", "with", "if", "otherwise", "a.s.", ",", ":", "end")


class Token(NamedTuple):
    kind: str
    #: The digits of a number, the name of a variable, or else the spelling.
    value: str
    start: int
    end: int


def is_latex(text: str) -> bool:
    return any(mark in text for mark in ("\\", "$", "^{", "_{"))


def suggest(word: str, known: Iterable[str]) -> str | None:
    """A question that names the known word which this one may be a slip for."""
    known = sorted(known)
    close = [other for other in known if sorted(other.lower()) == sorted(word.lower())]
    close = close or get_close_matches(word[:40], known, n=1, cutoff=0.65)
    return f"did you mean `{close[0]}`?" if close else None


def tokenize(text: str, declared: Collection[str] = ()) -> list[Token]:
    """The tokens, the last of kind `end`. A declared name is never cut into letters."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the formula is longer than {MAX_LENGTH:,} characters", text, MAX_LENGTH, len(text))
    return _Scanner(text, declared).run()


class _Scanner:
    def __init__(self, text: str, declared: Collection[str]) -> None:
        self.text, self.declared, self.latex = text, declared, is_latex(text)
        self.tokens: list[Token] = []
        self.start = self.at = len(text) - len(text.lstrip())
        self.stop = len(text.rstrip())

    def run(self) -> list[Token]:
        for opening, closing in _WRAPPERS:
            inside = self.text[self.at : self.stop].rstrip(".,")
            if inside.startswith(opening) and inside[len(opening) :].endswith(closing):
                self.at, self.stop = self.at + len(opening), self.at + len(inside) - len(closing)
                break
        while self.at < self.stop:
            self.start = self.at
            self.step()
        if self.latex and self.tokens and self.tokens[-1].kind == ",":
            self.tokens.pop()
        return self.without_layout([*self.tokens, Token("end", "", self.stop, self.stop)])

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at, self.stop):
            self.at = found.end()
        return found

    def emit(self, kind: str, value: str | None = None) -> None:
        self.tokens.append(Token(kind, value or self.text[self.start : self.at], self.start, self.at))

    def fail(self, message: str, help: str | None = None) -> NoReturn:
        spelling = quoted(self.text[self.start : self.at])
        raise ParseError(message.replace("%s", spelling), self.text, self.start, self.at, help)

    def step(self) -> None:
        character = self.text[self.at]
        if character.isspace() or character in "\u200b\ufeff":
            self.at += 1
        elif found := self.take(_NUMBER):
            if self.latex and found["power"]:
                self.fail("%s is ambiguous in LaTeX", r"write `10^{-5}`, or `2 \cdot e - 5`")
            self.emit("number", found[0].replace("−", "-"))
        elif self.latex and (found := self.take(_LETTERS)):
            self.letters(found[0])
        elif not self.latex and not self.follows_operator() and (found := self.take(_NAME)):
            self.word(found[0])
        elif found := self.take(_RAISED):
            power = unicodedata.normalize("NFKC", found[0]).lstrip("+")
            self.emit("^")
            self.emit("{")
            if power.startswith("−"):
                self.emit("-")
            self.emit("name" if power.endswith("n") else "number", power.lstrip("−"))
            self.emit("}")
        elif found := self.take(_LOWERED):
            self.emit("_")
            index = unicodedata.normalize("NFKC", found[0])
            self.emit("number" if index.isdigit() else "name", index)
        elif character in "½⅓⅔¼¾⅛":
            self.at += 1
            top, bottom = unicodedata.normalize("NFKC", character).split("⁄")
            for kind, value in (("frac", None), ("number", top), ("number", bottom)):
                self.emit(kind, value)
        elif found := self.take(_SIZE):
            self.delimiter((found[1] or found[2])[:1])
        elif found := self.take(_SIGN):
            self.sign(found[0].replace(r"\not =", r"\not="))

    def follows_operator(self) -> bool:
        """Whether an underscore here opens the subscript of an operator, as in `log_2`."""
        return (
            self.text[self.at] == "_"
            and bool(self.tokens)
            and self.tokens[-1].end == self.at
            and (self.tokens[-1].kind in ("log", "ind", "sum", "prod", "E", "P", ")", "]", "number"))
        )

    def word(self, word: str) -> None:
        subscripted = self.text.startswith("_", self.at) or _LOWERED.match(self.text, self.at)
        if word in words.WORDS and not (subscripted and word in ("e", "pi")):
            self.emit(words.WORDS[word], word)
        else:
            self.name(word)

    def letters(self, run: str) -> None:
        """In LaTeX `xy` is a product, but nobody means one by `exp` or `eta`."""
        known = run in self.declared or run in words.ADVICE or (run in words.WORDS and run != "pi")
        if len(run) == 1 or known:
            self.word(run)
        elif run in LETTERS:
            self.fail("%s is a product of letters in LaTeX", f"write `\\{LETTERS[run]}`")
        elif len(run) > 3 or "ln" in run:
            advice = rf"write `\mathrm{{{run[:30]}}}` for one name, or put spaces between the factors"
            self.fail("%s is a product of letters in LaTeX", advice)
        else:
            first = self.start
            for offset, letter in enumerate(run):
                self.start, self.at = first + offset, first + offset + 1
                self.word(letter)

    def name(self, stem: str) -> None:
        if stem in words.ADVICE and stem not in self.declared:
            self.fail("%s is not a known function", words.ADVICE[stem])
        primes = self.take(_PRIMES)
        if found := self.take(_LOWERED):
            stem += "_" + unicodedata.normalize("NFKC", found[0])
        elif found := self.take(_LATEX_SUBSCRIPT if self.latex else _TEXT_SUBSCRIPT):
            stem += self.subscript(found[1]) if self.latex else _spelled(found[0])
        primes = primes or self.take(_PRIMES)
        self.emit("name", stem + "'" * len(primes[0] if primes else ""))

    def subscript(self, script: str) -> str:
        if script.isdigit() and len(script) > 1:
            self.fail("%s is ambiguous", "put the whole subscript in braces")
        bare = re.sub(r"\\(?:mathrm|text|textrm|operatorname)\b|\\(?=m(?:in|ax)\b)|[{}]", "", script)
        bare = re.sub(r"\\[A-Za-z]+", lambda found: words.NAMES.get(found[0], "?"), bare)
        bare = _spelled("".join(bare.split()).replace(",", "_"))
        if not re.fullmatch(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*", bare):
            self.fail("cannot read the subscript of %s", "a subscript is part of a name: letters and digits")
        return "_" + bare

    def delimiter(self, side: str) -> None:
        """After `\\left`, `\\bigr` and the like. These tell an opening bar from a closing one."""
        found = self.take(_SIGN)
        sign = found[0] if found else ""
        kind = words.SIGNS.get(sign)
        if kind is None or kind not in _DELIMITERS:
            self.fail("cannot read %s", words.ADVICE.get(sign))
        sided = {"|": rf"\{side}vert", r"\|": rf"\{side}Vert"} if side else {}
        self.emit(sided.get(kind, kind), sign)

    def sign(self, sign: str) -> None:
        if sign in ("π", r"\pi") and self.text.startswith("_", self.at):
            self.name("pi")
        elif sign in words.SIGNS:
            self.emit(words.SIGNS[sign])
        elif sign in words.NAMES:
            self.name(words.NAMES[sign])
        elif sign in (*words.UPRIGHT, *words.PROSE, *words.BOLD, r"\begin", r"\end", r"\label", r"\tag"):
            found = self.take(_ARGUMENT)
            if found is None:
                self.fail("%s needs one word in braces")
            self.command(sign, " ".join((found[1] or found[2] or "").split()))
        elif sign == "." and self.latex and self.ends_sentence():
            return
        elif sign not in words.SILENT or not self.latex:
            known = (command for command in (*words.SIGNS, *words.NAMES) if command.startswith("\\"))
            command = sign.startswith("\\")
            advice = words.ADVICE.get(sign) or (suggest(sign, known) if command else None)
            self.fail("cannot read the command %s" if command else "cannot read %s", advice)

    def ends_sentence(self) -> bool:
        rest = self.text[self.at : self.stop].lstrip()
        return not rest or rest.startswith(("\\end", "\\\\"))

    def command(self, command: str, argument: str) -> None:
        if command in (r"\begin", r"\end"):
            if argument in ("cases", "dcases"):
                self.emit("cases" if command == r"\begin" else "endcases")
            elif argument.rstrip("*") not in words.ALIGNMENTS:
                self.fail("cannot read the environment %s")
        elif command in words.BOLD:
            known = words.BLACKBOARD_LETTERS if command in (r"\mathbb", r"\mathds") else words.BOLD_LETTERS
            if argument not in known:
                self.fail(
                    "cannot read %s", r"variables are plain letters; the sets are `\mathbb{R}`, `\mathbb{Z}`"
                )
            self.emit(known[argument])
        elif command in (*words.UPRIGHT, *words.PROSE):
            word = argument.replace(r"\_", "_").rstrip(",.") if argument != "a.s." else argument
            if kind := words.PHRASES.get(word) or words.WORDS.get(word) or {"E": "E", "P": "P"}.get(word):
                self.emit(kind, word)
            elif command in words.UPRIGHT and re.fullmatch(r"_?[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", word):
                self.name(word)
            elif word:
                self.fail("cannot read the words in %s", r"write a name as `\mathrm{name}`")

    def without_layout(self, tokens: list[Token]) -> list[Token]:
        """Drop line breaks and wide spaces, except where they may be parting two formulas."""
        kept: list[Token] = []
        layout: list[Token] = []
        cases = 0
        for token in tokens:
            if token.kind == "gap" or (self.latex and not cases and token.kind in ("&", r"\\")):
                layout.append(token)
            elif (
                token.kind == "}"
                and self.latex
                and kept
                and kept[-1].kind == "{"
                and (layout or _spacer(kept))
            ):
                kept.pop()
                layout += layout[-1:]
            else:
                cases += (token.kind == "cases") - (token.kind == "endcases")
                if layout and token.kind != "{":
                    # A line that goes on with a sign is indented: a bare `\\ -1 < y` may start afresh.
                    broken = len(layout) > 1 and any(part.kind == r"\\" for part in layout)
                    joints = (*_JOINTS, *_SIGNS) if broken else _JOINTS
                    if kept and token.kind not in joints and kept[-1].kind not in (*_JOINTS, *_SIGNS, "&"):
                        self.start, self.at = layout[0].start, layout[0].end
                        self.fail("%s seems to part two formulas", "join them with `and`")
                    layout = []
                kept.append(token)
        return kept


def _spacer(tokens: list[Token]) -> bool:
    """Whether an empty group that opens at the last token is only there for spacing."""
    return len(tokens) < 2 or tokens[-2].kind not in ("^", "_", "frac", "root", "}", "]")


def _spelled(text: str) -> str:
    return "".join(words.NAMES.get(character, character) for character in text)
