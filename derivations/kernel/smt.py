"""Z3, on quantifier-free polynomial arithmetic only.

Whatever is not a polynomial or a choice between polynomials becomes a fresh variable, of which Z3 is
told the basic facts. No Z3 division or power is used, and no name of the user's reaches Z3.
"""

import threading
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from typing import Any

import z3
from flint import ctx, fmpz

from derivations.kernel.facts import NORMALISED, basic_facts
from derivations.kernel.intervals import Enclosure, fraction
from derivations.terms import ONE, Term, all_of, eq, implies, lift
from derivations.terms.tree import OPERATORS

MAX_DEGREE = 64
#: Solvers in the order they are tried, each with its limit in Z3's units of work.
STAGES = (
    ("(then simplify elim-term-ite tseitin-cnf nlsat)", 1_500),
    ("smt", 6_000),
    ("qfnra-nlsat", 15_000),
    ("(using-params qfnra-nlsat :reorder false)", 15_000),
    ("smt", 60_000),
    ("qfnra-nlsat", 100_000),
    ("(using-params qfnra-nlsat :reorder false)", 100_000),
    ("smt", 500_000),
    ("qfnra-nlsat", 1_000_000),
)

_NATIVE = {"add": "+", "mul": "*", "neg": "-", "and": "and", "or": "or", "not": "not", "ne": "distinct"}
_NATIVE |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=", "equal": "="}
#: Z3 is told that these have equal values at equal arguments.
_CONGRUENT = {"call", "entry", "at", "array", "value", "derivative", "gradient"}
_CONGRUENT |= {name for name, operator in OPERATORS.items() if operator.real} - NORMALISED
_lock = threading.Lock()


@lru_cache(maxsize=4096)
def _numeral(number: Term) -> str:
    value = number.value
    size = f"(/ {fmpz(abs(value.numerator))}.0 {fmpz(value.denominator)}.0)"
    return f"(- {size})" if value < 0 else size


@lru_cache(maxsize=20_000)
def _copies(term: Term) -> int:
    """How often Z3 would copy a subterm as it multiplies out nested powers, which its limit does not stop."""
    inner = max(map(_copies, term.args), default=1)
    if term.op == "pow" and term.args[1].op == "num" and 1 < abs(term.args[1].value) <= MAX_DEGREE:
        return inner * int(abs(term.args[1].value))
    return inner


class Encoding:
    """Formulas as SMT-LIB text. `names` maps each term that became a Z3 variable to its name."""

    def __init__(self, formulas: Iterable[Term], *, integers: bool = False, roots: bool = True) -> None:
        self.names: dict[Term, str] = {}
        self._integers, self._roots = integers, roots
        self._text: dict[Term, str] = {}
        self._lines: list[str] = []
        for formula in formulas:
            self._assert(formula)
        for a, b in combinations([term for term in self.names if term.op in _CONGRUENT], 2):
            if (a.op, a.data, a.sort, len(a.args)) == (b.op, b.data, b.sort, len(b.args)):
                pairs = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x.is_object or x is not y]
                if all(x.is_object and x.sort == y.sort for x, y in pairs):
                    self._assert(implies(all_of(eq(x, y) for x, y in pairs), eq(a, b)))
        self.script = "".join(self._lines)

    def _assert(self, formula: Term) -> None:
        self._lines.append(f"(assert {self._encode(formula)})")

    def _encode(self, term: Term) -> str:
        if term not in self._text:
            self._text[term] = self._translate(term)
        return self._text[term]

    def _translate(self, term: Term) -> str:
        text = self._encode
        if term.op in _NATIVE:
            return f"({_NATIVE[term.op]} {' '.join(map(text, term.args))})"
        match term:
            case Term("num"):
                return _numeral(term)
            case Term("true" | "false"):
                return term.op
            case Term("div", (a, Term("num") as b)) if b.value:
                return text(a * (1 / b.value))
            case Term("div", (a, b)):
                return self._variable(term) if a is ONE else f"(* {text(a)} {text(1 / b)})"
            case Term("pow", (a, Term("num") as n)) if (
                n.value.denominator == 1 and abs(n.value) <= MAX_DEGREE and _copies(term) <= 4 * MAX_DEGREE
            ):
                return f"(let ((a {text(a if n.value >= 0 else 1 / a)})) (* 1.0{' a' * abs(int(n.value))}))"
            case Term("abs", (a,)):
                return f"(let ((a {text(a)})) (ite (< a 0.0) (- a) a))"
            case Term("sign", (a,)):
                return f"(let ((a {text(a)})) (ite (< a 0.0) (- 1.0) (ite (> a 0.0) 1.0 0.0)))"
            case Term("min" | "max", (a,)):
                return text(a)
            case Term("min" | "max" as op, (a, *rest)):
                pair = f"((a {text(a)}) (b {text(Term(op, tuple(rest)))}))"
                return f"(let {pair} (ite ({'<' if op == 'min' else '>'} a b) a b))"
            case Term("ind", (test,)):
                return f"(ite {text(test)} 1.0 0.0)"
            case Term("piecewise", (value, test, *rest)):
                otherwise = text(Term("piecewise", tuple(rest))) if rest else "0.0"
                return f"(ite {text(test)} {text(value)} {otherwise})"
            case Term("integer", (Term("num") as n,)):
                return "true" if n.value.denominator == 1 else "false"
            case Term("integer", (a,)) if self._integers:
                return f"(is_int {text(a)})"
        return self._variable(term)

    def _variable(self, term: Term) -> str:
        name = self._text[term] = self.names[term] = f"v{len(self.names)}"
        self._lines.append(f"(declare-const {name} {'Bool' if term.is_formula else 'Real'})")
        for fact in _facts(term, self._roots):
            self._assert(fact)
        if term.op == "div":
            divisor = self._encode(term.args[1])
            self._lines.append(f"(assert (or (= {divisor} 0.0) (= (* {divisor} {name}) 1.0)))")
        return name


@lru_cache(maxsize=4096)
def _facts(term: Term, roots: bool) -> list[Term]:
    return basic_facts(term, roots=roots) + _enclosed(term)


def _enclosed(term: Term) -> list[Term]:
    """Rational bounds on a constant such as log(2)."""
    if term.free or term.is_formula:
        return []
    with ctx.workprec(40):
        low, high = map(fraction, Enclosure({})(term))
    return [] if low is None or high is None else [lift(low) <= term, term <= lift(high)]


#: A context whose last query ran to its end. One that was cut short may still hold that query's assertions.
_clean: list[Any] = []


def _new_context(limit: int) -> Any:
    """A context that keeps to a limit on work. Setting that also sets Z3's own, which is put back at once."""
    context, before = z3.Context(), z3.get_param("rlimit")
    try:
        z3.Z3_eval_smtlib2_string(context.ref(), f"(set-option :rlimit {limit})")
    finally:
        z3.set_param("rlimit", before)
    return context


def run(script: str, stage: int, then: str = "") -> str:
    """Z3's output on a script: sat, unsat or unknown, followed by its answer to `then`."""
    solver, limit = STAGES[stage]
    commands = f"(push){script}(check-sat-using {solver}){then}"
    with _lock:
        # A new context takes 3 ms, but keeps a hard query's outcome from depending on earlier ones.
        context = _clean.pop() if _clean and not stage else _new_context(limit)
        try:
            output = str(z3.Z3_eval_smtlib2_string(context.ref(), commands + "(pop)"))
        except z3.Z3Exception:
            return "unknown"
        if not stage:
            _clean.append(context)
        return output.strip()


@lru_cache(maxsize=20_000)
def _answer(formulas: tuple[Term, ...], stage: int, integers: bool, roots: bool) -> str:
    return run(Encoding(formulas, integers=integers, roots=roots).script, stage)


def contradictory(formulas: tuple[Term, ...], effort: int = len(STAGES), *, roots: bool = True) -> bool:
    """Whether one of the first `effort` stages shows that the formulas cannot all hold."""
    has_integers = effort > 1 and any(formula.op == "integer" for formula in formulas)
    for stage in range(effort):
        answer = _answer(formulas, stage, False, roots)
        if answer == "unsat":
            return True
        if answer == "sat":
            break
    over_integers = (stage for stage in range(effort) if has_integers and STAGES[stage][0] == "smt")
    return any(_answer(formulas, stage, True, roots) == "unsat" for stage in over_integers)
