"""The verdict on one question: the cheap attempts first, and no refutation that an earlier step explains."""

from dataclasses import replace

from derivations.kernel.polynomials import TooLarge
from derivations.notes.context.facts import Hypothesis, Question
from derivations.notes.context.names import head
from derivations.notes.meaning.coordinates import with_coordinates
from derivations.notes.meaning.problems import Translation, translate
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.symbols import Unsupported
from derivations.notes.steps import caution, proving, showing
from derivations.notes.steps.model import Judgement
from derivations.notes.steps.refuting import Failure, refute, translations
from derivations.syntax.formulas.tree import Chain
from derivations.syntax.records import as_record
from derivations.terms import CaptureError

#: The prover's budget for a step that was fully understood, and for one that was not.
WORK, BRIEF_WORK = 400, 50
#: How many earlier steps may be judged again for the sake of one.
MAX_EARLIER = 8


def answer(question: Question) -> Judgement:
    try:
        question = with_coordinates(question)
        judgement, failure = _on_its_own(question)
        if failure is not None and failure.objection is None:
            failure = _given_earlier_steps(question, failure)
        if failure is not None:
            judgement = _with_problem(_failed(failure), failure.translation)
    except (RecursionError, TooLarge, CaptureError):
        return Judgement("unknown", "it is too large to work out")
    if question.role == "cited" and judgement.verdict == "unknown":
        return Judgement("assumed", "a cited result")
    return judgement


def _on_its_own(question: Question) -> tuple[Judgement, Failure | None]:
    setting = Setting(question)
    options = translations(setting)
    failure = refute(options, thorough=False)
    if failure is not None and not failure.translation.left_out:
        return Judgement("unknown"), failure
    clear = bool(options) and caution.is_clear(options[0])
    try:
        found = translate(setting, firmly=True)
    except Unsupported as fault:
        judgement = Judgement("unknown" if options else "skipped", str(fault))
    else:
        judgement = _proof(found, WORK if clear else WORK // 4 if options else BRIEF_WORK)
        judgement = _with_problem(judgement, found)
    if judgement.verdict == "proved":
        return judgement, None
    return judgement, refute(options, thorough=True) if clear and failure is None else failure


def _with_problem(judgement: Judgement, found: Translation) -> Judgement:
    return replace(judgement, problem=as_record(found.problem()), atoms=showing.atoms(found))


def _proof(found: Translation, work: float) -> Judgement:
    if (obstacle := proving.obstacle(found)) is not None:
        return Judgement("unknown", obstacle)
    judgement = proving.prove(found, work if proving.is_promising(found) else 0)
    unsure = [reason for reason in found.symbols.unsure if "cannot work out" in reason]
    return judgement or Judgement(
        "unknown", unsure[0] if unsure else "no proof and no counterexample was found"
    )


def _given_earlier_steps(question: Question, failure: Failure) -> Failure:
    """An earlier step may be a hypothesis in disguise, or a slip that this one only carries forward."""
    earlier = [fact for fact in question.facts if isinstance(fact, Hypothesis) and fact.claimed]
    if not earlier:
        return failure
    if (found := _meeting(question)) is not None:
        return found
    objection = replace(failure, objection=f"it may rest on the earlier step {earlier[0].text}")
    if len(earlier) > MAX_EARLIER:
        return objection
    facts = tuple(fact for fact in question.facts if fact not in earlier)
    kept = []
    for fact in earlier:
        chain = fact.formula
        assert isinstance(chain, Chain)
        judgement, own = _on_its_own(
            Question(chain.members[0], chain.relations[0].kind, chain.members[1], facts=facts)
        )
        if own is not None and own.objection is None and not fact.excused:
            if _follows(replace(question, facts=(*facts, replace(fact, claimed=False, firm=True)))):
                return replace(failure, objection=f"it only carries forward the earlier step {fact.text}")
        elif judgement.verdict != "proved":
            kept.append(fact)
    return failure if not kept else _meeting(replace(question, facts=(*facts, *kept))) or objection


def _meeting(question: Question) -> Failure | None:
    """A failure at which the earlier steps hold. One about a function may be meant at other points too."""
    setting = Setting(question, claims=True)
    found = refute(translations(setting), thorough=False)
    if found is None or found.objection is not None or found.translation.left_out:
        return None
    functions = found.translation.symbols.functions
    claims = [h for h in setting.hypotheses if h.claimed]
    return (
        None if any(not functions.isdisjoint(h.names) or _may_redefine(setting, h) for h in claims) else found
    )


def _may_redefine(setting: Setting, claim: Hypothesis) -> bool:
    chain = claim.formula
    subject = head(chain.members[0]) if isinstance(chain, Chain) and chain.relations[0].kind == "eq" else None
    return subject is not None and bool(setting.definitions.get(subject.name))


def _follows(question: Question) -> bool:
    setting = Setting(question)
    try:
        return _proof(translate(setting, firmly=True), BRIEF_WORK).verdict == "proved"
    except Unsupported:
        return False


def _failed(failure: Failure) -> Judgement:
    found, refutation = failure.translation, failure.refutation
    values = showing.counterexample(found, refutation)
    if failure.objection is not None:
        at = ", ".join(f"{name} = {value}" for name, value in values)
        where = f"fails at {at}" if 0 < len(at) <= 120 else "fails"
        return Judgement("unknown", f"{where} unless something else is assumed: {failure.objection}")
    sides = showing.sides(found, refutation)
    return Judgement("refuted", "", values, sides, showing.used_texts(found), evidence=refutation)
