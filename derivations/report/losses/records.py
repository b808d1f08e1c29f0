"""The results for a loss as JSON. Exact values are text in the claim syntax."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from derivations.report.losses.values import PROPERTIES, Analysis, cites, digits, why_open
from derivations.terms import Term
from derivations.theory.losses.findings import TENTHS, Constant, Findings, Formula, Optimum, Table, u


def _named(values: Iterable[tuple[Term, Term]]) -> dict[str, str]:
    return {x.name: str(value) for x, value in values}


def _text(term: Term | None) -> str | None:
    return None if term is None else str(term)


def _end(end: Term | None, sign: str) -> str:
    return f"{sign}inf".lstrip("+") if end is None else str(end)


def _constant(value: Constant | None) -> dict[str, Any] | None:
    if value is None:
        return None
    infinite, varies = math.isinf(value.value), value.exact is not None and value.exact.free
    return {
        "exact": "inf" if infinite else _text(value.exact),
        "value": None if infinite or varies else float(f"{value.value:.12g}"),
        "status": value.status,
        "enclosure": value.enclosure and [digits(end) for end in value.enclosure],
    }


def _at(table: Table | None) -> dict[str, Any]:
    if table is None:
        return {"at": None, "enclosures": None}
    keys = [digits(tenth) for tenth in TENTHS]
    values = (value if math.isfinite(value) else str(value) for value in table.values)
    enclosures = {
        key: [digits(end) for end in ends] for key, ends in zip(keys, table.enclosures, strict=False)
    }
    return {"at": dict(zip(keys, values, strict=True)), "enclosures": enclosures or None}


def _function(formula: Formula | None, table: Table | None) -> dict[str, Any] | None:
    if formula is None and table is None:
        return None
    proved = formula is not None or (table is not None and table.enclosures)
    return {"exact": formula and str(formula.exact), "status": "proved" if proved else "numeric"} | _at(table)


def _optimum(row: Optimum) -> dict[str, Any]:
    last = ["inf" if end is None else str(end) for end in row.ties]
    return {
        "where": str(row.where),
        "score": None if row.score is u else "inf" if row.score is None else str(row.score),
        "ties_up_to": last[0] if last else None,
        "attained": row.attained and row.score is not None,
        "solves": None if row.condition is None else f"eta = {row.condition}",
        "among": None if row.condition is None else [_end(row.among[0], "-"), _end(row.among[1], "+")],
    }


def _minimiser(found: Findings) -> dict[str, Any] | None:
    if not found.optima and found.minimiser_at is None:
        return None
    status = "proved" if found.optima or (found.minimiser_at and found.minimiser_at.enclosures) else "numeric"
    return {"cases": [_optimum(row) for row in found.optima], "status": status} | _at(found.minimiser_at)


def _is_open(value: Any) -> bool:
    return value is None or (isinstance(value, dict) and value.get("status") == "numeric")


def as_json(analysis: Analysis) -> dict[str, Any]:
    found, request, pair = analysis.found, analysis.found.request, analysis.found.pair
    verdicts = {name: getattr(found, name) for name in PROPERTIES}
    record = {
        "name": request.name or None,
        "phi": str(request.formula),
        "given": list(map(str, request.given)),
        "example": _named(found.example),
        "pieces": found.pieces and str(found.pieces.exact),
        **{name: verdict.holds for name, verdict in verdicts.items()},
        "counterexamples": {
            name: _named(v.counterexample) for name, v in verdicts.items() if v.counterexample
        },
        "rescaling": found.rescaling and str(found.rescaling.exact),
        "range": request.scores and [_end(end, side) for end, side in zip(request.scores, "-+", strict=True)],
        "lipschitz": _constant(found.lipschitz),
        "s": _constant(found.s),
        "c": _constant(found.c),
        "minimiser": _minimiser(found),
        "H": _function(found.H, found.H_at),
        "psi": _function(found.psi, found.psi_at),
        "bounds": {bound.name: str(bound.right) for bound in found.bounds},
    }
    if request.bound is not None:
        record["bound"] = str(request.bound)
        record["transform"] = _function(found.transform, found.transform_at)
    if request.pair is not None:
        record["pair"] = pair and {
            "verdict": pair.verdict,
            "eta": pair.fails_at and str(pair.fails_at),
            "parameters": _named(pair.setting),
        }
    asked = ("pieces", *PROPERTIES, "lipschitz", "s", "c", "H", "psi", "transform", "pair")
    return record | {
        "reasons": {
            name: why_open(found, name) for name in asked if name in record and _is_open(record[name])
        },
        "fault": analysis.fault or None,
        "cites": cites(found),
        "crosscheck": asdict(analysis.crosscheck)
        | {"tightest": analysis.attained and analysis.attained._asdict()},
    }
