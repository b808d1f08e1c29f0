"""A counterexample and the hypotheses behind a verdict, in the author's own symbols."""

import re
from collections import defaultdict
from collections.abc import Callable

from derivations.kernel import Evaluator, Refutation
from derivations.kernel.algebra import algebra
from derivations.notes.context.facts import Hypothesis
from derivations.notes.meaning.problems import Translation
from derivations.notes.meaning.values import folded, is_sum_of_squares
from derivations.notes.meaning.workspace import Atom
from derivations.terms import ZERO, Term


def plainly(condition: Term) -> str:
    """A condition for being defined. Those that only restate the notation are left out."""
    innermost = condition
    while innermost.op == "forall":
        innermost = innermost.args[-1]
    if innermost.op == "integer" or (innermost.op == "ge" and is_sum_of_squares(innermost.args[0])):
        return ""
    if any(part.op in ("finite", "sup", "inf", "exists") for part in condition.walk()):
        return "its expectations and suprema are finite"
    return without_marks(str(condition))


def without_marks(text: str) -> str:
    """The text without the marks that keep bound variables apart."""
    return re.sub(r"#(\d+)|#(?=[a-z])", "", text)


def used_texts(found: Translation) -> tuple[str, ...]:
    facts = [*found.translator.used, *(fact for _, fact in found.given if fact is not None)]
    return tuple(
        dict.fromkeys(f.text for f in facts if f.text and not (isinstance(f, Hypothesis) and f.claimed))
    )


def _array(shape: tuple[int, ...], entries: dict[tuple[int, ...], str], at: tuple[int, ...] = ()) -> str:
    if len(at) == len(shape):
        return entries.get(at, "0")
    inner = ", ".join(_array(shape, entries, (*at, k + 1)) for k in range(shape[len(at)]))
    return f"[{inner}]" if len(shape) > 1 else f"({inner})"


def _gathered(found: Translation, values: dict[Term, str]) -> dict[str, str]:
    """Entries joined into their vectors and matrices."""
    tr = found.translator
    groups: dict[tuple[str, tuple[int, ...]], dict[tuple[int, ...], str]] = defaultdict(dict)
    for variable, text in values.items():
        atom = tr.atoms.get(variable) or Atom(variable.name)
        groups[atom.symbol, atom.shape][atom.at] = text
        if tr.owners.get(variable) in tr.symmetric:
            groups[atom.symbol, atom.shape][atom.at[::-1]] = text
    return {symbol: _array(shape, entries) for (symbol, shape), entries in groups.items()}


def _valuer(refutation: Refutation) -> tuple[Evaluator, Callable[[Term], str]]:
    evaluator = Evaluator(refutation.model)

    def text(term: Term) -> str:
        value = evaluator.value(term, {**dict.fromkeys(term.free, ZERO), **evaluator.constants})
        return str(min(value, algebra(()).simplify(value), key=lambda form: form.size))

    return evaluator, text


def counterexample(found: Translation, refutation: Refutation) -> tuple[tuple[str, str], ...]:
    tr, model = found.translator, refutation.model
    evaluator, text = _valuer(refutation)
    shown = {name: str(size) for name, size in (tr.sizes or {}).items()}
    shown |= _gathered(found, {v: text(v) for v in evaluator.constants if "#" not in v.name})
    for x, law in found.laws.items():
        if law.kind == "finite" and any("#" in v.name for p in law.parameters for v in p.free):
            shown[x.name] = ", ".join(
                f"{text(value)} with probability {text(p)}" for p, value in law.outcomes
            )
    if (
        any("#" in v.name for law in found.laws.values() for v in law.parameters[0].free)
        and len(found.laws) > 1
    ):
        shown["the random variables"] = "independent"
    outcomes = [
        (p, _gathered(found, {v: str(value) for v, value in row if "#" not in v.name}))
        for p, row in model.atoms
    ]
    if outcomes and (names := list(outcomes[0][1])):
        cases = [(p, ", ".join(row[name] for name in names)) for p, row in outcomes]
        key, brackets = (names[0], "{}") if len(names) == 1 else (f"({', '.join(names)})", "({})")
        shown[key] = " or ".join(
            brackets.format(row) + ("" if p == 1 else f" with probability {p}") for p, row in cases
        )
    for head, body in tr.templates.values():
        known = {v: evaluator.constants.get(v, ZERO) for v in body.free if "#" in v.name}
        shown[head] = str(algebra(()).simplify(folded(body, known)))
    shown |= {str(head): str(body) for head, body in model.functions}
    plain = {re.sub(r"\b(bold|cal|vec) ", "", name): value for name, value in shown.items()}
    return tuple((plain if len(plain) == len(shown) else shown).items())


def sides(found: Translation, refutation: Refutation) -> tuple[str, str] | None:
    _, text = _valuer(refutation)
    if any(term.is_random for side in found.sides for term in side) and len(refutation.model.atoms) > 1:
        return None
    at = dict(refutation.model.atoms[0][1]) if refutation.model.atoms else {}
    left, right = (
        [text(folded(term, at) if term.is_random else term) for term in side] for side in found.sides
    )
    return (left[0], right[0]) if len(left) == 1 else (f"({', '.join(left)})", f"({', '.join(right)})")
