"""Reads one claim, whole or not at all."""

from derivations.syntax.errors import ParseError
from derivations.syntax.formulas.brackets import arranged, with_bars
from derivations.syntax.formulas.expressions import Reader
from derivations.syntax.formulas.scanner import Scanner
from derivations.syntax.formulas.tokens import LAYOUT, Refusal, has, strip
from derivations.syntax.formulas.tree import Node


def read_claim(text: str, start: int, stop: int, *, latex: bool) -> Node:
    tokens = strip(with_bars(arranged(Scanner(text).scan(start, stop))), *LAYOUT, "period", "comma")
    try:
        reader = Reader(text)
        return reader.claim(tokens) if has(tokens, "keyword") else reader.condition(tokens)
    except Refusal as refusal:
        raise ParseError(str(refusal), text, start, stop) from None
