"""The lemmas on disk. Each is a file `lemmas/topic/key.json` of two lines: its statement, then its proof.

A proof refers to that of another lemma by name. `derivations.theory.lemmas` writes the files.
"""

import json
from functools import cache, partial
from pathlib import Path

from derivations.kernel import Goal, Proof
from derivations.kernel.axioms import TOPICS, axioms_of
from derivations.kernel.tables import Reader, Writer
from derivations.library.lemma import Lemma

FOLDER = Path(__file__).parent / "lemmas"


def path_of(name: str) -> Path:
    topic, _, key = name.partition(".")
    return FOLDER / topic / f"{key}.json"


@cache
def lemma(name: str) -> Lemma:
    """The lemma or the axiom of that name. Raises LookupError if there is none."""
    if axiom := axioms_of(name.partition(".")[0]).get(name):
        return Lemma(name, axiom.title, axiom.goal, partial(Proof, "axiom", (name,)), axiom.triggers)
    if not path_of(name).is_file():
        raise LookupError(f"there is no lemma named {name!r}")
    with path_of(name).open(encoding="utf-8") as file:
        head = json.loads(file.readline())
    term = Reader(head["terms"]).stated
    goal = Goal(tuple(map(term, head["given"])), term(head["claim"]))
    triggers = tuple(tuple(map(term, group)) for group in head["triggers"])
    return Lemma(name, head["title"], goal, partial(_proof, name), triggers)


def _proof(name: str) -> Proof:
    body = json.loads(path_of(name).read_text(encoding="utf-8").splitlines()[1])
    uses = [lemma(other).proof for other in body["uses"]]
    return Reader(body["terms"]).steps(body["steps"], uses)[int(body["proof"])]


@cache
def lemmas() -> tuple[Lemma, ...]:
    """All axioms and lemmas."""
    stored = sorted(f"{path.parent.name}.{path.stem}" for path in FOLDER.glob("*/*.json"))
    return tuple(map(lemma, [*(name for topic in TOPICS for name in axioms_of(topic)), *stored]))


def titled(goal: Goal) -> Lemma | None:
    """The lemma that states this goal."""
    return next((found for found in lemmas() if found.goal == goal), None)


def save(proved: Lemma) -> None:
    """Write a lemma's file, once its proof has checked."""
    head = Writer()
    statement = {
        "title": proved.title,
        "given": [head.term(h) for h in proved.goal.hypotheses],
        "claim": head.term(proved.goal.claim),
        "triggers": [[head.term(part) for part in group] for group in proved.triggers],
        "terms": head.terms,
    }
    uses = _uses(proved.proof)
    body = Writer([other.proof for other in uses])
    proof = {"uses": [other.name for other in uses], "proof": body.proof(proved.proof)}
    lines = (statement, proof | {"steps": body.steps, "terms": body.terms})
    path_of(proved.name).parent.mkdir(exist_ok=True)
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    path_of(proved.name).write_text(text, encoding="utf-8")
    lemma.cache_clear()
    lemmas.cache_clear()


def _uses(proof: Proof) -> list[Lemma]:
    """The other lemmas whose proofs are part of this one."""
    found: dict[str, Lemma] = {}
    seen, pending = set(), [proof]
    while pending:
        step = pending.pop()
        if id(step) not in seen:
            seen.add(id(step))
            used = titled(Goal(*step.args[:2])) if step.rule == "lemma" else None
            is_whole = used is not None and used.proof is step.premises[0]
            found |= {used.name: used} if used and is_whole else {}
            pending += step.premises[is_whole:]
    return [found[name] for name in sorted(found)]
