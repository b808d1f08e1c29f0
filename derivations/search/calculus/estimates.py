"""Guessing bounds on a term, by putting bounds for its parts that have no smooth formula."""

from collections.abc import Iterator
from itertools import islice, product

from derivations.kernel import Goal, gap
from derivations.kernel.bounds import ORDERINGS
from derivations.search.calculus.work import Work, plain, tidy
from derivations.search.drafts import Draft
from derivations.search.structures.atoms import atoms, exposed, linear_in, replaced
from derivations.search.structures.instances import instantiated
from derivations.terms import ONE, ZERO, Term, apply, exp, lift, log

MAX_GUESSES = 8
_UNKNOWN = ("call", "derivative", "P", "E", "sum")


def _stated(goal: Goal, part: Term) -> Iterator[Term]:
    """The values that hypotheses put on either side of a term."""
    for h in plain(goal):
        if h.op in (*ORDERINGS, "eq") and part in exposed(h):
            difference = gap(h)[1]
            sizes = [size for size in atoms(["abs"], difference) if part in exposed(size)]
            for sign in (1, -1) if sizes else (1,):
                opened = replaced(difference, {size: sign * size.args[0] for size in sizes})
                found = linear_in(goal, opened, [part])
                if found is not None and found[1][0] is not ZERO:
                    yield tidy(goal, -found[0] / found[1][0])


def _bounds(goal: Goal, x: Term, part: Term) -> list[Term]:
    real = part.operator.real
    if part.op in _UNKNOWN:
        named = (part.op, part.data)
        stated = [
            b for b in dict.fromkeys(_stated(goal, part)) if all((p.op, p.data) != named for p in b.walk())
        ]
        return [*stated, *(apply("min", 1, bound) for bound in stated), ONE] if part.op == "P" else stated
    if part.op in ("floor", "ceil"):
        return [part.args[0], part.args[0] + (1 if part.op == "ceil" else -1)]
    if part.op == "sqrt" and atoms(["log"], part):
        return [(1 + part.args[0]) / 2]
    if part.op == "log" and part.args[0].op == "add":
        rates = [tidy(goal.assuming(x > 0), log(term) / x) for term in part.args[0].args]
        top = x * apply("max", *rates)
        return [] if any(x in each.free for each in rates) else [top, top + log(len(rates))]
    if part.op == "ind":
        return [ZERO, ONE]
    if real is not None and None not in real.image():
        return [lift(end) for end in real.image() if end is not None]
    if part.op == "pow" and x in part.args[1].free and x not in part.args[0].free:
        return [-power_bound(part), power_bound(part)] if part.args[0].op != "e" else []
    return []


def power_bound(power: Term) -> Term:
    """A bound on the size of a power with a natural exponent. It falls if the base is below 1 in size."""
    return exp(power.args[1] * (apply("abs", power.args[0]) - 1))


def guesses(work: Work, goal: Goal, x: Term, body: Term) -> list[Term]:
    """Terms among which a lower and an upper bound of the body may be. x is in its range in the goal."""
    informed = instantiated(Draft(goal.showing(body >= 0)), guessing=False).goal
    options = {
        part: _bounds(informed, x, part) for part in exposed(body) if x in part.free and part.is_number
    }
    options = {part: values for part, values in options.items() if values}
    others = {part: values for part, values in options.items() if part.op != "pow"}
    singles = (
        [{part: values} for part, values in others.items() if part.op == "call"] if len(others) > 1 else []
    )
    work.search.spend(goal, len(options))
    found = [
        replaced(body, dict(zip(chosen, choice, strict=True)))
        for chosen in (others, *singles, options)
        if chosen
        for choice in islice(product(*chosen.values()), MAX_GUESSES)
    ]
    return list(dict.fromkeys(found))
