"""An implication is tested only where its premises hold: elsewhere it is true whatever it concludes."""

from collections.abc import Iterator

from numeric.claims.expressions import ZERO, Expr, dependencies, is_random

_OPPOSITE = {"lt": "ge", "le": "gt", "eq": "ne", "and": "or", "true": "false"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}


def tests_of(claim: Expr) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Claims with further hypotheses. One fails exactly where the whole claim does.

    "A implies B" comes as "not A or B", so in an `or` every part but one is taken to fail.
    """
    parts = _parts("and", claim)
    if not any(len(_parts("or", part)) > 1 for part in parts):
        yield claim, ()
        return
    for position, part in enumerate(parts):
        options = _parts("or", part)
        # A sample meets an equation only if that is a hypothesis, so `ne` is the last choice.
        conclusion = next((option for option in reversed(options) if option[0] != "ne"), options[-1])
        premises = tuple(_negate(option) for option in options if option is not conclusion)
        if any(not dependencies(premise) for premise in premises):
            conclusion, premises = part, ()
        elif any(map(is_random, premises)):
            conclusion, premises = part, (("gt", ("P", ("and", *premises)), ZERO),)
        yield conclusion, (*parts[:position], *premises)


def _parts(op: str, condition: Expr) -> list[Expr]:
    if condition[0] == "not" and condition[1][0] in (*_OPPOSITE, "not"):
        return _parts(op, _negate(condition[1]))
    return (
        [leaf for part in condition[1:] for leaf in _parts(op, part)] if condition[0] == op else [condition]
    )


def _negate(condition: Expr) -> Expr:
    op, *args = condition
    if op == "not":
        return tuple(args[0])
    if op in ("and", "or"):
        return (_OPPOSITE[op], *map(_negate, args))
    return (_OPPOSITE[op], *args) if op in _OPPOSITE else ("not", condition)
