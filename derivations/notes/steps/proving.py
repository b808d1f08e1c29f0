"""A proof of a step in general: for every dimension and every size, from firm facts, with known kinds."""

from contextlib import suppress

from derivations.kernel import Goal, Proof, RuleError, Theorem, obligations
from derivations.kernel.polynomials import TooLarge
from derivations.notes.context.facts import Doubt
from derivations.notes.context.names import is_range, letter, names_in
from derivations.notes.meaning.customs import is_compared
from derivations.notes.meaning.problems import Translation
from derivations.notes.steps.model import Judgement
from derivations.notes.steps.presumptions import presumptions
from derivations.notes.steps.showing import plainly, used_texts
from derivations.search.definedness import assumptions, find_defect
from derivations.search.drafts import Stuck, arith
from derivations.search.prover import Prover, has_structure
from derivations.search.refute import seems_consistent
from derivations.search.room import is_absurd
from derivations.syntax.formulas import show
from derivations.syntax.formulas.tree import Bracket, Chain, Inner, Norm
from derivations.terms import COMPARISONS, FALSE, Problem, Term
from derivations.terms.binding import is_process

MAX_SIZE = 1500
_SIDE_WORK = 20
_OF_SQUARES = ("det", "inverse", "eigmin")
_ANALYTIC = ("tends", "tends_up", "integrable", "summable", "differentiable_at", "twice_differentiable_at")


def obstacle(found: Translation) -> str | None:
    """Why a proof of the translation might be none of the step."""
    symbols = found.symbols
    if symbols.unprovable:
        return symbols.unprovable[0]
    for fact in found.setting.question.facts:
        if (
            isinstance(fact, Doubt)
            and fact.topic == "kind"
            and (not fact.names or not symbols.met.isdisjoint(fact.names))
        ):
            return f"its symbols may not be real numbers: {fact.text}"
    if (reason := next(presumptions(found), None)) is not None:
        return reason
    parts = list(found.step.walk())
    for part in (part for part in parts if part.op in _OF_SQUARES and part.args[0].op != "array"):
        if matrices := sorted(found.squared.intersection(p.data for p in part.walk())):
            return f"the text does not say whether {matrices[0]} is square"
    if found.setting.question.relation not in ("eq", "ne"):
        return None  # only numbers are ordered
    # What stands alone under a fraction bar or in a logarithm is a number, and so is a small letter.
    places = [p.args[-1] for p in parts if p.op in ("div", "log", "pow")]
    numbers = {q for p in places for q in p.walk()}
    unclear = {term: name for term in parts if term not in numbers and (name := _open_capital(found, term))}
    for part in parts:
        factors = part.args if part.op == "mul" else part.args[:1] * 2 if part.op in ("pow", "exp") else ()
        held = [own for factor in factors if (own := {term for term in factor.walk() if term in unclear})]
        if len(held) > 1 and len(set().union(*held)) > 1:
            names = " and ".join(sorted({unclear[term] for term in set().union(*held)})[:3])
            return f"the text does not say whether {names} are numbers or matrices"
    return None


def _open_capital(found: Translation, term: Term) -> str:
    """What a term stands for, if it may be a matrix, and is a number only for want of a declaration."""
    if (node := found.atoms.get(str(term.data))) is not None:
        names = [found.symbols.owners.get(identifier, identifier) for identifier in names_in(node)]
        capitals = any(letter(name)[:1].isupper() or found.setting.rank(name) == 2 for name in names)
        return show(node) if capitals and not isinstance(node, Norm | Inner | Bracket) else ""
    name = found.owner(term)
    if term.op == "rvar" or is_process(term) or not letter(name)[:1].isupper() or found.rank(name):
        return ""
    kinds = [kind for (own, _), kind in found.setting.kinds.items() if own == name]
    stated = any(k.sort in ("scalar", "integer") and (k.firm or k.sort == "integer") for k in kinds)
    valued = term.op == "call" and found.setting.has(name, "real")
    return "" if stated or valued or is_compared(found.setting, name) else name


def _proof(goal: Goal, work: float) -> Proof | None:
    """With no work to spend, only arithmetic is tried."""
    with suppress(Stuck, TooLarge, RuleError):
        return Prover(work).solve(goal) if work else arith(goal, 1, (True, False))
    return None


def holds(problem: Problem, work: float) -> bool:
    goal = obligations(problem)[1]
    return bool(_proof(goal, 0) or _proof(goal, work))


def prove(found: Translation, work: float) -> Judgement | None:
    problem = found.problem()
    if problem.claim.size > MAX_SIZE:
        return None
    conditions, main = obligations(problem)
    if (proof := _proof(main, 0) or _proof(main, work)) is None:
        return None
    with suppress(TooLarge, RuleError):
        if main.hypotheses and _is_vacuous(problem, main):
            return Judgement("unknown", "the hypotheses in scope contradict each other")
        theorem = Theorem(problem, proof, tuple(_side(goal, work) for goal in conditions))
        if (unshown := next(filter(_is_substantial, theorem.assumes), None)) is not None:
            return Judgement("unknown", f"it holds if {unshown}, which was not proved")
        if defect := find_defect(problem, theorem.assumes, whole_range=_with_stated_ranges(found)):
            return Judgement("unknown", defect.message)
        assumes = tuple(dict.fromkeys(text for c in assumptions(theorem) if (text := plainly(c))))
        return Judgement("proved", hypotheses=used_texts(found), assumes=assumes, evidence=theorem)
    return None


def _is_vacuous(problem: Problem, main: Goal) -> bool:
    with suppress(Stuck, TooLarge):
        arith(main.showing(FALSE), 3)
        return True
    structured = has_structure(main.showing(FALSE)) and problem.given
    return bool(structured and not seems_consistent(problem) and is_absurd(main.hypotheses, _SIDE_WORK))


def _is_substantial(condition: Term) -> bool:
    """That a given series converges, or a given function has a derivative, is part of what a step says."""
    analytic = [part for part in condition.walk() if part.op in _ANALYTIC]
    return any(all(inner.op != "call" for inner in part.walk()) for part in analytic)


def _with_stated_ranges(found: Translation) -> set[Term]:
    """The numbers for which the text gives a range, if only "all real numbers"."""
    ranged = {
        h.names[0]
        for h in found.setting.hypotheses
        if h.firm and len(h.names) == 1 and isinstance(h.formula, Chain) and is_range(h.formula)
    }
    return {
        term
        for term in found.parts()
        if term.op in ("var", "rvar") and (name := found.owner(term))
        if name in ranged or found.setting.has(name, "every", "real", "each", firmly=True)
    }


def _side(goal: Goal, work: float) -> Proof | None:
    if _is_substantial(goal.claim):
        return _proof(goal, max(work, 5 * _SIDE_WORK))
    with suppress(Stuck, TooLarge):
        if goal.claim.op in ("forall", "exists", "finite", "surely"):
            return arith(goal, 1)
        return (
            Prover(_SIDE_WORK).scalar(goal, 2) if goal.claim.op in COMPARISONS else _proof(goal, _SIDE_WORK)
        )
    return None


def is_promising(found: Translation) -> bool:
    """A search is of no use if something on one side occurs nowhere else, and nothing is known of it."""
    symbols = found.symbols
    if not (symbols.unsure and found.sides):
        return True
    left, right = (
        {p.name for p in side.walk() if p.op == "call" or p.data in found.atoms} for side in found.sides
    )
    known = {p.name for term, _ in found.given for p in term.walk() if p.op in ("call", "var", "rvar")}
    constant = not left or not right
    return (constant and found.setting.question.relation != "eq") or not (left ^ right) - known
