"""What may stand next to what in a claim: brackets, layout, exponents without braces, and factors."""

from itertools import pairwise
from typing import NoReturn

from derivations.syntax import vocabulary as words
from derivations.syntax.errors import Ambiguous, LimitError, ParseError, quoted, suggest
from derivations.syntax.formulas.tokens import (
    HEADS,
    LAYOUT,
    OPERATIONS,
    SCRIPTS,
    Token,
    Tokens,
    after_head,
    ends_value,
    has,
    starts_value,
)
from derivations.syntax.limits import MAX_DEPTH

_CLOSING = {"(": ")]", "[": "])", "{": "}", "<": ">"}
_JOINTS = ("relation", "link", "keyword", "otherwise", "words", "comma", "colon")


def _fail(
    text: str,
    first: Token,
    last: Token,
    message: str,
    help: str | None = None,
    kind: type[ParseError] = ParseError,
) -> NoReturn:
    message = message.replace("%s", quoted(text[first.start : last.end]))
    raise kind(message, text, first.start, last.end, help)


def balanced(text: str, tokens: Tokens) -> list[Token]:
    r"""The tokens, if their brackets pair up. Braces count as brackets in `\max{a, b}` and `\log{x}`."""
    opened: list[Token] = []
    result: list[Token] = []
    for token in tokens:
        if token.kind == "open":
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                _fail(
                    text,
                    token,
                    token,
                    f"the formula is nested more than {MAX_DEPTH} levels deep",
                    kind=LimitError,
                )
        elif token.kind in ("close", "null") and token.value != "l":
            if not opened and token.kind == "close":
                _fail(text, token, token, "%s closes nothing")
            opening = opened.pop() if opened else token
            if token.kind == "close" and token.value not in _CLOSING.get(opening.value, (opening.value,)):
                wanted = _CLOSING.get(opening.value, "")[:1].replace(">", "⟩") or "its partner"
                _fail(text, token, token, f"expected `{wanted}`, but found %s")
        elif token.kind in ("^", "_"):
            _check_script(text, result, token)
        elif token.kind == "sign" and _follows_function(result):
            _fail(
                text, token, token, "expected the argument of a function, but found %s", "put it in brackets"
            )
        elif (
            token.kind == "group"
            and result
            and (_shows(result[-1], token.parts[0]) or _follows_function(result))
        ):
            inside = balanced(text, token.parts[0])
            result += [Token("open", "{", token.start, token.start + 1), *inside]
            token = Token("close", "}", token.end - 1, token.end)
        result.append(token)
    if opened:
        _fail(text, opened[-1], opened[-1], "%s is never closed")
    return result


def _follows_function(before: Tokens) -> bool:
    return has([token for token in before[-3:] if token.kind not in ("^", "_")][-1:], "function")


def _check_script(text: str, before: Tokens, script: Token) -> None:
    if not script.parts[0] or has(before[-1:], "relation"):
        _fail(text, script, script, "cannot read the script %s")
    if script.kind == "^" or len(before) < 2 or before[-1].kind != "^" or text[before[-1].end - 1] == "}":
        return
    base, power = before[-2], before[-1].parts[0][0]
    if (
        power.kind == "letter"
        and power.value != "T"
        and base.kind not in (*HEADS, "bar")
        and base.style != "bb"
    ):
        advice = "write `x^{a_i}` or `x_i^a`"
        _fail(
            text, before[-1], script, "it is unclear what the subscript in %s belongs to", advice, Ambiguous
        )


def _shows(before: Token, inside: Tokens) -> bool:
    depth, lists = 0, False
    for token in inside:
        depth += (token.kind == "open") - (token.kind == "close")
        lists |= not depth and token.kind in ("comma", "relation")
    return lists and len(inside) > 2 and (before.kind in (*HEADS, "letter", "number") or before.value == "in")


def on_one_line(text: str, tokens: Tokens) -> list[Token]:
    """Without line breaks and wide spaces, except where they may be parting two formulas."""
    kept: list[Token] = []
    layout: list[Token] = []
    quantified = False
    for at, token in enumerate(tokens):
        if token.kind in LAYOUT:
            layout.append(token)
            continue
        if kept and (layout or token.spaced) and token.kind not in _JOINTS and token.value != "d":
            # A line that goes on with a sign is indented: a bare `\\ -1 < y` may start afresh.
            indented = token.kind in OPERATIONS and (not layout or (len(layout) > 1 and has(layout, "row")))
            joined = indented or kept[-1].kind in (*_JOINTS, *OPERATIONS, "not") or after_head(kept)
            between = has(kept, "relation") and has(tokens[at:], "relation") and ends_value(kept[-1])
            if quantified and not joined:
                kept.append(Token("gap", "", token.start, token.start))
            elif not joined and (
                layout or (between and token.kind != "bracket" and kept[-1].kind != "bracket")
            ):
                place = layout[0] if layout else token
                _fail(text, place, place, "%s seems to part two formulas", "join them with `and`")
        quantified = (token.kind == "keyword" and not kept) or (quantified and token.kind != "colon")
        kept.append(token)
        layout = []
    return kept


def _exponent_end(tokens: Tokens, at: int) -> int:
    """Where the exponent ends that begins here: signs, and one operand with its own scripts."""
    while at < len(tokens) and tokens[at].kind in ("sign", "function"):
        at += 1
        while tokens[at - 1].kind == "function" and has(tokens[at : at + 1], "_"):
            at += 1
    if at == len(tokens) or not (starts_value(tokens[at]) or tokens[at].kind == "statistic"):
        return 0
    named = tokens[at].kind in ("letter", "statistic")
    at += 1
    while at < len(tokens):
        if named and tokens[at].value in ("()", "[]") and tokens[at - 1].end == tokens[at].start:
            named = False
        elif tokens[at].kind not in SCRIPTS:
            break
        at += 1
    return at


def _with_exponents(text: str, latex: bool, tokens: Tokens) -> list[Token]:
    """Each `^` that has no braces, with its exponent. Of `a^b^c`, the last goes first."""
    line = list(tokens)
    for at in reversed([at for at, token in enumerate(tokens) if token.kind == "caret"]):
        starred = at + 1 < len(line) and line[at + 1].style == "star"
        end = at + 2 if starred else _exponent_end(line, at + 1)
        if not end:
            _fail(text, line[at], line[at], "%s needs an exponent")
        power, after = line[at + 1 : end], line[end] if end < len(line) else None
        if (
            after
            and starts_value(after)
            and text[power[-1].end - 1].isalnum()
            and (latex or after.start == power[-1].end)
        ):
            transposed = len(power) == 1 and power[0].value == "T"
            if latex or not (transposed or (power[-1].kind == "number" and after.value == "()")):
                advice = (
                    "put it in braces" if latex else "bracket the exponent, as in `e^(2*x)`, or write `*`"
                )
                _fail(text, power[-1], after, "it is unclear where this exponent ends", advice, Ambiguous)
        if any(a.kind in ("letter", "_", "prime") and b.value == "()" for a, b in pairwise(power)):
            power[0] = power[0]._replace(calls=True)
        line[at:end] = [Token("^", "", line[at].start, power[-1].end, (tuple(power),))]
    return line


def unambiguous(text: str, latex: bool, tokens: Tokens) -> Tokens:
    """The tokens of a value, unless two operands stand side by side that may be other than a product."""
    if has(tokens, "caret"):
        tokens = _with_exponents(text, latex, tokens)
    barred = raised = False
    for at in range(1, len(tokens)):
        last, token = tokens[at - 1], tokens[at]
        raised = last.kind == "^" or (raised and last.kind in SCRIPTS)
        if token.kind == "^" and raised and not _is_mark(last):
            _fail(
                text,
                token,
                token,
                "a second exponent is ambiguous",
                "write `(a^b)^c` or `a^(b^c)`",
                Ambiguous,
            )
        if not (starts_value(token) and ends_value(last)) or after_head(tokens[max(0, at - 3) : at]):
            continue
        if barred and _is_plain_bar(text, token):
            _fail(text, token, token, "these bars can be paired in two ways", "write `abs(...)`", Ambiguous)
        barred |= (
            _is_plain_bar(text, last) and token.value not in ("abs", "norm") and text[token.start] != "\\"
        )
        _check_factors(text, latex, last, token, tokens[at + 1 : at + 2])
    return tokens


def _is_mark(script: Token) -> bool:
    return (
        any(
            part.style == "star" or part.value == "star" or part.kind == "prime"
            for part in script.parts[0][:1]
        )
        if script.parts
        else True
    )


def _is_plain_bar(text: str, token: Token) -> bool:
    return token.kind == "bracket" and token.value == "abs" and text[token.start] == "|"


def _check_factors(text: str, latex: bool, last: Token, token: Token, following: Tokens) -> None:
    if token.kind == "number":
        scripted = has(following, "^", "_") or (token.value == "1" and has(following, "bracket"))
        derivative = last.kind == "frac" and any(
            part.kind == "partial" or part.value == "d" for part in last.parts[1][:1]
        )
        if last.kind == "number" or not (scripted or derivative or last.value == "dots"):
            _fail(
                text, last, token, "an operator is missing in %s", "write `*` for a product, `^` for a power"
            )
    if last.kind == "number" and last.value == "0" and token.value != "abs":
        _fail(text, last, token, "an operator is missing in %s", "state a hypothesis with `--given`")
    if (
        last.kind == "number"
        and token.kind == "frac"
        and all([p.kind for p in half] == ["number"] for half in token.parts)
    ):
        _fail(text, last, token, "this may be a mixed number or a product", "write `+` or `*`", Ambiguous)
    if latex or not (gap := text[last.end : token.start]):
        return
    for word, after in ((last, [token]), (token, following)):
        applied = word.value in words.OPERATOR_NAMES and has(after, "bracket", "_")
        if word.kind == "letter" and word.style == "word" and not applied and word.value != "pi":
            known = suggest(word.value, (*words.RESERVED, *words.KEYWORDS))
            _fail(text, word, word, "an operator is missing next to %s", known or "write `*` for a product")
    if "\n" in gap or (last.kind == "number" and last.value == "1"):
        _fail(text, token, token, "an operator is missing before %s", "join conditions with `and`")
