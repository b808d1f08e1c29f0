"""Batch files: JSON Lines, as editors and scripts save them."""

import json
import re
from collections.abc import Callable
from typing import Any, NoReturn

from derivations.api.claims import Claim, from_record
from derivations.decoding import decode
from derivations.errors import InputError

MAX_BYTES = 64 * 2**20
MAX_LINES = 1_000_000
_EXAMPLE = '{"claim": "log(x) < x", "given": ["x > 0"]}'
_REMARKS = ("#", "//", "```")
#: A bracket alone on the first line: the lines are parts of one document, and not a claim each.
_SPREAD = re.compile(r"\s*[\[{]\n")
#: `"\frac"` and `"\theta"` are valid JSON, for a form feed or a tab and some letters.
_SWALLOWED = re.compile(r"[\b\f]|\t(?:heta|au|imes|anh|ext|frac)|\r(?:ho|ight|vert)|\n(?:eq?|u|ot|eg)\b")


def read_batch(data: bytes, shared: Claim, warn: Callable[[str], object] = lambda _: None) -> list[Claim]:
    """A claim for each line that is not blank or a remark. A bad line gives a claim with a defect."""
    if len(data) > MAX_BYTES:
        raise InputError(f"a batch file may have at most {MAX_BYTES // 2**20} MB")
    source = decode(data)
    if max(map(source.text.count, "\r\n")) > MAX_LINES:
        raise InputError(f"a batch file may have at most {MAX_LINES:,} lines")
    claims = _claims(source.text, shared)
    if source.guess is None:
        return claims
    warn(source.warning)
    defect = f"this holds a character that is not ASCII, and {source.warning}"
    return [
        claim
        if all(text.isascii() for text in _texts(claim) if text not in _texts(shared))
        else Claim(id=claim.id, place=claim.place, defect=defect)
        for claim in claims
    ]


def _texts(claim: Claim) -> tuple[Any, ...]:
    lists = (*claim.given, *claim.integer, *claim.random, *claim.functions, *claim.vectors)
    return tuple(map(str, (claim.claim, *lists)))


def _claims(text: str, shared: Claim) -> list[Claim]:
    stripped = (line.strip().strip("\ufeff\x1a").strip() for line in re.split(r"\r\n|\r|\n", text))
    lines = ["" if line.startswith(_REMARKS) else line for line in stripped]
    if (records := _whole_document("\n".join(lines))) is not None:
        return [_claim(record, shared, n, f"entry {n}") for n, record in enumerate(records, 1)]
    claims = [_line(line, shared, n) for n, line in enumerate(lines, 1) if line]
    if not claims:
        raise InputError(f"there are no claims in it: each line should be like {_EXAMPLE}")
    return claims


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"`{name}` is not JSON")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) != len(pairs):
        raise ValueError("a key occurs twice")
    return dict(pairs)


def _load(text: str) -> Any:
    return json.loads(text, parse_constant=_refuse_constant, object_pairs_hook=_unique)


def _whole_document(text: str) -> list[Any] | None:
    """The records of a file that is one JSON array, or one object spread over several lines."""
    try:
        document = _load(text)
    except (ValueError, RecursionError) as error:
        if not _SPREAD.match(text):
            return None
        if isinstance(error, json.JSONDecodeError):
            raise InputError(_not_json(error, f"line {error.lineno}")) from None
        raise InputError(
            "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        ) from None
    if isinstance(document, dict) and "\n" in text.strip():
        return [document]
    return document if isinstance(document, list) and document else None


def _line(line: str, shared: Claim, number: int) -> Claim:
    try:
        return _claim(_load(line.removesuffix(",")), shared, number, f"line {number}")
    except json.JSONDecodeError as error:
        defect = _not_json(error, f"column {error.colno}")
    except ValueError as error:
        defect = str(error).partition(":")[0]
    except RecursionError:
        defect = "this is nested too deeply"
    return Claim(id=str(number), place=f"line {number}", defect=defect)


def _not_json(error: json.JSONDecodeError, place: str) -> str:
    advice = "double each backslash" if "escape" in error.msg else f"each claim should be like {_EXAMPLE}"
    if error.doc[: error.pos].rstrip().endswith(",") and error.doc[error.pos :].startswith(("]", "}")):
        advice = "remove the comma before the bracket"
    cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
    return f"this is not JSON: {cause} ({place})\n  help: {advice}"


def _claim(record: object, shared: Claim, number: int, place: str) -> Claim:
    if not isinstance(record, dict):
        return Claim(id=str(number), place=place, defect=f"this is not an object like {_EXAMPLE}")
    claim = from_record(record, shared, str(number), place)
    if not isinstance(claim.id, str | int | float) or claim.id in (float("inf"), float("-inf")):
        return Claim(id=str(number), place=place, defect="the `id` must be text or a number")
    for value in (claim.claim, *claim.given, *claim.integer, *claim.random):
        if defect := claim.defect or _defect(value):
            return Claim(id=claim.id, place=place, defect=defect)
    return claim


def _defect(value: object) -> str:
    if not isinstance(value, str):
        return "`claim` must be text, and `given`, `integer` and `random` text or lists of text"
    if "\ufffd" in value:
        return "this is not UTF-8 text\n  help: save the file as UTF-8"
    if _SWALLOWED.search(value):
        return "JSON has read a LaTeX command as a control character\n  help: double each backslash"
    return ""
