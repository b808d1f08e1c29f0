"""The rules that compute: Z3 on polynomials, and normal forms."""

from fractions import Fraction

from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Algebra, algebra
from derivations.kernel.context import follows
from derivations.kernel.facts import FACTS
from derivations.kernel.goals import Goal, gap, require
from derivations.kernel.intervals import constant_truth
from derivations.kernel.smt import MAX_DEGREE, STAGES, contradictory
from derivations.terms import (
    COMPARISONS,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    lift,
    negate,
    product,
    total,
)

_POLYNOMIAL = {"num", "var", "rvar", "add", "mul", "neg", "abs", "min", "max", "sign", "ind", "piecewise"}
_POLYNOMIAL |= {*COMPARISONS, "and", "or", "not", "true", "false", "integer"}


def arith(goal: Goal, normalise: bool) -> list[Goal]:
    """Z3 shows that the claim follows, from the formulas as they stand or from their normal forms."""
    require(settles(goal, normalise, len(STAGES)), "arithmetic does not show {}", goal.claim)
    return []


def settles(goal: Goal, normalise: bool, effort: int) -> bool:
    """The test behind `arith`. What passes with less effort passes with more."""
    hypotheses, claim = goal.hypotheses, goal.claim
    if claim is TRUE or claim in hypotheses or any(negate(h) in hypotheses for h in hypotheses):
        return True
    if not normalise:
        return follows(hypotheses, claim) or contradictory((*hypotheses, negate(claim)), effort)
    ring = algebra(hypotheses)
    if (
        claim.op in COMPARISONS
        and not claim.free
        and constant_truth(claim.rebuild(*map(ring.simplify, claim.args)))
    ):
        return True
    if claim.op in ("eq", "le", "ge") and ring.equal(*claim.args):
        return True
    as_typed = [h for h in hypotheses if all(part.op in _POLYNOMIAL for part in h.walk())]
    others = [h for h in hypotheses if h not in as_typed]
    return contradictory((*as_typed, *polynomial_forms(ring, [*others, negate(claim)])), effort)


def polynomial_forms(ring: Algebra, formulas: list[Term]) -> list[Term]:
    """Equivalent formulas, each comparison being of a polynomial in shared atoms with 0."""

    def comparisons(formula: Term) -> list[Term]:
        if formula.op in ("and", "or", "not"):
            return [found for part in formula.args for found in comparisons(part)]
        return [formula] if formula.op in COMPARISONS else []

    def cleared(comparison: Term) -> list[poly.Poly]:
        """Polynomials whose product has the sign of the left side less the right."""
        ratio = ring.cancelled(ring.normal(comparison.args[0] - comparison.args[1]))
        lowest = poly.lowest_powers(ratio.top)
        # Multiplying by a power of a non-zero atom keeps the sign if the atom is positive or the power even.
        up = {a: -e if a.op == "exp" or e.denominator > 1 else -e + e % 2 for a, e in lowest.items() if e < 0}
        return [poly.shift(ratio.top, up), *(ring.factor_poly(f) for f, k in ratio.bottom.items() if k % 2)]

    forms = {found: cleared(found) for formula in formulas for found in comparisons(formula)}
    steps = poly.steps(*(factor for factors in forms.values() for factor in factors))

    def power(atom: Term, e: poly.Exponent) -> Term:
        step = steps[atom]
        if e * step > MAX_DEGREE or (step > 16 and atom.op != "exp"):
            return poly.power_term(atom, e)
        if atom.op != "exp" and e.denominator == 1:
            return atom**e
        return poly.power_term(atom, Fraction(1, step)) ** int(e * step)

    def write(p: poly.Poly) -> Term:
        terms = ((lift(poly.to_fraction(c)), poly.powers_of(term)) for term, c in p.items())
        return total(product((c, *(power(*item) for item in powers))) for c, powers in terms)

    def rewritten(formula: Term) -> Term:
        if formula in forms:
            return apply(formula.op, product(map(write, forms[formula])), ZERO)
        return (
            formula.rebuild(*map(rewritten, formula.args)) if formula.op in ("and", "or", "not") else formula
        )

    return [rewritten(formula) for formula in formulas]


def fact(goal: Goal, name: str, args: tuple[Term, ...]) -> list[Goal]:
    """Use an instance of a tabled fact."""
    require(name in FACTS, f"there is no fact named {name!r}")
    require(len(args) == FACTS[name].__code__.co_argcount, f"{name} does not take {len(args)} terms")
    return [goal.assuming(FACTS[name](*args))]


def factor(goal: Goal, claim: Term, multiplier: Term) -> list[Goal]:
    """Prove another comparison, whose gap times a multiplier of the right sign is this one's gap."""
    (relation, old), (new_relation, new) = gap(goal.claim), gap(claim)
    ring = algebra(goal.hypotheses)
    require(relation == new_relation, "the relation must stay the same")
    require(ring.equal(old, multiplier * new), "{} is not {} times {}", old, multiplier, new)
    signed = relation == "eq" or ring.is_positive(multiplier, strict=relation != "le")
    require(signed, "{} is not known to be positive", multiplier)
    return [goal.showing(claim)]


def transform(goal: Goal, function: str, exponent: Term) -> list[Goal]:
    """Apply exp, log or a positive power to both sides: each is strictly increasing where it is used."""
    require(goal.claim.op in COMPARISONS, "the claim is not a comparison")
    sides = goal.claim.args
    if function == "pow":
        images, where = [side**exponent for side in sides], [exponent > 0, *(side >= 0 for side in sides)]
    else:
        require(function in ("exp", "log"), f"{function} is not known to be increasing")
        images = [apply(function, side) for side in sides]
        where = [side > 0 for side in sides if function == "log"]
    return [goal.showing(all_of(where)), goal.assuming(*where).showing(goal.claim.rebuild(*images))]
