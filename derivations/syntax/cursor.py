"""A place in a list of tokens, and the building of terms there within the limits."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from typing import NoReturn

from derivations.syntax.errors import LimitError, ParseError, quoted
from derivations.syntax.limits import MAX_DEPTH, MAX_DIGITS, Exceeded, Gauge
from derivations.syntax.tokens import Token, is_latex, tokenize
from derivations.terms import SortError, Term, lift, over
from derivations.terms.tree import OPERATORS, letters

CLOSING = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\lvert": r"\rvert", "|": "|", "cases": "endcases"}
CLOSING |= {r"\lVert": r"\rVert", r"\langle": r"\rangle"}
_ADVICE = {
    ",": "join conditions with `and`, and write numbers without commas",
    "&": "write `and`",
    "if": "state a hypothesis with `--given`, and cases with `piecewise`",
    "with": "state a hypothesis with `--given`",
    "infinity": "leave an unbounded side out: `x > 0`",
}


class Cursor:
    def __init__(self, text: str, declared: Collection[str]) -> None:
        self.text, self.latex = text, is_latex(text)
        self.tokens = tokenize(text, declared)
        self.at = 0
        self._depth = 0
        self._gauge = Gauge()

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    @property
    def last(self) -> Token:
        return self.tokens[self.at - 1]

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        if self.next.kind == "end":
            self.unexpected("more")
        self.at += 1
        return self.last

    def accept(self, *kinds: str) -> Token | None:
        return self.advance() if self.next.kind in kinds else None

    def expect(self, kind: str, wanted: str) -> Token:
        return self.accept(kind) or self.unexpected(wanted)

    def close(self, opening: Token) -> None:
        closing = CLOSING[opening.kind]
        if self.accept(closing):
            return
        if opening.kind == "|":
            advice = "write `abs(x)` where bars nest; conditional probabilities are not read"
            self.fail("%s is never closed", opening, help=advice)
        if self.next.kind == "end":
            self.fail("%s is never closed", opening)
        self.unexpected(r"`\end{cases}`" if opening.kind == "cases" else f"`{closing}`")

    def since(self, first: Token) -> Token:
        """The stretch of text from a token to the last one read."""
        return first._replace(end=max(first.end, self.last.end))

    def source(self, token: Token) -> str:
        return self.text[token.start : token.end]

    def error(self, message: str, token: Token, *, help: str | None = None) -> ParseError:
        """`%s` in the message stands for the token as it was typed."""
        message = message.replace("%s", quoted(self.source(token)))
        return ParseError(message, self.text, token.start, token.end, help)

    def fail(self, message: str, token: Token, *, help: str | None = None) -> NoReturn:
        raise self.error(message, token, help=help)

    def unexpected(self, wanted: str) -> NoReturn:
        found = "the formula ends" if self.next.kind == "end" else "found %s"
        self.fail(f"expected {wanted}, but {found}", self.next, help=_ADVICE.get(self.next.kind))

    def too_much(self, message: str, token: Token) -> NoReturn:
        raise LimitError(message, self.text, token.start, token.end) from None

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            self.too_much(f"the formula is nested more than {MAX_DEPTH} levels deep", self.next)
        yield
        self._depth -= 1

    def literal(self, token: Token) -> Term:
        """The exact value of a numeral."""
        mantissa, _, power = token.value.lower().partition("e")
        if len(mantissa) > 1 and mantissa[0] == "0" and mantissa[1] != ".":
            self.fail("%s begins with a zero", token, help="write numbers without commas or leading zeros")
        if len(mantissa) > MAX_DIGITS or len(power) > 8 or abs(int(power or 0)) > MAX_DIGITS:
            self.too_much(f"this number has more than {MAX_DIGITS:,} digits", token)
        return self.checked(lift(Fraction(Decimal(mantissa)) * Fraction(10) ** int(power or 0)), token)

    def checked(self, term: Term, first: Token) -> Term:
        try:
            self._gauge.check(term)
        except Exceeded as limit:
            self.too_much(str(limit), self.since(first))
        return term

    def build(self, first: Token, op: str, *args: Term, name: str | None = None) -> Term:
        """The term that was written from `first` on, if its arguments are of the right sorts."""
        counted = op in ("sum", "prod")
        sorts = "vnnn" if counted else letters(OPERATORS[op], len(args))
        if len(sorts) != len(args):
            count = "1 argument" if len(sorts) == 1 else f"{len(sorts)} arguments"
            self.fail(f"`{op}` takes {count}, not {len(args)}", self.since(first))
        for sort, arg in zip(sorts, args, strict=True):
            if sort == "f" and not arg.is_formula:
                message = f"expected a condition, but {quoted(str(arg))} is a number"
                self.fail(message, self.since(first), help="compare it with something, as in `x > 0`")
            if sort != "f" and arg.is_formula:
                message = f"expected a number, but {quoted(str(arg))} is a condition"
                advice = "write `P[...]` for its probability, or `ind(...)` for its indicator"
                self.fail(message, self.since(first), help=advice)
        try:
            return self.checked(over(op, *args) if counted else Term(op, args, name), first)
        except SortError as error:
            self.fail(str(error).replace("%", "%%"), self.since(first))
