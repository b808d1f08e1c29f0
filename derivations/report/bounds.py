"""The bounds on a user's model as a document, and as JSON."""

import math
from collections.abc import Iterator
from typing import Any

from derivations.report import document as doc
from derivations.report.document import Code, Math, Text, paragraph, text
from derivations.terms import Term, apply, call, to_latex, total, var
from derivations.theory.applied.assessment import Assessment
from derivations.theory.applied.union import STEP
from derivations.theory.applied.vc import VC_FORMULAS

_NOTATION = (("L_hat", r"\widehat{R}_{S,\rho}(h)"), ("E_hat", r"\widehat{R}_S(h)"))
_RHO, _LAMBDA, _B, _R, _GAMMA = map(var, ("rho", "Lambda", "B", "r", "gamma"))
_SYMBOLS = {"rho": _RHO, "norm_bound": _LAMBDA, "intercept": _B}


def bounds_document(found: Assessment) -> doc.Document:
    margin = found.margin
    opening = paragraph(
        *("Each bound on the risk holds with probability at least ", 1 - var("delta"), ", where "),
        *(_equals("delta", margin.delta), " and ", _equals("m", margin.margins.m), "."),
    )
    hypotheses = doc.Items(tuple(doc.Item(sentence) for sentence in _hypotheses(found)))
    body = (opening, *_margin(found), *_vc(found), paragraph(doc.Emphasis("Hypotheses.")), hypotheses)
    return doc.Document("", body, _NOTATION)


def inequality(found: Assessment, part: str) -> Term:
    """The margin or the VC bound, as it was applied."""
    united = found.margin.union(found.rho) is not None
    formulas = VC_FORMULAS if part == "vc" else found.margin.formulas(united=united)
    return call("R", var("h")) <= total(formulas.values())


def as_json(found: Assessment) -> dict[str, Any]:
    margin = found.margin
    applies = found.vc_refusal is None
    return {
        "m": margin.margins.m,
        "delta": margin.delta,
        "rho": found.rho,
        "norm_bound": margin.norm_bound,
        "intercept": margin.intercept,
        "radius": margin.radius,
        "dimension": None if isinstance(found.dimension, str) else found.dimension,
        "from_data": _chosen(found) + ["radius"] * margin.radius_measured,
        "margin_bound": margin.value(found.rho),
        "margin_terms": margin.terms(found.rho),
        "vc_bound": found.vc_bound if applies else None,
        "vc_terms": found.vc_terms if applies else None,
        "vc_refusal": found.vc_refusal,
    }


def rounded_up(bound: float) -> str:
    """A bound as it is shown, which must still be one."""
    return _decimals(math.ceil(bound * 1e4) / 1e4)


def _chosen(found: Assessment) -> list[str]:
    """What the union bound pays for."""
    names = [name for name in _parameters(found) if name in found.margin.chosen]
    return [*names, "gamma"] if found.margin.width else names


def _parameters(found: Assessment) -> list[str]:
    return [name for name in _SYMBOLS if name != "intercept" or found.margin.intercept is not None]


def _margin(found: Assessment) -> Iterator[doc.Block]:
    margin, union = found.margin, found.margin.union(found.rho)
    sizes = {"rho": found.rho, "Lambda": margin.norm_bound, "B": margin.intercept, "r": margin.radius}
    values = [_equals(name, size) for name, size in sizes.items() if size is not None]
    yield paragraph(doc.Emphasis("Margin bound"), ", with ", *doc.listing(values), ":")
    formulas: dict[str, doc.Inline] = {**margin.formulas(united=False)}
    if union:
        formulas["union_bound"] = "see below"
    yield _table(formulas, margin.terms(found.rho))
    if not union:
        return
    symbols = [_SYMBOLS.get(name, _GAMMA) for name in _chosen(found)]
    yield paragraph(
        *doc.listing(symbols),
        f" {'count' if symbols[1:] else 'counts'} as chosen after seeing the data (see ",
        *(Code("fixed="), "), which the theorem does not allow. A union bound over powers of "),
        f"{STEP} pays for that, and the total is the right side of",
    )
    yield doc.display(inequality(found, "margin"), end=",")
    parts: list[Text] = [text(_equals("u", union.u), " covers ", _LAMBDA / _RHO)]
    if margin.width:
        parts[0] += (" and a larger ", _GAMMA)
    if margin.intercept is not None:
        parts.append(text(_equals("v", union.v), " covers ", _B / _RHO))
    parts.append(text(_equals("N", union.divisor), " divides ", var("delta")))
    yield paragraph("where ", *doc.listing(parts, ", and "), ".")


def _vc(found: Assessment) -> Iterator[doc.Block]:
    if found.vc_refusal or isinstance(found.dimension, str):
        yield paragraph(doc.Emphasis("No VC bound"), f": {found.vc_refusal}.")
        return
    yield paragraph(doc.Emphasis("VC bound"), ", with ", _equals("D", found.dimension), ":")
    yield _table({**VC_FORMULAS}, found.vc_terms)


def _table(formulas: dict[str, doc.Inline], terms: dict[str, float]) -> doc.Table:
    rows = [
        (text(name.replace("_", " ")), text(formula), text(_decimals(terms[name])))
        for name, formula in formulas.items()
    ]
    value = math.fsum(terms.values())
    remark = "vacuous: no risk exceeds 1" if value >= 1 else ""
    rows.append((text("total"), text(remark), text(rounded_up(value))))
    return doc.Table((text("term"), text("formula"), text("value")), tuple(rows))


def _hypotheses(found: Assessment) -> Iterator[Text]:
    margin = found.margin
    yield text("The points are i.i.d., and a positive score predicts the label ", Code(found.positive), ".")
    yield text(found.features)
    norm = Math("norm(w) <= Lambda", r"\lVert w \rVert \le \Lambda")
    if margin.intercept is None:
        yield text("The weights have ", norm, ", and the score has no intercept.")
    else:
        yield text("The weights have ", norm, ", and the intercept has ", apply("abs", var("b")) <= _B, ".")
    if margin.radius_measured:
        reason = ". As it need not hold elsewhere, the empirical margin bound is used."
        yield text("On the sample, the features have norm at most ", _R, reason)
    else:
        yield text("The features of every possible point have norm at most ", _R, ".")
    if early := [_SYMBOLS[name] for name in _parameters(found) if name not in margin.chosen]:
        yield text(*doc.listing(early), f" {'were' if early[1:] else 'was'} fixed before seeing the data.")


def _equals(name: str, number: float) -> Math:
    shown = str(number) if isinstance(number, int) and number < 10**9 else f"{number:.5g}"
    digits, _, exponent = shown.partition("e")
    latex = rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else shown
    return Math(f"{name} = {shown}", f"{to_latex(var(name))} = {latex}")


def _decimals(number: float) -> str:
    return f"{number:.4f}" if number < 1e6 else f"{number:.4g}"
