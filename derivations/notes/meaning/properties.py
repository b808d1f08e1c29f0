"""What words such as "symmetric" and "centred" say, as formulas about the values a symbol takes."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations

from derivations.notes.context.facts import Doubt, Fact, Kind, Property
from derivations.notes.context.names import names_in, plain_name
from derivations.notes.context.phrases import SIGN, SLOT
from derivations.notes.context.vocabulary import word_set
from derivations.notes.meaning import conditions
from derivations.notes.meaning.laws import Law
from derivations.notes.meaning.setting import distribution_of, drawn_by
from derivations.notes.meaning.templates import SHAPES
from derivations.notes.meaning.translator import Translator
from derivations.notes.meaning.values import (
    Tensor,
    Unsupported,
    Value,
    both,
    compare,
    delta,
    determinant,
    either,
    mapped,
    scalar,
    transposed,
    whole,
    zipped,
)
from derivations.notes.meaning.workspace import Env, Use
from derivations.syntax.formulas import tree as t
from derivations.terms import ONE, TRUE, ZERO, Term, apply, call, eq, index_range, lift, ne, negate, rvar
from derivations.terms.properties import PROPERTIES

#: These say nothing that a formula must repeat.
_SILENT = word_set(
    """real role unexplained arbitrary every constant random independent identical uncorrelated bounded
    member shaped square label partial event fixed quantified"""
) | {"vector valued", "constant role", "any sort"}
_MOMENTS = ("mean", "variance", "deviation", "bernoulli", "uniform")
_OF_ENTRIES = ("each", "centred", "rademacher", "standard normal")
_KERNEL_NAMES = {"increasing": "nondecreasing", "decreasing": "nonincreasing"}
_HALF = lift(Fraction(1, 2))


def facts_on(tr: Translator, use: Use) -> Iterator[Fact]:
    facts = tr.setting.properties.get(use.name, [])
    for fact in facts:
        entries = isinstance(use.value, Tensor) and fact.indices == len(use.indices) + len(use.value.shape)
        whole_family = (
            not fact.indices
            and use.name not in tr.setting.bare - {use.name}
            and (use.name, 0) not in tr.setting.kinds
        )
        fits = (
            fact.indices == len(use.indices)
            or (entries and fact.word in _OF_ENTRIES)
            or (whole_family and fact.word != "posterior")
        )
        if fact.word not in _SILENT and (tr.concrete or (fact.firm and fits)):
            of_another = isinstance(use.value, Tensor) and not fits and fact.word != "each"
            if not of_another or fact.indices > len(use.indices):
                yield replace(fact, word="unusable") if of_another else fact
    kind = tr.setting.kinds.get((use.name, len(use.indices)))
    if kind is not None and kind.sort == "integer" and (kind.firm or tr.concrete):
        yield kind
    if not facts and use.indices and use.name in ("sigma", "epsilon") and _is_sign(tr, use.name):
        for word, arguments in (("each", (SIGN,)), ("rademacher", ())):
            text = f"the {use.name}_i are Rademacher signs"
            yield Property(names=(use.name,), text=text, name=use.name, word=word, arguments=arguments)
    if not any(fact.word == "each" for fact in facts) and _is_label(tr, use):
        yield Property(
            names=(use.name,),
            text=f"{use.name} is a label, -1 or +1",
            name=use.name,
            word="each",
            arguments=(SIGN,),
        )


def _is_sign(tr: Translator, name: str) -> bool:
    """The field's standing notation: E_sigma, or E_epsilon of a supremum, is a mean over Rademacher signs."""
    setting = tr.setting
    means = [s for s in setting.statistics if drawn_by(s) == [name] and not distribution_of(s)]
    extreme = any(isinstance(part, t.Big) and part.kind in ("sup", "max") for part in setting.parts)
    described = any(name in fact.names for fact in setting.question.facts if isinstance(fact, Doubt | Kind))
    return bool(means) and not described and (name == "sigma" or extreme)


def _is_label(tr: Translator, use: Use) -> bool:
    """The field's standing notation: y is a sign if it is tested for -1, or y h(x) is tested for its sign."""
    setting = tr.setting
    if any(
        p.word == "posterior" and plain_name(p.arguments[0]) == use.name
        for ps in setting.properties.values()
        for p in ps
    ):
        return True
    if (use.name != "y" and not setting.has(use.name, "label")) or setting.has(use.name, "unexplained"):
        return False
    if setting.is_known(use.name) or not isinstance(use.value, Term):
        return False
    for part in setting.parts:
        if isinstance(part, t.Indicator):
            for test in t.walk(part):
                if isinstance(test, t.Chain) and len(test.members) == 2:
                    left, right = test.members
                    first = left.factors[0] if isinstance(left, t.Run) else left
                    own = (first.base if isinstance(first, t.Script) else first) == t.Symbol(use.name)
                    minus = right == t.Add(("-",), (t.Number(Fraction(1)),))
                    if own and (minus or (isinstance(left, t.Run) and right == t.Number(Fraction(0)))):
                        return True
    return False


def formulas(tr: Translator, fact: Fact, use: Use, laws: dict[Term, Law]) -> Iterator[Term]:
    if isinstance(fact, Kind):
        found = [apply("integer", scalar(use.value))]
    else:
        assert isinstance(fact, Property)
        found = list(_formulas(tr, fact, use, laws))
        if fact.ranges and not tr.concrete:
            where = _in_range(tr, fact, use)
            found = [either((negate(where), formula)) for formula in found] if where is not TRUE else found
    yield from (tr.closed(formula, use.binders) for formula in found)


def _in_range(tr: Translator, fact: Property, use: Use) -> Term:
    """That this member of a family, with all its entries, is among those that have the property."""
    shape = use.value.shape if isinstance(use.value, Tensor) else ()
    sizes = shape[: max(0, len(fact.letters) - len(use.indices))]
    entries = tuple((k := tr.fresh("i"), index_range(k, ONE, tr.size(size))) for size in sizes)
    at = (*use.indices, *(k for k, _ in entries))
    if len(at) != len(fact.letters):
        raise Unsupported("a property of some members")
    env = Env(dict(zip(fact.letters, at, strict=True)))
    return tr.closed(conditions.in_range(tr, fact.ranges, env, (*use.binders, *entries)), entries)


def _formulas(tr: Translator, fact: Property, use: Use, laws: dict[Term, Law]) -> Iterator[Term]:
    value, word = use.value, fact.word
    env = Env({"i": use.indices[0]} if use.indices else {})

    def each(values: Value) -> Term:
        return conditions.everywhere(tr, values)

    def argument(word: str = word) -> Term:
        source = fact if fact.word == word else tr.setting.has(use.name, word, firmly=not tr.concrete)
        if source is None:
            raise Unsupported("a distribution whose parameters are not given")
        return tr.number(source.arguments[0], env)

    parameters = (
        p for own in tr.setting.properties.get(use.name, ()) if own.word in _MOMENTS for p in own.arguments
    )
    if word != "each" and any(tr.setting.has(name, "random") for name in names_in(*parameters)):
        raise Unsupported("a distribution whose parameters are random")
    if word in ("unit", "lipschitz", "smooth", "strongly convex") and "norm" in tr.setting.opaque:
        raise Unsupported("a property that depends on the norm")
    if word == "each":
        yield each(mapped(lambda x: tr.formula(fact.arguments[0], env.binding(SLOT.kind, x)), value))
    elif word == "nonzero":
        yield negate(each(mapped(lambda x: eq(x, 0), value)))
    elif word == "posterior":
        yield both((scalar(value) >= 0, scalar(value) <= 1))
        label, point = (rvar(plain_name(node) or "") for node in fact.arguments)
        if scalar(value).free == {point}:
            yield apply("label", label, scalar(value), point)
    elif word in SHAPES:
        yield from _shape(tr, fact, use)
    elif isinstance(value, Tensor) and word not in ("centred", "rademacher", "standard normal"):
        yield from _of_tensor(tr, word, value)
    elif word in ("simplex", "unit"):
        raise Unsupported("a family that sums to one")
    elif word in ("centred", "mean", "variance", "deviation", "unit variance"):
        if not all(x.is_random for x in tr.entries(value)):
            raise Unsupported("a moment of something that is not random")
        moment = "E" if word in ("centred", "mean") else "Var"
        target = ZERO if word == "centred" else ONE if word == "unit variance" else argument()
        if word == "deviation":
            yield target >= 0
        if word in ("deviation", "variance") and tr.concrete and target.free:
            yield target > 0  # "k standard deviations" takes for granted that there is some spread
        if not tr.setting.has(use.name, "gaussian") or not tr.concrete:
            yield each(
                mapped(lambda x: eq(apply(moment, x), target**2 if word == "deviation" else target), value)
            )
    elif word in ("rademacher", "standard normal", "gaussian", "bernoulli", "uniform"):
        for x in tr.entries(value):
            if word == "rademacher":
                law = Law("finite", (_HALF, ONE, _HALF, -ONE))
            elif word == "bernoulli":
                law = Law("finite", (argument(), ONE, 1 - argument(), ZERO))
                yield both((argument() >= 0, argument() <= 1))
            elif word == "uniform":
                law = _uniform(tr, fact.arguments[0], env)
                yield from [law.parameters[0] < law.parameters[1]] * (law.kind == "uniform")
            elif word == "standard normal":
                law = Law("gaussian", (ZERO, ONE))
            else:
                has = partial(tr.setting.has, firmly=not tr.concrete)
                spread = (
                    argument("deviation") ** 2
                    if has(use.name, "deviation")
                    else ONE
                    if has(use.name, "unit variance")
                    else argument("variance")
                )
                law = Law("gaussian", (ZERO if has(use.name, "centred") else argument("mean"), spread))
                yield spread > 0 if tr.concrete else spread >= 0
            if x.op == "rvar":
                laws[x] = law
            elif word == "rademacher" and not tr.concrete and x.is_random:
                yield eq(apply("E", x), 0)
            else:
                raise Unsupported("a distribution of something that is not a variable")
    else:
        raise Unsupported("a property of another kind of thing")


def _uniform(tr: Translator, space: t.Node, env: Env) -> Law:
    if (listing := conditions.elements(tr, space, env)) is not None:
        return Law("finite", tuple(part for value in listing for part in (ONE / len(listing), value)))
    if isinstance(space, t.Bracket) and len(space.items) == 2 and space.shape != "{}":
        return Law("uniform", tuple(tr.number(end, env) for end in space.items))
    raise Unsupported("a uniform distribution on a set that is not described")


def _shape(tr: Translator, fact: Property, use: Use) -> Iterator[Term]:
    value = scalar(use.value)
    if tr.concrete:  # a template has it, or else the function is defined and has no parameter to constrain
        if use.name not in tr.templates and tr.setting.unfolded(t.Symbol(use.name))[1:] not in ([], ["e"]):
            raise Unsupported("a property of a function with parameters")
        if use.name not in tr.templates and not tr.setting.definitions.get(use.name):
            raise Unsupported("a property of a sequence")
        return
    name = _KERNEL_NAMES.get(fact.word, fact.word)
    plain = (
        value.op == "call"
        and len(value.args) == 1
        and not use.indices
        and not any(v.name.startswith("#") for v in value.free)
    )
    if (
        not plain
        or name not in PROPERTIES
        or tr.setting.has(use.name, "partial")
        or tr.setting.definitions.get(use.name)
    ):
        raise Unsupported("a property that is not used in proofs")
    yield PROPERTIES[name][0](
        lambda x: call(value.name, x), *(tr.number(node, Env()) for node in fact.arguments)
    )


def _of_tensor(tr: Translator, word: str, value: Tensor) -> Iterator[Term]:
    def equal(a: Value, b: Value) -> Term:
        return conditions.everywhere(
            tr, zipped(lambda x, y: apply("true") if x is y else compare("eq", x, y), a, b)
        )

    if len(value.shape) == 1 and word in ("unit", "simplex"):
        yield eq(tr.over_entries("sum", value, lambda x: x**2 if word == "unit" else x), 1)
    elif len(value.shape) == 2 and word == "symmetric":
        yield equal(value, transposed(value))
    elif len(value.shape) == 2 and word == "orthogonal":
        yield equal(tr.multiply(transposed(value), value), Tensor((None, None), delta))
    elif len(value.shape) == 2 and word in ("diagonal", "identity"):
        yield equal(
            value,
            Tensor(
                value.shape, lambda i, j: delta(i, j) * (value.entry(i, j) if word == "diagonal" else ONE)
            ),
        )
    elif (
        len(value.shape) == 2
        and word in ("definite", "semidefinite", "invertible")
        and (size := whole(value.shape[0]))
    ):
        if value.shape[0] is not value.shape[1] or size > 3:
            raise Unsupported("dimensions that do not fit")
        for count in range(size if word == "invertible" else 1, size + 1):
            for kept in combinations(range(1, size + 1), count):
                minor = determinant([[value.entry(lift(i), lift(j)) for j in kept] for i in kept])
                yield (
                    ne(minor, 0) if word == "invertible" else minor > 0 if word == "definite" else minor >= 0
                )
    else:
        raise Unsupported("a property of another kind of thing")


def between_symbols(tr: Translator) -> Iterator[tuple[Term, Fact]]:
    """For a proof: variables that one sentence calls independent or uncorrelated have no covariance."""
    if tr.concrete:
        return
    randoms = {
        use.value: use.name for use in tr.uses if isinstance(use.value, Term) and use.value.op == "rvar"
    }
    for x, y in combinations(randoms, 2):
        a, b = (tr.setting.has(randoms[v], "independent", "uncorrelated", firmly=True) for v in (x, y))
        if a is not None and b is not None and a.text == b.text:
            yield eq(apply("E", x * y), apply("E", x) * apply("E", y)), a
