"""A question as a problem for the kernel: in general, for a proof, or in a small instance, to refute it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product as tuples

from derivations.kernel.polynomials import TooLarge
from derivations.notes.context.facts import Fact, Hypothesis
from derivations.notes.context.names import (
    INDEX_LETTERS,
    Reference,
    letter,
    names_in,
    offset,
    plain_name,
    references,
)
from derivations.notes.meaning import conditions, laws, properties, symbols
from derivations.notes.meaning.functions import CIRCULAR
from derivations.notes.meaning.laws import Law
from derivations.notes.meaning.setting import Setting
from derivations.notes.meaning.shapes import Shapes
from derivations.notes.meaning.translator import Translator
from derivations.notes.meaning.values import Tensor, Unsupported, Value, both, folded, whole, zipped
from derivations.notes.meaning.workspace import Env, NeedsSize
from derivations.syntax.formulas import tree as t
from derivations.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    ZERO,
    Problem,
    Term,
    apply,
    conjuncts,
    eq,
    index_range,
    lift,
    negate,
    sqrt,
    var,
)

#: The number for a size or an index, given whether it is an index and how many of its sort have one already.
Plan = Callable[[bool, int], int]
MAX_SIZES = 8


@dataclass
class Translation:
    translator: Translator
    claim: Term
    #: The two sides, entry by entry, and the undefined symbols on each.
    sides: tuple[list[Term], list[Term]]
    names: tuple[set[str], set[str]]
    given: list[tuple[Term, Fact | None]] = field(default_factory=list)
    #: The facts that could not be put as formulas.
    left_out: list[Fact] = field(default_factory=list)
    laws: dict[Term, Law] = field(default_factory=dict)

    def problem(self, *more: Term) -> Problem:
        return Problem(self.claim, tuple(dict.fromkeys((*(formula for formula, _ in self.given), *more))))

    @property
    def is_empty(self) -> bool:
        return any(formula is FALSE for formula, _ in self.given)


def general(setting: Setting, shapes: Shapes) -> Translation:
    """With the firm facts only. What the translation itself relies on is part of the claim."""
    found = _translate(Translator(setting, shapes))
    found.claim = both((*_settled(found.translator.guards), found.claim))
    return found


def at_sizes(setting: Setting, shapes: Shapes, sizes: Mapping[str, int], reading: int = 0) -> Translation:
    found = _translate(Translator(setting, shapes, sizes, reading))
    found.claim = _with_known_angles(found.claim)
    found.sides = [*map(_with_known_angles, found.sides[0])], [*map(_with_known_angles, found.sides[1])]
    found.given = [(_with_known_angles(formula), fact) for formula, fact in found.given]
    return found


def _with_known_angles(term: Term) -> Term:
    """The kernel has no sine or cosine, so in an instance they are defined at a few angles only."""
    if term.op == "call" and term.name in CIRCULAR:
        angle, root = _with_known_angles(term.args[0]), sqrt(2) / 2
        values = (ZERO, root, ONE) if term.name == "sin" else (ONE, root, ZERO)
        cases = zip(values, (eq(angle, at) for at in (ZERO, PI / 4, PI / 2)), strict=True)
        return apply("piecewise", *(part for case in cases for part in case))
    if not any(part.op == "call" and part.name in CIRCULAR for part in term.walk()):
        return term
    return term.rebuild(*map(_with_known_angles, term.args))


def instance(setting: Setting, shapes: Shapes, plan: Plan, reading: int = 0) -> Translation:
    sizes: dict[str, int] = {}
    indices: list[str] = []
    while True:
        try:
            return at_sizes(setting, shapes, sizes, reading)
        except NeedsSize as need:
            if len(sizes) >= MAX_SIZES:
                raise Unsupported("too large to write out") from None
            sizes[need.name] = plan(need.index, len(indices) if need.index else len(sizes) - len(indices))
            indices += [need.name] * need.index


def _settled(formulas: list[Term]) -> list[Term]:
    """The formulas at the point where every derivative is taken."""
    at_rest = [folded(f, {v: ZERO for v in f.free if v.name.startswith("t#")}) for f in formulas]
    return [part for formula in at_rest for part in conjuncts(formula)]


def _translate(tr: Translator) -> Translation:
    question = tr.setting.question
    values, names = [], []
    for side in (question.left, question.right):
        tr.met.clear()
        values.append(value := tr.value(side, Env()))
        tr.entries(value)
        names.append(set(tr.met))
    tr.met.update(*names)
    left, right = (zipped(pick, *values) for pick in (lambda a, _: a, lambda _, b: b))
    claim = _claim(tr, question.relation, left, right)
    found = Translation(tr, claim, (tr.entries(left), tr.entries(right)), (names[0], names[1]))
    _add_facts(found)
    found.given += [(formula, None) for formula in _settled(tr.given + (tr.guards if tr.concrete else []))]
    _apply_laws(found)
    found.given = [(part, fact) for formula, fact in found.given for part in conjuncts(formula)]
    return found


def _claim(tr: Translator, relation: str, left: Value, right: Value) -> Term:
    if isinstance(left, Term) and isinstance(right, Term):
        return apply(relation, left, right)
    assert isinstance(left, Tensor) and isinstance(right, Tensor)
    if relation == "ne" or (relation != "eq" and len(left.shape) > 1):
        raise Unsupported("an order between matrices")
    if tr.concrete or all(whole(size) for size in left.shape):
        return both(apply(relation, a, b) for a, b in zip(tr.entries(left), tr.entries(right), strict=True))
    at = [var(f"{name}#0") for name in "ij"[: len(left.shape)]]
    tr.given += [index_range(index, ONE, tr.size(size)) for index, size in zip(at, left.shape, strict=True)]
    return apply(relation, left.entry(*at), right.entry(*at))


def _add_facts(found: Translation) -> None:
    tr = found.translator
    setting = tr.setting

    def attempt(fact: Fact, formulas: Iterator[Term]) -> None:
        marks = len(tr.guards), len(tr.unsure), len(tr.unprovable)
        try:
            made = _settled(list(formulas))
            if not tr.concrete and (len(tr.guards), len(tr.unprovable)) != marks[::2]:
                raise Unsupported("a hypothesis with conditions of its own")
            if tr.concrete and len(tr.unsure) > marks[1]:
                raise Unsupported(tr.unsure[-1])
            found.given += [(formula, fact) for formula in made]
            del tr.unsure[marks[1] :]
        except (Unsupported, TooLarge):
            found.left_out.append(fact)
            del tr.guards[marks[0] :], tr.unsure[marks[1] :], tr.unprovable[marks[2] :]

    pending = [h for h in setting.hypotheses if h.firm or tr.concrete]
    done = 0
    for _ in range(6):  # a fact may bring in symbols that have facts of their own
        known = {*tr.met, *tr.limits, *(use.name for use in tr.uses), *(tr.sizes or ())}
        due = [h for h in pending if not known.isdisjoint(h.names)]
        pending = [h for h in pending if h not in due]
        for hypothesis in due:
            attempt(hypothesis, _instances(tr, hypothesis))
        uses, done = tr.uses[done:], len(tr.uses)
        if not uses and not due:
            break
        seen = set()
        for use in uses:
            key = (use.name, use.indices, use.value if isinstance(use.value, Term) else None, use.binders)
            if key not in seen:
                seen.add(key)
                for fact in properties.facts_on(tr, use):
                    attempt(fact, properties.formulas(tr, fact, use, found.laws))
    found.given += properties.between_symbols(tr)


def _instances(tr: Translator, hypothesis: Hypothesis) -> Iterator[Term]:
    """A hypothesis on x_i holds for each i. A counterexample meets it at every index, to be safe."""
    formula = hypothesis.formula
    indexed = [named for named in references(formula) if named.subscripts]
    found = (offset(subscript) for named in indexed for subscript in named.subscripts)
    letters = sorted({pair[0] for pair in found if pair and letter(pair[0]) in INDEX_LETTERS} - tr.counters)
    letters = [name for name in letters if name in hypothesis.every or letter(name) not in "nm"]
    others = [name for name in hypothesis.every if name not in letters]
    if tr.concrete:
        if others:
            raise Unsupported("a hypothesis for all values")
        numbers = {k for use in tr.uses for index in use.indices if (k := whole(index)) is not None}
        largest = max(
            [1, *numbers, *(tr.sizes or {}).values(), *(k for a in tr.atoms.values() for k in a.shape)]
        )
        for values in tuples(range(min([1, *numbers]), min(largest, 4) + 1), repeat=len(letters)):
            env = Env(dict(zip(letters, map(lift, values), strict=True)))
            try:
                yield tr.formula(formula, env)
            except Unsupported as fault:
                if "out of range" not in str(fault) or not letters:
                    raise
        return
    if others:
        yield _for_all(tr, hypothesis, list(hypothesis.every), Env())
        return
    if not hypothesis.ranges and not hypothesis.every:
        yield tr.formula(formula, Env())
    pattern = next((n for n in indexed if sorted(plain_name(s) or "" for s in n.subscripts) == letters), None)
    # With no quantifier, a bound on x_i is one on the family only where the step itself runs over i.
    running = {name for p in tr.setting.parts if isinstance(p, t.Big) for name in names_in(*p.variables)}
    pinned = hypothesis.pinned or any(
        name not in hypothesis.every and (letter(name) not in "ij" or name not in running) for name in letters
    )
    if hypothesis.ranges or hypothesis.every:
        yield _in_range(tr, hypothesis, Env({name: var(name) for name in letters}), ())
    if pattern is not None and not (pinned and not hypothesis.ranges):
        yield from _at_each_use(tr, hypothesis, pattern)


def _in_range(
    tr: Translator, hypothesis: Hypothesis, env: Env, binders: tuple[tuple[Term, Term], ...]
) -> Term:
    where = conditions.in_range(tr, hypothesis.ranges, env, binders)
    body = tr.formula(hypothesis.formula, env)
    return body if where is TRUE else apply("or", negate(where), body)


def _at_each_use(tr: Translator, hypothesis: Hypothesis, pattern: Reference) -> Iterator[Term]:
    letters = [plain_name(subscript) or "" for subscript in pattern.subscripts]

    def holds(at: tuple[Term, ...], binders: tuple[tuple[Term, Term], ...]) -> Term:
        return _in_range(tr, hypothesis, Env(dict(zip(letters, at, strict=True))), binders)

    if (
        tr.shapes.ranks.get((pattern.name, 0)) == len(letters)
        and (pattern.name, len(letters)) not in tr.shapes.ranks
    ):
        whole_value = symbols.evaluate(tr, Reference(pattern.name), Env())
        if isinstance(whole_value, Tensor):
            entries = Tensor(whole_value.shape, lambda *at: holds(at, tuple(tr.binders)))
            yield conditions.everywhere(tr, entries)
        return
    for indices, binders in dict.fromkeys(
        (use.indices, use.binders) for use in tr.uses[:200] if use.name == pattern.name
    ):
        if len(indices) == len(letters):
            yield tr.closed(holds(indices, binders), binders)


def _for_all(tr: Translator, hypothesis: Hypothesis, names: list[str], env: Env) -> Term:
    if not names:
        return tr.formula(hypothesis.formula, env)
    if tr.shapes.of(names[0], 0) or names[0] not in tr.setting.bare:
        raise Unsupported("a hypothesis for all vectors or functions")
    variable = tr.fresh(letter(names[0]))
    inner = env.binding(names[0], variable)
    ranges = [
        r for r in hypothesis.ranges if names[0] in names_in(r) and set(names[1:]).isdisjoint(names_in(r))
    ]
    ranges += [r for r in hypothesis.ranges if len(names) == 1 and r not in ranges]
    where = both(tr.formula(r, inner) for r in ranges)
    with tr.under(variable, where):
        return apply("forall", variable, where, _for_all(tr, hypothesis, names[1:], inner))


def _apply_laws(found: Translation) -> None:
    """In an instance, one named law or one word of independence makes all random variables independent."""
    tr, known = found.translator, found.laws
    setting = tr.setting
    terms = (found.claim, *(formula for formula, _ in found.given))
    randoms = list(dict.fromkeys(part for term in terms for part in term.walk() if part.op == "rvar"))
    owners = {x: tr.owners.get(x, "") for x in randoms}
    apart = {
        x: setting.has(name, "independent", "uncorrelated", "rademacher", firmly=not tr.concrete)
        for x, name in owners.items()
    }
    for name in sorted(tr.met - set(owners.values())) if tr.concrete and setting.statistics else ():
        if setting.has(name, "independent", "uncorrelated"):
            tr.unsure.append(f"the independence of {name} could not be used")
    if not randoms or not (known or (tr.concrete and any(apart.values()))):
        return
    if tr.concrete:
        for x in randoms:
            stem = owners[x] if setting.has(owners[x], "identical") else x.name
            stem = "" if setting.has(owners[x], "identical") and x.name == owners[x] else stem
            if x not in known:
                known[x], proper = laws.two_points(*(var(f"{stem}#{part}") for part in ("p", "1", "2")))
                found.given.append((proper, None))
    texts = {fact.text if fact and fact.word == "independent" else x.name for x, fact in apart.items()}
    independent = tr.concrete or len(texts) == 1

    def done(term: Term) -> Term:
        return laws.worked_out(term, known, independent=independent)

    if tr.concrete and found.claim.is_random:
        raise Unsupported("a random variable outside every expectation")
    found.claim, found.sides = (
        done(found.claim),
        ([done(a) for a in found.sides[0]], [done(b) for b in found.sides[1]]),
    )
    found.given = [(done(formula), fact) for formula, fact in found.given]
    if tr.concrete:
        found.given = [(laws.at_every_outcome(formula, known), fact) for formula, fact in found.given]
