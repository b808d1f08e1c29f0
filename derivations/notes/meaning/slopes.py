"""Derivatives of terms with sums, expectations, kinks and unknown functions in them."""

from derivations.notes.meaning.values import Unsupported, add, folded, times
from derivations.notes.meaning.workspace import PROBE
from derivations.terms import FUNCTIONS, TRUE, ZERO, Term, apply, call, derivative, ne, var

_SMOOTH = {"num", "var", "rvar", "add", "mul", "neg", "div", "pow", *FUNCTIONS} - {
    "abs",
    "sign",
    "floor",
    "ceil",
    "factorial",
}


def slope(term: Term, x: Term) -> tuple[Term, list[Term]]:
    """The derivative in x, and the conditions that keep it away from kinks."""
    needs: list[Term] = []
    done: dict[Term, Term] = {}

    def of(part: Term) -> Term:
        if x not in part.free:
            return ZERO
        if part not in done:
            done[part] = _by_parts(part) if part.op in _SMOOTH else _special(part)
        return done[part]

    def _by_parts(part: Term) -> Term:
        """The chain rule, with the partial derivatives of one operator from the table."""
        if part is x:
            return derivative(part, x)
        slots = [var(f"#slot{k}") if x in arg.free else arg for k, arg in enumerate(part.args)]
        outer, back = part.rebuild(*slots), dict(zip(slots, part.args, strict=True))
        varying = [(slot, arg) for slot, arg in zip(slots, part.args, strict=True) if slot is not arg]
        if part.op == "pow" and slots[1] is part.args[1]:
            return (
                times(part.args[1], part.args[0] ** add((part.args[1], -derivative(x, x))), of(part.args[0]))
                if part.args[1].op != "num"
                else times(folded(derivative(outer, slots[0]), back), of(part.args[0]))
            )
        return add(times(folded(derivative(outer, slot), back), of(arg)) for slot, arg in varying)

    def _special(part: Term) -> Term:
        match part:
            case Term("sum", (index, where, body)) if x not in where.free - {index}:
                inner, conditions = slope(body, x)
                needs.extend(apply("forall", index, where, c) for c in conditions)
                return ZERO if inner is ZERO else part.rebuild(index, where, inner)
            case Term("E", (body,)):
                return apply("E", of(body))
            case Term("call", (u,)) if part.name in ("sin", "cos"):
                return times(call("cos", u) if part.name == "sin" else -call("sin", u), of(u))
            case Term("call", args) if part.free.isdisjoint(PROBE) and part.name not in (
                "floor",
                "ceil",
                "eval",
            ):
                marks = ["'"] if len(args) == 1 else [f"'{k}" for k in range(len(args))]
                return add(
                    times(call(part.name + mark, *args), of(u)) for mark, u in zip(marks, args, strict=True)
                )
            case Term("abs", (u,)):
                needs.append(ne(u, 0))
                return times(apply("sign", u), of(u))
            case Term("min" | "max" as op, (a, b)):
                needs.append(ne(a, b))
                return apply("piecewise", of(a), a < b if op == "min" else a > b, of(b), TRUE)
            case Term("piecewise", args):
                needs.extend(
                    ne(*p.args)
                    for test in args[1::2]
                    for p in test.walk()
                    if p.op in ("lt", "le", "gt", "ge", "eq", "ne") and x in p.free
                )
                return part.rebuild(*(arg if k % 2 else of(arg) for k, arg in enumerate(args)))
        raise Unsupported("a derivative of something that may have none")

    return of(term), needs
