"""What a reader needs to check a counterexample by hand: which comparison fails, and each side's value."""

from collections.abc import Mapping

from flint import ctx

from derivations.kernel import Evaluator, Model, Refutation, Undecided, Undefined
from derivations.kernel.algebra import algebra
from derivations.kernel.intervals import Enclosure
from derivations.kernel.polynomials import TooLarge
from derivations.report.findings import Counterexample, Side, Values, random_variables
from derivations.terms import COMPARISONS, Term, negate, surely, variables
from derivations.terms.binding import is_process
from derivations.terms.build import OUTCOME

_DIGITS = (6, 9, 12, 16, 24, 40)
_SIMPLIFIABLE = 60  # parts of a value


def counterexample(refutation: Refutation) -> Counterexample:
    """The values that the problem speaks of, with no sides yet."""
    problem, model = refutation.problem, refutation.model
    wanted = {*variables(problem.claim, *problem.given), *random_variables(problem)} - {OUTCOME}

    def relevant(values: Values) -> Values:
        return tuple(sorted((pair for pair in values if pair[0] in wanted), key=lambda pair: pair[0].name))

    members = _members_of_families(refutation)
    families = {(head.name, len(head.args)) for head, _ in (members[0] if members else ())}
    functions = (pair for pair in model.functions if (pair[0].name, len(pair[0].args)) not in families)
    rows = zip(model.atoms, members or [()] * len(model.atoms), strict=True)
    atoms = tuple((p, (*relevant(values), *more)) for (p, values), more in rows)
    values = (*relevant(model.values), *functions)
    return Counterexample(
        values, atoms if random_variables(problem) else (), sources=model.sources, random=model.random
    )


def _members_of_families(refutation: Refutation) -> list[Values]:
    """For each outcome, the value of each member of a random family that the problem's evaluation meets."""
    problem, model = refutation.problem, refutation.model
    families = {p.name for f in (problem.claim, *problem.given) for p in f.walk() if is_process(p)}
    if not families or not model.atoms:
        return []
    evaluator = _Watching(model)
    for formula in (problem.claim, *problem.given):
        evaluator.holds(surely(formula), evaluator.constants)
    met = sorted(evaluator.met, key=lambda member: (member.name, member.order))
    return [
        tuple((member, evaluator.value(member, dict(values))) for member in met) for _, values in model.atoms
    ]


class _Watching(Evaluator):
    def __init__(self, model: Model) -> None:
        self.met: set[Term] = set()
        super().__init__(model)

    def value(self, term: Term, at: Mapping[Term, Term]) -> Term:
        if is_process(term):
            self.met.add(
                term.rebuild(*(super(_Watching, self).value(i, at) for i in term.args[:-1]), OUTCOME)
            )
        return super().value(term, at)


def with_sides(refutation: Refutation) -> Counterexample:
    claim, evaluator, example = (
        refutation.problem.claim,
        Evaluator(refutation.model),
        counterexample(refutation),
    )
    try:
        at, outcome = evaluator.constants, None
        for outcome, (_, values) in enumerate(refutation.model.atoms if claim.is_random else ()):  # noqa: B007
            at = evaluator.constants | {x: evaluator.value(value, {}) for x, value in values}
            if not evaluator.holds(claim, at):
                break
        failures = tuple(_sides(part, evaluator, at) for part in _failing(claim, evaluator, at))
    except (Undefined, Undecided):
        return example
    return example._replace(failures=failures, outcome=outcome)


def _failing(formula: Term, evaluator: Evaluator, at: Mapping[Term, Term]) -> list[Term]:
    """The comparisons that make a false formula false."""
    match formula:
        case Term("and", parts):
            return _failing(next(part for part in parts if not evaluator.holds(part, at)), evaluator, at)
        case Term("or", parts):
            return [found for part in parts for found in _failing(part, evaluator, at)]
        case Term("not", (inner,)) if negate(inner).op != "not":
            return _failing(negate(inner), evaluator, at)
    return [formula] if formula.op in (*COMPARISONS, "equal") else []


def _sides(comparison: Term, evaluator: Evaluator, at: Mapping[Term, Term]) -> tuple[Term, Side, Side]:
    values = [_shortest(evaluator.value(side, at)) for side in comparison.args]
    if comparison.op == "equal":
        left, right = (Side(side, value, "") for side, value in zip(comparison.args, values, strict=True))
        return comparison, left, right
    tied = evaluator.holds(Term("eq", comparison.args), at)
    choices = ([decimal(value, count) for value in values] for count in _DIGITS[: 1 if tied else None])
    decimals = next((pair for pair in choices if pair[0] != pair[1]), None) or map(decimal, values)
    left, right = map(Side, comparison.args, values, decimals)
    return comparison, left, right


def _shortest(constant: Term) -> Term:
    if constant.op == "matrix":
        return constant.rebuild(*map(_shortest, constant.args))
    try:
        simplified = algebra(()).simplify(constant) if 1 < constant.size <= _SIMPLIFIABLE else constant
    except TooLarge:
        return constant
    return min(constant, simplified, key=lambda term: len(str(term)))


def decimal(constant: Term, digits: int = _DIGITS[0]) -> str:
    """The constant to so many significant digits, or nothing if enclosures do not give them."""
    for precision in (256, 2048, 16384):
        with ctx.workprec(precision):
            low, high = Enclosure({})(constant)
            ball = low.union(high)
            if ball.is_zero():
                return "0"
            if ball.is_finite() and ball.rel_accuracy_bits() > 4 * digits + 8:
                head, mark, power = str(ball.mid().str(digits, radius=False)).partition("e")
                short = head.rstrip("0").rstrip(".") if "." in head else head
                return short + mark + power.lstrip("+") if len(power) < 12 else ""
    return ""
