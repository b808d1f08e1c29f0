"""The verdict on a pair (s, c) that the user brings: the least, valid, or false at some eta."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from derivations.terms import ONE, Term, all_of, eq, lift, substitute, var
from derivations.theory.losses import exponents
from derivations.theory.losses.enclosures import enclose
from derivations.theory.losses.findings import Findings, Pair, eta
from derivations.theory.losses.surrogate import Surrogate
from derivations.theory.losses.tables import Risks
from derivations.theory.procedures.gaps import power


def judge(loss: Surrogate, known: Findings, s: Term, c: Term) -> Pair:
    if not (known.convex.holds and known.bounded_below.holds):
        return Pair("unknown", remark=("a pair is checked only for a convex loss that is bounded below",))
    found = _compared(loss, known, s, c) or _refuted(loss, known, s, c)
    if found is not None:
        return found
    ledger = loss.ledger()
    if known.calibrated.holds and s.op == "num" and s.value > 1:
        with ledger.attempt():
            loss.fold(ledger)
            exponents.prove_valid(loss, ledger, s.value, c, bool(known.nondecreasing.holds))
            return Pair("valid", derivation=ledger.lines)
    why = "it was neither proved nor refuted"
    return Pair("unknown", remark=(why if known.calibrated.holds else f"{why}, and it would give no bound",))


def _compared(loss: Surrogate, known: Findings, s: Term, c: Term) -> Pair | None:
    """What follows from the least pair, as (theta/(2c))^s falls when s or (2c)^s rises."""
    if known.s is None or known.c is None or known.s.exact is None or known.c.status != "proved":
        return None
    ledger, exponent, exact = loss.ledger(), known.s.exact, known.c.exact
    ceiling = exact if exact is not None else lift(known.c.enclosure[1]) if known.c.enclosure else ONE
    number = loss.estimate.number
    alike = exact is not None and number(s - exponent) == number(c - ceiling) == 0
    if alike and ledger.proves(all_of((eq(s, exponent), eq(c, ceiling)))):
        return Pair("least", derivation=ledger.lines)
    larger = power(2 * c, s), power(2 * ceiling, exponent)
    if number(s - exponent) >= 0 and number(larger[0] - larger[1]) >= 0:
        ledger.say("It asks for less than the least pair does.")
        if ledger.proves(all_of((s >= exponent, c > 0, larger[0] >= larger[1]))):
            smaller = var("s" if number(s - exponent) > 0 else "c")
            return Pair("valid", remark=("a smaller ", smaller, " will do"), derivation=ledger.lines)
    return None


def _refuted(loss: Surrogate, known: Findings, s: Term, c: Term) -> Pair | None:
    setting = dict(loss.example)
    plain = Surrogate(substitute(loss.formula, setting), ()) if setting else loss
    s, c = substitute(s, setting), substitute(c, setting)
    for chance in _suspects(plain, known, plain.estimate.number(s), plain.estimate.number(c)):
        ledger, distance = plain.ledger(), chance - Fraction(1, 2)
        with ledger.attempt():
            needed = lift(distance) ** s / c**s
            if chance == 1:
                ledger.prove(plain.formula > plain(0) - needed * Fraction(10**9 - 1, 10**9), work=150)
            else:
                digits = 12 + math.ceil(-(plain.estimate.number(s) + 1) * math.log10(distance))
                low = enclose(plain, ledger, chance, digits)[1][0]
                if not plain.estimate.ball(needed - (plain(0) - low), precision=20 * digits) > 0:
                    continue
                ledger.prove(plain(0) - low < needed)
            where = [part for x, value in loss.example for part in (", ", eq(x, value))]
            return Pair("false", chance, ("it fails at ", eq(eta, chance), *where), ledger.lines)
    return None


def _suspects(loss: Surrogate, known: Findings, s: float, c: float) -> Iterator[Fraction]:
    """Simple values of eta at which the pair seems to fail, then the worst one, then ones ever nearer 1/2."""
    chances = sorted((Fraction(k, 200) for k in range(101, 201)), key=lambda p: (p == 1, p.denominator))
    floats = np.array([float(chance) for chance in chances])
    gaps = loss.estimate.number(loss(0)) - Risks(loss).H(floats)
    with np.errstate(all="ignore"):
        failing = np.flatnonzero(((floats - 0.5) / c) ** s > gaps * (1 + 1e-9))
    yield from (chances[k] for k in failing[:2])
    if known.worst_eta is not None and 0.5 < known.worst_eta < 1:
        yield Fraction(f"{known.worst_eta:.6f}")
    yield from (Fraction(1, 2) + Fraction(1, 10**k) for k in (3, 4, 5, 6, 7, 8, 10, 14, 20) if s * k < 200)
