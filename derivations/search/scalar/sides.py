"""Take logarithms or powers of both sides, to remove an exponential or a root."""

from collections.abc import Iterator

from derivations.kernel import Proof
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Ratio
from derivations.kernel.polynomials import Poly
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.scalar.forms import by_atom, factored, groups, transcendental
from derivations.search.scalar.task import Plan, Task, by_cases, split_for_sign
from derivations.terms import ONE, ZERO, Term, apply, lift


def _sides(task: Task, first: Poly) -> tuple[Term, Term]:
    """The claim as small <= large, with these terms on one side and the others on the other."""
    ring = task.ring
    rest = {term: c for term, c in task.ratio.top.items() if term not in first}
    a, b = (factored(ring, *ring.factors(Ratio(p, {}))) for p in (first, rest))
    large, other = (a, rest) if (task.samples.sign(a) or -task.samples.sign(b)) > 0 else (b, first)
    c, factors = ring.factors(Ratio(other, {}))
    return factored(ring, -c, factors), large


def _plan(task: Task, small: Term, large: Term, function: str, exponent: Term) -> Plan | None:
    for side in (large, small):
        test = split_for_sign(task, side) if function == "log" or task.samples.varies(side) else None
        if test is not None or not task.samples.allows(side > 0 if function == "log" else side >= 0):
            return None if test is None or task.samples.sign(side) < 0 else by_cases(task.goal, test)

    def plan(tactic: Tactic) -> Proof:
        draft = Draft(task.goal).then("factor", apply("lt" if task.strict else "le", small, large), ONE)
        return draft.by(lambda goal: step(goal, "transform", function, exponent, by=tactic))

    return plan


def easy_logarithms(task: Task) -> Iterator[Plan]:
    """Where taking logarithms opens a compound exponent, and leaves no exponential inside a logarithm."""
    return _logarithms(task, easy=True)


def other_logarithms(task: Task) -> Iterator[Plan]:
    return _logarithms(task, easy=False)


def _logarithms(task: Task, *, easy: bool) -> Iterator[Plan]:
    """Where one exponential, or product of them, can stand alone on one side."""
    top = task.ratio.top
    growing = [atom for atom in poly.atoms(top) if atom.op == "exp" and atom.free]
    compound = [atom for atom in growing if atom.args[0].args]
    whole = groups(top, lambda atom, _: atom in growing)
    if task.ratio.bottom or easy != (len(whole) == 2 and bool(compound)):
        return
    if not compound and task.slack < 2 and any(atom.op == "log" and atom.free for atom in poly.atoms(top)):
        return
    seen = set()
    for split in [whole] if len(whole) == 2 else (by_atom(top, a) for a in reversed(compound or growing)):
        if len(split) == 2:
            key, rest = list(split.items())[-1]
            small, large = _sides(task, poly.shift(rest, dict(key)))
            if small not in seen and (plan := _plan(task, small, large, "log", ZERO)) is not None:
                seen.add(small)
                yield plan


def exponentials(task: Task) -> Iterator[Plan]:
    """Where the logarithm of a sum with an exponential in it can stand alone on one side."""
    top = task.ratio.top
    logs = [atom for atom in poly.atoms(top) if atom.op == "log" and atom.free]
    if len(logs) != 1 or task.ratio.bottom or not any(part.op == "exp" for part in logs[0].walk()):
        return
    split, key = by_atom(top, logs[0]), poly.monomial({logs[0]: 1})
    if set(split) != {poly.UNIT, key}:
        return
    weight, rest = poly.to_term(split[key]), poly.to_term(split[poly.UNIT])
    if sign := task.samples.sign(weight):
        sides = (task.ring.simplify(-rest / weight), logs[0])[::sign]

        def plan(tactic: Tactic) -> Proof:
            draft = Draft(task.goal).then(
                "factor", apply("lt" if task.strict else "le", *sides), sign * weight
            )
            return draft.by(lambda goal: step(goal, "transform", "exp", ZERO, by=tactic))

        yield plan


def powers(task: Task) -> Iterator[Plan]:
    """Where a root can stand alone on one side, and raising it multiplies no logarithm by another."""
    top = task.ratio.top
    for radicand, root in reversed(poly.steps(top).items()):
        if 1 < root <= 4 and radicand.op != "exp" and radicand.free and not task.ratio.bottom:
            split = by_atom(top, radicand, roots_only=True)
            rooted = poly.add(*(poly.shift(rest, dict(key)) for key, rest in split.items() if key))
            harmless = transcendental(radicand) or not transcendental(task.f) or task.slack > 1
            if poly.UNIT in split and harmless:
                plan = _plan(task, *_sides(task, rooted), "pow", lift(root))
                if plan is not None:
                    yield plan
