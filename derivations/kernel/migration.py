"""Certificates of format 1, which differ from today's in their sums and in having no facts or sources."""

from typing import Any

from derivations.terms import Term, over


def fields_of_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    added = ("sources", "random", "facts", "steps") if fields["verdict"] == "refuted" else ()
    return {key: [] for key in added} | fields


def term_of_format_1(op: str, args: tuple[Term, ...], data: Any) -> Term:
    """A sum or a product had its two limits in place of a range."""
    return over(op, *args) if op in ("sum", "prod") else Term(op, args, data)
