"""The adapter for cvc5."""

from fractions import Fraction

import cvc5

from benchmarks.prove_peers import Report
from benchmarks.prove_smt import Query, decide_by_smt
from derivations.terms import Problem, Term


def _cvc5(query: Query, seconds: float) -> tuple[str, dict[Term, Fraction] | None]:
    manager = cvc5.TermManager()
    solver, symbols = cvc5.Solver(manager), cvc5.SymbolManager(manager)
    solver.setOption("produce-models", "true")
    solver.setOption("tlimit-per", str(int(1000 * seconds)))
    reader = cvc5.InputParser(solver, symbols)
    script = f"(set-logic {'QF_NRA' if query.polynomial else 'ALL'})\n{query.text}"
    reader.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    while not (command := reader.nextCommand()).isNull():
        command.invoke(solver, symbols)
    result = solver.checkSat()
    if result.isUnsat():
        return "unsat", None
    answer = "sat" if result.isSat() else "unknown"
    declared = {str(term): term for term in symbols.getDeclaredTerms()}
    try:
        return answer, {x: solver.getValue(declared[name]).getRealValue() for x, name in query.names.items()}
    except RuntimeError:  # there is no model, or it is not rational
        return answer, None


def decide(report: Report, problem: Problem, seconds: float) -> None:
    decide_by_smt(report, problem, seconds, _cvc5, for_z3=False)
