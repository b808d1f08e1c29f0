"""Claims in SMT-LIB, and the adapter for Z3.

"unsat" is a proof. "sat" is a refutation where the encoding is exact. Otherwise the solver's point, even one
offered with "unknown", counts if it is a counterexample. Z3 tests its own exp and log in floats, so an
encoding with them is not exact.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

import z3

from benchmarks.prove_peers import Report, can_be_stated, integers, refutes, without_definitions
from derivations.terms import ONE, Problem, Term, apply, domain, eq, exp, implies, lift, log, variables

_SPELLING = {"add": "+", "mul": "*", "neg": "-", "div": "/", "ne": "distinct", "eq": "=", "integer": "is_int"}
_SPELLING |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "and": "and", "or": "or", "not": "not"}
_LARGEST_POWER = 64


class Query:
    """The hypotheses hold, everything is defined, and the claim fails."""

    def __init__(self, problem: Problem, *, for_z3: bool, whole: set[Term]) -> None:
        self.for_z3, self.whole = for_z3, whole
        self.names = {x: f"x{k}" for k, x in enumerate(variables(problem.claim, *problem.given))}
        self.exact, self.polynomial = whole == integers(problem), not whole
        self._lines = [
            f"(declare-const {n} {'Int' if x in whole else 'Real'})" for x, n in self.names.items()
        ]
        self._written = {x: f"(to_real {name})" if x in whole else name for x, name in self.names.items()}
        conditions = [c for formula in (*problem.given, problem.claim) for c in domain(formula)]
        for formula in (*conditions, *problem.given):
            if not any(part.op == "integer" for part in formula.walk()):
                self._require(formula)
            elif formula.op != "integer" or formula.args[0].op != "var":
                self.exact = False
        self._require(apply("not", problem.claim))
        self.text = "\n".join(self._lines)

    def _require(self, formula: Term) -> None:
        written = self._write(formula)
        self._lines.append(f"(assert {written})")

    def _unknown(self, term: Term, *facts: Term) -> str:
        """A new variable for the term, of which the solver is told the facts."""
        name = self._written[term] = f"t{len(self._lines)}"
        self._lines.append(f"(declare-const {name} Real)")
        for fact in facts:
            self._require(fact)
        return name

    def _write(self, term: Term) -> str:
        if term not in self._written:
            self._written[term] = self._translate(term)
        return self._written[term]

    def _choice(self, test: Term, then: Term, otherwise: Term) -> str:
        return f"(ite {self._write(test)} {self._write(then)} {self._write(otherwise)})"

    def _translate(self, term: Term) -> str:
        match term:
            case Term("num"):
                size = f"(/ {abs(term.value.numerator)}.0 {term.value.denominator}.0)"
                return f"(- {size})" if term.value < 0 else size
            case Term("true" | "false"):
                return term.op
            case Term(op, args) if op in _SPELLING:
                return f"({_SPELLING[op]} {' '.join(map(self._write, args))})"
            case Term("abs", (u,)):
                return self._choice(u < 0, -u, u)
            case Term("sign", (u,)):
                return self._choice(u < 0, lift(-1), apply("ind", u > 0))
            case Term("ind", (test,)):
                return self._choice(test, ONE, lift(0))
            case Term("min" | "max" as op, (a, *rest)):
                b = apply(op, *rest) if rest[1:] else rest[0]
                return self._choice(a < b if op == "min" else a > b, a, b)
            case Term("piecewise", (value, test, *rest)):
                return self._choice(test, value, apply("piecewise", *rest) if rest else value)
            case Term("sqrt", (u,)):
                return self._write(u ** Fraction(1, 2))
            case Term("pow", (u, v)):
                return self._power(term, u, v)
            case Term("log2", (u,)):
                return self._write(log(u) / log(2))
            case Term("e"):
                return self._write(exp(1))
        return self._transcendental(term)

    def _power(self, term: Term, u: Term, v: Term) -> str:
        if v.op != "num" or max(abs(v.value.numerator), v.value.denominator) > _LARGEST_POWER:
            self.exact = False  # nothing is said of a negative base
            return self._unknown(
                term, implies(u > 0, eq(term, exp(v * log(u)))), implies(eq(u, 0), eq(term, 0))
            )
        top, bottom = v.value.as_integer_ratio()
        if top < 0:
            return self._write(1 / u**-v)
        if bottom == 1:
            return f"(* 1.0 1.0{f' {self._write(u)}' * top})"
        if top > 1:
            return self._write((u ** Fraction(1, bottom)) ** top)
        return self._unknown(term, term >= 0, implies(u >= 0, eq(term**bottom, u)))

    def _transcendental(self, term: Term) -> str:
        self.polynomial, self.exact = False, self.exact and not self.for_z3
        if term.op == "pi":
            return "pi" if self.for_z3 else "real.pi"
        (u,) = term.args
        if self.for_z3 or term.op in ("exp", "atan"):
            return f"({'arctan' if term.op == 'atan' and not self.for_z3 else term.op} {self._write(u)})"
        if term.op == "log":
            return self._unknown(term, implies(u > 0, eq(exp(term), u)))
        up, down = exp(u), exp(-u)
        self._require(eq(up * down, 1))
        return self._write(
            {"cosh": (up + down) / 2, "sinh": (up - down) / 2}.get(term.op, (up - down) / (up + down))
        )


#: "sat", "unsat" or "unknown", and a point if the solver has one.
Solver: TypeAlias = Callable[[Query, float], tuple[str, dict[Term, Fraction] | None]]


def decide_by_smt(report: Report, problem: Problem, seconds: float, solve: Solver, *, for_z3: bool) -> None:
    """Integers are first taken as reals, which both solvers find easier, for half of the time."""
    if not can_be_stated(problem):
        return
    problem = without_definitions(problem)
    whole = integers(problem)
    for kept, share in ((set(), 0.5), (whole, 1.0)) if whole else ((whole, 0.9),):
        query = Query(problem, for_z3=for_z3, whole=kept)
        answer, point = solve(query, share * seconds)
        if answer == "unsat":
            return report("proved")
        if (answer == "sat" and query.exact) or (point is not None and refutes(problem, point)):
            return report("refuted")


def _z3(query: Query, seconds: float) -> tuple[str, dict[Term, Fraction] | None]:
    solver = z3.SolverFor("QF_NRA") if query.polynomial else z3.Solver()
    solver.set("timeout", int(1000 * seconds))
    solver.from_string(query.text)
    answer = str(solver.check())
    try:
        model, point = solver.model(), {}
        for x, name in query.names.items():
            value = model.eval(z3.Int(name) if x in query.whole else z3.Real(name), model_completion=True)
            point[x] = Fraction((value.approx(40) if z3.is_algebraic_value(value) else value).as_string())
    except (z3.Z3Exception, AttributeError, ValueError):
        return answer, None
    return answer, point


def decide_with_z3(report: Report, problem: Problem, seconds: float) -> None:
    decide_by_smt(report, problem, seconds, _z3, for_z3=True)
