"""A proof of a step in general: for every dimension and every size, from firm facts, with known kinds."""

from contextlib import suppress
from dataclasses import replace

from derivations.kernel import Goal, Proof, RuleError, Theorem, obligations
from derivations.kernel.polynomials import TooLarge
from derivations.notes.context.facts import Doubt
from derivations.notes.context.names import is_range, letter
from derivations.notes.meaning.contractions import Contractions
from derivations.notes.meaning.problems import Translation
from derivations.notes.meaning.values import Unsupported, is_sum_of_squares
from derivations.notes.steps.model import Judgement
from derivations.notes.steps.presumptions import presumptions
from derivations.notes.steps.showing import plainly, used_texts, without_marks
from derivations.search.definedness import assumptions, find_defect
from derivations.search.drafts import Stuck, arith
from derivations.search.prover import Prover
from derivations.syntax.formulas.tree import Chain
from derivations.terms import FALSE, Problem, Term

MAX_SIZE = 1500
_SIDE_WORK = 20


def obstacle(found: Translation) -> str | None:
    """Why a proof of the translation might be none of the step."""
    tr = found.translator
    if tr.unprovable:
        return tr.unprovable[0]
    for fact in tr.setting.question.facts:
        if (
            isinstance(fact, Doubt)
            and fact.topic == "kind"
            and (not fact.names or not tr.met.isdisjoint(fact.names))
        ):
            return f"its symbols may not be real numbers: {fact.text}"
    if (reason := next(presumptions(found), None)) is not None:
        return reason
    parts = list(found.claim.walk())
    if tr.setting.question.relation not in ("eq", "ne"):
        return None  # only numbers are ordered
    # What stands alone under a fraction bar or in a logarithm is a number, and so is a small letter.
    places = [p.args[-1] for p in parts if p.op in ("div", "log", "pow")]
    numbers = {q for p in places for q in p.walk()}
    unclear = {
        term: name
        for term, name in tr.vague.items()
        if letter(name.split(" ")[0] if name.startswith("Opaque") else name)[0].isupper()
        and term.op != "rvar"
        and term not in numbers
    }
    for part in parts:
        factors = part.args if part.op == "mul" else part.args[:1] * 2 if part.op in ("pow", "exp") else ()
        held = [own for factor in factors if (own := {term for term in factor.walk() if term in unclear})]
        if len(held) > 1 and len(set().union(*held)) > 1:
            names = " and ".join(
                sorted({unclear[term].removeprefix("Opaque ") for term in set().union(*held)})[:3]
            )
            return f"the text does not say whether {names} are numbers or matrices"
    return None


def _forms(found: Translation) -> list[Problem]:
    """The problem as it stands, and with its sums in normal form."""
    problem = found.problem()
    if not any(part.op == "sum" for term in (problem.claim, *problem.given) for part in term.walk()):
        return [problem]
    with suppress(Unsupported):
        sums = Contractions(found.translator.symmetric, problem.given)
        normal = Problem(sums.normal(problem.claim), tuple(map(sums.normal, problem.given)))
        parts = (part for term in (problem.claim, *problem.given) for part in term.walk())
        free = problem.claim.free.union(*(formula.free for formula in problem.given))
        squares = [
            sums.normal(p) >= 0 for p in parts if p.op == "sum" and is_sum_of_squares(p) and p.free <= free
        ]
        normal = replace(normal, given=(*normal.given, *dict.fromkeys(squares)))
        return [normal, problem] if found.translator.setting.question.relation == "eq" else [problem, normal]
    return [problem]


def prove(found: Translation, work: float) -> Judgement | None:
    """With no work to spend, only arithmetic is tried."""
    if found.claim.size > MAX_SIZE:
        return None
    for k, problem in enumerate(_forms(found)):
        conditions, main = obligations(problem)
        with suppress(Stuck, TooLarge, RuleError):
            proof = Prover(work / 8**k).solve(main) if work else arith(main, 1, (True, False))
            if main.hypotheses and _holds(main.showing(FALSE)):
                return Judgement("unknown", "the hypotheses in scope contradict each other")
            theorem = Theorem(problem, proof, tuple(_side(goal) for goal in conditions))
            if defect := find_defect(problem, theorem.assumes, whole_range=_with_stated_ranges(found)):
                return Judgement("unknown", without_marks(defect.message))
            assumes = tuple(dict.fromkeys(text for c in assumptions(theorem) if (text := plainly(c))))
            return Judgement("proved", hypotheses=used_texts(found), assumes=assumes, evidence=theorem)
    return None


def _with_stated_ranges(found: Translation) -> set[Term]:
    """The numbers for which the text gives a range, if only "all real numbers"."""
    tr = found.translator
    ranged = {
        h.names[0]
        for h in tr.setting.hypotheses
        if h.firm and len(h.names) == 1 and isinstance(h.formula, Chain) and is_range(h.formula)
    }
    return {
        term
        for term, name in tr.owners.items()
        if term.op in ("var", "rvar")
        if name in ranged or tr.setting.has(name, "every", "real", "each", firmly=True)
    }


def _holds(goal: Goal) -> bool:
    with suppress(Stuck, TooLarge):
        arith(goal, 3)
        return True
    return False


def _side(goal: Goal) -> Proof | None:
    with suppress(Stuck, TooLarge):
        return (
            arith(goal, 1)
            if goal.claim.op in ("forall", "exists", "finite", "surely")
            else Prover(_SIDE_WORK).scalar(goal, 2)
        )
    return None


def is_promising(found: Translation) -> bool:
    """A search is of no use if something on one side occurs nowhere else, and nothing is known of it."""
    tr = found.translator
    if not tr.unsure:
        return True
    left, right = (
        {p.name for term in side for p in term.walk() if p.op == "call" or p in tr.vague}
        for side in found.sides
    )
    known = {p.name for term, _ in found.given for p in term.walk() if p.op in ("call", "var", "rvar")}
    constant = not left or not right
    return (constant and tr.setting.question.relation != "eq") or not (left ^ right) - known
