"""Laws of powers, factorials, sines and cosines that the normal form does not know."""

from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from math import gcd, lcm

from derivations.kernel import Goal
from derivations.kernel import polynomials as poly
from derivations.search.calculus.estimates import power_bound
from derivations.search.calculus.work import Work, ring
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import use
from derivations.search.structures.atoms import atoms, by_algebra, evident, exposed, is_evident
from derivations.terms import ONE, PI, ZERO, Term, apply, eq, lift, sqrt, total

_MOST_STEPS = 8
TRIGONOMETRIC = ("sin", "cos")


def _step_between(goal: Goal, low: Term, high: Term) -> int:
    """By how much one term exceeds another, if that is a small whole number; else 0."""
    step = ring(goal).simplify(high - low)
    return int(step.value) if step.op == "num" and step.value in range(_MOST_STEPS) else 0


def _known(draft: Draft, old: Term, new: Term) -> Draft:
    return draft.then("rewrite", old, new, by=by_algebra)


def _powers(draft: Draft) -> Draft:
    goal = draft.goal
    powers = [p for p in atoms(["pow"], goal.claim) if p.args[1].free]
    for power in (p for p in powers if power_bound(p) in exposed(goal.claim)):
        with suppress(Stuck):
            draft = use(draft, "calculus.power_bound", by_algebra, c=power.args[0], n=power.args[1])
    loose = [p for p in powers if not ring(goal).is_positive(p.args[0], strict=True)]
    for low, high in permutations(loose, 2):
        same = low.args[0] is high.args[0] and high in exposed(draft.goal.claim)
        step = _step_between(goal, low.args[1], high.args[1])
        if same and (step or (low.order < high.order and ring(goal).equal(low.args[1], high.args[1]))):
            with suppress(Stuck):
                values = {"c": low.args[0], "m": low.args[1], "n": lift(step), "k": high.args[1]}
                found = use(draft, "calculus.power_sum", by_algebra, **values)
                draft = found.then("rewrite", high, apply("mul", low, low.args[0] ** step), by=evident)
    return draft


def _factorials(draft: Draft) -> Draft:
    for low, high in permutations(atoms(["factorial"], draft.goal.claim), 2):
        if _step_between(draft.goal, low.args[0], high.args[0]) == 1:
            with suppress(Stuck):
                found = use(draft, "calculus.factorial_step", by_algebra, n=high.args[0])
                draft = _known(found, high, high.args[0] * low)
    return draft


class _Angles:
    """The sine and the cosine of sums of multiples of a few basic angles, as polynomials in theirs."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._values = {ZERO: (ZERO, ONE)}

    def basic(self, angle: Term) -> None:
        self._values[angle] = apply("sin", angle), apply("cos", angle)

    def half_turns(self, angle: Term, count: Term) -> None:
        self.draft = use(self.draft, "calculus.half_turns", by_algebra, n=count)
        self._values[angle] = ZERO, apply("cos", angle)

    def special(self) -> None:
        self.draft, half = use(self.draft, "calculus.special_angles"), lift(Fraction(1, 2))
        for share, values in ((2, (ONE, ZERO)), (4, (sqrt(2) / 2, sqrt(2) / 2)), (6, (half, sqrt(3) / 2))):
            self._values[self._name(PI / share)] = values

    def _name(self, angle: Term) -> Term:
        return ring(self.draft.goal).simplify(angle)

    def _learn(self, angle: Term, name: str, sine: Term, cosine: Term, **values: Term) -> None:
        sine, cosine = self._values[angle] = self._name(sine), self._name(cosine)
        self.draft = use(self.draft, name, by_algebra, t=angle, S=sine, C=cosine, **values)

    def joined(self, first: Term, second: Term) -> Term:
        if (angle := self._name(first + second)) not in self._values:
            (p, q), (r, s) = self._values[first], self._values[second]
            values = {"a": first, "b": second, "p": p, "q": q, "r": r, "s": s}
            self._learn(angle, "calculus.sum_of_angles", p * s + q * r, q * s - p * r, **values)
        return angle

    def multiple(self, unit: Term, count: int) -> Term:
        if (angle := self._name(count * unit)) in self._values:
            return angle
        if count > 0:
            return self.joined(self.multiple(unit, count // 2), self.multiple(unit, count - count // 2))
        p, q = self._values[opposite := self.multiple(unit, -count)]
        self._learn(angle, "calculus.opposite_angle", -p, q, a=opposite, p=p, q=q)
        return angle

    def value(self, op: str, angle: Term) -> Term:
        return self._values[angle][TRIGONOMETRIC.index(op)]


def _share_of_pi(angles: _Angles, share: Fraction) -> Term:
    for unit in (2, 4, 6):
        if (share * unit).denominator == 1:
            return angles.multiple(PI / unit, int(share * unit))
    return angles.joined(_share_of_pi(angles, Fraction(1, 4)), _share_of_pi(angles, share - Fraction(1, 4)))


def with_angles_expanded(draft: Draft, *, wholly: bool) -> Draft:
    """Take multiples of pi out of the angles, and `wholly` also write sums and multiples out."""
    algebra, terms = ring(draft.goal), atoms(TRIGONOMETRIC, draft.goal.claim)
    forms = {t: algebra.normal(t.args[0]) for t in terms}
    parts = {
        t: {poly.monomial_term(m): poly.to_fraction(c) for m, c in form.top.items()}
        for t, form in forms.items()
        if not form.bottom
    }
    shares = {
        t: found.pop(PI)
        for t, found in parts.items()
        if (12 * found.get(PI, Fraction(1, 5))).denominator == 1
    }
    if not wholly:
        parts = {
            t: {algebra.simplify(total(c * m for m, c in parts[t].items())): Fraction(1)} for t in shares
        }
    angles, units = _Angles(draft), dict[Term, Fraction]()
    for m in dict.fromkeys(m for found in parts.values() for m in found if m is not ZERO):
        sizes = [found[m] for found in parts.values() if m in found]
        units[m] = Fraction(gcd(*(c.numerator for c in sizes)), lcm(*(c.denominator for c in sizes)))
        if max(map(abs, sizes)) > _MOST_STEPS * units[m]:
            return draft
        count = algebra.simplify(m / PI)
        if units[m].denominator == 1 and is_evident(draft.goal, apply("integer", count)):
            units[m] = Fraction(1)
            angles.half_turns(m, count)
        else:
            angles.basic(algebra.simplify(units[m] * m))
    if shares:
        angles.special()
    values = {}
    for term, found in parts.items():
        angle = _share_of_pi(angles, shares[term]) if term in shares else ZERO
        for m, c in ((m, c) for m, c in found.items() if m is not ZERO):
            angle = angles.joined(angle, angles.multiple(algebra.simplify(units[m] * m), int(c / units[m])))
        values[term] = angles.value(term.op, angle)
    found_all = angles.draft
    for term, value in values.items():
        found_all = found_all.have(eq(term, value), by_algebra) if value is not term else found_all
    changed = {term: value for term, value in values.items() if value is not term}
    if not changed:
        return draft
    zeros = (h for h in found_all.goal.hypotheses if h.op == "eq" and h.args[1] is ZERO and h.free)
    found_all = found_all.keep((*draft.goal.hypotheses, *zeros, *(eq(*pair) for pair in changed.items())))
    for term, value in changed.items():
        found_all = found_all.then("rewrite", term, value, by=evident)
    return found_all


def with_laws(_: Work, draft: Draft) -> Draft:
    draft = _factorials(_powers(draft))
    with suppress(Stuck):
        return with_angles_expanded(draft, wholly=draft.goal.claim.op == "eq")
    return draft
